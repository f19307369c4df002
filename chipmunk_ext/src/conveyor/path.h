// A belt's path, as straight runs. Everything here is local to the belt's pose.
#ifndef CPX_PATH_H
#define CPX_PATH_H

#include "outline.h"

#include <float.h>
#include <stdbool.h>

typedef struct cpxRun {
    cpVect start, direction;
    cpFloat length, angle;
    double offset; ///< The length of the runs before it.
} cpxRun;

/// It never changes. The belt and each kit made for it hold it, and the last to let go frees it.
struct cpxPath {
    cpxRun *runs;
    cpVect *points; ///< As given. Points in a straight line make one run.
    int runCount, pointCount;
    cpFloat radius; ///< Half of a floor's width.
    bool isFloor, isClosed;
    cpxOutline outline;
    size_t holds, bytes;
};

/// True, with the message set, unless `value` is within CPX_CONVEYOR_MAX_VALUE of 0.
bool cpxIsBadBeltValue(double value, const char *name, const char *caller);

/// The same for a value that may not be negative either.
bool cpxIsBadBeltAmount(double value, const char *name, const char *caller);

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

static inline cpVect cpxRunPoint(const cpxRun *run, cpFloat distance) {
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
