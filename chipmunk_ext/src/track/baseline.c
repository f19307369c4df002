// Taking a baseline and comparing with it, which a replay does round every step.
#include "baseline.h"

#include "../base/assert.h"
#include "internal.h"

/// It is followed by the object's struct, or for a shape by its cpShape and then its geometry.
typedef struct Copy {
    void *object;
    uint64_t id;
    uint32_t size; ///< With this head, and padded to 8 bytes.
    uint32_t place;
} Copy;

/// The next step overwrites all else that a game can set in an arbiter.
typedef struct cpxContactCopy {
    const cpArbiter *arbiter;
    cpDataPointer data;
} ContactCopy;

typedef union AnyObject {
    cpBody body;
    cpShape shape;
    cpGrooveJoint largestJoint;
    cpSpace space;
} AnyObject;

/// The record at that index of the ledger, if its object may be read.
static cpxTracked *liveAt(const cpxTracker *tracker, size_t index) {
    cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[index]);
    return tracked && tracked->entry.place != CPX_PLACE_NONE && !tracked->isMissing ? tracked
                                                                                    : NULL;
}

static uint64_t idOf(const cpxTracked *tracked) {
    if (tracked->entry.place != CPX_PLACE_IN_PLAY) return 0;
    return tracked->kind == CPX_OBJECT_SHAPE ? cpxIdOfShapeNumber(tracked->as.shape.id)
                                             : tracked->id;
}

static size_t structSize(const cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_BODY) return sizeof(cpBody);
    if (tracked->kind == CPX_OBJECT_SHAPE) return sizeof(cpShape);
    return tracked->as.joint.kind ? tracked->as.joint.kind->size : sizeof(cpConstraint);
}

// A shape's geometry, without what is cached of it in the world's coordinates.

static bool hasGeometry(const cpxTracked *tracked) {
    return tracked->kind == CPX_OBJECT_SHAPE && !tracked->isCustom && !tracked->isPart;
}

static size_t facesSize(const cpShape *shape) {
    if (shape->klass->type != CP_POLY_SHAPE) return 0;
    return (size_t)((const cpPolyShape *)shape)->count * sizeof(struct cpSplittingPlane);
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
    const size_t faces = hasGeometry(tracked) ? facesSize(object) : 0;
    uint8_t *start = cpxBytesRoom(&baseline->objects, sizeof(Copy) + 2 * sizeof(AnyObject) + faces);
    if (!start) return false;
    uint8_t *out = start + sizeof(Copy);
    const uint64_t id = idOf(tracked);
    if (tracked->kind == CPX_OBJECT_BODY) {
        const cpBody *body = object;
        CPX_PUT(out, *body);
        // A sum, since the ledger's order differs from one process to another.
        if (id && !tracked->isPart && !cpxIsResting(body))
            baseline->motionHash += hashMotion(id, body);
    } else if (tracked->kind == CPX_OBJECT_SHAPE) {
        CPX_PUT(out, *(const cpShape *)object);
        if (hasGeometry(tracked)) out = saveGeometry(object, out);
    } else {
        CPX_ASSERT(structSize(tracked) <= sizeof(AnyObject));
        out = (uint8_t *)memcpy(out, object, structSize(tracked)) + structSize(tracked);
    }
    const size_t size = cpxPadded((size_t)(out - start));
    *(Copy *)(void *)start = (Copy){object, id, (uint32_t)size, tracked->entry.place};
    baseline->objects.count += size;
    return true;
}

static bool copySpace(cpxBytes *bytes, const cpSpace *space) {
    bytes->count = 0;
    if (!cpxBytesAppendPadded(bytes, space, sizeof *space)) return false;
    for (cpxList list = 0; list < CPX_LIST_COUNT; list++) {
        const cpArray *array = cpxSpaceList(space, list);
        if (!cpxBytesAppendPadded(bytes, &array->num, sizeof array->num) ||
            !cpxBytesAppendPadded(bytes, array->arr, (size_t)array->num * sizeof *array->arr))
            return false;
    }
    return true;
}

