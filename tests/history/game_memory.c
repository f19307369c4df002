// Blocks of game memory: what may be in them, and what they cost.
#include "../../chipmunk_ext/src/world/world.h"
#include "../support/rig.h"

#include <chipmunk/chipmunk_structs.h>

typedef struct Entity {
    cpSpace *home;
    cpBody body;
    cpCircleShape shape;
    cpPinJoint joint;
    int health;
} Entity;

LOOP_TEST(aBlockWithAnEmbeddedObjectIsRefused, 6) {
    static const char *const nouns[] = {"a body", "a shape", "a constraint"};
    static Entity entity;
    const Rig rig = rigNew(MEBIBYTE);
    cpBody *crate = addCrate(rig, cpvzero);
    // Among many objects the block's addresses are looked up, and among few the objects'.
    for (int i = 0; i < run / 3 * 200; i++) addBall(rig, cpv(50 * i, 99), 5);
    entity = (Entity){.home = rig.space};
    if (run % 3 == 0) cpSpaceAddBody(rig.space, cpBodyInit(&entity.body, 1, 1));
    if (run % 3 == 1)
        cpSpaceAddShape(rig.space, &cpCircleShapeInit(&entity.shape, crate, 5, cpvzero)->shape);
    if (run % 3 == 2) {
        cpPinJointInit(&entity.joint, crate, cpSpaceGetStaticBody(rig.space), cpvzero, cpv(9, 0));
        cpSpaceAddConstraint(rig.space, &entity.joint.constraint);
    }
    EXPECT_REFUSAL(cpxWorldAddState(rig.world, &entity, sizeof entity), CPX_ERROR_UNSUPPORTED,
                   nouns[run % 3]);
    EXPECT_OK(cpxWorldAddState(rig.world, &entity, offsetof(Entity, body)));
    EXPECT_OK(cpxWorldAddState(rig.world, &entity.health, sizeof entity.health));
    ck_assert(cpxWorldRewindsAddress(rig.world, &entity) &&
              cpxWorldRewindsAddress(rig.world, (char *)&entity.body - 1) &&
              !cpxWorldRewindsAddress(rig.world, &entity.body) &&
              !cpxWorldRewindsAddress(rig.world, &entity.health + 1));
    runSteps(rig, 1);
    expectExactReplay(rig, 20);
    rigFree(rig);
}

TEST(aBlockWithTheSpaceIsRefused) {
    static struct {
        int score;
        cpSpace space;
    } game;
    cpxWorld *world = cpxWorldNew(cpSpaceInit(&game.space), DT);
    EXPECT_REFUSAL(cpxWorldAddState(world, &game, sizeof game), CPX_ERROR_UNSUPPORTED, "the space");
    EXPECT_OK(cpxWorldAddState(world, &game.score, sizeof game.score));
    cpxWorldFree(world);
    cpSpaceDestroy(&game.space);
}

TEST(memoryThatOnceHeldAnObjectIsAccepted) {
    static Entity entity;
    const Rig rig = rigNew(0);
    cpSpaceAddBody(rig.space, cpBodyInit(&entity.body, 1, 1));
    runSteps(rig, 1);
    cpSpaceRemoveBody(rig.space, &entity.body);
    memset(&entity, 0, sizeof entity);
    EXPECT_OK(cpxWorldAddState(rig.world, &entity, sizeof entity));
    runSteps(rig, 1);
    rigFree(rig);
}

LOOP_TEST(aLargeBlockCostsOnlyItsChanges, 2) {
    enum { SIZE = (4 << 20) + 3, STRIDE = 39989 };
    const Rig rig = rigNew(MEBIBYTE / 4);
    uint8_t *memory = malloc(SIZE);
    memset(memory, 7, SIZE);
    runSteps(rig, run ? 10 : 0);
    EXPECT_OK(cpxWorldAddState(rig.world, memory, SIZE));
    while (cpxWorldGetFrame(rig.world) < 100) {
        memory[SIZE - 1 - STRIDE * cpxWorldGetFrame(rig.world)]++;
        memory[SIZE - 1]++;
        runSteps(rig, 1);
    }
    for (int frame = 20; frame <= 100; frame += 40) {
        EXPECT_OK(cpxHistorySeek(rig.history, 1));
        EXPECT_OK(cpxHistorySeek(rig.history, frame));
        for (int i = 10; i < 100; i++)
            EXPECT(memory[SIZE - 1 - STRIDE * i] == 7 + (i < frame), "%d at frame %d", i, frame);
        ck_assert_int_eq(memory[SIZE - 1], frame + (run ? -3 : 8));
    }
    EXPECT_OK(cpxWorldRemoveState(rig.world, memory));
    free(memory);
    runSteps(rig, 5);
    EXPECT_OK(cpxHistorySeek(rig.history, 1));
    ck_assert_uint_lt(cpxHistoryGetBytes(rig.history), MEBIBYTE / 8);
    rigFree(rig);
}

LOOP_TEST(everyByteOfABlockRewindsWhereverItLies, 4) {
    enum { FRAMES = 40, LARGEST = 13000 };
    static uint8_t memory[LARGEST], seen[FRAMES][LARGEST];
    static const int sizes[] = {5, 129, 4096, LARGEST - 1};
    const Rig rig = rigNew(MEBIBYTE);
    uint64_t seed = (uint64_t)run;
    EXPECT_OK(cpxWorldAddState(rig.world, memory + 1, (size_t)sizes[run]));
    for (int frame = 0; frame < FRAMES; frame++) {
        // Ends of stretches are where a skip would go wrong.
        const int stretch = frame % 4 < 2 ? 128 : 4096;
        const int at =
            (randomBelow(&seed, LARGEST / stretch) * stretch + (stretch - 1) * (frame % 2)) %
            sizes[run];
        memset(memory + 1 + at, frame + 1, frame % 9 ? 1 : (size_t)(sizes[run] - at));
        runSteps(rig, 1);
        memcpy(seen[frame], memory, LARGEST);
    }
    for (int i = 0; i < FRAMES; i++) {
        EXPECT_OK(cpxHistorySeek(rig.history, 1 + i * 7 % FRAMES));
        EXPECT(!memcmp(memory, seen[i * 7 % FRAMES], LARGEST), "frame %d", 1 + i * 7 % FRAMES);
    }
    rigFree(rig);
}
