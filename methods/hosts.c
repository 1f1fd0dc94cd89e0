#include "methods/hosts.h"

#include "oracle/format/value.h"
#include "sweeps/blocks/block_judge.h"
#include "sweeps/cause/search.h"

#include <stdlib.h>

struct host_pass {
    struct worker *worker;
    const struct request *request;
    struct check *check;
    struct sweep sweep; /* Its tallies are set for each run. */
    struct tally tallies[HOST_COUNT];
};

static bool run_again(const struct host_pass *pass, const struct oracle *oracle, enum host_env env,
                      struct tally *tally) {
    struct sweep sweep = pass->sweep;
    sweep.oracle = oracle;
    memset(sweep.tallies, 0, sizeof sweep.tallies);
    sweep.tallies[env] = memset(tally, 0, sizeof *tally);
    return engine_sweep(pass->worker, &sweep);
}

/* A fault that strikes at random could have missed the control, but only if it is rare. */
static bool is_repeatable(const struct host_pass *pass, enum host_env env) {
    enum { RARE = 1000 };
    const struct tally *first = &pass->tallies[env];
    struct tally second;
    if (first->mismatches >= RARE || !run_again(pass, pass->sweep.oracle, env, &second)) {
        return true;
    }
    return second.mismatches == first->mismatches && second.digest == first->digest;
}

static bool keeps(const struct host_pass *pass, enum host_env env, const struct contract *c) {
    struct cause_search search = {.check = pass->check};
    cause_search_learn_tally(&search, &pass->tallies[env]);
    const bool fits = cause_search_fits(&search, c);
    cause_search_close(&search);
    if (!fits) {
        return false;
    }
    struct oracle oracle;
    struct tally tally;
    const bool kept = engine_oracle(pass->worker, pass->sweep.domain, c, ORACLE_AUTO, &oracle) &&
                      run_again(pass, &oracle, env, &tally) && !tally.mismatches;
    oracle_close(&oracle);
    return kept;
}

/* Whether the subject does just what an environment asks. If so, `c` becomes that contract. */
static bool follows(const struct host_pass *pass, enum host_env env, struct contract *c) {
    static const enum rounding modes[HOST_COUNT] = {
        [HOST_UP] = ROUND_UP, [HOST_DOWN] = ROUND_DOWN, [HOST_TOWARD_ZERO] = ROUND_TOWARD_ZERO};
    static const enum flush flushes[] = {FLUSH_INPUTS, FLUSH_X86, FLUSH_TINY, FLUSH_BOTH};
    if (env != HOST_FTZ) {
        c->round = modes[env];
        return keeps(pass, env, c);
    }
    for (size_t i = 0; i < COUNT_OF(flushes); i++) {
        c->flush = flushes[i];
        if (keeps(pass, env, c)) {
            return true;
        }
    }
    return false;
}

static void report_dependence(const struct host_pass *pass, enum host_env env) {
    const struct tally *tally = &pass->tallies[env];
    struct check *check = pass->check;
    struct example examples[TALLY_EXAMPLES] = {0};
    struct message text;
    tally_examples(tally, examples);
    text_set(
        &text, "it depends on the host: with --host-env %s, %s of the %s inputs tried are wrong",
        host_env_names[env], text_count(tally->mismatches).text, text_count(tally->inputs).text);
    if (check->op.block) {
        text_set(&text,
                 "it depends on the host: with --host-env %s, the %s blocks tried have %s faults, "
                 "as in %s",
                 host_env_names[env], text_count(tally->inputs).text,
                 text_count(tally->mismatches).text, blocks_first_example(&check->op, tally).text);
    } else if (!request_is_of_library(pass->request)) {
        text_add(&text, ", the first being %s", value_operands(&check->op, examples[0].input).text);
    }
    if (!request_is_of_library(pass->request)) {
        *check_note(check) = text;
        return;
    }
    struct finding *finding = &check->findings[FINDING_HOST];
    if (!finding->count) {
        *finding = (struct finding){0, text, check->op.block ? SHOWS_NOTHING : SHOWS_RESULT,
                                    examples[0], .host_env = host_env_names[env]};
    }
    finding->count += tally->mismatches;
}

static void report(const struct host_pass *pass, struct tally *control) {
    struct check *check = pass->check;
    struct message modes = {{0}};
    for (enum host_env env = HOST_FTZ; env < HOST_COUNT; env++) {
        if (pass->tallies[env].mismatches && !is_repeatable(pass, env)) {
            *control = pass->tallies[env];
            return;
        }
    }
    for (enum host_env env = HOST_FTZ; env < HOST_COUNT; env++) {
        const struct tally *tally = &pass->tallies[env];
        struct contract followed = check->contract;
        check->hosts[env] = (struct host_results){tally->inputs, tally->mismatches, tally->digest};
        if (!tally->mismatches) {
            continue;
        }
        if (request_is_of_library(pass->request) || !follows(pass, env, &followed)) {
            report_dependence(pass, env);
        } else if (env == HOST_FTZ) {
            text_set(check_note(check), "it follows the host: with --host-env ftz %s",
                     contract_describe(&check->contract, &followed).text);
        } else {
            text_add(&modes, "%s--host-env %s", modes.text[0] ? ", " : "", host_env_names[env]);
        }
    }
    if (modes.text[0]) {
        text_set(check_note(check),
                 "it follows the host's rounding mode, as IEEE 754 arithmetic does (%s)",
                 modes.text);
    }
}

bool hosts_try(struct worker *worker, const struct request *request, const struct oracle *oracle,
               struct check *check, struct tally *control) {
    const bool every_input =
        request->settings.effort == EFFORT_FULL && request->domain.count >> 33 == 0;
    const bool has_no_exact_values = check->op.reference == check->op.result;
    if (worker->subject->foreign || has_no_exact_values ||
        (!every_input && request->share.index > 0)) {
        return true;
    }
    const enum density densest = request->domain.boundaries ? DENSITY_USUAL : DENSITY_WALK;
    const enum density thinnest = request->op.block ? DENSITY_TOUCH : DENSITY_QUICK;
    const struct domain domain = domain_thinned(&request->domain, every_input ? densest : thinnest);
    struct host_pass *pass = allocate(1, sizeof *pass);
    *pass =
        (struct host_pass){worker, request, check,
                           .sweep = {"host environments", oracle, &domain,
                                     .share = every_input ? request->share : (struct share){0}}};
    for (enum host_env env = HOST_OWN; env < HOST_COUNT; env++) {
        pass->sweep.tallies[env] = &pass->tallies[env];
    }
    /* Where any wrong result is a failure, a sweep of the same inputs will do as the control. */
    const bool was_swept =
        domain.count == request->domain.count && (every_input || request->share.count < 2);
    if (request_is_of_library(request) && was_swept) {
        pass->sweep.tallies[HOST_OWN] = NULL;
    }
    if (engine_sweep(worker, &pass->sweep)) {
        *control = pass->tallies[HOST_OWN];
        if (!control->mismatches) {
            report(pass, control);
        }
    }
    free(pass);
    return worker->outcome == OUTCOME_DONE;
}
