// Pairs in a save, in order of key. Times are ages, so the space's stamp need not be stored, and a
// pair keeps only what can still be read of it.
#include "../track/frame_layout.h"
#include "internal.h"

CPX_COVERS(cpxPairFields, 14);
CPX_COVERS(cpxContactImpulse, 3);
CPX_COVERS(cpxContactPlace, 4);

enum {
    MOST = CP_MAX_CONTACTS_PER_ARBITER,
    /// Two shapes get a second pair if the game puts one to sleep while they touch.
    MOST_ALIKE = 8
};

static const char *const stateWords[] = {[CP_ARBITER_STATE_FIRST_COLLISION] = "first",
                                         [CP_ARBITER_STATE_NORMAL] = "touching",
                                         [CP_ARBITER_STATE_IGNORE] = "ignored",
                                         [CP_ARBITER_STATE_CACHED] = "separated",
                                         NULL};

/// The game may change a shape's collision type, and the pair's separate callback still goes to the
/// handlers of its last touch. So those are stored, by their types.
typedef enum Label { HANDLER_A, HANDLER_B, WILDCARD_A, WILDCARD_B, USER_DATA, LABELS } Label;

typedef struct ContactHead {
    uint64_t shapes[2];
    enum cpArbiterState state;
    cpBool isSolid, isSwapped;
    cpTimestamp age, solidAge;
    cpVect normal, surfaceVelocity;
    cpFloat elasticity, friction;
    cpxReference labels[LABELS];
} ContactHead;

typedef struct ContactRow {
    ContactHead head;
    cpxFloats impulses, offsets, masses;
    cpxNumbers features;
} ContactRow;

struct cpxStagedPair {
    ContactHead head;
    uint64_t key;
    struct cpContact contacts[MOST];
    int count;
    bool hasMasses, isAsleep;
    size_t dataFixup; ///< 1 + the index of its user data's fixup, or 0.
    cpxPair *made;
};

#define ROW ContactRow
static const cpxColumn contactColumns[] = {
    CPX_UNSIGNED("shapeA", head.shapes[0], CPX_ID),
    CPX_UNSIGNED("shapeB", head.shapes[1], CPX_ID),
    CPX_CHOICE("state", head.state, stateWords),
    CPX_UNSIGNED("solid", head.isSolid, CPX_FLAG),
    CPX_UNSIGNED("age", head.age, 0, UINT32_MAX),
    CPX_UNSIGNED("solidAge", head.solidAge, 0, UINT32_MAX),
    CPX_FLOATS("normal", head.normal, CPX_FINITE),
    CPX_FLOAT_LIST("impulses", impulses, CPX_FINITE),
    CPX_NUMBER_LIST("features", features),
    CPX_FLOAT_LIST("offsets", offsets, CPX_FINITE),
    CPX_FLOAT_LIST("masses", masses, CPX_AMOUNT_OR_INFINITY),
    CPX_FLOATS("elasticity", head.elasticity, CPX_NOT_NAN),
    CPX_FLOATS("friction", head.friction, CPX_NOT_NAN),
    CPX_FLOATS("surfaceVelocity", head.surfaceVelocity, CPX_FINITE),
    CPX_REFERENCE("userData", head.labels[USER_DATA]),
    CPX_REFERENCE("handlerTypeA", head.labels[HANDLER_A]),
    CPX_REFERENCE("handlerTypeB", head.labels[HANDLER_B]),
    CPX_REFERENCE("wildcardTypeA", head.labels[WILDCARD_A]),
    CPX_REFERENCE("wildcardTypeB", head.labels[WILDCARD_B]),
    CPX_UNSIGNED("swapped", head.isSwapped, CPX_FLAG),
};
static const cpxSchema contactSchema = CPX_SCHEMA("contact", 2, contactColumns);
#undef ROW

