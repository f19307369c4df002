// Playing a replay file, and seeking in it.
#include "../format/file.h"
#include "../replay/check.h"
#include "../replay/replay.h"
#include "../replay/waypoints.h"
#include "loop.h"

#include <chipmunk_ext/fingerprint.h>

/// The input of one frame, and where the next one's changes are.
typedef struct Playhead {

    const cpxStretch *stretch; ///< NULL if it is nowhere.
    cpxFrame frame;
    cpxCursor in;
    cpxInputs inputs;
} Playhead;

typedef struct Player {
    cpxReplay replay;
    cpxBytes file;
    cpxRecording run;
    Playhead head;
    const cpxRecordingSave *loaded; ///< The save that was loaded, until the next step.
    cpxChecker checker;
    cpxAgreement agreement;
    bool hasReported; ///< The game has been told of a difference, in its last seek or since.
    cpxWaypoints waypoints;
    cpxFrame landedAt; ///< Where the last seek ended, and with what hash.
    uint64_t landedHash;

    bool isFromOtherBuild; ///< It was recorded by a build with another fingerprint.
} Player;

/// False if memory ran out: the changes were checked when the file was read.
static bool moveHead(Playhead *head, const cpxStretch *stretch, cpxFrame frame) {
    if (head->stretch != stretch || head->frame > frame) {
        head->frame = stretch->from;
        head->in = (cpxCursor){stretch->inputs, false};
        head->inputs.bytes.count = 0;
    }
    head->stretch = NULL;
    for (; head->frame < frame; head->frame++) {
        if (cpxReadInputChanges(&head->in, &head->inputs) != CPX_OK) return false;
    }
    head->stretch = stretch;
    return true;
}

static cpxStatus load(Player *player, cpxSlice save, cpxAgreement agreement, const char *caller) {
    const cpxStatus status = cpxReadSave(player->replay.world, save, CPX_LOAD_STRICT, caller);
    if (status != CPX_OK) return status;
    cpxReplayCatchUp(&player->replay);
    player->loaded = NULL;
    player->agreement = agreement;
    return CPX_OK;
}

static cpxStatus loadFromFile(Player *player, const cpxRecordingSave *save, const char *caller) {
    const cpxStatus status = load(player, save->bytes, (cpxAgreement){save->frame, 0}, caller);
    if (status == CPX_OK) player->loaded = save;
    return status;
}

static cpxStatus failParted(const Player *player, const char *caller) {
    return cpxFail(
        CPX_ERROR_STATE, caller,
        "the replay parts from the recording after frame %.0f and by frame %.0f; %s",
        (double)player->agreement.matchedAt, (double)player->agreement.partedBy,
        player->isFromOtherBuild
            ? "it is from a build that computes differently, so play it on that one; here "
              "each of its saves puts it right again"
            : "play it with the game that recorded it, which must take all its input "
              "from cpxWorldGetInput, archive all its state and edit nothing between steps");
}

/// Whether stepping on from the present is as good as loading the frame `start`. Dragging a
/// timeline forwards is a run of seeks with nothing in between.
static bool isOnTheWay(const Player *player, cpxFrame start, cpxFrame frame) {
    cpxWorld *world = player->replay.world;
    const cpxFrame now = cpxWorldGetFrame(world);
    return now == player->landedAt && now > start && now < frame && !player->agreement.partedBy &&
           !cpxReplayIsBroken(&player->replay) && cpxWorldGetWholeHash(world) == player->landedHash;
}

/// Puts the world in the nearest frame from which steps lead to `frame`.
static cpxStatus goNear(Player *player, cpxFrame frame, const char *caller) {
    const cpxRecordingSave *save = cpxRecordingSaveBefore(&player->run, frame);
    const cpxWaypoint *waypoint = cpxWaypointBefore(&player->waypoints, save->frame, frame);
    if (isOnTheWay(player, waypoint ? waypoint->frame : save->frame, frame)) return CPX_OK;
    if (!waypoint) return loadFromFile(player, save, caller);
    return load(player, (cpxSlice){waypoint->save.items, waypoint->save.count}, waypoint->agreement,
                caller);
}

/// `frame` is within the run. A difference on the way is no failure, but shows in `agreement`.
static cpxStatus goTo(Player *player, cpxFrame frame, const char *caller) {
    cpxWorld *world = player->replay.world;
    cpxStatus status = goNear(player, frame, caller);
    if (status != CPX_OK) return status;
    cpxClock *clock = &world->clock;
    clock->replayEnd = frame;

    // Where the run jumps, the next stretch is past `frame`, or its start would have been loaded.
    while (status == CPX_OK && cpxWorldGetFrame(world) < frame &&
           cpxRecordingStretchAfter(&player->run, cpxWorldGetFrame(world))->from < frame) {
        status = cpxSimulate(world, CPX_STEP_SEEKING, NULL, caller);
        if (status == CPX_OK) cpxWaypointsPass(&player->waypoints, world, frame, player->agreement);
    }

    cpxClockJump(clock);
    return status;
}

