// The rules of a puzzle in which time is the tool: a slow zone, a recalled pallet, a ghost, and a
// key that is immune to rewind.
#include "puzzle.h"

#include "audit.h"
#include "props.h"

enum { WALK_SPEED = 260, JUMP_SPEED = 450, KEY_RADIUS = 16, SHELF_Y = 800, DOOR_FRAMES = 45 };

static const cpVect chute = {44, PARCEL_BELT_Y + 36};

bool isOnStage(const cpBody *body) {
    return cpBodyGetPosition(body).y < SHELF_Y;
}

// Rooms.

/// Stands a body on `foot`, or if that is zero on the shelf above the picture, at `shelfX`.
static void place(cpBody *body, cpVect foot, cpFloat height, cpFloat shelfX) {
    if (cpveql(foot, cpvzero)) foot = cpv(shelfX, SHELF_Y + 10);
    cpBodySetPosition(body, cpv(foot.x, foot.y + height / 2));
    cpBodySetVelocity(body, cpvzero);
}

static void sendPallet(const Puzzle *puzzle) {
    const Room *room = &rooms[puzzle->room];
    cpxWorld *world = puzzle->stage->world;
    cpxWorldSetTrail(world, puzzle->pallet, 0);
    place(puzzle->pallet, room->pallet, PALLET_HEIGHT, 100);
    if (room->mechanics & MECHANIC_RECALL) cpxWorldSetTrail(world, puzzle->pallet, TRAIL_FRAMES);
}

static void keepJoint(cpBody *body, cpConstraint *joint, void *found) {
    (void)body;
    *(cpConstraint **)found = joint;
}

static cpConstraint *jointOfKey(const Puzzle *puzzle) {
    cpConstraint *joint = NULL;
    cpBodyEachConstraint(cpShapeGetBody(puzzle->key), keepJoint, (void *)&joint);
    return joint;
}

bool isKeyCarried(const Puzzle *puzzle) {
    return jointOfKey(puzzle) != NULL;
}

static void destroyIfBlock(cpShape *shape, void *world) {
    if (colorOf(shape) == COLOR_STEEL &&
        cpBodyGetType(cpShapeGetBody(shape)) == CP_BODY_TYPE_STATIC)
        cpxWorldDestroyShape(world, shape);
}

static void destroyBelt(cpxConveyor *belt, void *data) {
    (void)data;
    cpxConveyorDestroy(belt);
}

static void buildRoom(const Stage *stage, const Room *room) {
    cpSpaceEachShape(stage->space, destroyIfBlock, stage->world);
    cpxWorldEachConveyor(stage->world, destroyBelt, NULL);
    for (const Block *block = room->blocks; block < room->blocks + MAX_BLOCKS; block++)
        if (block->top > 0) propBlock(stage, cpBBNew(block->left, -10, block->right, block->top));
    for (const LevelBelt *belt = room->belts; belt < room->belts + MAX_BELTS; belt++) {
        const cpFloat y = belt->top - 10;
        if (y > 0) propBelt(stage, cpv(belt->left + 10, y), cpv(belt->right - 10, y), belt->speed);
    }
    propBelt(stage, cpv(20, PARCEL_BELT_Y), cpv(STAGE_WIDTH - 20, PARCEL_BELT_Y), 220);
}

static void enterRoom(Puzzle *puzzle, int number) {
    const Room *room = &rooms[number];
    cpxWorld *world = puzzle->stage->world;
    puzzle->room = number;
    puzzle->framesInRoom = puzzle->framesAtDoor = 0;
    buildRoom(puzzle->stage, room);

    if (isKeyCarried(puzzle)) cpxWorldDestroyConstraint(world, jointOfKey(puzzle));
    cpShapeSetSensor(puzzle->key, cpFalse);
    cpBody *key = cpShapeGetBody(puzzle->key);
    place(key, room->key, 2 * KEY_RADIUS, 200);
    cpxWorldSetImmune(world, (cpxObject){CPX_OBJECT_BODY, .body = key}, isOnStage(key));
    place(cpShapeGetBody(puzzle->hero), room->hero, WALKER_HEIGHT, 0);
    place(puzzle->gate, room->gate, GATE_HEIGHT, 300);
    place(puzzle->zone, room->zone, 0, 600);
    sendPallet(puzzle);

    // A ghost stops following its path when it leaves the space.
    cpxWorldRemoveBody(world, puzzle->ghost);
    place(puzzle->ghost, cpvzero, WALKER_HEIGHT, 400);
    cpxWorldAddBody(world, puzzle->ghost);
}

