// The random game's adds, removals and pools. Each action updates the game's tables before it
// calls the world, because a removal runs callbacks that act again.
#include "game_actions.h"
#include "game_calls.h"

/// Notes that the world is about to be told of an object. The call may be queued.
static void note(Game *game, cpDataPointer userData, bool handedOver) {
    if (handedOver) entryHandOver(game, entryOf(userData));
    game->state.mayHaveQueued |= cpSpaceIsLocked(game->rig.space);
}

static bool nothingIsPending(const Game *game, Place place) {
    return place == IN_THE_OPEN && !game->state.mayHaveQueued;
}

/// Decides whether a new object stays the game's. Only the world's can be pooled and still rewind.
static bool rollPlain(Game *game, Place place) {
    return !game->handsAllOver && nothingIsPending(game, place) && roll(game, 3) == 0;
}

static bool isPlain(cpDataPointer userData) {
    return entryOf(userData)->plain;
}

// A call first carries out what a query left in the queue. The callbacks which that runs must not
// act, since the game's tables are then a call ahead of the world.
#define OWNERSHIP_CALLS(Kind)                                                                   \
    static void add##Kind(Game *game, cp##Kind *object, bool plain) {                           \
        entryOf(cp##Kind##GetUserData(object))->plain = plain;                                  \
        note(game, cp##Kind##GetUserData(object), !plain);                                      \
        game->midway++;                                                                         \
        GAME_EXPECT(game,                                                                       \
                    plain ? cpSpaceAdd##Kind(game->rig.space, object)                           \
                          : cpxWorldAdd##Kind(game->rig.world, object),                         \
                    "%s", cpxGetError());                                                       \
        game->midway--;                                                                         \
    }                                                                                           \
    static void drop##Kind(Game *game, cp##Kind *object, bool destroy) {                        \
        const bool flushes = game->state.mayHaveQueued && !cpSpaceIsLocked(game->rig.space);    \
        note(game, cp##Kind##GetUserData(object), destroy);                                     \
        game->midway += flushes;                                                                \
        GAME_OK(game, (destroy ? cpxWorldDestroy##Kind : cpxWorldRemove##Kind)(game->rig.world, \
                                                                               object));        \
        game->midway -= flushes;                                                                \
    }

OWNERSHIP_CALLS(Body)
OWNERSHIP_CALLS(Shape)
OWNERSHIP_CALLS(Constraint)

static bool isActive(const Actor *actor) {
    return actor->body && !actor->pooled;
}

static cpShape *labelShape(Game *game, cpShape *shape) {
    cpShapeSetUserData(shape, entryNew(game, (cpxObject){CPX_OBJECT_SHAPE, .shape = shape}));
    return shape;
}

void addWalls(Game *game) {
    const cpVect corners[] = {{-260, 400}, {-260, -10}, {0, -10}, {260, -10}, {260, 400}};
    for (int i = 0; i < 4; i++) {
        cpBody *ground = game->state.actors[GROUND].body;
        cpShape *wall = labelShape(game, cpSegmentShapeNew(ground, corners[i], corners[i + 1], 10));
        cpShapeSetFriction(wall, 1);
        addShape(game, wall, i % 2);
    }
}

static void makePart(Game *game, cpBody *body, Part *part, bool plain) {
    const Outline outline = (Outline)roll(game, OUTLINE_COUNT);
    *part = (Part){labelShape(game, rollShape(game, body, outline)), outline, false};
    // Chipmunk after 7.0.3 aborts on a plain add to a body that is in no space.
    addShape(game, part->shape, plain && cpBodyGetSpace(cpShapeGetBody(part->shape)));
}

bool spawnActor(Game *game, Place place) {
    Actor *actor = &game->state.actors[FIRST_ACTOR + roll(game, ACTORS - FIRST_ACTOR)];
    if (actor->body) return false;
    const int type = roll(game, 12);
    cpBody *body = type == 0   ? cpBodyNewStatic()
                   : type == 1 ? cpBodyNewKinematic()
                               : cpBodyNew(1, 150);
    cpBodySetUserData(body, entryNew(game, (cpxObject){CPX_OBJECT_BODY, .body = body}));
    cpBodySetPosition(body, rollPlace(game));
    if (type != 0) cpBodySetVelocity(body, rollVect(game, 60));
    const bool plain = rollPlain(game, place);
    addBody(game, body, plain);
    if (roll(game, 8)) makePart(game, body, &actor->parts[0], plain);
    actor->body = body;
    return true;
}

void clearPart(Game *game, Part *part) {
    cpShape *shape = part->shape;
    *part = (Part){0};
    if (shape) dropShape(game, shape, true);
}

static bool joins(const Link *link, int actor) {
    return link->joint && (link->a == actor || link->b == actor);
}

static void takeOutActor(Game *game, int index, bool destroy) {
    const Actor gone = game->state.actors[index];
    if (!gone.body) return;
    game->state.actors[index] = (Actor){0};
    // What is attached goes along with the body; what is pooled needs a call of its own.
    cpConstraint *pooledJoints[LINKS] = {0};
    for (int i = 0; i < LINKS; i++) {
        Link *link = &game->state.links[i];
        if (!joins(link, index)) continue;
        note(game, cpConstraintGetUserData(link->joint), true);
        if (link->pooled) pooledJoints[i] = link->joint;
        *link = (Link){0};
    }
    for (int i = 0; i < LINKS; i++)
        if (pooledJoints[i]) dropConstraint(game, pooledJoints[i], true);
    for (int i = 0; i < PARTS; i++) {
        const Part part = gone.parts[i];
        if (part.shape) note(game, cpShapeGetUserData(part.shape), true);
        if (part.pooled) dropShape(game, part.shape, true);
    }
    dropBody(game, gone.body, destroy);
}

void clearActor(Game *game, int index) {
    takeOutActor(game, index, true);
}

bool destroyActor(Game *game, Place place) {
    (void)place;
    const int index = FIRST_ACTOR + roll(game, ACTORS - FIRST_ACTOR);
    if (!game->state.actors[index].body) return false;
    clearActor(game, index);
    return true;
}

// What is the game's is not pooled but forgotten: it is removed, and then freed on RELEASED.

static void setPartAside(Part *part) {
    part->pooled = part->shape && !isPlain(cpShapeGetUserData(part->shape));
    if (!part->pooled) *part = (Part){0};
}

static void setLinkAside(Link *link) {
    link->pooled = !isPlain(cpConstraintGetUserData(link->joint));
    if (!link->pooled) *link = (Link){0};
}

bool poolActor(Game *game, Place place) {
    (void)place;
    const int index = FIRST_ACTOR + roll(game, ACTORS - FIRST_ACTOR);
    Actor *actor = &game->state.actors[index];
    if (!isActive(actor)) return false;
    cpBody *body = actor->body;
    actor->pooled = true;
    for (int i = 0; i < PARTS; i++) setPartAside(&actor->parts[i]);
    for (int i = 0; i < LINKS; i++) {
        if (joins(&game->state.links[i], index)) setLinkAside(&game->state.links[i]);
    }
    if (isPlain(cpBodyGetUserData(body)))
        takeOutActor(game, index, false);
    else
        dropBody(game, body, false);
    return true;
}

/// The body comes back with whatever state it had when it left.
bool unpoolActor(Game *game, Place place) {
    (void)place;
    Actor *actor = &game->state.actors[FIRST_ACTOR + roll(game, ACTORS - FIRST_ACTOR)];
    if (!actor->pooled) return false;
    actor->pooled = actor->parts[0].pooled = false;
    addBody(game, actor->body, false);
    if (actor->parts[0].shape) addShape(game, actor->parts[0].shape, false);
    return true;
}

/// Any part but a body's first. Sets `owner` to its actor, which may be pooled or missing.
static Part *rollSparePart(Game *game, Actor **owner) {
    const int index = roll(game, ACTORS);
    *owner = &game->state.actors[index == HAND ? GROUND : index];
    return &(*owner)->parts[1 + roll(game, PARTS - 1)];
}

/// Few are pooled, so it tries many times.
static Part *rollPooledPart(Game *game, Actor **owner) {
    Part *part = rollSparePart(game, owner);
    for (int i = 0; i < 20 && !part->pooled; i++) part = rollSparePart(game, owner);
    return part;
}

bool addPart(Game *game, Place place) {
    Actor *actor;
    Part *part = rollSparePart(game, &actor);
    if (!isActive(actor) || part->shape) return false;
    makePart(game, actor->body, part, rollPlain(game, place));
    return true;
}

bool dropPart(Game *game, Place place) {
    (void)place;
    Actor *actor;
    Part *part = rollSparePart(game, &actor);
    if (!part->shape) return false;
    if (part->pooled || roll(game, 3) == 0) {
        clearPart(game, part);
    } else {
        cpShape *shape = part->shape;
        setPartAside(part);
        dropShape(game, shape, false);
    }
    return true;
}

bool unpoolPart(Game *game, Place place) {
    (void)place;
    Actor *actor;
    Part *part = rollPooledPart(game, &actor);
    if (!isActive(actor) || !part->pooled) return false;
    part->pooled = false;
    addShape(game, part->shape, false);
    return true;
}

/// Gives a pooled shape to another body.
bool movePart(Game *game, Place place) {
    Actor *actor;
    Part *from = rollPooledPart(game, &actor);
    Part *to = rollSparePart(game, &actor);
    if (!nothingIsPending(game, place) || !from->pooled || to->shape || !isActive(actor) ||
        cpShapeGetMass(from->shape) > 0)
        return false;
    *to = (Part){from->shape, from->outline, false};
    *from = (Part){0};
    cpShapeSetBody(to->shape, actor->body);
    addShape(game, to->shape, false);
    return true;
}

/// Chipmunk aborts on a joint that can move neither body.
static bool canJoin(const Game *game, int first, int second) {
    const Actor *a = &game->state.actors[first];
    const Actor *b = &game->state.actors[second];
    return a != b && isActive(a) && isActive(b) &&
           (cpBodyGetType(a->body) == CP_BODY_TYPE_DYNAMIC ||
            cpBodyGetType(b->body) == CP_BODY_TYPE_DYNAMIC);
}

bool addLink(Game *game, Place place) {
    Link *link = &game->state.links[roll(game, LINKS)];
    const int a = roll(game, roll(game, 4) ? ACTORS : FIRST_ACTOR);
    const int b = roll(game, ACTORS);
    if (link->joint || !canJoin(game, a, b)) return false;
    cpConstraint *joint = newJoint((JointType)roll(game, JOINT_TYPES), game->state.actors[a].body,
                                   game->state.actors[b].body);
    cpConstraintSetUserData(
        joint, entryNew(game, (cpxObject){CPX_OBJECT_CONSTRAINT, .constraint = joint}));
    *link = (Link){joint, a, b, false};
    addConstraint(game, joint, rollPlain(game, place));
    return true;
}

bool dropLink(Game *game, Place place) {
    (void)place;
    Link *link = &game->state.links[roll(game, LINKS)];
    cpConstraint *joint = link->joint;
    if (!joint) return false;
    const bool destroy = link->pooled || roll(game, 2);
    setLinkAside(link);
    if (destroy) *link = (Link){0};
    dropConstraint(game, joint, destroy);
    return true;
}

bool unpoolLink(Game *game, Place place) {
    (void)place;
    Link *link = &game->state.links[roll(game, LINKS)];
    if (!link->pooled || !canJoin(game, link->a, link->b)) return false;
    link->pooled = false;
    addConstraint(game, link->joint, false);
    return true;
}

/// Takes a joint out behind the world's back.
static cpConstraint *removePlainly(Game *game, Link *link) {
    cpConstraint *joint = link->joint;
    *link = (Link){0};
    cpSpaceRemoveConstraint(game->rig.space, joint);
    return joint;
}

bool removeThenDestroy(Game *game, Place place) {
    Link *link = &game->state.links[roll(game, LINKS)];
    if (!nothingIsPending(game, place) || !link->joint || link->pooled) return false;
    dropConstraint(game, removePlainly(game, link), true);
    return true;
}

/// Who owns a joint depends on abandoned futures too, so a game that forgets must have none.
bool forgetLink(Game *game, Place place) {
    Link *link = &game->state.links[roll(game, LINKS)];
    if (!game->forgets || !nothingIsPending(game, place) || !link->joint || link->pooled)
        return false;
    Entry *entry = entryOf(cpConstraintGetUserData(link->joint));
    if (entry->handedOver) return false;
    removePlainly(game, link);
    entryFreeWithObject(game, entry);
    game->forgottenCount++;
    return true;
}
