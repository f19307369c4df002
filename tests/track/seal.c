// Sealed static bodies.
#include "../support/rig.h"

static cpShape *addSealedFloor(Rig rig) {
    cpShape *floor = addFloor(rig);
    EXPECT_OK(cpxWorldSealBody(rig.world, cpSpaceGetStaticBody(rig.space)));
    runSteps(rig, 5);
    return floor;
}

LOOP_TEST(anEditWithAReindexRewinds, 3) {
    const Rig rig = rigNew(MEBIBYTE);
    cpShape *floor = addSealedFloor(rig);
    cpBody *level = cpShapeGetBody(floor);
    const cpFloat friction = cpShapeGetFriction(floor);
    cpShapeSetFriction(floor, 0);
    cpBodySetPosition(level, cpv(0, -5));
    if (run == 0) cpSpaceReindexShape(rig.space, floor);
    if (run == 1) cpSpaceReindexShapesForBody(rig.space, level);
    if (run == 2) cpSpaceReindexStatic(rig.space);
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    ck_assert(cpShapeGetFriction(floor) == friction && cpBodyGetPosition(level).y == 0);
    EXPECT_OK(cpxHistorySeek(rig.history, 8));
    ck_assert(cpShapeGetFriction(floor) == 0 && cpBodyGetPosition(level).y == -5);
    rigFree(rig);
}

// That it goes unseen is what shows that the shapes cost nothing.
LOOP_TEST(anEditWithoutOneIsSeenOnlyIfTheBodyIsNotSealed, 2) {
    const Rig rig = rigNew(MEBIBYTE);
    cpShape *floor = run ? addSealedFloor(rig) : addFloor(rig);
    runSteps(rig, 5);
    cpShapeSetFriction(floor, 0);
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    ck_assert_int_eq(cpShapeGetFriction(floor) == 0, run);
    rigFree(rig);
}

// Tiles that are alike share the copy that they are compared with.
TEST(tilesThatAreMadeLikeAndUnlikeEachOtherRewind) {
    enum { LEVEL = 100, TILES = 4, FRAMES = 200 };
    const Rig rig = rigNew(MEBIBYTE);
    cpShape *level[LEVEL], **tiles = &level[LEVEL / 2];
    for (int i = 0; i < LEVEL; i++) level[i] = addFloor(rig);
    cpFloat frictions[FRAMES + 1][TILES];
    uint64_t seed = 1;
    for (int frame = 1; frame <= FRAMES; frame++) {
        cpShape *tile = tiles[randomBelow(&seed, TILES)];
        if (randomBelow(&seed, 4) == 0) {
            EXPECT_OK(cpxWorldRemoveShape(rig.world, tile));
            cpxWorldAddShape(rig.world, tile);
        }
        cpShapeSetFriction(tile, (cpFloat)randomBelow(&seed, 2));
        runSteps(rig, 1);
        for (int i = 0; i < TILES; i++) frictions[frame][i] = cpShapeGetFriction(tiles[i]);
    }
    for (int frame = FRAMES; frame > 0; frame--) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        for (int i = 0; i < TILES; i++)
            EXPECT(cpShapeGetFriction(tiles[i]) == frictions[frame][i], "frame %d is wrong", frame);
    }
    rigFree(rig);
}

TEST(shapesComeAndGoWithoutAReindex) {
    const Rig rig = rigNew(MEBIBYTE);
    cpShape *floor = addSealedFloor(rig);
    cpShape *rock =
        cpxWorldAddShape(rig.world, cpCircleShapeNew(cpShapeGetBody(floor), 5, cpv(0, 50)));
    EXPECT_OK(cpxWorldDestroyShape(rig.world, floor));
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    ck_assert(cpShapeGetSpace(floor) && !cpShapeGetSpace(rock));
    EXPECT_OK(cpxHistorySeek(rig.history, 8));
    ck_assert(!cpShapeGetSpace(floor) && cpShapeGetSpace(rock));
    rigFree(rig);
}

TEST(aSealChangesNoResult) {
    uint64_t hashes[2];
    for (int isSealed = 0; isSealed < 2; isSealed++) {
        const Rig rig = rigNew(MEBIBYTE);
        cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
        cpBody *level = cpShapeGetBody(addFloor(rig));
        if (isSealed) EXPECT_OK(cpxWorldSealBody(rig.world, level));
        for (int i = 0; i < 6; i++) addCrate(rig, cpv(12 * i, 20 + 35 * i));
        runSteps(rig, 1);
        expectExactReplay(rig, 150);
        hashes[isSealed] = cpxWorldGetHash(rig.world);
        rigFree(rig);
    }
    ck_assert(hashes[0] == hashes[1]);
}
