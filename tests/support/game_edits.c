// The random game's use of Chipmunk's setters. Unless it is heard, it wakes a sleeper before an
// edit that would not, reindexes a static shape that it moves, and keeps out of Chipmunk's traps.
#include "game_actions.h"
#include "game_calls.h"

enum { MAX_CORNERS = 10 };

static bool isDynamic(cpBody *body) {
    return cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC;
}

static bool isStatic(cpBody *body) {
    return cpBodyGetType(body) == CP_BODY_TYPE_STATIC;
}

static bool mayEdit(const cpBody *body, Place place) {
    return place != IN_BODY_WALK || !cpBodyIsSleeping(body);
}

/// An actor that is in the space, with its first part, or NULL.
static Actor *rollActor(Game *game, Place place) {
    Actor *actor = &game->state.actors[FIRST_ACTOR + roll(game, ACTORS - FIRST_ACTOR)];
    const cpShape *first = actor->parts[0].shape;
    const bool present = actor->body && !actor->pooled && cpBodyGetSpace(actor->body) &&
                         (!first || cpShapeGetSpace(first));
    return present && mayEdit(actor->body, place) ? actor : NULL;
}

static Part *rollPart(Game *game, Place place) {
    Actor *actor = roll(game, 6) ? rollActor(game, place)
                                 : &game->state.actors[roll(game, 2) ? GROUND : SCENERY];
    if (!actor) return NULL;
    Part *part = &actor->parts[roll(game, 2) ? 0 : roll(game, PARTS)];
    return part->shape && !part->pooled && cpShapeGetSpace(part->shape) ? part : NULL;
}

static void wakeUnlessHeard(const Game *game, cpBody *body) {
    if (!game->isHeard) cpBodyActivate(body);
}

/// Also wakes what rests on a static body.
static void wakeAround(cpBody *body) {
    if (isStatic(body)) cpBodyActivateStatic(body, NULL);
    cpBodyActivate(body);
}

static cpVect rollCentre(Game *game, const cpBody *body) {
    const Actor *actors = game->state.actors;
    return body == actors[GROUND].body || body == actors[SCENERY].body ? rollPlace(game)
                                                                       : rollVect(game, 8);
}

static cpVect rollHalfLength(Game *game) {
    const cpFloat length = rollBetween(game, 10, 22);
    return cpvmult(cpvforangle(rollBetween(game, -1, 1)), length);
}

static int rollCorners(Game *game, cpVect centre, cpVect corners[MAX_CORNERS]) {
    const int count = 3 + roll(game, MAX_CORNERS - 2);
    const cpFloat radius = rollBetween(game, 12, 20);
    for (int i = 0; i < count; i++)
        corners[i] = cpvadd(centre, cpvmult(cpvforangle(2 * CP_PI * (i + 0.5) / count), radius));
    return count;
}

void rollMaterial(Game *game, cpShape *shape) {
    const cpShapeFilter odd = {.group = 1 + (cpGroup)roll(game, 2), .categories = 2, .mask = ~2U};
    cpShapeSetFriction(shape, rollBetween(game, 0.3, 1));
    cpShapeSetElasticity(shape, roll(game, 3) ? 0 : rollBetween(game, 0, 0.8));
    cpShapeSetSurfaceVelocity(shape, roll(game, 8) ? cpvzero : rollVect(game, 40));
    cpShapeSetSensor(shape, roll(game, 8) == 0);
    cpShapeSetFilter(shape, roll(game, 6) ? CP_SHAPE_FILTER_ALL : odd);
    cpShapeSetCollisionType(shape, (cpCollisionType)roll(game, COLLISION_TYPES));
}

cpShape *rollShape(Game *game, cpBody *body, Outline outline) {
    const cpVect centre = rollCentre(game, body);
    const cpVect half = rollHalfLength(game);
    const cpFloat radius = rollBetween(game, 4, 8);
    cpVect corners[MAX_CORNERS];
    const int count = rollCorners(game, centre, corners);
    // It gets its body last, since each setter would wake that.
    cpShape *shape = outline == CIRCLE    ? cpCircleShapeNew(NULL, 2 * radius, centre)
                     : outline == SEGMENT ? cpSegmentShapeNew(NULL, cpvsub(centre, half),
                                                              cpvadd(centre, half), radius)
                                          : cpPolyShapeNewRaw(NULL, count, corners, 0);
    rollMaterial(game, shape);
    cpShapeSetBody(shape, body);
    return shape;
}

