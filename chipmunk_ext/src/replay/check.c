// Comparing a playback with the hashes in its file.
#include "check.h"

#include <chipmunk_ext/world.h>

typedef enum NameState { NAME_UNKNOWN, NAME_RECORDED, NAME_GAINED } NameState;

static NameState stateOf(const cpxChecker *checker, const cpxValueDigest *value) {
    return (NameState)cpxMapGetNumber(&checker->names, value->name);
}

/// False if memory ran out.
static bool setNumber(cpxMap *map, uint64_t key, size_t number) {
    if (cpxMapGet(map, key)) cpxMapRemove(map, key);
    if (!cpxMapReserve(map, map->count + 1)) return false;
    cpxMapPutNumber(map, key, number);
    return true;
}

cpxHashes cpxHashValueList(const cpxValueDigests *values, uint64_t worldHash) {
    cpxHashes hashes = cpxBeginHashes(worldHash);
    for (size_t i = 0; i < values->count; i++) cpxHashValue(&hashes, &values->items[i]);
    return hashes;
}

static cpxHashes hashWithoutGained(const cpxChecker *checker, uint64_t worldHash) {
    cpxHashes hashes = cpxBeginHashes(worldHash);
    for (size_t i = 0; i < checker->present.count; i++) {
        const cpxValueDigest *value = &checker->present.items[i];
        if (stateOf(checker, value) != NAME_GAINED) cpxHashValue(&hashes, value);
    }
    return hashes;
}

/// Gives each saved value its present contents, if the game still has it. As in a load, the nth
/// value of a name goes with the nth. False if memory ran out.
static bool updateSavedValues(cpxChecker *checker) {
    const size_t count = checker->present.count, none = count + 1;
    if (!CPX_RESERVE(checker->sameName, count)) return false;
    cpxMapClear(&checker->unpaired);
    for (size_t i = count; i-- > 0;) {
        const uint64_t name = checker->present.items[i].name;
        const size_t next = cpxMapGetNumber(&checker->unpaired, name);
        checker->sameName.items[i] = next ? next : none;
        if (!setNumber(&checker->unpaired, name, i + 1)) return false;
    }
    for (size_t i = 0; i < checker->saved.count; i++) {
        cpxValueDigest *saved = &checker->saved.items[i];
        const size_t number = cpxMapGetNumber(&checker->unpaired, saved->name);
        if (!number || number == none) continue;
        const cpxValueDigest *present = &checker->present.items[number - 1];
        if (present->type == saved->type && present->size == saved->size) *saved = *present;
        if (!setNumber(&checker->unpaired, saved->name, checker->sameName.items[number - 1]))
            return false;
    }
    return true;
}

/// From the present and the saved values of one frame. False if memory ran out.
static bool learnNames(cpxChecker *checker) {
    if (!cpxMapReserve(&checker->names, checker->names.count + checker->present.count))
        return false;
    for (size_t i = 0; i < checker->present.count; i++)
        setNumber(&checker->names, checker->present.items[i].name, NAME_GAINED);
    for (size_t i = 0; i < checker->saved.count; i++) {
        const cpxValueDigest *saved = &checker->saved.items[i];
        if (stateOf(checker, saved) == NAME_GAINED)
            setNumber(&checker->names, saved->name, NAME_RECORDED);
    }
    checker->hasOtherLayout |=
        hashWithoutGained(checker, 1).layout != cpxHashValueList(&checker->saved, 1).layout;
    return true;
}

cpxStatus cpxCheckerLearn(cpxChecker *checker, cpxWorld *world, cpxSlice save, const char *caller) {
    cpxStatus status = cpxListValues(world, &checker->present, caller);
    if (status == CPX_OK) status = cpxListSavedValues(save, &checker->saved, caller);
    if (status != CPX_OK) return status;
    return learnNames(checker) ? CPX_OK : cpxFailMemory(caller);
}

/// A hash that matches shows that the recording has the names in it. False if memory ran out.
static bool noteMatch(cpxChecker *checker) {
    for (size_t i = 0; i < checker->present.count; i++) {
        const cpxValueDigest *value = &checker->present.items[i];
        if (stateOf(checker, value) == NAME_UNKNOWN &&
            !setNumber(&checker->names, value->name, NAME_RECORDED))
            return false;
    }
    return true;
}

