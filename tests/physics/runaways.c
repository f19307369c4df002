// Worlds that pass every check of a save and then blow up. Debian's Chipmunk has assertions, so its
// setters abort on a body that has.
#include "../support/forge.h"
#include "../support/workshop.h"

static void countWarning(cpxWorld *world, const char *message, void *count) {
    (void)world;
    EXPECT(strstr(message, "blew up"), "%s", message);
    ++*(int *)count;
}

static void accelerate(cpBody *body, cpVect gravity, cpFloat damping, cpFloat dt) {
    cpBodyUpdateVelocity(body, gravity, damping, dt);
}

static Rig newGame(int *warnings) {
    const Rig rig = rigNew(MEBIBYTE);
    EXPECT_OK(
        cpxWorldNameFuncAs(rig.world, "accelerate", (cpxAnyFunc)accelerate, CPX_ROLE_VELOCITY));
    EXPECT_OK(cpxWorldSetWarningFunc(rig.world, countWarning, warnings));
    return rig;
}

enum { STIFF, NEGATIVE_DAMPING, ENDLESS_MOTOR, NO_RATIO, BOUNCY, STICKY, IDLE_GEAR, CAUSES };

/// A joint with no dynamic body would blow up in stock Chipmunk, but a world passes over it.
static int blowUps(int cause) {
    return cause != IDLE_GEAR;
}

/// Returns a ball on a floor.
static cpBody *addCause(Rig rig, int cause) {
    cpBody *ground = cpSpaceGetStaticBody(rig.space), *bob = addBall(rig, cpv(0, 5), 5);
    cpShape *floor = addFloor(rig);
    cpBodySetVelocityUpdateFunc(bob, accelerate);
    cpConstraint *joint = NULL;
    if (cause == STIFF) joint = cpDampedSpringNew(ground, bob, cpvzero, cpvzero, 9, 1e9F, 0);
    // To blow up, that one has to swing through the floor.
    if (cause == STIFF) EXPECT_OK(cpxWorldSetContinuous(rig.world, cpFalse));
    if (cause == NEGATIVE_DAMPING)
        joint = cpDampedSpringNew(ground, bob, cpvzero, cpvzero, 9, 1, -1e9F);
    if (cause == ENDLESS_MOTOR) joint = cpSimpleMotorNew(ground, bob, INFINITY);
    if (cause == NO_RATIO) joint = cpGearJointNew(ground, bob, 0, 0);
    if (cause == IDLE_GEAR) {
        cpBody *lift = cpxWorldAddBody(rig.world, cpBodyNewKinematic());
        joint = cpGearJointNew(ground, lift, 1, 1);
    }
    if (joint) ck_assert(cpxWorldAddConstraint(rig.world, joint));
    cpShapeSetElasticity(floor, cause == BOUNCY ? 1e18F : 0);
    cpShapeSetElasticity(shapeOf(bob), cause == BOUNCY ? 1e18F : 0);
    if (cause == STICKY) cpShapeSetFriction(floor, INFINITY);
    if (cause == STICKY) cpShapeSetFriction(shapeOf(bob), 0);
    cpBodySetPosition(bob, cpv(0, 4.9F));
    cpBodySetVelocity(bob, cpv(0, -10));
    return bob;
}

/// Steps as a game does that sets something of each body's in every frame.
static void play(Rig rig, int steps) {
    for (int i = 0; i < steps; i++) {
        runSteps(rig, 1);
        cpSpaceEachBody(rig.space, nudgeBody, NULL);
        nudgeBody(cpSpaceGetStaticBody(rig.space), NULL);
    }
}

static void mendFriction(cpShape *shape, void *unused) {
    (void)unused;
    cpShapeSetFriction(shape, 1);
}

LOOP_TEST(aBodyThatBlowsUpIsStoppedAlikeInTheSavedRunAndTheLoaded, CAUSES) {
    int warnings[2] = {0, 0};
    const Rig saved = newGame(&warnings[0]), loaded = newGame(&warnings[1]);
    addCause(saved, run);
    cpBody *bystander = addCrate(saved, cpv(-9000, 0));
    cpxBuffer save = saveOf(saved.world);
    EXPECT_OK(cpxWorldLoad(loaded.world, save.data, save.size));
    for (int i = 0; i < 200; i++) {
        play(saved, 1);
        play(loaded, 1);
        EXPECT(cpxWorldGetHash(saved.world) == cpxWorldGetHash(loaded.world), "frame %d", i + 1);
    }
    ck_assert(warnings[0] == blowUps(run) && warnings[1] == blowUps(run));
    ck_assert(cpvnear(cpBodyGetVelocity(bystander), cpv(0, -GRAVITY * 200 * DT), 1));
    // Once friction is a number again, no NaN is left in a joint or a contact to fail a save.
    for (int i = 0; i < 2; i++) {
        cpSpaceEachShape((i ? loaded : saved).space, mendFriction, NULL);
        play(i ? loaded : saved, 1);
    }
    cpxBuffer later = saveOf(saved.world);
    expectWorldToBe(loaded.world, later);
    cpxBufferFree(&later);

    EXPECT_OK(cpxWorldLoad(loaded.world, save.data, save.size));
    expectExactReplay(loaded, 60);
    ck_assert_int_eq(warnings[1], 2 * blowUps(run));
    cpxBufferFree(&save);
    rigFree(saved);
    rigFree(loaded);
}

