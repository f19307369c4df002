// The fingerprint and our maths, from inside another world's step.
#include "../support/later_chipmunk.h"
#include "../support/rig.h"

#include <chipmunk_ext/portable.h>

static cpBool callAll(cpArbiter *arbiter, cpSpace *space, cpDataPointer fingerprint) {
    (void)arbiter, (void)space;
    *(uint64_t *)fingerprint = cpxGetFingerprint();
#if defined(CPX_PORTABLE) && CP_USE_DOUBLES
    ck_assert(cpxIsPortable() == !isLaterChipmunk());
#else
    ck_assert(!cpxIsPortable());
#endif
    const double results[] = {cpxAsin(cpxSin(0.5)), cpxAcos(cpxCos(0.5)), cpxAtan(cpxTan(0.5)),
                              cpxLog(cpxExp(0.5)),  cpxPow(0.25, 0.5),    cpxAtan2(tan(0.5), 1)};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        ck_assert_double_eq_tol(results[i], 0.5, 1e-15);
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
