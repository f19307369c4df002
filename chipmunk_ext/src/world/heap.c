// A heap's life, and allocating and freeing its blocks.
#include "heap.h"

#define LARGEST_ALLOCATION \
    (((size_t)CPX_FIRST_CHUNK_PAGES * CPX_PAGE << (CPX_MOST_CHUNKS - 1)) - CPX_GRAIN)

typedef struct Block {
    cpxHeapPage *page; ///< Its first.
    size_t slot, size;
} Block;

/// The size of a block's slot or run. Under a memory checker there are bytes to spare, for an
/// overrun to land in.
static size_t roomFor(const cpxHeap *heap, size_t size) {
    const size_t least = (size ? size : 1) + (heap->isGuarded ? CPX_GRAIN : 0);
    if (least > CPX_LARGEST_SLOT) return (least + CPX_LINE - 1) / CPX_LINE * CPX_LINE;
    // Sizes of which a page holds equally many share one slot size, the largest.
    const size_t grains = (least + CPX_GRAIN - 1) / CPX_GRAIN;
    return CPX_MOST_SLOTS / (CPX_MOST_SLOTS / grains) * CPX_GRAIN;
}

/// The page takes on `slotSize` with its first block, and is empty without one. cpxMapChanged must
/// follow.
static void setFill(cpxHeapPage *page, size_t slotSize, size_t slot, size_t fill) {
    page->liveCount = (uint16_t)(page->liveCount + (fill != 0) - (page->map.fill[slot] != 0));
    page->map.fill[slot] = (uint16_t)fill;
    if (!page->map.slotSize || !page->liveCount) {
        page->map.slotSize = page->liveCount ? (uint32_t)slotSize : 0;
        page->slotCount = page->liveCount ? (uint16_t)(CPX_PAGE / slotSize) : 0;
    }
    if (!fill && slot < page->firstFree) page->firstFree = (uint16_t)slot;
}

static void setSlot(Block block, size_t room, size_t fill) {
    setFill(block.page, room, block.slot, fill);
    cpxMapChanged(block.page);
}

/// Takes a run from `oldCount` lines to `count`, with `size` bytes in use. Either count may be 0.
static void setRun(Block block, size_t oldCount, size_t count, size_t size) {
    const size_t kept = count < oldCount ? count : oldCount, end = count + oldCount - kept;
    // With spare bytes, the last two lines may be less than full.
    for (size_t i = kept > 2 ? kept - 2 : 0; i < end;) {
        cpxHeapPage *page = block.page + (block.slot + i) / CPX_PAGE_LINES;
        for (size_t line = (block.slot + i) % CPX_PAGE_LINES; line < CPX_PAGE_LINES && i < end;
             line++, i++) {
            const size_t rest = size > i * CPX_LINE ? size - i * CPX_LINE : 0;
            setFill(page, CPX_LINE, line, i < count ? 1 + (rest < CPX_LINE ? rest : CPX_LINE) : 0);
        }
        page->map.hasRuns = page->liveCount != 0;
        cpxMapChanged(page);
    }
    cpxPageMap *map = &block.page->map;
    map->starts = (map->starts & ~((uint64_t)1 << block.slot)) | (uint64_t)(count != 0)
                                                                     << block.slot;
    if (block.slot + end > CPX_PAGE_LINES)
        map->lastSize = block.slot + count > CPX_PAGE_LINES ? size : 0;
    cpxMapChanged(block.page);
}

