#include "sweeps/arrays/shape.h"

#include "oracle/format/value.h"
#include "sweeps/arrays/array_inputs.h"
#include "sweeps/judge/lanes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { EVERY_LENGTH_TO = 257, ALIGNMENT = 64 };

/* Past this many elements, our threads share the work of laying a call out and comparing it. */
enum { PIECE = 16 * ARRAY_INPUTS };

/* Scales up to this get several calls each. None of those is longer than PIECE. */
enum { CHEAP = 1 << 14 };

/* An operand that is constant for a call gets each of these f32 values in turn. The first uses
 * every bit. The others, which get a thinner round, are those that code often treats apart: 1, -1
 * and 0. */
static const uint32_t call_constants[] = {0x3F9E0653, 0x3F800000, 0xBF800000, 0};

/* One pass over the lengths, with one set of inputs. */
struct round {
    struct worker *worker;
    struct array_inputs *inputs;
    struct shape_results *results;
    uint64_t seed;
    size_t scale; /* The next to try. */
    size_t longest;
    bool thin;      /* It takes a few of the alignments for each length. */
    bool is_brief;  /* It began as SHAPES_SOME. */
    double seconds; /* That the quickest call of the latest length took. */
};

struct shape {
    size_t n;
    size_t start; /* The index of its first element among the round's inputs. */
    char *out;
    char *x[MAX_OPERANDS];
};

/* Copies n elements from the round's inputs, going round them as often as it takes. */
static void tile(char *to, const void *inputs, size_t size, size_t start, size_t n) {
    for (size_t i = 0, length = 0; i < n; i += length, start = 0) {
        length = MIN_OF(n - i, ARRAY_INPUTS - start);
        memcpy(to + i * size, (const char *)inputs + start * size, length * size);
    }
}

/* Whether n elements are those that `tile` would write. */
static bool is_tiled(const char *array, const void *inputs, size_t size, size_t start, size_t n) {
    for (size_t i = 0, length = 0; i < n; i += length, start = 0) {
        length = MIN_OF(n - i, ARRAY_INPUTS - start);
        if (memcmp(array + i * size, (const char *)inputs + start * size, length * size) != 0) {
            return false;
        }
    }
    return true;
}

static bool matches_array_inputs(const char *array, const void *inputs, size_t size,
                                 const struct shape *shape) {
    if (shape->n <= PIECE) {
        return is_tiled(array, inputs, size, shape->start, shape->n);
    }
    bool matches = true;
#pragma omp parallel for reduction(&& : matches)
    for (size_t at = 0; at < shape->n; at += PIECE) {
        matches = matches && is_tiled(array + at * size, inputs, size, shape->start,
                                      MIN_OF(PIECE, shape->n - at));
    }
    return matches;
}

static void judge_operands(const struct worker *worker, const struct array_inputs *inputs,
                           const struct shape *shape, struct finding *finding) {
    const struct operation *op = &worker->subject->op;
    for (int k = 0; k < op->operands; k++) {
        if (operand_role(op, k) == ROLE_IN_OUT) {
            continue;
        }
        if (!matches_array_inputs(shape->x[k], inputs->batch.x[k], operand_format(op, k)->size,
                                  shape) &&
            !finding->count++) {
            text_set(&finding->text, "it wrote to %s, %s", operand_name(op, k),
                     worker->status->doing.text);
        }
    }
}

static void judge_guards(const struct worker *worker, const struct shape *shape,
                         struct finding *finding) {
    const unsigned char *before = (unsigned char *)shape->out - EVERYFLOAT_GUARD;
    const size_t size = worker->subject->op.result->size;
    const unsigned char *after = (unsigned char *)shape->out + shape->n * size;
    unsigned char touched = 0;
    for (size_t i = 0; i < EVERYFLOAT_GUARD; i++) {
        touched |= (before[i] ^ GUARD_BYTE) | (after[i] ^ GUARD_BYTE);
    }
    if (!touched || finding->count++) {
        return;
    }
    size_t i = 0;
    while (after[i] == GUARD_BYTE && before[EVERYFLOAT_GUARD - 1 - i] == GUARD_BYTE) {
        i++;
    }
    const bool past = after[i] != GUARD_BYTE;
    text_set(&finding->text, "it wrote outside the array, to position %s%zu, %s", past ? "" : "-",
             past ? shape->n + i / size : i / size + 1, worker->status->doing.text);
}

