// Handlers, step functions and the time scale. Each is an option with a set-up value, which does
// not rewind. One ledger entry lists the options that play has changed, and is mostly empty.
#include "setup.h"

#include "internal.h"

typedef struct Value {
    uint64_t words[2];
} Value;

typedef struct Handler Handler;

typedef struct Option {
    void *live;
    size_t size;
    cpxOptionKind kind;
    Handler *shows; ///< For an option that says whether this handler exists.
    Value setUp;
    uint32_t version; ///< Rises with each set-up, which so overrides the changes in kept frames.
} Option;

typedef struct Change {
    uint32_t option, version;
    Value value;
} Change;

/// Chipmunk cannot take a handler away, and contacts in kept frames point to it. So one that play
/// made is hidden in the frames before that: it gets collision types that no shape has.
struct Handler {
    cpCollisionHandler *live;
    cpCollisionHandler seen; ///< At the last scan, with its true types.
    size_t firstOption;      ///< Its fields, and then `exists`.
    bool exists;
    uint32_t slot; ///< In the set of those that exist.
};

#define FIELD(name) \
    { offsetof(cpCollisionHandler, name), sizeof(((cpCollisionHandler *)NULL)->name) }

static const struct {
    size_t offset, size;
} setupFields[] = {FIELD(beginFunc), FIELD(preSolveFunc), FIELD(postSolveFunc), FIELD(separateFunc),
                   FIELD(userData)};

enum { FIELD_COUNT = sizeof setupFields / sizeof *setupFields };

struct cpxSetup {
    cpxEntry entry;
    cpxTracker *tracker;
    CPX_ARRAY(Option) options;
    CPX_ARRAY(Change) changes; ///< At most one for each option, and there is room for that many.
    CPX_ARRAY(Handler *) handlers, existing; ///< The space's default handler is the first.
    cpxMap byAddress;
    bool usesWildcards;
};

static Value valueAt(const void *live, size_t size) {
    Value value = {{0, 0}};
    memcpy(&value, live, size);
    return value;
}

static bool isInForce(const cpxSetup *setup, const Change *change) {
    return change->version == setup->options.items[change->option].version;
}

static void note(cpxSetup *setup, size_t index, bool isInStep) {
    Option *option = &setup->options.items[index];
    const Value value = valueAt(option->live, option->size);
    if (!isInStep) {
        option->setUp = value;
        option->version++;
        return;
    }
    Change *changes = setup->changes.items;
    size_t at = 0;
    while (at < setup->changes.count && changes[at].option != index) at++;
    if (at < setup->changes.count) changes[at] = changes[--setup->changes.count];
    if (memcmp(&value, &option->setUp, sizeof value) != 0)
        CPX_APPEND(setup->changes, (Change){(uint32_t)index, option->version, value});
    cpxLedgerMarkDirty(setup->tracker->ledger, &setup->entry);
}

static bool reserveOptions(cpxSetup *setup, size_t more) {
    const size_t count = setup->options.count + more;
    return CPX_RESERVE(setup->options, count) && CPX_RESERVE(setup->changes, count);
}

static void addOption(cpxSetup *setup, void *live, size_t size, cpxOptionKind kind) {
    CPX_ASSERT(size <= sizeof(Value));
    CPX_APPEND(setup->options, (Option){live, size, kind, .setUp = valueAt(live, size)});
}

bool cpxSetupAdd(cpxSetup *setup, void *value, size_t size, cpxOptionKind kind) {
    if (!reserveOptions(setup, 1)) return false;
    addOption(setup, value, size, kind);
    return true;
}

void cpxSetupNote(cpxSetup *setup, const void *value, bool isInStep) {
    size_t index = 0;
    while (setup->options.items[index].live != value) index++;
    note(setup, index, isInStep);
}

// Finding what was done to the handlers.

