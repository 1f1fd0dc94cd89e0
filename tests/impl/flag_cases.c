/* Runs the inline functions with constant, loop-invariant and varying operands, and prints a hash
 * of each case's results. flags_test.py builds it with a user's flags, and compares the output with
 * that of a plain build with HIDE_CONSTANTS, whose code is what `verify` checks against MPFR. */
#include <everyfloat/everyfloat.h>

#include <inttypes.h>
#include <stdio.h>

#ifdef HIDE_CONSTANTS
#define CONSTANT(value) ((volatile uint64_t){value})
#else
#define CONSTANT(value) (value)
#endif

/* Floats are made and read in place, so that only the library's functions pass them by value. */
union f32 {
    uint32_t bits;
    float value;
};

union f64 {
    uint64_t bits;
    double value;
};

#define F32(pattern) ((union f32){.bits = (uint32_t)(pattern)}.value)
#define F64(pattern) ((union f64){.bits = (pattern)}.value)
#define BITS32(x) ((union f32){.value = (x)}.bits)
#define BITS64(x) ((union f64){.value = (x)}.bits)

#define VALUE(T, pattern) ef_##T##_from_bits((uint16_t)(pattern))
#define KNOWN(T, pattern) VALUE(T, CONSTANT(pattern))

/* Arithmetic may give any quiet NaN. */
#define RESULT(T, x) one_quiet_nan((x).bits, ef_##T##_nan().bits)

static inline uint64_t one_quiet_nan(uint16_t x, uint16_t nan) {
    return (x & nan) == nan ? nan : x;
}

static inline uint64_t mix(uint64_t hash, uint64_t x) {
    const uint64_t product = (hash ^ x) * UINT64_C(0x9E3779B97F4A7C15);
    return product ^ product >> 29;
}

