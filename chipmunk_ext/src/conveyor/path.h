// A belt's path, as straight runs. Everything here is local to the belt's pose.
#ifndef CPX_PATH_H
#define CPX_PATH_H

#include <chipmunk_ext/conveyor.h>
#include <float.h>
#include <stdbool.h>

typedef struct cpxRun {
    cpVect start, direction;
    cpFloat length, angle;
    double offset; ///< The length of the runs before it.
} cpxRun;

typedef struct cpxPath {
    cpxRun *runs;
    cpVect *points; ///< As given. Points in a straight line make one run.
    int runCount, pointCount;
    cpFloat radius;
} cpxPath;

/// True, with the message set, unless `value` is within CPX_CONVEYOR_MAX_VALUE of 0.
bool cpxIsBadBeltValue(double value, const char *name, const char *caller);

/// The same for a value that may not be negative either.
bool cpxIsBadBeltAmount(double value, const char *name, const char *caller);

/// True, with the message set, unless a belt can follow the points.
bool cpxIsBadPath(int count, const cpVect *points, cpFloat radius, const char *caller);

/// The room that cpxPathMake needs.
size_t cpxPathBytes(int count);

cpxPath cpxPathMake(cpxRun *room, int count, const cpVect *points, cpFloat radius);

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
