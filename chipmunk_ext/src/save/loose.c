// Numbering the objects that are in no space. Equal worlds must give equal bytes, and the ledger's
// order depends on the history. So they go by the order in which the save mentions them, and those
// that it does not, by their contents.
#include "internal.h"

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

static void mentionRemoved(cpxSaving *saving, cpxObjectKind kind) {
    const cpxEntries *entries = &saving->tracker->ledger->entries;
    cpxKeyedArray *sorted = &saving->sorted;
    sorted->count = 0;
    for (size_t i = 0; i < entries->count; i++) {
        cpxEntry *entry = entries->items[i];
        const cpxTracked *tracked =
            entry && entry->place == CPX_PLACE_REMOVED ? cpxAsTracked(entry) : NULL;
        if (!tracked || tracked->kind != kind || !tracked->isOwned || !tracked->wasAdded) continue;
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
