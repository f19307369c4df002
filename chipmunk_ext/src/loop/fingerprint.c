// The fingerprint: a digest of a short game, and of the arithmetic that so short a game could miss.
#include "../base/digest.h"
#include "../base/error.h"
#include "../maths/maths.h"
#include "../physics/bodies.h"
#include "loop.h"

#include <chipmunk_ext/conveyor.h>
#include <chipmunk_ext/fingerprint.h>
#include <chipmunk_ext/world.h>

/// `make golden` renews it.
static const uint64_t PORTABLE_FINGERPRINT = 0x694710FDD2336D31U;

enum { SAMPLES = 4096, BODIES = 8, STEPS = 40 };

/// Good maths libraries disagree on about one argument in a thousand, so it takes thousands.
static uint64_t mixMaths(uint64_t hash) {
    // Volatile, or the compiler might work the results out with maths of its own.
    const volatile cpFloat stride = (cpFloat)1 / SAMPLES;
    for (int i = 0; i < SAMPLES; i++) {
        const cpFloat share = (cpFloat)i * stride, angle = (share - 0.25F) * 9.7F;
        const cpFloat results[] = {cpfsin(angle),         cpfcos(angle), cpfacos(2 * share - 1),
                                   cpfatan2(angle, 1.3F), cpfexp(angle), cpfpow(share, angle)};
        for (size_t k = 0; k < sizeof results / sizeof *results; k++)
            hash = cpxMixFloat(hash, results[k]);
    }
    return hash;
}

/// The samples take longer than the game, so a thread keeps its last. Our maths compute as the game
/// does, so another rounding mode changes its digest too. The system's may use the x87 instead.
static uint64_t mixMathsOnce(uint64_t gameHash) {
    static _Thread_local uint64_t lastGameHash, mixed;
    if (cpxUsesSystemMaths()) return mixMaths(gameHash);
    if (!mixed || gameHash != lastGameHash) mixed = mixMaths(gameHash);
    lastGameHash = gameHash;
    return mixed;
}

/// What shows only in long games: tiny numbers flushed to zero, which linking anything with
/// fast-math turns on; square roots that are rounded twice; and contact ids so narrow that they
/// collide.
static uint64_t mixRarities(uint64_t hash) {
    const volatile double least = DBL_MIN, tiny = least / 3;
    hash = cpxMixFloat(hash, tiny * 3);
    // Its root is a hair short of halfway from itself to 1.
    const volatile cpFloat square = (cpFloat)(1 - DBL_EPSILON / 2);
    hash = cpxMixFloat(hash, cpfsqrt(square));
    return cpxMix(hash, sizeof(cpHashValue));
}

/// Chipmunks after 7.0.3 have the same version number, but put a circle's contact with a rounded
/// polygon elsewhere. The step asks them only about unusual polygons, and a game may at any time.
static uint64_t mixRoundedContact(uint64_t hash) {
    cpShape *circle = cpCircleShapeNew(NULL, 3, cpv(0.3F, 4.1F));
    cpShape *box = cpBoxShapeNew(NULL, 5, 3, 0.7F);
    cpShapeUpdate(circle, cpTransformIdentity);
    cpShapeUpdate(box, cpTransformIdentity);
    hash = cpxMixVect(hash, cpShapesCollide(circle, box).points[0].pointB);
    cpShapeFree(circle);
    cpShapeFree(box);
    return hash;
}

/// Its centre of gravity is off its origin, which takes the sums that vectorisers like to fuse.
static cpBody *addCargo(cpxWorld *world, int index) {
    const cpFloat place = (cpFloat)index;
    cpBody *body = cpBodyNew(1 + place / 3, 90 + place * 7);
    cpBodySetCenterOfGravity(body, cpv(1.7F, place / 3 - 1));
    cpxSetPosition(body, cpv((cpFloat)(index % 4) * 19 + 21.3F, index < 4 ? 15.1F : 34.3F));
    cpxSetAngle(body, place * 0.83F);
    cpBodySetAngularVelocity(body, place - 3.3F);
    if (!cpxWorldAddBody(world, body)) {
        cpBodyFree(body);
        return NULL;
    }
    cpShape *shape = index % 3 == 0   ? cpCircleShapeNew(body, 9.3F, cpv(0.7F, 0.1F))
                     : index % 3 == 1 ? cpBoxShapeNew(body, 17.1F, 15.3F, 0.3F)
                                      : cpSegmentShapeNew(body, cpv(-5, 1), cpv(5, 0), 5.9F);
    cpShapeSetFriction(shape, 0.7F);
    cpShapeSetElasticity(shape, 0.3F);
    if (cpxWorldAddShape(world, shape)) return body;
    cpShapeFree(shape);
    return NULL;
}

static bool addJoint(cpxWorld *world, cpConstraint *joint) {
    if (cpxWorldAddConstraint(world, joint)) return true;
    cpConstraintFree(joint);
    return false;
}

