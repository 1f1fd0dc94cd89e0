#include "gpu_stress/stress.h"

#include "gpu_stress/phases.h"
#include "oracle/reference/direct.h"
#include "sweeps/cause/search.h"
#include "sweeps/patterns/stored.h"

#include <malloc.h>
#include <stdlib.h>

/* Whether the whole stress passes under a contract. */
static bool holds(const struct stress *s, struct cause_search *search, const struct contract *c) {
    struct check *again = allocate(1, sizeof *again);
    *again = (struct check){.op = s->check->op, .contract = *c};
    struct stress rerun = {.worker = s->worker, .settings = s->settings, .check = again};
    phases_run(&rerun);
    free(rerun.wrong.at);
    if (again->findings[FINDING_SINGLE].count) {
        cause_search_learn(search, &again->findings[FINDING_SINGLE].example);
    }
    const bool passed = !check_mismatches(again) && s->worker->outcome == OUTCOME_DONE;
    free(again);
    return passed;
}

/* Each test is a whole stress run, so only a few contracts get one. */
static void find_contract(const struct stress *s) {
    enum { MOST_TESTS = 8 };
    struct cause_search search = cause_search_open(s->check);
    cause_search_learn(&search, &s->check->findings[FINDING_SINGLE].example);
    for (int tests = 0; tests < MOST_TESTS && !s->check->diagnosed; tests++) {
        const struct contract *candidate = cause_search_next(&search);
        if (candidate && holds(s, &search, candidate)) {
            cause_name(s->check, candidate);
        }
    }
    cause_search_close(&search);
}

/* A float's wrong results are described as those of the plain operation. */
static void find_patterns(const struct stress *s) {
    struct check *check = s->check;
    const char *function = check->op.function->name + strlen("atomic_");
    struct operation plain;
    if (operation_find(text_word("%s_%s", check->op.source->name, function).text, &plain)) {
        check->patterns = listed_patterns(&plain, &check->contract, s->wrong.at, s->wrong.count);
    }
}

/* Libraries differ on whether a minimum or a maximum passes over a NaN. If that is all that is
 * wrong, this names the operation that the code does follow. */
static bool follows_sibling(const struct stress *s) {
    static const char *const siblings[][2] = {{"atomic_min", "atomic_minimum"},
                                              {"atomic_minimum", "atomic_min"},
                                              {"atomic_max", "atomic_maximum"},
                                              {"atomic_maximum", "atomic_max"}};
    struct check *check = s->check;
    struct operation other = {0};
    for (size_t i = 0; i < COUNT_OF(siblings); i++) {
        if (strcmp(check->op.function->name, siblings[i][0]) == 0) {
            operation_find(text_word("%s_%s", check->op.source->name, siblings[i][1]).text, &other);
        }
    }
    const size_t count = s->wrong.count;
    if (!other.function || !count || count != check_mismatches(check)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const struct example *wrong = &s->wrong.at[i];
        if (!expected_accepts(other.result, direct_expected(&other, &check->contract, wrong->input),
                              wrong->got)) {
            return false;
        }
    }
    text_set(&check->summary, "each wrong result has a NaN operand, and is what %s gives",
             operation_name(&other).text);
    return true;
}

static void name_cause(const struct stress *s) {
    struct check *check = s->check;
    const bool is_right_alone = s->has_raced && !check->findings[FINDING_SINGLE].count;
    if (check->findings[FINDING_ACCESS].count) {
        text_set(&check->summary, "it makes an access that is misaligned, or outside the array");
    } else if (check->findings[FINDING_HANG].count) {
        text_set(&check->summary, "its lanes disagree on which of them take part");
    } else if (check->findings[FINDING_NEIGHBOUR].count) {
        text_set(&check->summary, "it changes memory beside the cell");
    } else if (is_right_alone && s->warp_updates && !s->has_threads) {
        text_set(&check->summary, "it is right with one lane in a warp, but not with several");
    } else if (is_right_alone) {
        text_set(&check->summary,
                 "lone updates are right, but those that race are not: it is not atomic");
    } else if (!follows_sibling(s)) {
        if (check->findings[FINDING_SINGLE].count && !operation_is_bitwise(&check->op)) {
            find_contract(s);
        }
        if (!check->diagnosed) {
            text_set(&check->summary, "it is wrong even when no other thread updates the cell");
            find_patterns(s);
        }
    }
}

