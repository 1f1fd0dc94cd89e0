#include "sweeps/judge/accuracy.h"

#include "oracle/fast/filter.h"
#include "oracle/fast/smooth.h"
#include "oracle/reference/ulps.h"
#include "sweeps/judge/sizes.h"

#include <math.h>

enum { PIECE = ROUNDER_PIECE, LONGEST = 8 * PIECE };

/* The n results from index `first` of a batch, where n <= LONGEST. Each of `errors` is an estimate,
 * which is within `margin` ulps of the true error. */
struct measure {
    const struct oracle *oracle;
    const struct batch *batch;
    const void *out;
    size_t first;
    size_t n;
    double margin;
    struct error_sizes *sizes; /* Or NULL. */
    bool may_raise_sizes[LONGEST / PIECE];
    _Alignas(64) double errors[LONGEST];
};

static struct example example_at(const struct measure *m, size_t i) {
    return example_in(m->batch, m->out, m->first + i);
}

static struct error exact_error(const struct measure *m, size_t i) {
    const struct example e = example_at(m, i);
    return error_of(&m->batch->op, &m->oracle->contract, e.input, e.got);
}

/* 1 / ulp(value), by subtracting exponent fields. `scale` comes from ulp_scale. */
static inline double inverse_ulp(uint64_t value_bits, double normal, uint64_t scale) {
    return double_from_bits(scale - MAX_OF(value_bits & DOUBLE_EXPONENT, double_bits(normal)));
}

/* Subtracting the bits of the double 2^e from this gives the bits of 2^(mantissa - e). */
static uint64_t ulp_scale(const struct format *f) {
    return (uint64_t)(2 * 1023 + f->mantissa) << 52;
}

/* Estimates each error on the assumption that the result is the expected one. */
VECTORISED static void estimate_right(const struct format *f, const double *restrict got,
                                      const double *restrict values, size_t n,
                                      double *restrict errors) {
    const double normal = double_power(format_normal_exponent(f));
    const uint64_t scale = ulp_scale(f);
    for (size_t i = 0; i < n; i++) {
        errors[i] = ulps_of_expected(fabs(got[i] - values[i]) *
                                     inverse_ulp(double_bits(values[i]), normal, scale));
    }
}

/* A mark starts as 0 for an expected result and 1 for any other, and is then refined to these. */
enum verdict {
    RIGHT = 0,
    OVER,       /* The error is over the bound, or there is no bound. */
    WITHIN,     /* The error is within the bound. */
    SPECIAL,    /* It fails under any bound; see ulps_special. */
    NEAR_BOUND, /* Undecided: the estimate is too near the bound. */
    NEAR_POWER, /* Undecided: the value is so near a power of two that its ulp is not known. */
};

/* Gives each marked result a verdict and an estimated error. A value is too near a power of two if
 * it is within `near` ulps of a double from it. */
VECTORISED static void estimate_wrong(const struct measure *m, uint64_t near,
                                      const double *restrict got, const double *restrict expected,
                                      const double *restrict values, size_t n,
                                      double *restrict errors, uint8_t *restrict marks) {
    const struct format *f = m->batch->op.result;
    const double normal = double_power(format_normal_exponent(f));
    const uint64_t scale = ulp_scale(f);
    const struct contract c = m->oracle->contract;
    const double in_ulps = c.bounded ? c.bounds[BOUND_ULP] : -1;
    const double margin = m->margin;
    const uint64_t zero_sign = format_has_minus_zero(f) && !ulps_excuse_sign(&c) ? DOUBLE_SIGN : 0;
    for (size_t i = 0; i < n; i++) {
        /* Subtracting 1 from the bits moves only a power of two into the binade below, whose ulp
         * applies if the result is on that side. */
        const uint64_t toward_got = double_bits(values[i]) - (fabs(got[i]) < fabs(values[i]));
        const double per_ulp = inverse_ulp(toward_got, normal, scale);
        const double size = fabs(got[i] - values[i]) * per_ulp;
        const double in_others =
            MAX_OF(c.bounds[BOUND_ABS], c.bounds[BOUND_REL] * fabs(values[i])) * per_ulp;
        const double bound = in_others > 0 ? MAX_OF(in_others, in_ulps) : in_ulps;
        const double error = size < ULPS_MOST ? size : ULPS_MOST;
        const uint64_t zero_flipped =
            got[i] * expected[i] == 0 ? (double_bits(got[i]) ^ double_bits(expected[i])) & zero_sign
                                      : 0;
        /* This is 0 if all are finite, and NaN otherwise. */
        const double finite =
            (got[i] - got[i]) + (expected[i] - expected[i]) + (values[i] - values[i]);
        uint64_t verdict = size > bound ? OVER : WITHIN;
        verdict = fabs(size - bound) <= margin + MIN_OF(size, bound) * 2 * FILTER_MARGIN
                      ? NEAR_BOUND
                      : verdict;
        verdict =
            ((double_bits(values[i]) + near) & bits_mask(52)) < 2 * near ? NEAR_POWER : verdict;
        verdict = zero_flipped ? SPECIAL : verdict;
        verdict = finite == 0 ? verdict : SPECIAL;
        verdict &= 0 - (uint64_t)marks[i]; /* An unmarked result stays RIGHT. */
        errors[i] = verdict == RIGHT ? errors[i] : verdict == SPECIAL ? 0 : error;
        marks[i] = (uint8_t)verdict;
    }
}

