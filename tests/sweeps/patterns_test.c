/* Plants seeded faults in a right subject, and requires their kinds, counts and exact bounds. */
#include "tests/unit.h"

#include "base/process.h"
#include "oracle/format/value.h"
#include "results/statement.h"
#include "sweeps/cause/diagnose.h"
#include "sweeps/engine.h"
#include "sweeps/inputs/dice.h"

#include <stdlib.h>

/* The faults go among the positive x from `low` to `high`, or their negatives. The right results
 * there are normal, and far from the ends of their format. */
static const struct setting {
    const char *name;
    uint64_t low;
    uint64_t high;
    bool either_sign;
} settings[] = {
    {"f16_to_f32", 0x0800, 0x7400, true},   {"f16_to_bf16", 0x0800, 0x7400, true},
    {"f16_to_e5m2", 0x1000, 0x7000, true},  {"bf16_to_f64", 0x1000, 0x7000, true},
    {"i16_to_bf16", 0x0800, 0x7FFF, false}, {"f32_to_f16", 0x3FF00000, 0x40100000, false},
    {"f16_sqrt", 0x0800, 0x7400, false},    {"bf16_cbrt", 0x1000, 0x7000, true},
    {"f16_recip", 0x1800, 0x6000, true},
};

enum planted_kind {
    CONSTANT,
    RATIO,
    TRUNCATES,
    ROUNDS_OUTWARD,
    CLEARS_BITS,
    SWAPS_BYTES,
    WOBBLES,
    NOISE,
    PLANTED_KINDS
};

static const enum pattern_kind pattern_of[PLANTED_KINDS] = {
    PATTERN_CONSTANT,     PATTERN_RATIO,  PATTERN_CONTRACT,   PATTERN_CONTRACT,
    PATTERN_IGNORED_BITS, PATTERN_FORMAT, PATTERN_INACCURATE, PATTERN_OTHER};

struct planted_fault {
    enum planted_kind kind;
    struct extent x;
    int amount;
    uint64_t count;      /* What it makes wrong, */
    struct extent wrong; /* and where. */
};

static struct operation op;
static struct x_range x_range;
static uint64_t *outputs;

static const char *look_up(const struct everyfloat_call *call) {
    for (size_t i = 0; i < call->n; i++) {
        const uint64_t x = bits_load(call->x[0], op.source->size, i);
        bits_store(call->out, op.result->size, i, outputs[x - x_range.at[0].low]);
    }
    return NULL;
}

static uint64_t under(enum rounding mode, uint64_t x) {
    return direct_expected(&op, &(struct contract){.round = mode}, (struct input){.x = {x}}).bits;
}

static uint64_t faulty(const struct planted_fault *fault, uint64_t x, uint64_t right) {
    const struct format *f = op.result;
    switch (fault->kind) {
    case CONSTANT:
        return format_largest(f) - (uint64_t)fault->amount;
    case RATIO:
        return right - ((uint64_t)fault->amount << f->mantissa);
    case TRUNCATES:
        return under(ROUND_TOWARD_ZERO, x);
    case ROUNDS_OUTWARD:
        return under(right & format_sign(f) ? ROUND_DOWN : ROUND_UP, x);
    case CLEARS_BITS:
        return under(ROUND_NEAREST_EVEN,
                     x & ~bits_mask(MAX_OF(op.source->mantissa - f->mantissa, 2) + fault->amount));
    case SWAPS_BYTES:
        return __builtin_bswap64(right) >> (64 - f->width);
    case WOBBLES:
        return right + bits_random(1, x) % 3 - 1;
    default:
        return bits_random(2, x) & format_mask(f);
    }
}

static bool suits(enum planted_kind kind) {
    const bool is_exact = op.kind == OPERATION_CONVERT && format_is_float(op.source) &&
                          op.result->width > op.source->width;
    if (kind == TRUNCATES || kind == ROUNDS_OUTWARD) {
        return !is_exact;
    }
    if (kind == CLEARS_BITS) {
        return format_is_float(op.source) && op.result->size > 1;
    }
    if (kind == NOISE) { /* A function's finite errors are measured, however wild. */
        return op.kind == OPERATION_CONVERT;
    }
    return kind != SWAPS_BYTES || op.result->size > 1;
}

