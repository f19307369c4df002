// A new world, with the features that every world has. This is the one place that names them.
#include "../base/error.h"
#include "../conveyor/belts.h"
#include "../move/moves.h"
#include "../timer/timers.h"

cpxWorld *cpxWorldNew(cpSpace *space, double dt) {
    cpxWorld *world = cpxWorldNewBare(space, dt, __func__);
    if (!world || (cpxAddTimers(world) && cpxAddBelts(world) && cpxAddMoves(world))) return world;
    cpxWorldFree(world);
    cpxFailMemory(__func__);
    return NULL;
}
