// Each kind of edit that Chipmunk allows is recorded, undone by a seek and repeated in a replay:
// before the physics and after it, among moving bodies and among sleeping ones.
#include "../support/stage.h"

#include <chipmunk/chipmunk_unsafe.h>

enum { CRATE_BODY, BALL, LOG, POST };
enum { EDIT_FRAME = 14, LENGTH = 40 };

static cpBody *body(const Stage *stage, int which) {
    return stage->state.bodies[which];
}

static cpShape *shape(const Stage *stage, int which) {
    return shapeOf(body(stage, which));
}

/// The game's part, for an edit that does not wake the body.
static cpShape *wokenShape(const Stage *stage, int which) {
    cpBodyActivate(body(stage, which));
    return shape(stage, which);
}

static void lightGravity(cpBody *subject, cpVect gravity, cpFloat damping, cpFloat dt) {
    cpBodyUpdateVelocity(subject, cpvmult(gravity, 0.1), damping, dt);
}

static void slowMotion(cpBody *subject, cpFloat dt) {
    cpBodyUpdatePosition(subject, dt / 2);
}

static void setCorners(cpShape *polygon, int count) {
    cpVect corners[12];
    for (int i = 0; i < count; i++) corners[i] = cpvmult(cpvforangle(2 * CP_PI * i / count), 17);
    cpPolyShapeSetVerts(polygon, count, corners, cpTransformIdentity);
}

static void makeDynamic(cpBody *subject) {
    cpBodyActivateStatic(subject, NULL);
    cpBodySetType(subject, CP_BODY_TYPE_DYNAMIC);
    cpBodySetMass(subject, 1);
    cpBodySetMoment(subject, 100);
}

static void makeStill(const Stage *stage, cpBodyType type) {
    cpBodyActivate(body(stage, BALL));
    cpBodySetType(body(stage, BALL), type);
}

static void movePost(const Stage *stage) {
    cpBodySetPosition(body(stage, POST), cpv(50, 20));
    cpSpaceReindexShapesForBody(stage->rig.space, body(stage, POST));
}

static void tiltFloor(const Stage *stage) {
    cpSegmentShapeSetEndpoints(stage->state.floor, cpv(-300, -20), cpv(300, -1));
    cpSpaceReindexStatic(stage->rig.space);
}

// The handler ignores shapes of collision type 1, and treats the pairs of a labelled one as
// slippery for as long as they touch.

static Label slippery = {1};

static cpBool begin(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space, (void)data;
    CP_ARBITER_GET_SHAPES(arbiter, a, b);
    cpArbiterSetUserData(arbiter,
                         cpShapeGetUserData(a) ? cpShapeGetUserData(a) : cpShapeGetUserData(b));
    return cpShapeGetCollisionType(a) != 1 && cpShapeGetCollisionType(b) != 1;
}

static cpBool preSolve(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space, (void)data;
    if (cpArbiterGetUserData(arbiter)) cpArbiterSetFriction(arbiter, 0);
    return true;
}

static void labelContact(cpBody *subject, cpArbiter *arbiter, void *data) {
    (void)subject, (void)data;
    cpArbiterSetUserData(arbiter, &slippery);
}

static void labelContacts(const Stage *stage) {
    cpBodyActivate(body(stage, CRATE_BODY));
    cpBodyEachArbiter(body(stage, CRATE_BODY), labelContact, NULL);
}

