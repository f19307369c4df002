// Chipmunk's ten joints behind one pair of calls.
#ifndef TESTS_GAME_JOINTS_H
#define TESTS_GAME_JOINTS_H

#include <chipmunk/chipmunk.h>

typedef enum JointType {
    PIN,
    SLIDE,
    PIVOT,
    GROOVE,
    SPRING,
    ROTARY_SPRING,
    ROTARY_LIMIT,
    RATCHET,
    GEAR,
    MOTOR,
    JOINT_TYPES
} JointType;

/// A joint of limited strength, suited to bodies of mass 1 and moment 150.
cpConstraint *newJoint(JointType type, cpBody *a, cpBody *b);

/// Calls every setter of the joint's own type, with values that grow with `scale` (0.5 to 2).
void retuneJoint(cpConstraint *joint, cpFloat scale);

/// What retuneJoint may give the two kinds of spring.
cpFloat stiffeningForce(cpConstraint *spring, cpFloat length);
cpFloat periodicTorque(cpConstraint *spring, cpFloat angle);

#endif
