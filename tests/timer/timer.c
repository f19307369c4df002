#include "../support/rig.h"

typedef struct Firings {
    int count;
    cpxFrame frames[32];
    cpxTimer handles[32];
} Firings;

static void record(cpxWorld *world, cpxTimer timer, void *data) {
    Firings *firings = data;
    firings->frames[firings->count % 32] = cpxWorldGetFrame(world);
    firings->handles[firings->count++ % 32] = timer;
}

TEST(aTimerFiresInTheFirstStepThatReachesIt) {
    static const struct {
        double seconds;
        cpxFrame frame;
    } cases[] = {{0, 1},
                 {0.1, 6},
                 {0.5, 30},
                 {0.3F, 18},
                 {DT / 2, 1},
                 {6.0000009 * DT, 6},
                 {6.000002 * DT, 7}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const Rig rig = rigNew(0);
        Firings firings = {0};
        const cpxTimer timer = cpxTimerAfter(rig.world, cases[i].seconds, record, &firings);
        runSteps(rig, 40);
        ck_assert_int_eq(firings.count, 1);
        ck_assert_int_eq(firings.frames[0], cases[i].frame);
        EXPECT_REFUSAL(cpxTimerStart(rig.world, timer), CPX_ERROR_ARGUMENT, "expired");
        rigFree(rig);
    }
}

TEST(repeatsNeverDrift) {
    const Rig rig = rigNew(0);
    Firings eighths = {0}, sevenths = {0}, quarters = {0};
    cpxTimerEvery(rig.world, 0.125, record, &eighths);
    cpxTimerEvery(rig.world, 1.0 / 7, record, &sevenths);
    cpxTimerEvery(rig.world, DT / 4, record, &quarters);
    for (int64_t frame = 1; frame <= 1000000; frame++) {
        runSteps(rig, 1);
        EXPECT(frame != 3600 || eighths.count == 480, "%d firings in a minute", eighths.count);
        EXPECT(sevenths.count == frame * 7 / 60 && quarters.count == 4 * frame,
               "drifted by frame %d", (int)frame);
    }
    ck_assert(!cpxTimerEvery(rig.world, DT / 1025, record, NULL).id &&
              strstr(cpxGetError(), "1024"));
    ck_assert(cpxTimerEvery(rig.world, DT / 1024, record, &quarters).id);
    rigFree(rig);
}

TEST(orderIsDueTimeThenCreation) {
    const Rig rig = rigNew(0);
    Firings firings = {0};
    const cpxTimer late = cpxTimerAfter(rig.world, 0.9 * DT, record, &firings);
    const cpxTimer twice = cpxTimerEvery(rig.world, 0.5 * DT, record, &firings);
    const cpxTimer tied = cpxTimerAfter(rig.world, 0.5 * DT, record, &firings);
    runSteps(rig, 1);
    const cpxTimer expected[] = {twice, tied, late, twice};
    ck_assert_int_eq(firings.count, 4);
    ck_assert_mem_eq(firings.handles, expected, sizeof expected);
    rigFree(rig);
}

static void cancelAll(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer;
    Firings *firings = data;
    firings->count++;
    for (int i = 0; i < 10; i++) cpxTimerCancel(world, firings->handles[i]);
}

TEST(theFirstOfTenCancelsThemAll) {
    const Rig rig = rigNew(0);
    Firings firings = {0};
    for (int i = 0; i < 10; i++)
        firings.handles[i] = cpxTimerEvery(rig.world, 0.1, cancelAll, &firings);
    runSteps(rig, 30);
    ck_assert_int_eq(firings.count, 1);
    rigFree(rig);
}

static void cancelSelf(cpxWorld *world, cpxTimer timer, void *calls) {
    ++*(int *)calls;
    EXPECT_OK(cpxTimerCancel(world, timer));
}

static void freeData(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    Firings *released = data;
    if (event != CPX_OBJECT_RELEASED || object.timer.id != released->handles[0].id) return;
    released->count += *(int *)object.userData;
    free(object.userData);
}

