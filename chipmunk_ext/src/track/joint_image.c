// A joint's ledger entry. The image has its id and settings, and its impulse while that is not in
// the frames.
#include "fields.h"
#include "internal.h"

typedef struct JointHead {
    uint64_t id, isHashedWhenOut;
    cpVect impulse;
} JointHead;

enum { MOST_BYTES = sizeof(JointHead) + sizeof(cpGrooveJoint) };

static cpxFields settingsOf(const cpxJointKind *kind) {
    return kind ? kind->settings : (cpxFields){NULL, 0};
}

size_t cpxJointImageSize(const cpxJointKind *kind) {
    return cpxPadded(sizeof(JointHead) + cpxFieldsSize(CPX_FIELDS(cpxJointSettings)) +
                     cpxFieldsSize(settingsOf(kind)));
}

static cpVect restingImpulse(const cpxTracked *tracked) {
    const cpxJointKind *kind = tracked->as.joint.kind;
    const bool isAwake = tracked->entry.place == CPX_PLACE_IN_PLAY &&
                         tracked->as.joint.listedEpoch == tracked->tracker->epoch;
    // A value that no impulse has, so that falling asleep always changes the image.
    if (isAwake) return cpv((cpFloat)INFINITY, 0);
    cpVect impulse = cpvzero;
    if (kind)
        memcpy(&impulse, (const uint8_t *)tracked->entry.object + kind->impulse.offset,
               kind->impulse.size);
    return impulse;
}

static bool captureJoint(const cpxEntry *entry, cpxBytes *images) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const JointHead head = {tracked->id, tracked->isHashedWhenOut, restingImpulse(tracked)};
    cpConstraint common = *(const cpConstraint *)entry->object;
    if (entry->place == CPX_PLACE_IN_PLAY) {
        common.next_a = cpxOwnJointFrom(common.space, common.next_a, common.a);
        common.next_b = cpxOwnJointFrom(common.space, common.next_b, common.b);
    }
    uint8_t image[MOST_BYTES], *end = image;
    CPX_PUT(end, head);
    end = cpxSaveFields(CPX_FIELDS(cpxJointSettings), &common, end);
    end = cpxSaveFields(settingsOf(tracked->as.joint.kind), entry->object, end);
    return cpxBytesAppendPadded(images, image, (size_t)(end - image));
}

static uint64_t settingsDiffer(const cpxJointKind *kind, const void *joint, const uint8_t **image);

static cpxComparison compareJoint(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const JointHead head = {tracked->id, tracked->isHashedWhenOut, restingImpulse(tracked)};
    const uint8_t *fields = (const uint8_t *)entry->image + sizeof head;
    if (cpxDiffer(&head, entry->image, sizeof head) ||
        cpxFieldsDiffer(CPX_FIELDS(cpxJointSettings), entry->object, &fields) ||
        settingsDiffer(tracked->as.joint.kind, entry->object, &fields))
        return CPX_CHANGED;
    return entry->place == CPX_PLACE_IN_PLAY && !cpxIsIn(tracked, CPX_SET_EXPECTED)
               ? CPX_SAME_UNTIL_MARKED
               : CPX_SAME_FOR_NOW;
}

static void applyJoint(const cpxTarget *target) {
    cpxTracked *tracked = (cpxTracked *)target->entry;
    const cpxJointKind *kind = tracked->as.joint.kind;
    cpConstraint *joint = target->entry->object;
    JointHead head = {0};
    cpxRestoreFirstState(target);
    joint->next_a = joint->next_b = NULL;
    if (target->place != CPX_PLACE_NONE) {
        const uint8_t *image = target->image;
        CPX_GET(image, head);
        image = cpxLoadFields(CPX_FIELDS(cpxJointSettings), joint, image);
        cpxLoadFields(settingsOf(kind), joint, image);
        if (kind)
            memcpy((uint8_t *)joint + kind->impulse.offset, &head.impulse, kind->impulse.size);
    }
    tracked->isHashedWhenOut = head.isHashedWhenOut != 0;
    joint->space = cpxRestorePlace(target, head.id);
    cpxSetTag(tracked->tracker, CPX_OBJECT_CONSTRAINT, joint,
              joint->space ? CPX_TAG_IN_PLAY : CPX_TAG_KEPT);
}

