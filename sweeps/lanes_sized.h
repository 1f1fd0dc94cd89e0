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
    const LANE_TYPE want = (LANE_TYPE)value;
    /* Two streams, because one would wait on its own OR. They overlap when n is odd. */
    const LANE_TYPE *high = got + n / 2;
    LANE_TYPE low_differs = 0;
    LANE_TYPE high_differs = 0;
    for (size_t i = 0; i < n - n / 2; i++) {
        low_differs |= got[i] ^ want;
        high_differs |= high[i] ^ want;
    }
    return !(low_differs | high_differs);
}

/* The distance is all ones for a result that is no number. */
VECTORISED static struct misses LANE(misses)(const void *array, size_t n, const struct ruler *r) {
    typedef LANE_TYPE T;
    const T *got = array;
    const T sign = (T)r->sign;
    const T mask = (T)r->mask;
    const T right[] = {(T)r->accepted.mask, (T)r->accepted.low, (T)r->accepted.span};
    const T nan[] = {(T)r->nan.mask, (T)r->nan.low, (T)r->nan.span};
    const T want_rank = (T)(r->want ^ (r->want & sign ? mask : sign));
    uint16_t count = 0;
    T furthest = 0;
    for (size_t i = 0; i < n; i++) {
        const T x = got[i];
        const T wrong = (T)((x & right[0]) - right[1]) > right[2] ? (T)-1 : 0;
        const T is_nan = (T)((x & nan[0]) - nan[1]) <= nan[2] ? (T)-1 : 0;
        const T outside = (T)(x & ~mask) ? (T)-1 : 0;
        const T rank = (T)(x ^ ((T)(x & sign) ? mask : sign));
        const T gap = (T)(MAX_OF(rank, want_rank) - MIN_OF(rank, want_rank));
        const T distance = (T)((gap | is_nan | outside) & wrong);
        furthest = distance > furthest ? distance : furthest;
        count = (uint16_t)(count + (wrong & 1));
    }
    return (struct misses){count, furthest};
}

#undef LANE_TYPE
#undef LANE
