# `make loopback-test`: the duel between processes, over ENet on 127.0.0.1.
LOOPBACK := $(BUILD)/loopback

$(LOOPBACK)/cheat: $(call demo_objects,tests/loopback/cheat.c) $(DEMO_NET) $(DEMO_COMMON) \
    $(STATIC_LIB)
	$(call link,$(DEMO_LIBS) $(ENET_LIBS))

$(LOOPBACK)/cpx-demo-without-enet: $(DEMO_MAIN) $(call demo_objects,demo/net/absent.c) \
    $(DEMO_COMMON) $(STATIC_LIB)
	$(call link,$(DEMO_LIBS))

# The manual's program needs ENet and a partner, so it is built here and not with its other samples.
$(LOOPBACK)/pucks: docs/rollback.md $(STATIC_LIB)
	@mkdir -p $(@D)
	$(Q)awk '/^```/ { on = 0 } on; /^```c enet$$/ { on = 1 }' $< > $@.c
	$(Q)$(COMPILE) $(SAMPLE_FLAGS) $(ENET_FLAGS) -c $@.c -o $@.o
	$(Q)$(LINK) $@.o $(STATIC_LIB) $(LIBS) $(ENET_LIBS) -o $@

.PHONY: loopback-test
loopback-test: $(DEMO) $(LOOPBACK)/cheat $(LOOPBACK)/pucks $(LOOPBACK)/cpx-demo-without-enet
	$(Q)bash tests/loopback/duel.sh $(DEMO) $(LOOPBACK)
