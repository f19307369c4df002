// Belts to test on, and ways to watch what they carry.
#ifndef TESTS_BELT_RIG_H
#define TESTS_BELT_RIG_H

#include "rig.h"

#define BELT_RADIUS 10.0
#define BELT_LENGTH 600.0
#define BELT_SPEED 100.0
#define DEGREE (CP_PI / 180)

/// The friction between a belt and a crate: 0.8 on each.
#define GRIP 0.64

/// The height of the centre of a crate that rests on a level belt.
#define RIDE_HEIGHT (BELT_RADIUS + CRATE / 2 - 0.05)

/// Results may depend on where a seam is, so tests sweep this many starting places.
enum { PHASES = 8 };

/// Shows a measured figure if CPX_FIGURES is set, and fails unless it is below `limit`.
#define EXPECT_BELOW(figure, limit) expectBelow(__func__, #figure, figure, limit)
void expectBelow(const char *test, const char *name, double figure, double limit);

/// A running belt with friction 0.8.
cpxConveyor *addPathBelt(Rig rig, int count, const cpVect *points, cpFloat speed);
cpxConveyor *addBelt(Rig rig, cpVect a, cpVect b, cpFloat speed);

/// A level belt from the origin, run on by `phase` eighths of a segment and a bit.
cpxConveyor *addLevelBelt(Rig rig, cpFloat segmentLength, int phase);

/// Runs a belt on by `distance` in one go, and leaves its speed as it was.
void windBelt(Rig rig, cpxConveyor *belt, double distance);

/// A frictionless upright wall whose left face is at `x`.
cpShape *addStop(Rig rig, cpFloat x);

/// A box of mass 1 and friction 0.8.
cpBody *addBox(Rig rig, cpVect position, cpFloat width, cpFloat height);

typedef struct BeltContact {
    int count;      ///< Of arbiters with a belt.
    cpVect impulse; ///< That the belts gave in the last step.
    cpFloat depth;  ///< The deepest overlap.
    cpVect ground;  ///< The velocity of the last part's body.
    cpShape *part;
} BeltContact;

BeltContact beltContact(cpBody *body);

typedef struct Parts {
    cpShape *shapes[512];
    int count;
} Parts;

Parts segmentsOf(cpxConveyor *belt);
Parts cleatsOf(cpxConveyor *belt);

/// One end of a part's shape, in the world.
cpVect partStart(const cpShape *shape);
cpVect partEnd(const cpShape *shape);

typedef struct Tally {
    int begins, separates;
} Tally;

/// Counts every collision in the space.
void tallyCollisions(Rig rig, Tally *tally);

int countBodies(Rig rig);
int cargoCount(cpxConveyor *belt);

#define FLOOR_WIDTH 40.0

/// A world seen from above, with no gravity.
Rig floorRigNew(size_t budget);

/// A running floor with friction 0.8 and the usual gravity.
cpxConveyor *addFloorBelt(Rig rig, int count, const cpVect *points, cpFloat speed);
cpxConveyor *addTile(Rig rig, cpVect a, cpVect b, cpFloat speed);

#endif
