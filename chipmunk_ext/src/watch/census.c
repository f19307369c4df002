// The census: finding what the game added, removed, woke or put to sleep without telling the world.
//
// It reaches objects only through the space, or through a shape that vouches for its body, since
// one that has left may have been freed. It must see each record that is expected: all that is
// awake, and whatever has been stirred. What it cannot find is missing. Sleepers and static bodies
// are not expected, as nothing can happen to them without word to the indexes.
#include "internal.h"

/// True the first time in this census.
static bool see(cpxWatch *watch, cpxTracked *tracked) {
    if (tracked->epoch == watch->epoch) return false;
    tracked->epoch = watch->epoch;
    watch->seenCount++;
    if (!cpxIsIn(tracked, CPX_SET_EXPECTED)) {
        cpxSetMember(tracked, CPX_SET_EXPECTED, true);
        cpxLedgerTouch(watch->ledger, &tracked->entry);
    }
    return true;
}

static bool wasSeen(const cpxTracked *tracked) {
    return tracked->epoch == tracked->watch->epoch;
}

static bool seeRogue(cpxWatch *watch, cpBody *body) {
    cpxTracked *tracked = cpxTrackRogue(watch, body);
    if (!tracked || !tracked->isRogue) return tracked != NULL;
    tracked->isPinned = true;
    return !see(watch, tracked) || !tracked->as.body.shapeCount ||
           CPX_PUSH(watch->restful, tracked);
}

/// `known` is the record that this address had in the last census, or NULL.
static cpxTracked *recognise(cpxWatch *watch, cpxObjectKind kind, void *object, cpxTracked *known) {
    if (known && cpxIsIn(known, CPX_SET_EXPECTED) && known->entry.place == CPX_PLACE_IN_PLAY) {
        if ((kind == CPX_OBJECT_BODY && known->as.body.shapeCount) || cpxIsGenuine(known))
            return known;
    }
    return cpxTrackAlone(watch, kind, object);
}

static cpxTracked *seeJoint(cpxWatch *watch, cpConstraint *joint, cpxTracked *known) {
    cpxTracked *tracked = recognise(watch, CPX_OBJECT_CONSTRAINT, joint, known);
    if (!tracked || !see(watch, tracked)) return tracked;
    if (joint->a->space != watch->space && !seeRogue(watch, joint->a)) return NULL;
    if (joint->b->space != watch->space && !seeRogue(watch, joint->b)) return NULL;
    return cpxNoteNeighbours(tracked) ? tracked : NULL;
}

