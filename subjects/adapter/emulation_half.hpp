/* CUDA's 16-bit float types for emulation.hpp. As on the device, they round to nearest-even, keep
 * subnormals, and give 7FFF for every NaN. A double holds enough bits that rounding a sum, a
 * difference or a product through it is the same as rounding once. */
#ifndef EVERYFLOAT_ADAPTER_EMULATION_HALF_HPP
#define EVERYFLOAT_ADAPTER_EMULATION_HALF_HPP

template <int MANTISSA> struct everyfloat_raw { unsigned short x; };

template <int MANTISSA> struct everyfloat_half {
    enum { BIAS = (1 << (14 - MANTISSA)) - 1, INF = 0x7FFF >> MANTISSA << MANTISSA };
    unsigned short __x;

    everyfloat_half() = default;

    everyfloat_half(everyfloat_raw<MANTISSA> raw) : __x(raw.x) {
    }

    everyfloat_half(double value) {
        const double size = std::fabs(value);
        const int exponent = size < std::ldexp(1.0, 1 - BIAS) ? 1 - BIAS : std::ilogb(size);
        const int code = std::isnan(value) || exponent > BIAS
                             ? INF
                             : ((exponent + BIAS - 1) << MANTISSA) +
                                   (int)std::nearbyint(std::ldexp(size, MANTISSA - exponent));
        __x = (unsigned short)(std::isnan(value) ? 0x7FFF : code | std::signbit(value) << 15);
    }

    operator everyfloat_raw<MANTISSA>() const {
        return {__x};
    }

    operator float() const {
        const int code = __x & 0x7FFF;
        const int binade = code >> MANTISSA ? (code >> MANTISSA) - 1 : 0;
        const float size = code >= INF ? (code == INF ? INFINITY : NAN)
                                       : std::ldexp((float)(code - (binade << MANTISSA)),
                                                    binade + 1 - BIAS - MANTISSA);
        return __x >> 15 ? -size : size;
    }

    /* clang-format off */
    typedef everyfloat_half H;
    friend H operator+(H x, H y) { return (double)(float)x + (float)y; }
    friend H operator-(H x, H y) { return (double)(float)x - (float)y; }
    friend H operator*(H x, H y) { return (double)(float)x * (float)y; }
    friend H &operator+=(H &x, H y) { return x = x + y; }
    friend H __hadd(H x, H y) { return x + y; }
    friend H __hadd_rn(H x, H y) { return x + y; }
    friend H __hsub(H x, H y) { return x - y; }
    friend H __hmul(H x, H y) { return x * y; }
    friend H __hneg(H x) { return -(float)x; }
    friend bool __heq(H x, H y) { return (float)x == (float)y; }
    friend bool __hne(H x, H y) { return (float)x < (float)y || (float)x > (float)y; }
    friend bool __hisnan(H x) { return std::isnan((float)x); }
    /* clang-format on */
};

template <class H> struct alignas(4) everyfloat_pair {
    H x, y;

    everyfloat_pair() = default;

    /* clang-format off */
    typedef everyfloat_pair P;
    everyfloat_pair(H low, H high) : x(low), y(high) {}
    friend P operator+(P a, P b) { return P(a.x + b.x, a.y + b.y); }
    friend P __hadd2(P a, P b) { return a + b; }
    friend float __low2float(P a) { return a.x; }
    friend float __high2float(P a) { return a.y; }
    /* clang-format on */
};

typedef everyfloat_raw<10> __half_raw;
typedef everyfloat_raw<7> __nv_bfloat16_raw;
typedef everyfloat_half<10> __half, half, __nv_half;
typedef everyfloat_half<7> __nv_bfloat16, nv_bfloat16;
typedef everyfloat_pair<half> __half2, half2;
typedef everyfloat_pair<nv_bfloat16> __nv_bfloat162, nv_bfloat162;

/* Rounds toward zero if `direction` is 0, and otherwise toward the infinity of its sign. */
template <class H> inline H everyfloat_directed(double value, int direction) {
    H h = value;
    const double excess = std::fabs((float)h) - std::fabs(value);
    const bool outward = direction == (std::signbit(value) ? -1 : 1);
    h.__x = (unsigned short)(h.__x + (outward ? excess < 0 : -(excess > 0)));
    return h;
}

/* CUDA names these after the type: __float2half, __float2bfloat16 and so on. */
/* clang-format off */
#define EVERYFLOAT_ROUNDINGS(name, H, From)                                                        \
    inline H name##_rn(From x) { return (double)x; }                                               \
    inline H name##_rz(From x) { return everyfloat_directed<H>(x, 0); }                            \
    inline H name##_ru(From x) { return everyfloat_directed<H>(x, 1); }                            \
    inline H name##_rd(From x) { return everyfloat_directed<H>(x, -1); }

#define EVERYFLOAT_HALF_FUNCTIONS(name, H, P)                                                      \
    inline H __float2##name(float x) { return x; }                                                 \
    EVERYFLOAT_ROUNDINGS(__float2##name, H, float)                                                 \
    inline H __double2##name(double x) { return x; }                                               \
    EVERYFLOAT_ROUNDINGS(__int2##name, H, int)                                                     \
    EVERYFLOAT_ROUNDINGS(__uint2##name, H, unsigned)                                               \
    inline float __##name##2float(H x) { return x; }                                               \
    inline P __halves2##name##2(H low, H high) { return P(low, high); }                            \
    inline P make_##name##2(H low, H high) { return P(low, high); }                                \
    inline P __floats2##name##2_rn(float low, float high) { return P(low, high); }                 \
    inline P __##name##2##name##2(H x) { return P(x, x); }                                         \
    inline H __low2##name(P x) { return x.x; }                                                     \
    inline H __high2##name(P x) { return x.y; }
/* clang-format on */

EVERYFLOAT_HALF_FUNCTIONS(half, __half, __half2)
EVERYFLOAT_HALF_FUNCTIONS(bfloat16, __nv_bfloat16, __nv_bfloat162)

#endif
