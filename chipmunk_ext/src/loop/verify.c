// Verify: checking that playing frames again matches their recording. The replay is not recorded,
// so the recording is still there to go back to, with its objects at the addresses that the game
// knows.
#include "../base/bytes.h"
#include "../base/map.h"
#include "../base/symbols.h"
#include "../history/history.h"
#include "../save/save.h"
#include "../world/heap.h"
#include "../world/immunity.h"
#include "loop.h"

#include <inttypes.h>

// Comparing the game's memory and heaps in a replayed frame with the recorded one.

typedef struct CopiedBlock {
    const uint8_t *start;
    size_t size;
    size_t offset; ///< Of its copy in `bytes`.
} CopiedBlock;

/// All zeros is an empty one.
typedef struct MemoryCopy {
    CPX_ARRAY(CopiedBlock) blocks;
    cpxBytes bytes;
    CPX_ARRAY(void *) objects; ///< Those in play, in an order that is the same in any run.
    uint32_t heapShifts;
} MemoryCopy;

typedef struct MemoryDifference {
    const uint8_t *block; ///< NULL if there is none.
    size_t size, offset;
    uint8_t recorded, replayed;
    bool isInHeap;
    bool isUnmatched; ///< The other run has no such block, and so there is no offset.
} MemoryDifference;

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

/// Of the bytes as they are, addresses and all.
static uint64_t hashMemory(const cpxWorld *world) {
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
    MemoryCopy *copy;
    bool failed;
} Copier;

static void noteAddress(cpxDigest *digest, cpxObject object, uint64_t hash) {
    (void)hash;
    Copier *copier = (Copier *)digest;
    if (addressOf(object)) copier->failed |= !CPX_PUSH(copier->copy->objects, addressOf(object));
}

static void copyBlock(void *context, const uint8_t *start, size_t size) {
    Copier *copier = context;
    MemoryCopy *copy = copier->copy;
    copier->failed |= !CPX_PUSH(copy->blocks, (CopiedBlock){start, size, copy->bytes.count}) ||
                      !cpxBytesAppendPadded(&copy->bytes, start, size);
}

/// False if memory ran out. Either way, free the copy.
static bool copyMemory(cpxWorld *world, MemoryCopy *copy) {
    Copier copier = {{noteAddress}, copy, false};
    cpxWorldEachRewoundBlock(world, copyBlock, &copier);
    if (world->group) copy->heapShifts = world->group->heapShifts;
    return cpxWorldDigest(world, &copier.digest) && !copier.failed;
}

static void freeMemoryCopy(MemoryCopy *copy) {
    cpxFree(copy->blocks.items);
    cpxFree(copy->bytes.items);
    cpxFree(copy->objects.items);
}

typedef struct Comparison {
    const MemoryCopy *replayed;
    MemoryCopy recorded;
    /// From each object of the recording to its twin in the replay, or to the comparison itself if
    /// it is out of play, where objects have no order to be paired by.
    cpxMap twins;
    const cpxMap *drawn; ///< Bytes to pass over, or NULL.
    /// Set if drawing made or freed blocks before this frame. The replay has not, so its own lie
    /// elsewhere, and only the variables can be compared.
    const cpxGroup *shifted;
} Comparison;

static bool pair(cpxMap *twins, const void *object, void *twin) {
    if (!object || cpxMapGet(twins, (uintptr_t)object)) return true;
    if (!cpxMapReserve(twins, twins->count + 1)) return false;
    cpxMapPut(twins, (uintptr_t)object, twin);
    return true;
}

static bool pairObjects(Comparison *comparison, const cpxEntries *entries) {
    const MemoryCopy *recorded = &comparison->recorded, *replayed = comparison->replayed;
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
    if (comparison->shifted) {
        const cpxHeap *heap = comparison->shifted->root->heaps;
        if (cpxFindPage(heap, object) && cpxFindPage(heap, other)) return true;
    }
    const void *twin = cpxMapGet(&comparison->twins, (uintptr_t)object);
    return twin && other && (twin == other || twin == comparison);
}

