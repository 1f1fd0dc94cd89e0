#include "reports/render/terminal.h"

#include "base/process.h"

#include <unistd.h>

struct terminal terminal_open(FILE *file, int id_width) {
    const bool colour = isatty(fileno(file)) && !process_variable("NO_COLOR", NULL) &&
                        strcmp(process_variable("TERM", ""), "dumb") != 0;
    return (struct terminal){file, colour, id_width};
}

static void row(const struct terminal *t, const char *label, const char *text) {
    fputs(t->colour ? "  \033[1m" : "  ", t->file);
    text_print(t->file, text_word("%-9s", label).text, false);
    fputs(t->colour ? "\033[0m " : " ", t->file);
    struct strings lines = {0};
    strings_cut(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        fputs(i ? "\n            " : "", t->file);
        text_print(t->file, lines.at[i], false);
    }
    strings_free(&lines);
    fputc('\n', t->file);
}

void terminal_check(const struct terminal *t, const json_t *entry) {
    enum { RED = 31, GREEN, YELLOW, COUNT_WIDTH = 20 };
    static const int colours[STATUS_COUNT] = {YELLOW, GREEN, RED, RED, YELLOW};
    const char *label = view_label(entry);
    fputs(t->colour ? text_word("\033[1;%dm%s\033[0m", colours[entry_status(entry)], label).text
                    : label,
          t->file);
    fputs("  ", t->file);
    if (t->id_width) {
        const char *id = get_text(entry, "id");
        text_print(t->file, id, false);
        fprintf(t->file, "%*s  ", MAX_OF(t->id_width - (int)strlen(id), 0), "");
    } else {
        fprintf(t->file, "%s  ", get_text(entry, "operation"));
        text_print(t->file, get_text(entry, "subject"), false);
        fputs("   ", t->file);
    }
    text_print(t->file, view_verdict(entry, t->id_width ? COUNT_WIDTH : 0).text, false);
    fputc('\n', t->file);
    if (*get_text(entry, "device") && !t->id_width) {
        row(t, "device", get_text(entry, "device"));
    }
    json_t *rows = view_rows(entry);
    FOR_EACH(each, rows) {
        row(t, text_of(json_array_get(each, 0)), text_of(json_array_get(each, 1)));
    }
    json_decref(rows);
    fflush(t->file);
}

char *terminal_text(const json_t *entry) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = text_stream(&text, &size);
    terminal_check(&(struct terminal){.file = file}, entry);
    const char *rest = strchr(get_text(entry, "reason"), '\n');
    fputs(rest ? rest + 1 : "", file);
    fclose(file);
    return text;
}

void terminal_print(FILE *file, const void *records) {
    size_t width = 1;
    FOR_EACH(record, records) {
        FOR_EACH(entry, record_checks(record)) {
            width = MAX_OF(width, MIN_OF(strlen(get_text(entry, "id")), 40));
        }
    }
    const struct terminal t = terminal_open(file, (int)width);
    FOR_EACH(record, records) {
        FOR_EACH(entry, record_checks(record)) {
            terminal_check(&t, entry);
        }
    }
    fprintf(file, "%s\n", view_totals(records).text);
}
