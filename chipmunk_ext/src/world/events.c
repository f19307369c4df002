// Events. Those that the game has heard are logged for as long as their frame may be played again,
// and each step's are compared with what the log has for its frame.
#include "events.h"

#include "../base/assert.h"
#include "../base/bytes.h"
#include "../base/digest.h"
#include "../base/map.h"

// A batch: the events of one frame, in the order that they were emitted.

/// Events lie end to end in arrays of 8-byte words, which aligns their bytes for the game.
typedef CPX_ARRAY(uint64_t) EventWords;

typedef struct Event {
    uint32_t size;
    uint32_t isMatched; ///< Both runs of the frame have it. Set only while a step ends.
    uint8_t bytes[];
} Event;

/// A view of words that something else owns.
typedef struct Batch {
    cpxFrame frame;
    uint64_t *words;
    size_t length; ///< In words.
} Batch;

/// The words that an event of `size` bytes takes.
static inline size_t eventLength(size_t size) {
    return (sizeof(Event) + cpxPadded(size)) / sizeof(uint64_t);
}

/// The event at word `*at`, which is moved past it; or NULL at the batch's end.
static inline Event *batchNext(Batch batch, size_t *at) {
    if (*at == batch.length) return NULL;
    Event *event = (Event *)(void *)(batch.words + *at);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a batch with a length has words
    *at += eventLength(event->size);
    return event;
}

typedef struct Candidate Candidate;

/// Scratch for finding a batch's events by their bytes. All zeros is an empty one.
typedef struct Matcher {
    CPX_ARRAY(Candidate) candidates;
    cpxMap firstByHash;
} Matcher;

// The log of events that the game has heard: a batch for each frame that had any, in order.
//
//   forgotten | past | gap | future
//
// The gap is at the frame being played, so a replay replaces each batch without moving the rest.

/// All zeros is an empty one.
typedef struct EventLog {
    EventWords words;    ///< Its count is the end of the past.
    size_t first;        ///< The start of the past.
    size_t futureLength; ///< The future ends where the capacity does.
} EventLog;

/// An event that was heard, and that an emitted one may repeat.
struct Candidate {
    Event *event;
    uint64_t hash;
    Candidate *next; ///< With the same hash.
};

/// Makes room to match against a batch of `count` events. False if memory ran out.
static bool matcherReserve(Matcher *matcher, size_t count) {
    return CPX_RESERVE(matcher->candidates, count) && cpxMapReserve(&matcher->firstByHash, count);
}

static void matcherFree(Matcher *matcher) {
    cpxFree(matcher->candidates.items);
    cpxMapFree(&matcher->firstByHash);
}

static bool pairIfEqual(Event *a, Event *b) {
    if (a->size != b->size || memcmp(a->bytes, b->bytes, a->size) != 0) return false;
    a->isMatched = b->isMatched = true;
    return true;
}

/// A replay mostly repeats its events in order. Returns the word at which the batches first differ.
static size_t pairCommonStart(Batch heard, Batch emitted) {
    for (size_t at = 0;;) {
        size_t inHeard = at, inEmitted = at;
        Event *old = batchNext(heard, &inHeard), *event = batchNext(emitted, &inEmitted);
        if (!old || !event || !pairIfEqual(old, event)) return at;
        at = inHeard;
    }
}

/// An event's padding is zeros, so whole words can be read.
static uint64_t hashOf(const Event *event) {
    uint64_t hash = cpxMix(0, event->size);
    for (size_t at = 0; at < event->size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, event->bytes + at, sizeof word);
        hash = cpxMix(hash, word);
    }
    return hash;
}

/// Makes candidates of the events from word `at` on. Those with the same hash keep their order.
static void addCandidates(Matcher *matcher, Batch heard, size_t at) {
    for (Event *event = NULL; (event = batchNext(heard, &at)) != NULL;)
        CPX_APPEND(matcher->candidates, (Candidate){event, hashOf(event), NULL});
    for (size_t i = matcher->candidates.count; i-- > 0;) {
        Candidate *candidate = &matcher->candidates.items[i];
        candidate->next = cpxMapGet(&matcher->firstByHash, candidate->hash);
        cpxMapRemove(&matcher->firstByHash, candidate->hash);
        cpxMapPut(&matcher->firstByHash, candidate->hash, candidate);
    }
}

/// The first of a chain stays in the map. Any other leaves the chain when it is paired.
static void pairWithCandidate(const Matcher *matcher, Event *event) {
    Candidate *first = cpxMapGet(&matcher->firstByHash, hashOf(event));
    if (!first || (!first->event->isMatched && pairIfEqual(first->event, event))) return;
    for (Candidate *before = first; before->next; before = before->next) {
        if (!pairIfEqual(before->next->event, event)) continue;
        before->next = before->next->next;
        return;
    }
}