static MemoryDifference compareBlock(const Comparison *comparison, CopiedBlock block) {
    const uint8_t *recorded = comparison->recorded.bytes.items + block.offset;
    const uint8_t *replayed = comparison->replayed->bytes.items + block.offset;
    if (memcmp(recorded, replayed, block.size) == 0) return (MemoryDifference){0};
    for (size_t at = 0; at < block.size; at++) {
        if (recorded[at] == replayed[at]) continue;
        if (comparison->drawn && cpxHasByte(comparison->drawn, block.start + at)) continue;
        const size_t inWord = (uintptr_t)(block.start + at) % sizeof(void *);
        if (inWord <= at && at - inWord + sizeof(void *) <= block.size &&
            areTwins(comparison, recorded + at - inWord, replayed + at - inWord))
            continue;
        return (MemoryDifference){block.start, block.size, at, recorded[at],
                                  .replayed = replayed[at]};
    }
    return (MemoryDifference){0};
}

/// Of two blocks at one index in the lists, the one that the other list lacks.
static CopiedBlock unmatched(const MemoryCopy *a, const MemoryCopy *b, size_t index) {
    if (index == a->blocks.count) return b->blocks.items[index];
    for (size_t i = index + 1; i < b->blocks.count; i++) {
        if (b->blocks.items[i].start == a->blocks.items[index].start) return b->blocks.items[index];
    }
    return a->blocks.items[index];
}

static MemoryDifference compareBlocks(const Comparison *comparison) {
    const MemoryCopy *a = &comparison->recorded, *b = comparison->replayed;
    MemoryDifference difference = {0};
    for (size_t i = 0; !difference.block && (i < a->blocks.count || i < b->blocks.count); i++) {
        // The root's own blocks come first.
        if (comparison->shifted && i == comparison->shifted->root->blocks.count) break;
        if (comparison->shifted &&
            a->blocks.items[i].start == (const uint8_t *)&comparison->shifted->heapShifts)
            continue;
        if (i < a->blocks.count && i < b->blocks.count &&
            a->blocks.items[i].start == b->blocks.items[i].start &&
            a->blocks.items[i].size == b->blocks.items[i].size) {
            difference = compareBlock(comparison, a->blocks.items[i]);
        } else {
            const CopiedBlock block = unmatched(a, b, i);
            difference = (MemoryDifference){block.start, block.size, .isUnmatched = true};
        }
    }
    return difference;
}

/// Finds the first difference between a copy from the replay and the world, which is at the
/// recorded frame and has the same hash. False if memory ran out.
static bool compareMemory(cpxWorld *world, const MemoryCopy *replayed,
                          MemoryDifference *difference) {
    Comparison comparison = {.replayed = replayed};
    if (world->group) comparison.drawn = &world->group->drawn;
    const bool succeeded =
        copyMemory(world, &comparison.recorded) && pairObjects(&comparison, &world->ledger.entries);
    if (succeeded) {
        if (comparison.recorded.heapShifts != replayed->heapShifts)
            comparison.shifted = world->group;
        *difference = compareBlocks(&comparison);
        difference->isInHeap = !cpxIsInStateBlock(world, difference->block);
    }
    freeMemoryCopy(&comparison.recorded);
    cpxMapFree(&comparison.twins);
    return succeeded;
}

// Playing the frames again.

typedef CPX_ARRAY(uint64_t) Hashes;

typedef struct Recorded {
    uint64_t hash, memoryHash, carries;
    cpxInputs inputs;
} Recorded;

typedef struct Verifier {
    cpxHistory *history;
    const char *caller;
    bool checksMemory;
    cpxFrame start, count;
    Recorded *frames; ///< From `start` on.
    cpxMismatch mismatch;
    uint64_t id; ///< Of the mismatch's object, in that frame.
    bool isSealBroken;
    MemoryDifference difference;
} Verifier;

