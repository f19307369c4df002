// Everything about a belt rewinds, and replays bit for bit.
#include "../support/belt_rig.h"

enum { SLOTS = 4, FRAMES = 240 };

typedef struct Works {
    Rig rig;
    struct {
        uint64_t random;
        cpxConveyor *belts[SLOTS];
    } game;
    uint64_t postStepHash;
} Works;

static cpxConveyor *buildAtRandom(Works *works, int slot) {
    uint64_t *random = &works->game.random;
    cpVect points[4];
    for (int i = 0; i < 4; i++) points[i] = cpv(slot * 150 + i * 50, randomBelow(random, 3) * 8);
    const cpFloat speed = randomBelow(random, 2) * BELT_SPEED;
    return addPathBelt(works->rig, 2 + randomBelow(random, 3), points, speed);
}

static cpxStatus changeAtRandom(cpxConveyor *belt, uint64_t *random) {
    const int choice = randomBelow(random, 3);
    const double share = randomBetween(random, -1, 1);
    switch (randomBelow(random, 10)) {
    case 0:
        return cpxConveyorSetFriction(belt, 1 + share);
    case 1:
        return cpxConveyorSetElasticity(belt, fabs(share));
    case 2:
        return cpxConveyorSetSegmentLength(belt, choice * 21);
    case 3:
        return cpxConveyorSetCleats(belt, choice * 2, 8, 2);
    case 4:
        return cpxConveyorSetPose(belt, (cpxPose){{share * 3, choice}, share * 0.004});
    case 5:
        return cpxConveyorSetFilter(belt, choice ? CP_SHAPE_FILTER_ALL : CP_SHAPE_FILTER_NONE);
    case 6:
        return cpxConveyorSetCollisionType(belt, (cpCollisionType)choice);
    case 7:
        return cpxConveyorSetSpeed(belt, share * 200);
    default:
        return cpxConveyorSetSpeed(belt, 0);
    }
}

static void actAtRandom(Works *works, int odds) {
    uint64_t *random = &works->game.random;
    if (randomBelow(random, odds)) return;
    const int slot = randomBelow(random, SLOTS);
    cpxConveyor *belt = works->game.belts[slot];
    if (!belt) {
        works->game.belts[slot] = buildAtRandom(works, slot);
    } else if (randomBelow(random, 12)) {
        EXPECT_OK(changeAtRandom(belt, random));
    } else {
        works->game.belts[slot] = NULL;
        EXPECT_OK(cpxConveyorDestroy(belt));
    }
}

static void beforeStep(cpxWorld *world, void *data) {
    Works *works = data;
    actAtRandom(works, 6);
    if (cpxWorldGetFrame(world) % 15) return;
    const cpVect place = cpv(randomBetween(&works->game.random, 0, 550), 45);
    cpShapeSetElasticity(shapeOf(addCrate(works->rig, place)), 0.3);
}

static void afterStep(cpxWorld *world, void *data) {
    Works *works = data;
    actAtRandom(works, 6);
    works->postStepHash = cpxWorldGetHash(world);
}

static cpBool onBegin(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    actAtRandom(data, 6);
    return cpTrue;
}

static void onSeparate(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    onBegin(arbiter, space, data);
}

static void openWorks(Works *works, size_t budget, int seed) {
    *works = (Works){.rig = rigNew(budget), .game.random = (uint64_t)seed};
    cpxWorld *world = works->rig.world;
    cpSpaceSetSleepTimeThreshold(works->rig.space, 0.1);
    for (int i = 0; i < SLOTS; i++) works->game.belts[i] = buildAtRandom(works, i);
    EXPECT_OK(cpxWorldAddState(world, &works->game, sizeof works->game));
    EXPECT_OK(cpxWorldSetPreStepFunc(world, beforeStep, works));
    EXPECT_OK(cpxWorldSetPostStepFunc(world, afterStep, works));
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(works->rig.space);
    handler->beginFunc = onBegin;
    handler->separateFunc = onSeparate;
    handler->userData = works;
}

