// Scenes like those of real games, in metres: a recorded step with default settings over stock
// Chipmunk's, for a game built without the library's flags and for one built with them.
#include "bench.h"

enum { WALKERS = 50, ROUNDS = 31 };

typedef struct Game {
    Subject subject;
    cpBody *walkers[WALKERS]; ///< The game makes these hop to and fro, if the scene has them.
    void (*setVelocity)(cpBody *body, cpVect velocity);
    int frame;
} Game;

/// Two of these make a friction of 0.6.
static const cpFloat friction = 0.7746;

static cpShape *addSlab(cpSpace *space, cpBB box) {
    cpShape *slab = cpSpaceAddShape(space, cpBoxShapeNew2(cpSpaceGetStaticBody(space), box, 0));
    cpShapeSetFriction(slab, friction);
    return slab;
}

static void addBin(cpSpace *space, cpFloat half, cpFloat height) {
    addSlab(space, cpBBNew(-half - 1, -1, half + 1, 0));
    addSlab(space, cpBBNew(-half - 1, 0, -half, height));
    addSlab(space, cpBBNew(half, 0, half + 1, height));
}

/// With a height of 0 it is a ball.
static cpBody *addPiece(cpSpace *space, cpVect place, cpFloat width, cpFloat height, int group) {
    const cpFloat mass = width * (height > 0 ? height : width);
    cpBody *body = cpSpaceAddBody(
        space, cpBodyNew(mass, height > 0 ? cpMomentForBox(mass, width, height)
                                          : cpMomentForCircle(mass, 0, width / 2, cpvzero)));
    cpBodySetPosition(body, place);
    cpShape *shape =
        cpSpaceAddShape(space, height > 0 ? cpBoxShapeNew(body, width, height, 0)
                                          : cpCircleShapeNew(body, width / 2, cpvzero));
    cpShapeSetFriction(shape, friction);
    cpShapeSetFilter(shape, cpShapeFilterNew((cpGroup)group, CP_ALL_CATEGORIES, CP_ALL_CATEGORIES));
    return body;
}

static void buildPile(Game *game, int count) {
    const int columns = count / 1000 * 32;
    addBin(game->subject.space, 0.625 * columns, 50);
    for (int i = 0; i < count; i++) {
        const int row = i / columns;
        const cpFloat jitter = 0.01 * (i * 7 % 11 - 5);
        const cpVect place = {1.2 * (i % columns) - 0.6 * (columns - 1) + jitter, 0.6 + 1.2 * row};
        addPiece(game->subject.space, place, 1, i % 2 == 0, 0);
    }
}

/// Each limb hangs from an earlier one by a pivot and a rotary limit. Places are from the hips.
static const struct {
    cpVect place, size, pivot;
    int parent;
    cpFloat play;
} limbs[] = {
    {{0, 0}, {0.7, 0.8}, {0, 0}, -1, 0},
    {{0, 0.8}, {0.8, 0.8}, {0, 0.4}, 0, 0.4},
    {{0, 1.5}, {0.6, 0}, {0, 1.2}, 1, 0.5},
    {{-0.75, 1}, {0.7, 0.3}, {-0.4, 1}, 1, 1.2},
    {{-1.45, 1}, {0.7, 0.3}, {-1.1, 1}, 3, 1},
    {{-0.2, -0.8}, {0.3, 0.8}, {-0.2, -0.4}, 0, 0.8},
    {{-0.2, -1.6}, {0.3, 0.8}, {-0.2, -1.2}, 5, 0.8},
    {{0.75, 1}, {0.7, 0.3}, {0.4, 1}, 1, 1.2},
    {{1.45, 1}, {0.7, 0.3}, {1.1, 1}, 7, 1},
    {{0.2, -0.8}, {0.3, 0.8}, {0.2, -0.4}, 0, 0.8},
    {{0.2, -1.6}, {0.3, 0.8}, {0.2, -1.2}, 9, 0.8},
};

static void buildRagdolls(Game *game, int count) {
    enum { LIMBS = sizeof limbs / sizeof *limbs };
    cpSpace *space = game->subject.space;
    addBin(space, 25, 60);
    uint64_t seed = 1;
    for (int doll = 0; doll < count; doll++) {
        const int row = doll / 10;
        const cpVect hips = {5 * (doll % 10) + randomBetween(&seed, -23, -22), 3 + 5 * row};
        cpBody *bodies[LIMBS];
        for (int i = 0; i < LIMBS; i++) {
            bodies[i] = addPiece(space, cpvadd(hips, limbs[i].place), limbs[i].size.x,
                                 limbs[i].size.y, doll + 1);
            if (i == 0) continue;
            cpBody *parent = bodies[limbs[i].parent];
            cpSpaceAddConstraint(space,
                                 cpPivotJointNew(parent, bodies[i], cpvadd(hips, limbs[i].pivot)));
            cpSpaceAddConstraint(
                space, cpRotaryLimitJointNew(parent, bodies[i], -limbs[i].play, limbs[i].play));
        }
    }
}

static void buildBridges(Game *game, int count) {
    enum { LINKS = 20 };
    cpSpace *space = game->subject.space;
    cpBody *ground = cpSpaceGetStaticBody(space);
    for (int bridge = 0; bridge < count; bridge++) {
        const int row = bridge / 5;
        cpVect pivot = {22 * (bridge % 5), 8 * row};
        cpBody *last = ground;
        for (int i = 0; i < LINKS; i++, pivot.x++) {
            cpBody *link = addPiece(space, cpvadd(pivot, cpv(0.5, 0)), 1, 0.25, bridge + 1);
            cpSpaceAddConstraint(space, cpPivotJointNew(last, link, pivot));
            last = link;
        }
        cpSpaceAddConstraint(space, cpPivotJointNew(ground, last, pivot));
    }
}

