// The closed track round a belt's surface, along which its cleats travel.
#ifndef CPX_OUTLINE_H
#define CPX_OUTLINE_H

#include "path.h"

typedef struct cpxMark {
    cpVect point;
    double distance;
    double headingSum; ///< The integral, up to here, of the track's angle.
} cpxMark;

/// It starts on the left of the path's first point and runs the way a positive speed does. The last
/// mark repeats the first.
typedef struct cpxOutline {
    cpxMark *marks;
    int count;
    double length;
} cpxOutline;

/// With NULL for `marks` it only counts them.
cpxOutline cpxOutlineTrace(const cpxPath *path, cpxMark *marks);

/// The point at any distance along the outline, laps included.
cpVect cpxOutlinePoint(const cpxOutline *outline, double distance);

/// The track's mean angle within `reach` of that point. `reach` is above 0 and under a lap.
double cpxOutlineHeading(const cpxOutline *outline, double distance, double reach);

#endif
