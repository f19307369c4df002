// Objects' ids, by which saves, hashes and other processes name them. The tracker numbers
// Chipmunk's objects, and belts and timers have serial numbers of their own.
#include "../conveyor/belts.h"
#include "../world/timers.h"
#include "save.h"

static uint64_t idOf(uint64_t serial, uint64_t series) {
    return serial ? serial * CPX_ID_SERIES + series : 0;
}

uint64_t cpxWorldGetObjectId(cpxWorld *world, cpxObject object) {
    if (cpxRefuseClosedWorld(world, __func__)) return 0;
    void *const members[] = {
        NULL, object.body, object.shape, object.constraint, object.conveyor, &object.timer};
    if ((unsigned)object.kind > CPX_OBJECT_TIMER || !members[object.kind]) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__,
                "the object has no kind, or that member is NULL; pass one like "
                "(cpxObject){CPX_OBJECT_BODY, .body = body}");
        return 0;
    }
    if (object.kind == CPX_OBJECT_CONVEYOR)
        return idOf(cpxBeltsSerialOf(world->belts, object.conveyor), CPX_SERIES_CONVEYOR);
    if (object.kind == CPX_OBJECT_TIMER)
        return idOf(cpxTimersFind(world->timers, object.timer.id).timer.id, CPX_SERIES_TIMER);
    const cpSpace *space = cpxObjectSpace(object.kind, members[object.kind]);
    if (space && space != world->space)
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "the object is in another space; ask its own world");
    if (space != world->space) return 0;
    const uint64_t id = cpxTrackerGetId(world->tracker, object.kind, members[object.kind]);
    if (!id) cpxFailMemory(__func__);
    return id;
}

cpxObject cpxWorldFindObject(cpxWorld *world, uint64_t id) {
    cpxObject object = {0};
    if (cpxRefuseClosedWorld(world, __func__)) return object;
    const uint64_t series = id % CPX_ID_SERIES, serial = id / CPX_ID_SERIES;
    if (series == CPX_SERIES_CONVEYOR) return cpxBeltsFind(world->belts, serial);
    if (series == CPX_SERIES_TIMER) return cpxTimersFind(world->timers, serial);
    if (!cpxTrackerFindId(world->tracker, id, &object)) cpxFailMemory(__func__);
    return object;
}
