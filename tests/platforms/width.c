// Linked with --wrap=cpxSolverInit, this gives every world the solver that SOLVER_BITS names: 0 for
// the plain loop, 128, 256 or 512.
#include "../../chipmunk_ext/src/physics/solver.h"

#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void __real_cpxSolverInit(cpxSolver *solver);

void __wrap_cpxSolverInit(cpxSolver *solver) {
    const char *text = getenv("SOLVER_BITS");
    const long bits = text ? strtol(text, NULL, 10) : 0;
    __real_cpxSolverInit(solver);
    solver->kernel = bits == 256 ? cpxKernel256() : bits == 128 ? cpxKernel128() : NULL;
    if (bits == 512) solver->kernel = cpxKernel512();
    printf("solver of %d bits\n",
           solver->kernel ? (int)(solver->kernel->lanes * sizeof(cpFloat) * 8) : 0);
}
// NOLINTEND(bugprone-reserved-identifier)
