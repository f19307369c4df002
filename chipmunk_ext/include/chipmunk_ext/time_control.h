// Time as a game mechanic: winding it both ways, and things that a rewind cannot touch.
#ifndef CHIPMUNK_EXT_TIME_CONTROL_H
#define CHIPMUNK_EXT_TIME_CONTROL_H

#include "objects.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/// cpxHistoryStartRewind with a direction: `speed` frames for each step's time, back if it is below
/// 0 and forward through the kept frames if above. 0 holds. It waits at either end until
/// cpxHistoryStopRewind, after which play goes on from where it is. Call it again to change the
/// speed. Legal in a step; CPX_ERROR_STATE in a session.
CPX_EXPORT cpxStatus cpxHistoryStartWinding(cpxHistory *history, double speed);

// What is immune lives on while the rest winds. For each step's time of winding, the world goes to
// the frame, runs the immune function and the immune timers, and steps the immune bodies for one
// `dt`, whatever the speed. Rewound bodies and belts carry and push them as kinematic bodies would.
// Handlers run only for pairs with an immune shape, and edits to what rewinds are discarded.
//
// A seek takes no time, so they stand; it runs the separate callback for a shape that it takes away
// from an immune one. A snapshot's restore, a load and Verify put them back like everything else.

/// Whether a body, with its shapes, trail and moves, or a timer is immune. It then keeps what
/// happens to it, its spawn and its death included, and a dead one is RELEASED only when no frame
/// has it. A joint with an immune end stays as it is, and that end follows the other; the joint
/// ends if the other is rewound out of the space. The mark is saved, but does not rewind or count
/// in the hash. Legal in any callback; CPX_ERROR_STATE in a session.
CPX_EXPORT cpxStatus cpxWorldSetImmune(cpxWorld *world, cpxObject object, cpBool immune);

/// cpxWorldAddState, for memory that is immune. cpxWorldRemoveState ends it.
CPX_EXPORT cpxStatus cpxWorldAddImmuneState(cpxWorld *world, void *memory, size_t size);

/// The immune objects' rules; NULL, the default, removes it. It runs once for each step's time,
/// forwards or winding: after the pre-step function, and before the timers and the physics. The
/// bodies that it adds and the timers that it makes are immune. It reads input and emits events as
/// a step function does.
CPX_EXPORT cpxStatus cpxWorldSetImmuneFunc(cpxWorld *world, cpxStepFunc func, void *data);

#ifdef __cplusplus
}
#endif

#endif
