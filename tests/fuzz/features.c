// Moves on belts and timers.
#include "fuzz.h"

static void onBelt(cpxConveyor *belt, void *data) {
    (void)belt, (void)data;
    react(HOOK_VISIT);
}

static void onPart(cpxConveyor *belt, cpShape *shape, void *data) {
    require(cpxShapeGetConveyor(shape) == belt, "a part knows its belt");
    onBelt(belt, data);
}

static void onCargo(cpxConveyor *belt, cpBody *body, void *data) {
    require(cpBodyGetSpace(body) == game.space, "cargo is in the space");
    onBelt(belt, data);
}

static void addBelt(void) {
    cpVect points[4];
    const int count = 1 + choose(4);
    for (int i = 0; i < count; i++) points[i] = choosePoint();
    const cpFloat radius = chooseAmount(10);
    cpxConveyor *belt = NULL;
    if (TRY((belt = cpxConveyorNewPath(game.world, count, points, radius)) != NULL))
        *chooseSlot(CPX_OBJECT_CONVEYOR) = (cpxObject){.conveyor = belt};
}

void moveBelts(void) {
    cpxConveyor *belt = chooseSlot(CPX_OBJECT_CONVEYOR)->conveyor;
    const int action = choose(14), count = choose(6) - 1;
    const cpFloat amount = chooseAmount(1);
    const cpxPose pose = {{count, count}, amount};
    if (action <= 1) addBelt();
    if (action == 2) CALL(cpxConveyorDestroy(belt));
    if (action == 3) CALL(cpxConveyorSetSpeed(belt, 100 * count * amount));
    if (action == 4) CALL(cpxConveyorSetFriction(belt, amount));
    if (action == 5) CALL(cpxConveyorSetElasticity(belt, amount));
    if (action == 6) CALL(cpxConveyorSetFilter(belt, cpShapeFilterNew(0, 1, (cpBitmask)count)));
    if (action == 7) CALL(cpxConveyorSetSegmentLength(belt, count * (40 + 99 * amount)));
    if (action == 8) CALL(cpxConveyorSetCleats(belt, count, 20 * amount, 2));
    if (action == 9) CALL(cpxConveyorSetPose(belt, pose));
    if (action == 10) cpxConveyorEachSegment(belt, onPart, NULL);
    if (action == 11) cpxConveyorEachCleat(belt, onPart, NULL);
    if (action == 12) cpxConveyorEachCargo(belt, onCargo, NULL);
    if (action == 13) cpxWorldEachConveyor(game.world, onBelt, NULL);
}

static void onTimer(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
    react(HOOK_TIMER);
}

void moveTimers(void) {
    cpxWorld *world = game.world;
    cpxTimer *slot = &chooseSlot(CPX_OBJECT_TIMER)->timer;
    const int action = choose(8);
    const double seconds = chooseAmount(0.5);
    if (action == 0) TRY((*slot = cpxTimerAfter(world, seconds, onTimer, NULL)).id);
    if (action == 1) TRY((*slot = cpxTimerEvery(world, seconds, onTimer, NULL)).id);
    if (action == 2) TRY((*slot = cpxTimerNew(world, seconds, onTimer, NULL)).id);
    if (action == 3) CALL(cpxTimerStart(world, *slot));
    if (action == 4) CALL(cpxTimerPause(world, *slot));
    if (action == 5) CALL(cpxTimerStop(world, *slot));
    if (action == 6) CALL(cpxTimerCancel(world, *slot));
    if (action == 7) CALL(cpxTimerSetDuration(world, *slot, seconds));
    const double progress = cpxTimerGetProgress(world, *slot);
    require(progress >= 0 && progress <= 1, "progress is from 0 to 1");
    require(cpxTimerGetRemaining(world, *slot) <= cpxTimerGetDuration(world, *slot),
            "no more remains than the duration");
}
