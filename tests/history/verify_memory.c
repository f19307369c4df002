// Verifying a game that is being played, and the bytes of its memory and heap.
#include "../support/allocator.h"
#include "../support/rig.h"

#include <stdio.h>

typedef struct Drop {
    struct Drop *next;
    cpBody *body;
    int age;
} Drop;

typedef enum Fault { NO_FAULT, IN_SCORE, IN_DROP, IN_ALLOCATION, IN_POINTER, FAULT_COUNT } Fault;

/// Input lets drops fall, which are listed in the heap, rest for a while in a pool, and then go.
typedef struct Rain {
    Rig rig;
    cpxHeap *heap;
    Fault fault;
    int unregistered;
    struct {
        Drop *drops;
        cpBody *lastDestroyed, *chosen;
        int score;
    } state;
} Rain;

static void goWrong(Rain *rain) {
    const bool isReplay = rain->unregistered++ > 0;
    Drop *drop = rain->state.drops;
    EXPECT(drop && drop->next, "too few drops have fallen");
    if (rain->fault == IN_SCORE) rain->state.score += isReplay;
    if (rain->fault == IN_DROP) drop->age += isReplay;
    if (rain->fault == IN_ALLOCATION && isReplay) cpxHeapAlloc(rain->heap, 77);
    if (rain->fault == IN_POINTER) rain->state.chosen = (isReplay ? drop->next : drop)->body;
}

static void play(cpxWorld *world, void *data) {
    Rain *rain = data;
    int x = 0;
    EXPECT_OK(cpxWorldGetInput(world, 3, &x, sizeof x));
    for (Drop **link = &rain->state.drops, *drop = *link; drop; drop = *link) {
        if (++drop->age == 10) EXPECT_OK(cpxWorldRemoveBody(world, drop->body));
        if (drop->age < 15) {
            link = &drop->next;
            continue;
        }
        EXPECT_OK(cpxWorldDestroyBody(world, rain->state.lastDestroyed = drop->body));
        *link = drop->next;
        cpxHeapDealloc(rain->heap, drop);
        rain->state.score++;
    }
    if (x) {
        Drop *drop = cpxHeapAlloc(rain->heap, sizeof *drop);
        drop->next = rain->state.drops;
        drop->body = addBall(rain->rig, cpv(x, cpxWorldRandom(world) % 50), 5);
        rain->state.drops = drop;
    }
    cpxSpaceStep(rain->rig.space, DT);
    if (cpxWorldGetFrame(world) == 40) goWrong(rain);
}

static void start(Rain *rain, Fault fault) {
    *rain = (Rain){rigNew(16 * MEBIBYTE), cpxHeapNew(), .fault = fault};
    cpxWorld *world = rain->rig.world;
    EXPECT_OK(cpxWorldAddHeap(world, rain->heap));
    EXPECT_OK(cpxWorldAddState(world, &rain->state, sizeof rain->state));
    EXPECT_OK(cpxWorldSetUpdateFunc(world, play, rain));
    for (int frame = 1; frame <= 60; frame++) {
        const int x = frame % 3 ? 0 : frame;
        EXPECT_OK(cpxWorldSetInput(world, 3, &x, sizeof x));
        runSteps(rain->rig, 1);
    }
}

static void finish(Rain *rain) {
    rigFree(rain->rig);
    cpxHeapFree(rain->heap);
}

TEST(aPlayedGameVerifiesThoughItsObjectsHaveOtherAddresses) {
    Rain rain;
    start(&rain, NO_FAULT);
    const Rain before = rain;
    int input = 1234;
    EXPECT_OK(cpxWorldSetInput(rain.rig.world, 3, &input, sizeof input));
    cpxMismatch mismatch;
    EXPECT_OK(cpxHistoryVerify(rain.rig.history, 59, NULL));
    EXPECT_OK(cpxHistoryVerifyMemory(rain.rig.history, 59, &mismatch));
    ck_assert(mismatch.frame == -1 && rain.state.score == 15);
    ck_assert(rain.state.drops == before.state.drops &&
              rain.state.lastDestroyed == before.state.lastDestroyed);
    runSteps(rain.rig, 1);
    ck_assert(cpBodyGetPosition(rain.state.drops->body).x == input);
    finish(&rain);
}

