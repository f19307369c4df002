// A belt's row lists the ids of its parts. They have rows of their own among the bodies and shapes,
// but the belt makes them and puts them in their places.

#include "../conveyor/belt.h"
#include "loading.h"

typedef struct BeltCounter {
    uint64_t made;
} BeltCounter;

#define ROW BeltCounter
static const cpxColumn beltCounterColumns[] = {CPX_UNSIGNED("made", made, 0, CPX_MOST_ID / 100)};
static const cpxSchema beltCounterSchema = CPX_SCHEMA("conveyors", 0, beltCounterColumns);
#undef ROW

typedef struct Labels {
    cpxReference group, collisionType, userData;
} Labels;

typedef struct BeltRow {
    uint64_t id;
    bool isFloor;
    cpxFloats points;
    cpFloat radius, gravity;
    cpxBeltState state;
    Labels applied, wanted;
    cpxNumbers shapes, bodies;
} BeltRow;

static const char *const beltTypeWords[] = {"belt", "floor", NULL};
static const char *const teleportWords[] = {[CPX_TELEPORT_NONE] = "none",
                                            [CPX_TELEPORT_WANTED] = "wanted",
                                            [CPX_TELEPORT_DONE] = "done",
                                            NULL};

#define VALUE -CPX_CONVEYOR_MAX_VALUE, CPX_CONVEYOR_MAX_VALUE
#define AMOUNT 0, CPX_CONVEYOR_MAX_VALUE
// NOLINTBEGIN(bugprone-macro-parentheses): `which` is a member
// clang-format off
#define SETTINGS(prefix, which)                                                  \
    CPX_FLOATS(prefix "position", state.which.pose.position, VALUE),             \
    CPX_FLOATS(prefix "angle", state.which.pose.angle, VALUE),                   \
    CPX_FLOATS(prefix "speed", state.which.speed, VALUE),                        \
    CPX_FLOATS(prefix "friction", state.which.friction, AMOUNT),                 \
    CPX_FLOATS(prefix "elasticity", state.which.elasticity, AMOUNT),             \
    CPX_UNSIGNED(prefix "centering", state.which.isCentering, CPX_FLAG),         \
    CPX_REFERENCE(prefix "collisionType", which.collisionType),                  \
    CPX_REFERENCE(prefix "group", which.group),                                  \
    CPX_UNSIGNED(prefix "categories", state.which.filter.categories, 0, UINT32_MAX), \
    CPX_UNSIGNED(prefix "mask", state.which.filter.mask, 0, UINT32_MAX),         \
    CPX_REFERENCE(prefix "userData", which.userData)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#define ROW BeltRow
static const cpxColumn beltColumns[] = {
    CPX_UNSIGNED("id", id, CPX_ID),
    CPX_CHOICE("type", isFloor, beltTypeWords),
    CPX_FLOAT_LIST("points", points, VALUE),
    CPX_FLOATS("radius", radius, AMOUNT),
    CPX_FLOATS("gravity", gravity, AMOUNT),
    SETTINGS("", wanted),
    SETTINGS("applied.", applied),
    CPX_FLOATS("applied.rotation", state.rotation, -2, 2),
    CPX_FLOATS("segmentLength", state.segmentLength, AMOUNT),
    CPX_UNSIGNED("cleats", state.cleats.count, 0, CPX_CONVEYOR_MAX_CLEATS),
    CPX_FLOATS("cleatHeight", state.cleats.height, AMOUNT),
    CPX_FLOATS("cleatRadius", state.cleats.radius, AMOUNT),
    CPX_DOUBLES("cleatLead", state.cleats.lead, CPX_FINITE),
    CPX_DOUBLES("travel", state.travel, CPX_FINITE),
    CPX_DOUBLES("travelError", state.travelError, CPX_FINITE),
    CPX_DOUBLES("travelTime", state.since, CPX_AMOUNT),
    CPX_FLOATS("sweepVelocity", state.sweepVelocity, CPX_FINITE),
    CPX_FLOATS("sweepAngularVelocity", state.sweepSpin, CPX_FINITE),
    CPX_UNSIGNED("sweeping", state.isSweeping, CPX_FLAG),
    CPX_UNSIGNED("stepped", state.hasStepped, CPX_FLAG),
    CPX_CHOICE("teleport", state.teleport, teleportWords),
    CPX_FLOATS("landingPosition", state.landing.position, VALUE),
    CPX_FLOATS("landingAngle", state.landing.angle, VALUE),
    CPX_NUMBER_LIST("shapes", shapes),
    CPX_NUMBER_LIST("bodies", bodies),
};
static const cpxSchema beltSchema = CPX_SCHEMA("conveyor", 1, beltColumns);
#undef ROW

