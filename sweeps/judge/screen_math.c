#include "sweeps/judge/screen_math.h"

#include "oracle/fast/polynomial.h"
#include "sweeps/judge/lanes.h"
#include "sweeps/judge/marks.h"

#include <float.h>
#include <math.h>

/* An error under this is recorded as 0: see ulps_of_expected. */
static const double NO_ERROR = 0x1p-14;

/* The exact values of some results, as a cubic in the place t from `from` on. They have one sign.
 */
struct values {
    double c[4]; /* Of their magnitudes. */
    int32_t from;
    int32_t n;
    uint32_t sign;
    double error;
    double least; /* These two allow for that error. */
    double most;
    double ulp; /* At `least`. */
};

/* Errors are in ulps. Each is known to within `margin`. */
struct errors {
    double most;
    double margin;
    uint32_t misrounded;
};

static struct values values_of(const struct stretch *s, uint32_t x, size_t n) {
    const double sign = s->c[0] < 0 ? -1 : 1;
    struct values v = {{sign * s->c[0], sign * s->c[1], sign * s->c[2], sign * s->c[3]},
                       stretch_place(s, x),
                       (int32_t)n,
                       sign < 0 ? 0x80000000 : 0,
                       .error = s->error};
    const double reach = s->count / 2.0;
    const double bend = (fabs(v.c[3]) * reach + fabs(v.c[2])) * reach * reach;
    const double ends[] = {v.c[0] + v.c[1] * v.from, v.c[0] + v.c[1] * (v.from + v.n - 1)};
    v.least = MIN_OF(ends[0], ends[1]) - bend - v.error;
    v.most = MAX_OF(ends[0], ends[1]) + bend + v.error;
    v.ulp = double_binade(v.least, FLT_MIN) * FLT_EPSILON;
    return v;
}

/* The top of the binade that `least` is in. Up to there, an f32's bits count its ulps. */
static double binade_end(const struct values *v) {
    return v->ulp * 0x1p24;
}

/* For results that are all the same. The error is then largest at one end of the values' range. */
static bool measure_constant(const struct values *v, uint32_t got, struct errors *e) {
    const double size = f32_value(got ^ v->sign);
    const double most = MAX_OF(v->most - size, size - v->least) / v->ulp;
    const double least = MAX_OF(v->least - size, size - v->most) / v->ulp;
    const double spread = v->most - v->least - fabs(v->c[1]) * (v->n - 1);
    *e = (struct errors){most, spread / v->ulp, least > 0.5 ? (uint32_t)v->n : 0};
    if ((got ^ v->sign) >= 0x7F800000 || e->margin > NO_ERROR / 2) {
        return false;
    }
    const bool has_one_ulp = v->most < binade_end(v);
    return most < NO_ERROR || (has_one_ulp && (most < 0.5 || least > 0.5));
}

/* The values, in ulps from the bits `start`, in a form that f32 lanes compute closely. The terms in
 * `whole` and `coarse` are exact, and the cubic has what little is left. */
struct in_ulps {
    uint32_t start; /* At the first place. */
    uint32_t whole;
    float coarse;
    float c[4];
    int32_t under_half; /* The bits of 1/2 less the margin, */
    int32_t over_half;  /* and of 1/2 plus it. */
};

/* The bits of the error at place t, where the whole part of the values has come to `line`. */
static inline int32_t error_at(const struct in_ulps *f, uint32_t got, uint32_t line, float t) {
    const float above = (float)(int32_t)(got - line) - f->coarse * t;
    return float_bits(above - (((f->c[3] * t + f->c[2]) * t + f->c[1]) * t + f->c[0])) & INT32_MAX;
}

