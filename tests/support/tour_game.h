// The tour's level and rules. All of its play happens in callbacks, so any step can be redone.
#ifndef TESTS_TOUR_GAME_H
#define TESTS_TOUR_GAME_H

#include "rig.h"

typedef struct TourGame {
    struct {
        cpxConveyor *belt, *lift;
        cpBody *pooled, *stray;
        cpShape *pooledShape;
        cpxTimer spawner, alarm;
        long touches;
    } state;            ///< Rewinds.
    long lateState[40]; ///< Rewinds for a while.
    cpSpace *space;
    cpShape *floor, *bin;
    cpBody *sleeper;
    cpFloat speed;
    long unreleased; ///< Bodies, belts and timers that the world has yet to report as RELEASED.
    bool wentShort;  ///< A call in a callback was refused memory.
} TourGame;

/// Builds the part of the level that is older than the world.
void tourGameInit(TourGame *game, cpFloat speed);

/// Hooks the script to the world's steps. It allocates nothing.
void tourGameAttach(TourGame *game, cpxWorld *world);

/// Comes after cpxWorldFree.
void tourGameFree(TourGame *game);

#endif
