// The list of scenes.
#ifndef DEMO_CATALOG_H
#define DEMO_CATALOG_H

#include "../scenes/scene.h"

enum { SCENE_COUNT = 5 };

extern const Scene *const scenes[SCENE_COUNT];

#endif
