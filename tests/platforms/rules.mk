# The programs that show the portable build to be the same everywhere. platforms.sh runs them.
$(BUILD)/cpx-accuracy: $(BUILD)/obj/tests/platforms/accuracy.o $(STATIC_LIB)
	$(call link,$(LIBS) -lmpfr)

.PHONY: accuracy
accuracy: $(BUILD)/cpx-accuracy
	$(Q)$< $(SAMPLES)
