#include "sweeps/patterns/model.h"

#include "oracle/fast/doubles.h"
#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"
#include "sweeps/judge/judge_batch.h"
#include "sweeps/judge/marks.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct bench *bench_make(const struct oracle *oracle) {
    struct bench *bench = allocate_aligned(sizeof *bench);
    bench->oracle = oracle;
    bench->decoder = decoder_make(oracle->op.result);
    bench->batch = batch_make(&oracle->op, SLICE);
    return bench;
}

void bench_free(struct bench *bench) {
    decoder_free(&bench->decoder);
    batch_free(&bench->batch);
    free(bench);
}

/* A format with the bias of `f`, room above its largest value, and more bits of mantissa. */
static struct format with_guard_bits(const struct format *f, int guard_bits) {
    const int mantissa = f->mantissa + guard_bits;
    return (struct format){"guarded",         9 + mantissa,         sizeof(uint64_t),
                           .is_signed = true, .is_float = true,     .mantissa = mantissa,
                           .bias = f->bias,   .has_infinity = true, .nans = NANS_WITH_PAYLOAD};
}

struct model *model_open(const struct oracle *asked, const struct claim *claim, enum tier most) {
    struct model *model = allocate(1, sizeof *model);
    struct operation op = asked->op;
    struct contract c = claim->kind == CLAIM_CONTRACT ? claim->contract : asked->contract;
    model->claim = *claim;
    if (claim->kind !=
        CLAIM_CONTRACT) { /* Any model fits where its results are below an absolute bound. */
        c.bounds[BOUND_ABS] = 0;
        c.bounded &= ~(1U << BOUND_ABS);
    }
    if (claim->kind == CLAIM_FORMAT) {
        op.source = claim->ends & END_OPERANDS ? format_find(claim->name) : op.source;
        op.result = claim->ends & END_RESULT ? format_find(claim->name) : op.result;
    } else if (claim->kind == CLAIM_FUNCTION) {
        op.function = function_find(claim->name);
    } else if (claim->kind == CLAIM_NO_SUBNORMALS) {
        model->format = *op.source;
        model->format.lacks_zero = true;
        op.source = &model->format;
    } else if (claim->kind == CLAIM_LOST_BITS) {
        model->format = with_guard_bits(op.result, claim->number);
        c.via = &model->format;
        c.via_has_mode = true;
        c.via_mode = ROUND_TOWARD_ZERO;
    }
    if (claim_is_model(claim)) {
        model->oracle = oracle_open(&op, &c, MIN_OF(most, TIER_EXACT));
    }
    return model;
}

void model_close(struct model *model) {
    oracle_close(&model->oracle);
    free(model);
}

bool model_is_slow(const struct model *model, const struct oracle *asked) {
    return claim_is_model(&model->claim) && asked->vectorised && !model->oracle.vectorised;
}

int model_monotone_bits(const struct model *model) {
    const struct claim *claim = &model->claim;
    const uint64_t above_lowest = claim->bits & (claim->bits + 1);
    switch (claim->kind) {
    case CLAIM_CLEARED_BITS:
        return above_lowest ? __builtin_ctzll(above_lowest) : 64;
    case CLAIM_FORMAT:
    case CLAIM_SWAPPED_BYTES:
        return claim->ends == END_RESULT ? 64 : 0;
    default:
        return claim->kind == CLAIM_NEIGHBOUR || claim->kind == CLAIM_RETURNS ? 0 : 64;
    }
}

static inline void change_loop(void *restrict to, const void *restrict from, size_t n,
                               uint64_t kept, bool swaps, size_t size) {
    for (size_t i = 0; !swaps && i < n; i++) {
        bits_store(to, size, i, bits_load(from, size, i) & kept);
    }
    for (size_t i = 0; swaps && i < n; i++) {
        bits_store(to, size, i, __builtin_bswap64(bits_load(from, size, i)) >> (64 - 8 * size));
    }
}

/* Copies an array, keeping only some bits of each element, or else reversing its bytes. */
VECTORISED static void copy_changed(void *to, const void *from, size_t size, size_t n,
                                    uint64_t kept, bool swaps) {
    BITS_SIZED(size, change_loop, to, from, n, kept, swaps);
}