/* Up to three faults of different kinds, each in a random part of its own share of the range. */
static size_t plan_faults(const struct setting *setting, struct dice *dice,
                          struct planted_fault faults[3]) {
    const size_t count = (size_t)dice_between(dice, 1, 3);
    const uint64_t sign = setting->either_sign && dice_one_in(dice, 2) ? format_sign(op.source) : 0;
    const int share = (int)((setting->high - setting->low) / count);
    unsigned used = 0;
    for (size_t i = 0; i < count; i++) {
        enum planted_kind kind = CONSTANT;
        do {
            kind = (enum planted_kind)dice_between(dice, 0, PLANTED_KINDS - 1);
        } while ((used >> kind & 1) || !suits(kind));
        /* Noise is an ulp off now and then, so it has no exact border with a wobble. */
        used |= kind == NOISE || kind == WOBBLES ? 1U << NOISE | 1U << WOBBLES : 1U << kind;
        const uint64_t start = sign + setting->low + i * (uint64_t)share;
        const uint64_t low = start + (uint64_t)dice_between(dice, share / 16, share / 3);
        const uint64_t high = start + (uint64_t)dice_between(dice, share * 2 / 3, share * 15 / 16);
        faults[i] = (struct planted_fault){kind, extent_between(low, high),
                                           .amount = dice_between(dice, 1, 3)};
    }
    return count;
}

static void plant(struct planted_fault *faults, size_t count) {
    const struct domain domain = domain_make(&op, x_range, DENSITY_USUAL, 1);
    struct oracle oracle = oracle_open(&op, &(struct contract){0}, TIER_EXACT);
    struct batch batch = batch_make(&op, domain.count);
    domain_fill(&domain, (struct range){0, domain.count}, &batch);
    oracle_answer(&oracle, &batch);
    outputs = reallocate(outputs, domain.count * sizeof *outputs);
    for (uint64_t i = 0; i < domain.count; i++) {
        const uint64_t x = x_range.at[0].low + i;
        const uint64_t right = batch_expected(&batch, i).bits;
        outputs[i] = right;
        for (struct planted_fault *fault = faults; fault < faults + count; fault++) {
            if (extent_holds(fault->x, x) && (outputs[i] = faulty(fault, x, right)) != right) {
                fault->count++;
                extent_add(&fault->wrong, x);
            }
        }
    }
    batch_free(&batch);
    oracle_close(&oracle);
}

/* The sweep and the diagnosis of one share. Free it. */
static struct check *run_share(struct share share) {
    static struct worker_status status;
    struct subject subject = {
        .driver = &direct_driver, .op = op, .batch_size = CACHE_BATCH, .run = look_up};
    struct worker worker = {.subject = &subject, .status = &status, .threads = 2};
    const struct domain domain = domain_make(&op, x_range, DENSITY_USUAL, 1);
    struct check *check = allocate(1, sizeof *check);
    struct oracle oracle;
    *check = (struct check){.op = op, .coverage = domain_coverage(&domain)};
    check->part.x = domain_extent(&domain, engine_range(&subject, &domain, share));
    assert_true(worker_open(&worker) &&
                engine_oracle(&worker, &domain, &check->contract, ORACLE_AUTO, &oracle));
    struct sweep sweep = {"", &oracle, &domain, share, .tallies = {&check->tally}};
    struct call_set wrong_calls = engine_calls(&subject, &sweep);
    sweep.wrong_calls = &wrong_calls;
    assert_true(engine_sweep(&worker, &sweep));
    if (check->tally.mismatches) {
        assert_true(diagnose(&worker, &(struct shape_pass){&oracle, &domain, .clean = false}, share,
                             &wrong_calls, check));
    }
    free(wrong_calls.has);
    oracle_close(&oracle);
    worker_close(&worker);
    return check;
}

static bool tells(const struct statement *s, const struct planted_fault *fault) {
    const struct extent wrong = s->wrong_x[side_of_bits(op.source, fault->x.low)];
    return s->kind == pattern_of[fault->kind] && s->count == fault->count &&
           wrong.low == fault->wrong.low && wrong.high == fault->wrong.high &&
           extent_holds(wrong, s->example.input.x[0]);
}

static bool tells_all(const struct check *check, const struct planted_fault *faults, size_t count,
                      uint64_t seed) {
    struct statements *told = statements_of(check);
    size_t found = 0;
    for (size_t i = 0; i < told->count; i++) {
        for (size_t k = 0; k < count; k++) {
            found += tells(&told->at[i], &faults[k]);
        }
    }
    const bool is_right = found == count && told->count == count;
    for (size_t k = 0; !is_right && k < count; k++) {
        print_error("seed %d: %s has fault %d, %s from %s to %s\n", (int)seed,
                    operation_name(&op).text, faults[k].kind, text_count(faults[k].count).text,
                    value_text(op.source, faults[k].wrong.low).text,
                    value_text(op.source, faults[k].wrong.high).text);
    }
    for (size_t i = 0; !is_right && i < told->count; i++) {
        print_error("    but was told of %s: %s\n", text_count(told->at[i].count).text,
                    told->at[i].text.text);
    }
    free(told);
    return is_right;
}

