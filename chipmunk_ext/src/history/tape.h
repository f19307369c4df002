// Tapes: queues of bytes that grow at one end and can be cut at both. They share a pool of equal
// pages, so a full history allocates nothing and its heap cannot fragment.
#ifndef CPX_TAPE_H
#define CPX_TAPE_H

#include "../base/array.h"

typedef struct cpxPage {
    struct cpxPage *next;
} cpxPage;

typedef struct cpxPages {
    unsigned shift; ///< A page is 1 << shift bytes.
    cpxPage *spares;
    size_t count, spareCount;
    size_t tableBytes; ///< Of all its tapes.
} cpxPages;

/// Offsets count from the first byte ever written, so they stay valid as the front is dropped.
typedef struct cpxTape {
    cpxPages *pages;
    uint64_t begin, end;
    uint64_t firstPage, endPage;
    cpxPage **table; ///< A ring, by page number.
    size_t tableSize;
} cpxTape;

static inline size_t cpxTapeSize(const cpxTape *tape) {
    return (size_t)(tape->end - tape->begin);
}

/// What one page costs, as the allocator counts.
size_t cpxPageCost(const cpxPages *pages);

/// Frees one spare page. False if there was none.
bool cpxPagesShrink(cpxPages *pages);

/// How many more pages it takes to append `size` bytes.
size_t cpxTapeShortfall(const cpxTape *tape, size_t size);

/// False if memory ran out.
bool cpxTapeReserve(cpxTape *tape, size_t size);

/// Needs the room reserved.
void cpxTapeAppend(cpxTape *tape, const void *source, size_t size);
void cpxTapeRead(const cpxTape *tape, uint64_t offset, void *destination, size_t size);
void cpxTapeWrite(cpxTape *tape, uint64_t offset, const void *source, size_t size);
void cpxTapeDropBefore(cpxTape *tape, uint64_t offset);
void cpxTapeDropFrom(cpxTape *tape, uint64_t offset);
void cpxTapeFree(cpxTape *tape);

/// For a tape of `size`-byte records that each begin with a rising int64_t: how many are at most
/// `key`.
size_t cpxTapeSearch(const cpxTape *tape, size_t size, int64_t key);

#endif