static bool addJoints(cpxWorld *world, cpBody *const *b) {
    const cpVect here = cpv(1.1F, 2.3F), there = cpv(-2.9F, 0.7F);
    return addJoint(world, cpDampedSpringNew(b[0], b[5], here, there, 20, 31, 0.7F)) &&
           addJoint(world, cpDampedRotarySpringNew(b[1], b[2], 0.3F, 900, 41)) &&
           addJoint(world, cpPinJointNew(b[3], b[6], here, there)) &&
           addJoint(world, cpPivotJointNew(b[6], b[7], cpv(69, 35)));
}

static bool addBelt(cpxWorld *world) {
    const cpVect path[] = {{-10, 3}, {61, -1}, {130, 17}};
    cpxConveyor *belt = cpxConveyorNewPath(world, 3, path, 5);
    return belt && cpxConveyorSetSpeed(belt, 53) == CPX_OK &&
           cpxConveyorSetCleats(belt, 5, 7, 2) == CPX_OK;
}

/// Far from the rest: cargo that is held up in a floor's bend by a shelf, at which a body
/// is thrown so fast that it would pass through.
static bool addFloorAndShot(cpxWorld *world, cpBody **cargo, cpBody **shot) {
    const cpVect path[] = {{1000, 0}, {1100, 3}, {1104, 90}};
    cpxConveyor *belt = cpxConveyorNewFloor(world, 3, path, 40, 2900);
    if (!belt || cpxConveyorSetSpeed(belt, 170) != CPX_OK) return false;
    cpBody *ground = cpSpaceGetStaticBody(cpxWorldGetSpace(world));
    cpShape *shelf = cpSegmentShapeNew(ground, cpv(1070, 21), cpv(1400, 23), 0.7F);
    if (!cpxWorldAddShape(world, shelf)) {
        cpShapeFree(shelf);
        return false;
    }
    *cargo = addCargo(world, 1);
    *shot = addCargo(world, 2);
    if (!*cargo || !*shot) return false;
    cpxSetPosition(*cargo, cpv(1060, 1));
    cpxSetPosition(*shot, cpv(1250, 170));
    cpBodySetVelocity(*shot, cpv(310, -5900));
    return true;
}

static void mixImpulse(cpBody *body, cpArbiter *arbiter, void *hash) {
    (void)body;
    *(uint64_t *)hash = cpxMixVect(*(uint64_t *)hash, cpArbiterTotalImpulse(arbiter));
}

/// The step does most of its sums itself, and Chipmunk may have been compiled otherwise. So where
/// it has our maths, it too is made to work out where the body is.
static void mixBody(cpBody *body, uint64_t *hash) {
    *hash = cpxMixVect(*hash, cpBodyGetPosition(body));
#ifdef CPX_PORTABLE
    cpBodySetAngle(body, cpBodyGetAngle(body));
#else
    cpxSetAngle(body, cpBodyGetAngle(body));
#endif
    *hash = cpxMixVect(*hash, cpBodyGetPosition(body));
    cpBodyEachArbiter(body, mixImpulse, hash);
}

static bool mixGame(cpxWorld *world, uint64_t *hash) {
    cpBody *bodies[BODIES + 2];
    for (int i = 0; i < BODIES; i++) {
        bodies[i] = addCargo(world, i);
        if (!bodies[i]) return false;
    }
    if (!addJoints(world, bodies) || !addBelt(world)) return false;
    const int count = world->playsRelease1 ? BODIES : BODIES + 2;
    if (count > BODIES && !addFloorAndShot(world, &bodies[BODIES], &bodies[BODIES + 1]))
        return false;
    for (int step = 0; step < STEPS; step++) {
        if (cpxWorldStep(world) != CPX_OK) return false;
        for (int i = 0; i < count; i++) mixBody(bodies[i], hash);
    }
    return true;
}

static uint64_t playAndDigest(bool asRelease1, const char *caller) {
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -900));
    cpSpaceSetDamping(space, 0.9F);
    cpxWorld *world = cpxWorldNew(space, 1.0 / 60);
    if (world) world->playsRelease1 = asRelease1;
    uint64_t hash = 0;
    const bool played = world && mixGame(world, &hash);
    cpxWorldFree(world);
    cpSpaceFree(space);
    if (!played) {
        cpxMessage cause;
        cpxSaveMessage(&cause);
        cpxFail(CPX_ERROR_STATE, caller, "%s", cause.text);
        return 0;
    }
    hash = mixRoundedContact(mixRarities(mixMathsOnce(hash)));
    return hash ? hash : 1;
}

uint64_t cpxTakeFingerprint(bool asRelease1, const char *caller) {
    const bool usedSystemMaths = cpxUseSystemMaths(asRelease1);
    const uint64_t fingerprint = playAndDigest(asRelease1, caller);
    cpxUseSystemMaths(usedSystemMaths);
    return fingerprint;
}

uint64_t cpxGetFingerprint(void) {
    return cpxTakeFingerprint(false, __func__);
}

cpBool cpxIsPortable(void) {
    return cpxTakeFingerprint(false, __func__) == PORTABLE_FINGERPRINT;
}
