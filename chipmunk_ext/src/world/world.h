// The world's insides, shared by the features that hang from it.
#ifndef CPX_WORLD_H
#define CPX_WORLD_H

#include "../conveyor/belts.h"
#include "../engine/hooks.h"
#include "../state/ledger.h"

#include <chipmunk_ext/world.h>

struct cpxWorld {
    cpSpace *space;
    double dt;
    cpxFrame frame;
    cpxLedger ledger;
    cpxEngine *engine;
    cpxBelts *belts;
};

/// True, with the message set, if `world` is NULL or being freed: nothing may be created in it.
bool cpxWorldIsClosed(const cpxWorld *world, const char *caller);

/// Bracket a call into the game from outside a step. In between, whatever is not legal in a
/// callback (steps, seeks, freeing the world) is refused, and so nothing is released.
void cpxWorldEnterCallback(cpxWorld *world);
void cpxWorldLeaveCallback(cpxWorld *world);

#endif
