// What Chipmunk calls in the random game: collision handlers, queries, iterators and integrators.
#include "game_actions.h"
#include "game_calls.h"

/// The space's user data is one of the things that the game edits.
Game *gameOf(cpSpace *space) {
    return cpSpaceAddDefaultCollisionHandler(space)->userData;
}

static uint64_t numberOf(const Label *label) {
    return label ? label->number : 0;
}

static void afterUnlock(cpSpace *space, void *key, void *data) {
    (void)space;
    gameStir(data, numberOf(key));
    maybeAct(data, IN_POST_STEP, 100);
}

/// What every callback does, with the space locked.
static void react(Game *game, Place place, uint64_t word, int percent) {
    GAME_EXPECT(game, !game->seeking, "%s", "a seek ran a callback");
    gameStir(game, word);
    maybeAct(game, place, percent);
    if (!game->closing && roll(game, 400) < percent)
        cpSpaceAddPostStepCallback(game->rig.space, afterUnlock, &game->marks[roll(game, 4)], game);
}

/// The same whichever way round the shapes are and whichever of their labels they wear.
static uint64_t pairOf(const cpArbiter *arbiter) {
    CP_ARBITER_GET_SHAPES(arbiter, a, b);
    const uint64_t first = numberOf(cpShapeGetUserData(a)) / 2;
    const uint64_t second = numberOf(cpShapeGetUserData(b)) / 2;
    return first < second ? first << 32 | second : second << 32 | first;
}

static uint64_t *touchOf(Game *game, const cpArbiter *arbiter) {
    const Label *mark = cpArbiterGetUserData(arbiter);
    GAME_EXPECT(game, mark && game->state.touches[mark->number] == pairOf(arbiter),
                "pair %llx is in a callback without its begin",
                (unsigned long long)pairOf(arbiter));
    return &game->state.touches[mark->number];
}

static cpBool begin(cpArbiter *arbiter, cpSpace *space, void *data) {
    Game *game = data;
    GAME_EXPECT(game, !cpArbiterGetUserData(arbiter), "pair %llx began twice",
                (unsigned long long)pairOf(arbiter));
    int place = 0;
    while (place < TOUCHES && game->state.touches[place]) place++;
    GAME_EXPECT(game, place < TOUCHES, "more than %d pairs have begun and not separated", TOUCHES);
    game->state.touches[place] = pairOf(arbiter);
    cpArbiterSetUserData(arbiter, &game->marks[place]);
    react(game, IN_LOCK, pairOf(arbiter), 15);
    const cpBool first = cpArbiterCallWildcardBeginA(arbiter, space);
    return cpArbiterCallWildcardBeginB(arbiter, space) && first;
}

static cpBool sometimesIgnore(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    CP_ARBITER_GET_SHAPES(arbiter, own, other);
    gameStir(data, numberOf(cpShapeGetUserData(own)));
    return roll(data, 4) != 0;
}

static cpBool preSolve(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    Game *game = data;
    react(game, IN_LOCK, *touchOf(game, arbiter) + cpArbiterIsFirstContact(arbiter), 1);
    return true;
}

static cpBool editContact(cpArbiter *arbiter, cpSpace *space, void *data) {
    Game *game = data;
    preSolve(arbiter, space, game);
    cpArbiterSetFriction(arbiter, rollBetween(game, 0, 1));
    cpArbiterSetRestitution(arbiter, rollBetween(game, 0, 0.3));
    cpArbiterSetSurfaceVelocity(arbiter, rollVect(game, 10));
    cpContactPointSet set = cpArbiterGetContactPointSet(arbiter);
    set.points[0].pointB = cpvadd(set.points[0].pointB, cpvmult(set.normal, 0.2));
    cpArbiterSetContactPointSet(arbiter, &set);
    return roll(game, 60) ? roll(game, 10) != 0 : cpArbiterIgnore(arbiter);
}

static void postSolve(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    uint64_t word = *touchOf(data, arbiter);
    foldVect(&word, cpArbiterTotalImpulse(arbiter));
    foldFloat(&word, cpArbiterTotalKE(arbiter));
    react(data, IN_LOCK, word, 1);
}

static void separate(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)space;
    Game *game = data;
    // After cpxWorldFree, the other shape's label may be gone.
    if (!game->rig.world) return;
    uint64_t *touch = touchOf(game, arbiter);
    uint64_t word = *touch + cpArbiterIsRemoval(arbiter);
    foldVect(&word, cpArbiterGetNormal(arbiter));
    *touch = 0;
    cpArbiterSetUserData(arbiter, NULL);
    react(game, IN_LOCK, word, 15);
}

