#include "outline.h"

/// Chords of this angle stay within a thousandth of the radius from their arc.
static const double chordAngle = CP_PI / 36;

typedef struct Pen {
    cpxMark *marks;
    int count;
    cpxMark last;
    double heading;
    cpFloat radius;
} Pen;

/// Goes to `point` along an arc of `length` that turns by `turn`.
static void draw(Pen *pen, cpVect point, double length, double turn) {
    pen->last.point = point;
    pen->last.distance += length;
    pen->last.headingSum += (pen->heading + turn / 2) * length;
    pen->heading += turn;
    if (pen->marks) pen->marks[pen->count] = pen->last;
    pen->count++;
}

static void lineTo(Pen *pen, cpVect point) {
    draw(pen, point, cpvdist(pen->last.point, point), 0);
}

/// Follows the left side up to `corner`, heading along `in`, and round it by `turn` radians.
static void goRound(Pen *pen, cpVect corner, cpVect in, double turn) {
    const cpVect side = cpvmult(cpvperp(in), pen->radius);
    if (turn >= 0) {
        const cpVect shortfall = cpvmult(in, pen->radius * (cpFloat)tan(turn / 2));
        lineTo(pen, cpvsub(cpvadd(corner, side), shortfall));
        pen->heading += turn;
        return;
    }
    lineTo(pen, cpvadd(corner, side));
    const int chords = (int)ceil(-turn / chordAngle);
    for (int i = 1; i <= chords; i++) {
        const cpVect spoke = cpvrotate(side, cpvforangle((cpFloat)(turn * i / chords)));
        draw(pen, cpvadd(corner, spoke), -turn / chords * pen->radius, turn / chords);
    }
}

static double turnBetween(cpVect in, cpVect out) {
    return atan2(cpvcross(in, out), cpvdot(in, out));
}

cpxOutline cpxOutlineTrace(const cpxPath *path, cpxMark *marks) {
    const cpxRun *runs = path->runs;
    const int last = path->runCount - 1;
    Pen pen = {.marks = marks, .heading = runs[0].angle, .radius = path->radius};
    draw(&pen, cpvadd(runs[0].start, cpvmult(cpvperp(runs[0].direction), pen.radius)), 0, 0);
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
    return (cpxOutline){marks, pen.count, pen.last.distance};
}

/// The mark that there would be `along` the first lap.
static cpxMark markAt(const cpxOutline *outline, double along) {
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
    return (cpxMark){cpvlerp(before->point, after->point, (cpFloat)share), along,
                     before->headingSum + (after->headingSum - before->headingSum) * share};
}

cpVect cpxOutlinePoint(const cpxOutline *outline, double distance) {
    return markAt(outline, cpxWrap(distance, outline->length)).point;
}

// Each lap turns the heading once, clockwise.
static double headingSum(const cpxOutline *outline, double distance) {
    const double lap = outline->marks[outline->count - 1].headingSum;
    const double beyond = distance - outline->length;
    if (beyond > 0) return markAt(outline, beyond).headingSum + lap - 2 * CP_PI * beyond;
    if (distance >= 0) return markAt(outline, distance).headingSum;
    return markAt(outline, distance + outline->length).headingSum - lap + 2 * CP_PI * distance;
}

double cpxOutlineHeading(const cpxOutline *outline, double distance, double reach) {
    const double along = cpxWrap(distance, outline->length);
    return (headingSum(outline, along + reach) - headingSum(outline, along - reach)) / (2 * reach);
}
