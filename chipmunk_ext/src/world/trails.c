#include "trails.h"

#include "../base/assert.h"

#include <inttypes.h>

// The ledger's entries.

static uint64_t keyOf(uint64_t body, uint32_t kind) {
    return 2 * body + kind;
}

static void enlistTrail(cpxTrail *trail) {
    cpxTrails *trails = trail->trails;
    CPX_ENLIST(trails->inPlay, trail, slot);
    cpxMapPut(&trails->byKey, keyOf(trail->state.body, trail->state.kind), trail);
    trails->isSorted = false;
}

static void delistTrail(cpxTrail *trail) {
    cpxTrails *trails = trail->trails;
    CPX_DELIST(trails->inPlay, trail, slot);
    cpxMapRemove(&trails->byKey, keyOf(trail->state.body, trail->state.kind));
    trails->isSorted = false;
}

static void withdrawTrail(const cpxTarget *target) {
    if (target->formerPlace != CPX_PLACE_NONE) delistTrail((cpxTrail *)target->entry);
}

static void applyTrail(const cpxTarget *target) {
    if (target->place != CPX_PLACE_NONE) enlistTrail((cpxTrail *)target->entry);
}

static void releaseTrail(cpxEntry *entry) {
    ((cpxTrail *)entry)->trails->count--;
    cpxFree(entry);
}

static void releasePage(cpxEntry *entry) {
    cpxFree(entry);
}

static const cpxEntryClass trailEntry = {CPX_RANK_LAST, .withdraw = withdrawTrail,
                                         .apply = applyTrail, .release = releaseTrail};
static const cpxEntryClass pageEntry = {CPX_RANK_LAST, .release = releasePage};

static cpxLedger *ledgerOf(const cpxTrail *trail) {
    return &trail->trails->world->ledger;
}

bool cpxAddTrails(cpxWorld *world) {
    world->trails = cpxAllocate(1, sizeof *world->trails);
    if (world->trails) world->trails->world = world;
    return world->trails != NULL;
}

void cpxTrailsFree(cpxTrails *trails) {
    if (!trails) return;
    cpxFree(trails->inPlay.items);
    cpxMapFree(&trails->byKey);
    cpxFree(trails->sorted.items);
    cpxFree(trails->pulls.items);
    cpxFree(trails->arriving.items);
    cpxFree(trails);
}

cpxTrail *cpxTrailNew(cpxTrails *trails, uint64_t body, cpxTrailKind kind, uint32_t limit) {
    // The lists get room for every trail now, so that no step or restore needs any.
    const size_t count = trails->count + 1;
    if (!CPX_RESERVE(trails->inPlay, count) || !cpxMapReserve(&trails->byKey, count) ||
        !CPX_RESERVE(trails->sorted, 2 * count) || !CPX_RESERVE(trails->pulls, count))
        return NULL;
    cpxTrail *trail = cpxAllocate(1, sizeof *trail);
    if (!trail || !cpxLedgerAdd(&trails->world->ledger, &trail->entry, &trailEntry, &trail->state,
                                &trail->image, sizeof trail->state, sizeof *trail)) {
        cpxFree(trail);
        return NULL;
    }
    trails->count++;
    trail->trails = trails;
    trail->state = (cpxTrailState){body, .kind = kind, .limit = limit};
    return trail;
}

static void place(cpxTrail *trail, cpxPlace where) {
    cpxLedger *ledger = ledgerOf(trail);
    cpxLedgerPlace(ledger, &trail->entry, where);
    if (trail->state.spare) cpxLedgerPlace(ledger, &trail->state.spare->entry, where);
    for (cpxTrailPage *page = trail->state.oldest; page; page = page->state.newer)
        cpxLedgerPlace(ledger, &page->entry, where);
}

