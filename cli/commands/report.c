/* everyfloat report: shows records. */
#include "cli/outputs.h"
#include "reports/render/terminal.h"

static enum exit_code report(const struct options *options, struct message *error) {
    if (!options->arguments.count) {
        text_set(error,
                 "report takes records, as in: everyfloat report record.json --html report.html");
        return EXIT_UNANSWERED;
    }
    if (!outputs_writable(options, error)) {
        return EXIT_UNANSWERED;
    }
    json_t *records = outputs_read_records(options, error);
    if (!records || !outputs_apply(options, records, error)) {
        outputs_give_up(options, records, error);
        json_decref(records);
        return EXIT_UNANSWERED;
    }
    if (option(options, OPTION_HTML) || option(options, OPTION_JUNIT) ||
        option(options, OPTION_MARKDOWN)) {
        fprintf(outputs_text_stream(options), "%s\n", view_totals(records).text);
    } else {
        terminal_print(stdout, records);
    }
    const enum exit_code code = outputs_verdict(records, error);
    const bool written = outputs_write(options, records, error);
    json_decref(records);
    return written ? code : EXIT_UNANSWERED;
}

const struct command report_command = {
    .name = "report",
    .arguments = "RECORD...",
    .summary = "show records as text, HTML, JUnit or Markdown",
    .help =
        "Renders one report from any number of records, or prints them if no file is asked for.\n"
        "The exit code is the records' verdict.\n\n"
        "Examples:\n"
        "  everyfloat report record.json\n"
        "  everyfloat report eigen.json cuda.json --html report.html --junit report.xml\n",
    .groups = GROUP_REPORT,
    .run = report,
};
