/* Using the library: cc examples/library.c $(pkg-config --cflags --libs everyfloat) */
#include <everyfloat/everyfloat.h>
#include <stdio.h>

int main(void) {
    const float weights[] = {0.1F, 1.5F, 2.0F};
    ef_f16 halves[3];
    ef_f32_to_f16_array(halves, weights, 3);
    const ef_bf16 truncated = ef_f32_to_bf16_round(weights[0], EF_ROUND_TOWARD_ZERO);
    ef_f16_atomic_add(&halves[1], halves[2]);
    printf("0x%04X 0x%04X %g\n", halves[0].bits, truncated.bits, (double)ef_f16_to_f32(halves[1]));
    return 0;
}
