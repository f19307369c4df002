// The scan: finding what the game added, removed, woke or put to sleep without telling the world.
//
// An object that has left may have been freed. So the scan reaches objects only through the space,
// or through a shape in the broadphase, whose body must be alive. It has to find each record that
// is "expected": all that is awake, and whatever has been marked since the last scan. What it
// cannot find is "missing". Sleeping and static bodies are not expected, since Chipmunk tells the
// spatial indexes of whatever happens to them.
#include "internal.h"

/// True the first time in this scan.
static bool see(cpxTracker *tracker, cpxTracked *tracked) {
    if (tracked->epoch == tracker->epoch) return false;
    tracked->epoch = tracker->epoch;
    tracker->seenCount++;
    if (!cpxIsIn(tracked, CPX_SET_EXPECTED)) {
        cpxSetMember(tracked, CPX_SET_EXPECTED, true);
        cpxLedgerMarkDirty(tracker->ledger, &tracked->entry);
    }
    return true;
}

static bool wasSeen(const cpxTracked *tracked) {
    return tracked->epoch == tracked->tracker->epoch;
}

static bool seeRogue(cpxTracker *tracker, cpBody *body) {
    cpxTracked *tracked = cpxTrackRogue(tracker, body);
    if (!tracked || !tracked->isRogue) return tracked != NULL;
    tracked->isPinned = true;
    return !see(tracker, tracked) || !tracked->as.body.shapeCount ||
           CPX_PUSH(tracker->skipsNextScan, tracked);
}

/// `known` is the record that this address had in the last scan, or NULL.
static cpxTracked *recognise(cpxTracker *tracker, cpxObjectKind kind, void *object,
                             cpxTracked *known) {
    if (known && cpxIsIn(known, CPX_SET_EXPECTED) && known->entry.place == CPX_PLACE_IN_PLAY) {
        if ((kind == CPX_OBJECT_BODY && known->as.body.shapeCount) || cpxIsGenuine(known))
            return known;
    }
    return cpxTrackAlone(tracker, kind, object);
}

static cpxTracked *seeJoint(cpxTracker *tracker, cpConstraint *joint, cpxTracked *known) {
    cpxTracked *tracked = recognise(tracker, CPX_OBJECT_CONSTRAINT, joint, known);
    if (!tracked || !see(tracker, tracked)) return tracked;
    if (joint->a->space != tracker->space && !seeRogue(tracker, joint->a)) return NULL;
    if (joint->b->space != tracker->space && !seeRogue(tracker, joint->b)) return NULL;
    return cpxNoteNeighbours(tracked) ? tracked : NULL;
}

