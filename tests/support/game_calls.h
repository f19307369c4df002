// Chipmunk's calls as the random game makes them: as with redirect.h if `game->isHeard`, and
// otherwise as without it. Each needs a `game` in scope.
#ifndef TESTS_GAME_CALLS_H
#define TESTS_GAME_CALLS_H

#include <chipmunk/chipmunk_unsafe.h>
#include <chipmunk_ext/redirect_calls.h>

#define GAME_CALL(name) (game->isHeard ? cpx_##name : (name))

#define cpSpaceAddBody(...) GAME_CALL(cpSpaceAddBody)(__VA_ARGS__)
#define cpSpaceAddShape(...) GAME_CALL(cpSpaceAddShape)(__VA_ARGS__)
#define cpSpaceAddConstraint(...) GAME_CALL(cpSpaceAddConstraint)(__VA_ARGS__)
#define cpSpaceRemoveBody(...) GAME_CALL(cpSpaceRemoveBody)(__VA_ARGS__)
#define cpSpaceRemoveShape(...) GAME_CALL(cpSpaceRemoveShape)(__VA_ARGS__)
#define cpSpaceRemoveConstraint(...) GAME_CALL(cpSpaceRemoveConstraint)(__VA_ARGS__)
#define cpBodyFree(...) GAME_CALL(cpBodyFree)(__VA_ARGS__)
#define cpShapeFree(...) GAME_CALL(cpShapeFree)(__VA_ARGS__)
#define cpConstraintFree(...) GAME_CALL(cpConstraintFree)(__VA_ARGS__)
#define cpSpaceFree(...) GAME_CALL(cpSpaceFree)(__VA_ARGS__)
#define cpSpaceEachBody(...) GAME_CALL(cpSpaceEachBody)(__VA_ARGS__)
#define cpSpaceSetSleepTimeThreshold(...) GAME_CALL(cpSpaceSetSleepTimeThreshold)(__VA_ARGS__)
#define cpSpaceUseSpatialHash(...) GAME_CALL(cpSpaceUseSpatialHash)(__VA_ARGS__)
#define cpBodySleepWithGroup(...) GAME_CALL(cpBodySleepWithGroup)(__VA_ARGS__)
#define cpBodySetType(...) GAME_CALL(cpBodySetType)(__VA_ARGS__)
#define cpBodySetPosition(...) GAME_CALL(cpBodySetPosition)(__VA_ARGS__)
#define cpBodySetAngle(...) GAME_CALL(cpBodySetAngle)(__VA_ARGS__)
#define cpBodySetMoment(...) GAME_CALL(cpBodySetMoment)(__VA_ARGS__)
#define cpBodySetCenterOfGravity(...) GAME_CALL(cpBodySetCenterOfGravity)(__VA_ARGS__)
#define cpBodySetVelocity(...) GAME_CALL(cpBodySetVelocity)(__VA_ARGS__)
#define cpBodySetAngularVelocity(...) GAME_CALL(cpBodySetAngularVelocity)(__VA_ARGS__)
#define cpBodySetForce(...) GAME_CALL(cpBodySetForce)(__VA_ARGS__)
#define cpBodySetTorque(...) GAME_CALL(cpBodySetTorque)(__VA_ARGS__)
#define cpBodySetUserData(...) GAME_CALL(cpBodySetUserData)(__VA_ARGS__)
#define cpBodySetVelocityUpdateFunc(...) GAME_CALL(cpBodySetVelocityUpdateFunc)(__VA_ARGS__)
#define cpBodySetPositionUpdateFunc(...) GAME_CALL(cpBodySetPositionUpdateFunc)(__VA_ARGS__)
#define cpBodyApplyImpulseAtLocalPoint(...) GAME_CALL(cpBodyApplyImpulseAtLocalPoint)(__VA_ARGS__)
#define cpShapeSetBody(...) GAME_CALL(cpShapeSetBody)(__VA_ARGS__)
#define cpShapeSetMass(...) GAME_CALL(cpShapeSetMass)(__VA_ARGS__)
#define cpShapeSetDensity(...) GAME_CALL(cpShapeSetDensity)(__VA_ARGS__)
#define cpShapeSetSensor(...) GAME_CALL(cpShapeSetSensor)(__VA_ARGS__)
#define cpShapeSetElasticity(...) GAME_CALL(cpShapeSetElasticity)(__VA_ARGS__)
#define cpShapeSetFriction(...) GAME_CALL(cpShapeSetFriction)(__VA_ARGS__)
#define cpShapeSetSurfaceVelocity(...) GAME_CALL(cpShapeSetSurfaceVelocity)(__VA_ARGS__)
#define cpShapeSetUserData(...) GAME_CALL(cpShapeSetUserData)(__VA_ARGS__)
#define cpShapeSetCollisionType(...) GAME_CALL(cpShapeSetCollisionType)(__VA_ARGS__)
#define cpShapeSetFilter(...) GAME_CALL(cpShapeSetFilter)(__VA_ARGS__)
#define cpCircleShapeSetRadius(...) GAME_CALL(cpCircleShapeSetRadius)(__VA_ARGS__)
#define cpCircleShapeSetOffset(...) GAME_CALL(cpCircleShapeSetOffset)(__VA_ARGS__)
#define cpSegmentShapeSetNeighbors(...) GAME_CALL(cpSegmentShapeSetNeighbors)(__VA_ARGS__)
#define cpSegmentShapeSetEndpoints(...) GAME_CALL(cpSegmentShapeSetEndpoints)(__VA_ARGS__)
#define cpSegmentShapeSetRadius(...) GAME_CALL(cpSegmentShapeSetRadius)(__VA_ARGS__)
#define cpPolyShapeSetVerts(...) GAME_CALL(cpPolyShapeSetVerts)(__VA_ARGS__)
#define cpPolyShapeSetRadius(...) GAME_CALL(cpPolyShapeSetRadius)(__VA_ARGS__)
#define cpConstraintSetPreSolveFunc(...) GAME_CALL(cpConstraintSetPreSolveFunc)(__VA_ARGS__)
#define cpConstraintSetPostSolveFunc(...) GAME_CALL(cpConstraintSetPostSolveFunc)(__VA_ARGS__)
#define cpConstraintSetUserData(...) GAME_CALL(cpConstraintSetUserData)(__VA_ARGS__)

#endif
