# `make fuzz` runs libFuzzer under sanitizers. Its corpus and whatever it finds stay in $(BUILD)/fuzz.
FUZZ_OPTIONS ?= -max_total_time=600
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/fuzz/*.c) tests/support/allocator.c)

$(BUILD)/cpx-fuzz: $(FUZZ_OBJECTS) $(COUNTED_MEMORY) $(CHECKED_LIB)
	$(call link,-fsanitize=fuzzer $(LIBS))

.PHONY: fuzz
fuzz: sanitized-base
	+$(Q)$(SANITIZED_MAKE) $(SANITIZED)/cpx-fuzz
	@mkdir -p $(BUILD)/fuzz/corpus
	cd $(BUILD)/fuzz && ../sanitized/cpx-fuzz -max_len=600 -len_control=0 -timeout=60 $(FUZZ_OPTIONS) corpus
