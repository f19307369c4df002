# scenes/ and play/ have no SDL in them, so the Check suite links them too.
demo_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))
DEMO := $(BUILD)/cpx-demo
DEMO_PLAY := $(call demo_objects,demo/play/*.c)
DEMO_COMMON := $(call demo_objects,demo/scenes/*.c demo/view/*.c) $(DEMO_PLAY)
DEMO_SDL_FLAGS = $(shell pkg-config --cflags sdl2 SDL2_ttf)
DEMO_LIBS = $(LIBS) $(shell pkg-config --libs sdl2 SDL2_ttf)

$(call demo_objects,demo/*.c demo/view/*.c): OBJECT_FLAGS = $(DEMO_SDL_FLAGS)

$(DEMO): $(call demo_objects,demo/main.c demo/window.c) $(DEMO_COMMON) $(STATIC_LIB)
	$(LINK) $^ $(DEMO_LIBS) -o $@

.PHONY: demo
all: $(DEMO)
demo: $(DEMO)
	$(DEMO)

# These come after the library on the suite's link line, so it is named again.
$(BUILD)/cpx-tests: $(DEMO_PLAY)
$(BUILD)/cpx-tests: LIBS := $(STATIC_LIB) $(LIBS)
