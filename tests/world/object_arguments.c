// Seals and ids, given what they cannot use.
#include "../support/rig.h"

TEST(onlyAStaticBodyOfThisWorldIsSealed) {
    const Rig rig = rigNew(0), other = rigNew(0);
    cpBody *level = cpSpaceGetStaticBody(rig.space);
    EXPECT_REFUSAL(cpxWorldSealBody(NULL, level), CPX_ERROR_ARGUMENT, "world");
    EXPECT_REFUSAL(cpxWorldSealBody(rig.world, NULL), CPX_ERROR_ARGUMENT, "body");
    EXPECT_REFUSAL(cpxWorldSealBody(rig.world, addCrate(rig, cpvzero)), CPX_ERROR_ARGUMENT,
                   "static");
    EXPECT_REFUSAL(cpxWorldSealBody(other.world, level), CPX_ERROR_ARGUMENT, "another");
    rigFree(rig);
    rigFree(other);
}

TEST(whatIsNotThereHasNoIdAndIsNotFound) {
    const Rig rig = rigNew(0), other = rigNew(0);
    const cpxObject crate = {.kind = CPX_OBJECT_BODY, .body = addCrate(rig, cpvzero)};
    ck_assert(cpxWorldGetObjectId(other.world, crate) == 0);
    EXPECT_REFUSAL(cpxWorldGetObjectId(NULL, crate), 0, "world");
    EXPECT_REFUSAL(cpxWorldFindObject(NULL, 1).kind, CPX_OBJECT_NONE, "world");
    for (int kind = CPX_OBJECT_NONE; kind <= CPX_OBJECT_TIMER + 1; kind++)
        ck_assert(cpxWorldGetObjectId(rig.world, (cpxObject){.kind = (cpxObjectKind)kind}) == 0);
    ck_assert(cpxWorldFindObject(rig.world, 0).kind == CPX_OBJECT_NONE);
    for (uint64_t i = 0; i < 20; i++)
        ck_assert(cpxWorldFindObject(rig.world, UINT64_MAX - i).kind == CPX_OBJECT_NONE);
    rigFree(rig);
    rigFree(other);
}
