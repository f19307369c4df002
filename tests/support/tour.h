// A short scripted game that uses every feature, and carries on when the library is refused memory.
#ifndef TESTS_TOUR_H
#define TESTS_TOUR_H

#include "rig.h"

/// Which of the library's allocations fail, counting from the tour's start.
typedef struct Famine {
    long first;
    long count; ///< 0 for none. It ends early, a few calls after the library reports it.
} Famine;

typedef struct TourResult {
    uint64_t hash;    ///< At the end of exact play. No famine may change it.
    long allocations; ///< How many the library asked for.
    bool wasRefused;  ///< Some call reported the famine.
} TourResult;

/// `speed` is that of a belt. The test fails if a refused call changed something, if the history
/// cannot undo a step that went short, or if an object is not released exactly once.
TourResult takeTour(cpFloat speed, Famine famine);

#endif
