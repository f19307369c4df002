# `make allocator-test` runs the random game on a Chipmunk that has an allocator of its own.
ALLOCATOR_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/allocator/*.c tests/support/game*.c) \
                       $(addprefix tests/support/,main.c reading.c rig.c))
ALLOCATOR_CHIPMUNK := $(BUILD)/chipmunk-allocator/libchipmunk.a

$(ALLOCATOR_CHIPMUNK): tests/allocator/own.h | $(CHIPMUNK_SOURCE)
	$(call build_chipmunk,-O1 -g -include $< -Dcpcalloc=ownCalloc -Dcprealloc=ownRealloc -Dcpfree=ownFree)

$(filter $(BUILD)/obj/tests/allocator/%,$(ALLOCATOR_OBJECTS)): OBJECT_FLAGS = $(CHECK_FLAGS) -O0

$(BUILD)/cpx-allocator-tests: $(ALLOCATOR_OBJECTS) $(CHECKED_LIB) $(ALLOCATOR_CHIPMUNK)
	$(call link,-lm $(shell pkg-config --libs check))

.PHONY: allocator-test
allocator-test: $(BUILD)/cpx-allocator-tests
	$(run_suites)
