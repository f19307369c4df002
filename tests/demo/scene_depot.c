// The depot, played with the mouse.
#include "../../demo/scenes/builder.h"
#include "../support/scene_rig.h"

/// Drags through the cells, with `steps` steps at each.
static void dragThrough(Session *session, int count, const Cell *cells, int steps) {
    pointerDown(session, cellCentre(cells[0]));
    for (int i = 0; i < count; i++) {
        pointerMove(session, cellCentre(cells[i]));
        playSteps(session, steps);
    }
    pointerUp(session);
    pointerMove(session, cpv(5, 595));
    playSteps(session, 2);
}

static void clickOn(Session *session, Cell cell) {
    dragThrough(session, 1, &cell, 0);
}

static cpVect flowAt(const Session *session, Cell cell) {
    const cpxConveyor *belt = floorAt(&session->stage, cell);
    return belt ? cpvnormalize(cpxConveyorGetVelocityAt(belt, cellCentre(cell))) : cpvzero;
}

#define EXPECT_FLOW(cell, x, y) ck_assert(cpvnear(flowAt(session, cell), cpv(x, y), 1e-6))

TEST(aPlayerRoutesEveryColourAndCanRewindTheBuilding) {
    Session *session = openScene(&depotScene);
    playSteps(session, 10);
    const uint64_t before = hashOf(session);
    dragThrough(session, 6, (Cell[]){{5, 6}, {5, 9}, {11, 9}, {11, 3}, {26, 3}, {26, 6}}, 3);
    dragThrough(session, 2, (Cell[]){{26, 7}, {29, 7}}, 3);
    dragThrough(session, 2, (Cell[]){{5, 2}, {12, 2}}, 0);
    ck_assert(floorAt(&session->stage, (Cell){11, 5}));
    playRewind(session, (int)frameOf(session) - 10);
    ck_assert(hashOf(session) == before && !floorAt(&session->stage, (Cell){11, 5}));

    dragThrough(session, 6, (Cell[]){{5, 6}, {5, 9}, {11, 9}, {11, 5}, {16, 5}, {16, 9}}, 3);
    dragThrough(session, 4, (Cell[]){{16, 9}, {26, 9}, {26, 7}, {29, 7}}, 3);
    dragThrough(session, 6, (Cell[]){{5, 2}, {12, 2}, {12, 3}, {16, 3}, {16, 2}, {29, 2}}, 3);
    EXPECT_WORDS(shown(session)->badge, "Drag out belts");
    playSteps(session, 40 * STEPS_PER_SECOND);
    EXPECT_WORDS(shown(session)->status, "Missed 0");
    EXPECT_WORDS(shown(session)->badge, "You win");
    ck_assert_str_eq(cpxGetError(), "");
    sessionFree(session);
}

TEST(clicksLayTurnAndRemove) {
    Session *session = openScene(&depotScene);
    const Cell tile = {7, 4}, feeder = {3, 2};
    clickOn(session, tile);
    EXPECT_FLOW(tile, 1, 0);
    clickOn(session, tile);
    EXPECT_FLOW(tile, 0, -1);
    clickOn(session, feeder);
    EXPECT_FLOW(feeder, -1, 0);
    pointerRemove(session, cellCentre(tile));
    pointerMove(session, cellCentre(feeder));
    playSteps(session, 2);
    EXPECT_FLOW(tile, 0, 0);
    EXPECT_FLOW(feeder, -1, 0);
    // There is nothing left there but the ground, which stays.
    pointerRemove(session, cellCentre(tile));
    playSteps(session, 1);
    ck_assert(cpxConveyorGetRadius(beltAt(session, 0)) == STAGE_HEIGHT / 2.0);
    sessionFree(session);
}

TEST(aDragCanBeTakenBackOrClosedIntoALoop) {
    Session *session = openScene(&depotScene);
    const Cell start = {6, 3}, side = {7, 3};
    dragThrough(session, 3, (Cell[]){start, {8, 3}, start}, 1);
    EXPECT_FLOW(start, 0, 0);
    dragThrough(session, 6, (Cell[]){start, {8, 3}, {8, 4}, {6, 4}, start, {6, 1}}, 1);
    EXPECT_FLOW(side, 1, 0);
    const cpxConveyor *loop = floorAt(&session->stage, start);
    ck_assert(
        cpveql(cpxConveyorGetPoint(loop, cpxConveyorGetPointCount(loop) - 1), cellCentre(start)));
    ck_assert(cpveql(cpxConveyorGetPoint(loop, 0), cellCentre(start)));
    sessionFree(session);
}

LOOP_TEST(scribblingAndRewindingIsNeverRefused, 4) {
    Session *session = openScene(&depotScene);
    uint64_t random = (uint64_t)run;
    for (int i = 0; i < 500; i++) {
        const cpFloat x = randomBetween(&random, 0, 400);
        const cpVect point = {x, randomBetween(&random, 0, STAGE_HEIGHT)};
        const int choice = randomBelow(&random, 12);
        if (choice < 2) pointerDown(session, point);
        if (choice == 2 || choice == 3) pointerUp(session);
        if (choice == 4) pointerRemove(session, point);
        if (choice == 5 && frameOf(session) > 9) playRewind(session, randomBelow(&random, 9));
        if (choice > 5) pointerMove(session, cpvsub(point, cpv(30, 30)));
        playSteps(session, randomBelow(&random, 5));
    }
    ck_assert(beltAt(session, 8));
    ck_assert_str_eq(cpxGetError(), "");
    sessionFree(session);
}
