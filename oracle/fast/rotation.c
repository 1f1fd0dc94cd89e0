#include "oracle/fast/rotation.h"

#include <mpfr.h>

enum { PRECISION = 24, STEPS = 1024 };

struct angle {
    long double cosine;
    long double sine;
};

/* An input is a whole number of its binade's ulps. */
struct binade {
    uint32_t field;
    struct angle powers[PRECISION]; /* Of 1, 2, 4 and so on ulps, from MPFR. */
    double cosines[STEPS];          /* Of 0, 1, 2 and so on. */
    double sines[STEPS];
};

static struct angle angle_of(const struct binade *b, uint32_t ulps) {
    struct angle sum = {1, 0};
    for (; ulps; ulps &= ulps - 1) {
        const struct angle *term = &b->powers[__builtin_ctz(ulps)];
        sum = (struct angle){sum.cosine * term->cosine - sum.sine * term->sine,
                             sum.sine * term->cosine + sum.cosine * term->sine};
    }
    return sum;
}

static void binade_fill(struct binade *b, uint32_t field) {
    MPFR_DECL_INIT(x, 2);
    MPFR_DECL_INIT(sine, 128);
    MPFR_DECL_INIT(cosine, 128);
    b->field = field;
    for (int k = 0; k < PRECISION; k++) {
        mpfr_set_ui_2exp(x, 1, (int)field - 150 + k, MPFR_RNDN);
        mpfr_sin_cos(sine, cosine, x, MPFR_RNDN);
        b->powers[k] = (struct angle){mpfr_get_ld(cosine, MPFR_RNDN), mpfr_get_ld(sine, MPFR_RNDN)};
    }
    for (uint32_t k = 0; k < STEPS; k++) {
        const struct angle angle = angle_of(b, k);
        b->cosines[k] = (double)angle.cosine;
        b->sines[k] = (double)angle.sine;
    }
}

static bool is_cosine(const struct function *f) {
    return strcmp(f->name, "cos") == 0;
}

bool rotation_serves(const struct function *f, uint32_t x) {
    const uint32_t size = x & 0x7FFFFFFF;
    return size >= 0x40800000 && size < 0x7F800000 && (is_cosine(f) || strcmp(f->name, "sin") == 0);
}

struct rotation rotation_at(const struct function *f, uint32_t x) {
    static _Thread_local struct binade binade;
    const uint32_t field = x >> 23 & 0xFF;
    if (binade.field != field) {
        binade_fill(&binade, field);
    }
    const struct angle start = angle_of(&binade, (x & 0x7FFFFF) | 0x800000);
    const double sine = (double)start.sine;
    const double cosine = (double)start.cosine;
    const size_t count = MIN_OF(STEPS, 0x800000 - (x & 0x7FFFFF));
    if (is_cosine(f)) {
        return (struct rotation){cosine, -sine, binade.cosines, binade.sines, count};
    }
    const double sign = x >> 31 ? -1 : 1;
    return (struct rotation){sign * sine, sign * cosine, binade.cosines, binade.sines, count};
}
