#include "sweeps/judge/screen_rotation.h"

#include "oracle/fast/rotation.h"
#include "sweeps/judge/marks.h"

#include <math.h>

/* An error that is under all three passes, and sets no record. */
struct limits {
    double ulps;
    double absolute;
    double relative;
};

static struct limits limits_of(const struct contract *c, const struct accuracy *known, uint32_t x) {
    const double most = 0x1p20; /* No result this close is a zero, whose sign would matter. */
    const double allowed = c->bounded ? MIN_OF(MAX_OF(c->bounds[BOUND_ULP], 0.5), most) : 0.5;
    struct limits limits = {MIN_OF(allowed, MIN_OF(known->error, known->rows[x >> 23])),
                            known->sizes.absolute, known->sizes.relative};
    for (int rung = 0; rung < RUNGS && limits.ulps > MAX_OF(rung_ulps(rung), 0.5); rung++) {
        limits.absolute = MIN_OF(limits.absolute, known->sizes.past[rung]);
    }
    return limits;
}

struct sighting {
    bool is_clear; /* It is under every limit, and is not too close to a midpoint to be sure of. */
    bool is_misrounded;
};

static inline struct sighting sight(const struct rotation *r, const struct limits *limits,
                                    float got, size_t i) {
    const double value = r->a * r->cosines[i] + r->b * r->sines[i];
    const double apart = fabs(got - value);
    const double least = fabs(value) - ROTATION_ERROR;
    const double ulp = double_from_bits(double_bits(least) & DOUBLE_EXPONENT) * FLT_EPSILON;
    const double limit =
        MIN_OF(MIN_OF(limits->ulps * ulp, limits->relative * least), limits->absolute);
    const double past_half = apart - ulp / 2;
    return (struct sighting){(apart + ROTATION_ERROR < limit) & (fabs(past_half) > ROTATION_ERROR),
                             past_half > 0};
}

/* False unless every result is clear. */
VECTORISED static bool count_misrounded(const struct rotation *rotation, struct limits limits,
                                        const float *restrict got, size_t n, uint64_t *misrounded) {
    const struct rotation r = *rotation;
    uint64_t count = 0;
    uint64_t unclear = 0;
    for (size_t i = 0; i < n; i++) {
        const struct sighting s = sight(&r, &limits, got[i], i);
        unclear |= s.is_clear ? 0 : UINT64_MAX;
        count += s.is_misrounded ? 1 : 0;
    }
    *misrounded = count;
    return !unclear;
}

VECTORISED static void mark_unclear(const struct rotation *rotation, struct limits limits,
                                    const float *restrict got, size_t n, uint8_t *restrict left) {
    const struct rotation r = *rotation;
    for (size_t i = 0; i < n; i++) {
        left[i] = sight(&r, &limits, got[i], i).is_clear ? 0 : 1;
    }
}

bool screen_rotation(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                     struct tally *tally) {
    const uint32_t x = (uint32_t)first.x[0];
    const struct rotation rotation = rotation_at(oracle->op.function, x);
    uint64_t misrounded = 0;
    *n = MIN_OF(*n, rotation.count);
    if (!count_misrounded(&rotation, limits_of(&oracle->contract, &tally->accuracy, x), out, *n,
                          &misrounded)) {
        return false;
    }
    tally->accuracy.misrounded += misrounded;
    tally->inputs += *n;
    return true;
}

bool sift_rotation(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                   struct tally *tally, uint8_t *left) {
    const uint32_t x = (uint32_t)first.x[0];
    const struct rotation rotation = rotation_at(oracle->op.function, x);
    *n = MIN_OF(*n, rotation.count);
    /* With no bound, only a correctly rounded result is clear. */
    mark_unclear(&rotation, limits_of(&(struct contract){0}, &tally->accuracy, x), out, *n, left);
    const size_t count = marks_count(left, *n);
    if (count > *n / SIFTED_SHARE) {
        return false;
    }
    tally->inputs += *n - count;
    return true;
}
