// Checking that a replay matches the recording. The replay is not recorded, so the recording is
// still there to go back to, with its objects at the addresses that the game knows.
#include "history.h"

typedef CPX_ARRAY(uint64_t) Hashes;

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

static cpxStatus goTo(cpxHistory *history, cpxFrame frame, const char *caller) {
    if (!cpxWorldCatchUpQuietly(history->world)) return cpxFailMemory(caller);
    if (cpxStoreFloor(history, frame) == frame) return cpxHistoryGoTo(history, frame, caller);
    return cpxFail(CPX_ERROR_RANGE, caller,
                   "the history restarted when an object left by cpSpaceRemove* alone; use "
                   "cpxWorldDestroy* or cpxWorldRemove* instead");
}

static cpxStatus findObject(cpxHistory *history, cpxMismatch *mismatch, const char *caller) {
    cpxWorld *world = history->world;
    Comparer comparer = {.digest = {noteObject}};
    cpxStatus status = cpxWorldDigest(world, &comparer.digest) && !comparer.failed
                           ? goTo(history, cpxWorldGetFrame(world), caller)
                           : cpxFailMemory(caller);
    comparer.digest.add = compareObject;
    if (status == CPX_OK && !cpxWorldDigest(world, &comparer.digest))
        status = cpxFailMemory(caller);
    // An extra object shifts the rest, so the first to differ is only its neighbour.
    if (comparer.hashes.count > comparer.next) comparer.object = (cpxObject){0};
    cpxFree(comparer.hashes.items);
    if (status == CPX_OK) *mismatch = (cpxMismatch){cpxWorldGetFrame(world), comparer.object};
    return status;
}

static cpxStatus compare(cpxHistory *history, cpxFrame start, Hashes recorded,
                         cpxMismatch *mismatch, const char *caller) {
    cpxWorld *world = history->world;
    for (size_t i = recorded.count; i-- > 0;) {
        const cpxStatus status = goTo(history, start + (cpxFrame)i, caller);
        if (status != CPX_OK) return status;
        if ((recorded.items[i] = cpxWorldGetHash(world)) == 0) return cpxFailMemory(caller);
    }
    for (size_t i = 1; i < recorded.count; i++) {
        const cpxStatus status = cpxWorldSimulate(world, false, caller);
        if (status != CPX_OK) return status;
        const uint64_t hash = cpxWorldGetHash(world);
        if (hash != recorded.items[i])
            return hash ? findObject(history, mismatch, caller) : cpxFailMemory(caller);
    }
    return CPX_OK;
}

static cpxStatus failMismatch(const cpxMismatch *mismatch, const char *caller) {
    static const char *const nouns[] = {"the space",    "a body", "a shape",
                                        "a constraint", "a belt", "a timer"};
    return cpxFail(
        CPX_ERROR_STATE, caller,
        "the replay first differs at frame %.0f, in %s (user data %p); give cpxWorldAddState all "
        "that the step functions and callbacks change, and apply input in them",
        (double)mismatch->frame, nouns[mismatch->object.kind], mismatch->object.userData);
}

static cpxStatus checkRange(const cpxHistory *history, cpxFrame count, const char *caller) {
    if (count < 1)
        return cpxFail(CPX_ERROR_ARGUMENT, caller, "count is %.0f; pass 1 or more", (double)count);
    const cpxFrame now = cpxWorldGetFrame(history->world), firstExact = cpxStoreFirstExact(history);
    cpxFrame first = now + 1;
    while (first > now - count && firstExact >= 0 && first > firstExact &&
           cpxStoreFloor(history, first - 1) == first - 1)
        first--;
    if (first == now - count) return CPX_OK;
    return cpxFail(
        CPX_ERROR_RANGE, caller,
        "only %.0f frames back from here are exact and without a gap; pass fewer, or record more",
        fmax((double)(now - first), 0));
}

cpxStatus cpxHistoryVerify(cpxHistory *history, cpxFrame count, cpxMismatch *mismatch) {
    cpxMismatch found = {.frame = -1};
    if (mismatch) *mismatch = found;
    if (CPX_MISSING(history)) return CPX_ERROR_ARGUMENT;
    cpxWorld *world = history->world;
    if (cpxWorldIsInCallback(world, __func__)) return CPX_ERROR_STATE;
    cpxStatus status = checkRange(history, count, __func__);
    if (status != CPX_OK) return status;
    Hashes recorded = {NULL, (size_t)count + 1, 0};
    if (!CPX_RESERVE(recorded, recorded.count)) return cpxFailMemory(__func__);

    const cpxFrame now = cpxWorldGetFrame(world);
    cpxHistoryBeginVerify(history);
    status = compare(history, now - count, recorded, &found, __func__);
    const cpxStatus returned = goTo(history, now, __func__);
    cpxHistoryEndVerify(history, returned == CPX_OK);
    cpxFree(recorded.items);

    if (status != CPX_OK || returned != CPX_OK) return returned != CPX_OK ? returned : status;
    if (mismatch) *mismatch = found;
    return found.frame < 0 ? CPX_OK : failMismatch(&found, __func__);
}
