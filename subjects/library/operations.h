/* The library's scalar functions on f16 and bf16, listed once for the CPU and the GPU. Each list
 * calls X(operation, operand type, result type, number of operands). */
#ifndef SUBJECTS_LIBRARY_OPERATIONS_H
#define SUBJECTS_LIBRARY_OPERATIONS_H

#include <everyfloat/everyfloat.h>

#define OPERANDS_1(x, y, z) x
#define OPERANDS_2(x, y, z) x, y
#define OPERANDS_3(x, y, z) x, y, z

/* clang-format off */
#define ARITHMETIC_OF(X, T, Type)                                                                  \
    X(T##_add, Type, Type, 2) X(T##_sub, Type, Type, 2) X(T##_mul, Type, Type, 2)                  \
    X(T##_div, Type, Type, 2) X(T##_fma, Type, Type, 3) X(T##_sqrt, Type, Type, 1)                 \
    X(T##_neg, Type, Type, 1) X(T##_abs, Type, Type, 1) X(T##_inc, Type, Type, 1)                  \
    X(T##_dec, Type, Type, 1) X(T##_min, Type, Type, 2) X(T##_max, Type, Type, 2)                  \
    X(T##_nextafter, Type, Type, 2) X(T##_to_bool, Type, bool, 1)                                  \
    X(T##_eq, Type, bool, 2) X(T##_ne, Type, bool, 2) X(T##_lt, Type, bool, 2)                     \
    X(T##_le, Type, bool, 2) X(T##_gt, Type, bool, 2) X(T##_ge, Type, bool, 2)

#define INTEGERS(X, T, Bits)                                                                       \
    X(i##Bits##_to_##T, int##Bits##_t, ef_##T, 1) X(u##Bits##_to_##T, uint##Bits##_t, ef_##T, 1)   \
    X(T##_to_i##Bits, ef_##T, int##Bits##_t, 1) X(T##_to_u##Bits, ef_##T, uint##Bits##_t, 1)

#define CASTS_OF(X, T, Other)                                                                      \
    X(f64_to_##T, double, ef_##T, 1) X(T##_to_f64, ef_##T, double, 1)                              \
    X(Other##_to_##T, ef_##Other, ef_##T, 1)                                                       \
    INTEGERS(X, T, 8) INTEGERS(X, T, 16) INTEGERS(X, T, 32) INTEGERS(X, T, 64)
/* clang-format on */

#define ARITHMETIC(X) ARITHMETIC_OF(X, f16, ef_f16) ARITHMETIC_OF(X, bf16, ef_bf16)

/* The conversions that only these two formats have. */
#define CASTS(X) CASTS_OF(X, f16, bf16) CASTS_OF(X, bf16, f16)

#endif
