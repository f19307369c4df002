// cpBodyEachArbiter gives the same order after a seek, whatever has slept, woken or been removed.
#include "../support/rig.h"

enum { BODIES = 40, FRAMES = 240 };

typedef struct Listing {
    cpxWorld *world;
    uint64_t hash;
} Listing;

static void listContact(cpBody *body, cpArbiter *arbiter, void *data) {
    (void)body;
    Listing *listing = data;
    CP_ARBITER_GET_SHAPES(arbiter, own, other);
    const cpxObject partner = {.kind = CPX_OBJECT_SHAPE, .shape = other};
    listing->hash = listing->hash * 1000003 + cpxWorldGetObjectId(listing->world, partner);
}

static void listContacts(cpBody *body, void *listing) {
    cpBodyEachArbiter(body, listContact, listing);
}

static uint64_t orderOf(Rig rig) {
    Listing listing = {rig.world, 0};
    cpSpaceEachBody(rig.space, listContacts, &listing);
    listContacts(cpSpaceGetStaticBody(rig.space), &listing);
    return listing.hash;
}

static void disturb(cpxWorld *world, void *data) {
    cpBody *const *bodies = data;
    uint64_t seed = (uint64_t)cpxWorldGetFrame(world);
    if (seed % 13) return;
    cpBody *body = bodies[randomBelow(&seed, BODIES)];
    if (!cpBodyGetSpace(body)) return;
    if (randomBelow(&seed, 3)) {
        cpBodyActivate(body);
    } else {
        EXPECT_OK(cpxWorldRemoveBody(world, body));
    }
}

// Woken before the solver, and after it, when the contacts that wake miss a step.
LOOP_TEST(contactsAreListedInTheSameOrderAfterASeek, 6) {
    const Rig rig = rigNew(16 * MEBIBYTE);
    cpSpaceSetSleepTimeThreshold(rig.space, 0.1);
    addFloor(rig);
    cpBody *bodies[BODIES];
    uint64_t seed = (uint64_t)run, orders[FRAMES + 1];
    for (int i = 0; i < BODIES; i++) {
        const int stack = i % 8, level = i / 8;
        bodies[i] = addCrate(rig, cpv(70 * stack + randomBetween(&seed, -9, 9), 15 + 31 * level));
    }
    EXPECT_OK(
        (run % 2 ? cpxWorldSetPreStepFunc : cpxWorldSetPostStepFunc)(rig.world, disturb, bodies));
    for (int frame = 1; frame <= FRAMES; frame++) {
        runSteps(rig, 1);
        orders[frame] = orderOf(rig);
    }
    for (int frame = FRAMES - 1; frame > 0; frame--) {
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        EXPECT(orderOf(rig) == orders[frame], "in frame %d", frame);
        runSteps(rig, 1);
        EXPECT(orderOf(rig) == orders[frame + 1], "after frame %d", frame);
    }
    rigFree(rig);
}
