/* Converts 2^28 i32 to f32, and clears and reads the flags around each. */
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>

int main(void) {
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (uint64_t i = 0; i < 1 << 28; i++) {
        volatile int32_t x = (int32_t)i;
        feclearexcept(FE_ALL_EXCEPT);
        volatile float result = (float)x;
        (void)result;
        sum += (uint64_t)fetestexcept(FE_ALL_EXCEPT);
    }
    printf("%llu\n", (unsigned long long)sum);
}
