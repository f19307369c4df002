// A watch's life.
#include "../base/error.h"
#include "internal.h"

// The cache of arbiters has a field for a default value, which Chipmunk never reads.
cpxWorld *cpxSpaceOwner(const cpSpace *space) {
    return space->cachedArbiters->defaultValue;
}

void cpxWatchSetOwner(cpxWatch *watch, cpxWorld *world, cpxAddressTest rewinds) {
    watch->space->cachedArbiters->defaultValue = world;
    watch->rewinds = rewinds;
}

const char *cpxWatchWhyUnsupported(const cpxWatch *watch) {
    return watch->embeddedCount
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

cpxStatus cpxWatchNew(cpSpace *space, double dt, cpxLedger *ledger, cpxWatch **watch,
                      const char *caller) {
    cpxChipmunk chipmunk;
    cpxStatus status = cpxCheckChipmunk(&chipmunk, caller);
    if (status == CPX_OK) status = checkSpace(space, caller);
    if (status != CPX_OK) return status;
    cpxWatch *made = *watch = cpxAllocate(1, sizeof *made);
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
                           cpxWatchCensus(made);
    if (succeeded && !made->customCount) return CPX_OK;
    cpxWatchLeaveSpace(made);
    if (!succeeded) return cpxFailMemory(caller);
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "the space has a shape or constraint of a custom class, which cannot be "
                   "recorded; use Chipmunk's own classes");
}

void cpxWatchFree(cpxWatch *watch) {
    if (!watch) return;
    cpxSolverFree(&watch->physics.solver);
    cpxFreeStrides(&watch->strides);
    cpxMap *const maps[] = {&watch->records, &watch->byId, &watch->removed, &watch->names.bodies,
                            &watch->names.labels};
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++) cpxMapFree(maps[i]);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        cpxFree(watch->rosters[list].objects.items);
        cpxFree(watch->rosters[list].records.items);
    }
    void *const arrays[] = {watch->sets[CPX_SET_EXPECTED].items,
                            watch->sets[CPX_SET_MISSING].items,
                            watch->statics.items,
                            watch->bare.items,
                            watch->restful.items,
                            watch->contactBlocks.all.items,
                            watch->faceBlocks.all.items,
                            watch->sorted.items,
                            watch->late.items,
                            watch->heads.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxFree(watch);
}

bool cpxWatchDigest(cpxWatch *watch, cpxDigest *digest) {
    return cpxWatchAttach(watch) && cpxPairsCatchUp(&watch->physics.pairs) &&
           cpxDigestPhysics(&watch->physics, &watch->names, digest);
}
