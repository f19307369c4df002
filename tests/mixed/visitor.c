// A detour in which time is wound both ways around an immune visitor, who must leave no trace.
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

static cpBody *addVisitor(Trial *trial) {
    Game *game = trial->copy->game;
    cpxWorld *world = game->rig.world;
    cpBody *visitor = cpxWorldAddBody(world, cpBodyNew(50, 9000));
    cpBodySetPosition(visitor, cpv((cpFloat)(trialRoll(trial, 400) - 200), 30));
    cpBodySetUserData(visitor, handOver(game, (cpxObject){CPX_OBJECT_BODY, .body = visitor}));
    cpShape *shape = cpxWorldAddShape(world, cpBoxShapeNew(visitor, 90, 40, 0));
    cpShapeSetCollisionType(shape, VISITOR);
    cpShapeSetUserData(shape, handOver(game, (cpxObject){CPX_OBJECT_SHAPE, .shape = shape}));
    cpBody *host = game->state.actors[FIRST_ACTOR + trialRoll(trial, ACTORS - FIRST_ACTOR)].body;
    if (host && cpBodyGetSpace(host)) {
        cpConstraint *joint =
            cpxWorldAddConstraint(world, cpPinJointNew(host, visitor, cpvzero, cpv(1, 1)));
        cpConstraintSetUserData(
            joint, handOver(game, (cpxObject){CPX_OBJECT_CONSTRAINT, .constraint = joint}));
    }
    GAME_OK(game, cpxWorldSetImmune(world, (cpxObject){CPX_OBJECT_BODY, .body = visitor}, cpTrue));
    return visitor;
}

bool windWithVisitor(Trial *trial) {
    Game *game = trial->copy->game;
    cpxHistory *history = game->rig.history;
    const cpxFrame start = copyFrame(trial->copy), first = cpxHistoryGetFirstExactFrame(history);
    if (first < 0 || start - first < 8) return false;
    keepFromGame(game->rig.space);
    game->seeking = true;
    cpBody *visitor = addVisitor(trial);
    static const double speeds[] = {-2, -1.5, 0, 0.5, -1, 2};
    for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
        GAME_OK(game, cpxHistoryStartWinding(history, speeds[i]));
        GAME_OK(game, cpxWorldStep(game->rig.world));
        GAME_EXPECT(game, cpBodyGetSpace(visitor), "%s", "the visitor was rewound");
    }
    GAME_OK(game, cpxHistoryStopRewind(history));
    GAME_OK(game, cpxWorldSetImmune(game->rig.world, (cpxObject){CPX_OBJECT_BODY, .body = visitor},
                                    cpFalse));
    copySeek(trial->copy, copyFrame(trial->copy));
    return true;
}
