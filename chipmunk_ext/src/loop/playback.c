// Playing a replay file, and seeking in it. Frames here are the replay's.
#include "../format/file.h"
#include "../maths/maths.h"
#include "../replay/check.h"
#include "../replay/patch.h"
#include "../replay/replay.h"
#include "loop.h"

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

enum { MOST_WAYPOINTS = 16, WARY_STEPS = 600 };

/// The step that leads to `frame`, and where the next one is.
typedef struct Playhead {
    const cpxStepBlock *block; ///< NULL if it is nowhere.
    cpxFrame frame;
    cpxCursor in;
    cpxRecordedStep step;
    cpxInputs inputs;
} Playhead;

/// The skeleton of `save` after the patches up to the one before `next`.
typedef struct Skeleton {
    const cpxRecordingSave *save; ///< NULL if there is none.
    size_t next;
    cpxBytes bytes, spare;
} Skeleton;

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

    /// A game that has made edits of its own is likely to again. For this many steps the world is
    /// saved after each, which undoes them far sooner than a seek.
    int warySteps;
    cpxBytes unedited; ///< That save of `uneditedAt`, or empty.
    cpxFrame uneditedAt;
    Skeleton skeleton;
    cpxBytes present, edited; ///< Working memory.

    bool isFromOtherBuild; ///< It was recorded by a build with another fingerprint.
} Player;

static cpxFrame frameOf(const Player *player) {
    return cpxTimelineFrame(player->replay.world);
}

/// Replaces what is in `save`, or leaves it empty. The error message stays as it was.
static bool trySave(const Player *player, cpxBytes *save) {
    cpxMessage before;
    cpxSaveMessage(&before);
    save->count = 0;
    if (cpxWriteSave(player->replay.world, save, __func__) != CPX_OK) save->count = 0;
    cpxRestoreMessage(&before);
    return save->count > 0;
}

// Loading and seeking.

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
    const cpxFrame frame = frameOf(player);
    if (!isWorthKeeping(frame, goal) || cpxPlayHasChangedFuncs(player->replay.world)) return;
    Waypoint *spare = player->waypoints;
    for (int i = 1; i < MOST_WAYPOINTS; i++) {
        if (uselessness(&player->waypoints[i], goal) > uselessness(spare, goal))
            spare = &player->waypoints[i];
    }
    spare->frame = trySave(player, &spare->save) ? frame : 0;
    spare->agreement = player->agreement;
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
        head->in = (cpxCursor){block->steps, false};
        head->inputs.bytes.count = 0;
    }
    head->block = NULL;
    for (; head->frame < frame; head->frame++) {
        if (cpxReadStep(block, &head->in, &head->step, &head->inputs) != CPX_OK) return false;
    }
    head->block = block;
    return true;
}

static bool isFromRelease1(const Player *player) {
    return player->recording.libraryVersion < 20000;
}

/// The world is as the file has it in `frame`.
static cpxStatus arrive(Player *player, cpxFrame frame, const char *caller) {
    cpxReplayMarkInSync(&player->replay);
    cpxTimelineSetFrame(player->replay.world, frame);
    player->loaded = NULL;
    return player->replay.world->timeline ? cpxReplayNoteFrame(&player->replay, caller) : CPX_OK;
}

static cpxStatus load(Player *player, cpxSlice save, cpxFrame frame, const char *caller) {
    // A load works out the belts' paths afresh.
    const bool usedSystemMaths = cpxUseSystemMaths(isFromRelease1(player));
    const cpxStatus status = cpxReadSave(player->replay.world, save, CPX_LOAD_STRICT, caller);
    cpxUseSystemMaths(usedSystemMaths);
    return status == CPX_OK ? arrive(player, frame, caller) : status;
}

/// With `mayKeep`, a world that the game has just put in the same state is left as it is.
static cpxStatus loadFromFile(Player *player, const cpxRecordingSave *save, bool mayKeep,
                              const char *caller) {
    const bool isThere = mayKeep && trySave(player, &player->present) &&
                         cpxSlicesAreEqual(cpxSliceOf(&player->present), save->bytes);
    const cpxStatus status = isThere ? arrive(player, save->frame, caller)
                                     : load(player, save->bytes, save->frame, caller);
    if (status != CPX_OK) return status;
    player->loaded = save;
    player->agreement = (Agreement){save->frame, 0};
    return CPX_OK;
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
              "from cpxWorldGetInput and archive all its state");
}

