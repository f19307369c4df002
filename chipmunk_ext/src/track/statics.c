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

CPX_INLINE size_t copySize(cpShapeType type) {
    return cpxFieldsSize(fieldsOf(type));
}

/// The copy at `index` has changed, and so may be like or unlike its neighbours now.
static void noteLikenesses(cpxStatics *statics, size_t index, size_t size) {
    for (size_t i = index; i < index + 2 && i < statics->rows.count; i++) {
        const uint8_t *copy = statics->copies.items + i * size;
        statics->rows.items[i].isLikeLast = i > 0 && memcmp(copy - size, copy, size) == 0;
    }
}

bool cpxFileStatic(cpxTracked *shape) {
    if (shape->tracker->comparesStaticsWhole) return false;
    const cpShape *object = shape->entry.object;
    const cpShapeType type = object->klass->type;
    cpxStatics *statics = &shape->tracker->statics[type];
    const size_t size = copySize(type);
    if (!shape->as.shape.row) {
        if (!cpxBytesRoom(&statics->copies, size) ||
            !CPX_PUSH(statics->rows, (cpxStaticRow){.shape = object}))
            return false;
        statics->copies.count += size;
        shape->as.shape.row = statics->rows.count;
    }
    const size_t index = shape->as.shape.row - 1;
    cpxSaveFields(fieldsOf(type), object, statics->copies.items + index * size);
    noteLikenesses(statics, index, size);
    return true;
}

void cpxWithdrawStatic(cpxTracked *shape) {
    if (!shape->as.shape.row) return;
    cpxTracker *tracker = shape->tracker;
    const cpShapeType type = ((const cpShape *)shape->entry.object)->klass->type;
    cpxStatics *statics = &tracker->statics[type];
    const size_t index = shape->as.shape.row - 1, size = copySize(type);
    cpxStaticRow *hole = &statics->rows.items[index];
    CPX_ASSERT(hole->shape == shape->entry.object);
    *hole = statics->rows.items[--statics->rows.count];
    statics->copies.count -= size;
    memmove(statics->copies.items + index * size, statics->copies.items + statics->copies.count,
            size);
    noteLikenesses(statics, index, size);
    cpxTrackerFind(tracker, hole->shape)->as.shape.row = shape->as.shape.row;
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
    // Waiting for memory is most of the cost. So a run of tiles that are alike reads only one copy.
    enum { AHEAD = 24 };
    const cpxFields fields = fieldsOf(type);
    const cpxStaticRow *rows = tracker->statics[type].rows.items;
    const uint8_t *copies = tracker->statics[type].copies.items;
    for (size_t i = 0, first = 0, count = tracker->statics[type].rows.count; i < count; i++) {
        if (i + AHEAD < count) {
            const uint8_t *later = (const uint8_t *)rows[i + AHEAD].shape;
            CPX_UNROLLED
            for (size_t k = 0; k < fields.count; k++) CPX_PREFETCH(later + fields.items[k].offset);
            CPX_PREFETCH(later + offsetof(cpShape, filter.mask));
        }
        first = rows[i].isLikeLast ? first : i;
        const uint8_t *copy = copies + first * copySize(type);
        CPX_ASSERT(memcmp(copy, copies + i * copySize(type), copySize(type)) == 0);
        if (cpxFieldsDiffer(fields, rows[i].shape, &copy))
            noteDifference(cpxTrackerFind(tracker, rows[i].shape));
    }
}

static void compareAllRows(cpxTracker *tracker) {
    compareRows(tracker, CP_CIRCLE_SHAPE);
    compareRows(tracker, CP_SEGMENT_SHAPE);
    compareRows(tracker, CP_POLY_SHAPE);
}

static void withdrawAll(cpxTracker *tracker) {
    for (int type = 0; type < CP_NUM_SHAPES; type++) {
        const cpxStatics *statics = &tracker->statics[type];
        while (statics->rows.count)
            cpxWithdrawStatic(cpxTrackerFind(tracker, statics->rows.items[0].shape));
    }
}

/// Finds a mass or an outline that was changed with no reindex, which the copies do not show.
static void compareFewWhole(cpxTracker *tracker, cpShapeType type) {
    enum { FEW = 4 };
    cpxStatics *statics = &tracker->statics[type];
    for (size_t i = 0; i < FEW && i < statics->rows.count; i++) {
        if (statics->nextWhole >= statics->rows.count) statics->nextWhole = 0;
        const cpShape *shape = statics->rows.items[statics->nextWhole++].shape;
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
