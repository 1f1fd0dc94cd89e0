/* The loop that people write: MPFR for each input, on a share of the 2^32, which it prints. The
 * argument names the operation: f32_to_f16, f16_add or f32_log. */
#include <everyfloat/everyfloat.h>
#include <math.h>
#include <mpfr.h>
#include <stdio.h>

enum { STRIDE = 61 };

static bool differs(mpfr_ptr expected, int ternary, float got) {
    mpfr_subnormalize(expected, ternary, MPFR_RNDN);
    return !mpfr_nan_p(expected) &&
           ef_f32_bits_(got) != ef_f32_bits_(mpfr_get_flt(expected, MPFR_RNDN));
}

static bool conversion_is_wrong(uint32_t i) {
    MPFR_DECL_INIT(expected, 11);
    const float x = ef_f32_from_bits_(i);
    return differs(expected, mpfr_set_flt(expected, x, MPFR_RNDN), ef_f16_to_f32(ef_f32_to_f16(x)));
}

static bool sum_is_wrong(uint32_t i) {
    MPFR_DECL_INIT(expected, 11);
    MPFR_DECL_INIT(other, 11);
    const float x = ef_f16_to_f32((ef_f16){(uint16_t)(i >> 16)});
    const float y = ef_f16_to_f32((ef_f16){(uint16_t)i});
    mpfr_set_flt(expected, x, MPFR_RNDN);
    mpfr_set_flt(other, y, MPFR_RNDN);
    return differs(expected, mpfr_add(expected, expected, other, MPFR_RNDN),
                   ef_f16_to_f32(ef_f32_to_f16(x + y)));
}

static bool logarithm_is_wrong(uint32_t i) {
    MPFR_DECL_INIT(expected, 24);
    mpfr_set_flt(expected, ef_f32_from_bits_(i), MPFR_RNDN);
    return differs(expected, mpfr_log(expected, expected, MPFR_RNDN), logf(ef_f32_from_bits_(i)));
}

int main(int argc, char **argv) {
    const bool adds = argc > 1 && strcmp(argv[1], "f16_add") == 0;
    const bool logs = argc > 1 && strcmp(argv[1], "f32_log") == 0;
    const uint64_t stride = logs ? 10 * STRIDE + 3 : STRIDE;
    uint64_t wrong = 0;
#pragma omp parallel reduction(+ : wrong)
    {
        mpfr_set_emin(logs ? -148 : -23);
        mpfr_set_emax(logs ? 128 : 16);
#pragma omp for schedule(dynamic, 1 << 12)
        for (uint64_t i = 0; i <= UINT32_MAX; i += stride) {
            wrong += (logs   ? logarithm_is_wrong
                      : adds ? sum_is_wrong
                             : conversion_is_wrong)((uint32_t)i);
        }
    }
    printf("%d\n", (int)stride);
    return (wrong != 0) != logs; /* glibc's logf is not correctly rounded. */
}
