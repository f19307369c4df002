// The calls for saves, from inside callbacks.
#include "../support/workshop.h"

typedef struct Visit {
    Workshop *shop;
    cpxBuffer save;
    int count;
} Visit;

static void visit(Visit *self) {
    cpxWorld *world = self->shop->rig.world;
    cpxBuffer save = {NULL, 0};
    EXPECT_REFUSAL(cpxWorldSave(world, &save), CPX_ERROR_STATE, "between steps");
    EXPECT_REFUSAL(cpxWorldSaveFile(world, "unwritten"), CPX_ERROR_STATE, "between steps");
    EXPECT_REFUSAL(cpxWorldLoad(world, self->save.data, self->save.size), CPX_ERROR_STATE,
                   "between steps");
    EXPECT_REFUSAL(cpxWorldLoadFile(world, "unread"), CPX_ERROR_STATE, "between steps");
    EXPECT_REFUSAL(cpxWorldStep(world), CPX_ERROR_STATE, "between steps");
    cpxBufferFree(&save);
    EXPECT_OK(cpxSaveCompare(self->save.data, self->save.size, self->save.data, self->save.size));
    EXPECT_OK(cpxWorldNameFuncAs(world, "visit", (cpxAnyFunc)visit, CPX_ROLE_TIMER));
    EXPECT_OK(cpxWorldSetArchiveFunc(world, workshopDescribe, self->shop));
    self->count++;
}

static void visitInStep(cpxWorld *world, void *self) {
    (void)world;
    visit(self);
}

static void visitContact(cpArbiter *arbiter, cpSpace *space, void *self) {
    (void)arbiter, (void)space;
    visit(self);
}

static void visitShape(cpShape *shape, void *self) {
    (void)shape;
    visit(self);
}

static void visitArchive(cpxArchive *archive, void *self) {
    workshopDescribe(archive, ((Visit *)self)->shop);
    visit(self);
}

LOOP_TEST(onlySavingAndLoadingAreRefused, 6) {
    Workshop *shop = workshopNew();
    cpxWorld *world = shop->rig.world;
    Visit self = {shop, saveOf(world), 0};
    if (run == 0) EXPECT_OK(cpxWorldSetPreStepFunc(world, visitInStep, &self));
    if (run == 1) EXPECT_OK(cpxWorldSetPostStepFunc(world, visitInStep, &self));
    if (run == 2) cpSpaceEachShape(shop->rig.space, visitShape, &self);
    if (run == 3) {
        cpCollisionHandler *handler = cpSpaceAddCollisionHandler(shop->rig.space, 0, 0);
        handler->postSolveFunc = visitContact;
        handler->userData = &self;
    }
    if (run >= 4) EXPECT_OK(cpxWorldSetArchiveFunc(world, visitArchive, &self));
    if (run == 4) expectWorldToBe(world, self.save);
    if (run == 5) EXPECT_OK(cpxWorldLoad(world, self.save.data, self.save.size));
    expectExactReplay(shop->rig, 3);
    ck_assert_int_gt(self.count, 0);
    cpxBufferFree(&self.save);
    workshopFree(shop);
}

/// As a game that drops some of what it saved.
static void describeAndEdit(cpxArchive *archive, void *data) {
    Workshop *shop = data;
    cpxWorld *world = shop->rig.world;
    ck_assert(cpxArchiveIsLoading(archive));
    ck_assert(cpxArchiveInt(archive, "chimes", 0) > 0 && cpxArchiveFloat(archive, "heat", 0) > 0);
    cpxArchiveBytes(archive, "motto", shop->state.motto, sizeof shop->state.motto);
    for (int i = 0; i < 2; i++)
        EXPECT_OK(cpxWorldDestroyBody(world, cpxArchiveBody(archive, "body", NULL)));
    EXPECT_OK(cpxWorldDestroyShape(world, cpxArchiveShape(archive, "spare shape", NULL)));
    EXPECT_OK(cpxWorldDestroyConstraint(world, cpxArchiveConstraint(archive, "grip", NULL)));
    EXPECT_OK(cpxConveyorDestroy(cpxArchiveConveyor(archive, "belt", NULL)));
    EXPECT_OK(cpxTimerCancel(world, cpxArchiveTimer(archive, "clock", (cpxTimer){0})));
    EXPECT_OK(cpxWorldSealBody(world, cpSpaceGetStaticBody(shop->rig.space)));
    addCrate(shop->rig, cpv(-300, 15));
    cpxArchiveAddress(archive, "tags", shop->tags, sizeof shop->tags);
}

TEST(theArchiveFunctionMayEditALoadedWorld) {
    Workshop *shop = workshopNew();
    cpxBuffer save = saveOf(shop->rig.world);
    EXPECT_OK(cpxWorldSetArchiveFunc(shop->rig.world, describeAndEdit, shop));
    EXPECT_OK(cpxWorldLoad(shop->rig.world, save.data, save.size));
    expectExactReplay(shop->rig, 30);
    ck_assert_int_eq(shop->warnings, 0);
    cpxBufferFree(&save);
    workshopFree(shop);
}
