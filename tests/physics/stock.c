// A world's step beside stock Chipmunk's, and stock Chipmunk's on a space that has a world.
#include "../support/rig.h"

enum { MOST = 210 };

/// Without a world, it is stock Chipmunk's.
typedef struct Stack {
    Rig rig;
    int count;
    cpBody *bodies[MOST];
    cpShape *shapes[MOST + 3];
    int begun, separated;
} Stack;

static void addShape(Stack *stack, int index, cpShape *shape) {
    cpShapeSetFriction(stack->shapes[index] = cpSpaceAddShape(stack->rig.space, shape), 0.8);
}

static void drop(Stack *stack, cpVect position, bool isBall) {
    cpBody *body = cpSpaceAddBody(stack->rig.space, cpBodyNew(1, cpMomentForBox(1, 20, 20)));
    cpBodySetPosition(stack->bodies[stack->count] = body, position);
    addShape(stack, 3 + stack->count++,
             isBall ? cpCircleShapeNew(body, 10, cpvzero) : cpBoxShapeNew(body, 20, 20, 0));
}

/// A bin, 480 wide.
static void begin(Stack *stack, bool hasWorld) {
    *stack = (Stack){.rig = hasWorld ? rigNew(16 * MEBIBYTE) : (Rig){cpSpaceNew(), NULL, NULL}};
    cpSpaceSetGravity(stack->rig.space, cpv(0, -GRAVITY));
    const cpBB walls[] = {{-300, -50, 300, 0}, {-300, 0, -240, 900}, {240, 0, 300, 900}};
    for (int i = 0; i < 3; i++)
        addShape(stack, i, cpBoxShapeNew2(cpSpaceGetStaticBody(stack->rig.space), walls[i], 0));
}

static void end(const Stack *stack) {
    cpxWorldFree(stack->rig.world);
    // cpSpaceFree leaks the contacts of some sleepers.
    for (int i = 0; i < stack->count; i++) cpBodyActivate(stack->bodies[i]);
    cpSpaceFree(stack->rig.space);
    for (int i = 0; i < 3 + stack->count; i++) cpShapeFree(stack->shapes[i]);
    for (int i = 0; i < stack->count; i++) cpBodyFree(stack->bodies[i]);
}

static void advance(const Stack *stack, int count) {
    if (stack->rig.world) runSteps(stack->rig, count);
    for (int i = 0; !stack->rig.world && i < count; i++) cpSpaceStep(stack->rig.space, DT);
}

static void addDepth(cpBody *body, cpArbiter *arbiter, void *sums) {
    (void)body;
    for (int i = 0; i < cpArbiterGetCount(arbiter); i++) {
        ((double *)sums)[0] -= cpArbiterGetDepth(arbiter, i);
        ((double *)sums)[1]++;
    }
}

/// How deep the contacts are, on average, once a pile has come to rest.
static double pileDepth(bool hasWorld) {
    double sums[2] = {0, 0};
    for (uint64_t seed = 1, random = 1; seed <= 4; seed++) {
        Stack stack;
        begin(&stack, hasWorld);
        for (int i = 0; i < MOST; i++) {
            const int row = i / 19;
            drop(&stack, cpv(24 * (i % 19) - 216 + randomBetween(&random, -2, 2), 12 + 24 * row),
                 randomBelow(&random, 2));
        }
        advance(&stack, 240);
        for (int i = 0; i < MOST; i++) cpBodyEachArbiter(stack.bodies[i], addDepth, sums);
        end(&stack);
    }
    return sums[0] / sums[1];
}

// No two piles are alike, and their depths vary by a few hundredths.
TEST(aPileIsNoSofterThanStocks) {
    ck_assert_double_le(pileDepth(true), 1.05 * pileDepth(false));
}

/// How far the top of a pyramid sinks at worst.
static double pyramidSag(bool hasWorld) {
    enum { ROWS = 20 };
    Stack stack;
    begin(&stack, hasWorld);
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < ROWS - row; i++)
            drop(&stack, cpv(22 * i + 11 * (row - ROWS + 1), 10 + 20 * row), false);
    }
    double sag = 0;
    for (int i = 0; i < 300; i++) {
        advance(&stack, 1);
        sag = fmax(sag, 20 * ROWS - 10 - cpBodyGetPosition(stack.bodies[MOST - 1]).y);
    }
    end(&stack);
    return sag;
}

TEST(aPyramidIsNoSofterThanStocks) {
    ck_assert_double_le(pyramidSag(true), 1.05 * pyramidSag(false));
}

static cpBool countBegin(cpArbiter *arbiter, cpSpace *space, cpDataPointer stack) {
    (void)arbiter, (void)space;
    ((Stack *)stack)->begun++;
    return cpTrue;
}

static void countSeparate(cpArbiter *arbiter, cpSpace *space, cpDataPointer stack) {
    (void)arbiter, (void)space;
    ((Stack *)stack)->separated++;
}

