// Taking a baseline and comparing with it, which a replay does round every step.
#include "baseline.h"

#include "../base/assert.h"
#include "internal.h"

/// It is followed by the object's struct, or for a shape by its cpShape and then its geometry.
typedef struct cpxObjectCopy {
    void *object; ///< NULL if there was none to copy.
    uint64_t id;
    uint32_t size, capacity; ///< Of what follows.
    uint32_t place;
} Copy;

_Static_assert(sizeof((cpxBaseline *)NULL)->lists == CPX_LIST_COUNT * sizeof(cpxBytes),
               "a baseline has each of the space's lists");

/// The next step overwrites all else that a game can set in an arbiter.
typedef struct cpxContactData {
    const cpArbiter *arbiter;
    cpDataPointer data;
} ContactData;

typedef union AnyObject {
    cpBody body;
    cpShape shape;
    cpGrooveJoint largestJoint;
    cpSpace space;
} AnyObject;

/// The record at that index of the ledger, if its object may be read.
static inline cpxTracked *liveAt(const cpxTracker *tracker, size_t index) {
    cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[index]);
    return tracked && tracked->entry.place != CPX_PLACE_NONE && !tracked->isMissing ? tracked
                                                                                    : NULL;
}

/// The copy at that index of the ledger, or NULL.
static const Copy *copyAt(const cpxBaseline *baseline, size_t index) {
    const Copy *copy = index < baseline->objects.count ? baseline->objects.items[index] : NULL;
    return copy && copy->object ? copy : NULL;
}

/// Each watched object is in three places: its record, itself and its copy.
CPX_INLINE void prefetchWatched(const cpxBaseline *baseline, const cpxLedger *ledger, size_t at) {
    enum { OBJECT_BYTES = 256 };
    if (at + 12 >= ledger->watched.count) return;
    const uint32_t soon = ledger->watched.items[at + 6];
    const cpxEntry *entry = ledger->entries.items[soon],
                   *later = ledger->entries.items[ledger->watched.items[at + 12]];
    if (later) cpxPrefetchBytes(later, offsetof(cpxTracked, slot));
    if (entry && entry->object) cpxPrefetchBytes(entry->object, OBJECT_BYTES);
    if (soon < baseline->objects.count && baseline->objects.items[soon])
        cpxPrefetchBytes(baseline->objects.items[soon], OBJECT_BYTES);
}

/// The scan says when the static bodies or the sleeping groups have changed.
static bool mayListDiffer(const cpxTracker *tracker, cpxList list) {
    return list == CPX_LIST_AWAKE || list == CPX_LIST_JOINTS ||
           tracker->ledger->isWatched.items[tracker->lists[list].id];
}

static uint64_t idOf(const cpxTracked *tracked) {
    if (tracked->entry.place != CPX_PLACE_IN_PLAY) return 0;
    return tracked->kind == CPX_OBJECT_SHAPE ? cpxIdOfShapeNumber(tracked->as.shape.id)
                                             : tracked->id;
}

// A shape's geometry, without what is cached of it in the world's coordinates.

static bool hasGeometry(const cpxTracked *tracked) {
    return tracked->kind == CPX_OBJECT_SHAPE && !tracked->isCustom && !tracked->isPart;
}

static size_t facesSize(const cpShape *shape) {
    if (shape->klass->type != CP_POLY_SHAPE) return 0;
    return (size_t)((const cpPolyShape *)shape)->count * sizeof(struct cpSplittingPlane);
}

static size_t geometrySize(const cpShape *shape) {
    if (shape->klass->type == CP_CIRCLE_SHAPE) return cpxFieldsSize(CPX_FIELDS(cpxCircleGeometry));
    if (shape->klass->type == CP_SEGMENT_SHAPE)
        return cpxFieldsSize(CPX_FIELDS(cpxSegmentGeometry));
    return cpxFieldsSize(CPX_FIELDS(cpxPolygonGeometry)) + facesSize(shape);
}

