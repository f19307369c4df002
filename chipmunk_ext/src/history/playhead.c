// The playhead that winding moves over the kept frames, backwards or forwards, at any speed.
//
// The moment that it has reached lies between the present frame and the one before, just as the
// picture does in play. So both are drawn in one way, and play goes on without a jump.
#include "history.h"

#include "../track/strides.h"
#include "../world/moves.h"

#include <chipmunk_ext/time_control.h>

static cpxStatus start(cpxHistory *history, double speed, bool stopsAtOldest, const char *caller) {
    if (cpxRefuseInSession(history->world, caller)) return CPX_ERROR_STATE;
    cpxWinding *winding = &history->world->clock.winding;
    winding->isOn = true;
    winding->speed = speed;
    winding->stopsAtOldest = stopsAtOldest;
    return CPX_OK;
}

cpxStatus cpxHistoryStartRewind(cpxHistory *history, double speed) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (!(isfinite(speed) && speed > 0))
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "speed is %g; pass a finite number above 0, such as 1", speed);
    return start(history, -speed, true, __func__);
}

cpxStatus cpxHistoryStartWinding(cpxHistory *history, double speed) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    if (!isfinite(speed))
        return cpxFail(CPX_ERROR_ARGUMENT, __func__,
                       "speed is %g; pass a finite number, such as -1 to go back", speed);
    return start(history, speed, false, __func__);
}

cpxStatus cpxHistoryStopRewind(cpxHistory *history) {
    if (CPX_REFUSE_NULL(history)) return CPX_ERROR_ARGUMENT;
    cpxClock *clock = &history->world->clock;
    // With the picture right on a frame, the next step must not be due at once.
    if (clock->winding.isOn && clock->leftover >= 1 - CPX_STEP_SLACK) {
        clock->leftover = 0;
        clock->drawing = clock->picture = CPX_DRAWING_STILL;
    }
    clock->winding = (cpxWinding){0};
    return CPX_OK;
}

cpBool cpxHistoryIsRewinding(const cpxHistory *history) {
    return !CPX_REFUSE_NULL(history) && history->world->clock.winding.isOn;
}

/// `frame` is before the last kept one.
static cpxFrame nextKept(const cpxHistory *history, cpxFrame frame) {
    if (cpxStoreFloor(history, frame + 1) > frame) return frame + 1;
    size_t gap = 0;
    CPX_BISECT(gap, (size_t)(cpxStoreLast(history) - frame),
               cpxStoreFloor(history, frame + (cpxFrame)gap) <= frame);
    return frame + (cpxFrame)gap;
}

/// The frame that lies `*count` kept ones from the present. Leaves in `*count` how many of them
/// would be beyond the end.
static cpxFrame countKept(const cpxHistory *history, int64_t *count) {
    const cpxFrame first = cpxHistoryFirst(history), last = cpxStoreLast(history);
    cpxFrame frame = history->world->frame;
    if (first < 0) return frame;
    if (frame > first && *count <= first - frame) {
        *count += frame - first;
        return first;
    }
    if (frame < last && *count >= last - frame) {
        *count -= last - frame;
        return last;
    }
    for (; *count < 0 && frame > first; ++*count) frame = cpxStoreFloor(history, frame - 1);
    for (; *count > 0 && frame < last; --*count) frame = nextKept(history, frame);
    return frame;
}

static bool hasStrides(const cpxWorld *world) {
    const cpxFrame frame = world->clock.winding.strideFrame;
    return frame && frame == world->frame;
}

/// Tells the tracker where each body was in the frame before the present one. Across a gap, or if
/// memory runs out, all are drawn where they are.
static void findStrides(cpxHistory *history) {
    cpxWorld *world = history->world;
    cpxWinding *winding = &world->clock.winding;
    const cpxFrame before = world->frame - 1, turn = world->frame - winding->strideFrame;
    if (hasStrides(world)) return;
    const bool followsOn = winding->strideFrame && (turn == 1 || turn == -1);
    winding->strideFrame = world->frame;
    world->clock.stepsInFrame = 0;
    if (before < 0 || cpxStoreFloor(history, before) != before ||
        !cpxStoreLoadMovers(history, before)) {
        cpxForgetStrides(world->tracker);
        return;
    }
    cpxMovers *movers = &history->compactFrame.movers;
    size_t kept = 0;
    for (size_t i = 0; i < movers->count; i++) {
        const cpxTracked *body = cpxAsTracked(world->ledger.entries.items[movers->items[i].id]);
        if (body && cpxHistoryRewindsBody(history, body)) movers->items[kept++] = movers->items[i];
    }
    movers->count = kept;
    world->clock.stepsInFrame = cpxWorldPhysicsInFrame(world);
    cpxStrideFromMovers(world->tracker, movers, (cpFloat)world->clock.stepsInFrame, followsOn);
    const cpxMoves *moves = world->moves;
    for (size_t i = 0; i < moves->made.count; i++)
        cpxTrustStride(world->tracker, moves->made.items[i]);
    cpxStoreShed(history);
}

