// The duel: its rules, its netcode on a pretended line, and what it makes of a bad partner.
#include "../../demo/duel/duel.h"
#include "../../demo/play/options.h"
#include "../support/scene_rig.h"

static Duel *openDuel(Role role, Weather weather, bool isScripted) {
    Duel *duel = duelNew(role, weather);
    EXPECT(duel, "%s", cpxGetError());
    duel->isScripted = isScripted;
    return duel;
}

static void pass(Duel *duel, int updates) {
    for (int i = 0; i < updates; i++) EXPECT_OK(duelUpdate(duel, DT));
}

static Peer *peerOf(Duel *duel, int seat) {
    return &duel->seats[seat].peer;
}

static cpxFrame frameAt(const Peer *peer) {
    return cpxWorldGetFrame(peer->stage.world);
}

static void passUntil(Duel *duel, cpxFrame frame) {
    for (int i = 0; cpxSessionGetConfirmedFrame(peerOf(duel, RED)->session) < frame ||
                    cpxSessionGetConfirmedFrame(peerOf(duel, TEAL)->session) < frame;
         i++) {
        EXPECT(i < 2 * frame + 400, "the game is stuck");
        pass(duel, 1);
    }
}

LOOP_TEST(peersAgreeInAnyWeather, 3) {
    const Weather weathers[] = {{0, 0}, usualWeather, {MAX_DELAY, MAX_LOSS}};
    Duel *duel = openDuel(ROLE_BOTH, weathers[run], true);
    passUntil(duel, 900);
    const uint64_t hash = cpxSessionGetHash(peerOf(duel, RED)->session, 900);
    for (int seat = 0; seat < PLAYER_COUNT; seat++) {
        const Peer *peer = peerOf(duel, seat);
        EXPECT(hash && hash == cpxSessionGetHash(peer->session, 900), "the games differ");
        ck_assert_int_eq(peer->tally.desyncs, 0);
        ck_assert_int_eq(peer->tally.badPackets, 0);
        ck_assert_str_eq(peer->trouble.what, "");
        ck_assert_int_gt(peer->game.scores[RED] + peer->game.scores[TEAL], 3);
        ck_assert_int_eq(peer->tally.rollbacks > 20, run > 0);
        ck_assert_int_le(peer->tally.deepest, MAX_ROLLBACK);
    }
    ck_assert_str_eq(cpxGetError(), "");
    duelFree(duel);
}

TEST(theBotBeatsAnIdlePlayerAndANewRoundBegins) {
    Duel *duel = openDuel(ROLE_BOTH, (Weather){0, 0}, false);
    const Game *game = &peerOf(duel, RED)->game;
    passUntil(duel, PLAY_FRAMES + 10);
    const int won = game->scores[TEAL];
    ck_assert_int_gt(won, 2 * game->scores[RED] + 20);
    passUntil(duel, ROUND_FRAMES - 10);
    ck_assert_int_eq(game->scores[TEAL], won);
    passUntil(duel, ROUND_FRAMES + 2);
    ck_assert_int_eq(game->scores[TEAL], 0);
    ck_assert_int_eq(game->owners[TOP_BELT], NOBODY);
    duelFree(duel);
}

static void tap(Duel *duel, Key key) {
    duelPress(duel, key);
    duelRelease(duel, key);
}

TEST(aTapJumpsOnceAndLandingTakesABelt) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, false);
    const Game *game = &peerOf(duel, RED)->game;
    passUntil(duel, 30);
    ck_assert_int_eq(game->owners[LEFT_BELT], RED);
    tap(duel, KEY_UP);
    for (int i = 0; i < 100; i++) EXPECT_OK(duelUpdate(duel, DT / 5));
    ck_assert_double_gt(cpBodyGetPosition(game->heroes[RED]).y, beltSpans[LEFT_BELT].y + 120);
    pass(duel, 45);
    ck_assert_int_eq(game->footings[RED], LEFT_BELT);
    ck_assert_double_lt(cpxConveyorGetSpeed(game->belts[LEFT_BELT]), 0);
    duelPress(duel, KEY_DOWN);
    pass(duel, 30);
    ck_assert_int_eq(game->footings[RED], LOW_BELT);
    duelFree(duel);
}

TEST(theViewerChangesTheWeather) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, false);
    tap(duel, KEY_DELAY);
    tap(duel, KEY_LOSS);
    ck_assert(duel->weather.delay == 100 && duel->weather.loss == 10);
    duelPointerDown(duel, cpBBCenter(sliderAreas[SLIDER_DELAY]));
    ck_assert_int_eq(duel->weather.delay, MAX_DELAY / 2);
    duelPointerMove(duel, cpv(9999, 300));
    duelPointerUp(duel);
    duelPointerMove(duel, cpvzero);
    ck_assert_int_eq(duel->weather.delay, MAX_DELAY);
    pass(duel, MAX_DELAY * STEPS_PER_SECOND / 1000 - 2);
    ck_assert_int_eq(peerOf(duel, RED)->state, PEER_WAITING);
    tap(duel, KEY_DELAY);
    ck_assert_int_eq(duel->weather.delay, 0);
    duelFree(duel);
}

static void describeOtherRules(cpxArchive *archive, void *data) {
    archiveLooks(archive);
    cpxArchiveAddress(archive, "game", data, sizeof(Game));
    cpxArchiveInt(archive, "rules", RULES_VERSION + 1);
}

