#include "props.h"

static cpShape *addShape(const Stage *stage, cpShape *shape, Form form, Color color) {
    cpShapeSetFriction(shape, 0.8);
    setLook(shape, form, color);
    return cpxWorldAddShape(stage->world, shape);
}

static cpBody *addBody(const Stage *stage, cpVect at, cpFloat moment) {
    cpBody *body = cpBodyNew(1, moment);
    cpBodySetPosition(body, at);
    return cpxWorldAddBody(stage->world, body);
}

cpShape *propBox(const Stage *stage, cpVect at, cpFloat width, cpFloat height, Color color) {
    const cpFloat bevel = cpfmin(width, height) / 10;
    cpBody *body = addBody(stage, at, cpMomentForBox(1, width, height));
    cpShape *box = cpBoxShapeNew(body, width - 2 * bevel, height - 2 * bevel, bevel);
    return addShape(stage, box, FORM_BOX, color);
}

cpShape *propBall(const Stage *stage, cpVect at, cpFloat radius, Color color) {
    cpBody *body = addBody(stage, at, cpMomentForCircle(1, 0, radius, cpvzero));
    return addShape(stage, cpCircleShapeNew(body, radius, cpvzero), FORM_BALL, color);
}

cpShape *propBlock(const Stage *stage, cpBB area) {
    cpShape *block = cpBoxShapeNew2(cpSpaceGetStaticBody(stage->space), area, 0);
    return addShape(stage, block, FORM_BOX, COLOR_STEEL);
}

cpShape *propWall(const Stage *stage, cpVect a, cpVect b, cpFloat radius, Color color) {
    cpBody *ground = cpSpaceGetStaticBody(stage->space);
    return addShape(stage, cpSegmentShapeNew(ground, a, b, radius), FORM_BAR, color);
}

cpShape *propSensor(const Stage *stage, cpBB area, cpCollisionType type, Color color) {
    cpShape *sensor = cpBoxShapeNew2(cpSpaceGetStaticBody(stage->space), area, 0);
    cpShapeSetSensor(sensor, cpTrue);
    cpShapeSetCollisionType(sensor, type);
    return addShape(stage, sensor, FORM_BOX, color);
}

cpxConveyor *propBelt(const Stage *stage, cpVect a, cpVect b, cpFloat speed) {
    cpxConveyor *belt = cpxConveyorNew(stage->world, a, b, 10);
    cpxConveyorSetSpeed(belt, speed);
    return belt;
}

void destroyCargo(cpxWorld *world, cpBody *body) {
    if (body && cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC) cpxWorldDestroyBody(world, body);
}

typedef struct Nearest {
    cpBody *body;
    cpFloat distance;
} Nearest;

static void keepNearest(cpShape *shape, cpVect point, cpFloat distance, cpVect gradient,
                        void *data) {
    (void)point, (void)gradient;
    Nearest *nearest = data;
    cpBody *body = cpShapeGetBody(shape);
    if (cpBodyGetType(body) == CP_BODY_TYPE_DYNAMIC && distance < nearest->distance)
        *nearest = (Nearest){body, distance};
}

cpBody *bodyAt(const Stage *stage, cpVect point) {
    const cpFloat reach = 12;
    Nearest nearest = {NULL, reach};
    cpSpacePointQuery(stage->space, point, reach, CP_SHAPE_FILTER_ALL, keepNearest, &nearest);
    return nearest.body;
}
