// Misuses a heap block as its arguments say, for a memory checker to find: misuse WAY SIZE.
// It marks no variable, which must link too.
#include <chipmunk_ext/dropin.h>

static cpSpace *space;
static char *volatile block;
static size_t size;

static void idle(void) {
    cpSpaceStep(space, 0.01);
}

static void replace(void) {
    free(block);
    block = malloc(2 * size);
}

int main(int argc, char **argv) {
    if (argc != 3 || cpxDropinStart(0.01, 1 << 20) != CPX_OK) return EXIT_FAILURE;
    size = (size_t)strtol(argv[2], NULL, 10);
    space = cpSpaceNew();
    char *first = block = malloc(size), *neighbour = malloc(size);
    cpxDropinTick(idle, 0);
    cpxDropinTick(replace, 0);
    if (strcmp(argv[1], "freed") == 0) first[0] = 1;
    cpxDropinTick(idle, 1);
    first[0] = first[size - 1] = neighbour[0] = 1;
    if (strcmp(argv[1], "overrun") == 0) first[size] = 1;
    if (strcmp(argv[1], "undone") == 0) block[0] = 1;
    if (strcmp(argv[1], "shrunk") == 0) (block = realloc(first, size - 1))[size - 1] = 1;
    cpxDropinTick(idle, 0);
    cpSpaceFree(space);
    return EXIT_SUCCESS;
}
