/* Approximates math functions in doubles, so that MPFR is needed only for the hard cases. They come
 * from the C library. The vector forms are from glibc's libmvec, whose error is at most 4 ulps. */
#ifndef ORACLE_FAST_FILTER_H
#define ORACLE_FAST_FILTER_H

#include "oracle/fast/doubles.h"

/* The relative error that is allowed for in a filter's value: at least 4,096 ulps of a double. The
 * bound does not hold where an operand or the value is 0 or Inf. Nor does it hold above 2^800 or
 * below 2^-800, where a value only shows that the result is outside any 32-bit format's range. */
#define FILTER_MARGIN 0x1p-40

doubles_function filter_exp, filter_exp2, filter_exp10, filter_expm1, filter_log, filter_log2,
    filter_log10, filter_log1p, filter_sin, filter_cos, filter_tan, filter_asin, filter_acos,
    filter_atan, filter_sinh, filter_cosh, filter_tanh, filter_erf, filter_erfc, filter_cbrt,
    filter_rsqrt, filter_sigmoid, filter_silu, filter_softplus, filter_gelu, filter_pow,
    filter_hypot, filter_atan2, filter_log_sigmoid, filter_quick_gelu, filter_gelu_tanh,
    filter_mish, filter_elu, filter_hardswish, filter_asinh, filter_acosh, filter_atanh,
    filter_sinpi, filter_cospi, filter_lgamma, filter_tgamma;

#endif