static bool is_aligned(const struct operation *op, const struct shape *shape) {
    uintptr_t starts = (uintptr_t)shape->out;
    for (int k = 0; k < op->operands; k++) {
        starts |= operand_role(op, k) == ROLE_ELEMENT ? (uintptr_t)shape->x[k] : 0;
    }
    return starts % ALIGNMENT == 0;
}

static void judge_results(const struct worker *worker, struct array_inputs *inputs,
                          const struct shape *shape, struct shape_results *results) {
    struct finding *finding = &results->finding;
    const bool aligned = is_aligned(&worker->subject->op, shape);
    const struct format *f = worker->subject->op.result;
    if (matches_array_inputs(shape->out, inputs->batch.expected, f->size, shape)) {
        return;
    }
    for (size_t at = 0, length = 0, start = shape->start; at < shape->n; at += length, start = 0) {
        length = MIN_OF(shape->n - at, ARRAY_INPUTS - start);
        if (!memcmp(shape->out + at * f->size,
                    (const char *)inputs->batch.expected + start * f->size, length * f->size)) {
            continue;
        }
        for (size_t i = 0; i < length; i++) {
            const uint64_t got = bits_load(shape->out, f->size, at + i);
            const struct expected expected = inputs->answers[start + i];
            if (got == batch_expected(&inputs->batch, start + i).bits ||
                inputs->excused[start + i] || array_inputs_passes(inputs, start + i, got)) {
                continue;
            }
            finding->digest +=
                example_digest(&(struct example){{.x = {shape->n, at + i}}, .got = got});
            if (results->misplaced) {
                misplaced_add(results->misplaced, inputs,
                              (struct misplacement){shape->n, at + i, start + i, got, aligned});
            }
            if (finding->count++) {
                continue;
            }
            const bool unwritten = got == bits_load(inputs->poison, f->size, start + i) &&
                                   !*port_misfit(&worker->ports[0]);
            text_set(&finding->text, "position %zu is %s, %s", at + i,
                     unwritten ? "never written" : "wrong", worker->status->doing.text);
            finding->shows = SHOWS_RESULT;
            finding->example =
                (struct example){batch_input(&inputs->batch, start + i), got, .expected = expected};
        }
    }
}

static void describe(struct worker *worker, const struct array_inputs *inputs,
                     const struct shape *shape) {
    const struct operation *op = &worker->subject->op;
    struct message *doing = &worker->status->doing;
    const char *output = "out";
    int arrays = 0;
    text_set(doing, "in a call of length %zu with alignment ", shape->n);
    for (int k = 0; k < op->operands; k++) {
        if (operand_role(op, k) == ROLE_IN_OUT) {
            output = operand_name(op, k);
        } else if (operand_role(op, k) == ROLE_ELEMENT) {
            text_add(doing, "%s+%zu, ", operand_name(op, k),
                     (size_t)((uintptr_t)shape->x[k] % ALIGNMENT));
            arrays++;
        }
    }
    text_add(doing, "%s+%zu bytes", output, (size_t)((uintptr_t)shape->out % ALIGNMENT));
    for (int k = 0; k < op->operands; k++) {
        if (operand_role(op, k) == ROLE_CALL || operand_role(op, k) == ROLE_CONSTANT) {
            const uint64_t bits = batch_input(&inputs->batch, 0).x[k];
            text_add(doing, " and %s = %s", operand_name(op, k),
                     value_decimal(operand_format(op, k), bits).text);
        }
    }
    if (shape->x[op->lead] + shape->n * op->source->size == worker->ports[0].x_end[op->lead]) {
        text_add(doing, ", where nothing after %s can be read", arrays > 1 ? "an operand" : "x");
    }
}

