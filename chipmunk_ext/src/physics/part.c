#include "part.h"

#include "foreign.h"

typedef struct PartBlock {
    cpBody body;
    double record[];
} PartBlock;

cpShape *cpxPartNew(size_t size, cpBodyPositionFunc move, cpFloat radius) {
    // Chipmunk will free both, so they come from its allocator. A polygon is its roomiest object.
    CPX_ASSERT(sizeof(PartBlock) + size <= sizeof(cpPolyShape));
    PartBlock *block = (PartBlock *)cpPolyShapeAlloc();
    cpSegmentShape *segment = cpSegmentShapeAlloc();
    if (!block || !segment) {
        cpxChipmunkFree(block);
        cpxChipmunkFree(segment);
        return NULL;
    }
    cpBody *body = cpBodyInit(&block->body, 0, 0);
    cpBodySetType(body, CP_BODY_TYPE_KINEMATIC);
    cpBodySetPositionUpdateFunc(body, move);
    return &cpSegmentShapeInit(segment, body, cpvzero, cpv(1, 0), radius)->shape;
}

void cpxPartFree(cpShape *shape) {
    if (!shape) return;
    cpxChipmunkFree(shape->body);
    cpxChipmunkFree(shape);
}

cpxPart *cpxPartOfBody(cpBody *body) {
    return (cpxPart *)((PartBlock *)body)->record;
}

cpxPart *cpxPartOfShape(const cpShape *shape, cpBodyPositionFunc move) {
    cpBody *body = shape->body;
    return body && body->position_func == move ? cpxPartOfBody(body) : NULL;
}

// Chipmunk's setters would wake bodies and take a sine and a cosine, and cpSegmentShapeSetEndpoints
// flips the normal that the constructor gave.
void cpxPartPlace(cpShape *shape, const cpxPlacement *placement) {
    cpBody *body = shape->body;
    const cpVect position = placement->position, rotation = placement->rotation;
    body->p = position;
    body->v = placement->velocity;
    body->a = placement->angle;
    body->w = placement->spin;
    body->transform =
        cpTransformNew(rotation.x, rotation.y, -rotation.y, rotation.x, position.x, position.y);
    // Only cargo that has gone to NaN leaves anything but a zero here, and it must not last.
    if (!cpveql(body->v_bias, cpvzero)) body->v_bias = cpvzero;
    if (body->w_bias != 0) body->w_bias = 0;

    cpSegmentShape *segment = (cpSegmentShape *)shape;
    segment->a = cpv(placement->from, 0);
    segment->b = cpv(placement->to, 0);
    shape->filter = placement->filter;
}
