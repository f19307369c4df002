#include "tape.h"

static cpxTapePage *takeSpare(cpxPages *pages) {
    cpxTapePage *page = pages->spares;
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
    const size_t wanted = (size_t)(tape->endPage - tape->firstPage) + missing;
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
    tape->begin = offset;
    while (tape->firstPage < offset >> tape->pages->shift) giveBack(tape, tape->firstPage++);
}

void cpxTapeDropFrom(cpxTape *tape, uint64_t offset) {
    tape->end = offset;
    while (tape->endPage > cpxTapePageAfter(tape, offset)) giveBack(tape, --tape->endPage);
}

void cpxTapeFree(cpxTape *tape) {
    while (tape->firstPage < tape->endPage) giveBack(tape, tape->firstPage++);
    cpxFree(tape->table);
}

size_t cpxTapeSearch(const cpxTape *tape, size_t size, int64_t key) {
    size_t low = 0;
    for (size_t high = (size_t)((tape->end - tape->begin) / size); low < high;) {
        const size_t middle = low + (high - low) / 2;
        int64_t found = 0;
        cpxTapeRead(tape, tape->begin + middle * size, &found, sizeof found);
        if (found <= key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
