// From pointers and functions to references and names.
#include "internal.h"

void cpxRegisterForSave(cpxSaving *saving, cpxObjectKind kind, void *object, uint64_t id) {
    if (!cpxMapReserve(&saving->mentioned, saving->mentions.count + 1) ||
        !CPX_PUSH(saving->mentions, (cpxMention){object, id, kind})) {
        cpxRowsOutOfMemory(&saving->writer.rows);
        return;
    }
    cpxMapPutNumber(&saving->mentioned, (uintptr_t)object, saving->mentions.count);
}

static const cpxMention *findMention(const cpxSaving *saving, const void *object) {
    const size_t number = cpxMapGetNumber(&saving->mentioned, (uintptr_t)object);
    return number ? &saving->mentions.items[number - 1] : NULL;
}

static uint64_t idInPlay(const cpxTracked *tracked) {
    if (!tracked || tracked->entry.place != CPX_PLACE_IN_PLAY) return 0;
    if (tracked->kind != CPX_OBJECT_SHAPE) return tracked->id;
    return cpxShapeId(tracked->entry.object);
}

uint64_t cpxMentionObject(cpxSaving *saving, cpxObjectKind kind, void *object) {
    if (!object) return 0;
    const cpxTracked *tracked = cpxTrackerFind(saving->tracker, object);
    if (tracked && tracked->kind != kind) return 0;
    const uint64_t id = idInPlay(tracked);
    if (id) return id;
    const cpxMention *mention = findMention(saving, object);
    if (mention) return mention->kind == kind ? mention->id : 0;
    const bool isGone = tracked && tracked->isOwned && tracked->entry.place == CPX_PLACE_NONE;
    if (kind > CPX_OBJECT_CONSTRAINT || isGone || cpxObjectSpace(kind, object)) return 0;
    const uint64_t loose = ++saving->looseCounts[kind] * CPX_ID_SERIES + cpxLooseSeries(kind);
    cpxRegisterForSave(saving, kind, object, loose);
    return loose;
}

void cpxNameMemory(cpxSaving *saving, const void *memory, size_t size, size_t row) {
    if (!memory || !size) return;
    const uintptr_t start = (uintptr_t)memory;
    if (start < CPX_LEAST_ADDRESS) {
        cpxRowsFail(&saving->writer.rows, CPX_ERROR_UNSUPPORTED, NULL,
                    "cpxArchiveAddress was given memory below address 65536, and a pointer to that "
                    "would pass for a number; with Emscripten, link with -sGLOBAL_BASE=65536");
        return;
    }
    const uintptr_t last = size - 1 > UINTPTR_MAX - start ? UINTPTR_MAX : start + (size - 1);
    const cpxKeyed keyed = {start, {.index = {(uint32_t)saving->memory.count, 0}}};
    if (!CPX_PUSH(saving->memory, (cpxNamedMemory){start, last, row}) ||
        !cpxKeyedPush(&saving->reaches, keyed))
        cpxRowsOutOfMemory(&saving->writer.rows);
}

// Named memory may nest, as a struct and one of its members do. The outer one then serves.
void cpxSortMemory(cpxSaving *saving) {
    cpxKeyed *reaches = saving->reaches.items;
    const cpxNamedMemory *memory = saving->memory.items;
    cpxSort(reaches, saving->reaches.count);
    for (size_t i = 1; i < saving->reaches.count; i++) {
        if (memory[reaches[i].as.index[0]].last <= memory[reaches[i - 1].as.index[0]].last)
            reaches[i].as = reaches[i - 1].as;
    }
}

static cpxReference referToMemory(const cpxSaving *saving, uintptr_t address) {
    size_t after;
    CPX_BISECT(after, saving->reaches.count, saving->reaches.items[after].key <= address);
    if (!after) return CPX_UNKNOWN_REFERENCE;
    const cpxNamedMemory *memory =
        &saving->memory.items[saving->reaches.items[after - 1].as.index[0]];
    if (address > memory->last) return CPX_UNKNOWN_REFERENCE;
    return (cpxReference){CPX_REFERENCE_MEMORY, memory->row, address - memory->start};
}

cpxReference cpxPeekAtData(cpxSaving *saving, void *data) {
    const cpSpace *space = saving->tracker->space;
    if ((uintptr_t)data < CPX_LEAST_ADDRESS)
        return (cpxReference){CPX_REFERENCE_NUMBER, (uintptr_t)data, 0};
    if (data == cpxSpaceOwner(space)) return (cpxReference){CPX_REFERENCE_WORLD, 0, 0};
    const uint64_t id = idInPlay(cpxTrackerFind(saving->tracker, data));
    const cpxMention *mention = id ? NULL : findMention(saving, data);
    if (id || mention) return (cpxReference){CPX_REFERENCE_OBJECT, id ? id : mention->id, 0};
    if (data == space) return (cpxReference){CPX_REFERENCE_SPACE, 0, 0};
    return referToMemory(saving, (uintptr_t)data);
}

