// A random game in which half of everything is immune, and time goes every way.
#include "../support/allocator.h"
#include "../support/rig.h"

enum { IMMUNE = 8, REWOUND = 10 };

typedef struct Play {
    Rig rig;
    int seed;
    struct {
        uint64_t random;
        cpBody *bodies[IMMUNE];
        int touching; ///< Pairs with an immune shape that have begun and not separated.
    } immune;
    struct {
        uint64_t random;
        cpBody *bodies[REWOUND];
        cpxConveyor *belt;
    } rewound;
} Play;

static cpBody *spawn(cpxWorld *world, uint64_t *random, cpCollisionType type) {
    cpBody *body = cpxWorldAddBody(world, cpBodyNew(1, 100));
    const cpFloat x = (cpFloat)randomBetween(random, -90, 90);
    cpBodySetPosition(body, cpv(x, (cpFloat)randomBetween(random, 12, 70)));
    for (int i = randomBelow(random, 2); i < 2; i++) {
        cpVect corners[9];
        const int count = 3 + randomBelow(random, 7);
        for (int k = 0; k < count; k++)
            corners[k] = cpvmult(cpvforangle((cpFloat)(6.28 * k / count)), 11);
        cpShape *shape = cpxWorldAddShape(
            world, randomBelow(random, 3)
                       ? cpPolyShapeNew(body, count, corners, cpTransformIdentity, 0)
                       : cpCircleShapeNew(body, 8, cpv((cpFloat)i, 0)));
        cpShapeSetFriction(shape, 0.8);
        cpShapeSetCollisionType(shape, type);
        if (!randomBelow(random, 3)) cpShapeSetMass(shape, 2);
    }
    EXPECT_OK(cpxWorldSetTrail(world, body, 70));
    return body;
}

static void dropJoint(cpBody *body, cpConstraint *joint, void *world) {
    (void)body;
    EXPECT_OK(cpxWorldDestroyConstraint(world, joint));
}

static void edit(cpxWorld *world, uint64_t *random, cpBody **slot, cpCollisionType type) {
    const int choice = randomBelow(random, 40);
    cpBody *body = *slot;
    if (!body) {
        *slot = spawn(world, random, type);
    } else if (choice == 0) {
        EXPECT_OK(cpxWorldDestroyBody(world, body));
        *slot = NULL;
    } else if (choice == 1) {
        cpBodySetVelocity(body, cpv((cpFloat)randomBetween(random, -90, 90), 150));
    } else if (choice == 2) {
        cpBodyEachConstraint(body, dropJoint, world);
    } else if (choice == 3) {
        EXPECT_OK(cpxWorldRecallBody(world, body, 1, (cpFloat)(9000 * randomBelow(random, 2))));
    } else if (choice == 4) {
        EXPECT_OK(cpxWorldSetBodyTimeScale(world, body, randomBelow(random, 3) / 2.0));
    }
}

static void playImmune(cpxWorld *world, void *data) {
    Play *play = data;
    uint64_t *random = &play->immune.random;
    cpBody **slot = &play->immune.bodies[randomBelow(random, IMMUNE)];
    edit(world, random, slot, 1);
    if (!*slot || randomBelow(random, 12)) return;
    cpBody *other = randomBelow(random, 2) ? play->rewound.bodies[randomBelow(random, REWOUND)]
                                           : play->immune.bodies[randomBelow(random, IMMUNE)];
    if (!other || other == *slot) return;
    cpxWorldAddConstraint(world, randomBelow(random, 2)
                                     ? cpPinJointNew(other, *slot, cpv(1, 0), cpvzero)
                                     : cpSlideJointNew(*slot, other, cpvzero, cpvzero, 0, 150));
}