static void describeHead(cpxSaving *saving, const cpxPair *pair, ContactHead *head) {
    const cpArbiter *arbiter = &pair->arbiter;
    const cpTimestamp now = saving->tracker->space->stamp;
    head->shapes[0] = cpxShapeId(arbiter->a);
    head->shapes[1] = cpxShapeId(arbiter->b);
    head->state = arbiter->state;
    head->isSolid = cpxIsListed(arbiter);
    head->isSwapped = arbiter->swapped != 0;
    head->age = arbiter->contacts == pair->contacts ? now - arbiter->stamp : 0;
    head->solidAge = head->isSolid ? now - pair->listedAt : 0;
    if (arbiter->state != CP_ARBITER_STATE_CACHED) {
        head->normal = arbiter->n;
        head->elasticity = arbiter->e;
        head->friction = arbiter->u;
        head->surfaceVelocity = arbiter->surface_vr;
    }
    const cpCollisionType types[] = {arbiter->handler->typeA, arbiter->handler->typeB,
                                     arbiter->handlerA->typeA, arbiter->handlerB->typeA};
    for (Label i = HANDLER_A; i < USER_DATA; i++)
        head->labels[i] = cpxReferToLabel(saving, (uintptr_t)types[i]);
    head->labels[USER_DATA] = cpxReferToData(saving, arbiter->data);
}

static void savePair(cpxSaving *saving, const cpxPair *pair) {
    const cpArbiter *arbiter = &pair->arbiter;
    const size_t count = (size_t)arbiter->count;
    cpFloat impulses[MOST][2], offsets[MOST][4], masses[MOST][2];
    uint64_t features[MOST][2];
    ContactRow row = {.impulses = {*impulses, 2 * count}, .features = {*features, 2 * count}};
    describeHead(saving, pair, &row.head);
    for (size_t i = 0; i < count; i++) {
        const struct cpContact *contact = &arbiter->contacts[i];
        impulses[i][0] = contact->jnAcc, impulses[i][1] = contact->jtAcc;
        cpxFeaturesOfHash(arbiter->a, arbiter->b, contact->hash, features[i]);
        if (!row.head.isSolid) continue;
        offsets[i][0] = contact->r1.x, offsets[i][1] = contact->r1.y;
        offsets[i][2] = contact->r2.x, offsets[i][3] = contact->r2.y;
        masses[i][0] = contact->nMass, masses[i][1] = contact->tMass;
        row.offsets = (cpxFloats){*offsets, 4 * count};
        struct cpContact derived = {.r1 = contact->r1, .r2 = contact->r2};
        cpxSetContactMasses(arbiter, &derived);
        if (CPX_DIFFER(derived.nMass, contact->nMass) | CPX_DIFFER(derived.tMass, contact->tMass))
            row.masses = (cpxFloats){*masses, 2 * count};
    }
    cpxPutRow(&saving->writer, &row);
}

static bool gatherSleeping(const cpSpace *space, cpxKeyedArray *sleeping) {
    sleeping->count = 0;
    for (int i = 0; i < space->sleepingComponents->num; i++) {
        CP_BODY_FOREACH_COMPONENT((cpBody *)space->sleepingComponents->arr[i], body) {
            CP_BODY_FOREACH_ARBITER(body, arbiter) {
                cpxPair *pair = cpxPairOf(arbiter);
                if (cpxSleepsWith(arbiter, body) && pair->chained == CPX_UNCHAINED &&
                    !cpxKeyedPush(sleeping, (cpxKeyed){pair->key, {pair}}))
                    return false;
            }
        }
    }
    cpxSort(sleeping->items, sleeping->count);
    return true;
}

void cpxSaveContacts(cpxSaving *saving) {
    cpxPairs *pairs = &saving->tracker->physics.pairs;
    const cpxKeyedArray *sleeping = &saving->sorted;
    if (!cpxPairsCatchUp(pairs) || !gatherSleeping(pairs->space, &saving->sorted)) {
        cpxRowsOutOfMemory(&saving->writer.rows);
        return;
    }
    cpxBeginTable(&saving->writer, &contactSchema);
    size_t next = 0;
    for (const cpxPair *pair = pairs->first; pair; pair = pair->chain.next) {
        for (; next < sleeping->count && sleeping->items[next].key < pair->key; next++)
            savePair(saving, sleeping->items[next].as.item);
        savePair(saving, pair);
    }
    for (; next < sleeping->count; next++) savePair(saving, sleeping->items[next].as.item);
    cpxEndTable(&saving->writer);
}

