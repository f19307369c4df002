// A scripted player of the puzzle scene, for the tests and the animation. It has only the keys and
// the mouse.
#ifndef DEMO_SOLVER_H
#define DEMO_SOLVER_H

#include "../scenes/puzzle.h"
#include "session.h"

/// All zero at first.
typedef struct Solver {
    unsigned unused; ///< The mechanics whose click or key it leaves out.
    int room, move;
    int updates; ///< Since the move began.
} Solver;

/// Gives the input for the next update, which should be one step long.
void solvePuzzle(Solver *solver, Session *session);

#endif
