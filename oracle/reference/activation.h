/* Activation functions, correctly rounded toward zero, with the signature of MPFR's own. */
#ifndef ORACLE_REFERENCE_ACTIVATION_H
#define ORACLE_REFERENCE_ACTIVATION_H

#include <mpfr.h>

typedef int activation(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t toward_zero);

/* 1 / (1 + e^-x); x times that; log(1 + e^x); and x times the normal distribution function. Each
 * has its limit at an infinity, so silu and gelu give -0 for -Inf. */
activation activation_sigmoid, activation_silu, activation_softplus, activation_gelu;

#endif
