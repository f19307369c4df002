// The format is for good. Every release must open the samples, which are never written again: a
// change to what a save holds adds another, which SAVE_SAMPLE names the path of.
#include "../../chipmunk_ext/src/format/file.h"
#include "../support/forge.h"
#include "../support/workshop.h"

#include <stdlib.h>

static const char *const samples[] = {"tests/save/samples/1-double.cpxsave",
                                      "tests/save/samples/1-float.cpxsave"};

static void countBody(cpBody *body, void *count) {
    ((int *)count)[cpBodyIsSleeping(body)]++;
}

static void countContact(cpBody *body, cpArbiter *arbiter, void *weight) {
    (void)body;
    *(double *)weight += cpArbiterTotalImpulse(arbiter).y / DT;
}

static void expectWorkshop(Workshop *shop) {
    cpxWorld *world = shop->rig.world;
    ck_assert_int_eq(cpxWorldGetFrame(world), WORKSHOP_FRAME);
    ck_assert(shop->state.heat == 36.6 && strcmp(shop->state.motto, "onwards") == 0);
    int counts[2] = {0, 0};
    cpSpaceEachBody(shop->rig.space, countBody, counts);
    ck_assert_int_eq(counts[0] + counts[1], 26);
    ck_assert(cpBodyIsSleeping(shop->state.sleeper));
    double weight = 0;
    cpBodyEachArbiter(shop->state.sleeper, countContact, &weight);
    ck_assert_double_eq_tol(weight, GRAVITY, 50);
    ck_assert_double_eq_tol(cpxConveyorGetTravel(shop->state.belt), 44, 1e-3);
    ck_assert_double_eq_tol(cpxTimerGetRemaining(world, shop->state.clock), 0.05, 1e-6);
    ck_assert(cpConstraintIsDampedSpring(shop->state.grip) && !cpBodyGetSpace(shop->state.spare));
    ck_assert_ptr_eq(cpxConveyorGetUserData(shop->state.belt), &shop->tags[1]);

    // The belt moves 20, and the crate meets its slope on the way.
    const cpFloat start = cpBodyGetPosition(shop->state.crate).x;
    const int64_t chimes = shop->state.chimes;
    runSteps(shop->rig, 20);
    ck_assert_double_eq_tol(cpBodyGetPosition(shop->state.crate).x - start, 19, 2);
    ck_assert_double_eq_tol(cpBodyGetPosition(shop->state.lift).y, 1, 1e-6);
    ck_assert(shop->state.chimes > chimes && cpBodyIsSleeping(shop->state.sleeper));
    expectExactReplay(shop->rig, 10);
    ck_assert_int_eq(shop->warnings, 0);
}

LOOP_TEST(everySampleOpensAndPlays, sizeof samples / sizeof *samples) {
    Workshop *shop = workshopNewEmpty();
    EXPECT_OK(cpxWorldLoadFile(shop->rig.world, samples[run]));
    expectWorkshop(shop);
    workshopFree(shop);
}

TEST(aSaveFromALaterReleaseLoads) {
    Workshop *shop = workshopNew(), *copy = workshopNewEmpty();
    if (getenv("SAVE_SAMPLE")) EXPECT_OK(cpxWorldSaveFile(shop->rig.world, getenv("SAVE_SAMPLE")));
    cpxBuffer save = saveOf(shop->rig.world), later = forge(save, (Forgery){.isFromLater = true});
    EXPECT_OK(cpxWorldLoad(copy->rig.world, later.data, later.size));
    expectWorldToBe(copy->rig.world, save);
    EXPECT_OK(cpxSaveCompare(later.data, later.size, later.data, later.size));
    expectWorkshop(copy);
    cpxBufferFree(&save);
    cpxBufferFree(&later);
    workshopFree(shop);
    workshopFree(copy);
}

static bool lengthenSlats(Forged *cell, void *context) {
    (void)context;
    const bool isIt = strcmp(cell->column, "segmentLength") == 0;
    if (isIt) cell->items[0] *= 2;
    return isIt;
}

/// As when floats and doubles disagree on whether three points are in line.
TEST(aBeltWhoseSegmentsNumberDifferentlyGetsNewOnes) {
    Workshop *shop = workshopNew(), *copy = workshopNewEmpty();
    cpxBuffer save = saveOf(shop->rig.world), other = forge(save, (Forgery){.edit = lengthenSlats});
    EXPECT_OK(cpxWorldLoad(copy->rig.world, other.data, other.size));
    const cpShape *part =
        cpSpacePointQueryNearest(copy->rig.space, cpv(410, 50), 1, CP_SHAPE_FILTER_ALL, NULL);
    ck_assert(part && cpShapeGetUserData(part) == &copy->tags[1]);
    const cpFloat start = cpBodyGetPosition(copy->state.crate).x;
    expectExactReplay(copy->rig, 20);
    ck_assert_double_eq_tol(cpBodyGetPosition(copy->state.crate).x - start, 19, 2);
    cpxBufferFree(&save);
    save = saveOf(copy->rig.world);
    EXPECT_OK(cpxWorldLoad(shop->rig.world, save.data, save.size));
    cpxBufferFree(&save);
    cpxBufferFree(&other);
    workshopFree(shop);
    workshopFree(copy);
}

static void expectMention(const char *page, cpxSlice name) {
    char quoted[200];
    (void)snprintf(quoted, sizeof quoted, "`%s`", cpxPhraseName(name).text);
    EXPECT(strstr(page, quoted), "docs/format.md lacks %s", quoted);
}

TEST(theSpecificationHasEveryTableAndColumn) {
    static char page[1 << 16];
    FILE *file = cpxOpenFile("docs/format.md", "rb");
    ck_assert(file && fread(page, 1, sizeof page - 1, file) && fclose(file) == 0);
    Workshop *shop = workshopNew();
    cpxBuffer save = saveOf(shop->rig.world);
    cpxSaveIndex index;
    cpxTable table;
    EXPECT_OK(cpxIndexSave(&index, (cpxSlice){save.data, save.size}, "test"));
    for (size_t i = 0; i < index.tableCount; i++) {
        cpxOpenTable(&table, &index, i);
        expectMention(page, table.name);
        for (size_t k = 0; k < table.columnCount; k++) {
            const cpxSlice name = table.headings[k].name;
            if (name.size < 8 || memcmp(name.bytes, "applied.", 8) != 0) expectMention(page, name);
        }
    }
    cpxBufferFree(&save);
    workshopFree(shop);
}
