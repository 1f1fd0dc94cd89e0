/* everyfloat merge: joins shards, and gathers records. */
#include "cli/outputs.h"
#include "reports/render/terminal.h"
#include "runner/agreement.h"

static enum exit_code merge(const struct options *options, struct message *error) {
    if (!options->arguments.count) {
        text_set(error,
                 "merge takes records, as in: everyfloat merge shard-*.json --json all.json");
        return EXIT_UNANSWERED;
    }
    if (!outputs_writable(options, error)) {
        return EXIT_UNANSWERED;
    }
    json_t *parts = outputs_read_records(options, error);
    json_t *sources = json_array();
    for (size_t i = 0; i < options->arguments.count; i++) {
        json_array_append_new(sources, json_text(options->arguments.at[i]));
    }
    json_t *whole = parts ? merge_records(parts, sources, agreement_diagnose, error) : NULL;
    json_t *records = json_pack("[o*]", whole);
    const bool is_whole = whole && !process_interrupted() && outputs_apply(options, records, error);
    if (!is_whole) {
        outputs_give_up(options, parts, error);
    }
    json_decref(parts);
    json_decref(sources);
    if (!is_whole) {
        json_decref(records);
        return EXIT_UNANSWERED;
    }
    terminal_print(outputs_text_stream(options), records);
    const enum exit_code code = outputs_verdict(records, error);
    const bool written = outputs_write(options, records, error);
    json_decref(records);
    return written ? code : EXIT_UNANSWERED;
}

const struct command merge_command = {
    .name = "merge",
    .arguments = "RECORD... --json FILE",
    .summary = "join the records of shards into one",
    .help = "Joins shards to the record that one run would give, and gathers different checks.\n"
            "It refuses a gap, an overlap, and parts of different subjects or contracts.\n\n"
            "Examples:\n"
            "  everyfloat verify --full --shard 1/2 --json 1.json\n"
            "  everyfloat verify --full --shard 2/2 --json 2.json\n"
            "  everyfloat merge 1.json 2.json --json record.json --html report.html\n",
    .groups = GROUP_RECORD | GROUP_REPORT,
    .run = merge,
};
