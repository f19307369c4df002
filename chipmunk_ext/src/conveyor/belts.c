// All of a world's belts: the lists and the grid that find them, and their share of a step, a
// restore and the world's hash.
#include "belt.h"

static bool belongs(const cpxConveyor *belt, cpxBeltList list) {
    if (!cpxBeltIsInPlay(belt)) return false;
    if (list == CPX_BELTS_CHANGED) return cpxBeltHasChanges(&belt->state);
    return list == CPX_BELTS_IN_PLAY || belt->state.applied.speed != 0;
}

bool cpxBeltListsReserve(cpxBelts *belts, size_t count) {
    // The sort needs as much room again.
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) {
        if (!CPX_RESERVE(belts->lists[list], 2 * count)) return false;
    }
    return true;
}

void cpxBeltListAdd(cpxConveyor *belt, cpxBeltList list) {
    if (belt->slots[list]) return;
    cpxKeyedArray *array = &belt->belts->lists[list];
    CPX_ASSERT(2 * (array->count + 1) <= array->capacity);
    CPX_APPEND(*array, (cpxKeyed){belt->serial, {belt}});
    belt->slots[list] = array->count;
}

void cpxBeltListsUpdate(cpxConveyor *belt) {
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) {
        if (!belt->slots[list] && belongs(belt, list)) cpxBeltListAdd(belt, list);
    }
}

void cpxBeltListsRemove(cpxConveyor *belt) {
    CPX_ASSERT(belt->belts->visits == 0);
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) {
        const size_t slot = belt->slots[list];
        if (!slot) continue;
        cpxKeyedArray *array = &belt->belts->lists[list];
        array->items[slot - 1] = array->items[--array->count];
        cpxBeltListAt(belt->belts, list, slot - 1)->slots[list] = slot;
    }
}

/// Leaves just the belts that belong on the list, oldest first, and returns how many they are.
static size_t readList(cpxBelts *belts, cpxBeltList list) {
    cpxKeyedArray *array = &belts->lists[list];
    size_t kept = 0;
    for (size_t i = 0; i < array->count; i++) {
        cpxConveyor *belt = cpxBeltListAt(belts, list, i);
        belt->slots[list] = 0;
        if (belongs(belt, list)) array->items[kept++] = array->items[i];
    }
    array->count = kept;
    if (kept > 1) cpxSort(array->items, kept);
    for (size_t i = 0; i < kept; i++) cpxBeltListAt(belts, list, i)->slots[list] = i + 1;
    return kept;
}

cpxConveyor *cpxBeltListAt(const cpxBelts *belts, cpxBeltList list, size_t index) {
    CPX_ASSERT(index < belts->lists[list].capacity);
    return belts->lists[list].items[index].as.item;
}

// The grid of ends.

static const double cellsPerUnit = 16;

/// A quarter of a cell, so that a search covers two cells at most in each direction.
static const double widestGap = 1.0 / 64;

/// Round numbers fall in the middle of a cell, where one cell is enough to search.
static uint64_t cellOf(double coordinate) {
    return (uint64_t)(int64_t)floor(coordinate * cellsPerUnit + 0.5);
}

static uint64_t keyOf(uint64_t column, uint64_t row) {
    return cpxMix(cpxMix(0, column), row);
}

static void enterEnd(cpxConveyor *belt, cpxEnd *end, cpVect local, cpVect inward, cpFloat length) {
    const cpVect point = cpxBeltToWorld(belt, local);
    const double rounding = cpxRoundingOf(fabs(point.x) + fabs(point.y));
    *end = (cpxEnd){.belt = belt,
                    .point = point,
                    .inward = cpvrotate(inward, belt->state.rotation),
                    .tolerance = (cpFloat)fmin(length * 1e-4 + rounding, widestGap),
                    .cell = keyOf(cellOf(point.x), cellOf(point.y))};
    cpxEnd *first = cpxMapGet(&belt->belts->ends, end->cell);
    if (first) {
        end->next = first->next;
        first->next = end;
    } else {
        end->next = end;
        cpxMapPut(&belt->belts->ends, end->cell, end);
    }
}

void cpxEndsEnter(cpxConveyor *belt) {
    cpxEndsWithdraw(belt);
    const cpxPath *path = belt->path;
    if (path->isClosed) return;
    const cpxPathRun *first = path->runs, *last = first + path->runCount - 1;
    enterEnd(belt, &belt->ends[0], first->start, first->direction, first->length);
    enterEnd(belt, &belt->ends[1], path->points[path->pointCount - 1], cpvneg(last->direction),
             last->length);
}

