// Reading past poses while bodies come, sleep, wake and go, and what that may cost.
#include "../support/rig.h"

enum { BODIES = 24, FRAMES = 900 };

typedef struct Diary {
    Rig rig;
    cpBody *bodies[BODIES];
    cpVect positions[FRAMES + 1][BODIES];
    bool wasIn[FRAMES + 1][BODIES];
    int asleep;
} Diary;

static void note(Diary *diary) {
    const cpxFrame frame = cpxWorldGetFrame(diary->rig.world);
    for (int i = 0; i < BODIES; i++) {
        diary->positions[frame][i] = cpBodyGetPosition(diary->bodies[i]);
        diary->wasIn[frame][i] = cpBodyGetSpace(diary->bodies[i]) != NULL;
        diary->asleep += cpBodyIsSleeping(diary->bodies[i]);
    }
}

static void disturb(Diary *diary, uint64_t *seed) {
    cpBody *body = diary->bodies[randomBelow(seed, BODIES)];
    if (!cpBodyGetSpace(body)) {
        cpxWorldAddBody(diary->rig.world, body);
    } else if (randomBelow(seed, 4)) {
        cpBodySetPosition(body, cpv(randomBetween(seed, -99, 99), 5));
    } else {
        EXPECT_OK(cpxWorldRemoveBody(diary->rig.world, body));
    }
}

static void expectFrame(Diary *diary, cpxFrame frame) {
    for (int i = 0; i < BODIES; i++) {
        cpxPose pose;
        const cpxStatus status =
            cpxHistoryGetPose(diary->rig.history, diary->bodies[i], frame, &pose);
        EXPECT(diary->wasIn[frame][i]
                   ? status == CPX_OK && cpvdist(pose.position, diary->positions[frame][i]) <= 0.05
                   : status == CPX_ERROR_RANGE,
               "body %d at frame %d", i, (int)frame);
    }
}

LOOP_TEST(everyPoseReadsBackThroughSeeksAndDroppedFrames, 6) {
    static Diary diary;
    const size_t budget = run % 2 ? MEBIBYTE : MEBIBYTE / 24;
    const Rig rig = rigNew(budget);
    uint64_t seed = (uint64_t)run;
    diary = (Diary){.rig = rig};
    cpxHistorySetExactFrames(rig.history, 20);
    cpSpaceSetGravity(rig.space, cpvzero);
    cpSpaceSetIdleSpeedThreshold(rig.space, 1);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    for (int i = 0; i < BODIES; i++) diary.bodies[i] = cpxWorldAddBody(rig.world, cpBodyNew(1, 1));
    while (cpxWorldGetFrame(rig.world) < FRAMES) {
        disturb(&diary, &seed);
        const bool recordsAgain = !randomBelow(&seed, 5);
        EXPECT_OK(recordsAgain ? cpxHistoryRecord(rig.history) : cpxWorldStep(rig.world));
        note(&diary);
        for (int read = 0; read < 2; read++) {
            const cpxFrame first = cpxHistoryGetFirstFrame(rig.history);
            const int count = (int)(cpxHistoryGetLastFrame(rig.history) - first + 1);
            const int back = randomBelow(&seed, count < 9 ? count : 9);
            if (read && !randomBelow(&seed, 10))
                EXPECT_OK(cpxHistorySeek(rig.history, first + count - 1 - back));
            expectFrame(&diary, read ? first + count - 1 - randomBelow(&seed, count < 4 ? count : 4)
                                     : first + randomBelow(&seed, count));
            EXPECT(cpxHistoryGetBytes(rig.history) <= budget, "the budget was overrun");
        }
    }
    ck_assert(diary.asleep > FRAMES && (run % 2 || cpxHistoryGetFirstFrame(rig.history) > 100));
    rigFree(rig);
}

