// A body's ledger entry. The image has as much of it as the frames do not, and a sleeper's ends
// with the pairs that sleep with it.
#include "internal.h"

/// Each mode's image has what the one before has, and more.
typedef enum Mode {
    MODE_LINKS, ///< A rogue that is in another space, and only has joints in this one.
    MODE_PART,  ///< Its properties too. The belt derives its motion.
    MODE_STATIC_PART,
    MODE_DYNAMIC,   ///< Its motion is in the frames.
    MODE_KINEMATIC, ///< Its velocity too, which compact frames must have exactly.
    MODE_STILL      ///< All of it: static, asleep, removed, or a rogue.
} Mode;

typedef struct BodyHead {
    uint64_t id;
    uint16_t mode;
    uint8_t isRogue, isHashedWhenOut;
    uint32_t pairCount;
} BodyHead;

static inline Mode modeOf(const cpxTracked *tracked) {
    const cpBody *body = tracked->entry.object;
    if (tracked->isRogue && body->space && !tracked->as.body.shapeCount) return MODE_LINKS;
    if (tracked->isPart) return cpxIsStatic(body) ? MODE_STATIC_PART : MODE_PART;
    if (cpxIsResting(body) || tracked->entry.place != CPX_PLACE_IN_PLAY) return MODE_STILL;
    return cpxIsDynamic(body) ? MODE_DYNAMIC : MODE_KINEMATIC;
}

static size_t fieldsSize(Mode mode) {
    return sizeof(BodyHead) + cpxFieldsSize(CPX_FIELDS(cpxBodyLinks)) +
           (mode >= MODE_PART ? cpxFieldsSize(CPX_FIELDS(cpxBodyProperties)) : 0) +
           (mode >= MODE_KINEMATIC ? cpxFieldsSize(CPX_FIELDS(cpxBodyVelocity)) : 0) +
           (mode >= MODE_STILL ? cpxFieldsSize(CPX_FIELDS(cpxBodyMotion)) : 0);
}

static size_t pairSize(void) {
    return cpxPadded(cpxFieldsSize(CPX_FIELDS(cpxPairFields)) +
                     CP_MAX_CONTACTS_PER_ARBITER * (cpxFieldsSize(CPX_FIELDS(cpxContactImpulse)) +
                                                    cpxFieldsSize(CPX_FIELDS(cpxContactPlace))));
}

static const uint8_t *pairImage(const void *image, size_t index) {
    return (const uint8_t *)image + cpxPadded(fieldsSize(MODE_STILL)) + index * pairSize();
}

size_t cpxBodyImageSize(const cpBody *body) {
    return cpxPadded(fieldsSize(cpxIsResting(body)   ? MODE_STILL
                                : cpxIsDynamic(body) ? MODE_DYNAMIC
                                                     : MODE_KINEMATIC));
}

cpxPose cpxImagePose(const void *image) {
    cpBody body;
    cpxLoadFields(CPX_FIELDS(cpxBodyMotion), &body,
                  (const uint8_t *)image + fieldsSize(MODE_KINEMATIC));
    return cpxPoseOf(&body);
}

/// The first pair of the body's list, from `arbiter` on, that sleeps with it.
static cpArbiter *sleepingFrom(cpArbiter *arbiter, cpBody *body) {
    if (!body->sleeping.root) return NULL;
    while (arbiter && !cpxSleepsWith(arbiter, body)) arbiter = cpArbiterNext(arbiter, body);
    return arbiter;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define FOR_EACH_SLEEPING(body, arbiter)                                          \
    for (cpArbiter *arbiter = sleepingFrom((body)->arbiterList, body); (arbiter); \
         (arbiter) = sleepingFrom(cpArbiterNext(arbiter, body), body))
// NOLINTEND(bugprone-macro-parentheses)

static inline BodyHead headOf(const cpxTracked *tracked) {
    cpBody *body = tracked->entry.object;
    BodyHead head = {tracked->id, (uint16_t)modeOf(tracked), tracked->isRogue,
                     tracked->isHashedWhenOut, 0};
    if (head.mode == MODE_STILL) {
        FOR_EACH_SLEEPING(body, arbiter) head.pairCount++;
    }
    return head;
}

static void savePair(cpArbiter *arbiter, uint8_t *out) {
    out = cpxSaveFields(CPX_FIELDS(cpxPairFields), cpxPairOf(arbiter), out);
    for (int i = 0; i < arbiter->count; i++) {
        out = cpxSaveFields(CPX_FIELDS(cpxContactImpulse), &arbiter->contacts[i], out);
        out = cpxSaveFields(CPX_FIELDS(cpxContactPlace), &arbiter->contacts[i], out);
    }
}

static bool captureBody(const cpxEntry *entry, cpxBytes *images) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    cpBody *body = entry->object;
    const BodyHead head = headOf(tracked);
    const size_t fields = cpxPadded(fieldsSize((Mode)head.mode)),
                 size = fields + head.pairCount * pairSize();
    uint8_t *start = cpxBytesRoom(images, size), *out = start;
    if (!start) return false;
    images->count += size;
    memset(start, 0, size);
    const cpBody links = {.constraintList =
                              cpxOwnJointFrom(tracked->tracker->space, body->constraintList, body)};
    CPX_PUT(out, head);
    out = cpxSaveFields(CPX_FIELDS(cpxBodyLinks), &links, out);
    if (head.mode >= MODE_PART) out = cpxSaveFields(CPX_FIELDS(cpxBodyProperties), body, out);
    if (head.mode >= MODE_KINEMATIC) out = cpxSaveFields(CPX_FIELDS(cpxBodyVelocity), body, out);
    if (head.mode >= MODE_STILL) cpxSaveFields(CPX_FIELDS(cpxBodyMotion), body, out);
    if (!head.pairCount) return true;
    out = start + fields;
    FOR_EACH_SLEEPING(body, arbiter) {
        savePair(arbiter, out);
        out += pairSize();
    }
    return true;
}

