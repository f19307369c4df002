// A session keeps the frames that it may need, whatever the budget and whenever memory runs out.
#include "../support/allocator.h"
#include "../support/rig.h"

enum { FRAMES = 24, GROWS_AT = 10, MEMORY_BYTES = 32 << 10 };

typedef enum Growth { GROWTH_NONE, GROWTH_BODIES, GROWTH_MEMORY, GROWTH_DESTROYED } Growth;

typedef struct Match {
    Rig rig;
    cpxSession *session;
    Growth growth;
    int overruns; ///< How often it was warned of one.
    int confirmedEvents;
    struct {
        cpBody *ball, *crowd[60];
        uint8_t memory[MEMORY_BYTES];
    } state;
} Match;

/// Each differs from the last, so every guess is wrong.
static uint8_t inputOf(cpxFrame frame) {
    return (uint8_t)frame;
}

static void preStep(cpxWorld *world, void *data) {
    Match *match = data;
    uint8_t input = 0;
    EXPECT_OK(cpxWorldGetInput(world, 0, &input, 1));
    cpBodySetForce(match->state.ball, cpv(10 * input, 0));
    const cpxFrame frame = cpxWorldGetFrame(world);
    for (cpxFrame i = 0; i < frame; i++) cpxWorldEmitEvent(world, &input, 1);
    if (match->growth == GROWTH_NONE || frame < GROWS_AT) return;
    if (match->growth == GROWTH_MEMORY) {
        if (frame == GROWS_AT) memset(match->state.memory, input | 1, MEMORY_BYTES);
        return;
    }
    for (int i = 0; i < 60; i++) {
        cpBody **body = &match->state.crowd[i];
        if (frame == GROWS_AT) *body = addBall(match->rig, cpv(30 * i, 100 + input), 5);
        if (frame == GROWS_AT + 1 && match->growth == GROWTH_DESTROYED)
            EXPECT_OK(cpxWorldDestroyBody(world, *body));
    }
}

static void countOverruns(cpxWorld *world, const char *message, void *data) {
    (void)world;
    ((Match *)data)->overruns += strstr(message, "gone over its budget") != NULL;
}

static void countConfirmed(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                           size_t size, void *data) {
    (void)world, (void)frame, (void)event, (void)size;
    ((Match *)data)->confirmedEvents += phase == CPX_EVENT_CONFIRMED;
}

static Match *matchNew(size_t budget, int balls, int maxRollback, Growth growth) {
    Match *match = calloc(1, sizeof *match);
    EXPECT(match, "out of memory");
    match->rig = rigNew(budget);
    match->growth = growth;
    cpxWorld *world = match->rig.world;
    addFloor(match->rig);
    for (int i = 0; i < balls; i++) match->state.ball = addBall(match->rig, cpv(20 * i, 4.95), 5);
    EXPECT_OK(cpxWorldAddState(world, &match->state, sizeof match->state));
    EXPECT_OK(cpxWorldSetPreStepFunc(world, preStep, match));
    EXPECT_OK(cpxWorldSetWarningFunc(world, countOverruns, match));
    match->session = cpxSessionNew(world, 1, 1, maxRollback);
    EXPECT(match->session, "%s", cpxGetError());
    return match;
}

static void matchFree(Match *match) {
    rigFree(match->rig);
    free(match);
}

static void feed(const Match *match, cpxFrame frame) {
    EXPECT_OK(cpxSessionAddInput(match->session, 0, frame, &(uint8_t){inputOf(frame)}));
}

/// Plays until `last` is confirmed, with each input as late as it may be. Returns that frame's
/// hash.
static uint64_t playTo(const Match *match, cpxFrame last, int maxRollback) {
    cpxWorld *world = match->rig.world;
    for (cpxFrame frame = cpxSessionGetConfirmedFrame(match->session) + 1; frame <= last; frame++) {
        while (cpxWorldGetFrame(world) < frame - 1 + maxRollback) EXPECT_OK(cpxWorldStep(world));
        feed(match, frame);
        EXPECT_OK(cpxWorldStep(world));
    }
    const uint64_t hash = cpxSessionGetHash(match->session, last);
    EXPECT(hash, "%s", cpxGetError());
    return hash;
}