TEST(aFrameReadsTheSameOnceItIsCompact) {
    const Rig rig = rigNew(MEBIBYTE / 16);
    const cpBody *body = addBall(rig, cpvzero, 10);
    cpxPose exact, compact;
    cpxHistorySetExactFrames(rig.history, 5);
    runSteps(rig, 10);
    EXPECT_OK(cpxHistoryGetPose(rig.history, body, 9, &exact));
    runSteps(rig, 50);
    EXPECT_OK(cpxHistoryGetPose(rig.history, body, 9, &compact));
    ck_assert_double_eq_tol(compact.position.y, exact.position.y, 0.05);
    rigFree(rig);
}

TEST(readingACrowdedPastKeepsAFullHistoryInItsBudget) {
    enum { CROWD = 60 };
    static cpBody *crowd[CROWD];
    static char memory[2000];
    const Rig rig = rigNew(MEBIBYTE);
    cpxPose pose;
    cpxHistorySetExactFrames(rig.history, 1);
    EXPECT_OK(cpxWorldAddState(rig.world, memory, sizeof memory));
    for (int frame = 1; frame < 110 || cpxHistoryGetFirstFrame(rig.history) == 1; frame++) {
        for (int i = 0; i < CROWD; i++) {
            if (frame == 100) crowd[i] = addBall(rig, cpv(0.1 * i, 0), 10);
            if (frame == 101) EXPECT_OK(cpxWorldRemoveBody(rig.world, crowd[i]));
        }
        if (frame < 50 || frame > 105) memset(memory, frame, sizeof memory);
        runSteps(rig, 1);
    }
    EXPECT_OK(cpxHistoryGetPose(rig.history, crowd[0], 100, &pose));
    ck_assert_uint_le(cpxHistoryGetBytes(rig.history), MEBIBYTE);
    rigFree(rig);
}

TEST(aNewHistoryDoesNotFollowAnOldOnesMarks) {
    Rig rig = rigNew(MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 9);
    cpBody *body = addBall(rig, cpvzero, 5);
    cpxPose pose;
    runSteps(rig, 5);
    EXPECT_OK(cpxHistoryGetPose(rig.history, body, 3, &pose));
    cpBodySleep(body);
    runSteps(rig, 1);
    cpxHistoryFree(rig.history);
    rig.history = cpxHistoryNew(rig.world, MEBIBYTE);
    addBall(rig, cpv(99, 0), 5);
    runSteps(rig, 5);
    EXPECT_OK(cpxHistoryGetPose(rig.history, body, 8, &pose));
    ck_assert(cpveql(pose.position, cpBodyGetPosition(body)));
    rigFree(rig);
}

LOOP_TEST(noCallTakesAFullHistoryPastItsBudget, 8) {
    const size_t budget = (size_t)16384 << run % 4 * 2;
    const Rig rig = rigNew(budget);
    cpBody *bodies[400] = {NULL};
    cpxPose pose;
    addFloor(rig);
    cpxHistorySetAutoRegister(rig.history, run < 4);
    const int count = (int)(budget / 2700);
    for (int i = 0; i < count; i++) bodies[i] = addBall(rig, cpv(11 * i - 3000, 5 + i % 7), 5);
    for (int round = 0; round < 8; round++) {
        runSteps(rig, 40);
        for (int i = 1; round == 6 && i < count; i++) cpxWorldRemoveBody(rig.world, bodies[i]);
        for (int call = 0; call < 5; call++) {
            const cpxFrame first = cpxHistoryGetFirstFrame(rig.history),
                           last = cpxHistoryGetLastFrame(rig.history);
            if (call == 0) EXPECT_OK(cpxHistoryRecord(rig.history));
            if (call == 1) EXPECT_OK(cpxHistoryGetPose(rig.history, bodies[0], first, &pose));
            if (call == 2) (void)cpxHistoryVerify(rig.history, 1, NULL);
            if (call >= 3) EXPECT_OK(cpxHistorySeek(rig.history, call == 3 ? first : last));
            EXPECT(cpxHistoryGetBytes(rig.history) <= budget, "call %d of round %d", call, round);
            EXPECT(call == 0 || cpxHistoryGetFirstFrame(rig.history) == first,
                   "call %d of round %d dropped frames", call, round);
        }
    }
    rigFree(rig);
}