static cpxTracked *seeBody(cpxTracker *tracker, cpBody *body, cpxTracked *known) {
    cpxTracked *tracked = recognise(tracker, CPX_OBJECT_BODY, body, known);
    if (!tracked || !see(tracker, tracked)) return tracked;
    if (tracked->as.body.shapeCount)
        return !cpxIsStatic(body) || CPX_PUSH(tracker->skipsNextScan, tracked) ? tracked : NULL;
    cpxSetTag(tracker, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    tracker->hasBareStatics |= cpxIsStatic(body) && body != tracker->space->staticBody;
    return CPX_PUSH(tracker->bare, body) ? tracked : NULL;
}

/// Whether a sleeper's joint to `other` can rest with it: any change would mark one of them.
static bool isSafeAnchor(cpxTracker *tracker, const cpBody *other) {
    cpxTracked *anchor = cpxIsStatic(other) ? cpxTrackerFind(tracker, other) : NULL;
    if (anchor) anchor->anchorsSleepers = true;
    return anchor && (other->space == tracker->space || anchor->as.body.shapeCount);
}

/// A sleeping group is scanned in every frame if it could change without an index callback.
static bool seeGroup(cpxTracker *tracker, cpBody *root) {
    const cpxTracked *known = cpxTrackerFind(tracker, root);
    if (known && wasSeen(known)) return true;
    const size_t firstSkipped = tracker->skipsNextScan.count;
    bool canSkip = true;
    CP_BODY_FOREACH_COMPONENT(root, body) {
        cpxTracked *member = seeBody(tracker, body, NULL);
        if (!member || !CPX_PUSH(tracker->skipsNextScan, member)) return false;
        canSkip &= member->as.body.shapeCount > 0;
        CP_BODY_FOREACH_CONSTRAINT(body, joint) {
            cpxTracked *link = seeJoint(tracker, joint, NULL);
            if (!link || !CPX_PUSH(tracker->skipsNextScan, link)) return false;
            const cpBody *other = cpxJointPartner(joint, body);
            canSkip &= other->sleeping.root == root || isSafeAnchor(tracker, other);
        }
    }
    if (!canSkip) tracker->skipsNextScan.count = firstSkipped;
    tracker->hasUnskippableGroup |= !canSkip;
    return true;
}

static bool seeAwakeList(cpxTracker *tracker, cpxList list) {
    const cpArray *array = cpxSpaceList(tracker->space, list);
    cpxListCopy *copy = &tracker->listCopies[list];
    const size_t count = (size_t)array->num,
                 remembered = tracker->listCopiesAreStale ? 0 : copy->objects.count;
    if (!CPX_RESERVE(copy->objects, count) || !CPX_RESERVE(copy->records, count)) return false;
    for (size_t i = 0; i < count; i++) {
        void *object = array->arr[i];
        cpxTracked *known =
            i < remembered && copy->objects.items[i] == object ? copy->records.items[i] : NULL;
        cpxTracked *tracked = list == CPX_LIST_AWAKE ? seeBody(tracker, object, known)
                                                     : seeJoint(tracker, object, known);
        if (!tracked) return false;
        copy->objects.items[i] = object;
        copy->records.items[i] = tracked;
        cpxNoteWhereSeen(tracked, list, i);
        if (list == CPX_LIST_JOINTS) tracked->as.joint.listedEpoch = tracker->epoch;
    }
    copy->objects.count = copy->records.count = count;
    return true;
}

/// Something else is at `slot` of the static bodies or the sleeping groups, or nothing.
static bool seeChange(cpxTracker *tracker, cpxList list, size_t slot) {
    const cpArray *array = cpxSpaceList(tracker->space, list);
    cpxListCopy *copy = &tracker->listCopies[list];
    cpxLedgerMarkDirty(tracker->ledger, &tracker->lists[list]);
    cpxTracked *former = list == CPX_LIST_STATIC && slot < copy->objects.count
                             ? cpxTrackerFind(tracker, copy->objects.items[slot])
                             : NULL;
    if (former && !wasSeen(former)) cpxMarkForScan(former);
    if (slot >= (size_t)array->num) return true;
    cpBody *body = copy->objects.items[slot] = array->arr[slot];
    cpxTracked *tracked = cpxTrackerFind(tracker, body);
    if (list == CPX_LIST_STATIC) {
        tracked = seeBody(tracker, body, NULL);
    } else if (!tracked || cpxIsIn(tracked, CPX_SET_EXPECTED) || !tracked->as.body.shapeCount ||
               tracked->entry.place != CPX_PLACE_IN_PLAY || tracked->isMissing) {
        tracked = seeGroup(tracker, body) ? cpxTrackerFind(tracker, body) : NULL;
    }
    if (tracked) cpxNoteWhereSeen(tracked, list, slot);
    return tracked != NULL;
}

static bool seeRestingList(cpxTracker *tracker, cpxList list) {
    enum { STRETCH = 128 };
    const cpArray *array = cpxSpaceList(tracker->space, list);
    cpxListCopy *copy = &tracker->listCopies[list];
    const size_t count = (size_t)array->num, remembered = copy->objects.count;
    const size_t common = count < remembered ? count : remembered;
    if (!CPX_RESERVE(copy->objects, count)) return false;
    for (size_t start = 0; start < common; start += STRETCH) {
        const size_t end = start + STRETCH < common ? start + STRETCH : common;
        if (memcmp(array->arr + start, copy->objects.items + start,
                   (end - start) * sizeof(void *)) == 0)
            continue;
        for (size_t i = start; i < end; i++) {
            if (array->arr[i] != copy->objects.items[i] && !seeChange(tracker, list, i))
                return false;
        }
    }
    for (size_t i = common; i < count || i < remembered; i++) {
        if (!seeChange(tracker, list, i)) return false;
    }
    copy->objects.count = count;
    return true;
}

/// The record's body, if a shape in the broadphase shows that it has not been freed; or NULL.
static cpBody *bodyIfAlive(const cpxTracked *tracked) {
    return tracked && tracked->kind == CPX_OBJECT_BODY && tracked->as.body.shapeCount
               ? tracked->entry.object
               : NULL;
}

static bool seeGroupOf(cpxTracker *tracker, const cpBody *body) {
    return !body || body->space != tracker->space || !body->sleeping.root ||
           seeGroup(tracker, body->sleeping.root);
}

/// Looks where an expected object may be, if it is not awake. False if memory ran out.
static bool lookFor(cpxTracker *tracker, const cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_CONSTRAINT) {
        return seeGroupOf(tracker, bodyIfAlive(cpxTrackerFind(tracker, tracked->bodies[0]))) &&
               seeGroupOf(tracker, bodyIfAlive(cpxTrackerFind(tracker, tracked->bodies[1])));
    }
    cpBody *body = bodyIfAlive(tracked);
    if (cpxIsWhereSeen(tracked, CPX_LIST_GROUPS)) return seeGroup(tracker, tracked->entry.object);
    if (cpxIsWhereSeen(tracked, CPX_LIST_STATIC) ||
        (body && body->space == tracker->space && cpxIsStatic(body)))
        return seeBody(tracker, tracked->entry.object, NULL) != NULL;
    return body && tracked->isRogue ? seeRogue(tracker, body) : seeGroupOf(tracker, body);
}

