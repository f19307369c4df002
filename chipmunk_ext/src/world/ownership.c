// Who frees an object of the game's when a rewind or a load has come between them.
//
// What a step makes is known only to memory that rewinds, so once the step is undone nobody but the
// world can free it. What is made between steps may as well be in a variable that does not rewind,
// and freeing it could be a second free. That stays the game's, and the game is told.
#include "../base/bytes.h"
#include "world.h"

/// The world whose step this thread is in. A constructor has no argument that would say.
static CPX_THREAD_LOCAL cpxWorld *maker;

cpxWorld *cpxBeginSpawns(cpxWorld *world) {
    cpxWorld *outer = maker;
    // The drop-in owns every object from its making.
    maker = cpxTrackerHearsCalls(world->tracker) && !world->isDropin ? world : NULL;
    return outer;
}

void *cpxNoteMade(void *object) {
    if (!maker || !object || cpxWasJustMade(maker, object)) return object;
    // With no memory to note it, it stays the game's.
    if (cpxMapReserve(&maker->isMade, maker->made.count + 1) && CPX_PUSH(maker->made, object))
        cpxMapPut(&maker->isMade, (uintptr_t)object, object);
    return object;
}

bool cpxWasJustMade(const cpxWorld *world, const void *object) {
    return cpxMapGet(&world->isMade, (uintptr_t)object) != NULL;
}

/// The step may have freed an object again, so only records are read.
void cpxEndSpawns(cpxWorld *world, cpxWorld *outer) {
    maker = outer;
    for (size_t i = 0; i < world->made.count; i++) {
        cpxMapRemove(&world->isMade, (uintptr_t)world->made.items[i]);
        cpxTracked *tracked = cpxTrackerFind(world->tracker, world->made.items[i]);
        if (tracked && !tracked->isInPlace && tracked->entry.place != CPX_PLACE_NONE)
            tracked->isSpawn = true;
    }
    world->made.count = 0;
}

void cpxWarnOfStrays(cpxWorld *world) {
    if (world->hasWarnedOfStrays || !cpxTrackerTakeStrays(world->tracker) || world->objectFunc)
        return;
    world->hasWarnedOfStrays = true;
    cpxWorldWarn(world, "a rewind or a load took an object of the game's out for good, and it "
                        "leaks unless the game still frees it; to have the world free such "
                        "objects, add them with cpxWorldAdd*");
}

void cpxLeaveObjectsToGame(cpxWorld *world) {
    const bool hearsCalls = cpxTrackerHearsCalls(world->tracker);
    const cpxEntries *entries = &world->ledger.entries;
    for (size_t i = 0; i < entries->count; i++) {
        cpxTracked *tracked = cpxAsTracked(entries->items[i]);
        if (!tracked || tracked->isPart || tracked->entry.place == CPX_PLACE_NONE ||
            cpxIsFreedBody(tracked))
            continue;
        if (tracked->returnsToGame || world->isDropin || (hearsCalls && !tracked->isGiven))
            cpxTrackerHandBack(tracked);
    }
}
