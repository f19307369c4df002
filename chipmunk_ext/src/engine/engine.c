#include "../base/error.h"
#include "cache.h"

cpxStatus cpxEngineNew(cpSpace *space, double dt, cpxLedger *ledger, cpxEngine **engine,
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
    if (cpxSpaceHasWorld(space))
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the space has a world already; use that one, or free it first");
    cpxEngine *made = *engine = cpxAllocate(1, sizeof *made);
    if (!made) return cpxFailMemory(caller);
    made->space = space;
    made->ledger = ledger;
    made->dt = (cpFloat)dt;
    made->shapeClasses = classes;
    made->phase.lookAhead = (cpFloat)(STEPS_OF_LOOK_AHEAD * dt);
    made->unsettled = 1;
    cpxSeparateInit(made);
    const bool succeeded = cpxAddSpaceEntries(made) && cpxEngineCensus(made);
    if (succeeded && !made->customCount) return CPX_OK;
    cpxEngineLeaveSpace(made);
    if (!succeeded) return cpxFailMemory(caller);
    return cpxFail(CPX_ERROR_UNSUPPORTED, caller,
                   "the space has a shape or constraint of a custom class, which cannot be "
                   "recorded; use Chipmunk's own classes");
}

void cpxEngineFree(cpxEngine *engine) {
    if (!engine) return;
    cpxBroadphaseFree(&engine->phase);
    cpxMapFree(&engine->records);
    cpxMapFree(&engine->shapesById);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        cpxFree(engine->rosters[list].objects.items);
        cpxFree(engine->rosters[list].records.items);
    }
    void *const arrays[] = {
        engine->statics.items,         engine->aside.items,  engine->bare.items,
        engine->stirred.items,         engine->drowsy.items, engine->arbiters.items,
        engine->endings.items,         engine->heads.items,  engine->contactBlocks.all.items,
        engine->planeBlocks.all.items, engine->strides.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxFree(engine);
}
