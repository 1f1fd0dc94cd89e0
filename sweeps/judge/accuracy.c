#include "sweeps/judge/accuracy.h"

#include "oracle/fast/filter.h"
#include "oracle/reference/ulps.h"

#include <math.h>

enum { PIECE = ROUNDER_PIECE, LONGEST = 8 * PIECE };

/* Up to LONGEST results, and estimates of their errors that are good to `margin`. */
struct measure {
    const struct oracle *oracle;
    const struct batch *batch;
    const void *out;
    size_t first;
    size_t n;
    double margin;
    _Alignas(64) double errors[LONGEST];
};

static struct example example_at(const struct measure *m, size_t i) {
    const struct batch *batch = m->batch;
    return (struct example){batch_input(batch, m->first + i),
                            bits_load(m->out, batch->op.result->size, m->first + i),
                            .expected = batch_expected(batch, m->first + i)};
}

static double exact_error(const struct measure *m, size_t i) {
    const struct example e = example_at(m, i);
    return ulps_of(&m->batch->op, &m->oracle->contract, e.input, e.got);
}

static inline double ulps_in_one(uint64_t value_bits, double normal, uint64_t scale) {
    return double_from_bits(scale - MAX_OF(value_bits & DOUBLE_EXPONENT, double_bits(normal)));
}

/* The bits from which to take those of a binade, to get the number of ulps in 1. */
static uint64_t ulp_scale(const struct format *f) {
    return (uint64_t)(2 * 1023 + f->mantissa) << 52;
}

VECTORISED static void estimate_right(const struct format *f, const double *restrict got,
                                      const double *restrict values, size_t n,
                                      double *restrict errors) {
    const double normal = double_power(1 - f->bias);
    const uint64_t scale = ulp_scale(f);
    for (size_t i = 0; i < n; i++) {
        errors[i] = ulps_if_right(fabs(got[i] - values[i]) *
                                  ulps_in_one(double_bits(values[i]), normal, scale));
    }
}

enum verdict { RIGHT, OVER, WITHIN, SPECIAL, NEAR_BOUND, NEAR_POWER, VERDICTS };

/* A value that is within `near` last places of a power of two may lie in either binade, and so have
 * either of two ulps. */
VECTORISED static void estimate_wrong(const struct measure *m, uint64_t near,
                                      const double *restrict got, const double *restrict right,
                                      const double *restrict values, size_t n,
                                      double *restrict errors, uint8_t *restrict marks) {
    const struct format *f = m->batch->op.result;
    const double normal = double_power(1 - f->bias);
    const uint64_t scale = ulp_scale(f);
    const double bound = m->oracle->contract.bounded ? m->oracle->contract.bound : -1;
    const double margin = m->margin;
    const uint64_t zero_sign = format_has_minus_zero(f) ? DOUBLE_SIGN : 0;
    for (size_t i = 0; i < n; i++) {
        /* One less takes a power of two, and no other value, into the binade below. */
        const uint64_t toward_got = double_bits(values[i]) - (fabs(got[i]) < fabs(values[i]));
        const double size = fabs(got[i] - values[i]) * ulps_in_one(toward_got, normal, scale);
        const double error = size < ULPS_MOST ? size : ULPS_MOST;
        const uint64_t zero_flipped =
            got[i] * right[i] == 0 ? (double_bits(got[i]) ^ double_bits(right[i])) & zero_sign : 0;
        const double finite = (got[i] - got[i]) + (right[i] - right[i]);
        uint64_t verdict = error > bound ? OVER : WITHIN;
        verdict = fabs(error - bound) <= margin + error * 0x1p-50 ? NEAR_BOUND : verdict;
        verdict =
            ((double_bits(values[i]) + near) & bits_mask(52)) < 2 * near ? NEAR_POWER : verdict;
        verdict = zero_flipped ? SPECIAL : verdict;
        verdict = finite == 0 ? verdict : SPECIAL;
        verdict &= 0 - (uint64_t)marks[i];
        errors[i] = verdict == RIGHT ? errors[i] : verdict == SPECIAL ? 0 : error;
        marks[i] = (uint8_t)verdict;
    }
}

/* A double cannot measure an f64. */
static void measure_directly(struct measure *m, uint8_t *marks) {
    for (size_t i = 0; i < m->n; i++) {
        const struct example e = example_at(m, i);
        const bool special = ulps_special(&m->batch->op, e.input, e.expected, e.got);
        if (marks && marks[i]) {
            marks[i] = special ? SPECIAL : NEAR_BOUND;
        }
        m->errors[i] = special || (marks && marks[i]) ? 0 : ulps_if_right(exact_error(m, i));
    }
}

VECTORISED static bool on_one_power(const double *values, size_t n, uint64_t near) {
    const uint64_t low = ((double_bits(values[0]) + near) & ~bits_mask(52)) - near;
    uint64_t furthest = double_bits(values[0]) - low;
    for (size_t i = 0, end = furthest < 2 * near ? n : 0; i < end; i++) {
        furthest = MAX_OF(furthest, double_bits(values[i]) - low);
    }
    return furthest < 2 * near;
}