static void lay_out_piece(const struct array_inputs *inputs, const struct shape *shape, size_t at,
                          size_t n) {
    const struct operation *op = &inputs->batch.op;
    for (int k = 0; k < op->operands; k++) {
        const size_t size = operand_format(op, k)->size;
        tile(shape->x[k] + at * size, inputs->batch.x[k], size, shape->start, n);
    }
    tile(shape->out + at * op->result->size, inputs->poison, op->result->size, shape->start, n);
}

static void lay_out(const struct array_inputs *inputs, const struct shape *shape) {
    memset(shape->out - EVERYFLOAT_GUARD, GUARD_BYTE, EVERYFLOAT_GUARD);
    memset(shape->out + shape->n * inputs->batch.op.result->size, GUARD_BYTE, EVERYFLOAT_GUARD);
    if (shape->n <= PIECE) {
        lay_out_piece(inputs, shape, 0, shape->n);
        return;
    }
#pragma omp parallel for
    for (size_t at = 0; at < shape->n; at += PIECE) {
        lay_out_piece(inputs, shape, at, MIN_OF(PIECE, shape->n - at));
    }
}

struct attempt {
    struct round *round;
    const struct shape *shape;
};

static void call_subject(void *context) {
    struct round *round = ((struct attempt *)context)->round;
    const struct shape *shape = ((struct attempt *)context)->shape;
    struct worker *worker = round->worker;
    const struct everyfloat_call call = {
        shape->out, {shape->x[0], shape->x[1], shape->x[2]}, .n = shape->n};
    const double began = process_clock();
    worker_try_length(worker, call);
    round->seconds = MIN_OF(round->seconds, process_clock() - began);
}

static bool try_shape(struct round *round, const struct shape *shape) {
    struct worker *worker = round->worker;
    struct finding *finding = &round->results->finding;
    describe(worker, round->inputs, shape);
    lay_out(round->inputs, shape);
    if (round->scale <= CHEAP) {
        call_subject(&(struct attempt){round, shape}); /* These all run apart already. */
    } else {
        worker_apart(worker, call_subject, &(struct attempt){round, shape});
    }
    if (worker->outcome != OUTCOME_DONE || (shape->n == 0 && worker->refuses_empty)) {
        return false;
    }
    judge_operands(worker, round->inputs, shape, finding);
    judge_guards(worker, shape, finding);
    judge_results(worker, round->inputs, shape, round->results);
    round->results->longest_call = MAX_OF(round->results->longest_call, shape->n);
    return true;
}

/* How many layouts keep the arrays in step: one for each alignment of the smallest element. */
static size_t layouts_in_step(const struct operation *op) {
    return ALIGNMENT / MIN_OF(op->source->size, op->result->size);
}

/* After those come some with the arrays out of step. In this last one, the operands end against
 * pages that cannot be read. */
static size_t last_layout(const struct operation *op) {
    return layouts_in_step(op) + layouts_in_step(op) / 4;
}

static struct shape shape_of(const struct round *round, size_t n, size_t layout) {
    const struct operation *op = &round->worker->subject->op;
    const struct port *port = &round->worker->ports[0];
    const size_t lanes = round->worker->subject->lanes;
    if (lanes && n) {
        n = MAX_OF(n - n % lanes, lanes);
    }
    const uint64_t r = bits_random(round->seed + n, layout);
    const bool in_step = layout < layouts_in_step(op);
    const uint64_t skipped = n > EVERY_LENGTH_TO ? r >> 32 | 1 : r >> 32;
    struct shape shape = {
        .n = n,
        .start = r % ARRAY_INPUTS,
        .out = port->out + (in_step ? layout : skipped) * op->result->size % ALIGNMENT,
        .x = {port->x[0], port->x[1], port->x[2]},
    };
    for (int i = 0; i < op->operands; i++) {
        const size_t size = operand_format(op, i)->size;
        shape.x[i] += (in_step ? layout : r >> (48 - 6 * i)) * size % ALIGNMENT;
        if (layout == last_layout(op)) {
            shape.x[i] = port->x_end[i] - n * size;
        }
    }
    return shape;
}

/* Whether a call of twice the latest length could come near the timeout. */
static bool is_too_slow(const struct round *round) {
    return round->seconds > round->worker->subject->timeout / 8;
}