static void playRewound(cpxWorld *world, void *data) {
    Play *play = data;
    uint64_t *random = &play->rewound.random;
    edit(world, random, &play->rewound.bodies[randomBelow(random, REWOUND)], 0);
    if (randomBelow(random, 30)) return;
    EXPECT_OK(
        cpxConveyorSetSpeed(play->rewound.belt, (cpFloat)(30 * (randomBelow(random, 3) - 1))));
    EXPECT_OK(cpxConveyorSetCleats(play->rewound.belt, 3 * randomBelow(random, 2), 6, 2));
}

static int countsAs(const cpArbiter *arbiter) {
    CP_ARBITER_GET_SHAPES(arbiter, a, b);
    return cpShapeGetCollisionType(a) || cpShapeGetCollisionType(b);
}

static cpBool begin(cpArbiter *arbiter, cpSpace *space, void *play) {
    (void)space;
    ((Play *)play)->immune.touching += countsAs(arbiter);
    return cpTrue;
}

static void separate(cpArbiter *arbiter, cpSpace *space, void *play) {
    (void)space;
    ((Play *)play)->immune.touching -= countsAs(arbiter);
}

static void describeNothing(cpxArchive *archive, void *data) {
    (void)archive, (void)data;
}

static void start(Play *play, int seed) {
    *play = (Play){rigNew(4 * MEBIBYTE), seed, .immune.random = (uint64_t)seed,
                   .rewound.random = ~(uint64_t)seed};
    cpxWorld *world = play->rig.world;
    addFloor(play->rig);
    cpSpaceSetSleepTimeThreshold(play->rig.space, 0.1);
    cpSpaceSetIdleSpeedThreshold(play->rig.space, 30);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(play->rig.space);
    handler->beginFunc = begin;
    handler->separateFunc = separate;
    handler->userData = play;
    play->rewound.belt = cpxConveyorNew(world, cpv(20, 8), cpv(120, 8), 4);
    EXPECT_OK(cpxWorldAddImmuneState(world, &play->immune, sizeof play->immune));
    EXPECT_OK(cpxWorldAddState(world, &play->rewound, sizeof play->rewound));
    EXPECT_OK(cpxWorldSetImmuneFunc(world, playImmune, play));
    EXPECT_OK(cpxWorldSetPreStepFunc(world, playRewound, play));
    EXPECT_OK(cpxWorldSetArchiveFunc(world, describeNothing, NULL));
    EXPECT_OK(cpxWorldSetWarningFunc(world, NULL, NULL));
    if (seed % 2) EXPECT_OK(cpxHistorySetExactFrames(play->rig.history, 20));
    runSteps(play->rig, 30);
}

static void noteJoint(cpBody *body, cpConstraint *joint, void *isJoined) {
    (void)body, (void)joint;
    *(bool *)isJoined = true;
}

/// Zero if its trail is empty.
static cpVect trailEndOf(const Play *play, const cpBody *body) {
    cpxPose pose = {cpvzero, 0};
    ck_assert_int_ne(cpxWorldGetTrailPose(play->rig.world, body, 0, &pose), CPX_ERROR_STATE);
    return pose.position;
}

static void expectASeekToLeaveThem(Play *play, cpxFrame frame) {
    cpVect positions[IMMUNE], trailEnds[IMMUNE];
    bool isJoined[IMMUNE] = {false};
    for (int i = 0; i < IMMUNE; i++) {
        if (!play->immune.bodies[i]) continue;
        positions[i] = cpBodyGetPosition(play->immune.bodies[i]);
        trailEnds[i] = trailEndOf(play, play->immune.bodies[i]);
        cpBodyEachConstraint(play->immune.bodies[i], noteJoint, &isJoined[i]);
    }
    EXPECT_OK(cpxHistorySeek(play->rig.history, frame));
    for (int i = 0; i < IMMUNE; i++) {
        const cpBody *body = play->immune.bodies[i];
        EXPECT(!body || (cpBodyGetSpace(body) && cpveql(trailEndOf(play, body), trailEnds[i]) &&
                         (isJoined[i] || cpveql(cpBodyGetPosition(body), positions[i]))),
               "seed %d: a seek moved body %d", play->seed, i);
    }
}

