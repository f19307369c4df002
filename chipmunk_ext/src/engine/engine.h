// The engine: all that the library does to a space through Chipmunk's private structs.
//
// It reads and writes those structs but calls only public functions, which are all that a Windows
// DLL exports.
#ifndef CPX_ENGINE_H
#define CPX_ENGINE_H

#include "../base/digest.h"
#include "../state/ledger.h"
#include "hooks.h"

/// Takes over the space's broadphase and enters what is in it in `ledger`. On failure the space is
/// as it was, and the caller frees the ledger and then `*engine`.
cpxStatus cpxEngineNew(cpSpace *space, double dt, cpxLedger *ledger, cpxEngine **engine,
                       const char *caller);

/// Takes the world's objects out of the space, with whatever is attached to them, and gives it back
/// Chipmunk's own broadphase. It needs no memory. Comes before the ledger is freed.
void cpxEngineLeaveSpace(cpxEngine *engine);

/// Comes after the ledger is freed. NULL is ignored.
void cpxEngineFree(cpxEngine *engine);

/// Whether the caller is inside a query, a step or one of Chipmunk's post-step callbacks.
bool cpxEngineIsBusy(const cpxEngine *engine);

/// Takes the broadphase back if cpSpaceUseSpatialHash replaced it. False if memory ran out.
bool cpxEngineAttach(cpxEngine *engine);

/// Catches up with what the game did to the space directly. False if memory ran out.
bool cpxEngineCensus(cpxEngine *engine);

/// Forgets the objects that a census found gone without the world's knowledge. True if a kept frame
/// or a snapshot had one of them, and so can no longer be restored.
bool cpxEngineForgetLost(cpxEngine *engine);

/// Tells the ledger which static shapes were edited. Comes before asking it what has changed.
void cpxEngineCheckStatics(cpxEngine *engine);

/// Whether forgetting something has called for another census.
bool cpxEngineNeedsRecount(const cpxEngine *engine);

/// Puts hidden state that a frame does not hold into the one form that a restore gives it. It runs
/// at both ends of every step, recorded or not, so that recording changes nothing.
void cpxEngineSettle(cpxEngine *engine);

/// The same for the awake shapes' cached geometry, which goes stale when the game moves a body.
void cpxEngineRefreshShapes(cpxEngine *engine);

/// cpSpaceStep, with callbacks in a fixed order. Chipmunk's post-step callbacks are left pending.
void cpxEngineStep(cpxEngine *engine, cpFloat dt, bool forDrawing);
void cpxEngineRunPostStepCallbacks(cpxEngine *engine);

/// While muted, removing a shape calls no separate callback.
void cpxEngineMute(cpxEngine *engine, bool muted);

/// True, once, if the engine has run out of memory where it could not say so.
bool cpxEngineTakeStarved(cpxEngine *engine);

/// Where `body` was `share` of a step before now, if the last step was for drawing.
cpxPose cpxEnginePoseBefore(const cpxEngine *engine, const cpBody *body, cpFloat share);

/// Where its velocity takes it in `seconds`.
cpxPose cpxEnginePoseAfter(const cpBody *body, cpFloat seconds);

/// False if memory ran out.
bool cpxEngineDigest(cpxEngine *engine, cpxDigest *digest);

#endif
