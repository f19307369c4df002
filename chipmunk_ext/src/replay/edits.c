// Finding what the game does between steps. Recording writes that to the file, and playback puts
// the file's in its place.
#include "../base/assert.h"
#include "check.h"
#include "replay.h"

static uint64_t hashOfNote(uint64_t ownHash, const cpxValueDigests *values) {
    return cpxHashValueList(values, ownHash).whole;
}

cpxStatus cpxReplayNoteFrame(cpxReplay *replay, const char *caller) {
    cpxWorld *world = replay->world;
    cpxTimeline *timeline = world->timeline;
    const cpxFrame frame = cpxTimelineFrame(world);
    cpxFrameNote *note = cpxTimelineNote(timeline, frame);
    *note = (cpxFrameNote){frame, 0};
    if (!cpxTrackerScan(world->tracker)) return cpxFailMemory(caller);
    const cpxStatus status = cpxListValues(world, &replay->values, caller);
    if (status != CPX_OK) return status;
    replay->ownHash = cpxWorldGetOwnHash(world);
    cpxBaselineTake(&timeline->baseline, world->tracker, true);
    if (!replay->ownHash || !timeline->baseline.isWhole) return cpxFailMemory(caller);
    note->hash = hashOfNote(replay->ownHash, &replay->values);
    replay->check = (uint32_t)cpxMix(replay->ownHash, timeline->baseline.motionHash) | 1U << 31;
    return CPX_OK;
}

cpxStatus cpxReplayFindEdits(cpxReplay *replay, cpxEditKind *kind, cpxBytes *numbers,
                             const char *caller) {
    cpxWorld *world = replay->world;
    const cpxFrame frame = cpxTimelineFrame(world);
    const cpxFrameNote *note = cpxTimelineNote(world->timeline, frame);
    *kind = CPX_EDIT_UNKNOWN;
    if (note->frame != frame || !note->hash) return CPX_OK;

    // What is waiting would run before the step began, so it is one of the edits.
    cpxWorldEnterCallback(world);
    cpxWorldRunPending(world);
    cpxWorldLeaveCallback(world);
    if (!cpxTrackerScan(world->tracker)) return cpxFailMemory(caller);
    *kind = cpxBaselineCompare(&world->timeline->baseline, world->tracker, numbers);
    if (*kind > CPX_EDIT_NUMBERS) return CPX_OK;
    const cpxStatus status = cpxListValues(world, &replay->presentValues, caller);
    if (status != CPX_OK) return status;
    if (hashOfNote(cpxWorldGetOwnHash(world), &replay->presentValues) != note->hash)
        *kind = CPX_EDIT_OTHER;
    return CPX_OK;
}

cpxHashes cpxReplayGetNotedHashes(cpxReplay *replay) {
    cpxWorld *world = replay->world;
    if (cpxReplayWasRestored(replay) || cpxReplayIsBroken(replay) ||
        !cpxTrackerScan(world->tracker) ||
        cpxBaselineCompare(&world->timeline->baseline, world->tracker, NULL) != CPX_EDIT_NONE ||
        cpxWorldGetOwnHash(world) != replay->ownHash)
        return (cpxHashes){0};
    const uint64_t hash = cpxWorldGetHash(world);
    return hash ? cpxHashValueList(&replay->values, hash) : (cpxHashes){0};
}

void cpxReplayLeaveWorld(cpxReplay *replay) {
    cpxWorld *world = replay->world;
    CPX_ASSERT(!world->replay || world->replay == replay);
    cpxTimelineFree(world->timeline);
    world->timeline = NULL;
    world->replay = NULL;
    cpxFree(replay->values.items);
    cpxFree(replay->presentValues.items);
}