/// cpBodySleepWithGroup puts a body next to the group's root, and one with no shape marks nothing.
static bool lookAmongGroups(cpxTracker *tracker) {
    const cpArray *groups = tracker->space->sleepingComponents;
    for (int i = 0; i < groups->num; i++) {
        cpBody *root = groups->arr[i];
        if (root->sleeping.next && !root->sleeping.next->shapeList && !seeGroup(tracker, root))
            return false;
    }
    return true;
}

static bool lookForUnseen(cpxTracker *tracker) {
    const cpxRecords *expected = &tracker->sets[CPX_SET_EXPECTED];
    bool hasTriedGroups = false;
    // Seeing one may mark others, or lose a record and so reorder the set.
    for (size_t progress = SIZE_MAX;
         tracker->seenCount != expected->count && progress != tracker->seenCount;) {
        progress = tracker->seenCount;
        bool lacksBody = false;
        for (size_t i = 0; i < expected->count; i++) {
            const cpxTracked *tracked = expected->items[i];
            if (!wasSeen(tracked) && !lookFor(tracker, tracked)) return false;
            lacksBody |= !wasSeen(tracked) && tracked->kind == CPX_OBJECT_BODY && !tracked->isRogue;
        }
        if (lacksBody && !hasTriedGroups && !lookAmongGroups(tracker)) return false;
        hasTriedGroups |= lacksBody;
    }
    return true;
}

static void giveUpOnUnseen(cpxTracker *tracker) {
    const cpxRecords *expected = &tracker->sets[CPX_SET_EXPECTED];
    for (size_t i = expected->count; tracker->seenCount != expected->count && i-- > 0;) {
        cpxTracked *tracked = expected->items[i];
        if (wasSeen(tracked)) continue;
        if (tracked->isRogue && !tracked->isInPlace &&
            (tracked->staysRecorded || tracker->hearsCalls)) {
            // Its freeing will be heard, so it goes on rewinding until its next joint.
            cpxSetMember(tracked, CPX_SET_EXPECTED, false);
        } else if (tracked->isRogue) {
            cpxSetPlace(tracked, CPX_PLACE_NONE);
        } else {
            cpxSetMissing(tracked);
        }
    }
}

static void stopExpectingResting(cpxTracker *tracker) {
    for (size_t i = 0; i < tracker->skipsNextScan.count; i++) {
        cpxTracked *tracked = tracker->skipsNextScan.items[i];
        cpxSetMember(tracked, CPX_SET_EXPECTED, false);
        cpBody *body = tracked->kind == CPX_OBJECT_BODY ? tracked->entry.object : NULL;
        if (!body || !body->sleeping.root) continue;
        const cpConstraint *first = cpxOwnJointFrom(tracker->space, body->constraintList, body);
        tracked->as.body.firstJoint = first ? cpxTrackerFind(tracker, first) : NULL;
    }
}

// A full scan expects everything, and also checks the bodies' shapes.

static void expectEverything(cpxTracker *tracker) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || tracked->kind == CPX_OBJECT_SHAPE) continue;
        cpxMarkForScan(tracked);
    }
    tracker->listCopies[CPX_LIST_STATIC].objects.count =
        tracker->listCopies[CPX_LIST_GROUPS].objects.count = 0;
    cpxLedgerMarkDirty(tracker->ledger, &tracker->lists[CPX_LIST_STATIC]);
    cpxLedgerMarkDirty(tracker->ledger, &tracker->lists[CPX_LIST_GROUPS]);
    tracker->listCopiesAreStale = true;
}

static bool seeRoguesOfShapes(cpxTracker *tracker) {
    const cpxBroadphase *phase = tracker->physics.phase;
    for (size_t i = 0; i < phase->proxies.count; i++) {
        const cpShape *shape = phase->proxies.items[i].shape;
        if (shape && shape->body->space != tracker->space && !seeRogue(tracker, shape->body))
            return false;
    }
    return true;
}

