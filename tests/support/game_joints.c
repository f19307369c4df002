#include "game_joints.h"

static cpConstraint *newOfType(JointType type, cpBody *a, cpBody *b) {
    const cpVect left = {-8, 3};
    const cpVect right = {9, -2};
    switch (type) {
    case PIN:
        return cpPinJointNew(a, b, left, right);
    case SLIDE:
        return cpSlideJointNew(a, b, left, right, 20, 45);
    case PIVOT:
        return cpPivotJointNew2(a, b, cpv(0, 45), right);
    case GROOVE:
        return cpGrooveJointNew(a, b, cpv(-30, 40), cpv(30, 50), right);
    case SPRING:
        return cpDampedSpringNew(a, b, left, right, 40, 30, 1);
    case ROTARY_SPRING:
        return cpDampedRotarySpringNew(a, b, 0.5, 2000, 60);
    case ROTARY_LIMIT:
        return cpRotaryLimitJointNew(a, b, -0.2, 0.3);
    case RATCHET:
        return cpRatchetJointNew(a, b, 0.1, 0.4);
    case GEAR:
        return cpGearJointNew(a, b, 0.2, -1.5);
    default:
        return cpSimpleMotorNew(a, b, 2);
    }
}

cpConstraint *newJoint(JointType type, cpBody *a, cpBody *b) {
    cpConstraint *joint = newOfType(type, a, b);
    // The constructor measured the bodies, and no frame says where one outside the space was.
    if (type == PIN) cpPinJointSetDist(joint, 50);
    cpConstraintSetMaxForce(joint, 3e4);
    cpConstraintSetMaxBias(joint, 300);
    return joint;
}

cpFloat stiffeningForce(cpConstraint *spring, cpFloat length) {
    const cpFloat squeeze = cpfclamp(cpDampedSpringGetRestLength(spring) - length, -40, 40);
    return squeeze * cpfabs(squeeze);
}

cpFloat periodicTorque(cpConstraint *spring, cpFloat angle) {
    return cpDampedRotarySpringGetStiffness(spring) * cpfsin(angle);
}

static void retuneLinear(cpConstraint *joint, cpFloat scale) {
    const cpVect left = {-6 * scale, 2};
    const cpVect right = {5, -3 * scale};
    if (cpConstraintIsPinJoint(joint)) {
        cpPinJointSetAnchorA(joint, left);
        cpPinJointSetAnchorB(joint, right);
        cpPinJointSetDist(joint, 40 * scale);
    } else if (cpConstraintIsSlideJoint(joint)) {
        cpSlideJointSetAnchorA(joint, left);
        cpSlideJointSetAnchorB(joint, right);
        cpSlideJointSetMin(joint, 15 * scale);
        cpSlideJointSetMax(joint, 35 * scale);
    } else if (cpConstraintIsPivotJoint(joint)) {
        cpPivotJointSetAnchorA(joint, cpv(0, 30 * scale));
        cpPivotJointSetAnchorB(joint, right);
    } else if (cpConstraintIsGrooveJoint(joint)) {
        cpGrooveJointSetGrooveA(joint, cpv(-25 * scale, 35));
        cpGrooveJointSetGrooveB(joint, cpv(25, 35 * scale));
        cpGrooveJointSetAnchorB(joint, right);
    } else if (cpConstraintIsDampedSpring(joint)) {
        cpDampedSpringSetAnchorA(joint, left);
        cpDampedSpringSetAnchorB(joint, right);
        cpDampedSpringSetRestLength(joint, 35 * scale);
        cpDampedSpringSetStiffness(joint, 25 * scale);
        cpDampedSpringSetDamping(joint, scale);
        if (scale > 1.5) cpDampedSpringSetSpringForceFunc(joint, stiffeningForce);
    }
}

void retuneJoint(cpConstraint *joint, cpFloat scale) {
    retuneLinear(joint, scale);
    if (cpConstraintIsDampedRotarySpring(joint)) {
        cpDampedRotarySpringSetRestAngle(joint, scale);
        cpDampedRotarySpringSetStiffness(joint, 1500 * scale);
        cpDampedRotarySpringSetDamping(joint, 50 * scale);
        if (scale > 1.5) cpDampedRotarySpringSetSpringTorqueFunc(joint, periodicTorque);
    } else if (cpConstraintIsRotaryLimitJoint(joint)) {
        cpRotaryLimitJointSetMin(joint, -0.4 * scale);
        cpRotaryLimitJointSetMax(joint, 0.1 * scale);
    } else if (cpConstraintIsRatchetJoint(joint)) {
        cpRatchetJointSetAngle(joint, scale);
        cpRatchetJointSetPhase(joint, 0.2 * scale);
        cpRatchetJointSetRatchet(joint, 0.3 * scale);
    } else if (cpConstraintIsGearJoint(joint)) {
        cpGearJointSetPhase(joint, 0.3 * scale);
        cpGearJointSetRatio(joint, scale);
    } else if (cpConstraintIsSimpleMotor(joint)) {
        cpSimpleMotorSetRate(joint, 3 - 3 * scale);
    }
}
