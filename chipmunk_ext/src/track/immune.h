// Immune bodies, with their shapes, joints and contacts.
//
// They are recorded like any others, so that a snapshot or Verify can put them back. A seek
// restores them too, but it first copies them as they are, and then writes the copies over the
// result. To the history that is an edit like any other.
#ifndef CPX_TRACK_IMMUNE_H
#define CPX_TRACK_IMMUNE_H

#include "tracked.h"

typedef struct cpxImmuneBodies cpxImmuneBodies;

/// NULL if memory ran out.
cpxImmuneBodies *cpxImmuneBodiesNew(cpxTracker *tracker);

/// NULL is ignored.
void cpxImmuneBodiesFree(cpxImmuneBodies *immune);

/// Which joints take an immune body along with the rewound body at their other end.
typedef enum cpxFollowing {
    CPX_FOLLOW_RIGID, ///< Pivots, pins and grooves. While winding, the solver sees to the rest.
    CPX_FOLLOW_ALL    ///< Ropes and springs too.
} cpxFollowing;

/// Finds the contacts between an immune shape and one that is out of play in the ledger's images.
/// Returns whether there are any. If so, cpxEndLeavingContacts must follow before the space
/// changes.
bool cpxFindLeavingContacts(cpxImmuneBodies *immune);

/// Runs their separate callbacks, and drops them.
void cpxEndLeavingContacts(cpxImmuneBodies *immune);

/// Copies them, after a scan. False if memory ran out. Either way cpxDropImmuneCopies must follow.
bool cpxCopyImmuneBodies(cpxImmuneBodies *immune, cpxFollowing following);

/// Writes the copies back between a restore and its end, adding what it changes to the restore's
/// targets. False if memory ran out for a polygon or a contact, which is then left out.
bool cpxPutBackImmuneBodies(cpxImmuneBodies *immune);
void cpxDropImmuneCopies(cpxImmuneBodies *immune);

/// The last serial numbers that were given to moving and static bodies.
typedef struct cpxBodySerials {
    uint64_t last[2];
} cpxBodySerials;

cpxBodySerials cpxGetBodySerials(cpxTracker *tracker);

/// Marks the bodies that have entered the space since. False if memory ran out.
bool cpxMarkBodiesSince(cpxTracker *tracker, cpxBodySerials before);

/// Memory ran out for a mark, so the running step, or the next, is to fail.
void cpxNoteLostMark(cpxTracker *tracker);

/// An object that is made while winding must not take an id that a later frame has given out. This
/// raises the counters to the highest that they have been, and notes them if they are higher.
void cpxSkipUsedIds(cpxImmuneBodies *immune);
void cpxNoteUsedIds(cpxImmuneBodies *immune);

// immune_step.c. `share` is how far the moment that winding has reached is before the present
// frame.

/// Notes where the rewound bodies are before a step of winding, to draw them from.
void cpxBeginGlides(cpxImmuneBodies *immune, cpFloat share);

/// One step of the physics for the immune bodies alone. The rest push them as kinematic bodies that
/// make `rate` times their strides. That spoils them, so a restore must follow. False if memory ran
/// out.
bool cpxStepImmuneBodies(cpxImmuneBodies *immune, cpFloat share, cpFloat rate, bool isContinuous);

/// Where `body` is drawn, `progress` of the way through the last such step.
cpxPose cpxGlidePose(const cpxImmuneBodies *immune, const cpBody *body, cpFloat progress);

#endif
