#include "cli/outputs.h"

#include "base/output.h"
#include "reports/record/pairs.h"
#include "reports/render/renderers.h"

#include <signal.h>
#include <stdlib.h>
#include <strings.h>

static void print_json(FILE *file, const void *records) {
    record_print(file, json_array_get(records, 0));
}

static const struct output {
    enum option_id id;
    void (*print)(FILE *file, const void *records);
} outputs[] = {
    {OPTION_JSON, print_json},
    {OPTION_HTML, html_print},
    {OPTION_JUNIT, junit_print},
    {OPTION_MARKDOWN, markdown_print},
};

json_t *outputs_read_records(const struct options *options, struct message *error) {
    json_t *records = json_array();
    for (size_t i = 0; i < options->arguments.count; i++) {
        if (json_array_append_new(records, record_read(options->arguments.at[i], error)) != 0) {
            json_decref(records);
            return NULL;
        }
    }
    return records;
}

bool outputs_read_baseline(const struct options *options, json_t **baseline,
                           struct message *error) {
    const char *path = option(options, OPTION_BASELINE);
    *baseline = path ? record_read(path, error) : NULL;
    if (path && !*baseline) {
        return fail(error, "--baseline: %s", error->text);
    }
    return true;
}

bool outputs_apply(const struct options *options, json_t *records, struct message *error) {
    json_t *baseline = NULL;
    const bool is_read = outputs_read_baseline(options, &baseline, error);
    FOR_EACH(record, records) {
        set_text(record, "title", option(options, OPTION_TITLE));
        if (baseline) {
            pairs_mark_known(baseline, record);
        }
    }
    json_decref(baseline);
    return is_read;
}

/* Code reaches a subject by ways that no option shows: nested headers, imports, a script's own
 * commands. So no output takes the place of any file that is named like code. */
static bool is_code(const char *path) {
    static const char *const endings[] = {".c",  ".cc",  ".cpp", ".cxx", ".cu",  ".cuh", ".h",
                                          ".hh", ".hpp", ".hxx", ".inc", ".s",   ".o",   ".a",
                                          ".so", ".py",  ".sh",  ".rs",  ".jar", ".java"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++) {
        if (strcasecmp(ending, endings[i]) == 0) {
            return true;
        }
    }
    return strstr(path, ".so.") != NULL;
}

/* The words of the options that could name a file which the command reads. */
static struct strings files_read(const struct options *options) {
    static const enum option_id paths[] = {OPTION_VECTORS, OPTION_INCLUDE, OPTION_LINK,
                                           OPTION_RESUME, OPTION_BASELINE};
    static const enum option_id lines[] = {OPTION_EXEC, OPTION_CFLAGS};
    struct strings words = {0};
    struct message unused;
    for (size_t k = 0; k < COUNT_OF(paths); k++) {
        const struct strings *values = &options->values[paths[k]];
        for (size_t i = 0; i < values->count; i++) {
            strings_add(&words, "%s", strcmp(values->at[i], "-") ? values->at[i] : "/dev/stdin");
        }
    }
    for (size_t k = 0; k < COUNT_OF(lines); k++) {
        const struct strings *values = &options->values[lines[k]];
        for (size_t i = 0; i < values->count; i++) {
            strings_split(&words, values->at[i], &unused);
        }
    }
    for (size_t i = 0, n = words.count; i < n; i++) {
        const char *before_path = strpbrk(words.at[i], "=@"); /* As in --table=FILE. */
        if (before_path) {
            strings_add(&words, "%s", before_path + 1);
        }
    }
    return words;
}

static bool is_among(const char *path, const struct strings *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        if (strcmp(paths->at[i], "-") != 0 && output_same_file(path, paths->at[i])) {
            return true;
        }
    }
    return false;
}

static bool replaces_input(const struct options *options, const struct output *output) {
    const char *path = option(options, output->id);
    if (strcmp(path, "-") == 0) {
        return false;
    }
    struct strings inputs = files_read(options);
    const bool is_input = is_among(path, &inputs);
    strings_free(&inputs);
    /* A merged record holds all that its parts did, so it may take the place of one. */
    const bool is_merge = output->id == OPTION_JSON && strcasecmp(options->argv[1], "merge") == 0;
    const bool is_record = !is_merge && is_among(path, &options->arguments);
    return is_input || is_record;
}

