/* The array quantisers. Each step of the scalar block form runs over a whole piece of the array, so
 * that its loop fills the widest vectors. */
#ifndef IMPL_KERNELS_QUANTISE_H
#define IMPL_KERNELS_QUANTISE_H

#include <everyfloat/quantise.h>

#include "host.h"

enum { PIECE_BLOCKS = 32, FETCH_AHEAD = 1024 };

/* A block format, with the argument that its scales depend on. */
struct blocking {
    ef_layout_ element;
    size_t size;
    ef_scale_rule rule;
    float global;
};

EF_INLINE bool is_mx(struct blocking f) {
    return f.size == EF_MX_BLOCK;
}

EF_INLINE size_t block_bytes(struct blocking f) {
    return f.size * (size_t)ef_width_(f.element) / 8;
}

/* `#pragma GCC unroll` keeps a short loop whole until it has been vectorised. */
EF_INLINE void find_scalings(struct blocking f, uint8_t *restrict scales,
                             uint32_t *restrict factors, const float *restrict x, size_t blocks) {
    _Alignas(64) uint32_t maxima[PIECE_BLOCKS];
    for (size_t b = 0; b < blocks; b++) {
        maxima[b] = ef_maximum_(x + b * f.size, (int)f.size);
    }
#pragma GCC unroll 1
    for (size_t b = 0; b < blocks; b++) {
        const ef_scaling_ scaling = is_mx(f) ? ef_mx_scaling_(f.element, maxima[b], f.rule)
                                             : ef_nvfp4_scaling_(maxima[b], f.global);
        scales[b] = (uint8_t)scaling.scale;
        factors[b] = scaling.factor;
    }
}

EF_INLINE void quantise_piece(struct blocking f, uint8_t *restrict out, uint8_t *restrict scales,
                              const float *restrict x, size_t blocks) {
    static const float zeros[EF_MX_BLOCK];
    _Alignas(64) uint32_t factors[PIECE_BLOCKS];
    _Alignas(64) uint32_t codes[PIECE_BLOCKS * EF_MX_BLOCK];
    find_scalings(f, scales, factors, x, blocks);
    for (size_t b = 0; b < blocks; b++) {
        const float *block = factors[b] ? x + b * f.size : zeros;
        for (size_t i = 0; i < f.size; i += 16) {
            __builtin_prefetch(x + b * f.size + i + FETCH_AHEAD);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < f.size; i++) {
            codes[b * f.size + i] =
                ef_element_(f.element, ef_f32_mul_(ef_f32_bits_(block[i]), factors[b]));
        }
    }
    if (ef_width_(f.element) == 8) {
        for (size_t i = 0; i < blocks * f.size; i++) {
            out[i] = (uint8_t)codes[i];
        }
        return;
    }
    _Alignas(64) uint8_t bytes[PIECE_BLOCKS * EF_MX_BLOCK];
    for (size_t i = 0; i < blocks * f.size; i++) {
        bytes[i] = (uint8_t)codes[i];
    }
    for (size_t i = 0; i < blocks * f.size / 2; i++) {
        out[i] = (uint8_t)(bytes[2 * i] | bytes[2 * i + 1] << 4);
    }
}

EF_INLINE void quantise(struct blocking f, void *out, void *scales, const float *x, size_t blocks) {
    const uint64_t saved = enter_host();
    size_t b = 0;
    for (; b + PIECE_BLOCKS <= blocks; b += PIECE_BLOCKS) {
        quantise_piece(f, (uint8_t *)out + b * block_bytes(f), (uint8_t *)scales + b,
                       x + b * f.size, PIECE_BLOCKS);
    }
    for (; b < blocks; b++) {
        quantise_piece(f, (uint8_t *)out + b * block_bytes(f), (uint8_t *)scales + b,
                       x + b * f.size, 1);
    }
    leave_host(saved);
}

/* `widen` is the array conversion of the elements. */
EF_INLINE void dequantise(struct blocking f,
                          void (*widen)(float *, const void *, size_t, bool is_fp4),
                          float *restrict out, const uint8_t *restrict scales,
                          const uint8_t *restrict x, size_t blocks) {
    enum { MOST = 2048 };
    _Alignas(64) uint8_t unpacked[MOST] = {0};
    const uint64_t saved = enter_host();
    for (size_t first = 0; first < blocks; first += MOST / f.size) {
        const size_t count = blocks - first < MOST / f.size ? blocks - first : MOST / f.size;
        const uint8_t *codes = x + first * block_bytes(f);
        float *values = out + first * f.size;
        _Alignas(64) uint32_t factors[MOST / EF_NVFP4_BLOCK];
        const bool is_fp4 = ef_width_(f.element) == 4;
        const size_t bytes = count * block_bytes(f);
        for (size_t i = 0; is_fp4 && i < bytes; i++) {
            unpacked[2 * i] = codes[i] & 15;
            unpacked[2 * i + 1] = codes[i] >> 4;
        }
        widen(values, is_fp4 ? unpacked : codes, is_fp4 ? 2 * bytes : bytes, is_fp4);
        for (size_t b = 0; b < count; b++) {
            const uint8_t scale = scales[first + b];
            factors[b] = is_mx(f) ? ef_mx_factor_((ef_e8m0){scale})
                                  : ef_nvfp4_factor_((ef_e4m3){scale}, f.global);
        }
        for (size_t b = 0; b < count; b++) {
#pragma GCC unroll 4
            for (size_t i = 0; i < f.size; i++) {
                values[b * f.size + i] =
                    ef_dequantised_(ef_f32_bits_(values[b * f.size + i]), factors[b]);
            }
        }
    }
    leave_host(saved);
}

#endif
