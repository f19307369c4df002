# `make loopback-test`: the duel between processes, over ENet on 127.0.0.1.
LOOPBACK := $(BUILD)/loopback

$(LOOPBACK)/stranger: $(call demo_objects,tests/loopback/stranger.c demo/duel/packet.c \
    demo/play/address.c) $(DEMO_NET) $(STATIC_LIB)
	$(call link,$(LIBS) $(ENET_LIBS))

$(LOOPBACK)/cheat: $(call demo_objects,tests/loopback/cheat.c) $(DEMO_NET) $(DEMO_COMMON) \
    $(STATIC_LIB)
	$(call link,$(DEMO_LIBS) $(ENET_LIBS))

$(LOOPBACK)/cpx-demo-without-enet: $(DEMO_MAIN) $(call demo_objects,demo/net/absent.c) \
    $(DEMO_COMMON) $(STATIC_LIB)
	$(call link,$(DEMO_LIBS))

.PHONY: loopback-test
loopback-test: $(DEMO) $(LOOPBACK)/stranger $(LOOPBACK)/cheat $(LOOPBACK)/cpx-demo-without-enet
	$(Q)bash tests/loopback/duel.sh $(DEMO) $(LOOPBACK)
