// A playground for the history: bodies that a rewind leaves alone, recording only while the hero
// moves, trails read from the past, and proof that a replay is exact.
#include "audit.h"
#include "props.h"
#include "witness.h"

enum { WALK_SPEED = 260, JUMP_SPEED = 520, LINK_COUNT = 12, LINK_LENGTH = 30 };

/// None of this changes with play, so none of it is rewound: settings outlast a rewind.
typedef struct Playground {
    const Stage *stage;
    cpShape *hero;
    cpxTimer release;
    uint64_t latch; ///< An id, which unlike a pointer is safe to ask for whatever it is.
    bool recordMovesOnly;
    Witness witness;
} Playground;

static const cpVect hook = {800, 520};

static void addTower(const Stage *stage, cpFloat x, int floors, Color color) {
    for (int i = 0; i < floors; i++) {
        const cpFloat y = 64 * i;
        propBox(stage, cpv(x - 30, y + 25), 14, 50, COLOR_WOOD);
        propBox(stage, cpv(x + 30, y + 25), 14, 50, COLOR_WOOD);
        propBox(stage, cpv(x, y + 57), 96, 14, color);
    }
    propBox(stage, cpv(x, 64 * floors + 16), 32, 32, COLOR_AMBER);
}

static cpConstraint *pin(cpxWorld *world, cpBody *a, cpBody *b, cpVect at) {
    cpConstraint *joint = cpPivotJointNew(a, b, at);
    cpConstraintSetCollideBodies(joint, cpFalse);
    return cpxWorldAddConstraint(world, joint);
}

static void letGo(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer, (void)data;
    const Playground *playground = stateOf(world);
    cpConstraint *latch = cpxWorldFindObject(world, playground->latch).constraint;
    if (latch) cpxWorldDestroyConstraint(world, latch);
}

static void addWreckingBall(Playground *playground) {
    const Stage *stage = playground->stage;
    cpBody *ground = cpSpaceGetStaticBody(stage->space), *previous = ground;
    const cpVect link = cpvmult(cpvforangle(195 * DEGREES), LINK_LENGTH);
    cpVect end = hook;
    for (int i = 0; i < LINK_COUNT; i++, end = cpvadd(end, link)) {
        const cpVect middle = cpvadd(end, cpvmult(link, 0.5));
        cpBody *body = cpShapeGetBody(propBox(stage, middle, LINK_LENGTH, 8, COLOR_DIM));
        cpBodySetAngle(body, cpvtoangle(link));
        cpBodySetMoment(body, 600); // Far more than its shape has, to keep the chain from whipping.
        pin(stage->world, previous, body, end);
        previous = body;
    }
    cpBody *ball = cpShapeGetBody(propBall(stage, cpvadd(end, link), LINK_LENGTH, COLOR_RED));
    cpBodySetMass(ball, 8);
    cpBodySetMoment(ball, cpMomentForCircle(8, 0, LINK_LENGTH, cpvzero));
    pin(stage->world, previous, ball, end);
    cpConstraint *latch = pin(stage->world, ground, ball, cpBodyGetPosition(ball));
    playground->latch =
        cpxWorldGetObjectId(stage->world, (cpxObject){CPX_OBJECT_CONSTRAINT, .constraint = latch});
    playground->release = cpxTimerAfter(stage->world, 3, letGo, NULL);
}

static void start(void *state, const Stage *stage) {
    Playground *playground = state;
    playground->stage = stage;
    cpxWorldNameFuncAs(stage->world, "letGo", (cpxAnyFunc)letGo, CPX_ROLE_TIMER);
    cpSpaceSetIterations(stage->space, 30);
    cpSpaceSetSleepTimeThreshold(stage->space, 0.5);
    cpxWorldSetPostStepFunc(stage->world, witnessStep, &playground->witness);

    playground->hero = propBox(stage, cpv(120, 24), 36, 48, COLOR_HERO);
    cpBodySetMass(cpShapeGetBody(playground->hero), 6);
    cpBodySetMoment(cpShapeGetBody(playground->hero), INFINITY);
    addTower(stage, 290, 4, COLOR_TEAL);
    addTower(stage, 960, 6, COLOR_BLUE);
    addWreckingBall(playground);
}

static void findFooting(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    bool *standing = data;
    if (cpArbiterGetCount(arbiter) > 0 && cpArbiterGetNormal(arbiter).y < -0.7) *standing = true;
}

