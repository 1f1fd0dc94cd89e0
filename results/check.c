#include "results/check.h"

#include "oracle/format/value.h"

#include <stdio.h>
#include <string.h>

const char *const status_names[STATUS_COUNT] = {"incomplete", "pass", "fail", "error", "skipped"};

const char *const ending_names[ENDING_COUNT] = {"finished", "error", "refused", "stopped",
                                                "absent",   "crash", "hang",    "interrupted"};

const char *const finding_names[FINDING_COUNT] = {
    "crash",    "hang",   "shape",     "host",    "neighbour", "single",    "sum",
    "chain",    "access", "flags",     "order",   "terms",     "precision", "operands",
    "products", "range",  "subnormal", "special", "error"};

const char *const observed_names[OBSERVED_COUNT] = {"", "no-fit", "integer-bits", "unrelated"};

const char *const shapes_names[] = {"all", "some", "few", "none", NULL};

uint64_t check_mismatches(const struct check *check) {
    uint64_t total = tally_failures(&check->tally);
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        total += check->findings[kind].count;
    }
    return total;
}

struct patterns check_patterns(const struct check *check) {
    if (check->patterns.count || check->op.block) {
        return check->patterns;
    }
    return patterns_of_tally(&check->op, &check->tally, &(struct claim){.kind = CLAIM_NONE});
}

void check_set_cause(struct check *check, const struct contract *c) {
    check->diagnosed = true;
    check->cause = *c;
    check->summary = contract_describe(&check->contract, c);
}

const struct finding *check_death(const struct check *check) {
    return &check->findings[check->findings[FINDING_HANG].count ? FINDING_HANG : FINDING_CRASH];
}

struct message *check_note(struct check *check) {
    check->note_count = MIN_OF(check->note_count + 1, NOTES_KEPT);
    check->notes[check->note_count - 1].text[0] = '\0';
    return &check->notes[check->note_count - 1];
}

char *check_replay(const struct check *check, const struct example *example, const char *host_env) {
    const struct replay *replay = &check->replay;
    char *text = NULL;
    size_t size = 0;
    FILE *line = text_stream(&text, &size);
    if (replay->is_python && example->shows_alone) {
        fprintf(line, "%sexplain(\"%s\", %s, inputs=\"%s\")", replay->program,
                operation_name(&check->op).text, replay->options,
                value_operands(&check->op, example->input).text);
    } else if (replay->is_python) {
        fprintf(line, "%scheck(\"%s\", %s)", replay->program, operation_name(&check->op).text,
                replay->rerun);
    } else if (!example->shows_alone && !replay->by_result) {
        fprintf(line, "%s %s", replay->program, replay->rerun);
    } else {
        fprintf(line, "%s explain %s %s%s%s", replay->program, operation_name(&check->op).text,
                value_operands(&check->op, example->input).text, *replay->options ? " " : "",
                replay->options);
        if (replay->by_result) {
            fprintf(line, " --got %s", value_hex(check->op.result, example->got).text);
        } else if (host_env) {
            fprintf(line, " --host-env %s", host_env);
        }
    }
    fclose(line);
    return text;
}

char *check_replay_finding(const struct check *check, enum finding_kind kind) {
    const struct finding *finding = &check->findings[kind];
    const struct replay *replay = &check->replay;
    if (!finding->line.text[0]) {
        return check_replay(check, &finding->example, finding->host_env);
    }
    char *text = NULL;
    size_t size = 0;
    FILE *line = text_stream(&text, &size);
    fprintf(line, "echo %s | %s %s", finding->line.text, replay->program, replay->rerun);
    fclose(line);
    return text;
}