/// Key by key, since clearing the map would cost as much as the largest batch ever did.
static void removeCandidates(Matcher *matcher) {
    for (size_t i = 0; i < matcher->candidates.count; i++)
        cpxMapRemove(&matcher->firstByHash, matcher->candidates.items[i].hash);
    matcher->candidates.count = 0;
}

/// Pairs off equal events of two runs of a frame, the earliest first, and marks them as matched.
static void batchMatch(Batch heard, Batch emitted, Matcher *matcher) {
    size_t at = pairCommonStart(heard, emitted);
    if (at == heard.length || at == emitted.length) return;
    addCandidates(matcher, heard, at);
    for (Event *event = NULL; (event = batchNext(emitted, &at)) != NULL;)
        pairWithCandidate(matcher, event);
    removeCandidates(matcher);
}

// A logged batch is: frame, length, its words, and the length again, for walking backwards.

enum { HEAD_WORDS = 2, EXTRA_WORDS = HEAD_WORDS + 1 };

static size_t futureStart(const EventLog *log) {
    return log->words.capacity - log->futureLength;
}

static Batch batchAt(const EventLog *log, size_t at) {
    uint64_t *head = log->words.items + at;
    return (Batch){(cpxFrame)head[0], head + HEAD_WORDS, (size_t)head[1]};
}

static void moveWords(EventLog *log, size_t to, size_t from, size_t count) {
    if (count) memmove(log->words.items + to, log->words.items + from, count * sizeof(uint64_t));
}

/// Makes room to add a batch of `length` words. False if memory ran out.
static bool eventLogReserve(EventLog *log, size_t length) {
    const size_t room = length + EXTRA_WORDS, future = futureStart(log);
    if (log->words.count + room <= future) return true;
    // Sliding the past down is worth it only if that frees as much as it copies.
    const size_t pastLength = log->words.count - log->first;
    if (log->first >= pastLength) {
        moveWords(log, 0, log->first, pastLength);
        log->words.count = pastLength;
        log->first = 0;
    }
    if (!CPX_RESERVE(log->words, log->words.count + room + log->futureLength)) return false;
    if (futureStart(log) != future) moveWords(log, futureStart(log), future, log->futureLength);
    return true;
}

/// Moves the newest batch of the past across the gap, unless it is older than `frame`.
static bool moveToFuture(EventLog *log, cpxFrame frame) {
    if (log->words.count == log->first) return false;
    const size_t length = (size_t)log->words.items[log->words.count - 1] + EXTRA_WORDS;
    if (batchAt(log, log->words.count - length).frame < frame) return false;
    log->words.count -= length;
    log->futureLength += length;
    moveWords(log, futureStart(log), log->words.count, length);
    return true;
}

/// Takes out the first batch of the future, unless it is newer than `frame`.
static bool takeFromFuture(EventLog *log, cpxFrame frame, Batch *batch) {
    if (!log->futureLength || batchAt(log, futureStart(log)).frame > frame) return false;
    *batch = batchAt(log, futureStart(log));
    log->futureLength -= batch->length + EXTRA_WORDS;
    return true;
}

/// Copies in the batch of the frame that the gap is at. Needs the room reserved.
static void eventLogAdd(EventLog *log, Batch batch) {
    if (!batch.length) return;
    CPX_ASSERT(log->words.count + batch.length + EXTRA_WORDS <= futureStart(log));
    uint64_t *head = log->words.items + log->words.count;
    // A batch that is crossing a narrow gap overlaps its new place.
    memmove(head + HEAD_WORDS, batch.words, batch.length * sizeof *batch.words);
    head[0] = (uint64_t)batch.frame;
    head[1] = head[HEAD_WORDS + batch.length] = batch.length;
    log->words.count += batch.length + EXTRA_WORDS;
}

/// Moves the gap to `frame`, and takes out that frame's batch, which may be empty. A batch that is
/// taken out can be read until the log next changes.
static Batch eventLogTake(EventLog *log, cpxFrame frame) {
    while (moveToFuture(log, frame)) continue;
    for (Batch batch; takeFromFuture(log, frame, &batch); eventLogAdd(log, batch)) {
        if (batch.frame == frame) return batch;
    }
    return (Batch){frame, NULL, 0};
}

/// Takes out the oldest batch. False if there is none as old as `frame`.
static bool eventLogTakeOldest(EventLog *log, cpxFrame frame, Batch *batch) {
    if (log->first == log->words.count) return takeFromFuture(log, frame, batch);
    if (batchAt(log, log->first).frame > frame) return false;
    *batch = batchAt(log, log->first);
    log->first += batch->length + EXTRA_WORDS;
    return true;
}

static void eventLogDropFuture(EventLog *log) {
    log->futureLength = 0;
}

/// What the past and the future take.
static size_t eventLogBytes(const EventLog *log) {
    return (log->words.count - log->first + log->futureLength) * sizeof(uint64_t);
}

