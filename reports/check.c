#include "reports/check.h"

#include "oracle/value.h"

#include <stdio.h>
#include <string.h>

const char *const status_names[STATUS_COUNT] = {"incomplete", "pass", "fail", "error", "skipped"};

const char *const finding_names[FINDING_COUNT] = {"crash",  "hang", "shape", "host", "neighbour",
                                                  "single", "sum",  "chain", "flags"};

uint64_t check_mismatches(const struct check *check) {
    uint64_t total = check->tally.mismatches;
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        total += check->findings[kind].count;
    }
    return total;
}

struct word check_part_coverage(const struct check *check) {
    const bool plain = strcmp(check->part.coverage.text, "exhaustive") == 0;
    return text_word("%s%s%s", check->part.name.text, plain ? "" : " of ",
                     plain ? "" : check->part.coverage.text);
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
    const char *coverage = check->part.total ? check->part.coverage.text : check->coverage.text;
    const bool mixed = strstr(coverage, "boundaries") || check->findings[FINDING_SHAPE].count;
    if (example && !(replay->array && mixed && check->tally.mismatches && !check->diagnosed)) {
        const struct word last =
            replay->by_result
                ? text_word(" --got %s", value_hex(check->op.result, example->got).text)
            : host_env ? text_word(" --host-env %s", host_env)
                       : (struct word){{0}};
        snprintf(text, size, "%s explain %s %s%s%s%s", replay->program,
                 operation_name(&check->op).text, value_operands(&check->op, example->input).text,
                 *replay->options ? " " : "", replay->options, last.text);
    } else {
        snprintf(text, size, "%s %s", replay->program, replay->rerun);
    }
    return text;
}

char *check_replay_finding(const struct check *check, enum finding_kind kind) {
    /* A fault of shape or of contention does not show on one input alone. */
    const struct finding *finding = &check->findings[kind];
    const bool alone = finding->shows != SHOWS_NOTHING && kind != FINDING_SHAPE &&
                       kind != FINDING_FLAGS && check->op.kind != OPERATION_ATOMIC_ADD;
    return check_replay(check, alone ? &finding->example : NULL, finding->host_env);
}
