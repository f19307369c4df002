// Where floors take their cargo: round loops, across tiles, into merges and up against walls.
#include "../support/belt_rig.h"

static const cpFloat speeds[] = {300, -300, 100, -37};

typedef enum Loop {
    LOOP_SQUARE,
    LOOP_RAGGED,
    LOOP_CIRCLE,
    LOOP_SIDES,
    LOOP_HALVES,
    LOOP_COUNT
} Loop;

/// Lays an anticlockwise loop, and returns a floor of its shape far away, to measure against.
static cpxConveyor *layLoop(Rig rig, Loop loop, cpFloat speed) {
    cpVect points[49] = {{100, 0}, {200, 0}, {200, 200}, {0, 200}, {0, 0}, {100, 0}};
    const cpVect ragged[] = {{100, 0}, {400, 0}, {230, 130}, {300, 260},
                             {0, 200}, {0, 0},   {100, 0}};
    int count = 6;
    if (loop == LOOP_RAGGED) memcpy(points, ragged, sizeof ragged), count = 7;
    for (int i = 0; loop == LOOP_CIRCLE && i < 49; i++, count = i)
        points[i] = cpvmult(cpvforangle(i * CP_PI / 24), 90);

    cpxConveyor *belts[5] = {NULL};
    if (loop == LOOP_SIDES) {
        // Every other one is laid backwards.
        for (int i = 0; i < 5; i++)
            belts[i] =
                addTile(rig, points[i + i % 2], points[i + 1 - i % 2], i % 2 ? -speed : speed);
    } else if (loop == LOOP_HALVES) {
        belts[0] =
            addFloorBelt(rig, 4, (cpVect[]){{20, 0}, {200, 0}, {200, 200}, {180, 200}}, speed);
        belts[1] = addFloorBelt(rig, 4, (cpVect[]){{180, 200}, {0, 200}, {0, 0}, {20, 0}}, speed);
    } else {
        belts[0] = addFloorBelt(rig, count, points, speed);
    }
    for (int i = 0; i < 5 && belts[i]; i++) EXPECT_OK(cpxConveyorSetCentering(belts[i], cpFalse));
    cpxConveyor *model = addFloorBelt(rig, count, points, 0);
    EXPECT_OK(cpxConveyorSetPose(model, (cpxPose){{1e4, 0}, 0}));
    return model;
}

static cpxPose placeInLane(const cpxConveyor *model, double distance, cpFloat lane) {
    const cpxPose pose = cpxConveyorGetOutlinePose(model, distance);
    return (cpxPose){cpvadd(pose.position, cpvmult(cpvperp(cpvforangle(pose.angle)), lane)),
                     pose.angle};
}

// The cargo starts in step with the tread, and must stay on the same spot of it.
SAMPLED_TEST(cargoKeepsItsLaneAndTurnsWithTheBelt, 4 * LOOP_COUNT, 3) {
    const cpFloat speed = speeds[run % 4], lanes[] = {0, 13, -17};
    const Rig rig = floorRigNew(0);
    const cpxConveyor *model = layLoop(rig, (Loop)(run / 4), speed);
    const double lap = cpxConveyorGetOutlineLength(model);
    cpBody *crates[3];
    for (int i = 0; i < 3; i++) {
        const cpxPose from = placeInLane(model, i * lap / 3, lanes[i]);
        crates[i] = addBox(rig, from.position, 16, 10);
        cpBodySetAngle(crates[i], from.angle);
        cpShapeSetFriction(shapeOf(crates[i]), 100);
    }
    runSteps(rig, 2);
    for (int i = 0; i < 3; i++) cpShapeSetFriction(shapeOf(crates[i]), 0.8);
    double drift = 0, twist = 0;
    for (int step = 2; step * DT * fabs(speed) < (run % 4 < 2 ? 100 : 3) * lap; step++) {
        runSteps(rig, 1);
        for (int i = 0; i < 3; i++) {
            const cpxPose due = placeInLane(model, i * lap / 3 + step * DT * speed, lanes[i]);
            drift = fmax(drift, cpvdist(cpBodyGetPosition(crates[i]), due.position));
            twist = fmax(twist, cpvdist(cpBodyGetRotation(crates[i]), cpvforangle(due.angle)));
        }
    }
    EXPECT_BELOW(drift, OR_FLOATS(1e-6, 0.25));
    EXPECT_BELOW(twist, OR_FLOATS(1e-6, 0.05));
    rigFree(rig);
}

