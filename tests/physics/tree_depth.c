// The tree stays shallow however shapes arrive, since a search or a removal may walk its depth.
#include "../../chipmunk_ext/src/physics/tree.h"

#include "../support/test.h"

enum { BALLS = 2000, MOST_GROUNDS = 8, SPACING = 20 };

static int depthOf(const cpxTree *tree, uint32_t leaf) {
    int depth = 0;
    for (int32_t node = tree->slots.items[leaf] / 2; node; node = tree->nodes.items[node].slot / 2)
        depth++;
    return depth;
}

// In either direction, on one ground or several, laid before the balls or halfway through them.
LOOP_TEST(aRowOfBallsOnLongGroundMakesNoList, 8) {
    const bool isBackwards = run & 1;
    const uint32_t grounds = run & 2 ? MOST_GROUNDS : 1, groundsAt = run & 4 ? BALLS / 2 : 0;
    cpxTree tree = {0};
    ck_assert(cpxTreeReserve(&tree, BALLS + grounds));
    for (uint32_t i = 0; i < BALLS; i++) {
        for (uint32_t k = 0; i == groundsAt && k < grounds; k++)
            cpxTreeInsert(&tree, CPX_LAYER_PLAIN, BALLS + k,
                          cpBBNew(-SPACING, -5, SPACING * (BALLS + k), 5));
        const cpVect centre = {SPACING * (isBackwards ? BALLS - i : i), 9};
        cpxTreeInsert(&tree, CPX_LAYER_PLAIN, i, cpBBNewForCircle(centre, 5));
    }
    for (uint32_t leaf = 0; leaf < BALLS + grounds; leaf++)
        EXPECT(depthOf(&tree, leaf) <= 2 * log2(BALLS), "a leaf is %d deep", depthOf(&tree, leaf));
    cpxTreeFree(&tree);
}
