// Delays, time steps and wall time given as floats, and the default cap on steps.
#include "../support/rig.h"

typedef struct Clock {
    cpSpace *space;
    cpxWorld *world;
} Clock;

static Clock newClock(double dt) {
    cpSpace *space = cpSpaceNew();
    return (Clock){space, cpxWorldNew(space, dt)};
}

static void freeClock(Clock clock) {
    cpxWorldFree(clock.world);
    cpSpaceFree(clock.space);
}

static void noteFrame(cpxWorld *world, cpxTimer timer, void *frame) {
    (void)timer;
    *(cpxFrame *)frame = cpxWorldGetFrame(world);
}

static const int rates[] = {30, 50, 60, 90, 120, 144};

LOOP_TEST(aFloatFiresInTheStepThatWasMeant, 18) {
    enum { TIMERS = 1000 };
    const int rate = rates[run % 6];
    const bool isFloatStep = run / 6 != 0, isFloatDelay = run / 6 != 1;
    const Clock clock = newClock(isFloatStep ? 1.0F / (float)rate : 1.0 / rate);
    static cpxFrame hundredths[TIMERS + 1], steps[TIMERS + 1];
    for (int i = 1; i <= TIMERS; i++) {
        cpxTimerAfter(clock.world, isFloatDelay ? (float)i / 100 : i / 100.0, noteFrame,
                      &hundredths[i]);
        const cpxTimer timer = cpxTimerAfter(clock.world, 99, noteFrame, &steps[i]);
        EXPECT_OK(cpxTimerSetDuration(clock.world, timer,
                                      isFloatDelay ? (float)i / (float)rate : (double)i / rate));
    }
    for (int i = 0; i < 1500; i++) EXPECT_OK(cpxWorldStep(clock.world));
    for (int i = 1; i <= TIMERS; i++) {
        EXPECT(hundredths[i] == (i * rate + 99) / 100, "%d hundredths took %d steps", i,
               (int)hundredths[i]);
        EXPECT(steps[i] == i, "%d steps took %d", i, (int)steps[i]);
    }
    freeClock(clock);
}

typedef struct Metronome {
    int64_t beats, numerator, denominator; ///< The period is that fraction of a step.
} Metronome;

static void beat(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer;
    Metronome *metronome = data;
    const int64_t due = ++metronome->beats * metronome->numerator;
    EXPECT(cpxWorldGetFrame(world) == (due + metronome->denominator - 1) / metronome->denominator,
           "beat %d came at frame %d", (int)metronome->beats, (int)cpxWorldGetFrame(world));
}

LOOP_TEST(aFloatRepeatNeverDrifts, 6) {
    const int rate = rates[run];
    const Clock clock = newClock(1.0F / (float)rate);
    Metronome tenths = {0, rate, 10}, eighths = {0, rate, 8}, odd = {0, 33 * rate, 100};
    cpxTimerEvery(clock.world, 0.1F, beat, &tenths);
    cpxTimerEvery(clock.world, 0.125, beat, &eighths);
    cpxTimerEvery(clock.world, 0.33F, beat, &odd);
    for (int i = 0; i < 300 * rate; i++) EXPECT_OK(cpxWorldStep(clock.world));
    ck_assert(tenths.beats == 3000 && eighths.beats == 2400 && odd.beats == 909);
    freeClock(clock);
}

TEST(doublesAreStillTakenToAMillionthOfAStep) {
    // 1,000 seconds and 62.5 are floats too, but exact ones.
    const Clock clock = newClock(1000 / 5000.0001);
    const double dt = cpxWorldGetTimeStep(clock.world);
    cpxFrame fired[3] = {0};
    cpxTimerAfter(clock.world, 1000, noteFrame, &fired[0]);
    cpxTimerAfter(clock.world, (5000 + 3e-6) * dt, noteFrame, &fired[1]);
    cpxTimerEvery(clock.world, 62.5, noteFrame, &fired[2]);
    for (int i = 0; i < 5002; i++) EXPECT_OK(cpxWorldStep(clock.world));
    ck_assert(fired[0] == 5001 && fired[1] == 5001 && fired[2] == 5001);
    freeClock(clock);
}

LOOP_TEST(advancingByAStepGivenAsAFloatTakesThatStep, 12) {
    const float single = 1.0F / (float)rates[run % 6];
    const double exact = 1.0 / rates[run % 6];
    const Clock clock = newClock(run < 6 ? exact : single);
    for (int i = 1; i <= 1000; i++) {
        EXPECT_OK(cpxWorldAdvance(clock.world, run < 6 ? single : exact));
        EXPECT(cpxWorldGetFrame(clock.world) == i, "call %d", i);
    }
    freeClock(clock);
}

TEST(onlyTheDefaultCapOnStepsFollowsTheTimeScale) {
    const Clock clock = newClock(DT);
    EXPECT_OK(cpxWorldSetTimeScale(clock.world, 0.1));
    ck_assert_int_eq(cpxWorldGetMaxSteps(clock.world), 15);
    EXPECT_OK(cpxWorldSetTimeScale(clock.world, 10));
    for (int i = 0; i < 30; i++) EXPECT_OK(cpxWorldAdvance(clock.world, 1.0 / 30));
    ck_assert_int_eq(cpxWorldGetFrame(clock.world), 600);
    EXPECT_OK(cpxWorldAdvance(clock.world, 5));
    ck_assert_int_eq(cpxWorldGetFrame(clock.world), 750);
    EXPECT_OK(cpxWorldSetMaxSteps(clock.world, 4));
    EXPECT_OK(cpxWorldAdvance(clock.world, 5));
    ck_assert_int_eq(cpxWorldGetFrame(clock.world), 754);
    freeClock(clock);
}
