// Bodies in a save. The order of the rows is that of the space's lists.
#include "../history/history.h"
#include "internal.h"

// Inverses, and half of the transform, are worked out again.
CPX_COVERS(cpxBodyLinks, 1);
CPX_COVERS(cpxBodyProperties, 8);
CPX_COVERS(cpxBodyVelocity, 2);
CPX_COVERS(cpxBodyMotion, 10);

typedef enum BodyType { DYNAMIC, KINEMATIC, STATIC } BodyType;
static const char *const bodyTypeWords[] = {"dynamic", "kinematic", "static", NULL};

/// By cpxRegistration. A body is "automatic" unless the game has had a say.
static const char *const registrationWords[] = {[CPX_UNDECIDED] = "automatic",
                                                [CPX_REGISTERED] = "registered",
                                                [CPX_UNREGISTERED] = "unregistered",
                                                NULL};

typedef struct BodyRow {
    cpBody body;
    uint64_t id, group; ///< The latter is the first of those that it sleeps with, or 0.
    BodyType type;
    cpVect position, rotation;
    cpxReference userData;
    cpxSlice velocityFunc, positionFunc;
    cpxNumbers joints;
    bool isImmune, isSealed, isHashedWhenOut;
    cpxRegistration registration;
} BodyRow;

#define ROW BodyRow
static const cpxColumn bodyColumns[] = {
    CPX_UNSIGNED("id", id, CPX_ID),
    CPX_CHOICE("type", type, bodyTypeWords),
    CPX_FLOATS("mass", body.m, CPX_AMOUNT_OR_INFINITY),
    CPX_FLOATS("moment", body.i, CPX_AMOUNT_OR_INFINITY),
    CPX_FLOATS("centerOfGravity", body.cog, CPX_FINITE),
    CPX_FLOATS("position", position, CPX_FINITE),
    CPX_FLOATS("center", body.p, CPX_FINITE),
    CPX_FLOATS("angle", body.a, CPX_FINITE),
    CPX_FLOATS("rotation", rotation, -2, 2),
    CPX_FLOATS("velocity", body.v, CPX_FINITE),
    CPX_FLOATS("angularVelocity", body.w, CPX_FINITE),
    CPX_FLOATS("force", body.f, CPX_FINITE),
    CPX_FLOATS("torque", body.t, CPX_FINITE),
    CPX_FLOATS("biasVelocity", body.v_bias, CPX_FINITE),
    CPX_FLOATS("biasAngularVelocity", body.w_bias, CPX_FINITE),
    CPX_FLOATS("idleTime", body.sleeping.idleTime, CPX_AMOUNT),
    CPX_UNSIGNED("sleepsWith", group, CPX_ID),
    CPX_NUMBER_LIST("constraints", joints),
    CPX_REFERENCE("userData", userData),
    CPX_TEXT("velocityFunc", velocityFunc),
    CPX_TEXT("positionFunc", positionFunc),
    CPX_UNSIGNED("sealed", isSealed, CPX_FLAG),
    CPX_UNSIGNED("hashedWhenLoose", isHashedWhenOut, CPX_FLAG),
    CPX_UNSIGNED("immune", isImmune, CPX_FLAG),
    CPX_CHOICE("registration", registration, registrationWords),
};
static const cpxSchema bodySchemas[] = {CPX_SCHEMA("body", 1, bodyColumns),
                                        CPX_SCHEMA("loose body", 1, bodyColumns)};
#undef ROW

bool cpxIsSolvable(const cpBody *body) {
    return body->m >= 1 / CPX_MOST_VALUE && body->i >= 1 / CPX_MOST_VALUE;
}

static bool checkBodyRow(cpxRows *rows, const BodyRow *row, bool loose) {
    const cpBody *body = &row->body;
    if (row->type == DYNAMIC ? body->m > CPX_MOST_VALUE : cpxIsDynamic(body))
        return cpxRefuseRow(rows, row, "it is %s, but its mass is %g", bodyTypeWords[row->type],
                            (double)body->m);
    if (!loose && !cpxIsSolvable(body))
        return cpxRefuseRow(rows, row,
                            "its mass is %g and its moment %g, and both must be positive",
                            (double)body->m, (double)body->i);
    if (fabs(cpvlengthsq(row->rotation) - 1) > 1e-3 && isfinite(body->a))
        return cpxRefuseRow(rows, row, "its rotation is not a unit vector");
    if (row->group && (loose || row->type != DYNAMIC))
        return cpxRefuseRow(rows, row, "it sleeps, but is not a dynamic body in the space");
    return true;
}

/// The signs of these zeros are the tracker's tags, which no file has any say in.
static void untag(cpBody *body) {
    if (body->v_bias.x == 0) body->v_bias.x = 0;
    if (body->v_bias.y == 0) body->v_bias.y = 0;
    if (body->w_bias == 0) body->w_bias = 0;
}

