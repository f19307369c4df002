// The world's insides, for the files of this folder alone.
#ifndef CPX_WORLD_H
#define CPX_WORLD_H

#include "clock.h"
#include "feature.h"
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
    cpxStateBlocks blocks;
    CPX_ARRAY(cpxCall) queue;

    cpxStepHook preStep, postStep;
    cpxReporter reporter;
    cpxWarner warner;
    int callbackDepth;
    bool isStepping, isFlushing, isClosing;
};

/// Runs the statement that follows for each `feature` whose class has the function `stage`.
#define CPX_EACH_FEATURE(world, stage)                                              \
    for (cpxFeature *feature = (world)->features; feature; feature = feature->next) \
        if (feature->klass->stage)

/// Carries out the queued calls, unless the space is locked.
void cpxWorldFlush(cpxWorld *world);

#endif
