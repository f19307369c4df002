// Objects that the library cannot take, and ones that arrive or leave without its knowledge.
#include "../support/allocator.h"
#include "../support/yard.h"

#include "../../chipmunk_ext/src/track/internal.h"

/// A working shape and joint whose classes are copies of Chipmunk's, and so not its own.
typedef struct Oddities {
    cpShapeClass shapeClass;
    cpConstraintClass jointClass;
    cpShape *shape;
    cpConstraint *joint;
} Oddities;

static void makeOddities(Oddities *odd, cpBody *a, cpBody *b) {
    odd->shape = cpCircleShapeNew(a, 1, cpvzero);
    odd->joint = cpSimpleMotorNew(a, b, 0);
    odd->shapeClass = *odd->shape->klass;
    odd->jointClass = *odd->joint->klass;
    odd->shape->klass = &odd->shapeClass;
    odd->joint->klass = &odd->jointClass;
}

static void addOddity(cpSpace *space, const Oddities *odd, bool isShape) {
    if (isShape) cpSpaceAddShape(space, odd->shape);
    if (!isShape) cpSpaceAddConstraint(space, odd->joint);
}

static void freeOddities(cpSpace *space, const Oddities *odd) {
    if (cpShapeGetSpace(odd->shape)) cpSpaceRemoveShape(space, odd->shape);
    if (cpConstraintGetSpace(odd->joint)) cpSpaceRemoveConstraint(space, odd->joint);
    cpShapeFree(odd->shape);
    cpConstraintFree(odd->joint);
}

LOOP_TEST(aSpaceWithACustomClassIsRefusedAndLeftWorking, 2) {
    cpSpace *space = cpSpaceNew();
    cpBody *body = cpSpaceAddBody(space, cpBodyNew(1, 1));
    Oddities odd;
    makeOddities(&odd, body, cpSpaceGetStaticBody(space));
    addOddity(space, &odd, run);
    REFUSED(!cpxWorldNew(space, DT), "custom class");
    cpSpaceStep(space, DT);
    const cpShape *found = cpSpacePointQueryNearest(space, cpvzero, 0, CP_SHAPE_FILTER_ALL, NULL);
    ck_assert_ptr_eq(found, run ? odd.shape : NULL);
    freeOddities(space, &odd);
    cpxWorld *world = cpxWorldNew(space, DT);
    EXPECT_OK(cpxWorldStep(world));
    cpxWorldFree(world);
    cpSpaceFree(space);
    cpBodyFree(body);
}

LOOP_TEST(aCustomClassLeavesAGapInTheHistory, 2) {
    Yard yard;
    Oddities odd;
    yardInit(&yard);
    const Rig rig = yard.rig;
    makeOddities(&odd, yard.bob, cpSpaceGetStaticBody(rig.space));
    REFUSED(!cpxWorldAddShape(rig.world, odd.shape), "custom class");
    REFUSED(!cpxWorldAddConstraint(rig.world, odd.joint), "custom class");
    addOddity(rig.space, &odd, run);
    REFUSED(cpxWorldStep(rig.world) == CPX_ERROR_UNSUPPORTED, "custom class");
    REFUSED(!cpxSnapshotNew(rig.world), "custom class");
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), YARD_FRAME + 1);
    freeOddities(rig.space, &odd);
    runSteps(rig, 1);
    EXPECT_OK(cpxHistorySeek(rig.history, YARD_FRAME + 1));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), YARD_FRAME);
    expectExactReplay(rig, 5);
    rigFree(rig);
}

TEST(nothingCanBeAttachedToADestroyedBody) {
    Yard yard;
    yardInit(&yard);
    cpShape *shape = cpCircleShapeNew(yard.crate, 1, cpvzero);
    cpConstraint *joint = cpSimpleMotorNew(yard.bob, yard.crate, 0);
    EXPECT_OK(cpxWorldDestroyBody(yard.rig.world, yard.crate));
    REFUSED(!cpxWorldAddShape(yard.rig.world, shape), "has been destroyed");
    REFUSED(!cpxWorldAddConstraint(yard.rig.world, joint), "has been destroyed");
    cpShapeFree(shape);
    cpConstraintFree(joint);
    rigFree(yard.rig);
}

TEST(verifyRefusesOnceAnObjectHasLeftUnannounced) {
    Yard yard;
    yardInit(&yard);
    cpSpaceRemoveConstraint(yard.rig.space, yard.rod);
    cpConstraintFree(yard.rod);
    REFUSED(cpxHistoryVerify(yard.rig.history, 5, NULL) == CPX_ERROR_RANGE, "cpSpaceRemove");
    ck_assert_int_eq(cpxWorldGetFrame(yard.rig.world), YARD_FRAME);
    expectExactReplay(yard.rig, 5);
    rigFree(yard.rig);
}

TEST(shapeIdsMayComeRoundToThoseInUse) {
    const Rig rig = rigNew(MEBIBYTE);
    addFloor(rig);
    rig.space->shapeIDCounter = UINT32_MAX - 1;
    cpBody *top = NULL;
    for (int i = 0; i < 4; i++) top = addCrate(rig, cpv(0, 20 + 35 * i));
    expectExactReplay(rig, 60);
    ck_assert_double_eq_tol(cpBodyGetPosition(top).y, 3.5 * CRATE, 2);
    rigFree(rig);
}

/// No call can report that it had no memory to note these, so the next step does.
LOOP_TEST(aCrowdAddedDirectlyWithoutMemoryIsFoundLater, 2) {
    enum { COUNT = 40 };
    const Rig rig = rigNew(run ? MEBIBYTE : 0);
    cpBody *bodies[COUNT];
    cpShape *shapes[COUNT];
    addFloor(rig);
    runSteps(rig, 1);
    failAllocations(0, 1000000);
    for (int i = 0; i < COUNT; i++) {
        bodies[i] = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
        cpBodySetPosition(bodies[i], cpv(30 * i, 20));
        shapes[i] = cpSpaceAddShape(rig.space, cpCircleShapeNew(bodies[i], 10, cpvzero));
    }
    REFUSED(cpxWorldStep(rig.world) == CPX_ERROR_MEMORY, "out of memory");
    failAllocations(0, 0);
    runSteps(rig, 60);
    for (int i = 0; i < COUNT; i++) ck_assert_double_eq_tol(cpBodyGetPosition(bodies[i]).y, 10, 1);
    rigFree(rig);
    for (int i = 0; i < COUNT; i++) {
        cpShapeFree(shapes[i]);
        cpBodyFree(bodies[i]);
    }
}