static void expectNoImpulse(cpBody *body, cpArbiter *arbiter, void *count) {
    ck_assert(cpveql(cpBodyGetVelocity(body), cpvzero));
    ck_assert(cpveql(cpArbiterTotalImpulse(arbiter), cpvzero));
    ++*(int *)count;
}

TEST(aStoppedBodysContactsDoNotKickItAgain) {
    int warnings = 0, contacts = 0;
    const Rig rig = newGame(&warnings);
    cpBody *bob = addCause(rig, BOUNCY);
    play(rig, 1);
    cpBodyEachArbiter(bob, expectNoImpulse, &contacts);
    ck_assert(contacts == 1 && warnings == 1);
    rigFree(rig);
}

static void nudgeBoth(cpArbiter *arbiter, cpSpace *space, cpDataPointer data) {
    (void)space, (void)data;
    CP_ARBITER_GET_BODIES(arbiter, a, b);
    nudgeBody(a, NULL);
    nudgeBody(b, NULL);
}

/// A peer that saves for a late joiner must not part from one that does not.
LOOP_TEST(savingMakesNoDifferenceAndPostSolveCallbacksAreSafe, CAUSES) {
    int warnings[2] = {0, 0};
    const Rig rigs[2] = {newGame(&warnings[0]), newGame(&warnings[1])};
    for (int i = 0; i < 2; i++) {
        addCause(rigs[i], run);
        cpSpaceAddDefaultCollisionHandler(rigs[i].space)->postSolveFunc = nudgeBoth;
    }
    cpxBuffer save = saveOf(rigs[0].world);
    for (int i = 0; i < 2; i++) play(rigs[i], 200);
    ck_assert_uint_eq(cpxWorldGetHash(rigs[0].world), cpxWorldGetHash(rigs[1].world));
    ck_assert(warnings[0] == blowUps(run) && warnings[1] == blowUps(run));
    cpxBufferFree(&save);
    for (int i = 0; i < 2; i++) rigFree(rigs[i]);
}

LOOP_TEST(aBodyFliesOnUpToItsLimit, 4) {
    const bool isHeld = run & 1, isOver = run & 2;
    const cpFloat speed =
        (cpFloat)((isHeld ? 1e15 : OR_FLOATS(1e100, 1e32)) * (isOver ? 1.1 : 0.9));
    int warnings = 0;
    const Rig rig = newGame(&warnings);
    cpBody *comet = addBall(rig, cpvzero, 5), *ground = cpSpaceGetStaticBody(rig.space);
    if (isHeld) ck_assert(cpxWorldAddConstraint(rig.world, cpSimpleMotorNew(ground, comet, 0)));
    cpBodySetVelocity(comet, cpv(speed, 0));
    play(rig, 10);
    ck_assert(cpBodyGetVelocity(comet).x == (isOver ? 0 : speed) && warnings == isOver);
    rigFree(rig);
}

/// Chipmunk finds a groove's arm from its normal and the bodies' positions. Far from the origin a
/// wrong normal gives one so long that the joint is unsolvable, and Chipmunk aborts.
TEST(aGrooveWhoseNormalWouldMakeItUnsolvableIsRefused) {
    const Rig rig = rigNew(0);
    const cpVect far = {OR_FLOATS(1e11, 1e5), OR_FLOATS(1e11, 1e5)};
    cpBody *rail = addBall(rig, far, 1), *slider = addBall(rig, cpvadd(far, cpv(0, 3)), 1);
    ck_assert(cpxWorldAddConstraint(
        rig.world, cpGrooveJointNew(rail, slider, cpv(-99, 0), cpv(99, 0), cpvzero)));
    cpxBuffer save = saveOf(rig.world);
    EXPECT_OK(cpxWorldLoad(rig.world, save.data, save.size));
    play(rig, 5);
    Lie lie = {"constraint", "grooveNormal", 0, 1, 0.5, "cannot solve"};
    cpxBuffer forged = forge(save, (Forgery){.edit = tellLie, .context = &lie});
    const cpxStatus status = cpxWorldLoad(rig.world, forged.data, forged.size);
    play(rig, 5);
    EXPECT_REFUSAL(status, CPX_ERROR_FORMAT, lie.words);
    cpxBufferFree(&forged);
    cpxBufferFree(&save);
    rigFree(rig);
}