void stress_plan(const struct settings *settings, struct check *check) {
    const bool every = phases_have_every_pair(&check->op, settings->effort);
    check->coverage = (struct coverage){INPUTS_DRAWN, x_range_whole(check->op.source),
                                        .label = every ? "every pair" : "boundaries"};
    if (every) {
        coverage_add_extra(&check->coverage, "every pair");
    }
    phases_record(&(struct stress){.check = check});
}

/* These are known only once the subject is loaded. */
static void add_extras(const struct stress *s) {
    const struct everyfloat_atomic *atomic = s->worker->subject->atomic;
    const struct {
        bool is_planned;
        const char *name;
    } extras[] = {
        {atomic->returns_old, "the chain judge"},
        {atomic->watched != NULL, "interleaving"},
        {phases_have_threads(s->worker) && !atomic->launch, "real threads"},
        {atomic->launch && s->settings->memory != MEMORY_SHARED, "global memory"},
        {atomic->launch && s->settings->memory != MEMORY_GLOBAL, "shared memory"},
    };
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        if (extras[i].is_planned) {
            coverage_add_extra(&s->check->coverage, extras[i].name);
        }
    }
}

/* Says which evidence a pass rests on. */
static const char *passed_label(const struct stress *s) {
    const bool every = phases_have_every_pair(&s->check->op, s->settings->effort);
    if (!phases_interleaved(s)) {
        return every ? "threads, every pair" : "threads, boundaries";
    }
    if (s->least_contended < LEAST_CONTENTION) {
        return every ? "interleaving, every pair" : "interleaving, boundaries";
    }
    return every ? "interleaving and threads, every pair" : "interleaving and threads, boundaries";
}

static const char *why_not_interleaved(const struct stress *s) {
    return s->interleaving.shortfall ? s->interleaving.shortfall
                                     : "it could not be built to show its accesses";
}

static void add_notes(const struct stress *s) {
    if (!s->worker->subject->atomic->returns_old) {
        text_set(check_note(s->check), "it returns nothing, so the chain judge did not run");
    }
    if (s->interleaving.leaves_array) {
        text_set(check_note(s->check),
                 "it reaches past the array, but only within the aligned 32-bit word of its cell");
    }
}

static bool runs_only_our_code(const struct stress *s) {
    return __builtin_popcount(s->emulation.used) == 1 && !s->emulation.has_work;
}

static void give_verdict(const struct stress *s) {
    struct check *check = s->check;
    if (runs_only_our_code(s)) {
        text_set(&check->reason, "the expression goes straight to an emulated primitive, so no "
                                 "code of yours was tested; --device cuda checks the GPU's");
    } else if (!phases_interleaved(s) && s->least_contended < LEAST_CONTENTION) {
        const bool on_gpu = s->worker->subject->atomic->launch != NULL;
        text_set(&check->reason,
                 "only %s updates met another thread's, too few to show that it is atomic",
                 text_count(s->least_contended).text);
        if (!on_gpu) {
            text_add(&check->reason, ". It needs two threads on free cores, because %s",
                     why_not_interleaved(s));
        }
    } else if (10 * s->seen.moved < 9 * s->seen.links) {
        text_set(&check->reason,
                 "under 90%% of the chain's updates changed their cell, too few to judge");
    } else {
        check->status = STATUS_PASS;
        check->coverage.label = passed_label(s);
        if (!phases_interleaved(s) && !s->worker->subject->atomic->launch) {
            text_set(check_note(check), "real threads are the only evidence, because %s",
                     why_not_interleaved(s));
        }
    }
}

void stress_check(struct worker *worker, const struct settings *settings, struct check *check) {
    struct stress s = {.worker = worker, .settings = settings, .check = check};
    if (check->op.function->update == UPDATE_EXCHANGE && !worker->subject->atomic->returns_old) {
        worker_report(worker, OUTCOME_REFUSED,
                      &(struct message){"an exchange must give the old value"});
        return;
    }
    /* Each launch's arrays then reuse the pages of the one before. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    check->oracle = text_word("direct");
    add_extras(&s);
    phases_run(&s);
    add_notes(&s);
    if (worker->outcome == OUTCOME_DONE && check_mismatches(check)) {
        check->status = STATUS_FAIL;
        worker->status->settled = true;
        if (runs_only_our_code(&s)) {
            text_set(check_note(check), "the expression goes straight to an emulated primitive, so "
                                        "no code of yours was tested");
        }
        name_cause(&s);
    } else if (worker->outcome == OUTCOME_DONE) {
        give_verdict(&s);
    }
    free(s.wrong.at);
}