static void expectRestAsRecorded(const Play *play) {
    for (int i = 0; i < REWOUND; i++) {
        const cpBody *body = play->rewound.bodies[i];
        cpxPose pose;
        if (!body) continue;
        EXPECT_OK(
            cpxHistoryGetPose(play->rig.history, body, cpxWorldGetFrame(play->rig.world), &pose));
        EXPECT(cpveql(pose.position, cpBodyGetPosition(body)) && cpBodyGetMass(body) < 9,
               "seed %d: winding changed body %d", play->seed, i);
    }
}

static void takeTurn(Play *play, uint64_t *random) {
    const Rig rig = play->rig;
    const cpxFrame now = cpxWorldGetFrame(rig.world), first = cpxHistoryGetFirstFrame(rig.history);
    const int choice = randomBelow(random, 8);
    if (choice < 3) {
        runSteps(rig, 1 + randomBelow(random, 25));
    } else if (choice < 6) {
        EXPECT_OK(cpxHistoryStartWinding(rig.history, randomBetween(random, -3, 2)));
        for (int left = randomBelow(random, 12); left >= 0; left--) {
            EXPECT_OK(cpxWorldAdvance(rig.world, 0.8 * DT));
            expectRestAsRecorded(play);
        }
        EXPECT_OK(cpxHistoryStopRewind(rig.history));
    } else if (choice == 6) {
        const int count = (int)(cpxHistoryGetLastFrame(rig.history) - first) + 1;
        expectASeekToLeaveThem(play, first + randomBelow(random, count));
    } else if (cpxHistoryGetFirstExactFrame(rig.history) >= 0 &&
               now - cpxHistoryGetFirstExactFrame(rig.history) >= 5) {
        EXPECT(cpxHistoryVerify(rig.history, 5, NULL) == CPX_OK, "seed %d: %s", play->seed,
               cpxGetError());
    }
}

LOOP_TEST(immuneThingsKeepWhatHappensToThemAndEveryContactEnds, OR_SOAK(6, 300)) {
    static Play play;
    uint64_t random = (uint64_t)run << 32;
    start(&play, run);
    for (int turn = 0; turn < 70; turn++) takeTurn(&play, &random);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(play.rig.world, &save));
    const uint64_t hash = cpxWorldGetHash(play.rig.world);
    EXPECT_OK(cpxWorldLoad(play.rig.world, save.data, save.size));
    cpxBufferFree(&save);
    ck_assert(cpxWorldGetHash(play.rig.world) == hash);
    for (int i = 0; i < IMMUNE; i++) {
        if (play.immune.bodies[i])
            EXPECT_OK(cpxWorldDestroyBody(play.rig.world, play.immune.bodies[i]));
    }
    EXPECT(play.immune.touching == 0, "seed %d: %d contacts never ended", run,
           play.immune.touching);
    rigFree(play.rig);
}

/// The game's own calls are left out, so that it is the library's allocations which fail.
TEST(windingFailsCleanlyWhereverMemoryRunsOut) {
    static Play play;
    int failures = 0;
    for (long after = 0;; after++) {
        start(&play, 0);
        EXPECT_OK(cpxWorldSetImmuneFunc(play.rig.world, NULL, NULL));
        EXPECT_OK(cpxHistoryStartWinding(play.rig.history, -3));
        const long before = allocationCount();
        failAllocations(after, 1);
        const cpxStatus status = cpxWorldAdvance(play.rig.world, 2 * DT);
        const bool isPastTheLast = allocationCount() - before <= after;
        failAllocations(0, 0);
        ck_assert(status == CPX_OK || status == CPX_ERROR_MEMORY);
        failures += status != CPX_OK;
        runSteps(play.rig, 2);
        expectRestAsRecorded(&play);
        expectASeekToLeaveThem(&play, 1);
        rigFree(play.rig);
        if (isPastTheLast) break;
    }
    ck_assert_int_gt(failures, 5);
}
