/* The GPU's f64 add, run on the CPU. Three threads add to one cell, and each in turn is stopped
 * before each of its atomic instructions while the next runs. What they return and leave must be
 * that of some serial order, with quiet NaNs. */
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iostream>

enum { THREADS = 3, STEPS = 3 };

static constexpr uint64_t QUIET = UINT64_C(1) << 51;

static struct Race {
    bool shared;
    unsigned long long cell;
    uint64_t addends[THREADS];
    int stop_at[THREADS]; /* How many instructions a thread runs before the next starts. */
    uint64_t returned[THREADS];
    int started;
    int running;
} race;

static void start_next_thread();

/* A stopped thread waits inside this call, so that the race needs no real threads. */
static void (*run_next_thread)() = start_next_thread;

static long long __double_as_longlong(double x) { // NOLINT(bugprone-reserved-identifier)
    long long bits = 0;
    std::memcpy(&bits, &x, sizeof bits);
    return bits;
}

static double __longlong_as_double(long long bits) { // NOLINT(bugprone-reserved-identifier)
    double x = 0;
    std::memcpy(&x, &bits, sizeof x);
    return x;
}

static bool is_nan(uint64_t x) {
    return x << 1 > UINT64_C(0x7FF) << 53;
}

static uint64_t host_sum(uint64_t x, uint64_t y) {
    return uint64_t(
        __double_as_longlong(__longlong_as_double(int64_t(x)) + __longlong_as_double(int64_t(y))));
}

static void before_instruction() {
    if (race.stop_at[race.running]-- == 0) {
        run_next_thread();
    }
}

/* As on an H100, the add to global memory leaves a NaN as it is. The other quiets it. */
static double atomicAdd(double *, double x) { // NOLINT(readability-non-const-parameter)
    before_instruction();
    const uint64_t old = race.cell;
    if (race.shared || !is_nan(old)) {
        race.cell = host_sum(old, uint64_t(__double_as_longlong(x)));
    }
    return __longlong_as_double(int64_t(old));
}

template <class T> static T atomicCAS(T *p, T expected, T next) {
    before_instruction();
    const T old = *p;
    *p = old == expected ? next : old;
    return old;
}

/* The rest of CUDA that the header names. An f64 add calls none of it. */
// NOLINTBEGIN(bugprone-reserved-identifier)
template <class T> static T atomicAdd(T *, T x) {
    return x;
}
#define atomicExch atomicAdd
#define atomicMin atomicAdd
#define atomicMax atomicAdd
#define __CUDA_ARCH__ 600
#define __device__
#define __forceinline__ inline __attribute__((unused))
#define __clzll(x) __builtin_clzll(uint64_t(x))
#define __float_as_uint uint32_t
#define __uint_as_float float
#define EF_IS_SHARED_(p) race.shared
// NOLINTEND(bugprone-reserved-identifier)

#include <everyfloat/atomic_device.h>

static void start_next_thread() {
    if (race.started < THREADS) {
        const int stopped = race.running;
        const int thread = race.started++;
        race.running = thread;
        race.returned[thread] =
            ef_device_default_({ef_f64_layout_(), true, EF_ADD_}, &race.cell, race.addends[thread]);
        race.running = stopped;
    }
}

/* A sum may be any quiet NaN. */
static bool same(uint64_t x, uint64_t y) {
    return x == y || (is_nan(x) && is_nan(y) && (x & y & QUIET) != 0);
}

static bool is_serial(uint64_t start) {
    int order[THREADS] = {0, 1, 2};
    do {
        uint64_t cell = start;
        bool links = true;
        for (const int thread : order) {
            links = links && same(race.returned[thread], cell);
            cell = host_sum(cell, race.addends[thread]);
        }
        if (links && same(race.cell, cell)) {
            return true;
        }
    } while (std::next_permutation(order, order + THREADS));
    return false;
}

static int count_failures(bool shared, uint64_t start, uint64_t first, uint64_t others) {
    int failures = 0;
    for (int stops = 0; stops < STEPS * STEPS; stops++) {
        race = {shared, start, {first, others, others}, {stops / STEPS, stops % STEPS}, {}, 0, 0};
        while (race.started < THREADS) {
            start_next_thread();
        }
        if (!is_serial(start)) {
            std::cerr << std::hex << "no serial order for " << start << " + " << first << " + "
                      << others << (shared ? " in shared memory\n" : "\n");
            failures++;
        }
    }
    return failures;
}

int main() {
    /* 1, -0, Inf, -Inf, a quiet NaN and two signalling ones. */
    const uint64_t values[] = {0x3FF0000000000000, 0x8000000000000000, 0x7FF0000000000000,
                               0xFFF0000000000000, 0x7FF8000000000000, 0x7FF0000000000001,
                               0xFFF4000000000000};
    int failures = 0;
    for (const uint64_t start : values) {
        for (const uint64_t first : values) {
            for (const uint64_t others : values) {
                failures += count_failures(false, start, first, others);
                failures += count_failures(true, start, first, others);
            }
        }
    }
    return failures != 0;
}
