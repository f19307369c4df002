// What a feature (timers, belts, the history) sees of its world, and how the world calls it back.
// The world names no feature, and no feature sees the world's struct.
#ifndef CPX_FEATURE_H
#define CPX_FEATURE_H

#include "../frame/frame.h"
#include "../watch/tracked.h"
#include "state.h"
#include "warning.h"

#include <chipmunk_ext/world.h>

typedef struct cpxFeature cpxFeature;
typedef struct cpxSaving cpxSaving;
typedef struct cpxLoading cpxLoading;

/// What the clock asks for.
typedef enum cpxDue {
    CPX_DUE_NOTHING,
    CPX_DUE_FRAME,
    CPX_DUE_DRAWN_FRAME ///< One that will be drawn between.
} cpxDue;

/// Any function may be NULL. Each is called on the features in the order that they were added.
typedef struct cpxFeatureClass {
    // The stages of a frame, in order.
    /// Outside the step and any callback, so it may save, load, seek or step. An error refuses the
    /// step.
    cpxStatus (*beforeStep)(cpxFeature *feature, const char *caller);
    /// The frame number is about to rise.
    void (*beginFrame)(cpxFeature *feature);
    /// It has risen. True if `act` is going to run the game's code, which needs fresh shapes.
    bool (*wake)(cpxFeature *feature);
    /// After the pre-step function.
    void (*act)(cpxFeature *feature);
    /// Around each step of the physics, with the space unlocked. An update function takes any
    /// number of those, and a game that has one may also take them between frames.
    void (*beforePhysics)(cpxFeature *feature);
    void (*afterPhysics)(cpxFeature *feature);
    /// The frame's physics is over, after any number of steps or none. Next is the post-step
    /// function.
    void (*afterUpdate)(cpxFeature *feature);
    /// The frame is complete.
    cpxStatus (*endFrame)(cpxFeature *feature, const char *caller);
    /// Outside the step again. It is called even if the step is going to return an error.
    cpxStatus (*afterStep)(cpxFeature *feature, const char *caller);

    /// A restore has set the frame number, every ledger entry and the bodies, but not yet shapes
    /// and contacts. It must wake nothing and call no callback.
    void (*restored)(cpxFeature *feature);
    /// An object that earlier frames had may have been freed, so none of them can be restored.
    void (*framesLost)(cpxFeature *feature);

    /// Goes back `count` kept frames, for a clock that is rewinding.
    cpxStatus (*playBack)(cpxFeature *feature, int64_t count, const char *caller);
    /// Whether going back moves the body.
    bool (*rewinds)(const cpxFeature *feature, const cpBody *body);

    /// Makes the clock's frames in its place, by cpxWorldSimulate. It may hold one back.
    cpxStatus (*play)(cpxFeature *feature, cpxDue due, const char *caller);
    /// Fails unless it is set to keep the newest `frames` frames whole and exact.
    cpxStatus (*checkExact)(const cpxFeature *feature, cpxFrame frames, const char *caller);
    /// A seek that fails rather than land on any frame but that one, exact.
    cpxStatus (*goToExact)(cpxFeature *feature, cpxFrame frame, const char *caller);
    /// The frames after `before`, up to `frame`, will not be played again.
    void (*confirmed)(cpxFeature *feature, cpxFrame before, cpxFrame frame);

    /// Adds its objects to the world's hash. False if memory ran out.
    bool (*digest)(cpxFeature *feature, cpxDigest *digest);

    /// Makes its objects known to a save by their addresses, and later writes its tables.
    void (*introduce)(cpxFeature *feature, cpxSaving *saving);
    void (*save)(cpxFeature *feature, cpxSaving *saving);
    /// Reads its tables, and makes what they describe without putting it in play. One of the last
    /// two follows, even if this fails.
    void (*prepareLoad)(cpxFeature *feature, cpxLoading *loading);
    /// A load is now certain, and has changed nothing yet: no frame before it can be restored.
    void (*replaced)(cpxFeature *feature);
    void (*abandonLoad)(cpxFeature *feature);
    /// The space is empty and the frame number is the save's. It must call no callback.
    void (*load)(cpxFeature *feature);

    /// Whether the address is in memory of the game's that it rewinds.
    bool (*holds)(const cpxFeature *feature, const void *address);
    /// Visits that memory's blocks, in an order that depends only on their addresses.
    void (*eachBlock)(const cpxFeature *feature, cpxBlockFunc func, void *context);

    /// The kind of its objects, if it has any. They count from 1, in a way that rewinds; one that
    /// is not in play has the serial number 0, and is found as CPX_OBJECT_NONE.
    cpxObjectKind kind;
    uint64_t (*serialOf)(const cpxFeature *feature, cpxObject object);
    cpxObject (*find)(const cpxFeature *feature, uint64_t serial);

    /// The world is about to be freed: drop every hold on the ledger. It may remove itself.
    void (*close)(cpxFeature *feature);
    /// The ledger has released every entry.
    void (*free)(cpxFeature *feature);
} cpxFeatureClass;

