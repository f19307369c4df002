// Lets a world hear Chipmunk's own calls, by renaming them. The flags from pkg-config and CMake
// force it into each of the game's files, in C or C++:
//
//     -includechipmunk_ext/redirect.h        (for MSVC, /FIchipmunk_ext/redirect.h)
//
// On an object or a space that no world knows, each call is Chipmunk's, but that a body's transform
// is worked out by the library's sines. objects.h says what they do on the others. Give it to all
// of the game's files that call Chipmunk, or to none: a world would go on using an object whose
// removal it heard and whose freeing it did not. A file that compiles Chipmunk's own source defines
// CPX_NO_REDIRECT, which turns it off.
//
// It has only macros, so a file may still begin with feature macros such as _GNU_SOURCE.
#if !defined(CHIPMUNK_EXT_REDIRECT_H) && !defined(CPX_NO_REDIRECT)
#define CHIPMUNK_EXT_REDIRECT_H

// Chipmunk's own prototypes declare the new names, unless they have been read already.
#ifdef CHIPMUNK_H
#include "redirect_calls.h"
#endif

// So that a world knows whether its game is heard.
#define cpxWorldNew cpxWorldNewRedirected

// Adding, removing and freeing.
#define cpSpaceAddBody cpx_cpSpaceAddBody
#define cpSpaceAddShape cpx_cpSpaceAddShape
#define cpSpaceAddConstraint cpx_cpSpaceAddConstraint
#define cpSpaceRemoveBody cpx_cpSpaceRemoveBody
#define cpSpaceRemoveShape cpx_cpSpaceRemoveShape
#define cpSpaceRemoveConstraint cpx_cpSpaceRemoveConstraint
#define cpBodyFree cpx_cpBodyFree
#define cpShapeFree cpx_cpShapeFree
#define cpConstraintFree cpx_cpConstraintFree
#define cpSpaceFree cpx_cpSpaceFree
#define cpBodyDestroy cpx_cpBodyDestroy
#define cpShapeDestroy cpx_cpShapeDestroy
#define cpConstraintDestroy cpx_cpConstraintDestroy
#define cpSpaceDestroy cpx_cpSpaceDestroy

// The space, and sleep.
#define cpSpaceEachBody cpx_cpSpaceEachBody
#define cpSpaceSetSleepTimeThreshold cpx_cpSpaceSetSleepTimeThreshold
#define cpSpaceUseSpatialHash cpx_cpSpaceUseSpatialHash
#define cpBodySleep cpx_cpBodySleep
#define cpBodySleepWithGroup cpx_cpBodySleepWithGroup

// A body's setters.
#define cpBodySetType cpx_cpBodySetType
#define cpBodySetPosition cpx_cpBodySetPosition
#define cpBodySetAngle cpx_cpBodySetAngle
#define cpBodyUpdatePosition cpx_cpBodyUpdatePosition
#define cpBodySetMoment cpx_cpBodySetMoment
#define cpBodySetCenterOfGravity cpx_cpBodySetCenterOfGravity
#define cpBodySetVelocity cpx_cpBodySetVelocity
#define cpBodySetAngularVelocity cpx_cpBodySetAngularVelocity
#define cpBodySetForce cpx_cpBodySetForce
#define cpBodySetTorque cpx_cpBodySetTorque
#define cpBodySetUserData cpx_cpBodySetUserData
#define cpBodySetVelocityUpdateFunc cpx_cpBodySetVelocityUpdateFunc
#define cpBodySetPositionUpdateFunc cpx_cpBodySetPositionUpdateFunc
#define cpBodyApplyForceAtWorldPoint cpx_cpBodyApplyForceAtWorldPoint
#define cpBodyApplyForceAtLocalPoint cpx_cpBodyApplyForceAtLocalPoint
#define cpBodyApplyImpulseAtWorldPoint cpx_cpBodyApplyImpulseAtWorldPoint
#define cpBodyApplyImpulseAtLocalPoint cpx_cpBodyApplyImpulseAtLocalPoint

// A shape's setters, with those of chipmunk_unsafe.h.
#define cpShapeSetBody cpx_cpShapeSetBody
#define cpShapeSetMass cpx_cpShapeSetMass
#define cpShapeSetDensity cpx_cpShapeSetDensity
#define cpShapeSetSensor cpx_cpShapeSetSensor
#define cpShapeSetElasticity cpx_cpShapeSetElasticity
#define cpShapeSetFriction cpx_cpShapeSetFriction
#define cpShapeSetSurfaceVelocity cpx_cpShapeSetSurfaceVelocity
#define cpShapeSetUserData cpx_cpShapeSetUserData
#define cpShapeSetCollisionType cpx_cpShapeSetCollisionType
#define cpShapeSetFilter cpx_cpShapeSetFilter
#define cpCircleShapeSetRadius cpx_cpCircleShapeSetRadius
#define cpCircleShapeSetOffset cpx_cpCircleShapeSetOffset
#define cpSegmentShapeSetNeighbors cpx_cpSegmentShapeSetNeighbors
#define cpSegmentShapeSetEndpoints cpx_cpSegmentShapeSetEndpoints
#define cpSegmentShapeSetRadius cpx_cpSegmentShapeSetRadius
#define cpPolyShapeSetVerts cpx_cpPolyShapeSetVerts
#define cpPolyShapeSetVertsRaw cpx_cpPolyShapeSetVertsRaw
#define cpPolyShapeSetRadius cpx_cpPolyShapeSetRadius

