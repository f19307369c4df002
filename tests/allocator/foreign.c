// Each block goes back to the allocator that it came from, and Chipmunk's may run dry.
#include "../support/game.h"
#include "own.h"

LOOP_TEST(aRandomGameReturnsEveryBlockToItsOwner, 12) {
    const long before = ownBlocksInUse();
    Game *game = gameNew((uint64_t)run, false);
    cpxHistory *history = game->rig.history = cpxHistoryNew(game->rig.world, 16 * MEBIBYTE);
    GAME_OK(game, cpxHistorySetExactFrames(history, 30));
    for (int i = 1; i <= 400; i++) {
        gameStep(game);
        if (i % 50) continue;
        game->seeking = true;
        GAME_OK(game, cpxHistorySeek(history, cpxWorldGetFrame(game->rig.world) - 20));
        game->seeking = false;
    }
    ck_assert_int_gt(ownBlocksInUse(), before);
    gameFree(game);
    ck_assert_int_eq(ownBlocksInUse(), before);
}

enum { CRATES = 60 };

/// Stacks that fall asleep, with joints among them and a polygon too large for its struct.
static Rig newYard(void) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    addFloor(rig);
    cpBody *crate = NULL;
    for (int i = 0; i < CRATES; i++) {
        const int stack = i / 3;
        cpBody *below = crate;
        crate = addCrate(rig, cpv(40 * stack - 400, 20 + 32 * (i % 3)));
        if (i % 3 == 1)
            cpxWorldAddConstraint(rig.world,
                                  cpSlideJointNew(below, crate, cpvzero, cpvzero, 0, 99));
    }
    cpVect vertices[9];
    for (int i = 0; i < 9; i++) vertices[i] = cpvmult(cpvforangle(0.6 * i), 9);
    cpxWorldAddShape(rig.world, cpPolyShapeNewRaw(crate, 9, vertices, 0));
    return rig;
}

// Awake, half asleep and asleep.
LOOP_TEST(aWorldIsFreedThoughChipmunkHasNoMemory, 3) {
    const long before = ownBlocksInUse();
    const Rig rig = newYard();
    runSteps(rig, 2 + 25 * run * run);
    ownSetDry(true);
    rigFree(rig);
    ck_assert_int_eq(ownBlocksInUse(), before);
}

TEST(aSeekThatChipmunkHasNoMemoryForChangesNothing) {
    const Rig rig = newYard();
    runSteps(rig, 120);
    const uint64_t asleep = cpxWorldGetHash(rig.world);
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    const uint64_t awake = cpxWorldGetHash(rig.world);
    ownSetDry(true);
    EXPECT_REFUSAL(cpxHistorySeek(rig.history, 120), CPX_ERROR_MEMORY, "memory");
    ownSetDry(false);
    ck_assert(cpxWorldGetHash(rig.world) == awake);
    EXPECT_OK(cpxHistorySeek(rig.history, 120));
    ck_assert(cpxWorldGetHash(rig.world) == asleep);
    rigFree(rig);
}

// The bodies cannot fall asleep, since a sleeper's contacts are in a block of Chipmunk's.
TEST(aStepThatChipmunkHasNoMemoryForSaysSo) {
    const long before = ownBlocksInUse();
    const Rig rig = newYard();
    runSteps(rig, 1);
    ownSetDry(true);
    int failures = 0;
    for (int i = 0; i < 120; i++) failures += cpxWorldStep(rig.world) == CPX_ERROR_MEMORY;
    ownSetDry(false);
    ck_assert(failures > 0 && ownRefusals() > 0);
    runSteps(rig, 1);
    expectExactReplay(rig, 60);
    rigFree(rig);
    ck_assert_int_eq(ownBlocksInUse(), before);
}
