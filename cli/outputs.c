#include "cli/outputs.h"

#include "base/output.h"
#include "reports/renderers.h"

#include <sys/stat.h>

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

static bool same_file(const char *a, const char *b) {
    struct stat x;
    struct stat y;
    if (a && b && stat(a, &x) == 0 && stat(b, &y) == 0) {
        return S_ISREG(x.st_mode) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
    }
    return a && b && strcmp(a, b) == 0;
}

/* Whether writing one output would replace another, or something that the command reads. */
static bool clashes(const struct options *options, const struct output *output) {
    const char *path = option(options, output->id);
    static const enum option_id inputs[] = {OPTION_VECTORS, OPTION_INCLUDE, OPTION_LINK,
                                            OPTION_RESUME};
    bool clash = false;
    for (size_t k = 0; k < COUNT_OF(inputs) && strcmp(path, "-") != 0; k++) {
        for (size_t i = 0; i < options->values[inputs[k]].count; i++) {
            clash = clash || same_file(path, options->values[inputs[k]].at[i]);
        }
    }
    for (const struct output *other = outputs; other < output; other++) {
        clash = clash || same_file(path, option(options, other->id));
    }
    if (output->id == OPTION_JSON) {
        return clash;
    }
    for (size_t i = 0; i < options->arguments.count && strcmp(path, "-") != 0; i++) {
        clash = clash || same_file(path, options->arguments.at[i]);
    }
    return clash;
}

bool outputs_writable(const struct options *options, struct message *error) {
    for (const struct output *o = outputs; o < outputs + COUNT_OF(outputs); o++) {
        const char *path = option(options, o->id);
        if (path && clashes(options, o)) {
            return fail(error, "--%s would overwrite '%s', which this command also uses",
                        option_name(o->id), path);
        }
        if (path && !output_writable(path, error)) {
            return false;
        }
    }
    return true;
}

FILE *outputs_text_stream(const struct options *options) {
    for (const struct output *o = outputs; o < outputs + COUNT_OF(outputs); o++) {
        if (option(options, o->id) && strcmp(option(options, o->id), "-") == 0) {
            return stderr;
        }
    }
    return stdout;
}

bool outputs_write(const struct options *options, const json_t *records, struct message *error) {
    bool written = true;
    for (const struct output *o = outputs; o < outputs + COUNT_OF(outputs); o++) {
        const char *path = option(options, o->id);
        written = (!path || output_write(path, o->print, records, error)) && written;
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
