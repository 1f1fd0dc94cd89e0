/* Lets a host compiler build CUDA device code unchanged. Only intrinsics whose results are exactly
 * specified are here, so that code which uses any other does not compile. */
#ifndef EVERYFLOAT_ADAPTER_EMULATION_HPP
#define EVERYFLOAT_ADAPTER_EMULATION_HPP

#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <math.h>
#include <type_traits>

#include "emulation_macros.h"

#include "atomic.h"

template <class To, class From> inline To everyfloat_cast(From x) {
    static_assert(sizeof(To) == sizeof(From), "a bit cast keeps the size");
    To y;
    memcpy((void *)&y, (const void *)&x, sizeof y);
    return y;
}

/* A GPU's f32 arithmetic has one NaN. The test is on bits, so that it outlives -ffast-math. */
inline float everyfloat_result(float x) {
    const bool is_nan = (everyfloat_cast<uint32_t>(x) & 0x7FFFFFFF) > 0x7F800000;
    return is_nan ? everyfloat_cast<float>(0x7FFFFFFFU) : x;
}

/* Of floats, the lesser or the greater passes over a NaN, and puts -0 below +0. */
template <class T> inline T everyfloat_extreme(T x, T y, bool greater) {
    const bool x_is_less = x == y ? std::signbit(x) : x < y;
    return y != y || (x == x && x_is_less != greater) ? x : y;
}

/* A GPU's conversion to an integer saturates, and gives 0 for a NaN. */
template <class Integer> inline Integer everyfloat_saturated(double whole) {
    typedef std::numeric_limits<Integer> limits;
    if (whole != whole) {
        return 0;
    }
    if (whole < limits::min()) {
        return limits::min();
    }
    return whole > limits::max() ? limits::max() : (Integer)whole;
}

/* clang-format off */
#define EVERYFLOAT_TO_INTEGER(name, Integer, From)                                                 \
    inline Integer name##_rn(From x) { return everyfloat_saturated<Integer>(std::nearbyint((float)x)); } \
    inline Integer name##_rz(From x) { return everyfloat_saturated<Integer>(std::trunc((float)x)); } \
    inline Integer name##_ru(From x) { return everyfloat_saturated<Integer>(std::ceil((float)x)); } \
    inline Integer name##_rd(From x) { return everyfloat_saturated<Integer>(std::floor((float)x)); }
/* clang-format on */

#include "emulation_half.hpp"

#define EVERYFLOAT_CAST(name, To, From)                                                            \
    inline To name(From x) {                                                                       \
        return everyfloat_cast<To>(x);                                                             \
    }

EVERYFLOAT_CAST(__float_as_int, int, float)
EVERYFLOAT_CAST(__float_as_uint, unsigned, float)
EVERYFLOAT_CAST(__int_as_float, float, int)
EVERYFLOAT_CAST(__uint_as_float, float, unsigned)
EVERYFLOAT_CAST(__double_as_longlong, long long, double)
EVERYFLOAT_CAST(__longlong_as_double, double, long long)
EVERYFLOAT_CAST(__half_as_short, short, __half)
EVERYFLOAT_CAST(__half_as_ushort, unsigned short, __half)
EVERYFLOAT_CAST(__short_as_half, __half, short)
EVERYFLOAT_CAST(__ushort_as_half, __half, unsigned short)
EVERYFLOAT_CAST(__bfloat16_as_short, short, __nv_bfloat16)
EVERYFLOAT_CAST(__bfloat16_as_ushort, unsigned short, __nv_bfloat16)
EVERYFLOAT_CAST(__short_as_bfloat16, __nv_bfloat16, short)
EVERYFLOAT_CAST(__ushort_as_bfloat16, __nv_bfloat16, unsigned short)

EVERYFLOAT_TO_INTEGER(__float2int, int, float)
EVERYFLOAT_TO_INTEGER(__float2uint, unsigned, float)

inline float __double2float_rz(double x) {
    const float nearest = (float)x;
    const bool went_outward = std::fabs(nearest) > std::fabs(x);
    return everyfloat_cast<float>(everyfloat_cast<uint32_t>(nearest) - went_outward);
}

/* clang-format off */
inline float __double2float_rn(double x) { return (float)x; }
struct alignas(8) float2 { float x, y; };
inline float2 make_float2(float x, float y) { return {x, y}; }
inline float __fadd_rn(float x, float y) { return everyfloat_result(x + y); }
inline float __fsub_rn(float x, float y) { return everyfloat_result(x - y); }
inline float __fmul_rn(float x, float y) { return everyfloat_result(x * y); }
inline float __fdiv_rn(float x, float y) { return everyfloat_result(x / y); }
inline float __frcp_rn(float x) { return everyfloat_result(1 / x); }
inline float __fsqrt_rn(float x) { return everyfloat_result(std::sqrt(x)); }
inline float __fmaf_rn(float x, float y, float z) { return everyfloat_result(std::fma(x, y, z)); }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
inline double __dadd_rn(double x, double y) { return x + y; }
inline float __int2float_rn(int x) { return (float)x; }
inline float __uint2float_rn(unsigned x) { return (float)x; }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x ? __builtin_clz((unsigned)x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll((unsigned long long)x) : 64; }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned)((uint64_t)x * y >> 32); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) {}
inline void __trap() { abort(); }
template <class T> inline T __ldg(const T *p) { return *p; }

#define EVERYFLOAT_EXTREMES(T)                                                                     \
    inline T min(T x, T y) { return everyfloat_extreme(x, y, false); }                             \
    inline T max(T x, T y) { return everyfloat_extreme(x, y, true); }

EVERYFLOAT_EXTREMES(int) EVERYFLOAT_EXTREMES(unsigned) EVERYFLOAT_EXTREMES(long)
EVERYFLOAT_EXTREMES(unsigned long) EVERYFLOAT_EXTREMES(long long)
EVERYFLOAT_EXTREMES(unsigned long long) EVERYFLOAT_EXTREMES(double)
inline float min(float x, float y) { return everyfloat_result(everyfloat_extreme(x, y, false)); }
inline float max(float x, float y) { return everyfloat_result(everyfloat_extreme(x, y, true)); }

/* The C library's may give either zero, or a NaN for a signalling one. These take its place. */
#define EVERYFLOAT_REPLACE(name, T, by)                                                            \
    extern "C" inline __attribute__((gnu_inline, always_inline)) T name(T x, T y) noexcept { return by(x, y); }

EVERYFLOAT_REPLACE(fminf, float, min) EVERYFLOAT_REPLACE(fmaxf, float, max)
EVERYFLOAT_REPLACE(fmin, double, min) EVERYFLOAT_REPLACE(fmax, double, max)
    /* clang-format on */

    inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    const uint64_t bytes = (uint64_t)y << 32 | x;
    unsigned result = 0;
    for (int i = 0; i < 4; i++) {
        result |= (unsigned)(bytes >> (8 * (selector >> (4 * i) & 7)) & 0xFF) << (8 * i);
    }
    return result;
}

#include "emulation_atomics.hpp"
#include "emulation_warp.hpp"

#endif
