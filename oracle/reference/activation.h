/* Activation functions, correctly rounded toward zero, with the signature of MPFR's own. */
#ifndef ORACLE_REFERENCE_ACTIVATION_H
#define ORACLE_REFERENCE_ACTIVATION_H

#include <mpfr.h>

typedef int activation(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t toward_zero);

/* sigmoid(x) = 1 / (1 + e^-x), silu(x) = x sigmoid(x), softplus(x) = log(1 + e^x), and gelu(x) = x
 * Phi(x), where Phi is the normal distribution function. At an infinity each gives its limit, so
 * silu and gelu give -0 for -Inf. */
activation activation_sigmoid, activation_silu, activation_softplus, activation_gelu;

#endif
