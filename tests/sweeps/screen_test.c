/* The screens and the polynomial, against the judges and MPFR that they stand in for. */
#include "tests/unit.h"

#include "oracle/fast/polynomial.h"
#include "oracle/fast/rotation.h"
#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/marks.h"
#include "sweeps/judge/screen.h"

#include <math.h>
#include <stdlib.h>

static const char *const smooth_functions[] = {
    "exp",       "exp2",  "exp10",      "expm1", "sinh",    "cosh",     "sin",         "cos",
    "sinpi",     "cospi", "tan",        "log",   "log2",    "log10",    "log1p",       "asin",
    "acos",      "atanh", "acosh",      "atan",  "asinh",   "sqrt",     "rsqrt",       "cbrt",
    "recip",     "tanh",  "erf",        "erfc",  "sigmoid", "softplus", "log_sigmoid", "elu",
    "hardswish", "silu",  "quick_gelu", "mish",  "gelu",    "gelu_tanh"};

static struct operation f32_operation(const char *function) {
    return operation(text_word("f32_%s", function).text);
}

/* Three in four lie between 2^-7 and 2^9, where the functions bend. */
static uint32_t seeded_input(uint64_t seed, uint64_t i) {
    const uint32_t bits = (uint32_t)bits_random(seed, i);
    return i % 4 ? (bits & 0x87FFFFFF) + 0x3C000000 : bits;
}

static double true_value(const struct operation *op, uint32_t x) {
    return exact_value(direct_value(op, &(struct contract){0}, (struct input){.x = {x}}));
}

TEST(a_cubic_is_within_its_stated_error_at_its_ends_and_between) {
    for (size_t k = 0; k < COUNT_OF(smooth_functions); k++) {
        const struct operation op = f32_operation(smooth_functions[k]);
        size_t cubics = 0;
        for (uint64_t i = 0; i < 40; i++) {
            const uint32_t x = seeded_input(k, i);
            const struct stretch s = polynomial_at(op.function, x);
            const uint32_t places[] = {s.first, x, s.first + s.count / 2, s.first + s.count - 1};
            for (size_t p = 0; s.kind == STRETCH_CUBIC && p < COUNT_OF(places); p++) {
                const double t = stretch_place(&s, places[p]);
                const double value = ((s.c[3] * t + s.c[2]) * t + s.c[1]) * t + s.c[0];
                assert_true(fabs(value - true_value(&op, places[p])) <= s.error);
            }
            cubics += s.kind == STRETCH_CUBIC;
        }
        assert_true(cubics >= 5);
    }
}

TEST(a_rotation_is_within_its_stated_error) {
    for (uint64_t i = 0; i < 100; i++) {
        const struct operation op = f32_operation(i % 2 ? "sin" : "cos");
        const uint32_t x = (uint32_t)bits_random(1, i) | 0x40800000;
        if (rotation_serves(op.function, x)) {
            const struct rotation r = rotation_at(op.function, x);
            const size_t k = i % 3 ? bits_random(2, i) % r.count : r.count - 1;
            const double value = r.a * r.cosines[k] + r.b * r.sines[k];
            assert_true(fabs(value - true_value(&op, x + (uint32_t)k)) <= ROTATION_ERROR);
        }
    }
}

enum { LENGTH = 256 };

/* A run of consecutive inputs, and results for them. */
struct run {
    const struct oracle *oracle;
    struct input first;
    size_t n;
    uint32_t out[LENGTH];
    struct tally judged;
    struct tally screened;
    size_t sifted; /* How many runs have been. */
};

/* Makes the right results, moves one by `change` steps, and judges them in full. */
static void judge_changed(struct run *r, size_t at, int change) {
    const struct operation *op = &r->oracle->op;
    struct batch batch = batch_make(op, LENGTH);
    batch.n = r->n;
    batch.consecutive = true;
    for (size_t i = 0; i < r->n; i++) {
        for (int k = 0; k < op->operands; k++) {
            bits_store(batch.x[k], op->source->size, i,
                       r->first.x[k] + (k == op->operands - 1 ? i : 0));
        }
    }
    oracle_answer(r->oracle, &batch);
    memcpy(r->out, batch.expected, r->n * op->result->size);
    bits_store(r->out, op->result->size, at,
               bits_load(r->out, op->result->size, at) + (uint64_t)change);
    r->judged = (struct tally){0};
    judge_batch(r->oracle, &batch, r->out, &r->judged);
    batch_free(&batch);
}

