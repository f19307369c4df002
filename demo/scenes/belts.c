// A gallery of what a conveyor can do, with its speed and friction changed while it runs.
#include "audit.h"
#include "props.h"

enum { RAMP, QUEUE, LEAPFROG, SLATS, CLEATS, SLIPPERY, EXHIBIT_COUNT };
enum { TYPE_CARGO = 1, TYPE_DRAIN };
enum { CARD_WIDTH = 406, CARD_HEIGHT = 278, MARGIN = 15, CARGO_SIZE = 26 };

/// Points are from the bottom left corner of the exhibit's card.
static const struct {
    const char *title;
    int pointCount;
    cpVect path[4], chute;
} plans[EXHIBIT_COUNT] = {
    [RAMP] = {"A ramp: one belt along a path",
              4,
              {{55, 90}, {130, 90}, {290, 148}, {343, 148}},
              {75, 160}},
    [QUEUE] = {"A queue behind a timed gate", 2, {{55, 110}, {343, 110}}, {75, 180}},
    [LEAPFROG] = {"Two segments that leapfrog", 2, {{55, 110}, {215, 110}}, {75, 180}},
    [SLATS] = {"Slats: many short segments", 2, {{55, 110}, {343, 110}}, {75, 180}},
    [CLEATS] = {"Cleats lift what would roll", 2, {{60, 82}, {310, 205}}, {150, 215}},
    [SLIPPERY] = {"Ice slips: only friction carries", 2, {{55, 110}, {343, 110}}, {75, 180}},
};

typedef struct Exhibit {
    const Stage *stage;
    int kind;
    cpVect corner, chute;
    cpxConveyor *belt;
    cpxTimer feed;
} Exhibit;

typedef struct Gallery {
    Exhibit exhibits[EXHIBIT_COUNT];
    cpBody *gate;
    cpxTimer gateTimer;
    bool gateOpen;
    int speed, frictionTenths;
} Gallery;

static void dropCargo(const Exhibit *exhibit) {
    const Stage *stage = exhibit->stage;
    if (bodyAt(stage, cpvsub(exhibit->chute, cpv(0, CARGO_SIZE)))) return; // The belt is backed up.

    const Color color = exhibit->kind == SLIPPERY ? COLOR_ICE : COLOR_WOOD;
    cpShape *cargo = exhibit->kind == CLEATS
                         ? propBall(stage, exhibit->chute, CARGO_SIZE / 2.0, COLOR_RED)
                         : propBox(stage, exhibit->chute, CARGO_SIZE, CARGO_SIZE, color);
    if (color == COLOR_ICE) cpShapeSetFriction(cargo, 0.02);
    cpShapeSetCollisionType(cargo, TYPE_CARGO);
}

static void feed(cpxWorld *world, cpxTimer timer, void *data) {
    (void)data;
    const Gallery *gallery = stateOf(world);
    for (int i = 0; i < EXHIBIT_COUNT; i++)
        if (gallery->exhibits[i].feed.id == timer.id) dropCargo(&gallery->exhibits[i]);
}

// The space is locked here, so the world queues the removal until the step's physics is over.
static cpBool drain(cpArbiter *arbiter, cpSpace *space, void *world) {
    (void)space;
    CP_ARBITER_GET_BODIES(arbiter, cargo, sensor);
    destroyCargo(world, cargo);
    return cpFalse;
}

static void addExhibit(Exhibit *exhibit, const Stage *stage, int kind) {
    const int column = kind % 3, row = 1 - kind / 3;
    const cpVect corner =
        cpv(MARGIN + column * (CARD_WIDTH + MARGIN), MARGIN + row * (CARD_HEIGHT + MARGIN));
    *exhibit = (Exhibit){stage, kind, corner, .chute = cpvadd(corner, plans[kind].chute)};
    exhibit->belt = cpxConveyorNewPath(stage->world, plans[kind].pointCount, plans[kind].path, 10);
    cpxConveyorSetPose(exhibit->belt, (cpxPose){corner, 0});
    exhibit->feed = cpxTimerEvery(stage->world, 1.2, feed, NULL);
}

static void flipGate(cpxWorld *world, cpxTimer timer, void *data) {
    (void)data;
    Gallery *gallery = stateOf(world);
    gallery->gateOpen = !gallery->gateOpen;
    cpxTimerSetDuration(world, timer, gallery->gateOpen ? 2.2 : 5);
    cpxTimerStart(world, timer);
}

static cpVect gatePlace(const Gallery *gallery) {
    return cpvadd(gallery->exhibits[QUEUE].corner, cpv(305, gallery->gateOpen ? 188 : 148));
}

static void addGate(Gallery *gallery, cpxWorld *world) {
    gallery->gate = cpxWorldAddBody(world, cpBodyNewKinematic());
    cpBodySetPosition(gallery->gate, gatePlace(gallery));
    cpShape *bar = cpSegmentShapeNew(gallery->gate, cpv(0, -20), cpv(0, 26), 5);
    setLook(cpxWorldAddShape(world, bar), FORM_BAR, COLOR_AMBER);
    gallery->gateTimer = cpxTimerNew(world, 8, flipGate, NULL);
    cpxTimerStart(world, gallery->gateTimer);
}