#define EDITS(X)                                                                                \
    X(mass, cpBodySetMass(body(stage, CRATE_BODY), 7))                                          \
    X(moment, cpBodySetMoment(body(stage, BALL), INFINITY))                                     \
    X(centreOfGravity, cpBodySetCenterOfGravity(body(stage, BALL), cpv(4, 1)))                  \
    X(density, cpShapeSetDensity(shape(stage, BALL), 0.01))                                     \
    X(position, cpBodySetPosition(body(stage, BALL), cpv(0, 60)))                               \
    X(angle, cpBodySetAngle(body(stage, CRATE_BODY), 0.4))                                      \
    X(velocity, cpBodySetVelocity(body(stage, BALL), cpv(0, 90)))                               \
    X(force, cpBodyApplyForceAtLocalPoint(body(stage, BALL), cpv(0, 9e3), cpv(5, 0)))           \
    X(velocityFunc,                                                                             \
      cpBodySetVelocityUpdateFunc(cpShapeGetBody(wokenShape(stage, CRATE_BODY)), lightGravity)) \
    X(positionFunc,                                                                             \
      cpBodySetPositionUpdateFunc(cpShapeGetBody(wokenShape(stage, CRATE_BODY)), slowMotion))   \
    X(toKinematic, makeStill(stage, CP_BODY_TYPE_KINEMATIC))                                    \
    X(toStatic, makeStill(stage, CP_BODY_TYPE_STATIC))                                          \
    X(toDynamic, makeDynamic(body(stage, POST)))                                                \
    X(friction, cpShapeSetFriction(shape(stage, CRATE_BODY), 0.1))                              \
    X(elasticity, cpShapeSetElasticity(shape(stage, BALL), 1))                                  \
    X(surfaceVelocity, cpShapeSetSurfaceVelocity(shape(stage, BALL), cpv(80, 0)))               \
    X(sensor, cpShapeSetSensor(shape(stage, BALL), true))                                       \
    X(filter, cpShapeSetFilter(shape(stage, BALL), CP_SHAPE_FILTER_NONE))                       \
    X(ignoredType, cpShapeSetCollisionType(shape(stage, BALL), 1))                              \
    X(shapeUserData, cpShapeSetUserData(wokenShape(stage, BALL), &slippery))                    \
    X(arbiterUserData, labelContacts(stage))                                                    \
    X(circleRadius, cpCircleShapeSetRadius(wokenShape(stage, BALL), 18))                        \
    X(circleOffset, cpCircleShapeSetOffset(wokenShape(stage, BALL), cpv(3, 0)))                 \
    X(segmentEnds, cpSegmentShapeSetEndpoints(wokenShape(stage, LOG), cpv(-9, -3), cpv(20, 0))) \
    X(segmentRadius, cpSegmentShapeSetRadius(wokenShape(stage, LOG), 9))                        \
    X(polygonRadius, cpPolyShapeSetRadius(wokenShape(stage, CRATE_BODY), 2))                    \
    X(fewerCorners, setCorners(wokenShape(stage, CRATE_BODY), 3))                               \
    X(manyCorners, setCorners(wokenShape(stage, CRATE_BODY), 12))                               \
    X(jointLimit, cpSlideJointSetMax(stage->state.joint, 40))                                   \
    X(jointForce, cpConstraintSetMaxForce(stage->state.joint, 10))                              \
    X(jointMaxBias, cpConstraintSetMaxBias(stage->state.joint, 0))                              \
    X(jointErrorBias, cpConstraintSetErrorBias(stage->state.joint, 0.5))                        \
    X(gravity, cpSpaceSetGravity(stage->rig.space, cpv(300, -200)))                             \
    X(damping, cpSpaceSetDamping(stage->rig.space, 0.2))                                        \
    X(iterations, cpSpaceSetIterations(stage->rig.space, 1))                                    \
    X(slop, cpSpaceSetCollisionSlop(stage->rig.space, 0.001))                                   \
    X(collisionBias, cpSpaceSetCollisionBias(stage->rig.space, 0.5))                            \
    X(idleSpeed, cpSpaceSetIdleSpeedThreshold(stage->rig.space, 1e4))                           \
    X(staticFriction, cpShapeSetFriction(stage->state.floor, 0))                                \
    X(staticSurface, cpShapeSetSurfaceVelocity(stage->state.floor, cpv(-90, 0)))                \
    X(staticFilter, cpShapeSetFilter(shape(stage, POST), CP_SHAPE_FILTER_NONE))                 \
    X(staticOutline, tiltFloor(stage))                                                          \
    X(staticPosition, movePost(stage))

#define DEFINE_EDIT(name, call)                  \
    static void name##Edit(const Stage *stage) { \
        call;                                    \
    }
