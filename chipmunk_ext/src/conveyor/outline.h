// The closed track round a belt's surface, along which its cleats travel.
#ifndef CPX_OUTLINE_H
#define CPX_OUTLINE_H

#include "path.h"

typedef struct cpxMark {
    cpVect point;
    double distance;
} cpxMark;

/// It starts on the left of the path's first point and runs the way a positive speed does. The last
/// mark repeats the first.
typedef struct cpxOutline {
    cpxMark *marks;
    int count;
    double length;
} cpxOutline;

/// Traces at `radius`, which is above 0, from the path. With NULL for `marks` it only counts them.
cpxOutline cpxOutlineTrace(const cpxPath *path, cpFloat radius, cpxMark *marks);

/// The point at any distance along the outline, laps included.
cpVect cpxOutlinePoint(const cpxOutline *outline, double distance);

#endif
