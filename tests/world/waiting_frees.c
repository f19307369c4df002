// A free that is not safe at the moment waits until it is. The sanitizers see any that is missed.
#include <chipmunk_ext/redirect.h>

#include "../support/rig.h"

#include <stdio.h>
#include <unistd.h>

#include "../../chipmunk_ext/src/world/world.h"

static struct {
    cpxSnapshot *snapshot;
    cpxSession *session;
    cpxReplay *replay;
    int releases;
} held;

static void countRelease(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world, (void)data;
    held.releases += event == CPX_OBJECT_RELEASED && object.body;
}

static cpBool freeWorld(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)arbiter, (void)data;
    cpxWorldFree(cpxSpaceGetWorld(space));
    ck_assert(cpxSpaceGetWorld(space) && held.releases == 0);
    return cpTrue;
}

LOOP_TEST(aWorldFreedInAHandlerGoesWhenTheStepEnds, 4) {
    const Rig rig = rigNew(MEBIBYTE);
    addFloor(rig);
    addBall(rig, cpv(0, 6), 5);
    held.releases = 0;
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, countRelease, NULL));
    if (run == 3) runSteps(rig, 10);
    cpSpaceAddDefaultCollisionHandler(rig.space)->beginFunc = freeWorld;
    while (run == 0 && cpxSpaceGetWorld(rig.space)) EXPECT_OK(cpxWorldStep(rig.world));
    if (run == 1) EXPECT_OK(cpxWorldAdvance(rig.world, 0.25));
    if (run == 2) cpxSpaceStep(rig.space, 1);
    if (run == 3) EXPECT_OK(cpxHistoryVerify(rig.history, 9, NULL));
    ck_assert(!cpxSpaceGetWorld(rig.space) && held.releases == 1);
    cpSpaceFree(rig.space);
}

static void freeWorldInWalk(cpBody *body, void *world) {
    (void)body;
    cpxWorldFree(world);
}

TEST(aWorldFreedOutsideAStepGoesWithItsSpace) {
    const Rig rig = rigNew(MEBIBYTE);
    addBall(rig, cpvzero, 5);
    held.releases = 0;
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, countRelease, NULL));
    cpSpaceEachBody(rig.space, freeWorldInWalk, rig.world);
    ck_assert_int_eq(held.releases, 0);
    cpSpaceFree(rig.space);
    ck_assert_int_eq(held.releases, 1);
}

static void freeAllButTheWorld(cpxWorld *world, void *data) {
    (void)data;
    if (cpxWorldGetFrame(world) != 3) return;
    cpxHistoryFree(cpxWorldGetHistory(world));
    cpxSnapshotFree(held.snapshot);
    EXPECT_OK(cpxReplayClose(held.replay));
    cpxSessionFree(held.session);
}

TEST(whatAStepFreesIsGoneAfterIt) {
    const Rig rig = rigNew(MEBIBYTE);
    char path[64];
    (void)snprintf(path, sizeof path, "frees-%ld.replay", (long)getpid());
    cpxSnapshot *kept = cpxSnapshotNew(rig.world);
    held.snapshot = cpxSnapshotNew(rig.world);
    held.session = cpxSessionNew(rig.world, 1, 1, 8);
    EXPECT_OK(cpxSessionAddLocalPlayer(held.session, 0, 0, NULL, NULL));
    held.replay = cpxReplayRecord(rig.world, path);
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, freeAllButTheWorld, NULL));
    runSteps(rig, 3);
    const cpxWorld *world = rig.world;
    ck_assert(!world->history && !world->session && !world->replay);
    ck_assert(world->snapshots.count == 1 && world->snapshots.items[0] == kept);
    ck_assert_int_eq(cpxReplayGetLastFrame(cpxReplayPlay(rig.world, path)), 3);
    rigFree(rig);
    ck_assert_int_eq(remove(path), 0);
}

static void renewHistory(cpxWorld *world, void *data) {
    (void)data;
    if (cpxWorldGetFrame(world) != 5) return;
    cpxHistoryFree(cpxWorldGetHistory(world));
    ck_assert(cpxHistoryNew(world, MEBIBYTE));
}

TEST(aStepMayReplaceTheHistory) {
    const Rig rig = rigNew(MEBIBYTE);
    addBall(rig, cpvzero, 5);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, renewHistory, NULL));
    runSteps(rig, 9);
    ck_assert_int_eq(cpxHistoryGetFirstFrame(cpxWorldGetHistory(rig.world)), 5);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, NULL, NULL));
    EXPECT_OK(cpxHistoryVerify(cpxWorldGetHistory(rig.world), 4, NULL));
    rigFree(rig);
}

TEST(aHistoryWaitsForItsSession) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxSession *session = cpxSessionNew(rig.world, 1, 1, 8);
    cpxHistoryFree(rig.history);
    runSteps(rig, 3);
    ck_assert_int_eq(cpxHistoryGetLastFrame(cpxWorldGetHistory(rig.world)), 3);
    cpxSessionFree(session);
    ck_assert(!cpxWorldGetHistory(rig.world));
    rigFree(rig);
}

static void freeWhileRestoring(cpxWorld *world, cpxObjectEvent event, cpxObject object,
                               void *data) {
    (void)object, (void)data;
    if (event != CPX_OBJECT_LEFT) return;
    cpxSnapshotFree(held.snapshot);
    cpxHistoryFree(cpxWorldGetHistory(world));
}

TEST(whatTheObjectFunctionFreesGoesBeforeTheNextStep) {
    const Rig rig = rigNew(MEBIBYTE);
    held.snapshot = cpxSnapshotNew(rig.world);
    addBall(rig, cpvzero, 5);
    runSteps(rig, 3);
    EXPECT_OK(cpxWorldSetObjectFunc(rig.world, freeWhileRestoring, NULL));
    EXPECT_OK(cpxSnapshotRestore(held.snapshot));
    runSteps(rig, 1);
    ck_assert(!cpxWorldGetHistory(rig.world) && !rig.world->snapshots.count);
    rigFree(rig);
}

TEST(aHeapFreedFirstRewindsUntilItGoesWithItsWorld) {
    const Rig rig = rigNew(MEBIBYTE);
    cpxHeap *heap = cpxHeapNew();
    int *number = cpxHeapAlloc(heap, sizeof *number);
    EXPECT_OK(cpxWorldAddHeap(rig.world, heap));
    runSteps(rig, 1);
    *number = 1;
    cpxHeapFree(heap);
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    ck_assert_int_eq(*number, 0);
    rigFree(rig);
}
