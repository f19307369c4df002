PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BINDIR ?= $(PREFIX)/bin

LIB_HEADERS := $(wildcard chipmunk_ext/include/chipmunk_ext/*.h)
LIB_SOURCES := $(sort $(wildcard chipmunk_ext/src/*/*.c))

# UNITY=1 compiles each folder as one file, but for the files that say why they cannot join it.
ifeq ($(UNITY),1)
JOINED := $(shell grep -L '^// Compiled alone' $(LIB_SOURCES))
FOLDER_UNITS := $(patsubst chipmunk_ext/src/%/,$(BUILD)/unity/%.c,$(sort $(dir $(JOINED))))
$(FOLDER_UNITS): $(BUILD)/unity/%.c: chipmunk_ext/src/%
	@mkdir -p $(@D)
	$(Q)printf '#include "%s"\n' $(filter $</%,$(JOINED)) >$@
$(foreach file,$(LIB_SOURCES),$(eval $(BUILD)/unity/$(word 3,$(subst /, ,$(file))).c: $(file)))
COMPILE += -iquote .
endif
LIB_UNITS := $(FOLDER_UNITS) $(filter-out $(JOINED),$(LIB_SOURCES))
LIB_OBJECTS := $(LIB_UNITS:%.c=$(BUILD)/obj/%.o)

version_part = $(shell sed -n 's/^.define CPX_VERSION_$(1) //p' $(LIB_HEADERS))
MAJOR := $(call version_part,MAJOR)
VERSION := $(MAJOR).$(call version_part,MINOR).$(call version_part,PATCH)

STATIC_LIB := $(BUILD)/libchipmunk_ext.a
SHARED_LIB := $(BUILD)/libchipmunk_ext.so.$(VERSION)
SONAME := libchipmunk_ext.so.$(MAJOR)

LIBRARIES := $(STATIC_LIB) $(SHARED_LIB)
INSPECT := $(BUILD)/cpx-inspect

# What a game is told to compile with, besides the library's headers.
GAME_FLAGS := $(CHIPMUNK_CFLAGS)
REDIRECT_FLAG := -includechipmunk_ext/redirect.h
include chipmunk_ext/portable.mk

# What chipmunk_ext-dropin adds. The argument is the directory of dropin.map, which is for ELF.
DROPIN_CFLAGS := -includechipmunk_ext/dropin.h -DCPX_DROPIN_PACKAGE
dropin_libs = $(if $(shell $(CC) -dM -E -xc /dev/null | grep __ELF__),$(DROPIN_SCRIPT)$(1)/dropin.map -ldl)
DROPIN_SCRIPT := -Wl,--version-script=

all: $(LIBRARIES) $(INSPECT)

$(LIB_OBJECTS): OBJECT_FLAGS = -fPIC -fvisibility=hidden $(LIB_FLAGS)

$(STATIC_LIB): $(LIB_OBJECTS) $(BUNDLED_OBJECTS)
	$(archive)

link_shared = ln -sf $(notdir $(SHARED_LIB)) "$(1)/$(SONAME)" && \
              ln -sf $(SONAME) "$(1)/libchipmunk_ext.so"

SHARED_FLAGS := -shared -Wl,-soname,$(SONAME)
$(SHARED_LIB): $(LIB_OBJECTS) $(BUNDLED_OBJECTS)
	$(call link,$(SHARED_FLAGS) $(LIBS))
	$(Q)$(call link_shared,$(BUILD))

# It calls the library's insides, which only the static one offers.
$(INSPECT): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard chipmunk_ext/inspect/*.c)) $(STATIC_LIB)
	$(call link,$(LIBS))

TO_BIN = $(DESTDIR)$(BINDIR)
TO_LIB = $(DESTDIR)$(LIBDIR)
TO_INCLUDE = $(DESTDIR)$(PREFIX)/include/chipmunk_ext
TO_CMAKE = $(TO_LIB)/cmake/chipmunk_ext
absolute = $(if $(filter /%,$(firstword $(1))),$(1),$(CURDIR)/$(1))

# Prints the prefix as the .pc file names it: from its own place, unless that is outside the prefix.
pc_prefix = top=$$(cd "$(DESTDIR)$(PREFIX)/" && pwd -P) lib=$$(cd "$(TO_LIB)" && pwd -P); \
            below=$${lib\#"$${top%/}/"}; \
            if [ "$$below" = "$$lib" ]; then echo "$(call absolute,$(PREFIX))" | sed 's| |\\\\ |g'; \
            else echo "/$$below" | sed 's|/[^/]*|/..|g; s|^|$${libdir}|'; fi

# Fills in a template of package/ as CMake's configure_file does, and installs it in a directory.
install_template = sed -e 's|@PROJECT_VERSION@|$(VERSION)|' -e 's|@PROJECT_VERSION_MAJOR@|$(MAJOR)|' \
                       -e "s|@PC_INCLUDEDIR@|$$($(pc_prefix))/include|" \
                       -e 's|@CHIPMUNK_CFLAGS@|$(GAME_FLAGS)|' \
                       -e 's|@CPX_PORTABLE@|$(if $(BUNDLED_OBJECTS),ON,OFF)|' \
                       -e 's|@CHIPMUNK_LIBS@|$(CHIPMUNK_LIBS)|' \
                       -e 's|@DROPIN_LIBS@|$(call dropin_libs,$${libdir}/cmake/chipmunk_ext)|' \
                       chipmunk_ext/package/$(1).in > "$(2)/$(1)" && chmod 644 "$(2)/$(1)"

# Until its cache is refreshed, Linux's loader sees no change in /usr/local/lib.
refresh_loader = $(if $(DESTDIR),,@if [ "$$(id -u)" = 0 ]; then ldconfig || true; fi)

.PHONY: install uninstall
install: $(LIBRARIES) $(INSPECT)
	install -d "$(TO_BIN)" "$(TO_INCLUDE)" "$(TO_LIB)/pkgconfig" "$(TO_CMAKE)"
	install -m 644 $(LIB_HEADERS) "$(TO_INCLUDE)"
	$(install_bundled_headers)
	install -m 644 $(LIBRARIES) "$(TO_LIB)"
	$(if $(INSPECT),install -m 755 $(INSPECT) "$(TO_BIN)")
	$(if $(filter $(SHARED_LIB),$^),$(call link_shared,$(TO_LIB)))
	install -m 644 chipmunk_ext/package/*.cmake chipmunk_ext/package/dropin.map "$(TO_CMAKE)"
	install -m 755 chipmunk_ext/package/cpx-mark "$(TO_CMAKE)"
	install -m 755 chipmunk_ext/package/cpx-mark "$(TO_BIN)"
	@$(call install_template,chipmunk_ext-config-version.cmake,$(TO_CMAKE))
	@$(call install_template,chipmunk_ext-config.cmake,$(TO_CMAKE))
	@$(call install_template,chipmunk_ext.pc,$(TO_LIB)/pkgconfig)
	@$(call install_template,chipmunk_ext-dropin.pc,$(TO_LIB)/pkgconfig)
	$(refresh_loader)

uninstall:
	rm -rf "$(TO_INCLUDE)" "$(TO_CMAKE)"
	rm -f "$(TO_BIN)/cpx-inspect" "$(TO_BIN)/cpx-inspect.exe" "$(TO_BIN)/cpx-mark"
	rm -f $(foreach file,$(notdir $(STATIC_LIB) $(SHARED_LIB)) $(SONAME) libchipmunk_ext.so \
	                     pkgconfig/chipmunk_ext.pc pkgconfig/chipmunk_ext-dropin.pc,"$(TO_LIB)/$(file)")
	$(refresh_loader)
