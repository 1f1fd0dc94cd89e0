#include "tests/unit.h"

#include "sweeps/conversion.h"
#include "sweeps/engine.h"
#include "tests/faults/values.h"

#include <stdlib.h>

static struct rig open_rig(struct subject *subject, const char *name, everyfloat_run *run,
                           int threads) {
    static struct watch watch;
    *subject = (struct subject){
        .driver = &direct_driver, .op = operation(name), .batch = CACHE_BATCH, .run = run};
    struct rig rig = {.subject = subject, .watch = &watch, .threads = threads};
    assert_true(rig_open(&rig));
    return rig;
}

static struct operation scrambled_op;

/* Mostly right, with a few results changed by a little and a few by anything at all. */
static const char *scrambles(const struct everyfloat_call *call) {
    for (size_t i = 0; i < call->n; i++) {
        const uint64_t x = bits_load(call->x, scrambled_op.source->size, i);
        const uint64_t r = bits_random(7, x);
        const uint64_t right =
            direct_want(&scrambled_op, &(struct contract){0}, (struct input){{x}}).bits;
        const uint64_t change = r % 9973 == 0 ? r >> 32 : r % 5 == 0 ? (r >> 32) % 4 : 0;
        bits_store(call->out, scrambled_op.result->size, i, right ^ change);
    }
    return NULL;
}

static void sweep_scrambled(const char *name, uint64_t low, bool direct, int threads,
                            struct tally *tally) {
    struct subject subject;
    struct rig rig = open_rig(&subject, name, scrambles, threads);
    const struct domain domain = domain_make(&subject.op, low, low + 70000, false, 1);
    struct oracle oracle;
    struct message error;
    scrambled_op = subject.op;
    assert_true(oracle_open(&oracle, &subject.op, &(struct contract){0}, direct, 1, &error));
    assert_true(engine_sweep(&rig, &(struct sweep){"", &oracle, &domain, .tallies = {tally}}));
    oracle_close(&oracle);
    rig_close(&rig);
}

static void assert_same_example(const struct example *a, const struct example *b) {
    assert_int_equal(a->input.x[0], b->input.x[0]);
    assert_int_equal(a->got, b->got);
    assert_true(want_equal(a->want, b->want));
}

TEST(tallies_depend_on_neither_the_tier_nor_the_threads) {
    static const struct {
        const char *name;
        uint64_t low;
    } rows[] = {{"f32_to_f16", 0x387F8001},        {"f32_to_f16", 0x477F0FFF},
                {"f32_to_bf16", 0x7FFF8123},       {"f32_to_e4m3", 0x43E7F000},
                {"f32_to_e5m2fnuz", 0xFF7F8000},   {"f32_to_e2m1", 0x7F7F8000},
                {"f32_to_tf32", 0xBF7FF001},       {"i32_to_bf16", 0xFFFE0000},
                {"f64_to_f16", 0x3FF001FFFFFFF000}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct tally fast = {0};
        struct tally plain = {0};
        sweep_scrambled(rows[i].name, rows[i].low, false, 3, &fast);
        sweep_scrambled(rows[i].name, rows[i].low, true, 1, &plain);
        assert_int_equal(fast.inputs, 70001);
        assert_true(fast.mismatches > 1000);
        assert_int_equal(fast.unjudged, plain.unjudged);
        assert_int_equal(fast.distance, plain.distance);
        assert_memory_equal(fast.bins, plain.bins, sizeof fast.bins);
        assert_same_example(&fast.worst, &plain.worst);
        for (size_t c = 0; c < CLASS_COUNT; c++) {
            assert_int_equal(fast.classes[c].mismatches, plain.classes[c].mismatches);
            for (size_t k = 0; k < EXAMPLES_KEPT; k++) {
                assert_same_example(&fast.classes[c].first[k], &plain.classes[c].first[k]);
            }
        }
    }
}

static const char *narrows(const struct everyfloat_call *call) {
    for (size_t i = 0; i < call->n; i++) {
        ((uint16_t *)call->out)[i] = f16_by_float_add(((const float *)call->x)[i]);
    }
    return NULL;
}

TEST(a_mismatch_that_mpfr_does_not_confirm_is_an_error) {
    struct subject subject;
    struct rig rig = open_rig(&subject, "f32_to_f16", narrows, 2);
    const struct domain domain = domain_make(&subject.op, 0x3F800000, 0x3F8FFFFF, false, 1);
    struct oracle oracle;
    struct message error;
    struct tally tally = {0};
    assert_true(oracle_open(&oracle, &subject.op, &(struct contract){0}, false, 1, &error));
    oracle.steps.at[steps_search(&oracle.steps, 0x3F800000)].last++;
    assert_false(engine_sweep(&rig, &(struct sweep){"", &oracle, &domain, .tallies = {&tally}}));
    assert_int_equal(rig.outcome, OUTCOME_ERROR);
    oracle_close(&oracle);
    rig_close(&rig);
}

TEST(a_strict_check_fails_on_dependence_on_the_host) {
    struct subject subject;
    struct rig rig = open_rig(&subject, "f32_to_f16", narrows, 2);
    struct check *check = allocate(1, sizeof *check);
    const struct conversion_plan plan = {domain_make(&subject.op, 0, UINT32_MAX, true, 1),
                                         .strict = true};
    check->op = subject.op;
    conversion_check(&rig, &plan, check);
    assert_int_equal(check->status, STATUS_FAIL);
    assert_int_equal(check->tally.mismatches, 0);
    assert_string_equal(check->findings[FINDING_HOST].host_env, "up");
    free(check);
    rig_close(&rig);
}

RUN_TESTS(cmocka_unit_test(tallies_depend_on_neither_the_tier_nor_the_threads),
          cmocka_unit_test(a_mismatch_that_mpfr_does_not_confirm_is_an_error),
          cmocka_unit_test(a_strict_check_fails_on_dependence_on_the_host))