EDITS(DEFINE_EDIT)

#define LIST_EDIT(name, call) {#name, name##Edit},
static const struct {
    const char *name;
    void (*make)(const Stage *stage);
} edits[] = {EDITS(LIST_EDIT)};

enum { EDIT_COUNT = sizeof edits / sizeof *edits };

static struct {
    int edit;
    bool afterPhysics, amongSleepers, skipped;
} plan;

/// A crate tows a log and knocks a ball into a post.
static void setUp(Stage *stage) {
    const Rig rig = stage->rig;
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = begin;
    handler->preSolveFunc = preSolve;
    stage->state.floor = addFloor(rig);
    cpBody **bodies = stage->state.bodies;
    bodies[CRATE_BODY] = addCrate(rig, cpv(-30, 14.9));
    bodies[BALL] = addBall(rig, cpv(25, 11.9), 12);
    bodies[LOG] = cpxWorldAddBody(rig.world, cpBodyNew(1, 100));
    cpBodySetPosition(bodies[LOG], cpv(-90, 4.9));
    cpShape *log = cpSegmentShapeNew(bodies[LOG], cpv(-15, 0), cpv(15, 0), 5);
    cpShapeSetFriction(cpxWorldAddShape(rig.world, log), 0.8);
    bodies[POST] = addCrate(rig, cpv(60, 14.9));
    cpBodySetType(bodies[POST], CP_BODY_TYPE_STATIC);
    cpShapeSetElasticity(shape(stage, POST), 1);
    stage->state.joint = cpSlideJointNew(bodies[CRATE_BODY], bodies[LOG], cpvzero, cpvzero, 0, 61);
    // Too weak to tow the log at full speed, so that every setting tells.
    cpConstraintSetMaxForce(stage->state.joint, 6000);
    cpxWorldAddConstraint(rig.world, stage->state.joint);
}

static void editWhenDue(const Stage *stage, cpxFrame frame) {
    if (frame != EDIT_FRAME || plan.skipped) return;
    EXPECT(cpBodyIsSleeping(body(stage, CRATE_BODY)) == plan.amongSleepers, "the scene is off");
    edits[plan.edit].make(stage);
}

static void beforeStep(Stage *stage, cpxFrame frame) {
    if (!plan.afterPhysics) editWhenDue(stage, frame);
    if (frame == EDIT_FRAME + (plan.amongSleepers ? 2 : -2))
        cpBodySetVelocity(body(stage, CRATE_BODY), cpv(700, 0));
}

static void afterStep(Stage *stage, cpxFrame frame) {
    if (plan.afterPhysics) editWhenDue(stage, frame);
}

static const Script script = {setUp, beforeStep, afterStep, LENGTH, 0};

static void expectReplayAroundTheEdit(void) {
    Stage *stage = stageNew(script);
    stagePlayTo(stage, LENGTH);
    for (int frame = EDIT_FRAME + 3; frame >= EDIT_FRAME - 2; frame--) {
        stageSeek(stage, 0);
        stageSeek(stage, frame);
        stagePlayTo(stage, LENGTH);
    }
    stageFree(stage);
}

static void expectSeekToUndoTheEdit(void) {
    plan.skipped = true;
    Stage *stage = stageNew(script);
    plan.skipped = false;
    runSteps(stage->rig, LENGTH);
    EXPECT(stageRead(stage).digests[ASPECT_MOTION] !=
               stage->straight[LENGTH].digests[ASPECT_MOTION],
           "editing %s moved nothing, so undoing it proves nothing", edits[plan.edit].name);
    plan.skipped = true;
    stageSeek(stage, EDIT_FRAME - 1);
    stagePlayTo(stage, LENGTH);
    plan.skipped = false;
    stageFree(stage);
}

LOOP_TEST(anEditRewinds, EDIT_COUNT) {
    plan.edit = run;
    for (int i = 0; i < 4; i++) {
        plan.afterPhysics = i % 2;
        plan.amongSleepers = i / 2;
        expectReplayAroundTheEdit();
        expectSeekToUndoTheEdit();
    }
}
