#include "oracle/reference/activation.h"

#include <stdbool.h>

/* Sets r to a bound on the function's magnitude: a lower bound for MPFR_RNDD, and an upper bound
 * for MPFR_RNDU. Every step is monotone, and is rounded in the direction that keeps it a bound. */
typedef void bound(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction);

static mpfr_rnd_t opposite(mpfr_rnd_t direction) {
    return direction == MPFR_RNDD ? MPFR_RNDU : MPFR_RNDD;
}

static void bound_sigmoid(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    mpfr_neg(r, x, direction);
    mpfr_exp(r, r, opposite(direction));
    mpfr_add_ui(r, r, 1, opposite(direction));
    mpfr_ui_div(r, 1, r, direction);
}

/* Multiplies r by |x|. A zero stays zero, even if x is infinite. */
static void times_magnitude(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    if (!mpfr_zero_p(r)) {
        mpfr_mul(r, r, x, mpfr_signbit(x) ? opposite(direction) : direction);
    }
    mpfr_abs(r, r, direction);
}

static void bound_silu(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    bound_sigmoid(r, x, direction);
    times_magnitude(r, x, direction);
}

/* max(x, 0) + log(1 + e^-|x|) */
static void bound_softplus(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    mpfr_setsign(r, x, true, direction);
    mpfr_exp(r, r, direction);
    mpfr_log1p(r, r, direction);
    if (mpfr_sgn(x) > 0) {
        mpfr_add(r, r, x, direction);
    }
}

/* |x| erfc(-x / sqrt 2) / 2 */
static void bound_gelu(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    const mpfr_rnd_t outward = mpfr_signbit(x) ? opposite(direction) : direction;
    mpfr_sqr(r, x, outward);
    mpfr_div_2ui(r, r, 1, outward);
    mpfr_sqrt(r, r, outward);
    mpfr_setsign(r, r, !mpfr_signbit(x), direction);
    mpfr_erfc(r, r, direction);
    mpfr_div_2ui(r, r, 1, direction);
    times_magnitude(r, x, direction);
}

/* Tries to round the value toward zero, given its bounds. Returns whether they are tight enough.
 * Unless the bounds are equal, the value is strictly between them. So it is enough that the lower
 * bound and the number just below the upper bound round to the same result. Excluding the upper
 * bound settles a value such as 1 - e^-1000000 at once, with no need for more precision. */
static bool decide(mpfr_ptr result, mpfr_ptr low, mpfr_ptr high, bool *inexact) {
    enum { FAR_BELOW_ANY_FORMAT = -100000 };
    *inexact = !mpfr_equal_p(low, high);
    if (*inexact && mpfr_get_exp(high) < FAR_BELOW_ANY_FORMAT) {
        mpfr_set_zero(result, 1);
        return true;
    }
    if (*inexact) {
        mpfr_nextbelow(high);
    }
    *inexact |= mpfr_set(result, low, MPFR_RNDZ) != 0;
    mpfr_prec_round(high, mpfr_get_prec(result), MPFR_RNDZ);
    return mpfr_equal_p(result, high);
}

/* Doubles the precision until the bounds decide the result. Returns MPFR's ternary value. */
static int evaluate(bound *magnitude, bool keeps_sign, mpfr_ptr result, mpfr_srcptr x) {
    bool inexact = false;
    bool decided = mpfr_nan_p(x);
    mpfr_set_nan(result);
    for (mpfr_prec_t precision = 96; !decided; precision *= 2) {
        mpfr_t low;
        mpfr_t high;
        mpfr_inits2(precision, low, high, (mpfr_ptr)NULL);
        magnitude(low, x, MPFR_RNDD);
        magnitude(high, x, MPFR_RNDU);
        decided = decide(result, low, high, &inexact);
        mpfr_clears(low, high, (mpfr_ptr)NULL);
    }
    const bool negative = keeps_sign && mpfr_signbit(x);
    mpfr_setsign(result, result, negative, MPFR_RNDZ);
    if (!inexact) {
        return 0;
    }
    return negative ? 1 : -1;
}

#define ACTIVATION(name, keeps_sign)                                                               \
    int activation_##name(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t toward_zero) {                \
        (void)toward_zero;                                                                         \
        return evaluate(bound_##name, keeps_sign, result, x);                                      \
    }

ACTIVATION(sigmoid, false)
ACTIVATION(silu, true)
ACTIVATION(softplus, false)
ACTIVATION(gelu, true)
