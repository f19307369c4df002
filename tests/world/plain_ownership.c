// Who frees what Chipmunk's own calls made, once a rewind or a load has come between. A second free
// or a leak is for the sanitizers to see, and the tests say which of the two it would be.
#include <chipmunk_ext/redirect.h>

#include "../../chipmunk_ext/src/world/world.h"
#include "../support/workshop.h"

typedef struct Bob {
    cpBody *body;
    cpShape *shape;
    cpConstraint *pin;
    cpBody *anchor; ///< In no space.
} Bob;

typedef struct Play {
    cpSpace *space;
    cpxWorld *world;
    cpxHistory *history;
    Bob bob; ///< It rewinds, and is archived.
    int warnings, released, releasedToGame;
} Play;

static void noteWarning(cpxWorld *world, const char *message, void *play) {
    (void)world;
    if (strstr(message, "a snapshot was restored")) return;
    EXPECT(strstr(message, "cpxWorldAdd*"), "%s", message);
    ((Play *)play)->warnings++;
}

static void noteEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    Play *play = data;
    play->released += event == CPX_OBJECT_RELEASED;
    play->releasedToGame += event == CPX_OBJECT_RELEASED && object.isGameOwned;
}

static void describe(cpxArchive *archive, void *data) {
    Bob *bob = data;
    bob->body = cpxArchiveBody(archive, "body", bob->body);
    bob->shape = cpxArchiveShape(archive, "shape", bob->shape);
    bob->pin = cpxArchiveConstraint(archive, "pin", bob->pin);
    bob->anchor = cpxArchiveBody(archive, "anchor", bob->anchor);
}

static void begin(Play *play, bool hasState) {
    *play = (Play){.space = cpSpaceNew()};
    play->world = cpxWorldNew(play->space, DT);
    play->history = cpxHistoryNew(play->world, MEBIBYTE);
    EXPECT_OK(cpxWorldSetWarningFunc(play->world, noteWarning, play));
    if (!hasState) return;
    EXPECT_OK(cpxWorldAddState(play->world, &play->bob, sizeof play->bob));
    EXPECT_OK(cpxWorldSetArchiveFunc(play->world, describe, &play->bob));
}

static void steps(const Play *play, int count) {
    for (int i = 0; i < count; i++) EXPECT_OK(cpxWorldStep(play->world));
}

static void load(const Play *play, cpxBuffer save) {
    EXPECT_OK(cpxWorldLoad(play->world, save.data, save.size));
}

static Bob addBob(cpSpace *space) {
    Bob bob = {cpSpaceAddBody(space, cpBodyNew(1, 50)), .anchor = cpBodyNewKinematic()};
    cpCircleShape *circle = cpCircleShapeInit(cpCircleShapeAlloc(), bob.body, 10, cpvzero);
    bob.shape = cpSpaceAddShape(space, (cpShape *)circle);
    bob.pin = cpSpaceAddConstraint(space, cpPinJointNew(bob.body, bob.anchor, cpvzero, cpv(0, 50)));
    return bob;
}

static void removeBob(cpSpace *space, Bob bob) {
    cpSpaceRemoveConstraint(space, bob.pin);
    cpSpaceRemoveShape(space, bob.shape);
    cpSpaceRemoveBody(space, bob.body);
}

static void freeBob(Bob bob) {
    cpConstraintFree(bob.pin);
    cpShapeFree(bob.shape);
    cpBodyFree(bob.body);
    cpBodyFree(bob.anchor);
}

enum { ORDERS = 6 };

/// Frees the world, the space and the game's objects in that order of the six.
static void end(Play *play, int order) {
    static const char *const orders[ORDERS] = {"wos", "wso", "ows", "osw", "swo", "sow"};
    EXPECT_OK(cpxWorldSetObjectFunc(play->world, noteEvent, play));
    for (const char *what = orders[order]; *what; what++) {
        if (*what == 's') cpSpaceFree(play->space);
        if (*what == 'o' && order == 0 && play->bob.body && cpBodyGetSpace(play->bob.body))
            removeBob(play->space, play->bob);
        if (*what == 'o') freeBob(play->bob), play->bob = (Bob){0};
        if (*what != 'w') continue;
        const int freedBefore = play->released - play->releasedToGame;
        cpxWorldFree(play->world);
        EXPECT(!play->bob.body || play->released - play->releasedToGame == freedBefore,
               "the world has freed what the game is about to");
    }
}