/// Whether stepping on from the present is as good as loading the frame `start`. Dragging a
/// timeline forwards is a run of seeks with nothing in between.
static bool isOnTheWay(const Player *player, cpxFrame start, cpxFrame frame) {
    cpxWorld *world = player->replay.world;
    const cpxFrame now = frameOf(player);
    return now == player->landedAt && now > start && now < frame && !player->agreement.partedBy &&
           !cpxReplayIsBroken(&player->replay) && cpxWorldGetWholeHash(world) == player->landedHash;
}

/// Puts the world in the nearest frame from which steps lead to `frame`.
static cpxStatus goNear(Player *player, cpxFrame frame, const char *caller) {
    const cpxRecordingSave *first = player->recording.saves.items,
                           *save = cpxRecordingSaveBefore(&player->recording, frame);
    while (save > first && save->followsChangedFuncs && !first->followsChangedFuncs) save--;
    const Waypoint *waypoint = findWaypoint(player, save->frame, frame);
    if (isOnTheWay(player, waypoint ? waypoint->frame : save->frame, frame)) return CPX_OK;
    const cpxStatus status =
        waypoint ? load(player, cpxSliceOf(&waypoint->save), waypoint->frame, caller)
                 : loadFromFile(player, save, false, caller);
    if (status != CPX_OK) return status;
    if (waypoint) player->agreement = waypoint->agreement;
    // The steps from here will change them again.
    if (first->followsChangedFuncs || cpxSetupReset(player->replay.world->setup)) return CPX_OK;
    return cpxFailMemory(caller);
}

/// `frame` is within the recording. A difference on the way is no failure, but shows in
/// `agreement`.
static cpxStatus goTo(Player *player, cpxFrame frame, const char *caller) {
    cpxWorld *world = player->replay.world;
    cpxStatus status = goNear(player, frame, caller);
    if (status != CPX_OK) return status;

    // Where format 1 jumps, the next block is past `frame`, or its start would have been loaded.
    while (status == CPX_OK && frameOf(player) < frame &&
           cpxRecordingBlockAfter(&player->recording, frameOf(player))->from < frame) {
        status = cpxSimulate(world, CPX_STEP_SEEKING, NULL, caller);
        if (status == CPX_OK) leaveWaypoint(player, frame);
    }
    const cpxRecordingSave *save = cpxRecordingSaveBefore(&player->recording, frame);
    if (status == CPX_OK && save->isStart && save->frame == frame && player->loaded != save)
        status = loadFromFile(player, save, false, caller);
    cpxClockJump(&world->clock);
    return status;
}

// Edits between steps.

/// Works out the skeleton of the patch that follows `frame`, from the last one if it can.
static cpxStatus findSkeleton(Player *player, cpxFrame frame) {
    const cpxRecordingSave *save = cpxRecordingSaveBefore(&player->recording, frame);
    const cpxRecordingPatch *patches = player->recording.patches.items;
    size_t first = 0, end = 0;
    CPX_BISECT(first, player->recording.patches.count, patches[first].frame < save->frame);
    CPX_BISECT(end, player->recording.patches.count, patches[end].frame <= frame);
    Skeleton *skeleton = &player->skeleton;
    cpxStatus status = CPX_OK;
    if (skeleton->save != save || skeleton->next > end) {
        status = cpxSkeletonOfSave(save->bytes, &skeleton->bytes);
        skeleton->next = first;
    }
    for (; status == CPX_OK && skeleton->next < end; skeleton->next++) {
        status = cpxSkeletonOfPatch(cpxSliceOf(&skeleton->bytes), patches[skeleton->next].bytes,
                                    &skeleton->spare);
        CPX_SWAP(cpxBytes, skeleton->bytes, skeleton->spare);
    }
    skeleton->save = status == CPX_OK ? save : NULL;
    return status;
}

/// `present` is a save of the unedited world, or empty. A patch that does not fit it shows that the
/// playback has parted, and the next save will put that right.
static cpxStatus applyPatch(Player *player, cpxSlice patch, const char *caller) {
    const cpxFrame frame = frameOf(player);
    const cpxSlice present = cpxSliceOf(&player->present);
    cpxStatus status = findSkeleton(player, frame);
    if (status == CPX_OK)
        status =
            cpxApplyPatch(patch, cpxSliceOf(&player->skeleton.bytes), present, &player->edited);
    if (status == CPX_OK)
        status =
            cpxReadEditedSave(player->replay.world, cpxSliceOf(&player->edited), present, caller);
    if (status == CPX_ERROR_MEMORY) return cpxFailMemory(caller);
    if (status != CPX_OK && !player->agreement.partedBy) player->agreement.partedBy = frame + 1;
    cpxReplayMarkInSync(&player->replay);
    cpxTimelineSetFrame(player->replay.world, frame);
    return CPX_OK;
}

