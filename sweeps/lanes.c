#include "sweeps/lanes.h"

#include "reports/tally.h"

/* What the loop needs in order to rank results, so that it works in the element's own width. */
struct ruler {
    struct accepted accepted;
    struct accepted nan;
    uint64_t sign;
    uint64_t mask;
    uint64_t want;
};

#define LANE_TYPE uint8_t
#define LANE(name) name##_1
#include "sweeps/lanes_sized.h"

#define LANE_TYPE uint16_t
#define LANE(name) name##_2
#include "sweeps/lanes_sized.h"

#define LANE_TYPE uint32_t
#define LANE(name) name##_4
#include "sweeps/lanes_sized.h"

#define SIZED(name, size) ((size) == 1 ? name##_1 : (size) == 2 ? name##_2 : name##_4)

VECTORISED static void count_up(void *array, size_t size, size_t n, uint64_t first) {
    if (size == 8) {
        for (size_t i = 0; i < n; i++) {
            ((uint64_t *)array)[i] = first + i;
        }
        return;
    }
    /* Two streams, because one would wait on its own add. */
    uint32_t *low = array;
    uint32_t *high = low + n / 2;
    uint32_t x = (uint32_t)first;

    for (size_t i = 0; i < n / 2; i++) {
        low[i] = x;
        high[i] = x + (uint32_t)(n / 2);
        x++;
    }
    if (n % 2) {
        low[n - 1] = (uint32_t)(first + n - 1);
    }
}

void lanes_count_up(void *array, size_t size, size_t n, uint64_t first) {
    count_up(array, size, n, first);
}

void lanes_fill(void *array, size_t size, size_t n, uint64_t value) {
    SIZED(fill, size)(array, n, value);
}

bool lanes_all_equal(const void *array, size_t size, size_t n, uint64_t value) {
    return SIZED(all_equal, size)(array, n, value);
}

struct misses lanes_misses(const void *array, const struct format *f, size_t n, struct want want) {
    const struct accepted nothing = {.mask = 0, .low = 1};
    const struct ruler ruler = {
        .accepted = want_accepted(f, want),
        .nan = format_has_nan(f) ? want_accepted(f, (struct want){.rule = WANT_NAN}) : nothing,
        .sign = format_sign(f),
        .mask = format_mask(f),
        .want = want.bits,
    };
    struct misses misses = {0};
    enum { PIECE = 1 << 15 }; /* So that a count fits in 16 bits. */
    for (size_t at = 0; at < n; at += PIECE) {
        const struct misses piece = SIZED(misses, f->size)((const char *)array + at * f->size,
                                                           MIN_OF(n - at, PIECE), &ruler);
        misses.count += piece.count;
        misses.distance = MAX_OF(misses.distance, piece.distance);
    }
    const bool incomparable = misses.distance == bits_mask(8 * (int)f->size) ||
                              format_decode(f, want.bits).kind == NUMBER_NAN;
    misses.distance = incomparable ? DISTANCE_NONE : misses.distance >> f->pad;
    return misses;
}