/* Screens them after errors that were larger, but for the one record that is given. */
static bool screens(struct run *r, double ulps, double absolute, double relative) {
    r->screened = (struct tally){0};
    struct accuracy *known = &r->screened.accuracy;
    known->error = ulps;
    known->rows[r->first.x[0] >> 23] = (float)ulps;
    known->sizes = (struct error_sizes){absolute, relative, {1e99, 1e99, 1e99, 1e99, 1e99, 1e99}};
    return screen_run(r->oracle, r->first, r->out, &r->n, &r->screened);
}

/* Sifting must leave the changed result if that is wrong, and count just those that it takes. */
static void compare_sifting(struct run *r, size_t at) {
    uint8_t left[LENGTH];
    size_t n = r->n;
    r->screened = (struct tally){0};
    screen_set_no_records(&r->screened);
    if (r->oracle->has_polynomial &&
        screen_sift(r->oracle, r->first, r->out, &n, &r->screened, left)) {
        assert_int_equal(n, r->n);
        assert_true(left[at] || !(r->judged.mismatches || r->judged.accuracy.misrounded));
        assert_int_equal(r->screened.inputs + marks_count(left, n), n);
        assert_true(marks_count(left, n) <= n / SIFTED_SHARE);
        r->sifted++;
    }
}

/* Returns whether the screen took the run. */
static bool compare_with_judge(struct run *r, uint64_t seed) {
    static const int changes[] = {0, 1, -1, 2, -3, 0x400000};
    r->n = LENGTH;
    judge_changed(r, 0, 0);
    screens(r, 1e9, 1e99, 1e99); /* This sets how many it will take at once. */
    judge_changed(r, seed % r->n, changes[seed / LENGTH % COUNT_OF(changes)]);
    compare_sifting(r, seed % r->n);
    if (!screens(r, 1e9, 1e99, 1e99)) {
        return false;
    }
    const struct accuracy *seen = &r->judged.accuracy;
    assert_int_equal(r->judged.mismatches, 0);
    assert_int_equal(r->screened.inputs, r->n);
    assert_int_equal(r->screened.unjudged, r->judged.unjudged);
    assert_int_equal(r->screened.accuracy.misrounded, seen->misrounded);
    if (seen->error > 0.01) {
        assert_false(screens(r, seen->error * 0.999, 1e99, 1e99));
        assert_false(screens(r, 1e9, seen->sizes.absolute * 0.999, 1e99));
        assert_false(seen->sizes.relative > 0 &&
                     screens(r, 1e9, 1e99, seen->sizes.relative * 0.999));
    }
    return true;
}

static void compare_runs(const struct operation *op, const struct contract *c, uint64_t count) {
    struct oracle oracle = oracle_open(op, c, TIER_STEPS);
    struct run *r = allocate(1, sizeof *r);
    size_t taken = 0;
    assert_true(screen_serves(&oracle));
    r->oracle = &oracle;
    for (uint64_t i = 0; i < count; i++) {
        const uint32_t bits = seeded_input(count, i) & ~(uint32_t)(LENGTH - 1);
        r->first = (struct input){.x = {bits}};
        if (op->operands == 2) {
            r->first = (struct input){.x = {bits_random(3, i) & 0xFFFF, bits & 0xFFFF}};
        }
        taken += compare_with_judge(r, bits_random(4, i));
    }
    assert_true(taken > 0);
    assert_true(r->sifted > 0 || !oracle.has_polynomial);
    free(r);
    oracle_close(&oracle);
}

TEST(what_the_math_screen_takes_the_judge_passes_with_the_same_counts_and_no_new_record) {
    for (size_t k = 0; k < COUNT_OF(smooth_functions); k++) {
        const struct operation op = f32_operation(smooth_functions[k]);
        struct contract bounded = {0};
        struct message error;
        assert_true(contract_set(&bounded, &op, "max-ulp", "2", &error));
        compare_runs(&op, &(struct contract){0}, 40);
        compare_runs(&op, &bounded, 41);
    }
}

TEST(so_it_is_for_arithmetic_integers_and_whole_numbers) {
    static const char *const names[] = {"f16_add",    "f16_sub",    "f16_mul",   "f16_div",
                                        "bf16_add",   "bf16_sub",   "bf16_mul",  "bf16_div",
                                        "i32_to_f32", "u32_to_f32", "f32_floor", "f32_ceil",
                                        "f32_trunc",  "f32_round",  "f32_rint"};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        const struct operation op = operation(names[k]);
        compare_runs(&op, &(struct contract){0}, 1000);
    }
}

RUN_TESTS(cmocka_unit_test(a_cubic_is_within_its_stated_error_at_its_ends_and_between),
          cmocka_unit_test(a_rotation_is_within_its_stated_error),
          cmocka_unit_test(
              what_the_math_screen_takes_the_judge_passes_with_the_same_counts_and_no_new_record),
          cmocka_unit_test(so_it_is_for_arithmetic_integers_and_whole_numbers))
