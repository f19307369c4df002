// The census: finding what the game added, removed, woke or put to sleep without telling the world.
//
// It reaches objects only through the space, since one that has left may have been freed. Sleepers
// are passed by unless something stirred them. If the count of those it saw is not the count it
// expected, it walks everything, and what it then has not seen is missing.
#include "internal.h"

cpArray *cpxSpaceList(const cpSpace *space, cpxList list) {
    cpArray *const lists[CPX_LIST_COUNT] = {space->dynamicBodies, space->staticBodies,
                                            space->constraints, space->sleepingComponents};
    return lists[list];
}

/// True the first time in this census.
static bool see(cpxWatch *watch, cpxTracked *tracked) {
    if (tracked->epoch == watch->epoch) return false;
    tracked->epoch = watch->epoch;
    watch->seenCount++;
    if (!tracked->isExpected) {
        cpxSetExpected(tracked, true);
        cpxLedgerTouch(watch->ledger, &tracked->entry);
    }
    return true;
}

static bool seeRogue(cpxWatch *watch, cpBody *body) {
    cpxTracked *tracked = cpxTrackRogue(watch, body);
    if (!tracked) return false;
    if (!tracked->isRogue) return true;
    tracked->isPinned = true;
    see(watch, tracked);
    return true;
}

/// `known` is the record that this address had in the last census, or NULL.
static cpxTracked *recognise(cpxWatch *watch, cpxObjectKind kind, void *object, cpxTracked *known) {
    if (known && known->isExpected && known->entry.place == CPX_PLACE_IN_PLAY) {
        if ((kind == CPX_OBJECT_BODY && known->as.body.shapeCount) || cpxIsGenuine(known))
            return known;
    }
    return cpxWatchTrack(watch, kind, object);
}

static cpxTracked *seeJoint(cpxWatch *watch, cpConstraint *joint, cpxTracked *known) {
    cpxTracked *tracked = recognise(watch, CPX_OBJECT_CONSTRAINT, joint, known);
    if (!tracked || !see(watch, tracked)) return tracked;
    if (joint->a->space != watch->space && !seeRogue(watch, joint->a)) return NULL;
    if (joint->b->space != watch->space && !seeRogue(watch, joint->b)) return NULL;
    return tracked;
}

static uint32_t countKnownJoints(const cpxWatch *watch, cpBody *body) {
    uint32_t count = 0;
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        const cpxTracked *tracked = cpxWatchFind(watch, joint);
        count += tracked && tracked->entry.place == CPX_PLACE_IN_PLAY &&
                 cpxGetTag(CPX_OBJECT_CONSTRAINT, joint) == CPX_TAG_IN_PLAY;
    }
    return count;
}

static cpxTracked *seeBody(cpxWatch *watch, cpBody *body, cpxTracked *known) {
    cpxTracked *tracked = recognise(watch, CPX_OBJECT_BODY, body, known);
    if (!tracked || !see(watch, tracked)) return tracked;
    // A sleeping joint is not expected, so its removal shows only in its bodies' lists.
    if (tracked->as.body.jointCount) {
        if (tracked->as.body.jointCount != countKnownJoints(watch, body))
            watch->needsFullCensus = true;
        tracked->as.body.jointCount = 0;
    }
    if (tracked->as.body.shapeCount) return tracked;
    cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    return CPX_PUSH(watch->bare, body) ? tracked : NULL;
}

/// A static body's joints stay expected even asleep: its list may change without waking them.
static cpxTracked *seeStaticBody(cpxWatch *watch, cpBody *body, cpxTracked *known) {
    cpxTracked *tracked = seeBody(watch, body, known);
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        if (!seeJoint(watch, joint, NULL)) return NULL;
    }
    return tracked;
}

static bool addDrowsy(cpxWatch *watch, cpxTracked *tracked) {
    return CPX_PUSH(watch->drowsy, (cpxKeyed){0, {tracked}});
}

/// Sets `*watched` to the root's record if some change to the group would stir nothing.
static bool seeGroup(cpxWatch *watch, cpBody *root, cpxTracked **watched) {
    const size_t firstDrowsy = watch->drowsy.count;
    bool needsWatching = false;
    CP_BODY_FOREACH_COMPONENT(root, body) {
        cpxTracked *member = seeBody(watch, body, NULL);
        if (!member || !addDrowsy(watch, member)) return false;
        needsWatching |= !member->as.body.shapeCount;
        CP_BODY_FOREACH_CONSTRAINT(body, joint) {
            cpxTracked *link = seeJoint(watch, joint, NULL);
            const cpBody *other = joint->a == body ? joint->b : joint->a;
            if (!link || (other->sleeping.root == root && !addDrowsy(watch, link))) return false;
            needsWatching |= other->sleeping.root != root && !(other->space && cpxIsStatic(other));
        }
    }
    if (needsWatching) watch->drowsy.count = firstDrowsy;
    *watched = needsWatching ? cpxWatchFind(watch, root) : NULL;
    return true;
}

static bool seeList(cpxWatch *watch, cpxList list, bool full) {
    const cpArray *array = cpxSpaceList(watch->space, list);
    cpxRoster *roster = &watch->rosters[list];
    const size_t count = (size_t)array->num;
    const size_t remembered =
        full || (watch->rostersAreStale && list != CPX_LIST_GROUPS) ? 0 : roster->objects.count;
    if (!CPX_RESERVE(roster->objects, count) || !CPX_RESERVE(roster->records, count)) return false;
    for (size_t i = 0; i < count; i++) {
        void *object = array->arr[i];
        const bool isSame = i < remembered && roster->objects.items[i] == object;
        cpxTracked **record = &roster->records.items[i];
        roster->objects.items[i] = object;
        if (list == CPX_LIST_GROUPS) {
            if ((!isSame || *record) && !seeGroup(watch, object, record)) return false;
            continue;
        }
        cpxTracked *known = isSame ? *record : NULL;
        if (list == CPX_LIST_AWAKE) *record = seeBody(watch, object, known);
        if (list == CPX_LIST_STATIC) *record = seeStaticBody(watch, object, known);
        if (list == CPX_LIST_JOINTS) *record = seeJoint(watch, object, known);
        if (!*record) return false;
        if (list == CPX_LIST_JOINTS) (*record)->as.joint.listedEpoch = watch->epoch;
    }
    roster->objects.count = roster->records.count = count;
    return true;
}

