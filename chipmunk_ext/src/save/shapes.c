// Shapes in a save, in order of id. The order of each body's list follows from that.
#include "internal.h"

CPX_COVERS(cpxShapeSurface, 8);
CPX_COVERS(cpxShapeSubstance, 4);
CPX_COVERS(cpxCircleGeometry, 2);
CPX_COVERS(cpxSegmentGeometry, 6);
CPX_COVERS(cpxPolygonGeometry, 2);
CPX_COVERS(cpxPolygonFace, 2);

enum { MOST_VERTICES = 4096 };

static const char *const shapeTypeWords[] = {[CP_CIRCLE_SHAPE] = "circle",
                                             [CP_SEGMENT_SHAPE] = "segment",
                                             [CP_POLY_SHAPE] = "polygon",
                                             NULL};

typedef struct ShapeRow {
    cpShape shape;
    uint64_t id, body;
    uint32_t lap; ///< How often the space's 32 bits of ids had come round.
    cpShapeType type;
    cpFloat radius;
    cpxFloats points, normals, tangents;
    cpxReference userData, collisionType, group;
    bool isHashedWhenOut;
} ShapeRow;

#define ROW ShapeRow
static const cpxColumn shapeColumns[] = {
    CPX_UNSIGNED("id", id, CPX_ID),
    CPX_UNSIGNED("body", body, CPX_ID),
    CPX_CHOICE("type", type, shapeTypeWords),
    CPX_FLOATS("radius", radius, CPX_AMOUNT),
    CPX_FLOAT_LIST("points", points, CPX_FINITE),
    CPX_FLOAT_LIST("normals", normals, -2, 2),
    CPX_FLOAT_LIST("tangents", tangents, CPX_FINITE),
    CPX_FLOATS("elasticity", shape.e, CPX_AMOUNT),
    CPX_FLOATS("friction", shape.u, CPX_AMOUNT_OR_INFINITY),
    CPX_FLOATS("surfaceVelocity", shape.surfaceV, CPX_FINITE),
    CPX_UNSIGNED("sensor", shape.sensor, 0, UINT8_MAX),
    CPX_REFERENCE("collisionType", collisionType),
    CPX_REFERENCE("group", group),
    CPX_UNSIGNED("categories", shape.filter.categories, 0, UINT32_MAX),
    CPX_UNSIGNED("mask", shape.filter.mask, 0, UINT32_MAX),
    CPX_FLOATS("mass", shape.massInfo.m, CPX_AMOUNT),
    // Chipmunk gives a flat polygon NaN for these.
    CPX_FLOATS("unitMoment", shape.massInfo.i, CPX_ANYTHING),
    CPX_FLOATS("centroid", shape.massInfo.cog, CPX_ANYTHING),
    CPX_FLOATS("area", shape.massInfo.area, CPX_NOT_NAN),
    CPX_REFERENCE("userData", userData),
    CPX_UNSIGNED("lap", lap, 0, UINT32_MAX),
    CPX_UNSIGNED("hashedWhenLoose", isHashedWhenOut, CPX_FLAG),
};
static const cpxSchema shapeSchemas[] = {CPX_SCHEMA("shape", 1, shapeColumns),
                                         CPX_SCHEMA("loose shape", 1, shapeColumns)};
#undef ROW

static cpVect vectorAt(cpxFloats floats, size_t index) {
    return cpv(floats.items[2 * index], floats.items[2 * index + 1]);
}

