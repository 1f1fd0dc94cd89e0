/* everyfloat merge: joins shards, and gathers records. */
#include "base/output.h"
#include "cli/outputs.h"
#include "reports/render/terminal.h"
#include "runner/agreement.h"

#include <stdlib.h>

/* An earlier merge's files must not pass for this one's, unless one of them is among its parts. */
static void outdate_outputs(const struct options *options, const json_t *parts,
                            const struct message *reason) {
    for (size_t i = 0; option(options, OPTION_JSON) && i < options->arguments.count; i++) {
        if (output_same_file(option(options, OPTION_JSON), options->arguments.at[i])) {
            return;
        }
    }
    json_t *record = record_new(1, 1);
    struct check *check = allocate(1, sizeof *check);
    FOR_EACH(entry, record_checks(json_array_get(parts, 0))) {
        *check = (struct check){get_text(entry, "id"), entry_operation(entry),
                                .subject = get_text(entry, "subject"), .status = STATUS_ERROR,
                                .reason = *reason};
        record_add(record, entry_write(check));
    }
    json_t *records = json_pack("[o]", record);
    struct message unused;
    outputs_outdate(options, records, &unused);
    json_decref(records);
    free(check);
}

static enum exit_code merge(const struct options *options, struct message *error) {
    if (!options->arguments.count) {
        text_set(error,
                 "merge takes records, as in: everyfloat merge shard-*.json --json all.json");
        return EXIT_UNANSWERED;
    }
    json_t *parts = outputs_writable(options, error) ? outputs_read_records(options, error) : NULL;
    json_t *sources = json_array();
    for (size_t i = 0; i < options->arguments.count; i++) {
        json_array_append_new(sources, json_text(options->arguments.at[i]));
    }
    json_t *whole = parts ? merge_records(parts, sources, agreement_diagnose, error) : NULL;
    if (parts && !whole) {
        outdate_outputs(options, parts, error);
    }
    json_decref(parts);
    json_decref(sources);
    if (!whole || process_interrupted()) {
        json_decref(whole);
        return EXIT_UNANSWERED;
    }
    json_t *records = json_pack("[o]", whole);
    if (!outputs_apply(options, records, error)) {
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