static uint8_t *saveGeometry(const cpShape *shape, uint8_t *out) {
    if (shape->klass->type == CP_CIRCLE_SHAPE)
        return cpxSaveFields(CPX_FIELDS(cpxCircleGeometry), shape, out);
    if (shape->klass->type == CP_SEGMENT_SHAPE)
        return cpxSaveFields(CPX_FIELDS(cpxSegmentGeometry), shape, out);
    const cpPolyShape *polygon = (const cpPolyShape *)shape;
    out = cpxSaveFields(CPX_FIELDS(cpxPolygonGeometry), shape, out);
    memcpy(out, cpxLocalFaces(polygon), facesSize(shape));
    return out + facesSize(shape);
}

static bool geometryDiffers(const cpShape *shape, const uint8_t *copied) {
    if (shape->klass != ((const cpShape *)(const void *)copied)->klass) return true;
    const uint8_t *in = copied + sizeof(cpShape);
    if (shape->klass->type == CP_CIRCLE_SHAPE)
        return cpxFieldsDiffer(CPX_FIELDS(cpxCircleGeometry), shape, &in) != 0;
    if (shape->klass->type == CP_SEGMENT_SHAPE)
        return cpxFieldsDiffer(CPX_FIELDS(cpxSegmentGeometry), shape, &in) != 0;
    // The copy has as many faces only if the counts are equal.
    if (cpxFieldsDiffer(CPX_FIELDS(cpxPolygonGeometry), shape, &in)) return true;
    return memcmp(in, cpxLocalFaces((const cpPolyShape *)shape), facesSize(shape)) != 0;
}

// Taking it.

