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
static bool see(cpxEngine *engine, cpxTracked *tracked) {
    if (tracked->epoch == engine->epoch) return false;
    tracked->epoch = engine->epoch;
    engine->seenCount++;
    if (!tracked->isExpected) {
        cpxSetExpected(tracked, true);
        cpxLedgerTouch(engine->ledger, &tracked->entry);
    }
    return true;
}

static bool seeRogue(cpxEngine *engine, cpBody *body) {
    cpxTracked *tracked = cpxTrackRogue(engine, body);
    if (!tracked) return false;
    if (!tracked->isRogue) return true;
    tracked->isPinned = true;
    see(engine, tracked);
    return true;
}

/// `known` is the record that this address had in the last census, or NULL.
static cpxTracked *recognise(cpxEngine *engine, cpxObjectKind kind, void *object,
                             cpxTracked *known) {
    if (known && known->isExpected && known->entry.place == CPX_PLACE_IN_PLAY) {
        if ((kind == CPX_OBJECT_BODY && known->as.body.shapeCount) || cpxIsGenuine(known))
            return known;
    }
    return cpxEngineTrack(engine, kind, object);
}

static cpxTracked *seeJoint(cpxEngine *engine, cpConstraint *joint, cpxTracked *known) {
    cpxTracked *tracked = recognise(engine, CPX_OBJECT_CONSTRAINT, joint, known);
    if (!tracked || !see(engine, tracked)) return tracked;
    if (joint->a->space != engine->space && !seeRogue(engine, joint->a)) return NULL;
    if (joint->b->space != engine->space && !seeRogue(engine, joint->b)) return NULL;
    return tracked;
}

static uint32_t countKnownJoints(const cpxEngine *engine, cpBody *body) {
    uint32_t count = 0;
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        const cpxTracked *tracked = cpxEngineFind(engine, joint);
        count += tracked && tracked->entry.place == CPX_PLACE_IN_PLAY &&
                 cpxGetTag(CPX_OBJECT_CONSTRAINT, joint) == CPX_TAG_IN_PLAY;
    }
    return count;
}

static cpxTracked *seeBody(cpxEngine *engine, cpBody *body, cpxTracked *known) {
    cpxTracked *tracked = recognise(engine, CPX_OBJECT_BODY, body, known);
    if (!tracked || !see(engine, tracked)) return tracked;
    // A sleeping joint is not expected, so its removal shows only in its bodies' lists.
    if (tracked->as.body.jointCount) {
        if (tracked->as.body.jointCount != countKnownJoints(engine, body))
            engine->needsFullCensus = true;
        tracked->as.body.jointCount = 0;
    }
    if (tracked->as.body.shapeCount) return tracked;
    cpxSetTag(CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    return CPX_PUSH(engine->bare, body) ? tracked : NULL;
}

/// A static body's joints stay expected even asleep: its list may change without waking them.
static cpxTracked *seeStaticBody(cpxEngine *engine, cpBody *body, cpxTracked *known) {
    cpxTracked *tracked = seeBody(engine, body, known);
    CP_BODY_FOREACH_CONSTRAINT(body, joint) {
        if (!seeJoint(engine, joint, NULL)) return NULL;
    }
    return tracked;
}

static bool addDrowsy(cpxEngine *engine, cpxTracked *tracked) {
    return CPX_PUSH(engine->drowsy, (cpxKeyed){0, {tracked}});
}

/// Sets `*watched` to the root's record if some change to the group would stir nothing.
static bool seeGroup(cpxEngine *engine, cpBody *root, cpxTracked **watched) {
    const size_t firstDrowsy = engine->drowsy.count;
    bool needsWatching = false;
    CP_BODY_FOREACH_COMPONENT(root, body) {
        cpxTracked *member = seeBody(engine, body, NULL);
        if (!member || !addDrowsy(engine, member)) return false;
        needsWatching |= !member->as.body.shapeCount;
        CP_BODY_FOREACH_CONSTRAINT(body, joint) {
            cpxTracked *link = seeJoint(engine, joint, NULL);
            const cpBody *other = joint->a == body ? joint->b : joint->a;
            if (!link || (other->sleeping.root == root && !addDrowsy(engine, link))) return false;
            needsWatching |= other->sleeping.root != root && !(other->space && cpxIsStatic(other));
        }
    }
    if (needsWatching) engine->drowsy.count = firstDrowsy;
    *watched = needsWatching ? cpxEngineFind(engine, root) : NULL;
    return true;
}

static bool seeList(cpxEngine *engine, cpxList list, bool full) {
    const cpArray *array = cpxSpaceList(engine->space, list);
    cpxRoster *roster = &engine->rosters[list];
    const size_t count = (size_t)array->num;
    const size_t remembered =
        full || (engine->rostersAreStale && list != CPX_LIST_GROUPS) ? 0 : roster->objects.count;
    if (!CPX_RESERVE(roster->objects, count) || !CPX_RESERVE(roster->records, count)) return false;
    for (size_t i = 0; i < count; i++) {
        void *object = array->arr[i];
        const bool isSame = i < remembered && roster->objects.items[i] == object;
        cpxTracked **record = &roster->records.items[i];
        roster->objects.items[i] = object;
        if (list == CPX_LIST_GROUPS) {
            if ((!isSame || *record) && !seeGroup(engine, object, record)) return false;
            continue;
        }
        cpxTracked *known = isSame ? *record : NULL;
        if (list == CPX_LIST_AWAKE) *record = seeBody(engine, object, known);
        if (list == CPX_LIST_STATIC) *record = seeStaticBody(engine, object, known);
        if (list == CPX_LIST_JOINTS) *record = seeJoint(engine, object, known);
        if (!*record) return false;
        if (list == CPX_LIST_JOINTS) (*record)->as.joint.listedEpoch = engine->epoch;
    }
    roster->objects.count = roster->records.count = count;
    return true;
}

static bool seeStirredGroups(cpxEngine *engine) {
    for (size_t i = 0; i < engine->stirred.count; i++) {
        const cpBody *body = cpxStirredBody(engine, i);
        if (!body || cpxEngineFind(engine, body)->epoch == engine->epoch) continue;
        cpBody *root = body->sleeping.root;
        cpxTracked *watched = NULL;
        if (root && !seeGroup(engine, root, &watched)) return false;
        if (watched) engine->needsFullCensus = true;
    }
    return true;
}

static bool walk(cpxEngine *engine, bool full) {
    engine->epoch++;
    engine->seenCount = engine->bare.count = engine->drowsy.count = 0;
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        if (!seeList(engine, list, full)) return false;
    }
    return seeStaticBody(engine, engine->space->staticBody, NULL) && seeStirredGroups(engine);
}