static bool replaces_output(const struct options *options, const struct output *output) {
    const char *path = option(options, output->id);
    for (const struct output *other = outputs; other < output; other++) {
        const char *other_path = option(options, other->id);
        if (!other_path) {
            continue;
        }
        if (output_stream(path) ? output_stream(path) == output_stream(other_path)
                                : output_same_file(path, other_path)) {
            return true;
        }
    }
    return false;
}

bool outputs_writable(const struct options *options, struct message *error) {
    for (const struct output *o = outputs; o < outputs + COUNT_OF(outputs); o++) {
        const char *path = option(options, o->id);
        if (!path) {
            continue;
        }
        if (replaces_input(options, o) || replaces_output(options, o)) {
            return fail(error, "--%s would overwrite '%s', which this command also uses",
                        option_name(o->id), path);
        }
        if (output_replaces(path) && is_code(path)) {
            return fail(error, "--%s would overwrite '%s', which is named like code",
                        option_name(o->id), path);
        }
        if (!output_writable(path, error)) {
            return false;
        }
    }
    /* A reader that goes away, as `head` does, must not stop the files from being written. */
    signal(SIGPIPE, SIG_IGN);
    return true;
}

FILE *outputs_text_stream(const struct options *options) {
    for (const struct output *o = outputs; o < outputs + COUNT_OF(outputs); o++) {
        if (option(options, o->id) && output_stream(option(options, o->id)) == stdout) {
            return stderr;
        }
    }
    return stdout;
}

bool outputs_outdate(const struct options *options, const json_t *records, struct message *error) {
    for (const struct output *o = outputs; o < outputs + COUNT_OF(outputs); o++) {
        const char *path = option(options, o->id);
        if (path && output_replaces(path) && !output_write(path, o->print, records, error)) {
            return false;
        }
    }
    return true;
}

/* Adds an entry that has no answer. */
static void add_unanswered(json_t *record, const char *id, struct operation op, const char *subject,
                           const struct message *reason) {
    struct check *check = allocate(1, sizeof *check);
    *check = (struct check){id, op, .subject = subject, .status = STATUS_ERROR, .reason = *reason};
    record_add(record, entry_write(check));
    free(check);
}

void outputs_give_up(const struct options *options, const json_t *records,
                     const struct message *reason) {
    if (option(options, OPTION_JSON) &&
        is_among(option(options, OPTION_JSON), &options->arguments)) {
        return;
    }
    json_t *record = record_new(1, 1);
    FOR_EACH(entry, record_checks(json_array_get(records, 0))) {
        add_unanswered(record, get_text(entry, "id"), entry_operation(entry),
                       get_text(entry, "subject"), reason);
    }
    if (!records) { /* A record needs an entry, and an entry needs an operation. */
        const struct format *f32 = format_in_table("f32");
        add_unanswered(record, "records", operation_convert(f32, format_in_table("f16")), "unread",
                       reason);
    }
    json_t *unanswered = json_pack("[o]", record);
    struct message unused;
    outputs_outdate(options, unanswered, &unused);
    json_decref(unanswered);
}

bool outputs_write(const struct options *options, const json_t *records, struct message *error) {
    bool written = true;
    for (const struct output *o = outputs; o < outputs + COUNT_OF(outputs); o++) {
        const char *path = option(options, o->id);
        if (path && !output_write(path, o->print, records, error)) {
            written = false;
        }
    }
    return written;
}

enum exit_code outputs_verdict(const json_t *records, struct message *error) {
    const enum status status = records_status(records);
    bool idle = false;
    if (status != STATUS_ERROR) {
        return status == STATUS_PASS ? EXIT_PASS : EXIT_WRONG;
    }
    FOR_EACH(record, records) {
        FOR_EACH(entry, record_checks(record)) {
            idle = idle || get_flag(json_object_get(entry, "part"), "idle");
            if (entry_status(entry) == STATUS_ERROR || entry_status(entry) == STATUS_INCOMPLETE) {
                text_set(error, "%s has no answer: %s", get_text(entry, "id"),
                         get_text(entry, "reason"));
                return EXIT_UNANSWERED;
            }
        }
    }
    /* A shard that was given nothing to do has done it. The verdict is for the merge to give. */
    if (!idle) {
        text_set(error, "every check was skipped, so nothing has passed");
    }
    return idle ? EXIT_PASS : EXIT_UNANSWERED;
}
