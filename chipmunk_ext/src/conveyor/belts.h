// Conveyors as a feature of a world.
#ifndef CPX_BELTS_H
#define CPX_BELTS_H

#include "../world/feature.h"

typedef struct cpxBelts cpxBelts;

/// False if memory ran out.
bool cpxAddBelts(cpxWorld *world);
cpxBelts *cpxBeltsOf(const cpxWorld *world);

#endif