LOOP_TEST(centringTakesAboutAWidth, 4) {
    const Rig rig = floorRigNew(0);
    addTile(rig, cpv(-900, 0), cpv(900, 0), speeds[run]);
    cpBody *crate = addCrate(rig, cpv(0, 18));
    cpShapeSetFriction(shapeOf(crate), 100);
    const int steps = (int)ceil(FLOOR_WIDTH / fabs(speeds[run]) / DT);
    runSteps(rig, 1 + steps);
    EXPECT_BELOW(fabs(cpBodyGetPosition(crate).y) / 18, 0.25);
    EXPECT(cpBodyGetPosition(crate).y > 1, "it has snapped to the line");
    runSteps(rig, 5 * steps);
    EXPECT_BELOW(fabs(cpBodyGetPosition(crate).y), 0.01);
    rigFree(rig);
}

static bool isCarried(cpBody *body) {
    return beltContact(body).count == 1;
}

// Each tile points at the next, and they are laid in either order. The ring has a hairpin in it.
SAMPLED_TEST(squareTilesRoundCornersLoseNothing, 6 * PHASES, 5) {
    const cpVect cells[] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {4, 1}, {3, 1},
                            {2, 1}, {2, 2}, {2, 3}, {1, 3}, {0, 3}, {0, 2}, {0, 1}};
    enum { CELLS = 14 };
    const cpFloat speed = (cpFloat[]){300, 120, 30}[run / 2 % 3];
    const Rig rig = floorRigNew(0);
    for (int k = 0; k < CELLS; k++) {
        const int i = run % 2 ? k : CELLS - 1 - k;
        cpxConveyor *tile = addTile(rig, cpv(-20, 0), cpv(20, 0), speed);
        const cpFloat angle = cpvtoangle(cpvsub(cells[(i + 1) % CELLS], cells[i]));
        EXPECT_OK(cpxConveyorSetPose(tile, (cpxPose){cpvmult(cells[i], FLOOR_WIDTH), angle}));
    }
    const int phase = run / 6;
    cpBody *crates[3];
    for (int i = 0; i < 3; i++) {
        const cpVect offset = {phase * 1.3, phase * 5 - 17};
        crates[i] = addBox(rig, cpvadd(cpvmult(cells[5 * i], FLOOR_WIDTH), offset), 20, 20);
    }
    int laps = 0;
    for (int step = 0; laps < 5; step++) {
        const cpFloat x = cpBodyGetPosition(crates[0]).x;
        runSteps(rig, 1);
        laps +=
            x < 100 && cpBodyGetPosition(crates[0]).x >= 100 && cpBodyGetPosition(crates[0]).y < 20;
        for (int i = 0; i < 3; i++)
            EXPECT(isCarried(crates[i]), "crate %d left in step %d", i, step);
        EXPECT(step * DT * speed < 5 * CELLS * FLOOR_WIDTH, "the crates are held up");
    }
    rigFree(rig);
}

// A game in metres, far from the origin, whose tiles run from centre to centre.
LOOP_TEST(tilesThatShareEndsMakeCornersAtAnyScale, 4) {
    const cpVect cells[] = {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}, {0, 0}};
    const cpFloat size = run % 2 ? 0.4 : 40;
    const cpxPose pose = {{run < 2 ? 0 : OR_FLOATS(1e6, 100), 0.031}, 0.7};
    const cpTransform place = cpTransformRigid(pose.position, pose.angle);
    const Rig rig = floorRigNew(0);
    for (int i = 0; i < 8; i++) {
        const cpVect points[] = {cpvzero, cpvmult(cpvsub(cells[i + 1], cells[i]), size)};
        cpxConveyor *tile = cpxConveyorNewFloor(rig.world, 2, points, size, 25 * size);
        EXPECT_OK(cpxConveyorSetSpeed(tile, 3 * size));
        EXPECT_OK(cpxConveyorSetCentering(tile, cpFalse));
        EXPECT_OK(cpxConveyorSetPose(
            tile, (cpxPose){cpTransformPoint(place, cpvmult(cells[i], size)), pose.angle}));
    }
    const cpBody *crate =
        addBox(rig, cpTransformPoint(place, cpv(0.6 * size, -0.3 * size)), size / 2, size / 2);
    runSteps(rig, 3000);
    const cpVect local = cpvmult(
        cpTransformPoint(cpTransformRigidInverse(place), cpBodyGetPosition(crate)), 1 / size);
    EXPECT_BELOW(fabs(cpvdist(local, cpBBClampVect(cpBBNew(0.5, 0.5, 1.5, 1.5), local)) - 0.8),
                 OR_FLOATS(1e-6, 0.05));
    rigFree(rig);
}

