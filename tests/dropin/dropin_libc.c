// Threads, other allocators' blocks, files and POSIX's generators, under dropin.h.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): it asks for random
#include <stdio.h>
#include <stdlib.h>

// Code that was built without the header.
static void *(*const libcMalloc)(size_t) = malloc;
#ifndef _WIN32
static void (*const libcSrand48)(long) = srand48;
static double (*const libcDrand48)(void) = drand48;
static long (*const libcLrand48)(void) = lrand48, (*const libcMrand48)(void) = mrand48;
#endif

#include "dropin_rig.h"

CPX_STATE static char *label;
CPX_STATE static FILE *journal;
static int releases;

static char *foreignText(void) {
    return memcpy(libcMalloc(8), "Level 1", 8);
}

/// The variable is cleared first, as a smart pointer does it.
static void freeLabel(void) {
    char *old = label;
    label = NULL;
    free(old);
}

static void growLabel(void) {
    label = realloc(label, 5000);
    label[6] = '2';
}

LOOP_TEST(anotherAllocatorsBlockComesBackWithItsPointer, 2) {
    startQuietGame();
    char *const first = label = foreignText();
    runTicks(stepSpace, 3, 0);
    runTicks(run ? growLabel : freeLabel, 1, 0);
    ck_assert(run ? strcmp(label, "Level 2") == 0 && cpxDropinIsInHeap(label) : !label);
    ck_assert_uint_eq(cpxDropinUsableSize(label), run ? 5000 : 0);
    runTicks(stepSpace, 3, 0);
    runTicks(stepSpace, 5, 1);
    ck_assert(label == first && strcmp(label, "Level 1") == 0 && cpxDropinUsableSize(label) >= 8);
    free(label);
}

static void countRelease(void *resource) {
    (void)resource;
    releases++;
}

static void releaseBoth(void) {
    static char unheld;
    cpxDropinReleaseIfHeld(countRelease, &unheld);
    cpxDropinReleaseIfHeld(countRelease, label);
}

TEST(onlyWhatRewindingMemoryHoldsWaits) {
    static char held;
    startQuietGame();
    label = &held;
    runTicks(stepSpace, 2, 0);
    runTicks(releaseBoth, 1, 0);
    ck_assert_int_eq(releases, 1);
    cpxDropinReleaseAll();
    ck_assert_int_eq(releases, 2);
}

TEST(whatDrawingReplacesWaitsUntilNoFrameHasIt) {
    static char textures[20];
    startQuietGame();
    label = textures;
    for (int i = 1; i < 20; i++) {
        runTicks(stepSpace, 1, 0);
        cpxDropinReleaseIfHeld(countRelease, label);
        label = &textures[i];
    }
    runTicks(stepSpace, 9, 1);
    ck_assert(label == &textures[9] && releases == 0);
    runTicks(stepSpace, 1, 0);
    cpxDropinReleaseAll();
    ck_assert_int_eq(releases, 9);
}

CPX_STATE static cpBody *sprite;

/// With `label` set, the user data is cleared first.
static void destroySprite(void) {
    void *texture = cpBodyGetUserData(sprite);
    if (label) cpBodySetUserData(sprite, NULL);
    cpSpaceRemoveBody(space, sprite);
    cpBodyFree(sprite);
    cpxDropinReleaseIfHeld(countRelease, texture);
}

LOOP_TEST(whatUserDataHoldsWaitsToo, 2) {
    static char texture, clearsFirst;
    startQuietGame();
    label = run ? &clearsFirst : NULL;
    sprite = cpSpaceAddBody(space, cpBodyNew(1, 1));
    cpBodySetUserData(sprite, &texture);
    runTicks(stepSpace, 3, 0);
    runTicks(destroySprite, 1, 0);
    runTicks(stepSpace, 2, 1);
    ck_assert(cpBodyGetUserData(sprite) == &texture && releases == 0);
    runTicks(destroySprite, 1, 0);
    cpxDropinReleaseAll();
    ck_assert_int_eq(releases, 1);
}

static void closeJournal(void) {
    ck_assert(fputs("end", journal) >= 0 && fclose(journal) == 0);
    journal = NULL;
}

TEST(aClosedFileIsFlushedAndComesBackOpen) {
    startQuietGame();
    ck_assert((journal = tmpfile()));
    runTicks(stepSpace, 3, 0);
    runTicks(closeJournal, 1, 0);
    runTicks(stepSpace, 2, 1);
    ck_assert(journal && ftell(journal) == 3 && cpxDropinFclose(journal) == 0);
}

CPX_STATE static char *pictures[6];
CPX_STATE static int echo;

static void makeLabel(void) {
    label = malloc(8);
    echo = releases;
}