/* Where results vary while the value keeps to one power of two, the binade is found once for all.
 * Equal results are left to `settle`, which can tell a bound from an error all but on it. */
static void estimate_marked(struct measure *m, size_t at, size_t n, const double *got,
                            uint8_t *marks) {
    const struct oracle *oracle = m->oracle;
    const size_t from = m->first + at;
    const double *values = m->batch->values + from;
    uint64_t near = oracle->tier == TIER_FILTER ? (uint64_t)(FILTER_MARGIN * 0x1p53) : 0;
    _Alignas(64) double right[PIECE];
    _Alignas(64) double leaned[PIECE];
    exact_decode_results(&oracle->exact,
                         (const char *)m->batch->right + from * oracle->op.result->size, n, right);
    if (on_one_power(values, n, near) && memcmp(got, got + 1, (n - 1) * sizeof *got) != 0 &&
        exact_lean(&oracle->exact, &oracle->contract, m->batch, from, n,
                   memcpy(leaned, values, n * sizeof *values))) {
        values = leaned;
        near = 0;
    }
    estimate_wrong(m, near, got, right, values, n, m->errors + at, marks + at);
}

static void estimate_all(struct measure *m, uint8_t *marks, bool only_wrong) {
    const struct batch *batch = m->batch;
    const struct format *f = batch->op.result;
    for (size_t at = 0; at < m->n; at += PIECE) {
        _Alignas(64) double got[PIECE];
        const size_t n = MIN_OF(m->n - at, PIECE);
        const size_t from = m->first + at;
        const bool any = marks && memchr(marks + at, 1, n);
        if (!any && only_wrong) {
            memset(m->errors + at, 0, n * sizeof *m->errors);
            continue;
        }
        exact_decode_results(&m->oracle->exact, (const char *)m->out + from * f->size, n, got);
        estimate_right(f, got, batch->values + from, n, m->errors + at);
        if (any) {
            estimate_marked(m, at, n, got, marks);
        }
    }
}

/* Among consecutive inputs, only a power of two can be 0, 1 or Inf. */
static void mark_inexact_specials(struct measure *m, uint8_t *marks) {
    const struct operation *op = &m->batch->op;
    const struct input first = batch_input(m->batch, m->first);
    const uint64_t fraction = bits_mask(op->source->mantissa);
    const bool x_is_power = op->operands > 1 && !(first.x[0] & fraction);
    const bool looks_at_all = !m->batch->consecutive || x_is_power;
    const uint64_t to_power = (0 - (first.x[op->operands - 1] >> op->source->pad)) & fraction;
    for (size_t i = looks_at_all ? 0 : to_power; i < m->n; i += looks_at_all ? 1 : fraction + 1) {
        if (marks[i] != RIGHT && ulps_must_be_exact(op, batch_input(m->batch, m->first + i))) {
            marks[i] = SPECIAL;
            m->errors[i] = 0;
        }
    }
}

/* How many results from i have one value, and exact values all but on one power of two. */
static size_t plateau(const struct measure *m, const uint8_t *marks, size_t i) {
    const size_t size = m->batch->op.result->size;
    const double *values = m->batch->values + m->first;
    const uint64_t got = bits_load(m->out, size, m->first + i);
    size_t n = 1;
    while (m->batch->consecutive && i + n < m->n && marks[i + n] == NEAR_POWER &&
           fabs(values[i + n] - values[i]) < fabs(values[i]) / 4 &&
           bits_load(m->out, size, m->first + i + n) == got) {
        n++;
    }
    return n;
}

/* MPFR settles what an estimate cannot. No function here is so flat at a turning point that it
 * stays within the filter's margin for 64 inputs. So on a plateau that long it is monotone, and if
 * the two ends agree, so do all between. */
static void settle(struct measure *m, uint8_t *marks) {
    const struct contract *c = &m->oracle->contract;
    const double bound = c->bounded ? c->bound : -1;
    for (size_t i = 0, alone_until = 0; i < m->n; i++) {
        if (marks[i] < NEAR_BOUND) {
            continue;
        }
        const double error = exact_error(m, i);
        size_t n = marks[i] == NEAR_POWER && i >= alone_until ? plateau(m, marks, i) : 1;
        const double last = n >= 64 ? exact_error(m, i + n - 1) : INFINITY;
        if (fabs(last - error) > m->margin || (last > bound) != (error > bound)) {
            alone_until = MAX_OF(alone_until, i + n);
            n = 1;
        }
        for (const size_t end = i + n; i < end; i++) {
            m->errors[i] = error;
            marks[i] = error > bound ? OVER : WITHIN;
        }
        i--;
    }
}

VECTORISED static uint16_t count_of(const uint8_t *marks, size_t n, uint8_t least, uint8_t most) {
    uint16_t count = 0;
    for (size_t i = 0; i < n; i++) {
        count = (uint16_t)(count + (marks[i] >= least && marks[i] <= most));
    }
    return count;
}

