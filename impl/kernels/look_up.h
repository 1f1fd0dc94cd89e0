/* Widens a format of at most 8 bits through a table that is held in registers. The scalar routine
 * fills the table; the low half of each f32 is zero, so the table holds only the top.
 * Each form converts the whole vectors at the start of an array, and returns their length. */
#ifndef IMPL_KERNELS_LOOK_UP_H
#define IMPL_KERNELS_LOOK_UP_H

#include <everyfloat/convert.h>

#if defined(__AVX512BW__) && !defined(EF_PORTABLE)
#include <immintrin.h>

EF_INLINE size_t look_up(ef_layout_ f, float *out, const uint8_t *x, size_t n) {
    if (n < 1024) {
        return 0;
    }
    union {
        uint16_t tops[256];
        __m512i rows[8];
    } table;
    for (uint32_t i = 0; i < 256; i++) {
        table.tops[i] = (uint16_t)(ef_widen_(f, i) >> 16);
    }
    for (size_t i = 0; i + 32 <= n; i += 32) {
        /* Permute groups of four bytes, so that the unpacking below restores their order. */
        const __m256i bytes = _mm256_permutevar8x32_epi32(
            _mm256_loadu_si256((const void *)(x + i)), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        const __m512i index = _mm512_cvtepu8_epi16(bytes);
        const __mmask32 bit6 = _mm512_test_epi16_mask(index, _mm512_set1_epi16(64));
        __m512i halves[2];
        for (int k = 0; k < 2; k++) {
            const __m512i *rows = table.rows + 4 * k;
            halves[k] =
                _mm512_mask_blend_epi16(bit6, _mm512_permutex2var_epi16(rows[0], index, rows[1]),
                                        _mm512_permutex2var_epi16(rows[2], index, rows[3]));
        }
        const __m512i tops =
            _mm512_mask_blend_epi16(_mm256_movepi8_mask(bytes), halves[0], halves[1]);
        _mm512_storeu_si512(out + i, _mm512_unpacklo_epi16(_mm512_setzero_si512(), tops));
        _mm512_storeu_si512(out + i + 16, _mm512_unpackhi_epi16(_mm512_setzero_si512(), tops));
    }
    return n - n % 32;
}
#elif defined(__AVX2__) && !defined(EF_PORTABLE)
#include <immintrin.h>

/* An AVX2 shuffle has only 16 rows, so each row holds a correction to add to the shifted magnitude.
 * The rows for Inf and NaN come first, then those for subnormals. All normal numbers share one row,
 * and the last row is for the code of -0. */
EF_INLINE size_t look_up(ef_layout_ f, float *out, const uint8_t *x, size_t n) {
    enum { NORMAL = 14, LONE_SIGN = 15 };
    const uint32_t sign = 1U << (ef_width_(f) - 1);
    const uint32_t specials = sign - 1 - ef_largest_(f);
    if (specials + (1U << f.mantissa) > NORMAL) {
        return 0;
    }
    uint8_t lows[16];
    uint8_t highs[16];
#pragma GCC unroll 16
    for (uint32_t i = 0; i < 16; i++) {
        const uint32_t size = i == LONE_SIGN ? 0 : (i - specials) & (sign - 1);
        const uint32_t top = ef_widen_(f, i == LONE_SIGN ? sign : size) << 1 >> 17;
        lows[i] = (uint8_t)(top - (size << (7 - f.mantissa)));
        highs[i] = (uint8_t)((top - (size << (7 - f.mantissa))) >> 8);
    }
    const __m256i low_rows = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)lows));
    const __m256i high_rows = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)highs));
    const __m256i mask = _mm256_set1_epi8((char)(sign - 1));
    const __m256i top_bit = _mm256_set1_epi8(INT8_MIN);
    const __m256i zero = _mm256_setzero_si256();
    for (size_t i = 0; i + 32 <= n; i += 32) {
        /* Permute groups of four bytes, so that unpacking twice restores their order. */
        const __m256i bytes = _mm256_permutevar8x32_epi32(
            _mm256_loadu_si256((const void *)(x + i)), _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
        const __m256i sizes = bytes & mask;
        const __m256i turned = _mm256_add_epi8(sizes, _mm256_set1_epi8((char)specials)) & mask;
        const __m256i lone = f.family == EF_FNUZ_ ? _mm256_cmpeq_epi8(bytes, top_bit) : zero;
        const __m256i row = _mm256_min_epu8(turned, _mm256_set1_epi8(NORMAL)) |
                            (lone & _mm256_set1_epi8(LONE_SIGN));
        const __m256i low = _mm256_shuffle_epi8(low_rows, row);
        const __m256i high = _mm256_shuffle_epi8(high_rows, row) ^
                             (_mm256_slli_epi16(bytes, 8 - ef_width_(f)) & top_bit);
        const __m256i added[] = {_mm256_unpacklo_epi8(low, high), _mm256_unpackhi_epi8(low, high)};
        const __m256i wide[] = {_mm256_unpacklo_epi8(sizes, zero),
                                _mm256_unpackhi_epi8(sizes, zero)};
        for (size_t k = 0; k < 2; k++) {
            const __m256i tops =
                _mm256_add_epi16(_mm256_slli_epi16(wide[k], 7 - f.mantissa), added[k]);
            _mm256_storeu_si256((void *)(out + i + 16 * k), _mm256_unpacklo_epi16(zero, tops));
            _mm256_storeu_si256((void *)(out + i + 16 * k + 8), _mm256_unpackhi_epi16(zero, tops));
        }
    }
    return n - n % 32;
}
#else
#define look_up(f, out, x, n) ((size_t)0)
#endif

#endif
