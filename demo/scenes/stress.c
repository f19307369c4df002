// Two thousand bodies that ride a stack of belts for ever, all of them recorded.
#include "audit.h"
#include "props.h"

enum { BODY_COUNT = 2000, BELT_COUNT = 5, COLUMN_COUNT = 100, BODY_SIZE = 9 };
enum { TOP = 470, DROP = 100, GAP = 90 };

typedef struct Stress {
    const Stage *stage;
    cpxConveyor *belts[BELT_COUNT];
    cpxTimer shift;
    bool fast;
} Stress;

static void changePace(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer, (void)data;
    Stress *stress = stateOf(world);
    stress->fast = !stress->fast;
    for (int i = 0; i < BELT_COUNT; i++)
        cpxConveyorSetSpeed(stress->belts[i], (i % 2 ? -1 : 1) * (stress->fast ? 110 : 70));
}

// The history takes a teleport like any other edit.
static void recycle(cpBody *body, void *data) {
    (void)data;
    const cpVect at = cpBodyGetPosition(body);
    if (cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC || at.y > 15) return;
    cpBodySetPosition(body, cpv(40 + cpfmod(at.x, GAP), STAGE_HEIGHT + at.y));
    cpBodySetVelocity(body, cpv(60, -150));
}

static void start(void *state, const Stage *stage) {
    Stress *stress = state;
    stress->stage = stage;
    cpxWorldAddState(stage->world, stress, sizeof *stress);
    cpxWorldNameFuncAs(stage->world, "changePace", (cpxAnyFunc)changePace, CPX_ROLE_TIMER);
    cpSpaceSetCollisionSlop(stage->space, 0.5);
    cpxHistorySetExactFrames(stage->history, STEPS_PER_SECOND); // The rest are far smaller.

    for (int i = 0; i < BELT_COUNT; i++) {
        const cpFloat left = i % 2 ? GAP : 14, y = TOP - i * DROP;
        stress->belts[i] = propBelt(stage, cpv(left, y), cpv(left + STAGE_WIDTH - GAP - 14, y), 0);
    }
    stress->shift = cpxTimerEvery(stage->world, 8, changePace, NULL);
    changePace(stage->world, stress->shift, NULL);

    for (int i = 0; i < BODY_COUNT; i++) {
        const int belt = i % BELT_COUNT, place = i / BELT_COUNT;
        const int column = place % COLUMN_COUNT, row = place / COLUMN_COUNT;
        const cpVect at = cpv(GAP + 11 * column + 3 * row, TOP - belt * DROP + 16 + 10 * row);
        propBox(stage, at, BODY_SIZE, BODY_SIZE, (Color)(COLOR_RED + belt));
    }
}

static void step(void *state, const Input *input) {
    (void)input;
    const Stress *stress = state;
    cpSpaceEachBody(stress->stage->space, recycle, NULL);
}

static void show(const void *state, Display *display) {
    const Stress *stress = state;
    const Stage *stage = stress->stage;
    const cpxFrame frames =
        cpxHistoryGetLastFrame(stage->history) - cpxHistoryGetFirstFrame(stage->history);
    showTimer(display, cpv(1110, 565), stage->world, stress->shift, "change of pace");
    showStatus(display, "%d bodies  ·  Step %.1f ms  ·  History %.0f s in %zu MiB", BODY_COUNT,
               stage->stepSeconds * 1000, (double)frames / STEPS_PER_SECOND,
               cpxHistoryGetBytes(stage->history) / MIB);
}

static void describe(void *state, Audit *audit) {
    Stress *stress = state;
    for (int i = 0; i < BELT_COUNT; i++)
        stress->belts[i] = auditBelt(audit, "belt", stress->belts[i]);
    stress->shift = auditTimer(audit, "shift", stress->shift);
    stress->fast = cpxArchiveInt(audit->archive, "fast", stress->fast);
}

const Scene stressScene = {
    .name = "stress",
    .summary = "2,000 bodies on belts, with the cost of stepping and recording them",
    .historyBytes = 128 * MIB,
    .stateSize = sizeof(Stress),
    .start = start,
    .step = step,
    .show = show,
    .archive = describe,
};
