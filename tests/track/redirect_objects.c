// Chipmunk's own adds, removals and frees, in a game that is compiled with redirect.h.
#include <chipmunk_ext/redirect.h>

#include "../support/rig.h"

#include <chipmunk/chipmunk_structs.h>
// After Chipmunk's prototypes, so that one which differs from ours is an error.
#include <chipmunk/chipmunk_unsafe.h>
#include <chipmunk_ext/redirect_calls.h>
#include <stdio.h>

typedef struct Play {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history;
    int warnings, released, separated;
    char warning[512];
} Play;

static Play play;

static void noteWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    play.warnings++;
    (void)snprintf(play.warning, sizeof play.warning, "%s", message);
}

static void noteEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)object, (void)data;
    play.released += event == CPX_OBJECT_RELEASED;
}

static void noteSeparate(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)arbiter, (void)space, (void)data;
    play.separated++;
}

static void begin(void) {
    play = (Play){.space = cpSpaceNew()};
    cpSpaceSetGravity(play.space, cpv(0, -GRAVITY));
    cpSpaceAddDefaultCollisionHandler(play.space)->separateFunc = noteSeparate;
    play.world = cpxWorldNew(play.space, DT);
    play.history = cpxHistoryNew(play.world, 16 * MEBIBYTE);
    EXPECT_OK(cpxWorldSetWarningFunc(play.world, noteWarning, NULL));
}

static void end(int warnings) {
    EXPECT(play.warnings == warnings, "%d warnings, the last: %s", play.warnings, play.warning);
    cpxWorldFree(play.world);
    cpSpaceFree(play.space);
}

static void steps(int count) {
    for (int i = 0; i < count; i++) EXPECT_OK(cpxWorldStep(play.world));
}

/// So that no frame has what left the space before.
static void forgetThePast(void) {
    cpxHistoryFree(play.history);
    steps(1);
    play.history = cpxHistoryNew(play.world, 16 * MEBIBYTE);
    steps(1);
}

/// A body with a shape, on a pin.
typedef struct Bob {
    cpBody *body;
    cpShape *shape;
    cpConstraint *pin;
} Bob;

static Bob addBob(cpFloat x) {
    Bob bob = {.body = cpSpaceAddBody(play.space, cpBodyNew(1, 50))};
    cpBodySetPosition(bob.body, cpv(x, 0));
    bob.shape = cpSpaceAddShape(play.space, cpCircleShapeNew(bob.body, 10, cpvzero));
    bob.pin = cpSpaceAddConstraint(
        play.space, cpPinJointNew(bob.body, cpSpaceGetStaticBody(play.space), cpvzero, cpv(0, 50)));
    return bob;
}

static void removeOne(Bob bob, int which) {
    if (which == 0) cpSpaceRemoveBody(play.space, bob.body);
    if (which == 1) cpSpaceRemoveShape(play.space, bob.shape);
    if (which == 2) cpSpaceRemoveConstraint(play.space, bob.pin);
}

static void freeOne(Bob bob, int which) {
    if (which == 0) cpBodyFree(bob.body);
    if (which == 1) cpShapeFree(bob.shape);
    if (which == 2) cpConstraintFree(bob.pin);
}

static void freeBob(Bob bob) {
    for (int i = 0; i < 3; i++) freeOne(bob, i);
}

static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

LOOP_TEST(aSeekUndoesRemovalsAndFreesInAnyOrder, 6 * 2 * 2) {
    const bool removes = run / 6 % 2, pauses = run / 12;
    begin();
    EXPECT_OK(cpxWorldSetObjectFunc(play.world, noteEvent, NULL));
    const Bob bob = addBob(30), other = addBob(45);
    steps(10);
    uint64_t hashes[4] = {cpxWorldGetHash(play.world)};
    for (int i = 0; i < 3; i++) {
        if (removes) removeOne(bob, orders[run % 6][i]);
        freeOne(bob, orders[run % 6][i]);
        if (!pauses && i < 2) continue;
        steps(1);
        hashes[cpxWorldGetFrame(play.world) - 10] = cpxWorldGetHash(play.world);
    }
    for (cpxFrame frame = cpxWorldGetFrame(play.world); frame >= 10; frame--) {
        EXPECT_OK(cpxHistorySeek(play.history, frame));
        ck_assert(cpxWorldGetHash(play.world) == hashes[frame - 10]);
    }
    ck_assert(cpBodyGetSpace(bob.body) && cpShapeGetSpace(bob.shape) && hashes[0] != hashes[1]);
    steps(3);
    freeBob(bob);
    ck_assert(play.released == 0);
    forgetThePast();
    ck_assert(play.released == 3);
    end(0);
    freeBob(other);
}

