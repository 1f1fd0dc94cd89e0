/* f32 to f16 with its exception flags, and with faults. With NONE, it is right. */
#include <everyfloat/convert.h>

#include <fenv.h>
#include <math.h>

enum fault { NONE, AT_LEAST_NORMAL, BEFORE_ROUNDING, QUIET_NAN_SIGNALS, ONE_SPURIOUS };

static inline uint16_t to_f16(float x, enum fault fault) {
    const uint32_t size = ef_f32_bits_(x) & 0x7FFFFFFF;
    const ef_f16 result = ef_f32_to_f16(x);
    const bool is_normal = (result.bits & 0x7C00) != 0;
    int flags = 0;
    feclearexcept(FE_ALL_EXCEPT); /* The library leaves its own unspecified. */
    if (size > 0x7F800000) {
        flags = size < 0x7FC00000 || fault == QUIET_NAN_SIGNALS ? FE_INVALID : 0;
    } else if (ef_widen_(ef_f16_layout_(), result.bits & 0x7FFFU) != size) {
        const uint32_t least_not_tiny = fault == BEFORE_ROUNDING ? 0x38800000 : 0x387FF000;
        const bool is_tiny = fault == AT_LEAST_NORMAL ? !is_normal : size < least_not_tiny;
        flags = FE_INEXACT | (is_tiny ? FE_UNDERFLOW : 0) | (size >= 0x477FF000 ? FE_OVERFLOW : 0);
    }
    feraiseexcept(
        flags |
        (fault == ONE_SPURIOUS && (size == 0x40400000 || size == 0x7FC00123) ? FE_DIVBYZERO : 0));
    return result.bits;
}
