#include "reports/render/diff.h"

#include "reports/record/compare.h"
#include "reports/render/view.h"

#include <stdlib.h>

enum tendency { WORSE, BETTER, SAME, TENDENCIES };

static const struct {
    const char *label;
    enum tendency tendency;
    bool shows_sides;
} changes[CHANGE_COUNT] = {
    [NEWLY_FAILS] = {"NEWLY FAILS", WORSE, true},
    [FAILS_WORSE] = {"FAILS DIFFERENTLY", WORSE, true},
    [NEWLY_DEPENDS] = {"NEWLY DEPENDS ON THE HOST", WORSE, true},
    [UNCOVERED] = {"NO LONGER COVERED", WORSE, true},
    [FAILS_LESS] = {"fails differently, less", BETTER, true},
    [FIXED] = {"fixed", BETTER, true},
    [ADDED] = {"newly covered", BETTER, false},
    [STILL_FAILS] = {"fails as before", SAME, false},
    [UNCHANGED] = {NULL, SAME, false},
};

struct pair {
    const json_t *old;
    const json_t *new;
    struct comparison comparison;
};

static void print_side(FILE *file, const char *when, const json_t *entry, const json_t *other) {
    struct message line;
    text_set(&line, "  %s  %s", when, entry ? view_label(entry) : "not in the record");
    if (entry) {
        const struct message contract = json_joined(json_object_get(entry, "contract"), " ");
        const char *cause = view_headline(entry);
        text_add(&line, "  %s%s%s", view_verdict(entry, 0).text, *cause ? ": " : "", cause);
        if (other && !same_member(entry, other, "contract")) {
            text_add(&line, ", under %s",
                     contract.text[0] ? contract.text : "the default contract");
        }
        if (json_object_get(entry, "digest")) {
            text_add(&line, ", digest %s", get_text(entry, "digest"));
        }
    }
    text_print(file, line.text, false);
    fputc('\n', file);
}

static void print_pair(FILE *file, const struct pair *pair) {
    const enum change change = pair->comparison.change;
    if (!changes[change].label) {
        return;
    }
    fprintf(file, "%s  ", changes[change].label);
    text_print(file, get_text(pair->old ? pair->old : pair->new, "id"), false);
    fputc('\n', file);
    if (changes[change].shows_sides) {
        print_side(file, "was", pair->old, pair->new);
        print_side(file, "now", pair->new, pair->old);
    }
    if (pair->comparison.why && change != NEWLY_FAILS) {
        fprintf(file, "  why  %s", pair->comparison.why);
        if (pair->comparison.what) {
            fputc(' ', file);
            text_print(file, pair->comparison.what, false);
        }
        fputc('\n', file);
    }
}

/* A record's entries, under their ids. An id that comes again is numbered, so that neither hides
 * the other. Each is given the record's `threads`, and its `seed` if it has none. */
static json_t *entries_by_id(const json_t *record) {
    json_t *entries = json_object();
    json_t *times = json_object();
    const json_t *environment = json_object_get(record, "environment");
    FOR_EACH(entry, record_checks(record)) {
        const char *id = get_text(entry, "id");
        const uint64_t before = get_count(times, id);
        json_t *key = json_sprintf("%llu %s", (unsigned long long)before, id);
        json_t *copy = json_copy(entry);
        if (!json_object_get(copy, "seed")) {
            json_object_set(copy, "seed", json_object_get(environment, "seed"));
        }
        json_object_set(copy, "threads", json_object_get(environment, "threads"));
        json_object_set_new(entries, text_of(key), copy);
        json_object_set_new(times, id, json_count(before + 1));
        json_decref(key);
    }
    json_decref(times);
    return entries;
}

size_t diff_print(FILE *file, const json_t *old, const json_t *new) {
    json_t *olds = entries_by_id(old);
    json_t *news = entries_by_id(new);
    struct pair *pairs = allocate(json_object_size(olds) + json_object_size(news), sizeof *pairs);
    size_t count = 0;
    const char *key = NULL;
    json_t *entry = NULL;
    json_object_foreach(olds, key, entry) {
        const json_t *now = json_object_get(news, key);
        pairs[count++] = (struct pair){entry, now, compare_entries(entry, now)};
    }
    json_object_foreach(news, key, entry) {
        if (!json_object_get(olds, key)) {
            pairs[count++] = (struct pair){NULL, entry, compare_entries(NULL, entry)};
        }
    }
    size_t totals[TENDENCIES] = {0};
    for (enum change change = 0; change < CHANGE_COUNT; change++) {
        for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
            if (pair->comparison.change == change) {
                totals[changes[change].tendency]++;
                print_pair(file, pair);
            }
        }
    }
    fprintf(file, "%zu worse, %zu better, %zu unchanged\n", totals[WORSE], totals[BETTER],
            totals[SAME]);
    free(pairs);
    json_decref(olds);
    json_decref(news);
    return totals[WORSE];
}