/* A double is too short to estimate the error of an f64, so MPFR measures every result. Those that
 * are marked are left for `settle`. */
static void measure_directly(struct measure *m, uint8_t *marks) {
    for (size_t i = 0; i < m->n; i++) {
        const struct example e = example_at(m, i);
        const bool special =
            ulps_special(&m->batch->op, &m->oracle->contract, e.input, e.expected, e.got);
        const bool marked = marks && marks[i];
        if (marked) {
            marks[i] = special ? SPECIAL : NEAR_BOUND;
        }
        const bool has_error = !special && e.expected.rule != EXPECT_OPEN;
        const struct error error = has_error ? exact_error(m, i) : (struct error){0};
        m->errors[i] = marked ? 0 : ulps_of_expected(error.in[BOUND_ULP]);
        if (m->sizes && (marked || m->errors[i] > 0)) {
            error_sizes_add(m->sizes, error, marked);
        }
    }
}

/* Whether every value is within `near` ulps of a double from the same power of two. */
VECTORISED static bool on_one_power(const double *values, size_t n, uint64_t near) {
    const uint64_t low = ((double_bits(values[0]) + near) & ~bits_mask(52)) - near;
    uint64_t furthest = double_bits(values[0]) - low;
    if (furthest >= 2 * near) {
        return false;
    }
    for (size_t i = 0; i < n; i++) {
        furthest = MAX_OF(furthest, double_bits(values[i]) - low);
    }
    return furthest < 2 * near;
}

static bool results_vary(const double *got, size_t n) {
    return memcmp(got, got + 1, (n - 1) * sizeof *got) != 0;
}

/* Estimates a piece that has marked results. If the results vary while the values all stay near one
 * power of two, exact_settle_run finds the binade for them all at once. If the results are all
 * equal they are left to `settle`, which can also decide an error that is almost exactly the bound.
 */
static void estimate_marked(struct measure *m, size_t at, size_t n, const double *got,
                            uint8_t *marks) {
    const struct oracle *oracle = m->oracle;
    const size_t from = m->first + at;
    const double *values = m->batch->values + from;
    uint64_t near = oracle->tier == TIER_FILTER ? (uint64_t)(FILTER_MARGIN * 0x1p53) : 0;
    _Alignas(64) double expected[PIECE];
    _Alignas(64) double leaned[PIECE];
    decoder_read(&oracle->exact.results,
                 (const char *)m->batch->expected + from * oracle->op.result->size, n, expected);
    if (on_one_power(values, n, near) && results_vary(got, n)) {
        memcpy(leaned, values, n * sizeof *values);
        if (exact_settle_run(&oracle->exact, &oracle->contract, m->batch, from, n, leaned)) {
            values = leaned;
            near = 0;
        }
    }
    estimate_wrong(m, near, got, expected, values, n, m->errors + at, marks + at);
}

VECTORISED static void clear_unjudged(const uint8_t *restrict rules, size_t n,
                                      double *restrict errors) {
    for (size_t i = 0; i < n; i++) {
        errors[i] = rules[i] == EXPECT_OPEN ? 0 : errors[i];
    }
}

