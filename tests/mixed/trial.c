// The twin, the copies of the game, and comparing them.
#include "trial.h"

#include <stdlib.h>

int trialRoll(Trial *trial, int limit) {
    return randomBelow(&trial->random, limit);
}

/// It holds for a few frames, so that some of a session's guesses are right.
uint8_t trialInput(const Trial *trial, int player, cpxFrame frame) {
    uint64_t state = trial->seed << 32 ^ (uint64_t)player << 24 ^ (uint64_t)(frame / (3 + player));
    return (uint8_t)nextRandom(&state);
}

cpxFrame copyFrame(const Copy *copy) {
    return cpxWorldGetFrame(copy->game->rig.world);
}

bool trialChangesRules(const Trial *trial) {
    return trial->seed % 8 == 5;
}

static cpBool stirOnBegin(cpArbiter *arbiter, cpSpace *space, void *game) {
    (void)arbiter, (void)space;
    gameStir(game, 1);
    return cpTrue;
}

static cpBool ignoreOnBegin(cpArbiter *arbiter, cpSpace *space, void *game) {
    return !stirOnBegin(arbiter, space, game);
}

/// Play installs and changes handlers, and sets the time scale.
static void changeRules(Game *game) {
    gameStir(game, (uint64_t)cpxWorldGetTimeScale(game->rig.world));
    if (randomBelow(&game->state.random, 12)) return;
    const int choice = randomBelow(&game->state.random, 6);
    cpCollisionHandler *handler =
        cpSpaceAddWildcardHandler(game->rig.space, (cpCollisionType)(choice / 2));
    handler->beginFunc = choice == 5 ? ignoreOnBegin : stirOnBegin;
    handler->userData = game;
    GAME_OK(game, cpxWorldSetTimeScale(game->rig.world, 1 + choice));
}

static void update(cpxWorld *world, void *data) {
    Copy *copy = data;
    Game *game = copy->game;
    for (int player = 0; player < TRIAL_PLAYERS; player++) {
        uint8_t input = 0;
        GAME_OK(game, cpxWorldGetInput(world, player, &input, sizeof input));
        gameStir(game, input);
    }
    GAME_EXPECT(game, copyFrame(copy) <= TRIAL_FRAMES, "%s", "it ran past the end");
    if (trialChangesRules(copy->trial)) changeRules(game);
    Seen *seen = &copy->seen[copyFrame(copy)];
    if (!cpxWorldIsReplaying(world)) *seen = (Seen){.isHeardKnown = true};
    seen->random = game->state.random;
    cpxSpaceStep(game->rig.space, (cpFloat)DT);
}

static void hear(cpxWorld *world, cpxEventPhase phase, cpxFrame frame, const void *event,
                 size_t size, void *data) {
    (void)world;
    Copy *copy = data;
    uint64_t sound = 0;
    GAME_EXPECT(copy->game, size == sizeof sound && frame > 0 && frame <= TRIAL_FRAMES,
                "an event of frame %d has %d bytes", (int)frame, (int)size);
    memcpy(&sound, event, size);
    if (phase == CPX_EVENT_NEW) copy->seen[frame].heard += sound;
    if (phase == CPX_EVENT_CANCELLED) copy->seen[frame].heard -= sound;
    if (phase == CPX_EVENT_CONFIRMED) copy->seen[frame].confirmed += sound;
}

/// A game with objects of its own must tidy before each save, which a recording cannot wait for.
static Game *newGameFor(const Trial *trial, uint64_t seed) {
    Game *game = trial->seed % 4 == 1 ? gameNew(seed, false) : gameNewHandingOver(seed);
    game->seed = trial->seed;
    return game;
}

static Copy *copyNew(const Trial *trial, uint64_t seed) {
    Copy *copy = calloc(1, sizeof *copy);
    EXPECT(copy, "out of memory");
    copy->trial = trial;
    Game *game = copy->game = gameAllowSaves(newGameFor(trial, seed));
    GAME_OK(game, cpxWorldSetUpdateFunc(game->rig.world, update, copy));
    GAME_OK(game, cpxWorldSetEventFunc(game->rig.world, hear, copy));
    return copy;
}

Copy *copyNewToLoad(const Trial *trial) {
    return copyNew(trial, ~trial->seed);
}

void copyFree(Copy *copy) {
    gameFreeSaved(copy->game);
    free(copy);
}

void copySetInput(const Copy *copy, int error) {
    for (int player = 0; player < TRIAL_PLAYERS; player++) {
        const uint8_t input =
            (uint8_t)(trialInput(copy->trial, player, copyFrame(copy) + 1) + error);
        GAME_OK(copy->game, cpxWorldSetInput(copy->game->rig.world, player, &input, sizeof input));
    }
}

void copyExpectSame(const Copy *copy, const char *when) {
    const Reading reading = gameRead(copy->game);
    const char *difference =
        readingDifference(&reading, &copy->trial->expected[copyFrame(copy)].reading);
    GAME_EXPECT(copy->game, !difference, "%s (last detour: %s), the twin differs in %s", when,
                copy->trial->detour, difference);
}

