#include "subject.h"

#include <everyfloat/convert.h>

uint16_t subject_f16(float x) {
    return ef_f32_to_f16(x).bits;
}

uint16_t subject_truncated_bf16(float x) {
    return ef_f32_to_bf16_round(x, EF_ROUND_TOWARD_ZERO).bits;
}
