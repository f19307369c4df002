// The public operations, for the growth benchmark. Calls that only read or set a field are left
// out.
#include "town.h"

#define DO(call) require((call) == CPX_OK)

static void advance(Town *town) {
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
    {"a recorded step", advance, 100, false},
    {"wake a sleeper", wake, 50, false},
    {"wake one that is pinned to the level", wakePinned, 50, false},
    {"wake one by a touch", touch, 50, false},
    {"spawn a body and destroy it", spawnAndDestroy, 50, false},
    {"remove a body and add it again", removeAndAdd, 50, false},
    {"pin a body to the level and unpin it", pinAndUnpin, 50, false},
    {"add a shape to the level and destroy it", layAndBreakTile, 50, false},
    {"get an id and find its object", findById, 1000, false},
    {"move a body and draw one", moveAndDraw, 50, false},
    {"a point query", query, 1000, false},
    {"roll back 8 frames", rollBack, 10, false},
    {"roll back over a waking", wakeAndRollBack, 10, false},
    {"seek to a compact frame and back", seekCompact, 10, false},
    {"rewind, drop the future and record", rewindAndDrop, 20, false},
    {"read an old pose", readPose, 1000, false},
    {"roll back with a body unregistered", unregisterBody, 10, false},
    {"start, pause, stop, cancel and fire timers", useTimers, 50, false},
    {"make a belt and destroy it", layAndLiftBelt, 20, false},
    {"edit a belt", editBelt, 20, false},
    {"add game memory and remove it", addAndRemoveState, 20, false},
    {"allocate, resize and free in a heap", useHeap, 1000, false},
    {"set input", useInput, 50, false},
    {"all: hash", hash, 3, true},
    {"all: take a snapshot and restore it", snapshot, 2, true},
    {"all: verify 4 frames", verify, 1, true},
    {NULL, NULL, 0, false}};