/// What is wrong with a polygon, or NULL. Rounding to floats must not make anything so.
static const char *polygonFault(const ShapeRow *row) {
    const size_t count = row->points.count / 2;
    cpBB box = cpBBNewForCircle(vectorAt(row->points, 0), 0);
    for (size_t i = 1; i < count; i++) box = cpBBExpand(box, vectorAt(row->points, i));
    const double slack = 1e-5 * cpfmax(cpfmax(-box.l, box.r), cpfmax(-box.b, box.t));
    cpVect from = vectorAt(row->points, count - 1);
    cpVect before = cpvsub(from, vectorAt(row->points, count > 1 ? count - 2 : 0));
    double perimeter = 0, lengthBefore = cpvlength(before);
    const char *fault = NULL;
    for (size_t i = 0; i < count; i++) {
        const cpVect to = vectorAt(row->points, i), edge = cpvsub(to, from);
        const double length = cpvlength(edge);
        if (cpvcross(before, edge) < -slack * (length + lengthBefore))
            return "it is concave, or wound clockwise";
        const cpVect outwards = cpvmult(vectorAt(row->normals, i), (cpFloat)length);
        if (cpvdist(outwards, cpvrperp(edge)) > 1e-3 * length + slack)
            fault = "its normals are not those of its edges";
        perimeter += length;
        from = to, before = edge, lengthBefore = length;
    }
    // One that always turns left is still not convex if it goes round twice.
    return perimeter > 2.001 * (box.r - box.l + box.t - box.b) ? "it crosses itself" : fault;
}

static bool checkShapeRow(cpxRows *rows, const ShapeRow *row) {
    const size_t points = row->points.count, normals = row->normals.count;
    const bool isWhole[] = {[CP_CIRCLE_SHAPE] = points == 2,
                            [CP_SEGMENT_SHAPE] =
                                points == 4 && normals == 2 && row->tangents.count % 4 == 0,
                            [CP_POLY_SHAPE] = points > 0 && points % 2 == 0 &&
                                              points <= 2 * MOST_VERTICES && normals == points};
    if (!isWhole[row->type])
        return cpxRefuseRow(rows, row, "it is a %s with %g points and %g normals",
                            shapeTypeWords[row->type], (double)points / 2, (double)normals / 2);
    const char *fault = row->type == CP_POLY_SHAPE ? polygonFault(row) : NULL;
    const struct cpShapeMassInfo *mass = &row->shape.massInfo;
    if (mass->m > 0 && !(mass->i >= 0 && fabs(mass->cog.x) + fabs(mass->cog.y) <= CPX_MOST_VALUE))
        fault = "it has mass, but no centroid or moment";
    return !fault || cpxRefuseRow(rows, row, "%s", fault);
}

static cpxFloats appendVectors(cpxSaving *saving, const cpVect *first, size_t count,
                               size_t stride) {
    const cpxFloats floats = {saving->floats.items + saving->floats.count, 2 * count};
    for (size_t i = 0; i < count; i++) {
        const cpVect *vector = (const void *)((const uint8_t *)first + i * stride);
        CPX_APPEND(saving->floats, vector->x);
        CPX_APPEND(saving->floats, vector->y);
    }
    return floats;
}

static bool describeGeometry(cpxSaving *saving, const cpShape *shape, ShapeRow *row) {
    const cpPolyShape *polygon = (const cpPolyShape *)shape;
    const size_t count = row->type == CP_POLY_SHAPE ? (size_t)polygon->count : 3;
    saving->floats.count = 0;
    if (!CPX_RESERVE(saving->floats, 4 * count + 1))
        return cpxRowsOutOfMemory(&saving->writer.rows);
    if (row->type == CP_CIRCLE_SHAPE) {
        const cpCircleShape *circle = (const cpCircleShape *)shape;
        row->radius = circle->r;
        row->points = appendVectors(saving, &circle->c, 1, 0);
    } else if (row->type == CP_SEGMENT_SHAPE) {
        const cpSegmentShape *segment = (const cpSegmentShape *)shape;
        const cpVect ends[] = {segment->a, segment->b}, none[] = {cpvzero, cpvzero};
        const cpVect tangents[] = {segment->a_tangent, segment->b_tangent};
        row->radius = segment->r;
        row->points = appendVectors(saving, ends, 2, sizeof *ends);
        row->normals = appendVectors(saving, &segment->n, 1, 0);
        if (CPX_DIFFER(tangents, none))
            row->tangents = appendVectors(saving, tangents, 2, sizeof *tangents);
    } else {
        const struct cpSplittingPlane *faces = cpxLocalFaces(polygon);
        row->radius = polygon->r;
        row->points = appendVectors(saving, &faces->v0, count, sizeof *faces);
        row->normals = appendVectors(saving, &faces->n, count, sizeof *faces);
    }
    return true;
}

