// Checking that a replay matches the recording. The replay is not recorded, so the recording is
// still there to go back to, with its objects at the addresses that the game knows.
#include "../history/history.h"
#include "../save/save.h"
#include "loop.h"
#include "verify_memory.h"

typedef CPX_ARRAY(uint64_t) Hashes;

typedef struct Recorded {
    uint64_t hash, memoryHash;
    cpxInputs inputs;
} Recorded;

typedef struct Replay {

    cpxHistory *history;
    const char *caller;
    bool checksMemory;
    cpxFrame start, count;
    Recorded *frames; ///< From `start` on.
    cpxMismatch mismatch;
    uint64_t id; ///< Of the mismatch's object, in that frame.
    bool isSealBroken;
    cpxMemoryDifference difference;
} Replay;

/// Notes each object's hash in the replayed frame, and then looks for the first to differ in the
/// recorded one.
typedef struct Comparer {
    cpxDigest digest;
    Hashes hashes;
    size_t next;
    bool failed, found;
    cpxObject object;
} Comparer;

static void noteObject(cpxDigest *digest, cpxObject object, uint64_t hash) {
    (void)object;
    Comparer *comparer = (Comparer *)digest;
    comparer->failed |= !CPX_PUSH(comparer->hashes, hash);
}

static void compareObject(cpxDigest *digest, cpxObject object, uint64_t hash) {
    Comparer *comparer = (Comparer *)digest;
    const size_t index = comparer->next++;
    if (comparer->found) return;
    comparer->found = index == comparer->hashes.count || comparer->hashes.items[index] != hash;
    if (comparer->found) comparer->object = object;
}

static cpxStatus goTo(cpxHistory *history, cpxFrame frame, const char *caller) {
    if (!cpxCatchUpSilently(history->world)) return cpxFailMemory(caller);
    if (cpxStoreFloor(history, frame) == frame) return cpxHistoryGoTo(history, frame, 0, caller);
    return cpxFail(CPX_ERROR_RANGE, caller,
                   "the history restarted when an object left by cpSpaceRemove* alone; use "
                   "cpxWorldDestroy* or cpxWorldRemove* instead");
}

static void blame(Replay *replay, cpxObject object) {
    cpxWorld *world = replay->history->world;
    replay->mismatch = (cpxMismatch){cpxWorldGetFrame(world), object};
    if (object.kind != CPX_OBJECT_NONE) replay->id = cpxWorldGetObjectId(world, object);
}

static bool findBrokenSeal(Replay *replay) {
    const cpxTracked *tracked = cpxTrackerFindBrokenSeal(replay->history->world->tracker);
    if (tracked) blame(replay, tracked->entry.klass->describe(&tracked->entry));
    return replay->isSealBroken = tracked != NULL;
}

static cpxStatus findObject(Replay *replay) {
    cpxHistory *history = replay->history;
    cpxWorld *world = history->world;
    const char *caller = replay->caller;
    Comparer comparer = {.digest = {noteObject}};
    cpxStatus status = cpxWorldDigest(world, &comparer.digest) && !comparer.failed
                           ? goTo(history, cpxWorldGetFrame(world), caller)
                           : cpxFailMemory(caller);
    comparer.digest.add = compareObject;
    if (status == CPX_OK && !cpxWorldDigest(world, &comparer.digest))
        status = cpxFailMemory(caller);
    // An extra object shifts the rest, so the first to differ is only its neighbour.
    if (comparer.hashes.count > comparer.next) comparer.object = (cpxObject){0};
    cpxFree(comparer.hashes.items);
    if (status == CPX_OK) blame(replay, comparer.object);
    return status;
}

/// The hash of the memory differs, but perhaps only because the replay made its objects at other
/// addresses. If so, it goes on from the recorded frame.
static cpxStatus findByte(Replay *replay) {
    cpxWorld *world = replay->history->world;
    cpxMemoryCopy copy = {0};
    cpxStatus status = cpxCopyMemory(world, &copy)
                           ? goTo(replay->history, cpxWorldGetFrame(world), replay->caller)
                           : cpxFailMemory(replay->caller);
    if (status == CPX_OK && !cpxCompareMemory(world, &copy, &replay->difference))
        status = cpxFailMemory(replay->caller);
    if (status == CPX_OK && replay->difference.block)
        replay->mismatch.frame = cpxWorldGetFrame(world);
    cpxFreeMemoryCopy(&copy);
    return status;
}

static cpxStatus readRecording(const Replay *replay) {
    cpxWorld *world = replay->history->world;
    for (cpxFrame i = replay->count; i >= 0; i--) {
        const cpxStatus status = goTo(replay->history, replay->start + i, replay->caller);
        if (status != CPX_OK) return status;
        Recorded *frame = &replay->frames[i];
        frame->hash = cpxWorldGetHash(world);
        if (replay->checksMemory) frame->memoryHash = cpxHashMemory(world);
        if (!frame->hash || !cpxInputsCopy(&frame->inputs, &world->input.latched))
            return cpxFailMemory(replay->caller);
    }
    return CPX_OK;
}

static cpxStatus replayFrame(Replay *replay, const Recorded *frame) {
    cpxWorld *world = replay->history->world;
    const cpxStatus status = cpxSimulate(world, CPX_STEP_VERIFYING, &frame->inputs, replay->caller);
    if (status != CPX_OK || (replay->checksMemory && findBrokenSeal(replay))) return status;
    const uint64_t hash = cpxWorldGetHash(world);
    if (!hash) return cpxFailMemory(replay->caller);
    if (hash != frame->hash) return findObject(replay);
    if (replay->checksMemory && cpxHashMemory(world) != frame->memoryHash) return findByte(replay);
    return CPX_OK;
}

