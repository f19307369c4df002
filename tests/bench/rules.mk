# `make bench` runs every benchmark, and `make bench ONLY=pile` one of them.
BENCH_EXAMPLES := $(firstword $(wildcard $(addsuffix /Bench.c,$(PACKAGED_EXAMPLES) $(CHIPMUNK_SOURCE)/demo)))
BENCH_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/bench/*.c demo/scenes/*.c)) $(DEMO_PLAY)

ifneq ($(BENCH_EXAMPLES),)
BENCH_OBJECTS += $(BUILD)/obj/tests/bench/chipmunk_scenes.o
$(BUILD)/obj/tests/bench/examples.o: OBJECT_FLAGS = -DHAVE_EXAMPLES -isystem $(dir $(BENCH_EXAMPLES))
$(BUILD)/obj/tests/bench/chipmunk_scenes.o: $(BENCH_EXAMPLES)
	@mkdir -p $(@D)
	$(call say,CC,$<)
	$(Q)$(CC) $(CHIPMUNK_CFLAGS) $(CFLAGS) -w -c $< -o $@
endif

$(BUILD)/cpx-bench: $(BENCH_OBJECTS) $(STATIC_LIB)
	$(call link,$(LIBS))

# The yardstick is Chipmunk at its best. Debian's own build has its assertions on.
$(BUILD)/chipmunk-optimised/libchipmunk.a: | $(CHIPMUNK_SOURCE)
	$(call build_chipmunk,-O3 -DNDEBUG)

$(BUILD)/cpx-bench-optimised: $(BENCH_OBJECTS) $(STATIC_LIB) $(BUILD)/chipmunk-optimised/libchipmunk.a
	$(call link,-lm)

.PHONY: bench
bench: $(BUILD)/cpx-bench
	$(Q)if $(MAKE) --no-print-directory $(CHIPMUNK_SOURCE); then \
	    $(MAKE) --no-print-directory $<-optimised && $<-optimised $(ONLY); \
	else \
	    echo "Measuring against the installed Chipmunk instead, which may flatter the figures."; \
	    $< $(ONLY); \
	fi