VECTORISED static void keep_failures(uint8_t *marks, size_t n) {
    for (size_t i = 0; i < n; i++) {
        marks[i] = marks[i] == OVER || marks[i] == SPECIAL;
    }
}

/* Errors are never negative, so their bits are in their order. */
VECTORISED static double greatest(const double *errors, size_t n) {
    int64_t most = 0;
    for (size_t i = 0; i < n; i++) {
        most = MAX_OF(most, (int64_t)double_bits(errors[i]));
    }
    return double_from_bits((uint64_t)most);
}

static double add_rows(const struct measure *m, struct accuracy *accuracy) {
    const struct operation *op = &m->batch->op;
    const struct tally_axis rows = tally_axis(op, 0);
    const int lead = operation_lead(op);
    double most = 0;
    for (size_t at = 0, n = 1; at < m->n; at += n) {
        if (m->batch->consecutive) {
            n = op->operands > 1
                    ? m->n
                    : MIN_OF(m->n - at, tally_bin_run(op, batch_input(m->batch, m->first + at)));
        }
        const double error = n > 1 ? greatest(m->errors + at, n) : m->errors[at];
        float *row =
            &accuracy->rows[bits_load(m->batch->x[lead], op->source->size, m->first + at) >>
                            rows.shift];
        *row = MAX_OF(*row, (float)error);
        most = MAX_OF(most, error);
    }
    return most;
}

/* MPFR measures the result that seems worst, and those that could be. More than a few of those are
 * a plateau, on which any one is the worst to within the margin. */
static void add_worst(const struct measure *m, double most, struct accuracy *accuracy) {
    enum { RIVALS = 8 };
    const double close = most - 2 * m->margin;
    size_t rivals[RIVALS + 1];
    size_t count = 0;
    for (size_t i = 0; i < m->n && count <= RIVALS; i++) {
        rivals[count] = i;
        count += m->errors[i] >= close && m->errors[i] > 0;
    }
    if (count > RIVALS) {
        for (count = 1; m->errors[rivals[0]] != most; rivals[0]++) {
        }
    }
    for (size_t k = 0; k < count; k++) {
        const struct example e = example_at(m, rivals[k]);
        const double error = exact_error(m, rivals[k]);
        const struct contract *c = &m->oracle->contract;
        const bool fails = !expected_accepts(m->batch->op.result, e.expected, e.got) &&
                           !(c->bounded && error <= c->bound);
        accuracy_offer(accuracy, &e, error, fails);
    }
}

/* Results that are rounded to nearest can add nothing where half an ulp is reached already, to the
 * digits that a row is given in. Nor can NaNs. */
static bool adds_nothing(const struct measure *m, const struct accuracy *accuracy) {
    const struct batch *batch = m->batch;
    const struct contract *c = &m->oracle->contract;
    const int shift = tally_axis(&batch->op, 0).shift;
    const uint64_t row = batch_input(batch, m->first).x[0] >> shift;
    if (!batch->consecutive || row != batch_input(batch, m->first + m->n - 1).x[0] >> shift) {
        return false;
    }
    const bool nearest = c->round <= ROUND_NEAREST_AWAY && !c->via && !c->flush && !c->overflow &&
                         batch->op.result->has_infinity;
    return (nearest && accuracy->error > 0.5 && accuracy->rows[row] > 0.49996F) ||
           count_of(batch->rules + m->first, m->n, EXPECT_BITS, EXPECT_BITS) == 0;
}

size_t accuracy_judge(const struct oracle *oracle, const struct batch *batch, const void *out,
                      uint8_t *wrong, struct tally *tally) {
    struct accuracy *accuracy = &tally->accuracy;
    const struct format *f = batch->op.result;
    struct measure m;
    size_t failures = 0;
    m.oracle = oracle;
    m.batch = batch;
    m.out = out;
    m.margin = f->width == 64 ? 0 : FILTER_MARGIN * double_power(f->mantissa + 1);
    for (m.first = 0; m.first < batch->n; m.first += LONGEST) {
        uint8_t *marks = wrong ? wrong + m.first : NULL;
        m.n = MIN_OF(batch->n - m.first, LONGEST);
        const bool only_wrong = adds_nothing(&m, accuracy);
        if (!marks && only_wrong) {
            continue;
        }
        if (f->width == 64) {
            measure_directly(&m, marks);
        } else {
            estimate_all(&m, marks, only_wrong);
        }
        if (marks) {
            mark_inexact_specials(&m, marks);
            if (count_of(marks, m.n, NEAR_BOUND, NEAR_POWER)) {
                settle(&m, marks);
            }
            accuracy->misrounded += count_of(marks, m.n, OVER, WITHIN);
            accuracy->specials += count_of(marks, m.n, SPECIAL, SPECIAL);
            keep_failures(marks, m.n);
            failures += count_of(marks, m.n, 1, 1);
        }
        const double most = add_rows(&m, accuracy);
        if (most > 0 && most + m.margin >= accuracy->error) {
            add_worst(&m, most, accuracy);
        }
    }
    return failures;
}
