#include "sweeps/judge/lanes.h"

#include "results/tally.h"

#include <string.h>

/* What a loop needs in order to rank results, so that it works in the element's own width. */
struct ruler {
    struct accepted nan;
    struct accepted quiet;
    uint64_t sign;
    uint64_t mask;
    uint64_t flips[2]; /* What turns a positive and a negative pattern into its rank. */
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

static struct ruler ruler_of(const struct format *f) {
    const struct accepted nothing = {.mask = 0, .low = 1};
    const uint64_t flip = f->is_signed ? format_sign(f) : 0;
    return (struct ruler){
        .nan = format_has_nan(f) ? expected_accepted(f, (struct expected){.rule = EXPECT_NAN})
                                 : nothing,
        .quiet = format_has_nan(f)
                     ? expected_accepted(f, (struct expected){.rule = EXPECT_QUIET_NAN})
                     : nothing,
        .sign = format_sign(f),
        .mask = format_mask(f),
        .flips = {flip, format_is_float(f) ? format_mask(f) : flip},
    };
}

static void add_piece(struct misses *misses, struct misses piece, const struct format *f) {
    const bool incomparable =
        format_is_float(f) || f->width < 8 ? piece.distance == bits_mask(8 * (int)f->size) : false;
    misses->count += piece.count;
    misses->digest += piece.digest;
    misses->distance =
        MAX_OF(misses->distance, incomparable ? DISTANCE_NONE : piece.distance >> f->pad);
}

struct misses lanes_misses(const void *array, const struct format *f, size_t n,
                           struct expected expected, uint64_t first) {
    const struct ruler ruler = ruler_of(f);
    struct misses misses = {0};
    for (size_t at = 0; at < n; at += PIECE) {
        add_piece(
            &misses,
            SIZED(misses, f->size)((const char *)array + at * f->size, MIN_OF(n - at, PIECE),
                                   &ruler, expected_accepted(f, expected), expected.bits,
                                   tally_term(0, (uint32_t)(first + at), (uint32_t)(first >> 32))),
            f);
    }
    return misses;
}

struct misses lanes_mark(const void *array, const struct batch *batch, size_t first, size_t n,
                         uint8_t *wrong) {
    const struct format *f = batch->op.result;
    const struct ruler ruler = ruler_of(f);
    struct misses misses = {0};
    for (size_t at = first; at < first + n; at += PIECE) {
        add_piece(&misses,
                  SIZED(mark, f->size)((const char *)array + at * f->size,
                                       (const char *)batch->right + at * f->size, batch->rules + at,
                                       MIN_OF(first + n - at, PIECE), &ruler, wrong + at),
                  f);
    }
    return misses;
}

enum { KEYS = 1024 };

VECTORISED static uint32_t sum_marked(const uint32_t *keys, const uint8_t *wrong,
                                      const uint8_t *classes, uint8_t category, size_t n) {
    uint32_t digest = 0;
    for (size_t i = 0; i < n; i++) {
        digest += tally_mix(keys[i]) & (0 - (uint32_t)(wrong[i] & (classes[i] == category)));
    }
    return digest;
}

VECTORISED static uint32_t sum_placed(const uint32_t *keys, size_t n, uint64_t first) {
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
        digest += sum_placed(keys, length, first + at);
    }
    return digest;
}

uint32_t lanes_digest(const void *array, const struct batch *batch, const uint8_t *wrong,
                      const uint8_t *classes, uint8_t category) {
    uint32_t digest = 0;
    for (size_t at = 0; at < batch->n; at += KEYS) {
        const size_t n = MIN_OF(batch->n - at, KEYS);
        if (!memchr(classes + at, category, n)) {
            continue;
        }
        uint32_t keys[KEYS] = {0};
        for (int k = 0; k <= batch->op.operands; k++) {
            const bool is_result = k == batch->op.operands;
            const size_t size =
                (is_result ? batch->op.result : operand_format(&batch->op, k))->size;
            SIZED(add_terms, size)
            (keys, (const char *)(is_result ? array : batch->x[k]) + at * size, n,
             is_result ? MAX_OPERANDS : k);
        }
        digest += sum_marked(keys, wrong + at, classes + at, category, n);
    }
    return digest;
}
