// The list of scenes.
#ifndef DEMO_CATALOG_H
#define DEMO_CATALOG_H

#include "../scenes/scene.h"

enum { SCENE_COUNT = 6, TAB_COUNT = SCENE_COUNT + 1 };

/// Those that a Session plays. A file names its scene by its place here.
extern const Scene *const scenes[SCENE_COUNT];

/// The same and the duel, in the order of their keys.
extern const Scene *const tabs[TAB_COUNT];

#endif
