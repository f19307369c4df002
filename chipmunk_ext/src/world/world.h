// The world's insides, for the files of this folder alone.
#ifndef CPX_WORLD_H
#define CPX_WORLD_H

#include "archive.h"
#include "clock.h"
#include "feature.h"
#include "input.h"
#include "pace.h"
#include "random.h"
#include "state.h"
#include "warning.h"

/// A queued add, removal or destroy: `place` is where it takes the object.
typedef struct cpxCall {
    cpxTracked *tracked;
    cpxPlace place;
} cpxCall;

typedef struct cpxStepHook {
    cpxStepFunc func;
    void *data;
} cpxStepHook;

struct cpxWorld {
    cpSpace *space;
    double dt;
    cpxFrame frame;
    cpxLedger ledger;
    cpxWatch *watch;
    cpxFeature *features;
    cpxClock clock;
    cpxPace pace;
    cpxInputLog input;
    cpxGenerator generator;
    cpxStateBlocks blocks;
    CPX_ARRAY(cpxCall) queue;

    cpxStepHook preStep, update, postStep;
    cpxStepHook runningUpdate; ///< As `update` was when the frame began.
    cpxReporter reporter;      ///< Passes the ledger's events on to `objectFunc`.
    cpxObjectFunc objectFunc;
    cpxWarner warner;
    cpxArchiveSettings archive;
    int callbackDepth;
    bool isStepping, isFlushing, isClosing, isReporting;
    bool isForDrawing; ///< The frame that is being made will be drawn between.
    bool hasWarnedOfStep, hasWarnedOfRunaway;
    bool hasJustLoaded; ///< No frame has been made since.
};

/// Runs the statement that follows for each `feature` whose class has the function `stage`.
#define CPX_EACH_FEATURE(world, stage)                                              \
    for (cpxFeature *feature = (world)->features; feature; feature = feature->next) \
        if (feature->klass->stage)

/// Enters a part of the world's own struct in the ledger, for life. False if memory ran out.
bool cpxWorldKeepPlain(cpxWorld *world, cpxEntry *entry, void *state, void *image, size_t size);

/// Carries out the queued calls, unless the space is locked.
void cpxWorldFlush(cpxWorld *world);

#endif
