// The watch: all that the library does to a space through Chipmunk's private structs.
//
// It reads and writes those structs but calls only public functions, which are all that a Windows
// DLL exports.
#ifndef CPX_WATCH_H
#define CPX_WATCH_H

#include "../base/digest.h"
#include "../physics/hooks.h"
#include "../state/ledger.h"

/// Takes over the space's broadphase and enters what is in it in `ledger`. On failure the space is
/// as it was, and the caller frees the ledger and then `*watch`.
cpxStatus cpxWatchNew(cpSpace *space, double dt, cpxLedger *ledger, cpxWatch **watch,
                      const char *caller);

/// Takes the world's objects out of the space, with whatever is attached to them, and gives it back
/// Chipmunk's own broadphase. It needs no memory. Comes before the ledger is freed.
void cpxWatchLeaveSpace(cpxWatch *watch);

/// Comes after the ledger is freed. NULL is ignored.
void cpxWatchFree(cpxWatch *watch);

/// Whether the caller is inside a query, a step or one of Chipmunk's post-step callbacks.
bool cpxWatchIsBusy(const cpxWatch *watch);

/// Takes the broadphase back if cpSpaceUseSpatialHash replaced it. False if memory ran out.
bool cpxWatchAttach(cpxWatch *watch);

/// Catches up with what the game did to the space directly. False if memory ran out.
bool cpxWatchCensus(cpxWatch *watch);

/// Forgets the objects that a census found gone without the world's knowledge. True if a kept frame
/// or a snapshot had one of them, and so can no longer be restored.
bool cpxWatchForgetLost(cpxWatch *watch);

/// Tells the ledger which static shapes were edited. Comes before asking it what has changed.
void cpxWatchCheckStatics(cpxWatch *watch);

/// Whether forgetting something has called for another census.
bool cpxWatchNeedsRecount(const cpxWatch *watch);

/// Puts hidden state that a frame does not hold into the one form that a restore gives it. It runs
/// at both ends of every step, recorded or not, so that recording changes nothing.
void cpxWatchTidy(cpxWatch *watch);

/// The same for the awake shapes' cached geometry, which goes stale when the game moves a body.
void cpxWatchRefreshShapes(cpxWatch *watch);

/// cpSpaceStep, with callbacks in a fixed order. Chipmunk's post-step callbacks are left pending.
void cpxWatchStep(cpxWatch *watch, cpFloat dt, bool forDrawing);

/// Says that the game's code is about to run. From a step until then, the watch trusts that shapes
/// and contacts are as the step left them, and saves itself the work of checking.
void cpxWatchExpectEdits(cpxWatch *watch);

/// Whoever has claimed the space with cpxWatchSetOwner, or NULL.
cpxWorld *cpxSpaceOwner(const cpSpace *space);
void cpxWatchSetOwner(cpxWatch *watch, cpxWorld *world);

void cpxWatchRunPostStepCallbacks(cpxWatch *watch);

/// While muted, removing a shape calls no separate callback.
void cpxWatchMute(cpxWatch *watch, bool muted);

/// True, once, if the watch has run out of memory where it could not say so.
bool cpxWatchTakeStarved(cpxWatch *watch);

/// False if memory ran out.
bool cpxWatchDigest(cpxWatch *watch, cpxDigest *digest);

#endif