/// The replay's blocks then lie at other addresses.
TEST(verifyPassesOverBlocksThatDrawingKeepsAndStillChecksVariables) {
    startQuietGame();
    for (int i = 0; i < 6; i++) {
        runTicks(makeLabel, 1, 0);
        pictures[i] = malloc(8);
    }
    runTicks(makeLabel, 1, 0);
    EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), 5, NULL));
    releases = 1;
    EXPECT_REFUSAL(cpxHistoryVerifyMemory(dropinHistory(), 5, NULL), CPX_ERROR_STATE, "is now 1");
}

TEST(drawingMayAllocateDuringAMatch) {
    static char pad;
    startQuietGame();
    ck_assert(cpxDropinStartSession(1, 0, &pad, 1));
    for (size_t i = 1; i < 9; i++) {
        runTicks(stepSpace, 1, 0);
        free(memset(malloc(i * 100), 1, i * 100));
    }
}

#ifndef _WIN32
#include <pthread.h>

CPX_STATE static double rolls[4];

static void roll(void) {
    rolls[0] = (double)random(), rolls[1] = drand48();
    rolls[2] = (double)lrand48(), rolls[3] = (double)mrand48();
}

TEST(posixGeneratorsRewindAndDrand48KeepsItsNumbers) {
    startQuietGame();
    srandom(3), srand48(-7), libcSrand48(-7);
    double past[10][4];
    for (int i = 0; i < 10; i++) {
        runTicks(roll, 1, 0);
        ck_assert(rolls[1] == libcDrand48() && rolls[2] == (double)libcLrand48() &&
                  rolls[3] == (double)libcMrand48());
        memcpy(past[i], rolls, sizeof rolls);
        (void)random(), (void)drand48(); // As drawing would.
    }
    runTicks(roll, 6, 1);
    runTicks(roll, 1, 0);
    for (int i = 0; i < 4; i++) ck_assert(rolls[i] == past[4][i] && rolls[i] != past[9][i]);
}

static void *work(void *given) {
    ck_assert(!cpxDropinIsGameThread());
    srand(1), srandom(1), srand48(1);
    (void)rand(), (void)random(), (void)drand48(), (void)lrand48(), (void)mrand48();
    void *own = malloc(64);
    ck_assert(own && !cpxDropinIsInHeap(own));
    free(own);
    return realloc(given, 100);
}

TEST(anotherThreadTouchesNothingThatRewinds) {
    startQuietGame();
    label = strdup("Level 1");
    runTicks(roll, 2, 0);
    pthread_t thread;
    void *grown = NULL;
    ck_assert(!pthread_create(&thread, NULL, work, label) && !pthread_join(thread, &grown));
    ck_assert(!cpxDropinIsInHeap(grown) && strcmp(grown, "Level 1") == 0);
    free(grown);
    runTicks(roll, 2, 0);
    EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), 3, NULL));
}

static void *freeJob(void *job) {
    free(job);
    return NULL;
}

static void runOnAThread(void *(*func)(void *), void *data) {
    pthread_t thread;
    EXPECT(!pthread_create(&thread, NULL, func, data) && !pthread_join(thread, NULL), "no thread");
}

static void makeJob(void) {
    label = malloc(700);
}

TEST(aBlockThatAnotherThreadFreesIsUsedAgain) {
    startQuietGame();
    // Verify leaves a place out of use, since it is a restore.
    for (int round = 0; round < 2; round++) {
        const char *last = NULL;
        for (int i = 0; i < 9; i++) {
            runTicks(makeJob, 1, 0);
            EXPECT(i < 2 || label == last, "job %d has a new place", i);
            last = label;
            runOnAThread(freeJob, label);
        }
        EXPECT_OK(cpxHistoryVerifyMemory(dropinHistory(), 8, NULL));
    }
}

/// By then the address is another block's, or the block is the game's again.
LOOP_TEST(aThreadThatFreesAfterARewindTakesNothingFromTheGame, 2) {
    startQuietGame();
    runTicks(stepSpace, 2, 0);
    runTicks(makeJob, 1, 0);
    char *job = label;
    runTicks(stepSpace, 2, 0);
    runTicks(stepSpace, run ? 1 : 3, 1);
    if (!run) runTicks(makeJob, 1, 0);
    runOnAThread(freeJob, job);
    runTicks(stepSpace, 2, 0);
    ck_assert(label == job && cpxDropinUsableSize(label) == 700);
}

static void *simulate(void *unused) {
    cpSpace *own = cpSpaceNew();
    cpBody *body = cpSpaceAddBody(own, cpBodyNew(1, 1));
    cpSpaceStep(own, DT);
    ck_assert(!cpxSpaceGetWorld(own));
    cpSpaceFree(own);
    cpBodyFree(body);
    cpxDropinOnUndo(countRelease, unused);
    cpxDropinRelease(countRelease, unused);
    return NULL;
}

static void askAThread(void) {
    runOnAThread(simulate, NULL);
    ck_assert_int_eq(releases, 1);
}

TEST(aWorkersSpaceAndReleasesAreNoPartOfTheTick) {
    startDropin();
    runTicks(askAThread, 1, 0);
}
#endif
