#include "catalog.h"

const Scene *const scenes[SCENE_COUNT] = {&factoryScene, &beltsScene, &rewindScene,
                                          &stressScene,  &depotScene, &puzzleScene};

const Scene *const tabs[TAB_COUNT] = {&factoryScene, &beltsScene, &rewindScene, &stressScene,
                                      &depotScene,   &duelScene,  &puzzleScene};
