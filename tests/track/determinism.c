// The hash: two processes agree on it, and it covers the simulation and nothing else.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)

#include "../support/game.h"
#include "../support/game_joints.h"

#include <stdio.h>
#include <stdlib.h>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>

enum { SEEDS = 6, FRAMES = 200, JUNK = 2000, REPORT_FD = 63 };

typedef struct Report {
    uintptr_t bodyAddress;
    Reading readings[SEEDS][FRAMES];
} Report;

/// Leaves holes of all sizes in the heap, so that later objects land in no particular order.
static void churn(void *junk[JUNK], uint64_t *random, int count) {
    for (int i = 0; i < count; i++) {
        void **block = &junk[randomBelow(random, JUNK)];
        free(*block);
        *block = randomBelow(random, 2) ? malloc(16 + (size_t)randomBelow(random, 700)) : NULL;
    }
}

static void playGames(Report *report, int churnPerFrame) {
    void *junk[JUNK] = {0};
    uint64_t random = 1;
    for (int seed = 0; seed < SEEDS; seed++) {
        churn(junk, &random, 100 * churnPerFrame);
        Game *game = gameNew((uint64_t)seed, false);
        report->bodyAddress = (uintptr_t)game->state.actors[GROUND].body;
        for (int frame = 0; frame < FRAMES; frame++) {
            churn(junk, &random, churnPerFrame);
            gameStep(game);
            report->readings[seed][frame] = gameRead(game);
        }
        gameFree(game);
    }
    for (int i = 0; i < JUNK; i++) free(junk[i]);
}

static void reportAndExit(void) {
    static Report report;
    playGames(&report, 50);
    FILE *out = fdopen(REPORT_FD, "wb");
    _exit(out && fwrite(&report, sizeof report, 1, out) == 1 && fclose(out) == 0 ? 0 : 1);
}

__attribute__((constructor)) static void actAsSecondProcess(void) {
    if (getenv("CPX_TESTS_SECOND_PROCESS") && freopen("/dev/null", "w", stdout)) reportAndExit();
}

/// Where the program can be found and started anew, its code moves as well as its heap.
static void becomeSecondProcess(void) {
    char path[4096] = {0};
    if (readlink("/proc/self/exe", path, sizeof path - 1) > 0) {
        setenv("CPX_TESTS_SECOND_PROCESS", "1", 1);
        execl(path, path, (char *)NULL);
    }
    reportAndExit();
}

static void askSecondProcess(Report *report) {
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0 && dup2(ends[1], REPORT_FD) == REPORT_FD) becomeSecondProcess();
    close(ends[1]);
    FILE *in = fdopen(ends[0], "rb");
    EXPECT(child > 0 && in, "there is no second process");
    EXPECT(fread(report, sizeof *report, 1, in) == 1, "the second process made no report");
    ck_assert_int_eq(fclose(in), 0);
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
}

TEST(processesWithDifferentHeapsAgreeAtEveryFrame) {
    static Report ours;
    static Report theirs;
    askSecondProcess(&theirs);
    playGames(&ours, 0);
    EXPECT(ours.bodyAddress != theirs.bodyAddress, "the heaps were laid out alike");
    for (int seed = 0; seed < SEEDS; seed++) {
        for (int frame = 0; frame < FRAMES; frame++) {
            const char *difference =
                readingDifference(&ours.readings[seed][frame], &theirs.readings[seed][frame]);
            EXPECT(!difference, "seed %d, frame %d differs in %s", seed, frame + 1, difference);
        }
    }
}
#endif

typedef struct Sample {
    Rig rig;
    cpShape *floor;
    cpBody *crate;
    cpConstraint *joint;
    cpxConveyor *belt;
    cpxTimer timer;
    int score;
} Sample;

