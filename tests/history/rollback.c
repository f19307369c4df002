// Rollback netcode: peers that get each other's input late, predict it and correct.
#include "../support/game.h"

enum { FRAMES = 300, MAX_DELAY = 8, PLAYERS = 2 };

/// The random game is the match, and a player's input is a word that stirs it.
typedef struct Peer {
    Game *game;
    uint8_t inputs[PLAYERS][FRAMES + 1];
    int confirmed; ///< The newest frame whose remote input has arrived.
    int rollbacks;
} Peer;

static void playTo(Peer *peer, cpxFrame last) {
    for (cpxFrame frame = cpxWorldGetFrame(peer->game->rig.world) + 1; frame <= last; frame++) {
        gameStir(peer->game, (uint64_t)peer->inputs[0][frame] << 8 | peer->inputs[1][frame]);
        gameStep(peer->game);
    }
}

/// Takes in remote input up to `arrived`, predicts that the last of it is held, and corrects.
static void receive(Peer *peer, int remote, const uint8_t *truth, int arrived) {
    const cpxFrame now = cpxWorldGetFrame(peer->game->rig.world);
    cpxFrame firstWrong = now + 1;
    for (int frame = FRAMES; frame > peer->confirmed; frame--) {
        const uint8_t input = truth[frame < arrived ? frame : arrived];
        if (frame <= now && input != peer->inputs[remote][frame]) firstWrong = frame;
        peer->inputs[remote][frame] = input;
    }
    peer->confirmed = arrived;
    if (firstWrong > now) return;
    GAME_OK(peer->game, cpxHistorySeek(peer->game->rig.history, firstWrong - 1));
    playTo(peer, now);
    peer->rollbacks++;
}

static void playOnline(const Peer *referee, int local, const uint64_t *hashes, uint64_t *random) {
    Peer peer = {.game = gameNew(referee->game->seed, false)};
    const int remote = 1 - local;
    memcpy(peer.inputs[local], referee->inputs[local], sizeof *peer.inputs);
    cpxHistory *history = cpxHistoryNew(peer.game->rig.world, 16 * MEBIBYTE);
    peer.game->rig.history = history;
    EXPECT_OK(cpxHistorySetTolerance(history, 0, 0));
    EXPECT_OK(cpxHistorySetExactFrames(history, MAX_DELAY + 2));
    EXPECT_OK(cpxHistoryRecord(history));
    int mispredicted = 0;
    for (int frame = 1; frame <= FRAMES; frame++) {
        playTo(&peer, frame);
        mispredicted += cpxWorldGetHash(peer.game->rig.world) != hashes[frame];
        const int delay =
            frame == FRAMES || frame % 50 == 0 ? 0 : MAX_DELAY - randomBelow(random, 4);
        if (frame - delay > peer.confirmed)
            receive(&peer, remote, referee->inputs[remote], frame - delay);
        GAME_EXPECT(peer.game,
                    peer.confirmed < frame ||
                        cpxWorldGetHash(peer.game->rig.world) == hashes[frame],
                    "with all input in, peer %d has the wrong hash", local);
    }
    EXPECT(peer.rollbacks > 10 && mispredicted > 50, "the predictions were hardly ever wrong");
    gameFree(peer.game);
}

LOOP_TEST(latePeersEndWithTheHashOfAPunctualOne, 4) {
    uint64_t random = (uint64_t)run;
    Peer referee = {.game = gameNew(random, false)};
    uint64_t hashes[FRAMES + 1];
    for (int frame = 1; frame <= FRAMES; frame++) {
        for (int player = 0; player < PLAYERS; player++) {
            uint8_t *inputs = referee.inputs[player];
            inputs[frame] =
                randomBelow(&random, 8) ? inputs[frame - 1] : (uint8_t)nextRandom(&random);
        }
        playTo(&referee, frame);
        hashes[frame] = cpxWorldGetHash(referee.game->rig.world);
    }
    for (int local = 0; local < PLAYERS; local++) playOnline(&referee, local, hashes, &random);
    gameFree(referee.game);
}

/// A letter for each step taken: R if it was a replay, n if it was new play.
static char steps[64];

static void noteStep(cpxWorld *world, void *data) {
    (void)data;
    steps[strlen(steps)] = cpxWorldIsReplaying(world) ? 'R' : 'n';
}

static Rig rigAtFrameTen(void) {
    const Rig rig = rigNew(MEBIBYTE);
    addCrate(rig, cpvzero);
    runSteps(rig, 10);
    memset(steps, 0, sizeof steps);
    EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, noteStep, NULL));
    return rig;
}

TEST(stepsReplayUpToTheFrameThatASeekLeft) {
    const Rig rig = rigAtFrameTen();
    EXPECT_OK(cpxHistorySeek(rig.history, 7));
    EXPECT(!cpxWorldIsReplaying(rig.world), "it is true only inside a step");
    runSteps(rig, 5);
    ck_assert_str_eq(steps, "RRRnn");
    rigFree(rig);
}

TEST(aSecondSeekInAReplayKeepsItsEnd) {
    const Rig rig = rigAtFrameTen();
    EXPECT_OK(cpxHistorySeek(rig.history, 6));
    runSteps(rig, 1);
    EXPECT_OK(cpxHistorySeek(rig.history, 5));
    runSteps(rig, 6);
    ck_assert_str_eq(steps, "RRRRRRn");
    rigFree(rig);
}

TEST(thePostStepFunctionSeesTheReplayToo) {
    const Rig rig = rigAtFrameTen();
    EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, noteStep, NULL));
    EXPECT_OK(cpxHistorySeek(rig.history, 9));
    runSteps(rig, 2);
    ck_assert_str_eq(steps, "RRnn");
    rigFree(rig);
}

TEST(verifyReplays) {
    const Rig rig = rigAtFrameTen();
    EXPECT_OK(cpxHistoryVerify(rig.history, 4, NULL));
    runSteps(rig, 1);
    ck_assert_str_eq(steps, "RRRRn");
    rigFree(rig);
}

TEST(playAfterARewindIsNew) {
    const Rig rig = rigAtFrameTen();
    EXPECT_OK(cpxHistorySeek(rig.history, 8));
    EXPECT_OK(cpxHistoryStartRewind(rig.history, 1));
    runSteps(rig, 3);
    EXPECT_OK(cpxHistoryStopRewind(rig.history));
    ck_assert_int_eq(cpxWorldGetFrame(rig.world), 5);
    runSteps(rig, 3);
    ck_assert_str_eq(steps, "nnn");
    rigFree(rig);
}

TEST(playAfterASnapshotRestoreIsNew) {
    const Rig rig = rigAtFrameTen();
    EXPECT_OK(cpxHistorySeek(rig.history, 4));
    cpxSnapshot *snapshot = cpxSnapshotNew(rig.world);
    runSteps(rig, 1);
    EXPECT_OK(cpxSnapshotRestore(snapshot));
    runSteps(rig, 2);
    ck_assert_str_eq(steps, "Rnn");
    rigFree(rig);
}
