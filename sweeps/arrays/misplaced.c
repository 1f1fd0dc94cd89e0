#include "sweeps/arrays/misplaced.h"

#include "sweeps/patterns/claims.h"

enum { LANES = 64, WIDEST_TAIL = 256, FURTHEST_SHIFT = 8, MOST_DISTINCT = 4 * ARRAY_INPUTS };

/* Each set of bits starts full, and loses what some wrong result refutes. */
struct misplaced {
    uint64_t count;
    struct extent lengths;
    size_t last_position;
    size_t furthest_from_end;
    unsigned tails;  /* Bit k: each is among the last n mod 2^k. */
    uint64_t lanes;  /* The positions, modulo 64, that have any. */
    uint64_t swaps;  /* Bit m: each has the result of element i ^ m. */
    uint32_t shifts; /* Bit s: each has the result of element i + s - FURTHEST_SHIFT. */
    bool any_written;
    bool any_aligned;
    struct extent wrong_x[2];

    /* The inputs repeat, so there are few distinct wrong results. */
    size_t distinct; /* Past MOST_DISTINCT if some were not kept. */
    struct example examples[MOST_DISTINCT];
    size_t latest[ARRAY_INPUTS]; /* For each input, an index into those. */
};

struct misplaced *misplaced_make(void) {
    struct misplaced *misplaced = allocate(1, sizeof *misplaced);
    misplaced->tails = 2 * WIDEST_TAIL - 2;
    misplaced->swaps = ~UINT64_C(1);
    misplaced->shifts = (uint32_t)(bits_mask(2 * FURTHEST_SHIFT + 1) & ~bits_one(FURTHEST_SHIFT));
    return misplaced;
}

/* Whether the result is one that the subject may give for the element at another position. */
static bool belongs_at(const struct array_inputs *inputs, struct misplacement one,
                       size_t position) {
    const size_t other = (one.input + ARRAY_INPUTS + position - one.position) % ARRAY_INPUTS;
    return position < one.n &&
           (one.got == batch_expected(&inputs->batch, other).bits ||
            expected_accepts(inputs->batch.op.result, inputs->answers[other], one.got));
}

static void refute_neighbours(struct misplaced *m, const struct array_inputs *inputs,
                              struct misplacement one) {
    for (uint64_t left = m->swaps; left; left &= left - 1) {
        const int mask = __builtin_ctzll(left);
        if (!belongs_at(inputs, one, one.position ^ (size_t)mask)) {
            m->swaps &= ~bits_one(mask);
        }
    }
    for (uint32_t left = m->shifts; left; left &= left - 1) {
        const int shift = __builtin_ctz(left);
        if (!belongs_at(inputs, one, one.position + (size_t)shift - FURTHEST_SHIFT)) {
            m->shifts &= ~(1U << shift);
        }
    }
}

static void keep_if_new(struct misplaced *m, const struct array_inputs *inputs,
                        struct misplacement one) {
    const struct operation *op = &inputs->batch.op;
    const struct example example = {batch_input(&inputs->batch, one.input), one.got,
                                    .expected = inputs->answers[one.input]};
    const struct example *latest = &m->examples[m->latest[one.input]];
    if (m->distinct && latest->got == one.got &&
        input_compare(&latest->input, &example.input) == 0) {
        return;
    }
    const uint64_t x = example.input.x[operation_lead(op)];
    extent_add(&m->wrong_x[side_of_bits(op->source, x)], x);
    if (m->distinct < MOST_DISTINCT) {
        m->latest[one.input] = m->distinct;
        m->examples[m->distinct] = example;
    }
    m->distinct++;
}

void misplaced_add(struct misplaced *m, const struct array_inputs *inputs,
                   struct misplacement one) {
    m->count++;
    extent_add(&m->lengths, one.n);
    m->last_position = MAX_OF(m->last_position, one.position);
    m->furthest_from_end = MAX_OF(m->furthest_from_end, one.n - one.position);
    for (size_t width = 2; m->tails && width <= WIDEST_TAIL; width *= 2) {
        if (one.position < (one.n & ~(width - 1))) {
            m->tails &= ~(unsigned)width;
        }
    }
    m->lanes |= bits_one((int)(one.position % LANES));
    m->any_written |=
        one.got != bits_load(inputs->poison, inputs->batch.op.result->size, one.input);
    m->any_aligned |= one.is_aligned;
    refute_neighbours(m, inputs, one);
    keep_if_new(m, inputs, one);
}