/* Returns the bits of the largest error. `counts` gets how many are over each of the two halves. */
VECTORISED static uint32_t largest_error(const struct in_ulps *form, const uint32_t *restrict got,
                                         int32_t from, int32_t n, int32_t counts[2]) {
    const struct in_ulps f = *form;
    uint32_t line = f.start;
    int32_t most = 0;
    int32_t maybe = 0;
    int32_t surely = 0;
    for (int32_t i = 0; i < n; i++) {
        const int32_t error = error_at(&f, got[i], line, (float)(from + i));
        most = MAX_OF(most, error);
        maybe += error > f.under_half;
        surely += error > f.over_half;
        line += f.whole;
    }
    counts[0] = maybe;
    counts[1] = surely;
    return (uint32_t)most;
}

/* Marks the results that may be misrounded, and returns the bits of the others' largest error. */
VECTORISED static uint32_t largest_of_rest(const struct in_ulps *form, const uint32_t *restrict got,
                                           int32_t from, int32_t n, uint8_t *restrict left) {
    const struct in_ulps f = *form;
    uint32_t line = f.start;
    int32_t most = 0;
    for (int32_t i = 0; i < n; i++) {
        const int32_t error = error_at(&f, got[i], line, (float)(from + i));
        const int32_t is_left = error > f.under_half;
        most = MAX_OF(most, error & (is_left - 1));
        left[i] = (uint8_t)is_left;
        line += f.whole;
    }
    return (uint32_t)most;
}

static double nearest_whole(double x) {
    return (x + 0x1.8p52) - 0x1.8p52;
}

/* With `left`, it measures only the results that it does not mark there. */
static bool measure_each(const struct values *v, const uint32_t *got, struct errors *e,
                         uint8_t *left) {
    const double per_ulp = 1 / v->ulp;
    const double c[] = {v->c[0] * per_ulp, v->c[1] * per_ulp, v->c[2] * per_ulp, v->c[3] * per_ulp};
    const double reach = MAX_OF(-v->from, v->from + v->n);
    const double bend = (fabs(c[3]) * reach + fabs(c[2])) * reach * reach;
    if (v->most >= binade_end(v) || c[0] > 0x1p30 || fabs(c[1]) > 0x1p16) {
        return false;
    }
    /* `coarse` has 12 bits and t has 12, so that their product is exact. */
    const double whole = nearest_whole(c[1]);
    const double coarse = nearest_whole((c[1] - whole) * 0x1p12) * 0x1p-12;
    const uint32_t binades = (uint32_t)(double_bits(v->ulp) >> 52) - (1023 - 149);
    const int64_t start = (int64_t)(nearest_whole(c[0]) + whole * v->from);
    e->margin = v->error * per_ulp + (bend + 1) * 0x1p-21;
    const struct in_ulps form = {v->sign + (binades << 23) + (uint32_t)start,
                                 (uint32_t)(int32_t)whole,
                                 (float)coarse,
                                 {(float)(c[0] - nearest_whole(c[0])),
                                  (float)(c[1] - whole - coarse), (float)c[2], (float)c[3]},
                                 float_bits((float)(0.5 - e->margin)),
                                 float_bits((float)(0.5 + e->margin))};
    int32_t counts[2] = {0};
    e->most = f32_value(left ? largest_of_rest(&form, got, v->from, v->n, left)
                             : largest_error(&form, got, v->from, v->n, counts));
    e->margin += e->most * 0x1p-22;
    e->misrounded = (uint32_t)counts[0];
    /* The bits count ulps only while the results stay in the binade, and do not reach Inf. */
    const double apart = (e->most + e->margin) * v->ulp;
    const double binade_start = binades ? binade_end(v) / 2 : 0;
    const bool stays =
        v->least - apart > binade_start - v->ulp && v->most + apart < binade_end(v) + v->ulp;
    return counts[0] == counts[1] && stays && e->margin < NO_ERROR;
}

static bool are_within_bounds(const struct contract *c, const struct values *v,
                              const struct errors *e) {
    const double ulps = e->most + e->margin;
    return !e->misrounded ||
           (c->bounded && (ulps < c->bounds[BOUND_ULP] || ulps * v->ulp < c->bounds[BOUND_ABS] ||
                           ulps * v->ulp < c->bounds[BOUND_REL] * v->least));
}

