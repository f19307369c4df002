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

# The example that was written for the library: `make catcher` plays it.
CATCHER := $(BUILD)/examples/catcher
CATCHER_OBJECT := $(BUILD)/obj/demo/examples/catcher.o
$(CATCHER_OBJECT): OBJECT_FLAGS = $(EXAMPLE_FLAGS)
$(CATCHER): $(CATCHER_OBJECT) $(STATIC_LIB)
	$(call link,$(EXAMPLE_LIBS))

.PHONY: catcher
catcher: $(CATCHER)
	$(CATCHER)