/// Both zeros give the same.
static uint64_t bitsOf(double value) {
    uint64_t bits = 0;
    if (value != 0) memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t hashMotion(uint64_t id, const cpBody *body) {
    const uint64_t pose = bitsOf(body->p.x) + 3 * bitsOf(body->p.y) + 7 * bitsOf(body->a);
    const uint64_t speed = bitsOf(body->v.x) + 3 * bitsOf(body->v.y) + 7 * bitsOf(body->w);
    return cpxMix(cpxMix(id, pose), speed);
}

static bool copyObject(cpxBaseline *baseline, const cpxTracked *tracked) {
    void *object = tracked->entry.object;
    const size_t size = cpxStructSize(tracked) + (hasGeometry(tracked) ? geometrySize(object) : 0);
    Copy **slot = &baseline->objects.items[tracked->entry.id];
    if (!*slot || (*slot)->capacity < size) {
        cpxFree(*slot);
        if ((*slot = cpxAllocate(1, sizeof(Copy) + size)) == NULL) return false;
        (*slot)->capacity = (uint32_t)size;
    }
    Copy *copy = *slot;
    *copy = (Copy){object, idOf(tracked), (uint32_t)size, copy->capacity, tracked->entry.place};
    uint8_t *out = (uint8_t *)(copy + 1);
    if (tracked->kind == CPX_OBJECT_BODY) {
        const cpBody *body = object;
        CPX_PUT(out, *body);
        // A sum, since the ledger's order differs from one process to another.
        if (copy->id && !tracked->isPart && !cpxIsResting(body))
            baseline->motionHash += hashMotion(copy->id, body);
    } else if (tracked->kind == CPX_OBJECT_SHAPE) {
        CPX_PUT(out, *(const cpShape *)object);
        if (hasGeometry(tracked)) saveGeometry(object, out);
    } else {
        CPX_ASSERT(size <= sizeof(AnyObject));
        memcpy(out, object, size);
    }
    return true;
}

/// Whether the ledger will hear of any change to the object. Without redirect.h, some of Chipmunk's
/// setters change a sleeper and do not wake it.
static bool announcesChanges(const cpxTracked *tracked) {
    const cpxTracker *tracker = tracked->tracker;
    if (tracked->kind == CPX_OBJECT_SHAPE) {
        const cpBody *body = ((const cpShape *)tracked->entry.object)->body;
        if (!tracked->isIndexed || !hasGeometry(tracked) || !cpxIsResting(body)) return false;
        if (tracker->trustsSetters) return true;
        const cpxTracked *owner = cpxIsStatic(body) ? cpxTrackerFind(tracker, body) : NULL;
        return owner && owner->isSealed;
    }
    if (tracked->entry.place != CPX_PLACE_IN_PLAY || cpxIsIn(tracked, CPX_SET_EXPECTED))
        return false;
    if (tracked->kind == CPX_OBJECT_CONSTRAINT) return tracker->trustsSetters;
    const cpBody *body = tracked->entry.object;
    if (body->sleeping.root) return tracker->trustsSetters;
    return tracked->isSealed && !tracked->isPart && cpxIsStatic(body) &&
           body != tracker->space->staticBody;
}

static bool copyObjects(cpxBaseline *baseline, const cpxTracker *tracker, bool isScanned) {
    cpxLedger *ledger = tracker->ledger;
    if (!CPX_RESERVE(baseline->objects, ledger->entries.count)) return false;
    while (baseline->objects.count < ledger->entries.count) CPX_APPEND(baseline->objects, NULL);
    bool succeeded = true;
    size_t kept = 0;
    for (size_t i = 0; i < ledger->watched.count; i++) {
        prefetchWatched(baseline, ledger, i);
        const uint32_t index = ledger->watched.items[i];
        const cpxTracked *tracked = liveAt(tracker, index);
        if (tracked) {
            succeeded &= copyObject(baseline, tracked);
        } else if (baseline->objects.items[index]) {
            baseline->objects.items[index]->object = NULL;
        }
        if (!isScanned || (tracked && !announcesChanges(tracked))) {
            ledger->watched.items[kept++] = index;
        } else {
            ledger->isWatched.items[index] = false;
        }
    }
    ledger->watched.count = kept;
    return succeeded;
}

static bool copySpace(cpxBaseline *baseline, const cpxTracker *tracker) {
    const cpSpace *space = tracker->space;
    baseline->space.count = baseline->contacts.count = 0;
    if (!cpxBytesAppendPadded(&baseline->space, space, sizeof *space)) return false;
    for (cpxList list = 0; list < CPX_LIST_COUNT; list++) {
        if (!mayListDiffer(tracker, list)) continue;
        const cpArray *array = cpxSpaceList(space, list);
        const size_t size = (size_t)array->num * sizeof *array->arr;
        if (!CPX_RESERVE(baseline->lists[list], size)) return false;
        if (size) memcpy(baseline->lists[list].items, array->arr, size);
        baseline->lists[list].count = size;
    }
    if (!CPX_RESERVE(baseline->contacts, (size_t)space->arbiters->num)) return false;
    for (int i = 0; i < space->arbiters->num; i++) {
        const cpArbiter *arbiter = space->arbiters->arr[i];
        CPX_APPEND(baseline->contacts, (ContactData){arbiter, arbiter->data});
    }
    return true;
}

/// Watches everything again, if the copies of what is not watched cannot be relied on.
static void watchAllIfNeeded(const cpxBaseline *baseline, const cpxTracker *tracker) {
    if (baseline->isWhole && baseline->trustsSetters == tracker->trustsSetters) return;
    for (uint32_t id = 0; id < tracker->ledger->entries.count; id++)
        cpxLedgerWatch(tracker->ledger, id);
}

static void validate(const cpxBaseline *baseline, const cpxTracker *tracker);

void cpxBaselineTake(cpxBaseline *baseline, cpxTracker *tracker, bool isScanned) {
    watchAllIfNeeded(baseline, tracker);
    baseline->trustsSetters = tracker->trustsSetters;
    baseline->motionHash = 0;
    baseline->isWhole = copySpace(baseline, tracker) && copyObjects(baseline, tracker, isScanned);
    validate(baseline, tracker);
}

void cpxBaselineFree(cpxBaseline *baseline) {
    for (size_t i = 0; i < baseline->objects.count; i++) cpxFree(baseline->objects.items[i]);
    for (cpxList list = 0; list < CPX_LIST_COUNT; list++) cpxFree(baseline->lists[list].items);
    cpxFree(baseline->objects.items);
    cpxFree(baseline->space.items);
    cpxFree(baseline->contacts.items);
}

// The numbers that can be set directly: nothing else follows from them, and no value within their
// limits, which are a load's, can do harm.

typedef enum Owner { NOBODY, SPACE, BODY, SHAPE, JOINT, MOTOR } Owner;

typedef struct Number {
    Owner owner;
    size_t offset, count;
    double least, most;
} Number;

#define FINITE -1e30, 1e30

/// A row's index is its bit in the file, so new ones go at the end.
static const Number numbers[] = {
    {BODY, offsetof(cpBody, v), 2, FINITE},
    {BODY, offsetof(cpBody, w), 1, FINITE},
    {BODY, offsetof(cpBody, f), 2, FINITE},
    {BODY, offsetof(cpBody, t), 1, FINITE},
    {BODY, offsetof(cpBody, sleeping.idleTime), 1, 0, 1e30},
    {BODY, offsetof(cpBody, p), 2, FINITE},
    {BODY, offsetof(cpBody, transform.tx), 2, FINITE},
    {BODY, offsetof(cpBody, a), 1, FINITE},
    {BODY, offsetof(cpBody, transform.a), 2, -2, 2},
    {SHAPE, offsetof(cpShape, e), 1, 0, 1e30},
    {SHAPE, offsetof(cpShape, u), 1, 0, 1e30},
    {SHAPE, offsetof(cpShape, surfaceV), 2, FINITE},
    {JOINT, offsetof(cpConstraint, maxForce), 1, 0, INFINITY},
    {MOTOR, offsetof(cpSimpleMotor, rate), 1, FINITE},
    {SPACE, offsetof(cpSpace, gravity), 2, FINITE},
};

enum { NUMBER_COUNT = sizeof numbers / sizeof *numbers };

/// An object whose numbers may be set, and how the file names it.
typedef struct Target {
    Owner owner;
    void *object;
    uint64_t id; ///< 0 for the space.
    /// A body outside the space has no id. It is this end, 1 or 2, of the joint with that id.
    uint8_t end;
} Target;

static bool owns(Target target, const Number *number) {
    return number->owner == target.owner || (number->owner == JOINT && target.owner == MOTOR);
}

static Target targetOf(const cpxTracked *tracked) {
    Target target = {NOBODY, tracked->entry.object, idOf(tracked), 0};
    if (tracked->isPart || tracked->isCustom) return target;
    if (tracked->kind == CPX_OBJECT_BODY) {
        cpBody *body = target.object;
        const cpxTracker *tracker = tracked->tracker;
        const cpConstraint *joint =
            target.id ? NULL : cpxOwnJointFrom(tracker->space, body->constraintList, body);
        const cpxTracked *link = joint ? cpxTrackerFind(tracker, joint) : NULL;
        if (link) target = (Target){NOBODY, body, idOf(link), joint->a == body ? 1 : 2};
        if (target.id && !cpxIsResting(body)) target.owner = BODY;
    } else if (target.id && tracked->kind == CPX_OBJECT_SHAPE) {
        target.owner = SHAPE;
    } else if (target.id) {
        target.owner = cpConstraintIsSimpleMotor(target.object) ? MOTOR : JOINT;
    }
    return target;
}

static bool isInRange(const Number *number, const double values[2]) {
    for (size_t i = 0; i < number->count; i++) {
        if (!(values[i] >= number->least && values[i] <= number->most)) return false;
    }
    const bool isRotation =
        number->owner == BODY && number->offset == offsetof(cpBody, transform.a);
    return !isRotation || fabs(values[0] * values[0] + values[1] * values[1] - 1) <= 1e-3;
}

static void getNumber(const Number *number, const void *object, double values[2]) {
    cpFloat held[2] = {0, 0};
    memcpy(held, (const uint8_t *)object + number->offset, number->count * sizeof *held);
    values[0] = held[0], values[1] = held[1];
}

static void setNumber(const Number *number, void *object, const double values[2]) {
    const cpFloat held[2] = {(cpFloat)values[0], (cpFloat)values[1]};
    memcpy((uint8_t *)object + number->offset, held, number->count * sizeof *held);
    if (number->owner != BODY || number->offset != offsetof(cpBody, transform.a)) return;
    cpTransform *transform = &((cpBody *)object)->transform;
    transform->c = -transform->b;
    transform->d = transform->a;
}

/// Gives `copy` those of the target's numbers that are in range, and appends the ones that it
/// changed to `out`, unless that is NULL. False if memory ran out.
static bool adoptNumbers(Target target, void *copy, cpxBytes *out) {
    uint8_t values[sizeof(double[NUMBER_COUNT][2])], *end = values;
    uint64_t mask = 0;
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        const Number *number = &numbers[i];
        if (!owns(target, number) || memcmp((const uint8_t *)copy + number->offset,
                                            (const uint8_t *)target.object + number->offset,
                                            number->count * sizeof(cpFloat)) == 0)
            continue;
        double now[2] = {0, 0};
        getNumber(number, target.object, now);
        if (!isInRange(number, now)) continue;
        setNumber(number, copy, now);
        mask |= (uint64_t)1 << i;
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): no number has more than two parts
        for (size_t j = 0; j < number->count; j++) end = cpxPutDouble(end, now[j]);
    }
    if (!mask || !out) return true;
    const size_t size = (size_t)(end - values);
    uint8_t *at = cpxBytesRoom(out, (size_t)2 * CPX_VARINT_BYTES + size);
    if (!at) return false;
    at = cpxPutVarint(cpxPutVarint(at, target.id << 2 | target.end), mask);
    cpxBytesKeep(out, (uint8_t *)memcpy(at, values, size) + size);
    return true;
}