static cpxTracked *seeBody(cpxWatch *watch, cpBody *body, cpxTracked *known) {
    cpxTracked *tracked = recognise(watch, CPX_OBJECT_BODY, body, known);
    if (!tracked || !see(watch, tracked)) return tracked;
    if (tracked->as.body.shapeCount)
        return !cpxIsStatic(body) || CPX_PUSH(watch->restful, tracked) ? tracked : NULL;
    cpxSetTag(watch, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    watch->hasBareStatics |= cpxIsStatic(body) && body != watch->space->staticBody;
    return CPX_PUSH(watch->bare, body) ? tracked : NULL;
}

/// Whether a sleeper's joint to `other` can rest with it: any change would stir one of them.
static bool isSafeAnchor(cpxWatch *watch, const cpBody *other) {
    cpxTracked *anchor = cpxIsStatic(other) ? cpxWatchFind(watch, other) : NULL;
    if (anchor) anchor->anchorsSleepers = true;
    return anchor && (other->space == watch->space || anchor->as.body.shapeCount);
}

/// A group stays expected if some change to it would stir nothing.
static bool seeGroup(cpxWatch *watch, cpBody *root) {
    const cpxTracked *known = cpxWatchFind(watch, root);
    if (known && wasSeen(known)) return true;
    const size_t firstRestful = watch->restful.count;
    bool isRestful = true;
    CP_BODY_FOREACH_COMPONENT(root, body) {
        cpxTracked *member = seeBody(watch, body, NULL);
        if (!member || !CPX_PUSH(watch->restful, member)) return false;
        isRestful &= member->as.body.shapeCount > 0;
        CP_BODY_FOREACH_CONSTRAINT(body, joint) {
            cpxTracked *link = seeJoint(watch, joint, NULL);
            if (!link || !CPX_PUSH(watch->restful, link)) return false;
            const cpBody *other = cpxJointPartner(joint, body);
            isRestful &= other->sleeping.root == root || isSafeAnchor(watch, other);
        }
    }
    if (!isRestful) watch->restful.count = firstRestful;
    watch->hasRestlessGroup |= !isRestful;
    return true;
}

static bool seeAwakeList(cpxWatch *watch, cpxList list) {
    const cpArray *array = cpxSpaceList(watch->space, list);
    cpxRoster *roster = &watch->rosters[list];
    const size_t count = (size_t)array->num,
                 remembered = watch->rostersAreStale ? 0 : roster->objects.count;
    if (!CPX_RESERVE(roster->objects, count) || !CPX_RESERVE(roster->records, count)) return false;
    for (size_t i = 0; i < count; i++) {
        void *object = array->arr[i];
        cpxTracked *known =
            i < remembered && roster->objects.items[i] == object ? roster->records.items[i] : NULL;
        cpxTracked *tracked =
            list == CPX_LIST_AWAKE ? seeBody(watch, object, known) : seeJoint(watch, object, known);
        if (!tracked) return false;
        roster->objects.items[i] = object;
        roster->records.items[i] = tracked;
        cpxNoteWhereSeen(tracked, list, i);
        if (list == CPX_LIST_JOINTS) tracked->as.joint.listedEpoch = watch->epoch;
    }
    roster->objects.count = roster->records.count = count;
    return true;
}

/// Something else is at `slot` of the static bodies or the sleeping groups, or nothing.
static bool seeChange(cpxWatch *watch, cpxList list, size_t slot) {
    const cpArray *array = cpxSpaceList(watch->space, list);
    cpxRoster *roster = &watch->rosters[list];
    cpxLedgerTouch(watch->ledger, &watch->lists[list]);
    cpxTracked *former = list == CPX_LIST_STATIC && slot < roster->objects.count
                             ? cpxWatchFind(watch, roster->objects.items[slot])
                             : NULL;
    if (former && !wasSeen(former)) cpxStir(former);
    if (slot >= (size_t)array->num) return true;
    cpBody *body = roster->objects.items[slot] = array->arr[slot];
    cpxTracked *tracked = cpxWatchFind(watch, body);
    if (list == CPX_LIST_STATIC) {
        tracked = seeBody(watch, body, NULL);
    } else if (!tracked || cpxIsIn(tracked, CPX_SET_EXPECTED) || !tracked->as.body.shapeCount ||
               tracked->entry.place != CPX_PLACE_IN_PLAY || tracked->isMissing) {
        tracked = seeGroup(watch, body) ? cpxWatchFind(watch, body) : NULL;
    }
    if (tracked) cpxNoteWhereSeen(tracked, list, slot);
    return tracked != NULL;
}

static bool seeRestingList(cpxWatch *watch, cpxList list) {
    enum { STRETCH = 128 };
    const cpArray *array = cpxSpaceList(watch->space, list);
    cpxRoster *roster = &watch->rosters[list];
    const size_t count = (size_t)array->num, remembered = roster->objects.count;
    const size_t common = count < remembered ? count : remembered;
    if (!CPX_RESERVE(roster->objects, count)) return false;
    for (size_t start = 0; start < common; start += STRETCH) {
        const size_t end = start + STRETCH < common ? start + STRETCH : common;
        if (memcmp(array->arr + start, roster->objects.items + start,
                   (end - start) * sizeof(void *)) == 0)
            continue;
        for (size_t i = start; i < end; i++) {
            if (array->arr[i] != roster->objects.items[i] && !seeChange(watch, list, i))
                return false;
        }
    }
    for (size_t i = common; i < count || i < remembered; i++) {
        if (!seeChange(watch, list, i)) return false;
    }
    roster->objects.count = count;
    return true;
}

/// The record's body, if a shape vouches that it has not been freed; or NULL.
static cpBody *vouchedFor(const cpxTracked *tracked) {
    return tracked && tracked->kind == CPX_OBJECT_BODY && tracked->as.body.shapeCount
               ? tracked->entry.object
               : NULL;
}

static bool seeGroupOf(cpxWatch *watch, const cpBody *body) {
    return !body || body->space != watch->space || !body->sleeping.root ||
           seeGroup(watch, body->sleeping.root);
}

/// Looks where an expected object may be, if it is not awake. False if memory ran out.
static bool lookFor(cpxWatch *watch, const cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_CONSTRAINT) {
        return seeGroupOf(watch, vouchedFor(cpxWatchFind(watch, tracked->bodies[0]))) &&
               seeGroupOf(watch, vouchedFor(cpxWatchFind(watch, tracked->bodies[1])));
    }
    cpBody *body = vouchedFor(tracked);
    if (cpxIsWhereSeen(tracked, CPX_LIST_GROUPS)) return seeGroup(watch, tracked->entry.object);
    if (cpxIsWhereSeen(tracked, CPX_LIST_STATIC) ||
        (body && body->space == watch->space && cpxIsStatic(body)))
        return seeBody(watch, tracked->entry.object, NULL) != NULL;
    return body && tracked->isRogue ? seeRogue(watch, body) : seeGroupOf(watch, body);
}

