/* Narrows f32s to bf16, and to formats of up to 8 bits, in 16-bit lanes. A vector holds twice as
 * many of those as the generic routine's 32-bit lanes. */
#ifndef IMPL_KERNELS_LANES_H
#define IMPL_KERNELS_LANES_H

#include "stream.h"

#include <everyfloat/convert.h>

#ifdef __AVX2__

#ifdef __AVX512BW__
#include "avx512.h"
#else
#include "avx2.h"
#endif

enum { LANES = sizeof(vector) / 2, LANES_PIECE = 64 };

typedef uint16_t lanes __attribute__((vector_size(sizeof(vector))));
typedef int8_t byte_lanes __attribute__((vector_size(sizeof(vector))));

typedef long long loose_vector __attribute__((vector_size(sizeof(vector)), aligned(1), may_alias));

#define APPLY(name, x, y) ((lanes)INTRINSIC(name)((vector)(x), (vector)(y)))

EF_INLINE lanes in_all_lanes(uint32_t x) {
    return (lanes){0} + (uint16_t)x;
}

/* The top half of an f32 is a bf16. */
struct halves {
    lanes high;
    lanes low;
};

/* Of LANES f32s. `most` keeps the largest magnitude among the high halves. */
EF_INLINE struct halves split(const float *x, lanes *most) {
    const vector lows_first =
        in_each_block(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    const lanes first = APPLY(shuffle_epi8, INTRINSIC(loadu_ps)(x), lows_first);
    const lanes second = APPLY(shuffle_epi8, INTRINSIC(loadu_ps)(x + LANES / 2), lows_first);
    const lanes high = APPLY(unpackhi_epi64, first, second);
    *most = APPLY(max_epu16, *most, high & 0x7FFF);
    return (struct halves){high, APPLY(unpacklo_epi64, first, second)};
}

/* It carries if the low half is over 0x8000, or is that and the high half is odd. */
EF_INLINE vector to_bf16(const float *x, lanes *most) {
    const struct halves h = split(x, most);
    const lanes carry = APPLY(avg_epu16, h.low, (h.high & 1) | 0x7FFE) >> 15;
    return order_two((vector)(h.high + carry));
}

/* The magnitude's code. The f32 is first rounded to odd, as a bf16, which keeps enough bits that
 * rounding it again is the same as rounding once. */
EF_INLINE lanes small_magnitude(ef_layout_ f, bool saturate, struct halves h) {
    const uint32_t offset = ef_offset_(f) >> 16;
    const uint32_t last = ef_largest_(f) + (!saturate && f.family != EF_FINITE_);
    const lanes odd = (h.high & 0x7FFF) | APPLY(min_epu16, h.low, in_all_lanes(1));
    const lanes size = APPLY(min_epu16, odd, in_all_lanes(offset + (last << (7 - f.mantissa))));
    /* A subnormal result is the significand, halved for each binade that it lies below the normal
     * range. The factor does that, and leaves the code in the high byte. */
    const lanes binade = APPLY(min_epu16, size & 0x7F80, in_all_lanes(offset + 0x80));
    const lanes too_small = in_all_lanes(offset - ((uint32_t)(f.mantissa + 1) << 7));
    const vector factors = in_each_block(_mm_set_epi64x(0, 0x100804020100));
    const lanes factor = APPLY(shuffle_epi8, factors, APPLY(subs_epu16, binade, too_small) >> 7);
    const lanes fixed = (size - binade + 0x80) * factor;
    /* This multiply drops a byte and sends ties up, so an even code is first lowered a little. */
    return APPLY(mulhrs_epi16, fixed - (~(fixed >> 8) & 1), in_all_lanes(0x80));
}

EF_INLINE vector to_small(ef_layout_ f, bool saturate, const float *x, lanes *most) {
    const struct halves first = split(x, most);
    const struct halves second = split(x + LANES, most);
    const byte_lanes magnitude = (byte_lanes)APPLY(
        packus_epi16, small_magnitude(f, saturate, first), small_magnitude(f, saturate, second));
    const lanes signs = APPLY(packs_epi16, first.high, second.high) & 0x8080;
    const byte_lanes sign = (byte_lanes)(signs >> (8 - ef_width_(f)));
    const byte_lanes kept = f.family == EF_FNUZ_ ? sign & (magnitude != 0) : sign;
    return order_four((vector)(magnitude | kept));
}

/* Converts the whole pieces at the start of an array, and returns their length. A piece that may
 * hold a NaN, or a bf16 to saturate, is done again by `generic`. */
EF_INLINE size_t narrow_lanes(ef_layout_ f, bool saturate, any_kernel *generic, char *out,
                              const float *x, size_t n) {
    const bool is_small = ef_width_(f) <= 8;
    const size_t size = is_small ? 1 : 2;
    if (!is_small && ef_width_(f) != 16) {
        return 0;
    }
    for (size_t i = 0; i + LANES_PIECE <= n; i += LANES_PIECE) {
        lanes most = {0};
#pragma GCC unroll 4
        for (size_t k = 0; k < LANES_PIECE; k += sizeof(vector) / size) {
            const vector result =
                is_small ? to_small(f, saturate, x + i + k, &most) : to_bf16(x + i + k, &most);
            *(loose_vector *)(out + (i + k) * size) = result;
        }
        if (!EF_USUALLY_(!any_above((vector)most, (vector)in_all_lanes(0x7F7E)))) {
            generic(out + i * size, x + i, LANES_PIECE);
        }
    }
    return n - n % LANES_PIECE;
}

#else
#define narrow_lanes(f, saturate, generic, out, x, n) ((size_t)0)
#endif

#endif
