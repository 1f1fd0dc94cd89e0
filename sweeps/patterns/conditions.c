#include "sweeps/patterns/conditions.h"

#include "sweeps/judge/marks.h"

#define ZEROS KINDS_BOTH(IS_ZERO)
#define SUBNORMALS KINDS_BOTH(IS_SUBNORMAL)
#define INFINITIES KINDS_BOTH(IS_INFINITE)

static const uint64_t kind_sets[] = {ZEROS,
                                     KINDS_ONE(IS_ZERO, 0),
                                     KINDS_ONE(IS_ZERO, 1),
                                     SUBNORMALS,
                                     INFINITIES,
                                     KINDS_ONE(IS_INFINITE, 0),
                                     KINDS_ONE(IS_INFINITE, 1),
                                     KINDS_NAN,
                                     KINDS_BOTH(IS_SIGNALLING),
                                     KINDS_BOTH(IS_QUIET),
                                     ZEROS | SUBNORMALS,
                                     INFINITIES | KINDS_NAN,
                                     ZEROS | INFINITIES,
                                     SUBNORMALS | INFINITIES | KINDS_NAN,
                                     ZEROS | INFINITIES | KINDS_NAN,
                                     ZEROS | SUBNORMALS | INFINITIES | KINDS_NAN,
                                     KINDS_OF_SIGN(0),
                                     KINDS_OF_SIGN(1),
                                     KINDS_BOTH(IS_NORMAL)};

static size_t add_kinds(int of, struct condition *out, size_t count) {
    for (size_t i = 0; i < COUNT_OF(kind_sets); i++) {
        out[count++] = (struct condition){WHERE_KINDS, of, kind_sets[i]};
    }
    return count;
}

size_t conditions_list(const struct operation *op, struct condition out[MOST_CONDITIONS]) {
    _Static_assert((MAX_OPERANDS + 2) * COUNT_OF(kind_sets) + 16 <= MOST_CONDITIONS, "too many");
    size_t count = 0;
    out[count++] = (struct condition){.kind = WHERE_ANY};
    for (int k = 0; k < operation_varying(op); k++) {
        count = add_kinds(k, out, count);
    }
    if (operation_varying(op) > 1) {
        count = add_kinds(OF_ANY_OPERAND, out, count);
    }
    if (operation_varying(op) == 2) {
        out[count++] = (struct condition){.kind = WHERE_SIGNS_DIFFER};
        out[count++] = (struct condition){.kind = WHERE_SIGNS_AGREE};
        out[count++] = (struct condition){.kind = WHERE_SAME_SIZE};
    }
    if (op->kind != OPERATION_COMPARE) {
        count = add_kinds(OF_RESULT, out, count) - 1; /* Less the last: that it is normal. */
        out[count++] = (struct condition){WHERE_CLASS, .of = CLASS_SUBNORMAL};
        out[count++] = (struct condition){WHERE_CLASS, .of = CLASS_TIE};
        out[count++] = (struct condition){WHERE_CLASS, .of = CLASS_OVERFLOW};
        out[count++] = (struct condition){.kind = WHERE_CARRY};
    }
    return count;
}

static void add_of_kinds(uint8_t *meets, const struct format *f, const void *values, size_t n,
                         uint64_t set) {
    for (int bit = 0; bit < 2 * VALUE_KINDS; bit++) {
        if (set >> bit & 1) {
            marks_add_within(meets, values, f->size, n, UINT64_MAX,
                             kind_extent(f, (enum value_kind)(bit / 2), bit % 2));
        }
    }
}

static void mark_kinds(struct condition condition, const struct batch *batch, uint8_t *meets) {
    if (condition.of == OF_RESULT) {
        add_of_kinds(meets, batch->op.result, batch->expected, batch->n, condition.set);
    }
    for (int k = 0; k < batch->op.operands; k++) {
        if (condition.of == k || condition.of == OF_ANY_OPERAND) {
            add_of_kinds(meets, operand_format(&batch->op, k), batch->x[k], batch->n,
                         condition.set);
        }
    }
}

/* Whether the right result is a power of two, and the exact value lies in the binade below. */
static bool carries(const struct oracle *oracle, const struct batch *batch, size_t i) {
    const struct number right = format_decode(batch->op.result, batch_expected(batch, i).bits);
    if (right.kind != NUMBER_FINITE || __builtin_popcountll(right.significand) != 1) {
        return false;
    }
    const struct number exact = direct_value(&oracle->op, &oracle->contract, batch_input(batch, i));
    return exact.kind == NUMBER_FINITE && exact.exponent + bits_length(exact.significand) <
                                              right.exponent + bits_length(right.significand);
}

void condition_mark(struct condition condition, const struct oracle *oracle,
                    const struct results *results, const uint8_t *wanted, uint8_t *meets) {
    const struct batch *batch = &results->batch;
    const struct format *f = batch->op.source;
    const size_t n = batch->n;
    uint8_t scratch[SLICE];
    memset(meets, condition.kind == WHERE_ANY || condition.kind == WHERE_SIGNS_DIFFER, n);
    switch (condition.kind) {
    case WHERE_KINDS:
        mark_kinds(condition, batch, meets);
        break;
    case WHERE_VALUE:
        marks_add_within(meets, batch->x[condition.of],
                         operand_format(&batch->op, condition.of)->size, n, UINT64_MAX,
                         extent_between(condition.set, condition.set));
        break;
    case WHERE_CLASS:
        oracle_classify(oracle, batch, wanted, scratch);
        marks_add_within(meets, scratch, 1, n, UINT64_MAX,
                         extent_between((uint64_t)condition.of, (uint64_t)condition.of));
        break;
    case WHERE_SIGNS_DIFFER:
        marks_agree(scratch, batch->x[0], batch->x[1], f->size, n, format_sign(f));
        marks_drop(meets, scratch, n);
        break;
    case WHERE_SIGNS_AGREE:
        marks_agree(meets, batch->x[0], batch->x[1], f->size, n, format_sign(f));
        break;
    case WHERE_SAME_SIZE:
        marks_agree(meets, batch->x[0], batch->x[1], f->size, n, ~format_sign(f));
        break;
    case WHERE_CARRY:
        for (size_t i = marks_next(wanted, 0, n); i < n; i = marks_next(wanted, i + 1, n)) {
            meets[i] = carries(oracle, batch, i);
        }
        break;
    case WHERE_LANES:
        for (size_t i = 0; results->in_place && i < n; i++) {
            meets[i] = condition.set >> i % 64 & 1;
        }
        break;
    default:
        break;
    }
}
