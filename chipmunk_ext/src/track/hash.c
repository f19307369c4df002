// The physics' part of the world's hash: every field of fields.h, with no address in it.
#include "internal.h"

#include "fields.h"

typedef struct Hasher {
    const cpxPhysics *physics;
    cpxHashNames *names;
    cpxDigest *digest;
    bool isUnordered; ///< What is being hashed has no place in the order, so it names nothing anew.
    bool failed;
} Hasher;

cpxObject cpxDescribeObject(cpxObjectKind kind, void *object) {
    if (kind == CPX_OBJECT_BODY)
        return (cpxObject){kind, .body = object, .userData = cpBodyGetUserData(object)};
    if (kind == CPX_OBJECT_SHAPE)
        return (cpxObject){kind, .shape = object, .userData = cpShapeGetUserData(object)};
    return (cpxObject){kind, .constraint = object, .userData = cpConstraintGetUserData(object)};
}

bool cpxIsStockShape(const cpxChipmunk *chipmunk, const cpShape *shape) {
    for (int type = 0; type < CP_NUM_SHAPES; type++) {
        if (shape->klass == chipmunk->shapeClasses[type]) return true;
    }
    return false;
}

static uint64_t nameOf(Hasher *hasher, cpxMap *names, uint64_t address) {
    const size_t known = cpxMapGetNumber(names, address);
    if (known || hasher->isUnordered) return known;
    hasher->failed |= !cpxMapReserve(names, names->count + 1);
    if (!hasher->failed) cpxMapPutNumber(names, address, names->count + 1);
    return names->count;
}

static uint64_t numberAt(const uint8_t *at, size_t size) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (size == sizeof wide) memcpy(&wide, at, sizeof wide);
    if (size == sizeof narrow) memcpy(&narrow, at, sizeof narrow);
    return size < sizeof narrow ? *at : wide | narrow;
}

CPX_INLINE uint64_t mixField(Hasher *hasher, uint64_t hash, cpxField field, const void *object) {
    enum { LEAST_ADDRESS = 0x10000 };
    const uint8_t *at = (const uint8_t *)object + field.offset;
    if (field.type == CPX_FIELD_FLOATS) {
        for (size_t i = 0; i < field.size / sizeof(cpFloat); i++)
            hash = cpxMixFloat(hash, ((const cpFloat *)(const void *)at)[i]);
        return hash;
    }
    const uint64_t number = numberAt(at, field.size);
    switch (field.type) {
    case CPX_FIELD_NUMBER:
        return cpxMix(hash, number);
    case CPX_FIELD_LABEL:
        return cpxMix(hash, number < LEAST_ADDRESS
                                ? number
                                : LEAST_ADDRESS + nameOf(hasher, &hasher->names->labels, number));
    case CPX_FIELD_BODY:
        return cpxMix(hash, number ? nameOf(hasher, &hasher->names->bodies, number) : 0);
    case CPX_FIELD_SHAPE:
        return cpxMix(hash, (uint32_t)(*(const cpShape *const *)(const void *)at)->hashid);
    case CPX_FIELD_FUNC:
        return cpxMix(hash, number != 0);
    default:
        return hash;
    }
}

CPX_INLINE uint64_t mixFields(Hasher *hasher, uint64_t hash, cpxFields fields, const void *object) {
    CPX_UNROLLED
    for (size_t i = 0; i < fields.count; i++)
        hash = mixField(hasher, hash, fields.items[i], object);
    return hash;
}

static uint64_t hashShape(Hasher *hasher, const cpShape *shape) {
    uint64_t hash = mixFields(hasher, shape->klass->type, CPX_FIELDS(cpxShapeSurface), shape);
    hash = mixFields(hasher, hash, CPX_FIELDS(cpxShapeSubstance), shape);
    if (!cpxIsStockShape(&hasher->physics->chipmunk, shape)) return hash;
    if (shape->klass->type == CP_CIRCLE_SHAPE)
        return mixFields(hasher, hash, CPX_FIELDS(cpxCircleGeometry), shape);
    if (shape->klass->type == CP_SEGMENT_SHAPE)
        return mixFields(hasher, hash, CPX_FIELDS(cpxSegmentGeometry), shape);
    const cpPolyShape *polygon = (const cpPolyShape *)shape;
    for (int i = 0; i < polygon->count; i++)
        hash = mixFields(hasher, hash, CPX_FIELDS(cpxPolygonFace), &cpxLocalFaces(polygon)[i]);
    return mixFields(hasher, hash, CPX_FIELDS(cpxPolygonGeometry), shape);
}

