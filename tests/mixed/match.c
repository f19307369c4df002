// A detour through a rollback session, in which one player's input comes late.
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