void cpxBaselineTake(cpxBaseline *baseline, cpxTracker *tracker) {
    const cpArray *arbiters = tracker->space->arbiters;
    baseline->isWhole = false;
    baseline->objects.count = baseline->contacts.count = 0;
    baseline->motionHash = 0;
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        const cpxTracked *tracked = liveAt(tracker, i);
        if (tracked && !copyObject(baseline, tracked)) return;
    }
    if (!CPX_RESERVE(baseline->contacts, (size_t)arbiters->num)) return;
    for (int i = 0; i < arbiters->num; i++) {
        const cpArbiter *arbiter = arbiters->arr[i];
        CPX_APPEND(baseline->contacts, (ContactCopy){arbiter, arbiter->data});
    }
    baseline->isWhole = copySpace(&baseline->space, tracker->space);
}

void cpxBaselineFree(cpxBaseline *baseline) {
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
        double now[2];
        getNumber(number, target.object, now);
        if (!isInRange(number, now)) continue;
        setNumber(number, copy, now);
        mask |= (uint64_t)1 << i;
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

static const Copy *copyAt(const cpxBaseline *baseline, size_t offset) {
    return (const Copy *)(const void *)(baseline->objects.items + offset);
}

/// The sizes are written out so that the comparison is inlined.
static bool structDiffers(const cpxTracked *tracked, const Copy *copy) {
    const void *object = tracked->entry.object;
    if (tracked->kind == CPX_OBJECT_BODY) return cpxDiffer(object, structOf(copy), sizeof(cpBody));
    if (tracked->kind == CPX_OBJECT_SHAPE)
        return cpxDiffer(object, structOf(copy), sizeof(cpShape));
    return structSize(tracked) > copy->size - sizeof *copy ||
           memcmp(object, structOf(copy), structSize(tracked)) != 0;
}

static cpxEditKind compareObject(const cpxTracked *tracked, const Copy *copy, cpxBytes *out) {
    const void *object = tracked->entry.object;
    if (copy->object != object || copy->place != tracked->entry.place ||
        copy->id != idOf(tracked) ||
        (hasGeometry(tracked) && geometryDiffers(object, structOf(copy))))
        return CPX_EDIT_OTHER;
    if (!structDiffers(tracked, copy)) return CPX_EDIT_NONE;
    const size_t size = structSize(tracked);
    if (size > copy->size - sizeof *copy) return CPX_EDIT_OTHER;
    AnyObject edited;
    memcpy(&edited, structOf(copy), size);
    // A reindex changes the box, which follows from the rest.
    if (tracked->kind == CPX_OBJECT_SHAPE) edited.shape.bb = ((const cpShape *)object)->bb;
    if (!adoptNumbers(targetOf(tracked), &edited, out)) return CPX_EDIT_UNKNOWN;
    return memcmp((const uint8_t *)&edited, object, size) == 0 ? CPX_EDIT_NUMBERS : CPX_EDIT_OTHER;
}

static bool contactDiffers(const ContactCopy *copy, const cpArbiter *arbiter) {
    return copy->arbiter != arbiter || copy->data != arbiter->data;
}

static bool listsDiffer(const cpxBaseline *baseline, const cpSpace *space) {
    const uint8_t *in = baseline->space.items + cpxPadded(sizeof *space);
    for (cpxList list = 0; list < CPX_LIST_COUNT; list++) {
        const cpArray *array = cpxSpaceList(space, list);
        const size_t head = cpxPadded(sizeof array->num);
        const size_t size = (size_t)array->num * sizeof *array->arr;
        if (memcmp(in, &array->num, sizeof array->num) != 0 ||
            memcmp(in + head, array->arr, size) != 0)
            return true;
        in += head + cpxPadded(size);
    }
    if ((size_t)space->arbiters->num != baseline->contacts.count) return true;
    for (size_t i = 0; i < baseline->contacts.count; i++) {
        if (contactDiffers(&baseline->contacts.items[i], space->arbiters->arr[i])) return true;
    }
    return false;
}

static cpxEditKind compareSpace(const cpxBaseline *baseline, cpSpace *space, cpxBytes *out) {
    cpSpace edited;
    memcpy(&edited, baseline->space.items, sizeof edited);
    if (edited.stamp != space->stamp) return CPX_EDIT_UNKNOWN;
    const bool hasOtherGravity = CPX_DIFFER(edited.gravity, space->gravity);
    if (!adoptNumbers((Target){SPACE, space, 0, 0}, &edited, out)) return CPX_EDIT_UNKNOWN;
    uint8_t settings[sizeof(cpSpace)];
    const uint8_t *in = settings;
    cpxSaveFields(CPX_FIELDS(cpxSpaceSettings), &edited, settings);
    if (cpxFieldsDiffer(CPX_FIELDS(cpxSpaceSettings), space, &in) || listsDiffer(baseline, space))
        return CPX_EDIT_OTHER;
    return hasOtherGravity ? CPX_EDIT_NUMBERS : CPX_EDIT_NONE;
}

cpxEditKind cpxBaselineCompare(const cpxBaseline *baseline, cpxTracker *tracker, cpxBytes *out) {
    if (!baseline->isWhole) return CPX_EDIT_UNKNOWN;
    if (out) out->count = 0;
    cpxEditKind worst = compareSpace(baseline, tracker->space, out);
    size_t at = 0;
    for (size_t i = 0; i < tracker->ledger->entries.count && worst < CPX_EDIT_OTHER; i++) {
        const cpxTracked *tracked = liveAt(tracker, i);
        if (!tracked) continue;
        if (at == baseline->objects.count) return CPX_EDIT_OTHER;
        const cpxEditKind kind = compareObject(tracked, copyAt(baseline, at), out);
        if (worst < kind) worst = kind;
        at += copyAt(baseline, at)->size;
    }
    return worst < CPX_EDIT_OTHER && at != baseline->objects.count ? CPX_EDIT_OTHER : worst;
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
    for (size_t at = 0; at < baseline->objects.count; at += copyAt(baseline, at)->size) {
        const Copy *copy = copyAt(baseline, at);
        cpxTracked *tracked = cpxTrackerFind(tracker, copy->object);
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

/// The copy of the same object, or NULL. `offsets` has 1 + the offset of each copy, by address.
static const Copy *findCopy(const cpxBaseline *baseline, const cpxMap *offsets,
                            const cpxTracked *tracked) {
    const size_t number = tracked ? cpxMapGetNumber(offsets, (uintptr_t)tracked->entry.object) : 0;
    const Copy *copy = number ? copyAt(baseline, number - 1) : NULL;
    return copy && copy->id == idOf(tracked) ? copy : NULL;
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
    if (!bodyCopy || bodyCopy->size < sizeof(Copy) + sizeof(cpBody)) return true;
    cpBody old;
    memcpy(&old, structOf(bodyCopy), sizeof old);
    const cpBody *body = shape->body;
    const bool wasPutToSleep = body->sleeping.root && body->sleeping.root != old.sleeping.root;
    return old.m != body->m || old.i != body->i || wasPutToSleep ||
           cpxIsStatic(&old) != cpxIsStatic(body);
}

static cpxDisturbance disturbanceOf(const cpxBaseline *baseline, const cpxMap *offsets,
                                    const cpxTracked *tracked) {
    const Copy *copy = findCopy(baseline, offsets, tracked);
    if (!copy) return CPX_DISTURBED;
    if (tracked->kind == CPX_OBJECT_BODY) return disturbanceOfBody(tracked->entry.object, copy);
    if (tracked->kind == CPX_OBJECT_CONSTRAINT)
        return structDiffers(tracked, copy) ? CPX_DISTURBED : CPX_UNDISTURBED;
    const cpShape *shape = tracked->entry.object;
    const Copy *body = findCopy(baseline, offsets, cpxTrackerFind(tracked->tracker, shape->body));
    return hasOtherContacts(tracked, copy, body) ? CPX_DISTURBED : CPX_UNDISTURBED;
}

static bool findDisturbedObjects(const cpxBaseline *baseline, const cpxTracker *tracker,
                                 cpxMap *offsets, cpxDisturbed *disturbed) {
    for (size_t at = 0; at < baseline->objects.count; at += copyAt(baseline, at)->size) {
        if (!cpxMapReserve(offsets, offsets->count + 1)) return false;
        cpxMapPutNumber(offsets, (uintptr_t)copyAt(baseline, at)->object, at + 1);
    }
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        const cpxTracked *tracked = liveAt(tracker, i);
        if (tracked && idOf(tracked) &&
            !cpxDisturbedAdd(disturbed, idOf(tracked), disturbanceOf(baseline, offsets, tracked)))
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
    cpxMap offsets = {0}, indexes = {0};
    const bool succeeded =
        findDisturbedObjects(baseline, tracker, &offsets, disturbed) &&
        findEditedContacts(baseline, tracker->space->arbiters, &indexes, disturbed);
    cpxMapFree(&offsets);
    cpxMapFree(&indexes);
    return succeeded;
}