/// Embed it first in the feature's own struct.
struct cpxFeature {
    const cpxFeatureClass *klass;
    cpxFeature *next;
};

void cpxWorldAddFeature(cpxWorld *world, cpxFeature *feature, const cpxFeatureClass *klass);

/// Not from inside one of the feature's functions, other than `close`.
void cpxWorldRemoveFeature(cpxWorld *world, cpxFeature *feature);

/// The first of that class, or NULL.
cpxFeature *cpxWorldFindFeature(const cpxWorld *world, const cpxFeatureClass *klass);

/// True, with the message set, unless a world can have that step.
bool cpxIsBadTimeStep(double dt, const char *caller);

/// A world with no features, or NULL with the message set.
cpxWorld *cpxWorldNewBare(cpSpace *space, double dt, const char *caller);

cpxLedger *cpxWorldLedger(cpxWorld *world);
cpxWatch *cpxWorldWatch(const cpxWorld *world);
cpxWarner cpxWorldWarner(const cpxWorld *world);

/// True, with the message set, if `world` is NULL or being freed: nothing may be created in it.
bool cpxWorldIsClosed(const cpxWorld *world, const char *caller);

/// Bracket a call into the game from outside a step. In between, whatever is not legal in a
/// callback (steps, seeks, freeing the world) is refused, and so nothing is released.
void cpxWorldEnterCallback(cpxWorld *world);
void cpxWorldLeaveCallback(cpxWorld *world);

/// True, with the message set, inside any callback.
bool cpxWorldIsInCallback(const cpxWorld *world, const char *caller);

/// Whether a frame is being made.
bool cpxWorldIsStepping(const cpxWorld *world);

/// Whether the game's object function is running.
bool cpxWorldIsReporting(const cpxWorld *world);

/// Whether `address` is in a block of game memory or in a heap of this world's.
bool cpxWorldRewindsAddress(const cpxWorld *world, const void *address);

/// Visits the blocks of game memory, and then those of the heaps.
void cpxWorldEachRewoundBlock(const cpxWorld *world, cpxBlockFunc func, void *context);

/// How far the physics has run, in fixed steps; while it runs, where it will end. It rewinds, and
/// is the frame number unless an update function has paused the physics or changed its pace.
double cpxWorldPhysicsTime(const cpxWorld *world);

/// The seconds of the physics step that is running, or else of the last one.
double cpxWorldPhysicsStep(const cpxWorld *world);

/// One frame forwards, whether or not the history is rewinding.
cpxStatus cpxWorldSimulate(cpxWorld *world, bool forDrawing, const char *caller);

/// Fails unless a session could supply the input, and go back among the newest `frames` frames.
cpxStatus cpxWorldCheckSharing(cpxWorld *world, cpxFrame frames, const char *caller);

/// True, with the message set, while a session has the world: nothing else may change its frame.
bool cpxWorldIsShared(const cpxWorld *world, const char *caller);

/// These call the features' `goToExact` and `confirmed`.
cpxStatus cpxWorldGoToExact(cpxWorld *world, cpxFrame frame, const char *caller);
void cpxWorldConfirm(cpxWorld *world, cpxFrame before, cpxFrame frame);

/// Makes the ledger true to the space: runs what is queued and takes a census. If something left
/// the space behind the world's back, the features hear that their frames are lost.
bool cpxWorldCatchUp(cpxWorld *world);

/// The same before a restore, which will undo the queued removals: they call no separate callback.
bool cpxWorldCatchUpQuietly(cpxWorld *world);

/// Restores the ledger's targets and `moment`, as `frame`. False if memory ran out, and nothing has
/// changed. If true, cpxWorldReportRestore must follow.
bool cpxWorldRestore(cpxWorld *world, cpxMoment moment, cpxFrame frame);
void cpxWorldReportRestore(cpxWorld *world);

/// False if memory ran out.
bool cpxWorldDigest(cpxWorld *world, cpxDigest *digest);

#endif
