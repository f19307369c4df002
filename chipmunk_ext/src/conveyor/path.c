// Checking a belt's points, and making its runs and its outline from them.
#include "path.h"

#include "../base/array.h"
#include "../base/assert.h"
#include "../base/error.h"

#include <string.h>

/// A line and an arc, on the way out and on the way back.
enum { MOST_PIECES_PER_RUN = 4 };

/// An outline as far as it has been traced.
typedef struct Pen {
    cpxOutline outline;
    cpVect point;
    double heading;
} Pen;

static void draw(Pen *pen, cpVect direction, double length, double turn, cpVect end) {
    cpxOutline *outline = &pen->outline;
    if (length > 0) {
        outline->pieces[outline->count++] =
            (cpxPiece){pen->point,      direction,    turn / length,
                       outline->length, pen->heading, outline->headingSum};
    }
    outline->length += length;
    outline->turn += turn;
    outline->headingSum += (pen->heading + turn / 2) * length;
    pen->heading += turn;
    pen->point = end;
}

static void lineTo(Pen *pen, cpVect end) {
    const cpVect span = cpvsub(end, pen->point);
    const cpFloat length = cpvlength(span);
    if (length > 0) draw(pen, cpv(span.x / length, span.y / length), length, 0, end);
}

/// Where the outline leaves one run, where it takes up the next, and the arc between them.
typedef struct Bend {
    cpVect from, to, direction;
    double length, turn;
} Bend;

/// Round the left side of `corner`: sharp on the inside of a bend, and an arc on the outside.
static Bend sideBend(cpFloat radius, cpVect corner, cpVect in, cpVect out, double turn) {
    const cpVect from = cpvadd(corner, cpvmult(cpvperp(in), radius));
    if (turn < 0) {
        return (Bend){from, cpvadd(corner, cpvmult(cpvperp(out), radius)), in, -turn * radius,
                      turn};
    }
    const cpVect crease = cpvsub(from, cpvmult(in, cpxCornerReach(in, out, radius)));
    return (Bend){crease, crease, in, 0, turn};
}

/// The bend at the end of run `index`, in a path that goes on from there.
static Bend bendAfter(const cpxPath *path, int index) {
    const cpxPathRun *next = &path->runs[(index + 1) % path->runCount];
    const cpVect in = path->runs[index].direction, out = next->direction;
    const double turn = cpxTurnBetween(in, out);
    if (!path->isFloor) return sideBend(path->radius, next->start, in, out, turn);
    const cpFloat reach = cpxCornerReach(in, out, path->radius);
    return (Bend){cpvsub(next->start, cpvmult(in, reach)), cpvadd(next->start, cpvmult(out, reach)),
                  in, fabs(turn) * path->radius, turn};
}

static void goRound(Pen *pen, Bend bend) {
    lineTo(pen, bend.from);
    draw(pen, bend.direction, bend.length, bend.turn, bend.to);
}

/// The far roller, the return run and the near roller.
static void comeBack(Pen *pen, const cpxPath *path) {
    const cpxPathRun *runs = path->runs, *last = &runs[path->runCount - 1];
    goRound(pen, sideBend(path->radius, cpxRunPoint(last, last->length), last->direction,
                          cpvneg(last->direction), -CP_PI));
    for (const cpxPathRun *run = last; run > runs; run--) {
        const cpVect in = cpvneg(run->direction), out = cpvneg(run[-1].direction);
        goRound(pen, sideBend(path->radius, run->start, in, out, cpxTurnBetween(in, out)));
    }
    goRound(pen,
            sideBend(path->radius, runs->start, cpvneg(runs->direction), runs->direction, -CP_PI));
}

static cpxOutline traceOutline(const cpxPath *path, cpxPiece *pieces) {
    const cpxPathRun *first = path->runs;
    const int last = path->runCount - 1;
    Pen pen = {{.pieces = pieces}, first->start, first->angle};
    if (path->isClosed) {
        pen.point = bendAfter(path, last).to;
    } else if (!path->isFloor) {
        pen.point = cpvadd(first->start, cpvmult(cpvperp(first->direction), path->radius));
    }
    for (int i = 0; i < last; i++) goRound(&pen, bendAfter(path, i));
    if (path->isClosed) {
        goRound(&pen, bendAfter(path, last));
    } else if (path->isFloor) {
        lineTo(&pen, path->points[path->pointCount - 1]);
    } else {
        comeBack(&pen, path);
    }
    // A loop whose inside has shrunk to nothing still needs somewhere for its cleats to be.
    if (pen.outline.count == 0) draw(&pen, first->direction, FLT_EPSILON, 0, pen.point);
    return pen.outline;
}

/// `along` is within the first lap.
static const cpxPiece *pieceAt(const cpxOutline *outline, double along) {
    CPX_ASSERT(outline->count > 0);
    size_t index;
    CPX_BISECT(index, (size_t)outline->count - 1, outline->pieces[index + 1].distance <= along);
    return &outline->pieces[index];
}

