/* Math functions in doubles, as a filter in front of MPFR. They come from the C library: in vector
 * form from glibc's libmvec, which keeps within 4 units of a double's last place. */
#ifndef ORACLE_FAST_FILTER_H
#define ORACLE_FAST_FILTER_H

#include "oracle/fast/doubles.h"

/* A filter's value is trusted to this share of its size: 4,096 or more of a double's last places.
 * That does not hold where an operand or the value is 0 or Inf, or for a value beyond 2^±800, which
 * only stands for one that is out of any 32-bit format's range. */
#define FILTER_MARGIN 0x1p-40

doubles_function filter_exp, filter_exp2, filter_exp10, filter_expm1, filter_log, filter_log2,
    filter_log10, filter_log1p, filter_sin, filter_cos, filter_tan, filter_asin, filter_acos,
    filter_atan, filter_sinh, filter_cosh, filter_tanh, filter_erf, filter_erfc, filter_cbrt,
    filter_rsqrt, filter_sigmoid, filter_silu, filter_softplus, filter_gelu, filter_pow,
    filter_hypot, filter_atan2;

#endif
