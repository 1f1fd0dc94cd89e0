/* CUDA's warp intrinsics for emulation.hpp. Each starts by sharing a value among the lanes that
 * take part, which gpu_stress/warps.c arranges. */
#ifndef EVERYFLOAT_ADAPTER_EMULATION_WARP_HPP
#define EVERYFLOAT_ADAPTER_EMULATION_WARP_HPP

struct uint3 {
    unsigned x, y, z;
};

#define threadIdx (uint3{everyfloat_emulated_thread(), 0, 0})
static const uint3 blockIdx = {0, 0, 0};
static const uint3 blockDim = {EVERYFLOAT_EMULATED_BLOCK, 1, 1}, gridDim = {1, 1, 1};
static const int warpSize = 32;

template <class T> struct everyfloat_shared {
    uint64_t values[32];
    uint64_t own = 0;
    unsigned lanes; /* Those that took part. */

    /* Lanes meet only at the same intrinsic, which is told by the line that makes this. */
    everyfloat_shared(unsigned mask, T x, int intrinsic = __builtin_LINE()) {
        static_assert(sizeof x <= sizeof own, "a warp intrinsic takes at most 64 bits");
        memcpy(&own, (const void *)&x, sizeof x);
        lanes = everyfloat_emulated_share(mask, intrinsic, own, values);
    }

    /* CUDA leaves the value of a lane that takes no part undefined. Here it is rubbish. */
    T of(int lane) const {
        const uint64_t bits = lanes >> lane & 1 ? values[lane] : 0xD1CEBA5ED1CEBA5EU;
        T x;
        memcpy((void *)&x, &bits, sizeof x);
        return x;
    }

    unsigned lanes_with(uint64_t bits) const {
        unsigned found = 0;
        for (int lane = 0; lane < 32; lane++) {
            found |= (unsigned)(values[lane] == bits) << lane;
        }
        return found & lanes;
    }

    template <class Combine> T reduced(Combine combine) const {
        T total = of(__builtin_ctz(lanes));
        for (unsigned rest = lanes & (lanes - 1); rest; rest &= rest - 1) {
            total = combine(total, of(__builtin_ctz(rest)));
        }
        return total;
    }
};

inline int everyfloat_lane() {
    return (int)(everyfloat_emulated_thread() % 32);
}

inline unsigned __activemask(int line = __builtin_LINE()) {
    return everyfloat_emulated_active(line);
}

inline void __syncwarp(unsigned mask = 0xFFFFFFFF) {
    everyfloat_shared<int>(mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
    return everyfloat_shared<bool>(mask, vote != 0).lanes_with(1);
}

inline int __any_sync(unsigned mask, int vote) {
    return everyfloat_shared<bool>(mask, vote != 0).lanes_with(1) != 0;
}

inline int __all_sync(unsigned mask, int vote) {
    return everyfloat_shared<bool>(mask, vote != 0).lanes_with(0) == 0;
}

/* A shuffle stays within its group of `width` lanes. */
template <class T> inline T __shfl_sync(unsigned mask, T x, int from, int width = 32) {
    return everyfloat_shared<T>(mask, x).of((everyfloat_lane() & -width) | (from & (width - 1)));
}

template <class T> inline T __shfl_up_sync(unsigned mask, T x, unsigned by, int width = 32) {
    const int lane = everyfloat_lane();
    const int from = lane - (int)(by % 32);
    return everyfloat_shared<T>(mask, x).of(from >= (lane & -width) ? from : lane);
}

template <class T> inline T __shfl_down_sync(unsigned mask, T x, unsigned by, int width = 32) {
    const int lane = everyfloat_lane();
    const int from = lane + (int)(by % 32);
    return everyfloat_shared<T>(mask, x).of(from <= (lane | (width - 1)) ? from : lane);
}

template <class T> inline T __shfl_xor_sync(unsigned mask, T x, int flip, int width = 32) {
    const int lane = everyfloat_lane();
    const int from = lane ^ (flip & 31);
    return everyfloat_shared<T>(mask, x).of(from <= (lane | (width - 1)) ? from : lane);
}

#if __CUDA_ARCH__ >= 700
template <class T> inline unsigned __match_any_sync(unsigned mask, T x) {
    const everyfloat_shared<T> shared(mask, x);
    return shared.lanes_with(shared.own);
}

template <class T> inline unsigned __match_all_sync(unsigned mask, T x, int *all_match) {
    const everyfloat_shared<T> shared(mask, x);
    *all_match = shared.lanes_with(shared.own) == shared.lanes;
    return *all_match ? shared.lanes : 0;
}
#endif

#if __CUDA_ARCH__ >= 800
#define EVERYFLOAT_REDUCE(name, T, combined)                                                       \
    inline T __reduce_##name##_sync(unsigned mask, T x) {                                          \
        return everyfloat_shared<T>(mask, x).reduced([](T a, T b) { return (T)(combined); });      \
    }

EVERYFLOAT_REDUCE(add, int, (unsigned)a + (unsigned)b)
EVERYFLOAT_REDUCE(add, unsigned, a + b)
EVERYFLOAT_REDUCE(min, int, min(a, b))
EVERYFLOAT_REDUCE(min, unsigned, min(a, b))
EVERYFLOAT_REDUCE(max, int, max(a, b))
EVERYFLOAT_REDUCE(max, unsigned, max(a, b))
EVERYFLOAT_REDUCE(and, unsigned, a &b)
EVERYFLOAT_REDUCE(or, unsigned, a | b)
EVERYFLOAT_REDUCE(xor, unsigned, a ^ b)
#endif

#endif
