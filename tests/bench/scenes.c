#include "bench.h"

double randomBetween(uint64_t *state, double low, double high) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*state >> 11) * 0x1p-53;
}

cpSpace *newSpace(cpFloat gravity) {
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -gravity));
    return space;
}

cpShape *addWall(cpBody *body, cpVect a, cpVect b, cpFloat radius) {
    cpShape *wall = cpSpaceAddShape(cpBodyGetSpace(body), cpSegmentShapeNew(body, a, b, radius));
    cpShapeSetFriction(wall, 0.8);
    return wall;
}

cpBody *addThing(cpSpace *space, cpVect position, cpFloat size, bool isBall) {
    const cpFloat moment =
        isBall ? cpMomentForCircle(1, 0, size / 2, cpvzero) : cpMomentForBox(1, size, size);
    cpBody *body = cpSpaceAddBody(space, cpBodyNew(1, moment));
    cpBodySetPosition(body, position);
    cpShape *shape =
        isBall ? cpCircleShapeNew(body, size / 2, cpvzero) : cpBoxShapeNew(body, size, size, 0);
    cpShapeSetFriction(cpSpaceAddShape(space, shape), 0.8);
    return body;
}

void addPile(cpSpace *space, cpVect origin, int count) {
    const int columns = (int)(2 * sqrt(count));
    const cpFloat half = 12 * columns + 20;
    const cpVect corners[] = {{-half, 3000}, {-half, -20}, {half, -20}, {half, 3000}};
    for (int i = 0; i < 3; i++)
        addWall(cpSpaceGetStaticBody(space), cpvadd(origin, corners[i]),
                cpvadd(origin, corners[i + 1]), 20);
    uint64_t seed = 1;
    for (int i = 0; i < count; i++) {
        const int row = i / columns;
        const cpVect position = {
            24 * (i % columns) - 12 * columns + 12 + randomBetween(&seed, -2, 2), 12 + 24 * row};
        addThing(space, cpvadd(origin, position), 20, randomBetween(&seed, 0, 1) < 0.5);
    }
}

cpSpace *newPile(int count) {
    cpSpace *space = newSpace(900);
    addPile(space, cpvzero, count);
    return space;
}

cpSpace *newDrum(int count) {
    enum { SIDES = 8, COLUMNS = 10 };
    cpSpace *space = newSpace(900);
    cpBody *drum = cpSpaceAddBody(space, cpBodyNewKinematic());
    cpBodySetAngularVelocity(drum, 1);
    for (int i = 0; i < SIDES; i++) {
        addWall(drum, cpvmult(cpvforangle(2 * CP_PI * i / SIDES), 210),
                cpvmult(cpvforangle(2 * CP_PI * (i + 1) / SIDES), 210), 20);
    }
    for (int i = 0; i < count; i++) {
        const int row = i / COLUMNS;
        addThing(space, cpv(22 * (i % COLUMNS) - 99 + row % 2, 22 * row - 99), 20, true);
    }
    return space;
}
