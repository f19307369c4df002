# `make fuzz` runs libFuzzer under sanitizers. Its corpus and whatever it finds stay in $(BUILD)/fuzz.
FUZZ_OPTIONS ?= -max_total_time=600
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/fuzz/*.c) tests/support/allocator.c)
# Tracing comparisons is slow, and of no help with an input that is only small choices.
FUZZ_CFLAGS := -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fsanitize-trap=undefined \
               -fno-sanitize-coverage=trace-cmp

$(BUILD)/cpx-fuzz: $(FUZZ_OBJECTS) $(COUNTED_MEMORY) $(CHECKED_LIB)
	$(call link,-fsanitize=fuzzer $(LIBS))

.PHONY: fuzz
fuzz:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(BUILD)/fuzz/cpx-fuzz
	@mkdir -p $(BUILD)/fuzz/corpus
	cd $(BUILD)/fuzz && ./cpx-fuzz -max_len=600 -len_control=0 -timeout=60 $(FUZZ_OPTIONS) corpus
