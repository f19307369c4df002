// Draws the bodies.
#include "../play/hand.h"
#include "draw.h"

static cpTransform drawTransform(const cpxWorld *world, const cpBody *body) {
    const cpxPose pose = cpxWorldGetDrawPose(world, body);
    return cpTransformRigid(pose.position, pose.angle);
}

// A sign for each of the bins' colours, for players who cannot tell those apart.
static void drawSign(Canvas *canvas, Color color, cpVect at, cpFloat size, cpFloat angle, Ink ink) {
    if (color == COLOR_RED) paintDisc(canvas, at, size / 2, ink);
    if (color == COLOR_AMBER)
        paintTriangle(canvas, at, cpvmult(cpvforangle(angle + CP_PI / 2), 0.62 * size), ink);
    if (color == COLOR_TEAL) {
        paintBox(canvas, at, cpv(size * 1.1, size / 3), angle, size / 12, ink);
        paintBox(canvas, at, cpv(size / 3, size * 1.1), angle, size / 12, ink);
    }
}

static void drawFace(Canvas *canvas, cpVect at, cpVect velocity) {
    const cpVect gaze = cpvadd(at, cpvclamp(cpvmult(velocity, 0.02), 5));
    for (int side = -1; side <= 1; side += 2)
        paintBox(canvas, cpvadd(gaze, cpv(7 * side, 8)), cpv(5, 10), 0, 2.5, INK_BAR);
}

// A little longer than its shape, to reach round the pin that it shares with the next.
static void drawLink(Canvas *canvas, cpVect at, cpVect size, cpFloat angle) {
    const cpVect reach = cpvmult(cpvforangle(angle), size.x / 2);
    paintLine(canvas, cpvsub(at, reach), cpvadd(at, reach), size.y / 2, inks[COLOR_STEEL]);
    for (int end = -1; end <= 1; end += 2) {
        paintDisc(canvas, cpvadd(at, cpvmult(reach, end)), 0.7 * size.y, inks[COLOR_DIM]);
        paintDisc(canvas, cpvadd(at, cpvmult(reach, end)), 0.25 * size.y, INK_BAR);
    }
}

/// Every polygon in the scenes is a box, and a circle is a box that is all corner.
typedef struct Outline {
    cpVect centre, size;
    cpFloat corner;
} Outline;

static Outline outlineOf(const cpShape *shape, Form form) {
    if (form == FORM_BALL) {
        const cpFloat radius = cpCircleShapeGetRadius(shape);
        return (Outline){cpCircleShapeGetOffset(shape), cpv(2 * radius, 2 * radius), radius};
    }
    const cpVect a = cpPolyShapeGetVert(shape, 0), b = cpPolyShapeGetVert(shape, 2);
    const cpFloat bevel = cpPolyShapeGetRadius(shape);
    const cpVect size = cpv(cpfabs(a.x - b.x) + 2 * bevel, cpfabs(a.y - b.y) + 2 * bevel);
    return (Outline){cpvlerp(a, b, 0.5), size, 1.5 * bevel};
}