static void ignoreSeparate(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space, (void)data;
}

static void closeWorks(Works *works) {
    cpSpaceAddDefaultCollisionHandler(works->rig.space)->separateFunc = ignoreSeparate;
    rigFree(works->rig);
}

static void sealIfPart(cpShape *shape, void *world) {
    if (cpxShapeGetConveyor(shape)) EXPECT_OK(cpxWorldSealBody(world, cpShapeGetBody(shape)));
}

// That an edit to a sealed part goes unseen without a reindex is what shows that it costs nothing.
LOOP_TEST(editToAStoppedPartRewindsUnlessItBreaksASeal, 6) {
    const bool isSealed = run >= 2, isReindexed = run >= 4, isBody = run % 2;
    const Rig rig = rigNew(MEBIBYTE);
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(100, 0), BELT_SPEED);
    runSteps(rig, 2);
    if (isSealed) cpSpaceEachShape(rig.space, sealIfPart, rig.world);
    EXPECT_OK(cpxConveyorSetSpeed(belt, 0));
    runSteps(rig, 8);
    cpShape *part = segmentsOf(belt).shapes[0];
    if (isBody) cpBodySetUserData(cpShapeGetBody(part), belt);
    if (!isBody) cpShapeSetUserData(part, belt);
    if (isReindexed) cpSpaceReindexShape(rig.space, part);
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 8));
    const bool isKept = cpBodyGetUserData(cpShapeGetBody(part)) || cpShapeGetUserData(part);
    ck_assert_int_eq(isKept, isSealed && !isReindexed);
    rigFree(rig);
}

// In half of the runs, the one that rewinds has its parts sealed.
LOOP_TEST(randomWorksMatchATwinThatNeverRewinds, OR_SOAK(16, 80)) {
    Works works;
    uint64_t hashes[FRAMES + 1];
    openWorks(&works, 0, run);
    for (int frame = 1; frame <= FRAMES; frame++) {
        runSteps(works.rig, 1);
        hashes[frame] = cpxWorldGetHash(works.rig.world);
        EXPECT(hashes[frame] == works.postStepHash, "frame %d changed after its step", frame);
    }
    closeWorks(&works);

    openWorks(&works, 16 * MEBIBYTE, run);
    uint64_t random = (uint64_t)run;
    for (cpxFrame frame = 0; frame < FRAMES; frame = cpxWorldGetFrame(works.rig.world)) {
        if (run >= 40) cpSpaceEachShape(works.rig.space, sealIfPart, works.rig.world);
        if (frame > 30 && randomBelow(&random, 25) == 0) {
            EXPECT_OK(cpxHistorySeek(works.rig.history, 1 + randomBelow(&random, (int)frame)));
            EXPECT_OK(cpxHistorySeek(works.rig.history, frame - randomBelow(&random, 25)));
        } else {
            runSteps(works.rig, 1);
        }
        const int now = (int)cpxWorldGetFrame(works.rig.world);
        EXPECT(cpxWorldGetHash(works.rig.world) == hashes[now], "frame %d differs", now);
    }
    closeWorks(&works);
}

LOOP_TEST(snapshotBringsBeltsBack, 8) {
    Works works;
    openWorks(&works, 0, run);
    runSteps(works.rig, 60);
    cpxSnapshot *snapshot = cpxSnapshotNew(works.rig.world);
    runSteps(works.rig, 120);
    const uint64_t hash = cpxWorldGetHash(works.rig.world);
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    ck_assert(cpxWorldGetHash(works.rig.world) != hash);
    runSteps(works.rig, 120);
    ck_assert(cpxWorldGetHash(works.rig.world) == hash);
    closeWorks(&works);
}

