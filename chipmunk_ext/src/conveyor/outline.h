// The line that a belt's tread and cleats follow: round its surface, or down a floor's middle.
#ifndef CPX_OUTLINE_H
#define CPX_OUTLINE_H

#include <chipmunk_ext/conveyor.h>

typedef struct cpxPath cpxPath;

/// A straight line or an arc.
typedef struct cpxPiece {
    cpVect start, direction;
    double curvature;  ///< Anticlockwise, in radians for each unit of length.
    double distance;   ///< The length of the pieces before it.
    double heading;    ///< At its start.
    double headingSum; ///< The integral of the heading up to there.
} cpxPiece;

/// It starts by the path's first point and runs the way a positive speed does.
typedef struct cpxOutline {
    cpxPiece *pieces;
    int count;
    double length;
    double turn, headingSum; ///< Over a whole lap.
} cpxOutline;

/// The most pieces that a path of so many runs can need.
static inline size_t cpxMostPieces(size_t runCount) {
    return 4 * runCount;
}

cpxOutline cpxOutlineTrace(const cpxPath *path, cpxPiece *pieces);

/// The point and heading at any distance along the outline, laps included.
cpxPose cpxOutlinePose(const cpxOutline *outline, double distance);

/// The mean heading within `reach` of that point. `reach` is above 0 and under a lap.
double cpxOutlineHeading(const cpxOutline *outline, double distance, double reach);

#endif