TEST(aFastRepeatCancelsItselfAndItsHandleGoesStale) {
    const Rig rig = rigNew(0);
    Firings released = {0}, other = {0};
    released.handles[0] = cpxTimerEvery(rig.world, DT / 4, cancelSelf, calloc(1, sizeof(int)));
    cpxWorldSetObjectFunc(rig.world, freeData, &released);
    runSteps(rig, 2);
    ck_assert_int_eq(released.count, 1);
    const cpxTimer successor = cpxTimerAfter(rig.world, 0.1, record, &other);
    ck_assert_int_eq(cpxTimerCancel(rig.world, released.handles[0]), CPX_ERROR_ARGUMENT);
    ck_assert(cpxTimerIsRunning(rig.world, successor) &&
              !cpxTimerIsRunning(rig.world, released.handles[0]));
    rigFree(rig);
}

static void restart(cpxWorld *world, cpxTimer timer, void *data) {
    record(world, timer, data);
    EXPECT_OK(cpxTimerStart(world, timer));
}

static void chain(cpxWorld *world, cpxTimer timer, void *data) {
    record(world, timer, data);
    cpxTimerAfter(world, 0, chain, data);
}

TEST(restartsAndZeroDelaysWaitForTheirFrames) {
    const Rig rig = rigNew(0);
    Firings restarts = {0}, links = {0};
    EXPECT_OK(cpxTimerStart(rig.world, cpxTimerNew(rig.world, 0.1, restart, &restarts)));
    cpxTimerAfter(rig.world, 0, chain, &links);
    runSteps(rig, 30);
    ck_assert(restarts.count == 5 && links.count == 30);
    for (int i = 0; i < 5; i++) ck_assert_int_eq(restarts.frames[i], 6 * (i + 1));
    for (int i = 0; i < 30; i++) ck_assert_int_eq(links.frames[i], i + 1);
    rigFree(rig);
}

TEST(aPausedTimerOutlastsAPausedWorld) {
    const Rig rig = rigNew(0);
    Firings firings = {0};
    const cpxTimer timer = cpxTimerAfter(rig.world, 1, record, &firings);
    runSteps(rig, 15);
    EXPECT_REFUSAL(cpxTimerStart(rig.world, timer), CPX_ERROR_STATE, "running already");
    EXPECT_OK(cpxTimerPause(rig.world, timer));
    cpxWorldSetTimeScale(rig.world, 0);
    cpxWorldSetTimeScale(rig.world, 1);
    for (int i = 0; i < 100; i++) EXPECT_OK(cpxWorldAdvance(rig.world, DT));
    EXPECT_OK(cpxTimerPause(rig.world, timer));
    ck_assert(!cpxTimerIsRunning(rig.world, timer) && firings.count == 0);
    ck_assert_double_eq_tol(cpxTimerGetProgress(rig.world, timer), 0.25, 1e-12);
    ck_assert_double_eq_tol(cpxTimerGetRemaining(rig.world, timer), 0.75, 1e-12);
    EXPECT_OK(cpxTimerStart(rig.world, timer));
    runSteps(rig, 50);
    ck_assert_int_eq(firings.frames[0], 160);
    rigFree(rig);
}

// Random calls and seeks, checked against timers that simply count steps.
enum { MODELS = 12, MODEL_FRAMES = 400 };

typedef struct Model {
    cpxTimer handle;
    int kind, duration, elapsed, expected, fired;
    bool isRunning;
} Model;

static void count(cpxWorld *world, cpxTimer timer, void *model) {
    (void)world, (void)timer;
    ((Model *)model)->fired++;
}

static void callAtRandom(cpxWorld *world, Model *model, uint64_t *seed) {
    const int choice = randomBelow(seed, 5), duration = 1 + randomBelow(seed, 20);
    if (!model->handle.id) {
        const int kind = choice % 3;
        const cpxTimer handle = (kind == 0   ? cpxTimerAfter
                                 : kind == 1 ? cpxTimerEvery
                                             : cpxTimerNew)(world, duration * DT, count, model);
        *model = (Model){handle, kind, duration, 0, 0, 0, kind != 2};
    } else if (choice == 0) {
        EXPECT(cpxTimerStart(world, model->handle) == (model->isRunning ? CPX_ERROR_STATE : CPX_OK),
               "start");
        model->isRunning = true;
    } else if (choice <= 2) {
        EXPECT_OK((choice == 1 ? cpxTimerPause : cpxTimerStop)(world, model->handle));
        model->isRunning = false;
        if (choice == 2) model->elapsed = 0;
    } else if (choice == 3 && (model->kind != 1 || duration > model->elapsed)) {
        EXPECT_OK(cpxTimerSetDuration(world, model->handle, duration * DT));
        model->duration = duration;
        if (model->elapsed > duration) model->elapsed = duration;
    } else {
        EXPECT_OK(cpxTimerCancel(world, model->handle));
        *model = (Model){0};
    }
}

