// The tracker: it keeps a record of every object in a space, and notices what the game does to them
// through Chipmunk's own calls, so that the ledger can be kept true.
#ifndef CPX_TRACK_TRACKER_H
#define CPX_TRACK_TRACKER_H

#include "../base/digest.h"
#include "../physics/bodies.h"
#include "../physics/part.h"
#include "../physics/slowed.h"
#include "ledger.h"

typedef struct cpxTracker cpxTracker;

/// Takes over the space's broadphase and enters what is in it in `ledger`. On failure the space
/// works as it did, and the caller frees the ledger and then `*tracker`.
cpxStatus cpxTrackerNew(cpSpace *space, double dt, cpxLedger *ledger, cpxTracker **tracker,
                        const char *caller);

/// Takes the world's objects out of the space, with whatever is attached to them, and leaves it
/// a plain one. It needs no memory. Comes before the ledger is freed.
void cpxTrackerLeaveSpace(cpxTracker *tracker);

/// Comes after the ledger is freed. NULL is ignored.
void cpxTrackerFree(cpxTracker *tracker);

/// Whether the caller is inside a query, a step or one of Chipmunk's post-step callbacks.
bool cpxTrackerIsBusy(const cpxTracker *tracker);

/// Takes the space back after cpSpaceUseSpatialHash or a plain cpSpaceStep. False if memory ran
/// out.
bool cpxTrackerAttach(cpxTracker *tracker);

/// Catches up with what the game did to the space directly. False if memory ran out.
bool cpxTrackerScan(cpxTracker *tracker);

/// Forgets the objects that a scan found gone without the world's knowledge. True if a kept frame
/// or a snapshot had one of them, and so can no longer be restored.
bool cpxTrackerForgetLost(cpxTracker *tracker);

/// Tells the ledger which static shapes were edited. Comes before asking it what has changed.
void cpxTrackerCheckStatics(cpxTracker *tracker);

/// Before going back, and before cpxTrackerForgetLost: makes sure that a game which announces its
/// edits to static shapes has announced them all.
void cpxTrackerFindUnheardEdits(cpxTracker *tracker);

/// Whether forgetting something has called for another scan.
bool cpxTrackerNeedsRescan(const cpxTracker *tracker);

/// Brings up to date the awake shapes' cached geometry, which goes stale when the game moves a
/// body.
void cpxTrackerRefreshShapes(cpxTracker *tracker);

/// For a shape that a restore has moved without a word to the ledger. It sees to awake ones anyway.
void cpxTrackerReindexIfResting(cpxTracker *tracker, const cpShape *shape);

void cpxTrackerSetPartOwner(cpxTracker *tracker, cpxPartOwner *owner);
void cpxTrackerSetPulls(cpxTracker *tracker, const cpxPulls *pulls);

/// cpxTrackerFindId for many bodies, at a fraction of the cost. Each item becomes the body whose id
/// is its key, or NULL if only that call can tell.
void cpxTrackerFindBodies(const cpxTracker *tracker, cpxKeyedArray *ids);

/// The lists of slowed bodies and zones. Once the world has filled them for a step of `dt`, Begin
/// brings the bodies' velocities to their scales. End empties them.
cpxSlow *cpxTrackerGetSlow(cpxTracker *tracker);
void cpxTrackerBeginSlowStep(cpxTracker *tracker, cpFloat dt);
void cpxTrackerEndSlowStep(cpxTracker *tracker);

/// One step of the physics. Chipmunk's post-step callbacks are left pending.
void cpxTrackerStep(cpxTracker *tracker, cpFloat dt, bool isContinuous, bool forDrawing);

/// Says that the game's code is about to run. From a step until then, the tracker trusts that
/// shapes and contacts are as the step left them, and saves itself the work of checking.
void cpxTrackerExpectEdits(cpxTracker *tracker);

/// Whoever has claimed the space with cpxTrackerSetOwner, or NULL.
cpxWorld *cpxSpaceOwner(const cpSpace *space);

/// `rewinds` says whether an address is in memory that rewinds. An object that arrives there is
/// embedded in the game's, and no frame is recorded while it is in the space.
typedef bool (*cpxAddressTest)(const cpxWorld *world, const void *address);
void cpxTrackerSetOwner(cpxTracker *tracker, cpxWorld *world, cpxAddressTest rewinds);

/// Why a frame was CPX_ERROR_UNSUPPORTED, with the remedy.
const char *cpxTrackerWhyUnsupported(const cpxTracker *tracker);

void cpxTrackerRunPostStepCallbacks(cpxTracker *tracker);

/// While muted, removing a shape calls no separate callback.
void cpxTrackerMute(cpxTracker *tracker, bool muted);

/// Just after a step: a body that blew up in it and was stopped, or NULL.
cpBody *cpxTrackerGetRunaway(const cpxTracker *tracker);

/// True, once, if the tracker has run out of memory where it could not say so.
bool cpxTrackerTakeOutOfMemory(cpxTracker *tracker);

/// The hash of release 1.1 had only what is in the space. False if memory ran out.
bool cpxTrackerDigest(cpxTracker *tracker, cpxDigest *digest, bool asRelease1);

typedef enum cpxValidation {
    CPX_VALIDATE_RECORDS, ///< The library's own structures, since the game may have freed objects.
    CPX_VALIDATE_OBJECTS  ///< Those too, just after a scan or a restore.
} cpxValidation;

#ifdef CPX_ASSERTIONS
void cpxValidate(const cpxTracker *tracker, cpxValidation depth);
#else
static inline void cpxValidate(const cpxTracker *tracker, cpxValidation depth) {
    (void)tracker, (void)depth;
}
#endif

#endif