static void withdrawEnd(cpxMap *grid, cpxEnd *end) {
    if (!end->belt) return;
    end->belt = NULL;
    cpxEnd *before = end;
    while (before->next != end) before = before->next;
    before->next = end->next;
    cpxMapRemove(grid, end->cell);
    if (before != end) cpxMapPut(grid, end->cell, before);
}

void cpxEndsWithdraw(cpxConveyor *belt) {
    withdrawEnd(&belt->belts->ends, &belt->ends[0]);
    withdrawEnd(&belt->belts->ends, &belt->ends[1]);
}

cpxEndSearch cpxSearchEnds(const cpxEnd *own) {
    cpxEndSearch search = {.own = own};
    if (!own->belt) return search;
    const double x = own->point.x, y = own->point.y, gap = own->tolerance;
    const uint64_t left = cellOf(x - gap), right = cellOf(x + gap);
    const uint64_t bottom = cellOf(y - gap), top = cellOf(y + gap);
    search.cells[search.cellCount++] = keyOf(left, bottom);
    if (left != right) search.cells[search.cellCount++] = keyOf(right, bottom);
    if (bottom != top) search.cells[search.cellCount++] = keyOf(left, top);
    if (left != right && bottom != top) search.cells[search.cellCount++] = keyOf(right, top);
    return search;
}

/// An end's own cell is mostly the only one, and the map of a large grid is not in the cache.
static const cpxEnd *anyEndIn(uint64_t cell, const cpxEnd *own) {
    return cell == own->cell ? own : cpxMapGet(&own->belt->belts->ends, cell);
}

const cpxEnd *cpxNextEnd(cpxEndSearch *search, cpShapeFilter filter) {
    const cpxEnd *own = search->own;
    while (search->next || search->cellCount > 0) {
        if (!search->next)
            search->first = search->next = anyEndIn(search->cells[--search->cellCount], own);
        const cpxEnd *end = search->next;
        if (!end) continue;
        search->next = end->next == search->first ? NULL : end->next;
        if (end == own) continue;
        const cpFloat gap = cpfmin(own->tolerance, end->tolerance);
        if (cpvdistsq(end->point, own->point) <= gap * gap &&
            cpxFiltersMeet(end->belt->state.applied.filter, filter)) {
            return end;
        }
    }
    return NULL;
}

// What the physics calls, in the order of a step.

static cpxBelts *beltsOf(cpxPartOwner *owner) {
    return (cpxBelts *)(void *)((char *)owner - offsetof(cpxBelts, partOwner));
}

static cpxFloors *floorsOf(cpxPartOwner *owner) {
    return &beltsOf(owner)->floors;
}

static void survey(cpxPartOwner *owner, cpShape *shape, cpShape *other) {
    const cpxPart *part = cpxFindPart(shape);
    if (part && part->set->path->isFloor) cpxFloorsSurvey(floorsOf(owner), part, other);
}

static void collide(cpxPartOwner *owner, cpxTouch *touch) {
    // Running or not, a belt is part of the level, whose pieces do not report touching each other.
    if (cpxShapeIsScenery(touch->cargo)) return;
    const cpxPart *part = cpxFindPart(touch->part);
    if (!part) {
        cpxTouchCollide(touch);
    } else if (part->set->path->isFloor) {
        cpxFloorsCollide(floorsOf(owner), touch, part);
    } else {
        cpxCollideWithBelt(touch, part);
        // Whether it is pinched is known only once all of the cargo's contacts are.
        if (touch->arbiter && cpxMayBePinched(touch, part)) owner->hasOwnContacts = true;
        if (!touch->isEarly && cpxNoteIfSmall(&beltsOf(owner)->smallCargo, touch, part))
            owner->hasOwnContacts = true;
    }
}

static bool getRun(const cpShape *shape, cpFloat dt, cpxTravel *travel, cpVect ends[2]) {
    const cpxPart *part = cpxFindPart(shape);
    if (!part || !part->run) return false;
    const cpxBeltState *state = &part->belt->state;
    *travel = (cpxTravel){state->applied.pose.position, cpvmult(state->sweepVelocity, dt),
                          state->sweepSpin * dt};
    ends[0] = cpxBeltToWorld(part->belt, part->run->start);
    ends[1] = cpxBeltToWorld(part->belt, cpxRunPoint(part->run, part->run->length));
    return true;
}

static bool claim(cpxPartOwner *owner, cpArbiter *arbiter, cpFloat dt) {
    CP_ARBITER_GET_SHAPES(arbiter, a, b)
    const cpxPart *first = cpxFindPart(a), *part = first ? first : cpxFindPart(b);
    if (!part) return false;
    const cpxTouch touch = {NULL, part->shape, first ? b : a, arbiter, false};
    if (part->set->path->isFloor) {
        cpxFloorsPrepare(floorsOf(owner), arbiter, part, touch.cargo, dt);
        return true;
    }
    if (cpxMayBePinched(&touch, part)) cpxEasePinch(&touch, part);
    return false;
}

