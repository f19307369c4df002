// What Chipmunk lets a game do with its objects and spaces, done through dropin.h.
#include "dropin_rig.h"

#include "../support/later_chipmunk.h"

CPX_STATE static cpBody *body;
CPX_STATE static cpShape *shape, *ground;
static int separations;

static void countSeparation(cpArbiter *arbiter, cpSpace *where, void *data) {
    (void)arbiter, (void)where, (void)data;
    separations++;
}

static void addGround(void) {
    cpBody *earth = cpSpaceGetStaticBody(space);
    ground = cpSpaceAddShape(space, cpSegmentShapeNew(earth, cpv(-99, -5), cpv(99, -5), 0));
    cpSpaceAddDefaultCollisionHandler(space)->separateFunc = countSeparation;
}

static void makeBall(void) {
    body = cpBodyNew(1, 1);
    shape = cpCircleShapeNew(body, 5.05, cpvzero);
}

static void addBallShapeFirst(void) {
    if (isLaterChipmunk()) cpSpaceAddBody(space, body);
    cpSpaceAddShape(space, shape);
    if (!isLaterChipmunk()) cpSpaceAddBody(space, body);
}

static void freeShape(cpBody *owner, cpShape *each, void *count) {
    (void)owner;
    cpSpaceRemoveShape(space, each);
    cpShapeFree(each);
    ++*(int *)count;
}

/// One life of a ball takes 40 ticks, from the fifth on. It is made, added, frozen, thawed and
/// freed.
static void liveAndDie(void) {
    const cpxFrame age = dropinFrame() % 40;
    int shapes = 0;
    if (age == 5) makeBall();
    if (age > 5 && age < 10) cpBodySetVelocity(body, cpvadd(cpBodyGetVelocity(body), cpv(1, 0)));
    if (age == 10) addBallShapeFirst();
    if (age == 15 || age == 30) cpSpaceRemoveBody(space, body);
    if (age == 17) ck_assert(cpShapeGetSpace(shape) == space && !cpBodyGetSpace(body));
    if (age == 20) cpSpaceAddBody(space, body);
    if (age == 30) {
        ck_assert(cpBodyGetPosition(body).y > -1 && cpBodyGetPosition(body).x > 0.5);
        cpBodyEachShape(body, freeShape, &shapes);
        ck_assert_int_eq(shapes, 1);
        cpBodyFree(body);
    }
    stepSpace();
}

TEST(anObjectRewindsFromItsMakingToItsFreeing) {
    enum { FRAMES = 115 };
    startQuietGame();
    addGround();
    uint64_t hashes[FRAMES + 1];
    for (int frame = 1; frame <= FRAMES; frame++) {
        runTicks(liveAndDie, 1, 0);
        hashes[frame] = cpxWorldGetHash(cpxDropinGetWorld());
    }
    EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), FRAMES - 1, NULL));
    while (dropinFrame() > 8) {
        runTicks(liveAndDie, 1, 7);
        for (int i = 0; i < 6; i++) {
            runTicks(liveAndDie, 1, 0);
            EXPECT(cpxWorldGetHash(cpxDropinGetWorld()) == hashes[dropinFrame()],
                   "frame %d differs", (int)dropinFrame());
        }
    }
    cpSpaceRemoveShape(space, ground);
    cpShapeFree(ground);
    cpSpaceFree(space);
    cpShapeFree(shape);
    cpBodyFree(body);
}

TEST(anObjectThatWasNeverAddedComesBack) {
    startQuietGame();
    cpBody *mouse = cpBodyNewKinematic();
    cpBodySetPosition(mouse, cpv(1, 2));
    runTicks(stepSpace, 2, 0);
    cpBodySetPosition(mouse, cpv(3, 4));
    cpBodyFree(mouse);
    runTicks(stepSpace, 5, 0);
    runTicks(stepSpace, 5, 1);
    ck_assert(cpveql(cpBodyGetPosition(mouse), cpv(1, 2)));
    cpBodyFree(mouse);
    cpSpaceFree(space);
}