static bool addHandler(cpxSetup *setup, cpCollisionHandler *live, bool isInStep) {
    const size_t count = setup->handlers.count + 1;
    if (!reserveOptions(setup, FIELD_COUNT + 1) || !CPX_RESERVE(setup->handlers, count) ||
        !CPX_RESERVE(setup->existing, count) || !cpxMapReserve(&setup->byAddress, count))
        return false;
    Handler *handler = cpxAllocate(1, sizeof *handler);
    if (!handler) return false;
    handler->live = live;
    memcpy(&handler->seen, live, sizeof *live);
    handler->firstOption = setup->options.count;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        addOption(setup, (uint8_t *)live + setupFields[i].offset, setupFields[i].size,
                  CPX_OPTION_FUNC);
    addOption(setup, &handler->exists, sizeof handler->exists, CPX_OPTION_FUNC);
    setup->options.items[handler->firstOption + FIELD_COUNT].shows = handler;
    handler->exists = true;
    note(setup, handler->firstOption + FIELD_COUNT, isInStep);
    CPX_APPEND(setup->handlers, handler);
    CPX_ENLIST(setup->existing, handler, slot);
    cpxMapPut(&setup->byAddress, (uintptr_t)live, handler);
    return true;
}

static bool addNewHandlers(cpxSetup *setup, bool isInStep) {
    const cpHashSet *set = setup->tracker->space->collisionHandlers;
    for (unsigned i = 0; i < set->size; i++) {
        for (const cpxBin *bin = set->table[i]; bin; bin = bin->next) {
            if (!cpxMapGet(&setup->byAddress, (uintptr_t)bin->element) &&
                !addHandler(setup, bin->element, isInStep))
                return false;
        }
    }
    return true;
}

/// Chipmunk's first default handler does nothing, and gives way to one that calls the wildcard
/// handlers once there may be any. Without them the two act alike, so the second can be set-up
/// whoever asked for it. The game may have written over it already, so it is asked for again.
static void adoptWildcardDefault(cpxSetup *setup) {
    cpSpace *space = setup->tracker->space;
    Handler *handler = setup->handlers.items[0];
    const cpCollisionHandler games = space->defaultHandler;
    space->usesWildcards = cpFalse;
    memcpy(&handler->seen, cpSpaceAddDefaultCollisionHandler(space), sizeof handler->seen);
    for (size_t i = 0; i < FIELD_COUNT; i++) note(setup, handler->firstOption + i, false);
    memcpy(&space->defaultHandler, &games, sizeof games);
    setup->usesWildcards = true;
}

static void noteEdits(cpxSetup *setup, Handler *handler, bool isInStep) {
    const uint8_t *live = (const uint8_t *)handler->live, *seen = (const uint8_t *)&handler->seen;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (memcmp(live + setupFields[i].offset, seen + setupFields[i].offset,
                   setupFields[i].size) != 0)
            note(setup, handler->firstOption + i, isInStep);
    }
    if (!isInStep) note(setup, handler->firstOption + FIELD_COUNT, false);
    memcpy(&handler->seen, live, sizeof handler->seen);
}

bool cpxSetupScan(cpxSetup *setup, bool isAfterStep) {
    const cpSpace *space = setup->tracker->space;
    if (space->usesWildcards && !setup->usesWildcards) adoptWildcardDefault(setup);
    for (size_t i = 0; i < setup->existing.count; i++) {
        Handler *handler = setup->existing.items[i];
        if (memcmp((const uint8_t *)handler->live, &handler->seen, sizeof handler->seen) != 0)
            noteEdits(setup, handler, isAfterStep);
    }
    return space->collisionHandlers->entries + 1 == setup->handlers.count ||
           addNewHandlers(setup, isAfterStep);
}

// Putting them back.

static void setTypes(cpCollisionHandler *handler, cpCollisionType a, cpCollisionType b) {
    memcpy((uint8_t *)handler + offsetof(cpCollisionHandler, typeA), &a, sizeof a);
    memcpy((uint8_t *)handler + offsetof(cpCollisionHandler, typeB), &b, sizeof b);
}

