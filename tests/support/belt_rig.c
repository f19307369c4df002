#include "belt_rig.h"

#include <stdio.h>

void expectBelow(const char *test, const char *name, double figure, double limit) {
    if (getenv("CPX_FIGURES"))
        (void)fprintf(stderr, "%s: %s = %.3g (limit %g)\n", test, name, figure, limit);
    EXPECT(figure < limit, "%s is %g, not below %g", name, figure, limit);
}

cpxConveyor *addPathBelt(Rig rig, int count, const cpVect *points, cpFloat speed) {
    cpxConveyor *belt = cpxConveyorNewPath(rig.world, count, points, BELT_RADIUS);
    EXPECT(belt, "%s", cpxGetError());
    EXPECT_OK(cpxConveyorSetFriction(belt, 0.8));
    EXPECT_OK(cpxConveyorSetSpeed(belt, speed));
    return belt;
}

cpxConveyor *addBelt(Rig rig, cpVect a, cpVect b, cpFloat speed) {
    const cpVect points[] = {a, b};
    return addPathBelt(rig, 2, points, speed);
}

void windBelt(Rig rig, cpxConveyor *belt, double distance) {
    const cpFloat speed = cpxConveyorGetSpeed(belt);
    EXPECT_OK(cpxConveyorSetSpeed(belt, distance / DT));
    runSteps(rig, 1);
    EXPECT_OK(cpxConveyorSetSpeed(belt, speed));
    runSteps(rig, 1);
}

cpxConveyor *addLevelBelt(Rig rig, cpFloat segmentLength, int phase) {
    cpxConveyor *belt = addBelt(rig, cpvzero, cpv(BELT_LENGTH, 0), BELT_SPEED);
    EXPECT_OK(cpxConveyorSetSegmentLength(belt, segmentLength));
    windBelt(rig, belt,
             phase * ((segmentLength > 0 ? segmentLength : BELT_LENGTH) / PHASES + 0.21));
    return belt;
}

cpShape *addStop(Rig rig, cpFloat x) {
    const cpBB box = cpBBNew(x, 0, x + 20, 400);
    return cpxWorldAddShape(rig.world, cpBoxShapeNew2(cpSpaceGetStaticBody(rig.space), box, 0));
}

cpBody *addBox(Rig rig, cpVect position, cpFloat width, cpFloat height) {
    cpBody *body = cpxWorldAddBody(rig.world, cpBodyNew(1, cpMomentForBox(1, width, height)));
    cpBodySetPosition(body, position);
    cpShapeSetFriction(cpxWorldAddShape(rig.world, cpBoxShapeNew(body, width, height, 0)), 0.8);
    return body;
}

static void noteContact(cpBody *body, cpArbiter *arbiter, void *data) {
    BeltContact *contact = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other)
    if (!cpxShapeGetConveyor(other)) return;
    contact->count++;
    contact->part = other;
    contact->impulse = cpvadd(contact->impulse, cpArbiterTotalImpulse(arbiter));
    contact->ground = cpBodyGetVelocityAtWorldPoint(cpShapeGetBody(other), cpBodyGetPosition(body));
    for (int i = 0; i < cpArbiterGetCount(arbiter); i++) {
        contact->depth = cpfmax(contact->depth, -cpArbiterGetDepth(arbiter, i));
    }
}

BeltContact beltContact(cpBody *body) {
    BeltContact contact = {0};
    cpBodyEachArbiter(body, noteContact, &contact);
    return contact;
}

static void keepPart(cpxConveyor *belt, cpShape *shape, void *data) {
    Parts *parts = data;
    EXPECT(cpxShapeGetConveyor(shape) == belt, "a part does not name its belt");
    EXPECT(parts->count < (int)(sizeof parts->shapes / sizeof *parts->shapes), "too many parts");
    parts->shapes[parts->count++] = shape;
}

Parts segmentsOf(cpxConveyor *belt) {
    Parts parts = {.count = 0};
    EXPECT_OK(cpxConveyorEachSegment(belt, keepPart, &parts));
    return parts;
}

Parts cleatsOf(cpxConveyor *belt) {
    Parts parts = {.count = 0};
    EXPECT_OK(cpxConveyorEachCleat(belt, keepPart, &parts));
    return parts;
}

cpVect partStart(const cpShape *shape) {
    return cpBodyLocalToWorld(cpShapeGetBody(shape), cpSegmentShapeGetA(shape));
}

cpVect partEnd(const cpShape *shape) {
    return cpBodyLocalToWorld(cpShapeGetBody(shape), cpSegmentShapeGetB(shape));
}

static cpBool countBegin(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    ((Tally *)data)->begins++;
    return cpTrue;
}

static void countSeparate(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    ((Tally *)data)->separates++;
}

void tallyCollisions(Rig rig, Tally *tally) {
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->beginFunc = countBegin;
    handler->separateFunc = countSeparate;
    handler->userData = tally;
}

static void countBody(cpBody *body, void *data) {
    (void)body;
    ++*(int *)data;
}

int countBodies(Rig rig) {
    int count = 0;
    cpSpaceEachBody(rig.space, countBody, &count);
    return count;
}

Rig floorRigNew(size_t budget) {
    const Rig rig = rigNew(budget);
    cpSpaceSetGravity(rig.space, cpvzero);
    return rig;
}

cpxConveyor *addFloorBelt(Rig rig, int count, const cpVect *points, cpFloat speed) {
    cpxConveyor *belt = cpxConveyorNewFloor(rig.world, count, points, FLOOR_WIDTH, GRAVITY);
    EXPECT(belt, "%s", cpxGetError());
    EXPECT_OK(cpxConveyorSetFriction(belt, 0.8));
    EXPECT_OK(cpxConveyorSetSpeed(belt, speed));
    return belt;
}

cpxConveyor *addTile(Rig rig, cpVect a, cpVect b, cpFloat speed) {
    const cpVect points[] = {a, b};
    return addFloorBelt(rig, 2, points, speed);
}

static void countCargo(cpxConveyor *belt, cpBody *body, void *data) {
    (void)belt, (void)body;
    ++*(int *)data;
}

int cargoCount(cpxConveyor *belt) {
    int count = 0;
    EXPECT_OK(cpxConveyorEachCargo(belt, countCargo, &count));
    return count;
}