void cpxTrailEnter(cpxTrail *trail) {
    cpxTrail *former =
        cpxMapGet(&trail->trails->byKey, keyOf(trail->state.body, trail->state.kind));
    if (former) cpxTrailEnd(former);
    place(trail, CPX_PLACE_IN_PLAY);
    enlistTrail(trail);
}

void cpxTrailEnd(cpxTrail *trail) {
    CPX_ASSERT(trail->entry.place == CPX_PLACE_IN_PLAY);
    delistTrail(trail);
    place(trail, CPX_PLACE_NONE);
}

cpxTrail *cpxFindTrail(const cpxTrails *trails, uint64_t body, cpxTrailKind kind) {
    return cpxMapGet(&trails->byKey, keyOf(body, kind));
}

cpxTrail *cpxTrailOfBody(const cpxWorld *world, const cpBody *body) {
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, body);
    return tracked && cpBodyGetSpace(body) == world->space
               ? cpxFindTrail(world->trails, tracked->id, CPX_TRAIL_BEHIND)
               : NULL;
}

cpBody *cpxTrailBody(const cpxTrail *trail) {
    cpxObject found;
    return cpxTrackerFindId(trail->trails->world->tracker, trail->state.body, &found) ? found.body
                                                                                      : NULL;
}

bool cpxTrailIsRunning(const cpxTrail *trail) {
    const cpxWorld *world = trail->trails->world;
    if (!world->isStepping || world->stepKind != CPX_STEP_WINDING) return true;
    const cpBody *body = cpxTrailBody(trail);
    return body && cpxTrackerFind(world->tracker, body)->entry.immuneSlot;
}

const cpxKeyedArray *cpxTrailsInOrder(cpxTrails *trails) {
    if (trails->isSorted) return &trails->sorted;
    trails->sorted.count = 0;
    for (size_t i = 0; i < trails->inPlay.count; i++) {
        cpxTrail *trail = trails->inPlay.items[i];
        CPX_APPEND(trails->sorted,
                   (cpxKeyed){keyOf(trail->state.body, trail->state.kind), {trail}});
    }
    cpxSort(trails->sorted.items, trails->sorted.count);
    trails->isSorted = true;
    return &trails->sorted;
}

// The queue of poses.

static cpxPageState *editPage(const cpxTrail *trail, cpxTrailPage *page) {
    cpxLedgerMarkDirty(ledgerOf(trail), &page->entry);
    return &page->state;
}

static bool stockSpareTrail(cpxTrail *trail) {
    if (trail->state.spare) return true;
    cpxTrailPage *page = cpxAllocate(1, sizeof *page);
    if (!page || !cpxLedgerAdd(ledgerOf(trail), &page->entry, &pageEntry, &page->state,
                               &page->image, sizeof page->state, sizeof *page)) {
        cpxFree(page);
        return false;
    }
    cpxLedgerPlace(ledgerOf(trail), &page->entry, (cpxPlace)trail->entry.place);
    trail->state.spare = page;
    return true;
}

/// Takes an emptied page from either end.
static void retire(cpxTrail *trail, cpxTrailPage *page) {
    cpxTrailState *state = &trail->state;
    cpxTrailPage *older = page->state.older, *newer = page->state.newer;
    *(older ? &editPage(trail, older)->newer : &state->oldest) = newer;
    *(newer ? &editPage(trail, newer)->older : &state->newest) = older;
    if (!older) state->start = 0;
    if (state->spare) cpxLedgerPlace(ledgerOf(trail), &state->spare->entry, CPX_PLACE_NONE);
    state->spare = page;
}

void cpxTrailDropOldest(cpxTrail *trail) {
    cpxTrailState *state = &trail->state;
    CPX_ASSERT(state->count > 0);
    cpxLedgerMarkDirty(ledgerOf(trail), &trail->entry);
    if (--state->count == 0 || ++state->start == CPX_PAGE_POSES) retire(trail, state->oldest);
}

