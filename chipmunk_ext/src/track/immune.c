// Carrying immune bodies over a seek: copying them, and writing the copies back.
#include "immune_internal.h"

struct cpxBodyCopy {
    cpxTracked *tracked;
    cpBody body;
    uint64_t id;
    cpxPlace place;
    bool isDestroyed;
};

/// A shape or a joint.
struct cpxAttachmentCopy {
    cpxTracked *tracked;
    size_t offset, size; ///< Of its ledger image.
    uint64_t id;
    cpVect impulse;
    cpxPlace place;
};

/// A pair that has begun and not yet separated.
struct cpxContactCopy {
    cpArbiter arbiter;
    struct cpContact contacts[CP_MAX_CONTACTS_PER_ARBITER];
    bool isSolid;
};

cpxImmuneBodies *cpxImmuneBodiesNew(cpxTracker *tracker) {
    cpxImmuneBodies *immune = cpxAllocate(1, sizeof *immune);
    if (immune) immune->tracker = tracker;
    return immune;
}

void cpxImmuneBodiesFree(cpxImmuneBodies *immune) {
    if (!immune) return;
    void *const arrays[] = {immune->bodies.items, immune->attachments.items, immune->contacts.items,
                            immune->images.items, immune->followers.items,   immune->chains.items,
                            immune->posed.items,  immune->glides.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxMapFree(&immune->inSpace);
    cpxMapFree(&immune->chained);
    cpxMapFree(&immune->glideOf);
    cpxFree(immune);
}

static bool isImmune(const cpxTracker *tracker, const cpBody *body) {
    const cpxTracked *tracked = cpxTrackerFind(tracker, body);
    return tracked && tracked->entry.immuneSlot;
}

/// Whether something between two bodies is dealt with from the side of `body`, which is immune.
static bool isTurnOf(const cpxTracker *tracker, const cpBody *body, const cpBody *first) {
    return first == body || !isImmune(tracker, first);
}

typedef void (*PairFunc)(cpxImmuneBodies *immune, cpxPair *pair, const cpShape *other);

/// Visits, once each, the pairs of immune shapes that have begun and not separated.
static void eachOpenPair(cpxImmuneBodies *immune, PairFunc func) {
    const cpxTracker *tracker = immune->tracker;
    const cpxEntries *marked = &tracker->ledger->immune;
    for (size_t i = 0; i < marked->count; i++) {
        const cpxTracked *body = cpxAsTracked(marked->items[i]);
        if (!body || !body->as.body.shapeCount) continue;
        const cpBody *object = body->entry.object;
        CP_BODY_FOREACH_SHAPE(object, shape) {
            const cpxTracked *tracked = cpxTrackerFind(tracker, shape);
            if (!tracked || !tracked->isIndexed) continue;
            const uint32_t proxy = tracked->as.shape.proxy;
            for (cpxPair *pair = tracker->physics.phase->proxies.items[proxy].pairs; pair;
                 pair = cpxNextSibling(pair, proxy)) {
                const cpArbiter *arbiter = &pair->arbiter;
                if (arbiter->state != CP_ARBITER_STATE_CACHED &&
                    isTurnOf(tracker, shape->body, arbiter->body_a))
                    func(immune, pair, arbiter->a == shape ? arbiter->b : arbiter->a);
            }
        }
    }
}

// A shape that is rewound out of the space parts from the immune shapes that it touches. What the
// game counted in their begin callbacks may be immune too, so it must hear of that.

static void lineUpIfLeaving(cpxImmuneBodies *immune, cpxPair *pair, const cpShape *other) {
    if (isImmune(immune->tracker, other->body) ||
        cpxTrackerFind(immune->tracker, other)->entry.imagePlace == CPX_PLACE_IN_PLAY)
        return;
    pair->nextInLine = immune->leaving;
    immune->leaving = pair;
}

bool cpxFindLeavingContacts(cpxImmuneBodies *immune) {
    immune->leaving = NULL;
    if (cpxPairsCatchUp(&immune->tracker->physics.pairs)) eachOpenPair(immune, lineUpIfLeaving);
    return immune->leaving != NULL;
}

void cpxEndLeavingContacts(cpxImmuneBodies *immune) {
    cpxTracker *tracker = immune->tracker;
    cpxPairSorter sorter = {{NULL}};
    for (cpxPair *pair = immune->leaving, *next = NULL; pair; pair = next) {
        next = pair->nextInLine;
        cpxWake(tracker, pair->arbiter.body_a);
        cpxWake(tracker, pair->arbiter.body_b);
        cpxSorterAdd(&sorter, pair);
    }
    cpxTrackerExpectEdits(tracker);
    tracker->space->locked++;
    for (cpxPair *pair = cpxSorterFinish(&sorter); pair; pair = pair->nextInLine) {
        cpArbiter *arbiter = &pair->arbiter;
        arbiter->state = CP_ARBITER_STATE_INVALIDATED;
        arbiter->handler->separateFunc(arbiter, tracker->space, arbiter->handler->userData);
        cpxPairRelease(&tracker->physics.pairs, pair);
    }
    cpxUnlock(&tracker->physics);
}

// Copying. Each copy holds its entry, since Verify takes steps before it puts them back.

static cpxTracked *nextRemoved(const cpxTracked *attachment, const cpBody *body) {
    return attachment->neighbours[attachment->bodies[0] != body].after;
}

static bool copyAttachment(cpxImmuneBodies *immune, cpxTracked *tracked) {
    if (!tracked) return true;
    cpxAttachmentCopy copy = {tracked, immune->images.count, .id = tracked->id,
                              .place = (cpxPlace)tracked->entry.place};
    if (!cpxLedgerCapture(&tracked->entry, &immune->images)) return false;
    copy.size = immune->images.count - copy.offset;
    if (tracked->kind == CPX_OBJECT_CONSTRAINT && tracked->as.joint.kind) {
        const cpxField impulse = tracked->as.joint.kind->impulse;
        memcpy(&copy.impulse, (const uint8_t *)tracked->entry.object + impulse.offset,
               impulse.size);
    }
    if (!CPX_PUSH(immune->attachments, copy)) return false;
    cpxLedgerHold(&tracked->entry, CPX_PLACE_IN_PLAY);
    return true;
}

static bool copyAttachments(cpxImmuneBodies *immune, cpBody *body) {
    const cpxTracker *tracker = immune->tracker;
    bool succeeded = true;
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        if (joint->space == tracker->space && isTurnOf(tracker, body, joint->a))
            succeeded &= copyAttachment(immune, cpxTrackerFind(tracker, joint));
    }
    CP_BODY_FOREACH_SHAPE(body, shape) {
        if (shape->space == tracker->space)
            succeeded &= copyAttachment(immune, cpxTrackerFind(tracker, shape));
    }
    for (cpxTracked *removed = cpxMapGet(&tracker->removed, (uintptr_t)body); removed;
         removed = nextRemoved(removed, body)) {
        if (isTurnOf(tracker, body, removed->bodies[0]))
            succeeded &= copyAttachment(immune, removed);
    }
    return succeeded;
}

