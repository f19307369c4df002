// The archive. Each of its calls makes a value, which is written, hashed, listed or looked up.
#include "../conveyor/belt.h"
#include "loading.h"

#include <stdarg.h>
#include <stdio.h>

/// Those that are objects have the values of cpxObjectKind.
typedef enum ValueType {
    INTEGER,
    BODY,
    SHAPE,
    CONSTRAINT,
    CONVEYOR,
    TIMER,
    FLOAT,
    BYTES,
    ADDRESS
} ValueType;
static const char *const valueTypeWords[] = {"int",   "body",  "shape", "constraint", "conveyor",
                                             "timer", "float", "bytes", "address",    NULL};

struct cpxValue {
    cpxSlice name;
    ValueType type;
    int64_t integer; ///< Also an object's id, or a timer's handle.
    double number;
    cpxSlice bytes;
    bool isGameOwned; ///< Of a body, shape or constraint.
};

#define ROW cpxValue
static const cpxColumn valueColumns[] = {
    CPX_TEXT("name", name),
    CPX_CHOICE("type", type, valueTypeWords),
    CPX_SIGNED("integer", integer, CPX_ANYTHING),
    CPX_DOUBLES("number", number, CPX_ANYTHING),
    CPX_BYTES("bytes", bytes),
    CPX_UNSIGNED("gameOwned", isGameOwned, CPX_FLAG),
};
static const cpxSchema valueSchema = CPX_SCHEMA("value", 1, valueColumns);
#undef ROW

/// One of `saving`, `loading`, `hashes` and `list` is set.
struct cpxArchive {
    cpxWorld *world;
    cpxSaving *saving;
    cpxLoading *loading;
    cpxValues *values;
    cpxHashes *hashes;
    cpxValueDigests *list;
    bool isOutOfMemory;
    cpxMessage *failure; ///< Of a save or a load, kept from the game's later calls.
};

/// NULL while hashing or listing, which nothing can fail.
static cpxRows *rowsOf(const cpxArchive *archive) {
    if (archive->saving) return &archive->saving->writer.rows;
    return archive->loading ? &archive->loading->reader.rows : NULL;
}

static void run(cpxArchive *archive) {
    cpxWorld *world = archive->world;
    if (!world->archiveFunc) return;
    cpxMessage failure;
    const cpxRows *rows = rowsOf(archive);
    failure.text[0] = '\0';
    archive->failure = &failure;
    cpxWorldEnterCallback(world);
    world->archiveFunc(archive, world->archiveData);
    cpxWorldLeaveCallback(world);
    archive->failure = NULL;
    if (rows && failure.text[0]) cpxRestoreMessage(&failure);
}

/// Fails the save or the load, unless it has failed already.
static void fail(cpxArchive *archive, cpxStatus status, const char *format, ...) CPX_PRINTF(3);

static void fail(cpxArchive *archive, cpxStatus status, const char *format, ...) {
    cpxRows *rows = rowsOf(archive);
    if (!rows || rows->status != CPX_OK) return;
    cpxMessage reason;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    cpxRowsFail(rows, status, NULL, "%s", reason.text);
    cpxSaveMessage(archive->failure);
}

void cpxArchiveFail(cpxArchive *archive, const char *message) {
    if (CPX_REFUSE_NULL(archive)) return;
    fail(archive, CPX_ERROR_FORMAT, "%s", message ? message : "the archive function refused it");
}

static void noteBlock(void *hasMemory, const uint8_t *start, size_t size) {
    (void)start, (void)size;
    *(bool *)hasMemory = true;
}

void cpxSaveValues(cpxWorld *world, cpxSaving *saving) {
    bool hasMemory = false;
    if (!world->archiveFunc) cpxWorldEachRewoundBlock(world, noteBlock, &hasMemory);
    if (hasMemory)
        cpxRowsFail(&saving->writer.rows, CPX_ERROR_UNSUPPORTED, NULL,
                    "it rewinds game memory, which a save cannot copy; describe that in a function "
                    "given to cpxWorldSetArchiveFunc");
    cpxBeginTable(&saving->writer, &valueSchema);
    run(&(cpxArchive){world, .saving = saving});
    cpxEndTable(&saving->writer);
    cpxSortMemory(saving);
}

