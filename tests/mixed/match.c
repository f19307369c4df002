// Detours through a session: one in which a player's input comes late, and one with a spectator.
#include "trial.h"

enum { LOCAL, REMOTE };

typedef struct Match {
    Trial *trial;
    cpxSession *session;
    cpxFrame arrived, checked;
} Match;

static void deliver(Match *match, cpxFrame last) {
    for (cpxFrame frame = last; frame > match->arrived; frame--) {
        const uint8_t input = trialInput(match->trial, REMOTE, frame);
        GAME_OK(match->trial->copy->game,
                cpxSessionAddInput(match->session, REMOTE, frame, &input));
    }
    if (match->arrived < last) match->arrived = last;
}

static void checkConfirmed(Match *match) {
    const Copy *copy = match->trial->copy;
    while (match->checked < cpxSessionGetConfirmedFrame(match->session)) {
        const cpxFrame frame = ++match->checked;
        copyExpectSeen(copy, frame);
        const Seen *seen = &copy->seen[frame];
        GAME_EXPECT(copy->game,
                    !seen->isHeardKnown || seen->confirmed == match->trial->expected[frame].sounds,
                    "other sounds were confirmed for frame %d", (int)frame);
    }
    if (match->checked == copyFrame(copy)) copyExpectSame(copy, "in a match");
}

/// What a game may do in a match without changing it.
static void lookAround(const Match *match) {
    Trial *trial = match->trial;
    Game *game = trial->copy->game;
    const int how = trialRoll(trial, 16);
    if (how == 0) cpxSnapshotFree(cpxSnapshotNew(game->rig.world));
    if (how == 1)
        GAME_EXPECT(game, cpxSessionGetHash(match->session, match->checked), "%s", cpxGetError());
    if (how == 2 && game->handsAllOver) {
        cpxBufferFree(&trial->save);
        GAME_OK(game, cpxSessionSave(match->session, match->checked, &trial->save));
    }
}

bool playMatch(Trial *trial) {
    Copy *copy = trial->copy;
    Game *game = copy->game;
    const cpxFrame start = copyFrame(copy), end = start + 5 + trialRoll(trial, 25);
    const int maxRollback = trialRoll(trial, 8);
    if (end > TRIAL_FRAMES) return false;
    // Memory cannot be added in a match. If play has added this already, it is just refused.
    (void)cpxWorldAddState(game->rig.world, &game->tally, sizeof game->tally);
    Match match = {trial, cpxSessionNew(game->rig.world, TRIAL_PLAYERS, 1, maxRollback), start,
                   start};
    GAME_EXPECT(game, match.session, "%s", cpxGetError());
    GAME_OK(game, cpxSessionAddLocalPlayer(match.session, LOCAL, 0, NULL, NULL));
    while (copyFrame(copy) < end) {
        if (!trialRoll(trial, 3)) deliver(&match, copyFrame(copy) + 1 - trialRoll(trial, 4));
        copySetInput(copy, 0);
        GAME_OK(game, cpxWorldStep(game->rig.world));
        checkConfirmed(&match);
        if (match.checked > start) lookAround(&match);
    }
    deliver(&match, end);
    GAME_OK(game, cpxWorldAdvance(game->rig.world, 0));
    checkConfirmed(&match);
    GAME_EXPECT(game, match.checked == end, "only frame %d is confirmed", (int)match.checked);
    cpxSessionFree(match.session);
    copyForgetSounds(copy);
    return true;
}

static void handOver(int peer, const void *packet, size_t size, void *data) {
    cpxSession **sessions = data;
    if (sessions[peer]) EXPECT_OK(cpxSessionReceive(sessions[peer], 1 - peer, packet, size));
}

static void expectJoin(cpxSession *session, cpxPeerEvent event, int peer, const char *message,
                       void *data) {
    (void)session, (void)peer;
    GAME_EXPECT((Game *)data, event == CPX_PEER_JOINED, "%s", message);
}

bool hostMatch(Trial *trial) {
    enum { LENGTH = 24, MOST_ROLLBACK = 4 };
    Copy *host = trial->copy;
    Game *game = host->game;
    const cpxFrame end = copyFrame(host) + LENGTH;
    // The spectator could not add the tally's memory once it is in the match.
    if (end + MOST_ROLLBACK > TRIAL_FRAMES || trialChangesRules(trial) || !game->handsAllOver ||
        !game->state.hasTally)
        return false;
    Copy *guest = copyNewToLoad(trial);
    cpxWorld *watched = guest->game->rig.world;
    guest->game->rig.history = cpxHistoryNew(watched, 4 * MEBIBYTE);
    cpxSession *sessions[] = {
        cpxSessionNew(game->rig.world, TRIAL_PLAYERS, 1, 0),
        cpxSessionNew(watched, TRIAL_PLAYERS, 1, trialRoll(trial, MOST_ROLLBACK + 1))};
    for (int i = 0; i < 2; i++) {
        GAME_OK(game, cpxSessionAddLocalPlayer(sessions[0], i, 0, NULL, NULL));
        GAME_OK(game, cpxSessionSetPeerFunc(sessions[i], expectJoin, game));
    }
    GAME_OK(game, cpxSessionHost(sessions[0], handOver, sessions));
    GAME_OK(game, cpxSessionJoin(sessions[1], handOver, sessions));
    while (copyFrame(host) < end) {
        copySetInput(host, 0);
        GAME_OK(game, cpxWorldStep(game->rig.world));
        GAME_OK(game, cpxWorldStep(watched));
    }
    const cpxFrame confirmed = cpxSessionGetConfirmedFrame(sessions[1]);
    GAME_EXPECT(game,
                confirmed > end - LENGTH / 2 && cpxSessionGetHash(sessions[0], end) &&
                    guest->seen[confirmed].random == trial->expected[confirmed].random,
                "the spectator differs by frame %d", (int)confirmed);
    sessions[1] = NULL;
    copyFree(guest);
    cpxSessionFree(sessions[0]);
    copyForgetSounds(host);
    return true;
}
