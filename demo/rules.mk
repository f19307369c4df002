# scenes/, play/ and duel/ have no SDL in them, so the Check suite links them too.
demo_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))
DEMO := $(BUILD)/cpx-demo
DEMO_PLAY := $(call demo_objects,demo/play/*.c demo/duel/*.c)
DEMO_COMMON := $(call demo_objects,demo/scenes/*.c demo/view/*.c) $(DEMO_PLAY)
DEMO_SDL_FLAGS = $(shell pkg-config --cflags sdl2 SDL2_ttf)
DEMO_LIBS = $(LIBS) $(shell pkg-config --libs sdl2 SDL2_ttf)

$(BUILD)/obj/demo/%.o: demo/%.c
	$(call compile,$(REDIRECT_FLAG) $(OBJECT_FLAGS))

$(call demo_objects,demo/*.c demo/view/text.c demo/view/save.c): OBJECT_FLAGS = $(DEMO_SDL_FLAGS)
$(call demo_objects,demo/view/canvas.c): OBJECT_FLAGS = -ftree-vectorize -fno-math-errno

# ENet is optional: without it, --host and --join say what to install.
ENET_LIBS := $(shell pkg-config --libs libenet 2>/dev/null)
ENET_FLAGS = $(shell pkg-config --cflags libenet)
$(call demo_objects,demo/net/enet.c): OBJECT_FLAGS = $(ENET_FLAGS)
DEMO_NET := $(call demo_objects,demo/net/$(if $(ENET_LIBS),enet,absent).c)
DEMO_MAIN := $(call demo_objects,demo/main.c demo/window.c demo/duel_loop.c)

$(DEMO): $(DEMO_MAIN) $(DEMO_NET) $(DEMO_COMMON) $(STATIC_LIB)
	$(call link,$(DEMO_LIBS) $(ENET_LIBS))

$(BUILD)/cpx-film: $(call demo_objects,demo/film.c) $(DEMO_COMMON) $(STATIC_LIB)
	$(call link,$(DEMO_LIBS))

.PHONY: demo gif
all: $(DEMO)
demo: $(DEMO)
	$(DEMO)

# One palette and no dither, so that a picture costs only the pixels that changed.
define animate
cd $(BUILD)/film && convert $(1)-*1.bmp -append +dither -colors 56 -unique-colors palette.png
cd $(BUILD)/film && mogrify -format gif +dither -remap palette.png $(1)-*.bmp
gifsicle -O3 --delay 5 --loopcount $(BUILD)/film/$(1)-*.gif -o docs/images/$(1).gif
test $$(wc -c < docs/images/$(1).gif) -lt 1000000
endef

gif: $(BUILD)/cpx-film
	rm -rf $(BUILD)/film && mkdir $(BUILD)/film
	$< $(BUILD)/film
	$(call animate,demo)
	$(call animate,duel)
	convert $(BUILD)/film/depot-0000.bmp +dither -colors 128 -strip docs/images/depot.png
