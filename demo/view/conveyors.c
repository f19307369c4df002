// Draws the belts as they look, and as they work.
#include "draw.h"

enum { TREAD_SPACING = 16, ARROW_SPACING = 44, CHEVRON_SPACING = 20 };

/// A belt as it stands at the moment being drawn.
typedef struct BeltView {
    const cpxConveyor *belt;
    cpTransform place;
    cpFloat angle, radius;
    double travel;
    int runs;
} BeltView;

static cpVect pointOf(const BeltView *view, int index) {
    return cpTransformPoint(view->place, cpxConveyorGetPoint(view->belt, index));
}

typedef void (*TreadFunc)(Canvas *canvas, const BeltView *view, cpxPose spot);

// A whole number of marks go round the outline, so that they meet up where it closes.
static void drawTread(Canvas *canvas, const BeltView *view, cpFloat roughSpacing, TreadFunc draw) {
    const cpFloat length = cpxConveyorGetOutlineLength(view->belt);
    const int count = (int)cpfmax(round(length / roughSpacing), 1);
    for (int i = 0; i < count; i++) {
        const cpxPose spot =
            cpxConveyorGetOutlinePose(view->belt, view->travel + i * length / count);
        draw(canvas, view,
             (cpxPose){cpTransformPoint(view->place, spot.position), spot.angle + view->angle});
    }
}

static void drawTooth(Canvas *canvas, const BeltView *view, cpxPose spot) {
    (void)view;
    const cpVect inward = cpvrperp(cpvforangle(spot.angle));
    paintBox(canvas, cpvadd(spot.position, cpvmult(inward, 1.75)), cpv(5, 3.5), spot.angle, 0,
             INK_TREAD);
}

static void drawChevron(Canvas *canvas, const BeltView *view, cpxPose spot) {
    const cpVect ahead =
        cpvmult(cpvforangle(spot.angle), cpxConveyorGetSpeed(view->belt) < 0 ? -2.5 : 2.5);
    const cpVect aside = cpvmult(cpvperp(ahead), view->radius / 6);
    const cpVect tip = cpvadd(spot.position, ahead), tail = cpvsub(spot.position, ahead);
    paintLine(canvas, tip, cpvadd(tail, aside), 1.4, INK_RUBBER);
    paintLine(canvas, tip, cpvsub(tail, aside), 1.4, INK_RUBBER);
}

/// The floor's path, `radius` to each side, with square ends and round corners.
static void drawStrip(Canvas *canvas, const BeltView *view, cpFloat radius, Ink ink) {
    const bool isLoop = cpveql(pointOf(view, 0), pointOf(view, view->runs));
    cpVect before = cpvsub(pointOf(view, view->runs), pointOf(view, view->runs - 1));
    for (int i = 0; i < view->runs; i++) {
        const cpVect a = pointOf(view, i), b = pointOf(view, i + 1), span = cpvsub(b, a);
        // A little long, so that no hairline shows between runs.
        paintBox(canvas, cpvlerp(a, b, 0.5), cpv(cpvlength(span) + 1, 2 * radius), cpvtoangle(span),
                 0, ink);
        if ((i > 0 || isLoop) && cpvcross(before, span) != 0) paintDisc(canvas, a, radius, ink);
        before = span;
    }
}

// The backdrop stands for a floor that covers the whole stage.
static bool isGround(const cpxConveyor *belt) {
    return 2 * cpxConveyorGetRadius(belt) >= STAGE_HEIGHT;
}

static void drawFloor(Canvas *canvas, const BeltView *view) {
    if (isGround(view->belt)) return;
    drawStrip(canvas, view, view->radius - 1, INK_RUBBER);
    drawStrip(canvas, view, view->radius - 3.5, INK_RAISED);
    drawTread(canvas, view, CHEVRON_SPACING, drawChevron);
}

static void drawArrows(Canvas *canvas, cpVect a, cpVect b, cpFloat speed) {
    if (speed == 0) return;
    const cpVect ahead = cpvmult(cpvnormalize(cpvsub(b, a)), speed > 0 ? 2 : -2);
    const cpVect aside = cpvmult(cpvperp(ahead), 1.7);
    const int count = (int)(cpvdist(a, b) / ARROW_SPACING) + 1;
    for (int i = 1; i < count; i++) {
        const cpVect at = cpvlerp(a, b, (cpFloat)i / count);
        const cpVect tip = cpvadd(at, ahead), tail = cpvsub(at, ahead);
        paintLine(canvas, tip, cpvadd(tail, aside), 1.1, inks[COLOR_TEXT]);
        paintLine(canvas, tip, cpvsub(tail, aside), 1.1, inks[COLOR_TEXT]);
    }
}

static void drawRoller(Canvas *canvas, const BeltView *view, cpVect at) {
    const cpFloat radius = view->radius - 4.5;
    paintDisc(canvas, at, radius, inks[COLOR_DIM]);
    paintBox(canvas, at, cpv(2 * radius - 2, 2.5), -view->travel / view->radius, 1, INK_BAR);
}

static void drawCleat(cpxConveyor *belt, cpShape *shape, void *data) {
    (void)belt;
    const Painter *painter = data;
    drawSegment(painter, shape, inks[COLOR_BLUE]);
}

