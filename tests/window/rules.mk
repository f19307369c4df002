# The demo in a real window. Xvfb's -r turns key repeat off, so a slow machine cannot double a key.
IN_WINDOW := xvfb-run -a -s '-screen 0 1400x900x24 -r'
WINDOW_SPIES := -Wl,--wrap=SDL_CreateTexture,--wrap=SDL_free

$(BUILD)/obj/tests/window/events.o: OBJECT_FLAGS = $(DEMO_SDL_FLAGS)
$(BUILD)/cpx-window-events: $(BUILD)/obj/tests/window/events.o $(filter-out %/main.o,$(DEMO_MAIN)) \
                            $(DEMO_NET) $(DEMO_COMMON) $(STATIC_LIB)
	$(call link,$(WINDOW_SPIES) $(DEMO_LIBS) $(ENET_LIBS))

.PHONY: window-test
window-test: $(DEMO) $(BUILD)/cpx-window-events
	$(Q)$(IN_WINDOW) $(BUILD)/cpx-window-events
	$(Q)$(IN_WINDOW) bash tests/window/play.sh $(DEMO) $(BUILD)/window-test
