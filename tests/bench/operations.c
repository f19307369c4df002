// The public operations on a world, for the growth benchmark. Calls that only read or set a field
// are left out.
#include "town.h"

void advance(Town *town) {
    DO(cpxWorldAdvance(town->world, DT));
}

/// A different one each time, from all over the town.
static cpBody *pickSleeper(const Town *town, bool isPinned) {
    const int pinned = town->size / 10, scatter = town->turn * 37;
    return town->sleepers[isPinned ? scatter % pinned : pinned + scatter % (town->size - pinned)];
}

static void wake(Town *town) {
    cpBodyActivate(pickSleeper(town, false));
    advance(town);
}

static void wakePinned(Town *town) {
    cpBodyActivate(pickSleeper(town, true));
    advance(town);
}

static cpBody *spawn(Town *town) {
    cpBody *body = cpxWorldAddBody(town->world, cpBodyNew(1, 50));
    require(body);
    cpBodySetPosition(body, cpv(0, 1000));
    require(cpxWorldAddShape(town->world, cpCircleShapeNew(body, 10, cpvzero)));
    return body;
}

static void spawnAndDestroy(Town *town) {
    cpBody *body = spawn(town);
    advance(town);
    DO(cpxWorldDestroyBody(town->world, body));
    advance(town);
}

static void touch(Town *town) {
    cpBody *body = spawn(town);
    cpBodySetPosition(body, cpvadd(cpBodyGetPosition(pickSleeper(town, false)), cpv(0, 19.95)));
    advance(town);
    DO(cpxWorldDestroyBody(town->world, body));
}

static void removeAndAdd(Town *town) {
    cpBody *body = spawn(town);
    DO(cpxWorldRemoveBody(town->world, body));
    advance(town);
    require(cpxWorldAddBody(town->world, body));
    advance(town);
    DO(cpxWorldDestroyBody(town->world, body));
}

static void pinAndUnpin(Town *town) {
    cpConstraint *pin = cpxWorldAddConstraint(
        town->world, cpSimpleMotorNew(cpSpaceGetStaticBody(town->space), town->ball, 0));
    advance(town);
    DO(cpxWorldDestroyConstraint(town->world, pin));
    advance(town);
}

static void notePin(cpBody *body, cpConstraint *pin, void *noted) {
    (void)body;
    *(cpConstraint **)noted = pin;
}

static cpConstraint *pinOf(cpBody *sleeper) {
    cpConstraint *pin = NULL;
    cpBodyEachConstraint(sleeper, notePin, &pin);
    require(pin);
    return pin;
}

static void unpinSleeper(Town *town) {
    cpBody *sleeper = pickSleeper(town, true);
    DO(cpxWorldDestroyConstraint(town->world, pinOf(sleeper)));
    advance(town);
    pinToLevel(town, sleeper);
}

static void unpinSleeperPlainly(Town *town) {
    cpBody *sleeper = pickSleeper(town, true);
    cpConstraint *pin = pinOf(sleeper);
    cpSpaceRemoveConstraint(town->space, pin);
    cpConstraintFree(pin);
    advance(town);
    pinToLevel(town, sleeper);
}

static void removePlainly(Town *town) {
    cpBody *body = cpSpaceAddBody(town->space, cpBodyNew(1, 50));
    advance(town);
    cpSpaceRemoveBody(town->space, body);
    cpBodyFree(body);
    advance(town);
}

static void removeAndAddAttachments(Town *town) {
    cpBody *sleeper = pickSleeper(town, true);
    cpConstraint *pin = pinOf(sleeper);
    cpShape *shape = cpxWorldAddShape(town->world, cpCircleShapeNew(sleeper, 1, cpvzero));
    DO(cpxWorldRemoveConstraint(town->world, pin));
    DO(cpxWorldRemoveShape(town->world, shape));
    advance(town);
    require(cpxWorldAddConstraint(town->world, pin) && cpxWorldAddShape(town->world, shape));
    advance(town);
    DO(cpxWorldDestroyShape(town->world, shape));
}

static void sealPost(Town *town) {
    cpBody *post = cpxWorldAddBody(town->world, cpBodyNewStatic());
    require(cpxWorldAddShape(town->world, cpCircleShapeNew(post, 5, cpv(0, -1000))));
    DO(cpxWorldSealBody(town->world, post));
    advance(town);
    DO(cpxWorldDestroyBody(town->world, post));
}