static bool pairsDiffer(cpBody *body, const void *image) {
    size_t index = 0;
    FOR_EACH_SLEEPING(body, arbiter) {
        uint8_t now[sizeof(cpxPair)] = {0};
        savePair(arbiter, now);
        if (memcmp(now, pairImage(image, index++), pairSize()) != 0) return true;
    }
    return false;
}

static cpxComparison compareInAnyMode(const cpxTracked *tracked) {
    const cpxEntry *entry = &tracked->entry;
    cpBody *body = entry->object;
    const BodyHead head = headOf(tracked), *old = entry->image;
    if (cpxDiffer(&head, old, sizeof head)) return CPX_CHANGED;
    const uint8_t *image = (const uint8_t *)(old + 1);
    uint64_t difference = cpxFieldsDiffer(CPX_FIELDS(cpxBodyLinks), body, &image);
    if (head.mode >= MODE_PART)
        difference |= cpxFieldsDiffer(CPX_FIELDS(cpxBodyProperties), body, &image);
    if (head.mode >= MODE_KINEMATIC)
        difference |= cpxFieldsDiffer(CPX_FIELDS(cpxBodyVelocity), body, &image);
    if (difference) return CPX_CHANGED;
    if (head.mode < MODE_STILL && head.mode != MODE_STATIC_PART) return CPX_SAME_FOR_NOW;
    if (head.mode == MODE_STILL &&
        (cpxFieldsDiffer(CPX_FIELDS(cpxBodyMotion), body, &image) || pairsDiffer(body, old)))
        return CPX_CHANGED;
    const bool isAsleep = body->sleeping.root && !cpxIsIn(tracked, CPX_SET_EXPECTED);
    const bool isSealed = tracked->isSealed && cpxIsStatic(body) && tracked->as.body.shapeCount;
    return isAsleep || isSealed ? CPX_SAME_UNTIL_MARKED : CPX_SAME_FOR_NOW;
}

/// Every awake body comes here in every frame, so the commonest mode has a short way.
static cpxComparison compareBody(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const BodyHead *old = entry->image;
    if (old->mode != MODE_DYNAMIC || modeOf(tracked) != MODE_DYNAMIC)
        return compareInAnyMode(tracked);
    const uint8_t *image = (const uint8_t *)(old + 1);
    cpxDifference difference = {.words = (old->id ^ tracked->id) |
                                         (old->isHashedWhenOut != tracked->isHashedWhenOut)};
    cpxCompareFields(&difference, CPX_FIELDS(cpxBodyLinks), entry->object, &image);
    cpxCompareFields(&difference, CPX_FIELDS(cpxBodyProperties), entry->object, &image);
    return cpxSumDifference(&difference) ? CPX_CHANGED : CPX_SAME_FOR_NOW;
}

static BodyHead headAt(const cpxTarget *target) {
    return target->place == CPX_PLACE_NONE ? (BodyHead){0} : *(const BodyHead *)target->image;
}

static bool prepareBody(const cpxTarget *target) {
    cpxTracker *tracker = ((cpxTracked *)target->entry)->tracker;
    for (uint32_t i = 0; i < headAt(target).pairCount; i++) {
        if (!cpxPrepareBlock(&tracker->contactBlocks, cpxChipmunkNewContacts())) return false;
    }
    return true;
}

