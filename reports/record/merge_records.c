#include "reports/record/merge.h"

#include <stdlib.h>

struct source {
    json_t *record;
    json_t *name;
    const json_t *first; /* Its first entry. */
};

/* An order that does not depend on that of the arguments. */
static int compare_sources(const void *a, const void *b) {
    const json_t *x = ((const struct source *)a)->first;
    const json_t *y = ((const struct source *)b)->first;
    const int order = strcmp(get_text(x, "id"), get_text(y, "id"));
    return order ? order
                 : strverscmp(get_text(json_object_get(x, "part"), "name"),
                              get_text(json_object_get(y, "part"), "name"));
}

/* Keeps the earliest time, and each different CPU, compiler and so on. */
static void add_environment(json_t *into, json_t *from) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(from, key, value) {
        const json_t *had = json_object_get(into, key);
        const bool is_time = strcmp(key, "time") == 0;
        if (!had || json_is_null(had) || (is_time && strcmp(text_of(value), text_of(had)) < 0)) {
            json_object_set(into, key, value);
        } else if (!is_time && !strstr(text_of(had), text_of(value))) {
            json_object_set_new(into, key, json_sprintf("%s; %s", text_of(had), text_of(value)));
        }
    }
}

/* Gives each id [entries, sources]. One that comes again in a record is another check. */
static void add_entries(json_t *groups, const struct source *source) {
    const json_t *environment = json_object_get(source->record, "environment");
    json_t *times = json_object();
    FOR_EACH(entry, record_checks(source->record)) {
        const uint64_t before = get_count(times, get_text(entry, "id"));
        json_object_set_new(times, get_text(entry, "id"), json_count(before + 1));
        json_t *key = json_sprintf("%llu %s", (unsigned long long)before, get_text(entry, "id"));
        const char *id = text_of(key);
        if (!json_object_get(groups, id)) {
            json_object_set_new(groups, id, json_pack("[[][]]"));
        }
        json_t *copy = json_copy(entry);
        if (!json_object_get(copy, "threads")) {
            json_object_set(copy, "threads", json_object_get(environment, "threads"));
        }
        json_array_append_new(json_array_get(json_object_get(groups, id), 0), copy);
        json_array_append(json_array_get(json_object_get(groups, id), 1), source->name);
        json_decref(key);
    }
    json_decref(times);
}

/* An entry has the fewest threads that any of its parts had, if that is not the record's number. */
static void set_threads(json_t *merged, const json_t *entries, const json_t *environment) {
    uint64_t fewest = UINT64_MAX;
    FOR_EACH(entry, entries) {
        fewest = MIN_OF(fewest, get_count(entry, "threads"));
    }
    json_object_del(merged, "threads");
    if (fewest && fewest != get_count(environment, "threads")) {
        json_object_set_new(merged, "threads", json_count(fewest));
    }
}

static bool is_whole(const json_t *merged, const json_t *entries, const json_t *sources,
                     struct message *error) {
    struct message names = {{0}};
    FOR_EACH(entry, entries) {
        const char *name = get_text(json_object_get(entry, "part"), "name");
        if (*name && entry_status(entry) == STATUS_INCOMPLETE &&
            entry_coverage(entry).inputs != INPUTS_DRAWN) {
            return fail(error, "%s: %s (%s) did not finish, which leaves a gap",
                        get_text(entry, "id"), name, text_of(json_array_get(sources, entry_at)));
        }
        text_add(&names, "%s%s", entry_at ? ", " : "", name);
    }
    const json_t *part = json_object_get(merged, "part");
    const uint64_t end = get_count(part, "first") + get_count(part, "count");
    const bool at_start = get_count(part, "first") > 0;
    if (!part) {
        return true;
    }
    return fail(error,
                "%s: there is a gap: a shard is missing for inputs %s to %s. There is only %s",
                get_text(merged, "id"), text_count(at_start ? 0 : end).text,
                text_count(get_count(part, at_start ? "first" : "total") - 1).text, names.text);
}

json_t *merge_records(const json_t *records, const json_t *sources, merge_diagnosis *diagnose,
                      struct message *error) {
    const size_t count = json_array_size(records);
    struct source *sorted = allocate(count, sizeof *sorted);
    FOR_EACH(record, records) {
        sorted[record_at] = (struct source){record, json_array_get(sources, record_at),
                                            json_array_get(record_checks(record), 0)};
    }
    qsort(sorted, count, sizeof *sorted, compare_sources);
    json_t *whole = json_pack("{si s{} s[]}", "version", RECORD_VERSION, "environment", "checks");
    json_t *groups = json_object();
    for (const struct source *s = sorted; s < sorted + count; s++) {
        add_environment(json_object_get(whole, "environment"),
                        json_object_get(s->record, "environment"));
        set_text(whole, "title", get_text(s->record, "title"));
        add_entries(groups, s);
    }
    const char *id = NULL;
    json_t *group = NULL;
    json_object_foreach(groups, id, group) {
        const json_t *entries = json_array_get(group, 0);
        json_t *merged = merge_entries(entries, json_array_get(group, 1), "", diagnose, error);
        json_array_append_new(record_checks(whole), merged);
        if (!merged || !is_whole(merged, entries, json_array_get(group, 1), error)) {
            json_decref(whole);
            whole = NULL;
            break;
        }
        set_threads(merged, entries, json_object_get(whole, "environment"));
    }
    json_decref(groups);
    free(sorted);
    return whole;
}
