// Objects' ids.
#include "../support/rig.h"

enum { KINDS = 5 };

static void ignoreTimer(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static cpxObject bodyObject(cpBody *body) {
    return (cpxObject){.kind = CPX_OBJECT_BODY, .body = body};
}

/// `isDirect` adds the body and the joint by Chipmunk's own calls.
static void addOneOfEach(Rig rig, bool isDirect, cpxObject objects[KINDS]) {
    cpBody *body = cpBodyNew(1, 1);
    cpConstraint *joint = cpPivotJointNew(cpSpaceGetStaticBody(rig.space), body, cpvzero);
    objects[0] =
        bodyObject(isDirect ? cpSpaceAddBody(rig.space, body) : cpxWorldAddBody(rig.world, body));
    objects[1] =
        (cpxObject){.kind = CPX_OBJECT_SHAPE,
                    .shape = cpxWorldAddShape(rig.world, cpCircleShapeNew(body, 1, cpvzero))};
    objects[2] = (cpxObject){.kind = CPX_OBJECT_CONSTRAINT,
                             .constraint = isDirect ? cpSpaceAddConstraint(rig.space, joint)
                                                    : cpxWorldAddConstraint(rig.world, joint)};
    objects[3] = (cpxObject){.kind = CPX_OBJECT_CONVEYOR,
                             .conveyor = cpxConveyorNew(rig.world, cpv(0, 50), cpv(90, 50), 5)};
    objects[4] = (cpxObject){.kind = CPX_OBJECT_TIMER,
                             .timer = cpxTimerAfter(rig.world, 100, ignoreTimer, NULL)};
}

static void destroyEach(Rig rig, const cpxObject objects[KINDS]) {
    EXPECT_OK(cpxWorldDestroyBody(rig.world, objects[0].body));
    EXPECT_OK(cpxConveyorDestroy(objects[3].conveyor));
    EXPECT_OK(cpxTimerCancel(rig.world, objects[4].timer));
}

static bool isSame(cpxObject a, cpxObject b) {
    return a.kind == b.kind && a.body == b.body && a.shape == b.shape &&
           a.constraint == b.constraint && a.conveyor == b.conveyor && a.timer.id == b.timer.id;
}

TEST(anIdFindsItsObjectWhileThatIsThere) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxObject objects[KINDS];
    uint64_t ids[KINDS];
    addOneOfEach(rig, false, objects);
    runSteps(rig, 2);
    for (int i = 0; i < KINDS; i++) ids[i] = cpxWorldGetObjectId(rig.world, objects[i]);
    destroyEach(rig, objects);
    runSteps(rig, 1);
    for (int i = 0; i < KINDS; i++) {
        ck_assert(cpxWorldGetObjectId(rig.world, objects[i]) == 0);
        ck_assert(cpxWorldFindObject(rig.world, ids[i]).kind == CPX_OBJECT_NONE);
    }
    EXPECT_OK(cpxHistorySeek(rig.history, 2));
    for (int i = 0; i < KINDS; i++) {
        ck_assert(cpxWorldGetObjectId(rig.world, objects[i]) == ids[i]);
        ck_assert(isSame(cpxWorldFindObject(rig.world, ids[i]), objects[i]));
    }
    rigFree(rig);
}

// One world is asked at once, and records. The other is asked late and backwards, and does not.
LOOP_TEST(idsDoNotDependOnWhenTheyAreAskedFor, 2) {
    enum { ROUNDS = 4 };
    const Rig eager = rigNew(MEBIBYTE), lazy = rigNew(0);
    cpxObject asked[ROUNDS][KINDS], unasked[ROUNDS][KINDS];
    uint64_t ids[ROUNDS][KINDS];
    for (int round = 0; round < ROUNDS; round++) {
        addOneOfEach(eager, run, asked[round]);
        addOneOfEach(lazy, run, unasked[round]);
        for (int i = 0; i < KINDS; i++)
            ids[round][i] = cpxWorldGetObjectId(eager.world, asked[round][i]);
        runSteps(eager, round % 2);
        runSteps(lazy, round % 2);
    }
    for (int round = ROUNDS; round-- > 0;) {
        for (int i = KINDS; i-- > 0;) {
            ck_assert(cpxWorldGetObjectId(lazy.world, unasked[round][i]) == ids[round][i]);
            ck_assert(isSame(cpxWorldFindObject(lazy.world, ids[round][i]), unasked[round][i]));
        }
        destroyEach(eager, asked[round]);
        destroyEach(lazy, unasked[round]);
    }
    rigFree(eager);
    rigFree(lazy);
}

TEST(aReplayGivesItsSpawnsTheSameIds) {
    const Rig rig = rigNew(MEBIBYTE);
    uint64_t ids[2][KINDS];
    runSteps(rig, 3);
    for (int pass = 0; pass < 2; pass++) {
        cpxObject objects[KINDS];
        EXPECT_OK(cpxHistorySeek(rig.history, 3));
        addOneOfEach(rig, false, objects);
        runSteps(rig, 2);
        for (int i = 0; i < KINDS; i++) ids[pass][i] = cpxWorldGetObjectId(rig.world, objects[i]);
    }
    ck_assert_mem_eq(ids[0], ids[1], sizeof ids[0]);
    rigFree(rig);
}

TEST(eachEntryGivesANewIdAndSleepDoesNot) {
    const Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    addFloor(rig);
    const cpxObject crate = bodyObject(addCrate(rig, cpv(0, 15)));
    const uint64_t first = cpxWorldGetObjectId(rig.world, crate);
    runSteps(rig, 30);
    ck_assert(cpBodyIsSleeping(crate.body));
    cpBodyActivate(crate.body);
    runSteps(rig, 1);
    ck_assert(cpxWorldGetObjectId(rig.world, crate) == first);
    EXPECT_OK(cpxWorldRemoveBody(rig.world, crate.body));
    ck_assert(cpxWorldGetObjectId(rig.world, crate) == 0);
    ck_assert(cpxWorldAddBody(rig.world, crate.body));
    const uint64_t second = cpxWorldGetObjectId(rig.world, crate);
    ck_assert(second != 0 && second != first);
    ck_assert(cpxWorldFindObject(rig.world, first).kind == CPX_OBJECT_NONE);
    rigFree(rig);
}