/* SHAPES_SOME has two for each length: aligned, and against a page, at any alignment. */
static bool wants_layout(const struct round *round, size_t n, size_t layout) {
    enum { THIN_STRIDE = 11 };
    const size_t last = last_layout(&round->worker->subject->op);
    if (round->is_brief) {
        return layout == 0 || layout == last;
    }
    return !round->thin || layout % THIN_STRIDE == n % THIN_STRIDE;
}

/* Returns what the length costs: the time of its first call, or a tenth of that of all its layouts
 * if that is more. A busy machine slows each call a little, and must not pass for a compiler. */
static double try_length(struct round *round, size_t n) {
    const double began = process_clock();
    double first = 0;
    round->seconds = INFINITY;
    for (size_t k = 0; k <= last_layout(&round->worker->subject->op); k++) {
        if (!wants_layout(round, n, k)) {
            continue;
        }
        const struct shape shape = shape_of(round, n, k);
        if (!try_shape(round, &shape)) {
            break;
        }
        first = first > 0 ? first : process_clock() - began;
    }
    return MAX_OF(first, (process_clock() - began) / 10);
}

/* Code that compiles itself again for each length gets only a few. The cheapest of the first
 * lengths decides, so that a busy machine does not. */
static void try_every_length(struct round *round) {
    enum { TIMED = 6, LEAST_VECTORS = 8 };
    static const double MOST_SECONDS_EACH = 0.015;
    struct worker *worker = round->worker;
    enum shapes *shapes = &round->results->shapes;
    const size_t lanes = MAX_OF(worker->subject->lanes, 1);
    const size_t last = MAX_OF(EVERY_LENGTH_TO / lanes, LEAST_VECTORS);
    double cheapest = INFINITY;
    for (size_t count = worker->refuses_empty ? 1 : 0;
         count <= last && worker->outcome == OUTCOME_DONE; count++) {
        const bool is_among_few = count <= 3 || count == 17 || count == 63 || count == 255;
        worker->status->done++;
        if (*shapes == SHAPES_FEW && !is_among_few) {
            continue;
        }
        const double seconds = try_length(round, count * lanes);
        cheapest = count > 0 ? MIN_OF(cheapest, seconds) : cheapest;
        const bool may_be_cut = *shapes == SHAPES_BY_COST || *shapes == SHAPES_SOME;
        if (may_be_cut && count == TIMED && cheapest > MOST_SECONDS_EACH) {
            *shapes = SHAPES_FEW;
        } else if (*shapes == SHAPES_BY_COST && count == TIMED) {
            *shapes = SHAPES_ALL;
        }
        if (count > 0 && is_too_slow(round)) {
            *shapes = SHAPES_FEW;
            return;
        }
    }
}

/* A length a little over `scale` that is `tail` more than a multiple of 64, and that no usual
 * number of threads divides. */
static size_t awkward_length(size_t scale, size_t tail, uint64_t r) {
    size_t n = scale + r % (scale / 8) / 64 * 64 + tail;
    while (n % 3 == 0 || n % 5 == 0 || n % 7 == 0) {
        n += 64;
    }
    return n;
}

static void try_shapes(struct round *round, const struct shape *shapes, size_t count) {
    round->seconds = INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (!try_shape(round, &shapes[i])) {
            return;
        }
    }
}

/* Code often changes its ways at some length, and again if its arrays are aligned. So each doubling
 * gets a short tail on aligned arrays, and a long one on misaligned arrays. */
