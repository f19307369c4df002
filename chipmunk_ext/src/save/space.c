// The space's own row, and the order of the tables that follow it.
#include "internal.h"

CPX_COVERS(cpxSpaceSettings, 11);

enum { MOST_ITERATIONS = 1000 };

typedef struct Row {
    cpSpace space;
    uint64_t staticBody, shapeCount;
    cpxSerials serials;
    cpxReference userData;
} Row;

#define ROW Row
static const cpxColumn columns[] = {
    CPX_FLOATS("gravity", space.gravity, CPX_FINITE),
    CPX_FLOATS("damping", space.damping, CPX_AMOUNT),
    CPX_UNSIGNED("iterations", space.iterations, 1, MOST_ITERATIONS),
    CPX_FLOATS("idleSpeedThreshold", space.idleSpeedThreshold, CPX_NOT_NAN),
    CPX_FLOATS("sleepTimeThreshold", space.sleepTimeThreshold, CPX_NOT_NAN),
    CPX_FLOATS("collisionSlop", space.collisionSlop, CPX_NOT_NAN),
    CPX_FLOATS("collisionBias", space.collisionBias, CPX_AMOUNT),
    CPX_UNSIGNED("collisionPersistence", space.collisionPersistence, 0, UINT32_MAX),
    CPX_FLOATS("currentTimeStep", space.curr_dt, CPX_AMOUNT),
    CPX_REFERENCE("userData", userData),
    CPX_UNSIGNED("staticBody", staticBody, 1, CPX_MOST_ID),
    CPX_UNSIGNED("movingBodiesAdded", serials.last[CPX_LIST_AWAKE], 0, CPX_MOST_ID / 100),
    CPX_UNSIGNED("staticBodiesAdded", serials.last[CPX_LIST_STATIC], 0, CPX_MOST_ID / 100),
    CPX_UNSIGNED("constraintsAdded", serials.last[CPX_LIST_JOINTS], 0, CPX_MOST_ID / 100),
    CPX_UNSIGNED("shapesAdded", shapeCount, CPX_ANYTHING),
};
static const cpxSchema schema = CPX_SCHEMA("space", 0, columns);

void cpxSaveSpace(cpxSaving *saving) {
    cpSpace *space = saving->tracker->space;
    const Row row = {*space, cpxMentionObject(saving, CPX_OBJECT_BODY, space->staticBody),
                     space->shapeIDCounter, saving->tracker->serials,
                     cpxReferToData(saving, space->userData)};
    cpxPutOnlyRow(&saving->writer, &schema, &row);
    if (!cpxIsStatic(space->staticBody))
        cpxRefuseRow(&saving->writer.rows, &row, "its static body is not static");
    cpxSaveBodies(saving, false);
    cpxSaveShapes(saving, false);
    cpxSaveJoints(saving, false);
    cpxSaveContacts(saving);
    if (saving->writer.rows.status != CPX_OK) return;
    cpxMentionTheRest(saving);
    cpxSaveBodies(saving, true);
    cpxSaveShapes(saving, true);
    cpxSaveJoints(saving, true);
}

void cpxReadSpaceRow(cpxLoading *loading) {
    cpxStagedSpace *staged = loading->staged;
    Row row;
    if (!cpxTakeOnlyRow(&loading->reader, &schema, &row)) return;
    memcpy(&staged->space, &row.space, sizeof row.space);
    staged->space.shapeIDCounter = (cpHashValue)row.shapeCount;
    staged->serials = row.serials;
    staged->staticBodyId = row.staticBody;
    cpxFixLater(loading, row.userData, &loading->tracker->space->userData);
}
