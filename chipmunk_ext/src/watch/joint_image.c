// A constraint's ledger entry. The image has its settings, and its impulse while that is not in the
// frames.
#include "internal.h"

#define LAYOUT(Type, matches, firstScratch, impulse)                    \
    {                                                                   \
        matches, offsetof(Type, firstScratch), offsetof(Type, impulse), \
            sizeof(((Type *)NULL)->impulse), sizeof(Type)               \
    }

static const cpxJointLayout layouts[] = {
    LAYOUT(cpPivotJoint, cpConstraintIsPivotJoint, r1, jAcc),
    LAYOUT(cpPinJoint, cpConstraintIsPinJoint, r1, jnAcc),
    LAYOUT(cpSlideJoint, cpConstraintIsSlideJoint, r1, jnAcc),
    LAYOUT(cpGrooveJoint, cpConstraintIsGrooveJoint, grv_tn, jAcc),
    LAYOUT(cpDampedSpring, cpConstraintIsDampedSpring, target_vrn, jAcc),
    LAYOUT(cpDampedRotarySpring, cpConstraintIsDampedRotarySpring, target_wrn, jAcc),
    LAYOUT(cpRotaryLimitJoint, cpConstraintIsRotaryLimitJoint, iSum, jAcc),
    LAYOUT(cpRatchetJoint, cpConstraintIsRatchetJoint, iSum, jAcc),
    LAYOUT(cpGearJoint, cpConstraintIsGearJoint, iSum, jAcc),
    LAYOUT(cpSimpleMotor, cpConstraintIsSimpleMotor, iSum, jAcc),
};

const cpxJointLayout *cpxJointLayoutOf(const cpConstraint *joint) {
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].matches(joint)) return &layouts[i];
    }
    return NULL;
}

enum { SETTINGS_AT = offsetof(cpConstraint, a), IMPULSE_BYTES = sizeof(cpVect) };

static size_t settingsSize(const cpxJointLayout *layout) {
    return (layout ? layout->settingsEnd : sizeof(cpConstraint)) - SETTINGS_AT;
}

size_t cpxJointImageSize(const cpxJointLayout *layout) {
    return IMPULSE_BYTES + cpxPadded(settingsSize(layout));
}

static cpVect restingImpulse(const cpxTracked *tracked) {
    const cpxJointLayout *layout = tracked->as.joint.layout;
    const bool isAwake = tracked->entry.place == CPX_PLACE_IN_PLAY &&
                         tracked->as.joint.listedEpoch == tracked->watch->epoch;
    // A value that no impulse has, so that falling asleep always changes the image.
    if (isAwake) return cpv((cpFloat)INFINITY, 0);
    cpVect impulse = cpvzero;
    if (layout)
        memcpy(&impulse, (const uint8_t *)tracked->entry.object + layout->impulse,
               layout->impulseSize);
    return impulse;
}

static bool save(const cpxEntry *entry, cpxBytes *images) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const cpVect impulse = restingImpulse(tracked);
    return cpxBytesAppendPadded(images, &impulse, IMPULSE_BYTES) &&
           cpxBytesAppendPadded(images, (const uint8_t *)entry->object + SETTINGS_AT,
                                settingsSize(tracked->as.joint.layout));
}

static cpxLook look(const cpxEntry *entry) {
    const cpxTracked *tracked = (const cpxTracked *)entry;
    const cpVect impulse = restingImpulse(tracked);
    const uint8_t *image = entry->image;
    if (CPX_DIFFER(impulse, *image)) return CPX_LOOK_CHANGED;
    if (memcmp((const uint8_t *)entry->object + SETTINGS_AT, image + IMPULSE_BYTES,
               settingsSize(tracked->as.joint.layout)) != 0)
        return CPX_LOOK_CHANGED;
    return entry->place == CPX_PLACE_IN_PLAY && !tracked->isExpected ? CPX_LOOK_SETTLED
                                                                     : CPX_LOOK_SAME;
}

static void load(const cpxTarget *target) {
    const cpxJointLayout *layout = ((const cpxTracked *)target->entry)->as.joint.layout;
    cpConstraint *joint = target->entry->object;
    joint->space = cpxRestorePlace(target);
    if (target->place == CPX_PLACE_NONE) {
        joint->next_a = joint->next_b = NULL;
    } else {
        const uint8_t *image = target->image;
        memcpy((uint8_t *)joint + SETTINGS_AT, image + IMPULSE_BYTES, settingsSize(layout));
        if (layout) memcpy((uint8_t *)joint + layout->impulse, image, layout->impulseSize);
    }
    cpxSetTag(CPX_OBJECT_CONSTRAINT, joint, joint->space ? CPX_TAG_IN_PLAY : CPX_TAG_KEPT);
}

const cpxEntryClass cpxJointEntry = {
    .rank = CPX_RANK_ATTACHMENT, .look = look, .save = save, .load = load, CPX_TRACKED_FUNCTIONS};