static void layAndBreakTile(Town *town) {
    cpShape *tile = cpxWorldAddShape(
        town->world, cpCircleShapeNew(cpSpaceGetStaticBody(town->space), 5, cpv(0, -1000)));
    advance(town);
    DO(cpxWorldDestroyShape(town->world, tile));
    advance(town);
}

static void findById(Town *town) {
    const cpxObject object = {.kind = CPX_OBJECT_BODY, .body = pickSleeper(town, false)};
    require(cpxWorldFindObject(town->world, cpxWorldGetObjectId(town->world, object)).kind ==
            CPX_OBJECT_BODY);
}

static void moveAndDraw(Town *town) {
    DO(cpxWorldMoveBody(town->world, town->drum,
                        (cpxPose){cpvzero, cpBodyGetAngle(town->drum) + 0.01}));
    advance(town);
    require(isfinite(cpxWorldGetDrawPose(town->world, town->ball).angle));
}

static void query(Town *town) {
    const cpVect place = cpBodyGetPosition(pickSleeper(town, false));
    require(cpSpacePointQueryNearest(town->space, place, 1, CP_SHAPE_FILTER_ALL, NULL));
}

static void rollBack(Town *town) {
    DO(cpxHistorySeek(town->history, cpxWorldGetFrame(town->world) - 8));
    for (int i = 0; i < 8; i++) advance(town);
}

static void wakeAndRollBack(Town *town) {
    wake(town);
    rollBack(town);
}

static void seekCompact(Town *town) {
    const cpxFrame present = cpxWorldGetFrame(town->world);
    DO(cpxHistorySeek(town->history, present - 70));
    DO(cpxHistorySeek(town->history, present));
}

static void rewindAndDrop(Town *town) {
    advance(town);
    DO(cpxHistoryStartRewind(town->history, 1));
    advance(town);
    DO(cpxHistoryStopRewind(town->history));
    DO(cpxHistoryDropFuture(town->history));
    DO(cpxHistoryRecord(town->history));
}

static void readPose(Town *town) {
    cpxPose pose;
    DO(cpxHistoryGetPose(town->history, pickSleeper(town, false), cpxWorldGetFrame(town->world) - 5,
                         &pose));
}

static void unregisterBody(Town *town) {
    DO(cpxHistoryUnregisterBody(town->history, town->ball));
    rollBack(town);
    DO(cpxHistoryRegisterBody(town->history, town->ball));
}

static void useTimers(Town *town) {
    const cpxTimer timer = cpxTimerEvery(town->world, 1 + town->turn % 100, ignoreTimer, NULL);
    DO(cpxTimerPause(town->world, timer));
    DO(cpxTimerSetDuration(town->world, timer, 2));
    DO(cpxTimerStart(town->world, timer));
    DO(cpxTimerStop(town->world, timer));
    DO(cpxTimerCancel(town->world, timer));
    require(cpxTimerAfter(town->world, DT, ignoreTimer, NULL).id);
    advance(town);
}

static void layAndLiftBelt(Town *town) {
    cpxConveyor *belt = cpxConveyorNew(town->world, cpv(0, -900), cpv(100, -900), 10);
    advance(town);
    DO(cpxConveyorDestroy(belt));
    advance(town);
}

static void ignoreCargo(cpxConveyor *belt, cpBody *body, void *data) {
    (void)belt, (void)body, (void)data;
}

static void editBelt(Town *town) {
    DO(cpxConveyorSetSpeed(town->belt, 50 + town->turn % 2));
    DO(cpxConveyorSetCleats(town->belt, 2 + town->turn % 2, 5, 2));
    DO(cpxConveyorSetPose(town->belt, (cpxPose){cpv(-3000, town->turn % 2), 0}));
    DO(cpxConveyorEachCargo(town->belt, ignoreCargo, NULL));
    advance(town);
}

static void reshapeBelts(Town *town) {
    const cpVect points[] = {{0, 0}, {100, 0}, {100, 100 + town->turn % 2}};
    cpxConveyor *const belts[] = {town->belt, town->floor};
    for (int i = 0; i < 2; i++) {
        DO(cpxConveyorSetPoints(belts[i], 3, points));
        DO(cpxConveyorTeleport(belts[i], (cpxPose){cpv(-3000 - 500 * i, town->turn % 2), 0}));
    }
    advance(town);
}