static uint64_t idOfBelt(const cpxConveyor *belt) {
    return belt->serial * CPX_ID_SERIES + CPX_SERIES_CONVEYOR;
}

void cpxRegisterBelts(cpxBelts *belts, cpxSaving *saving) {
    const size_t count = cpxBeltsListInPlay(belts);
    for (size_t i = 0; i < count; i++) {
        cpxConveyor *belt = cpxBeltListAt(belts, CPX_BELTS_IN_PLAY, i);
        cpxRegisterForSave(saving, CPX_OBJECT_CONVEYOR, belt, idOfBelt(belt));
    }
}

static Labels referTo(cpxSaving *saving, const cpxSettings *settings) {
    Labels labels;
    labels.group = cpxReferToLabel(saving, (uintptr_t)settings->filter.group);
    labels.collisionType = cpxReferToLabel(saving, (uintptr_t)settings->collisionType);
    labels.userData = cpxReferToData(saving, settings->userData);
    return labels;
}

static void saveBelt(cpxSaving *saving, const cpxConveyor *belt) {
    const size_t count = cpxBeltCountParts(belt);
    if (!CPX_RESERVE(saving->numbers, 2 * count)) {
        cpxRowsOutOfMemory(&saving->writer.rows);
        return;
    }
    uint64_t *ids = saving->numbers.items;
    for (size_t i = 0; i < count; i++) {
        cpShape *part = cpxBeltPart(belt, i);
        ids[i] = cpxMentionObject(saving, CPX_OBJECT_SHAPE, part);
        ids[count + i] = cpxMentionObject(saving, CPX_OBJECT_BODY, cpShapeGetBody(part));
    }
    const cpxPath *path = belt->path;
    BeltRow row = {idOfBelt(belt),
                   path->isFloor,
                   {&path->points->x, 2 * (size_t)path->pointCount},
                   path->radius,
                   belt->gravity,
                   belt->state,
                   .shapes = {ids, count},
                   .bodies = {ids + count, count}};
    row.wanted = referTo(saving, &belt->state.wanted);
    row.applied = referTo(saving, &belt->state.applied);
    cpxPutRow(&saving->writer, &row);
}

void cpxSaveBelts(cpxBelts *belts, cpxSaving *saving) {
    cpxPutOnlyRow(&saving->writer, &beltCounterSchema, &(BeltCounter){belts->lastSerial});
    cpxBeginTable(&saving->writer, &beltSchema);
    const size_t count = cpxBeltsListInPlay(belts);
    for (size_t i = 0; i < count; i++) saveBelt(saving, cpxBeltListAt(belts, CPX_BELTS_IN_PLAY, i));
    cpxEndTable(&saving->writer);
}

static const char *faultOfBelt(const cpxBelts *belts, const BeltRow *row) {
    const cpxBeltState *state = &row->state;
    if (row->id / CPX_ID_SERIES > belts->arrivingLastSerial) return "its id has not been given yet";
    if (row->points.count % 2 || row->shapes.count != row->bodies.count)
        return "its lists are uneven";
    if (fabs(cpvlengthsq(state->rotation) - 1) > 1e-3) return "its rotation is not a unit vector";
    if (state->cleats.count && state->cleats.height == 0) return "its cleats have no height";
    if (row->isFloor && (state->cleats.count || state->segmentLength != 0))
        return "it is a floor with cleats or slats";
    if (row->isFloor && 2 * row->radius < 1 / CPX_CONVEYOR_MAX_VALUE) return "it has no width";
    for (size_t i = 0; i < row->shapes.count; i++) {
        if (!row->shapes.items[i] || !row->bodies.items[i]) return "a part of it has no id";
    }
    return NULL;
}

