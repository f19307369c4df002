// The functions that redirect.h sends Chipmunk's calls to. A game does not name them itself.
#ifndef CHIPMUNK_EXT_REDIRECT_CALLS_H
#define CHIPMUNK_EXT_REDIRECT_CALLS_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

CPX_EXPORT cpxWorld *cpxWorldNewRedirected(cpSpace *space, double dt);

CPX_EXPORT cpBody *cpx_cpSpaceAddBody(cpSpace *space, cpBody *body);
CPX_EXPORT cpShape *cpx_cpSpaceAddShape(cpSpace *space, cpShape *shape);
CPX_EXPORT cpConstraint *cpx_cpSpaceAddConstraint(cpSpace *space, cpConstraint *constraint);
CPX_EXPORT void cpx_cpSpaceRemoveBody(cpSpace *space, cpBody *body);
CPX_EXPORT void cpx_cpSpaceRemoveShape(cpSpace *space, cpShape *shape);
CPX_EXPORT void cpx_cpSpaceRemoveConstraint(cpSpace *space, cpConstraint *constraint);
CPX_EXPORT void cpx_cpBodyFree(cpBody *body);
CPX_EXPORT void cpx_cpShapeFree(cpShape *shape);
CPX_EXPORT void cpx_cpConstraintFree(cpConstraint *constraint);
CPX_EXPORT void cpx_cpSpaceFree(cpSpace *space);
CPX_EXPORT void cpx_cpBodyDestroy(cpBody *body);
CPX_EXPORT void cpx_cpShapeDestroy(cpShape *shape);
CPX_EXPORT void cpx_cpConstraintDestroy(cpConstraint *constraint);
CPX_EXPORT void cpx_cpSpaceDestroy(cpSpace *space);

CPX_EXPORT void cpx_cpSpaceEachBody(cpSpace *space, cpSpaceBodyIteratorFunc func, void *data);
CPX_EXPORT void cpx_cpSpaceSetSleepTimeThreshold(cpSpace *space, cpFloat sleepTimeThreshold);
CPX_EXPORT void cpx_cpSpaceUseSpatialHash(cpSpace *space, cpFloat dim, int count);
CPX_EXPORT void cpx_cpBodySleep(cpBody *body);
CPX_EXPORT void cpx_cpBodySleepWithGroup(cpBody *body, cpBody *group);

CPX_EXPORT void cpx_cpBodySetType(cpBody *body, cpBodyType type);
CPX_EXPORT void cpx_cpBodySetPosition(cpBody *body, cpVect pos);
CPX_EXPORT void cpx_cpBodySetAngle(cpBody *body, cpFloat a);
CPX_EXPORT void cpx_cpBodyUpdatePosition(cpBody *body, cpFloat dt);
CPX_EXPORT void cpx_cpBodySetMoment(cpBody *body, cpFloat i);
CPX_EXPORT void cpx_cpBodySetCenterOfGravity(cpBody *body, cpVect cog);
CPX_EXPORT void cpx_cpBodySetVelocity(cpBody *body, cpVect velocity);
CPX_EXPORT void cpx_cpBodySetAngularVelocity(cpBody *body, cpFloat angularVelocity);
CPX_EXPORT void cpx_cpBodySetForce(cpBody *body, cpVect force);
CPX_EXPORT void cpx_cpBodySetTorque(cpBody *body, cpFloat torque);
CPX_EXPORT void cpx_cpBodySetUserData(cpBody *body, cpDataPointer userData);
CPX_EXPORT void cpx_cpBodySetVelocityUpdateFunc(cpBody *body, cpBodyVelocityFunc velocityFunc);
CPX_EXPORT void cpx_cpBodySetPositionUpdateFunc(cpBody *body, cpBodyPositionFunc positionFunc);
CPX_EXPORT void cpx_cpBodyApplyForceAtWorldPoint(cpBody *body, cpVect force, cpVect point);
CPX_EXPORT void cpx_cpBodyApplyForceAtLocalPoint(cpBody *body, cpVect force, cpVect point);
CPX_EXPORT void cpx_cpBodyApplyImpulseAtWorldPoint(cpBody *body, cpVect impulse, cpVect point);
CPX_EXPORT void cpx_cpBodyApplyImpulseAtLocalPoint(cpBody *body, cpVect impulse, cpVect point);

