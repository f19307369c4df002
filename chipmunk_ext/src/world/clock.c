// Turning wall time into steps, forwards or backwards, and drawing between them.
#include "../base/error.h"
#include "../watch/strides.h"
#include "world.h"

#include <float.h>

/// So that rounding cannot leave a sum of fractions just short of the step that it makes.
#define SLACK 1e-9

/// Adds `steps` to the leftover and takes out the whole ones, dropping any beyond `most`.
static int64_t takeSteps(double *leftover, double steps, double most) {
    const double total = *leftover + steps, whole = floor(total + SLACK);
    *leftover = whole > most ? 0 : total - whole;
    return (int64_t)fmin(whole, most);
}

cpxClock *cpxWorldClock(cpxWorld *world) {
    return &world->clock;
}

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

void cpxClockInit(cpxClock *clock, double dt) {
    *clock = (cpxClock){.timeScale = 1, .quarterSecond = cpxStepsIn(0.25, dt)};
}

/// By default, the steps in a quarter of a second of wall time, and no fewer in slow motion.
static int mostSteps(const cpxWorld *world, double scale) {
    enum { MOST = 10000 };
    if (world->clock.maxSteps) return world->clock.maxSteps;
    const double steps =
        scale > 1 ? world->clock.quarterSecond * scale : world->clock.quarterSecond;
    return steps < MOST ? (int)ceil(steps) : MOST;
}

void cpxClockDropFuture(cpxClock *clock) {
    clock->replayEnd = 0;
    clock->picture = CPX_DRAWING_STILL;
}

void cpxClockJump(cpxClock *clock) {
    cpxClockDropFuture(clock);
    clock->drawing = CPX_DRAWING_STILL;
}

bool cpxClockBeginFrame(cpxWorld *world, bool forDrawing) {
    cpxClock *clock = &world->clock;
    clock->drawing = CPX_DRAWING_STILL;
    // Verify ends at the recorded frame, whose strides must still be there.
    if (clock->isVerifying) return false;
    if (forDrawing) {
        clock->drawing = CPX_DRAWING_FORWARDS;
        clock->turnedAt = INFINITY;
    } else if (world->frame == clock->pictureFrame) {
        clock->drawing = clock->picture;
    }
    if (forDrawing || world->frame >= clock->pictureFrame) clock->picture = CPX_DRAWING_STILL;
    cpxForgetStrides(world->watch);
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

static cpxStatus playBack(cpxWorld *world, int64_t frames, const char *caller) {
    CPX_EACH_FEATURE(world, playBack) return feature->klass->playBack(feature, frames, caller);
    return CPX_OK;
}

static cpxStatus play(cpxWorld *world, cpxDue due, const char *caller) {
    CPX_EACH_FEATURE(world, play) return feature->klass->play(feature, due, caller);
    return due == CPX_DUE_NOTHING ? CPX_OK
                                  : cpxWorldSimulate(world, due == CPX_DUE_DRAWN_FRAME, caller);
}

static bool rewinds(const cpxWorld *world, const cpBody *body) {
    CPX_EACH_FEATURE(world, rewinds) return feature->klass->rewinds(feature, body);
    return true;
}

static double mostFramesBack(const cpxWorld *world) {
    return fmin(ceil(world->clock.rewindSpeed) * mostSteps(world, 1), 1e15);
}

cpxStatus cpxWorldStep(cpxWorld *world) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    if (cpxWorldIsInCallback(world, __func__)) return CPX_ERROR_STATE;
    if (world->clock.rewindSpeed == 0) return play(world, CPX_DUE_FRAME, __func__);
    const int64_t frames =
        takeSteps(&world->clock.rewindLeftover, world->clock.rewindSpeed, mostFramesBack(world));
    return playBack(world, frames, __func__);
}

static cpxStatus advanceBackwards(cpxWorld *world, double steps, const char *caller) {
    const double shown = cpxWorldGetDrawFrame(world);
    const int64_t frames =
        takeSteps(&world->clock.leftover, steps * world->clock.rewindSpeed, mostFramesBack(world));
    world->clock.turnedAt = shown;
    const double physicsTime = cpxWorldPhysicsTime(world);
    const cpxFrame from = world->frame;
    const cpxStatus status = playBack(world, frames, caller);
    if (world->frame != from)
        world->clock.pace =
            (physicsTime - cpxWorldPhysicsTime(world)) / (double)(from - world->frame);
    if (world->clock.rewindSpeed == 0) {
        world->clock.drawing = CPX_DRAWING_STILL;
    } else if (frames && status == CPX_OK) {
        world->clock.drawing = CPX_DRAWING_BACKWARDS;
    }
    return status;
}

