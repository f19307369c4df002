// A belt's path, as straight runs, and its outline. Everything here is local to the belt's pose.
#ifndef CPX_CONVEYOR_PATH_H
#define CPX_CONVEYOR_PATH_H

#include <chipmunk_ext/conveyor.h>
#include <float.h>
#include <stdbool.h>

typedef struct cpxPath cpxPath;

/// A straight line or an arc.
typedef struct cpxPiece {
    cpVect start, direction;
    double curvature;  ///< Anticlockwise, in radians for each unit of length.
    double distance;   ///< The length of the pieces before it.
    double heading;    ///< At its start.
    double headingSum; ///< The integral of the heading up to there.
} cpxPiece;

/// The line that the tread and cleats follow: round a belt's surface, or down a floor's middle.
/// It starts by the path's first point and runs the way a positive speed does.
typedef struct cpxOutline {
    cpxPiece *pieces;
    int count;
    double length;
    double turn, headingSum; ///< Over a whole lap.
} cpxOutline;

/// The point and heading at any distance along the outline, laps included.
cpxPose cpxOutlinePose(const cpxOutline *outline, double distance);

/// The mean heading within `reach` of that point. `reach` is above 0 and under a lap.
double cpxOutlineHeading(const cpxOutline *outline, double distance, double reach);

/// A straight stretch of a path.
typedef struct cpxPathRun {
    cpVect start, direction;
    cpFloat length, angle;
    double offset; ///< The length of the runs before it.
} cpxPathRun;

/// Immutable and reference counted: the belt holds it, as does each set of parts made for it.
struct cpxPath {
    cpxPathRun *runs;
    cpVect *points; ///< As given. Points in a straight line make one run.
    int runCount, pointCount;
    cpFloat radius; ///< Half of a floor's width.
    bool isFloor, isClosed;
    cpxOutline outline;
    size_t holds, bytes;
};

/// True, with the message set, unless `value` is within CPX_CONVEYOR_MAX_VALUE of 0.
bool cpxRefuseBadBeltValue(double value, const char *name, const char *caller);

/// The same for a value that may not be negative either.
bool cpxRefuseBadBeltAmount(double value, const char *name, const char *caller);

/// Makes a path, held once, or says why a belt cannot follow the points.
cpxStatus cpxPathNew(cpxPath **path, int count, const cpVect *points, cpFloat radius, bool isFloor,
                     const char *caller);

cpxPath *cpxPathHold(cpxPath *path);

/// NULL is ignored.
void cpxPathDrop(cpxPath *path);

/// The index of the run before (`way` is -1) or after (1) that one, or -1 at an end.
static inline int cpxRunBeside(const cpxPath *path, int index, int way) {
    const int beside = index + way;
    if (beside >= 0 && beside < path->runCount) return beside;
    return !path->isClosed ? -1 : beside < 0 ? path->runCount - 1 : 0;
}

/// Anticlockwise, from one direction to another.
static inline double cpxTurnBetween(cpVect in, cpVect out) {
    const cpFloat sine = cpvcross(in, out), cosine = cpvdot(in, out);
    return sine == 0 && cosine > 0 ? 0 : cpfatan2(sine, cosine);
}

/// Whether the turn is sharper than a belt can make.
bool cpxDoublesBack(cpVect in, cpVect out);

/// How far short of a corner, between two unit directions, its inner point is.
static inline cpFloat cpxCornerReach(cpVect in, cpVect out, cpFloat radius) {
    return radius * cpfabs(cpvcross(in, out)) / (1 + cpvdot(in, out));
}

static inline cpVect cpxRunPoint(const cpxPathRun *run, cpFloat distance) {
    return cpvadd(run->start, cpvmult(run->direction, distance));
}

/// How far a few roundings may move a coordinate of this size.
static inline double cpxRoundingOf(double size) {
    return 8 * (sizeof(cpFloat) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON) * size;
}

/// `distance` less whole periods: from 0 to `period`, however large it is.
static inline double cpxWrap(double distance, double period) {
    const double rest = distance - floor(distance / period) * period;
    return rest > 0 && rest <= period ? rest : 0;
}

#endif
