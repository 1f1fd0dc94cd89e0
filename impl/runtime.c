/* The conversions that compilers call for _Float16, __fp16 and __bf16, as weak symbols.
 * This file is compiled once for each register that a 16-bit float may travel in. */
#include <everyfloat/wide.h>

#ifdef EF_IN_VECTOR_REGISTER
/* A float travels in the same register, and works where the compiler has no 16-bit type. */
typedef float carrier;
#define CARRY(bits) ef_f32_from_bits_(bits)
#define CARRIED(x) ((uint16_t)ef_f32_bits_(x))
#else
typedef uint16_t carrier;
#define CARRY(bits) (bits)
#define CARRIED(x) (x)
#endif

#define SYMBOL(Result, name, Operand, expression)                                                  \
    __attribute__((weak)) Result name(Operand x);                                                  \
    Result name(Operand x) {                                                                       \
        return expression;                                                                         \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier): the compilers chose these names. */
SYMBOL(carrier, __truncsfhf2, float, CARRY(ef_f32_to_f16(x).bits))
SYMBOL(carrier, __truncdfhf2, double, CARRY(ef_f64_to_f16(x).bits))
SYMBOL(carrier, __truncsfbf2, float, CARRY(ef_f32_to_bf16(x).bits))
SYMBOL(carrier, __truncdfbf2, double, CARRY(ef_f64_to_bf16(x).bits))
SYMBOL(float, __extendhfsf2, carrier, ef_f16_to_f32((ef_f16){CARRIED(x)}))
SYMBOL(double, __extendhfdf2, carrier, ef_f16_to_f64((ef_f16){CARRIED(x)}))
SYMBOL(float, __extendbfsf2, carrier, ef_bf16_to_f32((ef_bf16){CARRIED(x)}))

/* Every compiler that calls these two on a 64-bit target passes the half as an integer. */
SYMBOL(uint16_t, __gnu_f2h_ieee, float, ef_f32_to_f16(x).bits)
SYMBOL(float, __gnu_h2f_ieee, uint16_t, ef_f16_to_f32((ef_f16){x}))
/* NOLINTEND(bugprone-reserved-identifier) */
