/* Wraps a user's expression as a subject. It is compiled as C, C++ or CUDA by the user's compiler,
 * so that the compiler sees the real declarations. It follows the user's headers; the typedefs
 * everyfloat_x and everyfloat_out, for x and for a result; and the operation's signature, as
 * EVERYFLOAT_EACH(DO), which has a DO(name, index, type, role) for each operand. The compile
 * command defines these.
 *
 *   EVERYFLOAT_SCALAR, _ARRAY or _ATOMIC   the form of the expression
 *   EVERYFLOAT_VOID                        1 for an atomic that gives no old value, or 0
 *   EVERYFLOAT_OPERANDS                    how many operands it has
 *   EVERYFLOAT_VARYING                     how many of those, from the first, are not constants
 *   EVERYFLOAT_BLOCK                       the elements in a block, or 0
 *   EVERYFLOAT_SUMS                        1 if whole arrays give one result, or 0
 *   EVERYFLOAT_HAS_OUT                     unless its results replace an operand
 *   EVERYFLOAT_X_BITS, _OUT_BITS           unsigned integers of the sizes that those types need
 *   EVERYFLOAT_SIGNED, _WIDTH              0 or 1, and its bits, if the result is an integer
 *   EVERYFLOAT_FLOAT_IS_EXACT              0 or 1, for a reference that is tried as giving results
 *   EVERYFLOAT_MAY_MISFIT                  0 if an integer that does not fit ends the check, or 1
 *   EVERYFLOAT_NOT_F16                     if a _Float16 has the result's size but not its format
 *   EVERYFLOAT_CUDA                        if it is to run on a GPU
 * The files "everyfloat-expression" and "everyfloat-setup" hold the texts. */
#include "atomic.h"

#include <math.h>
#include <string.h>

#if !defined(EVERYFLOAT_NVCC) || (defined(EVERYFLOAT_CUDA) && !EVERYFLOAT_SUMS)
#define EVERYFLOAT_FUNCTION EVERYFLOAT_BODY
#else
#define EVERYFLOAT_FUNCTION static inline
#endif

typedef EVERYFLOAT_X_BITS everyfloat_x_bits;
typedef EVERYFLOAT_OUT_BITS everyfloat_out_bits;

#ifdef __cplusplus
#include <type_traits>

#define EVERYFLOAT_ASSERT static_assert
#define EVERYFLOAT_AUTO auto
#define EVERYFLOAT_IS_VOID(T) (std::is_void<T>::value)
#define EVERYFLOAT_HAS_TYPE(x, T) (std::is_same<decltype(x), T>::value)
#define EVERYFLOAT_IS_SIGNED(x) (std::is_signed<decltype(x)>::value)
#define EVERYFLOAT_IS_INTEGER(x) (std::is_integral<decltype(x)>::value)
#define EVERYFLOAT_INTEGER(x) everyfloat_integer(x, std::is_integral<decltype(x)>())

template <class T> EVERYFLOAT_FUNCTION uint64_t everyfloat_integer(const T &x, std::true_type) {
    return (uint64_t)x;
}

template <class T> EVERYFLOAT_FUNCTION uint64_t everyfloat_integer(const T &, std::false_type) {
    return 0;
}
#else
#define EVERYFLOAT_ASSERT _Static_assert
#define EVERYFLOAT_AUTO __extension__ __auto_type
#define EVERYFLOAT_IS_VOID(T) __builtin_types_compatible_p(T, void)
#define EVERYFLOAT_HAS_TYPE(x, T) __builtin_types_compatible_p(__typeof__(x), T)
#define EVERYFLOAT_IS_SIGNED(x)                                                                    \
    ((__typeof__(__builtin_choose_expr(EVERYFLOAT_IS_INTEGER(x), x, 0)))-1 < 1)
#define EVERYFLOAT_IS_INTEGER(x) (__builtin_classify_type(x) == __builtin_classify_type(0))
#define EVERYFLOAT_INTEGER(x) ((uint64_t) __builtin_choose_expr(EVERYFLOAT_IS_INTEGER(x), x, 0))
#endif

