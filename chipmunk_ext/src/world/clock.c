// Turning wall time into steps, forwards or backwards, and drawing between them.
#include "../base/error.h"
#include "../history/recorder.h"
#include "world.h"

#include <chipmunk_ext/history.h>

/// So that rounding cannot leave a sum of fractions just short of the step that it makes.
#define SLACK 1e-9

/// Adds `steps` to the leftover and takes out the whole ones, dropping any beyond `most`.
static int64_t takeSteps(double *leftover, double steps, double most) {
    const double total = *leftover + steps, whole = floor(total + SLACK);
    *leftover = whole > most ? 0 : total - whole;
    return (int64_t)fmin(whole, most);
}

static double rewindSpeed(const cpxWorld *world) {
    return world->history ? cpxHistoryRewindSpeed(world->history) : 0;
}

static double mostFramesBack(const cpxWorld *world) {
    return fmin(ceil(rewindSpeed(world)) * world->maxSteps, 1e15);
}

cpxStatus cpxWorldStep(cpxWorld *world) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    if (cpxWorldIsInCallback(world, __func__)) return CPX_ERROR_STATE;
    if (rewindSpeed(world) == 0) return cpxWorldSimulate(world, false, __func__);
    const int64_t frames =
        takeSteps(&world->rewindLeftover, rewindSpeed(world), mostFramesBack(world));
    return cpxHistoryPlayBack(world->history, frames, __func__);
}

static cpxStatus advanceBackwards(cpxWorld *world, double steps, const char *caller) {
    const double shown = cpxWorldGetDrawFrame(world);
    const int64_t frames =
        takeSteps(&world->leftover, steps * rewindSpeed(world), mostFramesBack(world));
    world->turnedAt = shown;
    const cpxStatus status = cpxHistoryPlayBack(world->history, frames, caller);
    if (rewindSpeed(world) == 0) {
        world->drawing = CPX_DRAWING_STILL;
    } else if (frames && status == CPX_OK) {
        world->drawing = CPX_DRAWING_BACKWARDS;
    }
    return status;
}

cpxStatus cpxWorldAdvance(cpxWorld *world, double seconds) {
    if (CPX_MISSING(world) || cpxIsBadAmount(seconds, "seconds", __func__))
        return CPX_ERROR_ARGUMENT;
    if (cpxWorldIsInCallback(world, __func__)) return CPX_ERROR_STATE;
    if (rewindSpeed(world) != 0) return advanceBackwards(world, seconds / world->dt, __func__);
    cpxStatus status = CPX_OK;
    int64_t steps =
        takeSteps(&world->leftover, seconds * world->timeScale / world->dt, world->maxSteps);
    for (; steps > 0 && status == CPX_OK && world->timeScale != 0 && rewindSpeed(world) == 0;
         steps--) {
        status = cpxWorldSimulate(world, true, __func__);
    }
    return status;
}

cpxStatus cpxWorldSetTimeScale(cpxWorld *world, double scale) {
    if (CPX_MISSING(world) || cpxIsBadAmount(scale, "scale", __func__)) return CPX_ERROR_ARGUMENT;
    world->timeScale = scale;
    return CPX_OK;
}

double cpxWorldGetTimeScale(const cpxWorld *world) {
    return CPX_MISSING(world) ? 0 : world->timeScale;
}

cpxStatus cpxWorldSetMaxSteps(cpxWorld *world, int count) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    if (count < 1)
        return cpxFail(CPX_ERROR_ARGUMENT, __func__, "count is %d; pass 1 or more", count);
    world->maxSteps = count;
    return CPX_OK;
}

int cpxWorldGetMaxSteps(const cpxWorld *world) {
    return CPX_MISSING(world) ? 0 : world->maxSteps;
}

/// The share of the last step that is still to be shown.
static double unshown(const cpxWorld *world) {
    if (world->drawing == CPX_DRAWING_STILL) return 0;
    const double share = 1 - fmax(world->leftover, 0),
                 room = world->turnedAt - (double)world->frame;
    return world->drawing == CPX_DRAWING_FORWARDS ? fmax(share, -room) : fmin(share, room);
}

double cpxWorldGetDrawFrame(const cpxWorld *world) {
    if (CPX_MISSING(world)) return -1;
    return (double)world->frame +
           (world->drawing == CPX_DRAWING_BACKWARDS ? 1 : -1) * unshown(world);
}

cpxPose cpxWorldGetDrawPose(const cpxWorld *world, const cpBody *body) {
    if (CPX_MISSING(world) || CPX_MISSING(body)) return (cpxPose){cpvzero, 0};
    if (cpBodyGetSpace(body) && cpBodyGetSpace(body) != world->space) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "the body is in another space; ask its own world");
        return (cpxPose){cpvzero, 0};
    }
    // Unless the game changes it, a body's velocity is what takes it to the next frame. So going
    // backwards the frame just left need not be kept, and no teleport can come into it.
    if (world->drawing == CPX_DRAWING_BACKWARDS) {
        const bool rewinds = !world->history || cpxHistoryIsBodyRegistered(world->history, body);
        return cpxEnginePoseAfter(body, rewinds ? (cpFloat)(unshown(world) * world->dt) : 0);
    }
    return cpxEnginePoseBefore(world->engine, body, (cpFloat)unshown(world));
}
