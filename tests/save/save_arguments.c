// Bad arguments to the calls for saves.
#include "../support/workshop.h"
#include "../support/yard.h"

#define BAD(call, words) REFUSED((call) == CPX_ERROR_ARGUMENT, words)

TEST(savingAndLoadingRefuseThem) {
    Workshop *shop = workshopNew();
    cpxWorld *world = shop->rig.world;
    cpxBuffer save = saveOf(world), kept = save;
    BAD(cpxWorldSave(NULL, &save), "world is NULL");
    BAD(cpxWorldSave(world, NULL), "save is NULL");
    BAD(cpxWorldSaveFile(NULL, "x"), "world is NULL");
    BAD(cpxWorldSaveFile(world, NULL), "path is NULL");
    REFUSED(cpxWorldSaveFile(world, "") == CPX_ERROR_IO, "cannot write");
    BAD(cpxWorldLoad(NULL, save.data, save.size), "world is NULL");
    BAD(cpxWorldLoad(world, NULL, 1), "save is NULL");
    BAD(cpxWorldLoadFile(NULL, "x"), "world is NULL");
    BAD(cpxWorldLoadFile(world, NULL), "path is NULL");
    BAD(cpxSaveCompare(NULL, 1, save.data, save.size), "a is NULL");
    BAD(cpxSaveCompare(save.data, save.size, NULL, 1), "b is NULL");
    BAD(cpxWorldSetArchiveFunc(NULL, NULL, NULL), "world is NULL");
    ck_assert(save.data == kept.data && save.size == kept.size);
    expectWorldToBe(world, save);

    cpSpace *space = cpSpaceNew();
    cpxWorld *faster = cpxWorldNew(space, DT / 2);
    REFUSED(cpxWorldLoad(faster, save.data, save.size) == CPX_ERROR_STATE, "time step is 0.01666");
    rigFree((Rig){space, faster, NULL});
    cpxBufferFree(NULL);
    cpxBufferFree(&save);
    ck_assert(!save.data && !save.size);
    cpxBufferFree(&save);
    workshopFree(shop);
}

TEST(aNameIsOfOneFunction) {
    const Rig rig = rigNew(0);
    const cpxAnyFunc func = (cpxAnyFunc)countTick;
    char name[257] = "";
    BAD(cpxWorldNameFuncAs(rig.world, NULL, func, CPX_ROLE_TIMER), "name is NULL");
    BAD(cpxWorldNameFuncAs(rig.world, "tick", NULL, CPX_ROLE_TIMER), "func is NULL");
    BAD(cpxWorldNameFuncAs(rig.world, name, func, CPX_ROLE_TIMER), "0 bytes");
    BAD(cpxWorldNameFuncAs(rig.world, memset(name, 'x', 256), func, CPX_ROLE_TIMER), "256 bytes");
    EXPECT_OK(cpxWorldNameFuncAs(rig.world, "tick", func, CPX_ROLE_TIMER));
    EXPECT_OK(cpxWorldNameFuncAs(rig.world, "tick", func, CPX_ROLE_TIMER));
    EXPECT_OK(cpxWorldNameFuncAs(rig.world, "tock", func, CPX_ROLE_TIMER));
    BAD(cpxWorldNameFuncAs(NULL, "tick", func, CPX_ROLE_TIMER), "FuncAs: world is NULL");
    BAD(cpxWorldNameFuncAs(rig.world, "tick", func, CPX_ROLE_SPRING + 1), "role is 5");
    BAD(cpxWorldNameFuncAs(rig.world, "tick", (cpxAnyFunc)runSteps, CPX_ROLE_TIMER), "already");
    rigFree(rig);
}

TEST(withNoArchiveEachCallReturnsWhatItWasGiven) {
    Yard yard;
    yardInit(&yard);
    cpShape *shape = shapeOf(yard.crate);
    REFUSED(!cpxArchiveIsLoading(NULL), "archive is NULL");
    REFUSED(cpxArchiveInt(NULL, "a", 4) == 4, "archive is NULL");
    REFUSED(cpxArchiveFloat(NULL, "a", 4) == 4, "archive is NULL");
    REFUSED(cpxArchiveBody(NULL, "a", yard.crate) == yard.crate, "archive is NULL");
    REFUSED(cpxArchiveShape(NULL, "a", shape) == shape, "archive is NULL");
    REFUSED(cpxArchiveConstraint(NULL, "a", yard.rod) == yard.rod, "archive is NULL");
    REFUSED(cpxArchiveConveyor(NULL, "a", yard.belt) == yard.belt, "archive is NULL");
    REFUSED(cpxArchiveTimer(NULL, "a", yard.timer).id == yard.timer.id, "archive is NULL");
    REFUSED((cpxArchiveFail(NULL, "a"), true), "archive is NULL");
    REFUSED((cpxArchiveBytes(NULL, "a", &yard, 1), true), "archive is NULL");
    REFUSED((cpxArchiveAddress(NULL, "a", &yard, 1), true), "archive is NULL");
    rigFree(yard.rig);
}

static void describeBadly(cpxArchive *archive, void *how) {
    if (*(int *)how == 0) ck_assert_int_eq(cpxArchiveInt(archive, NULL, 4), 4);
    if (*(int *)how == 1) cpxArchiveAddress(archive, "", how, 1);
    if (*(int *)how == 2) cpxArchiveBytes(archive, "a", NULL, 1);
    if (*(int *)how == 3) cpxArchiveBytes(archive, "a", how, SIZE_MAX);
}

LOOP_TEST(aBadCallFailsTheSaveOrTheLoad, 4) {
    Workshop *shop = workshopNewEmpty();
    cpxBuffer save = saveOf(shop->rig.world);
    EXPECT_OK(cpxWorldSetArchiveFunc(shop->rig.world, describeBadly, &run));
    BAD(cpxWorldSave(shop->rig.world, &save), "in cpxArchive");
    BAD(cpxWorldLoad(shop->rig.world, save.data, save.size), "in cpxArchive");
    cpxBufferFree(&save);
    workshopFree(shop);
}