/// NULL after a failure.
static cpxPath *newPath(cpxRows *rows, const BeltRow *row) {
    cpxPath *path = NULL;
    const cpxStatus status = cpxPathNew(&path, (int)(row->points.count / 2),
                                        (const cpVect *)(const void *)row->points.items,
                                        row->radius, row->isFloor, "its path is bad");
    if (status == CPX_ERROR_MEMORY) cpxRowsOutOfMemory(rows);
    if (status != CPX_OK) {
        cpxRefuseRow(rows, row, "%.*s", (int)strcspn(cpxGetError(), ";"), cpxGetError());
        return NULL;
    }
    // Few bytes must not make many parts, beyond what rounding a path's corners can.
    const double segments = cpxCountSegments(path, row->state.segmentLength);
    if (segments <= CPX_CONVEYOR_MAX_SEGMENTS &&
        segments + (double)row->state.cleats.count <=
            (double)(row->shapes.count + row->points.count))
        return path;
    cpxRefuseRow(rows, row, "it needs %g segments, and lists too few", segments);
    cpxPathDrop(path);
    return NULL;
}

/// A build with other floats may count a path's segments differently. The belt then gets new parts,
/// and their contacts begin again. `original` is NULL, or a live belt whose parts are alike.
static void addParts(cpxLoading *loading, const BeltRow *row, const cpxConveyor *belt,
                     const cpxConveyor *original) {
    const size_t count = cpxBeltCountParts(belt);
    const bool areSame = count == row->shapes.count;
    for (size_t i = 0; i < row->shapes.count; i++) {
        if (!cpxAddPart(loading, row, row->shapes.items[i], row->bodies.items[i],
                        areSame ? cpxBeltPart(belt, i) : NULL,
                        areSame && original ? cpxBeltPart(original, i) : NULL))
            return;
    }
    for (size_t i = 0; !areSame && i < count; i++) {
        cpShape *part = cpxBeltPart(belt, i);
        if (!cpxAddPart(loading, row, 0, 0, part, NULL)) return;
        cpxFixNewPartLater(loading, part, row->applied.userData, row->applied.collisionType,
                           row->applied.group);
    }
}

static void fixLater(cpxLoading *loading, const Labels *labels, cpxSettings *settings) {
    cpxFixLater(loading, labels->group, &settings->filter.group);
    cpxFixLater(loading, labels->collisionType, &settings->collisionType);
    cpxFixLater(loading, labels->userData, &settings->userData);
}

/// The belt that the row was saved from, if it is still there.
static cpxConveyor *findOriginal(const cpxLoading *loading, const BeltRow *row) {
    cpxEntry *entry = cpxMapGet(&loading->originals, row->id);
    cpxConveyor *belt = entry ? cpxBeltOfEntry(entry) : NULL;
    return belt && belt->path->isFloor == row->isFloor && belt->gravity == row->gravity ? belt
                                                                                        : NULL;
}

static bool haveLikeParts(const cpxConveyor *original, const cpxConveyor *copy) {
    const cpxPath *a = original->path, *b = copy->path;
    const cpxCleats *old = &original->state.cleats, *fresh = &copy->state.cleats;
    return cpxBeltIsInPlay(original) && a->pointCount == b->pointCount && a->radius == b->radius &&
           !cpxDiffer(a->points, b->points, (size_t)a->pointCount * sizeof *a->points) &&
           original->state.segmentLength == copy->state.segmentLength &&
           old->count == fresh->count && old->height == fresh->height &&
           old->radius == fresh->radius && old->lead == fresh->lead;
}

