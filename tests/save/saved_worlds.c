// What a save holds, and what a load does to the world that it replaces.
#include "../../chipmunk_ext/src/save/save.h"
#include "../support/allocator.h"
#include "../support/reading.h"
#include "../support/workshop.h"

static void load(cpxWorld *world, cpxBuffer save) {
    EXPECT_OK(cpxWorldLoad(world, save.data, save.size));
}

static void expectToRunAlike(Rig a, Rig b, int steps) {
    for (int i = 0; i <= steps; i++) {
        if (i > 0) runSteps(a, 1), runSteps(b, 1);
        const Reading first = readWorld(a.world, false), second = readWorld(b.world, false);
        const char *difference = readingDifference(&first, &second);
        EXPECT(!difference, "after %d steps they differ in %s", i, difference);
        EXPECT(cpxWorldGetWholeHash(a.world) == cpxWorldGetWholeHash(b.world), "step %d", i);
    }
}

LOOP_TEST(oneOfEverythingGoesOnAlike, 2) {
    Workshop *shop = workshopNew(), *copy = run ? workshopNew() : workshopNewEmpty();
    if (run) runSteps(copy->rig, 30);
    cpxBuffer save = saveOf(shop->rig.world);
    load(copy->rig.world, save);
    expectWorldToBe(copy->rig.world, save);
    ck_assert_int_eq(cpxWorldGetFrame(copy->rig.world), WORKSHOP_FRAME);
    ck_assert_str_eq(copy->state.motto, "onwards");
    ck_assert(cpBodyIsSleeping(copy->state.sleeper));
    ck_assert_ptr_eq(cpBodyGetUserData(copy->state.crate), copy->state.belt);
    ck_assert_ptr_eq(cpxConveyorGetUserData(copy->state.belt), &copy->tags[1]);
    ck_assert_ptr_eq(cpSpaceGetUserData(copy->rig.space), &copy->tags[3]);
    ck_assert_ptr_eq(cpConstraintGetBodyA(copy->state.grip), copy->state.hand);
    expectToRunAlike(shop->rig, copy->rig, 60);

    for (Workshop *each = shop; each; each = each == shop ? copy : NULL) {
        ck_assert(cpxWorldAddBody(each->rig.world, each->state.spare));
        ck_assert(cpxWorldAddShape(each->rig.world, each->state.spareShape));
        cpBodyApplyImpulseAtLocalPoint(each->state.sleeper, cpv(50, 0), cpvzero);
    }
    expectToRunAlike(shop->rig, copy->rig, 60);
    expectExactReplay(copy->rig, 20);
    ck_assert_int_eq(copy->warnings, 0);
    cpxBufferFree(&save);
    workshopFree(shop);
    workshopFree(copy);
}

TEST(aRewoundWorldGivesTheSameBytes) {
    Workshop *shop = workshopNew();
    runSteps(shop->rig, 1);
    cpxBuffer save = saveOf(shop->rig.world);
    EXPECT_OK(cpxWorldDestroyBody(shop->rig.world, shop->state.spare));
    EXPECT_OK(cpxWorldRemoveBody(shop->rig.world, addBall(shop->rig, cpvzero, 1)));
    runSteps(shop->rig, 10);
    EXPECT_OK(cpxHistorySeek(shop->rig.history, WORKSHOP_FRAME + 1));
    expectWorldToBe(shop->rig.world, save);
    cpxBufferFree(&save);
    workshopFree(shop);
}

TEST(removedObjectsGoByTheirContentsAndNotTheirAge) {
    cpxBuffer saves[2];
    for (int way = 0; way < 2; way++) {
        const Rig rig = rigNew(0);
        for (int i = 0; i < 6; i++)
            EXPECT_OK(cpxWorldRemoveBody(rig.world, addCrate(rig, cpv(way ? i : 5 - i, 0))));
        saves[way] = saveOf(rig.world);
        rigFree(rig);
    }
    expectSameSave(saves[0], saves[1]);
    cpxBufferFree(&saves[0]);
    cpxBufferFree(&saves[1]);
}

typedef struct Heard {
    int released[CPX_OBJECT_TIMER + 1], gameOwned, others, separated;
} Heard;

static void noteEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    Heard *heard = data;
    heard->others += event != CPX_OBJECT_RELEASED;
    heard->released[object.kind]++;
    heard->gameOwned += object.isGameOwned;
    if (object.isGameOwned) cpShapeFree(object.shape), cpBodyFree(object.body);
}

static void noteSeparation(cpArbiter *arbiter, cpSpace *space, void *heard) {
    (void)arbiter, (void)space;
    ((Heard *)heard)->separated++;
}

static void ignore(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

TEST(theOldObjectsLeaveQuietlyAndAreReleased) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxBuffer empty = saveOf(rig.world);
    Heard heard = {0};
    cpSpaceAddDefaultCollisionHandler(rig.space)->separateFunc = noteSeparation;
    cpSpaceAddDefaultCollisionHandler(rig.space)->userData = &heard;
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, noteEvent, &heard));
    addFloor(rig);
    cpBody *crate = addCrate(rig, cpv(0, 15)), *hand = cpBodyNewKinematic();
    cpBody *own = cpSpaceAddBody(rig.space, cpBodyNew(1, 1));
    cpSpaceAddShape(rig.space, cpCircleShapeNew(own, 5, cpv(100, 5)));
    ck_assert(cpxWorldAddConstraint(rig.world, cpSimpleMotorNew(hand, crate, 0)));
    ck_assert(cpxConveyorNew(rig.world, cpv(0, 90), cpv(50, 90), 1));
    cpxTimerAfter(rig.world, 9, ignore, NULL);
    runSteps(rig, 10);
    EXPECT_OK(cpxHistoryStartRewind(rig.history, 1));

    heard.separated = 0;
    load(rig.world, empty);
    ck_assert(!cpBodyGetSpace(crate) && !cpBodyGetSpace(own));
    cpBodyFree(hand);
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 0);
    ck_assert_int_eq(cpxHistoryGetLastFrame(rig.history), -1);
    runSteps(rig, 1);
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 1);
    const Heard expected = {{0, 2, 3, 1, 1, 1}, 2, 0, 0};
    ck_assert(memcmp(&heard, &expected, sizeof heard) == 0);
    cpxBufferFree(&empty);
    rigFree(rig);
}