/// As a game draws a shot's path ahead.
static void predict(void) {
    cpSpace *trial = cpSpaceNew();
    ck_assert(!cpxSpaceGetWorld(trial));
    cpBody *ghost = cpBodyNew(1, 1);
    cpShape *outline = cpCircleShapeNew(ghost, 1, cpvzero), *probe = cpBoxShapeNew(NULL, 1, 1, 0);
    cpConstraint *tie = cpPinJointNew(ghost, cpSpaceGetStaticBody(trial), cpvzero, cpv(9, 9));
    cpSpaceAddBody(trial, ghost);
    cpSpaceAddShape(trial, outline);
    cpSpaceAddConstraint(trial, tie);
    cpSpaceStep(trial, 1);
    cpSpaceRemoveConstraint(trial, tie);
    cpSpaceRemoveShape(trial, outline);
    cpSpaceRemoveBody(trial, ghost);
    cpConstraintFree(tie);
    cpShapeFree(outline);
    cpShapeFree(probe);
    cpBodyFree(ghost);
    cpSpaceFree(trial);
    stepSpace();
}

TEST(otherSpacesStayPlainAndCostNoHistory) {
    startQuietGame();
    runTicks(predict, 20, 0);
    EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), 19, NULL));
    cpSpaceFree(space);
}

typedef enum Ending {
    REMOVE_AND_FREE,
    FREE_FIRST,
    FREE_AFTER,
    FREE_AROUND,
    FREE_EACH,
    KEEP_THE_BALL,
    ENDING_COUNT
} Ending;
static Ending ending;
CPX_STATE static int *levels;

static void freeEachShape(cpShape *each, void *data) {
    (void)data;
    cpShapeFree(each);
}

static void freeEachBody(cpBody *each, void *data) {
    (void)data;
    cpBodyFree(each);
}

static void endLevel(void) {
    if (ending == FREE_EACH) {
        cpSpaceEachShape(space, freeEachShape, NULL);
        cpSpaceEachBody(space, freeEachBody, NULL);
        shape = ground = NULL;
    }
    if (ending == FREE_AROUND) cpBodyFree(body);
    if (ending == FREE_AROUND || ending == FREE_EACH) body = NULL;
    const bool freesSpaceFirst = ending >= FREE_AFTER && ending <= FREE_EACH;
    if (ending == REMOVE_AND_FREE || ending == KEEP_THE_BALL) {
        cpSpaceRemoveShape(space, shape);
        cpSpaceRemoveBody(space, body);
    }
    if (freesSpaceFirst) cpSpaceFree(space);
    if (ending != KEEP_THE_BALL) {
        cpShapeFree(shape);
        cpBodyFree(body);
    }
    cpShapeFree(ground);
    if (!freesSpaceFirst) cpSpaceFree(space);
    space = NULL;
    ck_assert(!cpxDropinGetWorld());
}

static void nextLevel(void) {
    endLevel();
    makeSpace();
    ck_assert(cpxDropinGetWorld() && cpxDropinGetWorld() == cpxSpaceGetWorld(space));
    addGround();
    if (ending != KEEP_THE_BALL) makeBall();
    addBallShapeFirst();
    stepSpace();
    ++*levels;
}

static void countTicks(void) {
    levels[1]++;
    if (space) stepSpace();
}

static void startFirstLevel(void) {
    startQuietGame();
    levels = calloc(2, sizeof *levels);
    addGround();
    makeBall();
    addBallShapeFirst();
}

LOOP_TEST(aLevelMayEndInOrBetweenTicksInAnyOrder, 2 * ENDING_COUNT) {
    ending = (Ending)(run / 2);
    startFirstLevel();
    for (int level = 1; level <= 3; level++) {
        runTicks(countTicks, 10, 0);
        if (run % 2) runTicks(nextLevel, 1, 0);
        if (run % 2 == 0) nextLevel();
        runTicks(countTicks, 10, 0);
        runTicks(countTicks, 20, 1);
        ck_assert(levels[0] == level && levels[1] == 11 * level && dropinFrame() == 1);
        ck_assert(cpBodyGetSpace(body) == space);
        ck_assert(cpxDropinGetTime() == (11 + run % 2) * level * DT);
    }
    ck_assert_int_eq(separations, ending == REMOVE_AND_FREE || ending == KEEP_THE_BALL ? 3 : 0);
    ending = FREE_FIRST;
    runTicks(endLevel, 1, 0);
    const double time = cpxDropinGetTime();
    runTicks(countTicks, 2, 1);
    ck_assert(levels[1] == 35 && fabs(cpxDropinGetTime() - time - 2 * DT) < 1e-9);
}

static void makeNextLevelFirst(void) {
    cpSpace *oldSpace = space;
    cpShape *oldGround = ground, *oldShape = shape;
    cpBody *oldBody = body;
    cpSpaceFree(cpSpaceNew());
    makeSpace();
    addGround();
    makeBall();
    addBallShapeFirst();
    cpSpaceFree(oldSpace);
    cpShapeFree(oldGround);
    cpShapeFree(oldShape);
    cpBodyFree(oldBody);
    stepSpace();
    ++*levels;
}