void cpxTrailDropNewest(cpxTrail *trail) {
    cpxTrailState *state = &trail->state;
    CPX_ASSERT(state->count > 0);
    cpxLedgerMarkDirty(ledgerOf(trail), &trail->entry);
    if (--state->count == 0 || (state->start + state->count) % CPX_PAGE_POSES == 0)
        retire(trail, state->newest);
}

bool cpxTrailPush(cpxTrail *trail, cpxPose pose) {
    cpxTrailState *state = &trail->state;
    cpxLedgerMarkDirty(ledgerOf(trail), &trail->entry);
    const uint32_t at = (state->start + state->count) % CPX_PAGE_POSES;
    if (at == 0) {
        if (!stockSpareTrail(trail)) return false;
        cpxTrailPage *page = state->spare;
        state->spare = editPage(trail, page)->newer = NULL;
        page->state.older = state->newest;
        *(state->newest ? &editPage(trail, state->newest)->newer : &state->oldest) = page;
        state->newest = page;
    }
    editPage(trail, state->newest)->poses[at] = pose;
    if (++state->count > state->limit) cpxTrailDropOldest(trail);
    return true;
}

/// It walks the pages from whichever end is nearer.
static cpxPose wholePoseAt(const cpxTrailState *state, uint32_t ago) {
    const uint32_t last = state->start + state->count - 1, at = last - ago;
    const cpxTrailPage *page = NULL;
    if (at < ago) {
        page = state->oldest;
        for (uint32_t i = 0; i < at / CPX_PAGE_POSES; i++) page = page->state.newer;
    } else {
        page = state->newest;
        for (uint32_t i = last / CPX_PAGE_POSES; i > at / CPX_PAGE_POSES; i--)
            page = page->state.older;
    }
    return page->state.poses[at % CPX_PAGE_POSES];
}

cpxPose cpxTrailPoseAt(const cpxTrail *trail, double ago) {
    const cpxTrailState *state = &trail->state;
    CPX_ASSERT(state->count > 0 && ago >= 0);
    if (ago >= state->count - 1) return wholePoseAt(state, state->count - 1);
    const uint32_t whole = (uint32_t)ago;
    const cpxPose newer = wholePoseAt(state, whole);
    if (ago == whole) return newer;
    const cpxPose older = wholePoseAt(state, whole + 1);
    const cpFloat share = (cpFloat)(ago - whole);
    return (cpxPose){cpvlerp(newer.position, older.position, share),
                     cpflerp(newer.angle, older.angle, share)};
}

void cpxTrailEachPose(const cpxTrail *trail, cpxPoseFunc func, void *context) {
    const cpxTrailState *state = &trail->state;
    const cpxTrailPage *page = state->oldest;
    for (uint32_t at = state->start; at < state->start + state->count; at++) {
        if (at && at % CPX_PAGE_POSES == 0) page = page->state.newer;
        func(page->state.poses[at % CPX_PAGE_POSES], context);
    }
}

static cpxPose poseOf(const cpBody *body) {
    return (cpxPose){cpBodyGetPosition(body), cpBodyGetAngle(body)};
}

void cpxTrailsEndFrame(cpxTrails *trails) {
    const cpxKeyedArray *all = cpxTrailsInOrder(trails);
    for (size_t i = 0; i < all->count; i++) {
        cpxTrail *trail = all->items[i].as.item;
        if (!cpxTrailIsRunning(trail)) continue;
        const cpBody *body = cpxTrailBody(trail);
        if (!body) {
            cpxTrailEnd(trail);
        } else if (trail->state.kind == CPX_TRAIL_BEHIND && trail->state.recall.maxForce == 0) {
            trails->isOutOfMemory |= !cpxTrailPush(trail, poseOf(body));
        }
    }
}

static void mixPose(cpxPose pose, void *context) {
    uint64_t *hash = context;
    *hash = cpxMixFloat(cpxMixVect(*hash, pose.position), pose.angle);
}