// The side belt stops at the main one's edge or its middle, is the older or the newer, and meets
// one floor or the joint of two. Parcels come down both, and jostle.
SAMPLED_TEST(sideBeltMergesAndLosesNothing, 48, 5) {
    enum { PARCELS = 16 };
    const cpFloat speed = (cpFloat[]){300, 120, 50}[run / 8 % 3], end = run & 1 ? 0 : -20;
    const Rig rig = floorRigNew(0);
    if (run & 2) addTile(rig, cpv(0, -300), cpv(0, end), speed);
    addTile(rig, cpv(-300, 0), cpv(run & 4 ? 0 : 9000, 0), speed);
    if (run & 4) addTile(rig, cpvzero, cpv(9000, 0), speed);
    if (!(run & 2)) addTile(rig, cpv(0, -300), cpv(0, end), speed);
    cpBody *parcels[PARCELS];
    for (int i = 0; i < PARCELS; i++) {
        const cpFloat lane = i * 7 % 31 - 15, start = run / 24 ? -290 + 4 * i : -290;
        parcels[i] = addBox(rig, i % 2 ? cpv(lane, start) : cpv(-290, lane), 20, 20);
        runSteps(rig, (int)(50 / speed / DT));
    }
    runSteps(rig, (int)(900 / speed / DT));
    for (int i = 0; i < PARCELS; i++) {
        const cpVect place = cpBodyGetPosition(parcels[i]);
        EXPECT(place.x > 200 && isCarried(parcels[i]), "parcel %d is at %g, %g", i, place.x,
               place.y);
    }
    rigFree(rig);
}

// Crates and balls, in line or a little out of it, with centring and without.
SAMPLED_TEST(queueAgainstAWallNeitherSinksNorBuckles, 24, 3) {
    enum { QUEUE = 10 };
    const cpFloat speed = (cpFloat[]){300, 100, -100}[run / 8], way = speed > 0 ? 1 : -1;
    const Rig rig = floorRigNew(0);
    EXPECT_OK(cpxConveyorSetCentering(addTile(rig, cpv(-900, 0), cpv(900, 0), speed), run & 1));
    cpBody *ground = cpSpaceGetStaticBody(rig.space), *queue[QUEUE];
    cpxWorldAddShape(rig.world,
                     cpSegmentShapeNew(ground, cpv(10 * way, -90), cpv(10 * way, 90), 10));
    for (int i = 0; i < QUEUE; i++) {
        const cpVect place = {-way * (100 + 47 * i), run & 2 ? 0.3 * (i % 3 - 1) : 0};
        queue[i] = run & 4 ? addBall(rig, place, CRATE / 2) : addCrate(rig, place);
    }
    runSteps(rig, 900);
    double overlap = 0, jitter = 0, stray = 0;
    for (int step = 0; step < 300; step++) {
        runSteps(rig, 1);
        for (int i = 0; i < QUEUE; i++) {
            const cpVect place = cpBodyGetPosition(queue[i]);
            const cpFloat ahead = i ? cpBodyGetPosition(queue[i - 1]).x : way * CRATE / 2;
            overlap = fmax(overlap, CRATE - way * (ahead - place.x));
            jitter = fmax(jitter, cpvlength(cpBodyGetVelocity(queue[i])));
            stray = fmax(stray, fabs(place.y));
        }
    }
    EXPECT_BELOW(overlap, cpSpaceGetCollisionSlop(rig.space) + 0.05);
    EXPECT_BELOW(jitter, 0.01);
    // A crash at full speed, corner first, knocks a crate a little aside.
    EXPECT_BELOW(stray, fabs(speed) > BELT_SPEED ? CRATE / 10 : 1);
    rigFree(rig);
}