static uint64_t punctualHash(int balls, Growth growth) {
    Match *match = matchNew(8 * MEBIBYTE, balls, 0, growth);
    const uint64_t hash = playTo(match, FRAMES, 0);
    matchFree(match);
    return hash;
}

LOOP_TEST(everyBudgetPlaysTheSameMatchAndIsOverrunOnlyWithAWarning, 4) {
    enum { BALLS = 10, ROLLBACK = 8 };
    const uint64_t wanted = punctualHash(BALLS, (Growth)run);
    int overrun = 0, kept = 0;
    for (size_t budget = 4000; budget < MEBIBYTE; budget += budget / 3) {
        Match *match = matchNew(budget, BALLS, ROLLBACK, (Growth)run);
        uint64_t hash = 0;
        for (cpxFrame frame = 1; frame <= FRAMES; frame++) {
            hash = playTo(match, frame, ROLLBACK);
            EXPECT(match->overruns || cpxHistoryGetBytes(match->rig.history) <= budget,
                   "a budget of %d was overrun in silence", (int)budget);
        }
        EXPECT(hash == wanted, "a budget of %d changed the match", (int)budget);
        ck_assert_int_le(match->overruns, 1);
        overrun += match->overruns;
        kept += !match->overruns;
        matchFree(match);
    }
    ck_assert(overrun > 0 && kept > 0);
}

TEST(anOverrunAllocatesNothingOnceSteadyAndEndsWithTheSession) {
    enum { BUDGET = 20000, ROLLBACK = 20 };
    Match *match = matchNew(BUDGET, 10, ROLLBACK, GROWTH_NONE);
    playTo(match, 60, ROLLBACK);
    const long allocations = allocationCount();
    for (cpxFrame frame = 61; frame <= 90; frame++) {
        feed(match, frame);
        runSteps(match->rig, 1);
    }
    // Each of the history's three tapes may yet want a page, when all cross into one together.
    ck_assert_int_le(allocationCount(), allocations + 3);
    ck_assert_uint_gt(cpxHistoryGetBytes(match->rig.history), BUDGET);
    ck_assert_int_eq(cpxHistoryGetFirstFrame(match->rig.history), 89);
    cpxSessionFree(match->session);
    ck_assert_uint_le(cpxHistoryGetBytes(match->rig.history), BUDGET);
    matchFree(match);
}

TEST(anOverrunEndsOnceItsCauseIsConfirmed) {
    enum { BUDGET = 24000 };
    Match *match = matchNew(BUDGET, 1, 4, GROWTH_MEMORY);
    playTo(match, GROWS_AT - 1, 4);
    ck_assert_uint_gt(cpxHistoryGetBytes(match->rig.history), BUDGET);
    playTo(match, FRAMES, 4);
    ck_assert_uint_le(cpxHistoryGetBytes(match->rig.history), BUDGET);
    matchFree(match);
}

TEST(allThatAStepConfirmedCanBeHashed) {
    Match *match = matchNew(1, 3, 8, GROWTH_NONE), *twin = matchNew(MEBIBYTE, 3, 0, GROWTH_NONE);
    runSteps(match->rig, 8);
    for (cpxFrame frame = 1; frame <= 8; frame++) feed(match, frame);
    runSteps(match->rig, 1);
    for (cpxFrame frame = 1; frame <= 8; frame++)
        ck_assert(cpxSessionGetHash(match->session, frame) == playTo(twin, frame, 0));
    matchFree(match);
    matchFree(twin);
}

static void leave(cpxWorld *world, void *session) {
    if (cpxWorldGetFrame(world) == 5) EXPECT_OK(cpxSessionRemovePlayer(session, 0, 0));
}

TEST(aPlayerMayLeaveAtTheConfirmedFrameInTheStepThatWouldPassIt) {
    Match *match = matchNew(MEBIBYTE, 1, 4, GROWTH_NONE);
    EXPECT_OK(cpxHistorySetExactFrames(match->rig.history, 5));
    EXPECT_OK(cpxWorldSetPostStepFunc(match->rig.world, leave, match->session));
    runSteps(match->rig, 4);
    feed(match, 1);
    runSteps(match->rig, 2);
    ck_assert_int_eq(cpxSessionGetConfirmedFrame(match->session), 6);
    ck_assert(cpBodyGetVelocity(match->state.ball).x == 0);
    matchFree(match);
}