static void buildTiles(Game *game, int count) {
    enum { DEPTH = 5, SCATTER = 7919 };
    cpSpace *space = game->subject.space;
    cpSpaceSetSleepTimeThreshold(space, 0.5);
    // In rows, Chipmunk's own tree would be a list.
    for (int i = 0; i < count; i++) {
        const int tile = i * SCATTER % count, x = tile % (count / DEPTH),
                  y = -(tile / (count / DEPTH));
        addSlab(space, cpBBNew(x, y - 1, x + 1, y));
    }
    for (int i = 0; i < WALKERS; i++)
        game->walkers[i] = addPiece(space, cpv(10 + 8 * i, 0.5), 0.9, 0.9 * (i % 2), 0);
}

static void buildLevel(Game *game, int count) {
    buildTiles(game, count);
    for (int i = 0; i < 500; i++)
        addPiece(game->subject.space, cpv(460 + i - i % 2, 0.5 + i % 2), 1, 1, 0);
}

static void makeBouncy(cpShape *shape, void *data) {
    (void)data;
    cpShapeSetFriction(shape, 0);
    cpShapeSetElasticity(shape, 1);
}

static void buildGas(Game *game, int count) {
    cpSpace *space = game->subject.space;
    cpSpaceSetGravity(space, cpvzero);
    addBin(space, 100, 200);
    addSlab(space, cpBBNew(-101, 200, 101, 201));
    uint64_t seed = 1;
    for (int i = 0; i < count; i++) {
        const int row = i / 32;
        cpBody *ball = addPiece(space, cpv(6 * (i % 32) - 93, 6 + 6 * row), 1, 0, 0);
        cpBodySetVelocity(ball, cpvmult(cpvforangle(randomBetween(&seed, 0, 2 * CP_PI)), 10));
    }
    cpSpaceEachShape(space, makeBouncy, NULL);
}

typedef struct Recipe {
    const char *name;
    void (*build)(Game *game, int count);
    int count, warmUp, stepsInTurn;
    double target, targetWithFlags;
} Recipe;

static const Recipe recipes[] = {
    {"a pile of 1,000", buildPile, 1000, FILLING, 8, 0.52, 0.42},
    {"a pile of 10,000", buildPile, 10000, 300, 3, 0.36, 0.27},
    {"100 ragdolls", buildRagdolls, 100, FILLING, 8, 0.68, 0.55},
    {"50 bridges of 20 links", buildBridges, 50, FILLING, 8, 1, 0.85},
    {"50 awake, 500 asleep, 5,000 tiles", buildLevel, 5000, FILLING, 30, 1.3, 0.75},
    {"50 awake, 20,000 tiles", buildTiles, 20000, FILLING, 30, 4, 1},
    {"a gas of 1,000 balls", buildGas, 1000, FILLING, 8, 1.3, 0.9},
};

typedef enum Build { STOCK, WITHOUT_FLAGS, WITH_FLAGS, BUILDS } Build;

static Game newGame(const Recipe *recipe, Build build) {
    Game game = {.subject = stock(newSpace(10)),
                 .setVelocity = build == WITH_FLAGS ? setVelocityRedirected : cpBodySetVelocity};
    cpSpace *space = game.subject.space;
    cpSpaceSetCollisionSlop(space, 0.005);
    recipe->build(&game, recipe->count);
    if (build == WITHOUT_FLAGS) game.subject = extended(space, BUDGET);
    if (build == WITH_FLAGS) game.subject = extendedWithFlags(space, BUDGET);
    return game;
}

static void play(Game *game, int steps) {
    enum { HOP = 25 };
    for (; steps > 0; steps--, game->frame++) {
        for (int i = (HOP - game->frame % HOP) % HOP; i < WALKERS && game->walkers[i]; i += HOP)
            game->setVelocity(game->walkers[i], cpv((game->frame + i) / HOP % 4 < 2 ? 3 : -3, 1));
        if (game->subject.world) {
            require(cpxWorldStep(game->subject.world) == CPX_OK);
        } else {
            cpSpaceStep(game->subject.space, DT);
        }
    }
}

static int compareNumbers(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double values[ROUNDS]) {
    qsort(values, ROUNDS, sizeof *values, compareNumbers);
    return values[ROUNDS / 2];
}

static void measure(const Recipe *recipe) {
    Game games[BUILDS];
    for (Build build = STOCK; build < BUILDS; build++) games[build] = newGame(recipe, build);
    while (games[STOCK].frame < recipe->warmUp || !isHistoryFull(games[WITHOUT_FLAGS].subject) ||
           !isHistoryFull(games[WITH_FLAGS].subject)) {
        for (Build build = STOCK; build < BUILDS; build++) play(&games[build], 50);
    }
    double times[BUILDS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < BUILDS; turn++) {
            const int build = (round + turn) % BUILDS;
            const double start = now();
            play(&games[build], recipe->stepsInTurn);
            times[build][round] = (now() - start) / recipe->stepsInTurn;
        }
        times[WITHOUT_FLAGS][round] /= times[STOCK][round];
        times[WITH_FLAGS][round] /= times[STOCK][round];
    }
    char note[64];
    (void)snprintf(note, sizeof note, "of %.1f us", median(times[STOCK]) * 1e6);
    report(recipe->name, median(times[WITHOUT_FLAGS]), recipe->target, note);
    report("  with the library's flags", median(times[WITH_FLAGS]), recipe->targetWithFlags, "");
    for (Build build = STOCK; build < BUILDS; build++) freeSubject(games[build].subject);
}

void benchGames(void) {
    for (size_t i = 0; i < sizeof recipes / sizeof *recipes; i++) measure(&recipes[i]);
}
