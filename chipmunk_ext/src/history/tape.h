// Tapes: queues of bytes that grow at one end and can be cut at both. They share a pool of equal
// pages, so a full history allocates nothing and its heap cannot fragment.
#ifndef CPX_TAPE_H
#define CPX_TAPE_H

#include "../base/array.h"
#include "../base/assert.h"

#include <string.h>

typedef struct cpxTapePage {
    struct cpxTapePage *next;
} cpxTapePage;

typedef struct cpxPages {
    unsigned shift; ///< A page is 1 << shift bytes.
    cpxTapePage *spares;
    size_t count, spareCount;
    size_t tableBytes; ///< Of all its tapes.
    bool isFull;       ///< The budget has begun to drop frames.
} cpxPages;

/// Offsets count from the first byte ever written, so they stay valid as the front is dropped.
typedef struct cpxTape {
    cpxPages *pages;
    uint64_t begin, end;
    uint64_t firstPage, endPage;
    cpxTapePage **table; ///< A ring, by page number.
    size_t tableSize;
} cpxTape;

static inline size_t cpxTapeSize(const cpxTape *tape) {
    return (size_t)(tape->end - tape->begin);
}

/// What one page costs, as the allocator counts.
static inline size_t cpxPageCost(const cpxPages *pages) {
    return ((size_t)1 << pages->shift) + CPX_ALLOCATION_OVERHEAD;
}

/// Frees one spare page. False if there was none.
bool cpxPagesShrink(cpxPages *pages);

/// The number of the first page wholly at or after `offset`.
static inline uint64_t cpxTapePageAfter(const cpxTape *tape, uint64_t offset) {
    return (offset + ((uint64_t)1 << tape->pages->shift) - 1) >> tape->pages->shift;
}

/// How many more pages it takes to append `size` bytes.
static inline size_t cpxTapeShortfall(const cpxTape *tape, size_t size) {
    const uint64_t endPage = cpxTapePageAfter(tape, tape->end + size);
    return endPage > tape->endPage ? (size_t)(endPage - tape->endPage) : 0;
}

/// The slow halves of the inline functions below: more pages, and bytes that cross a page's end.
bool cpxTapeGrow(cpxTape *tape, size_t size);
void cpxTapeReadAcross(const cpxTape *tape, uint64_t offset, void *destination, size_t size);
void cpxTapeWriteAcross(cpxTape *tape, uint64_t offset, const void *source, size_t size);

/// False if memory ran out.
static inline bool cpxTapeReserve(cpxTape *tape, size_t size) {
    return !cpxTapeShortfall(tape, size) || cpxTapeGrow(tape, size);
}

/// How many bytes from `offset` on are in the same page.
static inline size_t cpxTapePageRest(const cpxTape *tape, uint64_t offset) {
    const size_t pageSize = (size_t)1 << tape->pages->shift;
    return pageSize - ((size_t)offset & (pageSize - 1));
}

static inline uint8_t *cpxTapeAt(const cpxTape *tape, uint64_t offset) {
    const unsigned shift = tape->pages->shift;
    return (uint8_t *)tape->table[offset >> shift & (tape->tableSize - 1)] +
           (offset & (((uint64_t)1 << shift) - 1));
}

static inline void cpxTapeRead(const cpxTape *tape, uint64_t offset, void *destination,
                               size_t size) {
    if (size && size <= cpxTapePageRest(tape, offset)) {
        memcpy(destination, cpxTapeAt(tape, offset), size);
    } else {
        cpxTapeReadAcross(tape, offset, destination, size);
    }
}

static inline void cpxTapeWrite(cpxTape *tape, uint64_t offset, const void *source, size_t size) {
    if (size && size <= cpxTapePageRest(tape, offset)) {
        memcpy(cpxTapeAt(tape, offset), source, size);
    } else {
        cpxTapeWriteAcross(tape, offset, source, size);
    }
}

/// Needs the room reserved.
static inline void cpxTapeAppend(cpxTape *tape, const void *source, size_t size) {
    CPX_ASSERT(!cpxTapeShortfall(tape, size));
    cpxTapeWrite(tape, tape->end, source, size);
    tape->end += size;
}

/// The `size` bytes at `offset`, or those up to the tape's end: in place if they share a page, and
/// otherwise copied to `buffer`.
static inline const uint8_t *cpxTapeView(const cpxTape *tape, uint64_t offset, uint8_t *buffer,
                                         size_t size) {
    CPX_ASSERT(offset >= tape->begin && offset < tape->end);
    if (size > tape->end - offset) size = (size_t)(tape->end - offset);
    if (size <= cpxTapePageRest(tape, offset)) return cpxTapeAt(tape, offset);
    cpxTapeReadAcross(tape, offset, buffer, size);
    return buffer;
}

void cpxTapeDropBefore(cpxTape *tape, uint64_t offset);
void cpxTapeDropFrom(cpxTape *tape, uint64_t offset);
void cpxTapeFree(cpxTape *tape);

/// For a tape of `size`-byte records that each begin with a rising int64_t: how many are at most
/// `key`.
size_t cpxTapeSearch(const cpxTape *tape, size_t size, int64_t key);

#endif
