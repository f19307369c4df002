// What lives on while the rest winds: immune bodies, timers and memory. track/immune.h says how.
#ifndef CPX_WORLD_IMMUNITY_H
#define CPX_WORLD_IMMUNITY_H

#include "../track/immune.h"
#include "world.h"

/// Whether winding has anything to simulate.
static inline bool cpxHasImmunity(const cpxWorld *world) {
    return world->ledger.immune.count || world->immuneFunc.func;
}

/// Makes the world's `immunity` unless it has one. False if memory ran out.
bool cpxAddImmunity(cpxWorld *world);

/// NULL is ignored.
void cpxImmunityFree(cpxImmunity *immunity);

cpxImmuneBodies *cpxImmuneBodiesOf(const cpxWorld *world);

/// Copies all that is immune, after cpxCatchUp. False if memory ran out. If true, one of the next
/// two must follow.
bool cpxCopyImmune(cpxWorld *world, cpxFollowing following);

/// Comes between a restore and its end. False if memory ran out, and a part was left out.
bool cpxPutBackImmune(cpxWorld *world);
void cpxDropImmune(cpxWorld *world);

/// Comes before winding leaves a frame, and before it runs the game's code in one: what that makes
/// then takes no id which a later frame has given out.
void cpxImmunityNoteIds(cpxWorld *world);
void cpxImmunitySkipIds(cpxWorld *world);

/// Gives the immune timers a step's time, while the frame number stands.
void cpxAgeImmuneTimers(cpxWorld *world);

/// Runs the game's immune function, and marks what it makes.
void cpxRunImmuneFunc(cpxWorld *world);

#endif