static void countContact(cpxImmuneBodies *immune, cpxPair *pair, const cpShape *other) {
    (void)pair, (void)other;
    immune->contacts.count++;
}

static void copyContact(cpxImmuneBodies *immune, cpxPair *pair, const cpShape *other) {
    (void)other;
    cpxContactCopy copy = {pair->arbiter, .isSolid = cpxIsListed(&pair->arbiter)};
    for (int i = 0; i < pair->arbiter.count; i++) copy.contacts[i] = pair->arbiter.contacts[i];
    CPX_APPEND(immune->contacts, copy);
}

bool cpxCopyImmuneBodies(cpxImmuneBodies *immune, cpxFollowing following) {
    cpxTracker *tracker = immune->tracker;
    const cpxEntries *marked = &tracker->ledger->immune;
    CPX_ASSERT(!immune->bodies.count && !immune->attachments.count && !immune->contacts.count);
    if (!cpxPairsCatchUp(&tracker->physics.pairs) || !CPX_RESERVE(immune->bodies, marked->count))
        return false;
    for (size_t i = 0; i < marked->count; i++) {
        cpxTracked *tracked = cpxAsTracked(marked->items[i]);
        if (!tracked) continue;
        cpBody *body = tracked->entry.object;
        CPX_APPEND(immune->bodies,
                   (cpxBodyCopy){tracked, *body, tracked->id, (cpxPlace)tracked->entry.place,
                                 tracked->isDestroyed});
        cpxLedgerHold(&tracked->entry, CPX_PLACE_IN_PLAY);
        if (!copyAttachments(immune, body)) return false;
    }
    eachOpenPair(immune, countContact);
    const size_t contacts = immune->contacts.count;
    immune->contacts.count = 0;
    if (!CPX_RESERVE(immune->contacts, contacts)) return false;
    eachOpenPair(immune, copyContact);
    immune->lastStep = tracker->space->curr_dt;
    return cpxFindFollowers(immune, following);
}

