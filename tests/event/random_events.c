// Random events over random seeks, against a plain account of what should be heard.
#include "../support/rig.h"

enum { FRAMES = 40, MOST = 30, KINDS = 12, CROWD = 100000 };

typedef struct Kinds {
    int items[2 * MOST];
    int count;
} Kinds;

typedef struct Show {
    Kinds logged[FRAMES + 1];
    Kinds emitted;
    Kinds heard[2]; ///< By phase.
} Show;

/// Kinds differ in size, and those that share their first bytes differ in nothing else.
static void emitKinds(cpxWorld *world, void *data) {
    static const uint8_t zeros[3 * KINDS];
    const Kinds *kinds = &((const Show *)data)->emitted;
    for (int i = 0; i < kinds->count; i++)
        EXPECT_OK(cpxWorldEmitEvent(world, zeros, 3 * (size_t)kinds->items[i]));
}

static void hearKind(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                     size_t size, void *data) {
    EXPECT(frame == cpxWorldGetFrame(world) && (uintptr_t)event % 8 == 0, "a stray event");
    Kinds *heard = &((Show *)data)->heard[phase == CPX_EVENT_CANCELLED];
    heard->items[heard->count++] = (int)size / 3;
}

/// `heard` must be `kinds` without the earliest of those that `others` has too.
static void expectRest(const Kinds *heard, const Kinds *kinds, const Kinds *others) {
    int spare[KINDS] = {0}, count = 0;
    for (int i = 0; i < others->count; i++) spare[others->items[i]]++;
    for (int i = 0; i < kinds->count; i++) {
        if (spare[kinds->items[i]]-- > 0) continue;
        EXPECT(count < heard->count && heard->items[count++] == kinds->items[i], "a wrong event");
    }
    EXPECT(count == heard->count, "%d events were heard, not %d", heard->count, count);
}

LOOP_TEST(aReplayReportsTheDifferenceInOrder, 8) {
    Show show = {0};
    const Rig rig = rigNew(MEBIBYTE);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, emitKinds, &show));
    EXPECT_OK(cpxWorldSetEventFunc(rig.world, hearKind, &show));
    EXPECT_OK(cpxHistoryRecord(rig.history));
    uint64_t random = (uint64_t)run;
    for (int turn = 0; turn < 600; turn++) {
        const int now = (int)cpxWorldGetFrame(rig.world);
        if (now == FRAMES || randomBelow(&random, 12) == 0)
            EXPECT_OK(cpxHistorySeek(rig.history, randomBelow(&random, now ? now : 1)));
        Kinds *logged = &show.logged[cpxWorldGetFrame(rig.world) + 1];
        show.emitted = *logged;
        // Frames grow as it goes on, so the log must grow with a future in it.
        show.emitted.count = randomBelow(&random, 2 + turn * (MOST - 1) / 600);
        for (int i = 0; i < show.emitted.count; i++) {
            if (randomBelow(&random, 4) == 0) show.emitted.items[i] = randomBelow(&random, KINDS);
        }
        show.heard[0].count = show.heard[1].count = 0;
        runSteps(rig, 1);
        expectRest(&show.heard[0], &show.emitted, logged);
        expectRest(&show.heard[1], logged, &show.emitted);
        *logged = show.emitted;
    }
    rigFree(rig);
}

/// With input, they come in the opposite order and the first is another.
static void emitCrowd(cpxWorld *world, void *data) {
    (void)data;
    uint8_t input = 0;
    EXPECT_OK(cpxWorldGetInput(world, 0, &input, 1));
    for (uint32_t i = 0; i < CROWD; i++) {
        const uint32_t event = input ? CROWD - i : i;
        EXPECT_OK(cpxWorldEmitEvent(world, &event, sizeof event));
    }
}

static void countPhase(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                       size_t size, void *counts) {
    (void)world, (void)frame, (void)event, (void)size;
    ((int *)counts)[phase]++;
}

TEST(aCrowdOfEventsIsMatchedInAnyOrder) {
    const Rig rig = rigNew(MEBIBYTE);
    int counts[3] = {0};
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, emitCrowd, NULL));
    EXPECT_OK(cpxWorldSetEventFunc(rig.world, countPhase, counts));
    cpxSession *session = cpxSessionNew(rig.world, 1, 1, 1);
    runSteps(rig, 1);
    EXPECT_OK(cpxSessionAddInput(session, 0, 1, "\1"));
    EXPECT_OK(cpxWorldAdvance(rig.world, 0));
    ck_assert_int_eq(counts[CPX_EVENT_NEW], CROWD + 1);
    ck_assert_int_eq(counts[CPX_EVENT_CANCELLED], 1);
    ck_assert_int_eq(counts[CPX_EVENT_CONFIRMED], CROWD);
    rigFree(rig);
}