/// After a full walk: what was not seen is missing, and what was has its shapes checked.
static bool takeStock(cpxEngine *engine, cpxTracked *tracked) {
    const bool wasSeen = tracked->epoch == engine->epoch;
    if (tracked->kind == CPX_OBJECT_BODY && wasSeen) {
        cpBody *body = tracked->entry.object;
        tracked->as.body.shapeCount = 0;
        CP_BODY_FOREACH_SHAPE(body, shape) {
            const cpxTracked *known = cpxEngineFind(engine, shape);
            if (known && known->isIndexed) {
                tracked->as.body.shapeCount++;
                continue;
            }
            cpxShapeEntered(engine, shape, cpxIsResting(body) ? CPX_SIDE_RESTING : CPX_SIDE_AWAKE);
            known = cpxEngineFind(engine, shape);
            if (!known || !known->isIndexed) return false;
        }
    } else if (tracked->entry.place == CPX_PLACE_IN_PLAY) {
        if (!wasSeen && tracked->kind != CPX_OBJECT_SHAPE) cpxSetMissing(tracked, true);
    } else if (tracked->isRogue && tracked->entry.place == CPX_PLACE_ASIDE) {
        cpxSetExpected(tracked, false);
        if (!tracked->as.body.shapeCount) cpxSetPlace(tracked, CPX_PLACE_NONE);
    }
    return true;
}

static bool seeRoguesOfShapes(cpxEngine *engine) {
    for (size_t i = 0; i < engine->phase.proxies.count; i++) {
        const cpShape *shape = engine->phase.proxies.items[i].shape;
        if (shape && shape->body->space != engine->space && !seeRogue(engine, shape->body))
            return false;
    }
    return true;
}

static bool fullCensus(cpxEngine *engine) {
    if (!walk(engine, true) || !seeRoguesOfShapes(engine)) return false;
    for (size_t i = 0; i < engine->ledger->entries.count; i++) {
        cpxTracked *tracked = cpxAsTracked(engine->ledger->entries.items[i]);
        if (!tracked) continue;
        if (!takeStock(engine, tracked)) return false;
        // Its shapes vouch for such a rogue until the last of them goes.
        if (tracked->isRogue && tracked->as.body.shapeCount) cpxSetExpected(tracked, false);
    }
    return true;
}

static void letSleepersRest(cpxEngine *engine) {
    for (size_t i = 0; i < engine->drowsy.count; i++) {
        cpxTracked *tracked = engine->drowsy.items[i].as.item;
        cpxSetExpected(tracked, false);
        if (tracked->kind == CPX_OBJECT_BODY)
            tracked->as.body.jointCount = countKnownJoints(engine, tracked->entry.object);
    }
}

/// Whether all is as the last census left it. Equal lists show that the objects are alive, and tags
/// that they are the same ones.
static bool isStillQuiet(const cpxEngine *engine) {
    if (!engine->isQuiet || engine->rostersAreStale || engine->needsFullCensus) return false;
    for (cpxList list = CPX_LIST_AWAKE; list < CPX_LIST_COUNT; list++) {
        const cpArray *array = cpxSpaceList(engine->space, list);
        const cpxRoster *roster = &engine->rosters[list];
        if ((size_t)array->num != roster->objects.count) return false;
        if (array->num &&
            memcmp(array->arr, roster->objects.items, roster->objects.count * sizeof(void *)) != 0)
            return false;
    }
    for (size_t i = 0; i < engine->bare.count; i++) {
        if (cpxGetTag(CPX_OBJECT_BODY, engine->bare.items[i]) == CPX_TAG_NONE) return false;
    }
    const cpxRoster *joints = &engine->rosters[CPX_LIST_JOINTS];
    for (size_t i = 0; i < joints->objects.count; i++) {
        if (!cpxIsGenuine(joints->records.items[i])) return false;
    }
    return true;
}

static bool hasWatchedGroup(const cpxEngine *engine) {
    const cpxRoster *groups = &engine->rosters[CPX_LIST_GROUPS];
    for (size_t i = 0; i < groups->records.count; i++) {
        if (groups->records.items[i]) return true;
    }
    return false;
}

bool cpxEngineNeedsRecount(const cpxEngine *engine) {
    return engine->needsFullCensus;
}

bool cpxEngineCensus(cpxEngine *engine) {
    if (!cpxEngineAttach(engine)) return false;
    if (isStillQuiet(engine)) return true;
    bool succeeded = engine->needsFullCensus || walk(engine, false);
    if (succeeded && (engine->needsFullCensus || engine->seenCount != engine->expectedCount))
        succeeded = fullCensus(engine);
    engine->needsFullCensus = engine->rostersAreStale = !succeeded;
    if (!succeeded) return false;
    letSleepersRest(engine);
    engine->isQuiet = !hasWatchedGroup(engine);
    return true;
}