/* The inputs as the model takes them, with room for its answers. */
static struct batch inputs_for(const struct model *model, struct bench *bench,
                               const struct batch *given) {
    const struct claim *claim = &model->claim;
    struct batch batch = bench->batch;
    batch.op = model->oracle.op;
    batch.n = given->n;
    batch.reference = given->reference;
    batch.consecutive = given->consecutive;
    for (int k = 0; k < given->op.operands; k++) {
        const bool clears = claim->kind == CLAIM_CLEARED_BITS &&
                            (claim->number == k || claim->number == OF_ANY_OPERAND);
        const bool swaps = claim->kind == CLAIM_SWAPPED_BYTES && (claim->ends & END_OPERANDS) &&
                           !given->op.fixed[k];
        if (clears || swaps) {
            copy_changed(batch.x[k], given->x[k], operand_format(&given->op, k)->size, batch.n,
                         ~claim->bits, swaps);
            batch.consecutive = false;
        } else {
            batch.x[k] = given->x[claim->kind == CLAIM_SWAPPED_OPERANDS ? 1 - k : k];
        }
    }
    batch.consecutive = batch.consecutive && claim->kind != CLAIM_SWAPPED_OPERANDS;
    return batch;
}

static void mark_by_oracle(const struct model *model, struct bench *bench,
                           const struct results *results, const uint8_t *wanted, uint8_t *holds) {
    const size_t size = results->batch.op.result->size;
    struct batch batch = inputs_for(model, bench, &results->batch);
    const char *out = results->out;
    if (model->claim.kind == CLAIM_SWAPPED_BYTES && (model->claim.ends & END_RESULT)) {
        copy_changed(bench->out, out, size, batch.n, UINT64_MAX, true);
        out = (const char *)bench->out;
    }
    const size_t at_once = model->oracle.vectorised ? batch.n : 1;
    memset(holds, 1, batch.n);
    for (size_t at = 0; at < batch.n; at += at_once) {
        if (at_once == 1 && !wanted[at]) {
            continue;
        }
        struct batch some = batch_slice(&batch, at, at_once);
        oracle_answer(&model->oracle, &some);
        if (judge_marks(&model->oracle, &some, out + at * size, bench->marks)) {
            marks_drop(holds + at, bench->marks, some.n);
        }
        for (size_t i = at; some.open && i < at + some.n; i++) {
            /* To leave a wrong result unjudged is not to explain it. */
            holds[i] &= !(batch.rules[i] == EXPECT_OPEN && results->wrong[i]);
        }
    }
}

static void decode(struct bench *bench, const struct results *results) {
    decoder_read(&bench->decoder, results->out, results->batch.n, bench->got);
    decoder_read(&bench->decoder, results->batch.expected, results->batch.n, bench->right);
}

/* The step between values near a magnitude is the greater of `least` and its binade times
 * `epsilon`. */
struct spacing {
    double least;
    double epsilon;
};

static struct spacing spacing_of(const struct format *f) {
    if (!format_is_float(f)) {
        return (struct spacing){1, 0};
    }
    return (struct spacing){ldexp(1, format_least_exponent(f)), ldexp(1, -f->mantissa)};
}

static inline double step_at(struct spacing spacing, double x) {
    const double step = double_binade(x, 0) * spacing.epsilon;
    return step > spacing.least ? step : spacing.least;
}

/* `limit` is past every value that a double holds exactly. */
VECTORISED static void mark_ratio(const double *restrict got, const double *restrict right,
                                  size_t n, double ratio, double limit, uint8_t *restrict holds) {
    for (size_t i = 0; i < n; i++) {
        const bool is_scaled = (got[i] / ratio == right[i]) & (got[i] == right[i] * ratio);
        const bool same_sign = !((double_bits(got[i]) ^ double_bits(right[i] * ratio)) >> 63);
        holds[i] = is_scaled & ((limit < INFINITY) | same_sign) & (fabs(got[i]) <= limit) &
                   (fabs(right[i]) <= limit);
    }
}

/* A result that equals the right value is wrong only in the sign of a zero, which is no error of
 * accuracy. */
