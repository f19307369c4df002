// Chipmunk's cp*New, as redirect.h renames them, so that a world knows what its steps have made.
#include "world.h"

#include <chipmunk_ext/redirect_calls.h>

cpBody *cpx_cpBodyNew(cpFloat mass, cpFloat moment) {
    return cpxNoteMade(cpBodyNew(mass, moment));
}

cpBody *cpx_cpBodyNewKinematic(void) {
    return cpxNoteMade(cpBodyNewKinematic());
}

cpBody *cpx_cpBodyNewStatic(void) {
    return cpxNoteMade(cpBodyNewStatic());
}

cpShape *cpx_cpCircleShapeNew(cpBody *body, cpFloat radius, cpVect offset) {
    return cpxNoteMade(cpCircleShapeNew(body, radius, offset));
}

cpShape *cpx_cpSegmentShapeNew(cpBody *body, cpVect a, cpVect b, cpFloat radius) {
    return cpxNoteMade(cpSegmentShapeNew(body, a, b, radius));
}

cpShape *cpx_cpPolyShapeNew(cpBody *body, int count, const cpVect *verts, cpTransform transform,
                            cpFloat radius) {
    return cpxNoteMade(cpPolyShapeNew(body, count, verts, transform, radius));
}

cpShape *cpx_cpPolyShapeNewRaw(cpBody *body, int count, const cpVect *verts, cpFloat radius) {
    return cpxNoteMade(cpPolyShapeNewRaw(body, count, verts, radius));
}

cpShape *cpx_cpBoxShapeNew(cpBody *body, cpFloat width, cpFloat height, cpFloat radius) {
    return cpxNoteMade(cpBoxShapeNew(body, width, height, radius));
}

cpShape *cpx_cpBoxShapeNew2(cpBody *body, cpBB box, cpFloat radius) {
    return cpxNoteMade(cpBoxShapeNew2(body, box, radius));
}

cpConstraint *cpx_cpPinJointNew(cpBody *a, cpBody *b, cpVect anchorA, cpVect anchorB) {
    return cpxNoteMade(cpPinJointNew(a, b, anchorA, anchorB));
}

cpConstraint *cpx_cpSlideJointNew(cpBody *a, cpBody *b, cpVect anchorA, cpVect anchorB, cpFloat min,
                                  cpFloat max) {
    return cpxNoteMade(cpSlideJointNew(a, b, anchorA, anchorB, min, max));
}

cpConstraint *cpx_cpPivotJointNew(cpBody *a, cpBody *b, cpVect pivot) {
    return cpxNoteMade(cpPivotJointNew(a, b, pivot));
}

cpConstraint *cpx_cpPivotJointNew2(cpBody *a, cpBody *b, cpVect anchorA, cpVect anchorB) {
    return cpxNoteMade(cpPivotJointNew2(a, b, anchorA, anchorB));
}

cpConstraint *cpx_cpGrooveJointNew(cpBody *a, cpBody *b, cpVect groove_a, cpVect groove_b,
                                   cpVect anchorB) {
    return cpxNoteMade(cpGrooveJointNew(a, b, groove_a, groove_b, anchorB));
}

cpConstraint *cpx_cpDampedSpringNew(cpBody *a, cpBody *b, cpVect anchorA, cpVect anchorB,
                                    cpFloat restLength, cpFloat stiffness, cpFloat damping) {
    return cpxNoteMade(cpDampedSpringNew(a, b, anchorA, anchorB, restLength, stiffness, damping));
}

cpConstraint *cpx_cpDampedRotarySpringNew(cpBody *a, cpBody *b, cpFloat restAngle,
                                          cpFloat stiffness, cpFloat damping) {
    return cpxNoteMade(cpDampedRotarySpringNew(a, b, restAngle, stiffness, damping));
}

cpConstraint *cpx_cpRotaryLimitJointNew(cpBody *a, cpBody *b, cpFloat min, cpFloat max) {
    return cpxNoteMade(cpRotaryLimitJointNew(a, b, min, max));
}

cpConstraint *cpx_cpRatchetJointNew(cpBody *a, cpBody *b, cpFloat phase, cpFloat ratchet) {
    return cpxNoteMade(cpRatchetJointNew(a, b, phase, ratchet));
}

cpConstraint *cpx_cpGearJointNew(cpBody *a, cpBody *b, cpFloat phase, cpFloat ratio) {
    return cpxNoteMade(cpGearJointNew(a, b, phase, ratio));
}

cpConstraint *cpx_cpSimpleMotorNew(cpBody *a, cpBody *b, cpFloat rate) {
    return cpxNoteMade(cpSimpleMotorNew(a, b, rate));
}
