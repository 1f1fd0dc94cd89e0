#include "oracle/reference/activation.h"

#include <stdbool.h>

/* Sets r to a bound on the function's magnitude: a lower one for MPFR_RNDD, an upper for MPFR_RNDU.
 * Every step is monotone, and is rounded the way that keeps the bound. */
typedef void bound(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t way);

static mpfr_rnd_t opposite(mpfr_rnd_t way) {
    return way == MPFR_RNDD ? MPFR_RNDU : MPFR_RNDD;
}

static void bound_sigmoid(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t way) {
    mpfr_neg(r, x, way);
    mpfr_exp(r, r, opposite(way));
    mpfr_add_ui(r, r, 1, opposite(way));
    mpfr_ui_div(r, 1, r, way);
}

static void times_magnitude(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t way) {
    if (!mpfr_zero_p(r)) {
        mpfr_mul(r, r, x, mpfr_signbit(x) ? opposite(way) : way);
    }
    mpfr_abs(r, r, way);
}

static void bound_silu(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t way) {
    bound_sigmoid(r, x, way);
    times_magnitude(r, x, way);
}

/* max(x, 0) + log(1 + e^-|x|) */
static void bound_softplus(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t way) {
    mpfr_setsign(r, x, true, way);
    mpfr_exp(r, r, way);
    mpfr_log1p(r, r, way);
    if (mpfr_sgn(x) > 0) {
        mpfr_add(r, r, x, way);
    }
}

/* |x| erfc(-x / sqrt 2) / 2 */
static void bound_gelu(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t way) {
    const mpfr_rnd_t outward = mpfr_signbit(x) ? opposite(way) : way;
    mpfr_sqr(r, x, outward);
    mpfr_div_2ui(r, r, 1, outward);
    mpfr_sqrt(r, r, outward);
    mpfr_setsign(r, r, !mpfr_signbit(x), way);
    mpfr_erfc(r, r, way);
    mpfr_div_2ui(r, r, 1, way);
    times_magnitude(r, x, way);
}

/* Unless the bounds are equal, the value is strictly between them. So it is cut to what they are,
 * once the lower one and the number just under the upper one are cut to the same. Being strict is
 * what settles a value such as 1 - e^-1000000 at once. */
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
    return negative ? inexact : -inexact;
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
