// Playing a replay file, and seeking in it.
#include "../format/file.h"
#include "../maths/maths.h"
#include "../replay/check.h"
#include "../replay/replay.h"
#include "loop.h"

#include <chipmunk_ext/fingerprint.h>
#include <inttypes.h>

/// How a playback compares with its recording.
typedef struct Agreement {
    cpxFrame matchedAt; ///< The last frame that is known to be as it was recorded.
    cpxFrame partedBy;  ///< The first since then that is known not to be, or 0.
} Agreement;

/// A save that a seek took on its way, so that the next seek need not start from the file's, which
/// may be half a minute back. Waypoints are close together near the seek's goal and twice as far
/// apart at twice the distance, so going back a frame at a time takes few steps, in few saves.
typedef struct Waypoint {
    cpxFrame frame; ///< 0 if it is not in use.
    cpxBytes save;
    Agreement agreement;
} Waypoint;

enum { MOST_WAYPOINTS = 16 };

/// The input of one frame, and where the next one's changes are.
typedef struct Playhead {
    const cpxStepBlock *block; ///< NULL if it is nowhere.
    cpxFrame frame;
    cpxCursor in;
    cpxInputs inputs;
} Playhead;

typedef struct Player {
    cpxReplay replay;
    cpxBytes file;
    cpxRecording recording;
    Playhead head;
    const cpxRecordingSave *loaded; ///< The save that was loaded, until the next step.
    cpxChecker checker;
    Agreement agreement;
    bool hasReported; ///< The game has been told of a difference, in its last seek or since.
    Waypoint waypoints[MOST_WAYPOINTS];
    cpxFrame landedAt; ///< Where the last seek ended, and with what hash.
    uint64_t landedHash;

    bool isFromOtherBuild; ///< It was recorded by a build with another fingerprint.
} Player;

/// Whether `frame` is one of the last few multiples before `goal` of some power of two.
static bool isWorthKeeping(cpxFrame frame, cpxFrame goal) {
    enum { LEAST_GAP = 8, MULTIPLES = 4 };
    const cpxFrame largestPower = frame & -frame;
    return frame < goal && largestPower >= LEAST_GAP && goal - frame <= MULTIPLES * largestPower;
}

/// Higher for one that is of less use: those past the goal, and then those far before it.
static cpxFrame uselessness(const Waypoint *waypoint, cpxFrame goal) {
    if (!waypoint->frame) return INT64_MAX;
    return waypoint->frame > goal ? waypoint->frame : goal - waypoint->frame;
}

/// Saves the world if its frame is one to keep on the way to `goal`. A save that fails is left out.
static void leaveWaypoint(Player *player, cpxFrame goal) {
    cpxWorld *world = player->replay.world;
    const cpxFrame frame = cpxWorldGetFrame(world);
    if (!isWorthKeeping(frame, goal)) return;
    Waypoint *spare = player->waypoints;
    for (int i = 1; i < MOST_WAYPOINTS; i++) {
        if (uselessness(&player->waypoints[i], goal) > uselessness(spare, goal))
            spare = &player->waypoints[i];
    }
    cpxMessage before;
    cpxSaveMessage(&before);
    spare->save.count = 0;
    spare->frame = cpxWriteSave(world, &spare->save, __func__) == CPX_OK ? frame : 0;
    spare->agreement = player->agreement;
    cpxRestoreMessage(&before);
}

/// The latest that is later than `after` and no later than `frame`, or NULL.
static const Waypoint *findWaypoint(const Player *player, cpxFrame after, cpxFrame frame) {
    const Waypoint *latest = NULL;
    for (int i = 0; i < MOST_WAYPOINTS; i++) {
        const Waypoint *waypoint = &player->waypoints[i];
        if (waypoint->frame > (latest ? latest->frame : after) && waypoint->frame <= frame)
            latest = waypoint;
    }
    return latest;
}

/// False if memory ran out: the changes were checked when the file was read.
static bool moveHead(Playhead *head, const cpxStepBlock *block, cpxFrame frame) {
    if (head->block != block || head->frame > frame) {
        head->frame = block->from;
        head->in = (cpxCursor){block->inputs, false};
        head->inputs.bytes.count = 0;
    }
    head->block = NULL;
    for (; head->frame < frame; head->frame++) {
        if (cpxReadInputChanges(&head->in, &head->inputs) != CPX_OK) return false;
    }
    head->block = block;
    return true;
}

static bool isFromRelease1(const Player *player) {
    return player->recording.libraryVersion < 20000;
}

static cpxStatus load(Player *player, cpxSlice save, Agreement agreement, const char *caller) {
    // A load works out the belts' paths afresh.
    const bool usedSystemMaths = cpxUseSystemMaths(isFromRelease1(player));
    const cpxStatus status = cpxReadSave(player->replay.world, save, CPX_LOAD_STRICT, caller);
    cpxUseSystemMaths(usedSystemMaths);
    if (status != CPX_OK) return status;
    cpxReplayCatchUp(&player->replay);
    player->loaded = NULL;
    player->agreement = agreement;
    return CPX_OK;
}

static cpxStatus loadFromFile(Player *player, const cpxRecordingSave *save, const char *caller) {
    const cpxStatus status = load(player, save->bytes, (Agreement){save->frame, 0}, caller);
    if (status == CPX_OK) player->loaded = save;
    return status;
}

