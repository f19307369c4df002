# dropin.h and the heap under a game's own compilers and checkers. `make windows` needs mingw and
# wine.
.PHONY: toolchains windows
toolchains: $(STATIC_LIB) $(SHARED_LIB)
	$(Q)sh tests/toolchains/toolchains.sh $(BUILD)
	$(Q)sh tests/toolchains/headers.sh $(BUILD)
	$(Q)sh tests/toolchains/cpp.sh $(STATIC_LIB)

windows: | $(CHIPMUNK_SOURCE)
	@mkdir -p $(BUILD)
	+$(Q)sh tests/toolchains/windows.sh $(BUILD) $(CHIPMUNK_SOURCE)
