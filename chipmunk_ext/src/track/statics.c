// Finding edits to static shapes, of which a level may have thousands.
//
// Once a static shape matches its image, the ledger stops comparing it and it is filed here, with a
// copy of just those fields whose change takes effect without a reindex. What happens next depends
// on the game:
//
//   has redirect.h   Its setters announce each edit, so a frame checks nothing. The copies are
//                    compared before each seek or restore, in case one of its files lacks the
//                    header.
//   has not          The copies are compared in every frame.
//   has sealed it    The shape is not filed, and never compared.
//
// Each frame also compares a few shapes whole, in turn. If that or a seek finds an edit late, the
// tracker falls back on a surer way for good.
#include "internal.h"

/// From `sensor` to the end of `filter`, with the padding, so that it is compared as one run.
#define SURFACE                                                                         \
    {                                                                                   \
        offsetof(cpShape, sensor), offsetof(cpShape, next) - offsetof(cpShape, sensor), \
            CPX_FIELD_LOCAL                                                             \
    }

static const cpxField circleFields[] = {SURFACE, CPX_FIELD(cpCircleShape, r, FLOATS)};
static const cpxField polygonFields[] = {SURFACE, CPX_FIELD(cpPolyShape, r, FLOATS)};
static const cpxField segmentFields[] = {SURFACE, CPX_FIELD(cpSegmentShape, r, FLOATS),
                                         CPX_FIELD(cpSegmentShape, a_tangent, FLOATS),
                                         CPX_FIELD(cpSegmentShape, b_tangent, FLOATS)};

CPX_INLINE cpxFields fieldsOf(cpShapeType type) {
    if (type == CP_CIRCLE_SHAPE) return CPX_FIELDS(circleFields);
    return type == CP_SEGMENT_SHAPE ? CPX_FIELDS(segmentFields) : CPX_FIELDS(polygonFields);
}

/// A row is a shape's address and then those fields. Each type of shape has an array of them.
CPX_INLINE size_t rowSize(cpShapeType type) {
    return sizeof(void *) + cpxFieldsSize(fieldsOf(type));
}

CPX_INLINE const cpShape *shapeIn(const uint8_t *row) {
    const void *shape;
    memcpy(&shape, row, sizeof shape);
    return shape;
}

bool cpxFileStatic(cpxTracked *shape) {
    if (shape->tracker->comparesStaticsWhole) return false;
    const void *object = shape->entry.object;
    const cpShapeType type = ((const cpShape *)object)->klass->type;
    cpxBytes *rows = &shape->tracker->statics[type];
    if (!shape->as.shape.row) {
        if (!cpxBytesRoom(rows, rowSize(type))) return false;
        shape->as.shape.row = 1 + rows->count;
        rows->count += rowSize(type);
    }
    uint8_t *out = rows->items + shape->as.shape.row - 1;
    CPX_PUT(out, object);
    cpxSaveFields(fieldsOf(type), object, out);
    return true;
}

void cpxWithdrawStatic(cpxTracked *shape) {
    if (!shape->as.shape.row) return;
    cpxTracker *tracker = shape->tracker;
    const cpShapeType type = ((const cpShape *)shape->entry.object)->klass->type;
    cpxBytes *rows = &tracker->statics[type];
    uint8_t *hole = rows->items + shape->as.shape.row - 1;
    CPX_ASSERT(shapeIn(hole) == shape->entry.object);
    rows->count -= rowSize(type);
    memmove(hole, rows->items + rows->count, rowSize(type));
    cpxTrackerFind(tracker, shapeIn(hole))->as.shape.row = shape->as.shape.row;
    shape->as.shape.row = 0;
    cpxLedgerMarkDirty(tracker->ledger, &shape->entry);
}

/// A shape differs from its copy or its image. If nothing announced that in a game that announces
/// its edits, there is no telling which frames are wrong.
static void noteDifference(cpxTracked *shape) {
    cpxTracker *tracker = shape->tracker;
    if (shape->entry.dirtySlot) return;
    if (tracker->trustsSetters) cpxEndFramesWith(shape, CPX_LOSS_STATIC_EDIT);
    tracker->trustsSetters = false;
    cpxLedgerMarkDirty(tracker->ledger, &shape->entry);
}

