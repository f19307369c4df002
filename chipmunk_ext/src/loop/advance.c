// The calls of a game's main loop: turning wall time into steps, forwards or backwards, and drawing
// between them.
#include "../history/history.h"
#include "../session/session.h"
#include "../track/strides.h"
#include "../world/immunity.h"
#include "loop.h"

int64_t cpxTakeSteps(double *leftover, double steps, double most) {
    const double total = *leftover + steps, whole = floor(total + CPX_STEP_SLACK);
    *leftover = whole > most ? 0 : total - whole;
    return (int64_t)fmin(whole, most);
}

cpxStatus cpxStepOnce(cpxWorld *world, const char *caller) {
    if (world->session) return cpxSessionStep(world->session, caller);
    return world->clock.winding.isOn ? cpxWindWorld(world, 1, CPX_STEP_PLAIN, caller)
                                     : cpxSimulate(world, CPX_STEP_PLAIN, NULL, caller);
}

static bool refuseToStep(cpxWorld *world, const char *caller) {
    if (cpxRefuseInCallback(world, caller)) return true;
    if (cpxRunWaitingFrees(world)) return false;
    cpxFail(CPX_ERROR_STATE, caller, "a callback has freed the world; drop the pointer");
    return true;
}

cpxStatus cpxWorldStep(cpxWorld *world) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    if (refuseToStep(world, __func__)) return CPX_ERROR_STATE;
    const cpxStatus status = cpxStepOnce(world, __func__);
    cpxRunWaitingFrees(world);
    return status;
}

static cpxStatus advance(cpxWorld *world, double seconds, const char *caller) {
    if (world->session) return cpxSessionAdvance(world->session, seconds, caller);
    const double unscaled = cpxStepsIn(seconds, world->dt), scale = world->clock.timeScale;
    if (world->clock.winding.isOn) return cpxWindWorld(world, unscaled, CPX_STEP_DRAWN, caller);
    cpxStatus status = CPX_OK;
    int64_t steps = cpxTakeSteps(&world->clock.leftover, scale > 0 ? unscaled * scale : 0,
                                 cpxClockMostSteps(&world->clock, scale));
    for (; steps > 0 && status == CPX_OK && world->clock.timeScale != 0 &&
           !world->clock.winding.isOn && !(world->waitingFrees & CPX_FREE_WORLD);
         steps--)
        status = cpxSimulate(world, CPX_STEP_DRAWN, NULL, caller);
    return status;
}

cpxStatus cpxWorldAdvance(cpxWorld *world, double seconds) {
    if (CPX_REFUSE_NULL(world) || cpxRefuseBadAmount(seconds, "seconds", __func__))
        return CPX_ERROR_ARGUMENT;
    if (refuseToStep(world, __func__)) return CPX_ERROR_STATE;
    const cpxStatus status = advance(world, seconds, __func__);
    cpxRunWaitingFrees(world);
    return status;
}

cpxPose cpxWorldGetDrawPose(const cpxWorld *world, const cpBody *body) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(body)) return (cpxPose){cpvzero, 0};
    if (cpBodyGetSpace(body) && cpBodyGetSpace(body) != world->space) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "the body is in another space; ask its own world");
        return (cpxPose){cpvzero, 0};
    }
    if (world->clock.drawing == CPX_DRAWING_GLIDING)
        return cpxGlidePose(cpxImmuneBodiesOf(world), body,
                            (cpFloat)fmax(world->clock.leftover, 0));
    const cpxPose pose = cpxPoseBefore(world->tracker, body, (cpFloat)cpxClockUnshown(world));
    return world->session ? cpxSmoothPose(world->session, body, pose) : pose;
}
