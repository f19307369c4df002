# The example game as it is written, and with the patch that gives it rewind: `make cannon` plays that.
CANNON := $(BUILD)/examples/cannon
EXAMPLE_FLAGS = $(shell pkg-config --cflags sdl2)
EXAMPLE_LIBS = $(LIBS) $(shell pkg-config --libs sdl2)
DROPIN_FLAGS := -include chipmunk_ext/dropin.h

$(BUILD)/obj/demo/examples/cannon.o: OBJECT_FLAGS = $(EXAMPLE_FLAGS)
$(BUILD)/obj/demo/examples/cannon.o: REDIRECT_FLAG =
$(CANNON)-plain: $(BUILD)/obj/demo/examples/cannon.o
	$(call link,$(EXAMPLE_LIBS))

$(CANNON).c: demo/examples/cannon.c demo/examples/cannon.patch
	@mkdir -p $(@D)
	$(Q)patch --silent --fuzz=0 -o $@ $^

$(BUILD)/obj/examples/%.o: $(BUILD)/examples/%.c
	$(call compile,$(DROPIN_FLAGS) $(EXAMPLE_FLAGS))

$(CANNON): $(BUILD)/obj/examples/cannon.o $(STATIC_LIB)
	$(call link,$(EXAMPLE_LIBS))

.PHONY: cannon
cannon: $(CANNON)
	$(CANNON)

# The C++ game for two, and its patch: `make sumo` plays that. A game outside this tree gets these
# flags from `pkg-config chipmunk_ext-dropin`.
SUMO := $(BUILD)/examples/sumo
COMPILE_CXX = $(CXX) -std=c++17 -Wall -Wextra $(CHIPMUNK_CFLAGS) $(CFLAGS) $(EXAMPLE_FLAGS) -MMD -MP
SUMO_OBJECTS := $(BUILD)/obj/examples/sumo.o $(BUILD)/obj/demo/examples/transport.o $(STATIC_LIB)
link_sumo = $(Q)$(CXX) $(CFLAGS) $(LDFLAGS) $^ $(1) $(call dropin_libs,chipmunk_ext/package) \
            $(EXAMPLE_LIBS) $(ENET_LIBS) -o $@

$(SUMO).cpp: demo/examples/sumo.cpp demo/examples/sumo.patch
	@mkdir -p $(@D)
	$(Q)patch --silent --fuzz=0 -o $@ $^

$(BUILD)/obj/examples/sumo.o: $(SUMO).cpp chipmunk_ext/package/cpx-mark
	@mkdir -p $(@D)
	$(call say,CXX,$<)
	$(Q)sh chipmunk_ext/package/cpx-mark $(COMPILE_CXX) -Ichipmunk_ext/include -Idemo/examples \
	    $(DROPIN_CFLAGS) -c $< -o $@

$(BUILD)/obj/demo/examples/transport.o: OBJECT_FLAGS = $(ENET_FLAGS)
$(SUMO): $(SUMO_OBJECTS)
	$(call link_sumo)

.PHONY: sumo
sumo: $(SUMO)
	$(SUMO)

# The example that was written for the library: `make catcher` plays it.
CATCHER := $(BUILD)/examples/catcher
CATCHER_OBJECT := $(BUILD)/obj/demo/examples/catcher.o
$(CATCHER_OBJECT): OBJECT_FLAGS = $(EXAMPLE_FLAGS)
$(CATCHER): $(CATCHER_OBJECT) $(STATIC_LIB)
	$(call link,$(EXAMPLE_LIBS))

.PHONY: catcher
catcher: $(CATCHER)
	$(CATCHER)
