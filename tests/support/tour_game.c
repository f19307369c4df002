#include "tour_game.h"

#include <chipmunk/chipmunk_unsafe.h>

enum { BIN = 1 };

/// Once a call has been refused, the step will be undone, and the script lacks what it needs.
static bool got(TourGame *game, bool succeeded) {
    EXPECT(succeeded || strstr(cpxGetError(), "out of memory"), "%s", cpxGetError());
    game->wentShort |= !succeeded;
    return succeeded;
}

static bool made(TourGame *game, bool succeeded) {
    game->unreleased += succeeded;
    return got(game, succeeded);
}

static cpBody *newBody(cpVect position) {
    cpBody *body = cpBodyNew(1, 150);
    cpBodySetPosition(body, position);
    return body;
}

static cpShape *newBox(cpBody *body) {
    cpShape *shape = cpBoxShapeNew(body, 20, 20, 0);
    cpShapeSetFriction(shape, 0.8);
    return shape;
}

static cpBody *spawn(cpxWorld *world, TourGame *game, cpVect position) {
    cpBody *body = newBody(position);
    if (!made(game, cpxWorldAddBody(world, body))) {
        cpBodyFree(body);
        return NULL;
    }
    cpShape *shape = newBox(body);
    if (!got(game, cpxWorldAddShape(world, shape))) cpShapeFree(shape);
    return body;
}

static void onSpawner(cpxWorld *world, cpxTimer timer, void *game) {
    (void)timer;
    spawn(world, game, cpv((cpFloat)(cpxWorldGetFrame(world) % 3 * 30), 65));
}

static void onAlarm(cpxWorld *world, cpxTimer timer, void *game) {
    (void)timer;
    spawn(world, game, cpv(-400, 45));
}

static void buildBelts(cpxWorld *world, TourGame *game) {
    const cpVect path[] = {{300, 40}, {400, 40}, {500, 70}};
    cpxConveyor *belt = game->state.belt = cpxConveyorNew(world, cpv(-20, 40), cpv(150, 40), 10);
    if (!made(game, belt)) return;
    got(game, cpxConveyorSetSpeed(belt, game->speed) == CPX_OK);
    cpxConveyor *lift = game->state.lift = cpxConveyorNewPath(world, 3, path, 5);
    if (!made(game, lift)) return;
    got(game, cpxConveyorSetCleats(lift, 2, 10, 2) == CPX_OK);
    got(game, cpxConveyorSetSpeed(lift, 50) == CPX_OK);
}

static void startTimers(cpxWorld *world, TourGame *game) {
    made(game, (game->state.spawner = cpxTimerEvery(world, 7 * DT, onSpawner, game)).id);
    made(game, cpxTimerAfter(world, 12 * DT, onAlarm, game).id);
    if (made(game, (game->state.alarm = cpxTimerNew(world, 9 * DT, onAlarm, game)).id))
        got(game, cpxTimerStart(world, game->state.alarm) == CPX_OK);
}

static void buildPendulum(cpxWorld *world, TourGame *game) {
    cpBody *body = game->state.pooled = spawn(world, game, cpv(-200, 100));
    if (game->wentShort) return;
    game->state.pooledShape = shapeOf(body);
    cpConstraint *rod =
        cpPinJointNew(cpSpaceGetStaticBody(game->space), body, cpv(-150, 100), cpvzero);
    if (!got(game, cpxWorldAddConstraint(world, rod))) cpConstraintFree(rod);
}

/// The game's own, added behind the world's back, where no call can report a failure.
static void addStray(TourGame *game) {
    cpBody *body = game->state.stray = cpSpaceAddBody(game->space, newBody(cpv(-600, 30)));
    cpShapeSetUserData(cpSpaceAddShape(game->space, newBox(body)), game);
    cpBodySetUserData(body, game);
    game->unreleased++;
}

static void removeStray(cpxWorld *world, TourGame *game) {
    cpBody *body = game->state.stray;
    cpShape *shape = shapeOf(body);
    if (!got(game, cpxWorldRemoveShape(world, shape) == CPX_OK)) return;
    got(game, cpxWorldRemoveBody(world, body) == CPX_OK);
}

static void makeOctagon(cpShape *shape) {
    cpVect corners[8];
    for (int i = 0; i < 8; i++) corners[i] = cpvmult(cpvforangle(i * CP_PI / 4), 12);
    cpPolyShapeSetVertsRaw(shape, 8, corners);
}

