#include "catalog.h"

const Scene *const scenes[SCENE_COUNT] = {&factoryScene, &beltsScene, &rewindScene, &stressScene,
                                          &depotScene};