static void saveShape(cpxSaving *saving, cpShape *shape, bool loose) {
    cpxRows *rows = &saving->writer.rows;
    ShapeRow row = {.shape = *shape,
                    .id = loose ? cpxMentionObject(saving, CPX_OBJECT_SHAPE, shape)
                                : cpxShapeId(shape),
                    .body = cpxMentionObject(saving, CPX_OBJECT_BODY, shape->body),
                    .lap = loose ? 0 : (uint32_t)((uint64_t)shape->hashid >> 32),
                    .type = shape->klass->type};
    if (!cpxIsStockShape(&saving->tracker->physics.chipmunk, shape)) {
        cpxRowsFail(rows, CPX_ERROR_UNSUPPORTED, &row,
                    "it is of a custom class; use one of Chipmunk's own");
        return;
    }
    const cpxTracked *body = cpxTrackerFind(saving->tracker, shape->body);
    if (shape->body && !row.body)
        cpxRefuseRow(rows, &row, "its body has been destroyed, or is in another space");
    if (body && body->isPart && (loose || !cpxTrackerFind(saving->tracker, shape)->isPart))
        cpxRefuseRow(rows, &row, "its body is a belt's part");
    if (rows->status != CPX_OK) return;
    if (!loose && !cpxIsSolvable(shape->body)) cpxRefuseRow(rows, &row, "its body has no mass");
    row.userData = cpxReferToData(saving, shape->userData);
    row.collisionType = cpxReferToLabel(saving, (uintptr_t)shape->type);
    row.group = cpxReferToLabel(saving, (uintptr_t)shape->filter.group);
    if (!describeGeometry(saving, shape, &row)) return;
    row.isHashedWhenOut = cpxIsHashedWhenOut(saving->tracker, shape);
    cpxPutRow(&saving->writer, &row);
    checkShapeRow(rows, &row);
}

void cpxSaveShapes(cpxSaving *saving, bool loose) {
    const cpxBroadphase *phase = saving->tracker->physics.phase;
    cpxKeyedArray *sorted = &saving->sorted;
    cpxBeginTable(&saving->writer, &shapeSchemas[loose]);
    for (size_t i = 0; loose && i < saving->mentions.count; i++) {
        if (saving->mentions.items[i].kind == CPX_OBJECT_SHAPE)
            saveShape(saving, saving->mentions.items[i].object, true);
    }
    sorted->count = 0;
    for (size_t i = 0; !loose && i < phase->proxies.count; i++) {
        const cpxProxy *proxy = &phase->proxies.items[i];
        if (proxy->shape && !cpxKeyedPush(sorted, (cpxKeyed){proxy->id, {proxy->shape}}))
            cpxRowsOutOfMemory(&saving->writer.rows);
    }
    cpxSort(sorted->items, sorted->count);
    for (size_t i = 0; i < sorted->count; i++) saveShape(saving, sorted->items[i].as.item, false);
    cpxEndTable(&saving->writer);
}

static cpShape *newPolygon(const cpxChipmunk *chipmunk, const ShapeRow *row) {
    cpPolyShape *polygon = cpPolyShapeAlloc();
    if (!polygon) return NULL;
    const size_t count = row->points.count / 2;
    size_t size = 2 * count * sizeof *polygon->planes;
    polygon->planes = count > CP_POLY_SHAPE_INLINE_ALLOC ? cpxChipmunkAllocate(chipmunk, &size)
                                                         : polygon->_planes;
    if (!polygon->planes) {
        cpxChipmunkFree(polygon);
        return NULL;
    }
    polygon->count = (int)count;
    polygon->r = row->radius;
    for (size_t i = 0; i < count; i++)
        cpxLocalFaces(polygon)[i] =
            (struct cpSplittingPlane){vectorAt(row->points, i), vectorAt(row->normals, i)};
    return &polygon->shape;
}

