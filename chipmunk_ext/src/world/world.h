// The world's insides, shared by the features that hang from it.
#ifndef CPX_WORLD_H
#define CPX_WORLD_H

#include "../conveyor/belts.h"
#include "../engine/frame.h"
#include "../engine/tracked.h"
#include "../timer/timers.h"

#include <chipmunk_ext/world.h>

typedef struct cpxStateBlock cpxStateBlock;

/// A queued add, removal or destroy: `place` is where it takes the object.
typedef struct cpxCall {
    cpxTracked *tracked;
    cpxPlace place;
} cpxCall;

typedef struct cpxStepHook {
    cpxStepFunc func;
    void *data;
} cpxStepHook;

/// Which way the last cpxWorldAdvance moved time, unless a step or a seek has come since.
typedef enum cpxDrawing {
    CPX_DRAWING_STILL,
    CPX_DRAWING_FORWARDS,
    CPX_DRAWING_BACKWARDS
} cpxDrawing;

struct cpxWorld {
    cpSpace *space;
    double dt;
    cpxFrame frame;
    cpxLedger ledger;
    cpxEngine *engine;
    cpxBelts *belts;
    cpxTimers *timers;
    cpxHistory *history;
    CPX_ARRAY(cpxSnapshot *) snapshots;
    CPX_ARRAY(cpxStateBlock *) blocks; ///< In order of address.
    CPX_ARRAY(cpxCall) queue;

    cpxStepHook preStep, postStep;
    cpxReporter reporter;
    int callbackDepth;
    bool isStepping, isFlushing, isClosing;
    cpxFrame replayEnd; ///< Steps up to this frame redo what a seek undid.

    double timeScale;
    double leftover;       ///< The part of a step that cpxWorldAdvance has in hand.
    double rewindLeftover; ///< The same for cpxWorldStep while it rewinds.
    int maxSteps;
    cpxDrawing drawing;
    double turnedAt; ///< While rewinding, the moment last drawn: the picture never goes past it.
};

/// True, with the message set, if `world` is NULL or being freed: nothing may be created in it.
bool cpxWorldIsClosed(const cpxWorld *world, const char *caller);

/// Bracket a call into the game from outside a step. In between, whatever is not legal in a
/// callback (steps, seeks, freeing the world) is refused, and so nothing is released.
void cpxWorldEnterCallback(cpxWorld *world);
void cpxWorldLeaveCallback(cpxWorld *world);

/// True, with the message set, inside any callback.
bool cpxWorldIsInCallback(const cpxWorld *world, const char *caller);

/// One step forwards, whether or not the history is rewinding.
cpxStatus cpxWorldSimulate(cpxWorld *world, bool forDrawing, const char *caller);

/// Carries out the queued calls, unless the space is locked.
void cpxWorldFlush(cpxWorld *world);

/// Makes the ledger true to the space: runs what is queued and takes a census. If something left
/// the space behind the world's back, the history restarts and the snapshots lapse.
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
