// Closed gaps, and cargo so small that one step could take it past their narrowest place before any
// contact had told the solver. So its next move is checked: it may sink only a quarter of its
// thickness into anything immovable, and it stops where a gap is half its thickness.
#ifndef CPX_GAPS_H
#define CPX_GAPS_H

#include "../base/array.h"
#include "../physics/part.h"

/// Small cargo whose box overlaps that of a running segment.
typedef struct cpxSmallCargo {
    const cpxPart *segment;
    cpShape *shape;
} cpxSmallCargo;

/// It does not outlast the step.
typedef CPX_ARRAY(cpxSmallCargo) cpxSmallCargoList;

/// Lists the touch's cargo if it is that small, and returns whether it did.
bool cpxNoteIfSmall(cpxSmallCargoList *list, const cpxTouch *touch, const cpxPart *part);

/// Once the solver has decided the next move.
void cpxStopAtClosedGaps(cpxSmallCargo cargo, cpFloat dt);

#endif
