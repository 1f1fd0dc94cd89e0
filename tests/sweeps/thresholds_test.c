/* Even the thinnest domain must come near each threshold from both sides, with any seed. The
 * thresholds are worked out here from a format's parameters, and the results by MPFR. */
#include "tests/unit.h"

#include "oracle/operation/function.h"
#include "sweeps/inputs/domain.h"

#include <limits.h>

enum { SEEDS = 2, PRECISION = 256 };

static struct domain thin_domain(const struct operation *op, struct x_range x_range,
                                 uint64_t seed) {
    const struct domain domain = domain_make(op, x_range, DENSITY_USUAL, seed);
    return domain_sample(&domain);
}

static struct batch all_of(const struct domain *domain) {
    struct batch batch = batch_make(&domain->op, domain->count);
    domain_fill(domain, (struct range){0, domain->count}, &batch);
    return batch;
}

/* Sets `value` to the result before rounding. False if that is zero, Inf or NaN. */
static bool exact_result(const struct operation *op, struct input input, mpfr_ptr value) {
    const struct contract plain = {0};
    if (op->kind != OPERATION_CONVERT) {
        return direct_precisely(op, &plain, input, value);
    }
    const struct number x = format_decode(op->source, input.x[0]);
    mpfr_set_ui_2exp(value, x.significand, x.exponent, MPFR_RNDN);
    mpfr_setsign(value, value, x.negative, MPFR_RNDN);
    return x.kind == NUMBER_FINITE;
}

/* The least misses on each side, as powers of two of the result's last place. */
struct misses {
    long below;
    long above;
};

static void note_miss(struct misses *misses, mpfr_srcptr difference, long last_place) {
    if (mpfr_zero_p(difference)) {
        return;
    }
    long *least = mpfr_signbit(difference) ? &misses->below : &misses->above;
    *least = MIN_OF(*least, mpfr_get_exp(difference) - last_place);
}

static void assert_within(const char *name, struct misses misses, long most) {
    if (misses.below > most || misses.above > most) {
        print_error("%s misses by 2^%ld and 2^%ld\n", name, misses.below, misses.above);
    }
    assert_true(misses.below <= most && misses.above <= most);
}

/* Each threshold of underflow and overflow, of each sign, is missed by under 2^most last places. */
static void assert_ends_are_reached(const char *name, long most) {
    const struct operation op = operation(name);
    const int least = format_least_exponent(op.result);
    const uint64_t normal = bits_one(op.result->mantissa);
    const struct number largest =
        format_decode(op.result, format_largest(op.result) << op.result->pad);
    const struct {
        uint64_t quarters;
        int last_place;
    } ends[] = {
        {2, least},
        {4 * normal - 4, least},
        {4 * normal - 2, least},
        {4 * normal - 1, least},
        {4 * normal, least},
        {4 * largest.significand, largest.exponent},
        {4 * largest.significand + 2, largest.exponent},
        {4 * largest.significand + 4, largest.exponent},
    };
    MPFR_DECL_INIT(value, PRECISION);
    MPFR_DECL_INIT(difference, PRECISION);
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const struct domain domain = thin_domain(&op, x_range_whole(op.source), seed);
        struct batch batch = all_of(&domain);
        struct misses misses[COUNT_OF(ends)][2];
        for (size_t k = 0; k < COUNT_OF(ends); k++) {
            misses[k][0] = misses[k][1] = (struct misses){LONG_MAX, LONG_MAX};
        }
        for (size_t i = 0; i < batch.n; i++) {
            if (!exact_result(&op, batch_input(&batch, i), value)) {
                continue;
            }
            const bool negative = mpfr_signbit(value);
            mpfr_abs(value, value, MPFR_RNDN);
            for (size_t k = 0; k < COUNT_OF(ends); k++) {
                mpfr_set_ui_2exp(difference, ends[k].quarters, ends[k].last_place - 2, MPFR_RNDN);
                mpfr_sub(difference, value, difference, MPFR_RNDN);
                note_miss(&misses[k][negative], difference, ends[k].last_place);
            }
        }
        batch_free(&batch);
        for (size_t k = 0; k < COUNT_OF(ends); k++) {
            assert_within(name, misses[k][0], most);
            assert_within(name, misses[k][1], most);
        }
    }
}

/* A product of two p-bit significands has 2p bits, so it cannot miss by much under 2^-p. */
TEST(products_and_conversions_reach_both_sides_of_underflow_and_overflow) {
    static const struct {
        const char *name;
        long most;
    } rows[] = {
        {"f64_mul", -48},    {"f32_mul", -19},    {"tf32_mul", -7},     {"f16_mul", -7},
        {"bf16_mul", -3},    {"f64_fma", -48},    {"f32_fma", -19},     {"f16_fma", -10},
        {"e4m3_fma", -4},    {"f32_axpy", -19},   {"f16_axpy", -10},    {"bf16_axpy", -19},
        {"f64_to_f32", -27}, {"f32_to_f16", -11}, {"f64_to_e4m3", -48},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_ends_are_reached(rows[i].name, rows[i].most);
    }
}

