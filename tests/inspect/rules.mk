$(BUILD)/cpx-inspect-files: $(BUILD)/obj/tests/inspect/write_files.o $(BUILD)/obj/tests/support/arcade.o \
                            $(CHECKED_LIB)
	$(call link,$(LIBS))

$(BUILD)/checked/cpx-inspect: $(patsubst %.c,$(BUILD)/obj/checked/%.o,$(wildcard chipmunk_ext/inspect/*.c)) \
                              $(CHECKED_LIB)
	$(call link,$(LIBS))

.PHONY: inspect-test
test: inspect-test
inspect-test: $(BUILD)/checked/cpx-inspect $(BUILD)/cpx-inspect-files
	$(Q)sh tests/inspect/inspect.sh $^ $(BUILD)/inspect-test

# The same under wine, which needs mingw too.
.PHONY: inspect-windows
windows: inspect-windows
inspect-windows: $(BUILD)/cpx-inspect-files | $(CHIPMUNK_SOURCE)
	+$(Q)sh tests/inspect/windows.sh $(BUILD) $(CHIPMUNK_SOURCE) $<
