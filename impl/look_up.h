/* Widens a format of at most 8 bits through a table that AVX-512 holds in registers. The scalar
 * routine fills the table; the low half of each f32 is zero, so the table holds only the top. */
#ifndef IMPL_LOOK_UP_H
#define IMPL_LOOK_UP_H

#include <everyfloat/convert.h>

#if defined(__AVX512BW__) && !defined(EF_PORTABLE)
#include <immintrin.h>

/* Converts the whole vectors at the start of a long array, and returns their length. */
EF_INLINE size_t look_up(ef_layout_ f, float *out, const uint8_t *x, size_t n) {
    if (n < 1024) {
        return 0;
    }
    union {
        uint16_t tops[256];
        __m512i rows[8];
    } table;
    for (uint32_t i = 0; i < 256; i++) {
        table.tops[i] = (uint16_t)(ef_f32_bits_(ef_widen_(f, i)) >> 16);
    }
    for (size_t i = 0; i + 32 <= n; i += 32) {
        /* Fours of bytes are dealt out so that unpacking the tops puts them back in order. */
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
#else
#define look_up(f, out, x, n) ((size_t)0)
#endif

#endif
