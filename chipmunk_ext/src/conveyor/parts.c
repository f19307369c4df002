// A belt's parts, which are its segments and cleats: where they are in each step, making them, and
// replacing one set of them with another.
#include "belt.h"

#include <string.h>

static double clip(double distance, double length) {
    return distance < 0 ? 0 : distance < length ? distance : length;
}

static cpxSpan spanOf(const cpxPart *segment) {
    const double pitch = segment->pitch, length = segment->run->length;
    const int count = segment->count;
    const double lap = cpxWrap(cpxBeltTravel(segment->belt) - segment->run->offset, count * pitch);
    if (count == 1) return (cpxSpan){0, length, lap};

    // Neighbours work out the edge between them by the same sum, so no rounding opens a hole.
    const int shift = (int)(lap / pitch);
    const int place = (segment->index + shift) % count;
    const double phase = lap - shift * pitch;
    const double back = phase + (place - 1) * pitch, front = phase + place * pitch;
    return (cpxSpan){place == 0 ? 0 : clip(back, length),
                     place == count - 1 ? length : clip(front, length), front};
}

/// Takes a placement from the belt's own frame to the world's.
static void place(const cpxPart *part, cpxPlacement *placement) {
    const cpxBeltState *state = &part->belt->state;
    const cpVect arm = cpvrotate(placement->position, state->rotation);
    const cpVect sweep = cpvadd(state->sweepVelocity, cpvmult(cpvperp(arm), state->sweepSpin));
    placement->position = cpvadd(state->applied.pose.position, arm);
    placement->rotation = cpvrotate(placement->rotation, state->rotation);
    placement->velocity = cpvadd(cpvrotate(placement->velocity, state->rotation), sweep);
    placement->angle += state->applied.pose.angle;
    placement->spin += state->sweepSpin;
    cpxPartPlace(part->shape, placement);
}

static void moveSegment(cpxPart *segment) {
    const cpxSettings *settings = &segment->belt->state.applied;
    const cpxPathRun *run = segment->run;
    const cpxSpan span = spanOf(segment);
    segment->span = span;
    cpxPlacement placement = {
        .position = cpxRunPoint(run, (cpFloat)span.front),
        .rotation = run->direction,
        .velocity = cpvmult(run->direction, settings->speed),
        .angle = run->angle,
        .from = (cpFloat)(span.from - span.front),
        .to = (cpFloat)(span.to - span.front),
        .filter = cpxPartIsWaiting(segment) ? CP_SHAPE_FILTER_NONE : settings->filter,
    };
    place(segment, &placement);
}

// A cleat stands square to the stretch of outline around it and not to the point beneath it. It
// starts to lean before a roller, so its tip does not whip round.
static double cleatAngle(const cpxPartSet *set, double distance) {
    const double lap = set->path->outline.length;
    const double reach = fmax(fmin(set->cleats.height, lap / 4), lap * 1e-6);
    return cpxOutlineHeading(&set->path->outline, distance, reach) + CP_PI / 2;
}

// The solver's velocities move the cargo in the next step, so a cleat's are those that take it to
// its next pose.
static void moveCleat(const cpxPart *cleat) {
    const cpxConveyor *belt = cleat->belt;
    const cpxPartSet *set = cleat->set;
    const double dt = cpxWorldPhysicsStep(belt->world);
    const double now = cpxBeltTravel(belt) + set->cleats.lead + cleat->index * cleat->pitch;
    const double next = now + belt->state.applied.speed * dt;
    const cpVect foot = cpxOutlinePose(&set->path->outline, now).position;
    const cpVect nextFoot = cpxOutlinePose(&set->path->outline, next).position;
    const double angle = cleatAngle(set, now);
    const cpFloat tip = set->cleats.height - set->cleats.radius;
    cpxPlacement placement = {
        .position = foot,
        .rotation = cpvforangle((cpFloat)angle),
        .velocity = cpvmult(cpvsub(nextFoot, foot), (cpFloat)(1 / dt)),
        .angle = (cpFloat)angle,
        .spin = (cpFloat)(remainder(cleatAngle(set, next) - angle, 2 * CP_PI) / dt),
        .from = cpfmin(0, tip - set->cleats.radius / 2),
        .to = tip,
        .filter = belt->state.applied.filter,
    };
    place(cleat, &placement);
}

void cpxMovePart(cpBody *body, cpFloat dt) {
    (void)dt;
    cpxPart *part = cpxPartOfBody(body);
    CPX_ASSERT(part->index < part->count);
    if (part->run) {
        moveSegment(part);
    } else {
        moveCleat(part);
    }
}

/// Roughly the heap that a set takes for each part. The world counts the part itself.
static const size_t bytesPerPart = sizeof(cpShape *) + sizeof(cpxPart);

