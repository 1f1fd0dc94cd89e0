/* Quantisers as people write them, with faults that have been shipped. With NONE, each is right. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum fault {
    NONE,
    AFTER_DIVIDING,
    FLOAT_LOG2,
    WRAPS,
    CEILING,
    NO_FLOOR,
    NIBBLES_SWAPPED,
    TIES_AWAY,
    TIES_TOWARD_ZERO,
    DROPS_NAN,
    SIGNED_MAXIMUM,
    SKIPS_LAST_LANE,
    HALF_SIZE,
    NO_CLAMP,
    ONE_PAIR,
    UNWRITTEN_SCALES,
    SKIPS_ODD_BLOCK,
    WRITES_PAST_SCALES,
    READS_PAST_X,
    CHANGES_X,
    CRASHES,
    SHIFTED_SCALE,
    ONE_BYTE,
    SKIPS_ZERO_SCALE,
};

static inline float from_bits(uint32_t bits) {
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline uint32_t to_bits(float x) {
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* Element i of an array of f32 or of bf16. */
static inline float element(const void *x, size_t size, size_t i) {
    return size == 4 ? ((const float *)x)[i] : from_bits((uint32_t)((const uint16_t *)x)[i] << 16);
}

static inline uint8_t to_e2m1(float x, enum fault fault) {
    static const float midpoints[] = {0.25F, 0.75F, 1.25F, 1.75F, 2.5F, 3.5F, 5};
    unsigned code = 0;
    for (unsigned i = 0; i < 7; i++) {
        const int tie_rises = fault == TIES_AWAY || (fault != TIES_TOWARD_ZERO && i % 2);
        code += fabsf(x) > midpoints[i] || (tie_rises && fabsf(x) == midpoints[i]);
    }
    return (uint8_t)(code | (signbit(x) ? 8 : 0));
}

static inline float from_e2m1(unsigned code) {
    static const float values[] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6};
    return code & 8 ? -values[code & 7] : values[code & 7];
}

static inline uint8_t to_e4m3(float x, enum fault fault) {
    const uint8_t sign = signbit(x) ? 0x80 : 0;
    const float a = fault == NO_CLAMP || isnan(x) ? fabsf(x) : fminf(fabsf(x), 448);
    if (!(a <= 464)) {
        return sign | 0x7F;
    }
    if (a < 0x1p-6F) {
        return sign | (uint8_t)nearbyintf(a * 512);
    }
    return sign | (uint8_t)(((to_bits(a) + 0x7FFFF + (to_bits(a) >> 20 & 1)) >> 20) - (120 << 3));
}

static inline float from_e4m3(uint8_t code) {
    const unsigned magnitude = code & 0x7F;
    const float a =
        magnitude < 8 ? (float)magnitude / 512 : from_bits((magnitude + (120 << 3)) << 20);
    return magnitude == 0x7F ? NAN : copysignf(a, code & 0x80 ? -1.0F : 1.0F);
}

static inline float maximum_of(const void *x, size_t size, size_t first, size_t n,
                               enum fault fault) {
    uint32_t most = 0;
    for (size_t i = first; i < first + n - (fault == SKIPS_LAST_LANE); i++) {
        const float each = element(x, size, i);
        const int is_missed =
            (fault == DROPS_NAN && isnan(each)) || (fault == SIGNED_MAXIMUM && each < 0);
        most = !is_missed && to_bits(fabsf(each)) > most ? to_bits(fabsf(each)) : most;
    }
    return from_bits(most);
}

static inline uint8_t mx_scale(float maximum, int emax, enum fault fault) {
    int byte = (int)(to_bits(maximum) >> 23) - emax;
    if (!isfinite(maximum)) {
        return 0xFF;
    }
    if (fault == AFTER_DIVIDING) {
        byte = (int)(to_bits(maximum / 6) >> 23);
    } else if (fault == FLOAT_LOG2 && maximum > 0) {
        byte = (int)floorf(log2f(maximum)) - emax + 127;
    } else if (fault == CEILING) {
        byte += (to_bits(maximum) & 0x7FFFFF) != 0;
    }
    return (uint8_t)(byte > 0 || (fault == WRAPS && maximum >= 0x1p-126F) ? byte : 0);
}

static inline float mx_reciprocal(uint8_t scale, enum fault fault) {
    return ldexpf(1, 127 - (fault == HALF_SIZE && scale == 0 ? 1 : scale));
}