cpxReference cpxReferToData(cpxSaving *saving, void *data) {
    const cpxReference reference = cpxPeekAtData(saving, data);
    if (reference.kind != CPX_REFERENCE_KINDS) return reference;
    const cpxTracked *tracked = cpxTrackerFind(saving->tracker, data);
    if (!tracked || tracked->entry.place != CPX_PLACE_REMOVED) return reference;
    const uint64_t id = cpxMentionObject(saving, (cpxObjectKind)tracked->kind, data);
    return id ? (cpxReference){CPX_REFERENCE_OBJECT, id, 0} : reference;
}

cpxReference cpxReferToLabel(cpxSaving *saving, uintptr_t label) {
    if (label < CPX_LEAST_ADDRESS) return (cpxReference){CPX_REFERENCE_NUMBER, label, 0};
    if (label == UINTPTR_MAX) return (cpxReference){CPX_REFERENCE_WILDCARD, 0, 0};
    const cpxReference reference =
        cpxReferToData(saving, (void *)label); // NOLINT(performance-no-int-to-ptr)
    const bool isNumber = reference.kind == CPX_REFERENCE_KINDS && label == (uint32_t)label;
    return isNumber ? (cpxReference){CPX_REFERENCE_NUMBER, label, 0} : reference;
}

cpxSlice cpxNameOfFunc(cpxSaving *saving, const void *row, cpxAnyFunc func, cpxFuncRole role) {
    if (!func) return (cpxSlice){NULL, 0};
    cpxNamedFunc *named = cpxFindFunc(saving->funcs, func);
    if (!named) return CPX_UNKNOWN_FUNC;
    cpxCheckRole(&saving->writer.rows, row, named, role);
    return cpxSliceOfText(named->name);
}

/// 0 if the save does not have it, or a load finds it in another way, as it does a belt's parts.
static uint64_t savedIdOf(const cpxSaving *saving, cpxEntry *entry) {
    const cpxTracked *tracked = cpxAsTracked(entry);
    if (tracked) {
        if (tracked->isPart) return 0;
        const uint64_t id = idInPlay(tracked);
        const cpxMention *mention = id ? NULL : findMention(saving, entry->object);
        return mention ? mention->id : id;
    }
    if (!entry || entry->place != CPX_PLACE_IN_PLAY || !entry->klass->describe) return 0;
    const cpxObject object = entry->klass->describe(entry);
    return object.kind ? cpxWorldGetObjectId(saving->world, object) : 0;
}

bool cpxNoteSave(const cpxSaving *saving, uint64_t checksum) {
    if (!cpxBeginNotingSave(saving->world, checksum)) return false;
    const cpxEntries *entries = &saving->world->ledger.entries;
    for (size_t i = 0; i < entries->count; i++) {
        const uint64_t id = savedIdOf(saving, entries->items[i]);
        if (id) cpxNoteSavedEntry(saving->world, entries->items[i], id);
    }
    return true;
}

void cpxSavingFree(cpxSaving *saving) {
    cpxMapFree(&saving->mentioned);
    void *const arrays[] = {saving->mentions.items, saving->memory.items, saving->reaches.items,
                            saving->sorted.items,   saving->floats.items, saving->numbers.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) cpxFree(arrays[i]);
}

// Numbering the objects that are in no space. Equal worlds must give equal bytes, and the ledger's
// order depends on the history. So they go by the order in which the save mentions them, and those
// that it does not, by their contents.

static uint64_t mixFloats(uint64_t hash, cpxFields fields, const void *object) {
    for (size_t i = 0; i < fields.count; i++) {
        const cpxField field = fields.items[i];
        const cpFloat *floats = (const void *)((const uint8_t *)object + field.offset);
        for (size_t k = 0; field.type == CPX_FIELD_FLOATS && k < field.size / sizeof *floats; k++)
            hash = cpxMixFloat(hash, floats[k]);
    }
    return hash;
}

static uint64_t mixData(cpxSaving *saving, uint64_t hash, void *data) {
    const cpxReference reference = cpxPeekAtData(saving, data);
    return cpxMix(cpxMix(cpxMix(hash, reference.kind), reference.number), reference.offset);
}