void cpxApplySettingsToPart(const cpxConveyor *belt, cpShape *shape) {
    const cpxSettings *settings = &belt->state.applied;
    cpShapeSetFriction(shape, settings->friction);
    cpShapeSetElasticity(shape, settings->elasticity);
    cpShapeSetCollisionType(shape, settings->collisionType);

    // Nothing that touches a kinematic body can sleep, so a belt at rest is static.
    cpBody *body = cpShapeGetBody(shape);
    const bool moves = settings->speed != 0 || belt->state.isSweeping;
    cpBodySetType(body, moves ? CP_BODY_TYPE_KINEMATIC : CP_BODY_TYPE_STATIC);
    cpxMovePart(body, 0);
    if (!moves && cpShapeGetSpace(shape)) cpSpaceReindexShape(cpxWorldGetSpace(belt->world), shape);
}

void cpxApplyUserDataToPart(const cpxConveyor *belt, cpShape *shape) {
    cpShapeSetUserData(shape, belt->state.applied.userData);
    cpBodySetUserData(cpShapeGetBody(shape), belt->state.applied.userData);
}

static void releaseSet(cpxEntry *entry) {
    cpxPartSet *set = (cpxPartSet *)entry;
    cpxPathDrop(set->path);
    cpxFree(set->shapes);
    cpxFree(set);
}

static const cpxEntryClass setClass = {.rank = CPX_RANK_FIRST, .release = releaseSet};

static void freeParts(cpxPartSet *set) {
    while (set->count > 0) cpxPartFree(set->shapes[--set->count]);
}

static cpxPartSet *newSet(cpxPath *path, size_t partCount) {
    cpxPartSet *set = cpxAllocate(1, sizeof *set);
    if (set) set->shapes = cpxAllocate(partCount, sizeof *set->shapes);
    if (!set || !set->shapes) {
        cpxFree(set);
        return NULL;
    }
    set->path = cpxPathHold(path);
    return set;
}

/// Adds `model.count` parts that differ only in their index.
static bool addParts(cpxPartSet *set, cpxPart model, cpFloat radius) {
    CPX_ASSERT(model.count > 0 && model.belt);
    model.set = set;
    model.first = (int)set->count;
    for (model.index = 0; model.index < model.count; model.index++) {
        model.shape = cpxPartNew(sizeof model, cpxMovePart, radius);
        if (!model.shape) return false;
        *cpxPartOfBody(cpShapeGetBody(model.shape)) = model;
        set->shapes[set->count++] = model.shape;
        // So that rays, and the search for the nearest shape, pass a floor by.
        if (set->path->isFloor) cpShapeSetSensor(model.shape, cpTrue);
        cpxApplySettingsToPart(model.belt, model.shape);
        cpxApplyUserDataToPart(model.belt, model.shape);
    }
    return true;
}

static cpxPartSet *finishSet(cpxConveyor *belt, cpxPartSet *set, bool isWhole) {
    const size_t weight = sizeof *set + set->count * bytesPerPart + set->path->bytes;
    if (isWhole && cpxLedgerAdd(&belt->world->ledger, &set->entry, &setClass, &set->noState,
                                &set->noImage, sizeof set->noState, weight)) {
        return set;
    }
    freeParts(set);
    releaseSet(&set->entry);
    return NULL;
}

// One more than covers the run, to enter while another leaves. A length that divides the run but
// for rounding does not call for yet another.
static double segmentsOnRun(const cpxPathRun *run, cpFloat length) {
    return length == 0 ? 1 : fmax(1, ceil((double)run->length / length - 1e-4)) + 1;
}

double cpxCountSegments(const cpxPath *path, cpFloat length) {
    double count = 0;
    for (int i = 0; i < path->runCount; i++) count += segmentsOnRun(&path->runs[i], length);
    return count;
}

static cpxPartSet *newSegments(cpxConveyor *belt, cpxPath *path, cpFloat length) {
    cpxPartSet *set = newSet(path, (size_t)cpxCountSegments(path, length));
    if (!set) return NULL;
    bool isWhole = true;
    for (int i = 0; isWhole && i < path->runCount; i++) {
        const cpxPathRun *run = &path->runs[i];
        const cpxPart model = {.belt = belt,
                               .run = run,
                               .pitch = length == 0 ? run->length : cpfmin(length, run->length),
                               .count = (int)segmentsOnRun(run, length)};
        isWhole = addParts(set, model, path->radius);
    }
    return finishSet(belt, set, isWhole);
}

static cpxPartSet *newCleats(cpxConveyor *belt, cpxPath *path, cpxCleats cleats) {
    cpxPartSet *set = newSet(path, cleats.count);
    if (!set) return NULL;
    set->cleats = cleats;
    const int count = (int)cleats.count;
    const cpxPart model = {.belt = belt, .pitch = path->outline.length / count, .count = count};
    return finishSet(belt, set, addParts(set, model, cleats.radius));
}

cpxLayout cpxBeltLayout(const cpxConveyor *belt) {
    return (cpxLayout){belt->path, belt->state.segmentLength, belt->state.cleats};
}

void cpxBeltAdoptPath(cpxConveyor *belt) {
    cpxPath *former = belt->path;
    belt->path = cpxPathHold(belt->state.sets[CPX_SEGMENTS]->path);
    cpxPathDrop(former);
    cpxEndsEnter(belt);
}

