// Tapes: taking and giving back pages, and the reads and writes that cross them.
#include "tape.h"

static cpxTapePage *takeSpare(cpxPages *pages) {
    cpxTapePage *page = pages->spares;
    CPX_ASSERT(page && pages->spareCount > 0);
    pages->spares = page->next;
    pages->spareCount--;
    return page;
}

bool cpxPagesShrink(cpxPages *pages) {
    if (!pages->spares) return false;
    cpxFree(takeSpare(pages));
    pages->count--;
    return true;
}

static cpxTapePage **slotOf(const cpxTape *tape, uint64_t page) {
    return &tape->table[page & (tape->tableSize - 1)];
}

static void giveBack(cpxTape *tape, uint64_t number) {
    cpxTapePage *page = *slotOf(tape, number);
    page->next = tape->pages->spares;
    tape->pages->spares = page;
    tape->pages->spareCount++;
}

static bool growTable(cpxTape *tape, size_t wanted) {
    cpxTape grown = *tape;
    for (grown.tableSize = 4; grown.tableSize < wanted;) grown.tableSize *= 2;
    grown.table = cpxAllocate(grown.tableSize, sizeof *grown.table);
    if (!grown.table) return false;
    for (uint64_t page = tape->firstPage; page < tape->endPage; page++)
        *slotOf(&grown, page) = *slotOf(tape, page);
    tape->pages->tableBytes += (grown.tableSize - tape->tableSize) * sizeof *tape->table +
                               (tape->table ? 0 : CPX_ALLOCATION_OVERHEAD);
    cpxFree(tape->table);
    *tape = grown;
    return true;
}

bool cpxTapeGrow(cpxTape *tape, size_t size) {
    cpxPages *pages = tape->pages;
    size_t missing = cpxTapeShortfall(tape, size);
    const size_t needed = (size_t)(tape->endPage - tape->firstPage) + missing;
    // In a full history each tape's length wavers, so its table gets room for that beforehand.
    const size_t wanted = pages->isFull ? needed : needed + needed / 4 + 1;
    if (wanted > tape->tableSize && !growTable(tape, wanted)) return false;
    for (; missing; missing--) {
        const bool isNew = !pages->spares;
        cpxTapePage *page =
            isNew ? cpxReallocate(NULL, 1, (size_t)1 << pages->shift) : takeSpare(pages);
        if (!page) return false;
        pages->count += isNew;
        *slotOf(tape, tape->endPage++) = page;
    }
    return true;
}

/// The bytes at `offset`; `size` is cut to those in the same page.
static uint8_t *spanAt(const cpxTape *tape, uint64_t offset, size_t *size) {
    const size_t rest = cpxTapePageRest(tape, offset);
    if (*size > rest) *size = rest;
    return cpxTapeAt(tape, offset);
}

void cpxTapeReadAcross(const cpxTape *tape, uint64_t offset, void *destination, size_t size) {
    for (size_t done = 0, part = size; done < size; done += part, part = size - done) {
        const uint8_t *span = spanAt(tape, offset + done, &part);
        memcpy((uint8_t *)destination + done, span, part);
    }
}

void cpxTapeWriteAcross(cpxTape *tape, uint64_t offset, const void *source, size_t size) {
    for (size_t done = 0, part = size; done < size; done += part, part = size - done) {
        uint8_t *span = spanAt(tape, offset + done, &part);
        memcpy(span, (const uint8_t *)source + done, part);
    }
}

void cpxTapeDropBefore(cpxTape *tape, uint64_t offset) {
    CPX_ASSERT(offset >= tape->begin && offset <= tape->end);
    tape->begin = offset;
    while (tape->firstPage < offset >> tape->pages->shift) giveBack(tape, tape->firstPage++);
}

void cpxTapeDropFrom(cpxTape *tape, uint64_t offset) {
    CPX_ASSERT(offset >= tape->begin && offset <= tape->end);
    tape->end = offset;
    while (tape->endPage > cpxTapePageAfter(tape, offset)) giveBack(tape, --tape->endPage);
}

void cpxTapeFree(cpxTape *tape) {
    while (tape->firstPage < tape->endPage) giveBack(tape, tape->firstPage++);
    cpxFree(tape->table);
}

static int64_t keyAt(const cpxTape *tape, uint64_t offset) {
    int64_t key = 0;
    cpxTapeRead(tape, offset, &key, sizeof key);
    return key;
}

size_t cpxTapeSearch(const cpxTape *tape, size_t size, int64_t key) {
    CPX_ASSERT(cpxTapeSize(tape) % size == 0);
    size_t index = 0;
    CPX_BISECT(index, cpxTapeSize(tape) / size, keyAt(tape, tape->begin + index * size) <= key);
    return index;
}
