// Our maths at the edges of its range, and a fingerprint in odd conditions.
#include "../support/allocator.h"
#include "../support/test.h"

#include <chipmunk_ext/portable.h>
#include <fenv.h>
#include <pthread.h>

static bool isSame(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

#define EXPECT_SAME(call, expected) \
    EXPECT(isSame(call, expected), "%s is %g, not %g", #call, call, (double)(expected))

LOOP_TEST(zerosKeepTheirSign, 2) {
    const double zero = run ? -0.0 : 0.0;
    double (*const odd[])(double) = {cpxSin, cpxTan, cpxAsin, cpxAtan};
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++) EXPECT_SAME(odd[i](zero), zero);
    EXPECT_SAME(cpxAtan2(zero, 0), zero);
    EXPECT_SAME(cpxAtan2(zero, -0.0), copysign(0x1.921fb54442d18p+1, zero));
    EXPECT_SAME(cpxPow(zero, 3), zero);
    EXPECT_SAME(cpxPow(zero, -3), copysign(HUGE_VAL, zero));
    EXPECT_SAME(cpxLog(zero), -HUGE_VAL);
    EXPECT_SAME(cpxCos(zero), 1);
    EXPECT_SAME(cpxExp(zero), 1);
}

TEST(whatHasNoValueIsNan) {
    double (*const all[])(double) = {cpxSin,  cpxCos, cpxTan,  cpxAsin,
                                     cpxAcos, cpxLog, cpxAtan, cpxExp};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        EXPECT_SAME(all[i](NAN), NAN);
        if (all[i] != cpxAtan && all[i] != cpxExp) EXPECT_SAME(all[i](-HUGE_VAL), NAN);
    }
    EXPECT_SAME(cpxAcos(1 + DBL_EPSILON), NAN);
    EXPECT_SAME(cpxPow(-8, 1.0 / 3), NAN);
    EXPECT_SAME(cpxAtan2(NAN, HUGE_VAL), NAN);
    EXPECT_SAME(cpxPow(NAN, 0), 1);
    EXPECT_SAME(cpxPow(1, NAN), 1);
}

// Where the x87 works to more bits, the steps that count on a double's rounding lose a little.
#if FLT_EVAL_METHOD != 2
TEST(wholePowersAreExact) {
    for (int base = -12; base <= 12; base++) {
        double power = 1;
        for (int exponent = 0; exponent <= 14; exponent++) {
            EXPECT_SAME(cpxPow(base, exponent), power);
            power *= base;
        }
    }
    EXPECT_SAME(cpxPow(2, -1074), 0x1p-1074);
    EXPECT_SAME(cpxPow(2, 1023), 0x1p1023);
    EXPECT_SAME(cpxPow(2, 1024), HUGE_VAL);
}

TEST(aSquareRootIsRoundedOnce) {
    const volatile double nearlyOne = 1 - DBL_EPSILON / 2, negative = -1;
    EXPECT_SAME(cpxSqrt(nearlyOne), nearlyOne);
    EXPECT_SAME(cpxSqrt(negative), NAN);
    EXPECT_SAME(cpxSqrt(-0.0), -0.0);
    EXPECT_SAME(cpxSqrt(HUGE_VAL), HUGE_VAL);
}
#endif

TEST(chipmunksInlineFunctionsGetOurMathsToTheBit) {
    const cpFloat odd[] = {(cpFloat)NAN, (cpFloat)INFINITY, -0.0F, 1e30F};
    for (int i = 0; i < 4000; i++) {
        const cpFloat x = i < 4 ? odd[i] : (cpFloat)(i - 2000) / 97;
        const cpFloat sine = (cpFloat)cpxSin(x), cosine = (cpFloat)cpxCos(x);
        EXPECT_SAME(cpfsin(x), sine);
        EXPECT_SAME(cpfcos(x), cosine);
        EXPECT_SAME(cpvforangle(x).x, cosine);
        EXPECT_SAME(cpvforangle(x).y, sine);
        EXPECT_SAME(cpTransformRotate(x).b, sine);
        EXPECT_SAME(cpTransformRigid(cpvzero, x).a, cosine);
        EXPECT_SAME(cpfacos(sine), (cpFloat)cpxAcos(sine));
        EXPECT_SAME(cpfatan2(x, 3), (cpFloat)cpxAtan2(x, 3));
        EXPECT_SAME(cpvtoangle(cpv(3, x)), (cpFloat)cpxAtan2(x, 3));
        EXPECT_SAME(cpfexp(x), (cpFloat)cpxExp(x));
        EXPECT_SAME(cpfpow(3, x), (cpFloat)cpxPow(3, x));
    }
}

TEST(theRedirectedMathsPassOnNan) {
    const cpFloat none = (cpFloat)NAN;
    const cpVect right = {1, 0}, nowhere = {none, none};
    const cpFloat results[] = {cpxfsin(none),
                               cpxfcos(none),
                               cpxfacos(2),
                               cpxfatan2(none, 1),
                               cpxfexp(none),
                               cpxfpow(-1, 0.5F),
                               cpxvforangle(none).x,
                               cpxvtoangle(nowhere),
                               cpxvslerp(right, nowhere, 1).x,
                               cpxvslerpconst(nowhere, right, 1).x,
                               cpxTransformRotate(none).a,
                               cpxTransformRigid(right, none).a};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++) EXPECT_SAME(results[i], NAN);
}

static void *takeRoundingUp(void *fingerprint) {
    (void)fesetround(FE_UPWARD);
    *(uint64_t *)fingerprint = cpxGetFingerprint();
    (void)fesetround(FE_TONEAREST);
    return NULL;
}

TEST(aFingerprintOwesNothingToTheThreadsEarlierOnes) {
    const uint64_t usual = cpxGetFingerprint();
    uint64_t here = 0, afresh = 0;
    takeRoundingUp(&here);
    pthread_t thread;
    ck_assert(pthread_create(&thread, NULL, takeRoundingUp, &afresh) == 0);
    ck_assert(pthread_join(thread, NULL) == 0);
    ck_assert(here != 0 && here != usual && here == afresh);
    ck_assert(cpxGetFingerprint() == usual);
}

TEST(aFingerprintThatLacksMemoryIsZeroOrRight) {
    const long before = allocationCount();
    const uint64_t right = cpxGetFingerprint();
    const long needed = allocationCount() - before;
    ck_assert(right != 0 && needed > 0);
    for (long granted = 0; granted < needed; granted++) {
        failAllocations(granted, 1);
        const uint64_t fingerprint = cpxGetFingerprint();
        EXPECT(fingerprint == right ||
                   (fingerprint == 0 && strstr(cpxGetError(), "cpxGetFingerprint: ") &&
                    strstr(cpxGetError(), "memory")),
               "with allocation %ld refused: %s", granted, cpxGetError());
    }
    failAllocations(0, 1);
    EXPECT_REFUSAL(cpxIsPortable(), cpFalse, "cpxIsPortable");
    failAllocations(0, 0);
}
