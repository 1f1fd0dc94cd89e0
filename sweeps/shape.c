#include "sweeps/shape.h"

#include "sweeps/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LONGEST = 257, ALIGNMENT = 64, GUARD_BYTE = 0xA5 };

/* An axpy's pass is made with an `a` that uses every bit, and then, thinly, with those that code
 * often treats apart: 1, -1 and 0. */
static const uint32_t axpy_scales[] = {0x3F9E0653, 0x3F800000, 0xBF800000, 0};

struct shape {
    size_t n;
    size_t start; /* In the pool. */
    char *out;
    char *x[MAX_OPERANDS];
};

/* Copies n elements from the pool, going round it as often as it takes. */
static void tile(char *to, const void *pool, size_t size, size_t start, size_t n) {
    for (size_t i = 0, length = 0; i < n; i += length, start = 0) {
        length = MIN_OF(n - i, POOL - start);
        memcpy(to + i * size, (const char *)pool + start * size, length * size);
    }
}

static void judge_guards(const struct rig *rig, const struct shape *shape,
                         struct finding *finding) {
    const unsigned char *before = (unsigned char *)shape->out - EVERYFLOAT_GUARD;
    const size_t size = rig->subject->op.result->size;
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
             past ? shape->n + i / size : i / size + 1, rig->watch->doing.text);
}

static void judge_results(const struct rig *rig, struct pool *pool, const struct shape *shape,
                          struct finding *finding) {
    const struct format *f = rig->subject->op.result;
    for (size_t at = 0, length = 0, start = shape->start; at < shape->n; at += length, start = 0) {
        length = MIN_OF(shape->n - at, POOL - start);
        if (!memcmp(shape->out + at * f->size, (const char *)pool->block.right + start * f->size,
                    length * f->size)) {
            continue;
        }
        for (size_t i = 0; i < length; i++) {
            const uint64_t got = bits_load(shape->out, f->size, at + i);
            const struct want want = pool->wants[start + i];
            if (got == block_want(&pool->block, start + i).bits || pool->excused[start + i] ||
                pool_passes(pool, start + i, got) || finding->count++) {
                continue;
            }
            const bool unwritten = got == bits_load(pool->poison, f->size, start + i);
            text_set(&finding->text, "position %zu is %s, %s", at + i,
                     unwritten ? "never written" : "wrong", rig->watch->doing.text);
            finding->shows = SHOWS_RESULT;
            finding->example = (struct example){block_input(&pool->block, start + i), got, want};
        }
    }
}

static void describe(struct rig *rig, const struct pool *pool, const struct shape *shape) {
    const struct operation *op = &rig->subject->op;
    struct message *doing = &rig->watch->doing;
    const int lead = operation_lead(op);
    text_set(doing, "in a call of length %zu with alignment ", shape->n);
    for (int k = lead; k < op->operands - lead; k++) {
        text_add(doing, "%c+%zu, ", operand_name(op, k),
                 (size_t)((uintptr_t)shape->x[k] % ALIGNMENT));
    }
    text_add(doing, "%s+%zu bytes", lead ? "y" : "out",
             (size_t)((uintptr_t)shape->out % ALIGNMENT));
    if (lead) {
        text_add(doing, " and a = %.9g", *(const float *)pool->block.x[0]);
    }
    if (shape->x[lead] + shape->n * op->source->size == rig->ports[0].x_end[lead]) {
        text_add(doing, ", where nothing after %s can be read",
                 op->operands > 1 + 2 * lead ? "an operand" : "x");
    }
}

static void lay_out(const struct pool *pool, const struct shape *shape, size_t at, size_t n) {
    const struct operation *op = &pool->block.op;
    for (int k = 0; k < op->operands; k++) {
        const size_t size = operand_format(op, k)->size;
        tile(shape->x[k] + at * size, pool->block.x[k], size, shape->start, n);
    }
    tile(shape->out + at * op->result->size, pool->poison, op->result->size, shape->start, n);
}

