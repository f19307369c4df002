// Draws the belts as they look, and as they work.
#include "draw.h"

enum { TREAD_SPACING = 16, ARROW_SPACING = 44 };

/// A belt as it stands at the moment being drawn.
typedef struct BeltView {
    const cpxConveyor *belt;
    cpTransform place;
    cpFloat radius, travel;
    int runs;
} BeltView;

static cpVect pointOf(const BeltView *view, int index) {
    return cpTransformPoint(view->place, cpxConveyorGetPoint(view->belt, index));
}

static cpFloat pathLength(const BeltView *view) {
    cpFloat length = 0;
    for (int i = 0; i < view->runs; i++) length += cpvdist(pointOf(view, i), pointOf(view, i + 1));
    return length;
}

// The place `distance` clockwise round the outline, as a point of the path and the way out from it.
static cpxPose roundOutline(const BeltView *view, cpFloat distance) {
    for (int i = 0;; i++) {
        const int run = i % view->runs;
        const bool back = i / view->runs % 2;
        const cpVect a = pointOf(view, back ? view->runs - run : run);
        const cpVect b = pointOf(view, back ? view->runs - run - 1 : run + 1);
        const cpFloat outward = cpvtoangle(cpvperp(cpvsub(b, a)));
        if (distance < cpvdist(a, b)) return (cpxPose){cpvlerpconst(a, b, distance), outward};
        distance -= cpvdist(a, b);
        if (run < view->runs - 1) continue;
        if (distance < CP_PI * view->radius) return (cpxPose){b, outward - distance / view->radius};
        distance -= CP_PI * view->radius;
    }
}

static void drawTreads(Canvas *canvas, const BeltView *view) {
    const cpFloat perimeter = 2 * (pathLength(view) + CP_PI * view->radius);
    const int count = (int)(perimeter / TREAD_SPACING);
    const cpFloat spacing = perimeter / count;
    const cpFloat phase = view->travel - spacing * floor(view->travel / spacing);
    for (int i = 0; i < count; i++) {
        const cpxPose spot = roundOutline(view, phase + i * spacing);
        const cpVect out = cpvmult(cpvforangle(spot.angle), view->radius - 1.75);
        paintBox(canvas, cpvadd(spot.position, out), cpv(3.5, 5), spot.angle, 0, INK_TREAD);
    }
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

static void keepSpin(cpxConveyor *belt, cpShape *shape, void *data) {
    (void)belt;
    cpFloat *spin = data;
    *spin = cpBodyGetAngularVelocity(cpShapeGetBody(shape));
}

// A belt has no draw pose, so its travel and swing are taken from the frame to the moment drawn.
static BeltView viewOf(const cpxWorld *world, cpxConveyor *belt) {
    const double frames = cpxWorldGetDrawFrame(world) - (double)cpxWorldGetFrame(world);
    const double seconds = frames * cpxWorldGetTimeStep(world);
    const cpxPose pose = cpxConveyorGetPose(belt);
    cpFloat spin = 0;
    cpxConveyorEachSegment(belt, keepSpin, &spin);
    return (BeltView){belt, cpTransformRigid(pose.position, pose.angle + spin * seconds),
                      cpxConveyorGetRadius(belt),
                      cpxConveyorGetTravel(belt) + cpxConveyorGetSpeed(belt) * seconds,
                      cpxConveyorGetPointCount(belt) - 1};
}

static void drawBelt(cpxConveyor *belt, void *data) {
    const Painter *painter = data;
    Canvas *canvas = painter->canvas;
    const BeltView view = viewOf(painter->session->stage.world, belt);
    const Ink rubber = painter->session->mechanism ? INK_BAR : INK_RUBBER;
    cpxConveyorEachCleat(belt, drawCleat, data);
    for (int i = 0; i < view.runs; i++)
        paintLine(canvas, pointOf(&view, i), pointOf(&view, i + 1), view.radius, rubber);
    if (painter->session->mechanism) return;

    for (int i = 0; i < view.runs; i++) {
        const cpVect a = pointOf(&view, i), b = pointOf(&view, i + 1);
        paintLine(canvas, a, b, view.radius - 3.5, INK_BAR);
        drawArrows(canvas, a, b, cpxConveyorGetSpeed(belt));
    }
    drawTreads(canvas, &view);
    if (cpxConveyorGetSegmentLength(belt) > 0) cpxConveyorEachSegment(belt, drawSlat, data);
    for (int i = 0; i <= view.runs; i++) drawRoller(canvas, &view, pointOf(&view, i));
}

void drawBelts(Canvas *canvas, const Session *session) {
    cpxWorldEachConveyor(session->stage.world, drawBelt, &(Painter){canvas, session});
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
    cpxConveyorEachSegment(belt, drawExtents, canvas);
    cpxConveyorEachSegment(belt, drawOrigin, canvas);
}

void drawMechanism(Canvas *canvas, const Session *session) {
    cpxWorldEachConveyor(session->stage.world, dissect, canvas);
}
