# Chipmunk's own demos and benchmarks, compiled from where libchipmunk-dev installs them. Only host.c
# needs their headers.
CHIPMUNK_EXAMPLES ?= $(PACKAGED_EXAMPLES)
OBJCOPY ?= objcopy

.PHONY: corpus
test: corpus

ifeq ($(wildcard $(CHIPMUNK_EXAMPLES)/Bench.c),)
corpus:
	@echo "corpus: skipped, as Chipmunk's examples are not installed." \
	      "Set CHIPMUNK_EXAMPLES to the demo directory of its source."
else
CORPUS_SCENES := $(patsubst $(CHIPMUNK_EXAMPLES)/%.c,$(BUILD)/corpus/%.o,\
                   $(filter-out $(CHIPMUNK_EXAMPLES)/Chipmunk%,$(wildcard $(CHIPMUNK_EXAMPLES)/*.c)))
CORPUS_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/corpus/*.c) \
                    $(addprefix tests/support/,main.c reading.c rig.c) $(wildcard tests/support/game*.c))

# The port: these calls go to port.c, and the scenes' statics go to two sections that it registers.
CORPUS_CALLS := rand cpSpaceStep \
                $(foreach kind,Body Shape Constraint,cpSpaceAdd$(kind) cpSpaceRemove$(kind) cp$(kind)Free)
CORPUS_PORT := $(foreach name,$(CORPUS_CALLS),--redefine-sym $(name)=ported_$(name)) \
               --rename-section .data=scene_data --rename-section .bss=scene_bss

# Without CFLAGS: a sanitizer would put guard zones between the statics.
$(BUILD)/corpus/%.o: $(CHIPMUNK_EXAMPLES)/%.c tests/corpus/rules.mk
	@mkdir -p $(@D)
	$(call say,CC,$<)
	$(Q)$(CC) -std=gnu99 -O1 -g1 -w $(CHIPMUNK_CFLAGS) -c $< -o $@.unported
	$(Q)$(OBJCOPY) $(CORPUS_PORT) $@.unported $@

$(filter $(BUILD)/obj/tests/corpus/%,$(CORPUS_OBJECTS)): \
    OBJECT_FLAGS = -isystem $(CHIPMUNK_EXAMPLES) $(CHECK_FLAGS) $(TEST_DEBUG)

$(BUILD)/cpx-corpus: $(CORPUS_OBJECTS) $(CORPUS_SCENES) $(CHECKED_LIB)
	$(call link,$(LIBS) $(shell pkg-config --libs check))

corpus: $(BUILD)/cpx-corpus
	$(run_suites)
endif
