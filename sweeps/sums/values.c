/* Sums of special values, of those at the ends of the range, and of random ones. */
#include "sweeps/sums/trial.h"

#include "oracle/fast/doubles.h"

#include <math.h>
#include <mpfr.h>

/* A few terms with one right total, and what it means if that is not given. */
struct known {
    enum finding_kind kind;
    bool applies;
    const char *fault;
    double total;
    size_t count;
    struct term terms[3];
};

/* It is tried from every position of a short call, and from some of a long one. */
static void try_known(struct sums *s, struct known known) {
    const size_t lengths[] = {sums_length(s, 3), sums_length(s, 67), sums_length(s, 4099),
                              sums_length(s, s->longest - 1)};
    for (size_t k = 0; known.applies && k < COUNT_OF(lengths); k++) {
        const size_t n = lengths[k];
        for (size_t first = 0; first < n && sums_go_on(s);
             first += k < 3 ? 1 + n / 100 * 3 : n / 2 - 1) {
            for (size_t i = 0; i < known.count; i++) {
                known.terms[i].at = (first + i * (first % 2 ? 1 : n / 3)) % n;
            }
            const double got = sums_of_terms(s, n, known.terms, known.count);
            struct message *text =
                sums_is_right(s, got, known.total) ? NULL : sums_fail(s, known.kind);
            if (text) {
                text_set(text, "%s: with %.9g", known.fault, known.terms->x);
                if (sums_are_dots(s)) {
                    text_add(text, " * %.9g", known.terms->y);
                }
                text_add(text, " at position %zu of %s%s, it gives %.9g, not %.9g", first,
                         text_count(n).text, known.count > 1 ? ", and other terms" : "", got,
                         known.total);
            }
        }
    }
}