// Parcels pass overhead and play no part, but they show what time is doing.

static void dropParcel(cpxWorld *world, cpxTimer timer, void *data) {
    (void)timer, (void)data;
    const Puzzle *puzzle = stateOf(world);
    if (!bodyAt(puzzle->stage, chute)) propBox(puzzle->stage, chute, 24, 24, COLOR_WOOD);
}

static void collectParcel(const Puzzle *puzzle) {
    cpBody *body = bodyAt(puzzle->stage, cpv(STAGE_WIDTH - 20, PARCEL_BELT_Y + 24));
    if (body != cpShapeGetBody(puzzle->hero) && body != cpShapeGetBody(puzzle->key) &&
        body != puzzle->pallet)
        destroyCargo(puzzle->stage->world, body);
}

static cpBody *upright(cpShape *shape, cpFloat mass) {
    cpBody *body = cpShapeGetBody(shape);
    cpBodySetMass(body, mass);
    cpBodySetMoment(body, INFINITY);
    return body;
}

static void start(void *state, const Stage *stage) {
    Puzzle *puzzle = state;
    cpxWorld *world = stage->world;
    puzzle->stage = stage;
    cpxWorldAddState(world, puzzle, sizeof *puzzle);
    cpxWorldNameFuncAs(world, "dropParcel", (cpxAnyFunc)dropParcel, CPX_ROLE_TIMER);
    cpSpaceSetIterations(stage->space, 20);
    propWall(stage, cpv(0, SHELF_Y), cpv(STAGE_WIDTH, SHELF_Y), 10, COLOR_NONE);

    puzzle->hero = propBox(stage, cpvzero, WALKER_WIDTH, WALKER_HEIGHT, COLOR_HERO);
    upright(puzzle->hero, 4);
    puzzle->pallet = upright(propBox(stage, cpvzero, PALLET_WIDTH, PALLET_HEIGHT, COLOR_AMBER), 20);
    cpShape *gate = propBox(stage, cpvzero, 26, GATE_HEIGHT, COLOR_RED);
    cpShapeSetFriction(gate, 0);
    puzzle->gate = cpShapeGetBody(gate);
    cpBodySetType(puzzle->gate, CP_BODY_TYPE_KINEMATIC);
    puzzle->ghost = cpxWorldAddBody(world, cpBodyNewKinematic());

    puzzle->zone = cpxWorldAddBody(world, cpBodyNewKinematic());
    cpShape *zone = cpCircleShapeNew(puzzle->zone, ZONE_RADIUS, cpvzero);
    cpShapeSetSensor(zone, cpTrue);
    cpxWorldSetTimeZone(world, cpxWorldAddShape(world, zone), 1.0 / 8, 20);

    puzzle->key = propBall(stage, cpvzero, KEY_RADIUS, COLOR_NONE);
    upright(puzzle->key, 0.1);

    puzzle->nextParcel = cpxTimerEvery(world, 1.1, dropParcel, NULL);
    enterRoom(puzzle, 0);
    for (int x = 280; x < STAGE_WIDTH; x += 240)
        propBox(stage, cpv(x, PARCEL_BELT_Y + 22), 24, 24, COLOR_WOOD);
}

// Play.

static void findFooting(cpBody *body, cpArbiter *arbiter, void *isStanding) {
    (void)body;
    if (cpArbiterGetCount(arbiter) > 0 && cpArbiterGetNormal(arbiter).y < -0.7)
        *(bool *)isStanding = true;
}

// The hero walks by the speed of its soles, so that belts and the pallet carry it. In the air it
// has no friction, or it would cling to walls.
static void moveHero(const Puzzle *puzzle, const Input *input) {
    cpBody *hero = cpShapeGetBody(puzzle->hero);
    bool isStanding = false;
    cpBodyEachArbiter(hero, findFooting, &isStanding);
    const cpFloat pace = WALK_SPEED * (input->held[KEY_RIGHT] - input->held[KEY_LEFT]);
    const cpFloat scale = (cpFloat)cpxWorldGetBodyTimeScale(puzzle->stage->world, hero);
    const cpVect velocity = cpBodyGetVelocity(hero);
    const bool jumps = isStanding && input->pressed[KEY_UP];
    cpShapeSetSurfaceVelocity(puzzle->hero, cpv(-pace, 0));
    cpShapeSetFriction(puzzle->hero, isStanding && !jumps ? 3 : 0);
    if (jumps) cpBodySetVelocity(hero, cpv(velocity.x, JUMP_SPEED * scale));
    if (isStanding || scale == 0) return;
    const cpFloat most = pace == 0 ? 700 : 1600;
    const cpFloat push = cpfclamp(20 * (pace - velocity.x / scale), -most, most);
    cpBodySetForce(hero, cpv(push * cpBodyGetMass(hero), 0));
}

