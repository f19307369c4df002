// A heap's life, and allocating and freeing its blocks.
#include "heap.h"

#define LARGEST_BLOCK \
    (((size_t)CPX_FIRST_CHUNK_PAGES * CPX_PAGE << (CPX_MOST_CHUNKS - 1)) - CPX_GRAIN)

typedef struct Block {
    cpxPage *page; ///< Its first.
    size_t slot, size;
} Block;

/// Under a memory checker each block is followed by spare bytes, for an overrun to land in.
static size_t roomFor(const cpxHeap *heap, size_t size) {
    const size_t room = (size ? size : 1) + (heap->isGuarded ? CPX_GRAIN : 0);
    return (room + CPX_GRAIN - 1) / CPX_GRAIN * CPX_GRAIN;
}

/// Sizes of which a page holds equally many share one slot size, the largest.
static size_t slotSizeFor(size_t room) {
    return room > CPX_PAGE ? CPX_PAGE : CPX_PAGE / (CPX_PAGE / room) / CPX_GRAIN * CPX_GRAIN;
}

static size_t pagesFor(size_t room) {
    return (room + CPX_PAGE - 1) / CPX_PAGE;
}

/// Sets a slot's entry in the map. A page takes on `slotSize` with its first block.
static void setFill(cpxPage *page, size_t slotSize, size_t slot, size_t fill) {
    cpxBeginPageEdit(page);
    page->liveCount = (uint16_t)(page->liveCount + (fill != 0) - (page->map.fill[slot] != 0));
    page->map.fill[slot] = (uint16_t)fill;
    page->map.slotSize = page->liveCount ? (uint32_t)slotSize : 0;
    page->slotCount = page->liveCount ? (uint16_t)(CPX_PAGE / slotSize) : 0;
    if (!fill && slot < page->firstFree) page->firstFree = (uint16_t)slot;
    cpxEndPageEdit(page);
}

/// Makes a large block, new or not, `span` pages long with `size` bytes in use. 0 pages frees it.
static void setSpan(cpxPage *first, size_t span, size_t size) {
    const size_t oldSpan = first->map.span, kept = span < oldSpan ? span : oldSpan;
    for (size_t i = kept > 2 ? kept - 2 : 0; i < span || i < oldSpan; i++) {
        const size_t rest = size > i * CPX_PAGE ? size - i * CPX_PAGE : 0;
        setFill(&first[i], CPX_PAGE, 0, i < span ? 1 + (rest < CPX_PAGE ? rest : CPX_PAGE) : 0);
    }
    cpxBeginPageEdit(first);
    first->map.span = (uint32_t)span;
    cpxEndPageEdit(first);
}

/// Zeroes a block's room from `oldSize` on, and leaves `size` bytes allowed.
static void clearTail(const cpxHeap *heap, uint8_t *bytes, size_t oldSize, size_t size,
                      size_t room) {
    const size_t kept = oldSize < size ? oldSize : size;
    cpxAllowBytes(heap, bytes + kept, room - kept);
    memset(bytes + kept, 0, room - kept);
    cpxForbidBytes(heap, bytes + size, (oldSize > room ? oldSize : room) - size);
}

static uint8_t *allocate(cpxHeap *heap, size_t size) {
    if (size > LARGEST_BLOCK) return NULL;
    const size_t room = roomFor(heap, size), slotSize = slotSizeFor(room), span = pagesFor(room);
    cpxPage *page = slotSize < CPX_PAGE ? cpxFindRoom(heap, slotSize) : NULL;
    if (!page) page = cpxClaimPages(heap, span);
    if (!page) return NULL;
    uint8_t *bytes = page->bytes;
    if (slotSize == CPX_PAGE) {
        setSpan(page, span, size);
    } else {
        while (page->map.fill[page->firstFree]) page->firstFree++;
        bytes += page->firstFree * slotSize;
        setFill(page, slotSize, page->firstFree, 1 + size);
    }
    clearTail(heap, bytes, 0, size, span * slotSize);
    return bytes;
}

static void deallocate(const cpxHeap *heap, Block block, const uint8_t *bytes) {
    if (block.page->map.span) {
        setSpan(block.page, 0, 0);
    } else {
        setFill(block.page, block.page->map.slotSize, block.slot, 0);
    }
    cpxForbidBytes(heap, bytes, block.size);
}

