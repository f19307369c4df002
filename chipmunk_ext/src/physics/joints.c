// Chipmunk's ten joints, as the step needs to know them. They prepare themselves, all but the power
// or the exponential in each: those would be the system's, and so differ between processors. The
// solver then takes their numbers.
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

typedef enum Kind {
    PIVOT,
    ROTARY_LIMIT,
    PIN,
    SLIDE,
    GROOVE,
    SPRING,
    ROTARY_SPRING,
    MOTOR,
    GEAR,
    RATCHET
} Kind;

/// In that order.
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

/// NULL for a class of the game's own.
static inline const Layout *layoutOf(cpxJointClasses *classes, const cpConstraint *joint) {
    for (int i = 0; i < CPX_JOINT_CLASSES; i++) {
        if (classes->met[i] == joint->klass) return &layouts[i];
    }
    for (int i = 0; i < CPX_JOINT_CLASSES; i++) {
        if (!layouts[i].matches(joint)) continue;
        classes->met[i] = joint->klass;
        return &layouts[i];
    }
    return NULL;
}

static cpFloat *numberAt(cpConstraint *joint, size_t offset) {
    return (cpFloat *)(void *)((char *)joint + offset);
}

void cpxClearImpulse(cpxPhysics *physics, cpConstraint *joint) {
    const Layout *layout = layoutOf(&physics->solver.jointClasses, joint);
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
    const Layout *layout = layoutOf(&physics->solver.jointClasses, joint);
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

/// Chipmunk's own function is private, but every new spring has it.
static bool hasCustomForce(const cpConstraint *joint, const Layout *layout) {
    if (layout->correction == DAMPS_ANGLE) {
        cpDampedRotarySpring stock;
        cpDampedRotarySpringInit(&stock, joint->a, joint->b, 0, 0, 0);
        return ((const cpDampedRotarySpring *)joint)->springTorqueFunc != stock.springTorqueFunc;
    }
    cpDampedSpring stock;
    cpDampedSpringInit(&stock, joint->a, joint->b, cpvzero, cpvzero, 0, 0, 0);
    return ((const cpDampedSpring *)joint)->springForceFunc != stock.springForceFunc;
}

bool cpxPrepareJoint(cpxPhysics *physics, cpConstraint *joint, cpFloat dt, cpxShareMemo *memo) {
    const Layout *layout = layoutOf(&physics->solver.jointClasses, joint);
    if (!layout || layout->correction == CORRECTS_NOTHING) {
        joint->klass->preStep(joint, dt);
        return !layout;
    }
    if (layout->correction == DAMPS_LENGTH || layout->correction == DAMPS_ANGLE) {
        const bool isCustom = hasCustomForce(joint, layout);
        prepareSpring(joint, layout, dt);
        return isCustom;
    }
    measureError(joint);
    const cpFloat share = cpxShareToCorrect(memo, joint->errorBias, dt);
    cpFloat *bias = numberAt(joint, layout->bias);
    if (layout->correction == CORRECTS_POINT) {
        cpVect *vector = (cpVect *)(void *)bias;
        *vector = cpvclamp(cpvmult(*vector, share / dt), joint->maxBias);
        return false;
    }
    *bias = cpfclamp(share * *bias / dt, -joint->maxBias, joint->maxBias);
    if (layout->correction == CORRECTS_LIMIT && *bias == 0) *numberAt(joint, layout->impulse) = 0;
    return false;
}

// For the solver's packets

void cpxClassifyJoint(cpxJointClasses *classes, cpxRankedJoint *entry) {
    static const uint8_t families[] = {
        [PIVOT] = CPX_FAMILY_POINT,          [GROOVE] = CPX_FAMILY_POINT,
        [PIN] = CPX_FAMILY_LENGTH,           [SLIDE] = CPX_FAMILY_LENGTH,
        [ROTARY_LIMIT] = CPX_FAMILY_ANGLE,   [MOTOR] = CPX_FAMILY_ANGLE,
        [GEAR] = CPX_FAMILY_ANGLE,           [RATCHET] = CPX_FAMILY_ANGLE,
        [SPRING] = CPX_FAMILY_LENGTH_SPRING, [ROTARY_SPRING] = CPX_FAMILY_ANGLE_SPRING};
    cpConstraint *joint = entry->joint;
    const Layout *layout = layoutOf(classes, joint);
    if (!layout) {
        entry->family = CPX_FAMILY_CUSTOM;
        return;
    }
    entry->kind = (uint8_t)(layout - layouts);
    const bool isSlack = entry->kind == SLIDE ? cpveql(((cpSlideJoint *)joint)->n, cpvzero)
                                              : layout->correction == CORRECTS_LIMIT &&
                                                    *numberAt(joint, layout->bias) == 0;
    entry->family = isSlack ? CPX_FAMILY_SLACK : families[entry->kind];
}

typedef struct cpxAxisNumbers Axis;

static void setArms(cpxJointNumbers *numbers, cpVect r1, cpVect r2) {
    numbers->r1 = r1;
    numbers->r2 = r2;
}

static void describePoint(cpxJointNumbers *numbers, cpxJointSource *source, cpMat2x2 mass,
                          cpVect bias, cpVect *impulse) {
    numbers->point.mass = mass;
    numbers->point.bias = bias;
    numbers->point.impulse = *impulse;
    source->results[1] = &impulse->y;
    source->isLimited = source->isGroove || source->joint->maxForce != (cpFloat)INFINITY;
}

/// `most` is the greatest impulse that the joint's force limit allows.
static Axis angleOf(Kind kind, cpConstraint *joint, cpFloat most) {
    const cpVect ungeared = {1, 1};
    if (kind == ROTARY_LIMIT) {
        const cpRotaryLimitJoint *limit = (cpRotaryLimitJoint *)joint;
        const bool isBelow = limit->bias < 0;
        return (Axis){ungeared,
                      limit->iSum,
                      -limit->bias,
                      limit->jAcc,
                      isBelow ? 0 : -most,
                      isBelow ? most : 0,
                      1};
    }
    if (kind == MOTOR) {
        const cpSimpleMotor *motor = (cpSimpleMotor *)joint;
        return (Axis){ungeared, motor->iSum, -motor->rate, motor->jAcc, -most, most, 1};
    }
    if (kind == GEAR) {
        const cpGearJoint *gear = (cpGearJoint *)joint;
        return (Axis){
            {gear->ratio, gear->ratio_inv}, gear->iSum, gear->bias, gear->jAcc, -most, most, 1};
    }
    CPX_ASSERT(kind == RATCHET);
    const cpRatchetJoint *ratchet = (cpRatchetJoint *)joint;
    return (Axis){ungeared,
                  ratchet->iSum,
                  -ratchet->bias,
                  ratchet->jAcc,
                  0,
                  most * cpfabs(ratchet->ratchet),
                  ratchet->ratchet};
}

void cpxDescribeJoint(const cpxRankedJoint *entry, cpFloat dt, cpxJointNumbers *numbers,
                      cpxJointSource *source) {
    cpConstraint *joint = entry->joint;
    if (!joint) {
        *numbers = (cpxJointNumbers){.one.scale = 1};
        *source = (cpxJointSource){.joint = NULL};
        return;
    }
    const Kind kind = (Kind)entry->kind;
    const cpFloat most = joint->maxForce * dt;
    numbers->inverses[0] = joint->a->m_inv;
    numbers->inverses[1] = joint->a->i_inv;
    numbers->inverses[2] = joint->b->m_inv;
    numbers->inverses[3] = joint->b->i_inv;
    source->joint = joint;
    source->results[0] = numberAt(joint, layouts[kind].impulse);
    source->results[1] = NULL;
    source->isLimited = kind == RATCHET;
    source->isGroove = kind == GROOVE;
    if (kind == PIVOT) {
        cpPivotJoint *pivot = (cpPivotJoint *)joint;
        setArms(numbers, pivot->r1, pivot->r2);
        describePoint(numbers, source, pivot->k, pivot->bias, &pivot->jAcc);
    } else if (kind == GROOVE) {
        cpGrooveJoint *groove = (cpGrooveJoint *)joint;
        setArms(numbers, groove->r1, groove->r2);
        describePoint(numbers, source, groove->k, groove->bias, &groove->jAcc);
    } else if (kind == PIN) {
        const cpPinJoint *pin = (cpPinJoint *)joint;
        setArms(numbers, pin->r1, pin->r2);
        numbers->one = (Axis){pin->n, pin->nMass, pin->bias, pin->jnAcc, -most, most, 1};
    } else if (kind == SLIDE) {
        const cpSlideJoint *slide = (cpSlideJoint *)joint;
        setArms(numbers, slide->r1, slide->r2);
        numbers->one = (Axis){slide->n, slide->nMass, slide->bias, slide->jnAcc, -most, 0, 1};
    } else if (kind == SPRING) {
        cpDampedSpring *spring = (cpDampedSpring *)joint;
        setArms(numbers, spring->r1, spring->r2);
        numbers->one = (Axis){spring->n, spring->nMass, spring->target_vrn, spring->jAcc, 0,
                              0,         spring->v_coef};
        source->results[1] = &spring->target_vrn;
    } else if (kind == ROTARY_SPRING) {
        cpDampedRotarySpring *spring = (cpDampedRotarySpring *)joint;
        setArms(numbers, cpvzero, cpvzero);
        numbers->one =
            (Axis){{1, 1}, spring->iSum, spring->target_wrn, spring->jAcc, 0, 0, spring->w_coef};
        source->results[1] = &spring->target_wrn;
    } else {
        setArms(numbers, cpvzero, cpvzero);
        numbers->one = angleOf(kind, joint, most);
    }
}
