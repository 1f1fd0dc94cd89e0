#include "sweeps/live_flags.h"

#include "oracle/fast/flag_rules.h"
#include "oracle/format/value.h"
#include "oracle/operation/function.h"
#include "subjects/framing.h"
#include "sweeps/judge/lanes.h"

#include <fenv.h>
#include <stdlib.h>

/* An array function gets so many copies of one input, to reach its code for a whole vector. */
enum { COPIES = 64 };

struct pass {
    struct oracle oracle;
    struct flag_cache *caches; /* One for each thread. */
};

/* A batch, on its way through a port. Between the calls nothing here may do float arithmetic. */
struct calls {
    struct port *port;
    const struct batch *batch;
    struct flag_rule rules[CACHE_BATCH];
    uint8_t raised[CACHE_BATCH];
    enum outcome outcome;
    struct message error;
};

/* Returns the flags that the inputs from `first` raise together. */
static inline unsigned call_some(struct calls *c, size_t first, size_t n) {
    const struct operation *op = &c->batch->op;
    const size_t at = first * op->source->size;
    char *const *x = c->port->x;
    const struct everyfloat_call call = {
        c->port->out + first * op->result->size,
        {x[0] + at, op->operands > 1 ? x[1] + at : NULL, op->operands > 2 ? x[2] + at : NULL},
        n,
        .misfit = port_misfit(c->port)};
    const enum outcome outcome = framing_call(c->port, &call, &c->error);
    c->outcome = outcome == OUTCOME_DONE ? c->outcome : outcome;
    return host_take_flags();
}

static unsigned wrong_flags(struct flag_rule rule, unsigned raised) {
    return (rule.required & ~raised) | (raised & ~(unsigned)rule.allowed);
}

/* The copies lie after the batch. */
static unsigned call_copies(struct calls *c, size_t i, size_t copies) {
    const struct operation *op = &c->batch->op;
    const size_t n = subject_whole_lanes(c->port->subject, copies);
    const size_t size = op->source->size;
    for (int k = 0; k < op->operands; k++) {
        lanes_fill(c->port->x[k] + CACHE_BATCH * size, size, n, bits_load(c->batch->x[k], size, i));
    }
    const unsigned raised = call_some(c, CACHE_BATCH, n);
    bits_store(c->port->out, op->result->size, i,
               bits_load(c->port->out, op->result->size, CACHE_BATCH));
    return raised;
}

/* An array function has code for a tail, and for whole vectors. */
static unsigned call_one(struct calls *c, size_t i) {
    if (!c->port->subject->array) {
        return call_some(c, i, 1);
    }
    const unsigned in_tail = call_copies(c, i, 1);
    return wrong_flags(c->rules[i], in_tail) ? in_tail : call_copies(c, i, COPIES);
}

/* If no input raises a flag that all of them together did, the first is blamed for it. */
static void call_each(struct calls *c, size_t first, size_t end, unsigned unexplained) {
    for (size_t i = first; i < end; i++) {
        c->raised[i] = (uint8_t)call_one(c, i);
        unexplained &= ~(unsigned)c->raised[i];
    }
    c->raised[first] |= (uint8_t)unexplained;
}

/* Code that clears the flags would show only those of a run's last input. */
static bool keeps_flags(struct calls *c, size_t first, size_t n) {
    enum { EVERY_FLAG = 2 * FLAG_INVALID - 1 };
    feraiseexcept(FE_ALL_EXCEPT);
    return call_some(c, first, n) == EVERY_FLAG;
}

/* Flags are sticky. So one call clears a whole run of inputs that need raise none, and may raise
 * the same. */
static void call_all(struct calls *c) {
    enum { SHORTEST_RUN = 8 };
    host_take_flags();
    for (size_t i = 0, end = 0; i < c->batch->n && c->outcome == OUTCOME_DONE; i = end) {
        const struct flag_rule rule = c->rules[i];
        end = i + 1;
        while (!rule.required && end < c->batch->n && !c->rules[end].required &&
               c->rules[end].allowed == rule.allowed) {
            end++;
        }
        const bool is_run = end - i >= SHORTEST_RUN && !c->port->subject->lanes;
        const unsigned forbidden = is_run ? call_some(c, i, end - i) & ~(unsigned)rule.allowed : 0;
        if (is_run && !forbidden && keeps_flags(c, i, end - i)) {
            memset(c->raised + i, 0, end - i);
        } else {
            call_each(c, i, end, forbidden);
        }
    }
}

/* Under a bound, a finite result need not be the nearest. It underflows only if it is tiny itself.
 */
static bool allow_for_value(const struct oracle *oracle, struct expected expected, uint64_t got,
                            struct flag_rule *rule) {
    const struct format *f = oracle->op.result;
    if (expected_accepts(f, expected, got)) {
        return true;
    }
    const struct number result = format_decode(f, got);
    if (result.kind == NUMBER_FINITE && !result.subnormal) {
        rule->required &= (uint8_t)~FLAG_UNDERFLOW;
    }
    return oracle->contract.bounded && result.kind <= NUMBER_FINITE &&
           format_decode(f, expected.bits).kind <= NUMBER_FINITE;
}