/// Takes the whole frames out of the way that is to be gone, and leaves the rest in `offset`.
static int64_t takeFrames(cpxClock *clock, double frames, double *offset) {
    const cpxWinding *winding = &clock->winding;
    const double most = fmin(ceil(fabs(winding->speed)) * cpxClockMostSteps(clock, 1), 1e15);
    const double total = winding->offset + fmax(-most, fmin(frames, most));
    const double whole =
        winding->isBehind ? floor(total + 1 + CPX_STEP_SLACK) : ceil(total - CPX_STEP_SLACK);
    *offset = fmax(-1, fmin(total - whole, 0));
    return (int64_t)whole;
}

/// It starts from the moment that is on the screen.
static void begin(cpxWorld *world, cpxStepKind kind) {
    cpxWinding *winding = &world->clock.winding;
    winding->hasBegun = true;
    winding->offset = kind == CPX_STEP_DRAWN ? fmax(-1, fmin(-cpxClockUnshown(world), 0)) : 0;
    winding->isBehind = winding->offset <= CPX_STEP_SLACK - 1;
}

cpxStatus cpxWind(cpxHistory *history, double steps, cpxStepKind kind, const char *caller) {
    cpxWorld *world = history->world;
    cpxClock *clock = &world->clock;
    cpxWinding *winding = &clock->winding;
    if (!winding->hasBegun) begin(world, kind);
    const double speed = winding->speed;
    double offset = 0;
    const int64_t wanted = takeFrames(clock, speed == 0 ? 0 : steps * speed, &offset);

    // Where it waits, it restores the frame all the same, to discard the game's edits.
    const bool waits = speed == 0 || (speed < 0 ? world->frame <= cpxHistoryFirst(history)
                                                : world->frame >= cpxStoreLast(history));
    const bool restores = history->shown >= 0 && (wanted || waits);
    // Finding the strides reads the bodies too, and the game may have freed one unheard. A
    // step of the immune objects has caught up already.
    const bool readsBodies = restores || (kind != CPX_STEP_PLAIN && !hasStrides(world));
    if (readsBodies && kind != CPX_STEP_WINDING && !cpxCatchUpSilently(world))
        return cpxFailMemory(caller);
    int64_t beyond = wanted;
    const cpxFrame frame = countKept(history, &beyond);
    if (restores && frame >= history->earliest && cpxStoreFloor(history, frame) == frame) {
        const cpxStatus status =
            cpxHistoryGoTo(history, frame, CPX_SEEK_KEEP_IMMUNE | CPX_SEEK_WINDING, caller);
        if (status != CPX_OK) return status;
    }
    cpxClockJump(clock);

    const bool isOldest = frame <= cpxHistoryFirst(history) || history->shown < 0;
    if (beyond || isOldest) offset = 0;
    winding->moved = (double)(wanted - beyond) + offset - winding->offset;
    winding->offset = clock->glideTo = offset;
    clock->glideFrom = offset - winding->moved;
    if (kind != CPX_STEP_PLAIN) findStrides(history);
    if (kind == CPX_STEP_DRAWN) {
        clock->leftover = 1 + offset;
        clock->drawing = CPX_DRAWING_WOUND;
    }
    return CPX_OK;
}

void cpxEndWind(cpxHistory *history) {
    const bool isOldest = history->world->frame <= cpxHistoryFirst(history) || history->shown < 0;
    if (isOldest && history->world->clock.winding.stopsAtOldest) cpxHistoryStopRewind(history);
    cpxHistoryWarn(history);
}
