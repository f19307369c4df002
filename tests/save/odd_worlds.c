// Saves of worlds that Chipmunk's own calls have left in unusual states, and their differences.
#include "../../chipmunk_ext/src/format/table.h"
#include "../support/forge.h"
#include "../support/workshop.h"

#include <stdio.h>

LOOP_TEST(aSleeperWhoseTypeWasChangedFailsTheSave, 3) {
    Rig rig = rigNew(0);
    cpSpaceSetSleepTimeThreshold(rig.space, 1);
    cpBody *crate = addCrate(rig, cpvzero);
    runSteps(rig, 1);
    cpBodySleep(crate);
    cpBodySetType(crate, run ? CP_BODY_TYPE_STATIC : CP_BODY_TYPE_KINEMATIC);
    if (run == 2) {
        cpBodySetType(crate, CP_BODY_TYPE_DYNAMIC);
        cpBodySetMass(crate, 1);
        cpBodySetMoment(crate, 1);
    }
    cpxBuffer save = {NULL, 0};
    EXPECT_REFUSAL(cpxWorldSave(rig.world, &save), CPX_ERROR_RANGE,
                   "cpBodyActivate before cpBodySetType");
    rigFree(rig);
}

TEST(aBodyThatOnlyAJointUsesKeepsItsBias) {
    Rig rig = rigNew(0), copy = rigNew(0);
    cpBody *own = cpBodyNew(1, INFINITY);
    cpSpaceAddBody(rig.space, own);
    cpShape *disc = cpSpaceAddShape(rig.space, cpCircleShapeNew(own, 5, cpv(1, 0)));
    cpBody *ball = addBall(rig, cpvzero, 5);
    ck_assert(cpxWorldAddConstraint(rig.world, cpGearJointNew(own, ball, 0, 1)));
    runSteps(rig, 1);
    cpSpaceRemoveShape(rig.space, disc);
    cpSpaceRemoveBody(rig.space, own);
    cpxBuffer save = saveOf(rig.world);
    EXPECT_OK(cpxWorldLoad(copy.world, save.data, save.size));
    expectWorldToBe(copy.world, save);
    cpBodyUpdatePosition(own, DT);
    ck_assert(cpBodyGetPosition(own).x > 0);
    cpxBufferFree(&save);
    rigFree(copy);
    rigFree(rig);
    cpShapeFree(disc);
    cpBodyFree(own);
}

TEST(aWordOfALaterReleaseAsksForAnUpdate) {
    Rig rig = rigNew(0);
    cpxBuffer save = saveOf(rig.world);
    char *word = save.data;
    while (memcmp(word, "\6static\4", 8) != 0) word++;
    word[3] = 'o';
    mendChecksums(save);
    EXPECT_REFUSAL(cpxWorldLoad(rig.world, save.data, save.size), CPX_ERROR_FORMAT,
                   "may be newer than this library; update");
    cpxBufferFree(&save);
    rigFree(rig);
}

typedef struct Lines {
    char text[2000];
} Lines;

static bool addLine(const char *difference, void *context) {
    Lines *lines = context;
    const size_t used = strlen(lines->text);
    (void)snprintf(lines->text + used, sizeof lines->text - used, "%s\n", difference);
    return true;
}

TEST(differencesGoOnPastAnObjectThatOneSaveLacks) {
    Rig rig = rigNew(0);
    cpBody *bodies[4];
    for (int i = 0; i < 4; i++) bodies[i] = cpxWorldAddBody(rig.world, cpBodyNew(1, 1));
    cpxBuffer first = saveOf(rig.world);
    EXPECT_OK(cpxWorldDestroyBody(rig.world, bodies[0]));
    cpBodySetMass(bodies[2], 7);
    ck_assert(cpxWorldAddBody(rig.world, cpBodyNew(1, 1)));
    cpxBuffer second = saveOf(rig.world);
    Lines lines = {""};
    EXPECT_OK(cpxEachDifference((cpxSlice){first.data, first.size},
                                (cpxSlice){second.data, second.size}, addLine, &lines, "test"));
    ck_assert_str_eq(lines.text,
                     "the space: movingBodiesAdded is 4 in the first save and 5 in the second\n"
                     "where the first save has body 11, the second has body 41\n"
                     "body 11 is only in the first save\n"
                     "body 31: mass is 1 in the first save and 7 in the second\n"
                     "body 51 is only in the second save\n");
    cpxBufferFree(&first);
    cpxBufferFree(&second);
    rigFree(rig);
}
