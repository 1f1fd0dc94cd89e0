/* The loop that people write: MPFR for each input of f32_to_f16, on every STRIDEth of them. */
#include <everyfloat/convert.h>
#include <mpfr.h>
#include <stdio.h>

enum { STRIDE = 61 };

int main(void) {
    uint64_t wrong = 0;
#pragma omp parallel reduction(+ : wrong)
    {
        MPFR_DECL_INIT(half, 11);
        mpfr_set_emin(-23);
        mpfr_set_emax(16);
#pragma omp for schedule(dynamic, 1 << 16)
        for (uint64_t i = 0; i <= UINT32_MAX; i += STRIDE) {
            const float x = ef_f32_from_bits_((uint32_t)i);
            mpfr_subnormalize(half, mpfr_set_flt(half, x, MPFR_RNDN), MPFR_RNDN);
            const float want = mpfr_get_flt(half, MPFR_RNDN);
            const float got = ef_f16_to_f32(ef_f32_to_f16(x));
            wrong += !mpfr_nan_p(half) && ef_f32_bits_(got) != ef_f32_bits_(want);
        }
    }
    printf("%d\n", STRIDE);
    return wrong != 0;
}
