// Marked variables, malloc, rand, the clock and input, as a game sees them through dropin.h.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): it asks for getline
#include "dropin_rig.h"

#include "../../chipmunk_ext/src/world/input.h"

typedef struct Node {
    struct Node *next;
    char *name;
    void (*free)(void *block);
} Node;

CPX_STATE static int score = 3;
CPX_STATE static int *rolls, rollCount;
CPX_STATE static Node *nodes;
static int unmarked, key;

static void play(void) {
    CPX_STATE static uint32_t lastTicks;
    ck_assert_int_le(cpxDropinGetTicks() - lastTicks, 17);
    lastTicks = cpxDropinGetTicks();
    unmarked++;
    score += key;
    key = 0;
    int *grown = realloc(rolls, (size_t)++rollCount * sizeof *rolls);
    (rolls = grown)[rollCount - 1] = rand();
    Node *node = rollCount % 3 ? malloc(sizeof *node) : nodes;
    if (node == nodes) {
        nodes = node->next;
        node->free(node->name);
        node->free(node);
    } else {
        *node = (Node){nodes, strdup("crate"), free};
        nodes = node;
    }
    stepSpace();
}

TEST(allThatIsMarkedOrAllocatedRewinds) {
    startDropin();
    srand(5);
    rolls = calloc(1, 1);
    makeSpace();
    runTicks(play, 50, 0);
    const Node *head = nodes;
    const int *array = rolls;
    key = 4;
    runTicks(play, 1, 0);
    const int nextRoll = rolls[50];
    runTicks(play, 2049, 0);
    ck_assert(score == 7 && nodes != head && rolls != array && cpxDropinGetTicks() == 35000);

    runTicks(play, 205, 10);
    ck_assert(score == 3 && rollCount == 50 && unmarked == 2100 && nodes == head && rolls == array);
    ck_assert(strcmp(nodes->name, "crate") == 0 && cpxDropinGetTime() == 50 * DT);
    runTicks(play, 1, 0);
    ck_assert(rolls[50] == nextRoll && rolls[49] != nextRoll);
    runTicks(play, 100, 1);
    ck_assert(dropinFrame() == 1 && rollCount == 1);
    runTicks(play, 1, 0);
    ck_assert_int_eq(rollCount, 2);
}

LOOP_TEST(aPlayedGameVerifiesOnceItsInputIsNamed, 2) {
    startQuietGame();
    if (run) EXPECT_OK(cpxDropinAddInput(&key, sizeof key));
    for (int i = 0; i < 40; i++) {
        key = i % 7;
        runTicks(play, 1, 0);
        ck_assert_int_eq(key, 0);
    }
    key = 100;
    ck_assert_int_eq(cpxHistoryVerifyMemory(dropinHistory(), 30, NULL),
                     run ? CPX_OK : CPX_ERROR_STATE);
    ck_assert_int_eq(key, run ? 100 : 0);
}

// As a replay file or a session does.
TEST(suppliedInputTakesThePlaceOfThePlayers) {
    startQuietGame();
    EXPECT_OK(cpxDropinAddInput(&key, sizeof key));
    cpxSession *session = cpxSessionNew(cpxDropinGetWorld(), CPX_MOST_PLAYERS, sizeof key, 8);
    const cpxFrame next = cpxWorldGetFrame(cpxDropinGetWorld()) + 1;
    EXPECT_OK(cpxSessionAddInput(session, CPX_MOST_PLAYERS - 1, next, &(int){5}));
    key = 100;
    runTicks(play, 2, 0);
    ck_assert(score == 13 && key == 100);
}

TEST(inputMayBeKeptInAMarkedVariable) {
    startQuietGame();
    EXPECT_OK(cpxDropinAddInput(&score, sizeof score));
    for (score = 0; score < 20; score++) runTicks(play, 1, 0);
    EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), 19, NULL));
}

TEST(randInTheDrawingRewindsButDoesNotDisturbPlay) {
    startQuietGame();
    int drawn[21];
    for (int frame = 1; frame <= 20; frame++) {
        runTicks(play, 1, 0);
        drawn[frame] = rand();
        ck_assert(drawn[frame] != rand() && drawn[frame] != rolls[frame - 1]);
    }
    EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), 19, NULL));
    runTicks(play, 1, 8);
    ck_assert_int_eq(rand(), drawn[12]);
    runTicks(stepSpace, 1, 0);
    ck_assert_int_ne(rand(), drawn[12]);
    srand(4);
    const int first = rand();
    srand(4);
    ck_assert_int_eq(rand(), first);
}

// These two use calls that only POSIX has.
#ifndef _WIN32
TEST(otherAllocatorsBlocksGoToLibc) {
    char *early = calloc(4, 1), *line = NULL;
    startQuietGame();
    size_t size = 0;
    FILE *stream = open_memstream(&line, &size);
    ck_assert(fputs("from libc", stream) >= 0 && fclose(stream) == 0);
    char *grown = realloc(line, 100000);
    ck_assert(strcmp(grown, "from libc") == 0 && early[3] == 0);
    ck_assert(!realloc(grown, 0) && !realloc(malloc(1), 0));
    free(early);
    free(NULL);
}

TEST(theRestOfTheFamilyIsInTheHeapToo) {
    startQuietGame();
    static char text[] = "a line that is longer than its buffer\nb";
    FILE *file = fmemopen(text, sizeof text - 1, "r");
    size_t room = 2;
    char *line = malloc(room);
    void *aligned = NULL;
    ck_assert(getline(&line, &room, file) == 38 && posix_memalign(&aligned, 16, 8) == 0);
    char *blocks[] = {line, strndup(text, 3), reallocarray(NULL, 2, 2), aligned_alloc(16, 16),
                      aligned};
    ck_assert_str_eq(blocks[1], "a l");
    runTicks(stepSpace, 1, 0);
    for (int i = 0; i < 5; i++) blocks[i][2] = '#';
    runTicks(stepSpace, 1, 0);
    runTicks(stepSpace, 1, 1);
    for (int i = 0; i < 5; i++) ck_assert(blocks[i][2] != '#');
    ck_assert(getline(&line, &room, file) == 1 && strcmp(line, "b") == 0);
    ck_assert(getline(&line, &room, file) == -1 && fclose(file) == 0);
    void *wide = aligned_alloc(4096, 4096);
    ck_assert((uintptr_t)wide % 4096 == 0);
    free(wide);
}
#endif