static void estimate_all(struct measure *m, uint8_t *marks, bool only_wrong) {
    const struct batch *batch = m->batch;
    const struct format *f = batch->op.result;
    for (size_t at = 0; at < m->n; at += PIECE) {
        _Alignas(64) double got[PIECE];
        const size_t n = MIN_OF(m->n - at, PIECE);
        const size_t from = m->first + at;
        const bool any = marks && memchr(marks + at, 1, n);
        bool *may_raise = &m->may_raise_sizes[at / PIECE];
        if (any || m->sizes) {
            decoder_read(&m->oracle->exact.results, (const char *)m->out + from * f->size, n, got);
        }
        *may_raise = m->sizes && (any || sizes_may_rise(m->sizes, f, got, batch->values + from, n));
        if (!any && only_wrong && !*may_raise) {
            memset(m->errors + at, 0, n * sizeof *m->errors);
            continue;
        }
        estimate_right(f, got, batch->values + from, n, m->errors + at);
        if (batch->open) {
            clear_unjudged(batch->rules + from, n, m->errors + at);
        }
        if (any) {
            estimate_marked(m, at, n, got, marks);
        }
    }
}

static void add_sizes(const struct measure *m, const uint8_t *marks) {
    static const uint8_t all_right[PIECE];
    const struct format *f = m->batch->op.result;
    for (size_t at = 0; at < m->n; at += PIECE) {
        _Alignas(64) double got[PIECE];
        const size_t n = MIN_OF(m->n - at, PIECE);
        const size_t from = m->first + at;
        if (m->may_raise_sizes[at / PIECE]) {
            decoder_read(&m->oracle->exact.results, (const char *)m->out + from * f->size, n, got);
            sizes_raise(m->sizes, f,
                        &(struct estimates){n, got, m->batch->values + from, m->errors + at,
                                            m->margin, marks ? marks + at : all_right});
        }
    }
}

/* Marks as SPECIAL the wrong results that had to be exact. Such an input has an operand that is 0,
 * 1 or Inf, and so has a zero fraction. Among consecutive inputs, only those need to be visited. */
static void mark_inexact_specials(struct measure *m, uint8_t *marks) {
    const struct operation *op = &m->batch->op;
    if (op->kind != OPERATION_MATH || op->has_reference) {
        return;
    }
    const struct input first = batch_input(m->batch, m->first);
    const uint64_t fraction = bits_mask(op->source->mantissa);
    const bool constant_x_is_power = op->operands > 1 && !(first.x[0] & fraction);
    size_t start = 0;
    size_t stride = 1;
    if (m->batch->consecutive && !constant_x_is_power) {
        start = (0 - (first.x[op->operands - 1] >> op->source->pad)) & fraction;
        stride = fraction + 1;
    }
    for (size_t i = start; i < m->n; i += stride) {
        if (marks[i] != RIGHT && ulps_must_be_exact(op, batch_input(m->batch, m->first + i))) {
            marks[i] = SPECIAL;
            m->errors[i] = 0;
        }
    }
}

/* The length of the plateau at i: consecutive inputs that have equal results, and whose exact
 * values are all very near the same power of two. */
static size_t plateau(const struct measure *m, const uint8_t *marks, size_t i) {
    const size_t size = m->batch->op.result->size;
    const double *values = m->batch->values + m->first;
    const uint64_t got = bits_load(m->out, size, m->first + i);
    size_t n = 1;
    while (m->batch->consecutive && !m->batch->op.has_reference && i + n < m->n &&
           marks[i + n] == NEAR_POWER && fabs(values[i + n] - values[i]) < fabs(values[i]) / 4 &&
           bits_load(m->out, size, m->first + i + n) == got) {
        n++;
    }
    return n;
}

/* Whether the results at the two ends of a plateau have the same verdict and nearly the same
 * error. */
static bool ends_agree(const struct measure *m, struct error first, struct error last) {
    const struct contract *c = &m->oracle->contract;
    return fabs(last.in[BOUND_ULP] - first.in[BOUND_ULP]) <= m->margin &&
           error_is_within(c, last) == error_is_within(c, first);
}