/// The history must hear of it, as of one of Chipmunk's setters.
static void announce(cpxTracker *tracker, cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_SHAPE) cpxWithdrawStatic(tracked);
    cpxLedgerMarkDirty(tracker->ledger, &tracked->entry);
}

static cpxTracked *findTracked(cpxTracker *tracker, uint64_t name) {
    cpxObject found;
    if (!cpxTrackerFindId(tracker, name >> 2, &found) || !found.kind) return NULL;
    const uint64_t end = name & 3;
    if (found.kind == CPX_OBJECT_BODY) return cpxTrackerFind(tracker, found.body);
    if (found.kind == CPX_OBJECT_SHAPE) return cpxTrackerFind(tracker, found.shape);
    if (!end) return cpxTrackerFind(tracker, found.constraint);
    return cpxTrackerFind(tracker, end == 1 ? found.constraint->a : found.constraint->b);
}

void cpxApplyNumbers(cpxTracker *tracker, cpxSlice edits) {
    for (cpxCursor in = {edits, false}; in.rest.size && !in.hasFailed;) {
        const uint64_t name = cpxTakeVarint(&in), mask = cpxTakeVarint(&in);
        cpxTracked *tracked = name ? findTracked(tracker, name) : NULL;
        const Target target =
            tracked ? targetOf(tracked) : (Target){name ? NOBODY : SPACE, tracker->space, 0, 0};
        for (size_t i = 0; i < NUMBER_COUNT; i++) {
            if (!(mask >> i & 1)) continue;
            const cpxSlice taken = cpxTakeBytes(&in, numbers[i].count * sizeof(double));
            if (in.hasFailed) break;
            double values[2] = {0, 0};
            for (size_t j = 0; j < numbers[i].count; j++)
                values[j] = cpxDoubleAt(taken.bytes + j * sizeof(double));
            if (owns(target, &numbers[i]) && isInRange(&numbers[i], values))
                setNumber(&numbers[i], target.object, values);
        }
        if (tracked) announce(tracker, tracked);
    }
    cpxTrackerExpectEdits(tracker);
}

