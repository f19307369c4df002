// The part of the random game that is plain Chipmunk code: objects that it adds, pools, removes and
// frees by Chipmunk's calls alone, in any order. Only a game that is heard has them.
#include <chipmunk_ext/redirect.h>

#include "game_actions.h"

static Debris *rollDebris(Game *game) {
    return &game->state.debris[roll(game, DEBRIS)];
}

/// The callbacks that these calls run must not act, since the game's tables are ahead of the world.
static void beginCalls(Game *game) {
    game->state.mayHaveQueued |= cpSpaceIsLocked(game->rig.space);
    game->midway++;
}

static bool endCalls(Game *game) {
    game->midway--;
    return true;
}

static Label *newLabel(Game *game, Debris *debris, int which) {
    debris->labels[which].number = 2 * ++game->state.serial;
    return &debris->labels[which];
}

static void *objectOf(const Debris *debris, int which) {
    void *const objects[] = {debris->body, debris->shape, debris->joint};
    return objects[which];
}

static void setInSpace(Game *game, Debris *debris, int which, bool isIn) {
    cpSpace *space = game->rig.space;
    if (!objectOf(debris, which) || debris->isIn[which] == isIn) return;
    debris->isIn[which] = isIn;
    if (which == 0 && isIn) cpSpaceAddBody(space, debris->body);
    if (which == 1 && isIn) cpSpaceAddShape(space, debris->shape);
    if (which == 2 && isIn) cpSpaceAddConstraint(space, debris->joint);
    if (which == 0 && !isIn) cpSpaceRemoveBody(space, debris->body);
    if (which == 1 && !isIn) cpSpaceRemoveShape(space, debris->shape);
    if (which == 2 && !isIn) cpSpaceRemoveConstraint(space, debris->joint);
}

bool spawnDebris(Game *game, Place place) {
    (void)place;
    Debris *debris = rollDebris(game);
    // A shape whose removal is waiting still needs its label.
    if (!game->isHeard || debris->body || game->state.mayHaveQueued) return false;
    debris->body = cpBodyNew(1, 150);
    cpBodySetPosition(debris->body, rollPlace(game));
    cpBodySetUserData(debris->body, newLabel(game, debris, 0));
    debris->shape = rollShape(game, debris->body, (Outline)roll(game, OUTLINE_COUNT));
    cpShapeSetUserData(debris->shape, newLabel(game, debris, 1));
    if (roll(game, 3) == 0) {
        cpBody *anchor = game->state.actors[roll(game, 2) ? GROUND : SCENERY].body;
        debris->joint = newJoint((JointType)roll(game, JOINT_TYPES), debris->body, anchor);
        cpConstraintSetUserData(debris->joint, newLabel(game, debris, 2));
    }
    beginCalls(game);
    for (int i = 0, first = roll(game, 3); i < 3; i++)
        setInSpace(game, debris, (first + i) % 3, true);
    return endCalls(game);
}

/// Takes one of the three out, or puts it back, and leaves the others where they are.
bool toggleDebris(Game *game, Place place) {
    (void)place;
    Debris *debris = rollDebris(game);
    const int which = roll(game, 3);
    if (!objectOf(debris, which)) return false;
    beginCalls(game);
    setInSpace(game, debris, which, !debris->isIn[which]);
    cpShapeSetFriction(debris->shape, rollBetween(game, 0.3, 1));
    cpBodySetVelocity(debris->body, rollVect(game, 60));
    return endCalls(game);
}

static void forgetStray(Game *game, const void *object) {
    for (int i = 0; i < game->strayCount; i++) {
        const cpxObject stray = game->strays[i];
        if (object == stray.body || object == stray.shape || object == stray.constraint)
            game->strays[i] = game->strays[--game->strayCount];
    }
}

static void freeObject(cpxObject object) {
    cpBodyFree(object.body);
    cpShapeFree(object.shape);
    cpConstraintFree(object.constraint);
}

static void clearDebris(Game *game, Debris *debris, int first) {
    for (int i = 0; i < 3; i++) {
        const int which = (first + i) % 3;
        if (!objectOf(debris, which)) continue;
        setInSpace(game, debris, which, false);
        forgetStray(game, objectOf(debris, which));
        freeObject((cpxObject){.body = which == 0 ? debris->body : NULL,
                               .shape = which == 1 ? debris->shape : NULL,
                               .constraint = which == 2 ? debris->joint : NULL});
    }
    debris->body = NULL;
    debris->shape = NULL;
    debris->joint = NULL;
}

bool freeDebris(Game *game, Place place) {
    (void)place;
    Debris *debris = rollDebris(game);
    if (!debris->body) return false;
    beginCalls(game);
    clearDebris(game, debris, roll(game, 3));
    return endCalls(game);
}

void freeAllDebris(Game *game) {
    for (int i = 0; i < DEBRIS; i++) clearDebris(game, &game->state.debris[i], i);
    while (game->strayCount) freeObject(game->strays[--game->strayCount]);
}

bool onDebrisEvent(Game *game, cpxObjectEvent event, cpxObject object) {
    const GameState *state = &game->state;
    if ((uintptr_t)object.userData - (uintptr_t)state->debris >= sizeof state->debris) return false;
    if (event != CPX_OBJECT_RELEASED) return true;
    const void *address = object.body    ? (void *)object.body
                          : object.shape ? (void *)object.shape
                                         : (void *)object.constraint;
    bool isHeld = false;
    for (int i = 0; i < 3 * DEBRIS; i++)
        isHeld |= objectOf(&state->debris[i / 3], i % 3) == address;
    GAME_EXPECT(game, object.isGameOwned || !isHeld, "%s", "debris was freed while in use");
    forgetStray(game, address);
    if (object.isGameOwned && !isHeld) freeObject(object);
    // It is pooled, and a load may yet make the game forget it.
    if (isHeld) {
        GAME_EXPECT(game, game->strayCount < STRAYS, "%s", "raise STRAYS");
        game->strays[game->strayCount++] = object;
    }
    return true;
}

void describeDebris(cpxArchive *archive, Game *game) {
    for (Debris *debris = game->state.debris; debris < game->state.debris + DEBRIS; debris++) {
        debris->body = cpxArchiveBody(archive, "debrisBody", debris->body);
        debris->shape = cpxArchiveShape(archive, "debrisShape", debris->shape);
        debris->joint = cpxArchiveConstraint(archive, "debrisJoint", debris->joint);
        cpxArchiveAddress(archive, "debrisLabels", debris->labels, sizeof debris->labels);
        for (int i = 0; i < 3; i++) {
            debris->isIn[i] = cpxArchiveInt(archive, "debrisIsIn", debris->isIn[i]) != 0;
            debris->labels[i].number =
                (uint32_t)cpxArchiveInt(archive, "debrisLabel", debris->labels[i].number);
        }
    }
}
