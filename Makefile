# The developer's entry point. Each directory's rules are in its own rules.mk, and docs/building.md
# lists the targets and variables.

# Every core, unless the caller gave -j or another make is in charge, or a goal must finish first.
CORES ?= $(shell nproc 2>/dev/null || echo 2)
ifeq ($(MAKELEVEL)$(filter clean uninstall,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(CORES)
endif

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# The rules below look for tools and files as they are read, so the other goals go to a second make
# that starts once the packages are in.
PACKAGES := gcc libc6-dev pkg-config libchipmunk-dev check libsdl2-dev libsdl2-ttf-dev \
            fonts-dejavu-core libenet-dev patch
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))

.PHONY: $(MAKECMDGOALS) later-goals
$(LATER_GOALS): later-goals
	@:
later-goals: setup
	@$(MAKE) --no-print-directory $(LATER_GOALS)
setup:
	@sh .ci/install-packages $(PACKAGES)

else

BUILD ?= $(if $(filter 1,$(PORTABLE)),build/portable,build)
ifeq ($(origin CFLAGS),undefined)
CFLAGS := -O2 -g
# What only the tests use has enough for a backtrace, and so builds faster.
TEST_DEBUG := -g1
endif
CHIPMUNK_CFLAGS ?=
CHIPMUNK_LIBS ?= -lchipmunk

# Contraction would let two builds of the same arithmetic round differently.
COMPILE = $(CC) -std=c11 -ffp-contract=off -Wall -Wextra -Ichipmunk_ext/include \
          $(CHIPMUNK_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
LIBS = $(CHIPMUNK_LIBS) -lm

# Each file gets a short line, or with V=1 its command. `make -s` prints neither, and the tests
# leave out the compiler's lines so that their results stand out.
ifeq ($(V),1)
say =
else
Q := @
UNSAID := $(if $(filter test soak,$(MAKECMDGOALS)),CC)
say = $(if $(findstring s,$(firstword -$(MAKEFLAGS)))$(filter $(UNSAID),$(1)),,@printf '%-5s%s\n' $(1) $(2))
endif

# Recipes. The argument is more flags or, for a link, the libraries.
define compile
@mkdir -p $(@D)
$(call say,CC,$<)
$(Q)$(COMPILE) $(1) -c $< -o $@
endef

define link
@mkdir -p $(@D)
$(call say,LINK,$@)
$(Q)$(LINK) $^ $(1) -o $@
endef

define archive
@mkdir -p $(@D) && rm -f $@
$(call say,AR,$@)
$(Q)$(AR) rcs $@ $^
endef

# Some checks build a Chipmunk of their own, from Debian's source package unless this names a directory.
CHIPMUNK_SOURCE ?= $(BUILD)/chipmunk-source

define build_chipmunk
@rm -rf $(@D) && mkdir -p $(@D)
$(call say,CC,$@)
$(Q)for file in $(CHIPMUNK_SOURCE)/src/*.c; do \
    case $$file in */cpHastySpace.c) continue ;; esac; \
    $(CC) -std=gnu99 -w -I$(CHIPMUNK_SOURCE)/include $(CHIPMUNK_CFLAGS) $(1) -c $$file \
        -o $(@D)/$$(basename $$file .c).o || exit 1; \
done
$(Q)$(AR) rcs $@ $(@D)/*.o
endef

.DELETE_ON_ERROR:
.PHONY: all clean dist coverage
all:

include chipmunk_ext/rules.mk
include $(wildcard demo/rules.mk tests/rules.mk docs/rules.mk) $(sort $(wildcard tests/*/rules.mk))

$(BUILD)/obj/%.o: %.c
	$(call compile,$(OBJECT_FLAGS))

$(BUILD)/chipmunk-source:
	$(call say,GET,$@)
	$(Q)sh chipmunk_ext/package/get-chipmunk-source.sh $@

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=chipmunk_ext-$(VERSION)/ -o $(BUILD)/chipmunk_ext-$(VERSION).tar.gz HEAD

COVERAGE := $(BUILD)/coverage
coverage:
	rm -f $(COVERAGE)/obj/checked/chipmunk_ext/src/*/*.gcda
	$(MAKE) BUILD=$(COVERAGE) CC=gcc LDFLAGS=--coverage LIB_FLAGS='-O0 --coverage' CPX_SOAK=1 suite
	gcov --stdout --relative-only $(COVERAGE)/obj/checked/chipmunk_ext/src/*/*.gcda > $(COVERAGE)/lines.txt
	@awk -f .ci/coverage.awk $(COVERAGE)/lines.txt

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
