// The broadphase against a test of every shape, with and without memory to work in.
#include "../support/allocator.h"
#include "../support/rig.h"

enum { SHAPES = 70 };

typedef struct Field {
    Rig rig;
    cpShape *shapes[SHAPES];
    int serials[SHAPES], nextSerial;
    uint64_t seed;
    int found[SHAPES * SHAPES], foundCount;
} Field;

static int indexOf(const Field *field, const cpShape *shape) {
    return (int)((const int *)cpShapeGetUserData(shape) - field->serials);
}

static cpVect randomPoint(Field *field) {
    const double x = randomBetween(&field->seed, -150, 150);
    return cpv(x, randomBetween(&field->seed, -150, 150));
}

static void respawn(Field *field, int index) {
    cpxWorld *world = field->rig.world;
    if (field->shapes[index])
        EXPECT_OK(cpxWorldDestroyBody(world, cpShapeGetBody(field->shapes[index])));
    cpBody *body = cpxWorldAddBody(world, index % 4 ? cpBodyNew(1, 99) : cpBodyNewStatic());
    cpBodySetPosition(body, index % 9 ? randomPoint(field) : cpvzero);
    if (index % 4) cpBodySetVelocity(body, randomPoint(field));
    const cpFloat size = index ? randomBetween(&field->seed, 1, 25) : 120;
    field->shapes[index] = cpxWorldAddShape(world, index % 3 ? cpCircleShapeNew(body, size, cpvzero)
                                                             : cpBoxShapeNew(body, size, 9, 0));
    cpShapeSetUserData(field->shapes[index], &field->serials[index]);
    field->serials[index] = field->nextSerial++;
}

static cpBool notePair(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space;
    Field *field = data;
    CP_ARBITER_GET_SHAPES(arbiter, a, b);
    const int first = field->serials[indexOf(field, a)], second = field->serials[indexOf(field, b)];
    field->found[field->foundCount++] =
        first < second ? first * 1000 + second : second * 1000 + first;
    return cpFalse;
}

static bool isStatic(const cpShape *shape) {
    return cpBodyGetType(cpShapeGetBody(shape)) == CP_BODY_TYPE_STATIC;
}

static void expectPairs(const Field *field) {
    int count = 0;
    for (int i = 0; i < SHAPES; i++) {
        for (int k = 0; k < i; k++) {
            const cpShape *a = field->shapes[i], *b = field->shapes[k];
            count += !(isStatic(a) && isStatic(b)) &&
                     cpBBIntersects(cpShapeGetBB(a), cpShapeGetBB(b)) &&
                     cpShapesCollide(a, b).count;
        }
    }
    EXPECT(count > 0 && count == field->foundCount, "%d pairs, not %d", field->foundCount, count);
    for (int i = 1; i < count; i++)
        EXPECT(field->found[i - 1] < field->found[i], "pairs are out of order");
}

static void noteShape(cpShape *shape, void *data) {
    Field *field = data;
    field->found[field->foundCount++] =
        field->serials[indexOf(field, shape)] + 1000 * isStatic(shape);
}

static void noteHit(cpShape *shape, cpVect point, cpVect normal, cpFloat alpha, void *data) {
    (void)point, (void)normal, (void)alpha;
    noteShape(shape, data);
}

static void expectBoxQuery(Field *field) {
    const cpBB box = cpBBNewForCircle(randomPoint(field), randomBetween(&field->seed, 0, 90));
    int count = field->foundCount = 0;
    cpSpaceBBQuery(field->rig.space, box, CP_SHAPE_FILTER_ALL, noteShape, field);
    for (int i = 0; i < SHAPES; i++) count += cpBBIntersects(box, cpShapeGetBB(field->shapes[i]));
    EXPECT(count == field->foundCount, "%d shapes in the box, not %d", field->foundCount, count);
    for (int i = 1; i < count; i++)
        EXPECT(field->found[i - 1] < field->found[i], "shapes are out of order");
}

static void expectRayQuery(Field *field) {
    const cpVect start = cpvmult(randomPoint(field), 2), far = randomPoint(field);
    const cpVect end = randomBelow(&field->seed, 4) ? far : cpv(start.x, far.y);
    const cpFloat radius = randomBelow(&field->seed, 2) * 15;
    int count = field->foundCount = 0;
    cpFloat nearest = 1;
    cpSegmentQueryInfo info;
    for (int i = 0; i < SHAPES; i++) {
        count += cpShapeSegmentQuery(field->shapes[i], start, end, radius, &info);
        nearest = cpfmin(nearest, info.alpha);
    }
    cpSpaceSegmentQuery(field->rig.space, start, end, radius, CP_SHAPE_FILTER_ALL, noteHit, field);
    cpSpaceSegmentQueryFirst(field->rig.space, start, end, radius, CP_SHAPE_FILTER_ALL, &info);
    EXPECT(count == field->foundCount && info.alpha == nearest, "the ray met %d shapes, not %d",
           field->foundCount, count);
}

LOOP_TEST(itFindsWhatATestOfEveryShapeFinds, 10) {
    const bool isOutOfMemory = run % 5 == 4;
    static Field field;
    field = (Field){rigNew(0), .seed = (uint64_t)run};
    cpSpaceSetGravity(field.rig.space, cpvzero);
    // It would ask the handler about pairs that the broadphase does not report.
    EXPECT_OK(cpxWorldSetContinuous(field.rig.world, cpFalse));
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(field.rig.space);
    handler->preSolveFunc = notePair;
    handler->userData = &field;
    for (int i = 0; i < SHAPES; i++) respawn(&field, i);
    for (int frame = 0; frame < 100; frame++) {
        respawn(&field, randomBelow(&field.seed, SHAPES));
        if (frame % 40 == 39) cpSpaceUseSpatialHash(field.rig.space, 20, 100);
        field.foundCount = 0;
        failAllocations(0, isOutOfMemory && frame < 30 ? 1000000 : 0);
        EXPECT(cpxWorldStep(field.rig.world) ==
                   (isOutOfMemory && frame < 30 ? CPX_ERROR_MEMORY : CPX_OK),
               "%s", cpxGetError());
        expectPairs(&field);
        for (int i = 0; i < 5; i++) expectBoxQuery(&field), expectRayQuery(&field);
        failAllocations(0, 0);
    }
    rigFree(field.rig);
}

TEST(aRayAlongAnEdgeStillHits) {
    const Rig rig = rigNew(0);
    const cpShape *crate = shapeOf(addCrate(rig, cpvzero));
    for (int side = -1; side <= 1; side += 2) {
        const cpVect start = {-99, 15 * side}, end = {99, 15 * side};
        ck_assert(cpShapeSegmentQuery(crate, start, end, 0, NULL));
        ck_assert_ptr_eq(
            cpSpaceSegmentQueryFirst(rig.space, start, end, 0, CP_SHAPE_FILTER_ALL, NULL), crate);
    }
    rigFree(rig);
}
