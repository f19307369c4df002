// The contact solver: each width against the plain loop, and that against Chipmunk's own.
#include "../../chipmunk_ext/src/physics/solver.h"

#include "../support/rig.h"

enum { BODIES = 120, ITERATIONS = 10, SEEDS = 6 };

/// Stepped by stock Chipmunk alone, so that two of one seed are alike to the bit.
typedef struct Heap {
    cpSpace *space;
    cpBody *bodies[BODIES];
    cpShape *shapes[BODIES + 1];
} Heap;

static Heap newHeap(uint64_t seed) {
    Heap heap = {cpSpaceNew(), {0}, {0}};
    cpSpaceSetGravity(heap.space, cpv(0, -GRAVITY));
    heap.shapes[BODIES] = cpSpaceAddShape(
        heap.space, cpBoxShapeNew2(heap.space->staticBody, cpBBNew(-500, -50, 500, 0), 0));
    cpShapeSetFriction(heap.shapes[BODIES], 1);
    for (int i = 0; i < BODIES; i++) {
        const cpFloat mass = randomBetween(&seed, 0.5, 5);
        const int row = i / 12;
        cpBody *body = heap.bodies[i] =
            cpSpaceAddBody(heap.space, i == 40 ? cpBodyNewKinematic()
                                               : cpBodyNew(mass, i == 7 ? INFINITY : 60 * mass));
        cpBodySetPosition(body, cpv(19 * (i % 12) + randomBetween(&seed, -2, 2), 9 + 19 * row));
        cpBodySetAngularVelocity(body, randomBetween(&seed, -1, 1));
        cpShape *shape = heap.shapes[i] =
            cpSpaceAddShape(heap.space, randomBelow(&seed, 2) ? cpCircleShapeNew(body, 10, cpvzero)
                                                              : cpBoxShapeNew(body, 20, 20, 0));
        cpShapeSetFriction(shape, randomBelow(&seed, 3) * 0.5);
        cpShapeSetElasticity(shape, randomBelow(&seed, 2) * 0.7);
        cpShapeSetSurfaceVelocity(shape, cpv(i % 9 ? 0 : 30, 0));
    }
    for (int i = 0; i < 12; i++) cpSpaceStep(heap.space, DT);
    ck_assert_int_gt(heap.space->arbiters->num, BODIES / 2);
    for (int i = 0; i < heap.space->arbiters->num; i += 5)
        ((cpArbiter *)heap.space->arbiters->arr[i])->state = CP_ARBITER_STATE_FIRST_COLLISION;
    return heap;
}

static void freeHeap(Heap *heap) {
    cpSpaceFree(heap->space);
    for (int i = 0; i <= BODIES; i++) cpShapeFree(heap->shapes[i]);
    for (int i = 0; i < BODIES; i++) cpBodyFree(heap->bodies[i]);
}

static const cpxSolverStep settings = {0.75, 0.1, 6};

static void solveOurs(const Heap *heap, const cpxKernel *kernel) {
    cpxSolver solver;
    cpxSolverInit(&solver);
    solver.kernel = kernel;
    cpxSolverPrepare(&solver, heap->space->arbiters, heap->space->arbiters->num, settings);
    ck_assert(solver.isScheduled == (kernel != NULL));
    cpxSolverWarmStart(&solver);
    for (int i = 0; i < ITERATIONS; i++) cpxSolverIterate(&solver);
    cpxSolverFinish(&solver);
    cpxSolverFree(&solver);
}

static void solveChipmunks(const Heap *heap) {
    const cpArray *arbiters = heap->space->arbiters;
    for (int i = 0; i < arbiters->num; i++)
        cpArbiterPreStep(arbiters->arr[i], DT, settings.slop, settings.pushRate * DT);
    for (int i = 0; i < arbiters->num; i++)
        cpArbiterApplyCachedImpulse(arbiters->arr[i], settings.dtRatio);
    for (int i = 0; i < ITERATIONS * arbiters->num; i++)
        cpArbiterApplyImpulse(arbiters->arr[i % arbiters->num]);
}

static void expectNear(cpFloat a, cpFloat b, cpFloat tolerance) {
    EXPECT(tolerance ? cpfabs(a - b) <= tolerance * (1 + cpfabs(b))
                     : a == b && !signbit(a) == !signbit(b),
           "%.17g is not %.17g", (double)a, (double)b);
}

/// A tolerance of 0 asks for the same bits.
static void expectAlike(const Heap *a, const Heap *b, cpFloat tolerance) {
    for (int i = 0; i < BODIES; i++) {
        const cpBody *x = a->bodies[i], *y = b->bodies[i];
        const cpFloat pairs[][2] = {
            {x->v.x, y->v.x},           {x->v.y, y->v.y}, {x->v_bias.x, y->v_bias.x},
            {x->v_bias.y, y->v_bias.y}, {x->w, y->w},     {x->w_bias, y->w_bias}};
        for (int k = 0; k < 6; k++) expectNear(pairs[k][0], pairs[k][1], tolerance);
    }
    for (int i = 0; i < a->space->arbiters->num; i++) {
        const cpArbiter *x = a->space->arbiters->arr[i], *y = b->space->arbiters->arr[i];
        for (int k = 0; k < x->count; k++) {
            expectNear(x->contacts[k].jnAcc, y->contacts[k].jnAcc, tolerance);
            expectNear(x->contacts[k].jtAcc, y->contacts[k].jtAcc, tolerance);
        }
    }
}

LOOP_TEST(everyWidthGivesThePlainLoopsBits, SEEDS) {
    const cpxKernel *const kernels[] = {cpxKernel128(), cpxKernel256(), cpxKernel512()};
    Heap plain = newHeap((uint64_t)run);
    solveOurs(&plain, NULL);
    for (int i = 0; i < 3; i++) {
        Heap wide = newHeap((uint64_t)run);
        solveOurs(&wide, kernels[i]);
        expectAlike(&wide, &plain, 0);
        freeHeap(&wide);
    }
    freeHeap(&plain);
}

LOOP_TEST(thePlainLoopAgreesWithChipmunks, SEEDS) {
    Heap ours = newHeap((uint64_t)run), theirs = newHeap((uint64_t)run);
    solveOurs(&ours, NULL);
    solveChipmunks(&theirs);
    expectAlike(&ours, &theirs, CP_USE_DOUBLES ? 1e-10 : 1e-2);
    freeHeap(&ours);
    freeHeap(&theirs);
}
