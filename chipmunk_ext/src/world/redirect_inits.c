// Chipmunk's cp*Alloc and cp*Init, as redirect.h renames them. An object that is made in memory of
// the game's own is marked so, since a world must never pass it to cp*Free.
#include "world.h"

#include <chipmunk_ext/redirect_calls.h>

/// The game may be using again the memory of an object that frames still have.
static void *beforeInit(void *memory) {
    for (cpxTracked *tracked = cpxDirectoryNext(memory, NULL, NULL), *next = NULL; tracked;
         tracked = next) {
        next = cpxDirectoryNext(memory, NULL, tracked);
        if (tracked->entry.place != CPX_PLACE_IN_PLAY) cpxTrackerCutOff(tracked, CPX_LOSS_REUSED);
    }
    return memory;
}

static void *noteAlloc(void *block) {
    return cpxNoteMade(cpxNoteAllocated(block));
}

static void *noteInit(cpxObjectKind kind, void *object) {
    if (!cpxTakeAllocated(object)) cpxTagInPlace(kind, object);
    return object;
}

cpBody *cpx_cpBodyAlloc(void) {
    return noteAlloc(cpBodyAlloc());
}

cpBody *cpx_cpBodyInit(cpBody *body, cpFloat mass, cpFloat moment) {
    return noteInit(CPX_OBJECT_BODY, cpBodyInit(beforeInit(body), mass, moment));
}

cpCircleShape *cpx_cpCircleShapeAlloc(void) {
    return noteAlloc(cpCircleShapeAlloc());
}

cpCircleShape *cpx_cpCircleShapeInit(cpCircleShape *circle, cpBody *body, cpFloat radius,
                                     cpVect offset) {
    return noteInit(CPX_OBJECT_SHAPE, cpCircleShapeInit(beforeInit(circle), body, radius, offset));
}

cpSegmentShape *cpx_cpSegmentShapeAlloc(void) {
    return noteAlloc(cpSegmentShapeAlloc());
}

cpSegmentShape *cpx_cpSegmentShapeInit(cpSegmentShape *seg, cpBody *body, cpVect a, cpVect b,
                                       cpFloat radius) {
    return noteInit(CPX_OBJECT_SHAPE, cpSegmentShapeInit(beforeInit(seg), body, a, b, radius));
}

cpPolyShape *cpx_cpPolyShapeAlloc(void) {
    return noteAlloc(cpPolyShapeAlloc());
}

cpPolyShape *cpx_cpPolyShapeInit(cpPolyShape *poly, cpBody *body, int count, const cpVect *verts,
                                 cpTransform transform, cpFloat radius) {
    return noteInit(CPX_OBJECT_SHAPE,
                    cpPolyShapeInit(beforeInit(poly), body, count, verts, transform, radius));
}

cpPolyShape *cpx_cpPolyShapeInitRaw(cpPolyShape *poly, cpBody *body, int count, const cpVect *verts,
                                    cpFloat radius) {
    return noteInit(CPX_OBJECT_SHAPE,
                    cpPolyShapeInitRaw(beforeInit(poly), body, count, verts, radius));
}

cpPolyShape *cpx_cpBoxShapeInit(cpPolyShape *poly, cpBody *body, cpFloat width, cpFloat height,
                                cpFloat radius) {
    return noteInit(CPX_OBJECT_SHAPE,
                    cpBoxShapeInit(beforeInit(poly), body, width, height, radius));
}

cpPolyShape *cpx_cpBoxShapeInit2(cpPolyShape *poly, cpBody *body, cpBB box, cpFloat radius) {
    return noteInit(CPX_OBJECT_SHAPE, cpBoxShapeInit2(beforeInit(poly), body, box, radius));
}

cpPinJoint *cpx_cpPinJointAlloc(void) {
    return noteAlloc(cpPinJointAlloc());
}

cpPinJoint *cpx_cpPinJointInit(cpPinJoint *joint, cpBody *a, cpBody *b, cpVect anchorA,
                               cpVect anchorB) {
    return noteInit(CPX_OBJECT_CONSTRAINT,
                    cpPinJointInit(beforeInit(joint), a, b, anchorA, anchorB));
}

cpSlideJoint *cpx_cpSlideJointAlloc(void) {
    return noteAlloc(cpSlideJointAlloc());
}

