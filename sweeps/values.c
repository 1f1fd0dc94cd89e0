#include "sweeps/values.h"

#include "oracle/value.h"
#include "sweeps/diagnose.h"

#include <stdlib.h>

static void report_dependence(const struct values_plan *plan, enum host_env env,
                              const struct tally *tally, struct check *check) {
    struct example examples[TALLY_EXAMPLES];
    if (!tally_examples(tally, examples)) {
        return;
    }
    struct message text;
    text_set(
        &text, "it depends on the host: with --host-env %s, %s of the %s inputs tried are wrong",
        host_env_names[env], text_count(tally->mismatches).text, text_count(tally->inputs).text);
    if (!plan->strict) {
        text_set(check_note(check), "%s, the first being %s", text.text,
                 value_operands(&check->op, examples[0].input).text);
        return;
    }
    struct finding *finding = &check->findings[FINDING_HOST];
    if (!finding->count) {
        *finding = (struct finding){0, text, SHOWS_RESULT, examples[0], host_env_names[env]};
    }
    finding->count += tally->mismatches;
}

/* Runs a subject that has passed under each other environment. */
static bool try_hosts(struct rig *rig, const struct values_plan *plan, const struct oracle *oracle,
                      struct check *check) {
    if (check_mismatches(check) || rig->subject->foreign) {
        return true;
    }
    const bool every = plan->effort == EFFORT_FULL && plan->domain.count >> 33 == 0;
    if (!every && plan->share.index) {
        return true;
    }
    const struct domain domain =
        every
            ? domain_thinned(&plan->domain, plan->domain.boundaries ? DENSITY_USUAL : DENSITY_WALK)
            : domain_thinned(&plan->domain, DENSITY_QUICK);
    struct tally *tallies = allocate(HOST_COUNT, sizeof *tallies);
    struct oracle plain = *oracle;
    plain.audits = false;
    struct sweep sweep = {"host environments", &plain, &domain,
                          .share = every ? plan->share : (struct share){0}};
    /* Inputs of other shares may be wrong under any host. */
    for (enum host_env env = (every && domain.count == plan->domain.count) || plan->share.count < 2;
         env < HOST_COUNT; env++) {
        sweep.tallies[env] = &tallies[env];
    }
    const bool ran = engine_sweep(rig, &sweep);
    for (enum host_env env = HOST_OWN + 1; ran && !tallies[HOST_OWN].mismatches && env < HOST_COUNT;
         env++) {
        report_dependence(plan, env, &tallies[env], check);
    }
    free(tallies);
    return ran;
}

static void settle(struct rig *rig, struct check *check) {
    if (check_mismatches(check)) {
        check->status = STATUS_FAIL;
    } else if (check->tally.inputs > check->tally.unjudged) {
        check->status = STATUS_PASS;
    } else {
        check->part.idle = check->part.count < check->part.total;
        check->status = check->part.idle ? STATUS_SKIPPED : STATUS_ERROR;
        text_set(&check->reason,
                 check->part.idle ? "this part has nothing to judge" : NOTHING_JUDGED);
    }
    rig->watch->settled = true;
}

static void run(struct rig *rig, const struct values_plan *plan, const struct oracle *oracle,
                struct check *check) {
    const struct sweep sweep = {"sweep",     oracle,      &plan->domain,
                                plan->share, plan->saves, .tallies = {&check->tally}};
    if (!engine_sweep(rig, &sweep)) {
        return;
    }
    const bool whole = plan->share.count < 2;
    check->exhaustive = whole && domain_is_exhaustive(&plan->domain);
    check->coverage = whole ? domain_describe(&plan->domain) : check_part_coverage(check);
    const struct shape_pass pass = {oracle, &plan->domain, whole && !check->tally.mismatches,
                                    plan->effort != EFFORT_QUICK, &check->part.excused};
    if ((rig->subject->array && !plan->share.index &&
         !shape_run(rig, &pass, &check->findings[FINDING_SHAPE])) ||
        (plan->strict && !try_hosts(rig, plan, oracle, check))) {
        return;
    }
    settle(rig, check);
    if (check->tally.mismatches) {
        diagnose(rig, &pass, plan->share, check);
    } else if (!plan->strict) {
        try_hosts(rig, plan, oracle, check);
    }
}

void values_check(struct rig *rig, const struct values_plan *plan, struct check *check) {
    struct oracle oracle;
    check->coverage = text_word("stopped early");
    if (engine_oracle(rig, &plan->domain, &check->contract, plan->oracle, &oracle)) {
        check->oracle =
            text_word("%s%s", tier_names[oracle.tier], oracle.audits ? " and direct" : "");
        run(rig, plan, &oracle, check);
    }
    oracle_close(&oracle);
}