// The sanitizers see a leak or a second free.
LOOP_TEST(theSpaceTheWorldAndTheObjectsAreFreedInAnyOrder, 6 * 2) {
    begin();
    const Bob bob = addBob(30), other = addBob(35);
    steps(3);
    if (run / 6) {
        freeBob(bob);
        steps(2);
        EXPECT_OK(cpxHistorySeek(play.history, 2));
    }
    play.separated = 0;
    bool hasWorld = true;
    for (int i = 0; i < 3; i++) {
        const int what = orders[run % 6][i];
        if (what == 0) cpxWorldFree(play.world), hasWorld = false;
        if (what == 1) cpSpaceFree(play.space);
        if (what != 2) continue;
        // With no world, Chipmunk's own rule holds: a space reads the bodies that are left in it.
        const bool isPlain = !hasWorld && i == 1;
        for (int k = 2; isPlain && k >= 0; k--) removeOne(bob, k), removeOne(other, k);
        ck_assert(isPlain || play.separated == 0);
        freeBob(bob), freeBob(other);
    }
    ck_assert(play.warnings == 0);
}

TEST(aBodyLeavesAloneAndItsShapeGoesOnTouching) {
    begin();
    const Bob bob = addBob(-8), other = addBob(8);
    steps(30);
    cpSpaceRemoveBody(play.space, bob.body);
    play.separated = 0;
    steps(30);
    ck_assert(cpShapeGetSpace(bob.shape) && play.separated == 0);
    EXPECT_OK(cpxHistoryVerify(play.history, 20, NULL));
    cpSpaceAddBody(play.space, bob.body);
    steps(5);
    freeBob(bob), freeBob(other);
    end(0);
}

LOOP_TEST(aPooledObjectRewindsLongAfterItLeft, 2) {
    begin();
    if (run) EXPECT_OK(cpxWorldSetObjectFunc(play.world, noteEvent, NULL));
    const Bob bob = addBob(30);
    steps(5);
    for (int i = 0; i < 3; i++) removeOne(bob, i);
    forgetThePast();
    ck_assert(play.released == 3 * run);
    const cpFloat angle = cpBodyGetAngle(bob.body);
    const cpxFrame pooled = cpxWorldGetFrame(play.world);
    cpBodySetAngle(cpSpaceAddBody(play.space, bob.body), 2);
    cpShapeSetFriction(cpSpaceAddShape(play.space, bob.shape), 2);
    steps(2);
    EXPECT_OK(cpxHistorySeek(play.history, pooled));
    ck_assert(cpBodyGetAngle(bob.body) == angle && cpShapeGetFriction(bob.shape) == 0);
    freeBob(bob);
    end(0);
}

static void freeWhatIsTheGames(cpxWorld *world, cpxObjectEvent event, cpxObject object,
                               void *data) {
    (void)world, (void)data;
    if (event == CPX_OBJECT_RELEASED && object.isGameOwned) cpBodyFree(object.body);
}

static void hangAShapeAtFrame3(cpxWorld *world, void *data) {
    if (cpxWorldGetFrame(world) != 3) return;
    cpBody *body = cpSpaceAddBody(play.space, cpBodyNewKinematic());
    cpBodySetUserData(body, (void *)7);
    *(cpShape **)data = cpxWorldAddShape(world, cpCircleShapeNew(body, 5, cpvzero));
    cpSpaceRemoveBody(play.space, body);
}

TEST(aBodyThatNoFrameHasInTheSpaceSurvivesVerify) {
    begin();
    cpShape *shape = NULL;
    EXPECT_OK(cpxWorldAddState(play.world, &shape, sizeof(void *)));
    EXPECT_OK(cpxWorldSetObjectFunc(play.world, freeWhatIsTheGames, NULL));
    EXPECT_OK(cpxWorldSetPreStepFunc(play.world, hangAShapeAtFrame3, &shape));
    steps(5);
    EXPECT_OK(cpxHistoryVerify(play.history, 4, NULL));
    cpBodySetPosition(cpShapeGetBody(shape), cpv(50, 0));
    ck_assert(cpShapeGetBB(shape).l == 45 && cpBodyGetUserData(cpShapeGetBody(shape)) == (void *)7);
    end(0);
}

