#include "reports/render/renderers.h"

#include "reports/render/escape.h"
#include "reports/render/terminal.h"

#include <stdlib.h>

/* GitLab reads files of under 30 MB, and Jenkins keeps 100,000 characters of a failure. */
enum { ALL_DETAILS = 16000000, ONE_DETAIL = 16000 };

struct junit {
    FILE *file;
    json_t *seen; /* How often each id has been printed. Readers drop a name that repeats. */
    size_t room;  /* Bytes of ALL_DETAILS that are left. */
};

static void attribute(FILE *file, const char *name, const char *value) {
    fprintf(file, " %s=\"", name);
    print_escaped(file, value);
    fputc('"', file);
}

static void print_counts(FILE *file, const json_t *records) {
    size_t counts[STATUS_COUNT];
    size_t all = records_known(records);
    for (enum status status = 0; status < STATUS_COUNT; status++) {
        counts[status] = records_count(records, status);
        all += counts[status];
    }
    fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"", all,
            counts[STATUS_FAIL], counts[STATUS_ERROR] + counts[STATUS_INCOMPLETE],
            counts[STATUS_SKIPPED]);
}

static void print_case(struct junit *j, const json_t *entry) {
    static const char *const elements[STATUS_COUNT] = {
        [STATUS_INCOMPLETE] = "error", [STATUS_PASS] = "system-out", [STATUS_FAIL] = "failure",
        [STATUS_ERROR] = "error",      [STATUS_SKIPPED] = "skipped",
    };
    const char *id = get_text(entry, "id");
    const uint64_t times = get_count(j->seen, id) + 1;
    json_object_set_new(j->seen, id, json_count(times));
    fputs("  <testcase", j->file);
    attribute(j->file, "classname", get_text(entry, "operation"));
    fputs(" name=\"", j->file);
    print_escaped(j->file, id);
    if (times > 1) {
        fprintf(j->file, " (%llu)", (unsigned long long)times);
    }
    fputc('"', j->file);
    const enum status status = entry_is_known(entry) ? STATUS_PASS : entry_status(entry);
    const char *element = elements[status];
    fprintf(j->file, " time=\"%.3f\">\n   <%s",
            json_number_value(json_object_get(entry, "seconds")), element);
    if (status != STATUS_PASS) {
        struct message summary = view_verdict(entry, 0);
        const char *cause = view_headline(entry);
        if (*cause) {
            text_add(&summary, ": %s", cause);
        }
        attribute(j->file, "message", summary.text);
    }
    fputc('>', j->file);
    char *details = text_cut(terminal_text(entry), MIN_OF(ONE_DETAIL, j->room));
    const size_t bytes = print_escaped(j->file, details);
    j->room -= MIN_OF(j->room, bytes);
    free(details);
    fprintf(j->file, "</%s>\n  </testcase>\n", element);
}

static void print_suite(struct junit *j, json_t *record) {
    json_t *alone = json_pack("[O]", record);
    json_t *environment = json_object_get(record, "environment");
    double seconds = 0;
    FOR_EACH(entry, record_checks(record)) {
        seconds += json_number_value(json_object_get(entry, "seconds"));
    }
    fputs(" <testsuite", j->file);
    attribute(j->file, "name", *view_title(alone) ? view_title(alone) : "everyfloat");
    print_counts(j->file, alone);
    fprintf(j->file, " time=\"%.3f\">\n  <properties>\n", seconds);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(environment, key, value) {
        if (json_is_string(value)) {
            fputs("   <property", j->file);
            attribute(j->file, "name", key);
            attribute(j->file, "value", text_of(value));
            fputs("/>\n", j->file);
        }
    }
    fputs("  </properties>\n", j->file);
    FOR_EACH(entry, record_checks(record)) {
        print_case(j, entry);
    }
    fputs(" </testsuite>\n", j->file);
    json_decref(alone);
}

void junit_print(FILE *file, const void *records) {
    struct junit j = {file, json_object(), ALL_DETAILS};
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"everyfloat\"", file);
    print_counts(file, records);
    fputs(">\n", file);
    FOR_EACH(record, records) {
        print_suite(&j, record);
    }
    fputs("</testsuites>\n", file);
    json_decref(j.seen);
}
