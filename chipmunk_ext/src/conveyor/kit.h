// Making a belt's segments and cleats, and putting one set in the place of another.
#ifndef CPX_KIT_H
#define CPX_KIT_H

#include "belt.h"

/// How many segments of `length` the path needs: possibly more than any integer holds.
double cpxCountSegments(const cpxPath *path, cpFloat length);

/// Each returns NULL if memory ran out. The kit must go to cpxKitInstall.
cpxKit *cpxKitNewSegments(cpxConveyor *belt, cpFloat length);
cpxKit *cpxKitNewCleats(cpxConveyor *belt, int count, cpFloat height, cpFloat radius);

/// Makes `fresh`, which may be NULL, the belt's kit of its kind. It may run separate callbacks. If
/// memory runs out it disposes of `fresh`, changes nothing and returns false.
bool cpxKitInstall(cpxConveyor *belt, cpxKitKind kind, cpxKit *fresh);

/// Destroys all of the belt's parts, on the same terms.
bool cpxKitRemoveAll(cpxConveyor *belt);

/// Gives a part the belt's applied material, body type and place. The space must be unlocked, or
/// the part outside it.
void cpxFitPart(const cpxConveyor *belt, cpShape *shape);

/// Gives a part the belt's applied user data.
void cpxLabelPart(const cpxConveyor *belt, cpShape *shape);

#endif
