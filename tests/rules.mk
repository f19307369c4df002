# The Check suite: every tests/*.c is a suite, and CK_RUN_SUITE=name runs one alone.
TEST_SOURCES := $(sort $(wildcard tests/*.c tests/support/*.c demo/scenes/*.c))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/obj/%.o)
TEST_RUNNER := $(BUILD)/cpx-tests

# The library's allocator, built to call the suite's counting one. Linked first, it hides the
# archive's own.
COUNTED_MEMORY := $(BUILD)/obj/tests/counted_memory.o
$(COUNTED_MEMORY): chipmunk_ext/src/base/memory.c
	@mkdir -p $(@D)
	$(COMPILE) -include tests/support/allocator.h -Dcpcalloc=countedCalloc \
	    -Dcprealloc=countedRealloc -c $< -o $@

# Likewise its check of Chipmunk, built to call the stand-ins in compatible.c.
FAKED_CHECK := $(BUILD)/obj/chipmunk_ext/src/engine/compatible-faked.o
$(FAKED_CHECK): chipmunk_ext/src/engine/compatible.c
	@mkdir -p $(@D)
	$(COMPILE) $(LIB_FLAGS) -c $< -o $@ \
	    $(foreach name,MomentForBox BodyGetType ShapeSetCollisionType SpaceStep,-Dcp$(name)=fake$(name))

$(filter $(BUILD)/obj/tests/%,$(TEST_OBJECTS)): OBJECT_FLAGS = $(shell pkg-config --cflags check)

$(TEST_RUNNER): $(TEST_OBJECTS) $(COUNTED_MEMORY) $(FAKED_CHECK) $(STATIC_LIB)
	$(LINK) $^ $(LIBS) $(shell pkg-config --libs check) -o $@

.PHONY: test suite
test: suite
suite: $(TEST_RUNNER)
	$(TEST_RUNNER)
