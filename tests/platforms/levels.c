// What the games start with.
#include "game.h"

static cpShape *addShape(cpxWorld *world, cpShape *shape) {
    REQUIRE(cpxWorldAddShape(world, shape) != NULL);
    cpShapeSetFriction(shape, 0.7);
    cpShapeSetElasticity(shape, 0.2);
    return shape;
}

static cpShape *newOutline(cpBody *body, int kind) {
    if (kind % 4 == 0) return cpCircleShapeNew(body, 8.1, cpv(0.6, -0.3));
    if (kind % 4 == 1) return cpBoxShapeNew(body, 17.3, 13.9, 0);
    if (kind % 4 == 2) return cpSegmentShapeNew(body, cpv(-5, 0.4), cpv(5, 0), 5.3);
    cpVect corners[7];
    const int count = 3 + kind % 5;
    for (int i = 0; i < count; i++) corners[i] = cpvmult(cpvforangle(2 * CP_PI * i / count), 8);
    return cpPolyShapeNew(body, count, corners, cpTransformRotate(0.1), 1.1);
}

cpBody *addThing(cpxWorld *world, int kind, cpVect position) {
    cpBody *body = cpxWorldAddBody(world, cpBodyNew(1 + kind % 7 / 3.0, 70 + kind % 11));
    REQUIRE(body != NULL);
    cpBodySetCenterOfGravity(body, cpv(0.9, -0.7));
    cpBodySetPosition(body, position);
    cpShapeSetCollisionType(addShape(world, newOutline(body, kind)), CARGO_TYPE);
    return body;
}

static cpShape *addWall(Game *game, cpVect a, cpVect b) {
    return addShape(game->world, cpSegmentShapeNew(cpSpaceGetStaticBody(game->space), a, b, 6));
}

static void addBin(Game *game, cpFloat reach) {
    addWall(game, cpv(-reach, 0), cpv(reach, 0));
    addWall(game, cpv(-reach, 0), cpv(-reach, 900));
    addWall(game, cpv(reach, 0), cpv(reach, 900));
}

/// A chain from the ceiling, with a joint of every kind.
static void addMobile(Game *game) {
    cpBody *b[6] = {cpSpaceGetStaticBody(game->space)};
    for (int i = 1; i < 6; i++) b[i] = addThing(game->world, i, cpv(-380 + 30 * i, 330));
    const cpVect here = cpv(3, 1), there = cpv(-3, 2);
    cpConstraint *const joints[] = {cpPivotJointNew(b[0], b[1], cpv(-350, 345)),
                                    cpPinJointNew(b[1], b[2], here, there),
                                    cpSlideJointNew(b[2], b[3], here, there, 15, 30),
                                    cpGrooveJointNew(b[3], b[4], cpv(20, 0), cpv(40, 0), cpvzero),
                                    cpDampedSpringNew(b[4], b[5], here, there, 25, 90, 1.5),
                                    cpDampedRotarySpringNew(b[1], b[2], 0.4, 3000, 60),
                                    cpRotaryLimitJointNew(b[2], b[3], -1, 1),
                                    cpRatchetJointNew(b[3], b[4], 0, CP_PI / 5),
                                    cpGearJointNew(b[4], b[5], 0, 1.7),
                                    cpSimpleMotorNew(b[0], b[1], 2.3)};
    for (size_t i = 0; i < sizeof joints / sizeof *joints; i++) {
        cpConstraintSetMaxForce(joints[i], 1e5);
        cpConstraintSetErrorBias(joints[i], cpfpow(0.8, 50 + (cpFloat)i));
        REQUIRE(cpxWorldAddConstraint(game->world, joints[i]) != NULL);
    }
}

static uint64_t startBelt(Game *game, cpxConveyor *belt, cpFloat speed) {
    OK(cpxConveyorSetSpeed(belt, speed));
    return cpxWorldGetObjectId(game->world, (cpxObject){CPX_OBJECT_CONVEYOR, .conveyor = belt});
}

void weighNothing(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    (void)gravity;
    cpBodyUpdateVelocity(body, cpvzero, damping, dt);
}

/// A loop seen from above, and a floor that feeds it.
static void addFloors(Game *game) {
    const cpVect loop[] = {{1000, 0}, {1300, 0}, {1300, 200}, {1100, 260}, {1000, 200}, {1000, 0}};
    const cpVect feed[] = {{1150, -200}, {1150, -10}};
    startBelt(game, cpxConveyorNewFloor(game->world, 6, loop, 50, 900), 140);
    startBelt(game, cpxConveyorNewFloor(game->world, 2, feed, 50, 700), 60);
    for (int i = 0; i < 6; i++)
        cpBodySetVelocityUpdateFunc(addThing(game->world, i, cpv(1140 + 4 * i, -190 + 30 * i)),
                                    weighNothing);
}

void buildWorks(Game *game) {
    cpxWorld *world = game->world;
    addBin(game, 450);
    addMobile(game);
    addFloors(game);
    cpShape *gate = addWall(game, cpv(0, 0), cpv(0, 400));
    cpShapeSetSensor(gate, cpTrue);
    cpShapeSetCollisionType(gate, GATE_TYPE);

    const cpVect path[] = {{-300, 200}, {-120, 190}, {60, 250}};
    cpxConveyor *climb = cpxConveyorNewPath(world, 3, path, 9);
    OK(cpxConveyorSetCleats(climb, 9, 14, 2.5));
    startBelt(game, climb, 110);
    cpxConveyor *track = cpxConveyorNew(world, cpv(-250, 50), cpv(120, 60), 8);
    OK(cpxConveyorSetSegmentLength(track, 45));
    game->state.track = startBelt(game, track, -80);
    cpxConveyor *swing = cpxConveyorNew(world, cpv(-70, 0), cpv(70, 0), 7);
    OK(cpxConveyorSetPose(swing, (cpxPose){{130, 150}, 0}));
    game->state.swing = startBelt(game, swing, -50);

    cpBody *lift = cpxWorldAddBody(world, cpBodyNewKinematic());
    cpBodySetPosition(lift, cpv(-330, 20));
    addShape(world, cpBoxShapeNew(lift, 120, 10, 1));
    game->state.lift = cpxWorldGetObjectId(world, (cpxObject){CPX_OBJECT_BODY, .body = lift});
}

void buildPile(Game *game) {
    enum { COLUMNS = 15, THINGS = 150 };
    addBin(game, 160);
    OK(cpxWorldSealBody(game->world, cpSpaceGetStaticBody(game->space)));
    for (int i = 0; i < THINGS; i++) {
        const int row = i / COLUMNS;
        addThing(game->world, i % 3 ? 1 : i,
                 cpv(i % COLUMNS * 19.7 - 140 + row % 2 * 3, 20 + row * 21));
    }
}