EVERYFLOAT_ASSERT(sizeof(everyfloat_x) == sizeof(everyfloat_x_bits) &&
                      sizeof(everyfloat_out) == sizeof(everyfloat_out_bits),
                  "everyfloat: a --type has the wrong size for its format");

#if defined(EVERYFLOAT_NOT_F16) && defined(__FLT16_MAX__) && !defined(EVERYFLOAT_NVCC)
#define EVERYFLOAT_IS_F16(x) EVERYFLOAT_HAS_TYPE(x, _Float16)
#else
#define EVERYFLOAT_IS_F16(x) 0
#endif

/* An integer result is a value: any integer will do, and no float. An atomic's is bits. */
#if defined(EVERYFLOAT_SIGNED) && !defined(EVERYFLOAT_ATOMIC)
#define EVERYFLOAT_IS_VALUE 1
#define EVERYFLOAT_IS_RESULT(x)                                                                    \
    (EVERYFLOAT_IS_INTEGER(x) ||                                                                   \
     (sizeof(x) == sizeof(everyfloat_out_bits) && !EVERYFLOAT_HAS_TYPE(x, float) &&                \
      !EVERYFLOAT_HAS_TYPE(x, double)))
#else
#define EVERYFLOAT_IS_VALUE 0
#define EVERYFLOAT_IS_RESULT(x)                                                                    \
    (sizeof(x) == sizeof(everyfloat_out_bits) ||                                                   \
     (EVERYFLOAT_IS_INTEGER(x) && sizeof(x) > sizeof(everyfloat_out_bits)))
#endif

/* Declares `bits` from `result`: an object of the right size, or an integer. */
#define EVERYFLOAT_TAKE_BITS(bits, result)                                                         \
    EVERYFLOAT_ASSERT(EVERYFLOAT_IS_RESULT(result), "everyfloat: the result has the wrong type");  \
    EVERYFLOAT_ASSERT(!EVERYFLOAT_IS_F16(result), "everyfloat: a _Float16 is no bf16");            \
    everyfloat_out_bits bits = (everyfloat_out_bits)EVERYFLOAT_INTEGER(result);                    \
    if (!EVERYFLOAT_IS_INTEGER(result)) {                                                          \
        memcpy(&(bits), (const void *)&(result), sizeof(bits));                                    \
    }

/* Whether the result cannot hold an integer: its value or, for a float, its bits, which may be
 * zero- or sign-extended. `is_signed` is whether the integer's own type is. */
EVERYFLOAT_FUNCTION bool everyfloat_misfits(uint64_t integer, bool is_signed) {
#if EVERYFLOAT_IS_VALUE
    const uint64_t half = (uint64_t)1 << (EVERYFLOAT_WIDTH - 1);
    if (is_signed && (int64_t)integer < 0) {
        return !EVERYFLOAT_SIGNED || integer < 0 - half;
    }
    return integer > (EVERYFLOAT_SIGNED ? half - 1 : 2 * half - 1);
#else
    const uint64_t half = (uint64_t)1 << (8 * sizeof(everyfloat_out_bits) - 1);
    (void)is_signed;
    return sizeof(everyfloat_out_bits) < 8 && integer + half >= 3 * half;
#endif
}

#if defined(EVERYFLOAT_SCALAR)

