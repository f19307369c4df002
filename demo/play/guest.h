// Another game's world, which runs here without that game's functions.
#ifndef DEMO_GUEST_H
#define DEMO_GUEST_H

#include "../scenes/scene.h"

/// The scene's state: how its world is fitted to the stage.
typedef struct Guest {
    cpTransform toStage;
    cpFloat scale;
    int bodyCount;
} Guest;

/// Not in the catalog, since it builds nothing: it starts in a world that was loaded.
extern const Scene guestScene;

#endif