LOOP_TEST(aPooledObjectCountsInTheHashAndIsSaved, 3) {
    begin();
    const Bob bob = addBob(30);
    for (int i = 0; i < 3; i++) removeOne(bob, i);
    steps(2);
    const uint64_t before = cpxWorldGetHash(play.world);
    if (run == 0) cpBodySetMass(bob.body, 50);
    if (run == 1) cpShapeSetFriction(bob.shape, 2);
    if (run == 2) cpPinJointSetDist(bob.pin, 2);
    const uint64_t after = cpxWorldGetHash(play.world);
    ck_assert(after != before);
    cpxBuffer save = {0};
    EXPECT_OK(cpxWorldSave(play.world, &save));
    const Rig other = rigNew(0);
    EXPECT_OK(cpxWorldLoad(other.world, save.data, save.size));
    ck_assert(cpxWorldGetHash(other.world) == after);
    rigFree(other);
    cpxBufferFree(&save);
    EXPECT_OK(cpxHistorySeek(play.history, 1));
    steps(1);
    ck_assert(cpxWorldGetHash(play.world) == before);
    freeBob(bob);
    end(0);
}

LOOP_TEST(userDataThatDoesNotRewindEndsTheFrames, 2) {
    begin();
    EXPECT_OK(cpxWorldSetObjectFunc(play.world, noteEvent, NULL));
    cpBody *body = cpSpaceAddBody(play.space, cpBodyNew(1, 1));
    int *sprite = malloc(sizeof *sprite);
    cpBodySetUserData(body, sprite);
    steps(5);
    if (run) cpBodySetUserData(body, NULL);
    steps(1);
    free(sprite);
    cpSpaceRemoveBody(play.space, body);
    cpBodyFree(body);
    steps(2);
    ck_assert(strstr(play.warning, "cpxHeap") && play.released == 0);
    EXPECT_REFUSAL(cpxHistorySeek(play.history, 3), CPX_ERROR_RANGE, "user data");
    end(1);
}

TEST(userDataThatRewindsComesBack) {
    begin();
    cpxHeap *heap = cpxHeapNew();
    EXPECT_OK(cpxWorldAddHeap(play.world, heap));
    const Bob bob = addBob(30);
    int *worth = cpxHeapAlloc(heap, sizeof *worth);
    *worth = 7;
    cpBodySetUserData(bob.body, worth);
    cpShapeSetUserData(bob.shape, bob.body);
    cpConstraintSetUserData(bob.pin, (void *)5);
    steps(5);
    cpxHeapDealloc(heap, worth);
    freeBob(bob);
    steps(2);
    EXPECT_OK(cpxHistorySeek(play.history, 3));
    ck_assert(*(int *)cpBodyGetUserData(bob.body) == 7);
    freeBob(bob);
    end(0);
    cpxHeapFree(heap);
}

static void freeAtFrame3(cpxWorld *world, void *body) {
    if (cpxWorldGetFrame(world) == 3) cpBodyFree(body);
}

TEST(inASessionEndingTheFramesIsTheStepsError) {
    begin();
    cpBody *body = cpSpaceAddBody(play.space, cpBodyNew(1, 1));
    cpBodySetUserData(body, &play);
    EXPECT_OK(cpxWorldSetPreStepFunc(play.world, freeAtFrame3, body));
    cpxSession *session = cpxSessionNew(play.world, 2, 1, 8);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL));
    steps(2);
    EXPECT_REFUSAL(cpxWorldStep(play.world), CPX_ERROR_STATE, "cpxHeap");
    end(1);
}