static uint64_t hashJoint(Hasher *hasher, const cpConstraint *joint) {
    uint64_t hash = mixFields(hasher, 0, CPX_FIELDS(cpxJointSettings), joint);
    const cpxJointKind *kind = cpxJointKindOf(joint);
    if (!kind) return hash;
    hash = mixFields(hasher, cpxMix(hash, cpxJointKindNumber(kind)), kind->settings, joint);
    return mixField(hasher, hash, kind->impulse, joint);
}

static uint64_t mixImpulses(Hasher *hasher, uint64_t hash, const cpArbiter *arbiter) {
    for (int i = 0; i < arbiter->count; i++)
        hash = mixFields(hasher, hash, CPX_FIELDS(cpxContactImpulse), &arbiter->contacts[i]);
    return hash;
}

static uint64_t mixListedPair(Hasher *hasher, uint64_t hash, cpArbiter *arbiter) {
    hash = mixFields(hasher, hash, CPX_FIELDS(cpxPairFields), cpxPairOf(arbiter));
    for (int i = 0; i < arbiter->count; i++)
        hash = mixFields(hasher, hash, CPX_FIELDS(cpxContactPlace), &arbiter->contacts[i]);
    return mixImpulses(hasher, hash, arbiter);
}

static void addJoint(Hasher *hasher, cpConstraint *joint) {
    hasher->digest->add(hasher->digest, cpxDescribeObject(CPX_OBJECT_CONSTRAINT, joint),
                        hashJoint(hasher, joint));
}

static uint64_t hashBody(Hasher *hasher, const cpBody *body) {
    uint64_t hash = nameOf(hasher, &hasher->names->bodies, (uintptr_t)body);
    hash = mixFields(hasher, hash, CPX_FIELDS(cpxBodyProperties), body);
    hash = mixFields(hasher, hash, CPX_FIELDS(cpxBodyVelocity), body);
    hash = mixFields(hasher, hash, CPX_FIELDS(cpxBodyMotion), body);
    return cpxMix(hash, 2U * cpxHasStockVelocity(&hasher->physics->chipmunk, body) +
                            cpxHasStockPosition(&hasher->physics->chipmunk, body));
}

/// With it go the contacts and, if it sleeps, the joints that would sleep with it.
static void addBody(Hasher *hasher, cpBody *body) {
    uint64_t hash = hashBody(hasher, body);
    for (cpArbiter *arbiter = cpxIsStatic(body) ? NULL : body->arbiterList; arbiter;
         arbiter = cpArbiterNext(arbiter, body))
        hash = cpxSleepsWith(arbiter, body) ? mixListedPair(hasher, hash, arbiter)
                                            : cpxMix(hash, cpxPairOf(arbiter)->key);
    hasher->digest->add(hasher->digest, cpxDescribeObject(CPX_OBJECT_BODY, body), hash);
    for (cpConstraint *joint = body->sleeping.root ? body->constraintList : NULL; joint;
         joint = cpConstraintNext(joint, body)) {
        if (cpxSleepOwner(joint->a, joint->b) == body) addJoint(hasher, joint);
    }
}

static void addBodies(Hasher *hasher, const cpArray *list) {
    for (int i = 0; i < list->num; i++) {
        if (i + 8 < list->num) {
            const cpBody *soon = list->arr[i + 4];
            cpxPrefetchBytes(list->arr[i + 8], sizeof(cpBody));
            cpxMapPrefetch(&hasher->names->bodies, (uintptr_t)soon);
            if (soon->arbiterList) cpxPrefetchBytes(soon->arbiterList, sizeof(cpxPair));
        }
        CP_BODY_FOREACH_COMPONENT((cpBody *)list->arr[i], body) addBody(hasher, body);
    }
}

static cpShape *memberAt(const cpxBroadphase *phase, cpxSide side, size_t index) {
    return phase->proxies.items[phase->members[side].items[index].as.index[0]].shape;
}