// Comparing with it.

static const uint8_t *structOf(const Copy *copy) {
    return (const uint8_t *)(copy + 1);
}

/// libc's memcmp uses the widest vectors that the processor has.
static inline bool structDiffers(const cpxTracked *tracked, const Copy *copy) {
    const size_t size = cpxStructSize(tracked);
    return size > copy->size || memcmp(tracked->entry.object, structOf(copy), size) != 0;
}

/// For an object whose struct is not as it was.
static cpxEditKind classifyEdit(const cpxTracked *tracked, const Copy *copy, cpxBytes *out) {
    const void *object = tracked->entry.object;
    const size_t size = cpxStructSize(tracked);
    if (size > copy->size) return CPX_EDIT_OTHER;
    AnyObject edited;
    memcpy(&edited, structOf(copy), size);
    // These follow from the rest, and change unannounced in an object that rests.
    if (tracked->kind == CPX_OBJECT_SHAPE) {
        const cpShape *shape = object;
        edited.shape.bb = shape->bb;
        edited.shape.next = shape->next;
        edited.shape.prev = shape->prev;
    } else if (tracked->kind == CPX_OBJECT_BODY && cpxIsResting(object)) {
        edited.body.arbiterList = ((const cpBody *)object)->arbiterList;
    }
    if (!adoptNumbers(targetOf(tracked), &edited, out)) return CPX_EDIT_UNKNOWN;
    return memcmp((const uint8_t *)&edited, object, size) == 0 ? CPX_EDIT_NUMBERS : CPX_EDIT_OTHER;
}