static void spawnAtFrame3(cpxWorld *world, void *data) {
    Play *play = data;
    if (cpxWorldGetFrame(world) == 3) play->bob = addBob(play->space);
}

LOOP_TEST(aLoadsCopyOfTheGamesObjectIsTheGames, ORDERS * 2) {
    Play play, other;
    begin(&play, true), begin(&other, true);
    play.bob = addBob(play.space);
    steps(&play, 2);
    cpxBuffer save = saveOf(play.world);
    removeBob(play.space, play.bob), freeBob(play.bob);
    play.bob = (Bob){0};
    cpxHistoryFree(play.history);
    steps(&play, 1);
    Play *loader = run / ORDERS ? &other : &play;
    load(loader, save);
    expectWorldToBe(loader->world, save);
    steps(loader, 2);
    ck_assert(cpBodyGetSpace(loader->bob.body) && loader->warnings == 0);
    end(&play, run % ORDERS), end(&other, run % ORDERS);
    cpxBufferFree(&save);
}

TEST(theWorldsObjectIsStillItsOwnWhenALoadUndoesARewindPastIt) {
    Play play;
    begin(&play, true);
    steps(&play, 2);
    const cpBody *body = cpxWorldAddBody(play.world, cpBodyNew(1, 1));
    steps(&play, 1);
    cpxBuffer save = saveOf(play.world);
    EXPECT_OK(cpxHistorySeek(play.history, 1));
    load(&play, save);
    ck_assert(cpBodyGetSpace(body) == play.space);
    end(&play, 0);
    ck_assert_int_eq(play.released - play.releasedToGame, 1);
    cpxBufferFree(&save);
}

TEST(aLoadsCopyOfTheWorldsObjectIsTheWorlds) {
    Play play, other;
    begin(&play, true), begin(&other, true);
    play.bob.body = cpxWorldAddBody(play.world, cpBodyNew(1, 1));
    // The game gets no pointer to this one's copy.
    cpBody *unnamed = cpSpaceAddBody(play.space, cpBodyNew(1, 1));
    cpxBuffer save = saveOf(play.world);
    load(&other, save);
    play.bob = other.bob = (Bob){0};
    end(&play, 1), end(&other, 1);
    ck_assert(play.released == 1 && other.released == 2 && other.releasedToGame == 0);
    cpBodyFree(unnamed);
    cpxBufferFree(&save);
}

LOOP_TEST(aDestroyThatIsUndoneLeavesTheObjectTheGames, ORDERS * 2) {
    Play play;
    begin(&play, true);
    play.bob = addBob(play.space);
    steps(&play, 2);
    cpxBuffer save = saveOf(play.world);
    EXPECT_OK(cpxWorldDestroyBody(play.world, play.bob.body));
    steps(&play, 2);
    if (run / ORDERS) load(&play, save);
    if (!(run / ORDERS)) EXPECT_OK(cpxHistorySeek(play.history, 2));
    steps(&play, 2);
    end(&play, run % ORDERS);
    cpxBufferFree(&save);
}

/// With no archive function a load changes none of the game's pointers. The object was made between
/// steps or in one, or was freed in a future that has been undone.
LOOP_TEST(whatALoadTakesOutIsStillTheGamesToFree, ORDERS * 3) {
    Play play;
    begin(&play, false);
    cpxBuffer empty = saveOf(play.world);
    if (run / ORDERS == 1) EXPECT_OK(cpxWorldSetPreStepFunc(play.world, spawnAtFrame3, &play));
    if (run / ORDERS != 1) play.bob = addBob(play.space);
    steps(&play, 4);
    if (run / ORDERS == 2) {
        freeBob(play.bob);
        steps(&play, 1);
        EXPECT_OK(cpxHistorySeek(play.history, 4));
    }
    load(&play, empty);
    steps(&play, 2);
    ck_assert(play.warnings == 1 && !cpBodyGetSpace(play.bob.body));
    end(&play, run % ORDERS);
    cpxBufferFree(&empty);
}