/// Returns the hash of the last frame, or 0 if allocation `failure` never came.
static uint64_t playStarved(size_t budget, int maxRollback, long failure) {
    enum { LAST = 6 };
    Match *match = matchNew(budget, 3, maxRollback, GROWTH_NONE);
    cpxWorld *world = match->rig.world;
    EXPECT_OK(cpxHistorySetExactFrames(match->rig.history, maxRollback + 1));
    EXPECT_OK(cpxWorldSetEventFunc(world, countConfirmed, match));
    const long before = allocationCount();
    failAllocations(failure, failure >= 0);
    int failures = 0;
    for (cpxFrame frame = 1; frame <= LAST; frame++) {
        for (int i = 0; i < maxRollback; i++) failures += cpxWorldStep(world) != CPX_OK;
        feed(match, frame);
        while (cpxSessionGetConfirmedFrame(match->session) < frame)
            EXPECT(cpxWorldStep(world) == CPX_OK || ++failures == 1, "%s", cpxGetError());
        // Either may fail and leave the world at an old frame, where a record cuts off the rest.
        cpxSessionGetHash(match->session, frame - 1);
        cpxHistoryRecord(match->rig.history);
        cpxSessionGetHash(match->session, frame);
        cpxHistoryDropFuture(match->rig.history);
    }
    const bool hasFailed = allocationCount() > before + failure;
    failAllocations(0, 0);
    const uint64_t hash = playTo(match, LAST + 1, maxRollback);
    ck_assert_int_eq(match->confirmedEvents, (LAST + 1) * (LAST + 2) / 2);
    matchFree(match);
    return hasFailed ? hash : 0;
}

LOOP_TEST(noOneFailedAllocationEndsAMatch, 9) {
    const size_t budget = (const size_t[]){1, 6000, MEBIBYTE}[run % 3];
    const int maxRollback = (const int[]){0, 1, 3}[run / 3];
    const uint64_t wanted = playStarved(budget, maxRollback, -1);
    long failure = 0;
    for (uint64_t hash = 0; (hash = playStarved(budget, maxRollback, failure)) != 0; failure++)
        EXPECT(hash == wanted, "failing allocation %ld changed the match", failure);
    ck_assert_int_gt(failure, 5);
}

/// Confirms frame 4, and fails an allocation in the hash of `frame`. Returns whether that left the
/// world there, in which case the game then tries to cut off the future.
static bool strand(size_t budget, long failure, cpxFrame frame, uint64_t wanted) {
    Match *match = matchNew(budget, 3, 2, GROWTH_NONE);
    cpxWorld *world = match->rig.world;
    playTo(match, 4, 2);
    failAllocations(failure, 1);
    cpxSessionGetHash(match->session, frame);
    failAllocations(0, 0);
    const bool isStranded = cpxWorldGetFrame(world) == frame;
    if (isStranded && frame == 4) {
        EXPECT_OK(cpxHistoryRecord(match->rig.history));
    } else if (isStranded) {
        EXPECT_REFUSAL(cpxHistoryRecord(match->rig.history), CPX_ERROR_STATE, "confirmed frame");
        EXPECT_REFUSAL(cpxHistoryDropFuture(match->rig.history), CPX_ERROR_STATE, "confirmed");
    }
    EXPECT(playTo(match, 6, 2) == wanted, "failing allocation %ld changed the match", failure);
    matchFree(match);
    return isStranded;
}

LOOP_TEST(aWorldThatAFailureLeftBehindCannotLoseItsWayBack, 2) {
    Match *twin = matchNew(MEBIBYTE, 3, 0, GROWTH_NONE);
    const uint64_t wanted = playTo(twin, 6, 0);
    matchFree(twin);
    // The way back allocates only on a budget so tight that buffers are freed after each use.
    int stranded = 0;
    for (size_t budget = 2000; budget < 7000; budget += 100) {
        for (long failure = 0; failure < 8; failure++)
            stranded += strand(budget, failure, 4 - run, wanted);
    }
    ck_assert_int_gt(stranded, 0);
}
