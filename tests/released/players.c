#include "players.h"

#include "../../demo/play/panel.h"
#include "../../demo/scenes/audit.h"
#include "../../demo/scenes/props.h"

#include <string.h>

/// Keys and the mouse button are all up when the frame is a multiple of this, as each save's is.
enum { GESTURE_FRAMES = 40 };

// The two longest hold a second save, to seek by.
const Script scripts[SCRIPT_COUNT] = {
    {"factory", &factoryScene, 1600, 1880}, {"belts", &beltsScene, 400, 600},
    {"rewind", &rewindScene, 400, 600},     {"stress", &stressScene, 120, 200},
    {"depot", &depotScene, 600, 800},       {"duel", NULL, 1600, 1880},
};

static uint64_t scramble(uint64_t value) {
    value = (value + 1) * 0x9E3779B97F4A7C15u;
    value = (value ^ value >> 32) * 0x9E3779B97F4A7C15u;
    return value ^ value >> 29;
}

// The demo never loads a duel, so its own archive function leaves out the game's objects.
static void archiveDuel(cpxArchive *archive, void *data) {
    Game *game = data;
    archiveLooks(archive);
    cpxArchiveAddress(archive, "game", game, sizeof *game);
    game->nextParcel = cpxArchiveTimer(archive, "nextParcel", game->nextParcel);
    for (int i = 0; i < BELT_COUNT; i++) {
        game->belts[i] = cpxArchiveConveyor(archive, "belt", game->belts[i]);
        game->owners[i] = (int)cpxArchiveInt(archive, "owner", game->owners[i]);
    }
    for (int i = 0; i < PLAYER_COUNT; i++) {
        game->heroes[i] = cpxArchiveBody(archive, "hero", game->heroes[i]);
        game->footings[i] = (int)cpxArchiveInt(archive, "footing", game->footings[i]);
        game->scores[i] = (int)cpxArchiveInt(archive, "score", game->scores[i]);
    }
}

static void applyRules(cpxWorld *world, void *data) {
    (void)world;
    gameApplyRules(data);
}

bool playerStart(Player *player, const Script *script) {
    *player = (Player){.world = NULL};
    if (script->scene) {
        player->session = sessionNew(script->scene);
        if (player->session) player->world = player->session->stage.world;
        return player->world != NULL;
    }
    player->arena.space = cpSpaceNew();
    player->world = player->arena.world = cpxWorldNew(player->arena.space, 1.0 / STEPS_PER_SECOND);
    if (!player->world || !gameStart(&player->duel, &player->arena)) return false;
    cpxWorldSetPreStepFunc(player->world, applyRules, &player->duel);
    return cpxWorldSetArchiveFunc(player->world, archiveDuel, &player->duel) == CPX_OK;
}

void playerEnd(Player *player) {
    sessionFree(player->session);
    cpxWorldFree(player->arena.world);
    if (player->arena.space) cpSpaceFree(player->arena.space);
}

// Each gesture drags the mouse from somewhere low on the stage, and holds an arrow key for a while.
static void gesture(Session *session, cpxFrame frame) {
    const uint64_t choice = scramble((uint64_t)(frame / GESTURE_FRAMES));
    const int phase = (int)(frame % GESTURE_FRAMES);
    const int x = 100 + (int)(choice % 900), y = 20 + (int)(choice / 900 % 3) * 110;
    const Key key = (Key)(choice >> 40 & 3);
    pointerMove(session, cpv(x + 9 * phase, y + 4 * phase));
    if (phase == 1) sessionPress(session, KEY_GRAB);
    if (phase == 20) sessionRelease(session, KEY_GRAB);
    if (phase == 5) sessionPress(session, key);
    if (phase == 35) sessionRelease(session, key);
}

cpxStatus playerStep(Player *player) {
    const cpxFrame frame = cpxWorldGetFrame(player->world);
    if (player->session) {
        gesture(player->session, frame);
        return sessionStep(player->session);
    }
    for (int side = 0; side < PLAYER_COUNT; side++) {
        const Buttons buttons =
            scramble((uint64_t)(frame / 20 * PLAYER_COUNT + side)) & ALL_BUTTONS;
        cpxWorldSetInput(player->world, side, &buttons, sizeof buttons);
    }
    return cpxWorldStep(player->world);
}

static uint64_t mix(uint64_t digest, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        digest = scramble(digest ^ bits);
    }
    return digest;
}

// A sum, so that the order does not count. A load works out a belt's own bodies with its own maths.
static void addBody(cpBody *body, void *data) {
    if (cpBodyGetType(body) != CP_BODY_TYPE_DYNAMIC) return;
    uint64_t *digest = data;
    const cpVect at = cpBodyGetPosition(body), velocity = cpBodyGetVelocity(body);
    const double motion[] = {
        at.x, at.y, velocity.x, velocity.y, cpBodyGetAngle(body), cpBodyGetAngularVelocity(body)};
    *digest += mix(0, motion, sizeof motion / sizeof *motion);
}

uint64_t digestOf(cpSpace *space) {
    uint64_t digest = 0;
    cpSpaceEachBody(space, addBody, &digest);
    return digest;
}

// Two systems may share their maths, and yet have compiled Chipmunk to round differently.
static uint64_t probeChipmunk(void) {
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -900));
    cpBody *ground = cpSpaceGetStaticBody(space), *body = cpSpaceAddBody(space, cpBodyNew(3, 70));
    cpShape *slope =
        cpSpaceAddShape(space, cpSegmentShapeNew(ground, cpv(-99, -9), cpv(99, -40), 1));
    cpShape *box = cpSpaceAddShape(space, cpBoxShapeNew(body, 13, 7, 0.5));
    cpConstraint *rope =
        cpSpaceAddConstraint(space, cpSlideJointNew(ground, body, cpvzero, cpv(5, 2), 0, 30));
    for (int i = 0; i < 200; i++) cpSpaceStep(space, 1.0 / STEPS_PER_SECOND);
    const uint64_t digest = digestOf(space);
    cpSpaceFree(space);
    cpConstraintFree(rope);
    cpShapeFree(box);
    cpShapeFree(slope);
    cpBodyFree(body);
    return digest;
}

// Variants of one maths library differ in under one result in a thousand, hence so many.
uint64_t probeSystem(void) {
    uint64_t digest = probeChipmunk();
    for (uint64_t i = 0; i < 50000; i++) {
        const double unit = (double)(scramble(i) >> 11) / 0x1p53, angle = 20 * unit - 10;
        const double results[] = {sin(angle), cos(angle), atan2(angle, unit - 0.3),
                                  acos(unit), exp(angle), pow(unit, angle)};
        digest = mix(digest, results, sizeof results / sizeof *results);
    }
    return digest;
}