static bool seeStirredGroups(cpxWatch *watch) {
    for (size_t i = 0; i < watch->stirred.count; i++) {
        const cpBody *body = cpxStirredBody(watch, i);
        if (!body || cpxWatchFind(watch, body)->epoch == watch->epoch) continue;
        cpBody *root = body->sleeping.root;
        cpxTracked *watched = NULL;
        if (root && !seeGroup(watch, root, &watched)) return false;
        if (watched) watch->needsFullCensus = true;
    }
    return true;
}

static bool walk(cpxWatch *watch, bool full) {
    watch->epoch++;
    watch->seenCount = watch->bare.count = watch->drowsy.count = 0;
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        if (!seeList(watch, list, full)) return false;
    }
    return seeStaticBody(watch, watch->space->staticBody, NULL) && seeStirredGroups(watch);
}

/// After a full walk: what was not seen is missing, and what was has its shapes checked.
static bool takeStock(cpxWatch *watch, cpxTracked *tracked) {
    const bool wasSeen = tracked->epoch == watch->epoch;
    if (tracked->kind == CPX_OBJECT_BODY && wasSeen) {
        cpBody *body = tracked->entry.object;
        tracked->as.body.shapeCount = 0;
        CP_BODY_FOREACH_SHAPE(body, shape) {
            const cpxTracked *known = cpxWatchFind(watch, shape);
            if (known && known->isIndexed) {
                tracked->as.body.shapeCount++;
                continue;
            }
            cpxShapeEntered(watch, shape, cpxIsResting(body) ? CPX_SIDE_RESTING : CPX_SIDE_AWAKE);
            known = cpxWatchFind(watch, shape);
            if (!known || !known->isIndexed) return false;
        }
    } else if (tracked->entry.place == CPX_PLACE_IN_PLAY) {
        if (!wasSeen && tracked->kind != CPX_OBJECT_SHAPE) cpxSetMissing(tracked, true);
    } else if (tracked->isRogue && tracked->entry.place == CPX_PLACE_REMOVED) {
        cpxSetExpected(tracked, false);
        if (!tracked->as.body.shapeCount) cpxSetPlace(tracked, CPX_PLACE_NONE);
    }
    return true;
}

static bool seeRoguesOfShapes(cpxWatch *watch) {
    for (size_t i = 0; i < watch->phase.proxies.count; i++) {
        const cpShape *shape = watch->phase.proxies.items[i].shape;
        if (shape && shape->body->space != watch->space && !seeRogue(watch, shape->body))
            return false;
    }
    return true;
}

static bool fullCensus(cpxWatch *watch) {
    if (!walk(watch, true) || !seeRoguesOfShapes(watch)) return false;
    for (size_t i = 0; i < watch->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(watch->ledger->entries.items[i]);
        if (!tracked) continue;
        if (!takeStock(watch, tracked)) return false;
        // Its shapes vouch for such a rogue until the last of them goes.
        if (tracked->isRogue && tracked->as.body.shapeCount) cpxSetExpected(tracked, false);
    }
    return true;
}

static void letSleepersRest(cpxWatch *watch) {
    for (size_t i = 0; i < watch->drowsy.count; i++) {
        cpxTracked *tracked = watch->drowsy.items[i].as.item;
        cpxSetExpected(tracked, false);
        if (tracked->kind == CPX_OBJECT_BODY)
            tracked->as.body.jointCount = countKnownJoints(watch, tracked->entry.object);
    }
}

/// Whether all is as the last census left it. Equal lists show that the objects are alive, and tags
/// that they are the same ones.
static bool isStillQuiet(const cpxWatch *watch) {
    if (!watch->isQuiet || watch->rostersAreStale || watch->needsFullCensus) return false;
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const cpArray *array = cpxSpaceList(watch->space, list);
        const cpxRoster *roster = &watch->rosters[list];
        if ((size_t)array->num != roster->objects.count) return false;
        if (array->num &&
            memcmp(array->arr, roster->objects.items, roster->objects.count * sizeof(void *)) != 0)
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

static bool hasWatchedGroup(const cpxWatch *watch) {
    const cpxRoster *groups = &watch->rosters[CPX_LIST_GROUPS];
    for (size_t i = 0; i < groups->records.count; i++) {
        if (groups->records.items[i]) return true;
    }
    return false;
}

bool cpxWatchNeedsRecount(const cpxWatch *watch) {
    return watch->needsFullCensus;
}

bool cpxWatchCensus(cpxWatch *watch) {
    if (!cpxWatchAttach(watch)) return false;
    if (isStillQuiet(watch)) return true;
    bool succeeded = watch->needsFullCensus || walk(watch, false);
    if (succeeded && (watch->needsFullCensus || watch->seenCount != watch->expectedCount))
        succeeded = fullCensus(watch);
    watch->needsFullCensus = watch->rostersAreStale = !succeeded;
    if (!succeeded) return false;
    letSleepersRest(watch);
    watch->isQuiet = !hasWatchedGroup(watch);
    return true;
}
