// A floor's friction on a body, in the solver.
#ifndef CPX_PART_DRAG_H
#define CPX_PART_DRAG_H

#include <chipmunk_ext/types.h>
#include <stdbool.h>

typedef struct cpxRates {
    cpVect velocity;
    cpFloat spin;
} cpxRates;

typedef struct cpxDrag {
    cpBody *body;
    cpArbiter *arbiter; ///< Its first contact keeps the impulse from step to step.
    cpxRates surface;
    cpVect along; ///< The direction in which the surface runs.
    cpFloat grip; ///< The most that it may change the velocity in this step.
    /// Whether that is the limit along and across separately. Under one limit, a queue that is
    /// slipping along the floor would have no grip left to keep it from buckling.
    bool isSplit;

    // The solver's own.
    cpFloat spinGrip;
    cpxRates given;    ///< So far in this step, along and across.
    cpFloat givenBias; ///< Across.
} cpxDrag;

/// Readies a drag whose other members are filled in, and gives the body `change` with no limit.
void cpxDragPrepare(cpxDrag *drag, cpxRates change);

void cpxDragsWarmStart(cpxDrag *drags, size_t count, cpFloat dtRatio);
void cpxDragsIterate(cpxDrag *drags, size_t count);

#endif