LOOP_TEST(whatNeverReachesThePhysicsIsFoundWithItsBlockAndOffset, FAULT_COUNT - 1) {
    Rain rain;
    start(&rain, (Fault)(run + 1));
    cpxHistory *history = rain.rig.history;
    EXPECT_OK(cpxHistorySeek(history, 40));
    char words[128];
    const char *base = (const char *)&rain.state;
    if (rain.fault == IN_SCORE)
        (void)snprintf(
            words, sizeof words, "offset %d in the block of game memory of %d bytes at %p",
            (int)((char *)&rain.state.score - base), (int)sizeof rain.state, (const void *)base);
    if (rain.fault == IN_DROP)
        (void)snprintf(
            words, sizeof words,
            "offset %d in the heap block of %d bytes at %p: that byte was 1 and is now 2",
            (int)offsetof(Drop, age), (int)sizeof(Drop), (void *)rain.state.drops);
    if (rain.fault == IN_ALLOCATION) (void)snprintf(words, sizeof words, "heap block of 77 bytes");
    if (rain.fault == IN_POINTER) (void)snprintf(words, sizeof words, "block of game memory");
    EXPECT_OK(cpxHistorySeek(history, 43));
    EXPECT_OK(cpxHistoryVerify(history, 30, NULL));
    cpxMismatch mismatch;
    EXPECT_REFUSAL(cpxHistoryVerifyMemory(history, 30, &mismatch), CPX_ERROR_STATE, words);
    ck_assert(mismatch.frame == 40 && mismatch.object.kind == CPX_OBJECT_NONE);
    ck_assert(cpxWorldGetFrame(rain.rig.world) == 43 && cpxHistoryGetLastFrame(history) == 60);
    finish(&rain);
}

static void countUnregistered(cpxWorld *world, void *counts) {
    (void)world;
    ((int *)counts)[0] = ++((int *)counts)[1];
}

TEST(runningOutOfMemoryIsNeverTakenForAMatch) {
    cpxStatus status = CPX_ERROR_MEMORY;
    long failure = 0;
    for (; status == CPX_ERROR_MEMORY; failure++) {
        const Rig rig = rigNew(MEBIBYTE);
        int counts[2] = {0, 0};
        addBall(rig, cpvzero, 5);
        EXPECT_OK(cpxWorldSetInput(rig.world, 0, "x", 1));
        EXPECT_OK(cpxWorldAddState(rig.world, counts, sizeof *counts));
        EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, countUnregistered, counts));
        runSteps(rig, 2);
        failAllocations(failure, 1);
        status = cpxHistoryVerifyMemory(rig.history, 1, NULL);
        failAllocations(0, 0);
        rigFree(rig);
    }
    ck_assert(status == CPX_ERROR_STATE && failure > 10);
}

typedef struct Mason {
    cpShape *wall;
    bool reindexes, restores;
} Mason;

static void editWall(cpxWorld *world, void *data) {
    const Mason *mason = data;
    const cpxFrame frame = cpxWorldGetFrame(world);
    if (frame != 5 && !(frame == 7 && mason->restores)) return;
    cpShapeSetFriction(mason->wall, frame == 5 ? 0.1 : 0.8);
    if (mason->reindexes) cpSpaceReindexShape(cpxWorldGetSpace(world), mason->wall);
}

LOOP_TEST(aBrokenSealIsFoundThoughTheEditWasUndone, 4) {
    const Rig rig = rigNew(MEBIBYTE);
    Mason mason = {addFloor(rig), run & 1, run & 2};
    EXPECT_OK(cpxWorldSealBody(rig.world, cpSpaceGetStaticBody(rig.space)));
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, editWall, &mason));
    runSteps(rig, 10);
    cpxMismatch mismatch;
    const cpxStatus status = cpxHistoryVerifyMemory(rig.history, 9, &mismatch);
    ck_assert_int_eq(status, mason.reindexes ? CPX_OK : CPX_ERROR_STATE);
    if (status != CPX_OK) {
        char words[64];
        (void)snprintf(words, sizeof words, "a shape (id %d,",
                       (int)cpxWorldGetObjectId(rig.world, mismatch.object));
        ck_assert(strstr(cpxGetError(), words) && strstr(cpxGetError(), "sealed"));
        ck_assert(mismatch.object.shape == mason.wall &&
                  mismatch.frame == (mason.restores ? 5 : 10));
    }
    rigFree(rig);
}