/// Notes each object's hash in the replayed frame, and then looks for the first to differ in the
/// recorded one.
typedef struct Comparer {
    cpxDigest digest;
    Hashes hashes;
    size_t next;
    bool failed, found;
    cpxObject object;
} Comparer;

static void noteObject(cpxDigest *digest, cpxObject object, uint64_t hash) {
    (void)object;
    Comparer *comparer = (Comparer *)digest;
    comparer->failed |= !CPX_PUSH(comparer->hashes, hash);
}

static void compareObject(cpxDigest *digest, cpxObject object, uint64_t hash) {
    Comparer *comparer = (Comparer *)digest;
    const size_t index = comparer->next++;
    if (comparer->found) return;
    comparer->found = index == comparer->hashes.count || comparer->hashes.items[index] != hash;
    if (comparer->found) comparer->object = object;
}

static cpxStatus goToWith(cpxHistory *history, cpxFrame frame, unsigned flags, const char *caller) {
    const bool isCaughtUp = cpxCatchUpSilently(history->world);
    if (isCaughtUp && frame >= history->earliest && cpxStoreFloor(history, frame) == frame)
        return cpxHistoryGoTo(history, frame, flags, caller);
    if (flags & CPX_SEEK_COPIED) cpxDropImmune(history->world);
    if (!isCaughtUp) return cpxFailMemory(caller);
    return cpxFail(CPX_ERROR_RANGE, caller, "the history restarted when %s",
                   cpxTrackerWhyLost(history->world->tracker));
}

static cpxStatus visitFrame(cpxHistory *history, cpxFrame frame, const char *caller) {
    return goToWith(history, frame, 0, caller);
}

static void blame(Verifier *verifier, cpxObject object) {
    cpxWorld *world = verifier->history->world;
    verifier->mismatch = (cpxMismatch){cpxWorldGetFrame(world), object};
    if (object.kind != CPX_OBJECT_NONE) verifier->id = cpxWorldGetObjectId(world, object);
}

static bool findBrokenSeal(Verifier *verifier) {
    const cpxTracked *tracked = cpxTrackerFindBrokenSeal(verifier->history->world->tracker);
    if (tracked) blame(verifier, tracked->entry.klass->describe(&tracked->entry));
    return verifier->isSealBroken = tracked != NULL;
}

static cpxStatus findObject(Verifier *verifier) {
    cpxHistory *history = verifier->history;
    cpxWorld *world = history->world;
    const char *caller = verifier->caller;
    Comparer comparer = {.digest = {noteObject}};
    cpxStatus status = cpxWorldDigest(world, &comparer.digest) && !comparer.failed
                           ? visitFrame(history, cpxWorldGetFrame(world), caller)
                           : cpxFailMemory(caller);
    comparer.digest.add = compareObject;
    if (status == CPX_OK && !cpxWorldDigest(world, &comparer.digest))
        status = cpxFailMemory(caller);
    // An extra object shifts the rest, so the first to differ is only its neighbour.
    if (comparer.hashes.count > comparer.next) comparer.object = (cpxObject){0};
    cpxFree(comparer.hashes.items);
    if (status == CPX_OK) blame(verifier, comparer.object);
    return status;
}

/// The hash of the memory differs, but perhaps only because the replay made its objects at other
/// addresses. If so, it goes on from the recorded frame.
static cpxStatus findByte(Verifier *verifier) {
    cpxWorld *world = verifier->history->world;
    MemoryCopy copy = {0};
    cpxStatus status =
        copyMemory(world, &copy)
            ? visitFrame(verifier->history, cpxWorldGetFrame(world), verifier->caller)
            : cpxFailMemory(verifier->caller);
    if (status == CPX_OK && !compareMemory(world, &copy, &verifier->difference))
        status = cpxFailMemory(verifier->caller);
    if (status == CPX_OK && verifier->difference.block)
        verifier->mismatch.frame = cpxWorldGetFrame(world);
    freeMemoryCopy(&copy);
    return status;
}

