// The things that scenes are built from. All of them belong to the world, so they rewind.
#ifndef DEMO_PROPS_H
#define DEMO_PROPS_H

#include "scene.h"

#define DEGREES (CP_PI / 180)

/// Each has a new body of mass 1, and friction 0.8.
cpShape *propBox(const Stage *stage, cpVect at, cpFloat width, cpFloat height, Color color);
cpShape *propBall(const Stage *stage, cpVect at, cpFloat radius, Color color);

/// All three are static.
cpShape *propBlock(const Stage *stage, cpBB area);
cpShape *propWall(const Stage *stage, cpVect a, cpVect b, cpFloat radius, Color color);
cpShape *propSensor(const Stage *stage, cpBB area, cpCollisionType type, Color color);

/// A running belt of radius 10.
cpxConveyor *propBelt(const Stage *stage, cpVect a, cpVect b, cpFloat speed);

/// Destroys a dynamic body. No other kind is cargo, whatever a file says, and NULL is ignored.
void destroyCargo(cpxWorld *world, cpBody *body);

/// The dynamic body at or close to `point`, or NULL.
cpBody *bodyAt(const Stage *stage, cpVect point);

#endif