// A segment that is waiting its turn is not visited, so a count of visits would shift the others'
// colours. Each gets the next colour when it is first seen.
static Ink segmentInk(const cpShape *segment) {
    enum { REMEMBERED = 64, SHADES = COLOR_ICE - COLOR_RED + 1 };
    static const cpShape *known[REMEMBERED];
    static int next;
    int slot = 0;
    while (slot < REMEMBERED && known[slot] != segment) slot++;
    if (slot == REMEMBERED) {
        known[slot = next] = segment;
        next = (next + 1) % REMEMBERED;
    }
    return inks[COLOR_RED + slot * 3 % SHADES];
}

static void drawSlat(cpxConveyor *belt, cpShape *shape, void *data) {
    (void)belt;
    const Painter *painter = data;
    const cpBody *body = cpShapeGetBody(shape);
    const cpVect a = cpSegmentShapeGetA(shape), b = cpSegmentShapeGetB(shape);
    const cpVect top = cpv((a.x + b.x) / 2, cpSegmentShapeGetRadius(shape) - 2);
    paintBox(painter->canvas, cpBodyLocalToWorld(body, top), cpv(cpvdist(a, b), 4),
             cpBodyGetAngle(body), 0, segmentInk(shape));
}

static BeltView viewOf(const cpxConveyor *belt) {
    const cpxPose pose = cpxConveyorGetDrawPose(belt);
    return (BeltView){belt,
                      cpTransformRigid(pose.position, pose.angle),
                      pose.angle,
                      cpxConveyorGetRadius(belt),
                      cpxConveyorGetDrawTravel(belt),
                      cpxConveyorGetPointCount(belt) - 1};
}

static void drawBelt(cpxConveyor *belt, void *data) {
    const Painter *painter = data;
    Canvas *canvas = painter->canvas;
    const BeltView view = viewOf(belt);
    if (cpxConveyorIsFloor(belt)) {
        drawFloor(canvas, &view);
        return;
    }
    const Ink rubber = painter->isBare ? INK_BAR : INK_RUBBER;
    cpxConveyorEachCleat(belt, drawCleat, data);
    for (int i = 0; i < view.runs; i++)
        paintLine(canvas, pointOf(&view, i), pointOf(&view, i + 1), view.radius, rubber);
    if (painter->isBare) return;

    for (int i = 0; i < view.runs; i++) {
        const cpVect a = pointOf(&view, i), b = pointOf(&view, i + 1);
        paintLine(canvas, a, b, view.radius - 3.5, INK_BAR);
        drawArrows(canvas, a, b, cpxConveyorGetSpeed(belt));
    }
    drawTread(canvas, &view, TREAD_SPACING, drawTooth);
    if (cpxConveyorGetSegmentLength(belt) > 0) cpxConveyorEachSegment(belt, drawSlat, data);
    for (int i = 0; i <= view.runs; i++) drawRoller(canvas, &view, pointOf(&view, i));
}

void drawBelts(Canvas *canvas, const Stage *stage, bool isBare) {
    cpxWorldEachConveyor(stage->world, drawBelt, &(Painter){canvas, stage, isBare});
}

// All as the step left it: a segment's extents change too, so there is nothing between frames.
static void drawExtents(cpxConveyor *belt, cpShape *shape, void *data) {
    (void)belt;
    Canvas *canvas = data;
    const Ink ink = segmentInk(shape);
    const cpBody *body = cpShapeGetBody(shape);
    const cpVect a = cpBodyLocalToWorld(body, cpSegmentShapeGetA(shape));
    const cpVect b = cpBodyLocalToWorld(body, cpSegmentShapeGetB(shape));
    paintLine(canvas, a, b, cpSegmentShapeGetRadius(shape), inkFade(ink, 0.45));
    paintLine(canvas, a, b, 2, ink);
    // The body travels on past the belt's end, where its shape is cut short.
    paintLine(canvas, b, cpBodyGetPosition(body), 0.6, ink);
}

static void drawOrigin(cpxConveyor *belt, cpShape *shape, void *data) {
    (void)belt;
    Canvas *canvas = data;
    const cpBody *body = cpShapeGetBody(shape);
    const cpVect origin = cpBodyGetPosition(body), velocity = cpBodyGetVelocity(body);
    const cpVect head = cpvadd(origin, cpvmult(velocity, 0.3));
    paintLine(canvas, origin, head, 1.2, inks[COLOR_TEXT]);
    if (!cpveql(velocity, cpvzero))
        paintTriangle(canvas, head, cpvmult(cpvnormalize(velocity), 6), inks[COLOR_TEXT]);
    paintDisc(canvas, origin, 6, inks[COLOR_TEXT]);
    paintDisc(canvas, origin, 4, segmentInk(shape));
}

static void dissect(cpxConveyor *belt, void *canvas) {
    if (isGround(belt)) return;
    cpxConveyorEachSegment(belt, drawExtents, canvas);
    cpxConveyorEachSegment(belt, drawOrigin, canvas);
}

void drawMechanism(Canvas *canvas, const Session *session) {
    cpxWorldEachConveyor(session->stage.world, dissect, canvas);
}
