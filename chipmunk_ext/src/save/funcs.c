#include "funcs.h"

#include "internal.h"

static const char *const roleWords[] = {[CPX_ROLE_TIMER] = "a timer's function",
                                        [CPX_ROLE_VELOCITY] = "a velocity function",
                                        [CPX_ROLE_POSITION] = "a position function",
                                        [CPX_ROLE_SOLVE] = "a constraint's callback",
                                        [CPX_ROLE_SPRING] = "a spring's function"};

cpxNamedFunc *cpxFindFunc(const cpxNamedFuncs *funcs, cpxAnyFunc func) {
    for (size_t i = 0; func && i < funcs->count; i++) {
        if (funcs->items[i].func == func) return &funcs->items[i];
    }
    return NULL;
}

void cpxBeginFuncs(cpxNamedFuncs *funcs) {
    for (size_t i = 0; i < funcs->count; i++) funcs->items[i].inFile = 0;
}

void cpxLearnRole(cpxNamedFuncs *funcs, cpxAnyFunc func, cpxFuncRole role) {
    cpxNamedFunc *named = cpxFindFunc(funcs, func);
    if (named) named->learned |= 1U << role;
}

static void learnFromBody(cpxNamedFuncs *funcs, const cpxChipmunk *chipmunk, const cpBody *body) {
    if (!cpxHasStockVelocity(chipmunk, body))
        cpxLearnRole(funcs, (cpxAnyFunc)body->velocity_func, CPX_ROLE_VELOCITY);
    if (!cpxHasStockPosition(chipmunk, body))
        cpxLearnRole(funcs, (cpxAnyFunc)body->position_func, CPX_ROLE_POSITION);
}

static void learnFromJoint(cpxNamedFuncs *funcs, const cpConstraint *joint) {
    cpxLearnRole(funcs, (cpxAnyFunc)joint->preSolve, CPX_ROLE_SOLVE);
    cpxLearnRole(funcs, (cpxAnyFunc)joint->postSolve, CPX_ROLE_SOLVE);
    if (cpConstraintIsDampedSpring(joint))
        cpxLearnRole(funcs, (cpxAnyFunc)cpDampedSpringGetSpringForceFunc(joint), CPX_ROLE_SPRING);
    if (cpConstraintIsDampedRotarySpring(joint))
        cpxLearnRole(funcs, (cpxAnyFunc)cpDampedRotarySpringGetSpringTorqueFunc(joint),
                     CPX_ROLE_SPRING);
}

void cpxLearnRolesInSpace(cpxNamedFuncs *funcs, const cpxTracker *tracker) {
    for (size_t i = 0; funcs->count && i < tracker->ledger->entries.count; i++) {
        const cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || tracked->entry.place != CPX_PLACE_IN_PLAY) continue;
        if (tracked->kind == CPX_OBJECT_BODY)
            learnFromBody(funcs, &tracker->physics.chipmunk, tracked->entry.object);
        if (tracked->kind == CPX_OBJECT_CONSTRAINT) learnFromJoint(funcs, tracked->entry.object);
    }
}

static const char *describeFirst(cpxRoles roles) {
    size_t role = 0;
    while (!(roles >> role & 1)) role++;
    return roleWords[role];
}

bool cpxGiveRole(cpxRows *rows, const void *row, cpxNamedFunc *named, cpxFuncRole role) {
    const cpxRoles allowed = named->declared ? named->declared
                             : named->inFile ? named->inFile
                                             : named->learned;
    if (allowed && !(allowed >> role & 1))
        return cpxRowsFail(rows, CPX_ERROR_STATE, row,
                           "it has \"%.80s\" as %s, but that is %s; %s, or declare both roles with "
                           "cpxWorldNameFuncAs",
                           named->name, roleWords[role], describeFirst(allowed),
                           rows->isReading ? "use another save" : "use two functions");
    named->inFile |= 1U << role;
    return true;
}