static bool checkContactRow(cpxLoading *loading, const ContactRow *row, const cpShape *a,
                            const cpShape *b) {
    cpxRows *rows = &loading->reader.rows;
    const size_t count = row->impulses.count / 2;
    if (a->body == b->body) return cpxRefuseRow(rows, row, "its shapes are on one body");
    if (a->klass->type != b->klass->type ? a->klass->type > b->klass->type
                                         : row->head.shapes[0] > row->head.shapes[1])
        return cpxRefuseRow(rows, row, "its shapes are the wrong way round");
    if (count > MOST || row->impulses.count != 2 * count || row->features.count != 2 * count ||
        row->offsets.count != (row->head.isSolid ? 4 * count : 0) ||
        (row->masses.count && row->masses.count != 2 * count))
        return cpxRefuseRow(rows, row, "its lists are not all of the same 0, 1 or 2 points");
    if (row->head.isSolid && (!count || row->head.state == CP_ARBITER_STATE_CACHED))
        return cpxRefuseRow(rows, row, "it is solid, but does not touch");
    for (Label i = HANDLER_A; i < LABELS; i++) {
        if (!cpxCheckReference(loading, row->head.labels[i])) return false;
    }
    return true;
}

static cpxStagedPair stage(cpxLoading *loading, const ContactRow *row, const cpShape *a,
                           const cpShape *b) {
    const cpBody *owner =
        cpxSleepOwner(cpxStagedBody(loading, a->body), cpxStagedBody(loading, b->body));
    cpxStagedPair staged = {row->head, cpxPairKey((uint32_t)a->hashid, (uint32_t)b->hashid),
                            .count = (int)(row->impulses.count / 2),
                            .hasMasses = row->masses.count > 0,
                            .isAsleep = row->head.isSolid && owner->sleeping.root};
    for (size_t i = 0; i < (size_t)staged.count; i++) {
        struct cpContact *contact = &staged.contacts[i];
        contact->jnAcc = row->impulses.items[2 * i];
        contact->jtAcc = row->impulses.items[2 * i + 1];
        contact->hash = cpxHashOfFeatures(a, b, &row->features.items[2 * i]);
        if (!row->head.isSolid) continue;
        contact->r1 = cpv(row->offsets.items[4 * i], row->offsets.items[4 * i + 1]);
        contact->r2 = cpv(row->offsets.items[4 * i + 2], row->offsets.items[4 * i + 3]);
        if (!staged.hasMasses) continue;
        contact->nMass = row->masses.items[2 * i];
        contact->tMass = row->masses.items[2 * i + 1];
    }
    return staged;
}

static void readContact(cpxLoading *loading, const ContactRow *row) {
    cpxRows *rows = &loading->reader.rows;
    const cpxLoadedObject *a = cpxFindLoadedObject(loading, row->head.shapes[0], CPX_OBJECT_SHAPE),
                          *b = cpxFindLoadedObject(loading, row->head.shapes[1], CPX_OBJECT_SHAPE);
    if (!a || !b || a->isLoose || b->isLoose) {
        cpxRefuseRow(rows, row, "a shape is missing from the space");
        return;
    }
    if (!a->object || !b->object || !checkContactRow(loading, row, a->object, b->object)) return;
    cpxStagedPair pair = stage(loading, row, a->object, b->object);
    // The slot is known once the pair has been made.
    const size_t fixupsBefore = loading->fixups.count;
    cpxFixLater(loading, row->head.labels[USER_DATA], NULL);
    if (loading->fixups.count > fixupsBefore) pair.dataFixup = loading->fixups.count;
    const cpxStagedPair *earlier = loading->staged->pairs.items;
    const size_t count = loading->staged->pairs.count;
    if ((count && earlier[count - 1].key > pair.key) ||
        (count >= MOST_ALIKE && earlier[count - MOST_ALIKE].key == pair.key)) {
        cpxRefuseRow(rows, row, "it is out of order, or repeated");
    } else if (!CPX_PUSH(loading->staged->pairs, pair) ||
               (pair.isAsleep &&
                !cpxPrepareBlock(&loading->tracker->contactBlocks, cpxChipmunkNewContacts()))) {
        cpxRowsOutOfMemory(rows);
    }
}

