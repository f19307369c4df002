# The programs that show the portable build to be the same everywhere. .ci/portable runs them.
GOLDEN_OBJECTS := $(patsubst %,$(BUILD)/obj/tests/platforms/%.o,golden game levels match files)
$(GOLDEN_OBJECTS): OBJECT_FLAGS = $(REDIRECT_FLAG)

$(BUILD)/cpx-golden: $(GOLDEN_OBJECTS) $(STATIC_LIB)
	$(call link,$(LIBS))

$(BUILD)/cpx-accuracy: $(BUILD)/obj/tests/platforms/accuracy.o $(STATIC_LIB)
	$(call link,$(LIBS) -lmpfr)

.PHONY: accuracy golden
accuracy: $(BUILD)/cpx-accuracy
	$(Q)$< $(SAMPLES)

# After a change that is meant to alter results: renews the hashes and the portable fingerprint.
ifeq ($(PORTABLE),1)
golden: $(BUILD)/cpx-golden
	$(Q)$< write $(BUILD)/golden >$(BUILD)/golden.txt
	$(Q)grep -E ' [0-9A-F]{16}$$' $(BUILD)/golden.txt >tests/platforms/golden.txt
	$(Q)value=$$(sed -n 's/^fingerprint .* //p' tests/platforms/golden.txt) && \
	    sed -i "s/\(PORTABLE_FINGERPRINT = 0x\)[0-9A-F]*/\1$$value/" chipmunk_ext/src/loop/fingerprint.c
else
golden:
	$(Q)$(MAKE) PORTABLE=1 BUILD=$(BUILD)/portable golden
endif

# `make bench-portable` times the two builds, with the same flags for both libraries and Chipmunks.
COST_SOURCES := tests/platforms/cost_scenes.c tests/bench/measure.c
$(BUILD)/chipmunk-cost/libchipmunk.a: | $(CHIPMUNK_SOURCE)
	$(call build_chipmunk,$(CFLAGS) -fPIC)

$(BUILD)/scenes.so: $(COST_SOURCES) $(STATIC_LIB) \
                    $(if $(BUNDLED_OBJECTS),,$(BUILD)/chipmunk-cost/libchipmunk.a)
	$(call say,LINK,$@)
	$(Q)$(LINK) -w -fPIC -shared -Wl,-Bsymbolic -Ichipmunk_ext/include $(CHIPMUNK_CFLAGS) \
	    -isystem $(CHIPMUNK_SOURCE)/demo $(CHIPMUNK_SOURCE)/demo/Bench.c $^ -lm -o $@

$(BUILD)/cpx-cost: $(BUILD)/obj/tests/platforms/cost.o
	$(call link,-ldl -lm)

.PHONY: bench-portable
COST_MAKE = $(MAKE) CHIPMUNK_SOURCE=$(CHIPMUNK_SOURCE) CFLAGS='-O3 -DNDEBUG'
bench-portable: $(BUILD)/cpx-cost | $(CHIPMUNK_SOURCE)
	+$(Q)$(COST_MAKE) PORTABLE=0 BUILD=$(BUILD)/cost-default $(BUILD)/cost-default/scenes.so
	+$(Q)$(COST_MAKE) PORTABLE=1 BUILD=$(BUILD)/cost-portable $(BUILD)/cost-portable/scenes.so
	$(Q)$< $(BUILD)/cost-default/scenes.so $(BUILD)/cost-portable/scenes.so
