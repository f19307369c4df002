// Saves that are cut, damaged, impossible or made at random. SAVE_FUZZ_RUNS asks for more of the
// last, and SAVE_FUZZ_FIRST chooses their seeds.
#include "../support/forge.h"
#include "../support/workshop.h"

static void expectRefusal(Workshop *shop, cpxBuffer save, const char *words) {
    EXPECT_REFUSAL(cpxWorldLoad(shop->rig.world, save.data, save.size), CPX_ERROR_FORMAT, words);
}

TEST(everyCutAndEveryDamagedByteIsRefused) {
    Workshop *shop = workshopNew();
    cpxBuffer save = saveOf(shop->rig.world);
    uint8_t *bytes = save.data;
    expectRefusal(shop, (cpxBuffer){bytes, 0}, "empty");
    for (size_t size = 1; size < save.size; size++)
        expectRefusal(shop, (cpxBuffer){bytes, size}, "cut short");
    for (size_t at = 0; at < save.size; at++) {
        bytes[at] ^= (uint8_t)(1 << at % 8);
        expectRefusal(shop, save, at > 8 && at < 12 ? "newer" : "damaged");
        bytes[at] ^= (uint8_t)(1 << at % 8);
    }
    expectRefusal(shop, (cpxBuffer){"GIF89a and so on", 16}, "not a save");
    expectRefusal(shop, (cpxBuffer){"\211CPXRPL\n\1\0\0\0", 12}, "this is a replay");
    expectWorldToBe(shop->rig.world, save);
    cpxBufferFree(&save);
    workshopFree(shop);
}

static const Lie lies[] = {
    {"world", "frame", 0, 0, 1e15, "its frame is 1e+15"},
    {"world", "physicsStep", 0, 0, 0, "physicsStep is 0"},
    {"space", "iterations", 0, 0, 2e9, "iterations"},
    {"space", "iterations", 0, 0, 0, "iterations"},
    {"space", "gravity", 0, 1, INFINITY, "gravity"},
    {"space", "damping", 0, 0, -1, "damping"},
    {"space", "staticBody", 0, 0, 992, "static body is missing"},
    {"space", "movingBodiesAdded", 0, 0, 2, "has not been given yet"},
    {"space", "userData", 0, 1, 99, "address 99, which is missing"},
    {"body", "velocity", 12, 0, NAN, "its velocity is NaN"},
    {"body", "mass", 2, 0, 0, "must be positive"},
    {"body", "mass", 0, 0, 1, "it is static, but"},
    {"body", "moment", EVERY, 0, INFINITY, "cannot solve"},
    {"body", "rotation", 3, 0, 0, "unit vector"},
    {"body", "id", 2, 0, 12, "used twice"},
    {"body", "id", 15, 0, 9994, "another kind"},
    {"body", "sleepsWith", 2, 0, 12, "does not follow"},
    {"body", "sleepsWith", 0, 0, 12, "not a dynamic body"},
    {"body", "constraints", 0, COUNT, 0, "not in its bodies' lists"},
    {"body", "constraints", 0, 0, 33, "not its own"},
    {"body", "type", 0, 0, 7, "malformed"},
    {"shape", "body", 0, 0, 9991, "its body is missing"},
    {"shape", "body", 1, 0, 12, "same part"},
    {"shape", "radius", 0, 0, -1, "radius"},
    {"shape", "points", 0, COUNT, 3, "with 1.5 points"},
    {"shape", "points", 9, 0, -30, "concave"},
    {"shape", "normals", 9, 0, 0.5, "normals are not"},
    {"shape", "group", EVERY, 0, CPX_REFERENCE_OBJECT, "object 0, which is missing"},
    {"shape", "group", 0, 0, 9, "may be newer than this library"},
    {"constraint", "bodyB", 0, 0, 12, "both are the same"},
    {"constraint", "anchorB", 2, 0, 1e20, "cannot solve"},
    {"contact", "shapeB", 0, 0, 9994, "missing from the space"},
    {"contact", "impulses", 0, COUNT, 6, "same 0, 1 or 2 points"},
    {"contact", "state", EVERY, 0, 3, "does not touch"},
    {"timer", "seconds", 0, 0, 0, "too often"},
    {"timer", "origin", 0, 0, -1e15, "overdue"},
    {"timer", "since", 1, 0, 1e17, "after the present"},
    {"timer", "function", 0, COUNT, 0, "no function"},
    {"timers", "made", 0, 0, 1, "has not been given yet"},
    {"conveyor", "segmentLength", 0, 0, 0.1, "lists too few"},
    {"conveyor", "cleats", 0, 0, 4000, "lists too few"},
    {"conveyor", "points", 0, 2, 400, "coincide"},
    {"conveyor", "shapes", 0, 0, 9994, "same part"},
    {"value", "integer", 4, 0, 9991, "a body that is missing"},
};