// Those of a constraint's setters that do not wake its bodies.
#define cpConstraintSetPreSolveFunc cpx_cpConstraintSetPreSolveFunc
#define cpConstraintSetPostSolveFunc cpx_cpConstraintSetPostSolveFunc
#define cpConstraintSetUserData cpx_cpConstraintSetUserData

// Making an object. A world frees what a step made and added, if that step is undone.
#define cpBodyNew cpx_cpBodyNew
#define cpBodyNewKinematic cpx_cpBodyNewKinematic
#define cpBodyNewStatic cpx_cpBodyNewStatic
#define cpCircleShapeNew cpx_cpCircleShapeNew
#define cpSegmentShapeNew cpx_cpSegmentShapeNew
#define cpPolyShapeNew cpx_cpPolyShapeNew
#define cpPolyShapeNewRaw cpx_cpPolyShapeNewRaw
#define cpBoxShapeNew cpx_cpBoxShapeNew
#define cpBoxShapeNew2 cpx_cpBoxShapeNew2
#define cpPinJointNew cpx_cpPinJointNew
#define cpSlideJointNew cpx_cpSlideJointNew
#define cpPivotJointNew cpx_cpPivotJointNew
#define cpPivotJointNew2 cpx_cpPivotJointNew2
#define cpGrooveJointNew cpx_cpGrooveJointNew
#define cpDampedSpringNew cpx_cpDampedSpringNew
#define cpDampedRotarySpringNew cpx_cpDampedRotarySpringNew
#define cpRotaryLimitJointNew cpx_cpRotaryLimitJointNew
#define cpRatchetJointNew cpx_cpRatchetJointNew
#define cpGearJointNew cpx_cpGearJointNew
#define cpSimpleMotorNew cpx_cpSimpleMotorNew

// Making an object in place. A world must know which objects it cannot free.
#define cpBodyAlloc cpx_cpBodyAlloc
#define cpBodyInit cpx_cpBodyInit
#define cpCircleShapeAlloc cpx_cpCircleShapeAlloc
#define cpCircleShapeInit cpx_cpCircleShapeInit
#define cpSegmentShapeAlloc cpx_cpSegmentShapeAlloc
#define cpSegmentShapeInit cpx_cpSegmentShapeInit
#define cpPolyShapeAlloc cpx_cpPolyShapeAlloc
#define cpPolyShapeInit cpx_cpPolyShapeInit
#define cpPolyShapeInitRaw cpx_cpPolyShapeInitRaw
#define cpBoxShapeInit cpx_cpBoxShapeInit
#define cpBoxShapeInit2 cpx_cpBoxShapeInit2
#define cpPinJointAlloc cpx_cpPinJointAlloc
#define cpPinJointInit cpx_cpPinJointInit
#define cpSlideJointAlloc cpx_cpSlideJointAlloc
#define cpSlideJointInit cpx_cpSlideJointInit
#define cpPivotJointAlloc cpx_cpPivotJointAlloc
#define cpPivotJointInit cpx_cpPivotJointInit
#define cpGrooveJointAlloc cpx_cpGrooveJointAlloc
#define cpGrooveJointInit cpx_cpGrooveJointInit
#define cpDampedSpringAlloc cpx_cpDampedSpringAlloc
#define cpDampedSpringInit cpx_cpDampedSpringInit
#define cpDampedRotarySpringAlloc cpx_cpDampedRotarySpringAlloc
#define cpDampedRotarySpringInit cpx_cpDampedRotarySpringInit
#define cpRotaryLimitJointAlloc cpx_cpRotaryLimitJointAlloc
#define cpRotaryLimitJointInit cpx_cpRotaryLimitJointInit
#define cpRatchetJointAlloc cpx_cpRatchetJointAlloc
#define cpRatchetJointInit cpx_cpRatchetJointInit
#define cpGearJointAlloc cpx_cpGearJointAlloc
#define cpGearJointInit cpx_cpGearJointInit
#define cpSimpleMotorAlloc cpx_cpSimpleMotorAlloc
#define cpSimpleMotorInit cpx_cpSimpleMotorInit

#endif