static void try_specials(struct sums *s) {
    const unsigned ignore = s->check->contract.ignore;
    const bool nan = format_has_nan(s->op->source) && !(ignore & IGNORE_NAN);
    const bool inf = s->op->source->has_infinity && !(ignore & IGNORE_INF);
    const struct known cases[] = {
        {FINDING_SPECIAL, nan, "it loses a NaN", NAN, 2, {{0, NAN, 1}, {0, 1, 1}}},
        {FINDING_SPECIAL, nan && sums_are_dots(s), "it loses a NaN", NAN, 1, {{0, 0, NAN}}},
        {FINDING_SPECIAL, nan && sums_are_dots(s), "it loses a NaN", NAN, 1, {{0, NAN, 0}}},
        {FINDING_SPECIAL,
         inf,
         "Inf does not stay Inf",
         INFINITY,
         2,
         {{0, INFINITY, 1}, {0, -1, 1}}},
        {FINDING_SPECIAL, inf, "Inf does not stay Inf", -INFINITY, 1, {{0, -INFINITY, 1}}},
        {FINDING_SPECIAL,
         inf && nan,
         "Inf - Inf is not NaN",
         NAN,
         2,
         {{0, INFINITY, 1}, {0, -INFINITY, 1}}},
        {FINDING_SPECIAL,
         inf && nan && sums_are_dots(s),
         "0 * Inf is not NaN",
         NAN,
         1,
         {{0, 0, INFINITY}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        try_known(s, cases[i]);
    }
}

static bool has_exactly(const struct format *f, double value) {
    return double_of(format_decode(f, sums_bits(f, value))) == value;
}

static bool all_have(const struct sums *s, double value) {
    return has_exactly(s->accumulate, value) && has_exactly(s->op->result, value);
}

static void try_ends_of_range(struct sums *s) {
    const struct contract *c = &s->check->contract;
    const struct format *f = s->op->source;
    const bool is_dot = sums_are_dots(s);
    const bool keeps = c->flush == FLUSH_NONE && !(c->ignore & IGNORE_SUBNORMAL);
    const double least = ldexp(1, format_least_exponent(f));
    const double normal = ldexp(1, format_normal_exponent(f));
    const double top =
        double_binade(double_of(format_half_step(f, false, 2 * format_largest(f))), 0);
    const double large = is_dot ? MIN_OF(top, 1024) : 1;
    const double in_range = MIN_OF(top, ldexp(1, s->accumulate->bias / (is_dot ? 2 : 1) - 1));
    const double other = is_dot ? in_range : 1;
    const double half_over = ldexp(1, s->op->result->bias);
    const double by = is_dot ? ldexp(1, s->op->result->bias / 2) : 1;
    const struct known cases[] = {
        {FINDING_SUBNORMAL,
         keeps && all_have(s, least * large),
         "it flushes subnormal inputs",
         least * large,
         1,
         {{0, least, large}}},
        {FINDING_SUBNORMAL,
         keeps && is_dot && all_have(s, least * large),
         "it flushes subnormal inputs",
         least * large,
         1,
         {{0, large, least}}},
        {FINDING_SUBNORMAL,
         keeps && all_have(s, normal / 2),
         "it flushes a tiny total",
         normal / 2,
         2,
         {{0, 1.5 * normal, 1}, {0, -normal, 1}}},
        {FINDING_RANGE,
         keeps && is_dot && normal > 1e-100 && all_have(s, normal * normal),
         "a small product underflows",
         normal * normal,
         1,
         {{0, normal, normal}}},
        {FINDING_RANGE,
         !(c->ignore & IGNORE_INF) && sums_is_normal(f, half_over / by),
         "a total past the result's range is not Inf",
         INFINITY,
         2,
         {{0, half_over / by, by}, {0, half_over / by, by}}},
        {FINDING_RANGE,
         all_have(s, in_range),
         "a large term or partial sum overflows",
         is_dot ? 0 : in_range,
         is_dot ? 2 : 3,
         {{0, in_range, other}, {0, -in_range, other}, {0, in_range, other}}},
    };
    const bool is_narrow =
        s->precision < format_precision(s->accumulate); /* Then its range is no news. */
    for (size_t i = 0; i < COUNT_OF(cases) && !is_narrow; i++) {
        try_known(s, cases[i]);
    }
}

/* One term from each binade, as either operand. */
static void try_each_size(struct sums *s) {
    const struct format *f = s->op->source;
    const size_t n = sums_length(s, 67);
    const bool is_narrow = s->precision < format_precision(s->accumulate);
    for (int exponent = format_normal_exponent(f); exponent <= f->bias && !is_narrow; exponent++) {
        const double value = ldexp(exponent % 2 ? -1 : 1, exponent);
        const bool fits = sums_is_normal(f, value) && sums_is_normal(s->accumulate, value) &&
                          sums_is_normal(s->op->result, value);
        for (int k = 0; fits && k < s->op->operands; k++) {
            const struct term term = {dice_bits(&s->dice) % n, k ? 1 : value, k ? value : 1};
            const double got = sums_of_terms(s, n, &term, 1);
            struct message *text = got == value ? NULL : sums_fail(s, FINDING_RANGE);
            if (text) {
                text_set(text, "terms of some sizes are wrong: %.9g among zeros comes to %.9g",
                         value, got);
            }
        }
    }
}

/* Where the accumulator is the longer, the result is rounded once, to nearest-even. */
static void try_last_rounding(struct sums *s) {
    const int bits = format_precision(s->op->result);
    const double big = ldexp(1, bits / 2);
    const double step = ldexp(big, 1 - bits);
    const double parts[] = {0.75 * step, 0.5 * step, 1.5 * step, 0.25 * step};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const bool applies = bits + 2 <= s->precision && sums_is_normal(s->op->source, big) &&
                             sums_is_normal(s->op->source, parts[i]);
        const double total =
            double_of(format_decode(s->op->result, sums_bits(s->op->result, big + parts[i])));
        try_known(s, (struct known){FINDING_BOUND,
                                    applies,
                                    "its result is not rounded to nearest-even",
                                    total,
                                    2,
                                    {{0, parts[i], 1}, {0, big, 1}}});
    }
}

/* A normal number near 1, with every bit of its mantissa at random. */
static uint64_t random_operand(struct sums *s, bool is_positive) {
    const struct format *f = s->op->source;
    const int field = dice_between(&s->dice, MAX_OF(f->bias - 3, 1), f->bias);
    const uint64_t r = dice_bits(&s->dice);
    return format_join(f, !is_positive && r >> 63,
                       (uint64_t)field << f->mantissa | (r & bits_mask(f->mantissa)));
}

/* Each term is rounded at most n + 1 times, by a relative 2^-precision: Higham's bound, which holds
 * for any order. */
static void try_random(struct sums *s, size_t n, bool is_positive) {
    const struct format *f = s->op->source;
    mpfr_t total;
    mpfr_t term;
    double sizes = 0;
    mpfr_inits2(256, total, term, (mpfr_ptr)NULL);
    mpfr_set_zero(total, 1);
    sums_begin(s, n);
    for (size_t i = 0; i < n; i++) {
        mpfr_set_ui(term, 1, MPFR_RNDN);
        for (int k = 0; k < s->op->operands; k++) {
            const uint64_t bits = random_operand(s, is_positive);
            bits_store(s->x[k], f->size, i, bits);
            mpfr_mul_d(term, term, double_of(format_decode(f, bits)), MPFR_RNDN);
        }
        mpfr_add(total, total, term, MPFR_RNDN);
        sizes += fabs(mpfr_get_d(term, MPFR_RNDN));
    }
    const double got = sums_call(s);
    const double exact = mpfr_get_d(total, MPFR_RNDN);
    const double growth = (double)(n + 2) * ldexp(1, -s->precision);
    const double before = growth / (1 - growth) * sizes;
    const double bound = before +
                         (fabs(exact) + before) * ldexp(1, -format_precision(s->op->result)) +
                         ldexp(1, format_least_exponent(s->op->result));
    mpfr_sub_d(total, total, got, MPFR_RNDN);
    const double error = fabs(mpfr_get_d(total, MPFR_RNDN));
    struct message *text = error <= bound ? NULL : sums_fail(s, FINDING_BOUND);
    if (text) {
        text_set(text,
                 "%s random terms come to %.9g, which is %.3g from %.9g; no order can be off by "
                 "more than %.3g",
                 text_count(n).text, got, error, exact, bound);
    }
    mpfr_clears(total, term, (mpfr_ptr)NULL);
}

void sums_try_values(struct sums *s) {
    enum { TRIALS = 1200 };
    try_specials(s);
    try_ends_of_range(s);
    try_each_size(s);
    try_last_rounding(s);
    for (size_t trial = 0; trial < TRIALS && sums_go_on(s); trial++) {
        const size_t spread = s->shapes == SHAPES_ALL ? 1 + trial / 2 % 5 * (trial / 10 % 65) : 3;
        const size_t n = sums_length(s, MIN_OF(spread, bits_one(MIN_OF(s->precision, 20)) / 8));
        if ((double)(n + 2) < ldexp(0.5, s->precision)) {
            try_random(s, n, trial % 2);
        }
    }
}