VECTORISED static void mark_close(const double *restrict got, const double *restrict right,
                                  size_t n, struct spacing spacing, bool only_near,
                                  uint8_t *restrict holds) {
    for (size_t i = 0; i < n; i++) {
        const double apart = fabs(got[i] - right[i]);
        const bool is_near = (apart <= step_at(spacing, right[i])) | (apart <= fabs(right[i]) / 8);
        const bool are_finite = (fabs(got[i]) < INFINITY) & (fabs(right[i]) < INFINITY);
        holds[i] = are_finite & (apart > 0) & (is_near | !only_near);
    }
}

VECTORISED static void keep_within(const double *restrict values, size_t n, double limit,
                                   uint8_t *restrict holds) {
    for (size_t i = 0; i < n; i++) {
        holds[i] &= fabs(values[i]) <= limit;
    }
}

static void mark_nans(const struct format *f, const void *bits, size_t n, uint8_t *marks) {
    const struct accepted nan = expected_accepted(f, (struct expected){.rule = EXPECT_NAN});
    memset(marks, 0, n);
    marks_add_within(marks, bits, f->size, n, nan.mask,
                     extent_between(nan.low, nan.low + nan.width));
}

static void mark_neighbours(const struct claim *claim, const struct results *results,
                            uint8_t *holds) {
    const struct batch *batch = &results->batch;
    for (size_t i = 0; i < batch->n; i++) {
        const size_t j = (i ^ claim->bits) + (size_t)claim->number;
        holds[i] = results->in_place && j < batch->n &&
                   expected_accepts(batch->op.result, batch_expected(batch, j),
                                    bits_load(results->out, batch->op.result->size, i));
    }
}

/* The claims that need no oracle of their own. */
static void mark_by_result(const struct claim *claim, struct bench *bench,
                           const struct results *results, uint8_t *holds) {
    const struct format *f = results->batch.op.result;
    const size_t n = results->batch.n;
    memset(holds, claim->kind == CLAIM_NONE, n);
    switch (claim->kind) {
    case CLAIM_CONSTANT:
    case CLAIM_MAGNITUDE:
        marks_add_within(holds, results->out, f->size, n,
                         claim->kind == CLAIM_CONSTANT ? UINT64_MAX : ~format_sign(f),
                         extent_between(claim->bits, claim->bits));
        break;
    case CLAIM_NAN: /* That says nothing of a NaN that is wrong only for its bits. */
        mark_nans(f, results->batch.expected, n, bench->marks);
        marks_keep(bench->marks, results->wrong, n);
        mark_nans(f, results->out, n, holds);
        marks_drop(holds, bench->marks, n);
        break;
    case CLAIM_RATIO:
        decode(bench, results);
        mark_ratio(bench->got, bench->right, n, ldexp(claim->negated ? -1 : 1, claim->number),
                   format_is_float(f) ? INFINITY : 0x1p53, holds);
        break;
    case CLAIM_NEAR:
    case CLAIM_FINITE:
        decode(bench, results);
        mark_close(bench->got, bench->right, n, spacing_of(f), claim->kind == CLAIM_NEAR, holds);
        if (bench->oracle->exact.measures) { /* A finite result may stand for an Inf. */
            keep_within(results->batch.values, n, DBL_MAX, holds);
        } else if (!format_is_float(f)) { /* A double holds no larger integer exactly. */
            keep_within(bench->got, n, 0x1p53, holds);
            keep_within(bench->right, n, 0x1p53, holds);
        }
        break;
    case CLAIM_RETURNS:
        marks_agree(holds, results->out, results->batch.x[claim->number], f->size, n, UINT64_MAX);
        break;
    case CLAIM_NEIGHBOUR:
        mark_neighbours(claim, results, holds);
        break;
    default:
        break;
    }
}

/* A result that only just misses a bound would be within it for any model that differs a little,
 * as tan does from tanh near 0. So it is no evidence for one. */
static void drop_near_misses(struct bench *bench, const struct results *results, uint8_t *holds) {
    const double ulps = 2 * bench->oracle->contract.bounds[BOUND_ULP];
    const struct spacing spacing = spacing_of(results->batch.op.result);
    decode(bench, results);
    for (size_t i = 0; i < results->batch.n; i++) {
        const double apart = fabs(bench->got[i] - bench->right[i]);
        holds[i] &= !(results->wrong[i] && apart > 0 &&
                      apart <= ulps * step_at(spacing, bench->right[i]) && apart < INFINITY);
    }
}

