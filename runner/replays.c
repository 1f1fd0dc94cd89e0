#include "runner/replays.h"

#include "sweeps/probe.h"

/* Gives every copy of an example what was found for it. */
static void mark(struct tally *tally, const struct example *tried) {
    struct example *copies[TALLY_EXAMPLES + 1] = {&tally->worst, &tally->accuracy.worst};
    size_t count = 2;
    for (struct class_tally *c = tally->classes; c < tally->classes + CLASS_COUNT; c++) {
        for (size_t i = 0; i < c->kept; i++) {
            copies[count++] = &c->first[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (input_compare(&copies[i]->input, &tried->input) != 0) {
            continue;
        }
        copies[i]->shows_alone = tried->shows_alone;
        if (tried->misfit) {
            *copies[i] = *tried;
        }
    }
    /* The sweep saw no result there, so the distances that it took mean nothing. */
    if (tried->misfit && tally->distance && !tally->worst.misfit) {
        tally->worst = *tried;
        tally->distance = DISTANCE_NONE;
    }
}

static void try_examples(struct worker *worker, const void *context, struct check *check) {
    struct example examples[TALLY_EXAMPLES];
    size_t length = 0;
    (void)context;
    status_set_stage(worker->status, "replays", 0);
    for (size_t i = 0, n = tally_examples(&check->tally, examples); i < n; i++) {
        if (!probe_input(worker, &check->contract, HOST_OWN, &examples[i], &length)) {
            return;
        }
        mark(&check->tally, &examples[i]);
    }
    for (struct pattern *p = check->patterns.at; p < check->patterns.at + check->patterns.count;
         p++) {
        struct example tried = p->example;
        if (!probe_input(worker, &check->contract, HOST_OWN, &tried, &length)) {
            return;
        }
        p->example.shows_alone = tried.shows_alone;
        if (tried.misfit) {
            p->example = tried;
        }
    }
    /* After a sweep of boundaries, the shuffled pass has inputs of its own. */
    struct finding *order = &check->findings[FINDING_ORDER];
    if (order->shows == SHOWS_RESULT && check->coverage.inputs == INPUTS_BOUNDARIES) {
        struct example tried = order->example;
        if (probe_input(worker, &check->contract, HOST_OWN, &tried, &length) && tried.shows_alone) {
            order->example.shows_alone = true;
            text_set(&order->text, "the boundary inputs pass, but another, which a later pass "
                                   "tried, has a wrong result");
        }
    }
    struct finding *host = &check->findings[FINDING_HOST];
    struct example example = host->example;
    for (enum host_env env = HOST_FTZ; host->count && !worker->env && env < HOST_COUNT; env++) {
        if (host->host_env == host_env_names[env] &&
            probe_input(worker, &check->contract, env, &example, &length)) {
            host->example.shows_alone = example.shows_alone;
        }
    }
}

void replays_try(const struct job *job, struct check *check) {
    if (process_interrupted() || !(check->tally.mismatches || check->findings[FINDING_HOST].count ||
                                   check->findings[FINDING_ORDER].count)) {
        return;
    }
    struct worker_report *report =
        supervise(&(struct job){job->subject, 1, job->env, .work = try_examples}, check);
    check->tally = report->check.tally;
    check->patterns = report->check.patterns;
    check->findings[FINDING_HOST] = report->check.findings[FINDING_HOST];
    check->findings[FINDING_ORDER] = report->check.findings[FINDING_ORDER];
    struct example examples[TALLY_EXAMPLES];
    size_t alone = 0;
    const size_t count = tally_examples(&check->tally, examples);
    for (size_t i = 0; i < count; i++) {
        alone += examples[i].shows_alone;
    }
    if (count && !alone && report->ending == ENDED_WELL && !job->subject->array) {
        text_set(check_note(check), "no example is wrong when it is tried alone%s",
                 job->threads > 1 ? "; if the code is not meant to be thread-safe, use --threads 1"
                                  : "");
    }
    supervisor_free(report);
}

static void try_input(struct worker *worker, const void *context, struct check *check) {
    struct example example = {.input = *(const struct input *)context};
    size_t length = 0;
    probe_input(worker, &check->contract, HOST_OWN, &example, &length);
}

bool replays_die(const struct job *job, const struct check *check, struct input input,
                 enum host_env env) {
    if (env != HOST_OWN && job->env != HOST_OWN) {
        return false; /* No command names two environments. */
    }
    const struct job alone = {job->subject, 1, env ? env : job->env, try_input, .context = &input};
    struct worker_report *report = supervise(&alone, check);
    const bool died = report->ending == ENDED_CRASH || report->ending == ENDED_HANG;
    supervisor_free(report);
    return died;
}
