// The game's own values, user data and functions in a save.
#include "../../chipmunk_ext/src/save/save.h"
#include "../support/workshop.h"

static void load(Workshop *shop, cpxBuffer save) {
    EXPECT_OK(cpxWorldLoad(shop->rig.world, save.data, save.size));
}

static void expectNoSave(cpxWorld *world, cpxStatus status, const char *words, const char *remedy) {
    cpxBuffer save = {NULL, 0};
    EXPECT_REFUSAL(cpxWorldSave(world, &save), status, words);
    EXPECT(strstr(cpxGetError(), remedy) && !save.data, "%s", cpxGetError());
    ck_assert(cpxWorldGetWholeHash(world) != 0);
}

static void unnamed(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer, (void)data;
}

TEST(nothingIsDroppedInSilence) {
    Workshop *shop = workshopNew();
    cpxWorld *world = shop->rig.world;
    cpShape *shape = shapeOf(shop->state.sleeper);
    cpShapeSetUserData(shape, shop->warning);
    expectNoSave(world, CPX_ERROR_UNSUPPORTED, "4: its userData", "cpxArchiveAddress");
    cpShapeSetUserData(shape, (void *)65536);
    expectNoSave(world, CPX_ERROR_UNSUPPORTED, "save shape", "under 65536");
    cpShapeSetUserData(shape, shop->tags + 4);
    expectNoSave(world, CPX_ERROR_UNSUPPORTED, "save shape", "cpxArchiveAddress");
    cpShapeSetUserData(shape, (void *)65535);

    const cpxTimer timer = cpxTimerAfter(world, 1, unnamed, NULL);
    expectNoSave(world, CPX_ERROR_UNSUPPORTED, "timer 46: its function", "cpxWorldNameFuncAs");
    EXPECT_OK(cpxTimerCancel(world, timer));

    cpBodySetVelocity(shop->state.crate, cpv(1e31F, 0));
    expectNoSave(world, CPX_ERROR_RANGE, "its velocity is 1e+31", "mend it");
    cpBodySetVelocity(shop->state.crate, cpvzero);

    const cpVect dart[] = {{0, 0}, {10, -5}, {3, 0}, {10, 5}};
    cpShape *concave = cpxWorldAddShape(world, cpPolyShapeNewRaw(shop->state.crate, 4, dart, 0));
    expectNoSave(world, CPX_ERROR_RANGE, "concave", "mend it");
    EXPECT_OK(cpxWorldDestroyShape(world, concave));

    EXPECT_OK(cpxWorldDestroyConstraint(world, shop->state.grip));
    expectNoSave(world, CPX_ERROR_ARGUMENT, "\"grip\", the object is destroyed", "pass NULL");
    shop->state.grip = NULL;
    cpxBuffer save = saveOf(world);
    cpxBufferFree(&save);

    EXPECT_OK(cpxWorldSetArchiveFunc(world, NULL, NULL));
    expectNoSave(world, CPX_ERROR_UNSUPPORTED, "game memory", "cpxWorldSetArchiveFunc");
    workshopFree(shop);
}

/// A later release of the game.
static void describeLater(cpxArchive *archive, void *data) {
    Workshop *shop = data;
    ck_assert(cpxArchiveIsLoading(archive));
    ck_assert_int_eq(cpxArchiveInt(archive, "lives", 3), 3);
    ck_assert_ptr_null(cpxArchiveBody(archive, "boss", (cpBody *)shop));
    ck_assert_ptr_null(cpxArchiveConveyor(archive, "chute", (cpxConveyor *)shop));
    cpBody *ground = cpSpaceGetStaticBody(shop->rig.space);
    ck_assert_ptr_eq(cpxArchiveBody(archive, "ground", ground), ground);
    cpxConveyor *belt = cpxArchiveConveyor(archive, "belt", NULL);
    ck_assert(belt && cpxArchiveConveyor(archive, "chute", belt) == belt);
    shop->state.crate = cpxArchiveBody(archive, "body", NULL);
    ck_assert_double_eq(cpxArchiveFloat(archive, "heat", 0), 36.6);
    ck_assert_double_eq(cpxArchiveFloat(archive, "heat", 5), 5);
    shop->state.sleeper = cpxArchiveBody(archive, "body", NULL);
    ck_assert_double_ge(cpxArchiveFloat(archive, "chimes", 0), 1);
    cpxArchiveAddress(archive, "tags", NULL, 0);
}

TEST(aGameThatHasChangedLoadsWhatItCan) {
    Workshop *shop = workshopNew(), *later = workshopNewEmpty();
    cpxBuffer save = saveOf(shop->rig.world);
    EXPECT_OK(cpxWorldSetArchiveFunc(later->rig.world, describeLater, later));
    load(later, save);
    ck_assert(cpBodyIsSleeping(later->state.sleeper) && !cpBodyIsSleeping(later->state.crate));
    ck_assert_int_eq(later->warnings, 0);
    ck_assert_ptr_null(cpSpaceGetUserData(later->rig.space));
    cpxBufferFree(&save);
    workshopFree(shop);
    workshopFree(later);
}

typedef struct Level {
    char kinds[2];
    size_t named; ///< How much of that the archive is told of.
    cpShape *ball;
    int separations;
} Level;

static void describeLevel(cpxArchive *archive, void *data) {
    Level *level = data;
    level->ball = cpxArchiveShape(archive, "ball", level->ball);
    if (cpxArchiveIsLoading(archive)) ck_assert(!cpShapeGetCollisionType(level->ball));
    cpxArchiveAddress(archive, "kinds", level->kinds, level->named);
    cpxArchiveAddress(archive, "first kind", level->kinds, 1);
}

