// Worlds with very many of one thing.
#include "bench.h"

static cpSpace *newCrowd(void) {
    cpSpace *space = newSpace(900);
    for (int i = 0; i < 10; i++) addPile(space, cpv(2000 * i, 0), 1000);
    return space;
}

void benchCrowd(void) {
    reportSteps("10,000 awake bodies, recording", 1.25, extended(newCrowd(), 4 * BUDGET),
                stock(newCrowd()), 600);
}

/// Each sleeper has a shelf of its own. The drum keeps its balls awake.
static cpSpace *newDormitory(int sleepers) {
    cpSpace *space = newDrum(100);
    cpSpaceSetSleepTimeThreshold(space, 0.5);
    cpBody *paddle = cpSpaceAddBody(space, cpBodyNewKinematic());
    cpBodySetPosition(paddle, cpv(-1000, 60));
    cpBodySetAngularVelocity(paddle, 1);
    addWall(paddle, cpv(-50, 0), cpv(50, 0), 5);
    addPile(space, cpv(-1000, 0), 100);
    for (int i = 0; i < sleepers; i++) {
        const int row = i / 100;
        const cpVect shelf = {1000 + 50 * (i % 100), 50 * row};
        addWall(cpSpaceGetStaticBody(space), cpvadd(shelf, cpv(-15, 0)), cpvadd(shelf, cpv(15, 0)),
                0);
        addThing(space, cpvadd(shelf, cpv(0, 9.95)), 20, false);
    }
    return space;
}

static double bytesPerFrame(int sleepers) {
    enum { FRAMES = 400 };
    const Subject subject = extended(newDormitory(sleepers), 8 * BUDGET);
    step(subject, 100);
    const size_t before = cpxHistoryGetBytes(subject.history);
    step(subject, FRAMES);
    const size_t growth = cpxHistoryGetBytes(subject.history) - before;
    freeSubject(subject);
    return (double)growth / FRAMES;
}

void benchSleepers(void) {
    enum { SLEEPERS = 10000 };
    const Subject subject = extended(newDormitory(SLEEPERS), BUDGET),
                  baseline = stock(newDormitory(SLEEPERS));
    step(subject, 100);
    step(baseline, 100);
    reportSteps("200 awake, 10,000 asleep, 10,000 static, recording", 2, subject, baseline, 3000);
    report("bytes a frame, over those with nothing at rest",
           bytesPerFrame(SLEEPERS) / bytesPerFrame(0), 0, "");
}

/// Boxes and balls on a deep bed of tiles.
static cpSpace *newTiledLevel(void) {
    enum { TILES = 20000, COLUMNS = 200, TILE = 16, BALLS = 50, SCATTER = 7919 };
    cpSpace *space = newSpace(900);
    cpBody *level = cpSpaceGetStaticBody(space);
    // In rows, Chipmunk's own tree would be a list.
    for (int i = 0; i < TILES; i++) {
        const int tile = i * SCATTER % TILES, x = tile % COLUMNS * TILE, y = tile / COLUMNS * -TILE;
        cpShape *shape =
            cpSpaceAddShape(space, cpBoxShapeNew2(level, cpBBNew(x, y - TILE, x + TILE, y), 0));
        cpShapeSetFriction(shape, 0.8);
    }
    for (int i = 0; i < BALLS; i++) addThing(space, cpv(100 + 60 * i, 20 + 3 * i), 20, i % 2);
    return space;
}

void benchTiles(void) {
    for (int isSealed = 1; isSealed >= 0; isSealed--) {
        const Subject subject = extended(newTiledLevel(), BUDGET),
                      baseline = stock(newTiledLevel());
        if (isSealed)
            require(cpxWorldSealBody(subject.world, cpSpaceGetStaticBody(subject.space)) == CPX_OK);
        fillHistory(subject, baseline);
        reportSteps(isSealed ? "50 bodies on 20,000 tiles, sealed, recording"
                             : "the same, not sealed",
                    isSealed, subject, baseline, 3000);
    }
}

static void doNothing(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

void benchTimers(void) {
    const Subject subject = extended(newDrum(20), BUDGET), baseline = extended(newDrum(20), BUDGET);
    for (int i = 0; i < 1000000; i++)
        require(cpxTimerAfter(subject.world, 1e4 + i, doNothing, NULL).id != 0);
    step(subject, 5);
    step(baseline, 5);
    reportSteps("a million waiting timers, over none", 1.5, subject, baseline, 50000);
}

static Subject newBelts(bool isStock) {
    enum { BELTS = 1000, LENGTH = 3000, CRATES = 3 };
    cpSpace *space = newSpace(900);
    const Subject subject = isStock ? stock(space) : extended(space, 0);
    for (int i = 0; i < BELTS; i++) {
        const int row = i / 10;
        const cpVect a = {(LENGTH + 100) * (i % 10), 100 * row}, b = {a.x + LENGTH, a.y};
        if (isStock) {
            cpShapeSetSurfaceVelocity(addWall(cpSpaceGetStaticBody(space), a, b, 10), cpv(100, 0));
        } else {
            cpxConveyor *belt = cpxConveyorNew(subject.world, a, b, 10);
            require(cpxConveyorSetSpeed(belt, 100) == CPX_OK &&
                    cpxConveyorSetFriction(belt, 0.8) == CPX_OK);
        }
        for (int k = 0; k < CRATES; k++)
            addThing(space, cpv(a.x + 50 + 100 * k, a.y + 24.95), 30, false);
    }
    return subject;
}

void benchBelts(void) {
    reportSteps("1,000 belts of 3 crates, over surface velocity", 1.4, newBelts(false),
                newBelts(true), 1000);
}