void model_mark(const struct model *model, struct bench *bench, const struct results *results,
                const uint8_t *wanted, uint8_t *holds) {
    const enum claim_kind kind = model->claim.kind;
    if (claim_is_model(&model->claim)) {
        mark_by_oracle(model, bench, results, wanted, holds);
        if (kind != CLAIM_CONTRACT && bench->oracle->contract.bounds[BOUND_ULP] > 0) {
            drop_near_misses(bench, results, holds);
        }
    } else {
        mark_by_result(&model->claim, bench, results, holds);
    }
    if (results->unwritten && kind == CLAIM_UNWRITTEN) {
        memcpy(holds, results->unwritten, results->batch.n);
    } else if (results->unwritten && kind != CLAIM_NONE) {
        marks_drop(holds, results->unwritten, results->batch.n);
    }
}

bool model_audit(const struct model *model, struct bench *bench, const struct results *results,
                 struct message *error) {
    if (!claim_is_model(&model->claim)) {
        return true;
    }
    struct batch batch = inputs_for(model, bench, &results->batch);
    return oracle_audit(&model->oracle, &batch, error);
}

/* Errors are never negative, so they can be compared as integers, which vectorises. */
VECTORISED static void add_errors(const double *restrict apart, const double *restrict right,
                                  const uint8_t *restrict marks, size_t n, struct spacing spacing,
                                  struct errors *errors) {
    int64_t most[3] = {0};
    uint64_t inward = 0;
    uint64_t outward = 0;
    for (size_t i = 0; i < n; i++) {
        const double size = fabs(apart[i]);
        const uint64_t mask = 0 - (uint64_t)marks[i];
        /* The step below a power of two is that of the binade below. */
        const uint64_t is_inward =
            ((double_bits(apart[i]) ^ double_bits(right[i])) >> 63) & (right[i] != 0);
        const double step = step_at(spacing, double_from_bits(double_bits(right[i]) - is_inward));
        most[0] = MAX_OF(most[0], (int64_t)(double_bits(size / step) & mask));
        most[1] = MAX_OF(most[1], (int64_t)(double_bits(size) & mask));
        most[2] = MAX_OF(most[2],
                         (int64_t)(double_bits(right[i] != 0 ? size / fabs(right[i]) : 0) & mask));
        inward |= is_inward & mask;
        outward |= (is_inward ^ 1) & mask;
    }
    errors->ulps = fmax(errors->ulps, fmin(double_from_bits((uint64_t)most[0]), ULPS_MOST));
    errors->absolute = fmax(errors->absolute, fmin(double_from_bits((uint64_t)most[1]), DBL_MAX));
    errors->relative = fmax(errors->relative, fmin(double_from_bits((uint64_t)most[2]), ULPS_MOST));
    errors->inward |= inward != 0;
    errors->outward |= outward != 0;
}

VECTORISED static void subtract(double *restrict from, const double *restrict right, size_t n) {
    for (size_t i = 0; i < n; i++) {
        from[i] -= right[i];
    }
}

void bench_add_errors(struct bench *bench, const struct results *results, const uint8_t *marks,
                      struct errors *errors) {
    const struct batch *batch = &results->batch;
    const struct format *f = batch->op.result;
    const struct spacing spacing = spacing_of(f);
    /* Where the check measures errors, they are from the exact value. A double is too short to
     * hold that for an f64. */
    const bool measures = bench->oracle->exact.measures;
    decode(bench, results);
    const double *right = measures && f->width < 64 ? batch->values : bench->right;
    subtract(bench->got, right, batch->n);
    for (size_t i = 0; measures && f->width == 64 && i < batch->n; i++) {
        if (marks[i]) {
            const double ulps = ulps_of(&batch->op, &bench->oracle->contract, batch_input(batch, i),
                                        bits_load(results->out, f->size, i));
            bench->got[i] = copysign(ulps * step_at(spacing, right[i]), bench->got[i]);
        }
    }
    add_errors(bench->got, right, marks, batch->n, spacing, errors);
}
