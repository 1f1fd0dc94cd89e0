#include "sweeps/shape.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The pool's size is prime, so that repeating it lines up with no power of two. */
enum { POOL = 4093, LONGEST = 257, ALIGNMENT = 64, GUARD_BYTE = 0xA5, IN_ORDER = 64 };

struct pool {
    struct input inputs[POOL];
    struct want wants[POOL];
    bool excused[POOL]; /* It is wrong in order too, so the fault is one of value. */
    uint64_t operands[POOL], right[POOL], poison[POOL]; /* Packed as the subject's arrays are. */
};

struct shape {
    size_t n;
    size_t start; /* In the pool. */
    char *out;
    char *x;
};

/* Takes each class in turn, at random, from a sample of the boundaries. Ties and specials are
 * rare even there, so the sample has the source's special values added. */
static void fill_pool(struct pool *pool, const struct shape_pass *pass) {
    const struct domain domain = domain_quick(pass->domain);
    const struct format *from = domain.op.source;
    uint64_t(*found)[POOL] = allocate(CLASS_COUNT, sizeof *found);
    size_t counts[CLASS_COUNT] = {0};
    const uint64_t top = (format_largest(from) + 1) << from->pad;
    const uint64_t specials[] = {0,
                                 format_sign(from),
                                 top,
                                 top | format_sign(from),
                                 format_mask(from),
                                 format_mask(from) ^ format_sign(from)};
    for (size_t i = 0; i < (size_t)4 * POOL; i++) {
        const uint64_t x =
            i < COUNT_OF(specials)
                ? specials[i] & format_mask(from)
                : domain_at(&domain, bits_random(domain.seed, i) % domain.count).x[0];
        const enum input_class category = class_of(&domain.op, x);
        if (x >= domain.low && x <= domain.high && counts[category] < POOL) {
            found[category][counts[category]++] = x;
        }
    }
    for (uint64_t i = 0, draw = 0; i < POOL; draw++) {
        const uint64_t r = bits_random(~domain.seed, draw);
        const size_t category =
            r % (CLASS_COUNT + 3) < CLASS_COUNT ? r % (CLASS_COUNT + 3) : CLASS_NORMAL;
        if (counts[category]) {
            pool->inputs[i++].x[0] = found[category][(r >> 32) % counts[category]];
        }
    }
    free(found);
    oracle_answer(pass->oracle, pool->inputs, pool->wants, POOL);
    for (size_t i = 0; i < POOL; i++) {
        bits_store(pool->operands, from->size, i, pool->inputs[i].x[0]);
        bits_store(pool->right, domain.op.result->size, i, pool->wants[i].bits);
        bits_store(pool->poison, domain.op.result->size, i, want_poison(pool->wants[i]));
    }
}