static bool hasUnknownName(const cpxChecker *checker) {
    for (size_t i = 0; i < checker->present.count; i++) {
        if (stateOf(checker, &checker->present.items[i]) == NAME_UNKNOWN) return true;
    }
    return false;
}

/// Leaves `unmet` empty if the game has archived every name that `save` has. Many hashes in a row
/// may ask, so the save is read once, and no value is passed twice.
static cpxStatus findUnmet(cpxChecker *checker, const cpxRecordingSave *save, const char *caller) {
    cpxValueDigests *unmet = &checker->unmet;
    const cpxStatus status =
        checker->unmetIn == save ? CPX_OK : cpxListSavedValues(save->bytes, unmet, caller);
    checker->unmetIn = status == CPX_OK ? save : NULL;
    while (unmet->count && stateOf(checker, &unmet->items[unmet->count - 1]) != NAME_UNKNOWN)
        unmet->count--;
    return status;
}

/// A hash with no parts has not matched. That counts only if nothing hints that the values are
/// other ones, such as a name that the game or the next save has and no match has yet covered.
static cpxStatus judgeByNames(cpxChecker *checker, const cpxRecordingSave *next,
                              cpxVerdict *verdict, const char *caller) {
    if (checker->hasOtherLayout || hasUnknownName(checker)) return CPX_OK;
    const cpxStatus status = next ? findUnmet(checker, next, caller) : CPX_OK;
    if (!next || !checker->unmet.count) *verdict = CPX_VERDICT_DIFFERENT;
    return status;
}

/// The save of the same frame supplies the values that the game has lost, and their order.
static cpxStatus judgeBySave(cpxChecker *checker, const cpxRecordingSave *save,
                             const cpxStepBlock *block, uint64_t worldHash, cpxVerdict *verdict,
                             const char *caller) {
    const cpxStatus status = cpxListSavedValues(save->bytes, &checker->saved, caller);
    if (status != CPX_OK) return status;
    if (!updateSavedValues(checker)) return cpxFailMemory(caller);
    const bool isSame = cpxHashValueList(&checker->saved, worldHash).whole == block->hash;
    *verdict = isSame ? CPX_VERDICT_SAME : CPX_VERDICT_DIFFERENT;
    return !isSame || learnNames(checker) ? CPX_OK : cpxFailMemory(caller);
}

cpxStatus cpxCheckFrame(cpxChecker *checker, cpxWorld *world, const cpxRecording *recording,
                        const cpxStepBlock *block, cpxVerdict *verdict, const char *caller) {
    *verdict = CPX_VERDICT_UNKNOWN;
    const uint64_t worldHash = cpxWorldGetHash(world);
    if (!worldHash) return cpxFailMemory(caller);
    const cpxStatus status = cpxListValues(world, &checker->present, caller);
    if (status != CPX_OK) return status;
    const cpxHashes all = cpxHashValueList(&checker->present, worldHash),
                    shared = hashWithoutGained(checker, worldHash);
    if (all.whole == block->hash || shared.whole == block->hash) {
        *verdict = CPX_VERDICT_SAME;
        return noteMatch(checker) ? CPX_OK : cpxFailMemory(caller);
    }

    const cpxRecordingSave *save = cpxRecordingSaveBefore(recording, block->to);
    if (save->frame == block->to && !save->isStart)
        return judgeBySave(checker, save, block, worldHash, verdict, caller);
    if (!block->hasParts) {
        const bool isLast = save == &recording->saves.items[recording->saves.count - 1];
        return judgeByNames(checker, isLast ? NULL : save + 1, verdict, caller);
    }
    if ((uint32_t)worldHash != block->worldHash || (uint32_t)all.layout == block->layoutHash ||
        (uint32_t)shared.layout == block->layoutHash)
        *verdict = CPX_VERDICT_DIFFERENT;
    return CPX_OK;
}

void cpxCheckerFree(cpxChecker *checker) {
    cpxMapFree(&checker->names);
    cpxMapFree(&checker->unpaired);
    cpxFree(checker->present.items);
    cpxFree(checker->saved.items);
    cpxFree(checker->unmet.items);
    cpxFree(checker->sameName.items);
}