void cpxReadContactRows(cpxLoading *loading) {
    // These are large to copy as the array grows. The world's count is a guess that no file can
    // inflate.
    if (!CPX_RESERVE(loading->staged->pairs, loading->tracker->space->cachedArbiters->entries))
        cpxRowsOutOfMemory(&loading->reader.rows);
    cpxBeginReading(&loading->reader, &contactSchema);
    for (ContactRow row; cpxTakeRow(&loading->reader, &row);) readContact(loading, &row);
}

static void findHandlers(cpxLoading *loading, const cpxStagedPair *staged) {
    cpSpace *space = loading->tracker->space;
    cpArbiter *arbiter = &staged->made->arbiter;
    uintptr_t labels[USER_DATA];
    for (Label i = HANDLER_A; i < USER_DATA; i++)
        labels[i] = cpxFollowReference(loading, staged->head.labels[i]);
    arbiter->handler =
        cpxFindHandler(space, labels[HANDLER_A], labels[HANDLER_B], &space->defaultHandler);
    arbiter->handlerA =
        cpxFindHandler(space, labels[WILDCARD_A], CP_WILDCARD_COLLISION_TYPE, &cpxNoHandler);
    arbiter->handlerB =
        cpxFindHandler(space, labels[WILDCARD_B], CP_WILDCARD_COLLISION_TYPE, &cpxNoHandler);
}

static cpxPair *makePair(cpxTracker *tracker, const cpxStagedPair *staged) {
    const ContactHead *head = &staged->head;
    uint32_t proxies[2];
    cpxProxiesOfKey(tracker->physics.phase, staged->key, proxies);
    cpxPair *pair = cpxPairNew(&tracker->physics.pairs, proxies[0], proxies[1]);
    cpArbiter *arbiter = &pair->arbiter;
    arbiter->state = head->state;
    arbiter->swapped = head->isSwapped;
    arbiter->stamp = tracker->space->stamp - head->age;
    pair->listedAt = tracker->space->stamp - head->solidAge;
    arbiter->n = head->normal;
    arbiter->e = head->elasticity;
    arbiter->u = head->friction;
    arbiter->surface_vr = head->surfaceVelocity;
    arbiter->count = staged->count;
    if (staged->isAsleep) arbiter->contacts = cpxTakeBlock(&tracker->contactBlocks);
    for (int i = 0; i < staged->count; i++) {
        arbiter->contacts[i] = staged->contacts[i];
        if (head->isSolid && !staged->hasMasses)
            cpxSetContactMasses(arbiter, &arbiter->contacts[i]);
    }
    return pair;
}

void cpxFillContacts(cpxLoading *loading) {
    cpxTracker *tracker = loading->tracker;
    cpxPair *previous = NULL;
    for (size_t i = 0; i < loading->staged->pairs.count; i++) {
        cpxStagedPair *staged = &loading->staged->pairs.items[i];
        cpxPair *pair = staged->made = makePair(tracker, staged);
        findHandlers(loading, staged);
        if (staged->dataFixup)
            loading->fixups.items[staged->dataFixup - 1].slot = &pair->arbiter.data;
        if (staged->isAsleep) {
            CPX_APPEND(tracker->late, (cpxKeyed){0, {pair}});
            continue;
        }
        cpxPairCache(&tracker->physics.pairs, pair, previous);
        previous = pair;
        if (staged->head.isSolid) cpxRestoreActive(tracker, pair);
    }
    cpxListInOrder(&tracker->physics.pairs, &tracker->late, &tracker->sorted);
    cpxClearBlocks(&tracker->contactBlocks);
}

// If the game has ended a pair since, it is in the pool, where this does no harm.
void cpxFindContactHandlers(cpxLoading *loading) {
    for (size_t i = 0; i < loading->staged->pairs.count; i++)
        findHandlers(loading, &loading->staged->pairs.items[i]);
}