/// A belt's sets, with what they were made from.
typedef struct Assembly {
    cpxLayout layout;
    cpxPartSet *sets[CPX_PART_KINDS];
} Assembly;

static bool areAlike(cpxCleats a, cpxCleats b) {
    return a.count == b.count && a.height == b.height && a.radius == b.radius && a.lead == b.lead;
}

/// Fills in `fresh`'s sets, with those of `old` that will still do. False if memory ran out.
static bool makeSets(cpxConveyor *belt, const Assembly *old, Assembly *fresh) {
    const cpxLayout from = old->layout, to = fresh->layout;
    if (!to.path) return true;
    const bool keepsPath = old->sets[CPX_SEGMENTS] && to.path == from.path;
    fresh->sets[CPX_SEGMENTS] = keepsPath && to.segmentLength == from.segmentLength
                                    ? old->sets[CPX_SEGMENTS]
                                    : newSegments(belt, to.path, to.segmentLength);
    if (!fresh->sets[CPX_SEGMENTS]) return false;
    if (to.cleats.count == 0) return true;
    fresh->sets[CPX_CLEATS] = keepsPath && areAlike(to.cleats, from.cleats)
                                  ? old->sets[CPX_CLEATS]
                                  : newCleats(belt, to.path, to.cleats);
    return fresh->sets[CPX_CLEATS] != NULL;
}

bool cpxBeltMakeParts(cpxConveyor *belt) {
    Assembly assembly = {cpxBeltLayout(belt), {NULL, NULL}};
    const bool isWhole = makeSets(belt, &(Assembly){assembly.layout, {NULL, NULL}}, &assembly);
    memcpy(belt->state.sets, assembly.sets, sizeof assembly.sets);
    return isWhole;
}

void cpxBeltDiscardParts(cpxConveyor *belt) {
    for (cpxPartKind kind = 0; kind < CPX_PART_KINDS; kind++) {
        cpxPartSet *set = belt->state.sets[kind];
        if (!set) continue;
        freeParts(set);
        cpxLedgerForget(&belt->world->ledger, &set->entry);
        releaseSet(&set->entry);
    }
}

static void installSets(cpxConveyor *belt, const Assembly *assembly) {
    cpxLedger *ledger = &belt->world->ledger;
    cpxBeltState *state = &belt->state;
    for (cpxPartKind kind = 0; kind < CPX_PART_KINDS; kind++) {
        cpxPartSet *old = state->sets[kind], *fresh = assembly->sets[kind];
        if (old == fresh) continue;
        if (old) cpxLedgerPlace(ledger, &old->entry, CPX_PLACE_NONE);
        if (fresh) cpxLedgerPlace(ledger, &fresh->entry, CPX_PLACE_IN_PLAY);
        state->sets[kind] = fresh;
        cpxLedgerMarkDirty(ledger, &belt->entry);
    }
    state->segmentLength = assembly->layout.segmentLength;
    state->cleats = assembly->layout.cleats;
    if (state->sets[CPX_SEGMENTS]) cpxBeltAdoptPath(belt);
}

typedef struct PartList {
    cpShape **shapes;
    size_t count;
    cpShape **block; ///< To be freed.
} PartList;

/// The parts that `assembly` has and `other` lacks. False if memory ran out.
static bool listOwnParts(const Assembly *assembly, const Assembly *other, PartList *list) {
    for (cpxPartKind kind = 0; kind < CPX_PART_KINDS; kind++) {
        const cpxPartSet *set = assembly->sets[kind];
        if (!set || set == other->sets[kind]) continue;
        if (list->count == 0) {
            *list = (PartList){set->shapes, set->count, NULL};
            continue;
        }
        cpShape **block = cpxAllocate(list->count + set->count, sizeof *block);
        if (!block) return false;
        memcpy(block, list->shapes, list->count * sizeof *block);
        memcpy(block + list->count, set->shapes, set->count * sizeof *block);
        *list = (PartList){block, list->count + set->count, block};
    }
    return true;
}

bool cpxBeltRebuild(cpxConveyor *belt, cpxLayout layout) {
    const Assembly old = {cpxBeltLayout(belt),
                          {belt->state.sets[CPX_SEGMENTS], belt->state.sets[CPX_CLEATS]}};
    Assembly fresh = {layout, {NULL, NULL}};
    PartList going = {0}, coming = {0};
    bool isDone = makeSets(belt, &old, &fresh) && listOwnParts(&old, &fresh, &going) &&
                  listOwnParts(&fresh, &old, &coming);
    if (isDone && going.count + coming.count > 0) {
        // One swap, so that it cannot fail halfway, and last, so that its callbacks see the change.
        installSets(belt, &fresh);
        isDone =
            cpxWorldSwapParts(belt->world, going.shapes, going.count, coming.shapes, coming.count);
        if (!isDone) installSets(belt, &old);
    }
    for (cpxPartKind kind = 0; !isDone && kind < CPX_PART_KINDS; kind++) {
        if (fresh.sets[kind] && fresh.sets[kind] != old.sets[kind]) freeParts(fresh.sets[kind]);
    }
    cpxFree(going.block);
    cpxFree(coming.block);
    return isDone;
}