static void hideOrShow(cpxSetup *setup, Handler *handler) {
    const cpCollisionType a = handler->seen.typeA, b = handler->seen.typeB;
    if (handler->slot && !handler->exists) {
        const cpCollisionType unused = (cpCollisionType)(uintptr_t)handler;
        setTypes(handler->live, unused, unused);
        CPX_DELIST(setup->existing, handler, slot);
    } else if (!handler->slot && handler->exists &&
               !cpxFindHandler(setup->tracker->space, a, b, NULL)) {
        // Otherwise the game has set up another for those types since, and that one holds.
        setTypes(handler->live, a, b);
        CPX_ENLIST(setup->existing, handler, slot);
    }
}

static void putValues(cpxSetup *setup, bool areSetUp) {
    for (size_t i = 0; i < setup->changes.count; i++) {
        const Change *change = &setup->changes.items[i];
        if (!isInForce(setup, change)) continue;
        const Option *option = &setup->options.items[change->option];
        memcpy(option->live, areSetUp ? &option->setUp : &change->value, option->size);
        if (option->shows) hideOrShow(setup, option->shows);
    }
}

static void replaceChanges(cpxSetup *setup, const void *changes, size_t count) {
    CPX_ASSERT(count <= setup->changes.capacity);
    putValues(setup, true);
    setup->changes.count = count;
    if (count) memcpy(setup->changes.items, changes, count * sizeof(Change));
    putValues(setup, false);
    for (size_t i = 0; i < setup->existing.count; i++) {
        Handler *handler = setup->existing.items[i];
        memcpy(&handler->seen, handler->live, sizeof handler->seen);
    }
    memset(setup->tracker->physics.memos, 0, sizeof setup->tracker->physics.memos);
}

bool cpxSetupReset(cpxSetup *setup) {
    if (!cpxSetupScan(setup, false)) return false;
    replaceChanges(setup, NULL, 0);
    cpxLedgerMarkDirty(setup->tracker->ledger, &setup->entry);
    return true;
}

bool cpxSetupHasChangedFuncs(const cpxSetup *setup) {
    for (size_t i = 0; i < setup->changes.count; i++) {
        const Change *change = &setup->changes.items[i];
        if (isInForce(setup, change) &&
            setup->options.items[change->option].kind == CPX_OPTION_FUNC)
            return true;
    }
    return false;
}

static cpxComparison compareSetup(const cpxEntry *entry) {
    const cpxSetup *setup = entry->object;
    const size_t size = setup->changes.count * sizeof(Change);
    const bool isSame =
        size == entry->size && (!size || memcmp(setup->changes.items, entry->image, size) == 0);
    return isSame ? CPX_SAME_UNTIL_MARKED : CPX_CHANGED;
}

static bool captureSetup(const cpxEntry *entry, cpxBytes *images) {
    const cpxSetup *setup = entry->object;
    return !setup->changes.count || cpxBytesAppendPadded(images, setup->changes.items,
                                                         setup->changes.count * sizeof(Change));
}

static bool prepareSetup(const cpxTarget *target) {
    return cpxSetupScan(target->entry->object, false);
}

static void applySetup(const cpxTarget *target) {
    CPX_ASSERT(target->place == CPX_PLACE_IN_PLAY);
    replaceChanges(target->entry->object, target->image, target->size / sizeof(Change));
}

static const cpxEntryClass setupEntry = {CPX_RANK_LAST, compareSetup, captureSetup, prepareSetup,
                                         .apply = applySetup};

bool cpxSetupNew(cpxTracker *tracker, cpxSetup **setup) {
    cpxSetup *made = *setup = cpxAllocate(1, sizeof *made);
    if (!made) return false;
    made->tracker = tracker;
    return addHandler(made, &tracker->space->defaultHandler, false) &&
           cpxLedgerAddPermanent(tracker->ledger, &made->entry, &setupEntry, made);
}

void cpxSetupFree(cpxSetup *setup) {
    if (!setup) return;
    for (size_t i = 0; i < setup->handlers.count; i++) cpxFree(setup->handlers.items[i]);
    cpxFree(setup->handlers.items);
    cpxFree(setup->existing.items);
    cpxFree(setup->options.items);
    cpxFree(setup->changes.items);
    cpxMapFree(&setup->byAddress);
    cpxFree(setup);
}
