// A game in two files, compiled with -include dropin.h by each toolchain. It exits with 0 if every
// form of marked variable rewinds, and no other does.
#include <malloc.h>

#include "marks.h"

#if (defined(_XOPEN_SOURCE) || __STDC_VERSION__ > 201710L) && !defined(strdup)
#error "libc declares strdup, but it is not redirected"
#endif

typedef struct Pool {
    void *(*malloc)(size_t size);
    void (*free)(void *block);
    int rand;
} Pool;

/// As SDL's and GLib's headers declare their allocators.
void *allocateElsewhere(size_t size) __attribute__((malloc));

CPX_STATE static cpSpace *space;
CPX_STATE static cpBody *body;
CPX_STATE static int initialised = 3, zero;
CPX_STATE static char odd[3];
CPX_STATE static Pool pool = {malloc, free, 0};
CPX_STATE static int *block;
static int unmarked = 1, seen[4];

static void tick(void) {
    CPX_STATE static int local = 10;
    seen[0] = ++local;
    seen[1] = ++initialised + ++zero + ++odd[2];
    seen[2] = countElsewhere();
    seen[3] = pool.rand = rand();
    unmarked++;
    int *next = pool.malloc(sizeof *next);
    *next = block ? *block + 1 : 1;
    pool.free(block);
    block = next;
    if (body) {
        cpSpaceRemoveBody(space, body);
        cpBodyFree(body);
    }
    body = cpSpaceAddBody(space, cpBodyNew(*block, 1));
    cpSpaceStep(space, 0.01);
}

static int fail(const char *problem) {
    printf("%s\n", problem);
    return EXIT_FAILURE;
}

// The header must leave such names to the game.
static void start(void) {
    space = cpSpaceNew();
}

static void end(void) {
    cpBodyFree(body);
    cpSpaceFree(space);
}

int main(void) {
    int first[4];
    if (cpxDropinStart(0.01, 1 << 20) != CPX_OK) return EXIT_FAILURE;
    start();
    for (int i = 1; i <= 20; i++) {
        cpxDropinTick(tick, 0);
        if (i == 6) memcpy(first, seen, sizeof seen);
    }
    if (cpxHistoryVerifyMemory(cpxWorldGetHistory(cpxDropinGetWorld()), 10, NULL) != CPX_OK)
        return fail(cpxGetError());
    cpxDropinTick(tick, 15);
    if (*block != 5 || cpBodyGetMass(body) != 5 || cpxDropinGetTicks() != 50)
        return fail("the heap, the body or the clock did not rewind");
    cpxDropinTick(tick, 0);
    if (memcmp(first, seen, sizeof seen) != 0 || elsewhere != 106)
        return fail("a marked variable did not rewind");
    if (unmarked != 32) return fail("an unmarked variable rewound");
    end();
    puts("all rewound");
    return EXIT_SUCCESS;
}