static bool is_ignored(const struct oracle *oracle, struct expected expected) {
    return expected.rule == EXPECT_OPEN && oracle->contract.ignore;
}

static void add_faults(const struct oracle *oracle, const struct calls *c, size_t i,
                       struct tally *tally) {
    const struct operation *op = &oracle->op;
    const struct input input = batch_input(c->batch, i);
    const struct expected expected = batch_expected(c->batch, i);
    const unsigned raised = c->raised[i];
    struct flag_rule rule = c->rules[i];
    if (op->function->filtered && (wrong_flags(rule, raised) & FLAG_UNDERFLOW)) {
        rule = flags_live(op, &oracle->contract, input);
    }
    if (is_ignored(oracle, expected) ||
        !allow_for_value(oracle, expected, bits_load(c->port->out, op->result->size, i), &rule)) {
        return;
    }
    for (unsigned wrong = wrong_flags(rule, raised); wrong; wrong &= wrong - 1) {
        const int flag = __builtin_ctz(wrong);
        const enum fault_kind kind =
            (enum fault_kind)((raised >> flag & 1 ? FAULT_SPURIOUS : FAULT_MISSING) + flag);
        struct contract other = oracle->contract;
        other.tiny_before = !other.tiny_before;
        const bool may_be_tininess = 1U << flag == FLAG_UNDERFLOW &&
                                     !(tally->faults.at[kind].refuted >> TRAIT_OTHER_TININESS & 1);
        const bool is_tininess =
            may_be_tininess && !wrong_flags(flags_live(op, &other, input), raised);
        faults_add(&tally->faults, op, kind,
                   &(struct fault_example){input, raised, .want = rule.required},
                   (unsigned)is_tininess << TRAIT_OTHER_TININESS);
    }
}

static bool try_batch(const void *context, struct worker *worker, int thread, struct batch *batch,
                      struct tally *tally) {
    const struct pass *pass = context;
    struct calls c;
    c.port = &worker->ports[thread];
    c.batch = batch;
    c.outcome = OUTCOME_DONE;
    flag_rules_of(&pass->oracle, batch, &pass->caches[thread], c.rules);
    for (int k = 0; k < batch->op.operands; k++) {
        memcpy(c.port->x[k], batch->x[k], batch->n * batch->op.source->size);
    }
    worker_enter(worker, thread, HOST_OWN);
    call_all(&c);
    worker_leave(worker, thread);
    if (!worker_report(worker, c.outcome, &c.error)) {
        return false;
    }
    for (size_t i = 0; i < batch->n; i++) {
        if (wrong_flags(c.rules[i], c.raised[i])) {
            add_faults(&pass->oracle, &c, i, tally);
        }
    }
    tally->inputs += batch->n;
    return true;
}

/* Compares the zones' rules with the direct tier's, on the boundaries. */
static bool audit(struct worker *worker, const struct pass *pass, const struct domain *domain) {
    const struct domain sample = domain_sample(domain);
    const struct operation *op = &domain->op;
    struct batch batch = batch_make(op, sample.count);
    struct flag_rule *rules = allocate(sample.count, sizeof *rules);
    struct message error;
    bool agreed = true;
    domain_fill(&sample, (struct range){0, sample.count}, &batch);
    flag_rules_of(&pass->oracle, &batch, pass->caches, rules);
    for (size_t i = 0; agreed && i < batch.n; i++) {
        const struct flag_rule direct =
            flags_live(op, &pass->oracle.contract, batch_input(&batch, i));
        const unsigned guessed = op->function->filtered ? rules[i].required & FLAG_UNDERFLOW : 0;
        if ((direct.required | guessed) != rules[i].required ||
            direct.allowed != rules[i].allowed) {
            agreed =
                fail(&error, "internal error: the fast tier and MPFR disagree on the flags at %s",
                     value_operands(op, batch_input(&batch, i)).text);
        }
    }
    free(rules);
    batch_free(&batch);
    return worker_report(worker, agreed ? OUTCOME_DONE : OUTCOME_ERROR, &error);
}

bool live_flags_try(struct worker *worker, const struct domain *domain, struct share share,
                    enum oracle_choice choice, struct check *check) {
    struct pass pass = {flag_rules_oracle(&domain->op, &check->contract, choice != ORACLE_AUTO),
                        allocate((size_t)worker->threads, sizeof *pass.caches)};
    struct tally *tally = allocate(1, sizeof *tally);
    const bool ran =
        audit(worker, &pass, domain) &&
        engine_sweep(worker, &(struct sweep){"flags", NULL, domain, share, .tallies = {tally},
                                             .trial = try_batch, .trial_size = CACHE_BATCH,
                                             .context = &pass});
    tally->faults.show_alone = !worker->subject->array;
    faults_merge(&check->tally.faults, &tally->faults);
    oracle_close(&pass.oracle);
    free(pass.caches);
    free(tally);
    return ran;
}
