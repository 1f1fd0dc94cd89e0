/* What lanes.h needs of AVX-512. avx2.h describes each part. */
#ifndef IMPL_KERNELS_AVX512_H
#define IMPL_KERNELS_AVX512_H

#include <everyfloat/types.h>
#include <immintrin.h>

typedef __m512i vector;

#define INTRINSIC(name) _mm512_##name

EF_INLINE vector in_each_block(__m128i x) {
    return _mm512_broadcast_i32x4(x);
}

EF_INLINE vector order_two(vector x) {
    return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), x);
}

EF_INLINE vector order_four(vector x) {
    return _mm512_permutexvar_epi32(
        _mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0), x);
}

EF_INLINE bool any_above(vector x, vector limit) {
    return _mm512_cmpgt_epi16_mask(x, limit) != 0;
}

#endif
