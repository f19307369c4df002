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
    for (int i = 0;
         !peerHasFinished(peerOf(duel, RED), frame) || !peerHasFinished(peerOf(duel, TEAL), frame);
         i++) {
        EXPECT(i < 2 * frame + 200, "the game is stuck");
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
        ck_assert_int_ge(peer->agreed, 800);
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
    pass(duel, 30);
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

TEST(thePeerThatIsAheadEasesOff) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, false);
    const Peer *red = peerOf(duel, RED), *teal = peerOf(duel, TEAL);
    pass(duel, 30);
    EXPECT_OK(peerUpdate(peerOf(duel, RED), 0, 12 * DT));
    ck_assert_int_ge(frameAt(red) - frameAt(teal), 10);
    pass(duel, 400);
    ck_assert_int_le(llabs(frameAt(red) - frameAt(teal)), 2);
    ck_assert_int_gt(frameAt(teal), 400);
    duelFree(duel);
}

LOOP_TEST(anotherBuildIsTurnedAwayOnBothSides, 3) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, true);
    Build *build = &peerOf(duel, TEAL)->build;
    if (run == 0) build->library = 20304;
    if (run == 1) build->rules = 77;
    if (run == 2) build->fingerprint ^= 1;
    pass(duel, 30);
    for (int seat = 0; seat < PLAYER_COUNT; seat++) {
        const Peer *peer = peerOf(duel, seat);
        ck_assert_int_eq(peer->state, PEER_REFUSED);
        ck_assert_int_eq(frameAt(peer), 0);
        EXPECT_WORDS(peer->trouble.what, ((const char *[]){"2.3.4", "77", "physics"})[run]);
        EXPECT_WORDS(peer->trouble.remedy, run == 2 ? "PORTABLE=1" : "same version");
    }
    duelFree(duel);
}

enum { CHEAT_FRAME = 5 * CHECK_INTERVAL };

static void addPoint(cpxWorld *world, void *data) {
    Game *game = data;
    if (cpxWorldGetFrame(world) == CHEAT_FRAME) game->scores[TEAL] += 100;
}

static void addWeight(cpxWorld *world, void *data) {
    const Game *game = data;
    if (cpxWorldGetFrame(world) == CHEAT_FRAME) cpBodySetMass(game->heroes[TEAL], 7);
}

static Duel *openCrookedDuel(Weather weather, cpxStepFunc cheat) {
    Duel *duel = openDuel(ROLE_BOTH, weather, true);
    Peer *teal = peerOf(duel, TEAL);
    EXPECT_OK(cpxWorldSetPostStepFunc(teal->stage.world, cheat, &teal->game));
    return duel;
}

/// Returns the finding, which both peers must have reached about the same frame.
static const char *awaitFinding(Duel *duel) {
    const Desync *red = &peerOf(duel, RED)->desync, *teal = &peerOf(duel, TEAL)->desync;
    for (int i = 0; !red->frame || desyncIsUnderWay(red) || desyncIsUnderWay(teal); i++) {
        EXPECT(i < 600, "the saves are still not compared");
        pass(duel, 1);
    }
    ck_assert_int_eq(red->frame, teal->frame);
    ck_assert_str_eq(red->finding, teal->finding);
    for (int seat = 0; seat < PLAYER_COUNT; seat++)
        EXPECT_WORDS(peerOf(duel, seat)->trouble.what, "drifted apart");
    return red->finding;
}

LOOP_TEST(aDesyncIsNamedOnBothSidesInAnyWeather, 6) {
    const Weather weathers[] = {{0, 0}, usualWeather, {MAX_DELAY, MAX_LOSS}};
    Duel *duel = openCrookedDuel(weathers[run / 2], run % 2 ? addWeight : addPoint);
    const char *finding = awaitFinding(duel);
    ck_assert_int_eq(peerOf(duel, RED)->desync.frame, CHEAT_FRAME);
    EXPECT_WORDS(finding, run % 2 ? "body " : "score");
    EXPECT_WORDS(finding, run % 2 ? "mass is 3 in the first save and 7" : "first save and 10");
    ck_assert_int_eq(peerOf(duel, RED)->tally.badPackets + peerOf(duel, TEAL)->tally.badPackets, 0);
    ck_assert_uint_lt(peerPacket(peerOf(duel, RED)).size, PIECE_BYTES);
    duelFree(duel);
}

// Lost packets can leave each with another pair of hashes to compare.
TEST(peersThatFindDifferentFramesCompareTheEarlier) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, true);
    passUntil(duel, CHEAT_FRAME + 30);
    for (int seat = 0; seat < PLAYER_COUNT; seat++) {
        Peer *peer = peerOf(duel, seat);
        desyncBegin(&peer->desync, peer->session, CHEAT_FRAME - seat * CHECK_INTERVAL);
    }
    EXPECT_WORDS(awaitFinding(duel), "Nothing");
    ck_assert_int_eq(peerOf(duel, RED)->desync.frame, CHEAT_FRAME - CHECK_INTERVAL);
    duelFree(duel);
}

