// An object that was made before the step that first adds it, as for a pool, is in no earlier
// frame. The game still has it after a rewind and will add it again, so it must be as it was the
// first time.
#include "internal.h"

void cpxKeepFirstState(cpxTracked *tracked, bool losesBody) {
    CPX_ASSERT(!tracked->isCustom);
    if (tracked->firstState) return;
    tracked->firstState = cpxAllocate(1, cpxStructSize(tracked));
    if (!tracked->firstState) return;
    memcpy(tracked->firstState, tracked->entry.object, cpxStructSize(tracked));
    if (losesBody) ((cpShape *)tracked->firstState)->body = NULL;
}

/// It leaves the user data, by which the game will know the object when it hears that it has left.
static void copyFields(cpxFields fields, const cpxTracked *tracked) {
    static const size_t userData[] = {[CPX_OBJECT_BODY] = offsetof(cpBody, userData),
                                      [CPX_OBJECT_SHAPE] = offsetof(cpShape, userData),
                                      [CPX_OBJECT_CONSTRAINT] = offsetof(cpConstraint, userData)};
    for (size_t i = 0; i < fields.count; i++) {
        const cpxField field = fields.items[i];
        if (field.offset == userData[tracked->kind]) continue;
        memcpy((uint8_t *)tracked->entry.object + field.offset,
               (const uint8_t *)tracked->firstState + field.offset, field.size);
    }
}

void cpxRestoreFirstState(const cpxTarget *target) {
    const cpxTracked *tracked = (const cpxTracked *)target->entry;
    if (!tracked->firstState || target->place != CPX_PLACE_NONE || tracked->isOwned) return;
    if (tracked->kind == CPX_OBJECT_BODY) {
        copyFields(CPX_FIELDS(cpxBodyProperties), tracked);
        copyFields(CPX_FIELDS(cpxBodyVelocity), tracked);
        copyFields(CPX_FIELDS(cpxBodyMotion), tracked);
    } else if (tracked->kind == CPX_OBJECT_SHAPE) {
        copyFields(CPX_FIELDS(cpxShapeSurface), tracked);
        copyFields(CPX_FIELDS(cpxShapeSubstance), tracked);
    } else {
        const cpxJointKind *kind = tracked->as.joint.kind;
        copyFields(CPX_FIELDS(cpxJointSettings), tracked);
        copyFields(kind->settings, tracked);
        copyFields((cpxFields){&kind->impulse, 1}, tracked);
    }
}