void cpxTrailsDigest(cpxTrails *trails, cpxDigest *digest) {
    const cpxKeyedArray *all = cpxTrailsInOrder(trails);
    for (size_t i = 0; i < all->count; i++) {
        const cpxTrail *trail = all->items[i].as.item;
        const cpxRecall *recall = &trail->state.recall;
        uint64_t hash = cpxMix(cpxMix(all->items[i].key, trail->state.limit), recall->hasBegun);
        hash = cpxMixFloat(cpxMixFloat(hash, recall->speed), recall->maxForce);
        hash = cpxMixFloat(hash, recall->ago);
        for (int k = 0; k < 3; k++) hash = cpxMixFloat(hash, recall->impulse[k]);
        cpxTrailEachPose(trail, mixPose, &hash);
        digest->add(digest, (cpxObject){0}, hash);
    }
}

// The public calls.

cpxStatus cpxCheckTrailBody(cpxWorld *world, cpBody *body, uint64_t *id, const char *caller) {
    if (cpxRefuseNull(world, "world", caller) || cpxRefuseNull(body, "body", caller))
        return CPX_ERROR_ARGUMENT;
    if (cpxRefuseClosedWorld(world, caller)) return CPX_ERROR_STATE;
    if (cpBodyGetSpace(body) != world->space)
        return cpxFail(CPX_ERROR_ARGUMENT, caller,
                       "the body is not in this world's space; add it first");
    *id = cpxTrackerGetId(world->tracker, CPX_OBJECT_BODY, body);
    if (!*id) return cpxFailMemory(caller);
    if (!cpxTrackerFind(world->tracker, body)->isPart) return CPX_OK;
    return cpxFail(CPX_ERROR_ARGUMENT, caller,
                   "the body is part of a belt, which moves it; pass one of the game's");
}

cpxStatus cpxWorldSetTrail(cpxWorld *world, cpBody *body, cpxFrame frames) {
    uint64_t id = 0;
    const cpxStatus status = cpxCheckTrailBody(world, body, &id, __func__);
    if (status != CPX_OK) return status;
    if (frames < 0 || frames > CPX_LONGEST_TRAIL)
        return cpxFail(frames < 0 ? CPX_ERROR_ARGUMENT : CPX_ERROR_RANGE, __func__,
                       "frames is %" PRId64 "; pass from 0 to %d", frames, CPX_LONGEST_TRAIL);
    cpxTrail *trail = cpxFindTrail(world->trails, id, CPX_TRAIL_BEHIND);
    if (trail && !frames) {
        (void)cpxWorldRecallBody(world, body, 0, 0);
        cpxTrailEnd(trail);
    } else if (trail) {
        cpxLedgerMarkDirty(&world->ledger, &trail->entry);
        trail->state.limit = (uint32_t)frames;
        while (trail->state.count > trail->state.limit) cpxTrailDropOldest(trail);
    } else if (frames) {
        trail = cpxTrailNew(world->trails, id, CPX_TRAIL_BEHIND, (uint32_t)frames);
        if (!trail || (!world->isStepping && !cpxTrailPush(trail, poseOf(body))))
            return cpxFailMemory(__func__);
        cpxTrailEnter(trail);
    }
    return CPX_OK;
}

cpxStatus cpxWorldGetTrailPose(const cpxWorld *world, const cpBody *body, double ago,
                               cpxPose *pose) {
    if (CPX_REFUSE_NULL(world) || CPX_REFUSE_NULL(body) || CPX_REFUSE_NULL(pose) ||
        cpxRefuseBadAmount(ago, "ago", __func__))
        return CPX_ERROR_ARGUMENT;
    const cpxTrail *trail = cpxTrailOfBody(world, body);
    if (!trail)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "the body has no trail; give it one with cpxWorldSetTrail");
    if (ago > (double)trail->state.count - 1)
        return cpxFail(CPX_ERROR_RANGE, __func__,
                       "ago is %g, but the trail has %" PRIu32 " poses; ask for a later one", ago,
                       trail->state.count);
    *pose = cpxTrailPoseAt(trail, ago);
    return CPX_OK;
}