TEST(loadsInARowDoNotPileUp) {
    Workshop *shop = workshopNew(), *empty = workshopNewEmpty();
    cpxBuffer save = saveOf(shop->rig.world), nothing = saveOf(empty->rig.world);
    Heard heard = {0};
    EXPECT_OK(cpxWorldSetObjectFunc(shop->rig.world, noteEvent, &heard));
    for (int i = 0; i < 10; i++) load(shop->rig.world, i % 2 ? save : nothing);
    ck_assert_int_eq(heard.released[CPX_OBJECT_CONVEYOR], 2 * 5);
    cpxBufferFree(&save);
    cpxBufferFree(&nothing);
    workshopFree(shop);
    workshopFree(empty);
}

/// An update function's pace is what belts and moves go by.
static void runSlowly(cpxWorld *world, void *data) {
    (void)data;
    cpxSpaceStep(cpxWorldGetSpace(world), (cpFloat)(DT / 3));
}

TEST(thePaceOfAnUpdateFunctionIsSaved) {
    Workshop *shop = workshopNew(), *copy = workshopNewEmpty();
    EXPECT_OK(cpxWorldSetUpdateFunc(shop->rig.world, runSlowly, NULL));
    EXPECT_OK(cpxWorldSetUpdateFunc(copy->rig.world, runSlowly, NULL));
    runSteps(shop->rig, 7);
    EXPECT_OK(cpxWorldMoveBody(shop->rig.world, shop->state.lift, (cpxPose){{1, 2}, 0}));
    EXPECT_OK(cpxConveyorTeleport(shop->state.floor, (cpxPose){{3, 0}, 0.1F}));
    EXPECT_OK(cpxConveyorSetUserData(shop->state.belt, &shop->tags[0]));
    cpxBuffer save = saveOf(shop->rig.world);
    load(copy->rig.world, save);
    expectToRunAlike(shop->rig, copy->rig, 20);
    cpxBufferFree(&save);
    save = saveOf(shop->rig.world);
    expectWorldToBe(copy->rig.world, save);
    cpxBufferFree(&save);
    workshopFree(shop);
    workshopFree(copy);
}

TEST(aLenientLoadNeedsNoneOfTheGame) {
    Workshop *shop = workshopNew();
    cpxBuffer save = saveOf(shop->rig.world);
    const Rig rig = rigNew(0);
    EXPECT_REFUSAL(cpxWorldLoad(rig.world, save.data, save.size), CPX_ERROR_STATE, "\"chime\"");
    EXPECT_OK(cpxReadSave(rig.world, (cpxSlice){save.data, save.size}, CPX_LOAD_LENIENT, "open"));
    ck_assert_ptr_null(cpSpaceGetUserData(rig.space));
    runSteps(rig, 60);
    const cpxObject crate = {CPX_OBJECT_BODY, .body = shop->state.crate};
    const cpBody *copy =
        cpxWorldFindObject(rig.world, cpxWorldGetObjectId(shop->rig.world, crate)).body;
    ck_assert(cpBodyGetPosition(copy).x > cpBodyGetPosition(crate.body).x + 30);
    cpxBufferFree(&save);
    rigFree(rig);
    workshopFree(shop);
}

TEST(aLoadThatRunsOutOfMemoryChangesNothing) {
    Workshop *shop = workshopNew(), *twin = workshopNew();
    cpxBuffer save = saveOf(shop->rig.world);
    runSteps(shop->rig, 5), runSteps(twin->rig, 5);
    long after = 0;
    for (;; after++) {
        failAllocations(after, 1000000);
        const cpxStatus status = cpxWorldLoad(shop->rig.world, save.data, save.size);
        failAllocations(0, 0);
        if (status == CPX_OK) break;
        ck_assert_int_eq(status, CPX_ERROR_MEMORY);
        expectToRunAlike(shop->rig, twin->rig, after % 8 == 0);
        ck_assert_int_eq(cpxHistoryGetFirstFrame(shop->rig.history), 1);
    }
    ck_assert_int_gt(after, 50);
    load(twin->rig.world, save);
    expectToRunAlike(shop->rig, twin->rig, 20);
    cpxBufferFree(&save);
    workshopFree(shop);
    workshopFree(twin);
}

TEST(aSaveThatRunsOutOfMemorySaysSo) {
    Workshop *shop = workshopNew();
    cpxBuffer save = {NULL, 0};
    for (long after = 0;; after++) {
        failAllocations(after, 1);
        const long before = allocationCount();
        const cpxStatus status = cpxWorldSave(shop->rig.world, &save);
        const bool hasFailed = allocationCount() - before > after;
        failAllocations(0, 0);
        ck_assert_int_eq(status, hasFailed ? CPX_ERROR_MEMORY : CPX_OK);
        if (!hasFailed) break;
        ck_assert_ptr_null(save.data);
    }
    expectWorldToBe(shop->rig.world, save);
    cpxBufferFree(&save);
    workshopFree(shop);
}