#define EVERYFLOAT_FROM_ELEMENT everyfloat_operands
#define EVERYFLOAT_FROM_CONSTANT everyfloat_fixed.bits
#define EVERYFLOAT_LOAD(name, k, Type, role)                                                       \
    Type name;                                                                                     \
    memcpy((void *)&(name), &EVERYFLOAT_FROM_##role[k], sizeof(name));

/* Sets `*everyfloat_misfit` as in struct everyfloat_call, or to 0. */
EVERYFLOAT_FUNCTION everyfloat_out_bits
everyfloat_scalar(const everyfloat_x_bits *everyfloat_operands,
                  struct everyfloat_constants everyfloat_fixed, uint64_t *everyfloat_misfit) {
    EVERYFLOAT_EACH(EVERYFLOAT_LOAD)
    EVERYFLOAT_AUTO everyfloat_result = (
#include "everyfloat-expression"
    );
#ifdef EVERYFLOAT_FLOAT_IS_EXACT
    EVERYFLOAT_ASSERT(
        !EVERYFLOAT_HAS_TYPE(everyfloat_result, double) &&
            !EVERYFLOAT_HAS_TYPE(everyfloat_result, long double) &&
            !(EVERYFLOAT_FLOAT_IS_EXACT && EVERYFLOAT_HAS_TYPE(everyfloat_result, float)),
        "everyfloat: it gives exact values");
#endif
    EVERYFLOAT_TAKE_BITS(bits, everyfloat_result)
    const uint64_t integer = EVERYFLOAT_INTEGER(everyfloat_result);
    *everyfloat_misfit =
        everyfloat_misfits(integer, EVERYFLOAT_IS_SIGNED(everyfloat_result)) ? integer : 0;
    return bits;
}

#elif defined(EVERYFLOAT_ARRAY)

#define EVERYFLOAT_DESCRIBE(name, k, Type, role) {EVERYFLOAT_##role, sizeof(Type)},

static const struct everyfloat_signature everyfloat_own_signature = {
    EVERYFLOAT_SUMS ? 0 : sizeof(everyfloat_out),
    EVERYFLOAT_OPERANDS,
    {EVERYFLOAT_EACH(EVERYFLOAT_DESCRIBE)},
    EVERYFLOAT_BLOCK};

#define EVERYFLOAT_DECLARE(name, k, Type, role) EVERYFLOAT_DECLARE_##role(name, k, Type)
#define EVERYFLOAT_DECLARE_ELEMENT(name, k, Type)                                                  \
    __typeof__(Type) *name = (Type *)everyfloat_operands[k];
#define EVERYFLOAT_DECLARE_IN_OUT EVERYFLOAT_DECLARE_ELEMENT
#define EVERYFLOAT_DECLARE_SCALES EVERYFLOAT_DECLARE_ELEMENT
#define EVERYFLOAT_DECLARE_CONSTANT EVERYFLOAT_DECLARE_CALL
#define EVERYFLOAT_DECLARE_CALL(name, k, Type) Type name = n ? *(Type *)everyfloat_operands[k] : 1;

#if EVERYFLOAT_SUMS
/* The result is a value of the host's, even if the arrays are on a GPU. */
static __thread void *everyfloat_total;

static void everyfloat_array(void *everyfloat_results, void *const *everyfloat_operands, size_t n) {
    EVERYFLOAT_EACH(EVERYFLOAT_DECLARE)
    EVERYFLOAT_AUTO everyfloat_result = (
#include "everyfloat-expression"
    );
    EVERYFLOAT_TAKE_BITS(bits, everyfloat_result)
    memcpy(everyfloat_total, &bits, sizeof bits);
}
#else
static void everyfloat_array(void *everyfloat_results, void *const *everyfloat_operands, size_t n) {
#ifdef EVERYFLOAT_HAS_OUT
    everyfloat_out *out = (everyfloat_out *)everyfloat_results;
#endif
    EVERYFLOAT_EACH(EVERYFLOAT_DECLARE)
#include "everyfloat-expression"
        ;
}
#endif

#else

/* Whether the expression is void cannot be asked of the preprocessor, so the build is tried
 * with EVERYFLOAT_VOID set to 0, and then to 1. */
EVERYFLOAT_FUNCTION uint64_t everyfloat_updater_of(void *everyfloat_base, size_t i, size_t n,
                                                   uint64_t everyfloat_bits) {
    const everyfloat_x_bits everyfloat_operand = (everyfloat_x_bits)everyfloat_bits;
    everyfloat_x *base = (everyfloat_x *)everyfloat_base;
    everyfloat_x *p = base + i;
    everyfloat_x x;
    memcpy((void *)&x, &everyfloat_operand, sizeof x);
#if EVERYFLOAT_VOID
    typedef __typeof__((
#include "everyfloat-expression"
        )) everyfloat_returned;
    EVERYFLOAT_ASSERT(EVERYFLOAT_IS_VOID(everyfloat_returned), "everyfloat: it is not void");
#include "everyfloat-expression"
    ;
    return 0;
#else
    EVERYFLOAT_AUTO everyfloat_result = (
#include "everyfloat-expression"
    );
    EVERYFLOAT_TAKE_BITS(bits, everyfloat_result)
    const uint64_t integer = EVERYFLOAT_INTEGER(everyfloat_result);
    return everyfloat_misfits(integer, false) ? integer : bits;
#endif
}

#endif

EVERYFLOAT_EXPORT void everyfloat_subject_setup(void) {
#include "everyfloat-setup"
    ;
}

#ifdef EVERYFLOAT_CUDA
#include "launch.cuh"

EVERYFLOAT_EXPORT const char *everyfloat_subject_device(char *name, size_t size) {
    return everyfloat_cuda_device(name, size);
}
#endif

#ifdef EVERYFLOAT_ATOMIC
EVERYFLOAT_EXPORT const struct everyfloat_atomic *everyfloat_subject_atomic(void) {
#if defined(EVERYFLOAT_CUDA)
    static const struct everyfloat_atomic atomic = {!EVERYFLOAT_VOID, NULL, NULL,
                                                    everyfloat_cuda_launch<everyfloat_updater_of>};
#else
    static const struct everyfloat_atomic atomic = {!EVERYFLOAT_VOID, everyfloat_updater_of, NULL,
                                                    NULL};
#endif
    return &atomic;
}
#else
EVERYFLOAT_EXPORT const char *everyfloat_subject_run(const struct everyfloat_call *call) {
#if EVERYFLOAT_SUMS
    everyfloat_total = call->out;
#endif
#if defined(EVERYFLOAT_CUDA) && defined(EVERYFLOAT_SCALAR)
    return everyfloat_cuda_scalar<everyfloat_x_bits, everyfloat_out_bits, everyfloat_scalar,
                                  EVERYFLOAT_VARYING, EVERYFLOAT_MAY_MISFIT, EVERYFLOAT_OPERANDS>(
        call);
#elif defined(EVERYFLOAT_CUDA)
    return everyfloat_cuda_array(call, &everyfloat_own_signature, everyfloat_array);
#elif defined(EVERYFLOAT_ARRAY)
    everyfloat_call_array(call, &everyfloat_own_signature, everyfloat_array);
    return NULL;
#else
#define EVERYFLOAT_POINT(name, k, Type, role)                                                      \
    const everyfloat_x_bits *__restrict name = (const everyfloat_x_bits *)call->x[k];
#define EVERYFLOAT_PICK(name, k, Type, role)                                                       \
    (k) < EVERYFLOAT_VARYING ? (name)[i] : (everyfloat_x_bits)0,
    EVERYFLOAT_EACH(EVERYFLOAT_POINT)
    const struct everyfloat_constants constants =
        everyfloat_constants_of(call, EVERYFLOAT_VARYING, EVERYFLOAT_OPERANDS);
    everyfloat_out_bits *__restrict out = (everyfloat_out_bits *)call->out;
    const size_t n = call->n;
    uint64_t misfits = 0;
    size_t i;
    for (i = 0; i < n; i++) {
        const everyfloat_x_bits operands[] = {EVERYFLOAT_EACH(EVERYFLOAT_PICK)};
        uint64_t misfit;
        const everyfloat_out_bits bits = everyfloat_scalar(operands, constants, &misfit);
        out[i] = EVERYFLOAT_MAY_MISFIT && misfit ? out[i] : bits;
        misfits |= misfit;
    }
    *call->misfit |= misfits;
    return NULL;
#endif
}
#endif
