#include "guest.h"

typedef struct Extent {
    cpBB all, moving;
} Extent;

static void widen(cpShape *shape, void *data) {
    Extent *extent = data;
    const cpBB box = cpShapeGetBB(shape);
    extent->all = cpBBMerge(extent->all, box);
    if (cpBodyGetType(cpShapeGetBody(shape)) != CP_BODY_TYPE_STATIC)
        extent->moving = cpBBMerge(extent->moving, box);
}

static cpFloat spanOf(cpBB box) {
    return cpfmax(box.r - box.l, box.t - box.b);
}

// Everything, unless a floor that runs on for miles would make specks of what moves.
static cpBB areaToShow(cpSpace *space) {
    const cpBB none = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    Extent extent = {none, none};
    cpSpaceEachShape(space, widen, &extent);
    if (!(spanOf(extent.all) > 0 && isfinite(spanOf(extent.all)))) return cpBBNew(-1, -1, 1, 1);
    if (!(spanOf(extent.moving) > 0)) return extent.all;
    const cpBB near = cpBBNewForCircle(cpBBCenter(extent.moving), 15 * spanOf(extent.moving));
    return cpBBNew(cpfmax(extent.all.l, near.l), cpfmax(extent.all.b, near.b),
                   cpfmin(extent.all.r, near.r), cpfmin(extent.all.t, near.t));
}

static void countBody(cpBody *body, void *data) {
    int *count = data;
    *count += cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC;
}

static void start(void *state, const Stage *stage) {
    Guest *guest = state;
    const cpBB area = areaToShow(stage->space);
    guest->scale = 0.9 / cpfmax((area.r - area.l) / STAGE_WIDTH, (area.t - area.b) / STAGE_HEIGHT);
    // Where things fall towards positive y, the game has y down.
    const cpFloat up = cpSpaceGetGravity(stage->space).y > 0 ? -guest->scale : guest->scale;
    guest->toStage =
        cpTransformMult(cpTransformTranslate(cpv(STAGE_WIDTH / 2.0, STAGE_HEIGHT / 2.0)),
                        cpTransformMult(cpTransformScale(guest->scale, up),
                                        cpTransformTranslate(cpvneg(cpBBCenter(area)))));
    cpSpaceEachBody(stage->space, countBody, &guest->bodyCount);
}

static void show(const void *state, Display *display) {
    const Guest *guest = state;
    showStatus(display, "Another game's world  ·  %d %s", guest->bodyCount,
               guest->bodyCount == 1 ? "body" : "bodies");
}

const Scene guestScene = {
    .name = "guest",
    .summary = "Another game's world: its physics and belts run, but none of its own code",
    .historyBytes = 64 * MIB,
    .stateSize = sizeof(Guest),
    .takesMouse = true,
    .start = start,
    .show = show,
};
