// A sorting game. Timers send parcels in waves, the player steers them to the bins of their colour,
// and since the score is in rewound memory, any mistake can be taken back.
#include "audit.h"
#include "props.h"

enum { TYPE_PARCEL = 1, TYPE_BIN, TYPE_DELIVERED };
enum { WAVE_COUNT = 3, PARCEL_COUNT = 18, BIN_COUNT = 3 };

static const struct {
    int parcels;
    double delay; ///< From one parcel to the next.
    double rest;  ///< From the last parcel to the next wave.
} waves[WAVE_COUNT] = {{4, 3.0, 6}, {6, 2.4, 6}, {8, 1.8, 18}};

static const cpVect chute = {82, 300}, pivot = {870, 345};

/// All of this rewinds, the timer handles included.
typedef struct Factory {
    const Stage *stage;
    cpxConveyor *leftBelt, *rightBelt, *diverter;
    cpxTimer nextParcel, nextWave;
    uint32_t random;
    int wave, waiting; ///< The wave, from 0, and how many of its parcels are still to come.
    int sorted, missed;
} Factory;

static void sendParcel(cpxWorld *world, cpxTimer timer, void *data) {
    (void)data;
    Factory *factory = stateOf(world);
    if (timer.id != factory->nextParcel.id || factory->wave < 0) return;
    factory->random = factory->random * 1664525 + 1013904223;
    const Color color = (Color)(COLOR_RED + (factory->random >> 16) % BIN_COUNT);
    cpShapeSetCollisionType(propBox(factory->stage, chute, 32, 32, color), TYPE_PARCEL);

    if (--factory->waiting > 0) {
        cpxTimerStart(world, timer);
    } else {
        cpxTimerSetDuration(world, factory->nextWave, waves[factory->wave].rest);
        cpxTimerStart(world, factory->nextWave);
    }
}

static void startWave(cpxWorld *world, cpxTimer timer, void *data) {
    (void)data;
    Factory *factory = stateOf(world);
    if (timer.id != factory->nextWave.id) return;
    factory->wave = (factory->wave + 1) % WAVE_COUNT;
    if (factory->wave == 0) factory->sorted = factory->missed = 0;
    factory->waiting = waves[factory->wave].parcels;
    cpxTimerSetDuration(world, factory->nextParcel, waves[factory->wave].delay);
    sendParcel(world, factory->nextParcel, NULL);
}

static void shipIfSame(cpBody *body, void *parcel) {
    if (body == parcel) destroyCargo(cpxSpaceGetWorld(cpBodyGetSpace(body)), body);
}

// A rewind brings a destroyed body back at the same address, so a timer may point to it. A file may
// point it anywhere, so it is followed only if the space has such a body.
static void shipParcel(cpxWorld *world, cpxTimer timer, void *parcel) {
    (void)timer;
    cpSpaceEachBody(cpxWorldGetSpace(world), shipIfSame, parcel);
}

static cpBool deliver(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    Factory *factory = data;
    CP_ARBITER_GET_SHAPES(arbiter, parcel, bin);
    if (colorOf(parcel) == colorOf(bin)) {
        factory->sorted++;
    } else {
        factory->missed++;
    }
    cpShapeSetCollisionType(parcel, TYPE_DELIVERED);
    cpxTimerAfter(factory->stage->world, 4, shipParcel, cpShapeGetBody(parcel));
    return cpTrue;
}

static void addBins(Factory *factory) {
    const Stage *stage = factory->stage;
    for (int i = 0; i < BIN_COUNT; i++) {
        const cpFloat left = 495 + 295 * i, right = left + 160;
        const Color color = (Color)(COLOR_RED + i);
        propWall(stage, cpv(left, 16), cpv(left, 110), 4, color);
        propWall(stage, cpv(right, 16), cpv(right, 110), 4, color);
        propWall(stage, cpv(left, 16), cpv(right, 16), 4, color);
        propSensor(stage, cpBBNew(left + 4, 20, right - 4, 96), TYPE_BIN, color);
    }
    // The floor is a bin that matches nothing.
    propSensor(stage, cpBBNew(0, -10, STAGE_WIDTH, 2), TYPE_BIN, COLOR_NONE);

    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(stage->space, TYPE_PARCEL, TYPE_BIN);
    handler->beginFunc = deliver;
    handler->userData = factory;
}

// A cleat passes every 0.6 s, which divides every delay, so each parcel lands between two of them.
static void addLift(const Stage *stage, cpVect foot, cpVect head) {
    const int cleats = 16;
    cpxConveyor *lift = propBelt(stage, foot, head, 0);
    const cpFloat outline = 2 * (cpvdist(foot, head) + CP_PI * cpxConveyorGetRadius(lift));
    cpxConveyorSetSpeed(lift, outline / cleats / 0.6);
    cpxConveyorSetCleats(lift, cleats, 24, 3);
    cpxConveyorSetFriction(lift, 0.5);
}

