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

$(filter $(BUILD)/obj/tests/%,$(TEST_OBJECTS)): OBJECT_FLAGS = $(shell pkg-config --cflags check)

$(TEST_RUNNER): $(TEST_OBJECTS) $(COUNTED_MEMORY) $(STATIC_LIB)
	$(LINK) $^ $(LIBS) $(shell pkg-config --libs check) -o $@

.PHONY: test suite
test: suite
suite: $(TEST_RUNNER)
	$(TEST_RUNNER)
