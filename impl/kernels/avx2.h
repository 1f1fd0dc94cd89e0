/* What lanes.h needs of AVX2. */
#ifndef IMPL_KERNELS_AVX2_H
#define IMPL_KERNELS_AVX2_H

#include <everyfloat/types.h>
#include <immintrin.h>

typedef __m256i vector;

#define INTRINSIC(name) _mm256_##name

EF_INLINE vector in_each_block(__m128i x) {
    return _mm256_broadcastsi128_si256(x);
}

/* Packing works within 128-bit blocks. These restore the order after two vectors were packed into
 * one, and after four were. */
EF_INLINE vector order_two(vector x) {
    return _mm256_permute4x64_epi64(x, _MM_SHUFFLE(3, 1, 2, 0));
}

EF_INLINE vector order_four(vector x) {
    return _mm256_permutevar8x32_epi32(x, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

EF_INLINE bool any_above(vector x, vector limit) {
    return _mm256_movemask_epi8(_mm256_cmpgt_epi16(x, limit)) != 0;
}

#endif