/// With only its geometry. NULL if memory ran out.
static cpShape *newShape(const cpxChipmunk *chipmunk, const ShapeRow *row) {
    if (row->type == CP_POLY_SHAPE) return newPolygon(chipmunk, row);
    if (row->type == CP_CIRCLE_SHAPE) {
        cpCircleShape *circle = cpCircleShapeAlloc();
        if (circle) *circle = (cpCircleShape){.c = vectorAt(row->points, 0), .r = row->radius};
        return (cpShape *)circle;
    }
    cpSegmentShape *segment = cpSegmentShapeAlloc();
    if (!segment) return NULL;
    *segment = (cpSegmentShape){.a = vectorAt(row->points, 0),
                                .b = vectorAt(row->points, 1),
                                .n = vectorAt(row->normals, 0),
                                .r = row->radius};
    if (row->tangents.count) {
        segment->a_tangent = vectorAt(row->tangents, 0);
        segment->b_tangent = vectorAt(row->tangents, 1);
    }
    return &segment->shape;
}

static bool checkPlace(cpxLoading *loading, const ShapeRow *row, const cpxLoadedObject *arrival,
                       bool loose) {
    cpxRows *rows = &loading->reader.rows;
    cpxLoadedObject *body = cpxFindLoadedObject(loading, row->body, CPX_OBJECT_BODY);
    if (arrival->isLoose != loose || (!loose && row->id / CPX_ID_SERIES > UINT32_MAX))
        return cpxRefuseRow(rows, row, "its id is of another series, or too large");
    if (!body) return (loose && !row->body) || cpxRefuseRow(rows, row, "its body is missing");
    if (body->isPart != arrival->isPart ||
        (arrival->isPart && arrival->object &&
         (row->type != CP_SEGMENT_SHAPE || ((cpShape *)arrival->object)->body != body->object)))
        return cpxRefuseRow(rows, row, "it and its body are not the same part of a belt");
    body->isUsed |= !loose;
    return loose || body->isPart || cpxIsSolvable(cpxStagedBody(loading, body->object)) ||
           cpxRefuseRow(rows, row, "its body has no mass");
}

static void fillShape(cpxLoading *loading, const ShapeRow *row, cpShape *shape, bool loose) {
    const cpxLoadedObject *body = cpxFindLoadedObject(loading, row->body, CPX_OBJECT_BODY);
    *shape = row->shape;
    shape->klass = loading->tracker->physics.chipmunk.shapeClasses[row->type];
    shape->body = body ? body->object : NULL;
    if (!loose)
        shape->hashid = (cpHashValue)((uint64_t)row->lap << 32 | (row->id / CPX_ID_SERIES - 1));
    cpxFixLater(loading, row->userData, &shape->userData);
    cpxFixLater(loading, row->collisionType, &shape->type);
    cpxFixLater(loading, row->group, &shape->filter.group);
}

void cpxReadShapeRows(cpxLoading *loading, bool loose) {
    cpxReader *reader = &loading->reader;
    cpxBeginReading(reader, &shapeSchemas[loose]);
    for (ShapeRow row; cpxTakeRow(reader, &row) && checkShapeRow(&reader->rows, &row);) {
        cpxLoadedObject *arrival = cpxFindLoadedObject(loading, row.id, CPX_OBJECT_SHAPE);
        if (!arrival || arrival->hasRow)
            arrival = cpxAddLoadedObject(loading, &row, row.id, CPX_OBJECT_SHAPE, NULL);
        if (!arrival || !checkPlace(loading, &row, arrival, loose)) return;
        arrival->isHashedWhenOut = row.isHashedWhenOut;
        arrival->hasRow = true;
        if (!arrival->isPart) arrival->object = newShape(&loading->tracker->physics.chipmunk, &row);
        if (arrival->object) {
            fillShape(loading, &row, arrival->object, loose);
        } else if (!arrival->isPart) {
            cpxRowsOutOfMemory(&reader->rows);
        }
    }
}
