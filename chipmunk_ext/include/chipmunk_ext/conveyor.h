// Conveyors: belts of kinematic segments that carry cargo by friction, seen from the side or from
// above.
#ifndef CHIPMUNK_EXT_CONVEYOR_H
#define CHIPMUNK_EXT_CONVEYOR_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

// A belt's outline is that of Chipmunk segments through its points. A positive speed moves the
// left-hand side (the top, with y up and the first point on the left) from the first point to the
// last; the ends turn like rollers and the other side runs back. For every kind of belt, a last
// point equal to the first closes the loop: it then has no ends, and its cleats stay on the left.
//
// Every change is legal in any callback and applies, whole, in the next step; a getter returns what
// was last set. All of it rewinds, creation and destruction too. Until its first step a belt takes
// all but its speed at once, so a level can be queried as soon as it is built.
//
// A belt's parts are bodies with one segment shape each. They report no contact with any belt, or
// with static shapes other than sensors.

/// The most that one belt can have.
#define CPX_CONVEYOR_MAX_POINTS 4096
#define CPX_CONVEYOR_MAX_SEGMENTS 8192
#define CPX_CONVEYOR_MAX_CLEATS 4096

/// The largest size of any coordinate, length, speed or other number given to a belt.
#define CPX_CONVEYOR_MAX_VALUE 1e12

typedef void (*cpxConveyorFunc)(cpxConveyor *belt, void *data);
typedef void (*cpxConveyorShapeFunc)(cpxConveyor *belt, cpShape *shape, void *data);
typedef void (*cpxConveyorBodyFunc)(cpxConveyor *belt, cpBody *body, void *data);

/// A stopped, straight belt, which the world owns. Coincident points are refused.
CPX_EXPORT cpxConveyor *cpxConveyorNew(cpxWorld *world, cpVect a, cpVect b, cpFloat radius);

/// A stopped belt through `count` points, which are copied. It may turn by up to 150 degrees at a
/// point.
CPX_EXPORT cpxConveyor *cpxConveyorNewPath(cpxWorld *world, int count, const cpVect *points,
                                           cpFloat radius);

/// A stopped belt seen from above, `width` wide along its points, with square ends and round
/// corners. It blocks nothing: its shapes are sensors. It drags each dynamic body whose centre of
/// gravity is over it, and turns it through bends, by friction, as if `gravity` pressed it down.
/// Where floors overlap, a running one carries before a stopped one; at a junction, the one that
/// goes on; otherwise the newest. A run too short for its corners is refused, as are
/// slats and cleats.
CPX_EXPORT cpxConveyor *cpxConveyorNewFloor(cpxWorld *world, int count, const cpVect *points,
                                            cpFloat width, cpFloat gravity);
CPX_EXPORT cpBool cpxConveyorIsFloor(const cpxConveyor *belt);

/// As given to a floor; 0 for any other belt.
CPX_EXPORT cpFloat cpxConveyorGetGravity(const cpxConveyor *belt);

/// Takes the belt away. A rewind brings it back at the same address; until CPX_OBJECT_RELEASED, any
/// change to it is a harmless error.
CPX_EXPORT cpxStatus cpxConveyorDestroy(cpxConveyor *belt);

/// Surface speed in units a second; default 0. Cargo can sleep on a stopped belt.
CPX_EXPORT cpxStatus cpxConveyorSetSpeed(cpxConveyor *belt, cpFloat speed);
CPX_EXPORT cpFloat cpxConveyorGetSpeed(const cpxConveyor *belt);

/// Default 1.
CPX_EXPORT cpxStatus cpxConveyorSetFriction(cpxConveyor *belt, cpFloat friction);
CPX_EXPORT cpFloat cpxConveyorGetFriction(const cpxConveyor *belt);

/// Default 0.
CPX_EXPORT cpxStatus cpxConveyorSetElasticity(cpxConveyor *belt, cpFloat elasticity);
CPX_EXPORT cpFloat cpxConveyorGetElasticity(const cpxConveyor *belt);

CPX_EXPORT cpxStatus cpxConveyorSetFilter(cpxConveyor *belt, cpShapeFilter filter);
CPX_EXPORT cpShapeFilter cpxConveyorGetFilter(const cpxConveyor *belt);

CPX_EXPORT cpxStatus cpxConveyorSetCollisionType(cpxConveyor *belt, cpCollisionType type);
CPX_EXPORT cpCollisionType cpxConveyorGetCollisionType(const cpxConveyor *belt);

/// The belt's user data, which is also given to each of its bodies and shapes.
CPX_EXPORT cpxStatus cpxConveyorSetUserData(cpxConveyor *belt, cpDataPointer userData);
CPX_EXPORT cpDataPointer cpxConveyorGetUserData(const cpxConveyor *belt);

/// Whether a floor draws cargo to its centre line, over about one width of travel. On by default;
/// off, cargo keeps its lane. Any other belt refuses it.
CPX_EXPORT cpxStatus cpxConveyorSetCentering(cpxConveyor *belt, cpBool centering);
CPX_EXPORT cpBool cpxConveyorGetCentering(const cpxConveyor *belt);