CPX_INLINE void compareRows(cpxTracker *tracker, cpShapeType type) {
    // The shapes are scattered, and waiting for them is most of the cost.
    enum { AHEAD = 16 };
    const cpxFields fields = fieldsOf(type);
    const uint8_t *rows = tracker->statics[type].items;
    const size_t size = rowSize(type), end = tracker->statics[type].count;
    for (size_t at = 0; at < end; at += size) {
        if (at + AHEAD * size < end) {
            const uint8_t *later = (const uint8_t *)shapeIn(rows + at + AHEAD * size);
            CPX_UNROLLED
            for (size_t i = 0; i < fields.count; i++) CPX_PREFETCH(later + fields.items[i].offset);
            CPX_PREFETCH(later + offsetof(cpShape, filter.mask));
        }
        const uint8_t *copy = rows + at + sizeof(void *);
        if (cpxFieldsDiffer(fields, shapeIn(rows + at), &copy))
            noteDifference(cpxTrackerFind(tracker, shapeIn(rows + at)));
    }
}

static void compareAllRows(cpxTracker *tracker) {
    compareRows(tracker, CP_CIRCLE_SHAPE);
    compareRows(tracker, CP_SEGMENT_SHAPE);
    compareRows(tracker, CP_POLY_SHAPE);
}

static void withdrawAll(cpxTracker *tracker) {
    for (int type = 0; type < CP_NUM_SHAPES; type++) {
        const cpxBytes *rows = &tracker->statics[type];
        while (rows->count) cpxWithdrawStatic(cpxTrackerFind(tracker, shapeIn(rows->items)));
    }
}

/// Finds a mass or an outline that was changed with no reindex, which the copies do not show.
static void compareFewWhole(cpxTracker *tracker, cpShapeType type) {
    enum { FEW = 4 };
    const cpxBytes *rows = &tracker->statics[type];
    const size_t size = rowSize(type);
    size_t *at = &tracker->nextWhole[type];
    for (size_t i = 0; i < FEW && i * size < rows->count; i++, *at += size) {
        if (*at >= rows->count) *at = 0;
        const cpShape *shape = shapeIn(rows->items + *at);
        cpxTracked *tracked = cpxTrackerFind(tracker, shape);
        if (tracked->entry.dirtySlot ||
            !cpxShapeDiffers(shape, cpxShapeFieldsIn(tracked->entry.image)))
            continue;
        tracker->comparesStaticsWhole = !tracker->trustsSetters;
        noteDifference(tracked);
        if (tracker->comparesStaticsWhole) withdrawAll(tracker);
    }
}

void cpxTrackerCheckStatics(cpxTracker *tracker) {
    const bool trustedSetters = tracker->trustsSetters;
    if (!trustedSetters) compareAllRows(tracker);
    for (int type = 0; type < CP_NUM_SHAPES; type++) compareFewWhole(tracker, (cpShapeType)type);
    // Other unheard edits belong with the one that has just ended the frames.
    if (trustedSetters && !tracker->trustsSetters) compareAllRows(tracker);
}

void cpxTrackerFindUnheardEdits(cpxTracker *tracker) {
    if (tracker->trustsSetters) compareAllRows(tracker);
}

void cpxTrackerSeal(cpxTracked *body) {
    const cpBody *object = body->entry.object;
    body->isSealed = true;
    CP_BODY_FOREACH_SHAPE(object, shape) {
        cpxTracked *tracked = cpxTrackerFind(body->tracker, shape);
        if (tracked && tracked->isIndexed) cpxWithdrawStatic(tracked);
    }
}

cpxTracked *cpxTrackerFindBrokenSeal(cpxTracker *tracker) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || tracked->entry.dirtySlot || tracked->entry.imagePlace == CPX_PLACE_NONE)
            continue;
        const cpxTracked *body =
            tracked->isIndexed
                ? cpxTrackerFind(tracker, ((const cpShape *)tracked->entry.object)->body)
                : tracked;
        if (body && body->isSealed && tracked->entry.klass->compare(&tracked->entry) == CPX_CHANGED)
            return tracked;
    }
    return NULL;
}