TEST(otherRulesAreTurnedAwayOnBothSides) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, true);
    Peer *red = peerOf(duel, RED);
    EXPECT_OK(cpxWorldSetArchiveFunc(red->stage.world, describeOtherRules, &red->game));
    pass(duel, 90);
    ck_assert(red->state == PEER_WAITING && peerOf(duel, TEAL)->state == PEER_REFUSED);
    for (int seat = 0; seat < PLAYER_COUNT; seat++) {
        ck_assert_int_eq(frameAt(peerOf(duel, seat)), 0);
        EXPECT_WORDS(peerOf(duel, seat)->finding, "other rules");
    }
    duelFree(duel);
}

enum { CHEAT_FRAME = 96 };

static void addPoint(cpxWorld *world, void *data) {
    Game *game = data;
    if (cpxWorldGetFrame(world) == CHEAT_FRAME) game->scores[TEAL] += 100;
}

static void addWeight(cpxWorld *world, void *data) {
    const Game *game = data;
    if (cpxWorldGetFrame(world) == CHEAT_FRAME) cpBodySetMass(game->heroes[TEAL], 7);
}

LOOP_TEST(aDesyncIsNamedOnBothSidesAndRepairedInAnyWeather, 4) {
    const Weather weathers[] = {usualWeather, {MAX_DELAY, MAX_LOSS}};
    Duel *duel = openDuel(ROLE_BOTH, weathers[run / 2], true);
    Peer *red = peerOf(duel, RED), *teal = peerOf(duel, TEAL);
    EXPECT_OK(
        cpxWorldSetPostStepFunc(teal->stage.world, run % 2 ? addWeight : addPoint, &teal->game));
    passUntil(duel, 500);
    ck_assert(red->tally.desyncs == 1 && teal->tally.desyncs == 1);
    ck_assert_str_eq(red->finding, teal->finding);
    EXPECT_WORDS(red->finding, run % 2 ? "mass is 7 in the first save and 3" : "score");
    ck_assert(cpxSessionGetHash(red->session, 500) == cpxSessionGetHash(teal->session, 500));
    duelFree(duel);
}

LOOP_TEST(anOutageIsSatOutOrEndsTheGame, 2) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, true);
    const Peer *red = peerOf(duel, RED);
    passUntil(duel, 60);
    const cpxFrame before = frameAt(red);
    duel->weather.loss = 100;
    pass(duel, 4 * STEPS_PER_SECOND);
    ck_assert_int_le(frameAt(red), before + MAX_ROLLBACK + INPUT_DELAY);
    if (run == 0) duel->weather.loss = 0;
    pass(duel, 3 * STEPS_PER_SECOND);
    ck_assert_int_gt(frameAt(red), before + 90);
    for (int seat = 0; seat < PLAYER_COUNT; seat++) {
        ck_assert_int_eq(peerOf(duel, seat)->state, run ? PEER_ALONE : PEER_PLAYING);
        ck_assert_str_eq(peerOf(duel, seat)->trouble.what, run ? "The other player has left" : "");
    }
    duelFree(duel);
}

TEST(aBadPacketIsCounted) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, true);
    peerReceive(peerOf(duel, RED), &(Packet){1, 5, "hello"});
    passUntil(duel, 30);
    ck_assert_int_eq(peerOf(duel, RED)->tally.badPackets, 1);
    duelFree(duel);
}

TEST(theDuelsFlagsAreRead) {
    Options options;
    const char *const join[] = {"--join", "localhost:99", "--delay", "300", "--loss", "0"};
    EXPECT(parseOptions(&options, 6, join, stderr), "good flags were refused");
    ck_assert(options.scene == &duelScene && options.join && !options.host);
    ck_assert_str_eq(options.remote.name, "localhost");
    ck_assert(options.remote.port == 99 && options.local.port == 0);
    ck_assert(options.delay == 300 && options.loss == 0);

    const char *const host[] = {"--host", "--bind", "127.0.0.1"};
    EXPECT(parseOptions(&options, 3, host, stderr), "good flags were refused");
    ck_assert(options.scene == &duelScene && options.host && options.local.port == DUEL_PORT);
    ck_assert_str_eq(options.local.name, "127.0.0.1");
}

static const struct {
    int count;
    const char *arguments[4], *words;
} mistakes[] = {
    {1, {"--join"}, "name or IPv4 address"},
    {2, {"--join", "--headless"}, "'--headless'"},
    {2, {"--join", ":5"}, "':5'"},
    {2, {"--join", "localhost:0"}, "port"},
    {2, {"--join", "localhost:65536"}, "65535"},
    {2, {"--join", "::1"}, "IPv4"},
    {2, {"--bind", ":5"}, "--host or --join"},
    {1, {"--watch"}, "goes with --join"},
    {2, {"--delay", "301"}, "0 to 300"},
    {2, {"--loss", "5%"}, "0 to 50"},
    {3, {"--host", "--join", "localhost"}, "choose one"},
    {3, {"--host", "--scene", "belts"}, "leave out --scene"},
    {4, {"--scene", "duel", "--rewind", "5"}, "takes no --rewind"},
};

LOOP_TEST(aMistakeInTheDuelsFlagsIsNamed, sizeof mistakes / sizeof *mistakes) {
    FILE *errors = tmpfile();
    EXPECT(errors, "no temporary file");
    Options options;
    EXPECT(!parseOptions(&options, mistakes[run].count, mistakes[run].arguments, errors),
           "it was accepted");
    char message[256] = "";
    rewind(errors);
    ck_assert_uint_gt(fread(message, 1, sizeof message - 1, errors), 0);
    (void)fclose(errors);
    EXPECT_WORDS(message, mistakes[run].words);
}
