# `make fuzz-replay` runs libFuzzer on the reader and the player of replay files.
$(BUILD)/cpx-fuzz-replay: $(BUILD)/obj/tests/fuzz_replay/forger.o $(BUILD)/obj/tests/support/arcade.o \
                          $(CHECKED_LIB)
	$(call link,-fsanitize=fuzzer $(LIBS))

.PHONY: fuzz-replay
fuzz-replay: sanitized-base
	+$(Q)$(SANITIZED_MAKE) $(SANITIZED)/cpx-fuzz-replay
	@mkdir -p $(BUILD)/fuzz/replays
	cd $(BUILD)/fuzz && ../sanitized/cpx-fuzz-replay -max_len=400 -len_control=0 -timeout=60 $(FUZZ_OPTIONS) replays