cpxPose cpxOutlinePose(const cpxOutline *outline, double distance) {
    // An open floor's far end is not its near one.
    const double along =
        distance == outline->length ? distance : cpxWrap(distance, outline->length);
    const cpxPiece *piece = pieceAt(outline, along);
    const double length = along - piece->distance, turn = piece->curvature * length;
    cpVect chord = cpvmult(piece->direction, (cpFloat)length);
    if (turn != 0) {
        const cpVect half = cpvforangle((cpFloat)(turn / 2));
        chord =
            cpvmult(cpvrotate(piece->direction, half), (cpFloat)(2 * half.y / piece->curvature));
    }
    return (cpxPose){cpvadd(piece->start, chord), (cpFloat)(piece->heading + turn)};
}

static double headingSum(const cpxOutline *outline, double distance) {
    const double laps = distance > outline->length ? 1 : distance < 0 ? -1 : 0;
    const double along = distance - laps * outline->length;
    const cpxPiece *piece = pieceAt(outline, along);
    const double length = along - piece->distance;
    const double sum =
        piece->headingSum + (piece->heading + piece->curvature * length / 2) * length;
    // In the laps either side, the heading is a lap's turn more or less.
    return sum + laps * (outline->headingSum + outline->turn * (laps > 0 ? along : distance));
}

double cpxOutlineHeading(const cpxOutline *outline, double distance, double reach) {
    const double along = cpxWrap(distance, outline->length);
    return (headingSum(outline, along + reach) - headingSum(outline, along - reach)) / (2 * reach);
}

static const double sharpestTurn = 150 * CP_PI / 180;
static const double shortestRun = 1e-9;

bool cpxRefuseBadBeltValue(double value, const char *name, const char *caller) {
    if (fabs(value) <= CPX_CONVEYOR_MAX_VALUE) return false;
    cpxFail(CPX_ERROR_ARGUMENT, caller, "%s is %g; pass a finite number no further than %g from 0",
            name, value, CPX_CONVEYOR_MAX_VALUE);
    return true;
}

bool cpxRefuseBadBeltAmount(double value, const char *name, const char *caller) {
    return cpxRefuseBadAmount(value, name, caller) || cpxRefuseBadBeltValue(value, name, caller);
}

static double roundingNear(cpVect a, cpVect b) {
    return cpxRoundingOf(cpvlength(a) + cpvlength(b));
}

bool cpxDoublesBack(cpVect in, cpVect out) {
    return cpvdot(in, out) < 0 && fabs(cpxTurnBetween(in, out)) > sharpestTurn;
}

static bool refuseBadPoint(const cpVect *points, int index, const char *caller) {
    const cpVect point = points[index];
    if (cpxRefuseBadBeltValue(point.x, "a point's x", caller)) return true;
    if (cpxRefuseBadBeltValue(point.y, "a point's y", caller)) return true;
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
        if (refuseBadPoint(points, i, caller)) return CPX_ERROR_ARGUMENT;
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
        path->runs[path->runCount++] =
            (cpxPathRun){start, direction, length, cpvtoangle(span), offset};
        start = points[i];
        offset += length;
    }
}

/// A circle's last point, worked out by sine and cosine, is seldom quite its first.
static bool comesFullCircle(const cpxPath *path) {
    const cpVect first = path->points[0], last = path->points[path->pointCount - 1];
    const cpxPathRun *run = &path->runs[path->runCount - 1];
    const double rounding = roundingNear(first, last) + cpxRoundingOf(run->offset + run->length);
    return path->runCount > 2 && cpvdist(first, last) <= rounding;
}

static cpFloat reachTowards(const cpxPath *path, int index, int way) {
    const int beside = cpxRunBeside(path, index, way);
    if (beside < 0) return 0;
    return cpxCornerReach(path->runs[index].direction, path->runs[beside].direction, path->radius);
}

static bool refuseTightCorners(const cpxPath *path, const char *caller) {
    for (int i = 0; i < path->runCount; i++) {
        const cpxPathRun *run = &path->runs[i];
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
    if (path->isFloor && refuseTightCorners(path, caller)) return false;
    path->outline = traceOutline(path, pieces);
    CPX_ASSERT(path->outline.count <= MOST_PIECES_PER_RUN * path->runCount);
    return true;
}

cpxStatus cpxPathNew(cpxPath **path, int count, const cpVect *points, cpFloat radius, bool isFloor,
                     const char *caller) {
    const cpxStatus status = checkPoints(count, points, caller);
    if (status != CPX_OK) return status;
    if (cpxRefuseBadBeltAmount(radius, "radius", caller)) return CPX_ERROR_ARGUMENT;

    // One block: the path, its outline's pieces, its runs and its points.
    const size_t runCount = (size_t)count - 1, pieceCount = MOST_PIECES_PER_RUN * runCount;
    const size_t bytes = sizeof(cpxPath) + pieceCount * sizeof(cpxPiece) +
                         runCount * sizeof(cpxPathRun) + (size_t)count * sizeof(cpVect);
    cpxPath *made = cpxAllocate(1, bytes);
    if (!made) return cpxFailMemory(caller);
    cpxPiece *pieces = (cpxPiece *)(made + 1);
    cpxPathRun *runs = (cpxPathRun *)(pieces + pieceCount);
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
    CPX_ASSERT(path->holds > 0);
    path->holds++;
    return path;
}

void cpxPathDrop(cpxPath *path) {
    if (path && --path->holds == 0) cpxFree(path);
}