static size_t set_up(uint64_t seed, struct planted_fault faults[3]) {
    struct dice dice = {bits_random(seed, 0), 0};
    const struct setting *setting = &settings[seed % COUNT_OF(settings)];
    op = operation(setting->name);
    x_range = op.source->width > 16 ? x_range_between(setting->low, setting->high)
                                    : x_range_whole(op.source);
    const size_t count = plan_faults(setting, &dice, faults);
    plant(faults, count);
    return count;
}

static uint64_t seeds(void) {
    return 3 * COUNT_OF(settings) * strtoull(process_variable("EVERYFLOAT_REPEATS", "1"), NULL, 10);
}

TEST(each_planted_fault_is_told_with_its_kind_and_its_exact_bounds) {
    size_t missed = 0;
    for (uint64_t seed = 0; seed < seeds(); seed++) {
        struct planted_fault faults[3];
        const size_t count = set_up(seed, faults);
        struct check *check = run_share((struct share){0});
        missed += !tells_all(check, faults, count, seed);
        free(check);
    }
    assert_int_equal(missed, 0);
}

/* Tests a pattern's claim on one x, by this file's own means. Claims that it cannot test pass. */
static bool is_true_at(const struct pattern *p, uint64_t x) {
    const uint64_t got = outputs[x - x_range.at[0].low];
    const struct input input = {
        .x = {p->claim.kind == CLAIM_CLEARED_BITS ? x & ~p->claim.bits : x}};
    if (p->claim.kind == CLAIM_CONTRACT || p->claim.kind == CLAIM_CLEARED_BITS) {
        return expected_accepts(op.result, direct_expected(&op, &p->claim.contract, input), got);
    }
    return p->claim.kind != CLAIM_CONSTANT || got == p->claim.bits;
}

static bool is_wrong_at(uint64_t x) {
    return !expected_accepts(op.result,
                             direct_expected(&op, &(struct contract){0}, (struct input){.x = {x}}),
                             outputs[x - x_range.at[0].low]);
}

static void assert_true_of_its_results(const struct pattern *p) {
    enum { MOST_TRIED = 4096 };
    assert_true(is_wrong_at(p->wrong.low) && is_true_at(p, p->wrong.low));
    assert_true(is_wrong_at(p->wrong.high) && is_true_at(p, p->wrong.high));
    const struct extent held =
        extent_common(p->holds, extent_between(x_range.at[0].low, x_range.at[0].high));
    const uint64_t stride = (held.high - held.low) / MOST_TRIED | 1;
    for (uint64_t x = held.low; held.any && p->where.kind == WHERE_ANY && x <= held.high;
         x += stride) {
        assert_true(is_true_at(p, x) || is_wrong_at(x));
    }
}

TEST(the_patterns_of_shards_merge_to_true_ones_and_mostly_to_the_same) {
    size_t same = 0;
    for (uint64_t seed = 0; seed < seeds() / 3; seed++) {
        struct planted_fault faults[3];
        const size_t count = set_up(seed, faults);
        const uint64_t shards = 3 + seed % 4;
        struct check *whole = run_share((struct share){0, shards});
        whole->patterns = check_patterns(whole);
        for (uint64_t i = 1; i < shards; i++) {
            struct check *part = run_share((struct share){i, shards});
            const struct patterns patterns = check_patterns(part);
            patterns_merge(&op, &whole->patterns, whole->part.x, &patterns, part->part.x);
            extent_join(&whole->part.x, part->part.x);
            tally_merge(&whole->tally, &part->tally);
            free(part);
        }
        uint64_t total = 0;
        for (size_t i = 0; i < whole->patterns.count; i++) {
            total += whole->patterns.at[i].count;
            assert_true_of_its_results(&whole->patterns.at[i]);
        }
        assert_int_equal(total, whole->tally.mismatches);
        whole->diagnosed = false;
        same += tells_all(whole, faults, count, seed);
        free(whole);
    }
    assert_true(3 * same >= 2 * (seeds() / 3));
}

RUN_TESTS(cmocka_unit_test(each_planted_fault_is_told_with_its_kind_and_its_exact_bounds),
          cmocka_unit_test(the_patterns_of_shards_merge_to_true_ones_and_mostly_to_the_same))
