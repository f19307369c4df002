// Keeping a replay's place while the world jumps about in time.
#include "timeline.h"

void cpxTimelineSetFrame(cpxWorld *world, cpxFrame frame) {
    if (world->timeline) world->timeline->offset = frame - world->frame;
}

uint64_t cpxSnapshotKey(const cpxWorld *world) {
    return cpxMix(cpxMix(1, (uint64_t)world->frame), world->restoreCount + world->breakCount);
}

static cpxFrame noLaterThanEnd(const cpxTimeline *timeline, cpxFrame worldFrame) {
    const cpxFrame frame = worldFrame + timeline->offset;
    return frame < timeline->end ? frame : timeline->end;
}

void cpxTimelineMark(cpxWorld *world, uint64_t key) {
    cpxTimeline *timeline = world->timeline;
    if (!timeline) return;
    const cpxFrame frame = noLaterThanEnd(timeline, world->frame);
    const size_t count = timeline->returnPoints.count;
    if (!CPX_RESERVE(timeline->returnPoints, count + 1)) return;
    cpxReturnPoint *returnPoints = timeline->returnPoints.items;
    size_t at = 0;
    CPX_BISECT(at, count, returnPoints[at].frame <= frame);
    if (at && returnPoints[at - 1].key == key && returnPoints[at - 1].frame == frame) return;
    memmove(returnPoints + at + 1, returnPoints + at, (count - at) * sizeof *returnPoints);
    returnPoints[at] = (cpxReturnPoint){key, frame};
    timeline->returnPoints.count++;
}

void cpxTimelineJump(cpxWorld *world, uint64_t key, cpxFrame left) {
    cpxTimeline *timeline = world->timeline;
    if (!timeline) return;
    const cpxReturnPoint *returnPoints = timeline->returnPoints.items;
    size_t after = timeline->returnPoints.count;
    while (after && returnPoints[after - 1].key != key) after--;
    cpxLevelStart *start = &timeline->levelStart;
    if (!after && key != start->keys[0] && key != start->keys[1])
        *start = (cpxLevelStart){noLaterThanEnd(timeline, left), {key, key}};
    cpxTimelineSetFrame(world, after ? returnPoints[after - 1].frame : start->frame);
}

void cpxTimelineSeek(cpxWorld *world) {
    if (world->timeline) cpxBaselineTake(&world->timeline->baseline, world->tracker, false);
}

void cpxTimelineRecordAgain(cpxWorld *world) {
    cpxTimeline *timeline = world->timeline;
    if (timeline && cpxBaselineCompare(&timeline->baseline, world->tracker, NULL) != CPX_EDIT_NONE)
        cpxTimelineNote(timeline, cpxTimelineFrame(world))->hash = 0;
}

void cpxTimelineCut(cpxTimeline *timeline, cpxFrame frame) {
    timeline->end = frame;
    if (timeline->levelStart.frame > frame) timeline->levelStart = (cpxLevelStart){0};
    while (timeline->returnPoints.count &&
           timeline->returnPoints.items[timeline->returnPoints.count - 1].frame > frame)
        timeline->returnPoints.count--;
}

void cpxTimelineFree(cpxTimeline *timeline) {
    if (!timeline) return;
    cpxFree(timeline->returnPoints.items);
    cpxBaselineFree(&timeline->baseline);
    cpxFree(timeline);
}
