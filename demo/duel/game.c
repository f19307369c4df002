#include "game.h"

#include "../scenes/audit.h"
#include "../scenes/props.h"

enum { TYPE_HERO = 1, TYPE_BELT };
enum { PULL = 1400, WALK_SPEED = 250, JUMP_SPEED = 620, SPRING_SPEED = 860, BELT_SPEED = 105 };
enum { PARCEL_SIZE = 26, GOLD_POINTS = 3, BIN_DEPTH = 40 };

const Span beltSpans[BELT_COUNT] = {[TOP_BELT] = {235, 385, 320},
                                    [LEFT_BELT] = {118, 258, 210},
                                    [RIGHT_BELT] = {362, 502, 210},
                                    [LOW_BELT] = {100, 520, 100}};
const cpVect duelChute = {ARENA_WIDTH / 2.0, 462};

cpxFrame gameRoundFrame(const Game *game) {
    return cpxWorldGetFrame(game->stage->world) % ROUND_FRAMES;
}

static void addPoints(cpBody *body, cpShape *shape, void *data) {
    (void)body;
    int *points = data;
    *points += colorOf(shape) == COLOR_AMBER ? GOLD_POINTS : colorOf(shape) == COLOR_WOOD;
}

int parcelPoints(cpBody *body) {
    int points = 0;
    cpBodyEachShape(body, addPoints, &points);
    return points;
}

static Buttons buttonsOf(const Game *game, int player) {
    Buttons buttons = 0;
    cpxWorldGetInput(game->stage->world, player, &buttons, sizeof buttons);
    return buttons;
}

static int indexOf(const Game *game, const cpShape *shape) {
    for (int belt = 0; belt < BELT_COUNT; belt++)
        if (game->belts[belt] == cpxShapeGetConveyor(shape)) return belt;
    return NO_BELT;
}

static void sendParcel(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer, (void)data;
    // A timer's data is the word of whoever sent the world, but a handler's is this process's own.
    const Game *game =
        cpSpaceAddCollisionHandler(cpxWorldGetSpace(world), TYPE_HERO, TYPE_BELT)->userData;
    if (gameRoundFrame(game) >= PLAY_FRAMES) return;
    const bool isGold = gameRoundFrame(game) >= RUSH_FRAME || cpxWorldRandom(world) % 5 == 0;
    const Color color = isGold ? COLOR_AMBER : COLOR_WOOD;
    const cpShape *parcel = propBox(game->stage, duelChute, PARCEL_SIZE, PARCEL_SIZE, color);
    cpBodySetVelocity(cpShapeGetBody(parcel), cpv((int)(cpxWorldRandom(world) % 161) - 80, 0));
}

// A hero jumps up through a belt, and drops through any but the lowest.
static cpBool bearsHero(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    const Game *game = data;
    CP_ARBITER_GET_SHAPES(arbiter, shape, part);
    const cpBody *hero = cpShapeGetBody(shape);
    const int belt = indexOf(game, part), player = hero == game->heroes[RED] ? RED : TEAL;
    if (belt == LOW_BELT) return cpTrue;
    return belt != NO_BELT && !(buttonsOf(game, player) & BUTTON(KEY_DOWN)) &&
           cpBodyGetPosition(hero).y - HERO_HEIGHT / 2.0 > beltSpans[belt].y - 6 &&
           cpBodyGetVelocity(hero).y < 50;
}

static void startRound(Game *game) {
    for (int belt = 0; belt < BELT_COUNT; belt++) game->owners[belt] = NOBODY;
    for (int player = 0; player < PLAYER_COUNT; player++) {
        const Span *home = &beltSpans[LEFT_BELT + player];
        cpBodySetPosition(game->heroes[player], cpv((home->left + home->right) / 2, home->y + 90));
        cpBodySetVelocity(game->heroes[player], cpvzero);
        game->footings[player] = NO_BELT;
        game->scores[player] = 0;
    }
}

// What a guest is sent beside the physics, and what the peers' hashes cover.
static void describe(cpxArchive *archive, void *data) {
    Game *game = data;
    if (cpxArchiveInt(archive, "rules", RULES_VERSION) != RULES_VERSION)
        cpxArchiveFail(archive, "it has other rules; use the same version of the demo");
    Audit audit = {archive, game->stage, NULL};
    archiveLooks(archive);
    cpxArchiveAddress(archive, "game", game, sizeof *game);
    game->nextParcel = auditTimer(&audit, "nextParcel", game->nextParcel);
    for (int i = 0; i < BELT_COUNT; i++) {
        game->belts[i] = auditBelt(&audit, "belt", game->belts[i]);
        game->owners[i] = auditInt(&audit, "owner", game->owners[i], NOBODY, PLAYER_COUNT - 1);
    }
    for (int i = 0; i < PLAYER_COUNT; i++) {
        game->heroes[i] = auditBody(&audit, "hero", game->heroes[i], CP_BODY_TYPE_DYNAMIC);
        auditThat(&audit, "hero", game->heroes[i] && parcelPoints(game->heroes[i]) == 0);
        game->footings[i] = auditInt(&audit, "footing", game->footings[i], NO_BELT, BELT_COUNT - 1);
        game->scores[i] = auditCount(&audit, "score", game->scores[i]);
    }
    if (audit.fault) cpxArchiveFail(archive, "it is not a game that could have been played");
}