static void readBelt(Town *town) {
    const double travel = cpxConveyorGetDrawTravel(town->belt);
    const cpxPose place = cpxConveyorGetOutlinePose(town->belt, travel + town->turn);
    require(isfinite(cpxConveyorGetVelocityAt(town->belt, place.position).x +
                     cpxConveyorGetDrawPose(town->belt).angle));
}

static void takeSubsteps(cpxWorld *world, void *data) {
    (void)data;
    for (int i = 0; i < 2; i++) cpxSpaceStep(cpxWorldGetSpace(world), DT / 2);
}

static void tick(Town *town) {
    DO(cpxWorldSetUpdateFunc(town->world, takeSubsteps, NULL));
    advance(town);
    DO(cpxWorldSetUpdateFunc(town->world, NULL, NULL));
}

static void addAndRemoveState(Town *town) {
    static int score[16];
    DO(cpxWorldAddState(town->world, score, sizeof score));
    advance(town);
    DO(cpxWorldRemoveState(town->world, score));
}

static void useHeap(Town *town) {
    cpxHeapDealloc(town->heap, cpxHeapRealloc(town->heap, cpxHeapAlloc(town->heap, 64), 200));
}

static void useInput(Town *town) {
    const uint32_t input = cpxWorldRandom(town->world);
    DO(cpxWorldSetInput(town->world, 0, &input, sizeof input));
    advance(town);
}

static void hash(Town *town) {
    require(cpxWorldGetHash(town->world));
}

static void snapshot(Town *town) {
    cpxSnapshot *taken = cpxSnapshotNew(town->world);
    advance(town);
    DO(cpxSnapshotRestore(taken));
    cpxSnapshotFree(taken);
}

static void verify(Town *town) {
    DO(cpxHistoryVerifyMemory(town->history, 4, NULL));
}

const Operation operations[] = {
    {"a recorded step", advance, .repeats = 100},
    {"wake a sleeper", wake, .repeats = 50},
    {"wake one that is pinned to the level", wakePinned, .repeats = 50},
    {"wake one by a touch", touch, .repeats = 50},
    {"spawn a body and destroy it", spawnAndDestroy, .repeats = 50},
    {"remove a body and add it again", removeAndAdd, .repeats = 50},
    {"pin a body to the level and unpin it", pinAndUnpin, .repeats = 50},
    {"unpin a sleeper and pin it again", unpinSleeper, .repeats = 50},
    {"remove a shape and a joint and add them again", removeAndAddAttachments, .repeats = 50},
    {"add a static body, seal it and destroy it", sealPost, .repeats = 50},
    {"add a shape to the level and destroy it", layAndBreakTile, .repeats = 50},
    {"get an id and find its object", findById, .repeats = 1000},
    {"move a body and draw one", moveAndDraw, .repeats = 50},
    {"a point query", query, .repeats = 1000},
    {"roll back 8 frames", rollBack, .repeats = 10},
    {"roll back over a waking", wakeAndRollBack, .repeats = 10},
    {"seek to a compact frame and back", seekCompact, .repeats = 10},
    {"rewind, drop the future and record", rewindAndDrop, .repeats = 20},
    {"read an old pose", readPose, .repeats = 1000},
    {"roll back with a body unregistered", unregisterBody, .repeats = 10},
    {"start, pause, stop, cancel and fire timers", useTimers, .repeats = 50},
    {"make a belt and destroy it", layAndLiftBelt, .repeats = 20},
    {"edit a belt", editBelt, .repeats = 20},
    {"reshape and teleport a belt and a floor", reshapeBelts, .repeats = 20},
    {"read a belt's tread and velocity", readBelt, .repeats = 1000},
    {"a tick of two substeps", tick, .repeats = 50},
    {"add game memory and remove it", addAndRemoveState, .repeats = 20},
    {"allocate, resize and free in a heap", useHeap, .repeats = 1000},
    {"set input", useInput, .repeats = 50},
    {"unpin a sleeper by Chipmunk's own call", unpinSleeperPlainly, .repeats = 50},
    // It may have been freed, or have joined a sleeping group, and only the groups can say which.
    {"all: remove a body by Chipmunk's own call", removePlainly, .repeats = 50, .isOnWhole = true},
    {"all: hash", hash, .repeats = 3, .isOnWhole = true},
    {"all: take a snapshot and restore it", snapshot, .repeats = 2, .isOnWhole = true},
    {"all: verify 4 frames", verify, .repeats = 1, .isOnWhole = true},
    {.name = NULL}};
