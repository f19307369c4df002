// The world's time: its scale, the moment to draw, and how far the physics has run.
#include "../track/strides.h"
#include "world.h"

#include <float.h>

/// How far off, relatively, a number may be for having been a float: its own rounding, and that of
/// one sum before. A whole number or one with few bits, like 0.125, is taken to be exact.
static double floatError(double value) {
    if (!(value < FLT_MAX) || (double)(float)value != value || value == floor(value)) return 0;
    int exponent = 0;
    const double leadingBits = frexp(value, &exponent) * 4096;
    return leadingBits == floor(leadingBits) ? 0 : FLT_EPSILON;
}

double cpxStepsIn(double seconds, double dt) {
    if (seconds == dt) return 1;
    const double steps = seconds / dt, error = steps * (floatError(seconds) + floatError(dt));
    if (!(error > 0 && isfinite(error))) return steps;
    if (fabs(round(steps) - steps) <= error) return round(steps);
    // The denominators of its continued fraction, for as long as a match is unlikely to be chance.
    double rest = steps - floor(steps);
    for (double before = 0, parts = 1; rest > 0;) {
        const double term = floor(1 / rest), next = term * parts + before;
        if (next * next * error > 0.01) break;
        rest = 1 / rest - term;
        before = parts;
        parts = next;
        const double fraction = round(steps * parts) / parts;
        if (fabs(fraction - steps) <= error) return fraction;
    }
    return steps;
}

/// By default, the steps in a quarter of a second of wall time, and no fewer in slow motion.
int cpxClockMostSteps(const cpxClock *clock, double scale) {
    enum { MOST = 10000 };
    if (clock->maxSteps) return clock->maxSteps;
    const double steps = scale > 1 ? clock->quarterSecond * scale : clock->quarterSecond;
    return steps < MOST ? (int)ceil(steps) : MOST;
}

void cpxClockDropFuture(cpxClock *clock) {
    clock->redoUntil = 0;
    clock->picture = CPX_DRAWING_STILL;
}

void cpxClockJump(cpxClock *clock) {
    cpxClockDropFuture(clock);
    clock->drawing = CPX_DRAWING_STILL;
}

bool cpxClockBeginFrame(cpxWorld *world) {
    const bool forDrawing = world->stepKind == CPX_STEP_DRAWN;
    cpxClock *clock = &world->clock;
    clock->drawing = CPX_DRAWING_STILL;
    // Verify ends at the recorded frame, whose strides must still be there.
    if (world->stepKind == CPX_STEP_VERIFYING) return false;
    if (forDrawing) {
        clock->drawing = CPX_DRAWING_FORWARDS;
    } else if (world->frame == clock->pictureFrame) {
        clock->drawing =
            clock->picture == CPX_DRAWING_STILL ? CPX_DRAWING_STILL : CPX_DRAWING_FORWARDS;
    }
    if (forDrawing || world->frame >= clock->pictureFrame) clock->picture = CPX_DRAWING_STILL;
    cpxForgetStrides(world->tracker);
    clock->winding.strideFrame = 0;
    return clock->drawing != CPX_DRAWING_STILL;
}

void cpxClockRestore(cpxWorld *world, cpxFrame frame) {
    cpxClock *clock = &world->clock;
    if (clock->drawing != CPX_DRAWING_STILL) {
        clock->pictureFrame = world->frame;
        clock->picture = clock->drawing;
    }
    clock->drawing = frame == clock->pictureFrame ? clock->picture : CPX_DRAWING_STILL;
}

cpxStatus cpxWorldSetTimeScale(cpxWorld *world, double scale) {
    if (CPX_REFUSE_NULL(world) || cpxRefuseBadAmount(scale, "scale", __func__))
        return CPX_ERROR_ARGUMENT;
    world->clock.timeScale = scale;
    cpxSetupNote(world->setup, &world->clock.timeScale, world->isStepping);
    return CPX_OK;
}

double cpxWorldGetTimeScale(const cpxWorld *world) {
    return CPX_REFUSE_NULL(world) ? 0 : world->clock.timeScale;
}

cpxStatus cpxWorldSetMaxSteps(cpxWorld *world, int count) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    if (count < 1)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__, "count is %d; pass 1 or more", count);
    world->clock.maxSteps = count;
    return CPX_OK;
}

int cpxWorldGetMaxSteps(const cpxWorld *world) {
    return CPX_REFUSE_NULL(world) ? 0 : cpxClockMostSteps(&world->clock, world->clock.timeScale);
}

double cpxClockUnshown(const cpxWorld *world) {
    const cpxClock *clock = &world->clock;
    const double progress = fmax(clock->leftover, 0);
    if (clock->drawing == CPX_DRAWING_GLIDING)
        return -(clock->glideFrom + (clock->glideTo - clock->glideFrom) * progress);
    return clock->drawing == CPX_DRAWING_STILL ? 0 : 1 - progress;
}

double cpxWorldGetDrawFrame(const cpxWorld *world) {
    return CPX_REFUSE_NULL(world) ? -1 : (double)world->frame - cpxClockUnshown(world);
}

cpBool cpxWorldIsReplaying(const cpxWorld *world) {
    return !CPX_REFUSE_NULL(world) && world->isStepping && world->stepKind != CPX_STEP_WINDING &&
           (world->stepKind == CPX_STEP_VERIFYING || world->stepKind == CPX_STEP_SEEKING ||
            world->frame <= world->clock.redoUntil);
}

static bool isWholeStep(double progress) {
    return fabs(progress - 1) <= CPX_SUBSTEP_SLACK;
}

double cpxWorldPhysicsTime(const cpxWorld *world) {
    const cpxPace *pace = &world->pace;
    const cpxFrame frames = world->frame - pace->state.frame;
    if (!world->isStepping || isWholeStep(pace->progress)) return pace->state.time + (double)frames;
    return pace->state.time + (double)(frames - 1) + pace->progress;
}

double cpxWorldPhysicsStep(const cpxWorld *world) {
    return world->pace.state.lastStep;
}

double cpxWorldPhysicsInFrame(const cpxWorld *world) {
    return world->pace.state.frame == world->frame ? world->pace.state.steps : 1;
}

static void rebase(cpxWorld *world, double time, double steps) {
    world->pace.state.steps = steps;
    world->pace.state.frame = world->frame;
    world->pace.state.time = time;
    cpxLedgerMarkDirty(&world->ledger, &world->pace.entry);
}

void cpxPaceAdvance(cpxWorld *world, double seconds) {
    cpxPace *pace = &world->pace;
    if (pace->state.lastStep != seconds) cpxLedgerMarkDirty(&world->ledger, &pace->entry);
    pace->state.lastStep = seconds;
    if (!world->isStepping) {
        rebase(world, cpxWorldPhysicsTime(world) + seconds / world->dt,
               cpxWorldPhysicsInFrame(world));
    } else if (world->runningUpdate.func) {
        pace->progress += seconds / world->dt;
    }
}

void cpxPaceBeginFrame(cpxWorld *world) {
    world->pace.progress = world->runningUpdate.func ? 0 : 1;
}

void cpxPaceEndFrame(cpxWorld *world) {
    if (!isWholeStep(world->pace.progress))
        rebase(world, cpxWorldPhysicsTime(world), world->pace.progress);
}
