#include "reports/render/renderers.h"

#include "base/output.h"
#include "reports/render/terminal.h"

#include <stdlib.h>

/* GitHub takes 1 MiB. A piece is begun only under the first figure, and is far less than the gap.
 */
enum { ROOM = 800 << 10, ONE_DETAIL = 8000, ENVIRONMENTS_SHOWN = 8 };

/* Text within a line or a table's cell. A character reference is never markup. */
static void print_text(FILE *file, const char *text) {
    for (const char *c = text; *c && c < text + sizeof(struct message); c++) {
        const bool inside_word =
            *c == '_' && c > text && c[-1] >= '0' && c[-1] != '_' && c[1] >= '0' && c[1] != '_';
        if ((unsigned char)*c < ' ') {
            fputc(' ', file);
        } else if (strchr("<>&\"|*_`[]\\~$@", *c) && !inside_word) {
            fprintf(file, "&#%d;", *c);
        } else {
            fputc(*c, file);
        }
    }
}

/* A line for each different one. */
static void print_environments(FILE *file, const json_t *records) {
    json_t *shown = json_object();
    FOR_EACH(record, records) {
        const json_t *e = json_object_get(record, "environment");
        struct message line;
        text_set(&line, "%s%s%s; %s %s; commit %s", get_text(e, "cpu"),
                 *get_text(e, "gpu") ? " and " : "", get_text(e, "gpu"), get_text(e, "compiler"),
                 get_text(e, "flags"), get_text(e, "commit"));
        if (!json_object_get(shown, line.text) && json_object_size(shown) < ENVIRONMENTS_SHOWN) {
            json_object_set_new(shown, line.text, json_true());
            fputs("- On ", file);
            print_text(file, line.text);
            fputc('\n', file);
        }
    }
    json_decref(shown);
}

static void print_row(FILE *file, const json_t *entry) {
    fprintf(file, "| %s | ", view_label(entry));
    print_text(file, get_text(entry, "id"));
    fputs(" | ", file);
    print_text(file, get_text(entry, "subject"));
    fputs(" | ", file);
    print_text(file, view_verdict(entry, 0).text);
    fputs(" |\n", file);
}

static void print_details(FILE *file, const json_t *entry) {
    char *details = text_cut(terminal_text(entry), ONE_DETAIL);
    fputs("\n<pre>\n", file);
    output_escaped(file, details);
    fputs("</pre>\n", file);
    free(details);
}

/* Prints each check that needs attention, or each other one, and says how many did not fit.
 * `size` is that of the file. */
static void print_each(FILE *file, const size_t *size, const json_t *records, bool attention,
                       void (*print)(FILE *, const json_t *)) {
    size_t left_out = 0;
    FOR_EACH(record, records) {
        FOR_EACH(entry, record_checks(record)) {
            if ((entry_status(entry) != STATUS_PASS && entry_status(entry) != STATUS_SKIPPED) !=
                attention) {
                continue;
            }
            if (fflush(file) == 0 && *size < ROOM) {
                print(file, entry);
            } else {
                left_out++;
            }
        }
    }
    if (left_out) {
        fprintf(file, "\n%s more are left out, to stay under 1 MiB. The record has them all.\n",
                text_count(left_out).text);
    }
}

void markdown_print(FILE *file, const void *records) {
    static const char head[] = "\n| | Check | Subject | Result |\n|---|---|---|---|\n";
    const enum status status = records_status(records);
    char *text = NULL;
    size_t size = 0;
    FILE *page = text_stream(&text, &size);
    fprintf(page, "## everyfloat: %s\n\n%s\n\n",
            status == STATUS_PASS   ? "✅ pass"
            : status == STATUS_FAIL ? "❌ FAIL"
                                    : "⚠️ no answer",
            view_totals(records).text);
    print_environments(page, records);
    if (records_count(records, STATUS_FAIL) + records_count(records, STATUS_ERROR) +
        records_count(records, STATUS_INCOMPLETE)) {
        fputs(head, page);
        print_each(page, &size, records, true, print_row);
        print_each(page, &size, records, true, print_details);
    }
    if (records_count(records, STATUS_PASS) + records_count(records, STATUS_SKIPPED)) {
        fprintf(page, "\n<details><summary>Passed and skipped</summary>\n%s", head);
        print_each(page, &size, records, false, print_row);
        fputs("\n</details>\n", page);
    }
    fclose(page);
    fputs(text, file);
    free(text);
}
