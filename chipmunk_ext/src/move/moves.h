// Moves of kinematic bodies as a feature of a world.
#ifndef CPX_MOVES_H
#define CPX_MOVES_H

#include "../world/feature.h"

/// False if memory ran out.
bool cpxAddMoves(cpxWorld *world);

#endif