LOOP_TEST(aSaveThatIsDamagedOrMissingIsReported, 2) {
    Duel *duel = openCrookedDuel(usualWeather, addPoint);
    const Desync *red = &peerOf(duel, RED)->desync;
    Desync *teal = &peerOf(duel, TEAL)->desync;
    for (int i = 0; i < 200 && !teal->frame; i++) pass(duel, 1);
    ck_assert_uint_gt(teal->own.size, PIECE_BYTES);
    if (run == 0) ((uint8_t *)teal->own.data)[teal->own.size - 50]++;
    if (run == 1) cpxBufferFree(&teal->own);
    pass(duel, 100);
    EXPECT_WORDS(red->finding, run ? "could not be saved" : "arrived damaged");
    duelFree(duel);
}

// Parcels pile up when nobody plays.
TEST(aCrowdedArenasSaveFitsItsPieces) {
    Duel *duel = openDuel(ROLE_HOST, usualWeather, false);
    Peer *peer = peerOf(duel, 0);
    cpxSessionFree(peer->session);
    for (int player = 0; player < PLAYER_COUNT; player++)
        cpBodySetPosition(peer->game.heroes[player], cpv(40 + player * (ARENA_WIDTH - 80), 60));
    while (frameAt(peer) < PLAY_FRAMES - 1) EXPECT_OK(cpxWorldStep(peer->stage.world));
    cpxBuffer save;
    EXPECT_OK(cpxWorldSave(peer->stage.world, &save));
    ck_assert_uint_le(save.size, MAX_SAVE_BYTES / 2);
    cpxBufferFree(&save);
    duelFree(duel);
}

LOOP_TEST(anOutageIsSatOutOrEndsTheGame, 2) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, true);
    const Peer *red = peerOf(duel, RED);
    pass(duel, 60);
    duel->weather.loss = 100;
    pass(duel, (PATIENCE_SECONDS - 1) * STEPS_PER_SECOND);
    ck_assert_int_le(frameAt(red), 60 + MAX_ROLLBACK + INPUT_DELAY);
    if (run == 0) duel->weather.loss = 0;
    pass(duel, 3 * STEPS_PER_SECOND);
    ck_assert_int_gt(frameAt(red), 150);
    ck_assert_int_eq(red->state, run ? PEER_ALONE : PEER_PLAYING);
    ck_assert_str_eq(red->trouble.what, run ? "The other player has stopped answering" : "");
    ck_assert_int_eq(red->tally.badPackets, 0);
    duelFree(duel);
}

static Packet spoil(Packet packet, int way, const Peer *receiver) {
    Report report;
    ck_assert(packetRead(&packet, &report) && report.first <= receiver->received);
    if (way == 0) report.acknowledged = receiver->sent + 1;
    if (way == 1) report.first = receiver->received + 2;
    if (way == 2) report.first = 0;
    if (way == 3) report.checksum.frame = UINT32_MAX;
    if (way == 4) report.inputs[0] = ALL_BUTTONS + 1;
    if (way == 5) report.count = MAX_INPUTS;
    if (way == 6) report.excerpt = (Excerpt){receiver->hashed + 1, .piece = NO_PIECE};
    if (way == 7) report.excerpt = (Excerpt){1, .saveSize = MAX_SAVE_BYTES + 1, .piece = NO_PIECE};
    if (way == 8) report.excerpt = (Excerpt){1, .saveSize = MAX_SAVE_BYTES, .piece = NO_PIECE + 1};
    if (way == 9) report.excerpt = (Excerpt){1, .saveSize = PIECE_BYTES, .piece = 1};
    packet = packetWrite(&report);
    if (way == 10) packet.bytes[0]++;
    if (way == 11) packet.bytes[packet.size++] = 0;
    const size_t cut = way > 11 ? (size_t)way - 11 : 0;
    packet.size = packet.size > cut ? packet.size - cut : 0;
    return packet;
}

TEST(badPacketsAreReportedAndChangeNothing) {
    enum { WAYS = 80 };
    Duel *duel = openDuel(ROLE_BOTH, (Weather){100, 0}, true);
    Peer *red = peerOf(duel, RED);
    pass(duel, 60);
    for (int way = 0; way < WAYS; way++) {
        const Packet packet = spoil(peerPacket(peerOf(duel, TEAL)), way, red);
        peerReceive(red, &packet);
        EXPECT(red->tally.badPackets == way + 1, "bad packet %d was taken", way);
        EXPECT_WORDS(red->trouble.what, "made no sense");
        pass(duel, 1);
    }
    passUntil(duel, 300);
    ck_assert_int_ge(red->agreed, 260);
    ck_assert_int_eq(red->desync.frame, 0);
    duelFree(duel);
}

// Some of these are well formed, and so part the games. None may do worse.
LOOP_TEST(randomDamageNeverStopsAStep, 4) {
    Duel *duel = openDuel(ROLE_BOTH, usualWeather, true);
    uint64_t random = (uint64_t)run + 1;
    pass(duel, 20);
    for (int i = 0; i < 2000; i++) {
        Packet packet = peerPacket(peerOf(duel, TEAL));
        packet.bytes[randomBelow(&random, (int)packet.size)] ^=
            (uint8_t)(1 << randomBelow(&random, 8));
        peerReceive(peerOf(duel, RED), &packet);
        if (i % 10 == 0) pass(duel, 1);
    }
    ck_assert_int_gt(peerOf(duel, RED)->tally.badPackets, 200);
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