TEST(impossibleContentsAreRefusedByName) {
    Workshop *shop = workshopNew();
    cpxBuffer save = saveOf(shop->rig.world);
    runSteps(shop->rig, 3);
    cpxBuffer present = saveOf(shop->rig.world);
    for (size_t i = 0; i < sizeof lies / sizeof *lies; i++) {
        Lie lie = lies[i];
        cpxBuffer forged = forge(save, (Forgery){tellLie, &lie, false, NULL});
        const cpxStatus status = cpxWorldLoad(shop->rig.world, forged.data, forged.size);
        EXPECT(status == CPX_ERROR_FORMAT && strstr(cpxGetError(), lie.words),
               "a false %s of a %s gave status %d and \"%s\"", lie.column, lie.table, status,
               cpxGetError());
        expectWorldToBe(shop->rig.world, present);
        ck_assert(cpxSaveCompare(save.data, save.size, forged.data, forged.size) != CPX_OK);
        cpxBufferFree(&forged);
    }
    static const char *const needed[] = {"world", "space", "body", "shape", "constraint", "timers"};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) {
        cpxBuffer forged = forge(save, (Forgery){.without = needed[i]});
        expectRefusal(shop, forged, "impossible");
        cpxBufferFree(&forged);
    }
    expectExactReplay(shop->rig, 10);
    cpxBufferFree(&save);
    cpxBufferFree(&present);
    workshopFree(shop);
}

TEST(aCountBeyondTheFileIsRefusedAtOnce) {
    static const char table[] = "\211CPXSAV\n\1\0\0\0"
                                "TABL\23\0\0\0\5world\1\0\5frame\0\377\377\377\177checksum"
                                "DONE\0\0\0\0checksum";
    char bytes[sizeof table];
    const cpxBuffer save = {memcpy(bytes, table, sizeof table), sizeof table - 1};
    mendChecksums(save);
    Workshop *shop = workshopNewEmpty();
    expectRefusal(shop, save, "a count beyond its size");
    workshopFree(shop);
}

/// No check of a file can tell that this will.
TEST(aWorldThatBlowsUpAfterItsLoadAbortsNothing) {
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *lift = cpxWorldAddBody(rig.world, cpBodyNewKinematic()),
           *bob = addBall(rig, cpv(0, 50), 5);
    cpShapeSetMass(shapeOf(bob), 1);
    ck_assert(cpxWorldAddConstraint(rig.world,
                                    cpDampedSpringNew(lift, bob, cpvzero, cpvzero, 1, 1e20F, 0)));
    const uint64_t bobId =
        cpxWorldGetObjectId(rig.world, (cpxObject){CPX_OBJECT_BODY, .body = bob});
    cpxBuffer save = saveOf(rig.world);
    EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
    bob = cpxWorldFindObject(rig.world, bobId).body;
    lift = cpxWorldFindObject(rig.world, bobId - 10).body;
    for (int i = 0; i < 60; i++) {
        EXPECT_OK(cpxWorldMoveBody(rig.world, lift, (cpxPose){{(cpFloat)i, 0}, 0}));
        runSteps(rig, 1);
    }
    const cpVect flung = cpBodyGetPosition(bob);
    ck_assert(cpveql(cpBodyGetVelocity(bob), cpvzero) && isfinite(flung.x + flung.y));
    ck_assert_double_eq_tol(cpBodyGetPosition(lift).x, 59, 1.5);
    cpxBufferFree(&save);
    rigFree(rig);
}