cpxStatus cpxPlaybackBeforeStep(cpxReplay *replay, const cpxInputs **inputs, const char *caller) {
    Player *player = (Player *)replay;
    const cpxRecording *run = &player->run;
    cpxFrame frame = cpxWorldGetFrame(player->replay.world);
    const cpxStretch *stretch = cpxRecordingStretchAfter(run, frame);
    if (!stretch || frame < run->first) {
        return cpxFail(
            CPX_ERROR_RANGE, caller,
            "the replay runs from frame %.0f to %.0f, and has no step after %.0f; seek, or "
            "close it to play on",
            (double)run->first, (double)run->last, (double)frame);
    }
    if (frame < stretch->from) frame = stretch->from;
    const cpxRecordingSave *save = cpxRecordingSaveBefore(run, frame);
    cpxAgreement *agreement = &player->agreement;
    if (agreement->matchedAt > frame) agreement->matchedAt = frame;
    if (agreement->partedBy > frame) agreement->partedBy = 0;
    const bool isAsLoaded = player->loaded == save && !cpxReplayWasRestored(replay);
    // Play goes on from a start. Any other save puts right a playback that has parted.
    const bool needsSave = save->frame == frame && (save->isStart || agreement->partedBy);
    cpxStatus status = CPX_OK;
    if (cpxReplayIsBroken(&player->replay) || (needsSave && !isAsLoaded))
        status = goTo(player, frame, caller);
    if (status == CPX_OK && player->loaded == save && save->frame == frame)
        status = cpxCheckerLearn(&player->checker, player->replay.world, save->bytes, caller);
    if (status != CPX_OK) return status;
    *inputs = &player->head.inputs;
    return moveHead(&player->head, stretch, frame + 1) ? CPX_OK : cpxFailMemory(caller);
}

cpxStatus cpxPlaybackAfterStep(cpxReplay *replay, cpxStepKind kind, const char *caller) {
    Player *player = (Player *)replay;
    const cpxStretch *stretch = player->head.stretch;
    player->loaded = NULL;
    if (player->head.frame != stretch->to || !stretch->hash) return CPX_OK;
    cpxVerdict verdict = CPX_VERDICT_UNKNOWN;
    const cpxStatus status = cpxCheckFrame(&player->checker, player->replay.world, &player->run,
                                           stretch, &verdict, caller);
    if (status != CPX_OK) return status;
    if (verdict == CPX_VERDICT_SAME) player->agreement = (cpxAgreement){stretch->to, 0};
    if (verdict != CPX_VERDICT_DIFFERENT) return CPX_OK;
    if (!player->agreement.partedBy) player->agreement.partedBy = stretch->to;
    if (kind == CPX_STEP_SEEKING || player->hasReported) return CPX_OK;
    player->hasReported = true;
    return failParted(player, caller);
}

static void freePlayer(Player *player) {
    cpxRecordingFree(&player->run);
    cpxCheckerFree(&player->checker);
    cpxWaypointsFree(&player->waypoints);
    cpxFree(player->file.items);
    cpxFree(player->head.inputs.bytes.items);
    cpxFree(player);
}

void cpxPlaybackClose(cpxReplay *replay) {
    replay->world->replay = NULL;
    replay->world->playsRelease1 = false;
    freePlayer((Player *)replay);
}

cpxFrame cpxPlaybackLastFrame(const cpxReplay *replay) {
    return ((const Player *)replay)->run.last;
}

static cpxStatus openFile(Player *player, const char *path, const char *caller) {
    cpxStatus status = cpxReadFile(path, &player->file, caller);
    if (status == CPX_OK)
        status = cpxRecordingRead(&player->run, (cpxSlice){player->file.items, player->file.count},
                                  caller);
    if (status != CPX_OK) return status;
    const uint64_t fingerprint = cpxGetFingerprint();
    player->isFromOtherBuild = fingerprint != player->run.fingerprint;
    return fingerprint ? loadFromFile(player, player->run.saves.items, caller)
                       : cpxFailMemory(caller);
}

static void warnOfDoubts(const Player *player) {
    cpxWorld *world = player->replay.world;
    const cpxRecording *run = &player->run;
    if (player->isFromOtherBuild)
        cpxWorldWarn(world, "the replay is from a build with another fingerprint, so it may part "
                            "from the recording between its saves; portable builds agree");
    if (!run->isClosed)
        cpxWorldWarn(world, "the replay was never closed, or is cut short; it plays to frame %.0f",
                     (double)run->last);
}

cpxReplay *cpxReplayPlay(cpxWorld *world, const char *path) {
    if (cpxReplayCheckStart(world, path, __func__) != CPX_OK) return NULL;
    Player *player = cpxAllocate(1, sizeof *player);
    if (!player) {
        cpxFailMemory(__func__);
        return NULL;
    }
    *player = (Player){.replay = {world, .isPlaying = true}, .landedAt = -1};
    if (openFile(player, path, __func__) != CPX_OK) {
        freePlayer(player);
        return NULL;
    }
    world->replay = &player->replay;
    world->playsRelease1 = player->run.libraryVersion < 20000;
    warnOfDoubts(player);
    return &player->replay;
}

cpxStatus cpxReplaySeek(cpxReplay *replay, cpxFrame frame) {
    if (CPX_REFUSE_NULL(replay)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseInCallback(replay->world, __func__)) return CPX_ERROR_STATE;
    if (!replay->isPlaying)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "the replay is being recorded; use cpxHistorySeek, or close it and play it");
    Player *player = (Player *)replay;
    if (frame < player->run.first || frame > player->run.last)
        return cpxFail(CPX_ERROR_RANGE, __func__,
                       "frame %.0f is not in the replay; pass one from %.0f to %.0f", (double)frame,
                       (double)player->run.first, (double)player->run.last);
    const cpxStatus status = goTo(player, frame, __func__);
    if (status != CPX_OK) return status;
    replay->world->clock.rewindSpeed = 0;
    player->landedAt = cpxWorldGetFrame(replay->world);
    player->landedHash = cpxWorldGetWholeHash(replay->world);
    player->hasReported = player->agreement.partedBy != 0;
    return player->hasReported ? failParted(player, __func__) : CPX_OK;
}