static cpxStatus undoEdits(Player *player, cpxEditKind kind, const char *caller) {
    cpxWorld *world = player->replay.world;
    if (kind == CPX_EDIT_NUMBERS) cpxBaselineRevert(&world->timeline->baseline, world->tracker);
    if (kind <= CPX_EDIT_NUMBERS) return CPX_OK;
    const cpxFrame frame = frameOf(player);
    player->warySteps = 0;
    const cpxStatus status = player->unedited.count && player->uneditedAt == frame
                                 ? load(player, cpxSliceOf(&player->unedited), frame, caller)
                                 : goTo(player, frame, caller);
    if (kind == CPX_EDIT_OTHER) player->warySteps = WARY_STEPS;
    return status;
}

/// Puts the file's edits in the place of the game's own. If they are the same, nothing is touched.
static cpxStatus playEdits(Player *player, cpxRecordedStep step, const char *caller) {
    cpxWorld *world = player->replay.world;
    cpxEditKind kind = CPX_EDIT_NONE;
    cpxStatus status = cpxReplayFindEdits(&player->replay, &kind, NULL, caller);
    if (status != CPX_OK) return status;
    const bool isPatched = step.edit == CPX_STEP_PATCH;
    if (isPatched && trySave(player, &player->present) &&
        cpxPatchLeadsTo(step.editBytes, cpxSliceOf(&player->present)))
        return CPX_OK;
    status = undoEdits(player, kind, caller);
    if (status != CPX_OK) return status;
    if (step.edit == CPX_STEP_NUMBERS) cpxApplyNumbers(world->tracker, step.editBytes);
    if (isPatched && kind != CPX_EDIT_NONE) trySave(player, &player->present);
    return isPatched ? applyPatch(player, step.editBytes, caller) : CPX_OK;
}

// A step.

/// Loads or seeks, if the world is not in the state that the step after `frame` goes on from.
static cpxStatus goOnFrom(Player *player, cpxFrame frame, const char *caller) {
    cpxReplay *replay = &player->replay;
    const cpxRecordingSave *save = cpxRecordingSaveBefore(&player->recording, frame);
    Agreement *agreement = &player->agreement;
    if (agreement->matchedAt > frame) agreement->matchedAt = frame;
    if (agreement->partedBy > frame) agreement->partedBy = 0;
    const bool isBroken = cpxReplayIsBroken(replay);
    const bool isAsLoaded = player->loaded == save && !cpxReplayWasRestored(replay) && !isBroken;
    // Play goes on from a start. Any other save puts right a playback that has parted.
    const bool needsSave = save->frame == frame && (save->isStart || agreement->partedBy);
    cpxStatus status = CPX_OK;
    if (needsSave && !isAsLoaded) {
        status = loadFromFile(player, save, replay->world->timeline != NULL, caller);
    } else if (isBroken) {
        status = goTo(player, frame, caller);
    }
    if (status != CPX_OK || player->loaded != save || save->frame != frame) return status;
    return cpxCheckerLearn(&player->checker, replay->world, save->bytes, caller);
}

cpxStatus cpxPlaybackBeforeStep(cpxReplay *replay, const cpxInputs **inputs, const char *caller) {
    Player *player = (Player *)replay;
    const cpxRecording *recording = &player->recording;
    cpxFrame frame = frameOf(player);
    const cpxStepBlock *block = cpxRecordingBlockAfter(recording, frame);
    if (!block || frame < recording->first) {
        return cpxFail(CPX_ERROR_RANGE, caller,
                       "the replay runs from frame %" PRId64 " to %" PRId64
                       ", and has no step after %" PRId64 "; seek, or close it to play on",
                       recording->first, recording->last, frame);
    }
    if (frame < block->from) frame = block->from;
    cpxStatus status = goOnFrom(player, frame, caller);
    if (status != CPX_OK) return status;
    if (!moveHead(&player->head, block, frame + 1)) return cpxFailMemory(caller);
    if (player->head.step.edit != CPX_STEP_EDITS_LOST)
        status = playEdits(player, player->head.step, caller);
    if (status != CPX_OK) return status;
    // Undoing an edit may have taken steps.
    *inputs = &player->head.inputs;
    return moveHead(&player->head, block, frame + 1) ? CPX_OK : cpxFailMemory(caller);
}