static void applySettings(const Gallery *gallery) {
    for (int i = 0; i < EXHIBIT_COUNT; i++) {
        cpxConveyorSetSpeed(gallery->exhibits[i].belt, gallery->speed);
        cpxConveyorSetFriction(gallery->exhibits[i].belt, gallery->frictionTenths / 10.0);
    }
}

static void start(void *state, const Stage *stage) {
    Gallery *gallery = state;
    *gallery = (Gallery){.speed = 80, .frictionTenths = 10};
    cpxWorldAddState(stage->world, gallery, sizeof *gallery);
    cpxWorldNameFuncAs(stage->world, "feed", (cpxAnyFunc)feed, CPX_ROLE_TIMER);
    cpxWorldNameFuncAs(stage->world, "flipGate", (cpxAnyFunc)flipGate, CPX_ROLE_TIMER);

    for (int i = 0; i < EXHIBIT_COUNT; i++) addExhibit(&gallery->exhibits[i], stage, i);
    cpxConveyorSetSegmentLength(gallery->exhibits[LEAPFROG].belt, 160);
    cpxConveyorSetSegmentLength(gallery->exhibits[SLATS].belt, 48);
    cpxConveyorSetCleats(gallery->exhibits[CLEATS].belt, 8, 20, 3);
    applySettings(gallery);
    addGate(gallery, stage->world);

    for (int column = 0; column <= 3; column++) {
        const cpFloat x = MARGIN / 2.0 + column * (CARD_WIDTH + MARGIN);
        propWall(stage, cpv(x, 0), cpv(x, STAGE_HEIGHT), MARGIN / 2.0 + 1, COLOR_NONE);
    }
    for (int row = 0; row < 2; row++) {
        const cpFloat top = MARGIN + row * (CARD_HEIGHT + MARGIN) + 4;
        propSensor(stage, cpBBNew(0, top - MARGIN, STAGE_WIDTH, top), TYPE_DRAIN, COLOR_NONE);
    }
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(stage->space, TYPE_CARGO, TYPE_DRAIN);
    handler->beginFunc = drain;
    handler->userData = stage->world;
}

static void step(void *state, const Input *input) {
    Gallery *gallery = state;
    if (input->pressed[KEY_RIGHT] && gallery->speed < 240) gallery->speed += 40;
    if (input->pressed[KEY_LEFT] && gallery->speed > -240) gallery->speed -= 40;
    if (input->pressed[KEY_UP] && gallery->frictionTenths < 20) gallery->frictionTenths += 2;
    if (input->pressed[KEY_DOWN] && gallery->frictionTenths > 0) gallery->frictionTenths -= 2;
    applySettings(gallery);

    const cpVect gap = cpvsub(gatePlace(gallery), cpBodyGetPosition(gallery->gate));
    cpBodySetVelocity(gallery->gate, cpvmult(gap, 12));
}

static void show(const void *state, Display *display) {
    const Gallery *gallery = state;
    const cpxWorld *world = gallery->exhibits->stage->world;
    for (int i = 0; i < EXHIBIT_COUNT; i++) {
        const Exhibit *exhibit = &gallery->exhibits[i];
        const cpVect opposite = cpvadd(exhibit->corner, cpv(CARD_WIDTH, CARD_HEIGHT));
        showMark(display,
                 (Mark){MARK_CARD, .a = exhibit->corner, .b = opposite, .text = plans[i].title});
        showChute(display, exhibit->chute, world, exhibit->feed);
    }
    const cpVect motor = cpvadd(gallery->exhibits[QUEUE].corner, cpv(305, 197));
    showChute(display, motor, world, gallery->gateTimer);
    showStatus(display, "Speed %d  ← →     Friction %.1f  ↓ ↑     Look inside  X", gallery->speed,
               gallery->frictionTenths / 10.0);
}

static void describe(void *state, Audit *audit) {
    Gallery *gallery = state;
    for (int i = 0; i < EXHIBIT_COUNT; i++) {
        Exhibit *exhibit = &gallery->exhibits[i];
        exhibit->belt = auditBelt(audit, "belt", exhibit->belt);
        exhibit->feed = auditTimer(audit, "feed", exhibit->feed);
    }
    gallery->gate = auditBody(audit, "gate", gallery->gate, CP_BODY_TYPE_KINEMATIC);
    gallery->gateTimer = auditTimer(audit, "gateTimer", gallery->gateTimer);
    gallery->gateOpen = cpxArchiveInt(audit->archive, "gateOpen", gallery->gateOpen);
    gallery->speed = auditInt(audit, "speed", gallery->speed, -240, 240);
    gallery->frictionTenths = auditInt(audit, "frictionTenths", gallery->frictionTenths, 0, 20);
}

const Scene beltsScene = {
    .name = "belts",
    .summary = "Six kinds of conveyor: try them faster, backwards or slippery",
    .hints = {{"← →", "change the speed, through zero to reverse"}, {"↓ ↑", "change the friction"}},
    .historyBytes = 32 * MIB,
    .stateSize = sizeof(Gallery),
    .start = start,
    .step = step,
    .show = show,
    .archive = describe,
};