static void drawSolid(const Painter *painter, const cpShape *shape) {
    Canvas *canvas = painter->canvas;
    const Stage *stage = painter->stage;
    const cpBody *body = cpShapeGetBody(shape);
    const cpxPose pose = cpxWorldGetDrawPose(stage->world, body);
    const Outline outline = outlineOf(shape, formOf(shape));
    const cpVect at = cpvadd(pose.position, cpvrotate(outline.centre, cpvforangle(pose.angle)));
    const Color color = colorOf(shape);
    const Ink ink = inks[color], shade = inkMix(ink, INK_BAR, 0.35);
    const cpFloat least = cpfmin(outline.size.x, outline.size.y);

    if (!cpxHistoryIsBodyRegistered(stage->history, body))
        for (int glow = 3; glow <= 9; glow += 3)
            paintBox(canvas, at, cpvadd(outline.size, cpv(2 * glow, 2 * glow)), pose.angle,
                     outline.corner + glow, inkFade(inks[COLOR_GREEN], 1.3 - glow / 8.0));
    if (color == COLOR_DIM) {
        drawLink(canvas, at, outline.size, pose.angle);
        return;
    }
    if (least < 12) {
        paintBox(canvas, at, cpvsub(outline.size, cpv(1, 1)), pose.angle, 2, ink);
        return;
    }
    paintBox(canvas, at, outline.size, pose.angle, outline.corner, shade);
    paintBox(canvas, at, cpvsub(outline.size, cpv(4, 4)), pose.angle, cpfmax(outline.corner - 2, 1),
             ink);
    if (color == COLOR_HERO) {
        drawFace(canvas, at, cpBodyGetVelocity(body));
    } else if (formOf(shape) == FORM_BALL) {
        const cpVect spot = cpvmult(cpvforangle(pose.angle), least / 4);
        paintDisc(canvas, cpvadd(at, spot), least / 9, shade);
    } else if (least > 20 && color == COLOR_WOOD) {
        paintBox(canvas, at, cpv(least - 2, 5), pose.angle, 0, inkFade(shade, 0.6));
    } else if (least > 20) {
        drawSign(canvas, color, at, 0.42 * least, pose.angle, inkMix(ink, INK_BAR, 0.6));
    }
}

void drawSegment(const Painter *painter, const cpShape *shape, Ink ink) {
    const cpTransform place = drawTransform(painter->stage->world, cpShapeGetBody(shape));
    paintLine(painter->canvas, cpTransformPoint(place, cpSegmentShapeGetA(shape)),
              cpTransformPoint(place, cpSegmentShapeGetB(shape)), cpSegmentShapeGetRadius(shape),
              ink);
}

static void drawSensor(Canvas *canvas, const cpShape *shape) {
    const cpBB area = cpShapeGetBB(shape);
    const Ink ink = inks[colorOf(shape)];
    paintArea(canvas, area, 0, inkMix(INK_WALL, ink, 0.16));
    drawSign(canvas, colorOf(shape), cpBBCenter(area), 34, 0, inkMix(INK_WALL, ink, 0.5));
}

static void drawIfSensor(cpShape *shape, void *data) {
    const Painter *painter = data;
    if (cpShapeGetSensor(shape) && colorOf(shape) != COLOR_NONE) drawSensor(painter->canvas, shape);
}

// A little wider than it is, so that no seam shows between two.
static void drawBlock(const Painter *painter, cpBB area, Ink ink) {
    paintArea(painter->canvas, cpBBNew(area.l - 1, area.b, area.r + 1, area.t), 0, INK_RAISED);
    paintArea(painter->canvas, cpBBNew(area.l - 1, area.t - 6, area.r + 1, area.t), 0, ink);
}

static void drawIfSolid(cpShape *shape, void *data) {
    if (cpShapeGetSensor(shape) || colorOf(shape) == COLOR_NONE) return;
    if (formOf(shape) == FORM_BAR) {
        drawSegment(data, shape, inks[colorOf(shape)]);
    } else if (cpBodyGetType(cpShapeGetBody(shape)) == CP_BODY_TYPE_STATIC) {
        drawBlock(data, cpShapeGetBB(shape), inks[colorOf(shape)]);
    } else {
        drawSolid(data, shape);
    }
}

void drawGrip(Canvas *canvas, const Session *session) {
    const cpConstraint *grip = handGrip(session->hand);
    if (!grip) return;
    const cpxWorld *world = session->stage.world;
    const cpVect hand = cpxWorldGetDrawPose(world, session->hand).position;
    const cpVect held = cpTransformPoint(drawTransform(world, cpConstraintGetBodyB(grip)),
                                         cpPivotJointGetAnchorB(grip));
    paintLine(canvas, hand, held, 1, inks[COLOR_TEXT]);
    paintDisc(canvas, held, 3, inks[COLOR_TEXT]);
    paintRing(canvas, hand, 9, 2, 1, inks[COLOR_TEXT]);
}

void drawShapes(Canvas *canvas, const Stage *stage) {
    Painter painter = {canvas, stage, false};
    cpSpaceEachShape(stage->space, drawIfSensor, &painter);
    cpSpaceEachShape(stage->space, drawIfSolid, &painter);
}
