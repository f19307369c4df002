#include "yard.h"

void countTick(cpxWorld *world, cpxTimer timer, void *data) {
    (void)world, (void)timer;
    ++*(long *)data;
}

void yardInit(Yard *yard) {
    const Rig rig = rigNew(MEBIBYTE);
    *yard = (Yard){.rig = rig};
    addFloor(rig);
    yard->belt = cpxConveyorNew(rig.world, cpv(0, 50), cpv(900, 50), 10);
    EXPECT_OK(cpxConveyorSetSpeed(yard->belt, 100));
    EXPECT_OK(cpxConveyorSetCleats(yard->belt, 2, 10, 2));
    yard->crate = addCrate(rig, cpv(100, 75));
    yard->bob = addBall(rig, cpv(-300, 300), 10);
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    yard->rod =
        cpxWorldAddConstraint(rig.world, cpPivotJointNew(ground, yard->bob, cpv(-200, 300)));
    yard->timer = cpxTimerEvery(rig.world, 0.1, countTick, yard->ticks);
    EXPECT_OK(cpxWorldAddState(rig.world, yard->ticks, sizeof yard->ticks));
    yard->snapshot = cpxSnapshotNew(rig.world);
    EXPECT(yard->rod && yard->timer.id && yard->snapshot, "%s", cpxGetError());
    runSteps(rig, YARD_FRAME);
}

static bool isFrom(const char *call) {
    call += strspn(call, "!(");
    const size_t length = strcspn(call, "(");
    return strncmp(cpxGetError(), call, length) == 0 && cpxGetError()[length] == ':';
}

void coverError(const char *call) {
    cpxWorldGetSpace(NULL);
    if (isFrom(call)) cpxWorldGetFrame(NULL);
}

void expectMessage(bool wasRefused, const char *call, const char *words) {
    EXPECT(wasRefused, "not so: %s", call);
    EXPECT(isFrom(call) && strstr(cpxGetError(), words),
           "after %s, \"%s\" lacks its name or \"%s\"", call, cpxGetError(), words);
    EXPECT(strchr(cpxGetError(), ';'), "\"%s\" does not say how to mend it", cpxGetError());
}
