// A floor's friction on a body, in the solver.
#ifndef CPX_PART_DRAG_H
#define CPX_PART_DRAG_H

#include <chipmunk_ext/types.h>
#include <stdbool.h>

typedef struct cpxRates {
    cpVect velocity;
    cpFloat spin;
} cpxRates;

/// A floor's edge, from a body on it.
typedef struct cpxEdge {
    cpVect out;
    cpFloat floorSpeed; ///< The floor's own, outwards.
    cpFloat room;       ///< The speed that would reach it in one step.
    bool isGuarded;
} cpxEdge;

/// Either side, and the start.
enum { CPX_EDGES = 3 };

typedef struct cpxDrag {
    cpBody *body;
    cpArbiter *arbiter; ///< Its first contact keeps the impulse from step to step.
    cpxRates surface;
    cpVect along; ///< The direction in which the surface runs.
    cpFloat grip; ///< The most that it may change the velocity in this step.
    /// Whether that is the limit along and across separately. Under one limit, a queue that is
    /// slipping along the floor would have no grip left to keep it from buckling.
    bool isSplit;
    size_t crowd;   ///< 1 + the index of its crowd's first drag, or 0 if it is in none.
    cpxEdge *edges; ///< CPX_EDGES of them, if it is in one.

    // The solver's own.
    cpFloat spinGrip;
    cpxRates given;    ///< So far in this step, along and across.
    cpFloat givenBias; ///< Across.
    cpVect start;      ///< The body's velocity before forces and contacts.
    cpFloat thrust;    ///< In a crowd's first: the momentum that they have lost along their lanes.
} cpxDrag;

/// Readies a drag whose other members are filled in, and gives the body `change` with no limit.
void cpxDragPrepare(cpxDrag *drag, cpxRates change);

void cpxDragsWarmStart(cpxDrag *drags, size_t count, cpFloat dtRatio);

/// Comes before each iteration, if any drag is in a crowd.
void cpxDragsSumThrusts(cpxDrag *drags, size_t count);
void cpxDragsIterate(cpxDrag *drags, size_t count);

#endif
