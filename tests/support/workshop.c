#include "workshop.h"

#include "game_joints.h"

#include <stdio.h>
#include <stdlib.h>

enum { CARGO = 0x43524154 }; ///< A collision type too large to be user data.

static void chime(cpxWorld *world, cpxTimer timer, void *tag) {
    (void)timer, (void)tag;
    Workshop *shop = cpSpaceAddDefaultCollisionHandler(cpxWorldGetSpace(world))->userData;
    shop->state.chimes += 1 + cpxWorldRandom(world) % 3;
}

static void drift(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    cpBodyUpdateVelocity(body, cpvmult(gravity, 0.25F), damping, dt);
}

static cpBool touch(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    Workshop *shop = data;
    cpArbiterSetUserData(arbiter, &shop->tags[shop->state.touches++ % 4]);
    return cpTrue;
}

static void hear(cpxWorld *world, const char *message, void *data) {
    (void)world;
    Workshop *shop = data;
    shop->warnings++;
    (void)snprintf(shop->warning, sizeof shop->warning, "%s", message);
}

void workshopDescribe(cpxArchive *archive, void *data) {
    Workshop *shop = data;
    shop->state.chimes = cpxArchiveInt(archive, "chimes", shop->state.chimes);
    shop->state.touches = cpxArchiveInt(archive, "touches", shop->state.touches) & INT32_MAX;
    shop->state.heat = cpxArchiveFloat(archive, "heat", shop->state.heat);
    cpxArchiveBytes(archive, "motto", shop->state.motto, sizeof shop->state.motto);
    cpBody **const bodies[] = {&shop->state.crate, &shop->state.sleeper, &shop->state.lift,
                               &shop->state.spare, &shop->state.hand};
    for (int i = 0; i < 5; i++) *bodies[i] = cpxArchiveBody(archive, "body", *bodies[i]);
    shop->state.spareShape = cpxArchiveShape(archive, "spare shape", shop->state.spareShape);
    shop->state.grip = cpxArchiveConstraint(archive, "grip", shop->state.grip);
    shop->state.belt = cpxArchiveConveyor(archive, "belt", shop->state.belt);
    shop->state.floor = cpxArchiveConveyor(archive, "floor", shop->state.floor);
    shop->state.clock = cpxArchiveTimer(archive, "clock", shop->state.clock);
    cpxArchiveAddress(archive, "tags", shop->tags, sizeof shop->tags);
}

Workshop *workshopNewEmpty(void) {
    Workshop *shop = calloc(1, sizeof *shop);
    EXPECT(shop, "out of memory");
    shop->rig = rigNew(8 * MEBIBYTE);
    cpxWorld *world = shop->rig.world;
    cpSpaceAddDefaultCollisionHandler(shop->rig.space)->userData = shop;
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(shop->rig.space, CARGO, 0);
    handler->beginFunc = touch;
    handler->userData = shop;
    EXPECT_OK(cpxWorldAddState(world, &shop->state, sizeof shop->state));
    EXPECT_OK(cpxWorldNameFuncAs(world, "chime", (cpxAnyFunc)chime, CPX_ROLE_TIMER));
    EXPECT_OK(cpxWorldNameFuncAs(world, "drift", (cpxAnyFunc)drift, CPX_ROLE_VELOCITY));
    EXPECT_OK(cpxWorldSetArchiveFunc(world, workshopDescribe, shop));
    EXPECT_OK(cpxWorldSetWarningFunc(world, hear, shop));
    return shop;
}

static void addChain(Workshop *shop) {
    cpBody *above = cpSpaceGetStaticBody(shop->rig.space);
    for (JointType type = PIN; type < JOINT_TYPES; type++) {
        cpBody *link = addBall(shop->rig, cpv(20 * (int)type, 400 - 30 * (int)type), 8);
        cpShapeSetFilter(shapeOf(link), cpShapeFilterNew((cpGroup)shop->state.crate, 1, 1));
        EXPECT(cpxWorldAddConstraint(shop->rig.world, newJoint(type, above, link)), "%s",
               cpxGetError());
        above = link;
    }
    cpBodySetVelocityUpdateFunc(above, drift);
    cpBodySetUserData(above, shop->rig.world);
    shop->state.hand = shop->ownHand = cpBodyNewKinematic();
    cpBodySetPosition(shop->ownHand, cpv(200, 150));
    shop->state.grip =
        cpxWorldAddConstraint(shop->rig.world, newJoint(SPRING, shop->ownHand, above));
}