CPX_INLINE cpxEditKind compareAt(const cpxBaseline *baseline, const cpxTracker *tracker,
                                 size_t index, cpxBytes *out) {
    const cpxTracked *tracked = liveAt(tracker, index);
    const Copy *copy = copyAt(baseline, index);
    if (!tracked || !copy) return tracked || copy ? CPX_EDIT_OTHER : CPX_EDIT_NONE;
    const void *object = tracked->entry.object;
    if (copy->object != object || copy->place != tracked->entry.place ||
        copy->id != idOf(tracked) ||
        (hasGeometry(tracked) && geometryDiffers(object, structOf(copy))))
        return CPX_EDIT_OTHER;
    return structDiffers(tracked, copy) ? classifyEdit(tracked, copy, out) : CPX_EDIT_NONE;
}

static bool listDiffers(const cpxBaseline *baseline, const cpSpace *space, cpxList list) {
    const cpArray *array = cpxSpaceList(space, list);
    const cpxBytes *copy = &baseline->lists[list];
    return copy->count != (size_t)array->num * sizeof *array->arr ||
           (copy->count && memcmp(copy->items, array->arr, copy->count) != 0);
}

/// Asserts that what was not copied again had not changed.
static void validate(const cpxBaseline *baseline, const cpxTracker *tracker) {
    (void)baseline, (void)tracker;
#ifdef CPX_ASSERTIONS
    if (!baseline->isWhole) return;
    cpxBytes changed = {0};
    for (size_t i = 0; i < tracker->ledger->entries.count; i++)
        CPX_ASSERT(compareAt(baseline, tracker, i, &changed) <= CPX_EDIT_NUMBERS && !changed.count);
    for (cpxList list = 0; list < CPX_LIST_COUNT; list++)
        CPX_ASSERT(!listDiffers(baseline, tracker->space, list));
#endif
}

static bool contactDiffers(const ContactData *copy, const cpArbiter *arbiter) {
    return copy->arbiter != arbiter || copy->data != arbiter->data;
}

static bool listsDiffer(const cpxBaseline *baseline, const cpxTracker *tracker) {
    const cpSpace *space = tracker->space;
    for (cpxList list = 0; list < CPX_LIST_COUNT; list++) {
        if (mayListDiffer(tracker, list) && listDiffers(baseline, space, list)) return true;
    }
    if ((size_t)space->arbiters->num != baseline->contacts.count) return true;
    for (size_t i = 0; i < baseline->contacts.count; i++) {
        if (contactDiffers(&baseline->contacts.items[i], space->arbiters->arr[i])) return true;
    }
    return false;
}

