/* Functions that MPFR lacks, correctly rounded toward zero, with the signature of its own. Each is
 * pinned between bounds that tighten until they decide the result. */
#ifndef ORACLE_REFERENCE_BOUNDED_H
#define ORACLE_REFERENCE_BOUNDED_H

#include <mpfr.h>

typedef int bounded_function(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t toward_zero);

/* docs/math.md defines the activations. At an infinity each gives its limit, so silu and gelu give
 * -0 for -Inf. */
bounded_function bounded_sigmoid, bounded_silu, bounded_softplus, bounded_gelu, bounded_gelu_tanh,
    bounded_quick_gelu, bounded_mish, bounded_elu, bounded_hardswish, bounded_log_sigmoid;

/* sin(pi x) and cos(pi x), which MPFR has only from version 4.2. */
bounded_function bounded_sinpi, bounded_cospi;

#endif
