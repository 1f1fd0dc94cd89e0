/* Sums of small whole numbers, at every length. No partial sum is ever rounded, so every order
 * gives the same total, and that changes if any one term is lost. */
#include "sweeps/sums/trial.h"

#include "oracle/fast/doubles.h"

#include <math.h>
#include <stdlib.h>

enum { EVERY_LENGTH_TO = 257, LARGEST = 7, MOST_WINDOWS = 64 };

/* Ways to lose terms: the first one, the last one, or the last n mod 2^k, for k from 1. */
enum { LOSES_FIRST, LOSES_LAST, LOSES_TAIL, GUESSES = LOSES_TAIL + 10 };

struct pass {
    struct sums *s;
    uint64_t codes[2 * LARGEST + 1]; /* The bits of each whole number, from -LARGEST. */
    int largest;                     /* The source format has every one up to this. */
    int8_t *operands[2];
    unsigned refuted; /* A bit for each guess that does not give some wrong total. */
    struct message first;
};

static int term_at(const struct pass *p, size_t i) {
    return p->operands[0][i] * p->operands[1][i];
}

static int64_t total_of(const struct pass *p, size_t from, size_t to) {
    int64_t total = 0;
    for (size_t i = from; i < to; i++) {
        total += term_at(p, i);
    }
    return total;
}

/* Only the terms in a window are not zero. Signs are then turned until the result's format holds
 * the total with room to spare. */
static int64_t make_terms(struct pass *p, size_t n, struct range window, bool are_ones) {
    struct sums *s = p->s;
    const uint64_t each = bits_one(MIN_OF(s->precision, 40)) / MAX_OF(window.count, 1);
    const int most_x = are_ones ? 1 : (int)MIN_OF((uint64_t)p->largest, each);
    const int most_y = are_ones || !sums_are_dots(s)
                           ? 1
                           : (int)MIN_OF((uint64_t)p->largest, each / (uint64_t)MAX_OF(most_x, 1));
    const uint32_t key = (uint32_t)dice_bits(&s->dice);
    memset(p->operands[0], 0, n);
    memset(p->operands[1], 1, n);
    for (size_t i = window.first; i < window.first + window.count; i++) {
        const uint32_t r = are_ones ? 0 : bits_mix(key + (uint32_t)i);
        const int x = 1 + (int)((r >> 8 & 255) * (uint32_t)most_x >> 8);
        const int y = 1 + (int)((r >> 16 & 255) * (uint32_t)most_y >> 8);
        p->operands[0][i] = (int8_t)(r & 1 ? -x : x);
        p->operands[1][i] = (int8_t)(r & 2 && sums_are_dots(s) ? -y : y);
    }
    int64_t total = total_of(p, 0, n);
    const int64_t limit = (int64_t)bits_one(MIN_OF(format_precision(s->op->result), 40) - 1);
    while (window.count && llabs(total) > limit) {
        const size_t i = window.first + dice_bits(&s->dice) % window.count;
        if ((term_at(p, i) > 0) == (total > 0)) {
            total -= (int64_t)2 * term_at(p, i);
            p->operands[0][i] = (int8_t)-p->operands[0][i];
        }
    }
    return total;
}

static inline void encode_loop(const struct pass *p, const int8_t *numbers, void *array, size_t n,
                               size_t size) {
    for (size_t i = 0; i < n; i++) {
        bits_store(array, size, i, p->codes[numbers[i] + LARGEST]);
    }
}

static bool are_operands_intact(const struct pass *p, size_t n) {
    for (int k = 0; k < p->s->op->operands; k++) {
        for (size_t i = 0; i < n; i++) {
            if (bits_load(p->s->x[k], p->s->op->source->size, i) !=
                p->codes[p->operands[k][i] + LARGEST]) {
                return false;
            }
        }
    }
    return true;
}

static size_t kept_by(int guess, size_t n) {
    return guess == LOSES_LAST ? n - 1 : n - n % bits_one(guess - LOSES_TAIL + 1);
}

/* The first position whose term alone does not give itself, in words; or nothing. */
static struct word find_position(struct sums *s, size_t n) {
    for (size_t i = 0; n <= EVERY_LENGTH_TO && i < n && sums_go_on(s); i++) {
        const double weight = sums_of_terms(s, n, &(struct term){i, 1, 1}, 1);
        if (weight == 0 || weight == 2) {
            return text_word("; position %zu %s", i,
                             weight == 0 ? "does not count" : "counts twice");
        }
    }
    return (struct word){""};
}