/* In a case's expression, `i` takes every 16-bit pattern. */
#define CASE(name, expression)                                                                     \
    __attribute__((constructor)) static void name(void) {                                          \
        uint64_t hash = 0;                                                                         \
        for (uint64_t i = 0; i <= UINT16_MAX; i++) {                                               \
            hash = mix(hash, (uint64_t)(expression));                                              \
        }                                                                                          \
        printf(#name " %016" PRIx64 "\n", hash);                                                   \
    }

#define EITHER_SIDE(T, op, k)                                                                      \
    CASE(T##_x_##op##_##k, RESULT(T, ef_##T##_##op(VALUE(T, i), KNOWN(T, k))))                     \
    CASE(T##_##k##_##op##_x, RESULT(T, ef_##T##_##op(KNOWN(T, k), VALUE(T, i))))

/* A second operand that varies. One time in sixteen it is a zero. */
#define OTHER(T) VALUE(T, i % 16 ? i * 40503 : i << 11)

#define FUSED(T, k)                                                                                \
    CASE(T##_fma_factor_##k, RESULT(T, ef_##T##_fma(VALUE(T, i), KNOWN(T, k), OTHER(T))))          \
    CASE(T##_fma_addend_##k, RESULT(T, ef_##T##_fma(VALUE(T, i), OTHER(T), KNOWN(T, k))))

#define CONSTANT_OPERAND(T, k)                                                                     \
    EITHER_SIDE(T, add, k)                                                                         \
    EITHER_SIDE(T, sub, k)                                                                         \
    EITHER_SIDE(T, mul, k)                                                                         \
    EITHER_SIDE(T, div, k)                                                                         \
    FUSED(T, k)

/* Here the compiler sees the operand only as one that the loop does not change. */
#define INVARIANT_DIVISOR(T, k)                                                                    \
    __attribute__((constructor)) static void T##_invariant_divisor(void) {                         \
        const ef_##T y = VALUE(T, (volatile uint16_t){k});                                         \
        uint64_t hash = 0;                                                                         \
        for (uint64_t i = 0; i <= UINT16_MAX; i++) {                                               \
            hash = mix(hash, RESULT(T, ef_##T##_div(VALUE(T, i), y)));                             \
            hash = mix(hash, RESULT(T, ef_##T##_div(OTHER(T), y)));                                \
        }                                                                                          \
        printf(#T "_invariant_divisor %016" PRIx64 "\n", hash);                                    \
    }

/* Every function of one 16-bit value, and those that take `y` and do no arithmetic. */
#define SMALL_FUNCTIONS(T, Other)                                                                  \
    EF_INLINE uint64_t T##_small_functions(ef_##T x, ef_##T y) {                                   \
        const uint64_t results[] = {RESULT(T, ef_##T##_sqrt(x)),                                   \
                                    RESULT(T, ef_##T##_inc(x)),                                    \
                                    RESULT(T, ef_##T##_dec(x)),                                    \
                                    RESULT(T, ef_##T##_sub(x, x)),                                 \
                                    RESULT(T, ef_##T##_div(x, x)),                                 \
                                    ef_##T##_neg(x).bits,                                          \
                                    ef_##T##_abs(x).bits,                                          \
                                    ef_##T##_min(x, y).bits,                                       \
                                    ef_##T##_max(x, y).bits,                                       \
                                    ef_##T##_nextafter(x, y).bits,                                 \
                                    ef_##T##_eq(x, y),                                             \
                                    ef_##T##_lt(x, y),                                             \
                                    ef_##T##_classify(x),                                          \
                                    ef_##T##_to_##Other(x).bits,                                   \
                                    (uint64_t)ef_##T##_to_i32(x),                                  \
                                    ef_##T##_to_u64(x),                                            \
                                    ef_i64_to_##T((int16_t)x.bits).bits};                          \
        uint64_t hash = 0;                                                                         \
        for (size_t k = 0; k < sizeof results / sizeof *results; k++) {                            \
            hash = mix(hash, results[k]);                                                          \
        }                                                                                          \
        return hash;                                                                               \
    }

#define FOLDED(T, k) CASE(T##_folded_##k, T##_small_functions(KNOWN(T, k), KNOWN(T, 0x8000)))

#define VALUES(T, Other, infinity, nan, ninety_eight)                                              \
    SMALL_FUNCTIONS(T, Other)                                                                      \
    CASE(T##_varying, T##_small_functions(VALUE(T, i), OTHER(T)))                                  \
    FOLDED(T, 0)                                                                                   \
    FOLDED(T, 0x8000)                                                                              \
    FOLDED(T, infinity)                                                                            \
    FOLDED(T, nan)                                                                                 \
    CONSTANT_OPERAND(T, 0)                                                                         \
    CONSTANT_OPERAND(T, 0x8000)                                                                    \
    CONSTANT_OPERAND(T, infinity)                                                                  \
    CONSTANT_OPERAND(T, nan)                                                                       \
    EITHER_SIDE(T, div, ninety_eight)                                                              \
    INVARIANT_DIVISOR(T, ninety_eight)                                                             \
    CASE(T##_to_f64, BITS64(ef_##T##_to_f64(VALUE(T, i))))                                         \
    CASE(T##_to_f64_minus_zero, BITS64(ef_##T##_to_f64(KNOWN(T, 0x8000))))                         \
    CASE(T##_to_f32_minus_zero, BITS32(ef_##T##_to_f32(KNOWN(T, 0x8000))))                         \
    CASE(T##_from_f64, ef_f64_to_##T(F64(i << 48 | i % 3)).bits)                                   \
    CASE(T##_from_either_zero,                                                                     \
         ef_f32_to_##T(F32(i % 3 ? CONSTANT(0x80000000) : CONSTANT(0))).bits)                      \
    CASE(T##_from_f64_minus_zero, ef_f64_to_##T(F64(CONSTANT(UINT64_C(1) << 63))).bits)

VALUES(f16, bf16, 0x7C00, 0x7D00, 0x5620)
VALUES(bf16, f16, 0x7F80, 0x7FA0, 0x42C4)

/* An f32 of every sign and exponent, and one time in three a tie or an exact value. */
#define SOURCE F32(i << 16 | i % 3)

#define CONVERSIONS(T, Bits, exponent, mantissa, family)                                           \
    CASE(T##_to_f32, BITS32(ef_##T##_to_f32((ef_##T){(uint##Bits##_t)(i * 0x10001)})))             \
    CASE(T##_from_f32, ef_f32_to_##T(SOURCE).bits)                                                 \
    CASE(T##_from_f32_sat, ef_f32_to_##T##_sat(SOURCE).bits)                                       \
    CASE(T##_from_f32_round, ef_f32_to_##T##_round(SOURCE, (ef_round)(i % 7 % 6)).bits)

EF_FORMATS_(CONVERSIONS)

static inline uint64_t add_to_cells(uint64_t old, uint64_t x) {
    union f32 narrow = {(uint32_t)(old << 16)};
    union f64 wide = {old << 48};
    const uint64_t narrow_was = BITS32(ef_f32_atomic_add(&narrow.value, F32(x << 16)));
    const uint64_t wide_was = BITS64(ef_f64_atomic_add(&wide.value, F64(x << 48)));
    return mix(mix(narrow_was, narrow.bits), mix(wide_was, wide.bits));
}

CASE(atomic_add, add_to_cells(i, OTHER(f16).bits))
CASE(atomic_add_minus_zero, add_to_cells(i, CONSTANT(0x8000)))

/* Each case is a constructor, and has run by now. */
int main(void) {
    return 0;
}