/* Runs each input of the pool among its consecutive neighbours, as the sweep does. */
static bool excuse_value_faults(struct rig *rig, struct pool *pool, const struct domain *within) {
    const struct operation *op = &rig->subject->op;
    const size_t each = MIN_OF(rig->subject->batch, (size_t)IN_ORDER * POOL) / IN_ORDER;
    struct input *inputs = allocate(each * IN_ORDER, sizeof *inputs);
    void *out = rig->ports[0].out;
    text_set(&rig->watch->doing, "on runs of consecutive inputs, in the shape pass");
    for (size_t first = 0; first < POOL && rig->outcome == OUTCOME_DONE; first += each) {
        const size_t count = MIN_OF(each, POOL - first);
        for (size_t i = 0; i < count * IN_ORDER; i++) {
            const uint64_t x = pool->inputs[first + i / IN_ORDER].x[0];
            const uint64_t lane = (uint64_t)(IN_ORDER - 1) << op->source->pad;
            const uint64_t near = (x & ~lane) | ((i << op->source->pad) & lane);
            inputs[i].x[0] = near >= within->low && near <= within->high ? near : x;
            bits_store(out, op->result->size, i, want_poison(pool->wants[first + i / IN_ORDER]));
        }
        rig_call_inputs(rig, 0, HOST_OWN, inputs, count * IN_ORDER);
        for (size_t i = 0; i < count; i++) {
            const size_t lane = (pool->inputs[first + i].x[0] >> op->source->pad) % IN_ORDER;
            pool->excused[first + i] =
                !want_accepts(op->result, pool->wants[first + i],
                              bits_load(out, op->result->size, i * IN_ORDER + lane));
        }
    }
    free(inputs);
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

static void judge_results(const struct rig *rig, const struct pool *pool, const struct shape *shape,
                          struct finding *finding) {
    const struct format *f = rig->subject->op.result;
    for (size_t at = 0, length = 0, start = shape->start; at < shape->n; at += length, start = 0) {
        length = MIN_OF(shape->n - at, POOL - start);
        if (!memcmp(shape->out + at * f->size, (const char *)pool->right + start * f->size,
                    length * f->size)) {
            continue;
        }
        for (size_t i = 0; i < length; i++) {
            const uint64_t got = bits_load(shape->out, f->size, at + i);
            const struct want *want = &pool->wants[start + i];
            if (got == want->bits || pool->excused[start + i] || want_accepts(f, *want, got) ||
                finding->count++) {
                continue;
            }
            const bool unwritten = got == bits_load(pool->poison, f->size, start + i);
            text_set(&finding->text, "position %zu is %s, %s", at + i,
                     unwritten ? "never written" : "wrong", rig->watch->doing.text);
            finding->shows = SHOWS_RESULT;
            finding->example = (struct example){pool->inputs[start + i], got, *want};
        }
    }
}

static bool try_shape(struct rig *rig, const struct pool *pool, const struct shape *shape,
                      struct finding *finding) {
    const struct operation *op = &rig->subject->op;
    text_set(&rig->watch->doing, "in a call of length %zu with alignment x+%zu, out+%zu bytes%s",
             shape->n, (size_t)((uintptr_t)shape->x % ALIGNMENT),
             (size_t)((uintptr_t)shape->out % ALIGNMENT),
             shape->x + shape->n * op->source->size == rig->ports[0].x_end
                 ? ", where nothing after x can be read"
                 : "");
    memset(shape->out - EVERYFLOAT_GUARD, GUARD_BYTE, EVERYFLOAT_GUARD);
    memset(shape->out + shape->n * op->result->size, GUARD_BYTE, EVERYFLOAT_GUARD);
    /* The one large call spends its time on page faults, which threads can share. */
    const size_t piece = (size_t)64 * POOL;
    if (shape->n <= piece) {
        tile(shape->x, pool->operands, op->source->size, shape->start, shape->n);
        tile(shape->out, pool->poison, op->result->size, shape->start, shape->n);
    } else {
#pragma omp parallel for num_threads(rig->threads)
        for (size_t at = 0; at < shape->n; at += piece) {
            const size_t n = MIN_OF(piece, shape->n - at);
            tile(shape->x + at * op->source->size, pool->operands, op->source->size, shape->start,
                 n);
            tile(shape->out + at * op->result->size, pool->poison, op->result->size, shape->start,
                 n);
        }
    }
    if (!rig_call(rig, 0, HOST_OWN, &(struct everyfloat_call){shape->out, shape->x, shape->n, 0})) {
        return false;
    }
    const char *operands = (const char *)pool->operands + shape->start * op->source->size;
    if (!rig->subject->foreign &&
        memcmp(shape->x, operands, MIN_OF(shape->n, POOL - shape->start) * op->source->size) != 0 &&
        !finding->count++) {
        text_set(&finding->text, "it wrote to x, %s", rig->watch->doing.text);
    }
    judge_guards(rig, shape, finding);
    judge_results(rig, pool, shape, finding);
    return true;
}

/* Every length with each alignment of the smaller element, the other array keeping step; then
 * with the arrays out of step; and last with x against a page that cannot be read. */
static bool try_length(struct rig *rig, const struct pool *pool, size_t n, uint64_t seed,
                       struct finding *finding) {
    const struct port *port = &rig->ports[0];
    const size_t x_size = rig->subject->op.source->size;
    const size_t out_size = rig->subject->op.result->size;
    const size_t offsets = ALIGNMENT / MIN_OF(x_size, out_size);
    for (size_t k = 0; k <= offsets + offsets / 4; k++) {
        const uint64_t r = bits_random(seed + n, k);
        struct shape shape = {
            .n = n,
            .start = r % POOL,
            .out = port->out + (k < offsets ? k : r >> 32) * out_size % ALIGNMENT,
            .x = port->x + (k < offsets ? k : r >> 48) * x_size % ALIGNMENT,
        };
        if (k == offsets + offsets / 4) {
            shape.x = port->x_end - n * x_size;
        }
        if (!try_shape(rig, pool, &shape, finding)) {
            return false;
        }
    }
    return true;
}

bool shape_run(struct rig *rig, const struct shape_pass *pass, struct finding *finding) {
    const struct port *port = &rig->ports[0];
    struct pool *pool = allocate(1, sizeof *pool);
    watch_stage(rig->watch, "shapes", LONGEST + 1);
    fill_pool(pool, pass);
    /* After a clean sweep nothing is excused, so a wrong result seen here can never pass. */
    bool ok = pass->clean || excuse_value_faults(rig, pool, pass->domain);
    for (size_t n = 0; ok && n <= LONGEST; n++) {
        ok = try_length(rig, pool, n, pass->domain->seed, finding);
        rig->watch->done++;
    }
    if (ok && pass->large) {
        madvise(port->memory, port->size, MADV_HUGEPAGE);
        ok = try_shape(rig, pool, &(struct shape){LARGEST_CALL, 0, port->out, port->x}, finding);
    }
    free(pool);
    return ok;
}
