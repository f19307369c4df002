// Our maths against MPFR, which rounds correctly. The argument is the count of samples in a range.
#include <chipmunk_ext/portable.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <mpfr.h>

enum { PROMISED_ULPS = 4, REFERENCE_BITS = 96 };

typedef struct Function {
    const char *name;
    double (*ofOne)(double);
    int (*referenceOfOne)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    double (*ofTwo)(double, double);
    int (*referenceOfTwo)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} Function;

static const Function functions[] = {
    {"sin", cpxSin, mpfr_sin, NULL, NULL},       {"cos", cpxCos, mpfr_cos, NULL, NULL},
    {"tan", cpxTan, mpfr_tan, NULL, NULL},       {"asin", cpxAsin, mpfr_asin, NULL, NULL},
    {"acos", cpxAcos, mpfr_acos, NULL, NULL},    {"atan", cpxAtan, mpfr_atan, NULL, NULL},
    {"exp", cpxExp, mpfr_exp, NULL, NULL},       {"log", cpxLog, mpfr_log, NULL, NULL},
    {"atan2", NULL, NULL, cpxAtan2, mpfr_atan2}, {"pow", NULL, NULL, cpxPow, mpfr_pow}};

/// The error in units of the last place. A wrong NaN, infinity, zero or sign is infinitely far off.
static double errorOf(const Function *function, double x, double y) {
    MPFR_DECL_INIT(first, DBL_MANT_DIG);
    MPFR_DECL_INIT(second, DBL_MANT_DIG);
    MPFR_DECL_INIT(exact, REFERENCE_BITS);
    mpfr_set_d(first, x, MPFR_RNDN);
    mpfr_set_d(second, y, MPFR_RNDN);
    if (function->ofOne)
        function->referenceOfOne(exact, first, MPFR_RNDN);
    else
        function->referenceOfTwo(exact, first, second, MPFR_RNDN);
    const double ours = function->ofOne ? function->ofOne(x) : function->ofTwo(x, y);
    const double rounded = mpfr_get_d(exact, MPFR_RNDN);
    if (isnan(ours) || isnan(rounded)) return isnan(ours) && isnan(rounded) ? 0 : HUGE_VAL;
    if (!signbit(ours) != !signbit(rounded)) return HUGE_VAL;
    if (isinf(rounded) || mpfr_zero_p(exact)) return ours == rounded ? 0 : HUGE_VAL;
    const long exponent = mpfr_get_exp(exact) < DBL_MIN_EXP ? DBL_MIN_EXP : mpfr_get_exp(exact);
    mpfr_sub_d(exact, exact, ours, MPFR_RNDN);
    mpfr_mul_2si(exact, exact, DBL_MANT_DIG - exponent, MPFR_RNDN);
    return fabs(mpfr_get_d(exact, MPFR_RNDN));
}

typedef struct Worst {
    double error, x, y;
} Worst;

static void measure(Worst *worst, const Function *function, double x, double y) {
    const double error = errorOf(function, x, y);
    if (error > worst->error) *worst = (Worst){error, x, y};
}

static void measureEdges(Worst *worst, const Function *function) {
    // The first is the double that lies nearest to a multiple of pi/2.
    const double edges[] = {0x1.6ac5b262ca1ffp+849,
                            0,
                            0x1p-1074,
                            DBL_MIN,
                            0.5,
                            1 - DBL_EPSILON / 2,
                            1,
                            1 + DBL_EPSILON,
                            2,
                            3,
                            709.78,
                            709.79,
                            745.1,
                            745.2,
                            0x1p20,
                            0x1p53 - 1,
                            0x1p53,
                            DBL_MAX,
                            HUGE_VAL,
                            NAN};
    enum { COUNT = 2 * sizeof edges / sizeof *edges };
    for (int i = 0; i < COUNT; i++) {
        for (int k = 0; k < COUNT; k++) {
            measure(worst, function, i % 2 ? -edges[i / 2] : edges[i / 2],
                    k % 2 ? -edges[k / 2] : edges[k / 2]);
        }
    }
}

/// From -1 to 1, with all 53 bits at random however small it is.
static double draw(void) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(int64_t)state * 0x1p-63;
}

enum { RANGES = 8 };

static double drawFrom(int range) {
    const double x = draw(), y = draw();
    switch (range) {
    case 0:
        return x;
    case 1:
        return x * 8;
    case 2:
        return x * 760;
    case 3:
        return x * 0x1p21;
    case 4:
        return ldexp(x, (int)(y * 40));
    case 5:
        return ldexp(x, (int)(y * 1075));
    case 6:
        return 1 + ldexp(x, (int)(y * 26) - 26);
    default:
        return round(ldexp(x, (int)(y * 12) + 12)) * 0x1.921fb54442d18p+0;
    }
}

static void measureRanges(Worst *worst, const Function *function, long samples) {
    for (long i = 0; i < samples * RANGES; i++) {
        const double x = drawFrom((int)(i % RANGES)), y = drawFrom((int)(i / RANGES % RANGES));
        measure(worst, function, x, y);
        if (function->ofTwo != cpxPow) continue;
        measure(worst, function, x, round(y));
        // A result near either end of the doubles magnifies the logarithm's error the most.
        measure(worst, function, fabs(x), draw() * 745 / log(fabs(x)));
    }
}

int main(int argc, char **argv) {
    const long samples = argc > 1 ? strtol(argv[1], NULL, 10) : 10000;
    bool passed = true;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        Worst worst = {0, 0, 0};
        measureEdges(&worst, &functions[i]);
        measureRanges(&worst, &functions[i], samples);
        printf("accuracy: %-5s is within %.2f ulp, at its worst for %a", functions[i].name,
               worst.error, worst.x);
        printf(functions[i].ofTwo ? ", %a\n" : "\n", worst.y);
        // The correctly rounded value is itself up to half a unit from the exact one.
        passed &= worst.error <= PROMISED_ULPS - 0.5;
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
