// The watch: it keeps a record of every object in a space, and notices what the game does to them
// through Chipmunk's own calls, so that the ledger can be kept true.
#ifndef CPX_WATCH_H
#define CPX_WATCH_H

#include "../base/digest.h"
#include "../physics/part_contact.h"
#include "../state/ledger.h"

typedef struct cpxWatch cpxWatch;

/// Takes over the space's broadphase and enters what is in it in `ledger`. On failure the space
/// works as it did, and the caller frees the ledger and then `*watch`.
cpxStatus cpxWatchNew(cpSpace *space, double dt, cpxLedger *ledger, cpxWatch **watch,
                      const char *caller);

/// Takes the world's objects out of the space, with whatever is attached to them, and leaves it
/// a plain one. It needs no memory. Comes before the ledger is freed.
void cpxWatchLeaveSpace(cpxWatch *watch);

/// Comes after the ledger is freed. NULL is ignored.
void cpxWatchFree(cpxWatch *watch);

/// Whether the caller is inside a query, a step or one of Chipmunk's post-step callbacks.
bool cpxWatchIsBusy(const cpxWatch *watch);

/// Takes the space back after cpSpaceUseSpatialHash or a plain cpSpaceStep. False if memory ran
/// out.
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

/// Brings up to date the awake shapes' cached geometry, which goes stale when the game moves a
/// body.
void cpxWatchRefreshShapes(cpxWatch *watch);

/// For a shape that a restore has moved without a word to the ledger. It sees to awake ones anyway.
void cpxWatchReindexIfResting(cpxWatch *watch, const cpShape *shape);

void cpxWatchSetPartOwner(cpxWatch *watch, cpxPartOwner *owner);

/// One step of the physics. Chipmunk's post-step callbacks are left pending.
void cpxWatchStep(cpxWatch *watch, cpFloat dt, bool forDrawing);

/// Says that the game's code is about to run. From a step until then, the watch trusts that shapes
/// and contacts are as the step left them, and saves itself the work of checking.
void cpxWatchExpectEdits(cpxWatch *watch);

/// Whoever has claimed the space with cpxWatchSetOwner, or NULL.
cpxWorld *cpxSpaceOwner(const cpSpace *space);

/// `rewinds` says whether an address is in memory that rewinds. An object that arrives there is
/// embedded in the game's, and no frame is recorded while it is in the space.
typedef bool (*cpxAddressTest)(const cpxWorld *world, const void *address);
void cpxWatchSetOwner(cpxWatch *watch, cpxWorld *world, cpxAddressTest rewinds);

/// Why a frame was CPX_ERROR_UNSUPPORTED, with the remedy.
const char *cpxWatchWhyUnsupported(const cpxWatch *watch);

void cpxWatchRunPostStepCallbacks(cpxWatch *watch);

/// While muted, removing a shape calls no separate callback.
void cpxWatchMute(cpxWatch *watch, bool muted);

/// Just after a step: a body that blew up in it and was stopped, or NULL.
cpBody *cpxWatchGetRunaway(const cpxWatch *watch);

/// True, once, if the watch has run out of memory where it could not say so.
bool cpxWatchTakeStarved(cpxWatch *watch);

/// False if memory ran out.
bool cpxWatchDigest(cpxWatch *watch, cpxDigest *digest);

#endif