CPX_EXPORT void cpx_cpShapeSetBody(cpShape *shape, cpBody *body);
CPX_EXPORT void cpx_cpShapeSetMass(cpShape *shape, cpFloat mass);
CPX_EXPORT void cpx_cpShapeSetDensity(cpShape *shape, cpFloat density);
CPX_EXPORT void cpx_cpShapeSetSensor(cpShape *shape, cpBool sensor);
CPX_EXPORT void cpx_cpShapeSetElasticity(cpShape *shape, cpFloat elasticity);
CPX_EXPORT void cpx_cpShapeSetFriction(cpShape *shape, cpFloat friction);
CPX_EXPORT void cpx_cpShapeSetSurfaceVelocity(cpShape *shape, cpVect surfaceVelocity);
CPX_EXPORT void cpx_cpShapeSetUserData(cpShape *shape, cpDataPointer userData);
CPX_EXPORT void cpx_cpShapeSetCollisionType(cpShape *shape, cpCollisionType collisionType);
CPX_EXPORT void cpx_cpShapeSetFilter(cpShape *shape, cpShapeFilter filter);
CPX_EXPORT void cpx_cpCircleShapeSetRadius(cpShape *shape, cpFloat radius);
CPX_EXPORT void cpx_cpCircleShapeSetOffset(cpShape *shape, cpVect offset);
CPX_EXPORT void cpx_cpSegmentShapeSetNeighbors(cpShape *shape, cpVect prev, cpVect next);
CPX_EXPORT void cpx_cpSegmentShapeSetEndpoints(cpShape *shape, cpVect a, cpVect b);
CPX_EXPORT void cpx_cpSegmentShapeSetRadius(cpShape *shape, cpFloat radius);
CPX_EXPORT void cpx_cpPolyShapeSetVerts(cpShape *shape, int count, cpVect *verts,
                                        cpTransform transform);
CPX_EXPORT void cpx_cpPolyShapeSetVertsRaw(cpShape *shape, int count, cpVect *verts);
CPX_EXPORT void cpx_cpPolyShapeSetRadius(cpShape *shape, cpFloat radius);

CPX_EXPORT void cpx_cpConstraintSetPreSolveFunc(cpConstraint *constraint,
                                                cpConstraintPreSolveFunc preSolveFunc);
CPX_EXPORT void cpx_cpConstraintSetPostSolveFunc(cpConstraint *constraint,
                                                 cpConstraintPostSolveFunc postSolveFunc);
CPX_EXPORT void cpx_cpConstraintSetUserData(cpConstraint *constraint, cpDataPointer userData);

CPX_EXPORT cpBody *cpx_cpBodyNew(cpFloat mass, cpFloat moment);
CPX_EXPORT cpBody *cpx_cpBodyNewKinematic(void);
CPX_EXPORT cpBody *cpx_cpBodyNewStatic(void);
CPX_EXPORT cpShape *cpx_cpCircleShapeNew(cpBody *body, cpFloat radius, cpVect offset);
CPX_EXPORT cpShape *cpx_cpSegmentShapeNew(cpBody *body, cpVect a, cpVect b, cpFloat radius);
CPX_EXPORT cpShape *cpx_cpPolyShapeNew(cpBody *body, int count, const cpVect *verts,
                                       cpTransform transform, cpFloat radius);
CPX_EXPORT cpShape *cpx_cpPolyShapeNewRaw(cpBody *body, int count, const cpVect *verts,
                                          cpFloat radius);
CPX_EXPORT cpShape *cpx_cpBoxShapeNew(cpBody *body, cpFloat width, cpFloat height, cpFloat radius);
CPX_EXPORT cpShape *cpx_cpBoxShapeNew2(cpBody *body, cpBB box, cpFloat radius);
CPX_EXPORT cpConstraint *cpx_cpPinJointNew(cpBody *a, cpBody *b, cpVect anchorA, cpVect anchorB);
CPX_EXPORT cpConstraint *cpx_cpSlideJointNew(cpBody *a, cpBody *b, cpVect anchorA, cpVect anchorB,
                                             cpFloat min, cpFloat max);
CPX_EXPORT cpConstraint *cpx_cpPivotJointNew(cpBody *a, cpBody *b, cpVect pivot);
CPX_EXPORT cpConstraint *cpx_cpPivotJointNew2(cpBody *a, cpBody *b, cpVect anchorA, cpVect anchorB);
CPX_EXPORT cpConstraint *cpx_cpGrooveJointNew(cpBody *a, cpBody *b, cpVect groove_a,
                                              cpVect groove_b, cpVect anchorB);
CPX_EXPORT cpConstraint *cpx_cpDampedSpringNew(cpBody *a, cpBody *b, cpVect anchorA, cpVect anchorB,
                                               cpFloat restLength, cpFloat stiffness,
                                               cpFloat damping);
CPX_EXPORT cpConstraint *cpx_cpDampedRotarySpringNew(cpBody *a, cpBody *b, cpFloat restAngle,
                                                     cpFloat stiffness, cpFloat damping);
CPX_EXPORT cpConstraint *cpx_cpRotaryLimitJointNew(cpBody *a, cpBody *b, cpFloat min, cpFloat max);
CPX_EXPORT cpConstraint *cpx_cpRatchetJointNew(cpBody *a, cpBody *b, cpFloat phase,
                                               cpFloat ratchet);
CPX_EXPORT cpConstraint *cpx_cpGearJointNew(cpBody *a, cpBody *b, cpFloat phase, cpFloat ratio);
CPX_EXPORT cpConstraint *cpx_cpSimpleMotorNew(cpBody *a, cpBody *b, cpFloat rate);