/* Whether they might have the largest error of some kind so far. The sizes are only estimates. */
static bool may_set_record(const struct accuracy *known, const struct values *v,
                           const struct errors *e) {
    const double apart = e->most * v->ulp;
    if (e->most < NO_ERROR) {
        return false;
    }
    bool may = e->most + e->margin >= known->error || apart > known->sizes.absolute;
    may |= v->most >= FLT_MIN && apart > known->sizes.relative * v->least;
    for (int rung = 0; e->misrounded && rung < RUNGS && e->most + NO_ERROR > rung_ulps(rung);
         rung++) {
        may |= apart > known->sizes.past[rung];
    }
    return may;
}

static bool minds_subnormals(const struct contract *c) {
    return c->flush != FLUSH_NONE || c->ignore;
}

/* Whether the contract has a rule for this stretch that the screen knows nothing of. */
static bool has_other_rules(const struct contract *c, const struct stretch *s, uint32_t x) {
    /* A power of two, such as 1, may have a result that must be exact. */
    return s->kind == STRETCH_UNKNOWN || (x & 0x7FFFFF) == 0 ||
           (minds_subnormals(c) && (x & 0x7F800000) == 0);
}

static bool is_in_range(const struct contract *c, const struct values *v) {
    return v->most <= FLT_MAX / 2 && !(minds_subnormals(c) && v->least < 2 * FLT_MIN);
}

static void add_results(struct tally *tally, uint32_t x, size_t n, const struct errors *e) {
    float *row = &tally->accuracy.rows[x >> 23];
    *row = MAX_OF(*row, e->most < NO_ERROR ? 0 : (float)e->most);
    tally->accuracy.misrounded += e->misrounded;
    tally->inputs += n;
}

bool screen_math(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                 struct tally *tally) {
    const struct contract *c = &oracle->contract;
    const uint32_t x = (uint32_t)first.x[0];
    const uint32_t *got = out;
    const struct stretch stretch = polynomial_at(oracle->op.function, x);
    *n = MIN_OF(*n, stretch.count - (x - stretch.first));
    if (has_other_rules(c, &stretch, x)) {
        return false;
    }
    if (stretch.kind == STRETCH_LEVEL) {
        return screen_level(oracle, first, out, *n, tally);
    }
    const struct values v = values_of(&stretch, x, *n);
    if (!is_in_range(c, &v)) {
        return false;
    }
    struct errors e = {0};
    const bool is_constant = got[0] == got[*n - 1] && lanes_all_equal(out, sizeof *got, *n, got[0]);
    const bool is_measured =
        (is_constant && measure_constant(&v, got[0], &e)) || measure_each(&v, got, &e, NULL);
    if (!is_measured || !are_within_bounds(c, &v, &e) || may_set_record(&tally->accuracy, &v, &e)) {
        return false;
    }
    add_results(tally, x, *n, &e);
    return true;
}

bool sift_math(const struct oracle *oracle, struct input first, const void *out, size_t *n,
               struct tally *tally, uint8_t *left) {
    const uint32_t x = (uint32_t)first.x[0];
    const struct stretch stretch = polynomial_at(oracle->op.function, x);
    *n = MIN_OF(*n, stretch.count - (x - stretch.first));
    if (has_other_rules(&oracle->contract, &stretch, x) || stretch.kind == STRETCH_LEVEL) {
        return false;
    }
    const struct values v = values_of(&stretch, x, *n);
    struct errors e = {0};
    if (!is_in_range(&oracle->contract, &v) || !measure_each(&v, out, &e, left)) {
        return false;
    }
    const size_t count = marks_count(left, *n);
    if (count > *n / SIFTED_SHARE || may_set_record(&tally->accuracy, &v, &e)) {
        return false;
    }
    add_results(tally, x, *n - count, &e);
    return true;
}