static inline void mxfp4(uint8_t *out, uint8_t *scales, void *x, size_t size, size_t n,
                         enum fault fault) {
    const size_t blocks = fault == SKIPS_ODD_BLOCK ? n / 64 * 2 : n / 32;
    for (size_t b = 0; b < blocks; b++) {
        const float maximum = maximum_of(x, size, 32 * b, 32, fault);
        const uint8_t scale = mx_scale(maximum, 2, fault);
        const float reciprocal = mx_reciprocal(scale, fault);
        if (fault == CRASHES && maximum == 5.5F) {
            abort();
        }
        if (fault != UNWRITTEN_SCALES && (fault != SKIPS_ZERO_SCALE || maximum != 0)) {
            scales[b] = scale;
        }
        for (size_t i = 32 * b; i < 32 * b + 32; i += 2) {
            const uint8_t first = to_e2m1(element(x, size, i) * reciprocal, fault);
            const uint8_t second = to_e2m1(element(x, size, i + 1) * reciprocal, fault);
            out[i / 2] =
                (uint8_t)(fault == NIBBLES_SWAPPED ? first << 4 | second : first | second << 4);
            if (fault == ONE_PAIR && maximum == 5.53125F &&
                fabsf(element(x, size, i)) == 1.2578125F) {
                out[i / 2]--;
            }
            if (fault == ONE_PAIR && maximum == 5.53125F &&
                fabsf(element(x, size, i + 1)) == 1.2578125F) {
                out[i / 2] -= 16;
            }
        }
    }
    if (fault == WRITES_PAST_SCALES && blocks % 4) {
        scales[blocks] = 0;
    }
    if (fault == READS_PAST_X && n) {
        (void)((volatile char *)x)[n * size];
    }
    if (fault == CHANGES_X && n) {
        memset(x, 0, size);
    }
}

static inline void mxfp8(uint8_t *out, uint8_t *scales, const void *x, size_t size, size_t n,
                         enum fault fault) {
    for (size_t b = 0; b < n / 32; b++) {
        scales[b] = mx_scale(maximum_of(x, size, 32 * b, 32, fault), 8, fault);
        const float reciprocal = mx_reciprocal(scales[b], fault);
        for (size_t i = 32 * b; i < 32 * b + 32; i++) {
            out[i] = to_e4m3(element(x, size, i) * reciprocal, fault);
        }
    }
}

static inline void fp8block(uint8_t *out, float *scales, const void *x, size_t size, size_t n,
                            enum fault fault) {
    for (size_t b = 0; b < n / 128; b++) {
        const float maximum = maximum_of(x, size, 128 * b, 128, fault);
        scales[b] = (fault != NO_FLOOR && maximum < 1e-4F ? 1e-4F : maximum) / 448;
        for (size_t i = 128 * b; i < 128 * b + 128; i++) {
            out[i] = to_e4m3(element(x, size, i) / scales[b], fault);
        }
    }
}

static inline void nvfp4(uint8_t *out, uint8_t *scales, const void *x, size_t size, size_t n,
                         float global, enum fault fault) {
    for (size_t b = 0; b < n / 16; b++) {
        scales[b] = to_e4m3(maximum_of(x, size, 16 * b, 16, fault) / 6 / global, NONE);
        const float reciprocal = scales[b] ? 1 / global / from_e4m3(scales[b]) : 0;
        for (size_t i = 16 * b; i < 16 * b + 16; i += 2) {
            out[i / 2] = (uint8_t)(to_e2m1(element(x, size, i) * reciprocal, fault) |
                                   to_e2m1(element(x, size, i + 1) * reciprocal, fault) << 4);
        }
    }
}

static inline void from_mxfp4(float *out, const uint8_t *scales, const uint8_t *x, size_t n,
                              enum fault fault) {
    for (size_t i = 0; i < n; i++) {
        const uint8_t byte = scales[i / 32];
        const float right = byte == 0xFF ? NAN : ldexpf(1, byte - 127);
        const size_t shift = (i + (fault == NIBBLES_SWAPPED)) % 2 * 4;
        const unsigned pair = fault == ONE_BYTE && x[i / 2] == 0x77 ? 0x76 : x[i / 2];
        out[i] = from_e2m1(pair >> shift & 15) *
                 (fault == SHIFTED_SCALE ? from_bits((uint32_t)byte << 23) : right);
    }
}

static inline int8_t clamp_i8(float x) {
    return (int8_t)fminf(fmaxf(x, -128), 127);
}
