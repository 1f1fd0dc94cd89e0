/* Runs a function of eight floats over an array whose length is a multiple of 8. */
#include <immintrin.h>

__m256 _ZGVdN8v_expf(__m256), _ZGVdN8v_logf(__m256), _ZGVdN8v_tanhf(__m256), _ZGVdN8v_erff(__m256);

#define IN_EIGHTS(function)                                                                        \
    for (size_t i = 0; i < n; i += 8)                                                              \
    _mm256_storeu_ps(out + i, function(_mm256_loadu_ps(x + i)))
