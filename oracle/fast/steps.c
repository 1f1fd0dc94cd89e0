#include "oracle/fast/steps.h"

#include "oracle/fast/runs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool steps_serve(const struct operation *op, const struct contract *c) {
    static const char *const parts[] = {"round", "overflow", "flush",  "via",
                                        "nan",   "negative", "ignore", NULL};
    return contract_uses_only(c, parts) && op->kind == OPERATION_CONVERT && !op->has_reference &&
           op->source->width >= 32 && format_in_table(op->source->name) && op->result->width <= 19;
}

struct run {
    const struct operation *op;
    const struct contract *contract;
    struct expected expected;
};

static bool same_expected(const void *context, uint64_t x) {
    const struct run *run = context;
    return expected_equal(direct_expected(run->op, run->contract, (struct input){.x = {x}}),
                          run->expected);
}

/* The last input that a step starting at `first` may include. Zero and Inf are steps of their own.
 * A NaN's result depends only on its sign and on the payload bits that fit in the result, so a step
 * of NaNs ends where those change. */
static uint64_t step_limit(const struct operation *op, uint64_t first) {
    const struct format *f = op->source;
    const uint64_t sign = first & format_sign(f);
    if (!format_is_float(f)) {
        return sign | (format_sign(f) - 1);
    }
    switch (format_decode(f, first).kind) {
    case NUMBER_ZERO:
    case NUMBER_INFINITY:
        return first;
    case NUMBER_NAN:
        return first | bits_mask(MAX_OF(f->mantissa - op->result->mantissa, 0));
    default:
        return sign | format_largest(f);
    }
}

/* Fills `out` for the inputs whose top bit is `sign`, and returns the number of steps. */
static size_t build_half(const struct operation *op, const struct contract *c, uint64_t sign,
                         struct step *out) {
    const uint64_t end = sign | (format_sign(op->source) - 1);
    /* Ties to even make step lengths alternate, so each is guessed from the step before last. */
    uint64_t lengths[2] = {0};
    for (uint64_t first = sign, n = 0;; n++) {
        const struct run run = {op, c, direct_expected(op, c, (struct input){.x = {first}})};
        const uint64_t last =
            run_end(same_expected, &run, first, step_limit(op, first), lengths[n % 2]);
        out[n] = (struct step){last, (uint32_t)run.expected.bits, run.expected.rule};
        if (last == end) {
            return n + 1;
        }
        lengths[n % 2] = last - first;
        first = last + 1;
    }
}

struct steps steps_build(const struct operation *op, const struct contract *c) {
    /* One step at most for each result and for each NaN's payload, and a few for the specials. */
    const size_t capacity = 2 * bits_one(op->result->width) + 16;
    struct step *at = allocate(2 * capacity, sizeof *at);
    size_t counts[2];
#pragma omp parallel for
    for (size_t half = 0; half < 2; half++) {
        const uint64_t sign = half == 0 ? 0 : format_sign(op->source);
        counts[half] = build_half(op, c, sign, at + half * capacity);
    }
    memmove(at + counts[0], at + capacity, counts[1] * sizeof *at);
    return (struct steps){at, counts[0] + counts[1]};
}

size_t steps_search(const struct steps *steps, uint64_t x) {
    size_t low = 0;
    for (size_t length = steps->count; length > 1; length -= length / 2) {
        low += x > steps->at[low + length / 2 - 1].last ? length / 2 : 0;
    }
    return low;
}

/* Without a sample, probes 2i and 2i + 1 are the ends of step i. */
static uint64_t audit_probe(const struct steps *steps, const struct batch *sample, size_t probe) {
    if (sample) {
        return batch_input(sample, probe).x[0];
    }
    const size_t step = probe / 2;
    if (probe % 2 == 1) {
        return steps->at[step].last;
    }
    return step == 0 ? 0 : steps->at[step - 1].last + 1;
}

bool steps_audit(const struct steps *steps, const struct operation *op, const struct contract *c,
                 const struct batch *sample, struct message *error) {
    if (steps->at[steps->count - 1].last != format_mask(op->source)) {
        return fail(error, "internal error: the step table does not reach the last input");
    }
    const size_t probes = sample ? sample->n : 2 * steps->count;
    size_t bad = SIZE_MAX;
#pragma omp parallel for schedule(static, 1024) reduction(min : bad)
    for (size_t probe = 0; probe < probes; probe++) {
        const uint64_t x = audit_probe(steps, sample, probe);
        const size_t i = steps_find(steps, x, sample ? 0 : probe / 2);
        const struct run run = {op, c, step_expected(&steps->at[i])};
        if (!same_expected(&run, x)) {
            bad = MIN_OF(bad, probe);
        }
    }
    if (bad != SIZE_MAX) {
        return fail(error, "internal error: the step table and MPFR disagree at 0x%" PRIX64,
                    audit_probe(steps, sample, bad));
    }
    return true;
}