typedef struct Shot {
    const cpxWorld *world;
    cpVect start, end;
    cpFloat radius;
    cpShapeFilter filter;
    cpTransform toPresent; ///< For the body in hand, from where it was to where it is.
    cpSegmentQueryInfo first;
} Shot;

static void noteHit(Shot *shot, cpSegmentQueryInfo hit) {
    if (!cpShapeGetSensor(hit.shape) && hit.alpha < shot->first.alpha) shot->first = hit;
}

static void hitInPresent(cpShape *shape, cpVect point, cpVect normal, cpFloat alpha, void *data) {
    Shot *shot = data;
    const cpxTrail *trail = cpxTrailOfBody(shot->world, cpShapeGetBody(shape));
    if (!trail || !trail->state.count)
        noteHit(shot, (cpSegmentQueryInfo){shape, point, normal, alpha});
}

/// The shape stays where it is, and the ray is moved to meet it.
static void shootAtPast(cpBody *body, cpShape *shape, void *data) {
    (void)body;
    Shot *shot = data;
    const cpShapeFilter a = cpShapeGetFilter(shape), b = shot->filter;
    if ((a.group && a.group == b.group) || !(a.categories & b.mask) || !(b.categories & a.mask) ||
        cpShapeGetSpace(shape) != shot->world->space)
        return;
    cpSegmentQueryInfo hit;
    if (!cpShapeSegmentQuery(shape, cpTransformPoint(shot->toPresent, shot->start),
                             cpTransformPoint(shot->toPresent, shot->end), shot->radius, &hit))
        return;
    const cpTransform toPast = cpTransformRigidInverse(shot->toPresent);
    noteHit(shot, (cpSegmentQueryInfo){shape, cpTransformPoint(toPast, hit.point),
                                       cpTransformVect(toPast, hit.normal), hit.alpha});
}

static cpTransform transformOf(cpxPose pose) {
    const cpVect heading = cpvforangle(pose.angle);
    return cpTransformNew(heading.x, heading.y, -heading.y, heading.x, pose.position.x,
                          pose.position.y);
}

cpShape *cpxWorldSegmentQueryPast(cpxWorld *world, double ago, cpVect start, cpVect end,
                                  cpFloat radius, cpShapeFilter filter, cpSegmentQueryInfo *info) {
    Shot shot = {world, start, end, radius, filter, .first = {NULL, end, cpvzero, 1}};
    if (info) *info = shot.first;
    if (cpxRefuseClosedWorld(world, __func__) || cpxRefuseBadAmount(ago, "ago", __func__) ||
        cpxRefuseBadAmount(radius, "radius", __func__))
        return NULL;
    if (!cpxIsFinite(start) || !cpxIsFinite(end)) {
        cpxFail(CPX_ERROR_ARGUMENT, __func__, "the ray is not finite; pass finite ends");
        return NULL;
    }
    cpSpaceSegmentQuery(world->space, start, end, radius, filter, hitInPresent, &shot);
    const cpxKeyedArray *all = cpxTrailsInOrder(world->trails);
    for (size_t i = 0; i < all->count; i++) {
        const cpxTrail *trail = all->items[i].as.item;
        const bool hasPast = trail->state.kind == CPX_TRAIL_BEHIND && trail->state.count;
        cpBody *body = hasPast ? cpxTrailBody(trail) : NULL;
        if (!body) continue;
        shot.toPresent =
            cpTransformMult(transformOf(poseOf(body)),
                            cpTransformRigidInverse(transformOf(cpxTrailPoseAt(trail, ago))));
        cpBodyEachShape(body, shootAtPast, &shot);
    }
    if (info) *info = shot.first;
    // Chipmunk's own result is const only in this struct.
    return (cpShape *)(uintptr_t)shot.first.shape; // NOLINT(performance-no-int-to-ptr)
}