static bool is_monotone(const struct measure *m, size_t i, size_t n) {
    const size_t first = m->first + i;
    return smooth_is_monotone(m->batch->op.function, exact_x(m->batch, first),
                              exact_x(m->batch, first + n - 1));
}

/* Where only verdicts are wanted, an error that passes in the smaller of two ulps needs no more. */
static bool passes_in_either_ulp(const struct measure *m, size_t i) {
    const struct contract *c = &m->oracle->contract;
    return !m->sizes && contract_has_bound(c, BOUND_ULP) &&
           2 * (m->errors[i] + m->margin) < c->bounds[BOUND_ULP];
}

/* Measures the undecided results with MPFR. Where the function is monotone, a long plateau needs
 * only its two ends measured: if they agree, so do all the results between. */
static void settle(struct measure *m, uint8_t *marks) {
    enum { LONG_PLATEAU = 64 };
    const struct contract *c = &m->oracle->contract;
    size_t one_by_one_until = 0; /* The end of the last plateau that could not be settled whole. */
    size_t i = 0;
    while (i < m->n) {
        if (marks[i] == NEAR_POWER && passes_in_either_ulp(m, i)) {
            marks[i] = WITHIN;
        }
        if (marks[i] != NEAR_BOUND && marks[i] != NEAR_POWER) {
            i++;
            continue;
        }
        const struct error error = exact_error(m, i);
        size_t end = i + 1;
        if (marks[i] == NEAR_POWER && i >= one_by_one_until) {
            const size_t length = plateau(m, marks, i);
            if (length >= LONG_PLATEAU && is_monotone(m, i, length) &&
                ends_agree(m, error, exact_error(m, i + length - 1))) {
                end = i + length;
            } else {
                one_by_one_until = i + length;
            }
        }
        const enum verdict verdict = error_is_within(c, error) ? WITHIN : OVER;
        for (; i < end; i++) {
            m->errors[i] = error.in[BOUND_ULP];
            marks[i] = (uint8_t)verdict;
        }
    }
}

VECTORISED static uint16_t count_either(const uint8_t *marks, size_t n, uint8_t a, uint8_t b) {
    uint16_t count = 0;
    for (size_t i = 0; i < n; i++) {
        count = (uint16_t)(count + ((marks[i] == a) | (marks[i] == b)));
    }
    return count;
}

static uint16_t count_equal(const uint8_t *marks, size_t n, uint8_t value) {
    return count_either(marks, n, value, value);
}

/* Turns the verdicts back into marks: 1 for a result that fails, and 0 for any other. */
VECTORISED static void keep_failures(uint8_t *marks, size_t n) {
    for (size_t i = 0; i < n; i++) {
        marks[i] = marks[i] == OVER || marks[i] == SPECIAL;
    }
}

/* Errors are never negative, so they can be compared as integers, which vectorises. */
VECTORISED static double greatest(const double *errors, size_t n) {
    int64_t most = 0;
    for (size_t i = 0; i < n; i++) {
        most = MAX_OF(most, (int64_t)double_bits(errors[i]));
    }
    return double_from_bits((uint64_t)most);
}

/* How many results from index `at` are sure to share a row of the tally's bins. */
static size_t row_run(const struct measure *m, size_t at) {
    const struct batch *batch = m->batch;
    if (!batch->consecutive) {
        return 1;
    }
    if (operation_varying(&batch->op) > 1) { /* x does not change. */
        return m->n - at;
    }
    return MIN_OF(m->n - at, tally_bin_run(&batch->op, batch_input(batch, m->first + at)));
}

/* Updates the largest error of each row. Returns the largest of all these results' errors. */
static double add_rows(const struct measure *m, struct accuracy *accuracy) {
    const struct operation *op = &m->batch->op;
    const struct tally_axis rows = tally_axis(op, 0);
    const int lead = operation_lead(op);
    double most = 0;
    for (size_t at = 0; at < m->n;) {
        const size_t n = row_run(m, at);
        const double error = n > 1 ? greatest(m->errors + at, n) : m->errors[at];
        const uint64_t x = bits_load(m->batch->x[lead], op->source->size, m->first + at);
        float *row = &accuracy->rows[x >> rows.shift];
        *row = MAX_OF(*row, (float)error);
        most = MAX_OF(most, error);
        at += n;
    }
    return most;
}

