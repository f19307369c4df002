# PORTABLE=1 compiles Chipmunk into the library, with our maths. portable.cmake does the same.
BUNDLED := $(BUILD)/bundled

ifneq ($(filter-out 0 1,$(PORTABLE)),)
$(error PORTABLE is "$(PORTABLE)": set it to 1 or 0)
else ifneq ($(filter clean uninstall,$(MAKECMDGOALS)),)
ifeq ($(PORTABLE),1)
ifneq ($(filter-out clean uninstall,$(MAKECMDGOALS)),)
$(error With PORTABLE=1, run clean and uninstall apart from other goals)
endif
endif
else ifneq ($(PORTABLE),1)
ifneq ($(wildcard $(BUNDLED)),)
$(error $(BUILD) holds a portable build: add PORTABLE=1, or use another BUILD)
endif
else

# gcc's vectoriser fuses multiplies and adds even when contraction is off.
PORTABLE_FLAGS := -DCPX_PORTABLE -fno-fast-math -ffp-contract=off -fno-tree-vectorize \
                  -fno-tree-slp-vectorize
TARGET_MACROS := $(shell $(CC) $(CFLAGS) -dM -E -xc - </dev/null)
ifneq ($(filter __i386__,$(TARGET_MACROS)),)
PORTABLE_FLAGS += -msse2 -mfpmath=sse
endif

# CC alone is enough to choose another platform. Where that is not ELF there is no shared library.
ifeq ($(origin AR),default)
AR := $(if $(filter __EMSCRIPTEN__,$(TARGET_MACROS)),emar,$(shell $(CC) -print-prog-name=ar))
endif
ifneq ($(filter __ELF__,$(TARGET_MACROS))$(filter -static,$(CC) $(CFLAGS) $(LDFLAGS)),__ELF__)
LIBRARIES := $(STATIC_LIB)
endif
# A web page has no command line to run the tool from.
INSPECT := $(if $(filter __EMSCRIPTEN__,$(TARGET_MACROS)),,$(INSPECT)$(if $(filter _WIN32,$(TARGET_MACROS)),.exe))

GAME_FLAGS += -isystem$${includedir}/chipmunk_ext/portable $(PORTABLE_FLAGS)
# These link in code that flushes tiny numbers to zero, and -fno-fast-math stops only the first.
without_fast_math = $(filter-out -ffast-math -funsafe-math-optimizations,$(patsubst -Ofast,-O3,$(1)))
override CFLAGS := $(call without_fast_math,$(CFLAGS)) $(PORTABLE_FLAGS)
override LDFLAGS := $(call without_fast_math,$(LDFLAGS))
override CHIPMUNK_CFLAGS += -Ichipmunk_ext/include -isystem $(BUNDLED)/include
# Saves and hashes take anything under 65,536 for a number, and Emscripten puts variables there.
override CHIPMUNK_LIBS := $(if $(filter __EMSCRIPTEN__,$(TARGET_MACROS)),-sGLOBAL_BASE=65536)

# The threaded space is no use under a world, and does not compile everywhere.
BUNDLED_SOURCES := $(filter-out %/cpHastySpace.c,$(sort $(wildcard $(CHIPMUNK_SOURCE)/src/*.c)))

# Everything is compiled with a copy of Chipmunk's headers, whose first line brings in our maths.
# Once make has made this file it starts again, and so sees a source that has only just arrived.
include $(BUNDLED)/headers.mk
ifneq ($(COPIED_FROM),$(if $(BUNDLED_SOURCES),$(abspath $(CHIPMUNK_SOURCE)),nowhere))
.PHONY: another-source
$(BUNDLED)/headers.mk: another-source
endif
$(BUNDLED)/headers.mk: $(wildcard $(CHIPMUNK_SOURCE)/include/chipmunk/*.h) \
                       | $(filter $(BUILD)/chipmunk-source,$(CHIPMUNK_SOURCE))
	@test -f $(CHIPMUNK_SOURCE)/src/cpSpace.c || { echo "CHIPMUNK_SOURCE is $(CHIPMUNK_SOURCE):" \
	    "name the directory that has Chipmunk's src and include." >&2 && exit 1; }
	@rm -rf $(BUILD)/obj $(BUNDLED) && mkdir -p $(BUNDLED)/include/chipmunk
	$(Q)install -m 644 $(CHIPMUNK_SOURCE)/include/chipmunk/*.h $(BUNDLED)/include/chipmunk
	$(Q){ echo '#include <chipmunk_ext/portable_redirect.h>'; \
	      cat $(CHIPMUNK_SOURCE)/include/chipmunk/chipmunk_types.h; \
	    } >$(BUNDLED)/include/chipmunk/chipmunk_types.h
	@echo 'COPIED_FROM := $(abspath $(CHIPMUNK_SOURCE))' >$@

BUNDLED_OBJECTS := $(BUNDLED_SOURCES:$(CHIPMUNK_SOURCE)/src/%.c=$(BUNDLED)/%.o)
$(BUNDLED)/%.o: $(CHIPMUNK_SOURCE)/src/%.c $(wildcard chipmunk_ext/include/chipmunk_ext/portable*.h)
	$(call say,CC,$<)
	$(Q)$(CC) -std=gnu99 -w -fPIC $(CHIPMUNK_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

# Out of the way of the system's own Chipmunk.
define install_bundled_headers
install -d "$(TO_INCLUDE)/portable/chipmunk"
install -m 644 $(BUNDLED)/include/chipmunk/*.h "$(TO_INCLUDE)/portable/chipmunk"
endef

endif