void cpxDropImmuneCopies(cpxImmuneBodies *immune) {
    cpxLedger *ledger = immune->tracker->ledger;
    for (size_t i = 0; i < immune->bodies.count; i++)
        cpxLedgerDrop(ledger, &immune->bodies.items[i].tracked->entry, CPX_PLACE_IN_PLAY);
    for (size_t i = 0; i < immune->attachments.count; i++)
        cpxLedgerDrop(ledger, &immune->attachments.items[i].tracked->entry, CPX_PLACE_IN_PLAY);
    immune->bodies.count = immune->attachments.count = immune->contacts.count = 0;
    immune->images.count = 0;
}

// Putting back: all that the frame has of them is taken out, and the copies go in.

static void targetForRemoval(cpxTracked *tracked) {
    if (!tracked || !tracked->entry.object) return;
    cpxLedgerAddTarget(tracked->tracker->ledger, &tracked->entry, NULL, 0, CPX_PLACE_NONE);
    if (tracked->entry.place != CPX_PLACE_NONE) cpxTrackerRemove(tracked, CPX_PLACE_NONE);
}

static void targetAttachment(void *tracker, cpxObjectKind kind, void *object) {
    (void)kind;
    targetForRemoval(cpxTrackerFind(tracker, object));
}

static void takeOutAll(const cpxImmuneBodies *immune) {
    cpxTracker *tracker = immune->tracker;
    for (size_t i = 0; i < immune->attachments.count; i++)
        targetForRemoval(immune->attachments.items[i].tracked);
    for (size_t i = 0; i < immune->bodies.count; i++) {
        cpxTracked *tracked = immune->bodies.items[i].tracked;
        cpBody *body = tracked->entry.object;
        if (!body) continue;
        cpxTrackerEachAttachment(tracker, body, targetAttachment, tracker);
        for (cpxTracked *removed = NULL;
             (removed = cpxMapGet(&tracker->removed, (uintptr_t)body)) != NULL;)
            targetForRemoval(removed);
        targetForRemoval(tracked);
    }
}

static void loadBody(cpBody *body, const cpBody *copy) {
    uint8_t fields[sizeof *body];
    const cpxFields tables[] = {CPX_FIELDS(cpxBodyProperties), CPX_FIELDS(cpxBodyVelocity),
                                CPX_FIELDS(cpxBodyMotion)};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        cpxSaveFields(tables[i], copy, fields);
        cpxLoadFields(tables[i], body, fields);
    }
    body->sleeping.root = body->sleeping.next = NULL;
}

/// It keeps its id, unless the frame has given that to another.
static void addWithId(cpxTracked *tracked, uint64_t id) {
    cpxTracker *tracker = tracked->tracker;
    const cpxSerials before = tracker->serials;
    cpxTrackerAdd(tracked);
    if (tracked->id != id && !cpxTakeId(tracked, id)) return;
    tracker->serials = before;
    uint64_t *last = &tracker->serials.last[id % CPX_ID_SERIES - CPX_SERIES_MOVING_BODY];
    if (*last < id / CPX_ID_SERIES) *last = id / CPX_ID_SERIES;
}

static void addShapeWithId(cpxTracked *tracked, cpHashValue id) {
    cpSpace *space = tracked->tracker->space;
    const cpHashValue next = space->shapeIDCounter;
    const bool isFree = !cpxBroadphaseFind(tracked->tracker->physics.phase, (uint32_t)id);
    if (isFree) space->shapeIDCounter = id;
    cpxTrackerAdd(tracked);
    if (space->shapeIDCounter < next) space->shapeIDCounter = next;
}

/// Whether a joint may use the body: it is in the space, or never has been, like a mouse body.
static bool canBeJoined(const cpxTracker *tracker, const cpBody *body) {
    const cpxTracked *tracked = cpxTrackerFind(tracker, body);
    return body->space || !tracked || tracked->isRogue || !tracked->wasAdded;
}

static void scaleImpulse(const cpxImmuneBodies *immune, cpFloat *impulse) {
    const cpFloat step = immune->tracker->space->curr_dt;
    if (step != immune->lastStep && immune->lastStep > 0) *impulse *= step / immune->lastStep;
}