static void step(void *state, const Input *input) {
    const Playground *playground = state;
    cpBody *hero = cpShapeGetBody(playground->hero);
    bool standing = false;
    cpBodyEachArbiter(hero, findFooting, &standing);

    const int heading = input->held[KEY_RIGHT] - input->held[KEY_LEFT];
    const cpVect velocity = cpBodyGetVelocity(hero);
    const cpFloat push = cpfclamp(40 * (heading * WALK_SPEED - velocity.x), -4000, 4000);
    if (heading) cpBodySetForce(hero, cpv(push * cpBodyGetMass(hero), 0));
    if (input->pressed[KEY_UP] && standing) cpBodySetVelocity(hero, cpv(velocity.x, JUMP_SPEED));

    const bool moving = heading || !standing || cpvlength(cpBodyGetVelocity(hero)) > 5;
    cpxHistorySetRecording(playground->stage->history, moving || !playground->recordMovesOnly);
}

static void flipRegistration(cpxHistory *history, cpBody *body) {
    if (!body) return;
    if (cpxHistoryIsBodyRegistered(history, body)) {
        cpxHistoryUnregisterBody(history, body);
    } else {
        cpxHistoryRegisterBody(history, body);
    }
}

static void toggle(void *state, Key key, cpVect pointer) {
    Playground *playground = state;
    cpxHistory *history = playground->stage->history;
    if (key == KEY_UNREGISTER_HERO) flipRegistration(history, cpShapeGetBody(playground->hero));
    if (key == KEY_UNREGISTER_BODY) flipRegistration(history, bodyAt(playground->stage, pointer));
    if (key == KEY_RECORD_MOVES) playground->recordMovesOnly = !playground->recordMovesOnly;
}

typedef struct Tracer {
    const Stage *stage;
    Display *display;
} Tracer;

static void showTrail(cpShape *shape, void *data) {
    enum { LENGTH = 48, STRIDE = 3 };
    const Tracer *tracer = data;
    const cpBody *body = cpShapeGetBody(shape);
    if (colorOf(shape) == COLOR_NONE || colorOf(shape) == COLOR_DIM) return;

    const cpxFrame now = cpxWorldGetFrame(tracer->stage->world);
    Mark trail = {MARK_TRAIL, colorOf(shape), .amount = 0};
    for (cpxFrame frame = (now - LENGTH) / STRIDE * STRIDE; frame < now; frame += STRIDE) {
        cpxPose pose;
        if (cpxHistoryGetPose(tracer->stage->history, body, frame, &pose) != CPX_OK) continue;
        trail.a = trail.b;
        trail.b = pose.position;
        if (trail.amount > 0 && !cpvnear(trail.a, trail.b, 1)) showMark(tracer->display, trail);
        trail.amount = 1 - (double)(now - frame) / (LENGTH + STRIDE);
    }
}

static void show(const void *state, Display *display) {
    const Playground *playground = state;
    const Stage *stage = playground->stage;
    cpSpaceEachShape(stage->space, showTrail, &(Tracer){stage, display});
    showPost(display, hook, STAGE_HEIGHT, 9);
    showWitness(display, &playground->witness);
    if (cpxTimerIsRunning(stage->world, playground->release))
        showTimer(display, cpv(423, 482), stage->world, playground->release, "release");

    const cpBody *hero = cpShapeGetBody(playground->hero);
    const bool registered = cpxHistoryIsBodyRegistered(stage->history, hero);
    showKey(display, cpv(34, 566), "C",
            registered ? "make the hero immune to rewind" : "let the hero rewind again");
    showKey(display, cpv(34, 528), "U", "the same for whatever you point at");
    showKey(display, cpv(34, 490), "M",
            playground->recordMovesOnly ? "rewind through everything"
                                        : "rewind only through your moves");
    showStatus(display, "Walk  ← →     Jump  ↑");
}

static void describe(void *state, Audit *audit) {
    Playground *playground = state;
    playground->hero = auditShape(audit, "hero", playground->hero, CP_BODY_TYPE_DYNAMIC);
    playground->release = cpxArchiveTimer(audit->archive, "release", playground->release);
    playground->latch =
        (uint64_t)cpxArchiveInt(audit->archive, "latch", (int64_t)playground->latch);
}

const Scene rewindScene = {
    .name = "rewind",
    .summary = "Topple a tower, choose what rewinds, and see the replay match",
    .hints = {{"← →", "walk"},
              {"↑", "jump"},
              {"C", "make the hero immune to rewind, or not"},
              {"U", "the same for whatever you point at"},
              {"M", "rewind only through your moves"}},
    .historyBytes = 64 * MIB,
    .stateSize = sizeof(Playground),
    .repeatsInput = true,
    .start = start,
    .step = step,
    .toggle = toggle,
    .show = show,
    .archive = describe,
};