/// Enters the shapes that there was no memory for when they came.
static bool seeMissedShapes(cpxTracker *tracker) {
    for (size_t i = 0; i < tracker->ledger->entries.count; i++) {
        const cpxTracked *tracked = cpxAsTracked(tracker->ledger->entries.items[i]);
        if (!tracked || tracked->kind != CPX_OBJECT_BODY || !wasSeen(tracked)) continue;
        const cpBody *body = tracked->entry.object;
        CP_BODY_FOREACH_SHAPE(body, shape) {
            const cpxTracked *known = cpxTrackerFind(tracker, shape);
            if (shape->space != tracker->space || (known && known->isIndexed)) continue;
            if (!cpxShapeEntered(tracker, shape, cpxSideOf(body))) return false;
        }
    }
    return true;
}

static bool walk(cpxTracker *tracker) {
    const bool isFull = tracker->needsFullScan;
    tracker->needsFullScan = false;
    if (isFull) expectEverything(tracker);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_GROUPS; list++) {
        if (!cpxNoteArrivals(tracker, list)) return false;
    }
    tracker->epoch++;
    tracker->seenCount = tracker->bare.count = tracker->skipsNextScan.count = 0;
    tracker->hasBareStatics = tracker->hasUnskippableGroup = false;
    if (!seeAwakeList(tracker, CPX_LIST_AWAKE) || !seeAwakeList(tracker, CPX_LIST_JOINTS))
        return false;
    tracker->listCopiesAreStale = false;
    if (!seeBody(tracker, tracker->space->staticBody, NULL) ||
        !seeRestingList(tracker, CPX_LIST_STATIC) || !seeRestingList(tracker, CPX_LIST_GROUPS) ||
        (isFull && !seeRoguesOfShapes(tracker)) || !lookForUnseen(tracker))
        return false;
    giveUpOnUnseen(tracker);
    stopExpectingResting(tracker);
    tracker->isScanCurrent = !tracker->hasUnskippableGroup;
    return !isFull || seeMissedShapes(tracker);
}

/// Whether all is as the last scan left it. Equal lists show that the objects are alive, and tags
/// that they are the same ones.
static bool isScanStillCurrent(const cpxTracker *tracker) {
    if (!tracker->isScanCurrent || tracker->listCopiesAreStale || tracker->needsFullScan)
        return false;
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const cpArray *array = cpxSpaceList(tracker->space, list);
        const cpxListCopy *copy = &tracker->listCopies[list];
        const size_t count = copy->objects.count;
        if ((size_t)array->num != count) return false;
        // What rests can only have come or gone unannounced, which shows at the end of its list.
        const bool isResting =
            list == CPX_LIST_GROUPS || (list == CPX_LIST_STATIC && !tracker->hasBareStatics);
        const size_t start = isResting && count ? count - 1 : 0;
        if (count && memcmp(array->arr + start, copy->objects.items + start,
                            (count - start) * sizeof(void *)) != 0)
            return false;
    }
    for (size_t i = 0; i < tracker->bare.count; i++) {
        if (cpxGetTag(CPX_OBJECT_BODY, tracker->bare.items[i]) == CPX_TAG_NONE) return false;
    }
    const cpxListCopy *joints = &tracker->listCopies[CPX_LIST_JOINTS];
    // Only the game's code can put another joint at the same address.
    for (size_t i = 0; tracker->trust != CPX_TRUST_ALL && i < joints->objects.count; i++) {
        if (i + 8 < joints->objects.count) {
            cpxPrefetchBytes(joints->records.items[i + 8], sizeof(cpxTracked));
            cpxPrefetchBytes(joints->objects.items[i + 8], sizeof(cpConstraint));
        }
        if (!cpxIsGenuine(joints->records.items[i])) return false;
    }
    return true;
}

bool cpxTrackerNeedsRescan(const cpxTracker *tracker) {
    return tracker->needsFullScan || tracker->listCopiesAreStale;
}

bool cpxTrackerScan(cpxTracker *tracker) {
    if (!cpxTrackerAttach(tracker)) return false;
    if (isScanStillCurrent(tracker)) {
        // The game may have wiped half of a tag. If a later walk mended it, that would seem an
        // edit.
        for (size_t i = 0; i < tracker->bare.count; i++)
            cpxSetTag(tracker, CPX_OBJECT_BODY, tracker->bare.items[i], CPX_TAG_IN_PLAY);
        return true;
    }
    const bool wasFull = tracker->needsFullScan;
    if (walk(tracker) && (wasFull || !tracker->needsFullScan || walk(tracker))) return true;
    tracker->needsFullScan = true;
    return false;
}
