#include "runner/shards.h"

#include "runner/supervisor.h"
#include "subjects/fingerprint.h"

#include <inttypes.h>

struct word split_name(struct share shard, struct share rank) {
    const struct word name = text_word("shard %" PRIu64 "/%" PRIu64, shard.index + 1, shard.count);
    return rank.count == 1 ? name : text_word("%s, rank %" PRIu64, name.text, rank.index);
}

static struct word plan(const struct settings *s) {
    static const char *const efforts[] = {"", " --quick", " --full"};
    static const char *const oracles[] = {"auto", "direct", "audit"};
    static const char *const memories[] = {"", " --memory global", " --memory shared"};
    return text_word("--oracle %s%s%s%s%s", oracles[s->oracle], efforts[s->effort],
                     memories[s->memory], s->host_env ? " --host-env " : "",
                     s->host_env ? host_env_names[s->host_env] : "");
}

static void digest_work(struct worker *worker, const void *subject, struct check *check) {
    struct message error;
    process_hold_children();
    worker->status->loading = true;
    status_beat(&worker->status->slots[0]);
    const bool made = fingerprint_subject(subject, &check->part.code, &error);
    status_beat(&worker->status->slots[0]);
    worker_report(worker, made ? OUTCOME_DONE : OUTCOME_ERROR, &error);
}

/* Listing Python's modules imports them, which may stall or be interrupted like any loading. */
static bool digest_code(const struct task *task, struct word *code, struct message *error) {
    struct subject nothing = {&direct_driver, task->subject.op, .timeout = task->subject.timeout};
    struct worker_report *report = supervise(
        &(struct job){&nothing, 1, .work = digest_work, .context = &task->subject}, &task->check);
    const bool made = report->ending == ENDED_WELL;
    *code = report->check.part.code;
    if (!made) {
        text_set(error, "cannot take a digest of the subject: %s", report->how.text);
    }
    supervisor_free(report);
    return made;
}

bool split_tasks(const struct settings *settings, struct share rank, struct task *tasks,
                 size_t count, struct message *error) {
    const struct share share = split_share(settings->shard, rank);
    struct word code;
    /* Several tasks are all of the library, and so all one code. */
    if (!digest_code(tasks, &code, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        struct task *task = &tasks[i];
        struct part *part = &task->check.part;
        *part = (struct part){.name = split_name(settings->shard, rank),
                              .code = code,
                              .plan = plan(settings),
                              .seed = settings->seed,
                              .leads = share.index == 0};
        struct range range = {0};
        if (task->check.op.kind == OPERATION_ATOMIC_ADD) {
            /* A stress run cannot be split, so the shares take these checks in turn. */
            range = (struct range){share.index > i % share.count, share.index == i % share.count};
            part->total = 1;
            part->x_range = x_range_whole(task->check.op.source);
            part->idle = !range.count;
            task->absent = part->idle ? "another part runs this check" : task->absent;
        } else {
            range = engine_range(&task->subject, &task->domain, share);
            part->total = task->domain.count;
            part->x_range = task->domain.x_range;
            part->density = (int)task->domain.density;
            part->coverage = domain_describe(&task->domain);
        }
        part->first = range.first;
        part->count = range.count;
    }
    return true;
}