LOOP_TEST(theWorldFreesWhatAnUndoneStepMade, 3) {
    enum { ROUNDS = 20 };
    Play play;
    begin(&play, true);
    EXPECT_OK(cpxWorldSetPreStepFunc(play.world, spawnAtFrame3, &play));
    EXPECT_OK(cpxWorldSetObjectFunc(play.world, noteEvent, &play));
    steps(&play, 2);
    cpxBuffer save = saveOf(play.world);
    cpxSnapshot *snapshot = cpxSnapshotNew(play.world);
    steps(&play, 3);
    for (int i = 0; i < ROUNDS; i++) {
        if (run == 0) EXPECT_OK(cpxHistorySeek(play.history, 2));
        if (run == 1) EXPECT_OK(cpxSnapshotRestore(snapshot));
        if (run == 2) load(&play, save);
        ck_assert_ptr_null(play.bob.body);
        steps(&play, 3);
    }
    ck_assert(play.released == 3 * ROUNDS && play.releasedToGame == 0);
    ck_assert_uint_lt(play.world->ledger.entries.count, 2 * ROUNDS);
    end(&play, run);
    cpxBufferFree(&save);
}

static void addAtFrame3(cpxWorld *world, void *data) {
    const Bob *bob = data;
    cpSpace *space = cpxWorldGetSpace(world);
    if (cpxWorldGetFrame(world) != 3) return;
    cpSpaceAddBody(space, bob->body);
    cpSpaceAddShape(space, bob->shape);
    cpSpaceAddConstraint(space, bob->pin);
    cpBodySetUserData(bob->body, space);
    cpBodyApplyImpulseAtLocalPoint(bob->body, cpv(30, -30), cpv(0, 1));
    cpShapeSetFriction(bob->shape, cpShapeGetFriction(bob->shape) + 1);
    cpPinJointSetDist(bob->pin, cpPinJointGetDist(bob->pin) - 1);
}

/// The second time that it is undone, it has a new record.
TEST(whatWasMadeBeforeTheStepThatAddedItStaysTheGamesAndRewinds) {
    Play play;
    begin(&play, true);
    cpBody *body = cpBodyNew(7, 1), *ground = cpSpaceGetStaticBody(play.space);
    play.bob = (Bob){body, cpCircleShapeNew(body, 5, cpvzero),
                     .pin = cpPinJointNew(body, ground, cpvzero, cpv(0, 50))};
    EXPECT_OK(cpxWorldSetPreStepFunc(play.world, addAtFrame3, &play.bob));
    steps(&play, 9);
    const uint64_t hash = cpxWorldGetHash(play.world);
    for (int i = 0; i < 2; i++) {
        ck_assert(cpBodyGetAngle(body) != 0 && cpConstraintGetImpulse(play.bob.pin) != 0);
        EXPECT_OK(cpxHistorySeek(play.history, 1));
        ck_assert(cpBodyGetAngle(body) == 0 && !cpBodyGetSpace(body) && cpBodyGetUserData(body));
        steps(&play, 8);
        ck_assert(cpxWorldGetHash(play.world) == hash && play.warnings == 1);
    }
    EXPECT_OK(cpxHistoryVerify(play.history, 8, NULL));
    end(&play, 1);
}

static void putOnASpawnAtFrame3(cpxWorld *world, void *shape) {
    if (cpxWorldGetFrame(world) != 3) return;
    cpShapeSetDensity(shape, 2);
    cpShapeSetBody(shape, cpSpaceAddBody(cpxWorldGetSpace(world), cpBodyNew(1, 1)));
    cpSpaceAddShape(cpxWorldGetSpace(world), shape);
}

TEST(aShapeThatWasMadeAheadLosesTheBodyThatAnUndoneStepGaveIt) {
    Play play;
    begin(&play, false);
    cpShape *shape = cpCircleShapeNew(NULL, 5, cpvzero);
    EXPECT_OK(cpxWorldSetPreStepFunc(play.world, putOnASpawnAtFrame3, shape));
    steps(&play, 6);
    const uint64_t hash = cpxWorldGetHash(play.world);
    EXPECT_OK(cpxHistorySeek(play.history, 1));
    ck_assert(!cpShapeGetBody(shape));
    steps(&play, 5);
    ck_assert(cpxWorldGetHash(play.world) == hash);
    play.bob = (Bob){cpShapeGetBody(shape), shape, NULL, NULL};
    end(&play, 1);
}