/// Runs before any body is loaded, and after the active pairs have left the contact lists.
static void withdrawBody(const cpxTarget *target) {
    cpxTracker *tracker = ((cpxTracked *)target->entry)->tracker;
    cpBody *body = target->entry->object;
    if (target->formerPlace != CPX_PLACE_IN_PLAY) return;
    for (cpArbiter *arbiter = sleepingFrom(body->arbiterList, body), *next = NULL; arbiter;
         arbiter = next) {
        next = sleepingFrom(cpArbiterNext(arbiter, body), body);
        cpxPairRelease(&tracker->physics.pairs, cpxPairOf(arbiter));
    }
}

static void loadFields(cpBody *body, Mode mode, const uint8_t *in) {
    in = cpxLoadFields(CPX_FIELDS(cpxBodyLinks), body, in);
    if (mode < MODE_PART) return;
    in = cpxLoadFields(CPX_FIELDS(cpxBodyProperties), body, in);
    body->sleeping.idleTime = mode == MODE_STATIC_PART ? (cpFloat)INFINITY : 0;
    if (mode >= MODE_KINEMATIC) in = cpxLoadFields(CPX_FIELDS(cpxBodyVelocity), body, in);
    if (mode >= MODE_STILL) cpxLoadFields(CPX_FIELDS(cpxBodyMotion), body, in);
}

static void applyBody(const cpxTarget *target) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    cpBody *body = tracked->entry.object;
    const BodyHead head = headAt(target);
    const cpxPose pose = cpxPoseOf(body);
    const bool wasStatic = cpxIsStatic(body);
    body->constraintList = NULL;
    if (body->space && body->space != tracked->tracker->space) {
        // All but its list of joints is another space's to keep.
        if (target->place != CPX_PLACE_NONE)
            loadFields(body, MODE_LINKS, (const uint8_t *)target->image + sizeof head);
        tracked->isRogue = true;
        cpxRestorePlace(target, head.id);
        return;
    }
    body->sleeping.root = body->sleeping.next = NULL;
    if (!wasStatic) body->sleeping.idleTime = 0;
    cpxRestoreFirstState(target);
    tracked->isHashedWhenOut = head.isHashedWhenOut != 0;
    if (target->place != CPX_PLACE_NONE) {
        tracked->isRogue = head.isRogue != 0;
        loadFields(body, (Mode)head.mode, (const uint8_t *)target->image + sizeof head);
    }
    body->space = cpxRestorePlace(target, head.id);
    // The image of a removed body has its tag, or the bias that its joints have given it since.
    if (body->space) {
        cpxSetTag(tracked->tracker, CPX_OBJECT_BODY, body, CPX_TAG_IN_PLAY);
    } else if (!tracked->isRogue && head.mode != MODE_STILL) {
        cpxSetTag(tracked->tracker, CPX_OBJECT_BODY, body, CPX_TAG_KEPT);
    }
    // The level's static body changes with every joint added to it, which need not reindex its
    // shapes.
    const cpxPose now = cpxPoseOf(body);
    tracked->hasMoved = !wasStatic || !cpxIsStatic(body) || CPX_DIFFER(pose, now);
}

void cpxRestoreSleepingPairs(cpxTracker *tracker, const cpxTarget *target) {
    const cpxBroadphase *phase = tracker->physics.phase;
    for (uint32_t i = 0; i < headAt(target).pairCount; i++) {
        cpxPair saved;
        cpxLoadFields(CPX_FIELDS(cpxPairFields), &saved, pairImage(target->image, i));
        uint32_t proxies[2];
        cpxProxiesOfKey(phase, cpxArbiterKey(&saved.arbiter), proxies);
        cpxPair *pair = cpxPairNew(&tracker->physics.pairs, proxies[0], proxies[1]);
        const uint8_t *in =
            cpxLoadFields(CPX_FIELDS(cpxPairFields), pair, pairImage(target->image, i));
        struct cpContact *contacts = pair->arbiter.contacts = cpxTakeBlock(&tracker->contactBlocks);
        for (int k = 0; k < pair->arbiter.count; k++) {
            in = cpxLoadFields(CPX_FIELDS(cpxContactImpulse), &contacts[k], in);
            in = cpxLoadFields(CPX_FIELDS(cpxContactPlace), &contacts[k], in);
        }
        CPX_APPEND(tracker->late, (cpxKeyed){0, {pair}});
    }
}

const cpxEntryClass cpxBodyEntry = {.rank = CPX_RANK_BODY,
                                    .compare = compareBody,
                                    .capture = captureBody,
                                    .prepare = prepareBody,
                                    .withdraw = withdrawBody,
                                    .apply = applyBody,
                                    CPX_TRACKED_FUNCTIONS};
