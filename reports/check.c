#include "reports/check.h"

#include "oracle/value.h"

#include <stdio.h>
#include <string.h>

const char *const status_names[STATUS_COUNT] = {"incomplete", "pass", "fail", "error", "skipped"};

const char *const finding_names[FINDING_COUNT] = {"crash",     "hang",   "shape", "host",
                                                  "neighbour", "single", "sum",   "chain"};

uint64_t check_mismatches(const struct check *check) {
    uint64_t total = check->tally.mismatches;
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        total += check->findings[kind].count;
    }
    return total;
}

struct message *check_note(struct check *check) {
    check->note_count = MIN_OF(check->note_count + 1, NOTES_KEPT);
    check->notes[check->note_count - 1].text[0] = '\0';
    return &check->notes[check->note_count - 1];
}

char *check_replay(const struct check *check, const struct example *example, const char *host_env) {
    const struct replay *replay = &check->replay;
    const size_t size = strlen(replay->program) + strlen(replay->options) + strlen(replay->rerun) +
                        sizeof(struct message);
    char *text = allocate(size, 1);
    if (example && !replay->only_whole) {
        snprintf(text, size, "%s explain %s %s %s%s%s", replay->program,
                 operation_name(&check->op).text, value_operands(&check->op, example->input).text,
                 replay->options, host_env ? " --host-env " : "", host_env ? host_env : "");
    } else {
        snprintf(text, size, "%s %s", replay->program, replay->rerun);
    }
    return text;
}

char *check_replay_finding(const struct check *check, enum finding_kind kind) {
    /* A fault of shape or of contention does not show on one input alone. */
    const struct finding *finding = &check->findings[kind];
    const bool alone = finding->shows != SHOWS_NOTHING && kind != FINDING_SHAPE &&
                       check->op.kind != OPERATION_ATOMIC_ADD;
    return check_replay(check, alone ? &finding->example : NULL, finding->host_env);
}
