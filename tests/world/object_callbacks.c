// Seals and ids, from inside a step.
#include "../support/rig.h"

typedef struct Visit {
    cpxWorld *world;
    cpxObject crate;
    uint64_t id;
    int count;
} Visit;

static void visit(Visit *self) {
    ck_assert(cpxWorldGetObjectId(self->world, self->crate) == self->id);
    ck_assert_ptr_eq(cpxWorldFindObject(self->world, self->id).body, self->crate.body);
    EXPECT_OK(cpxWorldSealBody(self->world, cpSpaceGetStaticBody(cpxWorldGetSpace(self->world))));
    self->count++;
}

static cpBool visitEarly(cpArbiter *arbiter, cpSpace *space, cpDataPointer self) {
    (void)arbiter, (void)space;
    visit(self);
    return cpTrue;
}

static void visitLate(cpArbiter *arbiter, cpSpace *space, cpDataPointer self) {
    visitEarly(arbiter, space, self);
}

static void visitBetween(cpxWorld *world, void *self) {
    (void)world;
    visit(self);
}

LOOP_TEST(theyWorkInEveryCallback, 5) {
    const Rig rig = rigNew(MEBIBYTE);
    addFloor(rig);
    Visit self = {rig.world, {.kind = CPX_OBJECT_BODY, .body = addCrate(rig, cpv(0, 16))}, 0, 0};
    self.id = cpxWorldGetObjectId(rig.world, self.crate);
    cpCollisionHandler *handler = cpSpaceAddDefaultCollisionHandler(rig.space);
    handler->userData = &self;
    if (run == 0) handler->beginFunc = visitEarly;
    if (run == 1) handler->preSolveFunc = visitEarly;
    if (run == 2) handler->postSolveFunc = visitLate;
    if (run == 3) EXPECT_OK(cpxWorldSetPreStepFunc(rig.world, visitBetween, &self));
    if (run == 4) EXPECT_OK(cpxWorldSetPostStepFunc(rig.world, visitBetween, &self));
    runSteps(rig, 1);
    expectExactReplay(rig, 20);
    ck_assert_int_gt(self.count, 1);
    rigFree(rig);
}