static void warmStart(cpxPartOwner *owner, cpFloat dtRatio) {
    cpxFloorsGuardCrowds(floorsOf(owner));
    cpxDragsWarmStart(floorsOf(owner)->drags.items, floorsOf(owner)->drags.count, dtRatio);
}

static void iterate(cpxPartOwner *owner) {
    const cpxFloors *floors = floorsOf(owner);
    cpxDragsIterate(floors->drags.items, floors->drags.count, floors->edges.count > 0);
}

static void finish(cpxPartOwner *owner, cpFloat dt) {
    const cpxSmallCargoList *list = &beltsOf(owner)->smallCargo;
    for (size_t i = 0; i < list->count; i++) cpxStopAtClosedGaps(list->items[i], dt);
}

// What the loop calls.

size_t cpxBeltsListInPlay(cpxBelts *belts) {
    return belts->visits ? belts->lists[CPX_BELTS_IN_PLAY].count
                         : readList(belts, CPX_BELTS_IN_PLAY);
}

void cpxBeltsBeginFrame(cpxBelts *belts) {
    belts->floors.isOutOfMemory = false;
    belts->framesMade++;
    belts->lastMade = cpxWorldGetFrame(belts->world) + 1;
    belts->timeBefore = cpxWorldPhysicsTime(belts->world);
}

static void beginPhysics(cpxBelts *belts) {
    cpxFloorsClear(&belts->floors);
    belts->smallCargo.count = 0;
    belts->partOwner.hasOwnContacts = belts->floorCount > 0;
}

void cpxBeltsApplyChanges(cpxBelts *belts) {
    const size_t count = readList(belts, CPX_BELTS_CHANGED);
    for (size_t i = 0; i < count; i++)
        cpxBeltApplyInStep(cpxBeltListAt(belts, CPX_BELTS_CHANGED, i));
    beginPhysics(belts);
}

static void wind(cpxConveyor *belt, double seconds, cpFloat rate) {
    cpxBeltState *state = &belt->state;
    cpxSettings *applied = &state->applied;
    state->travel = cpxBeltTravel(belt) + applied->speed * seconds;
    state->travelError = 0;
    state->since = cpxWorldPhysicsTime(belt->world);
    applied->pose.position =
        cpvadd(applied->pose.position, cpvmult(state->sweepVelocity, (cpFloat)seconds));
    applied->pose.angle += state->sweepSpin * (cpFloat)seconds;
    if (state->sweepSpin != 0) state->rotation = cpvforangle(applied->pose.angle);
    applied->speed *= rate;
    state->sweepVelocity = cpvmult(state->sweepVelocity, rate);
    state->sweepSpin *= rate;
    cpxLedgerMarkDirty(&belt->world->ledger, &belt->entry);
}

void cpxBeltsWind(cpxBelts *belts, double steps, double rate) {
    const size_t count = cpxBeltsListInPlay(belts);
    for (size_t i = 0; i < count; i++) {
        cpxConveyor *belt = cpxBeltListAt(belts, CPX_BELTS_IN_PLAY, i);
        if (belt->state.applied.speed != 0 || belt->state.isSweeping)
            wind(belt, steps * belt->world->dt, (cpFloat)rate);
    }
    belts->floors.isOutOfMemory = false;
    beginPhysics(belts);
}

void cpxBeltsFinishTeleports(cpxBelts *belts) {
    const size_t count = readList(belts, CPX_BELTS_CHANGED);
    for (size_t i = 0; i < count; i++) {
        cpxConveyor *belt = cpxBeltListAt(belts, CPX_BELTS_CHANGED, i);
        if (belt->state.teleport == CPX_TELEPORT_WANTED) cpxBeltApplyAtOnce(belt);
    }
}

bool cpxBeltsRanOutOfMemory(const cpxBelts *belts) {
    return belts->floors.isOutOfMemory;
}

static void placeParts(const cpxConveyor *belt) {
    for (size_t i = 0; i < cpxBeltCountParts(belt); i++) {
        cpxMovePart(cpShapeGetBody(cpxBeltPart(belt, i)), 0);
        cpxTrackerReindexIfResting(belt->world->tracker, cpxBeltPart(belt, i));
    }
}

