#include "runner/shards.h"

#include "runner/supervisor.h"
#include "subjects/fingerprint.h"

#include <inttypes.h>

struct word split_name(struct share shard, struct share rank) {
    const struct word name = text_word("shard %" PRIu64 "/%" PRIu64, shard.index + 1, shard.count);
    return rank.count == 1 ? name : text_word("%s, rank %" PRIu64, name.text, rank.index);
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

/* The shares take the checks that cannot be split in turn, each one whole. */
static struct range take_turn(struct task *task, size_t number) {
    const struct share share = task->request.share;
    const uint64_t owner = number % share.count;
    task->check.part.total = 1;
    if (share.index == owner) {
        return (struct range){0, 1};
    }
    task->check.part.idle = true;
    task->absent = "another part runs this check";
    return (struct range){.first = share.index < owner ? 0 : 1};
}

static struct range take_range(struct task *task) {
    const struct request *request = &task->request;
    task->check.part.total = request->domain.count;
    task->check.part.density = (int)request->domain.density;
    const struct range range = engine_range(&task->subject, &request->domain, request->share);
    task->check.part.x = domain_extent(&request->domain, range);
    return range;
}

static void split_task(struct share rank, struct task *task, size_t number) {
    struct request *request = &task->request;
    const struct share shard = request->settings.shard;
    struct part *part = &task->check.part;
    request->share =
        (struct share){shard.index * rank.count + rank.index, shard.count * rank.count};
    part->name = split_name(shard, rank);
    part->plan = settings_shared(&request->settings);
    part->seed = request->settings.seed;
    part->leads = request->share.index == 0;
    const bool is_whole = coverage_is_indivisible(&task->check.coverage);
    const struct range range = is_whole ? take_turn(task, number) : take_range(task);
    part->first = range.first;
    part->count = range.count;
}

bool split_tasks(struct share rank, const struct tasks *tasks, struct message *error) {
    struct word library = {{0}}; /* All of its functions are in one file, so one digest serves. */
    for (size_t i = 0; i < tasks->count; i++) {
        struct word *code = &tasks->at[i]->check.part.code;
        const bool is_of_library = request_is_of_library(&tasks->at[i]->request);
        if (is_of_library && library.text[0]) {
            *code = library;
        } else if (tasks->at[i]->subject.object_fd < 0) {
            *code = text_word("unbuilt");
        } else if (!digest_code(tasks->at[i], code, error)) {
            return false;
        } else if (is_of_library) {
            library = *code;
        }
        split_task(rank, tasks->at[i], i);
    }
    return true;
}