/// Whether the hero or the ghost stands within `reach` of a place on the floor.
static bool standsAt(const cpBody *body, cpVect foot, cpFloat reach) {
    const cpVect at = cpBodyGetPosition(body);
    return cpfabs(at.x - foot.x) < reach && cpfabs(at.y - WALKER_HEIGHT / 2.0 - foot.y) < 10;
}

bool isSwitchPressed(const Puzzle *puzzle) {
    const cpVect foot = rooms[puzzle->room].floorSwitch;
    const cpFloat reach = (SWITCH_WIDTH + WALKER_WIDTH) / 2.0;
    return standsAt(cpShapeGetBody(puzzle->hero), foot, reach) ||
           standsAt(puzzle->ghost, foot, reach);
}

// The gate knows nothing of the zone: a kinematic body obeys a velocity in its own time.
static void moveGate(const Puzzle *puzzle) {
    if (!isOnStage(puzzle->gate)) return;
    const cpVect foot = rooms[puzzle->room].gate;
    const cpFloat lift = cpBodyGetPosition(puzzle->gate).y - GATE_HEIGHT / 2.0 - foot.y;
    const bool isHeroUnder =
        cpfabs(cpBodyGetPosition(cpShapeGetBody(puzzle->hero)).x - foot.x) < 28;
    const cpFloat wanted = isSwitchPressed(puzzle) ? GATE_TRAVEL : isHeroUnder ? lift : 0;
    cpBodySetVelocity(puzzle->gate, cpv(0, cpfclamp(20 * (wanted - lift), -100, 600)));
}

/// How many frames ago the pallet was last `distance` from where its trail ends, or 0 if never.
static double framesToCover(const Puzzle *puzzle, cpFloat distance) {
    const cpxWorld *world = puzzle->stage->world;
    cpxPose end, pose;
    if (cpxWorldGetTrailPose(world, puzzle->pallet, 0, &end) != CPX_OK) return 0;
    cpFloat nearer = 0;
    for (int ago = 1; cpxWorldGetTrailPose(world, puzzle->pallet, ago, &pose) == CPX_OK; ago++) {
        const cpFloat farther = cpvdist(pose.position, end.position);
        if (farther >= distance) return ago - (farther - distance) / (farther - nearer);
        nearer = farther;
    }
    return 0;
}

// The pallet goes back at an even pace: at once through the time that it stood still, and gently up
// its fall, so as not to throw its rider. Before a long wait can fill its trail, it is sent again.
static void recallPallet(const Puzzle *puzzle, bool isWanted) {
    if (!isOnStage(puzzle->pallet)) return;
    cpxWorld *world = puzzle->stage->world;
    const double frames = framesToCover(puzzle, 3);
    if (isWanted) {
        cpxWorldRecallBody(world, puzzle->pallet, frames, 200000);
    } else if (cpxWorldIsBodyRecalled(world, puzzle->pallet)) {
        cpxWorldRecallBody(world, puzzle->pallet, 0, 0);
    } else if (frames > TRAIL_FRAMES * 0.7) {
        sendPallet(puzzle);
    }
}

// A joint with an immune end outlasts a rewind, so the key stays in the hand.
static void pickUpKey(const Puzzle *puzzle) {
    cpBody *hero = cpShapeGetBody(puzzle->hero), *key = cpShapeGetBody(puzzle->key);
    if (isKeyCarried(puzzle) || !cpvnear(cpBodyGetPosition(hero), cpBodyGetPosition(key), 48))
        return;
    const cpVect hand = cpBodyLocalToWorld(hero, cpv(0, WALKER_HEIGHT));
    cpShapeSetSensor(puzzle->key, cpTrue);
    cpBodySetPosition(key, hand);
    cpxWorldAddConstraint(puzzle->stage->world, cpPivotJointNew(hero, key, hand));
}

