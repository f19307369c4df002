#include "path.h"

#include "../base/error.h"
#include "../base/memory.h"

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
    return cpxRefuseBadAmount(value, name, caller) || cpxIsBadBeltValue(value, name, caller);
}

static double roundingNear(cpVect a, cpVect b) {
    return cpxRoundingOf(cpvlength(a) + cpvlength(b));
}

bool cpxDoublesBack(cpVect in, cpVect out) {
    return cpvdot(in, out) < 0 && fabs(cpxTurnBetween(in, out)) > sharpestTurn;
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
    if (!cpxDoublesBack(in, out)) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller,
            "the path doubles back at point %d; turn by 150 degrees at most, and leave out the "
            "return run, which every belt has",
            index - 1);
    return true;
}

static cpxStatus checkPoints(int count, const cpVect *points, const char *caller) {
    if (count < 2 || count > CPX_CONVEYOR_MAX_POINTS) {
        return cpxFail(CPX_ERROR_RANGE, caller, "count is %d; give a belt from 2 to %d points",
                       count, CPX_CONVEYOR_MAX_POINTS);
    }
    if (cpxRefuseNull(points, "points", caller)) return CPX_ERROR_ARGUMENT;
    for (int i = 0; i < count; i++) {
        if (isBadPoint(points, i, caller)) return CPX_ERROR_ARGUMENT;
    }
    return CPX_OK;
}

static bool isInLine(cpVect start, cpVect middle, cpVect end) {
    const cpVect direction = cpvnormalize(cpvsub(end, start));
    return fabs(cpvcross(direction, cpvsub(middle, start))) <= roundingNear(start, end);
}

static void findRuns(cpxPath *path) {
    const cpVect *points = path->points;
    cpVect start = points[0];
    double offset = 0;
    for (int i = 1; i < path->pointCount; i++) {
        if (i + 1 < path->pointCount && isInLine(start, points[i], points[i + 1])) continue;
        const cpVect span = cpvsub(points[i], start);
        const cpFloat length = cpvlength(span);
        const cpVect direction = cpv(span.x / length, span.y / length);
        path->runs[path->runCount++] = (cpxRun){start, direction, length, cpvtoangle(span), offset};
        start = points[i];
        offset += length;
    }
}

/// A circle's last point, worked out by sine and cosine, is seldom quite its first.
static bool comesFullCircle(const cpxPath *path) {
    const cpVect first = path->points[0], last = path->points[path->pointCount - 1];
    const cpxRun *run = &path->runs[path->runCount - 1];
    const double rounding = roundingNear(first, last) + cpxRoundingOf(run->offset + run->length);
    return path->runCount > 2 && cpvdist(first, last) <= rounding;
}

static cpFloat reachTowards(const cpxPath *path, int index, int way) {
    const int beside = cpxRunBeside(path, index, way);
    if (beside < 0) return 0;
    return cpxCornerReach(path->runs[index].direction, path->runs[beside].direction, path->radius);
}

static bool isTooTight(const cpxPath *path, const char *caller) {
    for (int i = 0; i < path->runCount; i++) {
        const cpxRun *run = &path->runs[i];
        const cpFloat needed = reachTowards(path, i, -1) + reachTowards(path, i, 1);
        if (needed <= run->length * 1.0001F) continue;
        cpxFail(CPX_ERROR_ARGUMENT, caller,
                "the run from (%g, %g) is %g long, and at this width its corners take %g; lengthen "
                "it, turn less sharply or narrow the floor",
                (double)run->start.x, (double)run->start.y, (double)run->length, (double)needed);
        return true;
    }
    return false;
}

/// A belt seen from the side that comes back too sharply to close is left with two rollers.
static bool finishPath(cpxPath *path, cpxPiece *pieces, const char *caller) {
    findRuns(path);
    const bool isRound = comesFullCircle(path);
    path->isClosed =
        isRound && !cpxDoublesBack(path->runs[path->runCount - 1].direction, path->runs->direction);
    if (path->isFloor && isRound && !path->isClosed) {
        cpxFail(CPX_ERROR_ARGUMENT, caller,
                "the loop doubles back at point 0, where it closes; turn by 150 degrees at most");
        return false;
    }
    if (path->isFloor && isTooTight(path, caller)) return false;
    path->outline = cpxOutlineTrace(path, pieces);
    return true;
}

cpxStatus cpxPathNew(cpxPath **path, int count, const cpVect *points, cpFloat radius, bool isFloor,
                     const char *caller) {
    const cpxStatus status = checkPoints(count, points, caller);
    if (status != CPX_OK) return status;
    if (cpxIsBadBeltAmount(radius, "radius", caller)) return CPX_ERROR_ARGUMENT;

    // One block: the path, its outline's pieces, its runs and its points.
    const size_t runCount = (size_t)count - 1, pieceCount = cpxMostPieces(runCount);
    const size_t bytes = sizeof(cpxPath) + pieceCount * sizeof(cpxPiece) +
                         runCount * sizeof(cpxRun) + (size_t)count * sizeof(cpVect);
    cpxPath *made = cpxAllocate(1, bytes);
    if (!made) return cpxFailMemory(caller);
    cpxPiece *pieces = (cpxPiece *)(made + 1);
    cpxRun *runs = (cpxRun *)(pieces + pieceCount);
    *made = (cpxPath){.runs = runs,
                      .points = (cpVect *)(runs + runCount),
                      .pointCount = count,
                      .radius = radius,
                      .isFloor = isFloor,
                      .holds = 1,
                      .bytes = bytes};
    memcpy(made->points, points, (size_t)count * sizeof *points);
    if (!finishPath(made, pieces, caller)) {
        cpxFree(made);
        return CPX_ERROR_ARGUMENT;
    }
    *path = made;
    return CPX_OK;
}

cpxPath *cpxPathHold(cpxPath *path) {
    path->holds++;
    return path;
}

void cpxPathDrop(cpxPath *path) {
    if (path && --path->holds == 0) cpxFree(path);
}