static cpxEditKind compareSpace(const cpxBaseline *baseline, const cpxTracker *tracker,
                                cpxBytes *out) {
    cpSpace *space = tracker->space;
    cpSpace edited;
    memcpy(&edited, baseline->space.items, sizeof edited);
    if (edited.stamp != space->stamp) return CPX_EDIT_UNKNOWN;
    const bool hasOtherGravity = CPX_DIFFER(edited.gravity, space->gravity);
    if (!adoptNumbers((Target){SPACE, space, 0, 0}, &edited, out)) return CPX_EDIT_UNKNOWN;
    uint8_t settings[sizeof(cpSpace)];
    const uint8_t *in = settings;
    cpxSaveFields(CPX_FIELDS(cpxSpaceSettings), &edited, settings);
    if (cpxFieldsDiffer(CPX_FIELDS(cpxSpaceSettings), space, &in) || listsDiffer(baseline, tracker))
        return CPX_EDIT_OTHER;
    return hasOtherGravity ? CPX_EDIT_NUMBERS : CPX_EDIT_NONE;
}

cpxEditKind cpxBaselineCompare(const cpxBaseline *baseline, cpxTracker *tracker, cpxBytes *out) {
    if (!baseline->isWhole) return CPX_EDIT_UNKNOWN;
    if (out) out->count = 0;
    watchAllIfNeeded(baseline, tracker);
    const cpxLedger *ledger = tracker->ledger;
    cpxEditKind worst = compareSpace(baseline, tracker, out);
    for (size_t i = 0; i < ledger->watched.count && worst < CPX_EDIT_OTHER; i++) {
        prefetchWatched(baseline, ledger, i);
        const cpxEditKind kind = compareAt(baseline, tracker, ledger->watched.items[i], out);
        if (worst < kind) worst = kind;
    }
    return worst;
}

static void revertNumbers(Target target, const uint8_t *copied) {
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        if (!owns(target, &numbers[i])) continue;
        double values[2];
        getNumber(&numbers[i], copied, values);
        setNumber(&numbers[i], target.object, values);
    }
}

void cpxBaselineRevert(const cpxBaseline *baseline, cpxTracker *tracker) {
    revertNumbers((Target){SPACE, tracker->space, 0, 0}, baseline->space.items);
    for (size_t i = 0; i < tracker->ledger->watched.count; i++) {
        const uint32_t index = tracker->ledger->watched.items[i];
        const Copy *copy = copyAt(baseline, index);
        if (!copy) continue;
        cpxTracked *tracked = liveAt(tracker, index);
        CPX_ASSERT(tracked && idOf(tracked) == copy->id);
        if (!structDiffers(tracked, copy)) continue;
        revertNumbers(targetOf(tracked), structOf(copy));
        announce(tracker, tracked);
    }
}

// Whose motion is not the baseline's.

bool cpxDisturbedAdd(cpxDisturbed *disturbed, uint64_t id, cpxDisturbance disturbance) {
    if (disturbance == CPX_UNDISTURBED || cpxMapGet(&disturbed->byId, id)) return true;
    if (!cpxMapReserve(&disturbed->byId, disturbed->ids.count + 1) || !CPX_PUSH(disturbed->ids, id))
        return false;
    cpxMapPutNumber(&disturbed->byId, id, disturbance);
    return true;
}

void cpxDisturbedFree(cpxDisturbed *disturbed) {
    cpxFree(disturbed->ids.items);
    cpxMapFree(&disturbed->byId);
}

/// The copy of the same object, or NULL.
static const Copy *findCopy(const cpxBaseline *baseline, const cpxTracked *tracked) {
    const Copy *copy = tracked ? copyAt(baseline, tracked->entry.id) : NULL;
    return copy && copy->object == tracked->entry.object && copy->id == idOf(tracked) ? copy : NULL;
}

