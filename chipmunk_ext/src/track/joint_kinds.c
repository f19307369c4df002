// The fields of each of Chipmunk's ten joints.
#include "fields.h"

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

void cpxClearJointImpulse(cpConstraint *joint) {
    const cpxJointKind *kind = cpxJointKindOf(joint);
    if (kind) memset((uint8_t *)joint + kind->impulse.offset, 0, kind->impulse.size);
}

unsigned cpxJointKindNumber(const cpxJointKind *kind) {
    return (unsigned)(kind - kinds) + 1;
}