static bool try_shape(struct rig *rig, struct pool *pool, const struct shape *shape,
                      struct finding *finding) {
    const struct operation *op = &rig->subject->op;
    describe(rig, pool, shape);
    memset(shape->out - EVERYFLOAT_GUARD, GUARD_BYTE, EVERYFLOAT_GUARD);
    memset(shape->out + shape->n * op->result->size, GUARD_BYTE, EVERYFLOAT_GUARD);
    /* The one large call spends its time on page faults, which threads can share. */
    const size_t piece = (size_t)64 * POOL;
    if (shape->n <= piece) {
        lay_out(pool, shape, 0, shape->n);
    } else {
#pragma omp parallel for num_threads(rig->threads)
        for (size_t at = 0; at < shape->n; at += piece) {
            lay_out(pool, shape, at, MIN_OF(piece, shape->n - at));
        }
    }
    const struct everyfloat_call call = {
        shape->out, {shape->x[0], shape->x[1], shape->x[2]}, shape->n, 0};
    if (!rig_call(rig, 0, HOST_OWN, &call)) {
        return false;
    }
    for (int k = 0; k < op->operands && !rig->subject->foreign; k++) {
        const size_t size = operand_format(op, k)->size;
        if (memcmp(shape->x[k], (const char *)pool->block.x[k] + shape->start * size,
                   MIN_OF(shape->n, POOL - shape->start) * size) != 0 &&
            !finding->count++) {
            text_set(&finding->text, "it wrote to %c, %s", operand_name(op, k),
                     rig->watch->doing.text);
        }
    }
    judge_guards(rig, shape, finding);
    judge_results(rig, pool, shape, finding);
    return true;
}

/* Every length with each alignment of the smallest element, the other arrays keeping step; then
 * with the arrays out of step; and last with the operands against pages that cannot be read.
 * A thin pass takes a few of the alignments for each length. */
static bool try_length(struct rig *rig, struct pool *pool, size_t n, uint64_t seed, bool thin,
                       struct finding *finding) {
    const struct operation *op = &rig->subject->op;
    const struct port *port = &rig->ports[0];
    const size_t offsets = ALIGNMENT / MIN_OF(op->source->size, op->result->size);
    const size_t last = offsets + offsets / 4;
    const size_t stride = thin ? 11 : 1;
    for (size_t k = n % stride; k <= last; k += stride) {
        const uint64_t r = bits_random(seed + n, k);
        struct shape shape = {
            .n = n,
            .start = r % POOL,
            .out = port->out + (k < offsets ? k : r >> 32) * op->result->size % ALIGNMENT,
        };
        for (int i = 0; i < op->operands; i++) {
            const size_t size = operand_format(op, i)->size;
            shape.x[i] =
                k == last ? port->x_end[i] - n * size
                          : port->x[i] + (k < offsets ? k : r >> (48 - 6 * i)) * size % ALIGNMENT;
        }
        if (!try_shape(rig, pool, &shape, finding)) {
            return false;
        }
    }
    return true;
}

static bool run_round(struct rig *rig, const struct shape_pass *pass, size_t round,
                      struct finding *finding) {
    const struct port *port = &rig->ports[0];
    struct pool *pool = allocate(1, sizeof *pool);
    watch_stage(rig->watch, "shapes", LONGEST + 1);
    pool_fill(pool, pass->oracle, pass->domain, axpy_scales[round]);
    /* After a clean sweep nothing is excused, so a wrong result seen here can never pass. */
    bool ok = pass->clean || pool_excuse(rig, pool, &pass->domain->span);
    for (size_t i = 0; pass->excused && i < POOL; i++) {
        *pass->excused += pool->excused[i];
    }
    for (size_t n = 0; ok && n <= LONGEST; n++) {
        ok = try_length(rig, pool, n, pass->domain->seed,
                        round || pass->domain->density == DENSITY_TOUCH, finding);
        rig->watch->done++;
    }
    if (ok && pass->large && !round) {
        madvise(port->memory, port->size, MADV_HUGEPAGE);
        ok = try_shape(
            rig, pool,
            &(struct shape){LARGEST_CALL, 0, port->out, {port->x[0], port->x[1], port->x[2]}},
            finding);
    }
    block_free(&pool->block);
    free(pool);
    return ok;
}

bool shape_run(struct rig *rig, const struct shape_pass *pass, struct finding *finding) {
    const size_t rounds = pass->domain->op.kind == OPERATION_AXPY ? COUNT_OF(axpy_scales) : 1;
    bool ok = true;
    for (size_t round = 0; ok && round < rounds; round++) {
        ok = run_round(rig, pass, round, finding);
    }
    return ok;
}
