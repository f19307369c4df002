#include "catalog.h"

const Scene *const scenes[TAB_COUNT] = {&factoryScene, &beltsScene, &rewindScene,
                                        &stressScene,  &depotScene, &duelScene};