/// An object in no space has no id, and counts in a hash only as being there.
enum { LOOSE_OBJECT = 1 };

static cpxValueDigest digestOf(const cpxValue *value) {
    return (cpxValueDigest){cpxChecksum(value->name),
                            cpxChecksum(value->bytes),
                            value->type,
                            value->bytes.size,
                            value->integer,
                            value->number};
}

void cpxHashValue(cpxHashes *hashes, const cpxValueDigest *value) {
    uint64_t hash = cpxMix(cpxMix(hashes->whole, value->name), value->type);
    hash = cpxMix(cpxMix(hash, (uint64_t)value->integer), value->bytes);
    // Processors differ in the bits of a NaN.
    hash = isnan(value->number) ? ~hash : cpxMixFloat(hash, value->number);
    hashes->whole = hash ? hash : 1;
    hashes->layout = cpxMix(cpxMix(cpxMix(hashes->layout, value->name), value->type), value->size);
}

void cpxHashValues(cpxWorld *world, cpxHashes *hashes) {
    run(&(cpxArchive){world, .hashes = hashes});
}

cpxStatus cpxListValues(cpxWorld *world, cpxValueDigests *list, const char *caller) {
    cpxArchive archive = {world, .list = list};
    list->count = 0;
    run(&archive);
    return archive.isOutOfMemory ? cpxFailMemory(caller) : CPX_OK;
}

cpxStatus cpxListSavedValues(cpxSlice save, cpxValueDigests *list, const char *caller) {
    enum { FIRST_LOOSE_SERIES = 7 };
    cpxReader *reader = cpxAllocate(1, sizeof *reader);
    if (!reader) return cpxFailMemory(caller);
    reader->rows = (cpxRows){cpxIndexSave(&reader->index, save, caller), caller, true, NULL};
    list->count = 0;
    cpxBeginReading(reader, &valueSchema);
    for (cpxValue value; cpxTakeRow(reader, &value);) {
        if (value.type >= BODY && value.type <= CONSTRAINT &&
            value.integer % CPX_ID_SERIES >= FIRST_LOOSE_SERIES)
            value.integer = LOOSE_OBJECT;
        if (!CPX_PUSH(*list, digestOf(&value))) cpxRowsOutOfMemory(&reader->rows);
    }
    const cpxStatus status = reader->rows.status;
    cpxReaderFree(reader);
    cpxFree(reader);
    return status;
}

void cpxReadValues(cpxValues *values, cpxLoading *loading) {
    cpxBeginReading(&loading->reader, &valueSchema);
    for (cpxValue value; cpxTakeRow(&loading->reader, &value);) {
        const cpxKeyed keyed = {cpxChecksum(value.name), {.index = {(uint32_t)values->all.count}}};
        if (!CPX_PUSH(values->all, value) || !cpxKeyedPush(&values->byName, keyed) ||
            !CPX_PUSH(loading->memory, (cpxMemoryName){.isMemory = value.type == ADDRESS}))
            cpxRowsOutOfMemory(&loading->reader.rows);
    }
    cpxSort(values->byName.items, values->byName.count);
}

void cpxCheckValues(const cpxValues *values, cpxLoading *loading) {
    for (size_t i = 0; i < values->all.count; i++) {
        const cpxValue *value = &values->all.items[i];
        if (value->type >= BODY && value->type <= CONVEYOR && value->integer &&
            !cpxFindLoadedObject(loading, (uint64_t)value->integer, (cpxObjectKind)value->type))
            cpxRefuseRow(&loading->reader.rows, NULL, "the value \"%s\" is a %s that is missing",
                         cpxPhraseName(value->name).text, valueTypeWords[value->type]);
    }
}

void cpxLoadValues(cpxWorld *world, cpxValues *values, cpxLoading *loading) {
    run(&(cpxArchive){world, .loading = loading, .values = values});
    cpxFinishSpace(loading);
    for (size_t i = 0; i < values->all.count && !loading->isLenient; i++) {
        const cpxMemoryName *memory = &loading->memory.items[i];
        if ((memory->isNamed && !memory->start) || !cpxHasNullInto(loading, i)) continue;
        cpxRowsFail(&loading->reader.rows, CPX_ERROR_STATE, NULL,
                    "the address \"%s\" %s; give all of it to cpxArchiveAddress when loading too, "
                    "or give NULL to make what pointed there NULL",
                    cpxPhraseName(values->all.items[i].name).text,
                    memory->isNamed ? "is of less memory than it was" : "was not named again");
    }
}

