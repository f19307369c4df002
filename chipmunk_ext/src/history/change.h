// The journal's format. A record is short enough to read onto the stack, so a frame with many
// changes takes several:
//
//   record:  size (2 bytes), frame (varint), changes, size again
//   change:  entry id (varint), old place | new place << 2 | flags, [link], [old ^ new size],
//            [weight], words, 0
//   link:    bytes and frames back to the entry's change before (varints)
//   word:    1 + words skipped (varint), a mask of the bytes that differ, those bytes
#ifndef CPX_CHANGE_H
#define CPX_CHANGE_H

#include "../base/bytes.h"
#include "journal.h"

enum { CPX_RECORD_BYTES = 4096 };
enum { CPX_CHANGE_RESIZED = 16, CPX_CHANGE_LINKED = 32 };

typedef uint16_t cpxRecordSize;

/// What comes before a change's words.
typedef struct cpxChange {
    cpxEntry *entry;
    cpxPlace before, after; ///< Equal if it stayed where it was.
    uint32_t resize;
    size_t weight;      ///< If it was destroyed: the heap that keeping it takes.
    uint64_t bytesBack; ///< 0 if there is no link.
    cpxFrame framesBack;
} cpxChange;

/// A place on the chain of one entry's changes. The chain ends where the offset leaves the tape.
typedef struct cpxLink {
    uint64_t offset;
    cpxFrame frame;
} cpxLink;

/// A body's changes are chained, so that its past can be read without passing everyone else's.
static inline bool cpxIsChained(const cpxEntry *entry) {
    return entry->klass->rank == CPX_RANK_BODY;
}

static inline cpxLink cpxLinkBefore(cpxLink link, const cpxChange *change) {
    return (cpxLink){change->bytesBack ? link.offset - change->bytesBack : 0,
                     link.frame - change->framesBack};
}

static inline bool cpxIsDeath(const cpxChange *change) {
    return change->before != CPX_PLACE_NONE && change->after == CPX_PLACE_NONE;
}

static inline uint8_t *cpxPutChange(uint8_t *out, const cpxChange *change) {
    const unsigned flags =
        (change->resize ? CPX_CHANGE_RESIZED : 0U) | (change->bytesBack ? CPX_CHANGE_LINKED : 0U);
    out = cpxPutVarint(out, change->entry->id);
    *out++ = (uint8_t)(change->before | change->after << 2 | flags);
    if (change->bytesBack)
        out = cpxPutVarint(cpxPutVarint(out, change->bytesBack), (uint64_t)change->framesBack);
    if (change->resize) out = cpxPutVarint(out, change->resize);
    return cpxIsDeath(change) ? cpxPutVarint(out, change->weight) : out;
}

static inline cpxChange cpxGetChange(const cpxLedger *ledger, const uint8_t **in) {
    cpxEntry *entry = ledger->entries.items[cpxGetVarint(in)];
    const unsigned flags = *(*in)++;
    cpxChange change = {entry, .before = (cpxPlace)(flags & 3),
                        .after = (cpxPlace)(flags >> 2 & 3)};
    if (flags & CPX_CHANGE_LINKED) {
        change.bytesBack = cpxGetVarint(in);
        change.framesBack = (cpxFrame)cpxGetVarint(in);
    }
    if (flags & CPX_CHANGE_RESIZED) change.resize = (uint32_t)cpxGetVarint(in);
    if (cpxIsDeath(&change)) change.weight = (size_t)cpxGetVarint(in);
    return change;
}

static inline uint8_t *cpxPutWord(uint8_t *out, size_t step, uint64_t difference) {
    uint8_t bytes[8];
    memcpy(bytes, &difference, sizeof bytes);
    out = cpxPutVarint(out, step);
    uint8_t *maskAt = out++;
    unsigned mask = 0;
    CPX_UNROLLED
    for (unsigned i = 0; i < sizeof bytes; i++) {
        *out = bytes[i];
        mask |= (unsigned)(bytes[i] != 0) << i;
        out += bytes[i] != 0;
    }
    *maskAt = (uint8_t)mask;
    return out;
}

/// Applies a change's words to the first `size` bytes of an image, and returns where they end.
static inline const uint8_t *cpxApplyWords(const uint8_t *in, uint8_t *image, size_t size) {
    size_t word = 0;
    for (uint64_t step = 0; (step = cpxGetVarint(&in)) != 0;) {
        word += (size_t)step;
        size_t at = (word - 1) * 8;
        for (unsigned mask = *in++; mask; mask >>= 1, at++) {
            if (!(mask & 1)) continue;
            if (at < size) image[at] ^= *in;
            in++;
        }
    }
    return in;
}

/// The entry's newest change before the cursor: the one that a new change will follow.
cpxLink cpxJournalLinkOf(const cpxJournal *journal, const cpxEntry *entry);

#endif
