#include "sweeps/judge/lanes.h"

#include "results/tally.h"

#include <string.h>

/* A format as masks and tests, so that a loop can measure distances in the element's own width. */
struct metric {
    struct accepted nan;
    struct accepted quiet;
    uint64_t sign;
    uint64_t mask;
    uint64_t
        flips[2]; /* XOR turns a positive [0] or negative [1] pattern into its rank in order. */
};

enum { PIECE = 1 << 15 }; /* So that a count fits in 16 bits. */

#define LANE_TYPE uint8_t
#define LANE(name) name##_1
#include "sweeps/judge/lanes_sized.h"

#define LANE_TYPE uint16_t
#define LANE(name) name##_2
#include "sweeps/judge/lanes_sized.h"

#define LANE_TYPE uint32_t
#define LANE(name) name##_4
#include "sweeps/judge/lanes_sized.h"

#define LANE_TYPE uint64_t
#define LANE(name) name##_8
#include "sweeps/judge/lanes_sized.h"

/* Picks the form of a loop for an element size. */
#define SIZED(name, size)                                                                          \
    ((size) == 1 ? name##_1 : (size) == 2 ? name##_2 : (size) == 4 ? name##_4 : name##_8)

void lanes_count_up(void *array, size_t size, size_t n, uint64_t first, int pad) {
    SIZED(count_up, size)(array, n, first, bits_one(pad));
}

void lanes_fill(void *array, size_t size, size_t n, uint64_t value) {
    SIZED(fill, size)(array, n, value);
}

bool lanes_all_equal(const void *array, size_t size, size_t n, uint64_t value) {
    return SIZED(all_equal, size)(array, n, value);
}

VECTORISED static void poison(uint8_t *restrict to, const uint8_t *restrict from, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        to[i] = (uint8_t)~from[i];
    }
}

void lanes_poison(void *to, const void *right, size_t bytes) {
    poison(to, right, bytes);
}

static struct metric metric_of(const struct format *f) {
    const struct accepted nothing = {.mask = 0, .low = 1};
    const uint64_t flip = f->is_signed ? format_sign(f) : 0;
    return (struct metric){
        .nan = format_has_nan(f) ? expected_accepted(f, (struct expected){.rule = EXPECT_NAN})
                                 : nothing,
        .quiet = format_has_nan(f)
                     ? expected_accepted(f, (struct expected){.rule = EXPECT_QUIET_NAN})
                     : nothing,
        .sign = format_sign(f),
        .mask = format_mask(f),
        .flips = {flip, format_is_float(f) && f->is_signed ? format_mask(f) : flip},
    };
}

static void add_piece(struct misses *misses, struct misses piece, const struct format *f) {
    /* All ones means "no distance", except for an integer that fills its element: two of those can
     * really be that far apart. */
    const bool has_marker = format_is_float(f) || f->width < 8;
    const bool incomparable = has_marker && piece.distance == bits_mask(8 * (int)f->size);
    misses->count += piece.count;
    misses->digest += piece.digest;
    misses->distance =
        MAX_OF(misses->distance, incomparable ? DISTANCE_NONE : piece.distance >> f->pad);
}

struct misses lanes_misses(const void *array, const struct format *f, size_t n,
                           struct expected expected, uint64_t first) {
    const struct metric metric = metric_of(f);
    const struct accepted accepted = expected_accepted(f, expected);
    struct misses misses = {0};
    for (size_t at = 0; at < n; at += PIECE) {
        const char *got = (const char *)array + at * f->size;
        const uint32_t key = tally_term(0, (uint32_t)(first + at), (uint32_t)(first >> 32));
        const struct misses piece = SIZED(misses, f->size)(got, MIN_OF(n - at, PIECE), &metric,
                                                           accepted, expected.bits, key);
        add_piece(&misses, piece, f);
    }
    return misses;
}

struct misses lanes_mark(const void *array, const struct batch *batch, size_t first, size_t n,
                         uint8_t *wrong) {
    const struct format *f = batch->op.result;
    const struct metric metric = metric_of(f);
    struct misses misses = {0};
    for (size_t at = first; at < first + n; at += PIECE) {
        const char *got = (const char *)array + at * f->size;
        const char *expected = (const char *)batch->expected + at * f->size;
        const size_t length = MIN_OF(first + n - at, PIECE);
        const struct misses piece =
            SIZED(mark, f->size)(got, expected, batch->rules + at, length, &metric, wrong + at);
        add_piece(&misses, piece, f);
    }
    return misses;
}

enum { KEYS = 1024 }; /* How many digest keys are computed at a time. */

VECTORISED static uint32_t sum_marked(const uint32_t *keys, const uint8_t *wrong,
                                      const uint8_t *classes, uint8_t category, size_t n) {
    uint32_t digest = 0;
    for (size_t i = 0; i < n; i++) {
        digest += tally_mix(keys[i]) & (0 - (uint32_t)(wrong[i] & (classes[i] == category)));
    }
    return digest;
}

VECTORISED static uint32_t sum_with_indexes(const uint32_t *keys, size_t n, uint64_t first) {
    uint32_t digest = 0;
    for (size_t i = 0; i < n; i++) {
        digest += tally_mix(keys[i] + tally_term(0, (uint32_t)first + (uint32_t)i, 0));
    }
    return digest;
}

uint32_t lanes_digest_all(const void *array, size_t size, size_t n, uint64_t first) {
    uint32_t digest = 0;
    for (size_t at = 0; at < n; at += KEYS) {
        uint32_t keys[KEYS] = {0};
        const size_t length = MIN_OF(n - at, KEYS);
        SIZED(add_terms, size)(keys, (const char *)array + at * size, length, MAX_OPERANDS);
        digest += sum_with_indexes(keys, length, first + at);
    }
    return digest;
}

void lanes_digest(const void *array, const struct batch *batch, const uint8_t *wrong,
                  const uint8_t *classes, size_t class_count, uint32_t *digests) {
    for (size_t at = 0; at < batch->n; at += KEYS) {
        const size_t n = MIN_OF(batch->n - at, KEYS);
        if (!memchr(wrong + at, 1, n)) {
            continue;
        }
        uint32_t keys[KEYS] = {0};
        for (int k = 0; k < batch->op.operands; k++) {
            const size_t size = operand_format(&batch->op, k)->size;
            SIZED(add_terms, size)(keys, (const char *)batch->x[k] + at * size, n, k);
        }
        const size_t size = batch->op.result->size;
        SIZED(add_terms, size)(keys, (const char *)array + at * size, n, MAX_OPERANDS);
        for (size_t category = 0; category < class_count; category++) {
            if (memchr(classes + at, (int)category, n)) {
                digests[category] +=
                    sum_marked(keys, wrong + at, classes + at, (uint8_t)category, n);
            }
        }
    }
}

static inline bool hold_loop(const void *array, size_t n, uint64_t bits, size_t size) {
    uint32_t found = 0;
    for (size_t i = 0; i < n; i++) {
        found |= size == 8 ? bits_load(array, size, i) == bits
                           : (uint32_t)bits_load(array, size, i) == (uint32_t)bits;
    }
    return found;
}

VECTORISED static bool hold(const void *array, size_t size, size_t n, uint64_t bits) {
    return BITS_SIZED(size, hold_loop, array, n, bits);
}

bool lanes_hold(const void *array, size_t size, size_t n, uint64_t bits) {
    return hold(array, size, n, bits);
}
