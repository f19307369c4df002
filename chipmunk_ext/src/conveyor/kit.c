#include "kit.h"

#include "../world/world.h"
#include "motion.h"

#include <string.h>

/// Roughly the heap that a kit takes for each part. The world counts the part itself.
static const size_t bytesPerPart = sizeof(cpShape *) + sizeof(cpxPart);

void cpxFitPart(const cpxConveyor *belt, cpShape *shape) {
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

void cpxLabelPart(const cpxConveyor *belt, cpShape *shape) {
    cpShapeSetUserData(shape, belt->state.applied.userData);
    cpBodySetUserData(cpShapeGetBody(shape), belt->state.applied.userData);
}

static void releaseKit(cpxEntry *entry) {
    cpxKit *kit = (cpxKit *)entry;
    cpxPathDrop(kit->path);
    cpxFree(kit->shapes);
    cpxFree(kit);
}

static const cpxEntryClass kitClass = {.rank = CPX_RANK_FIRST, .release = releaseKit};

static void freeParts(cpxKit *kit) {
    while (kit->count > 0) cpxPartFree(kit->shapes[--kit->count]);
}

static cpxKit *newKit(cpxPath *path, size_t partCount) {
    cpxKit *kit = cpxAllocate(1, sizeof *kit);
    if (kit) kit->shapes = cpxAllocate(partCount, sizeof *kit->shapes);
    if (!kit || !kit->shapes) {
        cpxFree(kit);
        return NULL;
    }
    kit->path = cpxPathHold(path);
    return kit;
}

/// Adds `model.count` parts that differ only in their index.
static bool addParts(cpxKit *kit, cpxPart model, cpFloat radius) {
    model.kit = kit;
    model.first = (int)kit->count;
    for (model.index = 0; model.index < model.count; model.index++) {
        model.shape = cpxPartNew(sizeof model, cpxMovePart, radius);
        if (!model.shape) return false;
        *cpxPartOfBody(cpShapeGetBody(model.shape)) = model;
        kit->shapes[kit->count++] = model.shape;
        // So that rays, and the search for the nearest shape, pass a floor by.
        if (kit->path->isFloor) cpShapeSetSensor(model.shape, cpTrue);
        cpxFitPart(model.belt, model.shape);
        cpxLabelPart(model.belt, model.shape);
    }
    return true;
}

static cpxKit *finishKit(cpxConveyor *belt, cpxKit *kit, bool isWhole) {
    const size_t weight = sizeof *kit + kit->count * bytesPerPart + kit->path->bytes;
    if (isWhole && cpxLedgerAdd(&belt->world->ledger, &kit->entry, &kitClass, &kit->noState,
                                &kit->noImage, sizeof kit->noState, weight)) {
        return kit;
    }
    freeParts(kit);
    releaseKit(&kit->entry);
    return NULL;
}

// One more than covers the run, to enter while another leaves. A length that divides the run but
// for rounding does not call for yet another.
static double segmentsOnRun(const cpxRun *run, cpFloat length) {
    return length == 0 ? 1 : fmax(1, ceil((double)run->length / length - 1e-4)) + 1;
}

double cpxCountSegments(const cpxPath *path, cpFloat length) {
    double count = 0;
    for (int i = 0; i < path->runCount; i++) count += segmentsOnRun(&path->runs[i], length);
    return count;
}

static cpxKit *newSegments(cpxConveyor *belt, cpxPath *path, cpFloat length) {
    cpxKit *kit = newKit(path, (size_t)cpxCountSegments(path, length));
    if (!kit) return NULL;
    bool isWhole = true;
    for (int i = 0; isWhole && i < path->runCount; i++) {
        const cpxRun *run = &path->runs[i];
        const cpxPart model = {.belt = belt,
                               .run = run,
                               .pitch = length == 0 ? run->length : cpfmin(length, run->length),
                               .count = (int)segmentsOnRun(run, length)};
        isWhole = addParts(kit, model, path->radius);
    }
    return finishKit(belt, kit, isWhole);
}

static cpxKit *newCleats(cpxConveyor *belt, cpxPath *path, cpxCleats cleats) {
    cpxKit *kit = newKit(path, cleats.count);
    if (!kit) return NULL;
    kit->cleats = cleats;
    const int count = (int)cleats.count;
    const cpxPart model = {.belt = belt, .pitch = path->outline.length / count, .count = count};
    return finishKit(belt, kit, addParts(kit, model, cleats.radius));
}

cpxLayout cpxBeltLayout(const cpxConveyor *belt) {
    return (cpxLayout){belt->path, belt->state.segmentLength, belt->state.cleats};
}

void cpxBeltFollowKit(cpxConveyor *belt) {
    cpxPath *former = belt->path;
    belt->path = cpxPathHold(belt->state.kits[CPX_KIT_SEGMENTS]->path);
    cpxPathDrop(former);
    cpxEndsEnter(belt);
}

/// A belt's kits, with what they were made from.
typedef struct Outfit {
    cpxLayout layout;
    cpxKit *kits[CPX_KIT_KINDS];
} Outfit;

static bool areAlike(cpxCleats a, cpxCleats b) {
    return a.count == b.count && a.height == b.height && a.radius == b.radius && a.lead == b.lead;
}

/// Fills in `fresh`'s kits, with those of `old` that will still do. False if memory ran out.
static bool makeKits(cpxConveyor *belt, const Outfit *old, Outfit *fresh) {
    const cpxLayout from = old->layout, to = fresh->layout;
    if (!to.path) return true;
    const bool keepsPath = old->kits[CPX_KIT_SEGMENTS] && to.path == from.path;
    fresh->kits[CPX_KIT_SEGMENTS] = keepsPath && to.segmentLength == from.segmentLength
                                        ? old->kits[CPX_KIT_SEGMENTS]
                                        : newSegments(belt, to.path, to.segmentLength);
    if (!fresh->kits[CPX_KIT_SEGMENTS]) return false;
    if (to.cleats.count == 0) return true;
    fresh->kits[CPX_KIT_CLEATS] = keepsPath && areAlike(to.cleats, from.cleats)
                                      ? old->kits[CPX_KIT_CLEATS]
                                      : newCleats(belt, to.path, to.cleats);
    return fresh->kits[CPX_KIT_CLEATS] != NULL;
}

bool cpxBeltMakeKits(cpxConveyor *belt) {
    Outfit outfit = {cpxBeltLayout(belt), {NULL, NULL}};
    const bool isWhole = makeKits(belt, &(Outfit){outfit.layout, {NULL, NULL}}, &outfit);
    memcpy(belt->state.kits, outfit.kits, sizeof outfit.kits);
    return isWhole;
}

void cpxBeltDiscardKits(cpxConveyor *belt) {
    for (cpxKitKind kind = 0; kind < CPX_KIT_KINDS; kind++) {
        cpxKit *kit = belt->state.kits[kind];
        if (!kit) continue;
        freeParts(kit);
        cpxLedgerForget(&belt->world->ledger, &kit->entry);
        releaseKit(&kit->entry);
    }
}

static void wear(cpxConveyor *belt, const Outfit *outfit) {
    cpxLedger *ledger = &belt->world->ledger;
    cpxBeltState *state = &belt->state;
    for (cpxKitKind kind = 0; kind < CPX_KIT_KINDS; kind++) {
        cpxKit *old = state->kits[kind], *fresh = outfit->kits[kind];
        if (old == fresh) continue;
        if (old) cpxLedgerPlace(ledger, &old->entry, CPX_PLACE_NONE);
        if (fresh) cpxLedgerPlace(ledger, &fresh->entry, CPX_PLACE_IN_PLAY);
        state->kits[kind] = fresh;
        cpxLedgerMarkDirty(ledger, &belt->entry);
    }
    state->segmentLength = outfit->layout.segmentLength;
    state->cleats = outfit->layout.cleats;
    if (state->kits[CPX_KIT_SEGMENTS]) cpxBeltFollowKit(belt);
}

typedef struct PartList {
    cpShape **shapes;
    size_t count;
    cpShape **block; ///< To be freed.
} PartList;

/// The parts that `outfit` has and `other` lacks. False if memory ran out.
static bool listOwnParts(const Outfit *outfit, const Outfit *other, PartList *list) {
    for (cpxKitKind kind = 0; kind < CPX_KIT_KINDS; kind++) {
        const cpxKit *kit = outfit->kits[kind];
        if (!kit || kit == other->kits[kind]) continue;
        if (list->count == 0) {
            *list = (PartList){kit->shapes, kit->count, NULL};
            continue;
        }
        cpShape **block = cpxAllocate(list->count + kit->count, sizeof *block);
        if (!block) return false;
        memcpy(block, list->shapes, list->count * sizeof *block);
        memcpy(block + list->count, kit->shapes, kit->count * sizeof *block);
        *list = (PartList){block, list->count + kit->count, block};
    }
    return true;
}

bool cpxBeltRefit(cpxConveyor *belt, cpxLayout layout) {
    const Outfit old = {cpxBeltLayout(belt),
                        {belt->state.kits[CPX_KIT_SEGMENTS], belt->state.kits[CPX_KIT_CLEATS]}};
    Outfit fresh = {layout, {NULL, NULL}};
    PartList going = {0}, coming = {0};
    bool isDone = makeKits(belt, &old, &fresh) && listOwnParts(&old, &fresh, &going) &&
                  listOwnParts(&fresh, &old, &coming);
    if (isDone && going.count + coming.count > 0) {
        // One swap, so that it cannot fail halfway, and last, so that its callbacks see the change.
        wear(belt, &fresh);
        isDone =
            cpxWorldSwapParts(belt->world, going.shapes, going.count, coming.shapes, coming.count);
        if (!isDone) wear(belt, &old);
    }
    for (cpxKitKind kind = 0; !isDone && kind < CPX_KIT_KINDS; kind++) {
        if (fresh.kits[kind] && fresh.kits[kind] != old.kits[kind]) freeParts(fresh.kits[kind]);
    }
    cpxFree(going.block);
    cpxFree(coming.block);
    return isDone;
}
