// A game for two, written with no thought of rewind, whose levels begin and end in every way: after
// a menu, before or after the last is freed, or made some ticks ahead. Each has a texture.
#ifndef TESTS_DROPIN_LEVELS_H
#define TESTS_DROPIN_LEVELS_H

#include "dropin_rig.h"

enum { LEVEL_BALLS = 4, MOST_TEXTURES = 4000 };

typedef enum TextureState { TEXTURE_UNUSED, TEXTURE_LOADED, TEXTURE_DESTROYED } TextureState;

typedef struct Level {
    cpSpace *space;
    cpShape *floor, *outlines[LEVEL_BALLS];
    cpBody *balls[LEVEL_BALLS];
    TextureState *texture;
    int toWalk;
} Level;

typedef enum Exit { EXIT_TO_MENU, EXIT_FREE_FIRST, EXIT_MAKE_FIRST, EXIT_AHEAD, EXIT_COUNT } Exit;

CPX_STATE static Level *level, *nextLevel;
CPX_STATE static cpBody *hero, *pet; ///< If the test makes them, they go from level to level.
CPX_STATE static cpShape *heroOutline;
CPX_STATE static cpConstraint *lead;
CPX_STATE static int levelCount, menuTicks, hits;
CPX_STATE static uint8_t pads[2];
CPX_STATE static uint64_t story; ///< A hash of all that every tick has seen.

static TextureState textures[MOST_TEXTURES];
static int textureCount, liveTextures;

static inline void destroyTexture(void *texture) {
    TextureState *state = texture;
    EXPECT(*state == TEXTURE_LOADED, "texture %d was destroyed twice", (int)(state - textures));
    *state = TEXTURE_DESTROYED;
    liveTextures--;
}

static inline TextureState *loadTexture(void) {
    ck_assert_int_lt(textureCount, MOST_TEXTURES);
    TextureState *texture = &textures[textureCount++];
    *texture = TEXTURE_LOADED;
    liveTextures++;
    cpxDropinOnUndo(destroyTexture, texture);
    return texture;
}

static inline cpBool countHit(cpArbiter *arbiter, cpSpace *where, void *data) {
    (void)arbiter, (void)where, (void)data;
    hits++;
    return cpTrue;
}

static inline void addLevelBall(Level *to, int index) {
    cpBody *ball = to->balls[index] = cpSpaceAddBody(to->space, cpBodyNew(1, 20));
    cpBodySetPosition(ball, cpv(rand() % 40, 6 + 11 * index));
    to->outlines[index] = cpSpaceAddShape(to->space, cpCircleShapeNew(ball, 5, cpvzero));
}

static inline Level *makeLevel(void) {
    Level *made = calloc(1, sizeof *made);
    made->space = cpSpaceNew();
    cpSpaceSetGravity(made->space, cpv(0, -GRAVITY));
    cpSpaceAddDefaultCollisionHandler(made->space)->beginFunc = countHit;
    made->floor =
        cpSegmentShapeNew(cpSpaceGetStaticBody(made->space), cpv(-9e3, 0), cpv(9e3, 0), 1);
    cpSpaceAddShape(made->space, made->floor);
    for (int i = 0; i < LEVEL_BALLS; i++) addLevelBall(made, i);
    made->texture = loadTexture();
    made->toWalk = 20 + rand() % 20;
    return made;
}

static inline void freeLevel(Level *old) {
    cpSpaceFree(old->space);
    cpShapeFree(old->floor);
    for (int i = 0; i < LEVEL_BALLS; i++) {
        cpShapeFree(old->outlines[i]);
        cpBodyFree(old->balls[i]);
    }
    cpxDropinRelease(destroyTexture, old->texture);
    free(old);
}

static inline void renewBall(Level *in, int index) {
    cpSpaceRemoveShape(in->space, in->outlines[index]);
    cpSpaceRemoveBody(in->space, in->balls[index]);
    cpShapeFree(in->outlines[index]);
    cpBodyFree(in->balls[index]);
    addLevelBall(in, index);
}