LOOP_TEST(theNextLevelMayBeMadeBeforeTheLastIsFreed, 2) {
    startFirstLevel();
    for (int level = 1; level <= 3; level++) {
        runTicks(countTicks, 10, 0);
        if (run) runTicks(makeNextLevelFirst, 1, 0);
        if (!run) makeNextLevelFirst();
        runTicks(countTicks, 1, 0);
        ck_assert(cpxDropinGetWorld() && cpxDropinGetWorld() == cpxSpaceGetWorld(space));
        const cpVect place = cpBodyGetPosition(body);
        cpBodySetVelocity(body, cpv(60, 0));
        runTicks(countTicks, 9, 0);
        runTicks(countTicks, 20, 1);
        ck_assert(levels[0] == level && levels[1] == 11 * level);
        ck_assert(cpveql(cpBodyGetPosition(body), place));
    }
    endLevel();
}

TEST(aSpaceThatHasOutlastedATickStaysPlain) {
    startFirstLevel();
    cpSpace *trial = cpSpaceNew();
    runTicks(countTicks, 1, 0);
    runTicks(endLevel, 1, 0);
    runTicks(countTicks, 1, 0);
    ck_assert(!cpxDropinGetWorld());
    cpSpaceFree(trial);
}

CPX_STATE static cpConstraint *leash;

/// Every 20 ticks the ball's body is freed. Its shape goes to a new one, and its joint is freed
/// later.
static void changeBodies(void) {
    const cpxFrame age = dropinFrame() % 20;
    if (age == 2) {
        leash = cpSlideJointNew(body, cpSpaceGetStaticBody(space), cpvzero, cpvzero, 0, 99);
        cpSpaceAddConstraint(space, leash);
    }
    if (age == 5) {
        cpSpaceRemoveConstraint(space, leash);
        cpSpaceRemoveShape(space, shape);
        cpSpaceRemoveBody(space, body);
        cpBodyFree(body);
    }
    if (age == 8) {
        cpShapeSetBody(shape, body = cpSpaceAddBody(space, cpBodyNew(1, 1)));
        cpSpaceAddShape(space, shape);
    }
    if (age == 12) cpConstraintFree(leash);
    stepSpace();
}

static int released[CPX_OBJECT_CONSTRAINT + 1];

static void countRelease(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)data;
    released[object.kind] += event == CPX_OBJECT_RELEASED;
}

LOOP_TEST(shapesAndJointsOutliveTheirBody, 2) {
    startFirstLevel();
    if (run) cpxHistoryFree(dropinHistory());
    EXPECT_OK(cpxWorldSetObjectFunc(cpxDropinGetWorld(), countRelease, NULL));
    runTicks(changeBodies, 60, 0);
    if (run) {
        ck_assert(released[CPX_OBJECT_BODY] == 3 && released[CPX_OBJECT_CONSTRAINT] == 3);
        ck_assert_int_eq(released[CPX_OBJECT_SHAPE], 0);
    }
    for (int count = 30; !run && count < 50; count++)
        EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), count, NULL));
    ck_assert(cpShapeGetSpace(shape) == space && cpBodyGetPosition(body).y > -1);
    endLevel();
}

static void endLevelInAReplay(void) {
    if (cpxWorldIsReplaying(cpxDropinGetWorld())) nextLevel();
    countTicks();
}

TEST(verifyComesBackFromAReplayThatEndsTheLevel) {
    startFirstLevel();
    runTicks(endLevelInAReplay, 10, 0);
    cpxWorld *world = cpxDropinGetWorld();
    ending = FREE_AFTER;
    EXPECT_REFUSAL(cpxHistoryVerifyMemory(dropinHistory(), 5, NULL), CPX_ERROR_STATE, "frame 6");
    ck_assert(cpxDropinGetWorld() == world && cpxSpaceGetWorld(space) == world && levels[0] == 0);
    runTicks(countTicks, 3, 2);
    ck_assert(levels[1] == 4 && cpxDropinGetTime() == 4 * DT && cpBodyGetSpace(body) == space);
    endLevel();
}

TEST(theGameMayFreeTheWorldItself) {
    startFirstLevel();
    runTicks(countTicks, 3, 0);
    cpxWorldFree(cpxDropinGetWorld());
    ck_assert(!cpxDropinGetWorld() && cpBodyGetSpace(body) == space);
    endLevel();
}
