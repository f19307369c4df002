#include "path.h"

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
    const cpxRun *next = &path->runs[(index + 1) % path->runCount];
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
    const cpxRun *runs = path->runs, *last = &runs[path->runCount - 1];
    goRound(pen, sideBend(path->radius, cpxRunPoint(last, last->length), last->direction,
                          cpvneg(last->direction), -CP_PI));
    for (const cpxRun *run = last; run > runs; run--) {
        const cpVect in = cpvneg(run->direction), out = cpvneg(run[-1].direction);
        goRound(pen, sideBend(path->radius, run->start, in, out, cpxTurnBetween(in, out)));
    }
    goRound(pen,
            sideBend(path->radius, runs->start, cpvneg(runs->direction), runs->direction, -CP_PI));
}

cpxOutline cpxOutlineTrace(const cpxPath *path, cpxPiece *pieces) {
    const cpxRun *first = path->runs;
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
    int before = 0, after = outline->count;
    while (after - before > 1) {
        const int middle = (before + after) / 2;
        if (outline->pieces[middle].distance <= along) {
            before = middle;
        } else {
            after = middle;
        }
    }
    return &outline->pieces[before];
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
