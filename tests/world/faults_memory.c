// Each of the library's allocations fails in turn. A run under AddressSanitizer also finds leaks.
#include "../support/tour.h"

#include <limits.h>

enum { SPEED = 100 };

static void starveEachAllocation(long count) {
    const TourResult fed = takeTour(SPEED, (Famine){0, 0});
    long refusals = 0;
    for (long first = 0; first < fed.allocations; first++) {
        const TourResult starved = takeTour(SPEED, (Famine){first, count});
        EXPECT(starved.hash == fed.hash, "failing allocation %ld changed the game", first);
        refusals += starved.wasRefused;
    }
    // The library can do without a few, such as the buffer that smooths drawing.
    EXPECT(refusals > fed.allocations * 9 / 10, "only %ld of %ld failures were reported", refusals,
           fed.allocations);
}

TEST(anyOneAllocationMayFail) {
    starveEachAllocation(1);
}

TEST(memoryMayRunOutAtAnyPoint) {
    starveEachAllocation(LONG_MAX);
}