static void readBelt(cpxBelts *belts, cpxLoading *loading, const BeltRow *row) {
    cpxRows *rows = &loading->reader.rows;
    const char *fault = faultOfBelt(belts, row);
    if (fault) cpxRefuseRow(rows, row, "%s", fault);
    cpxPath *path = fault ? NULL : newPath(rows, row);
    if (!path) return;
    cpxConveyor *belt = CPX_RESERVE(belts->arriving, belts->arriving.count + 1)
                            ? cpxBeltNewUnplaced(belts, path, &row->state)
                            : NULL;
    if (!belt) {
        cpxPathDrop(path);
        cpxRowsOutOfMemory(rows);
        return;
    }
    CPX_APPEND(belts->arriving, belt);
    belt->serial = row->id / CPX_ID_SERIES;
    belt->gravity = row->gravity;
    if (!cpxBeltMakeParts(belt)) cpxRowsOutOfMemory(rows);
    if (rows->status != CPX_OK) return;
    cpxLoadedObject *loaded = cpxAddLoadedObject(loading, row, row->id, CPX_OBJECT_CONVEYOR, belt);
    if (!loaded) return;
    loaded->entry = &belt->entry;
    cpxConveyor *original = findOriginal(loading, row);
    if (original) cpxKeepObject(loading, loaded, &original->entry, belt, original, sizeof *belt);
    addParts(loading, row, belt, original && haveLikeParts(original, belt) ? original : NULL);
    fixLater(loading, &row->wanted, &belt->state.wanted);
    fixLater(loading, &row->applied, &belt->state.applied);
}

void cpxPrepareBelts(cpxBelts *belts, cpxLoading *loading) {
    BeltCounter counter;
    if (!cpxTakeOnlyRow(&loading->reader, &beltCounterSchema, &counter)) return;
    belts->arrivingLastSerial = counter.made;
    cpxBeginReading(&loading->reader, &beltSchema);
    for (BeltRow row; cpxTakeRow(&loading->reader, &row);) readBelt(belts, loading, &row);
}

/// Frees a belt that was never in play, with whatever parts it has.
static void discardBelt(cpxConveyor *belt) {
    cpxBeltDiscardParts(belt);
    cpxLedgerForget(&belt->world->ledger, &belt->entry);
    belt->entry.klass->release(&belt->entry);
}

void cpxAbandonBelts(cpxBelts *belts) {
    while (belts->arriving.count) discardBelt(belts->arriving.items[--belts->arriving.count]);
}

/// The original keeps its own parts if the copy's have been moved into them, and else takes those.
static void moveInto(cpxConveyor *original, cpxConveyor *copy, const cpxLoading *loading) {
    cpShape *first = cpxBeltPart(copy, 0);
    const bool keepsParts = cpxFinalAddress(loading, first) != first;
    cpxPartSet *own[CPX_PART_KINDS];
    memcpy(own, original->state.sets, sizeof own);
    memcpy(&original->state, &copy->state, sizeof copy->state);
    if (keepsParts) {
        memcpy(original->state.sets, own, sizeof own);
    } else {
        memset(copy->state.sets, 0, sizeof own);
        for (size_t i = 0; i < cpxBeltCountParts(original); i++)
            cpxPartOfBody(cpShapeGetBody(cpxBeltPart(original, i)))->belt = original;
    }
    discardBelt(copy);
}

void cpxLoadBelts(cpxBelts *belts, const cpxLoading *loading) {
    const size_t count = cpxBeltsListInPlay(belts);
    for (size_t i = 0; i < count; i++)
        cpxBeltPlace(cpxBeltListAt(belts, CPX_BELTS_IN_PLAY, i), CPX_PLACE_NONE);
    for (size_t i = 0; i < belts->arriving.count; i++) {
        cpxConveyor *copy = belts->arriving.items[i], *belt = cpxFinalAddress(loading, copy);
        if (belt != copy) moveInto(belt, copy, loading);
        cpxBeltPlace(belt, CPX_PLACE_IN_PLAY);
        for (size_t k = 0; k < cpxBeltCountParts(belt); k++)
            cpxMovePart(cpShapeGetBody(cpxBeltPart(belt, k)), 0);
        // A pointer that is still to be set may be one that the next step has to apply.
        cpxBeltListAdd(belt, CPX_BELTS_CHANGED);
    }
    belts->arriving.count = 0;
    belts->lastSerial = belts->arrivingLastSerial;
    belts->lastMade = -1;
    cpxLedgerMarkDirty(&belts->world->ledger, &belts->counterEntry);
}