bool pushBody(Game *game, Place place) {
    const Actor *actor = rollActor(game, place);
    if (!actor || isStatic(actor->body)) return false;
    const cpVect push = rollVect(game, 150);
    const int how = roll(game, isDynamic(actor->body) ? 7 : 2);
    if (how == 0) cpBodySetVelocity(actor->body, push);
    if (how == 1) cpBodySetAngularVelocity(actor->body, push.x / 30);
    if (how == 2) cpBodyApplyImpulseAtLocalPoint(actor->body, push, cpv(2, 1));
    if (how == 3) cpBodySetForce(actor->body, cpvmult(push, 40));
    if (how == 4) cpBodySetTorque(actor->body, 200 * push.x);
    // Fast enough to go through a wall, and for a kinematic body through whatever it meets.
    if (how >= 5 || (how == 0 && push.x > 90)) cpBodySetVelocity(actor->body, cpvmult(push, 18));
    return true;
}

bool placeBody(Game *game, Place place) {
    const Actor *actor = rollActor(game, place);
    if (!actor) return false;
    if (isStatic(actor->body) && roll(game, 2)) wakeAround(actor->body);
    if (roll(game, 2))
        cpBodySetPosition(actor->body, rollPlace(game));
    else
        cpBodySetAngle(actor->body, rollBetween(game, -7, 7));
    if (game->isHeard) return true;
    if (isStatic(actor->body) && roll(game, 2))
        cpSpaceReindexStatic(game->rig.space);
    else if (isStatic(actor->body) || roll(game, 2))
        cpSpaceReindexShapesForBody(game->rig.space, actor->body);
    return true;
}

bool editMass(Game *game, Place place) {
    const Actor *actor = rollActor(game, place);
    if (!actor || !isDynamic(actor->body)) return false;
    const int how = roll(game, actor->parts[0].shape ? 5 : 3);
    if (how == 0) cpBodySetMass(actor->body, rollBetween(game, 0.5, 5));
    if (how == 1) cpBodySetMoment(actor->body, rollBetween(game, 80, 900));
    if (how == 2) cpBodySetCenterOfGravity(actor->body, rollVect(game, 6));
    if (how == 3) cpShapeSetDensity(actor->parts[0].shape, rollBetween(game, 0.004, 0.008));
    if (how == 4) cpShapeSetMass(actor->parts[0].shape, rollBetween(game, 1, 4));
    return true;
}

bool editBodyFuncs(Game *game, Place place) {
    const Actor *actor = rollActor(game, place);
    if (!actor) return false;
    wakeUnlessHeard(game, actor->body);
    cpBodySetVelocityUpdateFunc(actor->body,
                                roll(game, 2) ? limitedVelocity : cpBodyUpdateVelocity);
    cpBodySetPositionUpdateFunc(actor->body,
                                roll(game, 2) ? wrappedPosition : cpBodyUpdatePosition);
    return true;
}

typedef struct Neighbours {
    bool joined, moving;
} Neighbours;

static void noteJoint(cpBody *body, cpConstraint *joint, void *data) {
    Neighbours *neighbours = data;
    cpBody *a = cpConstraintGetBodyA(joint);
    neighbours->joined = true;
    neighbours->moving |= !isStatic(a == body ? cpConstraintGetBodyB(joint) : a);
}

static void noteContact(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    CP_ARBITER_GET_BODIES(arbiter, own, other);
    ((Neighbours *)data)->moving |= !isStatic(other);
}

static Neighbours neighboursOf(cpBody *body) {
    Neighbours neighbours = {false, false};
    cpBodyEachConstraint(body, noteJoint, &neighbours);
    cpBodyEachArbiter(body, noteContact, &neighbours);
    return neighbours;
}

