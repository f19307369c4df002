#include "outline.h"

/// Chords of this angle stay within a thousandth of the radius from their arc.
static const double chordAngle = CP_PI / 36;

typedef struct Pen {
    cpxOutline outline;
    cpVect point;
    cpFloat radius;
} Pen;

static void mark(Pen *pen, cpVect point, double length) {
    cpxOutline *outline = &pen->outline;
    outline->length += length;
    if (outline->marks) outline->marks[outline->count] = (cpxMark){point, outline->length};
    outline->count++;
    pen->point = point;
}

static void lineTo(Pen *pen, cpVect point) {
    mark(pen, point, cpvdist(pen->point, point));
}

/// Follows the left side up to `corner`, heading along `in`, and round it by `turn` radians.
static void goRound(Pen *pen, cpVect corner, cpVect in, double turn) {
    const cpVect side = cpvmult(cpvperp(in), pen->radius);
    if (turn >= 0) {
        const cpVect shortfall = cpvmult(in, pen->radius * (cpFloat)tan(turn / 2));
        lineTo(pen, cpvsub(cpvadd(corner, side), shortfall));
        return;
    }
    lineTo(pen, cpvadd(corner, side));
    const int chords = (int)ceil(-turn / chordAngle);
    for (int i = 1; i <= chords; i++) {
        const cpVect spoke = cpvrotate(side, cpvforangle((cpFloat)(turn * i / chords)));
        mark(pen, cpvadd(corner, spoke), -turn / chords * pen->radius);
    }
}

static double turnBetween(cpVect in, cpVect out) {
    return atan2(cpvcross(in, out), cpvdot(in, out));
}

cpxOutline cpxOutlineTrace(const cpxPath *path, cpFloat radius, cpxMark *marks) {
    const cpxRun *runs = path->runs;
    const int last = path->runCount - 1;
    Pen pen = {{marks, 0, 0}, cpvzero, radius};
    mark(&pen, cpvadd(runs[0].start, cpvmult(cpvperp(runs[0].direction), radius)), 0);
    for (int i = 0; i <= last; i++) {
        const cpVect in = runs[i].direction;
        const double turn = i < last ? turnBetween(in, runs[i + 1].direction) : -CP_PI;
        goRound(&pen, cpxRunPoint(&runs[i], runs[i].length), in, turn);
    }
    for (int i = last; i >= 0; i--) {
        const cpVect in = runs[i].direction;
        const double turn = i > 0 ? turnBetween(in, runs[i - 1].direction) : -CP_PI;
        goRound(&pen, runs[i].start, cpvneg(in), turn);
    }
    return pen.outline;
}

cpVect cpxOutlinePoint(const cpxOutline *outline, double distance) {
    const double along = cpxWrap(distance, outline->length);
    const cpxMark *before = outline->marks, *after = before + outline->count - 1;
    while (after - before > 1) {
        const cpxMark *middle = before + (after - before) / 2;
        if (middle->distance <= along) {
            before = middle;
        } else {
            after = middle;
        }
    }
    const double span = after->distance - before->distance;
    const double share = span > 0 ? (along - before->distance) / span : 0;
    return cpvlerp(before->point, after->point, (cpFloat)share);
}
