// Chipmunk's ten joints, as the step needs to know them. They do their own sums, all but the power
// or the exponential in each: those would be the system's, and so differ between processors.
#include "physics.h"

typedef enum Correction {
    CORRECTS_NOTHING,
    CORRECTS_LENGTH, ///< Or an angle: its bias is a cpFloat.
    CORRECTS_LIMIT,  ///< The same, and with no bias it drops its impulse.
    CORRECTS_POINT,  ///< Its bias and its impulse are cpVects.
    DAMPS_LENGTH,
    DAMPS_ANGLE
} Correction;

typedef struct Layout {
    cpBool (*matches)(const cpConstraint *joint);
    Correction correction;
    size_t bias, impulse; ///< Offsets. In place of a bias, a spring has the share that it damps.
} Layout;

#define LAYOUT(Name, correction, bias, impulse) \
    { cpConstraintIs##Name, correction, offsetof(cp##Name, bias), offsetof(cp##Name, impulse) }

static const Layout layouts[] = {
    LAYOUT(PivotJoint, CORRECTS_POINT, bias, jAcc),
    LAYOUT(RotaryLimitJoint, CORRECTS_LIMIT, bias, jAcc),
    LAYOUT(PinJoint, CORRECTS_LENGTH, bias, jnAcc),
    LAYOUT(SlideJoint, CORRECTS_LENGTH, bias, jnAcc),
    LAYOUT(GrooveJoint, CORRECTS_POINT, bias, jAcc),
    LAYOUT(DampedSpring, DAMPS_LENGTH, v_coef, jAcc),
    LAYOUT(DampedRotarySpring, DAMPS_ANGLE, w_coef, jAcc),
    LAYOUT(SimpleMotor, CORRECTS_NOTHING, rate, jAcc),
    LAYOUT(GearJoint, CORRECTS_LENGTH, bias, jAcc),
    LAYOUT(RatchetJoint, CORRECTS_LIMIT, bias, jAcc),
};

_Static_assert(sizeof layouts / sizeof *layouts == CPX_JOINT_CLASSES, "a row for each class");

/// NULL for a class of the game's own. Chipmunk's classes are private, so each is learnt when it is
/// first met.
static const Layout *layoutOf(cpxPhysics *physics, const cpConstraint *joint) {
    for (int i = 0; i < CPX_JOINT_CLASSES; i++) {
        if (physics->jointClasses[i] == joint->klass) return &layouts[i];
    }
    for (int i = 0; i < CPX_JOINT_CLASSES; i++) {
        if (!layouts[i].matches(joint)) continue;
        physics->jointClasses[i] = joint->klass;
        return &layouts[i];
    }
    return NULL;
}

static cpFloat *numberAt(cpConstraint *joint, size_t offset) {
    return (cpFloat *)(void *)((char *)joint + offset);
}

void cpxClearImpulse(cpxPhysics *physics, cpConstraint *joint) {
    const Layout *layout = layoutOf(physics, joint);
    if (!layout) return;
    memset(numberAt(joint, layout->impulse), 0,
           layout->correction == CORRECTS_POINT ? sizeof(cpVect) : sizeof(cpFloat));
}

static void prepareSpring(cpConstraint *joint, const Layout *layout, cpFloat dt) {
    const bool isRotary = layout->correction == DAMPS_ANGLE;
    const cpDampedSpring *spring = (const cpDampedSpring *)joint;
    // Read first, as Chipmunk does, since the game's force function runs in there.
    const cpFloat damping = isRotary ? ((cpDampedRotarySpring *)joint)->damping : spring->damping;
    joint->klass->preStep(joint, dt);
    const cpFloat inverseMass = isRotary ? joint->a->i_inv + joint->b->i_inv
                                         : k_scalar_body(joint->a, spring->r1, spring->n) +
                                               k_scalar_body(joint->b, spring->r2, spring->n);
    *numberAt(joint, layout->bias) = 1 - cpfexp(-damping * dt * inverseMass);
}

void cpxSlowJoint(cpxPhysics *physics, cpConstraint *joint, cpFloat scale) {
    const Layout *layout = layoutOf(physics, joint);
    if (!layout || layout->correction == CORRECTS_NOTHING) return;
    cpFloat *bias = numberAt(joint, layout->bias);
    if (layout->correction == DAMPS_LENGTH || layout->correction == DAMPS_ANGLE) {
        // Its damping acts on the speed in its own time, which is greater than the world's.
        if (scale > 0) *bias = 1 - cpfpow(1 - *bias, 1 / scale);
        return;
    }
    bias[0] *= scale;
    if (layout->correction == CORRECTS_POINT) bias[1] *= scale;
}

/// Asked to correct all of its error in one second, with no limit, a joint gives the error itself
/// as its bias, unrounded. The only power that it then takes is 0 to the 1.
static void measureError(cpConstraint *joint) {
    const cpFloat errorBias = joint->errorBias, maxBias = joint->maxBias;
    joint->errorBias = 0;
    joint->maxBias = (cpFloat)INFINITY;
    joint->klass->preStep(joint, 1);
    joint->errorBias = errorBias;
    joint->maxBias = maxBias;
}

void cpxPrepareJoint(cpxPhysics *physics, cpConstraint *joint, cpFloat dt, cpxShareMemo *memo) {
    const Layout *layout = layoutOf(physics, joint);
    if (!layout || layout->correction == CORRECTS_NOTHING) {
        joint->klass->preStep(joint, dt);
        return;
    }
    if (layout->correction == DAMPS_LENGTH || layout->correction == DAMPS_ANGLE) {
        prepareSpring(joint, layout, dt);
        return;
    }
    measureError(joint);
    const cpFloat share = cpxShareToCorrect(memo, joint->errorBias, dt);
    cpFloat *bias = numberAt(joint, layout->bias);
    if (layout->correction == CORRECTS_POINT) {
        cpVect *vector = (cpVect *)(void *)bias;
        *vector = cpvclamp(cpvmult(*vector, share / dt), joint->maxBias);
        return;
    }
    *bias = cpfclamp(share * *bias / dt, -joint->maxBias, joint->maxBias);
    if (layout->correction == CORRECTS_LIMIT && *bias == 0) *numberAt(joint, layout->impulse) = 0;
}
