// Events. Those that the game has heard are logged for as long as their frame may be played again,
// and each step's are compared with what the log has for its frame.
#include "../base/error.h"
#include "../world/clock.h"
#include "../world/feature.h"
#include "log.h"

#include <chipmunk_ext/event.h>
#include <chipmunk_ext/history.h>

enum {
    LARGEST_EVENT = 65536,
    LARGEST_LOG = 4 << 20 ///< With no session, older events are forgotten beyond this many bytes.
};

typedef struct Events {
    cpxFeature feature;
    cpxWorld *world;
    cpxEventFunc func;
    void *data;
    cpxEventWords emitted; ///< By the running step.
    size_t emittedCount;
    bool hasLostOne; ///< Memory ran out for an event of the running step.
    // Emitting makes room in these two, so that the end of a step cannot fail.
    cpxEventLog log;
    cpxMatcher matcher;
} Events;

/// Reports those that are not matched, and unmarks the rest.
static void report(const Events *events, cpxBatch batch, cpxEventPhase phase) {
    cpxWorldEnterCallback(events->world);
    size_t at = 0;
    for (cpxEvent *event = NULL; (event = cpxBatchNext(batch, &at)) != NULL;) {
        if (!event->isMatched && events->func)
            events->func(events->world, phase, batch.frame, event->bytes, event->size,
                         events->data);
        event->isMatched = false;
    }
    cpxWorldLeaveCallback(events->world);
}

/// With no session, a frame can be played again as long as the history has one before it.
static void forgetOld(Events *events, cpxFrame now) {
    const cpxHistory *history = cpxWorldGetHistory(events->world);
    const cpxFrame oldest = history ? cpxHistoryGetFirstFrame(history) : -1;
    cpxBatch batch;
    while (cpxEventLogTakeOldest(&events->log, oldest < 0 ? now : oldest, &batch)) continue;
    while (cpxEventLogBytes(&events->log) > LARGEST_LOG)
        cpxEventLogTakeOldest(&events->log, INT64_MAX, &batch);
}

static cpxStatus afterStep(cpxFeature *feature, const char *caller) {
    Events *events = (Events *)feature;
    const cpxClock *clock = cpxWorldClock(events->world);
    if (clock->isVerifying) return CPX_OK;
    const cpxFrame frame = cpxWorldGetFrame(events->world);
    const cpxBatch emitted = {frame, events->emitted.items, events->emitted.count};
    const cpxBatch heard = cpxEventLogTake(&events->log, frame);
    if (frame <= clock->replayEnd && !clock->isQuiet) {
        cpxBatchMatch(heard, emitted, &events->matcher);
        report(events, heard, CPX_EVENT_CANCELLED);
    } else {
        // This is new play, so what is logged from here on is of a future that was given up.
        cpxEventLogDropFuture(&events->log);
    }
    report(events, emitted, CPX_EVENT_NEW);
    cpxEventLogAdd(&events->log, emitted);
    events->emitted.count = events->emittedCount = 0;
    if (!clock->sharedFrames) forgetOld(events, frame);
    // A session makes a failed frame again, and so must not confirm this one without the event.
    const bool fails = events->hasLostOne && clock->sharedFrames;
    events->hasLostOne = false;
    return fails ? cpxFailMemory(caller) : CPX_OK;
}

static void confirm(cpxFeature *feature, cpxFrame before, cpxFrame frame) {
    Events *events = (Events *)feature;
    for (cpxBatch batch; cpxEventLogTakeOldest(&events->log, frame, &batch);) {
        if (batch.frame > before) report(events, batch, CPX_EVENT_CONFIRMED);
    }
}

static void freeEvents(cpxFeature *feature) {
    Events *events = (Events *)feature;
    cpxFree(events->emitted.items);
    cpxFree(events->log.words.items);
    cpxMatcherFree(&events->matcher);
    cpxFree(events);
}

static const cpxFeatureClass eventsClass = {
    .afterStep = afterStep, .confirmed = confirm, .free = freeEvents};

cpxStatus cpxWorldSetEventFunc(cpxWorld *world, cpxEventFunc func, void *data) {
    if (CPX_MISSING(world)) return CPX_ERROR_ARGUMENT;
    Events *events = (Events *)cpxWorldFindFeature(world, &eventsClass);
    if (!events) {
        if (!func) return CPX_OK;
        events = cpxAllocate(1, sizeof *events);
        if (!events) return cpxFailMemory(__func__);
        cpxWorldAddFeature(world, &events->feature, &eventsClass);
    }
    events->world = world;
    events->func = func;
    events->data = data;
    return CPX_OK;
}

cpxStatus cpxWorldEmitEvent(cpxWorld *world, const void *event, size_t size) {
    if (CPX_MISSING(world) || (size && CPX_MISSING(event))) return CPX_ERROR_ARGUMENT;
    if (size > LARGEST_EVENT)
        return cpxFail(CPX_ERROR_RANGE, __func__,
                       "size is %.0f; pass at most %d bytes, and name anything larger by an id",
                       (double)size, LARGEST_EVENT);
    if (!cpxWorldIsStepping(world))
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "no step is running; emit it from a step function, a timer or a collision "
                       "handler, or just play the sound");
    Events *events = (Events *)cpxWorldFindFeature(world, &eventsClass);
    const cpxClock *clock = cpxWorldClock(world);
    if (!events || !events->func || clock->isVerifying || clock->isQuiet) return CPX_OK;
    cpxEventWords *emitted = &events->emitted;
    const size_t end = emitted->count + cpxEventLength(size);
    if (!CPX_RESERVE(*emitted, end) || !cpxEventLogReserve(&events->log, end) ||
        !cpxMatcherReserve(&events->matcher, events->emittedCount + 1)) {
        events->hasLostOne = true;
        return cpxFailMemory(__func__);
    }
    cpxEvent *copy = (cpxEvent *)(void *)(emitted->items + emitted->count);
    *copy = (cpxEvent){(uint32_t)size, false};
    if (size) memcpy(copy->bytes, event, size);
    memset(copy->bytes + size, 0, cpxPadded(size) - size);
    emitted->count = end;
    events->emittedCount++;
    return CPX_OK;
}
