# The Check suite. Its folders mirror the library's, every file in them is a suite, and
# CK_RUN_SUITE=name runs one alone. A folder with rules of its own is another program.
OTHER_TESTS := $(addsuffix %,$(dir $(wildcard tests/*/rules.mk)))
TEST_SOURCES := $(sort $(filter-out $(OTHER_TESTS),$(wildcard tests/*.c tests/*/*.c demo/scenes/*.c)))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/obj/%.o)
TEST_RUNNER := $(BUILD)/cpx-tests

# Where Debian puts Chipmunk's demos, which the corpus and the benchmarks compile.
PACKAGED_EXAMPLES := $(shell dpkg -L libchipmunk-dev 2>/dev/null | sed -n 's|/ChipmunkDemo\.h$$||p')

# The library as the tests link it: with its assertions on.
CHECKED_LIB := $(BUILD)/checked/libchipmunk_ext.a
CHECKED_FLAGS = -DCPX_ASSERTIONS $(TEST_DEBUG) $(LIB_FLAGS)
$(BUILD)/obj/checked/%.o: %.c
	$(call compile,$(CHECKED_FLAGS))

$(CHECKED_LIB): $(LIB_UNITS:%.c=$(BUILD)/obj/checked/%.o) $(BUNDLED_OBJECTS)
	$(archive)

# The library's allocator, built to call the suite's counting one. Linked first, it hides the
# archive's own.
COUNTED_MEMORY := $(BUILD)/obj/tests/counted_memory.o
$(COUNTED_MEMORY): chipmunk_ext/src/base/memory.c
	$(call compile,-include tests/support/allocator.h -Dcpcalloc=countedCalloc -Dcprealloc=countedRealloc)

# Likewise its check of Chipmunk, built to call the stand-ins in physics/compatible.c.
FAKED_CHECK := $(BUILD)/obj/checked/chipmunk_ext/src/physics/compatible-faked.o
FAKED_CALLS := MomentForBox BodyGetType ShapeSetCollisionType SpaceStep
$(FAKED_CHECK): chipmunk_ext/src/physics/compatible.c
	$(call compile,$(CHECKED_FLAGS) $(foreach name,$(FAKED_CALLS),-Dcp$(name)=fake$(name)))

# A suite's time goes in the library and in support/, so its own file is not worth optimising.
CHECK_FLAGS := $(shell pkg-config --cflags check 2>/dev/null)
TEST_SUPPORT := $(filter $(BUILD)/obj/tests/support/%,$(TEST_OBJECTS))
$(TEST_SUPPORT): OBJECT_FLAGS = $(CHECK_FLAGS) $(TEST_DEBUG)
$(filter-out $(TEST_SUPPORT),$(filter $(BUILD)/obj/tests/%,$(TEST_OBJECTS))): OBJECT_FLAGS = $(CHECK_FLAGS) -O0

# All of the demo's drawing but the two files that need SDL.
TEST_VIEW := $(filter-out %/text.o %/save.o,$(call demo_objects,demo/view/*.c))

$(TEST_RUNNER): $(TEST_OBJECTS) $(DEMO_PLAY) $(TEST_VIEW) $(COUNTED_MEMORY) $(FAKED_CHECK) $(CHECKED_LIB)
	$(call link,$(LIBS) $(shell pkg-config --libs check))

run_suites = $(Q)sh tests/support/run.sh $< $(CORES)

# `make soak` is `make test` with every seed, and with the long runs at their full length.
.PHONY: test soak suite
ifneq ($(filter soak,$(MAKECMDGOALS)),)
export CPX_SOAK := 1
endif
soak: test
test: suite
suite: $(TEST_RUNNER)
	$(run_suites)

# One build under the address and undefined-behaviour sanitizers serves the suite and the fuzzers.
# Undefined behaviour traps with a backtrace: to have it named as well takes half as long again.
CLANG ?= clang
SANITIZED := $(BUILD)/sanitized
SANITIZED_MAKE = $(MAKE) BUILD=$(SANITIZED) CC=$(CLANG) \
    CFLAGS='-O1 -g1 -fsanitize=address,undefined -fsanitize-trap=undefined \
            -fno-sanitize-recover=all $(SANITIZED_FLAGS)' \
    LIB_FLAGS=$(COVERED)

# What a fuzzer steers by. Tracing comparisons too is slow, and of no help with an input that is only
# small choices.
COVERED := -fsanitize-coverage=inline-8bit-counters,pc-table
$(BUILD)/obj/tests/fuzz%.o: OBJECT_FLAGS = $(COVERED)

# What they share comes first, so that they can be made side by side. Other flags start it afresh.
.PHONY: sanitized-base sanitized-test
sanitized-base:
	$(Q)echo '$(CLANG) $(SANITIZED_FLAGS)' | cmp -s - $(SANITIZED)/flags || rm -rf $(SANITIZED)
	$(Q)mkdir -p $(SANITIZED) && echo '$(CLANG) $(SANITIZED_FLAGS)' >$(SANITIZED)/flags
	+$(Q)$(SANITIZED_MAKE) $(patsubst $(BUILD)/%,$(SANITIZED)/%,$(CHECKED_LIB) $(COUNTED_MEMORY) $(TEST_SUPPORT))

# A suite is one process, since a search for leaks takes longer than most tests.
sanitized-test: sanitized-base
	+$(Q)CK_FORK=no ASAN_OPTIONS=handle_sigill=1:$$ASAN_OPTIONS $(SANITIZED_MAKE) suite samples released-test

# The one suite that has threads, so that ThreadSanitizer's build can leave out the rest.
$(BUILD)/libtest-support.a: $(TEST_SUPPORT)
	$(archive)

$(BUILD)/cpx-threads: $(filter %/threads.o,$(TEST_OBJECTS)) $(BUILD)/libtest-support.a $(CHECKED_LIB)
	$(call link,$(LIBS) $(shell pkg-config --libs check))

.PHONY: threads-test
threads-test: $(BUILD)/cpx-threads
	$(run_suites)

# The same with cpFloat as float, on a Chipmunk built to match.
FLOAT_CHIPMUNK := $(BUILD)/chipmunk-float/libchipmunk.a
$(FLOAT_CHIPMUNK): | $(CHIPMUNK_SOURCE)
	$(call build_chipmunk,$(CFLAGS) -DCP_USE_DOUBLES=0)

.PHONY: float-suite
float-suite: $(FLOAT_CHIPMUNK)
	$(Q)$(MAKE) BUILD=$(BUILD)/float CHIPMUNK_LIBS=$< \
	    CHIPMUNK_CFLAGS='-isystem $(CHIPMUNK_SOURCE)/include -DCP_USE_DOUBLES=0' suite
