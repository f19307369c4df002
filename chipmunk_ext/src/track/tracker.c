// A tracker's life.
#include "../base/error.h"
#include "internal.h"

// The cache of arbiters has a field for a default value, which Chipmunk never reads.
cpxWorld *cpxSpaceOwner(const cpSpace *space) {
    return space->cachedArbiters->defaultValue;
}

void cpxTrackerSetOwner(cpxTracker *tracker, cpxWorld *world, cpxAddressTest rewinds) {
    tracker->space->cachedArbiters->defaultValue = world;
    tracker->rewinds = rewinds;
}

const char *cpxTrackerWhyUnsupported(const cpxTracker *tracker) {
    return tracker->embeddedCount
               ? "the space has an object that is embedded in memory that rewinds; make it with "
                 "cp*New and keep a pointer to it there"
               : "the space has a shape or constraint of a custom class; use Chipmunk's own "
                 "classes";
}

static cpxStatus checkSpace(const cpSpace *space, const char *caller) {
    if (space->locked || space->skipPostStep) {
        return cpxFail(
            CPX_ERROR_STATE, caller,
            "the space is locked; make the world outside its steps, queries and callbacks");
    }
    if (!cpxSpaceOwner(space)) return CPX_OK;
    return cpxFail(CPX_ERROR_STATE, caller,
                   "the space has a world already; use that one, or free it first");
}

cpxStatus cpxTrackerNew(cpSpace *space, double dt, cpxLedger *ledger, cpxTracker **tracker,
                        const char *caller) {
    cpxChipmunk chipmunk;
    cpxStatus status = cpxCheckChipmunk(&chipmunk, caller);
    if (status == CPX_OK) status = checkSpace(space, caller);
    if (status != CPX_OK) return status;
    cpxTracker *made = *tracker = cpxAllocate(1, sizeof *made);
    if (!made) return cpxFailMemory(caller);
    made->space = made->physics.space = space;
    made->ledger = ledger;
    made->dt = (cpFloat)dt;
    made->latestStamp = space->stamp;
    if (!cpxNewShelf(made)) return cpxFailMemory(caller);
    cpxPhysics *physics = &made->physics;
    physics->chipmunk = chipmunk;
    physics->wakeGroupOf = cpxWakeGroupOf;
    physics->clearImpulse = cpxClearJointImpulse;
    cpxPairsInit(&physics->pairs, space, &physics->chipmunk, physics->phase);
    cpxSolverInit(&physics->solver);
    const bool succeeded = cpxAddSpaceEntries(made) &&
                           cpxTrackAlone(made, CPX_OBJECT_BODY, space->staticBody) &&
                           cpxTrackerScan(made);
    if (succeeded && !made->customCount) return CPX_OK;
    cpxTrackerLeaveSpace(made);
    if (!succeeded) return cpxFailMemory(caller);
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "the space has a shape or constraint of a custom class, which cannot be "
                   "recorded; use Chipmunk's own classes");
}

void cpxTrackerFree(cpxTracker *tracker) {
    if (!tracker) return;
    cpxSolverFree(&tracker->physics.solver);
    cpxFreeStrides(&tracker->strides);
    cpxMap *const maps[] = {&tracker->records, &tracker->byId, &tracker->removed,
                            &tracker->names.bodies, &tracker->names.labels};
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++) cpxMapFree(maps[i]);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        cpxFree(tracker->rosters[list].objects.items);
        cpxFree(tracker->rosters[list].records.items);
    }
    void *const arrays[] = {tracker->sets[CPX_SET_EXPECTED].items,
                            tracker->sets[CPX_SET_MISSING].items,
                            tracker->statics.items,
                            tracker->bare.items,
                            tracker->skipsNextScan.items,
                            tracker->contactBlocks.all.items,
                            tracker->faceBlocks.all.items,
                            tracker->sorted.items,
                            tracker->late.items,
                            tracker->heads.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxFree(tracker);
}

bool cpxTrackerDigest(cpxTracker *tracker, cpxDigest *digest) {
    return cpxTrackerAttach(tracker) && cpxPairsCatchUp(&tracker->physics.pairs) &&
           cpxDigestPhysics(&tracker->physics, &tracker->names, digest);
}
