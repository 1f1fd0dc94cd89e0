#include "subject.h"

#include <everyfloat/everyfloat.h>

uint16_t subject_f16(float x) {
    return ef_f32_to_f16(x).bits;
}

uint16_t subject_truncated_bf16(float x) {
    return ef_f32_to_bf16_round(x, EF_ROUND_TOWARD_ZERO).bits;
}

void subject_add(uint16_t *out, const uint16_t *x, const uint16_t *y, size_t n) {
    enum { PIECE = 1024 };
    _Alignas(64) float sums[PIECE];
    for (size_t at = 0; at < n; at += PIECE) {
        const size_t length = n - at < PIECE ? n - at : PIECE;
        ef_f16_to_f32_array(sums, (const ef_f16 *)x + at, length);
        ef_f16_axpy(length, 1, (const ef_f16 *)y + at, sums);
        ef_f32_to_f16_array((ef_f16 *)out + at, sums, length);
    }
}