static uint64_t mixBody(cpxSaving *saving, uint64_t hash, cpBody *body) {
    if (!body) return hash;
    hash = mixFloats(mixData(saving, hash, body), CPX_FIELDS(cpxBodyProperties), body);
    hash = mixFloats(hash, CPX_FIELDS(cpxBodyVelocity), body);
    return mixData(saving, mixFloats(hash, CPX_FIELDS(cpxBodyMotion), body), body->userData);
}

static uint64_t contentsOf(cpxSaving *saving, const cpxTracked *tracked) {
    if (tracked->kind == CPX_OBJECT_BODY) return mixBody(saving, 0, tracked->entry.object);
    if (tracked->kind == CPX_OBJECT_SHAPE) {
        const cpShape *shape = tracked->entry.object;
        uint64_t hash = mixFloats(shape->klass->type, CPX_FIELDS(cpxShapeSurface), shape);
        hash = cpxMixFilter(mixFloats(hash, CPX_FIELDS(cpxShapeSubstance), shape), shape->filter);
        hash = cpxMixLabel(cpxMix(hash, shape->sensor), (uintptr_t)shape->type);
        return mixBody(saving, mixData(saving, hash, shape->userData), shape->body);
    }
    const cpConstraint *joint = tracked->entry.object;
    const cpxJointKind *kind = tracked->as.joint.kind;
    uint64_t hash = mixFloats(0, CPX_FIELDS(cpxJointSettings), joint);
    if (kind) hash = mixFloats(cpxMix(hash, cpxJointKindNumber(kind)), kind->settings, joint);
    return mixBody(saving, mixBody(saving, mixData(saving, hash, joint->userData), joint->a),
                   joint->b);
}

/// Mentions what the loose objects from `first` on refer to, and so on. Returns how many there are.
static size_t mentionTheirs(cpxSaving *saving, size_t first) {
    for (size_t i = first; i < saving->mentions.count; i++) {
        const cpxMention mention = saving->mentions.items[i];
        if (mention.kind > CPX_OBJECT_CONSTRAINT) continue;
        cpxReferToData(saving, cpxDescribeObject(mention.kind, mention.object).userData);
        if (mention.kind == CPX_OBJECT_SHAPE) {
            const cpShape *shape = mention.object;
            cpxMentionObject(saving, CPX_OBJECT_BODY, shape->body);
            cpxReferToLabel(saving, (uintptr_t)shape->type);
            cpxReferToLabel(saving, (uintptr_t)shape->filter.group);
        } else if (mention.kind == CPX_OBJECT_CONSTRAINT) {
            const cpConstraint *joint = mention.object;
            cpxMentionObject(saving, CPX_OBJECT_BODY, joint->a);
            cpxMentionObject(saving, CPX_OBJECT_BODY, joint->b);
        }
    }
    return saving->mentions.count;
}

/// Whether a removed object is saved even if nothing refers to it.
static bool isPooled(const cpxTracked *tracked) {
    const bool isWorlds =
        tracked->isOwned && (!tracked->returnsToGame || cpxWorldOf(tracked)->isDropin);
    return tracked->isHashedWhenOut || (isWorlds && tracked->wasAdded && !cpxIsFreedBody(tracked));
}

static void mentionRemoved(cpxSaving *saving, cpxObjectKind kind) {
    const cpxEntries *entries = &saving->tracker->ledger->entries;
    cpxKeyedArray *sorted = &saving->sorted;
    sorted->count = 0;
    for (size_t i = 0; i < entries->count; i++) {
        cpxEntry *entry = entries->items[i];
        const cpxTracked *tracked =
            entry && entry->place == CPX_PLACE_REMOVED ? cpxAsTracked(entry) : NULL;
        if (!tracked || tracked->kind != kind || !isPooled(tracked)) continue;
        if (!cpxKeyedPush(sorted, (cpxKeyed){contentsOf(saving, tracked), {entry->object}}))
            cpxRowsOutOfMemory(&saving->writer.rows);
    }
    cpxSort(sorted->items, sorted->count);
    for (size_t i = 0, followed = saving->mentions.count; i < sorted->count; i++) {
        cpxMentionObject(saving, kind, sorted->items[i].as.item);
        followed = mentionTheirs(saving, followed);
    }
}

// Attachments go first, since they tell apart bodies that are otherwise alike.
void cpxMentionTheRest(cpxSaving *saving) {
    mentionTheirs(saving, 0);
    mentionRemoved(saving, CPX_OBJECT_CONSTRAINT);
    mentionRemoved(saving, CPX_OBJECT_SHAPE);
    mentionRemoved(saving, CPX_OBJECT_BODY);
}
