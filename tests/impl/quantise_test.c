/* `verify` leaves some of a quantiser's bits open, as for Inf. Every path must still give the same.
 */
#include "tests/unit.h"

#include <everyfloat/everyfloat.h>

enum { BLOCKS = 999, N = BLOCKS * EF_MX_BLOCK };

struct results {
    ef_e4m3 fp8[N];
    uint8_t fp4[N / 2];
    uint8_t nvfp4[N / 2];
    ef_e8m0 fp8_scales[BLOCKS];
    ef_e8m0 fp4_scales[BLOCKS];
    ef_e4m3 nvfp4_scales[2 * BLOCKS];
    ef_e4m3 scaled[N];
    float widened[3][N];
};

static const float GLOBAL = 0.37F;

/* Neighbours are of like size, and one in a hundred is special. */
static void make_inputs(float *x) {
    static const uint32_t specials[] = {0, 1, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00000};
    for (size_t i = 0; i < N; i++) {
        const uint64_t r = bits_random(1, i);
        const uint32_t usual = (uint32_t)(bits_random(2, i / 32) % 0x7C000000 + (r >> 38));
        const uint32_t bits = (r % 100 ? usual : specials[r / 100 % COUNT_OF(specials)]) |
                              (uint32_t)(r >> 20 & 1) << 31;
        memcpy(&x[i], &bits, sizeof bits);
    }
}

/* The inputs' bytes also serve as codes and scales. */
static void by_blocks(struct results *r, const float *x) {
    const uint8_t *bytes = (const void *)x;
    for (size_t b = 0; b < BLOCKS; b++) {
        r->fp8_scales[b] = ef_f32_to_mxfp8_block(r->fp8 + 32 * b, x + 32 * b, EF_SCALE_RCEIL);
        r->fp4_scales[b] = ef_f32_to_mxfp4_block(r->fp4 + 16 * b, x + 32 * b, EF_SCALE_FLOOR);
        ef_mxfp8_to_f32_block(r->widened[0] + 32 * b, (const void *)(bytes + 32 * b),
                              (ef_e8m0){bytes[b]});
        ef_mxfp4_to_f32_block(r->widened[1] + 32 * b, bytes + 16 * b, (ef_e8m0){bytes[b]});
    }
    for (size_t b = 0; b < N / EF_NVFP4_BLOCK; b++) {
        r->nvfp4_scales[b] = ef_f32_to_nvfp4_block(r->nvfp4 + 8 * b, x + 16 * b, GLOBAL);
        ef_nvfp4_to_f32_block(r->widened[2] + 16 * b, bytes + 8 * b, (ef_e4m3){bytes[b]}, GLOBAL);
    }
    for (size_t i = 0; i < N; i++) {
        r->scaled[i] = ef_f32_to_e4m3_scaled(x[i], GLOBAL);
    }
}

TEST(every_path_gives_the_bits_of_the_scalar_forms) {
    static float x[N];
    static struct results scalar;
    static struct results r;
    const void *bytes = x;
    make_inputs(x);
    by_blocks(&scalar, x);
    for (ef_path path = 0; path < EF_PATH_COUNT; path++) {
        const ef_kernels *k = ef_path_kernels(path);
        if (!k) {
            continue;
        }
        memset(&r, 0, sizeof r);
        k->f32_to_mxfp8(r.fp8, r.fp8_scales, x, BLOCKS, EF_SCALE_RCEIL);
        k->f32_to_mxfp4(r.fp4, r.fp4_scales, x, BLOCKS, EF_SCALE_FLOOR);
        k->f32_to_nvfp4(r.nvfp4, r.nvfp4_scales, x, N / EF_NVFP4_BLOCK, GLOBAL);
        k->f32_to_e4m3_scaled(r.scaled, x, N, GLOBAL);
        k->mxfp8_to_f32(r.widened[0], bytes, bytes, BLOCKS);
        k->mxfp4_to_f32(r.widened[1], bytes, bytes, BLOCKS);
        k->nvfp4_to_f32(r.widened[2], bytes, bytes, N / EF_NVFP4_BLOCK, GLOBAL);
        assert_memory_equal(&r, &scalar, sizeof r);
    }
}

RUN_TESTS(cmocka_unit_test(every_path_gives_the_bits_of_the_scalar_forms))