/// Balls that bounce apart from each other, so that the order of contacts does not matter.
static void beginBouncing(Stack *stack, bool hasWorld) {
    begin(stack, hasWorld);
    cpSpaceSetSleepTimeThreshold(stack->rig.space, 0.3);
    for (int i = 0; i < 15; i++) drop(stack, cpv(30 * i - 210, 15 + 9 * i), true);
    for (int i = 0; i < 3 + stack->count; i++) cpShapeSetElasticity(stack->shapes[i], 0.7);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(stack->rig.space);
    handler->beginFunc = countBegin;
    handler->separateFunc = countSeparate;
    handler->userData = stack;
}

// One step in `run + 1` is the world's, or none.
LOOP_TEST(aPlainStepOnAWorldsSpaceIsStocks, 4) {
    Stack ours, theirs;
    beginBouncing(&ours, true);
    beginBouncing(&theirs, false);
    for (int i = 0; i < 300; i++) {
        if (run && i % (run + 1) == 0) {
            advance(&ours, 1);
        } else {
            cpSpaceStep(ours.rig.space, DT);
        }
        advance(&theirs, 1);
        for (int k = 0; k < ours.count; k++) {
            const cpFloat apart =
                cpvdist(cpBodyGetPosition(ours.bodies[k]), cpBodyGetPosition(theirs.bodies[k]));
            EXPECT(apart < (CP_USE_DOUBLES ? 1e-6 : 0.1), "ball %d is %g off in step %d", k,
                   (double)apart, i);
        }
    }
    ck_assert(theirs.separated > ours.count && cpBodyIsSleeping(ours.bodies[0]));
    ck_assert(ours.begun == theirs.begun && ours.separated == theirs.separated);
    end(&ours);
    end(&theirs);
}

TEST(plainStepsAreAnEditBetweenSteps) {
    Stack stack;
    beginBouncing(&stack, true);
    advance(&stack, 10);
    const uint64_t before = cpxWorldGetHash(stack.rig.world);
    advance(&stack, 1);
    for (int i = 0; i < 40; i++) cpSpaceStep(stack.rig.space, DT);
    ck_assert_int_eq(cpxWorldGetFrame(stack.rig.world), 11);
    advance(&stack, 1);
    expectExactReplay(stack.rig, 100);
    EXPECT_OK(cpxHistorySeek(stack.rig.history, 10));
    ck_assert(cpxWorldGetHash(stack.rig.world) == before);
    end(&stack);
}

// Chipmunk keeps such a pair for as long as both rest, but reuses the memory of its contacts.
LOOP_TEST(aPairThatAPlainStepLeftDormantTakesNoStrangersImpulse, 4) {
    uint64_t hashes[2];
    for (int variant = 0; variant < 2; variant++) {
        Stack stack;
        begin(&stack, true);
        cpSpaceSetSleepTimeThreshold(stack.rig.space, 100);
        drop(&stack, cpv(0, 9.95), true);
        drop(&stack, cpv(100, 9.95), true);
        cpBodySetMass(stack.bodies[1], 1 + 50 * variant);
        for (int i = 0; i < 5; i++) cpSpaceStep(stack.rig.space, DT);
        cpBodySetPosition(stack.bodies[0], cpv(0, 12));
        cpSpaceStep(stack.rig.space, DT);
        cpBodySleep(stack.bodies[0]);
        for (int i = 0; i < 9 + run; i++) cpSpaceStep(stack.rig.space, DT);
        EXPECT_OK(cpxWorldRemoveBody(stack.rig.world, stack.bodies[1]));
        hashes[variant] = cpxWorldGetHash(stack.rig.world);
        end(&stack);
    }
    ck_assert(hashes[0] == hashes[1]);
}

TEST(aWildcardHandlerMayComeAfterTheFrameThatIsSought) {
    const Rig rig = rigNew(MEBIBYTE);
    cpShapeSetElasticity(addFloor(rig), 1);
    cpBody *ball = addBall(rig, cpv(0, 100), 10);
    cpShapeSetElasticity(shapeOf(ball), 0.9);
    runSteps(rig, 45);
    const cpVect reached = cpBodyGetPosition(ball);
    cpSpaceAddWildcardHandler(rig.space, 7);
    for (cpxFrame frame = 44; frame > 0; frame--) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        runSteps(rig, (int)(45 - frame));
        EXPECT(cpveql(cpBodyGetPosition(ball), reached), "from frame %d", (int)frame);
    }
    rigFree(rig);
}

// Chipmunk made the pair when there were no wildcards to look up, and would now crash on it.
TEST(aWildcardHandlerMayComeJustBeforeAPlainStepsPairParts) {
    Stack stack;
    begin(&stack, false);
    drop(&stack, cpv(0, 9.95), true);
    advance(&stack, 2);
    stack.rig.world = cpxWorldNew(stack.rig.space, DT);
    cpSpaceAddWildcardHandler(stack.rig.space, 7);
    cpBodySetPosition(stack.bodies[0], cpv(0, 50));
    advance(&stack, 2);
    ck_assert_double_lt(cpBodyGetPosition(stack.bodies[0]).y, 50);
    end(&stack);
}
