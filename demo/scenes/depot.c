// A factory seen from above. The player lays floors from each chute to the bin of its colour, and
// since the builder's state is in rewound memory, the building rewinds with the parcels.
#include "audit.h"
#include "builder.h"
#include "props.h"

enum { TYPE_PARCEL = 1, TYPE_BIN };
enum { CHUTE_COUNT = 4, BIN_COUNT = 3, PARCEL_SIZE = 24, QUOTA = 5 };

/// A parcel that has not arrived after this many more are sent is cleared away, so that strays
/// cannot fill the hall.
enum { ROUNDS = 12 };

static const struct {
    Cell cell;
    Color color;
} chutes[CHUTE_COUNT] = {
    {{1, 12}, COLOR_RED}, {{13, 8}, COLOR_RED}, {{1, 6}, COLOR_AMBER}, {{1, 2}, COLOR_TEAL}};

/// Each is two cells square, and this is its lower left one.
static const Cell bins[BIN_COUNT] = {{29, 11}, {29, 6}, {29, 1}};

/// All of this rewinds.
typedef struct Depot {
    Builder builder;
    cpxTimer nextParcels;
    int delivered[BIN_COUNT], missed;
    int round;
    uint64_t sent[ROUNDS][CHUTE_COUNT]; ///< Ids, which are safe to ask for once the body is gone.
} Depot;

/// Returns its body's id, or 0 if the chute is blocked.
static uint64_t sendParcel(const Stage *stage, int chute) {
    const cpVect at = cellCentre(chutes[chute].cell);
    if (cpSpacePointQueryNearest(stage->space, at, CELL / 2.0 - 1, CP_SHAPE_FILTER_ALL, NULL))
        return 0;
    cpShape *parcel = propBox(stage, at, PARCEL_SIZE, PARCEL_SIZE, chutes[chute].color);
    if (!parcel) return 0;
    cpShapeSetCollisionType(parcel, TYPE_PARCEL);
    cpShapeSetFriction(parcel, 0.6);
    return cpxWorldGetObjectId(stage->world,
                               (cpxObject){CPX_OBJECT_BODY, .body = cpShapeGetBody(parcel)});
}

static void sendParcels(cpxWorld *world, cpxTimer timer, void *data) {
    (void)data;
    Depot *depot = stateOf(world);
    if (timer.id != depot->nextParcels.id) return;
    depot->round = (depot->round + 1) % ROUNDS;
    for (int i = 0; i < CHUTE_COUNT; i++) {
        uint64_t *id = &depot->sent[depot->round][i];
        destroyCargo(world, cpxWorldFindObject(world, *id).body);
        *id = sendParcel(depot->builder.stage, i);
    }
}

static cpBool deliver(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    Depot *depot = data;
    CP_ARBITER_GET_SHAPES(arbiter, parcel, bin);
    if (!cpBBContainsVect(cpShapeGetBB(bin), cpBodyGetPosition(cpShapeGetBody(parcel))))
        return cpTrue;
    const int index = (int)colorOf(bin) - COLOR_RED;
    if (colorOf(parcel) == colorOf(bin) && index >= 0 && index < BIN_COUNT) {
        depot->delivered[index]++;
    } else {
        depot->missed++;
    }
    destroyCargo(depot->builder.stage->world, cpShapeGetBody(parcel));
    return cpTrue;
}

static void addBins(Depot *depot) {
    const Stage *stage = depot->builder.stage;
    for (int i = 0; i < BIN_COUNT; i++) {
        const cpFloat left = bins[i].column * CELL, bottom = bins[i].row * CELL;
        const cpFloat right = left + 2 * CELL, top = bottom + 2 * CELL;
        const Color color = (Color)(COLOR_RED + i);
        propSensor(stage, cpBBNew(left, bottom, right, top), TYPE_BIN, color);
        propWall(stage, cpv(left, top), cpv(right, top), 3, color);
        propWall(stage, cpv(right, top), cpv(right, bottom), 3, color);
        propWall(stage, cpv(left, bottom), cpv(right, bottom), 3, color);
    }
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(stage->space, TYPE_PARCEL, TYPE_BIN);
    handler->preSolveFunc = deliver;
    handler->userData = depot;
}

static void addCarousel(const Stage *stage) {
    const Cell loop[] = {{18, 4}, {24, 4}, {24, 8}, {21, 8}, {21, 6}, {18, 6}, {18, 4}};
    const cpxConveyor *carousel = layFloor(stage, 7, loop);
    for (int i = 0; carousel && i < 7; i++) {
        const cpxPose spot =
            cpxConveyorGetOutlinePose(carousel, i * cpxConveyorGetOutlineLength(carousel) / 7);
        cpShape *crate = propBox(stage, spot.position, 30, 22, COLOR_WOOD);
        if (!crate) continue;
        cpBodySetAngle(cpShapeGetBody(crate), spot.angle);
        cpBodySetVelocity(cpShapeGetBody(crate), cpxConveyorGetVelocityAt(carousel, spot.position));
    }
}

