# scenes/ and play/ have no SDL in them, so the Check suite links them too.
demo_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))
DEMO := $(BUILD)/cpx-demo
DEMO_PLAY := $(call demo_objects,demo/play/*.c)
DEMO_COMMON := $(call demo_objects,demo/scenes/*.c demo/view/*.c) $(DEMO_PLAY)
DEMO_SDL_FLAGS = $(shell pkg-config --cflags sdl2 SDL2_ttf)
DEMO_LIBS = $(LIBS) $(shell pkg-config --libs sdl2 SDL2_ttf)

$(call demo_objects,demo/*.c demo/view/*.c): OBJECT_FLAGS = $(DEMO_SDL_FLAGS)
$(call demo_objects,demo/view/canvas.c): OBJECT_FLAGS = -ftree-vectorize -fno-math-errno

$(DEMO): $(call demo_objects,demo/main.c demo/window.c) $(DEMO_COMMON) $(STATIC_LIB)
	$(call link,$(DEMO_LIBS))

$(BUILD)/cpx-film: $(call demo_objects,demo/film.c) $(DEMO_COMMON) $(STATIC_LIB)
	$(call link,$(DEMO_LIBS))

.PHONY: demo gif
all: $(DEMO)
demo: $(DEMO)
	$(DEMO)

# One palette and no dither, so that a picture costs only the pixels that changed.
gif: $(BUILD)/cpx-film
	rm -rf $(BUILD)/film && mkdir $(BUILD)/film
	$< $(BUILD)/film
	cd $(BUILD)/film && convert *1.bmp -append +dither -colors 56 \
	    -unique-colors palette.png
	cd $(BUILD)/film && mogrify -format gif +dither -remap palette.png *.bmp
	gifsicle -O3 --delay 5 --loopcount $(BUILD)/film/*.gif -o docs/images/demo.gif
	test $$(wc -c < docs/images/demo.gif) -lt 1000000