const cpxEntryClass cpxJointEntry = {.rank = CPX_RANK_ATTACHMENT,
                                     .compare = compareJoint,
                                     .capture = captureJoint,
                                     .apply = applyJoint,
                                     CPX_TRACKED_FUNCTIONS};

// The fields of each of Chipmunk's ten joints.

#define FLOATS(Struct, member) CPX_FIELD(Struct, member, FLOATS)

static const cpxField pivot[] = {FLOATS(cpPivotJoint, anchorA), FLOATS(cpPivotJoint, anchorB)};
static const cpxField pin[] = {FLOATS(cpPinJoint, anchorA), FLOATS(cpPinJoint, anchorB),
                               FLOATS(cpPinJoint, dist)};
static const cpxField slide[] = {FLOATS(cpSlideJoint, anchorA), FLOATS(cpSlideJoint, anchorB),
                                 FLOATS(cpSlideJoint, min), FLOATS(cpSlideJoint, max)};
static const cpxField groove[] = {FLOATS(cpGrooveJoint, grv_n), FLOATS(cpGrooveJoint, grv_a),
                                  FLOATS(cpGrooveJoint, grv_b), FLOATS(cpGrooveJoint, anchorB)};
static const cpxField spring[] = {
    FLOATS(cpDampedSpring, anchorA),    FLOATS(cpDampedSpring, anchorB),
    FLOATS(cpDampedSpring, restLength), FLOATS(cpDampedSpring, stiffness),
    FLOATS(cpDampedSpring, damping),    CPX_FIELD(cpDampedSpring, springForceFunc, FUNC)};
static const cpxField rotarySpring[] = {
    FLOATS(cpDampedRotarySpring, restAngle), FLOATS(cpDampedRotarySpring, stiffness),
    FLOATS(cpDampedRotarySpring, damping), CPX_FIELD(cpDampedRotarySpring, springTorqueFunc, FUNC)};
static const cpxField rotaryLimit[] = {FLOATS(cpRotaryLimitJoint, min),
                                       FLOATS(cpRotaryLimitJoint, max)};
static const cpxField ratchet[] = {FLOATS(cpRatchetJoint, angle), FLOATS(cpRatchetJoint, phase),
                                   FLOATS(cpRatchetJoint, ratchet)};
static const cpxField gear[] = {FLOATS(cpGearJoint, phase), FLOATS(cpGearJoint, ratio),
                                FLOATS(cpGearJoint, ratio_inv)};
static const cpxField motor[] = {FLOATS(cpSimpleMotor, rate)};

/// Every awake joint comes here in every frame, so the commonest kinds have a short way.
static uint64_t settingsDiffer(const cpxJointKind *kind, const void *joint, const uint8_t **image) {
    const cpxFields settings = settingsOf(kind);
    if (settings.items == pivot) return cpxFieldsDiffer(CPX_FIELDS(pivot), joint, image);
    if (settings.items == rotaryLimit)
        return cpxFieldsDiffer(CPX_FIELDS(rotaryLimit), joint, image);
    return cpxFieldsDiffer(settings, joint, image);
}

#define KIND(Name, settings, impulse)                                            \
    {                                                                            \
        cpConstraintIs##Name, {settings, sizeof(settings) / sizeof *(settings)}, \
            FLOATS(cp##Name, impulse), sizeof(cp##Name)                          \
    }

static const cpxJointKind kinds[] = {
    KIND(PivotJoint, pivot, jAcc),
    KIND(PinJoint, pin, jnAcc),
    KIND(SlideJoint, slide, jnAcc),
    KIND(GrooveJoint, groove, jAcc),
    KIND(DampedSpring, spring, jAcc),
    KIND(DampedRotarySpring, rotarySpring, jAcc),
    KIND(RotaryLimitJoint, rotaryLimit, jAcc),
    KIND(RatchetJoint, ratchet, jAcc),
    KIND(GearJoint, gear, jAcc),
    KIND(SimpleMotor, motor, jAcc),
};

const cpxJointKind *cpxJointKindOf(const cpConstraint *joint) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (kinds[i].matches(joint)) return &kinds[i];
    }
    return NULL;
}

unsigned cpxJointKindNumber(const cpxJointKind *kind) {
    return (unsigned)(kind - kinds) + 1;
}
