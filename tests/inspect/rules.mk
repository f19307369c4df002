$(BUILD)/cpx-inspect-files: $(BUILD)/obj/tests/inspect/write_files.o $(BUILD)/obj/tests/support/arcade.o \
                            $(STATIC_LIB)
	$(call link,$(LIBS))

.PHONY: inspect-test
test: inspect-test
inspect-test: $(INSPECT) $(BUILD)/cpx-inspect-files
	$(Q)sh tests/inspect/inspect.sh $^ $(BUILD)/inspect-test

# The same under wine, which needs mingw too.
.PHONY: inspect-windows
windows: inspect-windows
inspect-windows: $(BUILD)/cpx-inspect-files | $(CHIPMUNK_SOURCE)
	+$(Q)sh tests/inspect/windows.sh $(BUILD) $(CHIPMUNK_SOURCE) $<
