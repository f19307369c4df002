// Events. Those that the game has heard are logged for as long as their frame may be played again,
// and each step's are compared with what the log has for its frame.
#include "events.h"

#include "event_log.h"

enum {
    LARGEST_EVENT = 65536,
    LARGEST_LOG = 4 << 20 ///< With no session, older events are forgotten beyond this many bytes.
};

struct cpxEvents {
    cpxWorld *world;
    cpxEventFunc func;
    void *data;
    cpxEventWords emitted; ///< By the running step.
    size_t emittedCount;
    bool hasLostOne; ///< Memory ran out for an event of the running step.
    // Emitting makes room in these two, so that the end of a step cannot fail.
    cpxEventLog log;
    cpxMatcher matcher;
};

/// Reports those that are not matched, and unmarks the rest.
static void report(const cpxEvents *events, cpxBatch batch, cpxEventPhase phase) {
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
static void forgetThrough(cpxEvents *events, cpxFrame frame) {
    cpxBatch batch;
    while (cpxEventLogTakeOldest(&events->log, frame, &batch)) continue;
    while (cpxEventLogBytes(&events->log) > LARGEST_LOG)
        cpxEventLogTakeOldest(&events->log, INT64_MAX, &batch);
}

cpxStatus cpxEventsEndFrame(cpxEvents *events, cpxFrame oldest, const char *caller) {
    const cpxWorld *world = events->world;
    const cpxFrame frame = world->frame;
    const cpxBatch emitted = {frame, events->emitted.items, events->emitted.count};
    const cpxBatch heard = cpxEventLogTake(&events->log, frame);
    if (frame <= world->clock.replayEnd && world->stepKind != CPX_STEP_SEEKING) {
        cpxBatchMatch(heard, emitted, &events->matcher);
        report(events, heard, CPX_EVENT_CANCELLED);
    } else {
        // This is new play, so what is logged from here on is of a future that was given up.
        cpxEventLogDropFuture(&events->log);
    }
    report(events, emitted, CPX_EVENT_NEW);
    cpxEventLogAdd(&events->log, emitted);
    events->emitted.count = events->emittedCount = 0;
    if (!world->session) forgetThrough(events, oldest < 0 ? frame : oldest);
    // A session makes a failed frame again, and so must not confirm this one without the event.
    const bool fails = events->hasLostOne && world->session;
    events->hasLostOne = false;
    return fails ? cpxFailMemory(caller) : CPX_OK;
}

void cpxEventsConfirm(cpxEvents *events, cpxFrame before, cpxFrame frame) {
    for (cpxBatch batch; cpxEventLogTakeOldest(&events->log, frame, &batch);) {
        if (batch.frame > before) report(events, batch, CPX_EVENT_CONFIRMED);
    }
}

void cpxEventsFree(cpxEvents *events) {
    if (!events) return;
    cpxFree(events->emitted.items);
    cpxFree(events->log.words.items);
    cpxMatcherFree(&events->matcher);
    cpxFree(events);
}

cpxStatus cpxWorldSetEventFunc(cpxWorld *world, cpxEventFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    cpxEvents *events = world->events;
    if (!events) {
        if (!func) return CPX_OK;
        events = cpxAllocate(1, sizeof *events);
        if (!events) return cpxFailMemory(__func__);
        world->events = events;
    }
    events->world = world;
    events->func = func;
    events->data = data;
    return CPX_OK;
}

cpxStatus cpxWorldEmitEvent(cpxWorld *world, const void *event, size_t size) {
    if (CPX_REFUSE_NULL(world) || (size && CPX_REFUSE_NULL(event))) return CPX_ERROR_ARGUMENT;
    if (size > LARGEST_EVENT)
        return cpxFail(CPX_ERROR_RANGE, __func__,
                       "size is %.0f; pass at most %d bytes, and name anything larger by an id",
                       (double)size, LARGEST_EVENT);
    if (!world->isStepping)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "no step is running; emit it from a step function, a timer or a collision "
                       "handler, or just play the sound");
    cpxEvents *events = world->events;
    const bool isHeard =
        world->stepKind != CPX_STEP_SEEKING && world->stepKind != CPX_STEP_VERIFYING;
    if (!events || !events->func || !isHeard) return CPX_OK;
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