bool cpxHasGameData(const cpxValues *values) {
    for (size_t i = 0; i < values->all.count; i++) {
        if (values->all.items[i].type != ADDRESS) return true;
    }
    return false;
}

void cpxValuesFree(cpxValues *values) {
    cpxFree(values->all.items);
    cpxFree(values->byName.items);
}

/// The next value of that name that has not been asked for, or NULL.
static const cpxValue *nextNamed(cpxValues *values, cpxSlice name) {
    const uint64_t key = cpxChecksum(name);
    cpxKeyed *sorted = values->byName.items;
    size_t first;
    CPX_BISECT(first, values->byName.count, sorted[first].key < key);
    if (first == values->byName.count) return NULL;
    const size_t next = first + sorted[first].as.index[1];
    if (next == values->byName.count || sorted[first].key != key || sorted[next].key != key)
        return NULL;
    const cpxValue *value = &values->all.items[sorted[next].as.index[0]];
    sorted[first].as.index[1]++;
    return cpxSlicesAreEqual(value->name, name) ? value : NULL;
}

/// False, with the message set, if the call cannot go on. That fails a save or a load.
static bool mayGoOn(cpxArchive *archive, const char *name, const char *fault, const char *caller) {
    if (cpxRefuseNull(archive, "archive", caller)) return false;
    if (!name || !*name || strlen(name) > CPX_MOST_NAME)
        fault = "the name is NULL, empty or over 255 bytes; pass a short one";
    if (!fault) return true;
    if (rowsOf(archive)) {
        fail(archive, CPX_ERROR_ARGUMENT, "in %s for \"%.80s\", %s", caller, name ? name : "",
             fault);
    } else {
        cpxFail(CPX_ERROR_ARGUMENT, caller, "%s", fault);
    }
    return false;
}

/// Returns what was stored, if it is loading and there is any.
static const cpxValue *exchange(cpxArchive *archive, const char *name, cpxValue value) {
    value.name = cpxSliceOfText(name);
    if (archive->saving) {
        cpxPutRow(&archive->saving->writer, &value);
        return NULL;
    }
    if (!archive->loading) {
        const cpxValueDigest digest = digestOf(&value);
        if (archive->hashes) {
            cpxHashValue(archive->hashes, &digest);
        } else if (!CPX_PUSH(*archive->list, digest)) {
            archive->isOutOfMemory = true;
        }
        return NULL;
    }
    const cpxValue *stored = nextNamed(archive->values, value.name);
    if (!stored || stored->type == value.type) return stored;
    // A number that has become a float loses nothing.
    if (stored->type == INTEGER && value.type == FLOAT && fabs((double)stored->integer) < 0x1p53)
        return stored;
    fail(archive, CPX_ERROR_STATE,
         "the value \"%s\" was saved as %s and is asked for as %s; give the new one another name",
         cpxPhraseName(value.name).text, valueTypeWords[stored->type], valueTypeWords[value.type]);
    return NULL;
}

cpBool cpxArchiveIsLoading(const cpxArchive *archive) {
    return !CPX_REFUSE_NULL(archive) && archive->loading;
}

int64_t cpxArchiveInt(cpxArchive *archive, const char *name, int64_t value) {
    if (!mayGoOn(archive, name, NULL, __func__)) return value;
    const cpxValue *stored = exchange(archive, name, (cpxValue){.type = INTEGER, .integer = value});
    return stored ? stored->integer : value;
}

double cpxArchiveFloat(cpxArchive *archive, const char *name, double value) {
    if (!mayGoOn(archive, name, NULL, __func__)) return value;
    const cpxValue *stored = exchange(archive, name, (cpxValue){.type = FLOAT, .number = value});
    if (!stored) return value;
    return stored->type == INTEGER ? (double)stored->integer : stored->number;
}