static cpxNumbers listJoints(cpxSaving *saving, cpBody *body) {
    saving->numbers.count = 0;
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        if (joint->space == saving->tracker->space &&
            !CPX_PUSH(saving->numbers, cpxMentionObject(saving, CPX_OBJECT_CONSTRAINT, joint)))
            cpxRowsOutOfMemory(&saving->writer.rows);
    }
    return (cpxNumbers){saving->numbers.items, saving->numbers.count};
}

/// Being registered is left unsaid while it is the default, so a history changes no byte.
static cpxRegistration registrationOf(const cpxWorld *world, const cpxTracked *tracked) {
    if (!tracked || tracked->isPart) return CPX_UNDECIDED;
    if (!world->history) return (cpxRegistration)tracked->registration;
    if (!cpxHistoryIsBodyRegistered(world->history, tracked->entry.object)) return CPX_UNREGISTERED;
    return world->history->autoRegisters ? CPX_UNDECIDED : CPX_REGISTERED;
}

static void saveBody(cpxSaving *saving, cpBody *body, bool loose) {
    const cpxChipmunk *chipmunk = &saving->tracker->physics.chipmunk;
    const cpxTracked *tracked = cpxTrackerFind(saving->tracker, body);
    BodyRow row = {.body = *body,
                   .id = cpxMentionObject(saving, CPX_OBJECT_BODY, body),
                   .group = cpxMentionObject(saving, CPX_OBJECT_BODY, body->sleeping.root),
                   .type = cpxIsStatic(body)    ? STATIC
                           : cpxIsDynamic(body) ? DYNAMIC
                                                : KINEMATIC,
                   .position = {body->transform.tx, body->transform.ty},
                   .rotation = {body->transform.a, body->transform.b},
                   .joints = listJoints(saving, body),
                   .isSealed = tracked && tracked->isSealed,
                   .isHashedWhenOut = cpxIsHashedWhenOut(saving->tracker, body),
                   .isImmune = tracked && tracked->entry.immuneSlot,
                   .registration = registrationOf(saving->world, tracked)};
    row.userData = cpxReferToData(saving, body->userData);
    untag(&row.body);
    if (row.type != DYNAMIC) row.body.sleeping.idleTime = 0;
    if (!cpxHasStockVelocity(chipmunk, body))
        row.velocityFunc =
            cpxNameOfFunc(saving, &row, (cpxAnyFunc)body->velocity_func, CPX_ROLE_VELOCITY);
    if (!cpxHasStockPosition(chipmunk, body) && !(tracked && tracked->isPart))
        row.positionFunc =
            cpxNameOfFunc(saving, &row, (cpxAnyFunc)body->position_func, CPX_ROLE_POSITION);
    cpxPutRow(&saving->writer, &row);
    checkBodyRow(&saving->writer.rows, &row, loose);
}

/// cpBodySetType wakes no body that it makes static or kinematic, which so stays in its group. If
/// it is made dynamic again it wakes, and Chipmunk lists it twice. `slot` is its place among the
/// awake.
static void checkListing(cpxSaving *saving, cpBody *body, int slot) {
    const cpArray *awake = saving->tracker->space->dynamicBodies;
    const cpxTracked *tracked = slot >= 0 ? cpxTrackerFind(saving->tracker, body) : NULL;
    const int seenAt = tracked ? tracked->slot : -1;
    const bool isTwice =
        seenAt != slot && seenAt >= 0 && seenAt < awake->num && awake->arr[seenAt] == body;
    if (isTwice || (body->sleeping.root && !cpxIsDynamic(body)))
        cpxRowsFail(&saving->writer.rows, CPX_ERROR_RANGE,
                    &(BodyRow){.id = cpxMentionObject(saving, CPX_OBJECT_BODY, body)},
                    "its type was changed while it slept, which spoils Chipmunk's lists; call "
                    "cpBodyActivate before cpBodySetType");
}

void cpxSaveBodies(cpxSaving *saving, bool loose) {
    const cpSpace *space = saving->tracker->space;
    cpxBeginTable(&saving->writer, &bodySchemas[loose]);
    for (size_t i = 0; loose && i < saving->mentions.count; i++) {
        if (saving->mentions.items[i].kind == CPX_OBJECT_BODY)
            saveBody(saving, saving->mentions.items[i].object, true);
    }
    if (!loose) saveBody(saving, space->staticBody, false);
    const cpArray *const lists[] = {space->staticBodies, space->dynamicBodies,
                                    space->sleepingComponents};
    for (size_t list = 0; !loose && list < sizeof lists / sizeof *lists; list++) {
        for (int i = 0; i < lists[list]->num; i++) {
            CP_BODY_FOREACH_COMPONENT((cpBody *)lists[list]->arr[i], body) {
                checkListing(saving, body, lists[list] == space->dynamicBodies ? i : -1);
                if (body != space->staticBody) saveBody(saving, body, false);
            }
        }
    }
    cpxEndTable(&saving->writer);
}

