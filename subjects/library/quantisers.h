/* The library's quantisers, as rows that the CPU's checks and the GPU's share. */
#ifndef SUBJECTS_LIBRARY_QUANTISERS_H
#define SUBJECTS_LIBRARY_QUANTISERS_H

#include <everyfloat/everyfloat.h>

/* A call's arrays and constants, as a kernel can take them. */
struct quantiser_call {
    void *out;
    void *x;
    void *scales;
    float scale;
    int8_t zero;
};

static inline struct quantiser_call quantiser_call_of(void *out, void *const *x, size_t n,
                                                      size_t block) {
    struct quantiser_call c = {out, x[0], x[1], 1, 0};
    if (n && block != EF_MX_BLOCK) {
        c.scale = *(const float *)x[block == 1 ? 1 : 2];
    }
    if (n && block == 1 && x[2]) {
        c.zero = (int8_t) * (const int32_t *)x[2];
    }
    return c;
}

/* Where step i of a call `c` starts, if each step has `each` elements of a type. */
#define AT(array, Type, each) ((Type *)c.array + i * (each))

#define MX_ROWS(X, T, Element, each, name, rule)                                                   \
    X(f32_to_##T##name, f32_to_##T, #name, 32,                                                     \
      (*AT(scales, ef_e8m0, 1) =                                                                   \
           ef_f32_to_##T##_block(AT(out, Element, each), AT(x, float, 32), rule)),                 \
      (c.out, c.scales, c.x, steps, rule))

/* X(row, operation, variant, elements in a step, the scalar step, the array function's arguments)
 */
#define QUANTISERS(X)                                                                              \
    X(f32_to_e4m3_scaled, f32_to_e4m3_scaled, "", 1,                                               \
      (*AT(out, ef_e4m3, 1) = ef_f32_to_e4m3_scaled(*AT(x, float, 1), c.scale)),                   \
      (c.out, c.x, steps, c.scale))                                                                \
    X(f32_to_e5m2_scaled, f32_to_e5m2_scaled, "", 1,                                               \
      (*AT(out, ef_e5m2, 1) = ef_f32_to_e5m2_scaled(*AT(x, float, 1), c.scale)),                   \
      (c.out, c.x, steps, c.scale))                                                                \
    X(f32_to_i8_scaled, f32_to_i8_scaled, "", 1,                                                   \
      (*AT(out, int8_t, 1) = ef_f32_to_i8_scaled(*AT(x, float, 1), c.scale, c.zero)),              \
      (c.out, c.x, steps, c.scale, c.zero))                                                        \
    MX_ROWS(X, mxfp8, ef_e4m3, 32, , EF_SCALE_FLOOR)                                               \
    MX_ROWS(X, mxfp8, ef_e4m3, 32, rceil, EF_SCALE_RCEIL)                                          \
    MX_ROWS(X, mxfp4, uint8_t, 16, , EF_SCALE_FLOOR)                                               \
    MX_ROWS(X, mxfp4, uint8_t, 16, rceil, EF_SCALE_RCEIL)                                          \
    X(f32_to_nvfp4, f32_to_nvfp4, "", 16,                                                          \
      (*AT(scales, ef_e4m3, 1) =                                                                   \
           ef_f32_to_nvfp4_block(AT(out, uint8_t, 8), AT(x, float, 16), c.scale)),                 \
      (c.out, c.scales, c.x, steps, c.scale))                                                      \
    X(mxfp8_to_f32, mxfp8_to_f32, "", 32,                                                          \
      (ef_mxfp8_to_f32_block(AT(out, float, 32), AT(x, ef_e4m3, 32), *AT(scales, ef_e8m0, 1))),    \
      (c.out, c.scales, c.x, steps))                                                               \
    X(mxfp4_to_f32, mxfp4_to_f32, "", 32,                                                          \
      (ef_mxfp4_to_f32_block(AT(out, float, 32), AT(x, uint8_t, 16), *AT(scales, ef_e8m0, 1))),    \
      (c.out, c.scales, c.x, steps))                                                               \
    X(nvfp4_to_f32, nvfp4_to_f32, "", 16,                                                          \
      (ef_nvfp4_to_f32_block(AT(out, float, 16), AT(x, uint8_t, 8), *AT(scales, ef_e4m3, 1),       \
                             c.scale)),                                                            \
      (c.out, c.scales, c.x, steps, c.scale))

#endif
