// Floors against belts seen from the side, and the cost of changing one belt among many.
#include "bench.h"

enum { BELTS = 1000, LENGTH = 3000, CRATES = 3 };

typedef enum Kind { KIND_SIDE, KIND_FLOOR, KIND_CAROUSEL } Kind;

static cpxConveyor *addBelt(cpxWorld *world, Kind kind, cpVect a) {
    const cpVect line[] = {a, {a.x + LENGTH, a.y}};
    const cpVect loop[] = {a, {a.x + 300, a.y}, {a.x + 300, a.y + 100}, {a.x, a.y + 100}, a};
    cpxConveyor *belt = kind == KIND_SIDE    ? cpxConveyorNewPath(world, 2, line, 10)
                        : kind == KIND_FLOOR ? cpxConveyorNewFloor(world, 2, line, 40, 900)
                                             : cpxConveyorNewFloor(world, 5, loop, 40, 900);
    require(belt && cpxConveyorSetSpeed(belt, 100) == CPX_OK &&
            cpxConveyorSetFriction(belt, 0.8) == CPX_OK);
    return belt;
}

static Subject newLoaded(Kind kind) {
    const Subject subject = extended(newSpace(kind == KIND_SIDE ? 900 : 0), 0);
    for (int i = 0; i < BELTS; i++) {
        const int row = i / 10;
        const cpVect a = {(LENGTH + 100) * (i % 10), 200 * row};
        addBelt(subject.world, kind, a);
        for (int k = 0; k < CRATES; k++)
            addThing(subject.space, cpv(a.x + 50 + 100 * k, a.y + (kind == KIND_SIDE ? 24.95 : 5)),
                     30, false);
    }
    return subject;
}

static void flipSpeed(cpxWorld *world, void *belt) {
    (void)world;
    require(cpxConveyorSetSpeed(belt, -cpxConveyorGetSpeed(belt)) == CPX_OK);
}

static Subject newIdle(int count) {
    const Subject subject = extended(newSpace(0), 0);
    for (int i = 1; i < count; i++)
        require(cpxConveyorSetSpeed(addBelt(subject.world, KIND_SIDE, cpv(0, 100 * i)), 0) ==
                CPX_OK);
    require(cpxWorldSetPreStepFunc(subject.world, flipSpeed,
                                   addBelt(subject.world, KIND_SIDE, cpvzero)) == CPX_OK);
    step(subject, 10);
    return subject;
}

void benchFloors(void) {
    reportSteps("1,000 floors of 3 crates, over side belts", 1.5, newLoaded(KIND_FLOOR),
                newLoaded(KIND_SIDE), 1000);
    reportSteps("The same as loops of four runs each", 0, newLoaded(KIND_CAROUSEL),
                newLoaded(KIND_SIDE), 1000);
    reportSteps("Changing 1 of 10,000 stopped belts, over 1 of 1,000", 0, newIdle(10 * BELTS),
                newIdle(BELTS), 20000);
}