static void try_scale(struct round *round, size_t scale) {
    enum { ALIGNED = 0, SHORT_TAIL = 3, LONG_TAIL = 63 };
    const size_t misaligned = last_layout(&round->worker->subject->op);
    const uint64_t r = bits_random(round->seed, scale);
    struct shape shapes[7];
    size_t count = 0;
    if (round->results->shapes == SHAPES_FEW) {
        const size_t n = awkward_length(scale / 2, LONG_TAIL, r);
        shapes[count++] = shape_of(round, n, ALIGNED);
        shapes[count++] = shape_of(round, n, misaligned);
        try_shapes(round, shapes, count);
        return;
    }
    if (scale <= CHEAP || scale == round->longest) {
        shapes[count++] = shape_of(round, scale, ALIGNED);
        shapes[count++] = shape_of(round, scale - 1, misaligned);
        shapes[count++] = shape_of(round, scale - 64 + SHORT_TAIL, ALIGNED);
    }
    if (scale <= CHEAP && scale < round->longest) {
        shapes[count++] = shape_of(round, scale + 1, 1);
        shapes[count++] = shape_of(round, scale + r % scale, misaligned - 1);
    }
    if (scale < round->longest) {
        shapes[count++] = shape_of(round, awkward_length(scale, SHORT_TAIL, r >> 32), ALIGNED);
        shapes[count++] = shape_of(round, awkward_length(scale, LONG_TAIL, r), misaligned);
    }
    try_shapes(round, shapes, count);
}

static void try_scales_to(struct round *round, size_t last) {
    while (round->scale <= MIN_OF(last, round->longest) && round->worker->outcome == OUTCOME_DONE &&
           !is_too_slow(round)) {
        try_scale(round, round->scale);
        round->scale *= round->results->shapes == SHAPES_FEW ? 16 : 2;
    }
}

static void try_short_calls(void *round) {
    try_every_length(round);
    try_scales_to(round, CHEAP);
}

static bool run_round(struct worker *worker, const struct shape_pass *pass, size_t number,
                      struct shape_results *results) {
    struct round round = {worker,
                          allocate(1, sizeof *round.inputs),
                          results,
                          pass->domain->seed,
                          .scale = 512,
                          .longest = number > 0 ? MIN_OF(pass->longest, CHEAP) : pass->longest,
                          .is_brief = pass->shapes == SHAPES_SOME,
                          .thin = number > 0 || pass->domain->density == DENSITY_TOUCH};
    status_set_stage(worker->status, "shapes", EVERY_LENGTH_TO + 1);
    const struct number constant = format_decode(format_find("f32"), call_constants[number]);
    array_inputs_fill(worker, round.inputs, pass->oracle, pass->domain, constant);
    /* After a clean sweep nothing is excused, so a wrong result seen here can never pass. */
    bool ok = worker->outcome == OUTCOME_DONE &&
              (pass->clean || array_inputs_excuse(worker, round.inputs, &pass->domain->x_range));
    for (size_t i = 0; i < ARRAY_INPUTS; i++) {
        results->excused += round.inputs->excused[i];
    }
    ok = ok && worker_apart(worker, try_short_calls, &round);
    if (round.longest == LARGEST_CALL) {
        madvise(worker->ports[0].memory, worker->ports[0].size, MADV_HUGEPAGE);
    }
    try_scales_to(&round, round.longest);
    results->is_cut_short = results->is_cut_short || round.scale <= round.longest;
    batch_free(&round.inputs->batch);
    free(round.inputs);
    return ok && worker->outcome == OUTCOME_DONE;
}

bool shape_run(struct worker *worker, const struct shape_pass *pass,
               struct shape_results *results) {
    const size_t rounds =
        operation_has(&pass->domain->op, ROLE_CALL) ? COUNT_OF(call_constants) : 1;
    bool ok = true;
    results->shapes = pass->shapes;
    for (size_t round = 0; ok && pass->shapes != SHAPES_NONE && round < rounds; round++) {
        ok = run_round(worker, pass, round, results);
    }
    return ok;
}

void shape_fail(const struct worker *worker, struct shape_results *results, const char *what) {
    if (!results->finding.count++) {
        text_set(&results->finding.text, "%s, %s", worker->status->doing.text, what);
    }
}

void shape_judge_guards(const struct worker *worker, struct shape_results *results,
                        const char *name, const char *array, size_t bytes) {
    if (!lanes_all_equal(array - EVERYFLOAT_GUARD, 1, EVERYFLOAT_GUARD, GUARD_BYTE)) {
        shape_fail(worker, results, text_word("it writes before the start of %s", name).text);
    }
    if (!lanes_all_equal(array + bytes, 1, EVERYFLOAT_GUARD, GUARD_BYTE)) {
        shape_fail(worker, results, text_word("it writes past the end of %s", name).text);
    }
}