static void ring(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

static void makeSample(Sample *sample, size_t budget) {
    const Rig rig = rigNew(budget);
    *sample = (Sample){rig, .floor = addFloor(rig)};
    sample->crate = addCrate(rig, cpv(3, 20));
    sample->joint = newJoint(SPRING, cpSpaceGetStaticBody(rig.space), sample->crate);
    cpxWorldAddConstraint(rig.world, sample->joint);
    sample->belt = cpxConveyorNew(rig.world, cpv(200, 50), cpv(400, 50), 10);
    sample->timer = cpxTimerAfter(rig.world, 5, ring, sample);
    EXPECT_OK(cpxWorldAddState(rig.world, &sample->score, sizeof sample->score));
    runSteps(rig, 20);
}

/// Returns false once `which` is past the last change.
static bool changeSimulation(const Sample *sample, int which) {
    const cpVect velocity = cpBodyGetVelocity(sample->crate);
    const cpVect nudged = {velocity.x, velocity.y + cpfmax(cpfabs(velocity.y), 1e-9) * 1e-6};
    switch (which) {
    case 0:
        cpBodySetVelocity(sample->crate, nudged);
        break;
    case 1:
        cpBodySetPosition(sample->crate, cpv(3, 40));
        break;
    case 2:
        cpBodySetAngle(sample->crate, cpBodyGetAngle(sample->crate) + 2 * CP_PI);
        break;
    case 3:
        cpBodySetTorque(sample->crate, 1);
        break;
    case 4:
        cpBodySetMass(sample->crate, 2);
        break;
    case 5:
        cpShapeSetFriction(shapeOf(sample->crate), 0.7);
        break;
    case 6:
        cpShapeSetFilter(shapeOf(sample->crate), CP_SHAPE_FILTER_NONE);
        break;
    case 7:
        cpShapeSetElasticity(sample->floor, 0.5);
        break;
    case 8:
        cpDampedSpringSetStiffness(sample->joint, 31);
        break;
    case 9:
        cpSpaceSetDamping(sample->rig.space, 0.9);
        break;
    case 10:
        addBall(sample->rig, cpv(900, 900), 1);
        break;
    case 11:
        EXPECT_OK(cpxWorldRemoveConstraint(sample->rig.world, sample->joint));
        break;
    case 12:
        EXPECT_OK(cpxTimerPause(sample->rig.world, sample->timer));
        break;
    case 13:
        EXPECT_OK(cpxTimerSetDuration(sample->rig.world, sample->timer, 6));
        break;
    case 14:
        EXPECT_OK(cpxConveyorSetSpeed(sample->belt, 1));
        break;
    default:
        return false;
    }
    return true;
}

TEST(theHashCoversPhysicsTimersAndBelts) {
    bool changed = true;
    for (int which = 0; changed; which++) {
        Sample sample;
        makeSample(&sample, 0);
        const uint64_t before = cpxWorldGetHash(sample.rig.world);
        changed = changeSimulation(&sample, which);
        EXPECT((cpxWorldGetHash(sample.rig.world) != before) == changed, "change %d", which);
        rigFree(sample.rig);
    }
}

/// Gives every slot that can hold an address the sample's own.
static void plantAddresses(Sample *sample) {
    cpShapeFilter filter = CP_SHAPE_FILTER_ALL;
    filter.group = (cpGroup)sample;
    cpShapeSetFilter(shapeOf(sample->crate), filter);
    cpShapeSetUserData(shapeOf(sample->crate), sample);
    cpBodySetUserData(sample->crate, sample);
    cpConstraintSetUserData(sample->joint, sample);
    cpSpaceSetUserData(sample->rig.space, sample);
    EXPECT_OK(cpxConveyorSetUserData(sample->belt, sample));
    EXPECT_OK(cpxConveyorSetFilter(sample->belt, filter));
}

TEST(theHashIgnoresAddressesGameMemoryAndRollbacks) {
    Sample plain;
    Sample other;
    makeSample(&plain, 0);
    makeSample(&other, MEBIBYTE);
    addCrate(other.rig, cpv(0, 50));
    ck_assert(cpxTimerEvery(other.rig.world, 0.1, ring, NULL).id);
    runSteps(other.rig, 10);
    EXPECT_OK(cpxHistorySeek(other.rig.history, 20));
    other.score = 99;
    plantAddresses(&plain);
    plantAddresses(&other);
    addCrate(plain.rig, cpv(10, 60));
    addCrate(other.rig, cpv(10, 60));
    for (int i = 0; i < 30; i++) {
        EXPECT(cpxWorldGetHash(plain.rig.world) == cpxWorldGetHash(other.rig.world), "step %d", i);
        runSteps(plain.rig, 1);
        runSteps(other.rig, 1);
    }
    rigFree(plain.rig);
    rigFree(other.rig);
}

static void keepHash(cpxWorld *world, void *hash) {
    *(uint64_t *)hash = cpxWorldGetHash(world);
}

static void hashWhileLocked(cpShape *shape, void *world) {
    (void)shape;
    EXPECT_REFUSAL(cpxWorldGetHash(world), 0, "locked");
}

TEST(theHashIsLegalInThePostStepFunctionButNotInALockedSpace) {
    Sample sample;
    makeSample(&sample, MEBIBYTE);
    uint64_t hash = 0;
    EXPECT_OK(cpxWorldSetPostStepFunc(sample.rig.world, keepHash, &hash));
    runSteps(sample.rig, 1);
    ck_assert(hash != 0 && hash == cpxWorldGetHash(sample.rig.world));
    cpSpaceEachShape(sample.rig.space, hashWhileLocked, sample.rig.world);
    rigFree(sample.rig);
}