cpxTimer cpxArchiveTimer(cpxArchive *archive, const char *name, cpxTimer timer) {
    if (!mayGoOn(archive, name, NULL, __func__)) return timer;
    const cpxValue *stored =
        exchange(archive, name, (cpxValue){.type = TIMER, .integer = (int64_t)timer.id});
    return stored ? (cpxTimer){(uint64_t)stored->integer} : timer;
}

/// Where pointers are 64 bits wide and lie high, one of the game's can be told from a number by
/// being close to its code, its heap or the bytes themselves. Two small ints side by side may be
/// too, so a word with a small lower half does not count.
static bool isNearGameMemory(const cpxWorld *world, uint64_t word, const void *bytes) {
    enum { REACH = 64 << 20, SMALL = 1 << 24 };
    const uint64_t landmarks[] = {(uintptr_t)world->archiveFunc, (uintptr_t)world,
                                  (uintptr_t)bytes};
    if (word <= UINT32_MAX || (uint32_t)(word + SMALL) < 2 * SMALL) return false;
    for (size_t i = 0; i < sizeof landmarks / sizeof *landmarks; i++) {
        if (word - landmarks[i] + REACH < 2 * REACH) return true;
    }
    return false;
}

/// The offset of the first pointer in the bytes, or `size`. An address under 2^32 may well be a
/// number, and among many some would be, so it counts only as that of an object, in a small struct.
static size_t findPointer(const cpxSaving *saving, const uint8_t *bytes, size_t size) {
    enum { SMALL_STRUCT = 1024 };
    const cpxWorld *world = saving->world;
    for (size_t at = (size_t)(0 - (uintptr_t)bytes) % _Alignof(void *); at + sizeof(void *) <= size;
         at += _Alignof(void *)) {
        const void *pointer;
        memcpy(&pointer, bytes + at, sizeof pointer);
        const uint64_t word = (uintptr_t)pointer;
        const bool isHigh = word > UINT32_MAX;
        if (word < CPX_LEAST_ADDRESS || (!isHigh && size > SMALL_STRUCT)) continue;
        if (pointer == world || pointer == world->space ||
            cpxTrackerFind(world->tracker, pointer) || cpxMapGet(&saving->mentioned, word) ||
            isNearGameMemory(world, word, bytes) ||
            (isHigh && cpxWorldRewindsAddress(world, pointer)))
            return at;
    }
    return size;
}

void cpxArchiveBytes(cpxArchive *archive, const char *name, void *bytes, size_t size) {
    const char *fault = size && !bytes ? "bytes is NULL; pass the memory, or a size of 0" : NULL;
    if (size > CPX_MOST_FILE_BYTES) fault = "the size is over 1 GiB; pass the memory's own";
    if (!mayGoOn(archive, name, fault, __func__)) return;
    const size_t pointerAt = archive->saving ? findPointer(archive->saving, bytes, size) : size;
    if (pointerAt < size)
        fail(archive, CPX_ERROR_UNSUPPORTED,
             "the bytes \"%.80s\" hold a pointer at offset %zu, which would be stale once loaded; "
             "describe the members one by one, with cpxArchiveBody and the like",
             name, pointerAt);
    const cpxValue *stored =
        exchange(archive, name, (cpxValue){.type = BYTES, .bytes = {bytes, size}});
    if (stored && stored->bytes.size != size) {
        fail(
            archive, CPX_ERROR_STATE,
            "the value \"%s\" was saved with %zu bytes and now has %zu; ask for the old size under "
            "the old name, and give the new layout another",
            cpxPhraseName(stored->name).text, stored->bytes.size, size);
    } else if (stored && size) {
        memcpy(bytes, stored->bytes.bytes, size);
    }
}

void cpxArchiveAddress(cpxArchive *archive, const char *name, const void *memory, size_t size) {
    if (!mayGoOn(archive, name, NULL, __func__)) return;
    if (archive->saving)
        cpxNameMemory(archive->saving, memory, size, archive->saving->writer.rowCount);
    const cpxValue *stored = exchange(archive, name, (cpxValue){.type = ADDRESS});
    if (stored)
        cpxPointIntoMemory(archive->loading, (size_t)(stored - archive->values->all.items), memory,
                           size);
}

static uint64_t idToHash(cpxWorld *world, cpxObject object, const void *address) {
    if (object.kind != CPX_OBJECT_CONVEYOR && cpxObjectSpace(object.kind, address) != world->space)
        return LOOSE_OBJECT;
    return cpxWorldGetObjectId(world, object);
}

