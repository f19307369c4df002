LIB_SOURCES := $(sort $(wildcard chipmunk_ext/src/*/*.c))
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o)
STATIC_LIB := $(BUILD)/libchipmunk_ext.a

all: $(STATIC_LIB)

$(LIB_OBJECTS): OBJECT_FLAGS = -fPIC -fvisibility=hidden

$(STATIC_LIB): $(LIB_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^