static void countSeparation(cpArbiter *arbiter, cpSpace *space, void *level) {
    (void)arbiter, (void)space;
    ((Level *)level)->separations++;
}

static Rig openLevel(Level *level) {
    const Rig rig = rigNew(0);
    *level = (Level){.named = 2};
    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(
        rig.space, (cpCollisionType)&level->kinds[0], (cpCollisionType)&level->kinds[1]);
    handler->separateFunc = countSeparation;
    handler->userData = level;
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, describeLevel, level));
    return rig;
}

TEST(collisionTypesMayBeAddresses) {
    Level level, copy;
    const Rig rig = openLevel(&level), other = openLevel(&copy);
    cpShapeSetCollisionType(addFloor(rig), (cpCollisionType)&level.kinds[0]);
    level.ball = shapeOf(addBall(rig, cpv(0, 9), 10));
    cpShapeSetCollisionType(level.ball, (cpCollisionType)&level.kinds[1]);
    runSteps(rig, 3);
    cpxBuffer save = saveOf(rig.world);
    EXPECT_OK(cpxWorldLoad(other.world, save.data, save.size));
    ck_assert(cpShapeGetCollisionType(copy.ball) == (cpCollisionType)&copy.kinds[1]);
    EXPECT_OK(cpxWorldDestroyShape(other.world, copy.ball));
    ck_assert_int_eq(copy.separations, 1);

    copy.named = 1;
    EXPECT_REFUSAL(cpxWorldLoad(other.world, save.data, save.size), CPX_ERROR_STATE,
                   "\"kinds\" is of less memory");
    cpxBufferFree(&save);
    rigFree(rig);
    rigFree(other);
}

TEST(aWorldWithNaNInItIsNotSaved) {
    const Rig rig = rigNew(0);
    cpSpaceSetGravity(rig.space, cpv(0, NAN));
    expectNoSave(rig.world, CPX_ERROR_RANGE, "NaN", "mend it");
    rigFree(rig);
}

static void nameMemory(cpxArchive *archive, void *memory) {
    cpxArchiveAddress(archive, "statics", memory, 100);
}

TEST(memorySoLowThatItsPointersWouldPassForNumbersIsRefused) {
    const Rig rig = rigNew(0);
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, nameMemory, (void *)65535));
    expectNoSave(rig.world, CPX_ERROR_UNSUPPORTED, "below address 65536", "GLOBAL_BASE");
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, nameMemory, (void *)65536));
    cpxBuffer save = saveOf(rig.world);
    cpxBufferFree(&save);
    rigFree(rig);
}

static void describePlayers(cpxArchive *archive, void *scores) {
    for (int i = 0; i < 3; i++) {
        cpxArchiveInt(archive, "lives", 3);
        cpxArchiveInt(archive, "score", ((const int *)scores)[i]);
    }
}

LOOP_TEST(aComparisonSaysWhichOfARepeatedNameDiffers, 3) {
    const char *const words[] = {"value \"score\": integer is 0 in",
                                 "value \"score\" (number 2 of that name): integer is 0 in",
                                 "value \"score\" (number 3 of that name): integer is 0 in"};
    const Rig rig = rigNew(0);
    int scores[3] = {0};
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, describePlayers, scores));
    cpxBuffer before = saveOf(rig.world);
    scores[run] = 5;
    cpxBuffer after = saveOf(rig.world);
    EXPECT_REFUSAL(cpxSaveCompare(before.data, before.size, after.data, after.size),
                   CPX_ERROR_STATE, words[run]);
    cpxBufferFree(&before);
    cpxBufferFree(&after);
    rigFree(rig);
}

TEST(theWholeHashAndTheComparisonSeeTheGamesValues) {
    Workshop *shop = workshopNew();
    cpxWorld *world = shop->rig.world;
    cpxBuffer before = saveOf(world);
    const uint64_t hash = cpxWorldGetHash(world), whole = cpxWorldGetWholeHash(world);
    shop->state.motto[5] = 'D';
    ck_assert(cpxWorldGetHash(world) == hash && cpxWorldGetWholeHash(world) != whole);
    cpxBuffer after = saveOf(world);
    EXPECT_REFUSAL(
        cpxSaveCompare(before.data, before.size, after.data, after.size), CPX_ERROR_STATE,
        "value \"motto\": bytes, from index 5 on, is (647300) in the first save and (447300)");
    cpxBufferFree(&after);

    shop->state.motto[5] = 'd';
    cpBodySetMass(shop->state.crate, 2.5);
    after = saveOf(world);
    EXPECT_REFUSAL(cpxSaveCompare(before.data, before.size, after.data, after.size),
                   CPX_ERROR_STATE, "1: mass is 1 in the first save and 2.5 in the second");
    EXPECT_OK(cpxSaveCompare(after.data, after.size, after.data, after.size));
    cpxBufferFree(&after);

    cpBodySetMass(shop->state.crate, 1);
    EXPECT_OK(cpxTimerCancel(world, (cpxTimer){3}));
    after = saveOf(world);
    EXPECT_REFUSAL(cpxSaveCompare(before.data, before.size, after.data, after.size),
                   CPX_ERROR_STATE, "timer 36 is only in the first save");
    EXPECT_REFUSAL(cpxSaveCompare(before.data, before.size, after.data, 99), CPX_ERROR_FORMAT,
                   "cut");
    cpxBufferFree(&after);
    cpxBufferFree(&before);
    workshopFree(shop);
}