/// A block that has no hash, as at a crash or a rewind, still has its last step's check.
static cpxStatus judge(Player *player, cpxVerdict *verdict, const char *caller) {
    const Playhead *head = &player->head;
    *verdict = CPX_VERDICT_UNKNOWN;
    if (head->frame != head->block->to) return CPX_OK;
    if (head->block->hash)
        return cpxCheckFrame(&player->checker, player->replay.world, &player->recording,
                             head->block, verdict, caller);
    if (head->step.check && head->step.check != player->replay.check)
        *verdict = CPX_VERDICT_DIFFERENT;
    return CPX_OK;
}

cpxStatus cpxPlaybackAfterStep(cpxReplay *replay, cpxStepKind kind, const char *caller) {
    Player *player = (Player *)replay;
    const cpxFrame frame = player->head.frame;
    player->loaded = NULL;
    cpxStatus status = replay->world->timeline ? cpxReplayNoteFrame(replay, caller) : CPX_OK;
    cpxVerdict verdict = CPX_VERDICT_UNKNOWN;
    if (status == CPX_OK) status = judge(player, &verdict, caller);
    if (status != CPX_OK) return status;
    player->unedited.count = 0;
    if (player->warySteps > 0 && kind != CPX_STEP_SEEKING && trySave(player, &player->unedited)) {
        player->warySteps--;
        player->uneditedAt = frame;
    }
    Agreement *agreement = &player->agreement;
    if (verdict == CPX_VERDICT_SAME) *agreement = (Agreement){frame, 0};
    if (verdict == CPX_VERDICT_DIFFERENT && !agreement->partedBy) agreement->partedBy = frame;
    const bool differs = verdict == CPX_VERDICT_DIFFERENT || agreement->partedBy == frame;
    if (!differs || kind == CPX_STEP_SEEKING || player->hasReported) return CPX_OK;
    player->hasReported = true;
    return failParted(player, caller);
}

bool cpxPlaybackConfirms(const cpxReplay *replay) {
    return ((const Player *)replay)->head.step.wasConfirmed;
}

// Its life.

static void freePlayer(Player *player) {
    cpxReplayLeaveWorld(&player->replay);
    cpxRecordingFree(&player->recording);
    cpxCheckerFree(&player->checker);
    for (int i = 0; i < MOST_WAYPOINTS; i++) cpxFree(player->waypoints[i].save.items);
    void *const arrays[] = {player->file.items,           player->head.inputs.bytes.items,
                            player->unedited.items,       player->skeleton.bytes.items,
                            player->skeleton.spare.items, player->present.items,
                            player->edited.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
    cpxFree(player);
}

void cpxPlaybackClose(cpxReplay *replay) {
    replay->world->playsRelease1 = false;
    freePlayer((Player *)replay);
}

cpxFrame cpxPlaybackLastFrame(const cpxReplay *replay) {
    return ((const Player *)replay)->recording.last;
}

static cpxStatus openFile(Player *player, const char *path, const char *caller) {
    cpxStatus status = cpxReadFile(path, &player->file, caller);
    if (status == CPX_OK)
        status = cpxRecordingRead(&player->recording, cpxSliceOf(&player->file), caller);
    if (status != CPX_OK) return status;
    const uint64_t fingerprint = cpxTakeFingerprint(isFromRelease1(player), caller);
    player->isFromOtherBuild = fingerprint != player->recording.fingerprint;
    if (!fingerprint) return cpxFailMemory(caller);
    // Format 1 has no edits, and its frames are the world's.
    cpxWorld *world = player->replay.world;
    if (player->recording.format > 1) {
        world->timeline = cpxAllocate(1, sizeof *world->timeline);
        if (!world->timeline) return cpxFailMemory(caller);
        world->timeline->end = player->recording.last;
    }
    const cpxRecordingSave *start = player->recording.saves.items;
    const uint64_t breakCount = world->breakCount;
    status = loadFromFile(player, start, false, caller);
    // Once the world has changed, a lack of memory can wait for the first step to load again.
    if (status != CPX_OK && world->breakCount == breakCount) return status;
    if (!start->followsChangedFuncs) cpxSetupReset(world->setup);
    return CPX_OK;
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
    if (replay->world->history) cpxHistoryStopRewind(replay->world->history);
    player->landedAt = frameOf(player);
    player->landedHash = cpxWorldGetWholeHash(replay->world);
    player->hasReported = player->agreement.partedBy != 0;
    return player->hasReported ? failParted(player, __func__) : CPX_OK;
}
