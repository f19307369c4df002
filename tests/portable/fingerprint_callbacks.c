// The fingerprint and our maths, from inside another world's step.
#include "../support/later_chipmunk.h"
#include "../support/rig.h"

#include <chipmunk_ext/portable.h>

static cpBool callAll(cpArbiter *arbiter, cpSpace *space, cpDataPointer fingerprint) {
    (void)arbiter, (void)space;
    *(uint64_t *)fingerprint = cpxGetFingerprint();
#if defined(CPX_PORTABLE) && CP_USE_DOUBLES
    ck_assert(cpxIsPortable() == !isLaterChipmunk());
#elif !CP_USE_DOUBLES
    ck_assert(!cpxIsPortable());
#endif
    const double results[] = {cpxAsin(cpxSin(0.5)), cpxAcos(cpxCos(0.5)), cpxAtan(cpxTan(0.5)),
                              cpxLog(cpxExp(0.5)),  cpxPow(0.25, 0.5),    cpxAtan2(tan(0.5), 1)};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        ck_assert_double_eq_tol(results[i], 0.5, 1e-15);
    const cpVect right = {1, 0}, up = {0, 1};
    const cpFloat halves[] = {cpxfacos(cpxfcos(0.5F)),
                              cpxfatan2(cpxfsin(0.5F), cpxfcos(0.5F)),
                              cpxfpow(cpxfexp(1), (cpFloat)cpxLog(0.5)),
                              cpxvtoangle(cpxvforangle(0.5F)),
                              cpxvtoangle(cpxvslerp(right, up, 1 / CP_PI)),
                              cpxvtoangle(cpxvslerpconst(right, up, 0.5F)),
                              cpxfacos(cpxTransformRotate(0.5F).a),
                              cpxfacos(cpxTransformRigid(up, 0.5F).d)};
    for (size_t i = 0; i < sizeof halves / sizeof *halves; i++)
        ck_assert_double_eq_tol(halves[i], 0.5, OR_FLOATS(1e-15, 1e-6));
    return cpTrue;
}

TEST(aFingerprintIsTheSameInAHandlerAndDisturbsNothing) {
    uint64_t fingerprint = 0, hashes[2];
    ck_assert(!cpxWorldGetSpace(NULL));
    for (int asks = 0; asks < 2; asks++) {
        const Rig rig = rigNew(MEBIBYTE);
        addFloor(rig);
        addCrate(rig, cpv(0, 20));
        cpCollisionHandler *handler = cpSpaceAddCollisionHandler(rig.space, 0, 0);
        handler->userData = &fingerprint;
        if (asks) handler->beginFunc = callAll;
        runSteps(rig, 30);
        hashes[asks] = cpxWorldGetHash(rig.world);
        rigFree(rig);
    }
    ck_assert(fingerprint != 0 && hashes[0] == hashes[1]);
    EXPECT_REFUSAL(cpxGetFingerprint(), fingerprint, "cpxWorldGetSpace");
}
