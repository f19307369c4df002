#include "verify_memory.h"

#include "../save/save.h"

#include "../base/bytes.h"
#include "../base/map.h"

static void hashBlock(void *context, const uint8_t *start, size_t size) {
    uint64_t hash = cpxMix(cpxMix(*(uint64_t *)context, (uintptr_t)start), size), word = 0;
    size_t at = 0;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, start + at, sizeof word);
        hash = cpxMix(hash, word);
    }
    memcpy(&word, start + at, size - at);
    *(uint64_t *)context = cpxMix(hash, word);
}

uint64_t cpxHashMemory(const cpxWorld *world) {
    uint64_t hash = 0;
    cpxWorldEachRewoundBlock(world, hashBlock, &hash);
    return hash;
}

static void *addressOf(cpxObject object) {
    if (object.body) return object.body;
    if (object.shape) return object.shape;
    return object.constraint ? (void *)object.constraint : object.conveyor;
}

typedef struct Copier {
    cpxDigest digest;
    cpxMemoryCopy *copy;
    bool failed;
} Copier;

static void noteObject(cpxDigest *digest, cpxObject object, uint64_t hash) {
    (void)hash;
    Copier *copier = (Copier *)digest;
    if (addressOf(object)) copier->failed |= !CPX_PUSH(copier->copy->objects, addressOf(object));
}

static void copyBlock(void *context, const uint8_t *start, size_t size) {
    Copier *copier = context;
    cpxMemoryCopy *copy = copier->copy;
    copier->failed |= !CPX_PUSH(copy->blocks, (cpxCopiedBlock){start, size, copy->bytes.count}) ||
                      !cpxBytesAppendPadded(&copy->bytes, start, size);
}

bool cpxCopyMemory(cpxWorld *world, cpxMemoryCopy *copy) {
    Copier copier = {{noteObject}, copy, false};
    cpxWorldEachRewoundBlock(world, copyBlock, &copier);
    return cpxWorldDigest(world, &copier.digest) && !copier.failed;
}

void cpxFreeMemoryCopy(cpxMemoryCopy *copy) {
    cpxFree(copy->blocks.items);
    cpxFree(copy->bytes.items);
    cpxFree(copy->objects.items);
}

typedef struct Comparison {
    const cpxMemoryCopy *replayed;
    cpxMemoryCopy recorded;
    /// From each object of the recording to its twin in the replay, or to the comparison itself if
    /// it is out of play, where objects have no order to be paired by.
    cpxMap twins;
} Comparison;

static bool pair(cpxMap *twins, const void *object, void *twin) {
    if (!object || cpxMapGet(twins, (uintptr_t)object)) return true;
    if (!cpxMapReserve(twins, twins->count + 1)) return false;
    cpxMapPut(twins, (uintptr_t)object, twin);
    return true;
}

static bool pairObjects(Comparison *comparison, const cpxEntries *entries) {
    const cpxMemoryCopy *recorded = &comparison->recorded, *replayed = comparison->replayed;
    for (size_t i = 0; i < recorded->objects.count && i < replayed->objects.count; i++) {
        if (!pair(&comparison->twins, recorded->objects.items[i], replayed->objects.items[i]))
            return false;
    }
    for (size_t i = 0; i < entries->count; i++) {
        const cpxEntry *entry = entries->items[i];
        if (!entry || !entry->klass->describe) continue;
        if (!pair(&comparison->twins, addressOf(entry->klass->describe(entry)), comparison))
            return false;
    }
    return true;
}

static bool areTwins(const Comparison *comparison, const uint8_t *recorded,
                     const uint8_t *replayed) {
    const void *object = NULL, *other = NULL;
    memcpy(&object, recorded, sizeof object);
    memcpy(&other, replayed, sizeof other);
    const void *twin = cpxMapGet(&comparison->twins, (uintptr_t)object);
    return twin && other && (twin == other || twin == comparison);
}

static cpxMemoryDifference compareBlock(const Comparison *comparison, cpxCopiedBlock block) {
    const uint8_t *recorded = comparison->recorded.bytes.items + block.offset;
    const uint8_t *replayed = comparison->replayed->bytes.items + block.offset;
    if (memcmp(recorded, replayed, block.size) == 0) return (cpxMemoryDifference){0};
    for (size_t at = 0; at < block.size; at++) {
        if (recorded[at] == replayed[at]) continue;
        const size_t inWord = (uintptr_t)(block.start + at) % sizeof(void *);
        if (inWord <= at && at - inWord + sizeof(void *) <= block.size &&
            areTwins(comparison, recorded + at - inWord, replayed + at - inWord))
            continue;
        return (cpxMemoryDifference){block.start, block.size, at, recorded[at],
                                     .replayed = replayed[at]};
    }
    return (cpxMemoryDifference){0};
}

/// Of two blocks at one index in the lists, the one that the other list lacks.
static cpxCopiedBlock unmatched(const cpxMemoryCopy *a, const cpxMemoryCopy *b, size_t index) {
    if (index == a->blocks.count) return b->blocks.items[index];
    for (size_t i = index + 1; i < b->blocks.count; i++) {
        if (b->blocks.items[i].start == a->blocks.items[index].start) return b->blocks.items[index];
    }
    return a->blocks.items[index];
}

static cpxMemoryDifference compareBlocks(const Comparison *comparison) {
    const cpxMemoryCopy *a = &comparison->recorded, *b = comparison->replayed;
    cpxMemoryDifference difference = {0};
    for (size_t i = 0; !difference.block && (i < a->blocks.count || i < b->blocks.count); i++) {
        if (i < a->blocks.count && i < b->blocks.count &&
            a->blocks.items[i].start == b->blocks.items[i].start &&
            a->blocks.items[i].size == b->blocks.items[i].size) {
            difference = compareBlock(comparison, a->blocks.items[i]);
        } else {
            const cpxCopiedBlock block = unmatched(a, b, i);
            difference = (cpxMemoryDifference){block.start, block.size, .isUnmatched = true};
        }
    }
    return difference;
}

bool cpxCompareMemory(cpxWorld *world, const cpxMemoryCopy *replayed,
                      cpxMemoryDifference *difference) {
    Comparison comparison = {.replayed = replayed};
    const bool succeeded = cpxCopyMemory(world, &comparison.recorded) &&
                           pairObjects(&comparison, &world->ledger.entries);
    if (succeeded) {
        *difference = compareBlocks(&comparison);
        difference->isInHeap = !cpxIsInStateBlock(world, difference->block);
    }
    cpxFreeMemoryCopy(&comparison.recorded);
    cpxMapFree(&comparison.twins);
    return succeeded;
}
