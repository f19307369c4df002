// Events. Those that the game has heard are logged for as long as their frame may be played again,
// and each step's are compared with what the log has for its frame.
#include "../base/bytes.h"
#include "../base/error.h"
#include "../world/clock.h"
#include "../world/feature.h"

#include <chipmunk_ext/event.h>
#include <chipmunk_ext/history.h>

enum {
    LARGEST_EVENT = 65536,
    LARGEST_LOG = 4 << 20 ///< With no session, older events are forgotten beyond this many bytes.
};

/// They are packed end to end, each padded to a multiple of 8 bytes.
typedef struct Event {
    cpxFrame frame;
    uint32_t size;
    uint32_t isMatched; ///< Both runs of the frame have it. Set only while a step ends.
    uint8_t bytes[];
} Event;

/// The events between two offsets of an array.
typedef struct Span {
    const cpxBytes *bytes;
    size_t begin, end;
} Span;

typedef struct Events {
    cpxFeature feature;
    cpxWorld *world;
    cpxEventFunc func;
    void *data;
    cpxBytes emitted; ///< By the running step. The log always has room for them.
    cpxBytes log;     ///< In order of frame, from `first` on.
    size_t first;
    size_t cursor; ///< The end of the events of `cursorFrame`, where a search can start.
    cpxFrame cursorFrame;
} Events;

static Event *eventAt(const cpxBytes *bytes, size_t at) {
    return (Event *)(void *)(bytes->items + at);
}

static size_t after(const cpxBytes *bytes, size_t at) {
    return at + sizeof(Event) + cpxPadded(eventAt(bytes, at)->size);
}

/// The offset of the first event from `at` on that is later than `frame`.
static size_t skipThrough(const cpxBytes *log, size_t at, cpxFrame frame) {
    while (at < log->count && eventAt(log, at)->frame <= frame) at = after(log, at);
    return at;
}

static Span findFrame(const Events *events, cpxFrame frame) {
    const bool isAhead = frame > events->cursorFrame && events->cursor > events->first;
    const size_t begin =
        skipThrough(&events->log, isAhead ? events->cursor : events->first, frame - 1);
    return (Span){&events->log, begin, skipThrough(&events->log, begin, frame)};
}

/// Pairs off equal events. A replay mostly keeps their order, and then this is linear.
static void match(Span heard, Span emitted) {
    for (size_t at = emitted.begin; at < emitted.end; at = after(emitted.bytes, at)) {
        Event *event = eventAt(emitted.bytes, at);
        while (heard.begin < heard.end && eventAt(heard.bytes, heard.begin)->isMatched)
            heard.begin = after(heard.bytes, heard.begin);
        for (size_t i = heard.begin; i < heard.end && !event->isMatched;
             i = after(heard.bytes, i)) {
            Event *old = eventAt(heard.bytes, i);
            if (!old->isMatched && old->size == event->size &&
                memcmp(old->bytes, event->bytes, event->size) == 0)
                old->isMatched = event->isMatched = true;
        }
    }
}

/// Reports those that are not matched, and unmarks the rest.
static void report(const Events *events, Span span, cpxEventPhase phase) {
    cpxWorldEnterCallback(events->world);
    for (size_t at = span.begin; at < span.end; at = after(span.bytes, at)) {
        Event *event = eventAt(span.bytes, at);
        if (!event->isMatched && events->func)
            events->func(events->world, phase, event->frame, event->bytes, event->size,
                         events->data);
        event->isMatched = false;
    }
    cpxWorldLeaveCallback(events->world);
}

/// Logs the emitted events in place of `old`.
static void replace(Events *events, Span old, cpxFrame frame) {
    cpxBytes *log = &events->log;
    const size_t size = events->emitted.count, rest = log->count - old.end;
    events->cursor = old.begin + size;
    events->cursorFrame = frame;
    if (rest && events->cursor != old.end)
        memmove(log->items + events->cursor, log->items + old.end, rest);
    if (size) memcpy(log->items + old.begin, events->emitted.items, size);
    log->count = events->cursor + rest;
    events->emitted.count = 0;
}

static void forgetThrough(Events *events, cpxFrame frame) {
    cpxBytes *log = &events->log;
    const size_t first = events->first = skipThrough(log, events->first, frame);
    if (first <= log->count / 2) return;
    log->count -= first;
    memmove(log->items, log->items + first, log->count);
    events->cursor = events->cursor > first ? events->cursor - first : 0;
    events->first = 0;
}

/// With no session, a frame can be played again as long as the history has one before it.
static void forgetOld(Events *events, cpxFrame now) {
    const cpxHistory *history = cpxWorldGetHistory(events->world);
    const cpxFrame oldest = history ? cpxHistoryGetFirstFrame(history) : -1;
    forgetThrough(events, oldest < 0 ? now : oldest);
    while (events->log.count - events->first > LARGEST_LOG)
        forgetThrough(events, eventAt(&events->log, events->first)->frame);
}

static cpxStatus afterStep(cpxFeature *feature, const char *caller) {
    (void)caller;
    Events *events = (Events *)feature;
    const cpxClock *clock = cpxWorldClock(events->world);
    if (clock->isVerifying) return CPX_OK;
    const cpxFrame frame = cpxWorldGetFrame(events->world);
    const Span emitted = {&events->emitted, 0, events->emitted.count};
    Span heard = findFrame(events, frame);
    if (frame <= clock->replayEnd && !clock->isQuiet) {
        match(heard, emitted);
        report(events, heard, CPX_EVENT_CANCELLED);
    } else {
        // This is new play, so what is logged from here on is of a future that was given up.
        heard.end = events->log.count;
    }
    report(events, emitted, CPX_EVENT_NEW);
    replace(events, heard, frame);
    if (!clock->sharedFrames) forgetOld(events, frame);
    return CPX_OK;
}

static void confirm(cpxFeature *feature, cpxFrame before, cpxFrame frame) {
    Events *events = (Events *)feature;
    forgetThrough(events, before);
    const size_t end = skipThrough(&events->log, events->first, frame);
    report(events, (Span){&events->log, events->first, end}, CPX_EVENT_CONFIRMED);
    forgetThrough(events, frame);
}

static void freeEvents(cpxFeature *feature) {
    Events *events = (Events *)feature;
    cpxFree(events->emitted.items);
    cpxFree(events->log.items);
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
    cpxBytes *emitted = &events->emitted;
    const size_t end = emitted->count + sizeof(Event) + cpxPadded(size);
    if (!CPX_RESERVE(*emitted, end) || !CPX_RESERVE(events->log, events->log.count + end))
        return cpxFailMemory(__func__);
    Event *copy = eventAt(emitted, emitted->count);
    *copy = (Event){cpxWorldGetFrame(world), (uint32_t)size, false};
    if (size) memcpy(copy->bytes, event, size);
    emitted->count = end;
    return CPX_OK;
}
