#include "kit.h"

#include "../world/parts.h"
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
    const bool moves = settings->speed != 0 || cpxBeltIsSweeping(&belt->state);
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
    cpxFree(kit->outline.marks);
    cpxFree(kit->shapes);
    cpxFree(kit);
}

static const cpxEntryClass kitClass = {.rank = CPX_RANK_FEATURE, .release = releaseKit};

static void freeParts(cpxKit *kit) {
    while (kit->count > 0) cpxPartFree(kit->shapes[--kit->count]);
}

static cpxKit *newKit(size_t partCount) {
    cpxKit *kit = cpxAllocate(1, sizeof *kit);
    if (kit) kit->shapes = cpxAllocate(partCount, sizeof *kit->shapes);
    if (kit && kit->shapes) return kit;
    cpxFree(kit);
    return NULL;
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
        cpxFitPart(model.belt, model.shape);
        cpxLabelPart(model.belt, model.shape);
    }
    return true;
}

static cpxKit *finishKit(cpxConveyor *belt, cpxKit *kit, bool isWhole) {
    const size_t weight =
        sizeof *kit + kit->count * bytesPerPart + (size_t)kit->outline.count * sizeof(cpxMark);
    if (isWhole && cpxLedgerAdd(cpxWorldLedger(belt->world), &kit->entry, &kitClass, &kit->noState,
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

cpxKit *cpxKitNewSegments(cpxConveyor *belt, cpFloat length) {
    const cpxPath *path = &belt->path;
    cpxKit *kit = newKit((size_t)cpxCountSegments(path, length));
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

cpxKit *cpxKitNewCleats(cpxConveyor *belt, int count, cpFloat height, cpFloat radius) {
    cpxKit *kit = newKit((size_t)count);
    if (!kit) return NULL;
    kit->height = height;
    kit->radius = radius;

    const int markCount = cpxOutlineTrace(&belt->path, NULL).count;
    cpxMark *marks = cpxAllocate((size_t)markCount, sizeof *marks);
    if (marks) kit->outline = cpxOutlineTrace(&belt->path, marks);
    const cpxPart model = {.belt = belt, .pitch = kit->outline.length / count, .count = count};
    return finishKit(belt, kit, marks && addParts(kit, model, radius));
}

static void placeKit(cpxConveyor *belt, cpxKit *kit, cpxPlace place) {
    if (kit) cpxLedgerPlace(cpxWorldLedger(belt->world), &kit->entry, place);
}

static void assignKit(cpxConveyor *belt, cpxKitKind kind, cpxKit *kit) {
    placeKit(belt, belt->state.kits[kind], CPX_PLACE_NONE);
    placeKit(belt, kit, CPX_PLACE_IN_PLAY);
    belt->state.kits[kind] = kit;
}

bool cpxKitInstall(cpxConveyor *belt, cpxKitKind kind, cpxKit *fresh) {
    cpxKit *old = belt->state.kits[kind];
    assignKit(belt, kind, fresh);
    if (cpxWorldSwapParts(belt->world, old ? old->shapes : NULL, old ? old->count : 0,
                          fresh ? fresh->shapes : NULL, fresh ? fresh->count : 0)) {
        return true;
    }
    assignKit(belt, kind, old);
    if (fresh) freeParts(fresh);
    return false;
}

bool cpxKitRemoveAll(cpxConveyor *belt) {
    cpxKit *segments = belt->state.kits[CPX_KIT_SEGMENTS];
    cpxKit *cleats = belt->state.kits[CPX_KIT_CLEATS];
    if (!cleats) return cpxKitInstall(belt, CPX_KIT_SEGMENTS, NULL);

    // One swap for both kits, so that it cannot fail halfway.
    const size_t count = segments->count + cleats->count;
    cpShape **shapes = cpxAllocate(count, sizeof *shapes);
    if (!shapes) return false;
    memcpy(shapes, segments->shapes, segments->count * sizeof *shapes);
    memcpy(shapes + segments->count, cleats->shapes, cleats->count * sizeof *shapes);
    const bool isDone = cpxWorldSwapParts(belt->world, shapes, count, NULL, 0);
    cpxFree(shapes);
    for (cpxKitKind kind = 0; isDone && kind < CPX_KIT_KINDS; kind++) assignKit(belt, kind, NULL);
    return isDone;
}
