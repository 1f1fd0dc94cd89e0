/* The table of the library's functions. A row gives a function its checks on the CPU and the GPU,
 * its lines in `everyfloat list`, and its timing in bench/library.cpp.
 *
 * A row names a function without its ef_ prefix. The reader of a list passes a macro, which is
 * expanded for each row. The narrow formats and the axpys are rows of the library's own lists,
 * EF_FORMATS_ and EF_AXPYS_. */
#ifndef SUBJECTS_LIBRARY_OPERATIONS_H
#define SUBJECTS_LIBRARY_OPERATIONS_H

#include <everyfloat/everyfloat.h>

/* clang-format off */

/* The conversions that every narrow format T has. Only the SCALAR rows are checked on a GPU.
 *   SCALAR(function, operand type, result type, number of operands)
 *   ROUNDED(function, result type, mode)  its _round form, in one mode
 *   ARRAY(function, operand type)         its _array form, on every path
 *   SATURATING(function, result type)     its _sat and _sat_array forms */
#define FORMAT_CONVERSIONS(T, SCALAR, ROUNDED, ARRAY, SATURATING)                                  \
    SCALAR(f32_to_##T, float, ef_##T, 1)                                                           \
    ROUNDED(f32_to_##T, ef_##T, NEAREST_AWAY)                                                      \
    ROUNDED(f32_to_##T, ef_##T, TOWARD_ZERO)                                                       \
    ROUNDED(f32_to_##T, ef_##T, UP)                                                                \
    ROUNDED(f32_to_##T, ef_##T, DOWN)                                                              \
    ROUNDED(f32_to_##T, ef_##T, ODD)                                                               \
    ARRAY(f32_to_##T, float)                                                                       \
    SATURATING(f32_to_##T, ef_##T)                                                                 \
    SCALAR(T##_to_f32, ef_##T, float, 1)                                                           \
    ARRAY(T##_to_f32, ef_##T)

/* The forms of e8m0's conversion that CASTS lacks, with the columns above. */
#define E8M0_FORMS(ROUNDED)                                                                        \
    ROUNDED(f32_to_e8m0, ef_e8m0, NEAREST_AWAY)                                                    \
    ROUNDED(f32_to_e8m0, ef_e8m0, TOWARD_ZERO)                                                     \
    ROUNDED(f32_to_e8m0, ef_e8m0, UP)                                                              \
    ROUNDED(f32_to_e8m0, ef_e8m0, DOWN)                                                            \
    ROUNDED(f32_to_e8m0, ef_e8m0, ODD)

/* The conversions that only f16 and bf16 have, and e8m0's.
 *   X(function, operand type, result type, number of operands) */
#define CASTS(X)                                                                                   \
    X(f32_to_e8m0, float,    ef_e8m0,  1)                                                          \
    X(e8m0_to_f32, ef_e8m0,  float,    1)                                                          \
    X(f64_to_f16,  double,   ef_f16,   1)                                                          \
    X(f16_to_f64,  ef_f16,   double,   1)                                                          \
    X(bf16_to_f16, ef_bf16,  ef_f16,   1)                                                          \
    X(i8_to_f16,   int8_t,   ef_f16,   1)                                                          \
    X(u8_to_f16,   uint8_t,  ef_f16,   1)                                                          \
    X(f16_to_i8,   ef_f16,   int8_t,   1)                                                          \
    X(f16_to_u8,   ef_f16,   uint8_t,  1)                                                          \
    X(i16_to_f16,  int16_t,  ef_f16,   1)                                                          \
    X(u16_to_f16,  uint16_t, ef_f16,   1)                                                          \
    X(f16_to_i16,  ef_f16,   int16_t,  1)                                                          \
    X(f16_to_u16,  ef_f16,   uint16_t, 1)                                                          \
    X(i32_to_f16,  int32_t,  ef_f16,   1)                                                          \
    X(u32_to_f16,  uint32_t, ef_f16,   1)                                                          \
    X(f16_to_i32,  ef_f16,   int32_t,  1)                                                          \
    X(f16_to_u32,  ef_f16,   uint32_t, 1)                                                          \
    X(i64_to_f16,  int64_t,  ef_f16,   1)                                                          \
    X(u64_to_f16,  uint64_t, ef_f16,   1)                                                          \
    X(f16_to_i64,  ef_f16,   int64_t,  1)                                                          \
    X(f16_to_u64,  ef_f16,   uint64_t, 1)                                                          \
    X(f64_to_bf16, double,   ef_bf16,  1)                                                          \
    X(bf16_to_f64, ef_bf16,  double,   1)                                                          \
    X(f16_to_bf16, ef_f16,   ef_bf16,  1)                                                          \
    X(i8_to_bf16,  int8_t,   ef_bf16,  1)                                                          \
    X(u8_to_bf16,  uint8_t,  ef_bf16,  1)                                                          \
    X(bf16_to_i8,  ef_bf16,  int8_t,   1)                                                          \
    X(bf16_to_u8,  ef_bf16,  uint8_t,  1)                                                          \
    X(i16_to_bf16, int16_t,  ef_bf16,  1)                                                          \
    X(u16_to_bf16, uint16_t, ef_bf16,  1)                                                          \
    X(bf16_to_i16, ef_bf16,  int16_t,  1)                                                          \
    X(bf16_to_u16, ef_bf16,  uint16_t, 1)                                                          \
    X(i32_to_bf16, int32_t,  ef_bf16,  1)                                                          \
    X(u32_to_bf16, uint32_t, ef_bf16,  1)                                                          \
    X(bf16_to_i32, ef_bf16,  int32_t,  1)                                                          \
    X(bf16_to_u32, ef_bf16,  uint32_t, 1)                                                          \
    X(i64_to_bf16, int64_t,  ef_bf16,  1)                                                          \
    X(u64_to_bf16, uint64_t, ef_bf16,  1)                                                          \
    X(bf16_to_i64, ef_bf16,  int64_t,  1)                                                          \
    X(bf16_to_u64, ef_bf16,  uint64_t, 1)

/* Arithmetic and comparisons, with the same columns. */
#define ARITHMETIC(X)                                                                              \
    X(f16_add,        ef_f16,  ef_f16,  2)                                                         \
    X(f16_sub,        ef_f16,  ef_f16,  2)                                                         \
    X(f16_mul,        ef_f16,  ef_f16,  2)                                                         \
    X(f16_div,        ef_f16,  ef_f16,  2)                                                         \
    X(f16_fma,        ef_f16,  ef_f16,  3)                                                         \
    X(f16_sqrt,       ef_f16,  ef_f16,  1)                                                         \
    X(f16_neg,        ef_f16,  ef_f16,  1)                                                         \
    X(f16_abs,        ef_f16,  ef_f16,  1)                                                         \
    X(f16_inc,        ef_f16,  ef_f16,  1)                                                         \
    X(f16_dec,        ef_f16,  ef_f16,  1)                                                         \
    X(f16_min,        ef_f16,  ef_f16,  2)                                                         \
    X(f16_max,        ef_f16,  ef_f16,  2)                                                         \
    X(f16_nextafter,  ef_f16,  ef_f16,  2)                                                         \
    X(f16_to_bool,    ef_f16,  bool,    1)                                                         \
    X(f16_eq,         ef_f16,  bool,    2)                                                         \
    X(f16_ne,         ef_f16,  bool,    2)                                                         \
    X(f16_lt,         ef_f16,  bool,    2)                                                         \
    X(f16_le,         ef_f16,  bool,    2)                                                         \
    X(f16_gt,         ef_f16,  bool,    2)                                                         \
    X(f16_ge,         ef_f16,  bool,    2)                                                         \
    X(bf16_add,       ef_bf16, ef_bf16, 2)                                                         \
    X(bf16_sub,       ef_bf16, ef_bf16, 2)                                                         \
    X(bf16_mul,       ef_bf16, ef_bf16, 2)                                                         \
    X(bf16_div,       ef_bf16, ef_bf16, 2)                                                         \
    X(bf16_fma,       ef_bf16, ef_bf16, 3)                                                         \
    X(bf16_sqrt,      ef_bf16, ef_bf16, 1)                                                         \
    X(bf16_neg,       ef_bf16, ef_bf16, 1)                                                         \
    X(bf16_abs,       ef_bf16, ef_bf16, 1)                                                         \
    X(bf16_inc,       ef_bf16, ef_bf16, 1)                                                         \
    X(bf16_dec,       ef_bf16, ef_bf16, 1)                                                         \
    X(bf16_min,       ef_bf16, ef_bf16, 2)                                                         \
    X(bf16_max,       ef_bf16, ef_bf16, 2)                                                         \
    X(bf16_nextafter, ef_bf16, ef_bf16, 2)                                                         \
    X(bf16_to_bool,   ef_bf16, bool,    1)                                                         \
    X(bf16_eq,        ef_bf16, bool,    2)                                                         \
    X(bf16_ne,        ef_bf16, bool,    2)                                                         \
    X(bf16_lt,        ef_bf16, bool,    2)                                                         \
    X(bf16_le,        ef_bf16, bool,    2)                                                         \
    X(bf16_gt,        ef_bf16, bool,    2)                                                         \
    X(bf16_ge,        ef_bf16, bool,    2)

/* Atomics for both the CPU and the GPU.
 *   X(function, type of a cell, its width in bits) */
#define ATOMICS_OF(X, T, Type, Bits)                                                               \
    X(T##_atomic_add,      Type, Bits)                                                             \
    X(T##_atomic_min,      Type, Bits)                                                             \
    X(T##_atomic_max,      Type, Bits)                                                             \
    X(T##_atomic_exchange, Type, Bits)

#define ATOMICS(X)                                                                                 \
    ATOMICS_OF(X, i8,   int8_t,   8)                                                               \
    ATOMICS_OF(X, u8,   uint8_t,  8)                                                               \
    ATOMICS_OF(X, i16,  int16_t,  16)                                                              \
    ATOMICS_OF(X, u16,  uint16_t, 16)                                                              \
    ATOMICS_OF(X, f16,  ef_f16,   16)                                                              \
    ATOMICS_OF(X, bf16, ef_bf16,  16)                                                              \
    ATOMICS_OF(X, i32,  int32_t,  32)                                                              \
    ATOMICS_OF(X, u32,  uint32_t, 32)                                                              \
    ATOMICS_OF(X, i64,  int64_t,  64)                                                              \
    ATOMICS_OF(X, u64,  uint64_t, 64)                                                              \
    ATOMICS_OF(X, f32,  float,    32)                                                              \
    ATOMICS_OF(X, f64,  double,   64)                                                              \
    X(f16x2_atomic_add,  ef_f16x2,  32)                                                            \
    X(bf16x2_atomic_add, ef_bf16x2, 32)

/* Atomic adds that exist only on a GPU, with the same columns. */
#define DEVICE_ATOMICS(X)                                                                      \
    X(i8_atomic_add_cas,         int8_t,   8)                                                      \
    X(u8_atomic_add_cas,         uint8_t,  8)                                                      \
    X(i16_atomic_add_cas,        int16_t,  16)                                                     \
    X(u16_atomic_add_cas,        uint16_t, 16)                                                     \
    X(f16_atomic_add_cas,        ef_f16,   16)                                                     \
    X(bf16_atomic_add_cas,       ef_bf16,  16)                                                     \
    X(f64_atomic_add_cas,        double,   64)                                                     \
    X(i8_atomic_add_coalesced,   int8_t,   8)                                                      \
    X(u8_atomic_add_coalesced,   uint8_t,  8)                                                      \
    X(i16_atomic_add_coalesced,  int16_t,  16)                                                     \
    X(u16_atomic_add_coalesced,  uint16_t, 16)                                                     \
    X(f16_atomic_add_coalesced,  ef_f16,   16)                                                     \
    X(bf16_atomic_add_coalesced, ef_bf16,  16)

/* clang-format on */

/* Pass this for a kind of row that the reader has no use for. */
#define SKIP_ROW(...)

/* OPERANDS_##n(x, y, z) is the first n of its arguments. */
#define OPERANDS_1(x, y, z) x
#define OPERANDS_2(x, y, z) x, y
#define OPERANDS_3(x, y, z) x, y, z

#endif
