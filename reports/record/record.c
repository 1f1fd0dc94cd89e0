#include "reports/record/record.h"

#include "base/process.h"
#include "build_info.h"
#include "reports/record/upgrade.h"

#include <errno.h>
#include <mpfr.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>

static struct word cpu_name(void) {
    struct utsname system;
    uname(&system);
    struct word name = text_word("%s", system.machine);
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (file) {
        struct message line;
        while (fgets(line.text, sizeof line.text, file) &&
               sscanf(line.text, "model name : %95[^\n]", name.text) != 1) {
        }
        fclose(file);
    }
    return name;
}

json_t *record_new(uint64_t seed, int threads) {
    struct word when;
    struct tm utc;
    strftime(when.text, sizeof when.text, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    return json_pack("{si s{ss so sn ss ss ss ss so si ss} s[]}", "version", RECORD_VERSION,
                     "environment", "everyfloat", BUILD_VERSION, "cpu", json_text(cpu_name().text),
                     "gpu", "compiler", BUILD_COMPILER, "flags", BUILD_FLAGS, "mpfr",
                     mpfr_get_version(), "commit", BUILD_COMMIT, "seed", json_count(seed),
                     "threads", threads, "time", when.text, "checks");
}

void record_note_commit(json_t *record) {
    struct strings argv = {0};
    struct message unused;
    strings_cut(&argv, "git rev-parse --short=12 HEAD", " ");
    struct printed said = process_run(&argv, (const char *const[]){"LD_PRELOAD=", NULL}, &unused);
    if (said.status == 0) {
        set_text(json_object_get(record, "environment"), "subject_commit",
                 text_word("%.*s", (int)strcspn(said.output, "\n"), said.output).text);
    }
    printed_free(&said);
    strings_free(&argv);
}

void record_add(json_t *record, json_t *entry) {
    set_text(json_object_get(record, "environment"), "gpu", get_text(entry, "device"));
    json_array_append_new(record_checks(record), entry);
}

struct source {
    FILE *file;
    size_t bytes;
    int problem;
};

static size_t read_some(void *buffer, size_t room, void *context) {
    struct source *source = context;
    const size_t n = source->bytes > LARGEST_RECORD ? 0 : fread(buffer, 1, room, source->file);
    source->problem = ferror(source->file) ? errno : 0;
    /* Windows editors put a byte-order mark first. */
    if (source->bytes == 0 && n >= 3 && memcmp(buffer, "\xEF\xBB\xBF", 3) == 0) {
        memset(buffer, ' ', 3);
    }
    source->bytes += n;
    return n;
}

static json_t *load(FILE *file, struct message *error) {
    struct stat status;
    const bool large = fstat(fileno(file), &status) == 0 && status.st_size > LARGEST_RECORD;
    struct source source = {file, large ? SIZE_MAX : 0, 0};
    json_error_t problem;
    json_t *json = json_load_callback(read_some, &source, JSON_REJECT_DUPLICATES, &problem);
    if (source.bytes > LARGEST_RECORD) {
        text_set(error, "is too large: a record may have %d MiB", LARGEST_RECORD >> 20);
    } else if (source.problem) {
        text_set(error, "cannot be read: %s", strerror(source.problem));
    } else if (json) {
        return json;
    } else if (source.bytes == 0) {
        text_set(error, "is empty");
    } else if (json_error_code(&problem) == json_error_premature_end_of_input ||
               (problem.position > 1 && (size_t)problem.position == source.bytes && feof(file))) {
        text_set(error, "is truncated: its JSON stops at line %d", problem.line);
    } else {
        text_set(error, "is not a record, which is JSON in UTF-8: at line %d, %s", problem.line,
                 problem.text);
    }
    json_decref(json);
    return NULL;
}

static bool validate(const json_t *record, struct message *error) {
    const json_int_t version = json_integer_value(json_object_get(record, "version"));
    if (version > RECORD_VERSION) {
        return fail(error,
                    "has record version %" JSON_INTEGER_FORMAT
                    ", which is newer than this program's %d; upgrade everyfloat",
                    version, RECORD_VERSION);
    }
    if (version < 1 || !json_is_object(json_object_get(record, "environment")) ||
        !json_is_array(record_checks(record))) {
        return fail(error, "is JSON, but not an everyfloat record, which has a version, an "
                           "environment and checks");
    }
    FOR_EACH(entry, record_checks(record)) {
        if (!entry_validate(entry, error)) {
            return fail(error, "is damaged at check %zu (%.80s): %s", entry_at + 1,
                        get_text(entry, "id"), error->text);
        }
    }
    if (!json_array_size(record_checks(record))) {
        return fail(error, "has no checks");
    }
    return true;
}

json_t *record_read(const char *path, struct message *error) {
    FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
    if (!file) {
        text_set(error, "cannot read '%s': %s", path, strerror(errno));
        return NULL;
    }
    json_t *record = load(file, error);
    if (file != stdin) {
        fclose(file);
    }
    if (record && validate(record, error)) {
        FOR_EACH(entry, record_checks(record)) {
            upgrade_entry(entry);
        }
        return record;
    }
    text_set(error, "'%s' %s", path, error->text);
    json_decref(record);
    return NULL;
}

void record_print(FILE *file, const void *record) {
    json_dumpf(record, file, JSON_INDENT(1) | RECORD_PRECISION);
    fputc('\n', file);
}

size_t records_count(const json_t *records, enum status status) {
    size_t n = 0;
    FOR_EACH(record, records) {
        FOR_EACH(entry, record_checks(record)) {
            n += entry_status(entry) == status && !entry_is_known(entry);
        }
    }
    return n;
}

size_t records_known(const json_t *records) {
    size_t n = 0;
    FOR_EACH(record, records) {
        FOR_EACH(entry, record_checks(record)) {
            n += entry_is_known(entry);
        }
    }
    return n;
}

enum status records_status(const json_t *records) {
    const bool answered = (records_count(records, STATUS_PASS) || records_known(records)) &&
                          !records_count(records, STATUS_ERROR) &&
                          !records_count(records, STATUS_INCOMPLETE);
    if (records_count(records, STATUS_FAIL)) {
        return STATUS_FAIL;
    }
    return answered ? STATUS_PASS : STATUS_ERROR;
}
