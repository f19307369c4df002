# The programs that show the portable build to be the same everywhere. .ci/portable runs them.
GOLDEN_OBJECTS := $(patsubst %,$(BUILD)/obj/tests/platforms/%.o,golden game levels)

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
	$(Q)$< >$(BUILD)/golden.txt
	$(Q)grep -E ' [0-9A-F]{16}$$' $(BUILD)/golden.txt >tests/platforms/golden.txt
	$(Q)value=$$(sed -n 's/^fingerprint .* //p' tests/platforms/golden.txt) && \
	    sed -i "s/\(PORTABLE_FINGERPRINT = 0x\)[0-9A-F]*/\1$$value/" chipmunk_ext/src/portable/fingerprint.c
else
golden:
	$(Q)$(MAKE) PORTABLE=1 BUILD=$(BUILD)/portable golden
endif
