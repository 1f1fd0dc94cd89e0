#include "tests/unit.h"

#include "methods/method.h"
#include "sweeps/engine.h"
#include "tests/faults/values.h"

#include <mpfr.h>
#include <stdlib.h>

static struct worker open_worker(struct subject *subject, const char *name, everyfloat_run *run,
                                 int threads) {
    static struct worker_status status;
    *subject = (struct subject){
        .driver = &direct_driver, .op = operation(name), .batch_size = CACHE_BATCH, .run = run};
    struct worker worker = {.subject = subject, .status = &status, .threads = threads};
    assert_true(worker_open(&worker));
    return worker;
}

static struct operation scrambled_op;

/* Mostly right, with a few results changed by a little and a few by anything at all. */
static const char *scrambles(const struct everyfloat_call *call) {
    const struct batch batch = {scrambled_op, .x = {call->x[0], call->x[1], call->x[2]}};
    for (size_t i = 0; i < call->n; i++) {
        const struct input input = batch_input(&batch, i);
        const uint64_t r = bits_random(7 + input.x[1] + (input.x[2] << 32), input.x[0]);
        const uint64_t right = direct_expected(&scrambled_op, &(struct contract){0}, input).bits;
        const uint64_t change = r % 9973 == 0 ? r >> 32 : r % 5 == 0 ? (r >> 32) % 4 : 0;
        bits_store(call->out, scrambled_op.result->size, i, right ^ change);
    }
    return NULL;
}

static uint64_t sweep_scrambled(const char *name, struct x_range x_range, enum tier tier,
                                int threads, struct tally *tally) {
    struct subject subject;
    struct worker worker = open_worker(&subject, name, scrambles, threads);
    const struct domain domain = domain_make(&subject.op, x_range, DENSITY_TOUCH, 1);
    struct oracle oracle = oracle_open(&subject.op, &(struct contract){0}, tier);
    scrambled_op = subject.op;
    assert_true(engine_sweep(&worker, &(struct sweep){"", &oracle, &domain, .tallies = {tally}}));
    oracle_close(&oracle);
    worker_close(&worker);
    /* The next team may be smaller, and a thread that ends must first free what MPFR keeps. */
#pragma omp parallel num_threads(threads)
    mpfr_free_cache();
    return domain.count;
}

static void assert_same_example(const struct example *a, const struct example *b) {
    assert_int_equal(input_compare(&a->input, &b->input), 0);
    assert_int_equal(a->got, b->got);
    assert_true(expected_equal(a->expected, b->expected));
}

static void assert_same_tally(const struct tally *fast, const struct tally *plain) {
    assert_int_equal(fast->inputs, plain->inputs);
    assert_int_equal(fast->unjudged, plain->unjudged);
    assert_int_equal(fast->accuracy.misrounded, plain->accuracy.misrounded);
    assert_int_equal(fast->accuracy.specials, plain->accuracy.specials);
    assert_true(fast->accuracy.error == plain->accuracy.error);
    assert_int_equal(fast->digest, plain->digest);
    assert_int_equal(fast->distance, plain->distance);
    assert_memory_equal(fast->bins, plain->bins, sizeof fast->bins);
    assert_same_example(&fast->worst, &plain->worst);
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        assert_int_equal(fast->classes[c].mismatches, plain->classes[c].mismatches);
        for (size_t k = 0; k < EXAMPLES_KEPT; k++) {
            assert_same_example(&fast->classes[c].first[k], &plain->classes[c].first[k]);
        }
    }
}

/* One input at a time, with no vector code. */
static void tally_plainly(const char *name, struct x_range x_range, struct tally *tally) {
    const struct operation op = operation(name);
    const struct domain domain = domain_make(&op, x_range, DENSITY_TOUCH, 1);
    struct batch batch = batch_make(&op, 1);
    for (; tally->inputs < domain.count; tally->inputs++) {
        domain_fill(&domain, (struct range){tally->inputs, 1}, &batch);
        scrambles(&(struct everyfloat_call){
            batch.expected, {batch.x[0], batch.x[1], batch.x[2]}, .n = 1});
        const struct input input = batch_input(&batch, 0);
        const struct example example = {input, bits_load(batch.expected, op.result->size, 0),
                                        .expected =
                                            direct_expected(&op, &(struct contract){0}, input)};
        tally->unjudged += example.expected.rule == EXPECT_OPEN;
        tally_judge(tally, &op, &(struct contract){0}, &example);
    }
    batch_free(&batch);
}