cpSlideJoint *cpx_cpSlideJointInit(cpSlideJoint *joint, cpBody *a, cpBody *b, cpVect anchorA,
                                   cpVect anchorB, cpFloat min, cpFloat max) {
    return noteInit(CPX_OBJECT_CONSTRAINT,
                    cpSlideJointInit(beforeInit(joint), a, b, anchorA, anchorB, min, max));
}

cpPivotJoint *cpx_cpPivotJointAlloc(void) {
    return noteAlloc(cpPivotJointAlloc());
}

cpPivotJoint *cpx_cpPivotJointInit(cpPivotJoint *joint, cpBody *a, cpBody *b, cpVect anchorA,
                                   cpVect anchorB) {
    return noteInit(CPX_OBJECT_CONSTRAINT,
                    cpPivotJointInit(beforeInit(joint), a, b, anchorA, anchorB));
}

cpGrooveJoint *cpx_cpGrooveJointAlloc(void) {
    return noteAlloc(cpGrooveJointAlloc());
}

cpGrooveJoint *cpx_cpGrooveJointInit(cpGrooveJoint *joint, cpBody *a, cpBody *b, cpVect groove_a,
                                     cpVect groove_b, cpVect anchorB) {
    return noteInit(CPX_OBJECT_CONSTRAINT,
                    cpGrooveJointInit(beforeInit(joint), a, b, groove_a, groove_b, anchorB));
}

cpDampedSpring *cpx_cpDampedSpringAlloc(void) {
    return noteAlloc(cpDampedSpringAlloc());
}

cpDampedSpring *cpx_cpDampedSpringInit(cpDampedSpring *joint, cpBody *a, cpBody *b, cpVect anchorA,
                                       cpVect anchorB, cpFloat restLength, cpFloat stiffness,
                                       cpFloat damping) {
    return noteInit(CPX_OBJECT_CONSTRAINT,
                    cpDampedSpringInit(beforeInit(joint), a, b, anchorA, anchorB, restLength,
                                       stiffness, damping));
}

cpDampedRotarySpring *cpx_cpDampedRotarySpringAlloc(void) {
    return noteAlloc(cpDampedRotarySpringAlloc());
}

cpDampedRotarySpring *cpx_cpDampedRotarySpringInit(cpDampedRotarySpring *joint, cpBody *a,
                                                   cpBody *b, cpFloat restAngle, cpFloat stiffness,
                                                   cpFloat damping) {
    return noteInit(CPX_OBJECT_CONSTRAINT, cpDampedRotarySpringInit(beforeInit(joint), a, b,
                                                                    restAngle, stiffness, damping));
}

cpRotaryLimitJoint *cpx_cpRotaryLimitJointAlloc(void) {
    return noteAlloc(cpRotaryLimitJointAlloc());
}

cpRotaryLimitJoint *cpx_cpRotaryLimitJointInit(cpRotaryLimitJoint *joint, cpBody *a, cpBody *b,
                                               cpFloat min, cpFloat max) {
    return noteInit(CPX_OBJECT_CONSTRAINT,
                    cpRotaryLimitJointInit(beforeInit(joint), a, b, min, max));
}

cpRatchetJoint *cpx_cpRatchetJointAlloc(void) {
    return noteAlloc(cpRatchetJointAlloc());
}

cpRatchetJoint *cpx_cpRatchetJointInit(cpRatchetJoint *joint, cpBody *a, cpBody *b, cpFloat phase,
                                       cpFloat ratchet) {
    return noteInit(CPX_OBJECT_CONSTRAINT,
                    cpRatchetJointInit(beforeInit(joint), a, b, phase, ratchet));
}

cpGearJoint *cpx_cpGearJointAlloc(void) {
    return noteAlloc(cpGearJointAlloc());
}

cpGearJoint *cpx_cpGearJointInit(cpGearJoint *joint, cpBody *a, cpBody *b, cpFloat phase,
                                 cpFloat ratio) {
    return noteInit(CPX_OBJECT_CONSTRAINT, cpGearJointInit(beforeInit(joint), a, b, phase, ratio));
}

cpSimpleMotor *cpx_cpSimpleMotorAlloc(void) {
    return noteAlloc(cpSimpleMotorAlloc());
}

cpSimpleMotor *cpx_cpSimpleMotorInit(cpSimpleMotor *joint, cpBody *a, cpBody *b, cpFloat rate) {
    return noteInit(CPX_OBJECT_CONSTRAINT, cpSimpleMotorInit(beforeInit(joint), a, b, rate));
}