LOOP_TEST(anObjectMadeInPlaceIsNeverTheWorlds, 2) {
    begin();
    struct Player {
        int lives;
        cpBody body;
        cpCircleShape circle;
    } *player = calloc(1, sizeof *player);
    cpBody *body = cpBodyInit(&player->body, 1, 1);
    cpShape *shape = &cpCircleShapeInit(&player->circle, body, 5, cpvzero)->shape;
    EXPECT_REFUSAL(cpxWorldAddBody(play.world, body), NULL, "cp*Init");
    cpSpaceAddBody(play.space, body);
    EXPECT_REFUSAL(cpxWorldAddShape(play.world, shape), NULL, "cp*Init");
    cpSpaceAddShape(play.space, shape);
    ck_assert(cpxWorldAddBody(play.world, cpBodyInit(cpBodyAlloc(), 1, 1)));
    steps(5);
    EXPECT_REFUSAL(cpxWorldDestroyBody(play.world, body), CPX_ERROR_ARGUMENT, "cp*Init");
    cpSpaceRemoveShape(play.space, shape);
    cpSpaceRemoveBody(play.space, body);
    steps(1);
    EXPECT_OK(cpxHistorySeek(play.history, 4));
    ck_assert(cpShapeGetSpace(shape));
    if (run) {
        cpSpaceRemoveShape(play.space, shape);
        cpSpaceRemoveBody(play.space, body);
        cpBodyInit(body, 2, 2);
    } else {
        cpBodyDestroy(body);
    }
    cpShapeDestroy(shape);
    free(player);
    steps(2);
    ck_assert(strstr(play.warning, run ? "cp*Init" : "cp*Destroy"));
    end(1);
}

LOOP_TEST(anObjectThatGoesToAnotherSpaceEndsTheFrames, 2) {
    begin();
    cpBody *body = cpSpaceAddBody(play.space, cpBodyNew(1, 1));
    cpShape *shape = cpSpaceAddShape(play.space, cpCircleShapeNew(body, 5, cpvzero));
    cpSpace *space = cpSpaceNew();
    cpxWorld *other = run ? cpxWorldNew(space, DT) : NULL;
    steps(5);
    cpSpaceRemoveShape(play.space, shape);
    cpSpaceRemoveBody(play.space, body);
    ck_assert(run ? cpxWorldAddBody(other, body) : cpSpaceAddBody(space, body));
    ck_assert(run ? cpxWorldAddShape(other, shape) : cpSpaceAddShape(space, shape));
    steps(1);
    EXPECT_REFUSAL(cpxHistorySeek(play.history, 3), CPX_ERROR_RANGE, "another space");
    end(1);
    ck_assert(cpShapeGetSpace(shape) == space);
    cpxWorldFree(other);
    cpSpaceFree(space);
    if (run) return;
    // Its space is gone, so nothing may follow that pointer.
    cpShapeSetUserData(shape, NULL);
    cpBodyFree(body);
    cpShapeFree(shape);
}

static void notePart(cpxConveyor *belt, cpShape *shape, void *part) {
    (void)belt;
    *(cpShape **)part = shape;
}

TEST(aBeltsPartIsLeftAlone) {
    begin();
    cpxConveyor *belt = cpxConveyorNew(play.world, cpvzero, cpv(300, 0), 10);
    cpShape *part = NULL;
    EXPECT_OK(cpxConveyorEachSegment(belt, notePart, &part));
    cpBody *body = cpShapeGetBody(part);
    const uint64_t hash = cpxWorldGetHash(play.world);
    cpConstraint *pin = cpPivotJointNew(cpSpaceGetStaticBody(play.space), body, cpvzero);
    cpShape *spike = cpCircleShapeNew(body, 3, cpvzero);
    ck_assert(!cpConstraintGetSpace(cpSpaceAddConstraint(play.space, pin)));
    ck_assert(!cpShapeGetSpace(cpSpaceAddShape(play.space, spike)));
    cpSpaceRemoveShape(play.space, part), cpShapeDestroy(part), cpShapeFree(part);
    cpSpaceRemoveBody(play.space, body), cpBodyFree(body);
    ck_assert(cpxWorldGetHash(play.world) == hash && strstr(play.warning, "belt"));
    steps(5);
    cpConstraintFree(pin), cpShapeFree(spike);
    end(7);
}

static cpBool freeOnTouch(cpArbiter *arbiter, cpSpace *space, void *bob) {
    (void)arbiter, (void)space;
    for (int i = 0; i < 3; i++) removeOne(*(Bob *)bob, i), freeOne(*(Bob *)bob, i);
    return cpTrue;
}

