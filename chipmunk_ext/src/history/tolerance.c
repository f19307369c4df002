// The default tolerance, which follows the size of what moves so that any unit of length will do.
#include "history.h"

#define WIDEST_ANGLE 0.005
#define LEAST_SLOP 2e-6

/// A compact frame's velocities may be off by twice the distance in a step: at 60 Hz, by under half
/// the thinnest shape's thickness in a second.
#define SHARE_OF_THICKNESS (1.0 / 256)

/// Only halves, so that sizes which vary a little do not each begin a block of compact frames.
static double halveTo(double tolerance, double most) {
    enum { MOST_HALVINGS = 40 };
    for (int i = 0; i < MOST_HALVINGS && tolerance > most; i++) tolerance /= 2;
    return tolerance;
}

cpxTolerance cpxDefaultTolerance(cpxHistory *history) {
    cpxFit *fit = &history->fit;
    const cpFloat slop = cpSpaceGetCollisionSlop(cpxWorldGetSpace(history->world));
    if (history->hasTolerance) return history->tolerance;
    if (!history->journal.changedObjects && slop == fit->slop) return fit->tolerance;
    history->journal.changedObjects = false;
    const cpxScale scale = cpxMeasureMovers(history->world->tracker);
    const double distance =
        halveTo(fmin(fmax(slop, LEAST_SLOP), 1e6) / 2, scale.thickness * SHARE_OF_THICKNESS);
    // Rounding a body's angle swings its centre of gravity about its origin.
    const double angle = scale.offset > 0 ? distance / scale.offset : WIDEST_ANGLE;
    *fit = (cpxFit){{distance, halveTo(WIDEST_ANGLE, angle)}, slop};
    return fit->tolerance;
}
