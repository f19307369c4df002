// Draws another game's world. Its shapes have no look of ours, so Chipmunk says what each one is.
#include "../play/guest.h"
#include "draw.h"

typedef struct GuestPainter {
    Canvas *canvas;
    const Guest *guest;
    const cpxWorld *world;
    cpTransform place; ///< From where the shape being drawn is to where it is shown.
    Ink ink;
} GuestPainter;

// The canvas works in whole pixels, which a body that has flown far away would overflow.
static bool isNear(cpVect point) {
    return cpfabs(point.x) < 1e7 && cpfabs(point.y) < 1e7;
}

static void stroke(const GuestPainter *painter, cpTransform place, cpVect a, cpVect b,
                   cpFloat radius, Ink ink) {
    const cpVect from = cpTransformPoint(place, a), to = cpTransformPoint(place, b);
    if (isNear(from) && isNear(to))
        paintLine(painter->canvas, from, to, cpfclamp(radius * painter->guest->scale, 1, 1e6), ink);
}

// Chipmunk asks for each shape's colour just before it draws the shape.
static cpSpaceDebugColor beginShape(cpShape *shape, void *data) {
    GuestPainter *painter = data;
    const cpBody *body = cpShapeGetBody(shape);
    const cpxPose pose = cpxWorldGetDrawPose(painter->world, body);
    const cpTransform now = cpTransformRigid(cpBodyGetPosition(body), cpBodyGetAngle(body));
    painter->place = cpTransformMult(
        painter->guest->toStage,
        cpTransformMult(cpTransformRigid(pose.position, pose.angle), cpTransformRigidInverse(now)));
    const bool isDynamic = cpBodyGetType(cpShapeGetBody(shape)) == CP_BODY_TYPE_DYNAMIC;
    const Color color = cpxShapeGetConveyor(shape) ? COLOR_BLUE
                        : !isDynamic               ? COLOR_DIM
                        : cpBodyIsSleeping(body)   ? COLOR_TEAL
                                                   : COLOR_AMBER;
    painter->ink = cpShapeGetSensor(shape) ? inkMix(INK_WALL, inks[color], 0.3) : inks[color];
    return (cpSpaceDebugColor){0, 0, 0, 0};
}

static void drawCircle(cpVect at, cpFloat angle, cpFloat radius, cpSpaceDebugColor outline,
                       cpSpaceDebugColor fill, void *data) {
    (void)outline, (void)fill;
    const GuestPainter *painter = data;
    const cpVect centre = cpTransformPoint(painter->place, at);
    if (!isNear(centre)) return;
    paintRing(painter->canvas, centre, cpfclamp(radius * painter->guest->scale, 1, 1e6), 2, 1,
              painter->ink);
    stroke(painter, painter->place, at, cpvadd(at, cpvmult(cpvforangle(angle), radius)), 0,
           painter->ink);
}

static void drawBar(cpVect a, cpVect b, cpFloat radius, cpSpaceDebugColor outline,
                    cpSpaceDebugColor fill, void *data) {
    (void)outline, (void)fill;
    const GuestPainter *painter = data;
    stroke(painter, painter->place, a, b, radius, painter->ink);
}

static void drawPolygon(int count, const cpVect *corners, cpFloat radius, cpSpaceDebugColor outline,
                        cpSpaceDebugColor fill, void *data) {
    for (int i = 0; i < count; i++)
        drawBar(corners[i], corners[(i + 1) % count], radius, outline, fill, data);
}

static void drawJointLine(cpVect a, cpVect b, cpSpaceDebugColor color, void *data) {
    (void)color;
    const GuestPainter *painter = data;
    stroke(painter, painter->guest->toStage, a, b, 0, inks[COLOR_VIOLET]);
}

static void drawJointDot(cpFloat size, cpVect at, cpSpaceDebugColor color, void *data) {
    (void)color;
    const GuestPainter *painter = data;
    const cpVect centre = cpTransformPoint(painter->guest->toStage, at);
    if (isNear(centre)) paintDisc(painter->canvas, centre, size / 2, inks[COLOR_VIOLET]);
}

void drawGuest(Canvas *canvas, const Session *session) {
    GuestPainter painter = {canvas, session->state, session->stage.world, .ink = 0};
    cpSpaceDebugDrawOptions options = {
        .drawCircle = drawCircle,
        .drawSegment = drawJointLine,
        .drawFatSegment = drawBar,
        .drawPolygon = drawPolygon,
        .drawDot = drawJointDot,
        .flags = CP_SPACE_DEBUG_DRAW_SHAPES | CP_SPACE_DEBUG_DRAW_CONSTRAINTS,
        .colorForShape = beginShape,
        .data = &painter,
    };
    cpSpaceDebugDraw(session->stage.space, &options);
}
