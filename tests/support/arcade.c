#include "arcade.h"

#include <stdio.h>

static const int players[] = {0, 1, 63};

enum { PLAYER_COUNT = sizeof players / sizeof *players, LONGEST_INPUT = 256 };

static uint64_t stir(uint64_t word, uint64_t other) {
    word = (word ^ other) * 0xBF58476D1CE4E5B9U + 1;
    return word ^ word >> 31;
}

static cpBody *addThing(const Arcade *arcade, cpVect at, bool isBall) {
    cpBody *body = cpBodyNew(1, 150);
    cpBodySetPosition(body, at);
    cpShape *shape = isBall ? cpCircleShapeNew(body, 15, cpvzero) : cpBoxShapeNew(body, 30, 30, 0);
    cpShapeSetFriction(shape, 0.75);
    if (!cpxWorldAddBody(arcade->world, body)) {
        cpShapeFree(shape);
        cpBodyFree(body);
        return NULL;
    }
    if (!cpxWorldAddShape(arcade->world, shape)) cpShapeFree(shape);
    return body;
}

static void dropCrate(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer;
    Arcade *arcade = data;
    if (!arcade) return;
    cpBody **crate = &arcade->state.crates[arcade->state.dropped++ % ARCADE_CRATES];
    if (*crate) cpxWorldDestroyBody(world, *crate);
    *crate = addThing(arcade, cpv((int)(cpxWorldRandom(world) % 200) - 100, 150), false);
}

static void preStep(cpxWorld *world, void *data) {
    Arcade *arcade = data;
    arcade->steps++;
    arcade->state.score += arcade->bonus;
    arcade->replayedSteps += cpxWorldIsReplaying(world);
    for (int i = 0; i < PLAYER_COUNT; i++) {
        uint8_t input[LONGEST_INPUT];
        cpxWorldGetInput(world, players[i], input, sizeof input);
        for (size_t at = 0; at < sizeof input; at++)
            if (input[at]) arcade->state.score = stir(arcade->state.score, at << 8 | input[at]);
        arcade->state.score = stir(arcade->state.score, (uint64_t)i);
        if (i < 2 && arcade->state.balls[i])
            cpBodySetForce(arcade->state.balls[i], cpv(4 * (input[0] - 128) + arcade->wind, 0));
    }
}

static void describe(cpxArchive *archive, void *data) {
    ArcadeState *state = &((Arcade *)data)->state;
    cpxArchiveAddress(archive, "arcade", data, sizeof(Arcade));
    state->score = (uint64_t)cpxArchiveInt(archive, "score", (int64_t)state->score);
    state->dropped = (int)(cpxArchiveInt(archive, "dropped", state->dropped) & 0xFFFFFF);
    for (int i = 0; i < 2; i++) state->balls[i] = cpxArchiveBody(archive, "ball", state->balls[i]);
    for (int i = 0; i < ARCADE_CRATES; i++)
        state->crates[i] = cpxArchiveBody(archive, "crate", state->crates[i]);
}

static void hear(cpxWorld *world, const char *message, void *data) {
    (void)world;
    Arcade *arcade = data;
    arcade->warnings++;
    (void)snprintf(arcade->warning, sizeof arcade->warning, "%s", message);
}

static void build(Arcade *arcade) {
    const cpVect corners[] = {{-220, 900}, {-220, -20}, {220, -20}, {220, 900}};
    cpSpaceSetGravity(arcade->space, cpv(0, -900));
    for (int i = 0; i < 3; i++) {
        cpBody *ground = cpSpaceGetStaticBody(arcade->space);
        cpShape *wall = cpSegmentShapeNew(ground, corners[i], corners[i + 1], 20);
        cpShapeSetFriction(cpxWorldAddShape(arcade->world, wall), 0.75);
    }
    for (int i = 0; i < 2; i++)
        arcade->state.balls[i] = addThing(arcade, cpv(200 * i - 100, 15), true);
    cpxTimerEvery(arcade->world, 0.75, dropCrate, arcade);
}

Arcade *arcadeNew(size_t budget, bool isBuilt) {
    Arcade *arcade = calloc(1, sizeof *arcade);
    if (!arcade) abort();
    arcade->space = cpSpaceNew();
    cpxWorld *world = arcade->world = cpxWorldNew(arcade->space, 1.0 / 60);
    if (budget) arcade->history = cpxHistoryNew(world, budget);
    cpxWorldAddState(world, &arcade->state, sizeof arcade->state);
    cpxWorldSetPreStepFunc(world, preStep, arcade);
    cpxWorldSetArchiveFunc(world, describe, arcade);
    cpxWorldSetWarningFunc(world, hear, arcade);
    cpxWorldNameFuncAs(world, "dropCrate", (cpxAnyFunc)dropCrate, CPX_ROLE_TIMER);
    if (isBuilt) build(arcade);
    return arcade;
}

void arcadeFree(Arcade *arcade) {
    cpxWorldFree(arcade->world);
    cpSpaceFree(arcade->space);
    free(arcade);
}

void arcadeSetInput(const Arcade *arcade, uint64_t seed) {
    static const size_t sizes[] = {1, 1, 2, 2, 8, 9, 0, 0};
    const uint64_t frame = (uint64_t)cpxWorldGetFrame(arcade->world) + 1;
    for (uint64_t i = 0; i < PLAYER_COUNT; i++) {
        const uint64_t hold = stir(stir(stir(seed, 1), i), frame / (7 + 10 * i));
        const size_t size = hold % 61 ? sizes[hold >> 20 & 7] : LONGEST_INPUT;
        uint8_t input[LONGEST_INPUT];
        for (size_t at = 0; at < size; at++) input[at] = (uint8_t)stir(hold, at);
        if (i == 0 && size > 1) input[1] = (uint8_t)frame;
        cpxWorldSetInput(arcade->world, players[i], input, size);
    }
}
