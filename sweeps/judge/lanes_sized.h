/* The loops of lanes.c for one element type. Define LANE_TYPE and LANE(name), then include it. */

VECTORISED static void LANE(fill)(void *array, size_t n, uint64_t value) {
    LANE_TYPE *out = array;
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
        out[i] = (LANE_TYPE)value;
    }
}

VECTORISED static bool LANE(all_equal)(const void *array, size_t n, uint64_t value) {
    const LANE_TYPE *got = array;
    const LANE_TYPE expected = (LANE_TYPE)value;
    /* Two independent halves hide the latency of the OR. They overlap when n is odd. */
    const LANE_TYPE *high = got + n / 2;
    LANE_TYPE low_differs = 0;
    LANE_TYPE high_differs = 0;
    for (size_t i = 0; i < n - n / 2; i++) {
        low_differs |= got[i] ^ expected;
        high_differs |= high[i] ^ expected;
    }
    return !(low_differs | high_differs);
}

VECTORISED static void LANE(count_up)(void *array, size_t n, uint64_t first, uint64_t step) {
    /* Two halves that share one counter hide the latency of its add. */
    LANE_TYPE *low = array;
    LANE_TYPE *high = low + n / 2;
    LANE_TYPE x = (LANE_TYPE)first;
    for (size_t i = 0; i < n / 2; i++) {
        low[i] = x;
        high[i] = (LANE_TYPE)(x + (LANE_TYPE)(n / 2 * step));
        x = (LANE_TYPE)(x + (LANE_TYPE)step);
    }
    if (n % 2) {
        low[n - 1] = (LANE_TYPE)(first + (n - 1) * step);
    }
}

/* All ones if the test accepts x, or else 0. */
static inline LANE_TYPE LANE(accepts)(struct accepted test, LANE_TYPE x) {
    typedef LANE_TYPE T;
    return (T)((x & (T)test.mask) - (T)test.low) <= (T)test.width ? (T)-1 : 0;
}

/* The distance from x to y in numerical order. It is all ones if either is a NaN, or if x has bits
 * outside the format. */
static inline LANE_TYPE LANE(distance)(const struct metric *r, LANE_TYPE x, LANE_TYPE y) {
    typedef LANE_TYPE T;
    const T x_rank = x ^ ((T)(x & (T)r->sign) ? (T)r->flips[1] : (T)r->flips[0]);
    const T y_rank = y ^ ((T)(y & (T)r->sign) ? (T)r->flips[1] : (T)r->flips[0]);
    const T outside = (T)(x & (T)~r->mask) ? (T)-1 : 0;
    return (T)((T)(MAX_OF(x_rank, y_rank) - MIN_OF(x_rank, y_rank)) | outside |
               LANE(accepts)(r->nan, x) | LANE(accepts)(r->nan, y));
}

VECTORISED static struct misses LANE(misses)(const void *array, size_t n,
                                             const struct metric *metric, struct accepted test,
                                             uint64_t expected, uint32_t key) {
    typedef LANE_TYPE T;
    const T *got = array;
    const struct metric r = *metric;
    uint16_t count = 0;
    T furthest = 0;
    for (size_t i = 0; i < n; i++) {
        const T wrong = (T)~LANE(accepts)(test, got[i]);
        const T distance = LANE(distance)(&r, got[i], (T)expected) & wrong;
        furthest = distance > furthest ? distance : furthest;
        count = (uint16_t)(count + (wrong & 1));
    }
    uint32_t digest = 0;
    for (size_t i = 0; count && i < n; i++) {
        const uint32_t term = tally_term(MAX_OPERANDS, (uint32_t)got[i], 0);
        digest += LANE(accepts)(test, got[i]) ? 0 : tally_mix(key + term);
        key += tally_term(0, 1, 0);
    }
    return (struct misses){count, furthest, digest};
}

VECTORISED static struct misses LANE(mark)(const void *restrict array, const void *restrict right,
                                           const uint8_t *restrict rules, size_t n,
                                           const struct metric *metric, uint8_t *restrict marks) {
    typedef LANE_TYPE T;
    const T *got = array;
    const T *expected = right;
    const struct metric r = *metric;
    uint16_t count = 0;
    T furthest = 0;
    for (size_t i = 0; i < n; i++) {
        const T rule = rules[i];
        const T nan = rule == EXPECT_NAN ? LANE(accepts)(r.nan, got[i]) : 0;
        const T quiet = rule == EXPECT_QUIET_NAN ? LANE(accepts)(r.quiet, got[i]) : 0;
        const T plain = ((got[i] == expected[i]) | (rule == EXPECT_OPEN)) ? (T)-1 : 0;
        const T zero = ((rule == EXPECT_ZERO) & ((T)(got[i] & (T)~r.sign) == 0)) ? (T)-1 : 0;
        const T wrong = (T) ~(nan | quiet | plain | zero);
        const T distance = LANE(distance)(&r, got[i], expected[i]) & wrong;
        furthest = distance > furthest ? distance : furthest;
        count = (uint16_t)(count + (wrong & 1));
        marks[i] = (uint8_t)(wrong & 1);
    }
    return (struct misses){count, furthest, 0};
}

/* Adds each element's tally_term to its key. */
VECTORISED static void LANE(add_terms)(uint32_t *restrict keys, const void *restrict array,
                                       size_t n, int column) {
    const LANE_TYPE *x = array;
    const uint32_t low = tally_term(column, 1, 0);
    const uint32_t high = tally_term(column, 0, 1);
    for (size_t i = 0; i < n; i++) {
        keys[i] += (uint32_t)x[i] * low + (uint32_t)((uint64_t)x[i] >> 32) * high;
    }
}

#undef LANE_TYPE
#undef LANE
