#include "reports/render/renderers.h"

#include "reports/render/escape.h"
#include "reports/render/terminal.h"

#include <stdlib.h>

/* GitHub shows a summary of up to 1 MiB. No row or detail is begun once the page has ROOM bytes,
 * and each is far smaller than the margin that this leaves. */
enum { ROOM = 800 << 10, ONE_DETAIL = 8000, ENVIRONMENTS_SHOWN = 8 };

/* Roughly a letter or a digit. */
static bool is_word_character(char c) {
    return c >= '0' && c != '_';
}

/* Prints text within a line or a table's cell. What could be markup becomes a character reference.
 * An underscore inside a word, as in f16_add, is not markup. */
static void print_text(FILE *file, const char *text) {
    for (const char *c = text; *c && c < text + sizeof(struct message); c++) {
        const bool inside_word =
            *c == '_' && c > text && is_word_character(c[-1]) && is_word_character(c[1]);
        if ((unsigned char)*c < ' ') {
            fputc(' ', file);
        } else if (strchr("<>&\"|*_`[]\\~$@", *c) && !inside_word) {
            fprintf(file, "&#%d;", *c);
        } else {
            fputc(*c, file);
        }
    }
}

/* Prints a line for each distinct environment. */
static void print_environments(FILE *file, const json_t *records) {
    json_t *shown = json_object();
    FOR_EACH(record, records) {
        const json_t *e = json_object_get(record, "environment");
        struct message line;
        text_set(&line, "%s%s%s, by everyfloat %s (commit %s)", get_text(e, "cpu"),
                 *get_text(e, "gpu") ? " and " : "", get_text(e, "gpu"), get_text(e, "everyfloat"),
                 get_text(e, "commit"));
        if (*get_text(e, "subject_commit")) {
            text_add(&line, ". The checked code is at commit %s", get_text(e, "subject_commit"));
        }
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
    if (*view_headline(entry)) {
        fputs(": ", file);
        print_text(file, view_headline(entry));
    }
    if (*get_text(entry, "note")) {
        fputs(". Note: ", file);
        print_text(file, get_text(entry, "note"));
    }
    fputs(" |\n", file);
}

static void print_details(FILE *file, const json_t *entry) {
    char *details = text_cut(terminal_text(entry), ONE_DETAIL);
    fputs("\n<pre>\n", file);
    print_escaped(file, details);
    fputs("</pre>\n", file);
    free(details);
}

static bool needs_attention(const json_t *entry) {
    return entry_status(entry) != STATUS_PASS && entry_status(entry) != STATUS_SKIPPED;
}

/* Prints the checks that need attention or, if `attention` is false, the others. It says how many
 * did not fit. `size` points to the stream's running size. */
static void print_each(FILE *file, const size_t *size, const json_t *records, bool attention,
                       void (*print)(FILE *, const json_t *)) {
    size_t left_out = 0;
    FOR_EACH(record, records) {
        FOR_EACH(entry, record_checks(record)) {
            if (needs_attention(entry) != attention) {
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

static const char *headline(enum status status) {
    switch (status) {
    case STATUS_PASS:
        return "✅ pass";
    case STATUS_FAIL:
        return "❌ FAIL";
    default:
        return "⚠️ no answer";
    }
}

void markdown_print(FILE *file, const void *records) {
    static const char head[] = "\n| | Check | Subject | Result |\n|---|---|---|---|\n";
    char *text = NULL;
    size_t size = 0;
    FILE *page = text_stream(&text, &size);
    fputs("## ", page);
    print_text(page, *view_title(records) ? view_title(records) : "everyfloat");
    fprintf(page, ": %s\n\n%s\n\n", headline(records_status(records)), view_totals(records).text);
    print_environments(page, records);
    if (records_known(records) + records_count(records, STATUS_FAIL) +
        records_count(records, STATUS_ERROR) + records_count(records, STATUS_INCOMPLETE)) {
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
