// What the archive function writes into the objects during a load is still there after it.
#include "../support/rig.h"

typedef struct Game {
    cpBody *crate;
    int saved, edited; ///< Only their addresses matter.
    bool edits, namesFirst;
} Game;

static void setData(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    cpArbiterSetUserData(arbiter, data);
}

static void getData(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    *(void **)data = cpArbiterGetUserData(arbiter);
}

static void label(cpBody *body, void *data) {
    cpBodySetUserData(body, data);
    cpShapeSetUserData(shapeOf(body), data);
    cpBodyEachArbiter(body, setData, data);
}

static void expectLabel(cpBody *body, const void *expected) {
    void *onArbiter = NULL;
    cpBodyEachArbiter(body, getData, &onArbiter);
    ck_assert_ptr_eq(onArbiter, expected);
    ck_assert_ptr_eq(cpBodyGetUserData(body), expected);
    ck_assert_ptr_eq(cpShapeGetUserData(shapeOf(body)), expected);
}

static void archiveGame(cpxArchive *archive, void *data) {
    Game *game = data;
    game->crate = cpxArchiveBody(archive, "crate", game->crate);
    const bool edits = game->edits && cpxArchiveIsLoading(archive);
    if (edits && !game->namesFirst) label(game->crate, &game->edited);
    cpxArchiveAddress(archive, "saved", &game->saved, sizeof game->saved);
    if (!edits || !game->namesFirst) return;
    expectLabel(game->crate, &game->saved);
    label(game->crate, &game->edited);
}

LOOP_TEST(userDataIsWhatTheArchiveFunctionLeft, 8) {
    const Rig rig = rigNew(0);
    const bool isAsleep = run & 4;
    if (isAsleep) cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    addFloor(rig);
    Game game = {addCrate(rig, cpv(0, CRATE / 2)), .edits = run & 1, .namesFirst = run & 2};
    EXPECT_OK(cpxWorldSetArchiveFunc(rig.world, archiveGame, &game));
    runSteps(rig, 30);
    label(game.crate, &game.saved);
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(rig.world, &save));
    EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
    ck_assert(cpBodyIsSleeping(game.crate) == isAsleep);
    expectLabel(game.crate, game.edits ? &game.edited : &game.saved);
    cpxBufferFree(&save);
    rigFree(rig);
}