static void addShapes(Hasher *hasher, cpxBroadphase *phase, cpxSide side) {
    cpxBroadphaseSortMembers(phase, side);
    for (size_t i = 0; i < phase->members[side].count; i++) {
        cpShape *shape = memberAt(phase, side, i);
        if (i + 8 < phase->members[side].count) {
            cpxPrefetchShape(memberAt(phase, side, i + 8), 8);
            cpxMapPrefetch(&hasher->names->bodies, (uintptr_t)memberAt(phase, side, i + 4)->body);
        }
        // A body that was never added is recorded too, if it has shapes.
        if (!cpxMapGet(&hasher->names->bodies, (uintptr_t)shape->body))
            addBody(hasher, shape->body);
        hasher->digest->add(hasher->digest, cpxDescribeObject(CPX_OBJECT_SHAPE, shape),
                            hashShape(hasher, shape));
    }
}

static uint64_t hashSpace(Hasher *hasher) {
    const cpSpace *space = hasher->physics->space;
    uint64_t hash = mixFields(hasher, 0, CPX_FIELDS(cpxSpaceSettings), space);
    for (const cpxPair *pair = hasher->physics->pairs.first; pair; pair = pair->chain.next) {
        const cpArbiter *arbiter = &pair->arbiter;
        if (cpxIsListed(arbiter)) continue;
        hash = cpxMix(cpxMix(cpxMix(hash, pair->key), (uint64_t)arbiter->state),
                      space->stamp - arbiter->stamp);
        hash = mixImpulses(hasher, hash, arbiter);
    }
    return hash;
}

/// The objects that are out of the space, as in a pool. They have no ids, and the ledger's order
/// depends on the history, so their hashes are summed.
static uint64_t sumRemoved(Hasher *hasher, const cpxLedger *ledger) {
    uint64_t sum = 0;
    hasher->isUnordered = true;
    for (size_t i = 0; i < ledger->dirty.count; i++) {
        const cpxTracked *tracked = cpxAsTracked(ledger->dirty.items[i]);
        if (!tracked || tracked->entry.place != CPX_PLACE_REMOVED || !tracked->isHashedWhenOut)
            continue;
        const void *object = tracked->entry.object;
        // A body that is named has been hashed with the shapes or joints that it has in the space.
        if (cpxMapGet(&hasher->names->bodies, (uintptr_t)object)) continue;
        sum +=
            cpxMix(tracked->kind, tracked->kind == CPX_OBJECT_BODY    ? hashBody(hasher, object)
                                  : tracked->kind == CPX_OBJECT_SHAPE ? hashShape(hasher, object)
                                                                      : hashJoint(hasher, object));
    }
    return sum;
}

/// A body that only joints use, such as a mouse body.
static void addIfOutside(Hasher *hasher, cpBody *body) {
    if (!body->space && !cpxMapGet(&hasher->names->bodies, (uintptr_t)body)) addBody(hasher, body);
}

bool cpxTrackerDigest(cpxTracker *tracker, cpxDigest *digest, bool asRelease1) {
    cpxPhysics *physics = &tracker->physics;
    cpxHashNames *names = &tracker->names;
    if (!cpxTrackerAttach(tracker) || !cpxPairsCatchUp(&physics->pairs)) return false;
    const cpSpace *space = physics->space;
    Hasher hasher = {physics, names, digest, false, false};
    cpxMapClear(&names->bodies);
    cpxMapClear(&names->labels);
    addBodies(&hasher, space->dynamicBodies);
    addBodies(&hasher, space->staticBodies);
    addBodies(&hasher, space->sleepingComponents);
    addBody(&hasher, space->staticBody);
    addShapes(&hasher, physics->phase, CPX_SIDE_AWAKE);
    addShapes(&hasher, physics->phase, CPX_SIDE_RESTING);
    for (int i = 0; i < space->constraints->num; i++) {
        cpConstraint *joint = space->constraints->arr[i];
        if (!asRelease1) addIfOutside(&hasher, joint->a);
        if (!asRelease1) addIfOutside(&hasher, joint->b);
        addJoint(&hasher, joint);
    }
    const uint64_t spaceHash = hashSpace(&hasher);
    digest->add(digest, (cpxObject){0},
                spaceHash + (asRelease1 ? 0 : sumRemoved(&hasher, tracker->ledger)));
    return !hasher.failed;
}