static bool isLeaving(const Puzzle *puzzle) {
    const Room *room = &rooms[puzzle->room];
    return standsAt(cpShapeGetBody(puzzle->hero), room->door, 24) &&
           (isKeyCarried(puzzle) || !(room->mechanics & MECHANIC_IMMUNE));
}

static void step(void *state, const Input *input) {
    Puzzle *puzzle = state;
    const bool isSolved = puzzle->framesAtDoor > 0 || isLeaving(puzzle);
    puzzle->framesInRoom++;
    if (isSolved && puzzle->framesAtDoor < DOOR_FRAMES) puzzle->framesAtDoor++;
    if (input->pressed[KEY_REMOVE] ||
        (puzzle->framesAtDoor == DOOR_FRAMES && puzzle->room < ROOM_COUNT - 1)) {
        enterRoom(puzzle, (puzzle->room + 1) % ROOM_COUNT);
        return;
    }
    if (input->held[KEY_GRAB] && isOnStage(puzzle->zone))
        cpBodySetPosition(puzzle->zone,
                          cpBBClampVect(cpBBNew(0, 0, STAGE_WIDTH, STAGE_HEIGHT), input->pointer));
    moveHero(puzzle, isSolved ? &(Input){.isLetGo = false} : input);
    moveGate(puzzle);
    recallPallet(puzzle, input->held[KEY_DOWN]);
    pickUpKey(puzzle);
    collectParcel(puzzle);
}

// The frames that were undone are still in the history, until the next step.
static void resume(void *state) {
    const Puzzle *puzzle = state;
    const Stage *stage = puzzle->stage;
    if (rooms[puzzle->room].mechanics & MECHANIC_GHOST)
        cpxHistoryStartGhost(stage->history, puzzle->ghost, cpShapeGetBody(puzzle->hero),
                             cpxWorldGetFrame(stage->world),
                             cpxHistoryGetLastFrame(stage->history));
}

static cpxFrame firstFrame(const void *state) {
    const Puzzle *puzzle = state;
    return cpxWorldGetFrame(puzzle->stage->world) - puzzle->framesInRoom;
}

static void describe(void *state, Audit *audit) {
    Puzzle *puzzle = state;
    puzzle->hero = auditShape(audit, "hero", puzzle->hero, CP_BODY_TYPE_DYNAMIC);
    puzzle->key = auditShape(audit, "key", puzzle->key, CP_BODY_TYPE_DYNAMIC);
    auditThat(audit, "key",
              !audit->fault && cpShapeGetBody(puzzle->key) != cpShapeGetBody(puzzle->hero));
    puzzle->ghost = auditBody(audit, "ghost", puzzle->ghost, CP_BODY_TYPE_KINEMATIC);
    puzzle->gate = auditBody(audit, "gate", puzzle->gate, CP_BODY_TYPE_KINEMATIC);
    puzzle->zone = auditBody(audit, "zone", puzzle->zone, CP_BODY_TYPE_KINEMATIC);
    puzzle->pallet = auditBody(audit, "pallet", puzzle->pallet, CP_BODY_TYPE_DYNAMIC);
    puzzle->nextParcel = auditTimer(audit, "nextParcel", puzzle->nextParcel);
    puzzle->room = auditInt(audit, "room", puzzle->room, 0, ROOM_COUNT - 1);
    puzzle->framesInRoom = auditCount(audit, "framesInRoom", puzzle->framesInRoom);
    puzzle->framesAtDoor = auditInt(audit, "framesAtDoor", puzzle->framesAtDoor, 0, DOOR_FRAMES);
}

const Scene puzzleScene = {
    .name = "puzzle",
    .summary = "Reach the door of five rooms by slowing, recalling and rewinding time",
    .hints = {{"← →", "walk"},
              {"↑", "jump"},
              {"↓", "hold to recall the pallet"},
              {"Click", "move the slow zone"},
              {"Right click", "skip to the next room"}},
    .historyBytes = 64 * MIB,
    .stateSize = sizeof(Puzzle),
    .takesMouse = true,
    .hasImmune = true,
    .start = start,
    .step = step,
    .resume = resume,
    .firstFrame = firstFrame,
    .show = showPuzzle,
    .archive = describe,
};