static void addBelts(Workshop *shop) {
    cpxWorld *world = shop->rig.world;
    const cpVect slope[] = {{400, 50}, {500, 50}, {600, 70}};
    shop->state.belt = cpxConveyorNewPath(world, 3, slope, 6);
    EXPECT_OK(cpxConveyorSetSpeed(shop->state.belt, 60));
    EXPECT_OK(cpxConveyorSetSegmentLength(shop->state.belt, 60));
    EXPECT_OK(cpxConveyorSetCleats(shop->state.belt, 2, 10, 2));
    EXPECT_OK(cpxConveyorSetUserData(shop->state.belt, &shop->tags[1]));
    shop->state.crate = addCrate(shop->rig, cpv(440, 75));
    cpShapeSetCollisionType(shapeOf(shop->state.crate), CARGO);
    cpBodySetUserData(shop->state.crate, shop->state.belt);
    const cpVect bend[] = {{-600, 20}, {-500, 20}, {-500, 120}};
    shop->state.floor = cpxConveyorNewFloor(world, 3, bend, 60, 500);
    EXPECT_OK(cpxConveyorSetSpeed(shop->state.floor, 40));
    addBall(shop->rig, cpv(-580, 10), 10);
}

static void addOddments(Workshop *shop) {
    const Rig rig = shop->rig;
    cpSpaceSetSleepTimeThreshold(rig.space, 0.2F);
    cpSpaceSetUserData(rig.space, &shop->tags[3]);
    shop->state.sleeper = addCrate(rig, cpv(-300, 15));
    cpBodySetUserData(addCrate(rig, cpv(-300, 45)), (void *)7);
    shop->state.lift = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
    cpShape *deck = cpSegmentShapeNew(shop->state.lift, cpv(-220, 40), cpv(-140, 40), 3);
    cpSegmentShapeSetNeighbors(deck, cpv(-240, 40), cpv(-120, 40));
    cpShapeSetUserData(cpxWorldAddShape(rig.world, deck), rig.space);
    cpBody *nut = cpxWorldAddBody(rig.world, cpBodyNew(0, 0));
    cpVect corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = cpvadd(cpv(3, 0), cpvmult(cpvforangle(CP_PI * i / 4), 12));
    cpShapeSetDensity(cpxWorldAddShape(rig.world, cpPolyShapeNewRaw(nut, 8, corners, 1)), 0.01F);
    cpBodySetPosition(nut, cpv(-180, 60));
    shop->state.spare = addBall(rig, cpv(900, 50), 5);
    shop->state.spareShape = shapeOf(shop->state.spare);
    EXPECT_OK(cpxWorldRemoveBody(rig.world, shop->state.spare));
    EXPECT_OK(cpxWorldRemoveBody(rig.world, addCrate(rig, cpv(950, 50))));
}

Workshop *workshopNew(void) {
    Workshop *shop = workshopNewEmpty();
    cpxWorld *world = shop->rig.world;
    addFloor(shop->rig);
    addBelts(shop);
    addChain(shop);
    addOddments(shop);
    shop->state.heat = 36.6;
    memcpy(shop->state.motto, "onwards", 8);
    shop->state.clock = cpxTimerEvery(world, 0.1, chime, &shop->tags[2]);
    cpxTimerAfter(world, 1, chime, NULL);
    cpxTimerNew(world, 2, chime, shop->state.crate);
    runSteps(shop->rig, WORKSHOP_FRAME);
    EXPECT_OK(cpxWorldMoveBody(world, shop->state.lift, (cpxPose){{0, 1}, 0}));
    EXPECT(cpBodyIsSleeping(shop->state.sleeper) && shop->state.touches, "the workshop is idle");
    return shop;
}

void workshopFree(Workshop *shop) {
    rigFree(shop->rig);
    cpBodyFree(shop->ownHand);
    free(shop);
}

void nudgeBody(cpBody *body, void *unused) {
    (void)unused;
    cpBodySetTorque(body, 0);
}

cpxBuffer saveOf(cpxWorld *world) {
    cpxBuffer save = {NULL, 0};
    EXPECT_OK(cpxWorldSave(world, &save));
    return save;
}

void expectSameSave(cpxBuffer a, cpxBuffer b) {
    if (a.size == b.size && memcmp(a.data, b.data, a.size) == 0) return;
    EXPECT_OK(cpxSaveCompare(a.data, a.size, b.data, b.size));
    ck_abort_msg("the saves compare as equal, but their bytes differ");
}

void expectWorldToBe(cpxWorld *world, cpxBuffer expected) {
    cpxBuffer save = saveOf(world);
    expectSameSave(expected, save);
    cpxBufferFree(&save);
}