static cpxDisturbance disturbanceOfBody(const cpBody *body, const Copy *copy) {
    cpBody old;
    memcpy(&old, structOf(copy), sizeof old);
    const bool hasOtherIdleTime = CPX_DIFFER(old.sleeping.idleTime, body->sleeping.idleTime);
    if (CPX_DIFFER(old.p, body->p) | CPX_DIFFER(old.v, body->v) | CPX_DIFFER(old.f, body->f) |
        CPX_DIFFER(old.a, body->a) | CPX_DIFFER(old.w, body->w) | CPX_DIFFER(old.t, body->t) |
        CPX_DIFFER(old.transform, body->transform) | CPX_DIFFER(old.m, body->m))
        return CPX_DISTURBED;
    if (!cpveql(old.v_bias, body->v_bias) || old.w_bias != body->w_bias ||
        (hasOtherIdleTime && body->sleeping.idleTime != 0))
        return CPX_DISTURBED;
    return hasOtherIdleTime ? CPX_IDLE_TIME_RESET : CPX_UNDISTURBED;
}

/// A save's contacts depend on their shapes' geometry, and their bodies' masses and sleep.
static bool hasOtherContacts(const cpxTracked *tracked, const Copy *copy, const Copy *bodyCopy) {
    const cpShape *shape = tracked->entry.object;
    if (hasGeometry(tracked) && geometryDiffers(shape, structOf(copy))) return true;
    if (!bodyCopy || bodyCopy->size < sizeof(cpBody)) return true;
    cpBody old;
    memcpy(&old, structOf(bodyCopy), sizeof old);
    const cpBody *body = shape->body;
    const bool wasPutToSleep = body->sleeping.root && body->sleeping.root != old.sleeping.root;
    return old.m != body->m || old.i != body->i || wasPutToSleep ||
           cpxIsStatic(&old) != cpxIsStatic(body);
}

static cpxDisturbance disturbanceOf(const cpxBaseline *baseline, const cpxTracked *tracked) {
    const Copy *copy = findCopy(baseline, tracked);
    if (!copy) return CPX_DISTURBED;
    if (tracked->kind == CPX_OBJECT_BODY) return disturbanceOfBody(tracked->entry.object, copy);
    if (tracked->kind == CPX_OBJECT_CONSTRAINT)
        return structDiffers(tracked, copy) ? CPX_DISTURBED : CPX_UNDISTURBED;
    const cpShape *shape = tracked->entry.object;
    const Copy *body = findCopy(baseline, cpxTrackerFind(tracked->tracker, shape->body));
    return hasOtherContacts(tracked, copy, body) ? CPX_DISTURBED : CPX_UNDISTURBED;
}

static bool findDisturbedObjects(const cpxBaseline *baseline, const cpxTracker *tracker,
                                 cpxDisturbed *disturbed) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        const cpxTracked *tracked = liveAt(tracker, i);
        if (tracked && idOf(tracked) &&
            !cpxDisturbedAdd(disturbed, idOf(tracked), disturbanceOf(baseline, tracked)))
            return false;
    }
    return true;
}

/// An arbiter that has left the list may have been freed, so only those in it are read.
static bool findEditedContacts(const cpxBaseline *baseline, const cpArray *arbiters,
                               cpxMap *indexes, cpxDisturbed *disturbed) {
    if (!cpxMapReserve(indexes, baseline->contacts.count)) return false;
    for (size_t i = 0; i < baseline->contacts.count; i++)
        cpxMapPutNumber(indexes, (uintptr_t)baseline->contacts.items[i].arbiter, i + 1);
    for (int i = 0; i < arbiters->num; i++) {
        const cpArbiter *arbiter = arbiters->arr[i];
        const size_t number = cpxMapGetNumber(indexes, (uintptr_t)arbiter);
        if (number && contactDiffers(&baseline->contacts.items[number - 1], arbiter) &&
            !cpxDisturbedAdd(disturbed, cpxIdOfShapeNumber((uint32_t)arbiter->a->hashid),
                             CPX_DISTURBED))
            return false;
    }
    return true;
}

bool cpxBaselineFindDisturbed(const cpxBaseline *baseline, cpxTracker *tracker,
                              cpxDisturbed *disturbed) {
    CPX_ASSERT(baseline->isWhole);
    cpxMap indexes = {0};
    const bool succeeded =
        findDisturbedObjects(baseline, tracker, disturbed) &&
        findEditedContacts(baseline, tracker->space->arbiters, &indexes, disturbed);
    cpxMapFree(&indexes);
    return succeeded;
}
