# The developer's entry point. Each directory's rules are in its own rules.mk.

BUILD ?= build
CFLAGS ?= -O2 -g
CHIPMUNK_CFLAGS ?=
CHIPMUNK_LIBS ?= -lchipmunk

# Contraction would let two builds of the same arithmetic round differently.
COMPILE = $(CC) -std=c11 -ffp-contract=off -Wall -Wextra -Ichipmunk_ext/include \
          $(CHIPMUNK_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
LIBS = $(CHIPMUNK_LIBS) -lm

.PHONY: all clean
all:

include chipmunk_ext/rules.mk
include $(filter-out chipmunk_ext/%,$(sort $(wildcard */rules.mk tests/*/rules.mk)))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(OBJECT_FLAGS) -c $< -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