void copyExpectSeen(const Copy *copy, cpxFrame frame) {
    const Trial *trial = copy->trial;
    const Seen *seen = &copy->seen[frame];
    const Expected *expected = &trial->expected[frame];
    const bool soundsMatch = !seen->isHeardKnown || seen->heard == expected->sounds;
    EXPECT(seen->random == expected->random && soundsMatch,
           "seed %d, frame %d: (last detour: %s) the twin differs in %s", (int)trial->seed,
           (int)frame, trial->detour, soundsMatch ? "play" : "sounds");
}

void copyForgetSounds(Copy *copy) {
    for (int frame = 0; frame <= TRIAL_FRAMES; frame++) copy->seen[frame].isHeardKnown = false;
}

/// Gives the twin's input, but with some of its bits as a tap.
static void setAndTapInput(const Copy *copy) {
    for (int player = 0; player < TRIAL_PLAYERS; player++) {
        const uint8_t input = trialInput(copy->trial, player, copyFrame(copy) + 1);
        const uint8_t held = (uint8_t)(input & copy->trial->random), tapped = input ^ held;
        GAME_OK(copy->game, cpxWorldSetInput(copy->game->rig.world, player, &held, 1));
        GAME_OK(copy->game, cpxWorldTapInput(copy->game->rig.world, player, &tapped, 1));
    }
}

void copyExpectRecorded(const Copy *copy, cpxStatus status) {
    if (status == CPX_OK) return;
    Game *game = copy->game;
    const bool isTooLarge = status == CPX_ERROR_RANGE && strstr(cpxGetError(), "too large");
    GAME_EXPECT(game, copy->trial->isCramped && isTooLarge, "%s", cpxGetError());
    const cpxHistory *history = game->rig.history;
    const cpxFrame frame = copyFrame(copy);
    GAME_EXPECT(game,
                cpxHistoryGetFirstFrame(history) == frame &&
                    cpxHistoryGetFirstExactFrame(history) == frame &&
                    cpxHistoryGetLastFrame(history) == frame,
                "%s", "a frame that was too large is not the one frame kept");
    copySeek(copy, frame);
}

void copyStep(Copy *copy) {
    setAndTapInput(copy);
    copyExpectRecorded(copy, cpxWorldStep(copy->game->rig.world));
    copyExpectSame(copy, "after a step");
    copyExpectSeen(copy, copyFrame(copy));
}

void copySeek(const Copy *copy, cpxFrame frame) {
    Game *game = copy->game;
    game->seeking = true;
    GAME_OK(game, cpxHistorySeek(game->rig.history, frame));
    game->seeking = false;
    GAME_EXPECT(game, copyFrame(copy) == frame, "a seek to %d missed", (int)frame);
}

static void playTwin(Trial *trial) {
    Copy twin = {.trial = trial, .game = newGameFor(trial, trial->seed)};
    Game *game = twin.game;
    GAME_OK(game, cpxWorldSetUpdateFunc(game->rig.world, update, &twin));
    trial->expected[0].reading = gameRead(game);
    for (int frame = 1; frame <= TRIAL_FRAMES; frame++) {
        game->sounds = 0;
        copySetInput(&twin, 0);
        GAME_OK(game, cpxWorldStep(game->rig.world));
        trial->expected[frame] = (Expected){gameRead(game), twin.seen[frame].random, game->sounds};
    }
    // Taking a game apart may take one more step.
    GAME_OK(game, cpxWorldSetUpdateFunc(game->rig.world, NULL, NULL));
    gameFree(game);
}

void trialNewHistory(Trial *trial) {
    Game *game = trial->copy->game;
    cpxHistoryFree(game->rig.history);
    trial->isCramped = trialRoll(trial, 2);
    const size_t budget = trial->isCramped ? (size_t)4096 << trialRoll(trial, 8) : 64 * MEBIBYTE;
    game->rig.history = cpxHistoryNew(game->rig.world, budget);
    GAME_EXPECT(game, game->rig.history, "%s", cpxGetError());
    if (trialRoll(trial, 3))
        GAME_OK(game, cpxHistorySetExactFrames(game->rig.history, 10 + trialRoll(trial, 40)));
    if (!trialRoll(trial, 4)) GAME_OK(game, cpxHistorySetTolerance(game->rig.history, 0, 0));
}

Trial *trialNew(uint64_t seed) {
    Trial *trial = calloc(1, sizeof *trial);
    EXPECT(trial, "out of memory");
    trial->seed = seed;
    trial->random = ~seed;
    trial->detour = "none";
    playTwin(trial);
    trial->copy = copyNew(trial, seed);
    trialNewHistory(trial);
    return trial;
}

void trialFree(Trial *trial) {
    copyFree(trial->copy);
    cpxBufferFree(&trial->save);
    free(trial);
}
