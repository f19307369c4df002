// The stress scene: its bodies all keep moving round, and its figures are real.
#include "../support/scene_rig.h"

#include <stdio.h>

TEST(twoThousandBodiesGoRound) {
    Session *session = openScene(&stressScene);
    playSteps(session, 180);
    const Seen *cargo = cargoIn(session, cpBBNew(0, 0, STAGE_WIDTH, 2 * STAGE_HEIGHT));
    ck_assert_int_eq(cargo->count, 2000);
    int moving = 0, recycled = 0;
    for (int i = 0; i < cargo->count; i++) {
        moving += cpvlength(cpBodyGetVelocity(cpShapeGetBody(cargo->shapes[i]))) > 30;
        recycled += colorOf(cargo->shapes[i]) == COLOR_VIOLET && placeOf(cargo->shapes[i]).y > 470;
    }
    ck_assert_int_gt(moving, 1900);
    ck_assert_int_gt(recycled, 20);

    const Stage *stage = &session->stage;
    EXPECT(stage->stepSeconds > 0, "the step was not timed");
    char figures[MAX_LINE];
    (void)snprintf(figures, sizeof figures,
                   "2000 bodies  ·  Step %.1f ms  ·  History 3 s in %zu MiB",
                   stage->stepSeconds * 1000, cpxHistoryGetBytes(stage->history) / MIB);
    ck_assert_str_eq(shown(session)->status, figures);
    ck_assert_str_eq(cpxGetError(), "");
    sessionFree(session);
}