static cpxStatus failParted(const Player *player, const char *caller) {
    return cpxFail(
        CPX_ERROR_STATE, caller,
        "the replay parts from the recording after frame %" PRId64 " and by frame %" PRId64 "; %s",
        player->agreement.matchedAt, player->agreement.partedBy,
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
    const cpxRecordingSave *save = cpxRecordingSaveBefore(&player->recording, frame);
    const Waypoint *waypoint = findWaypoint(player, save->frame, frame);
    if (isOnTheWay(player, waypoint ? waypoint->frame : save->frame, frame)) return CPX_OK;
    if (!waypoint) return loadFromFile(player, save, caller);
    return load(player, (cpxSlice){waypoint->save.items, waypoint->save.count}, waypoint->agreement,
                caller);
}

/// `frame` is within the recording. A difference on the way is no failure, but shows in
/// `agreement`.
static cpxStatus goTo(Player *player, cpxFrame frame, const char *caller) {
    cpxWorld *world = player->replay.world;
    cpxStatus status = goNear(player, frame, caller);
    if (status != CPX_OK) return status;
    cpxClock *clock = &world->clock;
    clock->replayEnd = frame;

    // Where the recording jumps, the next block is past `frame`, or its start would have been
    // loaded.
    while (status == CPX_OK && cpxWorldGetFrame(world) < frame &&
           cpxRecordingBlockAfter(&player->recording, cpxWorldGetFrame(world))->from < frame) {
        status = cpxSimulate(world, CPX_STEP_SEEKING, NULL, caller);
        if (status == CPX_OK) leaveWaypoint(player, frame);
    }

    cpxClockJump(clock);
    return status;
}

cpxStatus cpxPlaybackBeforeStep(cpxReplay *replay, const cpxInputs **inputs, const char *caller) {
    Player *player = (Player *)replay;
    const cpxRecording *recording = &player->recording;
    cpxFrame frame = cpxWorldGetFrame(player->replay.world);
    const cpxStepBlock *block = cpxRecordingBlockAfter(recording, frame);
    if (!block || frame < recording->first) {
        return cpxFail(CPX_ERROR_RANGE, caller,
                       "the replay runs from frame %" PRId64 " to %" PRId64
                       ", and has no step after %" PRId64 "; seek, or "
                       "close it to play on",
                       recording->first, recording->last, frame);
    }
    if (frame < block->from) frame = block->from;
    const cpxRecordingSave *save = cpxRecordingSaveBefore(recording, frame);
    Agreement *agreement = &player->agreement;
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
    return moveHead(&player->head, block, frame + 1) ? CPX_OK : cpxFailMemory(caller);
}

cpxStatus cpxPlaybackAfterStep(cpxReplay *replay, cpxStepKind kind, const char *caller) {
    Player *player = (Player *)replay;
    const cpxStepBlock *block = player->head.block;
    player->loaded = NULL;
    if (player->head.frame != block->to || !block->hash) return CPX_OK;
    cpxVerdict verdict = CPX_VERDICT_UNKNOWN;
    const cpxStatus status = cpxCheckFrame(&player->checker, player->replay.world,
                                           &player->recording, block, &verdict, caller);
    if (status != CPX_OK) return status;
    if (verdict == CPX_VERDICT_SAME) player->agreement = (Agreement){block->to, 0};
    if (verdict != CPX_VERDICT_DIFFERENT) return CPX_OK;
    if (!player->agreement.partedBy) player->agreement.partedBy = block->to;
    if (kind == CPX_STEP_SEEKING || player->hasReported) return CPX_OK;
    player->hasReported = true;
    return failParted(player, caller);
}

static void freePlayer(Player *player) {
    cpxRecordingFree(&player->recording);
    cpxCheckerFree(&player->checker);
    for (int i = 0; i < MOST_WAYPOINTS; i++) cpxFree(player->waypoints[i].save.items);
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
    return ((const Player *)replay)->recording.last;
}

static cpxStatus openFile(Player *player, const char *path, const char *caller) {
    cpxStatus status = cpxReadFile(path, &player->file, caller);
    if (status == CPX_OK)
        status = cpxRecordingRead(&player->recording,
                                  (cpxSlice){player->file.items, player->file.count}, caller);
    if (status != CPX_OK) return status;
    const uint64_t fingerprint = cpxGetFingerprint();
    player->isFromOtherBuild = fingerprint != player->recording.fingerprint;
    return fingerprint ? loadFromFile(player, player->recording.saves.items, caller)
                       : cpxFailMemory(caller);
}

static void warnOfDoubts(const Player *player) {
    cpxWorld *world = player->replay.world;
    const cpxRecording *recording = &player->recording;
    if (player->isFromOtherBuild)
        cpxWorldWarn(world, "the replay is from a build with another fingerprint, so it may part "
                            "from the recording between its saves; portable builds agree");
    if (!recording->isClosed)
        cpxWorldWarn(world,
                     "the replay was never closed, or is cut short; it plays to frame %" PRId64,
                     recording->last);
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
    world->playsRelease1 = isFromRelease1(player);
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
    if (frame < player->recording.first || frame > player->recording.last)
        return cpxFail(CPX_ERROR_RANGE, __func__,
                       "frame %" PRId64 " is not in the replay; pass one from %" PRId64
                       " to %" PRId64,
                       frame, player->recording.first, player->recording.last);
    const cpxStatus status = goTo(player, frame, __func__);
    if (status != CPX_OK) return status;
    replay->world->clock.rewindSpeed = 0;
    player->landedAt = cpxWorldGetFrame(replay->world);
    player->landedHash = cpxWorldGetWholeHash(replay->world);
    player->hasReported = player->agreement.partedBy != 0;
    return player->hasReported ? failParted(player, __func__) : CPX_OK;
}
