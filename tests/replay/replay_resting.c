// Sleeping and static objects cost a recorded step nothing, and edits to them are in the replay.
#include <chipmunk_ext/redirect.h>

#include "../../chipmunk_ext/src/replay/reader.h"
#include "../../chipmunk_ext/src/world/world.h"
#include "../support/replay_rig.h"

#include <chipmunk/chipmunk_unsafe.h>

enum { FRAMES = 30, EDITS = 7 };

/// Pairs of jointed balls asleep over tiles, and one ball that falls for ever.
typedef struct Town {
    Rig rig;
    cpShape *tile, *ball;
    cpConstraint *joint;
} Town;

static Town townNew(int pairs, size_t budget) {
    cpSpace *space = cpSpaceNew();
    Town town = {{space, cpxWorldNew(space, DT), NULL}, NULL, NULL, NULL};
    if (budget) town.rig.history = cpxHistoryNew(town.rig.world, budget);
    cpSpaceSetGravity(space, cpv(0, -900));
    cpSpaceSetSleepTimeThreshold(space, 1000);
    for (int i = 0; i < pairs; i++) {
        const cpFloat x = (cpFloat)(100 * i);
        town.tile =
            cpxWorldAddShape(town.rig.world, cpSegmentShapeNew(cpSpaceGetStaticBody(space),
                                                               cpv(x, 0), cpv(x + 90, 0), 1));
        cpBody *a = addBall(town.rig, cpv(x + 20, 20), 5),
               *b = addBall(town.rig, cpv(x + 60, 20), 5);
        town.joint = cpxWorldAddConstraint(town.rig.world, cpPinJointNew(a, b, cpvzero, cpvzero));
        town.ball = shapeOf(a);
        cpBodySleep(a);
    }
    if (pairs) addBall(town.rig, cpv(-500, 0), 5);
    return town;
}

static size_t countWatched(int pairs, size_t budget) {
    char path[64];
    nameTake(path, sizeof path);
    const Town town = townNew(pairs, budget);
    EXPECT(cpxReplayRecord(town.rig.world, path), "%s", cpxGetError());
    runSteps(town.rig, 5);
    const size_t count = town.rig.world->ledger.watched.count;
    rigFree(town.rig);
    (void)remove(path);
    return count;
}

LOOP_TEST(aStepCopiesNoMoreAmongManySleepersThanAmongFew, 2) {
    const size_t budget = run ? 16 * MEBIBYTE : 0;
    ck_assert_uint_eq(countWatched(100, budget), countWatched(2, budget));
}

LOOP_TEST(aWorldThatMostlyRestsIsHashedLessOftenButStillIs, 2) {
    enum { BLOCK = 20, BLOCKS = 8 };
    char path[64];
    nameTake(path, sizeof path);
    const Town town = townNew(run ? 200 : 2, 0);
    EXPECT(cpxReplayRecord(town.rig.world, path), "%s", cpxGetError());
    runSteps(town.rig, BLOCK * BLOCKS);
    rigFree(town.rig);
    size_t size = 0;
    uint8_t *bytes = readWhole(path, &size);
    cpxRecording recording;
    EXPECT_OK(cpxRecordingRead(&recording, (cpxSlice){bytes, size}, __func__));
    int hashes = 0;
    for (cpxFrame i = 0; i < BLOCKS; i++)
        hashes += cpxRecordingBlockAfter(&recording, i * BLOCK)->hash != 0;
    ck_assert_int_eq(hashes, run ? BLOCKS / 4 : BLOCKS);
    cpxRecordingFree(&recording);
    free(bytes);
    (void)remove(path);
}

static void edit(const Town *town, int kind) {
    if (kind == 0) cpShapeSetFriction(town->tile, 0.25);
    if (kind == 1) cpSegmentShapeSetRadius(town->tile, 3);
    if (kind == 2) cpCircleShapeSetRadius(town->ball, 7);
    if (kind == 3) cpBodySetVelocity(cpShapeGetBody(town->ball), cpv(1, 2));
    if (kind == 4) cpConstraintSetMaxForce(town->joint, 50);
    if (kind == 5) cpBodyActivate(cpShapeGetBody(town->ball));
    if (kind == 6) EXPECT_OK(cpxWorldDestroyShape(town->rig.world, town->tile));
}

LOOP_TEST(anEditToWhatRestsIsPlayed, 2 * EDITS) {
    char path[64];
    nameTake(path, sizeof path);
    const Town town = townNew(3, run % 2 ? 16 * MEBIBYTE : 0);
    EXPECT(cpxReplayRecord(town.rig.world, path), "%s", cpxGetError());
    uint64_t hashes[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        if (i == 10) {
            edit(&town, run / 2);
            ck_assert(cpxWorldGetHash(town.rig.world) != hashes[i - 1]);
        }
        runSteps(town.rig, 1);
        hashes[i] = cpxWorldGetHash(town.rig.world);
    }
    rigFree(town.rig);

    const Town viewer = townNew(0, 0);
    EXPECT(cpxReplayPlay(viewer.rig.world, path), "%s", cpxGetError());
    for (int i = 0; i < FRAMES; i++) {
        runSteps(viewer.rig, 1);
        EXPECT(cpxWorldGetHash(viewer.rig.world) == hashes[i], "frame %d differs", i + 1);
    }
    rigFree(viewer.rig);
    (void)remove(path);
}
