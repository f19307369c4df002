// cpxSpaceStep, for a game that goes on calling the physics with a time step of its own.
#include "loop.h"

#include <float.h>

/// A `dt` this near to the world's is one step, or a clock that wavers would skip and double steps.
#define NEAR_ENOUGH 0.05

enum { MOST_STEPS = 10000 };

typedef struct ForceTaker {
    cpxWorld *world;
    bool hasFailed;
} ForceTaker;

static void noteForce(cpBody *body, void *data) {
    ForceTaker *taker = data;
    const cpVect force = cpBodyGetForce(body);
    const cpFloat torque = cpBodyGetTorque(body);
    // The tracker marks some bodies with the least of torques.
    if ((cpveql(force, cpvzero) && cpfabs(torque) <= FLT_MIN) ||
        cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC)
        return;
    const uint64_t id = cpxTrackerGetId(taker->world->tracker, CPX_OBJECT_BODY, body);
    taker->hasFailed |=
        !id || !CPX_PUSH(taker->world->substeps.forces, (cpxOwedForce){id, force, torque, 0});
}

/// NULL if it has left the space.
static cpBody *bodyOf(cpxWorld *world, const cpxOwedForce *owed) {
    cpxObject found;
    return cpxTrackerFindId(world->tracker, owed->body, &found) ? found.body : NULL;
}

/// Moves the forces off the bodies, as a step of Chipmunk's would use them up, to the list's end.
/// False if memory ran out.
static bool takeForces(cpxWorld *world) {
    cpxSubsteps *substeps = &world->substeps;
    const size_t first = substeps->forces.count;
    ForceTaker taker = {world, false};
    cpxEachAwakeBody(world->tracker, noteForce, &taker);
    if (taker.hasFailed) substeps->forces.count = first;
    for (size_t i = first; i < substeps->forces.count; i++) {
        cpBody *body = bodyOf(world, &substeps->forces.items[i]);
        if (!body) continue;
        cpBodySetForce(body, cpvzero);
        cpBodySetTorque(body, 0);
    }
    return !taker.hasFailed;
}

/// Gives the next step each force for its share of that step. Only those from `kept` on remain.
static void applyForces(cpxWorld *world, size_t kept) {
    cpxSubsteps *substeps = &world->substeps;
    const size_t count = substeps->forces.count;
    substeps->forces.count = 0;
    for (size_t i = 0; i < count; i++) {
        const cpxOwedForce owed = substeps->forces.items[i];
        if (i >= kept) CPX_APPEND(substeps->forces, owed);
        cpBody *body = owed.share > 0 ? bodyOf(world, &owed) : NULL;
        if (!body) continue;
        cpBodySetForce(body, cpvadd(cpBodyGetForce(body), cpvmult(owed.force, owed.share)));
        cpBodySetTorque(body, cpBodyGetTorque(body) + owed.torque * owed.share);
    }
}

/// Adds `steps` to the time in hand, and takes each whole step that this makes.
static cpxStatus addTime(cpxWorld *world, double steps, const char *caller) {
    cpxSubsteps *substeps = &world->substeps;
    if (substeps->restoreCount != world->restoreCount) substeps->forces.count = 0;
    size_t first = substeps->forces.count;
    cpxStatus status = takeForces(world) ? CPX_OK : cpxFailMemory(caller);
    while (status == CPX_OK && !(world->waitingFrees & CPX_FREE_WORLD)) {
        const double part = fmin(steps, 1 - substeps->leftover);
        for (size_t i = first; i < substeps->forces.count; i++)
            substeps->forces.items[i].share = (cpFloat)part;
        steps -= part;
        substeps->leftover += part;
        if (substeps->leftover < 1 - CPX_STEP_SLACK) break;
        substeps->leftover = 0;
        applyForces(world, steps > CPX_STEP_SLACK ? first : SIZE_MAX);
        first = 0;
        status = cpxStepOnce(world, caller);
    }
    substeps->restoreCount = world->restoreCount;
    return status;
}

static cpxStatus stepSpace(cpxWorld *world, double seconds, const char *caller) {
    if (cpxRefuseBadAmount(seconds, "dt", caller)) return CPX_ERROR_ARGUMENT;
    if (seconds == 0) return CPX_OK;
    if ((world->isStepping ? world->runningUpdate : world->update).func)
        return cpxSimulatePhysics(world, seconds, caller);
    if (cpxRefuseInCallback(world, caller)) return CPX_ERROR_STATE;
    const double steps = cpxStepsIn(seconds, world->dt);
    if (steps > MOST_STEPS)
        return cpxFail(CPX_ERROR_RANGE, caller, "dt is %g; pass at most %d steps, or %g seconds",
                       seconds, MOST_STEPS, MOST_STEPS * world->dt);
    return fabs(steps - 1) <= NEAR_ENOUGH ? cpxStepOnce(world, caller)
                                          : addTime(world, steps, caller);
}

void cpxSpaceStep(cpSpace *space, cpFloat dt) {
    if (CPX_REFUSE_NULL(space)) return;
    cpxWorld *world = cpxSpaceOwner(space);
    if (!world) {
        cpSpaceStep(space, dt);
    } else if (cpxRunWaitingFrees(world)) {
        if (stepSpace(world, dt, __func__) != CPX_OK) cpxWorldWarn(world, "%s", cpxGetError());
        cpxRunWaitingFrees(world);
    }
}
