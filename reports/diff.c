#include "reports/diff.h"

#include "reports/view.h"

#include <stdlib.h>

enum change {
    NEWLY_FAILS,
    FAILS_WORSE,
    UNCOVERED,
    FAILS_LESS,
    FIXED,
    ADDED,
    STILL_FAILS,
    UNCHANGED
};

enum { WORSE_CHANGES = FAILS_LESS };

static const char *const labels[UNCHANGED] = {
    "NEWLY FAILS", "FAILS DIFFERENTLY", "NO LONGER COVERED", "fails differently, less",
    "fixed",       "newly covered",     "fails as before"};

static bool answered(const json_t *entry) {
    return entry && (entry_status(entry) == STATUS_PASS || entry_status(entry) == STATUS_FAIL);
}

static uint64_t judged(const json_t *entry) {
    return get_count(entry, "inputs") - get_count(entry, "unjudged");
}

/* Whether one coverage is every pattern of ranges that hold each of the other's. */
static bool range_holds(const char *wide, const char *narrow) {
    bool all =
        !strncmp(wide, "range ", strlen("range ")) && strstr(narrow, " 0x") && !strchr(narrow, '/');
    for (const char *n = narrow; all && (n = strstr(n, " 0x")); n++) {
        char *ends[2];
        const unsigned long long low = strtoull(n, &ends[0], 16);
        all = false;
        for (const char *w = wide; *ends[0] == ':' && (w = strstr(w, " 0x")); w++) {
            all = all || (strtoull(w, &ends[1], 16) <= low && *ends[1] == ':' &&
                          strtoull(ends[1] + 1, NULL, 16) >= strtoull(ends[0] + 1, NULL, 16));
        }
    }
    return all;
}

/* A bound is the last of a contract's options, and no bound is the tightest. */
static bool asks_as_much(const json_t *old, const json_t *new) {
    struct message texts[] = {json_joined(json_object_get(old, "contract"), " "),
                              json_joined(json_object_get(new, "contract"), " ")};
    double bounds[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        char *bound = strstr(texts[i].text, "--max-ulp");
        if (bound) {
            bounds[i] = strtod(bound + strlen("--max-ulp"), NULL);
            *(bound > texts[i].text ? bound - 1 : bound) = '\0';
        }
    }
    return !strcmp(texts[0].text, texts[1].text) && bounds[1] <= bounds[0];
}

/* A stress run's counts, and those of a run that crashed, differ by chance. */
static bool covers_less(const json_t *old, const json_t *new) {
    if (json_object_get(old, "contention")) {
        return strstr(get_text(old, "coverage"), "every") &&
               !strstr(get_text(new, "coverage"), "every");
    }
    if (get_flag(new, "exhaustive") || text_is(old, "coverage", "stopped early")) {
        return false;
    }
    const char *was = get_text(old, "coverage");
    const char *now = get_text(new, "coverage");
    const bool holds = !strncmp(now, was, strlen(was)) || range_holds(now, was);
    return get_flag(old, "exhaustive") || !holds || judged(new) < judged(old);
}

static uint64_t finding_count(const json_t *entry, const char *kind) {
    FOR_EACH(finding, json_object_get(entry, "findings")) {
        if (text_is(finding, "kind", kind)) {
            return json_object_get(entry, "contention") ? 1 : get_count(finding, "count");
        }
    }
    return 0;
}

/* Whether `a` has more failures than `b` of some kind, in some class or in some cell. */
static bool more_somewhere(const json_t *a, const json_t *b) {
    bool more = false;
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        more =
            more || finding_count(a, finding_names[kind]) > finding_count(b, finding_names[kind]);
    }
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        more = more || get_count(json_object_get(a, "classes"), class_names[c]) >
                           get_count(json_object_get(b, "classes"), class_names[c]);
    }
    const json_t *cells = json_object_get(json_object_get(a, "grid"), "mismatches");
    FOR_EACH(cell, json_object_get(json_object_get(b, "grid"), "mismatches")) {
        more =
            more || json_integer_value(json_array_get(cells, cell_at)) > json_integer_value(cell);
    }
    return more;
}

static bool same_examples(const json_t *old, const json_t *new) {
    const json_t *others = json_object_get(new, "examples");
    bool same = json_array_size(others) == json_array_size(json_object_get(old, "examples"));
    FOR_EACH(example, json_object_get(old, "examples")) {
        const json_t *other = json_array_get(others, example_at);
        same = same && same_member(example, other, "input") && same_member(example, other, "got");
    }
    return same;
}

