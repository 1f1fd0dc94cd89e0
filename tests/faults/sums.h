/* Sums and dot products of f16, with faults that have been shipped. With NONE, each is right. */
#include <everyfloat/convert.h>

#include <math.h>

enum fault {
    NONE,
    IN_F16,
    LANES_IN_F16,
    ROUNDS_PRODUCTS,
    CUTS_X,
    DROPS_ODD_BLOCK,
    DROPS_FIRST,
    COUNTS_TWICE,
    LONG_CALLS,
    SKIPS_ZEROS,
    FLUSHES,
    SKIPS_SMALL,
    READS_PAST
};

static inline float wide(uint16_t bits) {
    return ef_f16_to_f32((ef_f16){bits});
}

static inline float in_f16(float x) {
    return ef_f16_to_f32(ef_f32_to_f16(x));
}

/* Eight partial sums, which are added at the end. Without `y`, it is a plain sum. */
static inline float total(const uint16_t *x, const uint16_t *y, size_t n, enum fault fault) {
    float lanes[8] = {0};
    size_t end = fault == DROPS_ODD_BLOCK ? n / 64 * 64 : n + (fault == READS_PAST && n % 2);
    end -= fault == LONG_CALLS && n > 100000;
    for (size_t i = fault == DROPS_FIRST; i < end; i++) {
        const float first =
            fault == FLUSHES && !(x[i] & 0x7C00) ? 0 : wide(fault == CUTS_X ? x[i] & 0xFFF8 : x[i]);
        const float product = fault == SKIPS_ZEROS && first == 0 ? 0 : first * (y ? wide(y[i]) : 1);
        if (fault == SKIPS_SMALL && fabsf(product) == 0x1p-8F) {
            continue;
        }
        float *sum = &lanes[fault == IN_F16 ? 0 : i % 8];
        *sum += (fault == ROUNDS_PRODUCTS ? in_f16(product) : product) *
                (fault == COUNTS_TWICE && n == 77 && i == 40 ? 2.0F : 1.0F);
        *sum = fault == IN_F16 || fault == LANES_IN_F16 ? in_f16(*sum) : *sum;
    }
    return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
           ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
}