// A stopped belt whose state was left alone is where it should be already.
void cpxBeltsPlaceRestored(cpxBelts *belts) {
    const cpxLedger *ledger = &belts->world->ledger;
    for (size_t i = 0; i < ledger->targets.count; i++) {
        const cpxConveyor *belt = cpxBeltOfEntry(ledger->targets.items[i].entry);
        if (belt && cpxBeltIsInPlay(belt) && belt->state.applied.speed == 0) placeParts(belt);
    }
    const size_t count = readList(belts, CPX_BELTS_RUNNING);
    for (size_t i = 0; i < count; i++) placeParts(cpxBeltListAt(belts, CPX_BELTS_RUNNING, i));
}

static uint64_t mixPose(uint64_t hash, cpxPose pose) {
    return cpxMixFloat(cpxMixVect(hash, pose.position), pose.angle);
}

static uint64_t mixSettings(uint64_t hash, const cpxSettings *settings) {
    hash = cpxMixFloat(cpxMixFloat(mixPose(hash, settings->pose), settings->speed),
                       settings->friction);
    hash = cpxMixFilter(cpxMixFloat(hash, settings->elasticity), settings->filter);
    return cpxMix(cpxMixLabel(hash, (uintptr_t)settings->collisionType), settings->isCentering);
}

static uint64_t mixPath(uint64_t hash, const cpxPath *path) {
    for (int i = 0; i < path->pointCount; i++) hash = cpxMixVect(hash, path->points[i]);
    return cpxMix(cpxMixFloat(hash, path->radius), path->isFloor);
}

static uint64_t hashBelt(const cpxConveyor *belt) {
    const cpxBeltState *state = &belt->state;
    uint64_t hash = cpxMixFloat(mixPath(cpxMix(0, belt->serial), belt->path), belt->gravity);
    hash = mixSettings(mixSettings(hash, &state->applied), &state->wanted);
    hash = cpxMixFloat(cpxMixFloat(hash, cpxBeltTravel(belt)), state->segmentLength);
    hash = cpxMixFloat(cpxMix(hash, state->cleats.count), state->cleats.lead);
    hash = cpxMixFloat(cpxMixFloat(hash, state->cleats.height), state->cleats.radius);
    hash = cpxMixFloat(cpxMixVect(hash, state->sweepVelocity), state->sweepSpin);
    hash = cpxMix(mixPose(hash, state->landing), state->teleport);
    return cpxMix(cpxMix(hash, state->hasStepped), state->isSweeping);
}

void cpxBeltsDigest(cpxBelts *belts, cpxDigest *digest) {
    const size_t count = cpxBeltsListInPlay(belts);
    for (size_t i = 0; i < count; i++) {
        const cpxConveyor *belt = cpxBeltListAt(belts, CPX_BELTS_IN_PLAY, i);
        if (cpxBeltIsInPlay(belt))
            digest->add(digest, cpxBeltDescribe(&belt->entry), hashBelt(belt));
    }
    digest->add(digest, (cpxObject){0}, belts->lastSerial);
}

uint64_t cpxBeltsSerialOf(const cpxBelts *belts, const cpxConveyor *belt) {
    return belt->belts == belts && cpxBeltIsInPlay(belt) ? belt->serial : 0;
}

cpxObject cpxBeltsFind(const cpxBelts *belts, uint64_t serial) {
    const cpxConveyor *belt = cpxMapGet(&belts->bySerial, serial);
    return belt ? cpxBeltDescribe(&belt->entry) : (cpxObject){0};
}

void cpxBeltsFree(cpxBelts *belts) {
    if (!belts) return;
    for (cpxBeltList list = 0; list < CPX_BELT_LISTS; list++) cpxFree(belts->lists[list].items);
    cpxMapFree(&belts->bySerial);
    cpxMapFree(&belts->ends);
    cpxFloorsFree(&belts->floors);
    cpxFree(belts->smallCargo.items);
    cpxFree(belts->cargo.items);
    cpxFree(belts->arriving.items);
    cpxFree(belts);
}

bool cpxAddBelts(cpxWorld *world) {
    cpxBelts *belts = world->belts = cpxAllocate(1, sizeof *belts);
    if (!belts) return false;
    belts->world = world;
    belts->partOwner = (cpxPartOwner){.collide = collide,
                                      .getRun = getRun,
                                      .isFound = cpxIsFoundByQuery,
                                      .survey = survey,
                                      .claim = claim,
                                      .warmStart = warmStart,
                                      .iterate = iterate,
                                      .finish = finish};
    cpxTrackerSetPartOwner(belts->world->tracker, &belts->partOwner);
    return cpxLedgerAddPlain(&world->ledger, &belts->counterEntry, &belts->lastSerial,
                             &belts->lastSerialImage, sizeof belts->lastSerial);
}
