#include "../base/error.h"
#include "../physics/cache.h"

cpxStatus cpxWatchNew(cpSpace *space, double dt, cpxLedger *ledger, cpxWatch **watch,
                      const char *caller) {
    enum { STEPS_OF_LOOK_AHEAD = 12 };
    cpxShapeClasses classes;
    const cpxStatus status = cpxCheckChipmunk(&classes, caller);
    if (status != CPX_OK) return status;
    if (space->locked || space->skipPostStep) {
        return cpxFail(
            CPX_ERROR_STATE, caller,
            "the space is locked; make the world outside its steps, queries and callbacks");
    }
    if (cpxSpaceOwner(space))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the space has a world already; use that one, or free it first");
    cpxWatch *made = *watch = cpxAllocate(1, sizeof *made);
    if (!made) return cpxFailMemory(caller);
    made->space = space;
    made->ledger = ledger;
    made->dt = (cpFloat)dt;
    made->shapeClasses = classes;
    made->phase.lookAhead = (cpFloat)(STEPS_OF_LOOK_AHEAD * dt);
    made->unsettled = 1;
    cpxSeparateInit(made);
    const bool succeeded = cpxAddSpaceEntries(made) && cpxWatchCensus(made);
    if (succeeded && !made->customCount) return CPX_OK;
    cpxWatchLeaveSpace(made);
    if (!succeeded) return cpxFailMemory(caller);
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "the space has a shape or constraint of a custom class, which cannot be "
                   "recorded; use Chipmunk's own classes");
}

void cpxWatchFree(cpxWatch *watch) {
    if (!watch) return;
    cpxBroadphaseFree(&watch->phase);
    cpxMapFree(&watch->records);
    cpxMapFree(&watch->shapesById);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        cpxFree(watch->rosters[list].objects.items);
        cpxFree(watch->rosters[list].records.items);
    }
    void *const arrays[] = {
        watch->statics.items,        watch->aside.items,  watch->bare.items,
        watch->stirred.items,        watch->drowsy.items, watch->arbiters.items,
        watch->endings.items,        watch->heads.items,  watch->contactBlocks.all.items,
        watch->planeBlocks.all.items};
    cpxFreeStrides(&watch->strides);
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxFree(watch);
}