/// The length of the segments that leapfrog along the belt. Default 0: one for each straight run.
/// A new length replaces the segments as cpxWorldDestroyBody and cpxWorldAddBody would: at once, or
/// when the space is unlocked.
CPX_EXPORT cpxStatus cpxConveyorSetSegmentLength(cpxConveyor *belt, cpFloat length);
CPX_EXPORT cpFloat cpxConveyorGetSegmentLength(const cpxConveyor *belt);

/// `count` evenly spaced cleats that travel round the whole outline; 0, the default, for none.
/// Each is a capsule of `radius` whose tip is `height` above the surface. New values replace the
/// cleats in the way that a new length replaces the segments.
CPX_EXPORT cpxStatus cpxConveyorSetCleats(cpxConveyor *belt, int count, cpFloat height,
                                          cpFloat radius);

/// All 0 while there are no cleats.
CPX_EXPORT int cpxConveyorGetCleatCount(const cpxConveyor *belt);
CPX_EXPORT cpFloat cpxConveyorGetCleatHeight(const cpxConveyor *belt);
CPX_EXPORT cpFloat cpxConveyorGetCleatRadius(const cpxConveyor *belt);

/// Moves or swings the whole belt, whose points are local to the pose (at first the identity).
/// Before its first step a belt is simply placed; later it sweeps there over one step, with its
/// cargo, turning the shorter way.
CPX_EXPORT cpxStatus cpxConveyorSetPose(cpxConveyor *belt, cpxPose pose);
CPX_EXPORT cpxPose cpxConveyorGetPose(const cpxConveyor *belt);

/// Puts the belt at `pose` with no sweep and no velocity: at once, or when the space is unlocked.
/// Cargo is woken but not moved. A cpxConveyorSetPose that follows sweeps from there.
CPX_EXPORT cpxStatus cpxConveyorTeleport(cpxConveyor *belt, cpxPose pose);

/// A new path for the same belt, copied and checked as at its making. Settings and travel stay, the
/// cleats keep their number and their spacing's phase, and nothing is flung. It replaces the parts
/// in the way that a new segment length does.
CPX_EXPORT cpxStatus cpxConveyorSetPoints(cpxConveyor *belt, int count, const cpVect *points);

/// The path, local to the pose. A floor's radius is half its width.
CPX_EXPORT int cpxConveyorGetPointCount(const cpxConveyor *belt);
CPX_EXPORT cpVect cpxConveyorGetPoint(const cpxConveyor *belt, int index);
CPX_EXPORT cpFloat cpxConveyorGetRadius(const cpxConveyor *belt);

/// The signed distance that the surface has moved: scroll a texture by it. Like cargo, it moves in
/// each step by the speed of the step before.
CPX_EXPORT double cpxConveyorGetTravel(const cpxConveyor *belt);

/// The velocity of the surface nearest `point`, which is in the world: either side, a roller or a
/// floor, with the belt's own motion. It is the last step's, or before any, the first's.
CPX_EXPORT cpVect cpxConveyorGetVelocityAt(const cpxConveyor *belt, cpVect point);

/// Pose and travel at the moment that cpxWorldGetDrawPose shows.
CPX_EXPORT cpxPose cpxConveyorGetDrawPose(const cpxConveyor *belt);
CPX_EXPORT double cpxConveyorGetDrawTravel(const cpxConveyor *belt);

/// The line that the tread follows, local to the pose: its length, and the point and heading at any
/// distance round it. It starts by the first point and goes the way that a positive speed does:
/// round the surface, round the left side of a loop, or along a floor's centre line, whose corners
/// are arcs of half its width.
CPX_EXPORT cpFloat cpxConveyorGetOutlineLength(const cpxConveyor *belt);
CPX_EXPORT cpxPose cpxConveyorGetOutlinePose(const cpxConveyor *belt, double distance);

/// Visits the segment shapes now in use, or the cleats. Each has a body of its own.
CPX_EXPORT cpxStatus cpxConveyorEachSegment(cpxConveyor *belt, cpxConveyorShapeFunc func,
                                            void *data);
CPX_EXPORT cpxStatus cpxConveyorEachCleat(cpxConveyor *belt, cpxConveyorShapeFunc func, void *data);

/// Visits each dynamic body that touched the belt in the last step or sleeps on it, once. `func`
/// may remove bodies through the world. In a begin or pre-solve handler, that is the step before.
CPX_EXPORT cpxStatus cpxConveyorEachCargo(cpxConveyor *belt, cpxConveyorBodyFunc func, void *data);

/// Visits the world's belts, oldest first.
CPX_EXPORT cpxStatus cpxWorldEachConveyor(cpxWorld *world, cpxConveyorFunc func, void *data);

/// The belt that `shape` is part of, or NULL: for collision handlers and queries.
CPX_EXPORT cpxConveyor *cpxShapeGetConveyor(const cpShape *shape);

#ifdef __cplusplus
}
#endif

#endif