static cpxStatus readRecording(const Verifier *verifier) {
    cpxWorld *world = verifier->history->world;
    for (cpxFrame i = verifier->count; i >= 0; i--) {
        const cpxStatus status =
            visitFrame(verifier->history, verifier->start + i, verifier->caller);
        if (status != CPX_OK) return status;
        Recorded *frame = &verifier->frames[i];
        frame->hash = cpxWorldGetHash(world);
        frame->carries = world->carries.state;
        if (verifier->checksMemory) frame->memoryHash = hashMemory(world);
        if (!frame->hash || !cpxInputsCopy(&frame->inputs, &world->input.latched))
            return cpxFailMemory(verifier->caller);
    }
    return CPX_OK;
}

static cpxStatus replayFrame(Verifier *verifier, const Recorded *frame) {
    cpxWorld *world = verifier->history->world;
    // A seek brought what is immune here, and no step can repeat that.
    if (frame->carries != world->carries.state)
        return visitFrame(verifier->history, world->frame + 1, verifier->caller);
    const cpxStatus status =
        cpxSimulate(world, CPX_STEP_VERIFYING, &frame->inputs, verifier->caller);
    if (status != CPX_OK || (verifier->checksMemory && findBrokenSeal(verifier))) return status;
    const uint64_t hash = cpxWorldGetHash(world);
    if (!hash) return cpxFailMemory(verifier->caller);
    if (hash != frame->hash) return findObject(verifier);
    if (verifier->checksMemory && hashMemory(world) != frame->memoryHash) return findByte(verifier);
    return CPX_OK;
}

static cpxStatus run(Verifier *verifier) {
    cpxWorld *world = verifier->history->world;
    if (verifier->checksMemory) {
        if (!cpxCatchUpSilently(world)) return cpxFailMemory(verifier->caller);
        if (findBrokenSeal(verifier)) return CPX_OK;
    }
    // Since such a seek, no frame has what is immune as it is now.
    const bool isCarried = world->carries.state != world->carries.image;
    if (isCarried && !(cpxCatchUpSilently(world) && cpxCopyImmune(world, CPX_FOLLOW_ALL)))
        return cpxFailMemory(verifier->caller);
    cpxHistoryBeginVerify(verifier->history);

    cpxStatus status = readRecording(verifier);
    for (cpxFrame i = 1; i <= verifier->count && status == CPX_OK && verifier->mismatch.frame < 0;
         i++)
        status = replayFrame(verifier, &verifier->frames[i]);

    const cpxStatus returned = goToWith(verifier->history, verifier->start + verifier->count,
                                        isCarried ? CPX_SEEK_COPIED : 0, verifier->caller);
    cpxHistoryEndVerify(verifier->history, returned == CPX_OK);
    return returned != CPX_OK ? returned : status;
}

