#include "reports/terminal.h"

#include "base/process.h"
#include "oracle/value.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct terminal terminal_open(FILE *file, int id_width) {
    const bool colour = isatty(fileno(file)) && !process_variable("NO_COLOR", NULL) &&
                        strcmp(process_variable("TERM", ""), "dumb") != 0;
    return (struct terminal){file, colour, id_width};
}

static void row(const struct terminal *t, const char *label, const char *text) {
    fprintf(t->file, t->colour ? "  \033[1m%-9s\033[0m %s\n" : "  %-9s %s\n", label, text);
}

static void example_row(const struct terminal *t, const char *label, const struct operation *op,
                        const struct example *example, const char *remark) {
    struct message text = value_input(op, example->input);
    text_add(&text, "   got %s   want %s%s", value_text(op->result, example->got).text,
             value_want(op->result, example->want).text, remark);
    row(t, label, text.text);
}

static void replay_row(const struct terminal *t, char *command) {
    row(t, "replay", command);
    free(command);
}

static void print_whereabouts(const struct terminal *t, const struct check *check) {
    enum { RANGES_SHOWN = 4 };
    const struct tally *tally = &check->tally;
    struct message text = {{0}};
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        if (tally->classes[c].mismatches) {
            text_add(&text, "%s%s %s", text.text[0] ? "; " : "",
                     text_count(tally->classes[c].mismatches).text, class_names[c]);
        }
    }
    row(t, "classes", text.text);
    if (check->diagnosed) {
        return;
    }
    uint64_t bounds[2];
    uint64_t wrong = 0;
    size_t n = 0;
    for (size_t bin = 0; tally_next_range(tally, &check->op, &bin, bounds, &wrong); n++) {
        if (n < RANGES_SHOWN) {
            text_set(&text, "%s %s %s:%s", text_count(wrong).text,
                     check->op.operands > 1 ? "with x in" : "in",
                     value_hex(check->op.source, bounds[0]).text,
                     value_hex(check->op.source, bounds[1]).text);
            row(t, n ? "" : "ranges", text.text);
        }
    }
    if (n > RANGES_SHOWN) {
        row(t, "", text_word("and %zu more", n - RANGES_SHOWN).text);
    }
}

static void print_acceptance(const struct terminal *t, const struct check *check) {
    const struct message asked = contract_text(&check->contract, check->op.result);
    const struct message found = contract_text(&check->cause, check->op.result);
    struct message text;
    if (asked.text[0] && found.text[0]) {
        text_set(&text, "use %s in place of %s", found.text, asked.text);
    } else {
        text_set(&text, "%s %s%s", found.text[0] ? "add" : "drop", found.text, asked.text);
    }
    text_add(&text, " if that is intended");
    row(t, "accept", text.text);
}

static void print_values(const struct terminal *t, const struct check *check) {
    const struct tally *tally = &check->tally;
    struct example examples[TALLY_EXAMPLES];
    if (!tally_examples(tally, examples)) {
        return;
    }
    print_whereabouts(t, check);
    example_row(t, "first", &check->op, &examples[0], "");
    if (input_compare(&tally->worst.input, &examples[0].input) != 0) {
        const struct word off = text_word("   (%s ulp off)", text_count(tally->distance).text);
        example_row(t, "worst", &check->op, &tally->worst,
                    tally->distance == DISTANCE_NONE ? "" : off.text);
    }
    if (check->diagnosed) {
        print_acceptance(t, check);
    }
    replay_row(t, check_replay(check, &examples[0], NULL));
}

static void print_findings(const struct terminal *t, const struct check *check) {
    bool rerun = false;
    for (enum finding_kind kind = 0; kind < FINDING_COUNT; kind++) {
        const struct finding *finding = &check->findings[kind];
        if (!finding->count) {
            continue;
        }
        struct message text = finding->text;
        if (finding->count > 1) {
            text_add(&text, " (first of %s)", text_count(finding->count).text);
        }
        row(t, finding_names[kind], text.text);
        if (finding->shows == SHOWS_RESULT) {
            example_row(t, "", &check->op, &finding->example, "");
        }
        if (check->op.kind != OPERATION_ATOMIC_ADD) {
            replay_row(t, check_replay_finding(check, kind));
        } else {
            rerun = true;
        }
    }
    if (rerun) {
        replay_row(t, check_replay(check, NULL, NULL));
    }
}

static struct message verdict(const struct terminal *t, const struct check *check) {
    const struct tally *tally = &check->tally;
    const bool atomic = check->op.kind == OPERATION_ATOMIC_ADD;
    struct message text = check->reason;
    if (check->status != STATUS_PASS && check->status != STATUS_FAIL) {
        /* The rest of a long reason follows on standard error. */
        char *end = strchr(text.text, '\n');
        if (end) {
            text_set(&text, "%.*s see below", (int)(end - text.text), text.text);
        }
        return text;
    }
    const uint64_t others = check_mismatches(check) - tally->mismatches;
    const struct word inputs =
        text_word("%s %s", text_count(tally->inputs).text, atomic ? "adds" : "inputs");
    if (tally->mismatches) {
        text_set(&text, "%s of %s wrong", text_count(tally->mismatches).text, inputs.text);
    } else if (others) {
        text_set(&text, "%s %s after %s", text_count(others).text,
                 others == 1 ? "failure" : "failures", inputs.text);
    } else {
        text_set(&text, "%*s", t->id_width ? 20 - 2 * atomic : 0, inputs.text);
    }
    if (tally->unjudged) {
        text_add(&text, ", %s unjudged", text_count(tally->unjudged).text);
    }
    if (atomic) {
        text_add(&text, ", %s contended", text_count(check->contention.contended).text);
    }
    text_add(&text, " (%s)  %.2f s", check->coverage.text, check->seconds);
    return text;
}

void terminal_check(const struct terminal *t, const struct check *check) {
    static const struct {
        const char *label;
        int colour;
    } styles[STATUS_COUNT] = {
        [STATUS_INCOMPLETE] = {"INCOMPLETE", 33},
        [STATUS_PASS] = {"pass", 32},
        [STATUS_FAIL] = {"FAIL", 31},
        [STATUS_ERROR] = {"ERROR", 31},
        [STATUS_SKIPPED] = {"skip", 33},
    };
    const char *label = styles[check->status].label;
    fputs(t->colour ? text_word("\033[1;%dm%s\033[0m", styles[check->status].colour, label).text
                    : label,
          t->file);
    if (t->id_width) {
        fprintf(t->file, "  %-*s", t->id_width, check->id.text);
    } else {
        fprintf(t->file, "  %s  %s ", operation_name(&check->op).text, check->subject);
    }
    fprintf(t->file, "  %s\n", verdict(t, check).text);
    if (check->device.text[0] && !t->id_width) {
        row(t, "device", check->device.text);
    }
    if (check->summary.text[0]) {
        row(t, "cause", check->summary.text);
    }
    print_values(t, check);
    print_findings(t, check);
    for (size_t i = 0; i < check->note_count; i++) {
        row(t, "note", check->notes[i].text);
    }
    fflush(t->file);
}

void terminal_summary(const struct terminal *t, const struct record *record) {
    const size_t open =
        record_count(record, STATUS_ERROR) + record_count(record, STATUS_INCOMPLETE);
    fprintf(t->file, "%zu passed, %zu failed, %zu skipped%s\n", record_count(record, STATUS_PASS),
            record_count(record, STATUS_FAIL), record_count(record, STATUS_SKIPPED),
            open ? text_word(", %zu unanswered", open).text : "");
}
