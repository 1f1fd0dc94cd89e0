/* CUDA's 16-bit float types for emulation.hpp. As on the device, they round to nearest-even, keep
 * subnormals, and give 7FFF for every NaN. A double holds enough bits that rounding a sum, a
 * difference or a product through it is the same as rounding once. */
#ifndef EVERYFLOAT_ADAPTER_EMULATION_HALF_HPP
#define EVERYFLOAT_ADAPTER_EMULATION_HALF_HPP

/* x + y, rounded to odd, so that it can be rounded again. Knuth's two-sum gives the error. */
inline double everyfloat_odd_sum(double x, double y) {
    const double sum = x + y;
    const double y_part = sum - x;
    const double error = (x - (sum - y_part)) + (y - y_part);
    if (error == 0 || !std::isfinite(sum)) {
        return sum;
    }
    const bool went_outward = (error < 0) != (sum < 0);
    return everyfloat_cast<double>((everyfloat_cast<uint64_t>(sum) - went_outward) | 1);
}

template <int MANTISSA> struct everyfloat_raw { unsigned short x; };

template <int MANTISSA> struct everyfloat_half {
    enum { BIAS = (1 << (14 - MANTISSA)) - 1, INF = 0x7FFF >> MANTISSA << MANTISSA };
    unsigned short __x;

    everyfloat_half() = default;

    everyfloat_half(everyfloat_raw<MANTISSA> raw) : __x(raw.x) {
    }

    /* Adding 2^52 ulps of the result rounds the size, and leaves its count of ulps in the low bits.
     */
    everyfloat_half(double value) {
        const uint64_t bits = everyfloat_cast<uint64_t>(value);
        const int own_exponent = (int)(bits >> 52 & 0x7FF) - 1023;
        const int exponent = own_exponent < 1 - BIAS ? 1 - BIAS : own_exponent;
        int code = INF;
        if (exponent <= BIAS) {
            const double big =
                everyfloat_cast<double>((uint64_t)(exponent - MANTISSA + 52 + 1023) << 52);
            const int ulps = (int)everyfloat_cast<uint64_t>(std::fabs(value) + big);
            code = ((exponent + BIAS - 1) << MANTISSA) + ulps;
        }
        const bool is_nan = bits << 1 > UINT64_C(0x7FF) << 53;
        __x = (unsigned short)(is_nan ? 0x7FFF : code | (int)(bits >> 63) << 15);
    }

    operator everyfloat_raw<MANTISSA>() const {
        return {__x};
    }

    /* A bf16 is only shifted, so it keeps its NaN. */
    operator float() const {
        const uint32_t code = __x & 0x7FFF;
        const uint32_t sign = (uint32_t)(__x >> 15) << 31;
        if (MANTISSA == 7) {
            return everyfloat_cast<float>(sign | code << 16);
        }
        if (code >= INF) {
            return everyfloat_cast<float>(code == INF ? sign | 0x7F800000U : 0x7FFFFFFFU);
        }
        const uint32_t size = code >> 10 ? (code << 13) + ((127 - 15) << 23)
                                         : everyfloat_cast<uint32_t>((float)code / (1 << 24));
        return everyfloat_cast<float>(sign | size);
    }

    /* clang-format off */
    typedef everyfloat_half H;
    friend H operator+(H x, H y) { return (double)(float)x + (float)y; }
    friend H operator-(H x, H y) { return (double)(float)x - (float)y; }
    friend H operator*(H x, H y) { return (double)(float)x * (float)y; }
    friend H operator-(H x) { return -(float)x; }
    friend H &operator+=(H &x, H y) { return x = x + y; }
    /* clang-format on */
};

template <class H> struct alignas(4) everyfloat_pair {
    H x, y;

    everyfloat_pair() = default;

    /* clang-format off */
    typedef everyfloat_pair P;
    everyfloat_pair(H low, H high) : x(low), y(high) {}
    friend P operator+(P a, P b) { return P(a.x + b.x, a.y + b.y); }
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
    inline bool __hisnan(H x) { return std::isnan((float)x); }                                     \
    inline H __hadd(H x, H y) { return x + y; }                                                    \
    inline H __hadd_rn(H x, H y) { return x + y; }                                                 \
    inline H __hsub(H x, H y) { return x - y; }                                                    \
    inline H __hmul(H x, H y) { return x * y; }                                                    \
    inline H __hneg(H x) { return -(float)x; }                                                     \
    inline H __habs(H x) { return std::fabs((float)x); }                                           \
    inline H __hfma(H x, H y, H z) { return everyfloat_odd_sum((double)(float)x * (float)y, (float)z); } \
    inline H __hmin(H x, H y) { return everyfloat_extreme<float>(x, y, false); }                   \
    inline H __hmax(H x, H y) { return everyfloat_extreme<float>(x, y, true); }                    \
    inline H __hmin_nan(H x, H y) { return __hisnan(x) || __hisnan(y) ? H(NAN) : __hmin(x, y); }   \
    inline H __hmax_nan(H x, H y) { return __hisnan(x) || __hisnan(y) ? H(NAN) : __hmax(x, y); }   \
    inline bool __hlt(H x, H y) { return (float)x < (float)y; }                                    \
    inline bool __hle(H x, H y) { return (float)x <= (float)y; }                                   \
    inline bool __hgt(H x, H y) { return (float)x > (float)y; }                                    \
    inline bool __hge(H x, H y) { return (float)x >= (float)y; }                                   \
    inline bool __heq(H x, H y) { return (float)x == (float)y; }                                   \
    inline bool __hne(H x, H y) { return (float)x < (float)y || (float)x > (float)y; }             \
    inline P __hadd2(P a, P b) { return a + b; }                                                   \
    inline float __low2float(P a) { return a.x; }                                                  \
    inline float __high2float(P a) { return a.y; }                                                 \
    inline H __float2##name(float x) { return x; }                                                 \
    EVERYFLOAT_ROUNDINGS(__float2##name, H, float)                                                 \
    inline H __double2##name(double x) { return x; }                                               \
    EVERYFLOAT_ROUNDINGS(__int2##name, H, int)                                                     \
    EVERYFLOAT_ROUNDINGS(__uint2##name, H, unsigned)                                               \
    EVERYFLOAT_TO_INTEGER(__##name##2int, int, H)                                                  \
    EVERYFLOAT_TO_INTEGER(__##name##2uint, unsigned, H)                                            \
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
