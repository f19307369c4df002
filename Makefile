# The developer's entry point. Each directory's rules are in its own rules.mk, and docs/building.md
# lists the targets and variables.

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# The rules below look for tools and files as they are read, so the other goals go to a second make
# that starts once the packages are in.
PACKAGES := gcc libc6-dev pkg-config libchipmunk-dev check libsdl2-dev libsdl2-ttf-dev \
            fonts-dejavu-core
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))

.PHONY: $(MAKECMDGOALS) later-goals
$(LATER_GOALS): later-goals
	@:
later-goals: setup
	@$(MAKE) --no-print-directory $(LATER_GOALS)
setup:
	@sh .ci/install-packages $(PACKAGES)

else

BUILD ?= build
CFLAGS ?= -O2 -g
CHIPMUNK_CFLAGS ?=
CHIPMUNK_LIBS ?= -lchipmunk

# Contraction would let two builds of the same arithmetic round differently.
COMPILE = $(CC) -std=c11 -ffp-contract=off -Wall -Wextra -Ichipmunk_ext/include \
          $(CHIPMUNK_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
LIBS = $(CHIPMUNK_LIBS) -lm

.DELETE_ON_ERROR:
.PHONY: all clean dist coverage
all:

include chipmunk_ext/rules.mk
include $(filter-out chipmunk_ext/%,$(sort $(wildcard */rules.mk tests/*/rules.mk)))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(OBJECT_FLAGS) -c $< -o $@

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=chipmunk_ext-$(VERSION)/ -o $(BUILD)/chipmunk_ext-$(VERSION).tar.gz HEAD

COVERAGE := $(BUILD)/coverage
coverage:
	rm -f $(COVERAGE)/obj/chipmunk_ext/src/*/*.gcda
	$(MAKE) BUILD=$(COVERAGE) CC=gcc LDFLAGS=--coverage LIB_FLAGS='-O0 --coverage' suite
	gcov --stdout --relative-only $(COVERAGE)/obj/chipmunk_ext/src/*/*.gcda > $(COVERAGE)/lines.txt
	@awk -f .ci/coverage.awk $(COVERAGE)/lines.txt

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