CPX_EXPORT cpBody *cpx_cpBodyAlloc(void);
CPX_EXPORT cpBody *cpx_cpBodyInit(cpBody *body, cpFloat mass, cpFloat moment);
CPX_EXPORT cpCircleShape *cpx_cpCircleShapeAlloc(void);
CPX_EXPORT cpCircleShape *cpx_cpCircleShapeInit(cpCircleShape *circle, cpBody *body, cpFloat radius,
                                                cpVect offset);
CPX_EXPORT cpSegmentShape *cpx_cpSegmentShapeAlloc(void);
CPX_EXPORT cpSegmentShape *cpx_cpSegmentShapeInit(cpSegmentShape *seg, cpBody *body, cpVect a,
                                                  cpVect b, cpFloat radius);
CPX_EXPORT cpPolyShape *cpx_cpPolyShapeAlloc(void);
CPX_EXPORT cpPolyShape *cpx_cpPolyShapeInit(cpPolyShape *poly, cpBody *body, int count,
                                            const cpVect *verts, cpTransform transform,
                                            cpFloat radius);
CPX_EXPORT cpPolyShape *cpx_cpPolyShapeInitRaw(cpPolyShape *poly, cpBody *body, int count,
                                               const cpVect *verts, cpFloat radius);
CPX_EXPORT cpPolyShape *cpx_cpBoxShapeInit(cpPolyShape *poly, cpBody *body, cpFloat width,
                                           cpFloat height, cpFloat radius);
CPX_EXPORT cpPolyShape *cpx_cpBoxShapeInit2(cpPolyShape *poly, cpBody *body, cpBB box,
                                            cpFloat radius);
CPX_EXPORT cpPinJoint *cpx_cpPinJointAlloc(void);
CPX_EXPORT cpPinJoint *cpx_cpPinJointInit(cpPinJoint *joint, cpBody *a, cpBody *b, cpVect anchorA,
                                          cpVect anchorB);
CPX_EXPORT cpSlideJoint *cpx_cpSlideJointAlloc(void);
CPX_EXPORT cpSlideJoint *cpx_cpSlideJointInit(cpSlideJoint *joint, cpBody *a, cpBody *b,
                                              cpVect anchorA, cpVect anchorB, cpFloat min,
                                              cpFloat max);
CPX_EXPORT cpPivotJoint *cpx_cpPivotJointAlloc(void);
CPX_EXPORT cpPivotJoint *cpx_cpPivotJointInit(cpPivotJoint *joint, cpBody *a, cpBody *b,
                                              cpVect anchorA, cpVect anchorB);
CPX_EXPORT cpGrooveJoint *cpx_cpGrooveJointAlloc(void);
CPX_EXPORT cpGrooveJoint *cpx_cpGrooveJointInit(cpGrooveJoint *joint, cpBody *a, cpBody *b,
                                                cpVect groove_a, cpVect groove_b, cpVect anchorB);
CPX_EXPORT cpDampedSpring *cpx_cpDampedSpringAlloc(void);
CPX_EXPORT cpDampedSpring *cpx_cpDampedSpringInit(cpDampedSpring *joint, cpBody *a, cpBody *b,
                                                  cpVect anchorA, cpVect anchorB,
                                                  cpFloat restLength, cpFloat stiffness,
                                                  cpFloat damping);
CPX_EXPORT cpDampedRotarySpring *cpx_cpDampedRotarySpringAlloc(void);
CPX_EXPORT cpDampedRotarySpring *cpx_cpDampedRotarySpringInit(cpDampedRotarySpring *joint,
                                                              cpBody *a, cpBody *b,
                                                              cpFloat restAngle, cpFloat stiffness,
                                                              cpFloat damping);
CPX_EXPORT cpRotaryLimitJoint *cpx_cpRotaryLimitJointAlloc(void);
CPX_EXPORT cpRotaryLimitJoint *cpx_cpRotaryLimitJointInit(cpRotaryLimitJoint *joint, cpBody *a,
                                                          cpBody *b, cpFloat min, cpFloat max);
CPX_EXPORT cpRatchetJoint *cpx_cpRatchetJointAlloc(void);
CPX_EXPORT cpRatchetJoint *cpx_cpRatchetJointInit(cpRatchetJoint *joint, cpBody *a, cpBody *b,
                                                  cpFloat phase, cpFloat ratchet);
CPX_EXPORT cpGearJoint *cpx_cpGearJointAlloc(void);
CPX_EXPORT cpGearJoint *cpx_cpGearJointInit(cpGearJoint *joint, cpBody *a, cpBody *b, cpFloat phase,
                                            cpFloat ratio);
CPX_EXPORT cpSimpleMotor *cpx_cpSimpleMotorAlloc(void);
CPX_EXPORT cpSimpleMotor *cpx_cpSimpleMotorInit(cpSimpleMotor *joint, cpBody *a, cpBody *b,
                                                cpFloat rate);

#ifdef __cplusplus
}
#endif

#endif