static void putBackJoint(const cpxImmuneBodies *immune, cpxAttachmentCopy copy) {
    cpConstraint *joint = copy.tracked->entry.object;
    const cpxJointKind *kind = copy.tracked->as.joint.kind;
    joint->next_a = joint->next_b = NULL;
    scaleImpulse(immune, &copy.impulse.x);
    scaleImpulse(immune, &copy.impulse.y);
    if (kind) memcpy((uint8_t *)joint + kind->impulse.offset, &copy.impulse, kind->impulse.size);
    if (copy.place != CPX_PLACE_IN_PLAY) return;
    if (canBeJoined(immune->tracker, joint->a) && canBeJoined(immune->tracker, joint->b)) {
        addWithId(copy.tracked, copy.id);
    } else {
        targetForRemoval(copy.tracked);
    }
}

static bool putBackAttachment(const cpxImmuneBodies *immune, cpxAttachmentCopy copy) {
    cpxEntry *entry = &copy.tracked->entry;
    const cpxTarget target = {entry, immune->images.items + copy.offset, copy.size,
                              CPX_PLACE_REMOVED, CPX_PLACE_NONE};
    if (!entry->object) return true;
    if (entry->klass->prepare && !entry->klass->prepare(&target)) return false;
    entry->klass->apply(&target);
    if (copy.tracked->kind == CPX_OBJECT_CONSTRAINT) {
        putBackJoint(immune, copy);
        return true;
    }
    cpShape *shape = entry->object;
    const cpHashValue id = shape->hashid;
    shape->hashid = 0;
    if (copy.place == CPX_PLACE_IN_PLAY) addShapeWithId(copy.tracked, id);
    return true;
}

static void putBackContact(const cpxImmuneBodies *immune, const cpxContactCopy *copy,
                           cpxPair *pair) {
    cpxTracker *tracker = immune->tracker;
    cpArbiter *arbiter = &pair->arbiter;
    const cpArbiter *old = &copy->arbiter;
    arbiter->data = old->data;
    arbiter->state = old->state;
    arbiter->stamp = pair->listedAt = tracker->space->stamp;
    cpxFindHandlers(&tracker->physics, arbiter);
    if (!copy->isSolid || !old->count || arbiter->a != old->a ||
        !(cpxIsDynamic(arbiter->body_a) || cpxIsDynamic(arbiter->body_b))) {
        cpxRejectPair(pair);
        return;
    }
    arbiter->e = old->e;
    arbiter->u = old->u;
    arbiter->surface_vr = old->surface_vr;
    arbiter->n = old->n;
    arbiter->count = old->count;
    for (int i = 0; i < old->count; i++) {
        pair->contacts[i] = copy->contacts[i];
        scaleImpulse(immune, &pair->contacts[i].jnAcc);
        scaleImpulse(immune, &pair->contacts[i].jtAcc);
    }
    cpxPairActivate(&tracker->physics.pairs, pair);
    CPX_APPEND(tracker->late, (cpxKeyed){0, {pair}});
}

static bool putBackContacts(cpxImmuneBodies *immune) {
    cpxTracker *tracker = immune->tracker;
    cpxPairs *pairs = &tracker->physics.pairs;
    cpxKeyedArray *sorted = &tracker->sorted;
    const size_t count = immune->contacts.count;
    if (!count) return true;
    for (size_t i = 0; i < count; i++) {
        const cpxContactCopy *copy = &immune->contacts.items[i];
        if (!copy->isSolid || !copy->arbiter.a->space || !copy->arbiter.b->space) continue;
        if (copy->arbiter.a->body->sleeping.root) cpxWake(tracker, copy->arbiter.a->body);
        if (copy->arbiter.b->body->sleeping.root) cpxWake(tracker, copy->arbiter.b->body);
    }
    const size_t spare = (size_t)tracker->space->pooledArbiters->num;
    if (!cpxPairsCatchUp(pairs) || !CPX_RESERVE(*sorted, 4 * count) ||
        !CPX_RESERVE(tracker->late, 2 * count) ||
        (spare < count && !cpxPairsReserve(pairs, pairs->capacity + count)))
        return false;
    sorted->count = 0;
    for (size_t i = 0; i < count; i++) {
        cpxContactCopy *copy = &immune->contacts.items[i];
        if (copy->arbiter.a->space && copy->arbiter.b->space)
            CPX_APPEND(*sorted, (cpxKeyed){cpxArbiterKey(&copy->arbiter), {copy}});
    }
    cpxSort(sorted->items, sorted->count);
    cpxPair *previous = NULL;
    for (size_t i = 0; i < sorted->count; i++) {
        const uint64_t key = sorted->items[i].key;
        for (cpxPair *next = previous ? previous->chain.next : pairs->first;
             next && next->key < key; next = next->chain.next)
            previous = next;
        previous = cpxPairAfter(pairs, previous, key);
        putBackContact(immune, sorted->items[i].as.item, previous);
    }
    cpxListInOrder(pairs, &tracker->late, sorted);
    return true;
}