TEST(tallies_depend_on_neither_the_tier_nor_the_threads) {
    static const struct {
        const char *name;
        uint64_t low;
        uint64_t more;
    } rows[] = {{"f32_to_f16", 0x387F8001, 70000},
                {"f32_to_f16", 0x477F0FFF, 70000},
                {"f32_to_bf16", 0x7FFF8123, 70000},
                {"f32_to_e4m3", 0x43E7F000, 70000},
                {"f32_to_e5m2fnuz", 0xFF7F8000, 70000},
                {"f32_to_e2m1", 0x7F7F8000, 70000},
                {"f32_to_tf32", 0xBF7FF001, 70000},
                {"i32_to_bf16", 0xFFFE0000, 70000},
                {"f64_to_f16", 0x3FF001FFFFFFF000, 70000},
                {"f32_to_i8", 0xC3000000, 70000},
                {"f32_to_u16", 0x477F0000, 70000},
                {"f32_to_i64", 0x5EFF8000, 70000},
                {"f32_to_f64", 0x7F7F8000, 70000},
                {"f16_add", 0x7BFF, 1},
                {"bf16_mul", 0x007F, 1},
                {"f16_lt", 0x8000, 1},
                {"e4m3_fma", 0x38, 1},
                {"e2m1_div", 0, 15},
                {"f16_fma", 0, 0xFFFF},
                {"f32_exp", 0x42B10000, 70000},
                {"f32_sin", 0x7E7FF000, 9000},
                {"bf16_gelu", 0xC000, 2000},
                {"e5m2_pow", 0, 255},
                {"f64_cbrt", 0, 3000},
                {"u8_axpy", 0, 0xFF},
                {"tf32_sqrt", 0x7F000000, 0x2000000}};
    struct tally *tallies = allocate(2, sizeof *tallies);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct x_range x_range = x_range_between(rows[i].low, rows[i].low + rows[i].more);
        for (enum tier tier = TIER_DIRECT; tier <= TIER_STEPS;
             tier += tier == TIER_EXACT ? 2U : 1U) {
            tallies[0] = (struct tally){0};
            const uint64_t count =
                sweep_scrambled(rows[i].name, x_range, tier, 1 + (int)tier, &tallies[0]);
            if (tier == TIER_DIRECT) {
                tallies[1] = (struct tally){0};
                tally_plainly(rows[i].name, x_range, &tallies[1]);
            }
            assert_true(tallies[0].mismatches > count / 100);
            assert_same_tally(&tallies[0], &tallies[1]);
        }
    }
    free(tallies);
}

static const char *narrows(const struct everyfloat_call *call) {
    for (size_t i = 0; i < call->n; i++) {
        ((uint16_t *)call->out)[i] = f16_by_float_add(((const float *)call->x[0])[i]);
    }
    return NULL;
}

TEST(a_mismatch_that_mpfr_does_not_confirm_is_an_error) {
    struct subject subject;
    struct worker worker = open_worker(&subject, "f32_to_f16", narrows, 2);
    const struct domain domain =
        domain_make(&subject.op, x_range_between(0x3F800000, 0x3F8FFFFF), DENSITY_USUAL, 1);
    struct oracle oracle = oracle_open(&subject.op, &(struct contract){0}, TIER_STEPS);
    struct tally tally = {0};

    oracle.steps.at[steps_search(&oracle.steps, 0x3F800000)].last++;
    assert_false(engine_sweep(&worker, &(struct sweep){"", &oracle, &domain, .tallies = {&tally}}));
    assert_int_equal(worker.outcome, OUTCOME_ERROR);
    oracle_close(&oracle);
    worker_close(&worker);
}

TEST(a_check_of_the_library_fails_on_dependence_on_the_host) {
    struct subject subject;
    struct worker worker = open_worker(&subject, "f32_to_f16", narrows, 2);
    struct check *check = allocate(1, sizeof *check);
    const struct request request = {
        .op = subject.op,
        .kind = &(struct subject_kind){.option = OPTION_LIBRARY},
        .domain = domain_make(&subject.op, x_range_whole(subject.op.source), DENSITY_QUICK, 1)};
    check->op = subject.op;
    method_for(&request)->run(&worker, &request, check);
    assert_int_equal(check->status, STATUS_FAIL);
    assert_int_equal(check->tally.mismatches, 0);
    assert_string_equal(check->findings[FINDING_HOST].host_env, "up");
    free(check);
    worker_close(&worker);
}

RUN_TESTS(cmocka_unit_test(tallies_depend_on_neither_the_tier_nor_the_threads),
          cmocka_unit_test(a_mismatch_that_mpfr_does_not_confirm_is_an_error),
          cmocka_unit_test(a_check_of_the_library_fails_on_dependence_on_the_host))
