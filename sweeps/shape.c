#include "sweeps/shape.h"

#include "oracle/ulps.h"
#include "sweeps/cases.h"
#include "sweeps/lanes.h"
#include "sweeps/listed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The pool's size is prime, so that repeating it lines up with no power of two. */
enum { POOL = 4093, LONGEST = 257, ALIGNMENT = 64, GUARD_BYTE = 0xA5, IN_ORDER = 64 };

/* An axpy's pass is made with an `a` that uses every bit, and then, thinly, with those that code
 * often treats apart: 1, -1 and 0. */
static const uint32_t axpy_scales[] = {0x3F9E0653, 0x3F800000, 0xBF800000, 0};

struct pool {
    struct block block;
    const struct contract *contract;
    struct want wants[POOL];
    bool excused[POOL];    /* It is wrong in order too, so the fault is one of value. */
    uint64_t poison[POOL]; /* Packed as the subject's results are. */
};

struct shape {
    size_t n;
    size_t start; /* In the pool. */
    char *out;
    char *x[MAX_OPERANDS];
};

/* A result that passes is put in the block, so that the next call that gives it compares equal. */
static bool passes(struct pool *pool, size_t i, uint64_t got) {
    const struct operation *op = &pool->block.op;
    const bool passed =
        ulps_passes(op, pool->contract, block_input(&pool->block, i), pool->wants[i], got);
    if (passed) {
        bits_store(pool->block.right, op->result->size, i, got);
    }
    return passed;
}

/* Takes each class in turn, at random, from a sample of the boundaries. */
static void fill_pool(struct pool *pool, const struct shape_pass *pass, uint32_t a) {
    const struct operation *op = &pass->domain->op;
    const struct domain sample = domain_sample(pass->domain);
    struct block all = block_make(op, sample.count);
    domain_fill(&sample, (struct range){0, sample.count}, &all);
    for (size_t i = 0; op->kind == OPERATION_AXPY && i < all.n; i++) {
        block_set_input(&all, i, cases_axpy(&sample, a, i));
    }

    uint32_t(*found)[POOL] = allocate(CLASS_COUNT, sizeof *found);
    size_t counts[CLASS_COUNT] = {0};
    uint8_t *classes = memset(allocate(all.n, 1), 1, all.n);
    oracle_answer(pass->oracle, &all);
    oracle_classify(pass->oracle, &all, classes, classes);
    for (size_t i = 0; i < all.n; i++) {
        /* 65537 is prime and more than the count, so this visits each input once. */
        const size_t at = i * 65537 % all.n;
        if (counts[classes[at]] < POOL) {
            found[classes[at]][counts[classes[at]]++] = (uint32_t)at;
        }
    }
    pool->block = block_make(op, POOL);
    for (uint64_t draw = 0; pool->block.n < POOL; draw++) {
        const uint64_t r = bits_random(~sample.seed, draw);
        const size_t category =
            r % (CLASS_COUNT + 3) < CLASS_COUNT ? r % (CLASS_COUNT + 3) : CLASS_NORMAL;
        if (counts[category]) {
            block_set_input(&pool->block, pool->block.n++,
                            block_input(&all, found[category][(r >> 32) % counts[category]]));
        }
    }
    free(classes);
    free(found);
    block_free(&all);
    oracle_answer(pass->oracle, &pool->block);
    pool->contract = &pass->oracle->contract;
    for (size_t i = 0; i < POOL; i++) {
        pool->wants[i] = block_want(&pool->block, i);
    }
    lanes_poison(pool->poison, pool->block.right, POOL * op->result->size);
}

/* Runs each input of the pool among its consecutive neighbours, as the sweep does. */
static bool excuse_value_faults(struct rig *rig, struct pool *pool, const struct span *span) {
    const struct operation *op = &rig->subject->op;
    const size_t each = MIN_OF(rig->subject->batch, LISTED_BLOCK) / IN_ORDER;
    struct block block = block_make(op, each * IN_ORDER);
    text_set(&rig->watch->doing, "on runs of consecutive inputs, in the shape pass");
    for (size_t first = 0; first < POOL && rig->outcome == OUTCOME_DONE; first += each) {
        block.n = MIN_OF(each, POOL - first) * IN_ORDER;
        for (size_t i = 0; i < block.n; i++) {
            const struct input input = block_input(&pool->block, first + i / IN_ORDER);
            const struct input near = domain_neighbour(op, input, IN_ORDER, i);
            block_set_input(&block, i, span_holds(span, near.x[operation_lead(op)]) ? near : input);
            block_set_want(&block, i, pool->wants[first + i / IN_ORDER]);
        }
        rig_call_block(rig, 0, HOST_OWN, &block);
        for (size_t i = 0; i < block.n / IN_ORDER; i++) {
            const size_t place = domain_place(op, block_input(&pool->block, first + i), IN_ORDER);
            pool->excused[first + i] =
                !passes(pool, first + i,
                        bits_load(rig->ports[0].out, op->result->size, i * IN_ORDER + place));
        }
    }
    block_free(&block);
    return rig->outcome == OUTCOME_DONE;
}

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
                passes(pool, start + i, got) || finding->count++) {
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
    fill_pool(pool, pass, axpy_scales[round]);
    /* After a clean sweep nothing is excused, so a wrong result seen here can never pass. */
    bool ok = pass->clean || excuse_value_faults(rig, pool, &pass->domain->span);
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