static inline uint64_t mixIn(uint64_t hash, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

static inline uint64_t readLevel(uint64_t hash, const Level *read) {
    if (!read) return hash;
    EXPECT(*read->texture == TEXTURE_LOADED, "a level's texture has been destroyed");
    for (int i = 0; i < LEVEL_BALLS; i++) {
        EXPECT(cpBodyGetSpace(read->balls[i]) == read->space, "ball %d is out of its space", i);
        const cpVect position = cpBodyGetPosition(read->balls[i]);
        hash = mixIn(mixIn(hash, position.x), position.y);
    }
    return mixIn(hash, read->toWalk);
}

/// All that the player could see.
static inline uint64_t readGame(void) {
    uint64_t hash = mixIn(mixIn(mixIn(story, cpxDropinGetTime()), hits), levelCount);
    if (hero) {
        hash = mixIn(mixIn(hash, cpBodyGetPosition(pet).y), cpBodyGetAngularVelocity(hero));
        hash = mixIn(hash, level && cpShapeGetSpace(heroOutline) == level->space);
    }
    return readLevel(readLevel(hash, level), nextLevel);
}

static inline int gameTicks(void) {
    return (int)(cpxDropinGetTime() / DT + 0.5);
}

static inline void makeHero(void) {
    hero = cpBodyNew(2, 30);
    pet = cpBodyNew(1, 9);
    heroOutline = cpBoxShapeNew(hero, 8, 8, 0);
    lead = cpSlideJointNew(hero, pet, cpvzero, cpvzero, 0, 9);
    cpBodySetPosition(hero, cpv(20, 70));
}

static inline void enterHero(void) {
    cpSpaceAddBody(level->space, hero);
    cpSpaceAddShape(level->space, heroOutline);
    cpSpaceAddBody(level->space, pet);
    cpSpaceAddConstraint(level->space, lead);
}

static inline void withdrawHero(void) {
    cpSpaceRemoveConstraint(level->space, lead);
    cpSpaceRemoveShape(level->space, heroOutline);
    cpSpaceRemoveBody(level->space, hero);
    cpSpaceRemoveBody(level->space, pet);
}

static inline void playLevel(void) {
    for (int i = 0; i < 2; i++)
        cpBodyApplyImpulseAtLocalPoint(level->balls[i], cpv(pads[i] * 9, pads[i] * 20), cpvzero);
    if (rand() % 9 == 0) renewBall(level, 2);
    if (nextLevel && rand() % 3 == 0) renewBall(nextLevel, 3);
    if (hero && !cpBodyGetSpace(hero) && level->toWalk < 15) enterHero();
    if (hero) cpBodySetAngularVelocity(hero, cpBodyGetAngularVelocity(hero) + pads[0]);
    cpSpaceStep(level->space, DT);
    level->toWalk -= pads[0] + pads[1];
    const Exit way = (Exit)(levelCount % EXIT_COUNT);
    if (!nextLevel &&
        (way == EXIT_AHEAD ? level->toWalk < 10 : way == EXIT_MAKE_FIRST && level->toWalk <= 0))
        nextLevel = makeLevel();
    if (level->toWalk > 0) return;
    if (hero) withdrawHero();
    freeLevel(level);
    level = way == EXIT_FREE_FIRST ? makeLevel() : nextLevel;
    if (hero && level && rand() % 2) enterHero();
    nextLevel = NULL;
    menuTicks = 0;
    levelCount++;
}

static inline void tickLevels(void) {
    if (level) {
        playLevel();
    } else if (hero && menuTicks == 1) {
        cpBodySetAngularVelocity(hero, pads[0] + ++menuTicks);
    } else if (++menuTicks > 3 && pads[1]) {
        level = makeLevel();
    }
    story = mixIn(mixIn(readGame(), pads[0]), pads[1]);
}

/// What a player presses in a tick. It changes often, so that guesses are wrong.
static inline uint8_t padAt(int player, int tick, int seed) {
    const int beat = tick / (2 + player);
    return (uint8_t)(mixIn(mixIn(mixIn(mixIn(1, player), seed), beat), 0) >> 63);
}

#endif