/* Measures with MPFR each result whose estimate is so close to the largest, `most`, that it could
 * be the worst. If there are more than a few, they form a plateau on which any one is the worst to
 * within the margin, so only the first with the largest estimate is measured. */
static void add_worst(const struct measure *m, double most, struct accuracy *accuracy) {
    enum { MOST_CANDIDATES = 8 };
    const double close = most - 2 * m->margin;
    size_t candidates[MOST_CANDIDATES + 1];
    size_t count = 0;
    for (size_t i = 0; i < m->n && count <= MOST_CANDIDATES; i++) {
        if (m->errors[i] >= close && m->errors[i] > 0) {
            candidates[count++] = i;
        }
    }
    if (count > MOST_CANDIDATES) {
        while (m->errors[candidates[0]] != most) {
            candidates[0]++;
        }
        count = 1;
    }
    for (size_t k = 0; k < count; k++) {
        const struct example e = example_at(m, candidates[k]);
        const struct error error = exact_error(m, candidates[k]);
        const bool fails = !expected_accepts(m->batch->op.result, e.expected, e.got) &&
                           !error_is_within(&m->oracle->contract, error);
        accuracy_offer(accuracy, &e, error.in[BOUND_ULP], fails);
    }
}

/* Whether the correct results among these can be skipped, because they cannot raise a recorded
 * error. A result rounded to nearest is off by at most half an ulp, so it adds nothing once the
 * record and its row have reached that, to the digits that are printed. */
static bool can_skip_correct_results(const struct measure *m, const struct accuracy *accuracy) {
    const struct batch *batch = m->batch;
    const struct contract *c = &m->oracle->contract;
    const int shift = tally_axis(&batch->op, 0).shift;
    const uint64_t row = batch_input(batch, m->first).x[0] >> shift;
    if (!batch->consecutive || row != batch_input(batch, m->first + m->n - 1).x[0] >> shift) {
        return false;
    }
    const bool nearest = rounding_is_nearest(c->round) && !c->via && c->flush == FLUSH_NONE &&
                         c->overflow == OVERFLOW_FORMAT && batch->op.result->has_infinity;
    return nearest && accuracy->error > 0.5 && accuracy->rows[row] > 0.49996F;
}

size_t accuracy_judge(const struct oracle *oracle, const struct batch *batch, const void *out,
                      uint8_t *wrong, struct accuracy *accuracy) {
    const struct format *f = batch->op.result;
    struct measure m; /* No initialiser, which would clear the whole of `errors`. */
    size_t failures = 0;
    m.oracle = oracle;
    m.batch = batch;
    m.out = out;
    m.sizes = accuracy ? &accuracy->sizes : NULL;
    m.margin = f->width == 64 ? 0 : FILTER_MARGIN * double_power(f->mantissa + 1);
    for (m.first = 0; m.first < batch->n; m.first += LONGEST) {
        uint8_t *marks = wrong ? wrong + m.first : NULL;
        m.n = MIN_OF(batch->n - m.first, LONGEST);
        const bool has_numbers = memchr(batch->rules + m.first, EXPECT_BITS, m.n);
        if (!marks && !(accuracy && has_numbers)) {
            continue;
        }
        const bool only_wrong = !accuracy || can_skip_correct_results(&m, accuracy);
        if (f->width == 64) {
            measure_directly(&m, marks);
        } else {
            estimate_all(&m, marks, only_wrong);
        }
        if (marks) {
            mark_inexact_specials(&m, marks);
            if (count_either(marks, m.n, NEAR_BOUND, NEAR_POWER)) {
                settle(&m, marks);
            }
        }
        if (accuracy && f->width < 64) {
            add_sizes(&m, marks);
        }
        if (marks) {
            if (accuracy) {
                accuracy->misrounded += count_either(marks, m.n, OVER, WITHIN);
                accuracy->specials += count_equal(marks, m.n, SPECIAL);
            }
            keep_failures(marks, m.n);
            failures += count_equal(marks, m.n, 1);
        }
        if (!accuracy) {
            continue;
        }
        const double most = add_rows(&m, accuracy);
        if (most > 0 && most + m.margin >= accuracy->error) {
            add_worst(&m, most, accuracy);
        }
    }
    return failures;
}