static cpxStatus run(Replay *replay) {
    cpxWorld *world = replay->history->world;
    if (replay->checksMemory) {
        if (!cpxCatchUpSilently(world)) return cpxFailMemory(replay->caller);
        if (findBrokenSeal(replay)) return CPX_OK;
    }
    cpxHistoryBeginVerify(replay->history);

    cpxStatus status = readRecording(replay);
    for (cpxFrame i = 1; i <= replay->count && status == CPX_OK && replay->mismatch.frame < 0; i++)
        status = replayFrame(replay, &replay->frames[i]);

    const cpxStatus returned = goTo(replay->history, replay->start + replay->count, replay->caller);
    cpxHistoryEndVerify(replay->history, returned == CPX_OK);
    return returned != CPX_OK ? returned : status;
}

static cpxStatus failMismatch(const Replay *replay) {
    static const char *const nouns[] = {"the space, the generator or the number of objects",
                                        "a body",
                                        "a shape",
                                        "a constraint",
                                        "a belt",
                                        "a timer"};
    static const char remedy[] =
        "make all that the step functions and callbacks change rewind (cpxWorldAddState, a heap or "
        "CPX_STATE), and apply input in them";
    const cpxMismatch *mismatch = &replay->mismatch;
    const cpxMemoryDifference *difference = &replay->difference;
    const double frame = (double)mismatch->frame;
    const char *object = nouns[mismatch->object.kind];
    if (replay->isSealBroken) {
        return cpxFail(CPX_ERROR_STATE, replay->caller,
                       "by frame %.0f, %s (id %.0f, user data %p) was edited though it is sealed; "
                       "follow the edit with cpSpaceReindexShape or cpSpaceReindexShapesForBody",
                       frame, object, (double)replay->id, mismatch->object.userData);
    }
    if (mismatch->object.kind != CPX_OBJECT_NONE) {
        return cpxFail(CPX_ERROR_STATE, replay->caller,
                       "the replay first differs at frame %.0f, in %s (id %.0f, user data %p); %s",
                       frame, object, (double)replay->id, mismatch->object.userData, remedy);
    }
    if (!difference->block) {
        return cpxFail(CPX_ERROR_STATE, replay->caller,
                       "the replay first differs at frame %.0f, in %s; %s", frame, object, remedy);
    }
    const char *noun = difference->isInHeap ? "heap block" : "block of game memory";
    if (difference->isUnmatched) {
        return cpxFail(CPX_ERROR_STATE, replay->caller,
                       "the replay first differs at frame %.0f: only one run has the %s of %.0f "
                       "bytes at %p; %s",
                       frame, noun, (double)difference->size, (const void *)difference->block,
                       remedy);
    }
    return cpxFail(CPX_ERROR_STATE, replay->caller,
                   "the replay first differs at frame %.0f, at offset %.0f in the %s of %.0f bytes "
                   "at %p: that byte was %d and is now %d; %s",
                   frame, (double)difference->offset, noun, (double)difference->size,
                   (const void *)difference->block, difference->recorded, difference->replayed,
                   remedy);
}

static cpxStatus checkRange(const cpxHistory *history, cpxFrame count, const char *caller) {
    if (count < 1)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "count is %.0f; pass 1 or more", (double)count);
    const cpxFrame now = cpxWorldGetFrame(history->world), firstExact = cpxStoreFirstExact(history);
    cpxFrame first = now + 1;
    while (first > now - count && firstExact >= 0 && first > firstExact &&
           cpxStoreFloor(history, first - 1) == first - 1)
        first--;
    if (first == now - count) return CPX_OK;
    return cpxFail(
        CPX_ERROR_RANGE, caller,
        "only %.0f frames back from here are exact and without a gap; pass fewer, or record more",
        fmax((double)(now - first), 0));
}

static cpxStatus verify(Replay replay, cpxMismatch *mismatch) {

    replay.mismatch.frame = -1;
    if (mismatch) *mismatch = replay.mismatch;
    if (cpxRefuseNull(replay.history, "history", replay.caller)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseInCallback(replay.history->world, replay.caller)) return CPX_ERROR_STATE;
    cpxStatus status = checkRange(replay.history, replay.count, replay.caller);
    if (status != CPX_OK) return status;
    replay.start = cpxWorldGetFrame(replay.history->world) - replay.count;
    replay.frames = cpxAllocate((size_t)replay.count + 1, sizeof *replay.frames);
    if (!replay.frames) return cpxFailMemory(replay.caller);

    status = run(&replay);
    for (cpxFrame i = 0; i <= replay.count; i++) cpxFree(replay.frames[i].inputs.bytes.items);
    cpxFree(replay.frames);

    if (status != CPX_OK) return status;
    if (mismatch) *mismatch = replay.mismatch;
    return replay.mismatch.frame < 0 ? CPX_OK : failMismatch(&replay);
}

cpxStatus cpxHistoryVerify(cpxHistory *history, cpxFrame count, cpxMismatch *mismatch) {
    return verify((Replay){.history = history, .caller = __func__, .count = count}, mismatch);
}

cpxStatus cpxHistoryVerifyMemory(cpxHistory *history, cpxFrame count, cpxMismatch *mismatch) {
    return verify(
        (Replay){.history = history, .caller = __func__, .checksMemory = true, .count = count},
        mismatch);
}