static void start(void *state, const Stage *stage) {
    Factory *factory = state;
    *factory = (Factory){stage, .random = 11, .wave = -1};
    cpxWorldAddState(stage->world, factory, sizeof *factory);
    cpxWorldNameFuncAs(stage->world, "sendParcel", (cpxAnyFunc)sendParcel, CPX_ROLE_TIMER);
    cpxWorldNameFuncAs(stage->world, "startWave", (cpxAnyFunc)startWave, CPX_ROLE_TIMER);
    cpxWorldNameFuncAs(stage->world, "shipParcel", (cpxAnyFunc)shipParcel, CPX_ROLE_TIMER);

    propBelt(stage, cpv(35, 235), cpv(185, 235), 110);
    addLift(stage, cpv(130, 70), cpv(560, 490));
    propBelt(stage, cpv(590, 430), cpv(825, 430), 110);

    factory->diverter = propBelt(stage, cpv(-85, 0), cpv(85, 0), -130);
    cpxConveyorSetPose(factory->diverter, (cpxPose){pivot, 18 * DEGREES});
    factory->leftBelt = propBelt(stage, cpv(640, 215), cpv(805, 215), -130);
    factory->rightBelt = propBelt(stage, cpv(935, 215), cpv(1100, 215), -130);
    addBins(factory);

    factory->nextParcel = cpxTimerNew(stage->world, 1, sendParcel, NULL);
    factory->nextWave = cpxTimerNew(stage->world, 1, startWave, NULL);
    cpxTimerStart(stage->world, factory->nextWave);
}

static void reverse(cpxConveyor *belt) {
    cpxConveyorSetSpeed(belt, -cpxConveyorGetSpeed(belt));
}

static void step(void *state, const Input *input) {
    const Factory *factory = state;
    if (input->pressed[KEY_LEFT]) reverse(factory->leftBelt);
    if (input->pressed[KEY_RIGHT]) reverse(factory->rightBelt);
    if (input->pressed[KEY_UP]) reverse(factory->diverter);

    // The diverter swings until it runs downhill.
    cpxPose pose = cpxConveyorGetPose(factory->diverter);
    const cpFloat tilt = cpxConveyorGetSpeed(factory->diverter) < 0 ? 18 : -18;
    pose.angle = cpflerpconst(pose.angle, tilt * DEGREES, 2 * DEGREES);
    cpxConveyorSetPose(factory->diverter, pose);
}

static void showMachinery(const Factory *factory, Display *display) {
    const cpxWorld *world = factory->stage->world;
    const cpVect legs[] = {{60, 235}, {160, 235}, {300, 236}, {440, 373}, {722, 215}, {1018, 215}};
    for (int i = 0; i < 6; i++) showPost(display, legs[i], 0, 5);
    const cpVect hangers[] = {{620, 430}, {795, 430}, pivot};
    for (int i = 0; i < 3; i++) showPost(display, hangers[i], STAGE_HEIGHT, 3);
    showPost(display, cpv(chute.x, chute.y + 20), STAGE_HEIGHT, 20);
    showChute(display, chute, world, factory->nextParcel);
    showTimer(display, cpv(chute.x, 540), world, factory->nextWave, "next wave");
    showKey(display, cpv(960, 415), "↑", "swing");
    showKey(display, cpv(722, 172), "←", "reverse");
    showKey(display, cpv(1018, 172), "→", "reverse");
}

static void show(const void *state, Display *display) {
    const Factory *factory = state;
    showMachinery(factory, display);
    showStatus(display, "Wave %d of %d  ·  Sorted %d of %d  ·  Missed %d",
               factory->wave < 0 ? 1 : factory->wave + 1, WAVE_COUNT, factory->sorted, PARCEL_COUNT,
               factory->missed);
    if (factory->missed > 0) {
        showBadge(display, COLOR_RED, "A parcel went astray. Hold R to take it back");
    } else if (factory->sorted >= PARCEL_COUNT) {
        showBadge(display, COLOR_GREEN, "You win: every parcel is in its bin");
    } else if (factory->wave <= 0 && factory->sorted == 0) {
        showBadge(display, COLOR_BLUE, "Send each parcel to the bin of its colour");
    }
}

static void describe(void *state, Audit *audit) {
    Factory *factory = state;
    factory->leftBelt = auditBelt(audit, "leftBelt", factory->leftBelt);
    factory->rightBelt = auditBelt(audit, "rightBelt", factory->rightBelt);
    factory->diverter = auditBelt(audit, "diverter", factory->diverter);
    factory->nextParcel = auditTimer(audit, "nextParcel", factory->nextParcel);
    factory->nextWave = auditTimer(audit, "nextWave", factory->nextWave);
    factory->random = (uint32_t)cpxArchiveInt(audit->archive, "random", factory->random);
    factory->wave = auditInt(audit, "wave", factory->wave, -1, WAVE_COUNT - 1);
    factory->waiting = auditCount(audit, "waiting", factory->waiting);
    factory->sorted = auditCount(audit, "sorted", factory->sorted);
    factory->missed = auditCount(audit, "missed", factory->missed);
}

const Scene factoryScene = {
    .name = "factory",
    .summary = "Send every parcel to the bin of its colour; rewind your mistakes",
    .hints = {{"↑", "swing the diverter"},
              {"←", "reverse the left belt"},
              {"→", "reverse the right belt"}},
    .historyBytes = 4 * MIB,
    .stateSize = sizeof(Factory),
    .start = start,
    .step = step,
    .show = show,
    .archive = describe,
};