/// cpBodySleepWithGroup puts a body next to the group's root, and one with no shape stirs nothing.
static bool lookAmongGroups(cpxWatch *watch) {
    const cpArray *groups = watch->space->sleepingComponents;
    for (int i = 0; i < groups->num; i++) {
        cpBody *root = groups->arr[i];
        if (root->sleeping.next && !root->sleeping.next->shapeList && !seeGroup(watch, root))
            return false;
    }
    return true;
}

static bool lookForUnseen(cpxWatch *watch) {
    const cpxRecords *expected = &watch->sets[CPX_SET_EXPECTED];
    bool hasTriedGroups = false;
    // Seeing one may stir others, or lose a record and so reorder the set.
    for (size_t progress = SIZE_MAX;
         watch->seenCount != expected->count && progress != watch->seenCount;) {
        progress = watch->seenCount;
        bool lacksBody = false;
        for (size_t i = 0; i < expected->count; i++) {
            const cpxTracked *tracked = expected->items[i];
            if (!wasSeen(tracked) && !lookFor(watch, tracked)) return false;
            lacksBody |= !wasSeen(tracked) && tracked->kind == CPX_OBJECT_BODY && !tracked->isRogue;
        }
        if (lacksBody && !hasTriedGroups && !lookAmongGroups(watch)) return false;
        hasTriedGroups |= lacksBody;
    }
    return true;
}

static void giveUpOnUnseen(cpxWatch *watch) {
    const cpxRecords *expected = &watch->sets[CPX_SET_EXPECTED];
    for (size_t i = expected->count; watch->seenCount != expected->count && i-- > 0;) {
        cpxTracked *tracked = expected->items[i];
        if (wasSeen(tracked)) continue;
        if (tracked->isRogue) {
            cpxSetPlace(tracked, CPX_PLACE_NONE);
        } else {
            cpxSetMissing(tracked);
        }
    }
}

static void letRest(cpxWatch *watch) {
    for (size_t i = 0; i < watch->restful.count; i++) {
        cpxTracked *tracked = watch->restful.items[i];
        cpxSetMember(tracked, CPX_SET_EXPECTED, false);
        cpBody *body = tracked->kind == CPX_OBJECT_BODY ? tracked->entry.object : NULL;
        if (!body || !body->sleeping.root) continue;
        const cpConstraint *first = cpxOwnJointFrom(watch->space, body->constraintList, body);
        tracked->as.body.firstJoint = first ? cpxWatchFind(watch, first) : NULL;
    }
}

// A full census expects everything, and also checks the bodies' shapes.

static void expectEverything(cpxWatch *watch) {
    for (size_t i = 0; i < watch->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(watch->ledger->entries.items[i]);
        if (!tracked || tracked->kind == CPX_OBJECT_SHAPE) continue;
        cpxStir(tracked);
    }
    watch->rosters[CPX_LIST_STATIC].objects.count = watch->rosters[CPX_LIST_GROUPS].objects.count =
        0;
    cpxLedgerTouch(watch->ledger, &watch->lists[CPX_LIST_STATIC]);
    cpxLedgerTouch(watch->ledger, &watch->lists[CPX_LIST_GROUPS]);
    watch->rostersAreStale = true;
}

