// A detour in which time is wound both ways around immune visitors, who must leave no trace.
#include "../support/game_actions.h"
#include "trial.h"

enum { VISITOR = COLLISION_TYPES + 5 };

static cpBool collide(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)arbiter, (void)space, (void)data;
    return cpTrue;
}

static void ignore(cpArbiter *arbiter, cpSpace *space, void *data) {
    (void)arbiter, (void)space, (void)data;
}

/// The game's own callbacks must not hear of it, and fail if they run while it winds.
static void keepFromGame(cpSpace *space) {
    for (cpCollisionType type = 0; type < COLLISION_TYPES; type++) {
        cpCollisionHandler *handler = cpSpaceAddCollisionHandler(space, VISITOR, type);
        handler->beginFunc = handler->preSolveFunc = collide;
        handler->postSolveFunc = handler->separateFunc = ignore;
    }
}

static Entry *handOver(Game *game, cpxObject object) {
    Entry *entry = entryNew(game, object);
    entry->handedOver = true;
    return entry;
}

static void setImmune(Game *game, cpBody *body, cpBool isImmune) {
    const cpxObject object = {CPX_OBJECT_BODY, .body = body};
    GAME_OK(game, cpxWorldSetImmune(game->rig.world, object, isImmune));
}

/// It may be NULL.
static cpBody *randomActor(Trial *trial) {
    const int index = FIRST_ACTOR + trialRoll(trial, ACTORS - FIRST_ACTOR);
    return trial->copy->game->state.actors[index].body;
}

static cpBody *addVisitor(Trial *trial) {
    Game *game = trial->copy->game;
    cpxWorld *world = game->rig.world;
    cpBody *visitor = cpxWorldAddBody(world, cpBodyNew(50, 9000));
    cpBodySetPosition(visitor, cpv((cpFloat)(trialRoll(trial, 400) - 200), 30));
    cpBodySetUserData(visitor, handOver(game, (cpxObject){CPX_OBJECT_BODY, .body = visitor}));
    cpShape *shape = cpxWorldAddShape(world, cpBoxShapeNew(visitor, 90, 40, 0));
    cpShapeSetCollisionType(shape, VISITOR);
    cpShapeSetUserData(shape, handOver(game, (cpxObject){CPX_OBJECT_SHAPE, .shape = shape}));
    cpBody *host = randomActor(trial);
    if (host && cpBodyGetSpace(host)) {
        cpConstraint *joint =
            cpxWorldAddConstraint(world, cpPinJointNew(host, visitor, cpvzero, cpv(1, 1)));
        cpConstraintSetUserData(
            joint, handOver(game, (cpxObject){CPX_OBJECT_CONSTRAINT, .constraint = joint}));
    }
    GAME_OK(game, cpxWorldSetTrail(world, visitor, 4));
    setImmune(game, visitor, cpTrue);
    return visitor;
}

static cpBody *addGhost(Trial *trial) {
    Game *game = trial->copy->game;
    cpBody *ghost = cpxWorldAddBody(game->rig.world, cpBodyNewKinematic());
    cpBodySetUserData(ghost, handOver(game, (cpxObject){CPX_OBJECT_BODY, .body = ghost}));
    setImmune(game, ghost, cpTrue);
    return ghost;
}

/// Has it repeat an actor's last frames, if it was there for them. Returns where it is to end.
static cpVect haunt(Trial *trial, cpBody *ghost) {
    Game *game = trial->copy->game;
    const cpBody *actor = randomActor(trial);
    const cpxFrame last = copyFrame(trial->copy);
    cpxPose end = {cpvzero, 0};
    if (actor && cpxHistoryStartGhost(game->rig.history, ghost, actor, last - 5, last) == CPX_OK)
        GAME_OK(game, cpxHistoryGetPose(game->rig.history, actor, last, &end));
    return end.position;
}

static void countStep(cpxWorld *world, void *count) {
    (void)world;
    ++*(int *)count;
}

bool windWithVisitor(Trial *trial) {
    Game *game = trial->copy->game;
    cpxHistory *history = game->rig.history;
    const cpxFrame start = copyFrame(trial->copy), first = cpxHistoryGetFirstExactFrame(history);
    if (first < 0 || start - first < 8) return false;
    keepFromGame(game->rig.space);
    game->seeking = true;
    cpBody *visitor = addVisitor(trial), *ghost = addGhost(trial);
    const cpVect end = haunt(trial, ghost);
    static int steps;
    steps = 0;
    GAME_OK(game, cpxWorldAddImmuneState(game->rig.world, &steps, sizeof steps));
    GAME_OK(game, cpxWorldSetImmuneFunc(game->rig.world, countStep, &steps));
    static const double speeds[] = {-2, -1.5, 0, 0.5, -1, 2};
    for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
        GAME_OK(game, cpxHistoryStartWinding(history, speeds[i]));
        GAME_OK(game, cpxWorldStep(game->rig.world));
        GAME_EXPECT(game, cpBodyGetSpace(visitor), "%s", "the visitor was rewound");
    }
    GAME_OK(game, cpxHistoryStopRewind(history));
    GAME_EXPECT(game, steps == sizeof speeds / sizeof *speeds, "it counted %d steps", steps);
    GAME_EXPECT(game, cpvnear(cpBodyGetPosition(ghost), end, 0.01), "%s", "the ghost went astray");
    GAME_OK(game, cpxWorldSetImmuneFunc(game->rig.world, NULL, NULL));
    GAME_OK(game, cpxWorldRemoveState(game->rig.world, &steps));
    setImmune(game, visitor, cpFalse);
    setImmune(game, ghost, cpFalse);
    copySeek(trial->copy, copyFrame(trial->copy));
    return true;
}
