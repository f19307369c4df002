// The public calls for objects' ids. The watch numbers Chipmunk's objects, and each feature its
// own.
#include "../base/error.h"
#include "world.h"

/// A feature's series follows the watch's, in the order of cpxObjectKind.
static uint64_t seriesOf(cpxObjectKind kind) {
    return CPX_SERIES_SHAPE + (uint64_t)kind - CPX_OBJECT_CONSTRAINT;
}

static uint64_t featureId(const cpxWorld *world, cpxObject object) {
    CPX_EACH_FEATURE(world, serialOf) {
        if (feature->klass->kind != object.kind) continue;
        const uint64_t serial = feature->klass->serialOf(feature, object);
        return serial ? serial * CPX_ID_SERIES + seriesOf(object.kind) : 0;
    }
    return 0;
}

uint64_t cpxWorldGetObjectId(cpxWorld *world, cpxObject object) {
    if (cpxWorldIsClosed(world, __func__)) return 0;
    void *const members[] = {
        NULL, object.body, object.shape, object.constraint, object.conveyor, &object.timer};
    if ((unsigned)object.kind > CPX_OBJECT_TIMER || !members[object.kind]) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__,
                "the object has no kind, or that member is NULL; pass one like "
                "(cpxObject){CPX_OBJECT_BODY, .body = body}");
        return 0;
    }
    if (object.kind > CPX_OBJECT_CONSTRAINT) return featureId(world, object);
    const cpSpace *space = cpxObjectSpace(object.kind, members[object.kind]);
    if (space && space != world->space)
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "the object is in another space; ask its own world");
    if (space != world->space) return 0;
    const uint64_t id = cpxWatchGetId(world->watch, object.kind, members[object.kind]);
    if (!id) cpxFailMemory(__func__);
    return id;
}

cpxObject cpxWorldFindObject(cpxWorld *world, uint64_t id) {
    cpxObject object = {0};
    if (cpxWorldIsClosed(world, __func__)) return object;
    CPX_EACH_FEATURE(world, find) {
        if (seriesOf(feature->klass->kind) == id % CPX_ID_SERIES)
            return feature->klass->find(feature, id / CPX_ID_SERIES);
    }
    if (!cpxWatchFindId(world->watch, id, &object)) cpxFailMemory(__func__);
    return object;
}
