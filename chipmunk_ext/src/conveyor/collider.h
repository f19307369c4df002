// Where the step of the physics calls the belts.
#ifndef CPX_COLLIDER_H
#define CPX_COLLIDER_H

#include "belt.h"

void cpxColliderInstall(cpxBelts *belts);

/// Comes before each step of the physics.
void cpxColliderReset(cpxBelts *belts);

#endif
