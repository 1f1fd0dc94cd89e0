#include "sweeps/sums/trial.h"

#include "oracle/fast/doubles.h"
#include "oracle/reference/direct.h"

#include <math.h>

size_t sums_length(const struct sums *s, size_t n) {
    return subject_whole_lanes(s->worker->subject, n);
}

uint64_t sums_bits(const struct format *f, double value) {
    return direct_round(f, &(struct contract){0},
                        format_decode(format_in_table("f64"), double_bits(value)))
        .bits;
}

bool sums_is_normal(const struct format *f, double value) {
    const struct number x = format_decode(f, sums_bits(f, value));
    return isfinite(value) && double_of(x) == value && !x.subnormal;
}

void sums_begin(struct sums *s, size_t n) {
    const struct port *port = &s->worker->ports[0];
    const size_t size = s->op->source->size;
    const size_t layout = s->calls++ % 4;
    s->n = n;
    for (int k = 0; k < s->op->operands; k++) {
        const size_t skipped = layout ? dice_bits(&s->dice) % 16 : 0;
        s->x[k] = layout == 3 ? port->x_end[k] - n * size : port->x[k] + skipped * size;
        /* Whatever it reads outside the arrays spoils the total. */
        memset(s->x[k] - EVERYFLOAT_GUARD, 0x77, EVERYFLOAT_GUARD);
        memset(s->x[k] + n * size, 0x77, layout == 3 ? 0 : EVERYFLOAT_GUARD);
        memset(s->x[k], 0, n * size);
    }
}

double sums_call(struct sums *s) {
    struct worker *worker = s->worker;
    const struct format *f = s->op->result;
    char *out = memset(worker->ports[0].out, 0x77, f->size);
    if (!sums_go_on(s)) {
        return NAN;
    }
    text_set(&worker->status->doing, "in a call of length %zu", s->n);
    const struct everyfloat_call call = {out, {s->x[0], s->x[1]}, .n = s->n};
    if (!worker_try_length(worker, call)) {
        return sums_go_on(s) ? 0 : NAN; /* It may refuse an empty call. */
    }
    s->check->tally.inputs++;
    s->check->longest_call = MAX_OF(s->check->longest_call, s->n);
    return double_of(format_decode(f, bits_load(out, f->size, 0)));
}

double sums_of_terms(struct sums *s, size_t n, const struct term *terms, size_t count) {
    const struct format *f = s->op->source;
    if (!sums_go_on(s)) {
        return NAN;
    }
    sums_begin(s, n);
    for (const struct term *term = terms; term < terms + count; term++) {
        bits_store(s->x[0], f->size, term->at, sums_bits(f, term->x));
        if (sums_are_dots(s)) {
            bits_store(s->x[1], f->size, term->at, sums_bits(f, term->y));
        }
    }
    return sums_call(s);
}

bool sums_is_right(const struct sums *s, double got, double total) {
    const struct format *f = s->op->result;
    const double want = double_of(format_decode(f, sums_bits(f, total)));
    return got == want || (isnan(got) && isnan(want));
}

struct message *sums_fail(struct sums *s, enum finding_kind kind) {
    struct finding *finding = &s->check->findings[kind];
    if (!sums_go_on(s)) {
        return NULL;
    }
    finding->digest +=
        (uint32_t)bits_random(bits_load(s->worker->ports[0].out, s->op->result->size, 0), s->n);
    return finding->count++ ? NULL : &finding->text;
}