static void expectWorlds(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *released) {
    (void)world;
    ck_assert(!object.isGameOwned);
    *(int *)released += event == CPX_OBJECT_RELEASED;
}

// In a body, this zero's sign says that it is in the game's own memory.
TEST(aFileCannotKeepItsBodiesFromBeingFreed) {
    Workshop *shop = workshopNew(), *other = workshopNewEmpty();
    cpxBuffer save = saveOf(shop->rig.world);
    Lie lie = {"body", "biasVelocity", EVERY, 1, -0.0, NULL};
    cpxBuffer forged = forge(save, (Forgery){tellLie, &lie, false, NULL});
    EXPECT_OK(cpxWorldLoad(other->rig.world, forged.data, forged.size));
    int released = 0;
    EXPECT_OK(cpxWorldSetObjectFunc(other->rig.world, expectWorlds, &released));
    workshopFree(other);
    ck_assert_int_gt(released, 0);
    workshopFree(shop);
    cpxBufferFree(&save);
    cpxBufferFree(&forged);
}

static cpxBuffer mutate(cpxBuffer save, uint64_t seed) {
    Mutator mutator = {.random = seed, .odds = 150 << seed % 4};
    if (seed % 5) return forge(save, (Forgery){mutateCell, &mutator, false, NULL});
    const cpxBuffer copy = {memcpy(cpxAllocate(save.size, 1), save.data, save.size), save.size};
    for (int left = randomBelow(&mutator.random, 3); left >= 0; left--)
        ((uint8_t *)copy.data)[randomBelow(&mutator.random, (int)copy.size)] =
            (uint8_t)nextRandom(&mutator.random);
    mendChecksums(copy);
    return copy;
}

/// What loads must step, take setters, rewind, save if it is still sane, and be freed.
static void exercise(Workshop *shop) {
    for (int i = 0; i < 25; i++) {
        cpxWorldStep(shop->rig.world);
        cpSpaceEachBody(shop->rig.space, nudgeBody, NULL);
    }
    const cpxFrame first = cpxHistoryGetFirstExactFrame(shop->rig.history);
    if (first >= 0) EXPECT_OK(cpxHistorySeek(shop->rig.history, first));
    cpxWorldStep(shop->rig.world);
    cpxBuffer again = {NULL, 0};
    if (cpxWorldSave(shop->rig.world, &again) == CPX_OK)
        EXPECT_OK(cpxWorldLoad(shop->rig.world, again.data, again.size));
    cpxBufferFree(&again);
}

TEST(whateverLoadsCanBePlayed) {
    Workshop *shop = workshopNew();
    cpxBuffer save = saveOf(shop->rig.world);
    workshopFree(shop);
    const uint64_t first = fuzzSetting("SAVE_FUZZ_FIRST", 0),
                   runs = fuzzSetting("SAVE_FUZZ_RUNS", OR_SOAK(300, 1000));
    uint64_t loaded = 0;
    for (uint64_t seed = first; seed < first + runs; seed++) {
        // So that the runner says which seed it was, if this one aborts.
        _mark_point("seed", (int)seed);
        shop = workshopNewEmpty();
        cpxBuffer forged = mutate(save, seed);
        const uint64_t before = cpxWorldGetHash(shop->rig.world);
        cpxSaveCompare(save.data, save.size, forged.data, forged.size);
        if (cpxWorldLoad(shop->rig.world, forged.data, forged.size) == CPX_OK) {
            loaded++;
            exercise(shop);
            if (seed % 2) EXPECT_OK(cpxWorldLoad(shop->rig.world, save.data, save.size));
        } else {
            EXPECT(cpxWorldGetHash(shop->rig.world) == before, "seed %d changed it", (int)seed);
        }
        cpxBufferFree(&forged);
        workshopFree(shop);
    }
    EXPECT(runs < 100 || (loaded > runs / 10 && loaded < runs), "%d loaded", (int)loaded);
    cpxBufferFree(&save);
}