size_t cpxBlockSize(const cpxHeapPage *page, size_t slot) {
    const cpxPageMap *map = &page->map;
    if (!map->hasRuns) return map->fill[slot] ? map->fill[slot] - 1U : SIZE_MAX;
    if (!(map->starts >> slot & 1)) return SIZE_MAX;
    if (map->lastSize && map->starts >> slot == 1) return (size_t)map->lastSize;
    size_t size = map->fill[slot] - 1U;
    while (++slot < CPX_PAGE_LINES && map->fill[slot] && !(map->starts >> slot & 1))
        size += map->fill[slot] - 1U;
    return size;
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
    if (size > LARGEST_ALLOCATION) return NULL;
    const size_t room = roomFor(heap, size);
    const bool isRun = room > CPX_LARGEST_SLOT;
    Block block = {.size = size};
    cpxHeapPage *page =
        isRun ? cpxClaimLines(heap, room / CPX_LINE, &block.slot) : cpxClaimSlot(heap, room);
    if (!page) return NULL;
    block.page = page;
    if (isRun) {
        setRun(block, 0, room / CPX_LINE, size);
    } else {
        while (page->map.fill[page->firstFree]) page->firstFree++;
        block.slot = page->firstFree;
        setSlot(block, room, 1 + size);
    }
    uint8_t *bytes = page->bytes + block.slot * page->map.slotSize;
    clearTail(heap, bytes, 0, size, room);
    return bytes;
}

static void deallocate(const cpxHeap *heap, Block block, const uint8_t *bytes) {
    const size_t room = roomFor(heap, block.size);
    if (room > CPX_LARGEST_SLOT) {
        setRun(block, room / CPX_LINE, 0, 0);
    } else {
        setSlot(block, room, 0);
    }
    cpxForbidBytes(heap, bytes, block.size);
}

static bool isRefused(const cpxHeap *heap, const char *caller) {
    if (cpxRefuseNull(heap, "heap", caller)) return true;
    if (!heap->world || !heap->world->isReporting) return false;
    cpxFail(CPX_ERROR_STATE, caller,
            "not legal in the object function, which a replay does not repeat; deallocate an "
            "object's user data when destroying the object");
    return true;
}

/// False, with the message set, unless a live block starts at `bytes`.
static bool findBlock(const cpxHeap *heap, const void *bytes, Block *block, const char *caller) {
    cpxHeapPage *page = cpxFindPage(heap, bytes);
    const char *fault = "is not from this heap; give it back to the allocator that it came from";
    if (page) {
        const size_t offset = (size_t)((const uint8_t *)bytes - page->bytes);
        const size_t slotSize = page->map.slotSize ? page->map.slotSize : CPX_PAGE;
        *block = (Block){page, offset / slotSize, cpxBlockSize(page, offset / slotSize)};
        if (block->size != SIZE_MAX && offset % slotSize == 0) return true;
        fault = page->map.fill[block->slot]
                    ? "is inside a block; pass the pointer that the heap gave"
                    : "is free already, or a rewind undid its allocation; free a block once, and "
                      "keep its pointer in memory that rewinds";
    }
    cpxFail(CPX_ERROR_ARGUMENT, caller, "%p %s", bytes, fault);
    return false;
}

static uint8_t *resize(cpxHeap *heap, Block block, uint8_t *bytes, size_t size) {
    if (size > LARGEST_ALLOCATION) return NULL;
    const size_t oldRoom = roomFor(heap, block.size), room = roomFor(heap, size);
    const size_t oldCount = oldRoom / CPX_LINE, count = room / CPX_LINE;
    const size_t more = count > oldCount ? count - oldCount : 0;
    if (room <= CPX_LARGEST_SLOT && room == oldRoom) {
        setSlot(block, room, 1 + size);
    } else if (room > CPX_LARGEST_SLOT && oldRoom > CPX_LARGEST_SLOT &&
               cpxAreLinesFree(block.page, block.slot + oldCount, more)) {
        if (more && !cpxClaimLinesAt(block.page, block.slot + oldCount, more)) return NULL;
        setRun(block, oldCount, count, size);
    } else {
        uint8_t *moved = allocate(heap, size);
        if (!moved) return NULL;
        memcpy(moved, bytes, size < block.size ? size : block.size);
        deallocate(heap, block, bytes);
        return moved;
    }
    clearTail(heap, bytes, block.size, size, room);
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
    heap->isWaitingToBeFreed = true;
    if (heap->world) return;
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
