# `make examples`: robots play the example games, and Chipmunk's demos run through dropin.h.
include demo/examples/rules.mk

.PHONY: examples examples-cannon examples-sumo examples-catcher examples-demos
examples: examples-cannon examples-sumo examples-catcher examples-demos

ROBOT := $(BUILD)/obj/tests/examples/robot.o
ROBOT_CALLS := PollEvent GetKeyboardState RenderPresent Delay
ROBOT_FLAGS := $(ROBOT_CALLS:%=-Wl,--wrap=SDL_%)
$(ROBOT): OBJECT_FLAGS = $(EXAMPLE_FLAGS)

$(CANNON)-unmarked.c: $(CANNON).c
	$(Q)sed 's/^CPX_STATE \(static Uint32 lastShot\)/\1/' $< > $@

$(CANNON)-played $(CANNON)-unmarked-played: \
    $(BUILD)/examples/%-played: $(BUILD)/obj/examples/%.o $(ROBOT) $(STATIC_LIB)
	$(call link,$(ROBOT_FLAGS) $(EXAMPLE_LIBS))

examples-cannon: $(CANNON)-played $(CANNON)-unmarked-played $(CANNON)-plain $(CANNON)
	$(Q)sh tests/examples/cannon.sh $(CANNON)-played $(CANNON)-unmarked-played

SUMO_ROBOT := $(BUILD)/obj/tests/examples/sumo_robot.o
SUMO_CALLS := SDL_GetKeyboardState SDL_RenderPresent SDL_Delay cpxDropinStartSession
SUMO_ROBOT_FLAGS := $(SUMO_CALLS:%=-Wl,--wrap=%)
$(SUMO_ROBOT): OBJECT_FLAGS = $(EXAMPLE_FLAGS)
$(SUMO)-played: $(SUMO_ROBOT) $(SUMO_OBJECTS)
	$(call link_sumo,$(SUMO_ROBOT_FLAGS))

examples-sumo: $(SUMO)-played $(SUMO)
	$(Q)$(COMPILE_CXX) -fsyntax-only demo/examples/sumo.cpp -MF /dev/null
	$(Q)sh tests/examples/sumo.sh $<

CATCHER_ROBOT := $(BUILD)/obj/tests/examples/catcher_robot.o
CATCHER_CALLS := SDL_GetKeyboardState SDL_GetTicks64 SDL_RenderPresent cpxWorldNewRedirected
CATCHER_ROBOT_FLAGS := $(CATCHER_CALLS:%=-Wl,--wrap=%)
$(CATCHER_ROBOT): OBJECT_FLAGS = $(EXAMPLE_FLAGS)
$(CATCHER)-played: $(CATCHER_OBJECT) $(CATCHER_ROBOT) $(STATIC_LIB)
	$(call link,$(CATCHER_ROBOT_FLAGS) $(EXAMPLE_LIBS))

examples-catcher: $(CATCHER)-played $(CATCHER)
	$(Q)SDL_VIDEODRIVER=dummy SDL_RENDER_DRIVER=software $<

ifeq ($(CORPUS_SCENES),)
examples-demos:
	@echo "examples: Chipmunk's demos are skipped, as they are not installed."
else
# Their variables have no marks, so the sections that hold them are given the marked ones' name.
MARK_ALL := $(foreach section,.data .data.rel .data.rel.local .bss,\
              --rename-section $(section)=cpx_state,alloc,load,contents,data)

# Without CFLAGS: a sanitizer would put guard zones between the variables.
$(BUILD)/examples/demos/%.o: $(CHIPMUNK_EXAMPLES)/%.c $(LIB_HEADERS)
	@mkdir -p $(@D)
	$(call say,CC,$<)
	$(Q)$(CC) -std=gnu99 -O1 -g -w -Ichipmunk_ext/include $(CHIPMUNK_CFLAGS) $(DROPIN_FLAGS) -c $< -o $@
	$(Q)$(OBJCOPY) $(MARK_ALL) $@

$(BUILD)/obj/tests/examples/demos.o: OBJECT_FLAGS = $(CHECK_FLAGS)

$(BUILD)/examples/cpx-demos: $(BUILD)/obj/tests/examples/demos.o \
    $(filter-out %/corpus.o %/elsewhere.o %/port.o,$(CORPUS_OBJECTS)) \
    $(CORPUS_SCENES:$(BUILD)/corpus/%=$(BUILD)/examples/demos/%) $(CHECKED_LIB)
	$(call link,$(LIBS) $(shell pkg-config --libs check))

examples-demos: $(BUILD)/examples/cpx-demos
	$(Q)$<
endif