static void stepModel(const cpxWorld *world, Model *model) {
    if (model->isRunning && ++model->elapsed >= model->duration) {
        model->expected++;
        model->elapsed = 0;
        model->isRunning = model->kind == 1;
        if (model->kind == 0) model->handle.id = 0;
    }
    EXPECT(model->fired == model->expected, "fired %d times, not %d", model->fired,
           model->expected);
    EXPECT(cpxTimerIsRunning(world, model->handle) == model->isRunning, "running");
    const double remaining = model->handle.id ? (model->duration - model->elapsed) * DT : 0;
    EXPECT(fabs(cpxTimerGetRemaining(world, model->handle) - remaining) < 1e-9, "remaining");
}

static void stepModels(cpxWorld *world, void *models) {
    for (int i = 0; i < MODELS; i++) stepModel(world, (Model *)models + i);
}

LOOP_TEST(timersMatchAModelThroughRewinds, 20) {
    const Rig rig = rigNew(MEBIBYTE);
    Model models[MODELS] = {0};
    uint64_t seed = (uint64_t)run;
    cpxWorldAddState(rig.world, models, sizeof models);
    cpxWorldSetPostStepFunc(rig.world, stepModels, models);
    cpxHistorySetExactFrames(rig.history, 10);
    for (int i = 0; i < MODEL_FRAMES; i++) {
        callAtRandom(rig.world, &models[randomBelow(&seed, MODELS)], &seed);
        runSteps(rig, 1);

        const int last = (int)cpxWorldGetFrame(rig.world);
        for (int k = 0; k < 2 && randomBelow(&seed, 20) == 0; k++)
            EXPECT_OK(
                cpxHistorySeek(rig.history, last - randomBelow(&seed, last < 25 ? last : 25)));
    }
    rigFree(rig);
}

TEST(aShortenedRepeatFiresOnceForItsBacklog) {
    const Rig rig = rigNew(0);
    Firings firings = {0};
    const cpxTimer timer = cpxTimerEvery(rig.world, 10, record, &firings);
    runSteps(rig, 100);
    EXPECT_OK(cpxTimerSetDuration(rig.world, timer, 0.1));
    runSteps(rig, 6);
    ck_assert(firings.count == 2 && firings.frames[0] == 101 && firings.frames[1] == 106);
    ck_assert_double_eq(cpxTimerGetDuration(rig.world, timer), 0.1);
    rigFree(rig);
}

TEST(aReplayHandsOutTheSameHandles) {
    const Rig rig = rigNew(MEBIBYTE);
    Firings links = {0};
    cpxWorldAddState(rig.world, &links, sizeof links);
    cpxTimerAfter(rig.world, 0, chain, &links);
    runSteps(rig, 20);
    const Firings first = links;
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    ck_assert_int_eq(links.count, 5);
    runSteps(rig, 15);
    ck_assert_mem_eq(first.handles, links.handles, sizeof links.handles);
    rigFree(rig);
}

static void quicken(cpxWorld *world, void *timer) {
    EXPECT_OK(cpxTimerSetDuration(world, *(cpxTimer *)timer,
                                  0.125 - 1e-9 * (double)cpxWorldGetFrame(world)));
}

LOOP_TEST(aDurationSetInEveryStepNeitherStallsNorDrifts, 2) {
    const Rig rig = rigNew(0);
    Firings firings = {0};
    cpxTimer timer = cpxTimerEvery(rig.world, 1, record, &firings);
    (run ? cpxWorldSetPostStepFunc : cpxWorldSetPreStepFunc)(rig.world, quicken, &timer);
    runSteps(rig, 3600);
    ck_assert_int_eq(firings.count, 480);
    rigFree(rig);
}
