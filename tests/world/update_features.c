// Belts, timers, drawing and compact frames together, under a tick with substeps and a pause.
#include "../support/belt_rig.h"

enum { PAUSE_FROM = 60, PAUSE_UNTIL = 90, FRAMES = 200 };

typedef struct Line {
    Rig rig;
    cpxConveyor *belt;
    cpBody *crate;
    int substeps;
    int rings;
    double startTravel, startX; ///< At frame 30.
} Line;

static void tick(cpxWorld *world, void *data) {
    const Line *line = data;
    const cpxFrame frame = cpxWorldGetFrame(world);
    if (frame > PAUSE_FROM && frame <= PAUSE_UNTIL) return;
    for (int i = 0; i < line->substeps; i++) cpxSpaceStep(line->rig.space, DT / line->substeps);
}

static void ring(cpxWorld *world, cpxTimer timer, void *line) {
    (void)world, (void)timer;
    ((Line *)line)->rings++;
}

/// A plain belt, one with cleats or a floor, with a crate that has got up to speed by frame 30.
static void start(Line *line, int run) {
    const cpVect points[] = {{0, 0}, {BELT_LENGTH, 0}};
    const bool isFloor = run % 3 == 2;
    *line = (Line){isFloor ? floorRigNew(16 * MEBIBYTE) : rigNew(16 * MEBIBYTE),
                   .substeps = run < 3 ? 1 : 4};
    line->belt = (isFloor ? addFloorBelt : addPathBelt)(line->rig, 2, points, BELT_SPEED);
    if (run % 3 == 1) EXPECT_OK(cpxConveyorSetCleats(line->belt, 3, 15, 2));
    line->crate = addCrate(line->rig, cpv(100, isFloor ? 0 : RIDE_HEIGHT));
    EXPECT_OK(cpxWorldSetUpdateFunc(line->rig.world, tick, line));
    EXPECT_OK(cpxWorldAddState(line->rig.world, &line->rings, sizeof line->rings));
    ck_assert(cpxTimerEvery(line->rig.world, 10 * DT, ring, line).id);
    runSteps(line->rig, 30);
    line->startTravel = cpxConveyorGetTravel(line->belt);
    line->startX = cpBodyGetPosition(line->crate).x;
}

/// Since frame 30.
static double travelAt(double frame) {
    return BELT_SPEED * DT *
           (frame - 30 - (fmin(fmax(frame, PAUSE_FROM), PAUSE_UNTIL) - PAUSE_FROM));
}

LOOP_TEST(aPauseStopsBeltsButNotTimersInEveryKindOfFrame, 6) {
    Line line;
    start(&line, run);
    EXPECT_OK(cpxHistorySetExactFrames(line.rig.history, 20));
    runSteps(line.rig, FRAMES - 30);
    EXPECT_OK(cpxHistoryVerifyMemory(line.rig.history, 19, NULL));
    for (int frame = FRAMES; frame >= 40; frame -= 10) {
        EXPECT_OK(cpxHistorySeek(line.rig.history, frame));
        for (int now = frame; now < frame + 40; now++) {
            const double tread = cpxConveyorGetTravel(line.belt) - line.startTravel - travelAt(now);
            const double crate = cpBodyGetPosition(line.crate).x - line.startX - travelAt(now);
            EXPECT(fabs(tread) < 1e-3 && fabs(crate) < 0.3 && line.rings == now / 10,
                   "from frame %d, at %d the tread is %g off and the crate %g", frame, now, tread,
                   crate);
            runSteps(line.rig, 1);
        }
    }
    rigFree(line.rig);
}

LOOP_TEST(beltAndCargoAreDrawnAtTheDrawFrameForwardsAndBackwards, 6) {
    Line line;
    start(&line, run);
    cpxWorld *world = line.rig.world;
    for (int i = 0; i < 500; i++) {
        if (i == 260) EXPECT_OK(cpxHistoryStartRewind(line.rig.history, 1));
        EXPECT_OK(cpxWorldAdvance(world, 0.37 * DT));
        const double frame = cpxWorldGetDrawFrame(world);
        const double tread =
            cpxConveyorGetDrawTravel(line.belt) - line.startTravel - travelAt(frame);
        const double crate =
            cpxWorldGetDrawPose(world, line.crate).position.x - line.startX - travelAt(frame);
        EXPECT(fabs(tread) < 0.01 && fabs(crate) < 0.05,
               "going %s at %g, the tread is %g off and the crate %g",
               i < 260 ? "forwards" : "backwards", frame, tread, crate);
    }
    ck_assert(cpxWorldGetFrame(world) < PAUSE_FROM);
    rigFree(line.rig);
}