/* "elements 8k + 7", "elements 16k + 4 to 16k + 11", or a list. */
static struct word lanes_text(uint64_t lanes) {
    int period = 2;
    while (period < LANES && lanes != (lanes >> period | lanes << (LANES - period))) {
        period *= 2;
    }
    const uint64_t own = lanes & bits_mask(period);
    const int first = __builtin_ctzll(own);
    const int last = bits_length(own) - 1;
    if (first == last) {
        return text_word("element %d of each %d", first, period);
    }
    if (__builtin_popcountll(own) == last - first + 1) {
        return text_word("elements %d to %d of each %d", first, last, period);
    }
    struct message list = {{0}};
    for (int lane = first; lane <= last; lane++) {
        if (own >> lane & 1) {
            text_add(&list, "%s%d", lane == first ? "" : lane == last ? " and " : ", ", lane);
        }
    }
    return strlen(list.text) < 64
               ? text_word("elements %.64s of each %d", list.text, period)
               : text_word("%d elements of each %d", __builtin_popcountll(own), period);
}

static void find_place(const struct misplaced *m, struct positions *positions) {
    /* In short calls alone, every position is near an end. */
    const bool has_long_calls = m->lengths.high > WIDEST_TAIL / 2;
    const unsigned narrowest_tail = m->tails & (0 - m->tails);
    if (has_long_calls && m->furthest_from_end == 1 && narrowest_tail != 2) {
        positions->kind = POSITIONS_TAIL;
        positions->where = text_word("the last element");
    } else if (has_long_calls && narrowest_tail && narrowest_tail < m->lengths.high) {
        positions->kind = POSITIONS_TAIL;
        positions->where = text_word("the last n mod %u elements", narrowest_tail);
    } else if (has_long_calls && m->furthest_from_end <= LANES) {
        positions->kind = POSITIONS_TAIL;
        positions->where = text_word("the last %zu elements", m->furthest_from_end);
    } else if (has_long_calls && m->last_position < LANES) {
        positions->kind = POSITIONS_LANES;
        positions->where = m->last_position
                               ? text_word("the first %zu elements", m->last_position + 1)
                               : text_word("the first element");
    } else if (has_long_calls && m->lanes != UINT64_MAX && m->count >= 4 * LANES) {
        positions->kind = POSITIONS_LANES;
        positions->where = lanes_text(m->lanes);
        positions->lanes = m->lanes;
    } else if (m->lengths.low == m->lengths.high) {
        positions->where = text_word("calls of length %s", text_count(m->lengths.low).text);
    } else if (!has_long_calls || m->lengths.low > LANES) {
        /* Long lengths are sampled, so these are not the exact bounds of the fault. */
        positions->where =
            text_word("calls of %s to %s elements, of the lengths tried",
                      text_count(m->lengths.low).text, text_count(m->lengths.high).text);
    }
    if (!m->any_aligned && m->count >= 4 * LANES) {
        positions->where = text_word("%.70s%smisaligned arrays", positions->where.text,
                                     positions->where.text[0] ? ", in " : "");
    }
}

static struct claim find_claim(const struct misplaced *m, const struct check *check,
                               const struct oracle *oracle) {
    enum { LEAST = 16 }; /* Fewer could match a neighbour by chance. */
    if (!m->any_written) {
        return (struct claim){.kind = CLAIM_UNWRITTEN};
    }
    if (m->distinct >= LEAST && m->swaps) {
        return (struct claim){CLAIM_NEIGHBOUR, .bits = (uint64_t)__builtin_ctzll(m->swaps)};
    }
    if (m->distinct >= LEAST && m->shifts) {
        return (struct claim){CLAIM_NEIGHBOUR, .number = __builtin_ctz(m->shifts) - FURTHEST_SHIFT};
    }
    if (m->distinct > MOST_DISTINCT) {
        return (struct claim){.kind = CLAIM_NONE};
    }
    return claims_likeliest(check, oracle, m->examples, m->distinct);
}

struct positions misplaced_describe(const struct misplaced *m, const struct check *check,
                                    const struct oracle *oracle) {
    struct positions positions = {
        .count = m->count, .wrong_x = {m->wrong_x[0], m->wrong_x[1]}, .example = m->examples[0]};
    if (!m->count) {
        return positions;
    }
    find_place(m, &positions);
    positions.claim = find_claim(m, check, oracle);
    if (positions.claim.kind == CLAIM_NEIGHBOUR && positions.kind == POSITIONS_ANY) {
        positions.kind = POSITIONS_LANES;
    }
    for (size_t i = 1; i < MIN_OF(m->distinct, MOST_DISTINCT); i++) {
        if (example_is_plainer(&check->op, &m->examples[i], &positions.example)) {
            positions.example = m->examples[i];
        }
    }
    return positions;
}
