# The example game as it is written, and with the patch that gives it rewind: `make cannon` plays that.
CANNON := $(BUILD)/examples/cannon
CANNON_FLAGS = $(shell pkg-config --cflags sdl2)
CANNON_LIBS = $(LIBS) $(shell pkg-config --libs sdl2)
DROPIN_FLAGS := -include chipmunk_ext/dropin.h

$(BUILD)/obj/demo/examples/cannon.o: OBJECT_FLAGS = $(CANNON_FLAGS)
$(CANNON)-plain: $(BUILD)/obj/demo/examples/cannon.o
	@mkdir -p $(@D)
	$(call link,$(CANNON_LIBS))

$(CANNON).c: demo/examples/cannon.c demo/examples/cannon.patch
	@mkdir -p $(@D)
	$(Q)patch --silent --fuzz=0 -o $@ $^

$(BUILD)/obj/examples/%.o: $(BUILD)/examples/%.c
	$(call compile,$(DROPIN_FLAGS) $(CANNON_FLAGS))

$(CANNON): $(BUILD)/obj/examples/cannon.o $(STATIC_LIB)
	$(call link,$(CANNON_LIBS))

.PHONY: cannon
cannon: $(CANNON)
	$(CANNON)
