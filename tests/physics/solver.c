// The solver: each width against the plain loop, and that against Chipmunk's own.
#include "../../chipmunk_ext/src/physics/solver.h"

#include "../support/rig.h"

enum { BODIES = 120, ITERATIONS = 10, SEEDS = 6, JOINTS = 400 };

/// Stepped by stock Chipmunk alone, so that two of one seed are alike to the bit.
typedef struct Heap {
    cpSpace *space;
    cpBody *bodies[BODIES];
    cpShape *shapes[BODIES + 1];
    cpConstraint *joints[JOINTS];
} Heap;

static Heap newHeap(uint64_t seed) {
    Heap heap = {cpSpaceNew(), {0}, {0}, {0}};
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

static cpConstraint *newJoint(int kind, cpBody *a, cpBody *b, uint64_t *seed) {
    const cpVect here = cpv(randomBetween(seed, -9, 9), 3),
                 there = cpv(2, randomBetween(seed, -9, 9));
    const cpFloat amount = randomBetween(seed, -2, 2), length = randomBetween(seed, 0, 200);
    switch (kind) {
    case 0:
        return cpPivotJointNew(a, b, cpBodyLocalToWorld(a, here));
    case 1:
        return cpGrooveJointNew(a, b, here, cpv(length, 50), there);
    case 2:
        return cpPinJointNew(a, b, here, there);
    case 3:
        return cpSlideJointNew(a, b, here, there, length, length + 60);
    case 4:
        return cpRotaryLimitJointNew(a, b, amount / 4 - 0.2, amount / 4 + 0.2);
    case 5:
        return cpSimpleMotorNew(a, b, amount);
    case 6:
        return cpGearJointNew(a, b, 0.1, amount + (amount > 0 ? 0.5 : -0.5));
    case 7:
        return cpRatchetJointNew(a, b, 0, amount / 100);
    case 8:
        return cpDampedSpringNew(a, b, here, there, length, 3, 2);
    default:
        return cpDampedRotarySpringNew(a, b, amount, 300, 200);
    }
}

/// Joints of every kind, half of them with a force limit, prepared by Chipmunk for their next step.
/// The last bodies are moved away, so as to have joints and no contacts.
static Heap newTangle(uint64_t seed) {
    Heap heap = newHeap(seed);
    for (int i = BODIES - 20; i < BODIES; i++)
        cpBodySetPosition(heap.bodies[i], cpv(30 * i - 3000, 300));
    for (int i = 0; i < JOINTS; i++) {
        // Two bodies that cannot turn may have no joint.
        cpBody *a = i % 7 ? heap.bodies[i * 37 % 60] : heap.space->staticBody;
        cpBody *b = heap.bodies[60 + i % 60];
        heap.joints[i] = cpSpaceAddConstraint(heap.space, newJoint(i / 40, a, b, &seed));
        if (randomBelow(&seed, 2))
            cpConstraintSetMaxForce(heap.joints[i], randomBetween(&seed, 0, 9000));
        cpConstraintSetMaxBias(heap.joints[i], 20);
    }
    for (int i = 0; i < 2; i++) cpSpaceStep(heap.space, DT);
    for (int i = 0; i < JOINTS; i++) heap.joints[i]->klass->preStep(heap.joints[i], DT);
    return heap;
}

static void freeHeap(Heap *heap) {
    cpSpaceFree(heap->space);
    for (int i = 0; i < JOINTS; i++) cpConstraintFree(heap->joints[i]);
    for (int i = 0; i <= BODIES; i++) cpShapeFree(heap->shapes[i]);
    for (int i = 0; i < BODIES; i++) cpBodyFree(heap->bodies[i]);
}

static const cpxSolverStep settings = {DT, 0.75, 0.1, 6};

static void solveOurs(const Heap *heap, const cpxKernel *kernel) {
    cpxSolver solver;
    cpxSolverInit(&solver);
    solver.kernel = kernel;
    cpxSolverPrepare(&solver, heap->space->arbiters, heap->space->arbiters->num,
                     heap->space->constraints, settings);
    ck_assert(solver.isScheduled == (kernel != NULL));
    cpxSolverWarmStart(&solver);
    ck_assert(solver.areJointsScheduled == (kernel && heap->joints[0]));
    cpxSolverWarmStartJoints(&solver);
    for (int i = 0; i < ITERATIONS; i++) {
        cpxSolverIterate(&solver);
        cpxSolverIterateJoints(&solver);
    }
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
    for (int i = 0; i < JOINTS && a->joints[i]; i++)
        expectNear(cpConstraintGetImpulse(a->joints[i]), cpConstraintGetImpulse(b->joints[i]),
                   tolerance);
    for (int i = 0; i < a->space->arbiters->num; i++) {
        const cpArbiter *x = a->space->arbiters->arr[i], *y = b->space->arbiters->arr[i];
        for (int k = 0; k < x->count; k++) {
            expectNear(x->contacts[k].jnAcc, y->contacts[k].jnAcc, tolerance);
            expectNear(x->contacts[k].jtAcc, y->contacts[k].jtAcc, tolerance);
        }
    }
}

// The plain loop leaves the joints to Chipmunk's own functions.
LOOP_TEST(everyWidthGivesThePlainLoopsBits, 2 * SEEDS) {
    Heap (*const make)(uint64_t seed) = run < SEEDS ? newHeap : newTangle;
    const cpxKernel *const kernels[] = {cpxKernel128(), cpxKernel256(), cpxKernel512()};
    Heap plain = make((uint64_t)run);
    solveOurs(&plain, NULL);
    for (int i = 0; i < 3; i++) {
        Heap wide = make((uint64_t)run);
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