/* The input on which it crashed or hung, if that is known. */
static const json_t *last_input(const json_t *entry) {
    FOR_EACH(example, json_object_get(entry, "examples")) {
        if (text_is(example, "kind", "crash") || text_is(example, "kind", "hang")) {
            return json_object_get(example, "input");
        }
    }
    return NULL;
}

static enum change compare_failures(const json_t *old, const json_t *new) {
    const bool further = json_number_value(json_object_get(new, "max_ulp")) >
                             json_number_value(json_object_get(old, "max_ulp")) &&
                         json_is_number(json_object_get(old, "max_ulp"));
    if (more_somewhere(new, old) || further) {
        return FAILS_WORSE;
    }
    if (more_somewhere(old, new)) {
        return FAILS_LESS;
    }
    const bool same_digest = !json_object_get(old, "digest") || !json_object_get(new, "digest") ||
                             same_member(old, new, "digest");
    return json_object_get(old, "contention") || (same_digest && same_examples(old, new))
               ? STILL_FAILS
               : FAILS_WORSE;
}

static enum change compare(const json_t *old, const json_t *new) {
    const bool fails = new &&entry_status(new) == STATUS_FAIL;
    const bool failed = old && entry_status(old) == STATUS_FAIL;
    if (fails && !failed) {
        return NEWLY_FAILS;
    }
    if (!answered(old)) {
        const bool broke =
            new &&entry_status(new) != STATUS_SKIPPED && !same_member(old, new, "status");
        return answered(new) ? ADDED : broke ? UNCOVERED : UNCHANGED;
    }
    if (fails && text_is(new, "coverage", "stopped early") &&
        text_is(old, "coverage", "stopped early")) {
        return !more_somewhere(new, old) && (json_object_get(old, "contention") ||
                                             json_equal(last_input(old), last_input(new)) ||
                                             last_input(old) == last_input(new))
                   ? STILL_FAILS
                   : FAILS_WORSE;
    }
    if (!answered(new) || !asks_as_much(old, new) || covers_less(old, new)) {
        return UNCOVERED;
    }
    return fails ? compare_failures(old, new) : failed ? FIXED : UNCHANGED;
}

static void print_side(FILE *file, const char *when, const json_t *entry, const json_t *other) {
    fprintf(file, "  %s  %s", when, entry ? view_label(entry) : "not in the record");
    if (entry) {
        const struct message contract = json_joined(json_object_get(entry, "contract"), " ");
        const char *cause = get_text(json_object_get(entry, "diagnosis"), "summary");
        fprintf(file, "  %s%s%s", view_verdict(entry, 0).text, *cause ? ": " : "", cause);
        if (other && !same_member(entry, other, "contract")) {
            fprintf(file, ", under %s", contract.text[0] ? contract.text : "the default contract");
        }
        if (json_object_get(entry, "digest")) {
            fprintf(file, ", digest %s", get_text(entry, "digest"));
        }
    }
    fputc('\n', file);
}

size_t diff_print(FILE *file, const json_t *old, const json_t *new) {
    json_t *pairs = json_object();
    for (size_t side = 0; side < 2; side++) {
        FOR_EACH(entry, record_checks(side ? new : old)) {
            if (!json_object_get(pairs, get_text(entry, "id"))) {
                json_object_set_new(pairs, get_text(entry, "id"), json_object());
            }
            json_object_set(json_object_get(pairs, get_text(entry, "id")), side ? "new" : "old",
                            entry);
        }
    }
    size_t counts[UNCHANGED + 1] = {0};
    size_t worse = 0;
    for (enum change change = 0; change <= UNCHANGED; change++) {
        const char *id = NULL;
        json_t *pair = NULL;
        json_object_foreach(pairs, id, pair) {
            const json_t *was = json_object_get(pair, "old");
            const json_t *now = json_object_get(pair, "new");
            const bool listed = compare(was, now) == change;
            counts[change] += listed;
            if (listed && change != UNCHANGED) {
                fprintf(file, "%s  %s\n", labels[change], id);
            }
            if (listed && change < ADDED) {
                print_side(file, "was", was, now);
                print_side(file, "now", now, was);
            }
        }
        worse += (int)change < WORSE_CHANGES ? counts[change] : 0;
    }
    fprintf(file, "%zu worse, %zu better, %zu unchanged\n", worse,
            counts[FAILS_LESS] + counts[FIXED] + counts[ADDED],
            counts[STILL_FAILS] + counts[UNCHANGED]);
    json_decref(pairs);
    return worse;
}
