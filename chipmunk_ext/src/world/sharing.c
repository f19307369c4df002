// What a session asks of the other features, and what they must refuse while it lasts.
#include "../base/error.h"
#include "world.h"

cpxStatus cpxWorldCheckSharing(cpxWorld *world, cpxFrame frames, const char *caller) {
    if (world->input.source)
        return cpxFail(CPX_ERROR_STATE, caller,
                       "the world takes its input from a replay; close that first");
    CPX_EACH_FEATURE(world, checkExact) return feature->klass->checkExact(feature, frames, caller);
    return CPX_OK;
}

bool cpxWorldIsShared(const cpxWorld *world, const char *caller) {
    if (!world->clock.sharedFrames) return false;
    cpxFail(CPX_ERROR_STATE, caller,
            "this would part the world from its session's peers; call cpxSessionFree first");
    return true;
}

cpxStatus cpxWorldGoToExact(cpxWorld *world, cpxFrame frame, const char *caller) {
    CPX_EACH_FEATURE(world, goToExact) return feature->klass->goToExact(feature, frame, caller);
    return cpxFail(CPX_ERROR_STATE, caller, "the world has no history; call cpxHistoryNew first");
}

void cpxWorldConfirm(cpxWorld *world, cpxFrame before, cpxFrame frame) {
    CPX_EACH_FEATURE(world, confirmed) feature->klass->confirmed(feature, before, frame);
}