TEST(beltsAreExactInCompactFrames) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    EXPECT_OK(cpxHistorySetExactFrames(rig.history, 10));
    cpxConveyor *belt = addLevelBelt(rig, 25, 3);
    EXPECT_OK(cpxConveyorSetCleats(belt, 1, 10, 2));
    addStop(rig, 500);
    cpBody *crate = addCrate(rig, cpv(200, RIDE_HEIGHT));
    runSteps(rig, 48);
    const double travel = cpxConveyorGetTravel(belt);
    const cpVect tip = partEnd(cleatsOf(belt).shapes[0]);
    EXPECT_OK(cpxConveyorSetSpeed(belt, 30));
    EXPECT_OK(cpxConveyorSetCleats(belt, 0, 0, 0));
    runSteps(rig, 300);
    ck_assert_int_gt(cpxHistoryGetFirstExactFrame(rig.history), 50);
    EXPECT_OK(cpxHistorySeek(rig.history, 50));
    ck_assert(cpxConveyorGetTravel(belt) == travel);
    ck_assert(cpveql(partEnd(cleatsOf(belt).shapes[0]), tip));
    runSteps(rig, 10);
    EXPECT_BELOW(cpvdist(cpBodyGetVelocity(crate), cpv(BELT_SPEED, 0)), 0.01);
    rigFree(rig);
}

typedef struct Events {
    const cpxConveyor *belt;
    int counts[3];
} Events;

static void countEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    Events *events = data;
    EXPECT(object.kind == CPX_OBJECT_CONVEYOR, "a part was reported");
    EXPECT(object.conveyor == events->belt && object.userData == data, "the wrong belt");
    events->counts[event]++;
}

TEST(gameHearsOfABeltButNotOfItsParts) {
    const Rig rig = rigNew(MEBIBYTE);
    runSteps(rig, 5);
    cpxConveyor *belt = addLevelBelt(rig, 50, 0);
    Events events = {belt, {0}};
    EXPECT_OK(cpxConveyorSetUserData(belt, &events));
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, countEvent, &events));
    runSteps(rig, 10);
    EXPECT_OK(cpxConveyorDestroy(belt));
    runSteps(rig, 10);

    EXPECT_OK(cpxHistorySeek(rig.history, 10));
    ck_assert(events.counts[CPX_OBJECT_RETURNED] == 1 && countBodies(rig) == 13);
    const cpShape *found =
        cpSpacePointQueryNearest(rig.space, cpv(9, 9), 0, CP_SHAPE_FILTER_ALL, NULL);
    ck_assert(cpxShapeGetConveyor(found) == belt);
    EXPECT_OK(cpxHistorySeek(rig.history, 3));
    ck_assert(events.counts[CPX_OBJECT_LEFT] == 1 && countBodies(rig) == 0);
    EXPECT_REFUSAL(cpxConveyorSetSpeed(belt, 1), CPX_ERROR_STATE, "rewind");
    ck_assert_int_eq(events.counts[CPX_OBJECT_RELEASED], 0);
    runSteps(rig, 1);
    ck_assert_int_eq(events.counts[CPX_OBJECT_RELEASED], 1);
    rigFree(rig);
    ck_assert_int_eq(events.counts[CPX_OBJECT_RELEASED], 1);
}

static size_t bytesToRecord(cpFloat segmentLength, int cleats) {
    const Rig rig = rigNew(64 * MEBIBYTE);
    EXPECT_OK(cpxConveyorSetCleats(addLevelBelt(rig, segmentLength, 0), cleats, 10, 1));
    runSteps(rig, 100);
    const size_t before = cpxHistoryGetBytes(rig.history);
    runSteps(rig, 400);
    const size_t bytes = cpxHistoryGetBytes(rig.history) - before;
    rigFree(rig);
    return bytes;
}

TEST(historyDoesNotPayForEachPart) {
    const double bytesPerPartFrame =
        ((double)bytesToRecord(4, 50) - (double)bytesToRecord(0, 0)) / (200 * 400);
    EXPECT_BELOW(bytesPerPartFrame, 0.1);
}