/* Notes how far a normal result is from the float before it, and the midpoint and float after. It
 * leaves out those near a power of two, which the special values reach with no aiming. */
static void note_rounding(const struct format *f, mpfr_ptr value, struct misses *floats,
                          struct misses *midpoints) {
    MPFR_DECL_INIT(difference, PRECISION);
    const long top = mpfr_get_exp(value);
    mpfr_abs(value, value, MPFR_RNDN);
    mpfr_set_exp(value, 1);
    const bool normal = top > 1 - f->bias && top <= f->bias;
    if (!normal || mpfr_cmp_d(value, 1.01) < 0 || mpfr_cmp_d(value, 1.99) > 0) {
        return;
    }
    mpfr_mul_2si(value, value, f->mantissa, MPFR_RNDN);
    mpfr_frac(value, value, MPFR_RNDN);
    note_miss(floats, value, 0);
    mpfr_sub_d(difference, value, 0.5, MPFR_RNDN);
    note_miss(midpoints, difference, 0);
    mpfr_sub_ui(difference, value, 1, MPFR_RNDN);
    note_miss(floats, difference, 0);
}

TEST(normal_results_come_within_a_few_last_bits_of_floats_and_midpoints) {
    static const char *const names[] = {"add", "sub", "mul", "div", "fma", "sqrt", "recip"};
    MPFR_DECL_INIT(value, PRECISION);
    for (size_t k = 0; k < 2 * COUNT_OF(names); k++) {
        const struct word name = text_word("%s_%s", k % 2 ? "f32" : "f64", names[k / 2]);
        const struct operation op = operation(name.text);
        const struct domain domain = thin_domain(&op, x_range_whole(op.source), k);
        struct batch batch = all_of(&domain);
        struct misses floats = {LONG_MAX, LONG_MAX};
        struct misses midpoints = floats;
        for (size_t i = 0; i < batch.n; i++) {
            if (exact_result(&op, batch_input(&batch, i), value)) {
                note_rounding(op.result, value, &floats, &midpoints);
            }
        }
        batch_free(&batch);
        assert_within(name.text, floats, 5 - op.result->mantissa);
        assert_within(name.text, midpoints, 5 - op.result->mantissa);
    }
}

/* The cases that were appended last are valid patterns, are in the range, and are the same however
 * the indexes are cut up. */
static void assert_last_cases_are_sound(const struct operation *op, struct x_range x_range) {
    enum { LAST = 4000, STRIDE = 397 };
    const struct domain domain = thin_domain(op, x_range, 1);
    assert_true(domain.count <= 1 << 16); /* The shape pass depends on that. */
    const struct range range = {domain.count - MIN_OF(domain.count, LAST),
                                MIN_OF(domain.count, LAST)};
    struct batch batch = batch_make(op, range.count);
    domain_fill(&domain, range, &batch);
    for (size_t i = 0; i < batch.n; i++) {
        const struct input input = batch_input(&batch, i);
        assert_true(x_range_holds(&x_range, input.x[operation_lead(op)]));
        for (int k = 0; k < op->operands; k++) {
            assert_int_equal(input.x[k] & ~format_mask(operand_format(op, k)), 0);
        }
        if (i % STRIDE == 0) {
            const struct input alone = domain_at(&domain, range.first + i);
            assert_int_equal(input_compare(&input, &alone), 0);
        }
    }
    batch_free(&batch);
}

TEST(every_format_has_sound_cases_for_every_operation) {
    static const char *const names[] = {"add",    "sub",    "mul",    "div",     "fma",
                                        "axpy",   "inc",    "dec",    "lt",      "sqrt",
                                        "recip",  "floor",  "exp",    "pow",     "to_i8",
                                        "to_u64", "to_f64", "to_f16", "to_e2m1", "to_tf32"};
    for (size_t i = 0; format_at(i); i++) {
        const struct format *f = format_at(i);
        const uint64_t sign = format_sign(f);
        const struct x_range two_intervals = {2, {{sign / 4, sign / 2}, {sign, sign}}};
        for (size_t k = 0; k < COUNT_OF(names); k++) {
            struct operation op;
            if (operation_find(text_word("%s_%s", f->name, names[k]).text, &op)) {
                assert_last_cases_are_sound(&op, x_range_whole(f));
                assert_last_cases_are_sound(&op, two_intervals);
            }
        }
    }
}

RUN_TESTS(cmocka_unit_test(products_and_conversions_reach_both_sides_of_underflow_and_overflow),
          cmocka_unit_test(normal_results_come_within_a_few_last_bits_of_floats_and_midpoints),
          cmocka_unit_test(every_format_has_sound_cases_for_every_operation))