static void handle(Game *game, cpCollisionHandler *handler, cpCollisionPreSolveFunc preSolveFunc) {
    handler->beginFunc = begin;
    handler->preSolveFunc = preSolveFunc;
    handler->postSolveFunc = postSolve;
    handler->separateFunc = separate;
    handler->userData = game;
}

void addHandlers(Game *game) {
    cpSpace *space = game->rig.space;
    handle(game, cpSpaceAddDefaultCollisionHandler(space), preSolve);
    handle(game, cpSpaceAddCollisionHandler(space, 2, 1), editContact);
    handle(game, cpSpaceAddCollisionHandler(space, 3, 0), preSolve);
    cpCollisionHandler *wildcard = cpSpaceAddWildcardHandler(space, 3);
    wildcard->beginFunc = sometimesIgnore;
    wildcard->userData = game;
}

void limitedVelocity(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    gameStir(gameOf(cpBodyGetSpace(body)), numberOf(cpBodyGetUserData(body)));
    cpBodyUpdateVelocity(body, cpvmult(gravity, 0.7), damping * 0.98, dt);
}

void wrappedPosition(cpBody *body, cpFloat dt) {
    Game *game = gameOf(cpBodyGetSpace(body));
    gameStir(game, numberOf(cpBodyGetUserData(body)));
    cpBodyUpdatePosition(body, dt);
    const cpVect position = cpBodyGetPosition(body);
    if (position.x > 200) cpBodySetPosition(body, cpv(-200, position.y));
}

void jointSolved(cpConstraint *joint, cpSpace *space) {
    uint64_t word = numberOf(cpConstraintGetUserData(joint));
    foldFloat(&word, cpConstraintGetImpulse(joint));
    react(gameOf(space), IN_LOCK, word, 3);
}

static void foundShape(cpShape *shape, void *data) {
    react(data, IN_LOCK, numberOf(cpShapeGetUserData(shape)), 12);
}

static void foundNear(cpShape *shape, cpVect point, cpFloat distance, cpVect gradient, void *data) {
    (void)point, (void)gradient;
    foldFloat(&((Game *)data)->state.random, distance);
    foundShape(shape, data);
}

static void foundAlong(cpShape *shape, cpVect point, cpVect normal, cpFloat alpha, void *data) {
    foundNear(shape, point, alpha, normal, data);
}

static void foundTouching(cpShape *shape, cpContactPointSet *set, void *data) {
    foundNear(shape, set->points[0].pointA, set->points[0].distance, set->normal, data);
}

static void queryWithShape(Game *game, cpVect centre) {
    cpShape *probe = cpCircleShapeNew(NULL, 40, centre);
    cpShapeUpdate(probe, cpTransformIdentity);
    gameStir(game, cpSpaceShapeQuery(game->rig.space, probe, foundTouching, game));
    cpShapeFree(probe);
}

bool runQuery(Game *game, Place place) {
    (void)place;
    cpSpace *space = game->rig.space;
    const cpShapeFilter all = CP_SHAPE_FILTER_ALL;
    const cpVect from = rollPlace(game);
    const cpVect to = rollPlace(game);
    const cpShape *best = NULL;
    const int how = roll(game, 6);
    if (how == 0) cpSpaceBBQuery(space, cpBBNewForCircle(from, 70), all, foundShape, game);
    if (how == 1) cpSpacePointQuery(space, from, 50, all, foundNear, game);
    if (how == 2)
        cpSpaceSegmentQuery(space, from, to, rollBetween(game, 0, 8), all, foundAlong, game);
    if (how == 3) queryWithShape(game, from);
    if (how == 4) best = cpSpacePointQueryNearest(space, from, 80, all, NULL);
    if (how == 5)
        best = cpSpaceSegmentQueryFirst(space, from, to, rollBetween(game, 0, 8), all, NULL);
    if (best) gameStir(game, numberOf(cpShapeGetUserData(best)));
    return true;
}

static void visitBody(cpBody *body, void *data) {
    const Game *game = data;
    react(data, game->isHeard ? IN_LOCK : IN_BODY_WALK, numberOf(cpBodyGetUserData(body)), 4);
}

static void visitShape(cpShape *shape, void *data) {
    react(data, IN_LOCK, numberOf(cpShapeGetUserData(shape)), 4);
}

static void visitJoint(cpConstraint *joint, void *data) {
    react(data, IN_LOCK, numberOf(cpConstraintGetUserData(joint)), 4);
}

bool runIteration(Game *game, Place place) {
    (void)place;
    const int how = roll(game, 3);
    if (how == 0) cpSpaceEachBody(game->rig.space, visitBody, game);
    if (how == 1) cpSpaceEachShape(game->rig.space, visitShape, game);
    if (how == 2) cpSpaceEachConstraint(game->rig.space, visitJoint, game);
    return true;
}