static void start(void *state, const Stage *stage) {
    Depot *depot = state;
    *depot = (Depot){.builder.stage = stage};
    cpxWorldAddState(stage->world, depot, sizeof *depot);
    cpxWorldNameFuncAs(stage->world, "sendParcels", (cpxAnyFunc)sendParcels, CPX_ROLE_TIMER);
    cpSpaceSetGravity(stage->space, cpvzero);
    cpSpaceSetSleepTimeThreshold(stage->space, 0.5);

    // The ground is a stopped floor, and as the oldest it lies beneath all the others.
    const cpVect ground[] = {{0, STAGE_HEIGHT / 2.0}, {STAGE_WIDTH, STAGE_HEIGHT / 2.0}};
    cpxConveyorNewFloor(stage->world, 2, ground, STAGE_HEIGHT, 900);
    propWall(stage, cpv(0, STAGE_HEIGHT + 100), cpv(STAGE_WIDTH, STAGE_HEIGHT + 100), 100,
             COLOR_NONE);
    propWall(stage, cpv(9 * CELL, 5 * CELL), cpv(9 * CELL, 8 * CELL), 6, COLOR_STEEL);
    propWall(stage, cpv(14 * CELL, 0), cpv(14 * CELL, 3 * CELL), 6, COLOR_STEEL);

    layFloor(stage, 6, (Cell[]){{1, 12}, {6, 12}, {6, 10}, {19, 10}, {19, 11}, {29, 11}});
    layFloor(stage, 2, (Cell[]){{13, 8}, {13, 9}});
    layFloor(stage, 2, (Cell[]){{1, 6}, {4, 6}});
    layFloor(stage, 2, (Cell[]){{1, 2}, {4, 2}});
    addCarousel(stage);
    addBins(depot);
    depot->nextParcels = cpxTimerEvery(stage->world, 2.5, sendParcels, NULL);
    sendParcels(stage->world, depot->nextParcels, NULL);
}

static void step(void *state, const Input *input) {
    builderStep(&((Depot *)state)->builder, input);
}

static void show(const void *state, Display *display) {
    const Depot *depot = state;
    const int *delivered = depot->delivered;
    for (int i = 0; i < CHUTE_COUNT; i++)
        showChute(display, cellCentre(chutes[i].cell), depot->builder.stage->world,
                  depot->nextParcels);
    showKey(display, cpv(280, 22), "Drag", NULL);
    showMark(display, (Mark){MARK_LABEL, COLOR_DIM, cpv(316, 22), .text = "lay a belt"});
    showKey(display, cpv(660, 22), "Click", NULL);
    showMark(display, (Mark){MARK_LABEL, COLOR_DIM, cpv(696, 22), .text = "turn it"});
    showKey(display, cpv(860, 22), "Right click", NULL);
    showMark(display, (Mark){MARK_LABEL, COLOR_DIM, cpv(922, 22), .text = "remove it"});
    showStatus(display, "Red %d  ·  Amber %d  ·  Teal %d  ·  Missed %d", delivered[0], delivered[1],
               delivered[2], depot->missed);
    if (depot->missed > 0) {
        showBadge(display, COLOR_RED, "A parcel reached the wrong bin. Hold R to take it back");
    } else if (delivered[0] >= QUOTA && delivered[1] >= QUOTA && delivered[2] >= QUOTA) {
        showBadge(display, COLOR_GREEN, "You win: all three lines are running");
    } else {
        showBadge(display, COLOR_BLUE, "Drag out belts to bring %d parcels to each bin", QUOTA);
    }
}

static void describe(void *state, Audit *audit) {
    Depot *depot = state;
    builderArchive(&depot->builder, audit);
    depot->nextParcels = auditTimer(audit, "nextParcels", depot->nextParcels);
    for (int i = 0; i < BIN_COUNT; i++)
        depot->delivered[i] = auditCount(audit, "delivered", depot->delivered[i]);
    depot->missed = auditCount(audit, "missed", depot->missed);
    depot->round = auditInt(audit, "round", depot->round, 0, ROUNDS - 1);
    for (int round = 0; round < ROUNDS; round++)
        for (uint64_t *id = depot->sent[round]; id < depot->sent[round] + CHUTE_COUNT; id++)
            *id = (uint64_t)cpxArchiveInt(audit->archive, "sent", (int64_t)*id);
}

const Scene depotScene = {
    .name = "depot",
    .summary = "Lay belts from the chutes to the bins, seen from above; the building rewinds too",
    .hints = {{"Drag", "lay a belt, or a loop"},
              {"Click", "lay a tile, or turn a belt"},
              {"Right click", "remove a belt"}},
    .historyBytes = 16 * MIB,
    .stateSize = sizeof(Depot),
    .takesMouse = true,
    .start = start,
    .step = step,
    .show = show,
    .archive = describe,
};
