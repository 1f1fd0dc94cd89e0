#include "oracle/reference/bounded.h"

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

/* |x| sigmoid(t), where t has the sign of x, and `size` bounds its magnitude. */
static void bound_gated(bound *size, mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    size(r, x, mpfr_signbit(x) ? opposite(direction) : direction);
    mpfr_setsign(r, r, mpfr_signbit(x), direction);
    bound_sigmoid(r, r, direction);
    times_magnitude(r, x, direction);
}

/* 1.702 |x| */
static void bound_quick_gate(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    mpfr_abs(r, x, direction);
    mpfr_mul_ui(r, r, 1702, direction);
    mpfr_div_ui(r, r, 1000, direction);
}

/* sqrt(8 / pi) |x| (1 + 0.044715 x^2), since (1 + tanh(u)) / 2 is sigmoid(2u). */
static void bound_tanh_gate(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    mpfr_t factor;
    mpfr_init2(factor, mpfr_get_prec(r));
    mpfr_const_pi(factor, opposite(direction));
    mpfr_ui_div(factor, 8, factor, direction);
    mpfr_sqrt(factor, factor, direction);
    mpfr_sqr(r, x, direction);
    mpfr_mul_ui(r, r, 44715, direction);
    mpfr_div_ui(r, r, 1000000, direction);
    mpfr_add_ui(r, r, 1, direction);
    mpfr_mul(r, r, factor, direction);
    times_magnitude(r, x, direction);
    mpfr_clear(factor);
}

static void bound_quick_gelu(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    bound_gated(bound_quick_gate, r, x, direction);
}

static void bound_gelu_tanh(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    bound_gated(bound_tanh_gate, r, x, direction);
}

/* |x| tanh(softplus(x)) */
static void bound_mish(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    bound_softplus(r, x, direction);
    mpfr_tanh(r, r, direction);
    times_magnitude(r, x, direction);
}

static void bound_elu(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    if (mpfr_signbit(x)) {
        mpfr_expm1(r, x, opposite(direction));
    }
    mpfr_abs(r, mpfr_signbit(x) ? r : x, direction);
}

/* |x| (x + 3) / 6, with x + 3 kept from 0 to 6. The division is last, so that it may be exact. */
static void bound_hardswish(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    mpfr_add_ui(r, x, 3, direction);
    if (mpfr_sgn(r) <= 0 || mpfr_cmp_ui(r, 6) > 0) {
        mpfr_set_ui(r, mpfr_sgn(r) > 0 ? 6 : 0, direction);
    }
    times_magnitude(r, x, direction);
    mpfr_div_ui(r, r, 6, direction);
}

/* softplus(-x) */
static void bound_log_sigmoid(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t direction) {
    MPFR_DECL_INIT(negated, 64);
    mpfr_neg(negated, x, direction);
    bound_softplus(r, negated, direction);
}

/* sin(pi t) for t from 0 to 1/2, where it rises. An upper bound on pi / 2 is past the peak. */
static void bound_sinpi(mpfr_ptr r, mpfr_srcptr t, mpfr_rnd_t direction) {
    if (mpfr_cmp_ui_2exp(t, 1, -1) == 0) {
        mpfr_set_ui(r, 1, direction);
        return;
    }
    mpfr_const_pi(r, direction);
    mpfr_mul(r, r, t, direction);
    mpfr_sin(r, r, direction);
}

/* cos(pi t) for t from 0 to 1/2, where it falls. */
static void bound_cospi(mpfr_ptr r, mpfr_srcptr t, mpfr_rnd_t direction) {
    if (mpfr_cmp_ui_2exp(t, 1, -1) == 0) {
        mpfr_set_zero(r, 1);
        return;
    }
    mpfr_const_pi(r, opposite(direction));
    mpfr_mul(r, r, t, opposite(direction));
    mpfr_cos(r, r, direction);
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
static int evaluate(bound *magnitude, bool negative, mpfr_ptr result, mpfr_srcptr x) {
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
    mpfr_setsign(result, result, negative, MPFR_RNDZ);
    if (!inexact) {
        return 0;
    }
    return negative ? 1 : -1;
}

#define ACTIVATION(name, negative)                                                                 \
    int bounded_##name(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t toward_zero) {                   \
        (void)toward_zero;                                                                         \
        return evaluate(bound_##name, negative, result, x);                                        \
    }

ACTIVATION(sigmoid, false)
ACTIVATION(silu, mpfr_signbit(x))
ACTIVATION(softplus, false)
ACTIVATION(gelu, mpfr_signbit(x))
ACTIVATION(gelu_tanh, mpfr_signbit(x))
ACTIVATION(quick_gelu, mpfr_signbit(x))
ACTIVATION(mish, mpfr_signbit(x))
ACTIVATION(elu, mpfr_signbit(x))
ACTIVATION(hardswish, mpfr_signbit(x))
ACTIVATION(log_sigmoid, true)

/* Splits x exactly into a whole number and a rest from -1/2 to 1/2. Returns whether the whole
 * number is odd. An infinite x gives a NaN. */
static bool split_half_turns(mpfr_ptr rest, mpfr_srcptr x) {
    MPFR_DECL_INIT(one, 2);
    long whole = 0;
    mpfr_set_ui(one, 1, MPFR_RNDN);
    mpfr_remquo(rest, &whole, x, one, MPFR_RNDN);
    return whole % 2 != 0;
}

/* As C has it, a zero has the sign of x. */
int bounded_sinpi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t toward_zero) {
    MPFR_DECL_INIT(rest, 64);
    const bool odd = split_half_turns(rest, x);
    const bool negative =
        mpfr_zero_p(rest) ? mpfr_signbit(x) != 0 : odd != (mpfr_signbit(rest) != 0);
    mpfr_abs(rest, rest, toward_zero);
    return evaluate(bound_sinpi, negative, result, rest);
}

/* A zero is +0. The whole number is even there, since a tie goes to even. */
int bounded_cospi(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t toward_zero) {
    MPFR_DECL_INIT(rest, 64);
    const bool odd = split_half_turns(rest, x);
    mpfr_abs(rest, rest, toward_zero);
    return evaluate(bound_cospi, odd, result, rest);
}
