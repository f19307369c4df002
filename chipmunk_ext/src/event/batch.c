#include "batch.h"

#include "../base/digest.h"

/// An event that was heard, and that an emitted one may repeat.
struct cpxCandidate {
    cpxEvent *event;
    uint64_t hash;
    cpxCandidate *next; ///< With the same hash.
};

bool cpxMatcherReserve(cpxMatcher *matcher, size_t count) {
    return CPX_RESERVE(matcher->candidates, count) && cpxMapReserve(&matcher->firstByHash, count);
}

void cpxMatcherFree(cpxMatcher *matcher) {
    cpxFree(matcher->candidates.items);
    cpxMapFree(&matcher->firstByHash);
}

static bool pairIfEqual(cpxEvent *a, cpxEvent *b) {
    if (a->size != b->size || memcmp(a->bytes, b->bytes, a->size) != 0) return false;
    a->isMatched = b->isMatched = true;
    return true;
}

/// A replay mostly repeats its events in order. Returns the word at which the batches first differ.
static size_t pairCommonStart(cpxBatch heard, cpxBatch emitted) {
    for (size_t at = 0;;) {
        size_t inHeard = at, inEmitted = at;
        cpxEvent *old = cpxBatchNext(heard, &inHeard), *event = cpxBatchNext(emitted, &inEmitted);
        if (!old || !event || !pairIfEqual(old, event)) return at;
        at = inHeard;
    }
}

/// An event's padding is zeros, so whole words can be read.
static uint64_t hashOf(const cpxEvent *event) {
    uint64_t hash = cpxMix(0, event->size);
    for (size_t at = 0; at < event->size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, event->bytes + at, sizeof word);
        hash = cpxMix(hash, word);
    }
    return hash;
}

/// Makes candidates of the events from word `at` on. Those with the same hash keep their order.
static void addCandidates(cpxMatcher *matcher, cpxBatch heard, size_t at) {
    for (cpxEvent *event = NULL; (event = cpxBatchNext(heard, &at)) != NULL;)
        CPX_APPEND(matcher->candidates, (cpxCandidate){event, hashOf(event), NULL});
    for (size_t i = matcher->candidates.count; i-- > 0;) {
        cpxCandidate *candidate = &matcher->candidates.items[i];
        candidate->next = cpxMapGet(&matcher->firstByHash, candidate->hash);
        cpxMapRemove(&matcher->firstByHash, candidate->hash);
        cpxMapPut(&matcher->firstByHash, candidate->hash, candidate);
    }
}

/// The first of a chain stays in the map. Any other leaves the chain when it is paired.
static void pairWithCandidate(const cpxMatcher *matcher, cpxEvent *event) {
    cpxCandidate *first = cpxMapGet(&matcher->firstByHash, hashOf(event));
    if (!first || (!first->event->isMatched && pairIfEqual(first->event, event))) return;
    for (cpxCandidate *before = first; before->next; before = before->next) {
        if (!pairIfEqual(before->next->event, event)) continue;
        before->next = before->next->next;
        return;
    }
}

/// Key by key, since clearing the map would cost as much as the largest batch ever did.
static void removeCandidates(cpxMatcher *matcher) {
    for (size_t i = 0; i < matcher->candidates.count; i++)
        cpxMapRemove(&matcher->firstByHash, matcher->candidates.items[i].hash);
    matcher->candidates.count = 0;
}

void cpxBatchMatch(cpxBatch heard, cpxBatch emitted, cpxMatcher *matcher) {
    size_t at = pairCommonStart(heard, emitted);
    if (at == heard.length || at == emitted.length) return;
    addCandidates(matcher, heard, at);
    for (cpxEvent *event = NULL; (event = cpxBatchNext(emitted, &at)) != NULL;)
        pairWithCandidate(matcher, event);
    removeCandidates(matcher);
}