static void unpool(cpxWorld *world, TourGame *game) {
    if (!got(game, cpxWorldAddBody(world, game->state.pooled))) return;
    makeOctagon(game->state.pooledShape);
    got(game, cpxWorldAddShape(world, game->state.pooledShape));
}

static void countCargo(cpxConveyor *belt, cpBody *body, void *data) {
    (void)belt, (void)body;
    ((TourGame *)data)->state.touches++;
}

static void rebuildBelts(TourGame *game) {
    got(game, cpxConveyorEachCargo(game->state.belt, countCargo, game) == CPX_OK);
    got(game, cpxConveyorSetSegmentLength(game->state.belt, 100) == CPX_OK);
    got(game, cpxConveyorSetPose(game->state.belt, (cpxPose){{0, 1}, 0.01}) == CPX_OK);
    got(game, cpxConveyorDestroy(game->state.lift) == CPX_OK);
}

static void playScript(cpxWorld *world, void *data) {
    TourGame *game = data;
    const cpxFrame frame = game->wentShort ? -1 : cpxWorldGetFrame(world);
    if (frame == 1) buildBelts(world, game);
    if (frame == 2) startTimers(world, game);
    if (frame == 3) buildPendulum(world, game);
    if (frame == 8) addStray(game);
    if (frame == 12) cpSpaceUseSpatialHash(game->space, 30, 100);
    if (frame == 16) got(game, cpxWorldRemoveBody(world, game->state.pooled) == CPX_OK);
    if (frame == 24) unpool(world, game);
    if (frame == 28) rebuildBelts(game);
    if (frame == 32) cpBodyActivate(game->sleeper);
    if (frame == 34) removeStray(world, game);
    if (frame == 36) got(game, cpxTimerCancel(world, game->state.spawner) == CPX_OK);
    game->lateState[cpxWorldGetFrame(world) % 40]++;
}

static cpBool fallIntoBin(cpArbiter *arbiter, cpSpace *space, cpDataPointer game) {
    CP_ARBITER_GET_BODIES(arbiter, bin, crate)
    got(game, cpxWorldDestroyBody(cpSpaceGetUserData(space), crate) == CPX_OK);
    return cpFalse;
}

static void countParting(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)arbiter, (void)space;
    ((TourGame *)data)->state.touches++;
}

static void onObject(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    TourGame *game = data;
    if (event != CPX_OBJECT_RELEASED) return;
    game->unreleased -= object.body || object.conveyor || object.timer.id;
    if (object.userData != game) return;
    cpShapeFree(object.shape);
    cpBodyFree(object.body);
}

void tourGameInit(TourGame *game, cpFloat speed) {
    cpSpace *space = cpSpaceNew();
    cpBody *ground = cpSpaceGetStaticBody(space);
    *game = (TourGame){.space = space, .speed = speed};
    cpSpaceSetGravity(space, cpv(0, -GRAVITY));
    cpSpaceSetSleepTimeThreshold(space, 0.1);
    game->floor = cpSpaceAddShape(space, cpSegmentShapeNew(ground, cpv(-900, 0), cpv(900, 0), 0));
    game->bin = cpSpaceAddShape(space, cpCircleShapeNew(ground, 20, cpv(-400, 0)));
    cpShapeSetCollisionType(game->bin, BIN);
    game->sleeper = cpSpaceAddBody(space, newBody(cpv(700, 10)));
    cpSpaceAddShape(space, newBox(game->sleeper));
    cpSpaceStep(space, DT);
}

void tourGameAttach(TourGame *game, cpxWorld *world) {
    cpSpaceSetUserData(game->space, world);
    cpCollisionHandler *bin = cpSpaceAddCollisionHandler(game->space, BIN, 0),
                       *rest = cpSpaceAddCollisionHandler(game->space, 0, 0);
    bin->beginFunc = fallIntoBin;
    rest->separateFunc = countParting;
    bin->userData = rest->userData = game;
    EXPECT_OK(cpxWorldSetPreStepFunc(world, playScript, game));
    EXPECT_OK(cpxWorldSetObjectFunc(world, onObject, game));
}

void tourGameFree(TourGame *game) {
    cpShape *box = shapeOf(game->sleeper);
    cpSpaceStep(game->space, DT);
    EXPECT(cpSpacePointQueryNearest(game->space, cpv(700, 10), 0, CP_SHAPE_FILTER_ALL, NULL) == box,
           "the space that was left does not work");
    cpSpaceFree(game->space);
    cpShapeFree(box);
    cpShapeFree(game->floor);
    cpShapeFree(game->bin);
    cpBodyFree(game->sleeper);
}