static bool seeRoguesOfShapes(cpxWatch *watch) {
    const cpxBroadphase *phase = watch->physics.phase;
    for (size_t i = 0; i < phase->proxies.count; i++) {
        const cpShape *shape = phase->proxies.items[i].shape;
        if (shape && shape->body->space != watch->space && !seeRogue(watch, shape->body))
            return false;
    }
    return true;
}

/// Enters the shapes that there was no memory for when they came.
static bool seeMissedShapes(cpxWatch *watch) {
    for (size_t i = 0; i < watch->ledger->entries.count; i++) {
        const cpxTracked *tracked = cpxAsTracked(watch->ledger->entries.items[i]);
        if (!tracked || tracked->kind != CPX_OBJECT_BODY || !wasSeen(tracked)) continue;
        const cpBody *body = tracked->entry.object;
        CP_BODY_FOREACH_SHAPE(body, shape) {
            const cpxTracked *known = cpxWatchFind(watch, shape);
            if (shape->space != watch->space || (known && known->isIndexed)) continue;
            if (!cpxShapeEntered(watch, shape, cpxSideOf(body))) return false;
        }
    }
    return true;
}

static bool walk(cpxWatch *watch) {
    const bool isFull = watch->needsFullCensus;
    watch->needsFullCensus = false;
    if (isFull) expectEverything(watch);
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_GROUPS; list++) {
        if (!cpxNoteArrivals(watch, list)) return false;
    }
    watch->epoch++;
    watch->seenCount = watch->bare.count = watch->restful.count = 0;
    watch->hasBareStatics = watch->hasRestlessGroup = false;
    if (!seeAwakeList(watch, CPX_LIST_AWAKE) || !seeAwakeList(watch, CPX_LIST_JOINTS)) return false;
    watch->rostersAreStale = false;
    if (!seeBody(watch, watch->space->staticBody, NULL) ||
        !seeRestingList(watch, CPX_LIST_STATIC) || !seeRestingList(watch, CPX_LIST_GROUPS) ||
        (isFull && !seeRoguesOfShapes(watch)) || !lookForUnseen(watch))
        return false;
    giveUpOnUnseen(watch);
    letRest(watch);
    watch->isQuiet = !watch->hasRestlessGroup;
    return !isFull || seeMissedShapes(watch);
}

/// Whether all is as the last census left it. Equal lists show that the objects are alive, and tags
/// that they are the same ones.
static bool isStillQuiet(const cpxWatch *watch) {
    if (!watch->isQuiet || watch->rostersAreStale || watch->needsFullCensus) return false;
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const cpArray *array = cpxSpaceList(watch->space, list);
        const cpxRoster *roster = &watch->rosters[list];
        const size_t count = roster->objects.count;
        if ((size_t)array->num != count) return false;
        // What rests can only have come or gone unannounced, which shows at the end of its list.
        const bool isResting =
            list == CPX_LIST_GROUPS || (list == CPX_LIST_STATIC && !watch->hasBareStatics);
        const size_t start = isResting && count ? count - 1 : 0;
        if (count && memcmp(array->arr + start, roster->objects.items + start,
                            (count - start) * sizeof(void *)) != 0)
            return false;
    }
    for (size_t i = 0; i < watch->bare.count; i++) {
        if (cpxGetTag(CPX_OBJECT_BODY, watch->bare.items[i]) == CPX_TAG_NONE) return false;
    }
    const cpxRoster *joints = &watch->rosters[CPX_LIST_JOINTS];
    for (size_t i = 0; i < joints->objects.count; i++) {
        if (!cpxIsGenuine(joints->records.items[i])) return false;
    }
    return true;
}

bool cpxWatchNeedsRecount(const cpxWatch *watch) {
    return watch->needsFullCensus || watch->rostersAreStale;
}

bool cpxWatchCensus(cpxWatch *watch) {
    if (!cpxWatchAttach(watch)) return false;
    if (isStillQuiet(watch)) return true;
    const bool wasFull = watch->needsFullCensus;
    if (walk(watch) && (wasFull || !watch->needsFullCensus || walk(watch))) return true;
    watch->needsFullCensus = true;
    return false;
}