bool cpxPutBackImmuneBodies(cpxImmuneBodies *immune) {
    cpxTracker *tracker = immune->tracker;
    const bool wasMuted = tracker->isMuted;
    tracker->isMuted = true;
    takeOutAll(immune);
    tracker->isMuted = wasMuted;
    for (size_t i = 0; i < immune->bodies.count; i++) {
        const cpxBodyCopy *copy = &immune->bodies.items[i];
        if (!copy->tracked->entry.object) continue;
        loadBody(copy->tracked->entry.object, &copy->body);
        if (copy->place == CPX_PLACE_IN_PLAY) addWithId(copy->tracked, copy->id);
        if (copy->place == CPX_PLACE_REMOVED) cpxTrackerRemove(copy->tracked, CPX_PLACE_REMOVED);
        copy->tracked->isDestroyed = copy->isDestroyed;
    }

    // Backwards, since a joint goes at the head of its bodies' lists.
    bool succeeded = true;
    for (size_t i = immune->attachments.count; i-- > 0;)
        succeeded &= putBackAttachment(immune, immune->attachments.items[i]);
    cpxClearBlocks(&tracker->faceBlocks);

    // Adding shapes has added up their masses again.
    for (size_t i = 0; i < immune->bodies.count; i++) {
        const cpxBodyCopy *copy = &immune->bodies.items[i];
        if (!copy->tracked->entry.object || copy->place == CPX_PLACE_NONE) continue;
        loadBody(copy->tracked->entry.object, &copy->body);
        cpxReindexBody(tracker, copy->tracked->entry.object);
    }
    cpxFollowLeaders(immune);
    return putBackContacts(immune) && succeeded;
}

// Ids.

cpxBodySerials cpxGetBodySerials(cpxTracker *tracker) {
    if (!cpxNoteArrivals(tracker, CPX_LIST_AWAKE) || !cpxNoteArrivals(tracker, CPX_LIST_STATIC))
        tracker->needsFullScan = tracker->physics.isOutOfMemory = true;
    return (cpxBodySerials){
        {tracker->serials.last[CPX_LIST_AWAKE], tracker->serials.last[CPX_LIST_STATIC]}};
}

bool cpxMarkBodiesSince(cpxTracker *tracker, cpxBodySerials before) {
    const cpxBodySerials after = cpxGetBodySerials(tracker);
    for (unsigned list = 0; list < 2; list++) {
        for (uint64_t serial = before.last[list] + 1; serial <= after.last[list]; serial++) {
            cpxTracked *tracked =
                cpxMapGet(&tracker->byId, serial * CPX_ID_SERIES + CPX_SERIES_MOVING_BODY + list);
            if (tracked && !tracked->isPart &&
                !cpxLedgerSetImmune(tracker->ledger, &tracked->entry, true))
                return false;
        }
    }
    return true;
}

void cpxNoteLostMark(cpxTracker *tracker) {
    tracker->physics.isOutOfMemory = true;
}

void cpxNoteUsedIds(cpxImmuneBodies *immune) {
    const cpxTracker *tracker = immune->tracker;
    for (size_t list = 0; list < CPX_LIST_GROUPS; list++) {
        if (immune->mostSerials.last[list] < tracker->serials.last[list])
            immune->mostSerials.last[list] = tracker->serials.last[list];
    }
    if (immune->mostShapeId < tracker->space->shapeIDCounter)
        immune->mostShapeId = tracker->space->shapeIDCounter;
}

void cpxSkipUsedIds(cpxImmuneBodies *immune) {
    cpxNoteUsedIds(immune);
    immune->tracker->serials = immune->mostSerials;
    immune->tracker->space->shapeIDCounter = immune->mostShapeId;
}