enum {
    LARGEST_EVENT = 65536,
    LARGEST_LOG = 4 << 20 ///< With no session, older events are forgotten beyond this many bytes.
};

struct cpxEvents {
    cpxWorld *world;
    cpxEventFunc func;
    void *data;
    EventWords emitted; ///< By the running step.
    size_t emittedCount;
    // Emitting makes room in these two, so that the end of a step cannot fail.
    EventLog log;
    Matcher matcher;
};

/// Reports those that are not matched, and unmarks the rest.
static void reportBatch(const cpxEvents *events, Batch batch, cpxEventPhase phase) {
    cpxWorldEnterCallback(events->world);
    size_t at = 0;
    for (Event *event = NULL; (event = batchNext(batch, &at)) != NULL;) {
        if (!event->isMatched && events->func)
            events->func(events->world, phase, batch.frame, event->bytes, event->size,
                         events->data);
        events->world->toldCount += !event->isMatched;
        event->isMatched = false;
    }
    cpxWorldLeaveCallback(events->world);
}

/// With no session, a frame can be played again as long as the history has one before it.
static void forgetThrough(cpxEvents *events, cpxFrame frame) {
    Batch batch;
    while (eventLogTakeOldest(&events->log, frame, &batch)) continue;
    while (eventLogBytes(&events->log) > LARGEST_LOG)
        eventLogTakeOldest(&events->log, INT64_MAX, &batch);
}

void cpxEventsEndFrame(cpxEvents *events, cpxFrame oldest) {
    const cpxWorld *world = events->world;
    const cpxFrame frame = world->frame;
    const Batch emitted = {frame, events->emitted.items, events->emitted.count};
    const Batch heard = eventLogTake(&events->log, frame);
    if (frame <= world->clock.redoUntil && world->stepKind != CPX_STEP_SEEKING) {
        batchMatch(heard, emitted, &events->matcher);
        reportBatch(events, heard, CPX_EVENT_CANCELLED);
    } else if (frame > world->clock.redoUntil || !world->session) {
        // This is new play, so what is logged from here on is of a future that was given up.
        eventLogDropFuture(&events->log);
    }
    reportBatch(events, emitted, CPX_EVENT_NEW);
    eventLogAdd(&events->log, emitted);
    events->emitted.count = events->emittedCount = 0;
    if (!world->session) forgetThrough(events, oldest < 0 ? frame : oldest);
}

void cpxEventsReportOnce(cpxEvents *events) {
    reportBatch(events, (Batch){events->world->frame, events->emitted.items, events->emitted.count},
                CPX_EVENT_NEW);
    events->emitted.count = events->emittedCount = 0;
}

void cpxEventsConfirm(cpxEvents *events, cpxFrame before, cpxFrame frame) {
    for (Batch batch; eventLogTakeOldest(&events->log, frame, &batch);) {
        if (batch.frame > before) reportBatch(events, batch, CPX_EVENT_CONFIRMED);
    }
}

void cpxEventsFree(cpxEvents *events) {
    if (!events) return;
    cpxFree(events->emitted.items);
    cpxFree(events->log.words.items);
    matcherFree(&events->matcher);
    cpxFree(events);
}

cpxStatus cpxWorldSetEventFunc(cpxWorld *world, cpxEventFunc func, void *data) {
    if (CPX_REFUSE_NULL(world)) return CPX_ERROR_ARGUMENT;
    // A session on the root of its group tells the events of all, from level to level.
    if (cpxRootAbove(world) && cpxWorldSetEventFunc(cpxRootAbove(world), func, data) != CPX_OK)
        return CPX_ERROR_MEMORY;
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
                       "size is %zu; pass at most %d bytes, and name anything larger by an id",
                       size, LARGEST_EVENT);
    if (cpxRootAbove(world) && cpxRootAbove(world)->session) world = cpxRootAbove(world);
    if (!world->isStepping)
        return cpxFail(CPX_ERROR_STATE, __func__,
                       "no step is running; emit it from a step function, a timer or a collision "
                       "handler, or just play the sound");
    cpxEvents *events = world->events;
    const bool isHeard =
        world->stepKind != CPX_STEP_SEEKING && world->stepKind != CPX_STEP_VERIFYING;
    if (!events || !events->func || !isHeard) return CPX_OK;
    EventWords *emitted = &events->emitted;
    const size_t end = emitted->count + eventLength(size);
    if (!CPX_RESERVE(*emitted, end) || !eventLogReserve(&events->log, end) ||
        !matcherReserve(&events->matcher, events->emittedCount + 1))
        return cpxFailMemory(__func__);
    Event *copy = (Event *)(void *)(emitted->items + emitted->count);
    *copy = (Event){(uint32_t)size, false};
    if (size) memcpy(copy->bytes, event, size);
    memset(copy->bytes + size, 0, cpxPadded(size) - size);
    emitted->count = end;
    events->emittedCount++;
    return CPX_OK;
}