/// It does not read the object, which may have been freed.
static bool isInPlay(cpxWorld *world, cpxObjectKind kind, const void *address) {
    if (!address) return false;
    if (kind != CPX_OBJECT_CONVEYOR) {
        // The archive function may just have added it through Chipmunk.
        if (!cpSpaceIsLocked(world->space)) cpxTrackerScan(world->tracker);
        const cpxTracked *tracked = cpxTrackerFind(world->tracker, address);
        return tracked && tracked->kind == kind && tracked->entry.place == CPX_PLACE_IN_PLAY &&
               !tracked->isMissing;
    }
    for (size_t i = cpxBeltsListInPlay(world->belts); i-- > 0;) {
        const cpxConveyor *belt = cpxBeltListAt(world->belts, CPX_BELTS_IN_PLAY, i);
        if (belt == address) return cpxBeltIsInPlay(belt);
    }
    return false;
}

static bool isGameOwned(const cpxWorld *world, cpxObjectKind kind, const void *address) {
    if (!address || kind == CPX_OBJECT_CONVEYOR) return false;
    const cpxTracked *tracked = cpxTrackerFind(world->tracker, address);
    return !tracked || !(tracked->isGiven || tracked->isPart);
}

/// A game frees what it gets in place of an object of its own as it would have freed that one.
static void setOwner(const cpxWorld *world, const cpxLoadedObject *loaded, bool isGames) {
    if (loaded->kind == CPX_OBJECT_CONVEYOR || !loaded->entry || loaded->isKept) return;
    cpxTracked *tracked = (cpxTracked *)loaded->entry;
    tracked->isGiven = !isGames;
    // A body that only joints use is never RELEASED, so neither is its copy.
    if (isGames && loaded->kind == CPX_OBJECT_BODY && loaded->isLoose && !loaded->isHashedWhenOut &&
        cpxTrackerHearsCalls(world->tracker))
        tracked->wasAdded = false;
}

static void *exchangeObject(cpxArchive *archive, const char *name, cpxObject object, void *address,
                            const char *caller) {
    if (!mayGoOn(archive, name, NULL, caller)) return address;
    uint64_t id = 0;
    if (address && !archive->loading) {
        id = archive->saving ? cpxMentionObject(archive->saving, object.kind, address)
                             : idToHash(archive->world, object, address);
    }
    if (address && archive->saving && !id)
        mayGoOn(archive, name, "the object is destroyed, or another world's; pass NULL", caller);
    const bool isGames = archive->saving && isGameOwned(archive->world, object.kind, address);
    const cpxValue *stored = exchange(
        archive, name,
        (cpxValue){.type = (ValueType)object.kind, .integer = (int64_t)id, .isGameOwned = isGames});
    if (!stored)
        return !archive->loading || isInPlay(archive->world, object.kind, address) ? address : NULL;
    if (!stored->integer) return NULL;
    const cpxLoadedObject *loaded =
        cpxFindLoadedObject(archive->loading, (uint64_t)stored->integer, object.kind);
    setOwner(archive->world, loaded, stored->isGameOwned);
    return loaded->object;
}

cpBody *cpxArchiveBody(cpxArchive *archive, const char *name, cpBody *body) {
    return exchangeObject(archive, name, (cpxObject){CPX_OBJECT_BODY, .body = body}, body,
                          __func__);
}

cpShape *cpxArchiveShape(cpxArchive *archive, const char *name, cpShape *shape) {
    return exchangeObject(archive, name, (cpxObject){CPX_OBJECT_SHAPE, .shape = shape}, shape,
                          __func__);
}

cpConstraint *cpxArchiveConstraint(cpxArchive *archive, const char *name,
                                   cpConstraint *constraint) {
    return exchangeObject(archive, name,
                          (cpxObject){CPX_OBJECT_CONSTRAINT, .constraint = constraint}, constraint,
                          __func__);
}

cpxConveyor *cpxArchiveConveyor(cpxArchive *archive, const char *name, cpxConveyor *conveyor) {
    return exchangeObject(archive, name, (cpxObject){CPX_OBJECT_CONVEYOR, .conveyor = conveyor},
                          conveyor, __func__);
}
