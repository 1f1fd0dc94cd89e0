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

static void print_label(const struct terminal *t, const json_t *entry) {
    enum { RED = 31, GREEN, YELLOW };
    static const int colours[STATUS_COUNT] = {YELLOW, GREEN, RED, RED, YELLOW};
    const char *label = view_label(entry);
    const int colour = entry_is_known(entry) ? YELLOW : colours[entry_status(entry)];
    fputs(t->colour ? text_word("\033[1;%dm%s\033[0m", colour, label).text : label, t->file);
    fputs(entry_is_known(entry) ? " " : "  ", t->file);
}

static void print_line(const struct terminal *t, const json_t *entry) {
    enum { COUNT_WIDTH = 20 };
    print_label(t, entry);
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
    /* A suite may have one id under several contracts. */
    if (t->id_width && get_count(entry, "line") &&
        json_array_size(json_object_get(entry, "contract"))) {
        fputs("  under ", t->file);
        text_print(t->file, json_joined(json_object_get(entry, "contract"), " ").text, false);
    }
    fputc('\n', t->file);
}

/* In a list of checks, a known failure gets only what says which one it is. */
static bool is_shown(const struct terminal *t, const json_t *entry, const char *label) {
    static const char *const brief[] = {"baseline", "your note", "cause", "pattern"};
    bool is_brief = false;
    for (size_t i = 0; i < COUNT_OF(brief); i++) {
        is_brief = is_brief || strcmp(label, brief[i]) == 0;
    }
    return is_brief || !t->id_width || !entry_is_known(entry);
}

void terminal_check(const struct terminal *t, const json_t *entry) {
    if (t->id_width && entry_status(entry) == STATUS_SKIPPED) {
        return;
    }
    print_line(t, entry);
    const char *more = strchr(get_text(entry, "reason"), '\n');
    if (more && t->id_width) {
        row(t, "", more + 1);
    }
    if (*get_text(entry, "device") && !t->id_width) {
        row(t, "device", get_text(entry, "device"));
    }
    json_t *rows = view_rows(entry);
    FOR_EACH(each, rows) {
        const char *label = text_of(json_array_get(each, 0));
        if (is_shown(t, entry, label)) {
            row(t, label, text_of(json_array_get(each, 1)));
        }
    }
    json_decref(rows);
    fflush(t->file);
}

void terminal_finish(const struct terminal *t, const json_t *records) {
    json_t *by_reason = json_object();
    FOR_EACH(record, records) {
        FOR_EACH(entry, record_checks(record)) {
            const char *reason = get_text(entry, "reason");
            if (entry_status(entry) == STATUS_SKIPPED && !json_object_get(by_reason, reason)) {
                json_object_set_new(by_reason, reason, json_array());
            }
            if (entry_status(entry) == STATUS_SKIPPED) {
                json_array_append(json_object_get(by_reason, reason), entry);
            }
        }
    }
    const char *reason = NULL;
    json_t *skipped = NULL;
    json_object_foreach(by_reason, reason, skipped) {
        const json_t *first = json_array_get(skipped, 0);
        if (json_array_size(skipped) == 1) {
            print_line(t, first);
            continue;
        }
        struct message line;
        text_set(&line, "%.200s and %zu more: %s", get_text(first, "id"),
                 json_array_size(skipped) - 1, reason);
        print_label(t, first);
        text_print(t->file, line.text, false);
        fputc('\n', t->file);
    }
    json_decref(by_reason);
    fprintf(t->file, "%s\n", view_totals(records).text);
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
    terminal_finish(&t, records);
}