/// Chipmunk loses track of sleeping contacts when a body changes type, so all of them wake first.
bool changeType(Game *game, Place place) {
    const Actor *actor = rollActor(game, place);
    if (!actor || game->state.mayHaveQueued || (!game->isHeard && neighboursOf(actor->body).joined))
        return false;
    cpBody *body = actor->body;
    if (!game->isHeard) wakeAround(body);
    const cpBodyType still = roll(game, 2) ? CP_BODY_TYPE_STATIC : CP_BODY_TYPE_KINEMATIC;
    cpBodySetType(body, isDynamic(body) || roll(game, 4) == 0 ? still : CP_BODY_TYPE_DYNAMIC);
    if (isDynamic(body) && cpBodyGetMass(body) == 0) {
        cpBodySetMass(body, 2);
        cpBodySetMoment(body, 300);
    }
    if (isStatic(body) && !game->isHeard) cpSpaceReindexShapesForBody(game->rig.space, body);
    return true;
}

/// Chipmunk cannot put a body to sleep apart from one that it touches or is joined to.
bool sleepBody(Game *game, Place place) {
    const Actor *actor = rollActor(game, place);
    const Actor *group = rollActor(game, place);
    if (!actor || !isDynamic(actor->body) || cpBodyIsSleeping(actor->body) ||
        (!game->isHeard && neighboursOf(actor->body).moving) ||
        cpSpaceGetSleepTimeThreshold(game->rig.space) == INFINITY)
        return false;
    cpBodySleepWithGroup(actor->body, group && cpBodyIsSleeping(group->body) ? group->body : NULL);
    return true;
}

bool editMaterial(Game *game, Place place) {
    const Part *part = rollPart(game, place);
    if (part) rollMaterial(game, part->shape);
    return part;
}

static void reshapeSegment(Game *game, cpShape *shape, cpVect centre) {
    const cpVect half = rollHalfLength(game);
    const int how = roll(game, 3);
    if (how == 0) cpSegmentShapeSetEndpoints(shape, cpvsub(centre, half), cpvadd(centre, half));
    if (how == 1) cpSegmentShapeSetRadius(shape, rollBetween(game, 4, 8));
    if (how == 2) cpSegmentShapeSetNeighbors(shape, cpvmult(half, -3), cpvmult(half, 3));
}

bool editOutline(Game *game, Place place) {
    const Part *part = rollPart(game, place);
    if (!part) return false;
    cpBody *body = cpShapeGetBody(part->shape);
    wakeUnlessHeard(game, body);
    const cpVect centre = rollCentre(game, body);
    const bool resize = roll(game, 2);
    cpVect corners[MAX_CORNERS];
    const int count = rollCorners(game, centre, corners);
    if (part->outline == SEGMENT) reshapeSegment(game, part->shape, centre);
    if (part->outline == CIRCLE && resize) cpCircleShapeSetRadius(part->shape, 8 + count);
    if (part->outline == CIRCLE && !resize) cpCircleShapeSetOffset(part->shape, centre);
    if (part->outline == POLYGON && resize) cpPolyShapeSetRadius(part->shape, 0.3 * count);
    // Until it is reindexed, a polygon with new corners has no outline that a query could use.
    const bool newCorners = part->outline == POLYGON && !resize;
    if (newCorners) cpPolyShapeSetVerts(part->shape, count, corners, cpTransformIdentity);
    if (!game->isHeard && (newCorners || isStatic(body) || roll(game, 2)))
        cpSpaceReindexShape(game->rig.space, part->shape);
    return true;
}

static cpConstraint *rollJoint(Game *game, Place place) {
    const Link *link = &game->state.links[roll(game, LINKS)];
    const bool present = link->joint && !link->pooled && cpConstraintGetSpace(link->joint);
    return present && mayEdit(cpConstraintGetBodyA(link->joint), place) &&
                   mayEdit(cpConstraintGetBodyB(link->joint), place)
               ? link->joint
               : NULL;
}

static void wakeJoint(const Game *game, const cpConstraint *joint) {
    wakeUnlessHeard(game, cpConstraintGetBodyA(joint));
    wakeUnlessHeard(game, cpConstraintGetBodyB(joint));
}

bool editLink(Game *game, Place place) {
    cpConstraint *joint = rollJoint(game, place);
    if (!joint) return false;
    const cpFloat scale = rollBetween(game, 0.5, 2);
    const int how = roll(game, 8);
    if (how < 2) wakeJoint(game, joint);
    if (how == 0) cpConstraintSetPreSolveFunc(joint, scale < 1.5 ? jointSolved : NULL);
    if (how == 1) cpConstraintSetPostSolveFunc(joint, scale < 1.5 ? jointSolved : NULL);
    if (how == 2) cpConstraintSetCollideBodies(joint, !cpConstraintGetCollideBodies(joint));
    if (how == 3) cpConstraintSetMaxForce(joint, 1e4 * scale);
    if (how == 4) cpConstraintSetMaxBias(joint, 150 * scale);
    if (how == 5) cpConstraintSetErrorBias(joint, 0.002 * scale);
    if (how > 5) retuneJoint(joint, scale);
    return true;
}

