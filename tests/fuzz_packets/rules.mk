# `make fuzz-packets` runs libFuzzer on what a host and a guest make of each other's packets.
$(BUILD)/cpx-fuzz-packets: $(BUILD)/obj/tests/fuzz_packets/meddler.o \
                           $(BUILD)/obj/tests/support/arcade.o $(CHECKED_LIB)
	$(call link,-fsanitize=fuzzer $(LIBS))

.PHONY: fuzz-packets
fuzz-packets: sanitized-base
	+$(Q)$(SANITIZED_MAKE) $(SANITIZED)/cpx-fuzz-packets
	@mkdir -p $(BUILD)/fuzz/packets
	cd $(BUILD)/fuzz && ../sanitized/cpx-fuzz-packets -max_len=300 -len_control=0 -timeout=60 $(FUZZ_OPTIONS) packets
