// Seeking, recording, rewinding and reading the past.
#include "support/rig.h"

TEST(aPileReplaysExactly) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.3);
    addFloor(rig);
    uint64_t seed = 1;
    for (int i = 0; i < 40; i++) {
        const cpVect position = {randomBetween(&seed, -200, 200), 20 + 35 * i};
        if (i % 4) addCrate(rig, position);
        if (i % 4 == 0) addBall(rig, position, 12);
    }
    for (int i = 0; i < 8; i++) expectExactReplay(rig, 30);
    rigFree(rig);
}
