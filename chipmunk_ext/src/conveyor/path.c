#include "path.h"

#include "../base/error.h"

#include <string.h>

static const double sharpestTurn = 150 * CP_PI / 180;
static const double shortestRun = 1e-9;

bool cpxIsBadBeltValue(double value, const char *name, const char *caller) {
    if (fabs(value) <= CPX_CONVEYOR_MAX_VALUE) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "%s is %g; pass a finite number no further than %g from 0",
            name, value, CPX_CONVEYOR_MAX_VALUE);
    return true;
}

bool cpxIsBadBeltAmount(double value, const char *name, const char *caller) {
    return cpxIsBadAmount(value, name, caller) || cpxIsBadBeltValue(value, name, caller);
}

static double roundingNear(cpVect a, cpVect b) {
    return cpxRoundingOf(cpvlength(a) + cpvlength(b));
}

static bool isBadPoint(const cpVect *points, int index, const char *caller) {
    const cpVect point = points[index];
    if (cpxIsBadBeltValue(point.x, "a point's x", caller)) return true;
    if (cpxIsBadBeltValue(point.y, "a point's y", caller)) return true;
    if (index < 1) return false;

    const cpVect before = points[index - 1], out = cpvsub(point, before);
    if (cpvlength(out) < shortestRun + roundingNear(before, point)) {
        cpxFail(CPX_ERROR_ARGUMENT, caller, "points %d and %d coincide; move or drop one of them",
                index - 1, index);
        return true;
    }
    if (index < 2) return false;

    const cpVect in = cpvsub(before, points[index - 2]);
    if (fabs(atan2(cpvcross(in, out), cpvdot(in, out))) <= sharpestTurn) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller,
            "the path doubles back at point %d; turn by 150 degrees at most, and leave out the "
            "return run, which every belt has",
            index - 1);
    return true;
}

bool cpxIsBadPath(int count, const cpVect *points, cpFloat radius, const char *caller) {
    if (count < 2 || count > CPX_CONVEYOR_MAX_POINTS) {
        cpxFail(CPX_ERROR_RANGE, caller, "count is %d; give a belt from 2 to %d points", count,
                CPX_CONVEYOR_MAX_POINTS);
        return true;
    }
    if (cpxIsMissing(points, "points", caller)) return true;
    for (int i = 0; i < count; i++) {
        if (isBadPoint(points, i, caller)) return true;
    }
    return cpxIsBadBeltAmount(radius, "radius", caller);
}

size_t cpxPathBytes(int count) {
    return (size_t)(count - 1) * sizeof(cpxRun) + (size_t)count * sizeof(cpVect);
}

static bool isInLine(cpVect start, cpVect middle, cpVect end) {
    const cpVect direction = cpvnormalize(cpvsub(end, start));
    return fabs(cpvcross(direction, cpvsub(middle, start))) <= roundingNear(start, end);
}

cpxPath cpxPathMake(cpxRun *room, int count, const cpVect *points, cpFloat radius) {
    cpxPath path = {room, (cpVect *)(room + count - 1), 0, count, radius};
    memcpy(path.points, points, (size_t)count * sizeof *points);

    cpVect start = points[0];
    double offset = 0;
    for (int i = 1; i < count; i++) {
        if (i + 1 < count && isInLine(start, points[i], points[i + 1])) continue;
        const cpVect span = cpvsub(points[i], start);
        const cpFloat length = cpvlength(span);
        const cpVect direction = cpv(span.x / length, span.y / length);
        path.runs[path.runCount++] = (cpxRun){start, direction, length, cpvtoangle(span), offset};
        start = points[i];
        offset += length;
    }
    return path;
}
