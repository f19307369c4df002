// Blocks of game memory: what may be in them, and what they cost.
#include "../../chipmunk_ext/src/world/state.h"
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
    ck_assert(cpxWorldHoldsAddress(rig.world, &entity) &&
              cpxWorldHoldsAddress(rig.world, (char *)&entity.body - 1) &&
              !cpxWorldHoldsAddress(rig.world, &entity.body) &&
              !cpxWorldHoldsAddress(rig.world, &entity.health + 1));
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