/// The body that the row is of: a belt's part, the space's static body or a new one.
static cpxLoadedObject *arrive(cpxLoading *loading, const BodyRow *row, bool loose) {
    cpxRows *rows = &loading->reader.rows;
    cpxLoadedObject *arrival = cpxFindLoadedObject(loading, row->id, CPX_OBJECT_BODY);
    const bool isStaticBody = row->id == loading->staged->staticBodyId;
    if (!arrival || arrival->hasRow || isStaticBody) {
        arrival = cpxAddLoadedObject(loading, row, row->id, CPX_OBJECT_BODY, NULL);
        if (!arrival) return NULL;
        arrival->object = isStaticBody ? loading->tracker->space->staticBody : cpBodyAlloc();
        if (!arrival->object) cpxRowsOutOfMemory(rows);
    }
    arrival->hasRow = true;
    if (arrival->isLoose != loose) cpxRefuseRow(rows, row, "its id is of another series");
    if (isStaticBody ? loose || row->type != STATIC : arrival->isPart && row->type == DYNAMIC)
        cpxRefuseRow(rows, row, "it cannot be %s", loose ? "loose" : bodyTypeWords[row->type]);
    return rows->status == CPX_OK && arrival->object ? arrival : NULL;
}

static void fillBody(cpxLoading *loading, const BodyRow *row, const cpxLoadedObject *arrival,
                     cpBody *body) {
    const cpxChipmunk *chipmunk = &loading->tracker->physics.chipmunk;
    const cpBodyPositionFunc ownMove = body->position_func;
    const cpVect rotation = row->rotation;
    *body = row->body;
    untag(body);
    body->m_inv = body->m == 0 ? (cpFloat)INFINITY : 1 / body->m;
    body->i_inv = body->i == 0 ? (cpFloat)INFINITY : 1 / body->i;
    body->transform = cpTransformNew(rotation.x, rotation.y, -rotation.y, rotation.x,
                                     row->position.x, row->position.y);
    if (row->type != DYNAMIC) body->sleeping.idleTime = row->type == STATIC ? (cpFloat)INFINITY : 0;
    body->velocity_func = (cpBodyVelocityFunc)cpxFuncOfName(
        loading, row, row->velocityFunc, CPX_ROLE_VELOCITY, (cpxAnyFunc)chipmunk->updateVelocity);
    body->position_func =
        arrival->isPart
            ? ownMove
            : (cpBodyPositionFunc)cpxFuncOfName(loading, row, row->positionFunc, CPX_ROLE_POSITION,
                                                (cpxAnyFunc)chipmunk->updatePosition);
    cpxFixLater(loading, row->userData, &((cpBody *)arrival->object)->userData);
}

void cpxFillBody(cpBody *body, const cpBody *staged) {
    const cpBody former = *body;
    *body = *staged;
    body->shapeList = former.shapeList;
    body->arbiterList = former.arbiterList;
    cpxPrependJoints(body, former.constraintList);
}

/// A sleeping group's rows follow one another. `above` is the body of the row above.
static void joinGroup(cpxLoading *loading, const BodyRow *row, cpBody *body, cpBody *above) {
    const cpxLoadedObject *root = cpxFindLoadedObject(loading, row->group, CPX_OBJECT_BODY);
    if (row->group == row->id) {
        body->sleeping.root = body;
        loading->staged->groupCount++;
    } else if (root && root->object && above && above->sleeping.root == root->object) {
        body->sleeping.root = root->object;
        above->sleeping.next = body;
    } else {
        cpxRefuseRow(&loading->reader.rows, row,
                     "it does not follow the group that it sleeps with");
    }
}

void cpxReadBodyRows(cpxLoading *loading, bool loose) {
    cpxReader *reader = &loading->reader;
    cpxBeginReading(reader, &bodySchemas[loose]);
    cpBody *above = NULL;
    for (BodyRow row; cpxTakeRow(reader, &row) && checkBodyRow(&reader->rows, &row, loose);) {
        cpxLoadedObject *arrival = arrive(loading, &row, loose);
        if (!arrival) continue;
        cpBody *body = cpxStagedBody(loading, arrival->object);
        fillBody(loading, &row, arrival, body);
        if (row.group) joinGroup(loading, &row, body, above);
        above = body;
        arrival->isSealed = row.isSealed;
        arrival->isImmune = row.isImmune;
        arrival->isHashedWhenOut = row.isHashedWhenOut;
        arrival->registration = (uint8_t)row.registration;
        arrival->firstJoint = loading->jointIds.count;
        arrival->jointCount = row.joints.count;
        bool hasRoom =
            CPX_PUSH(loading->staged->bodies, (size_t)(arrival - loading->arrivals.items));
        for (size_t i = 0; i < row.joints.count; i++)
            hasRoom &= CPX_PUSH(loading->jointIds, row.joints.items[i]);
        if (!hasRoom) cpxRowsOutOfMemory(&reader->rows);
    }
}