cpxStatus cpxWorldAdvance(cpxWorld *world, double seconds) {
    if (CPX_MISSING(world) || cpxIsBadAmount(seconds, "seconds", __func__))
        return CPX_ERROR_ARGUMENT;
    if (cpxWorldIsInCallback(world, __func__)) return CPX_ERROR_STATE;
    const double unscaled = cpxStepsIn(seconds, world->dt), scale = world->clock.timeScale;
    if (world->clock.rewindSpeed != 0) return advanceBackwards(world, unscaled, __func__);
    cpxStatus status = play(world, CPX_DUE_NOTHING, __func__);
    int64_t steps = takeSteps(&world->clock.leftover, scale > 0 ? unscaled * scale : 0,
                              mostSteps(world, scale));
    for (; steps > 0 && status == CPX_OK && world->clock.timeScale != 0 &&
           world->clock.rewindSpeed == 0;
         steps--) {
        const cpxFrame before = world->frame;
        status = play(world, CPX_DUE_DRAWN_FRAME, __func__);
        if (status != CPX_OK || world->frame != before) continue;
        // The frame is held. The picture waits at it, or would fall back with the leftover.
        world->clock.drawing = world->clock.picture = CPX_DRAWING_STILL;
        break;
    }
    return status;
}

cpxStatus cpxWorldSetTimeScale(cpxWorld *world, double scale) {
    if (CPX_MISSING(world) || cpxIsBadAmount(scale, "scale", __func__)) return CPX_ERROR_ARGUMENT;
    world->clock.timeScale = scale;
    return CPX_OK;
}

double cpxWorldGetTimeScale(const cpxWorld *world) {
    return CPX_MISSING(world) ? 0 : world->clock.timeScale;
}

cpxStatus cpxWorldSetMaxSteps(cpxWorld *world, int count) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    if (count < 1)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__, "count is %d; pass 1 or more", count);
    world->clock.maxSteps = count;
    return CPX_OK;
}

int cpxWorldGetMaxSteps(const cpxWorld *world) {
    return CPX_MISSING(world) ? 0 : mostSteps(world, world->clock.timeScale);
}

/// The share of the last step that is still to be shown.
static double unshown(const cpxWorld *world) {
    if (world->clock.drawing == CPX_DRAWING_STILL) return 0;
    const double share = 1 - fmax(world->clock.leftover, 0),
                 room = world->clock.turnedAt - (double)world->frame;
    return world->clock.drawing == CPX_DRAWING_FORWARDS ? fmax(share, -room) : fmin(share, room);
}

double cpxWorldGetDrawFrame(const cpxWorld *world) {
    if (CPX_MISSING(world)) return -1;
    return (double)world->frame +
           (world->clock.drawing == CPX_DRAWING_BACKWARDS ? 1 : -1) * unshown(world);
}

cpxPose cpxWorldGetDrawPose(const cpxWorld *world, const cpBody *body) {
    if (CPX_MISSING(world) || CPX_MISSING(body)) return (cpxPose){cpvzero, 0};
    if (cpBodyGetSpace(body) && cpBodyGetSpace(body) != world->space) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "the body is in another space; ask its own world");
        return (cpxPose){cpvzero, 0};
    }
    // Unless the game changes it, a body's velocity is what takes it to the next frame. So going
    // backwards the frame just left need not be kept, and no teleport can come into it.
    if (world->clock.drawing == CPX_DRAWING_BACKWARDS) {
        const double seconds = unshown(world) * world->clock.pace * world->dt;
        return cpxPoseAfter(body, rewinds(world, body) ? (cpFloat)seconds : 0);
    }
    return cpxPoseBefore(world->watch, body, (cpFloat)unshown(world));
}

cpBool cpxWorldIsReplaying(const cpxWorld *world) {
    return !CPX_MISSING(world) && world->isStepping &&
           (world->clock.isVerifying || world->frame <= world->clock.replayEnd);
}