static cpxStatus failMismatch(const Verifier *verifier) {
    static const char *const nouns[] = {"the space, the generator or the number of objects",
                                        "a body",
                                        "a shape",
                                        "a constraint",
                                        "a belt",
                                        "a timer"};
    static const char remedy[] =
        "make all that the step functions and callbacks change rewind (cpxWorldAddState, a heap or "
        "CPX_STATE), and apply input in them";
    const cpxMismatch *mismatch = &verifier->mismatch;
    const MemoryDifference *difference = &verifier->difference;
    const cpxFrame frame = mismatch->frame;
    const char *object = nouns[mismatch->object.kind];
    if (verifier->isSealBroken) {
        return cpxFail(CPX_ERROR_STATE, verifier->caller,
                       "by frame %" PRId64 ", %s (id %" PRIu64
                       ", user data %p) was edited though it is sealed; "
                       "follow the edit with cpSpaceReindexShape or cpSpaceReindexShapesForBody",
                       frame, object, verifier->id, mismatch->object.userData);
    }
    if (mismatch->object.kind != CPX_OBJECT_NONE) {
        return cpxFail(CPX_ERROR_STATE, verifier->caller,
                       "the replay first differs at frame %" PRId64 ", in %s (id %" PRIu64
                       ", user data %p); %s",
                       frame, object, verifier->id, mismatch->object.userData, remedy);
    }
    if (!difference->block) {
        return cpxFail(CPX_ERROR_STATE, verifier->caller,
                       "the replay first differs at frame %" PRId64 ", in %s; %s", frame, object,
                       remedy);
    }
    cpxSymbol variable;
    if (!difference->isUnmatched &&
        cpxFindVariable(difference->block + difference->offset, &variable)) {
        return cpxFail(CPX_ERROR_STATE, verifier->caller,
                       "the replay first differs at frame %" PRId64
                       ", at offset %zu in the variable %s: that byte was %d and is now %d; %s",
                       frame, variable.offset, variable.name, difference->recorded,
                       difference->replayed, remedy);
    }
    const char *noun = difference->isInHeap ? "heap block" : "block of game memory";
    if (difference->isUnmatched) {
        return cpxFail(CPX_ERROR_STATE, verifier->caller,
                       "the replay first differs at frame %" PRId64
                       ": only one run has the %s of %zu "
                       "bytes at %p; %s",
                       frame, noun, difference->size, (const void *)difference->block, remedy);
    }
    return cpxFail(
        CPX_ERROR_STATE, verifier->caller,
        "the replay first differs at frame %" PRId64 ", at offset %zu in the %s of %zu bytes "
        "at %p: that byte was %d and is now %d; %s",
        frame, difference->offset, noun, difference->size, (const void *)difference->block,
        difference->recorded, difference->replayed, remedy);
}

static cpxStatus checkRange(const cpxHistory *history, cpxFrame count, const char *caller) {
    if (count < 1)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "count is %" PRId64 "; pass 1 or more", count);
    const cpxFrame now = cpxWorldGetFrame(history->world),
                   firstExact = cpxHistoryGetFirstExactFrame(history);
    cpxFrame first = now + 1;
    while (first > now - count && firstExact >= 0 && first > firstExact &&
           cpxStoreFloor(history, first - 1) == first - 1)
        first--;
    if (first == now - count) return CPX_OK;
    return cpxFail(CPX_ERROR_RANGE, caller,
                   "only %" PRId64
                   " frames back from here are exact and without a gap; pass fewer, or record more",
                   now > first ? now - first : 0);
}

static cpxStatus verify(Verifier verifier, cpxMismatch *mismatch) {
    verifier.mismatch.frame = -1;
    if (mismatch) *mismatch = verifier.mismatch;
    if (cpxRefuseNull(verifier.history, "history", verifier.caller)) return CPX_ERROR_ARGUMENT;
    if (cpxRefuseInCallback(verifier.history->world, verifier.caller)) return CPX_ERROR_STATE;
    cpxStatus status = checkRange(verifier.history, verifier.count, verifier.caller);
    if (status != CPX_OK) return status;
    verifier.start = cpxWorldGetFrame(verifier.history->world) - verifier.count;
    verifier.frames = cpxAllocate((size_t)verifier.count + 1, sizeof *verifier.frames);
    if (!verifier.frames) return cpxFailMemory(verifier.caller);

    status = run(&verifier);
    for (cpxFrame i = 0; i <= verifier.count; i++) cpxFree(verifier.frames[i].inputs.bytes.items);
    cpxFree(verifier.frames);

    cpxRunWaitingFrees(verifier.history->world);
    if (status != CPX_OK) return status;
    if (mismatch) *mismatch = verifier.mismatch;
    return verifier.mismatch.frame < 0 ? CPX_OK : failMismatch(&verifier);
}

cpxStatus cpxHistoryVerify(cpxHistory *history, cpxFrame count, cpxMismatch *mismatch) {
    return verify((Verifier){.history = history, .caller = __func__, .count = count}, mismatch);
}

cpxStatus cpxHistoryVerifyMemory(cpxHistory *history, cpxFrame count, cpxMismatch *mismatch) {
    return verify(
        (Verifier){.history = history, .caller = __func__, .checksMemory = true, .count = count},
        mismatch);
}