static void spawnWhileWinding(cpxWorld *world, void *data) {
    if (cpxHistoryIsRewinding(((const Play *)data)->history))
        cpSpaceAddBody(cpxWorldGetSpace(world), cpBodyNew(1, 1));
}

TEST(theWorldFreesWhatAStepOfWindingMadeOnceThatIsUndone) {
    Play play;
    begin(&play, false);
    EXPECT_OK(cpxWorldSetImmuneFunc(play.world, spawnWhileWinding, &play));
    EXPECT_OK(cpxWorldSetObjectFunc(play.world, noteEvent, &play));
    steps(&play, 9);
    cpxSnapshot *before = cpxSnapshotNew(play.world);
    EXPECT_OK(cpxHistoryStartWinding(play.history, -1));
    steps(&play, 3);
    EXPECT_OK(cpxHistoryStopRewind(play.history));
    EXPECT_OK(cpxSnapshotRestore(before));
    steps(&play, 2);
    ck_assert(play.released == 3 && play.releasedToGame == 0);
    end(&play, 1);
}

LOOP_TEST(goingBackDoesNotUndoAGiftToTheWorld, 2) {
    Play play;
    begin(&play, true);
    cpBody *body = play.bob.body = cpSpaceAddBody(play.space, cpBodyNew(1, 1));
    steps(&play, 2);
    cpxBuffer save = saveOf(play.world);
    EXPECT_OK(cpxWorldRemoveBody(play.world, body));
    ck_assert(cpxWorldAddBody(play.world, body));
    steps(&play, 2);
    if (run) load(&play, save);
    if (!run) EXPECT_OK(cpxHistorySeek(play.history, 1));
    steps(&play, 1);
    play.bob.body = NULL;
    end(&play, 1);
    ck_assert_int_eq(play.released - play.releasedToGame, 1);
    cpxBufferFree(&save);
}

static void pointAt(cpBody *body, void *play) {
    ((Play *)play)->bob.body = body;
}

TEST(savesThatDifferOnlyInWhoFreesAnObjectCompareAsEqual) {
    Play plays[2];
    begin(&plays[0], true), begin(&plays[1], true);
    cpSpaceAddBody(plays[0].space, cpBodyNew(1, 1));
    cpxBuffer first = saveOf(plays[0].world), saves[2];
    load(&plays[1], first);
    for (int i = 0; i < 2; i++) {
        cpSpaceEachBody(plays[i].space, pointAt, &plays[i]);
        saves[i] = saveOf(plays[i].world);
    }
    EXPECT_OK(cpxSaveCompare(saves[0].data, saves[0].size, saves[1].data, saves[1].size));
    plays[1].bob.body = NULL;
    for (int i = 0; i < 2; i++) end(&plays[i], 1), cpxBufferFree(&saves[i]);
    cpxBufferFree(&first);
}

static void spawnInEveryFrame(cpxWorld *world, void *data) {
    Play *play = data;
    freeBob(play->bob);
    play->bob = addBob(cpxWorldGetSpace(world));
}

TEST(aLongMatchThatAlwaysRollsBackStaysSmall) {
    Play play;
    begin(&play, true);
    EXPECT_OK(cpxHistorySetExactFrames(play.history, 12));
    EXPECT_OK(cpxHistorySetTolerance(play.history, 0, 0));
    EXPECT_OK(cpxWorldSetPreStepFunc(play.world, spawnInEveryFrame, &play));
    EXPECT_OK(cpxWorldSetObjectFunc(play.world, noteEvent, &play));
    cpxSession *session = cpxSessionNew(play.world, 2, 1, 8);
    EXPECT_OK(cpxSessionAddLocalPlayer(session, 0, 0, NULL, NULL));
    for (cpxFrame frame = 1; frame <= 300; frame++) {
        steps(&play, 1);
        const uint8_t late = (uint8_t)frame;
        if (frame > 3) EXPECT_OK(cpxSessionAddInput(session, 1, frame - 3, &late));
    }
    ck_assert(play.released > 3 * 2 * 300 && play.releasedToGame == 0);
    ck_assert_uint_lt(play.world->ledger.entries.count, 150);
    end(&play, 2);
}
