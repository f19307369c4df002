// Making a belt's segments and cleats, and putting one set in the place of another.
#ifndef CPX_KIT_H
#define CPX_KIT_H

#include "belt.h"

/// How many segments of `length` the path needs: possibly more than any integer holds.
double cpxCountSegments(const cpxPath *path, cpFloat length);

/// What a belt's parts are made from.
typedef struct cpxLayout {
    cpxPath *path;
    cpFloat segmentLength;
    cpxCleats cleats;
} cpxLayout;

cpxLayout cpxBeltLayout(const cpxConveyor *belt);

/// Replaces those of the belt's kits that differ in `layout`; with no path, it destroys them all.
/// It may run separate callbacks. If memory runs out it changes nothing and returns false.
bool cpxBeltRefit(cpxConveyor *belt, cpxLayout layout);

/// For a load: gives a belt that has no kits those of its layout, with parts that the world does
/// not know of. False if memory ran out. If the load fails, they must be discarded either way.
bool cpxBeltMakeKits(cpxConveyor *belt);
void cpxBeltDiscardKits(cpxConveyor *belt);

/// Makes the path of the belt's segments its own, after those have changed.
void cpxBeltFollowKit(cpxConveyor *belt);

/// Gives a part the belt's applied material, body type and place. The space must be unlocked, or
/// the part outside it.
void cpxFitPart(const cpxConveyor *belt, cpShape *shape);

/// Gives a part the belt's applied user data.
void cpxLabelPart(const cpxConveyor *belt, cpShape *shape);

#endif