TEST(whileTheSpaceIsLockedTheCallsWait) {
    begin();
    Bob bob = addBob(-30);
    const Bob other = addBob(30);
    cpSpaceAddDefaultCollisionHandler(play.space)->beginFunc = freeOnTouch;
    cpSpaceAddDefaultCollisionHandler(play.space)->userData = &bob;
    steps(60);
    ck_assert(!cpBodyGetSpace(bob.body) && play.separated == 1);
    EXPECT_OK(cpxHistoryVerify(play.history, 58, NULL));
    freeBob(other);
    end(0);
}

LOOP_TEST(aShapeMayOutliveItsBodyAndGoOnAnother, 2) {
    begin();
    EXPECT_OK(cpxWorldSetObjectFunc(play.world, noteEvent, NULL));
    const Bob bob = addBob(30), other = addBob(-30);
    steps(2);
    cpConstraintFree(bob.pin);
    cpSpaceRemoveShape(play.space, bob.shape);
    if (run) EXPECT_OK(cpxWorldDestroyBody(play.world, bob.body));
    if (!run) cpBodyFree(bob.body);
    forgetThePast();
    const int released = play.released;
    cpShapeSetBody(bob.shape, other.body);
    cpSpaceAddShape(play.space, bob.shape);
    forgetThePast();
    ck_assert(play.released == released + 1);
    freeBob(other), cpShapeFree(bob.shape);
    end(0);
}

TEST(destroyingABodyTakesAShapeThatWasGivenToIt) {
    begin();
    cpBody *first = cpxWorldAddBody(play.world, cpBodyNew(1, 1));
    cpBody *second = cpxWorldAddBody(play.world, cpBodyNew(1, 1));
    cpShape *hat = cpxWorldAddShape(play.world, cpCircleShapeNew(first, 5, cpvzero));
    EXPECT_OK(cpxWorldRemoveShape(play.world, hat));
    cpShapeSetBody(hat, second);
    EXPECT_OK(cpxWorldDestroyBody(play.world, second));
    EXPECT_REFUSAL(cpxWorldAddShape(play.world, hat), NULL, "destroyed already");
    end(0);
}

static void drag(cpxWorld *world, void *mouse) {
    (void)world;
    cpBodySetPosition(mouse, cpvadd(cpBodyGetPosition(mouse), cpv(1, 0)));
}

TEST(aBodyThatOnlyJointsUseRewindsEvenBetweenThem) {
    begin();
    const Bob bob = addBob(0);
    cpBody *mouse = cpBodyNewKinematic();
    cpConstraint *grip =
        cpSpaceAddConstraint(play.space, cpPivotJointNew(mouse, bob.body, cpvzero));
    EXPECT_OK(cpxWorldSetPreStepFunc(play.world, drag, mouse));
    steps(10);
    EXPECT_OK(cpxHistoryVerify(play.history, 9, NULL));
    cpSpaceRemoveConstraint(play.space, grip), cpConstraintFree(grip);
    steps(10);
    EXPECT_OK(cpxHistorySeek(play.history, 15));
    ck_assert(cpBodyGetPosition(mouse).x == 15);
    cpBodyFree(mouse);
    EXPECT_OK(cpxHistorySeek(play.history, 5));
    ck_assert(cpBodyGetPosition(mouse).x == 5);
    cpConstraintFree(grip), cpBodyFree(mouse), freeBob(bob);
    end(0);
}

TEST(aSleeperThatWasStaticBeforeASeekCanBeEdited) {
    begin();
    cpSpaceSetSleepTimeThreshold(play.space, 1);
    cpBody *body = cpSpaceAddBody(play.space, cpBodyNew(1, 1));
    cpShape *shape = cpSpaceAddShape(play.space, cpCircleShapeNew(body, 5, cpvzero));
    cpBodySleep(body);
    steps(3);
    cpBodySetType(body, CP_BODY_TYPE_STATIC);
    steps(3);
    EXPECT_OK(cpxHistorySeek(play.history, 3));
    cpCircleShapeSetRadius(shape, 6);
    steps(3);
    ck_assert(cpBodyIsSleeping(body));
    EXPECT_OK(cpxHistorySeek(play.history, 2));
    ck_assert(cpCircleShapeGetRadius(shape) == 5);
    EXPECT_OK(cpxWorldDestroyBody(play.world, body));
    end(0);
}
