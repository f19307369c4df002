# `make released-test` opens and plays the files that a release wrote, in either kind of build.
RELEASED_COMMON := $(call demo_objects,tests/released/players.c demo/scenes/*.c) $(DEMO_PLAY)

$(BUILD)/cpx-released: $(BUILD)/obj/tests/released/check.o $(RELEASED_COMMON) $(CHECKED_LIB)
	$(call link,$(LIBS))

$(BUILD)/cpx-released-write: $(BUILD)/obj/tests/released/write.o $(RELEASED_COMMON) $(STATIC_LIB)
	$(call link,$(LIBS))

.PHONY: released-test
test: released-test
released-test: $(BUILD)/cpx-released
	$(Q)$< >$<.log && grep ^tests/ $<.log
