/* everyfloat diff: says what changed between two records. */
#include "reports/render/diff.h"
#include "cli/outputs.h"

static enum exit_code diff(const struct options *options, struct message *error) {
    if (options->arguments.count != 2) {
        text_set(error, "diff takes two records, as in: everyfloat diff old.json new.json");
        return EXIT_UNANSWERED;
    }
    json_t *records = outputs_read_records(options, error);
    if (!records) {
        return EXIT_UNANSWERED;
    }
    const size_t worse = diff_print(stdout, json_array_get(records, 0), json_array_get(records, 1));
    json_decref(records);
    return worse ? EXIT_WRONG : EXIT_PASS;
}

const struct command diff_command = {
    .name = "diff",
    .arguments = "OLD NEW",
    .summary = "list what changed between two records",
    .help = "Lists what newly fails, fails differently, is no longer covered, and was fixed.\n"
            "It exits 1 unless it can show that nothing got worse. A known failure that has not\n"
            "changed does not keep a job red.\n\n"
            "Examples:\n"
            "  everyfloat diff yesterday.json today.json\n",
    .run = diff,
};
