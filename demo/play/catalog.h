// The list of scenes.
#ifndef DEMO_CATALOG_H
#define DEMO_CATALOG_H

#include "../scenes/scene.h"

/// The scenes that a Session plays come first, and then the duel.
enum { SCENE_COUNT = 5, TAB_COUNT = SCENE_COUNT + 1 };

extern const Scene *const scenes[TAB_COUNT];

#endif