static bool isRefused(const cpxHeap *heap, const char *caller) {
    if (cpxIsMissing(heap, "heap", caller)) return true;
    if (!heap->world || !cpxWorldIsReporting(heap->world)) return false;
    cpxFail(CPX_ERROR_STATE, caller,
            "not legal in the object function, which a replay does not repeat; deallocate an "
            "object's user data when destroying the object");
    return true;
}

/// False, with the message set, unless a live block starts at `bytes`.
static bool findBlock(const cpxHeap *heap, const void *bytes, Block *block, const char *caller) {
    cpxPage *page = cpxFindPage(heap, bytes);
    const char *fault = "is not from this heap; give it back to the allocator that it came from";
    if (page) {
        const size_t offset = (size_t)((const uint8_t *)bytes - page->bytes);
        const size_t slotSize = page->map.slotSize ? page->map.slotSize : CPX_PAGE;
        const size_t slot = offset / slotSize, fill = page->map.fill[slot];
        if (fill && offset % slotSize == 0 && (slotSize < CPX_PAGE || page->map.span)) {
            *block = (Block){page, slot, page->map.span ? cpxLargeSize(page) : fill - 1};
            return true;
        }
        fault = fill ? "is inside a block; pass the pointer that the heap gave"
                     : "is free already, or a rewind undid its allocation; free a block once, and "
                       "keep its pointer in memory that rewinds";
    }
    cpxFail(CPX_ERROR_ARGUMENT, caller, "%p %s", bytes, fault);
    return false;
}

/// Whether the block can have `room` where it is.
static bool canStay(Block block, size_t room) {
    const size_t span = block.page->map.span;
    if (slotSizeFor(room) != block.page->map.slotSize) return false;
    return !span || pagesFor(room) <= span ||
           cpxArePagesEmptyAfter(&block.page[span - 1], pagesFor(room) - span);
}

static uint8_t *resize(cpxHeap *heap, Block block, uint8_t *bytes, size_t size) {
    if (size > LARGEST_BLOCK) return NULL;
    const size_t room = roomFor(heap, size), slotSize = slotSizeFor(room), span = pagesFor(room);
    if (!canStay(block, room)) {
        uint8_t *moved = allocate(heap, size);
        if (!moved) return NULL;
        memcpy(moved, bytes, size < block.size ? size : block.size);
        deallocate(heap, block, bytes);
        return moved;
    }
    const size_t oldSpan = block.page->map.span;
    if (!oldSpan) {
        setFill(block.page, slotSize, block.slot, 1 + size);
    } else if (span <= oldSpan || cpxClaimPagesAfter(&block.page[oldSpan - 1], span - oldSpan)) {
        setSpan(block.page, span, size);
    } else {
        return NULL;
    }
    clearTail(heap, bytes, block.size, size, span * slotSize);
    return bytes;
}

cpxHeap *cpxHeapNew(void) {
    cpxHeap *heap = cpxAllocate(1, sizeof *heap);
    if (heap) {
        heap->isGuarded = cpxIsCheckerPresent();
    } else {
        cpxFailMemory(__func__);
    }
    return heap;
}

void cpxHeapFree(cpxHeap *heap) {
    if (!heap) return;
    if (heap->world) {
        cpxFail(CPX_ERROR_STATE, __func__, "the heap rewinds with a world; free the world first");
        return;
    }
    cpxFreeChunks(heap);
    cpxFree(heap);
}

void *cpxHeapAlloc(cpxHeap *heap, size_t size) {
    if (isRefused(heap, __func__)) return NULL;
    uint8_t *bytes = allocate(heap, size);
    if (!bytes) cpxFailMemory(__func__);
    return bytes;
}

void *cpxHeapRealloc(cpxHeap *heap, void *block, size_t size) {
    Block found = {0};
    if (isRefused(heap, __func__) || (block && !findBlock(heap, block, &found, __func__)))
        return NULL;
    uint8_t *bytes = block ? resize(heap, found, block, size) : allocate(heap, size);
    if (!bytes) cpxFailMemory(__func__);
    return bytes;
}

bool cpxHeapTryDealloc(cpxHeap *heap, const void *block, const char *caller) {
    Block found;
    if (isRefused(heap, caller) || !findBlock(heap, block, &found, caller)) return false;
    deallocate(heap, found, block);
    return true;
}

void cpxHeapDealloc(cpxHeap *heap, void *block) {
    if (block && !cpxHeapTryDealloc(heap, block, __func__) && heap && heap->world)
        cpxWorldWarn(heap->world, "%s", cpxGetError());
}