static void addSide(Game *game, int player) {
    const Stage *stage = game->stage;
    const Color color = player == RED ? COLOR_RED : COLOR_TEAL;
    const cpFloat edge = player * ARENA_WIDTH, inwards = player == RED ? 1 : -1;
    const cpFloat outside = edge - 50 * inwards, lip = edge + (BIN_WIDTH + 4) * inwards;
    cpShapeSetFriction(propWall(stage, cpv(outside, -99), cpv(outside, 999), 50, COLOR_NONE), 0);
    cpShapeSetFriction(propWall(stage, cpv(lip, -99), cpv(lip, 80), 4, color), 0);
    const cpFloat left = player * (ARENA_WIDTH - BIN_WIDTH);
    propSensor(stage, cpBBNew(left, 0, left + BIN_WIDTH, 80), 0, color);

    cpShape *hero = propBox(stage, cpvzero, HERO_WIDTH, HERO_HEIGHT, COLOR_NONE);
    cpShapeSetFriction(hero, 0);
    cpShapeSetCollisionType(hero, TYPE_HERO);
    game->heroes[player] = cpShapeGetBody(hero);
    cpBodySetMass(game->heroes[player], 3);
    cpBodySetMoment(game->heroes[player], INFINITY);
}

bool gameStart(Game *game, const Stage *stage) {
    cpxWorld *world = stage->world;
    *game = (Game){.stage = stage};
    cpSpaceSetGravity(stage->space, cpv(0, -PULL));
    for (int i = 0; i < BELT_COUNT; i++) {
        const Span *span = &beltSpans[i];
        game->belts[i] = propBelt(stage, cpv(span->left, span->y), cpv(span->right, span->y), 0);
        if (cpxConveyorSetCollisionType(game->belts[i], TYPE_BELT) != CPX_OK) return false;
    }
    for (int player = 0; player < PLAYER_COUNT; player++) addSide(game, player);
    startRound(game);

    cpCollisionHandler *handler = cpSpaceAddCollisionHandler(stage->space, TYPE_HERO, TYPE_BELT);
    handler->preSolveFunc = bearsHero;
    handler->userData = game;
    game->nextParcel = cpxTimerEvery(world, 0.9, sendParcel, game);
    return game->nextParcel.id != 0 && cpxWorldAddState(world, game, sizeof *game) == CPX_OK &&
           cpxWorldNameFuncAs(world, "sendParcel", (cpxAnyFunc)sendParcel, CPX_ROLE_TIMER) ==
               CPX_OK &&
           cpxWorldSetArchiveFunc(world, describe, game) == CPX_OK;
}

typedef struct Footing {
    const Game *game;
    bool isStanding;
    int belt;
} Footing;

static void findFooting(cpBody *hero, cpArbiter *arbiter, void *data) {
    (void)hero;
    Footing *footing = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other);
    if (cpArbiterGetCount(arbiter) == 0 || cpArbiterGetNormal(arbiter).y > -0.7) return;
    footing->isStanding = true;
    if (cpxShapeGetConveyor(other)) footing->belt = indexOf(footing->game, other);
}

static void moveHero(Game *game, int player) {
    cpBody *hero = game->heroes[player];
    Footing footing = {game, false, NO_BELT};
    cpBodyEachArbiter(hero, findFooting, &footing);
    const int belt = footing.belt;
    if (belt != NO_BELT && belt != game->footings[player] && game->owners[belt] != player) {
        game->owners[belt] = player;
        cpxWorldEmitEvent(game->stage->world, &(Feat){player, belt, 0}, sizeof(Feat));
    }
    game->footings[player] = belt;

    const Buttons buttons = buttonsOf(game, player);
    const int heading = !!(buttons & BUTTON(KEY_RIGHT)) - !!(buttons & BUTTON(KEY_LEFT));
    const cpFloat carried = belt == NO_BELT ? 0 : cpxConveyorGetSpeed(game->belts[belt]);
    cpVect velocity = cpBodyGetVelocity(hero);
    velocity.x = cpflerpconst(velocity.x, heading * WALK_SPEED + carried, 40);
    if (footing.isStanding && buttons & BUTTON(KEY_UP)) velocity.y = JUMP_SPEED;
    if (cpBodyGetPosition(hero).y < BIN_DEPTH) velocity.y = SPRING_SPEED;
    cpBodySetVelocity(hero, velocity);
}

static void collect(cpBody *body, void *data) {
    Game *game = data;
    const int points = parcelPoints(body);
    const cpVect at = cpBodyGetPosition(body);
    const bool isOver = gameRoundFrame(game) >= PLAY_FRAMES;
    if (points == 0 || (at.y > BIN_DEPTH && !isOver)) return;
    cpxWorldDestroyBody(game->stage->world, body);
    if (isOver) return;
    const int player = at.x < ARENA_WIDTH / 2.0 ? RED : TEAL;
    game->scores[player] += points;
    cpxWorldEmitEvent(game->stage->world, &(Feat){player, NO_BELT, points}, sizeof(Feat));
}

void gameApplyRules(Game *game) {
    // When both land on a belt at once the second takes it, so they take turns to be second.
    const cpxFrame frame = gameRoundFrame(game);
    for (int i = 0; i < PLAYER_COUNT; i++) moveHero(game, (int)((frame + i) % PLAYER_COUNT));
    if (frame == 0) startRound(game);
    for (int i = 0; i < BELT_COUNT; i++) {
        const int heading = (game->owners[i] == TEAL) - (game->owners[i] == RED);
        const cpFloat speed = cpxConveyorGetSpeed(game->belts[i]);
        cpxConveyorSetSpeed(game->belts[i], cpflerpconst(speed, heading * BELT_SPEED, 20));
    }
    cpSpaceEachBody(game->stage->space, collect, game);
}
