// The random game, resumed from compact frames and with unregistered bodies. No twin can follow it,
// so each seek is checked against what the game saw when it first made that frame. The game itself
// checks that begin and separate calls pair up and that each object is released once.
#include "../support/game.h"

enum { FRAMES = 360 };

static const cpFloat distanceTolerance = 0.05, angleTolerance = 0.004;

typedef struct Sighting {
    cpBody *body; ///< NULL if it was not in the space.
    cpxPose pose;
    cpVect velocity;
    cpFloat spin;
} Sighting;

typedef struct Memory {
    Reading reading;
    Sighting actors[ACTORS];
} Memory;

typedef struct Trial {
    Game *game;
    uint64_t random;
    Memory memories[FRAMES + 1];
    long compactSeeks, bodiesLeftAlone;
} Trial;

static Memory remember(Game *game) {
    Memory memory = {.reading = gameRead(game)};
    for (int i = FIRST_ACTOR; i < ACTORS; i++) {
        cpBody *body = game->state.actors[i].body;
        if (!body || !cpBodyGetSpace(body)) continue;
        memory.actors[i] = (Sighting){body,
                                      {cpBodyGetPosition(body), cpBodyGetAngle(body)},
                                      cpBodyGetVelocity(body),
                                      cpBodyGetAngularVelocity(body)};
    }
    return memory;
}

static bool isNear(cpxPose a, cpxPose b, cpFloat distance, cpFloat angle) {
    return cpvdist(a.position, b.position) <= distance && cpfabs(a.angle - b.angle) <= angle;
}

static bool movesAlike(const Sighting *a, const Sighting *b) {
    return cpveql(a->velocity, b->velocity) && a->spin == b->spin;
}

static void expectRecalled(Game *game, const Sighting *now, const Sighting *then, bool compact) {
    const cpBodyType type = cpBodyGetType(now->body);
    const bool rounded = compact && type != CP_BODY_TYPE_STATIC;
    GAME_EXPECT(
        game, isNear(now->pose, then->pose, rounded * distanceTolerance, rounded * angleTolerance),
        "a body of type %d is %g and %g rad from where it was", type,
        cpvdist(now->pose.position, then->pose.position), now->pose.angle - then->pose.angle);
    GAME_EXPECT(game, (compact && type == CP_BODY_TYPE_DYNAMIC) || movesAlike(now, then),
                "a body of type %d has another velocity", type);
}

/// Its centre of gravity and its type rewind, so the pose may round and a static body stands still.
static void expectLeftAlone(Game *game, const Sighting *now, const Sighting *before) {
    if (cpBodyGetType(now->body) == CP_BODY_TYPE_STATIC) return;
    GAME_EXPECT(game, isNear(now->pose, before->pose, 1e-3, 0) && movesAlike(now, before),
                "a seek moved an unregistered body by %g",
                cpvdist(now->pose.position, before->pose.position));
}

static void seekAndCheck(Trial *trial, cpxFrame frame) {
    Game *game = trial->game;
    const Memory before = remember(game);
    const cpxFrame firstExact = cpxHistoryGetFirstExactFrame(game->rig.history);
    const bool compact = firstExact < 0 || frame < firstExact;
    game->seeking = true;
    GAME_OK(game, cpxHistorySeek(game->rig.history, frame));
    game->seeking = false;
    trial->compactSeeks += compact;

    const Memory now = remember(game);
    const Memory *then = &trial->memories[cpxWorldGetFrame(game->rig.world)];
    const char *kind = compact ? "a compact" : "an exact";
    GAME_EXPECT(game, now.reading.digests[ASPECT_GAME] == then->reading.digests[ASPECT_GAME],
                "%s frame has other game memory, timers or belts", kind);
    GAME_EXPECT(game,
                now.reading.digests[ASPECT_PROPERTIES] == then->reading.digests[ASPECT_PROPERTIES],
                "%s frame has other objects or properties", kind);
    for (int i = FIRST_ACTOR; i < ACTORS; i++) {
        const Sighting *actor = &now.actors[i];
        GAME_EXPECT(game, actor->body == then->actors[i].body, "actor %d has another body", i);
        if (!actor->body) continue;
        if (cpxHistoryIsBodyRegistered(game->rig.history, actor->body)) {
            expectRecalled(game, actor, &then->actors[i], compact);
        } else if (actor->body == before.actors[i].body) {
            expectLeftAlone(game, actor, &before.actors[i]);
            trial->bodiesLeftAlone++;
        }
    }
}

static void seekAnywhere(Trial *trial) {
    const cpxHistory *history = trial->game->rig.history;
    for (int left = randomBelow(&trial->random, 3); left >= 0; left--) {
        const cpxFrame first = cpxHistoryGetFirstFrame(history);
        if (first < 0) return;
        const cpxFrame back =
            randomBelow(&trial->random, randomBelow(&trial->random, 8) ? 25 : 150);
        const cpxFrame frame = cpxHistoryGetLastFrame(history) - back;
        seekAndCheck(trial, frame > first ? frame : first);
    }
}

static void toggleRegistration(Trial *trial) {
    Game *game = trial->game;
    cpxHistory *history = game->rig.history;
    cpBody *body = game->state.actors[FIRST_ACTOR + randomBelow(&trial->random, 8)].body;
    if (!body || !cpBodyGetSpace(body)) return;
    const bool registered = cpxHistoryIsBodyRegistered(history, body);
    GAME_OK(game, (registered ? cpxHistoryUnregisterBody : cpxHistoryRegisterBody)(history, body));
}

static void playSeed(uint64_t seed, Trial *trial) {
    Game *game = trial->game = gameNew(seed, false);
    trial->random = ~seed;
    cpxHistory *history =
        cpxHistoryNew(game->rig.world, seed % 4 == 3 ? MEBIBYTE / 4 : 64 * MEBIBYTE);
    game->rig.history = history;
    GAME_OK(game, cpxHistorySetExactFrames(history, 1 + randomBelow(&trial->random, 12)));
    GAME_OK(game, cpxHistorySetTolerance(history, distanceTolerance, angleTolerance));
    for (int turn = 0; cpxWorldGetFrame(game->rig.world) < FRAMES; turn++) {
        const int dice = turn < 2 * FRAMES ? randomBelow(&trial->random, 100) : 100;
        const bool recording = cpxHistoryIsRecording(history);
        if (dice < 3)
            seekAnywhere(trial);
        else if (dice < 8 && seed % 3 != 0)
            toggleRegistration(trial);
        else if (dice > (recording ? 98 : 80))
            GAME_OK(game, cpxHistorySetRecording(history, !recording));
        gameStep(game);
        trial->memories[cpxWorldGetFrame(game->rig.world)] = remember(game);
    }
    gameFree(game);
}

LOOP_TEST(keepsWhatIsPromisedWhenNotExact, SEED_BATCHES) {
    static Trial trial;
    trial.compactSeeks = trial.bodiesLeftAlone = 0;
    const Seeds seeds = gameSeeds(run);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) playSeed(seed, &trial);
    EXPECT(seeds.end - seeds.first < 3 || (trial.compactSeeks > 0 && trial.bodiesLeftAlone > 0),
           "%ld seeks were to compact frames, and %ld bodies were left alone", trial.compactSeeks,
           trial.bodiesLeftAlone);
}
