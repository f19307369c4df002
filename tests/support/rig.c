#include "rig.h"

Rig rigNew(size_t budget) {
    Rig rig = {cpSpaceNew(), NULL, NULL};
    cpSpaceSetGravity(rig.space, cpv(0, -GRAVITY));
    rig.world = cpxWorldNew(rig.space, DT);
    if (budget) rig.history = cpxHistoryNew(rig.world, budget);
    EXPECT(rig.world && (rig.history || !budget), "%s", cpxGetError());
    return rig;
}

void rigFree(Rig rig) {
    cpxWorldFree(rig.world);
    cpSpaceFree(rig.space);
}

static cpShape *addShape(Rig rig, cpShape *shape) {
    cpShapeSetFriction(shape, 0.8);
    EXPECT(cpxWorldAddShape(rig.world, shape), "%s", cpxGetError());
    return shape;
}

static cpBody *addBody(Rig rig, cpVect position, cpFloat moment) {
    cpBody *body = cpBodyNew(1, moment);
    cpBodySetPosition(body, position);
    EXPECT(cpxWorldAddBody(rig.world, body), "%s", cpxGetError());
    return body;
}

cpShape *addFloor(Rig rig) {
    cpBody *ground = cpSpaceGetStaticBody(rig.space);
    return addShape(rig, cpSegmentShapeNew(ground, cpv(-5000, -10), cpv(5000, -10), 10));
}

cpBody *addCrate(Rig rig, cpVect position) {
    cpBody *body = addBody(rig, position, cpMomentForBox(1, CRATE, CRATE));
    addShape(rig, cpBoxShapeNew(body, CRATE, CRATE, 0));
    return body;
}

cpBody *addBall(Rig rig, cpVect position, cpFloat radius) {
    cpBody *body = addBody(rig, position, cpMomentForCircle(1, 0, radius, cpvzero));
    addShape(rig, cpCircleShapeNew(body, radius, cpvzero));
    return body;
}

static void keepFirst(cpBody *body, cpShape *shape, void *data) {
    (void)body;
    cpShape **first = data;
    if (!*first) *first = shape;
}

cpShape *shapeOf(cpBody *body) {
    cpShape *first = NULL;
    cpBodyEachShape(body, keepFirst, &first);
    return first;
}

void runSteps(Rig rig, int count) {
    for (int i = 0; i < count; i++) EXPECT_OK(cpxWorldStep(rig.world));
}

void expectExactReplay(Rig rig, int count) {
    const cpxFrame start = cpxWorldGetFrame(rig.world);
    uint64_t *hashes = calloc((size_t)count + 1, sizeof *hashes);
    EXPECT_OK(cpxHistoryRecord(rig.history));
    for (int i = 0; i <= count; i++) {
        runSteps(rig, i > 0);
        hashes[i] = cpxWorldGetHash(rig.world);
    }
    EXPECT(hashes[0] != hashes[count], "nothing changed, so a replay would prove nothing");
    EXPECT_OK(cpxHistorySeek(rig.history, start));
    for (int i = 0; i <= count; i++) {
        runSteps(rig, i > 0);
        EXPECT(cpxWorldGetHash(rig.world) == hashes[i], "the replay first differs at frame %d",
               (int)start + i);
    }
    free(hashes);
}

uint64_t nextRandom(uint64_t *state) {
    uint64_t word = *state += 0x9E3779B97F4A7C15U;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9U;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBU;
    return word ^ (word >> 31);
}

int randomBelow(uint64_t *state, int limit) {
    return (int)(nextRandom(state) % (uint64_t)limit);
}

double randomBetween(uint64_t *state, double low, double high) {
    return low + (high - low) * (double)(nextRandom(state) >> 11) * 0x1p-53;
}

uint64_t fuzzSetting(const char *name, uint64_t fallback) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : fallback;
}