static void try_terms(struct pass *p, size_t n, struct range window, bool are_ones) {
    struct sums *s = p->s;
    const int64_t total = make_terms(p, n, window, are_ones);
    sums_begin(s, n);
    for (int k = 0; k < s->op->operands; k++) {
        BITS_SIZED(s->op->source->size, encode_loop, p, p->operands[k], s->x[k], n);
    }
    const double got = sums_call(s);
    if (sums_go_on(s) && !are_operands_intact(p, n)) {
        struct message *text = sums_fail(s, FINDING_SHAPE);
        if (text) {
            text_set(text, "in a call of length %zu, it changes its operands", n);
        }
    }
    if (got == (double)total) {
        return;
    }
    for (int guess = 0; guess < GUESSES; guess++) {
        const bool fits = n > 0 && !(p->refuted >> guess & 1) &&
                          got == (double)(guess == LOSES_FIRST ? total_of(p, 1, n)
                                                               : total_of(p, 0, kept_by(guess, n)));
        p->refuted |= (unsigned)!fits << guess;
    }
    if (sums_fail(s, FINDING_TERMS)) {
        text_set(&p->first, "with n = %s, %s come to %.9g, not %lld%s", text_count(n).text,
                 are_ones ? "ones" : "small whole numbers", got, (long long)total,
                 find_position(s, n).text);
    }
}

/* A call longer than the accumulator can count takes several, each with its own window of terms. */
static void try_length(struct pass *p, size_t n) {
    const struct sums *s = p->s;
    const size_t most = bits_one(MIN_OF(s->precision, 30));
    const int rounds = n > EVERY_LENGTH_TO ? 1 : 4;
    if (n <= MIN_OF(most, bits_one(MIN_OF(format_precision(s->op->result), 31) - 1)) &&
        n <= 1 << 16) {
        try_terms(p, n, (struct range){0, n}, true);
    }
    for (size_t first = 0; first < n && sums_go_on(s); first += most) {
        for (int round = 0; round < rounds && sums_go_on(s); round++) {
            try_terms(p, n, (struct range){first, MIN_OF(most, n - first)}, false);
        }
    }
}

/* A guess is told only if several wrong totals bear it out. */
static void describe(const struct pass *p) {
    struct finding *finding = &p->s->check->findings[FINDING_TERMS];
    const int guess = __builtin_ctz(~p->refuted);
    if (finding->count < 8 || guess >= GUESSES) {
        text_set(&finding->text, "a total is wrong in any order: %s", p->first.text);
    } else if (guess >= LOSES_TAIL) {
        text_set(&finding->text, "it drops the last n mod %d elements: %s",
                 2 << (guess - LOSES_TAIL), p->first.text);
    } else {
        text_set(&finding->text, "it drops the %s element: %s",
                 guess == LOSES_FIRST ? "first" : "last", p->first.text);
    }
}

void sums_try_positions(struct sums *s) {
    const size_t longest = MIN_OF(s->longest, MOST_WINDOWS * bits_one(MIN_OF(s->precision, 24)));
    const size_t lanes = sums_length(s, 1);
    struct pass p = {s, .largest = 1,
                     .operands = {allocate(MAX_OF(longest, EVERY_LENGTH_TO * lanes), 1),
                                  allocate(MAX_OF(longest, EVERY_LENGTH_TO * lanes), 1)}};
    while (p.largest < LARGEST && sums_is_normal(s->op->source, p.largest + 1)) {
        p.largest++;
    }
    for (int i = -p.largest; i <= p.largest; i++) {
        p.codes[i + LARGEST] = sums_bits(s->op->source, i);
    }
    const size_t last = MAX_OF(EVERY_LENGTH_TO / MAX_OF(lanes, 1), 8);
    for (size_t count = 0; count <= last && sums_go_on(s); count++) {
        if (s->shapes == SHAPES_ALL || count <= 3 || count % 64 == 63) {
            try_length(&p, count * lanes);
        }
    }
    /* Code often changes its ways at some length, so each doubling gets a round one and two odd
     * ones. */
    for (size_t scale = 512; scale <= longest && sums_go_on(s);
         scale *= s->shapes == SHAPES_ALL ? 2 : 16) {
        const size_t lengths[] = {scale, scale - 1,
                                  scale / 2 + ((dice_bits(&s->dice) & (scale / 2 - 1)) | 1)};
        for (size_t i = scale > 1 << 20 ? 2 : 0; i < COUNT_OF(lengths); i++) {
            try_length(&p, sums_length(s, lengths[i] > lanes ? lengths[i] - lanes + 1 : 1));
        }
    }
    if (s->check->findings[FINDING_TERMS].count) {
        describe(&p);
    }
    free(p.operands[0]);
    free(p.operands[1]);
}