/// With sleep off, Chipmunk no longer wakes a sleeper that is hit, so none may be left.
static void turnSleepOff(Game *game) {
    for (int i = FIRST_ACTOR; i < ACTORS; i++) wakeUnlessHeard(game, game->state.actors[i].body);
    cpSpaceSetSleepTimeThreshold(game->rig.space, INFINITY);
}

bool editSpace(Game *game, Place place) {
    (void)place;
    cpSpace *space = game->rig.space;
    const cpFloat scale = rollBetween(game, 0.5, 2);
    const int how = roll(game, 12);
    if (how == 0) cpSpaceSetGravity(space, cpv(40 * scale - 50, -500 * scale));
    if (how == 1) cpSpaceSetDamping(space, scale / 2);
    if (how == 2) cpSpaceSetIterations(space, 3 + roll(game, 10));
    if (how == 3) cpSpaceSetCollisionSlop(space, 0.4 * scale);
    if (how == 4) cpSpaceSetCollisionBias(space, 0.002 * scale);
    if (how == 5) cpSpaceSetCollisionPersistence(space, 1 + (cpTimestamp)roll(game, 6));
    if (how == 6) cpSpaceSetIdleSpeedThreshold(space, roll(game, 4) ? 30 * scale : 0);
    if (how == 7) turnSleepOff(game);
    if (how == 8) GAME_OK(game, cpxWorldSetContinuous(game->rig.world, roll(game, 3) != 0));
    if (how > 8) cpSpaceSetSleepTimeThreshold(space, 0.1 * scale);
    return true;
}

static Label *otherLabel(cpDataPointer userData) {
    return &entryOf(userData)->labels[1 - ((Label *)userData)->number % 2];
}

bool relabel(Game *game, Place place) {
    const Part *part = rollPart(game, place);
    const Actor *actor = rollActor(game, place);
    cpConstraint *joint = rollJoint(game, place);
    if (part) {
        wakeUnlessHeard(game, cpShapeGetBody(part->shape));
        cpShapeSetUserData(part->shape, otherLabel(cpShapeGetUserData(part->shape)));
    }
    if (actor) {
        wakeUnlessHeard(game, actor->body);
        cpBodySetUserData(actor->body, otherLabel(cpBodyGetUserData(actor->body)));
    }
    if (joint) {
        wakeJoint(game, joint);
        cpConstraintSetUserData(joint, otherLabel(cpConstraintGetUserData(joint)));
    }
    cpSpaceSetUserData(game->rig.space, &game->marks[roll(game, TOUCHES)]);
    return true;
}

bool useSpatialHash(Game *game, Place place) {
    (void)place;
    cpSpaceUseSpatialHash(game->rig.space, rollBetween(game, 20, 60), 100);
    return true;
}

bool editTrail(Game *game, Place place) {
    const Actor *actor = rollActor(game, place);
    if (!actor || !isDynamic(actor->body)) return false;
    cpxWorld *world = game->rig.world;
    cpxPose pose;
    if (roll(game, 4) == 0 || cpxWorldGetTrailPose(world, actor->body, 0, &pose) != CPX_OK) {
        GAME_OK(game, cpxWorldSetTrail(world, actor->body, roll(game, 100)));
    } else if (roll(game, 2)) {
        const double speed = roll(game, 5) / 2.0;
        GAME_OK(game, cpxWorldRecallBody(world, actor->body, speed, (cpFloat)roll(game, 3) * 5000));
    } else {
        const cpVect start = rollPlace(game);
        const cpShape *hit = cpxWorldSegmentQueryPast(world, roll(game, 30), start, pose.position,
                                                      0, CP_SHAPE_FILTER_ALL, NULL);
        if (hit) cpBodyApplyImpulseAtLocalPoint(actor->body, cpv(0, 20), cpvzero);
    }
    return true;
}
