#include "reports/record/pairs.h"

#include "reports/record/record.h"

#include <stdlib.h>

/* Copies of a record's entries, each with the record's `threads` and `seed` if it has none. */
static json_t *entries_of(const json_t *record) {
    json_t *entries = json_array();
    const json_t *environment = json_object_get(record, "environment");
    json_t *shared = json_pack("{sO* sO*}", "seed", json_object_get(environment, "seed"), "threads",
                               json_object_get(environment, "threads"));
    FOR_EACH(entry, record_checks(record)) {
        json_t *copy = json_copy(entry);
        json_object_update_missing(copy, shared);
        json_array_append_new(entries, copy);
    }
    json_decref(shared);
    return entries;
}

/* The first `depth` of the things that tell checks apart. Free it. */
static char *key_of(const json_t *entry, size_t depth) {
    static const char *const members[] = {"id", "contract", "subject"};
    json_t *key = json_array();
    for (size_t i = 0; i < depth; i++) {
        json_array_append(key, json_object_get(entry, members[i]));
    }
    char *text = json_dumps(key, JSON_COMPACT);
    json_decref(key);
    return text;
}

/* Gives each pair that has no old entry the first that is free, and is like it to this depth. */
static void match(const struct pairs *pairs, const json_t *olds, bool *is_taken, size_t depth) {
    json_t *waiting =
        json_object(); /* For each key, the indexes of its free entries, last first. */
    for (size_t i = json_array_size(olds); i-- > 0;) {
        char *key = key_of(json_array_get(olds, i), depth);
        if (!json_object_get(waiting, key)) {
            json_object_set_new(waiting, key, json_array());
        }
        if (!is_taken[i]) {
            json_array_append_new(json_object_get(waiting, key), json_count(i));
        }
        free(key);
    }
    for (struct pair *pair = pairs->at; pair < pairs->at + pairs->count; pair++) {
        char *key = key_of(pair->new, depth);
        json_t *indexes = json_object_get(waiting, key);
        if (!pair->old && json_array_size(indexes)) {
            const size_t last = json_array_size(indexes) - 1;
            const size_t i = (size_t)json_integer_value(json_array_get(indexes, last));
            json_array_remove(indexes, last);
            pair->old = json_array_get(olds, i);
            is_taken[i] = true;
        }
        free(key);
    }
    json_decref(waiting);
}

struct pairs pairs_match(const json_t *old, const json_t *new) {
    json_t *olds = entries_of(old);
    json_t *news = entries_of(new);
    struct pairs pairs = {
        .at = allocate(json_array_size(olds) + json_array_size(news), sizeof(struct pair)),
        .copies = json_pack("[oo]", olds, news)};
    bool *is_taken = allocate(json_array_size(olds), sizeof *is_taken);
    FOR_EACH(entry, news) {
        pairs.at[pairs.count++].new = entry;
    }
    for (size_t depth = 3; depth > 0; depth--) {
        match(&pairs, olds, is_taken, depth);
    }
    FOR_EACH(entry, olds) {
        if (!is_taken[entry_at]) {
            pairs.at[pairs.count++].old = entry;
        }
    }
    for (struct pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++) {
        pair->comparison = compare_entries(pair->old, pair->new);
    }
    free(is_taken);
    return pairs;
}

void pairs_free(struct pairs *pairs) {
    free(pairs->at);
    json_decref(pairs->copies);
}

static void mark(const struct pair *pair, json_t *entry) {
    const struct comparison *c = &pair->comparison;
    const bool failed_before = pair->old && entry_status(pair->old) == STATUS_FAIL;
    struct message text = {{0}};
    json_object_del(entry, "known");
    json_object_del(entry, "baseline");
    /* A check that stopped early may hide anything, even if it is the baseline's own run. */
    const bool is_no_worse = c->change == STILL_FAILS || c->change == FAILS_LESS;
    if (is_no_worse && !compare_stops_early(entry)) {
        json_object_set_new(entry, "known", json_true());
        if (!json_object_get(entry, "note")) {
            set_text(entry, "note", get_text(pair->old, "note"));
        }
        text_set(&text, "%s",
                 c->change == FAILS_LESS
                     ? "it fails less than before, so the baseline can be updated"
                     : "");
    } else if (c->change == FIXED) {
        text_set(&text, "it is fixed, so the baseline can be updated");
    } else if (entry_status(entry) == STATUS_FAIL && !failed_before) {
        text_set(&text, "this failure is not in the baseline");
    } else if (entry_status(entry) == STATUS_FAIL) {
        text_set(&text, "it may be worse than in the baseline: %s", c->why ? c->why : STOPS_EARLY);
        if (c->what) {
            text_add(&text, " %s", c->what);
        }
    }
    set_text(entry, "baseline", text.text);
}

/* A baseline's errors were rounded as it was written, so a new record's must be too. */
static struct pairs match_as_stored(const json_t *baseline, const json_t *record) {
    char *text = json_dumps(record, JSON_COMPACT | RECORD_PRECISION);
    json_t *stored = json_loads(text, 0, NULL);
    const struct pairs pairs = pairs_match(baseline, stored);
    json_decref(stored);
    free(text);
    return pairs;
}

void pairs_mark_known(const json_t *baseline, json_t *record) {
    struct pairs pairs = match_as_stored(baseline, record);
    FOR_EACH(entry, record_checks(record)) {
        mark(&pairs.at[entry_at], entry);
    }
    pairs_free(&pairs);
}

/* A record with only the checks that have an entry's id. */
static json_t *namesakes(const json_t *record, const json_t *entry) {
    json_t *few =
        json_pack("{sO s[]}", "environment", json_object_get(record, "environment"), "checks");
    FOR_EACH(other, record_checks(record)) {
        if (same_member(other, entry, "id")) {
            json_array_append(record_checks(few), other);
        }
    }
    return few;
}

void pairs_mark_one(const json_t *baseline, const json_t *record, json_t *entry) {
    json_t *old = namesakes(baseline, entry);
    json_t *new = namesakes(record, entry);
    struct pairs pairs = match_as_stored(old, new);
    FOR_EACH(other, record_checks(new)) {
        if (other == entry) {
            mark(&pairs.at[other_at], entry);
        }
    }
    pairs_free(&pairs);
    json_decref(old);
    json_decref(new);
}
