#include "game_saves.h"

#include "game_actions.h"

#include <stdlib.h>

#define INTEGER(member) \
    ((member) = (__typeof__(member))cpxArchiveInt(archive, #member, (int64_t)(member)))

/// An object's entry is user data, which the game must make again for the loaded object.
static void describeEntry(cpxArchive *archive, Game *game, cpxObject object, void *userData) {
    Entry *entry = userData ? entryOf(userData) : NULL;
    if (cpxArchiveIsLoading(archive)) entry = entryNewLoaded(game, object);
    EXPECT(entry, "an object has no entry");
    INTEGER(entry->labels[0].number);
    INTEGER(entry->labels[1].number);
    INTEGER(entry->plain);
    cpxArchiveAddress(archive, "labels", entry->labels, sizeof entry->labels);
}

static void describeActor(cpxArchive *archive, Game *game, Actor *actor, bool hasEntry) {
    actor->body = cpxArchiveBody(archive, "body", actor->body);
    INTEGER(actor->pooled);
    if (actor->body && hasEntry)
        describeEntry(archive, game, (cpxObject){CPX_OBJECT_BODY, .body = actor->body},
                      cpBodyGetUserData(actor->body));
    for (Part *part = actor->parts; part < actor->parts + PARTS; part++) {
        part->shape = cpxArchiveShape(archive, "shape", part->shape);
        INTEGER(part->outline);
        INTEGER(part->pooled);
        if (part->shape)
            describeEntry(archive, game, (cpxObject){CPX_OBJECT_SHAPE, .shape = part->shape},
                          cpShapeGetUserData(part->shape));
    }
}

typedef struct Walls {
    cpxArchive *archive;
    Game *game;
} Walls;

static void describeWall(cpBody *ground, cpShape *shape, void *data) {
    (void)ground;
    const Walls *walls = data;
    for (int i = 0; i < PARTS; i++) {
        if (shape == walls->game->state.actors[GROUND].parts[i].shape) return;
    }
    describeEntry(walls->archive, walls->game, (cpxObject){CPX_OBJECT_SHAPE, .shape = shape},
                  cpShapeGetUserData(shape));
}

static void describeMachines(cpxArchive *archive, Game *game) {
    cpxWorld *world = game->rig.world;
    for (cpxTimer *clock = game->state.clocks; clock < game->state.clocks + CLOCKS; clock++) {
        *clock = cpxArchiveTimer(archive, "clock", *clock);
        const uint64_t id =
            cpxWorldGetObjectId(world, (cpxObject){CPX_OBJECT_TIMER, .timer = *clock});
        if (id)
            describeEntry(archive, game, (cpxObject){.kind = CPX_OBJECT_TIMER},
                          cpxWorldFindObject(world, id).userData);
    }
    for (cpxConveyor **belt = game->state.belts; belt < game->state.belts + BELTS; belt++) {
        *belt = cpxArchiveConveyor(archive, "belt", *belt);
        if (*belt)
            describeEntry(archive, game, (cpxObject){CPX_OBJECT_CONVEYOR, .conveyor = *belt},
                          cpxConveyorGetUserData(*belt));
    }
}

static void describeState(cpxArchive *archive, Game *game) {
    GameState *state = &game->state;
    cpxArchiveAddress(archive, "marks", game->marks, sizeof game->marks);
    cpxArchiveBytes(archive, "touches", state->touches, sizeof state->touches);
    for (int i = 0; i < ACTORS; i++)
        describeActor(archive, game, &state->actors[i], i >= FIRST_ACTOR);
    cpBodyEachShape(state->actors[GROUND].body, describeWall, &(Walls){archive, game});
    for (Link *link = state->links; link < state->links + LINKS; link++) {
        link->joint = cpxArchiveConstraint(archive, "joint", link->joint);
        INTEGER(link->a);
        INTEGER(link->b);
        INTEGER(link->pooled);
        if (link->joint)
            describeEntry(archive, game,
                          (cpxObject){CPX_OBJECT_CONSTRAINT, .constraint = link->joint},
                          cpConstraintGetUserData(link->joint));
    }
    describeMachines(archive, game);
    describeNotes(archive, game);
    describeDebris(archive, game);
    INTEGER(state->random);
    INTEGER(state->serial);
    INTEGER(state->stepCount);
    INTEGER(state->editedSinceStep);
    INTEGER(state->mayHaveQueued);
}

static void describeAndRefuse(cpxArchive *archive, void *game) {
    describeState(archive, game);
    cpxArchiveFail(archive, "not today");
}

static void describe(cpxArchive *archive, void *data) {
    Game *game = data;
    GameState *state = &game->state;
    describeState(archive, game);
    INTEGER(state->hasTally);
    if (state->hasTally) INTEGER(game->tally);
    // The game adds this block in the middle of play.
    if (cpxArchiveIsLoading(archive) && state->hasTally)
        GAME_OK(game, cpxWorldAddState(game->rig.world, &game->tally, sizeof game->tally));
}

static void onEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *game) {
    if (object.userData || !object.body) onObjectEvent(world, event, object, game);
}

static void failOnWarning(cpxWorld *world, const char *message, void *data) {
    (void)world, (void)data;
    EXPECT(strstr(message, "history"), "%s", message);
}

Game *gameNewSaved(uint64_t seed) {
    return gameAllowSaves(gameNew(seed, false));
}

Game *gameAllowSaves(Game *game) {
    cpxWorld *world = game->rig.world;
    game->ownHand = game->state.actors[HAND].body;
    game->ownScenery = game->state.actors[SCENERY].body;
#define NAME(func, role) GAME_OK(game, cpxWorldNameFuncAs(world, #func, (cpxAnyFunc)(func), role))
    NAME(limitedVelocity, CPX_ROLE_VELOCITY);
    NAME(wrappedPosition, CPX_ROLE_POSITION);
    NAME(jointSolved, CPX_ROLE_SOLVE);
    NAME(stiffeningForce, CPX_ROLE_SPRING);
    NAME(periodicTorque, CPX_ROLE_SPRING);
    NAME(ringClock, CPX_ROLE_TIMER);
    GAME_OK(game, cpxWorldSetArchiveFunc(world, describe, game));
    GAME_OK(game, cpxWorldSetObjectFunc(world, onEvent, game));
    GAME_OK(game, cpxWorldSetWarningFunc(world, failOnWarning, NULL));
    return game;
}

void gameFreeSaved(Game *game) {
    game->closing = true;
    freeAllDebris(game);
    cpxWorldFree(game->rig.world);
    game->rig.world = NULL;
    freeRemainingEntries(game);
    // A world that hears Chipmunk's calls leaves the copies to the game too.
    cpBody *hand = game->state.actors[HAND].body, *scenery = game->state.actors[SCENERY].body;
    if (game->isHeard && hand != game->ownHand) cpBodyFree(hand);
    if (game->isHeard && scenery != game->ownScenery) cpBodyFree(scenery);
    cpBodyFree(game->ownHand);
    cpBodyFree(game->ownScenery);
    cpSpaceFree(game->rig.space);
    cpxHeapFree(game->heap);
    free(game);
}

/// The game removes an object of its own and waits to hear that it may free it. One that was loaded
/// is the world's, and would stay.
static void destroyForgotten(Game *game) {
    cpxWorld *world = game->rig.world;
    for (const Entry *entry = game->entries; entry; entry = entry->next) {
        const cpxObject object = entry->object;
        if (!entry->plain || !entry->handedOver || cpxWorldGetObjectId(world, object)) continue;
        if (object.body) cpxWorldDestroyBody(world, object.body);
        if (object.shape) cpxWorldDestroyShape(world, object.shape);
        if (object.constraint) cpxWorldDestroyConstraint(world, object.constraint);
    }
}

cpxBuffer gameSave(Game *game) {
    cpxBuffer save = {NULL, 0};
    destroyForgotten(game);
    GAME_OK(game, cpxWorldSave(game->rig.world, &save));
    return save;
}

void gameLoad(Game *game, cpxBuffer save) {
    // With that set, any callback of the game's fails the test.
    game->seeking = true;
    GAME_OK(game, cpxWorldLoad(game->rig.world, save.data, save.size));
    game->seeking = false;
}

void gameRefuseLoad(Game *game, cpxBuffer save) {
    cpxWorld *world = game->rig.world;
    game->seeking = true;
    GAME_OK(game, cpxWorldSetArchiveFunc(world, describeAndRefuse, game));
    EXPECT_REFUSAL(cpxWorldLoad(world, save.data, save.size), CPX_ERROR_FORMAT, "not today");
    GAME_OK(game, cpxWorldSetArchiveFunc(world, describe, game));
    game->seeking = false;
}
