#include "reports/record/upgrade.h"

#include "reports/record/entry.h"

static bool says(const json_t *object, const char *key, const char *words) {
    return strstr(get_text(object, key), words) != NULL;
}

/* From "range 0x00:0x7F, 0x80:0xFF" and the like. With no ranges, it is all of the format. */
static struct x_range x_range_in(const char *words, const struct format *f) {
    struct x_range x_range = {0};
    for (const char *at = strstr(words, "0x"); at && x_range.count < COUNT_OF(x_range.at);) {
        const size_t length = strcspn(at, ", ");
        struct x_range one;
        struct message unused;
        if (x_range_parse(f, text_word("%.*s", (int)length, at).text, &one, &unused)) {
            x_range.at[x_range.count++] = one.at[0];
        }
        at = strstr(at + length, "0x");
    }
    return x_range.count ? x_range : x_range_whole(f);
}

static enum input_set input_set_in(const char *words) {
    if (strstr(words, "vectors")) {
        return INPUTS_LISTED;
    }
    if (strstr(words, "boundaries")) {
        return INPUTS_BOUNDARIES;
    }
    return strstr(words, "exhaustive") || strstr(words, "range") ? INPUTS_ALL : INPUTS_UNKNOWN;
}

static void add_scope(json_t *entry) {
    const json_t *part = json_object_get(entry, "part");
    const json_t *contention = json_object_get(entry, "contention");
    const struct operation op = entry_operation(entry);
    const bool is_drawn = operation_has(&op, ROLE_CELL);
    const char *words = get_text(part ? part : entry, "coverage");
    struct coverage coverage = {is_drawn ? INPUTS_DRAWN : input_set_in(words),
                                .x_range = x_range_in(words, op.source)};
    if (*get_text(entry, "coverage")) {
        coverage.reach = says(entry, "coverage", "stopped early") ? REACH_SOME : REACH_ALL;
    }
    if (says(entry, "coverage", "with flags")) {
        coverage_add_extra(&coverage, "flags");
    }
    if (says(entry, "coverage", "every pair")) {
        coverage_add_extra(&coverage, "every pair");
    }
    if (get_count(contention, "links")) {
        coverage_add_extra(&coverage, "the chain judge");
    }
    json_object_set_new(entry, "scope", entry_scope(&coverage, op.source));
    if (contention) {
        set_text(entry, "unit", "adds");
        set_text(
            entry, "evidence",
            text_word("%s contended", text_count(get_count(contention, "contended")).text).text);
    }
}

static void add_ending(json_t *entry) {
    FOR_EACH(finding, json_object_get(entry, "findings")) {
        if (text_is(finding, "kind", finding_names[FINDING_CRASH])) {
            set_text(entry, "ending", ending_names[ENDED_CRASH]);
        } else if (text_is(finding, "kind", finding_names[FINDING_HANG])) {
            set_text(entry, "ending", ending_names[ENDED_HANG]);
        }
    }
    if (says(entry, "reason", "interrupted")) {
        set_text(entry, "ending", ending_names[ENDED_INTERRUPT]);
    }
}

static void add_observed(json_t *entry) {
    static const char *const signs[OBSERVED_COUNT] = {
        [OBSERVED_NO_FIT] = "no single cause",
        [OBSERVED_INTEGER] = "for an integer",
        [OBSERVED_UNRELATED] = "does not track",
    };
    /* All of them start as OBSERVED_NO_FIT does, so a later match replaces that one. */
    for (size_t i = 0; i < OBSERVED_COUNT; i++) {
        if (signs[i] && says(entry, "observation", signs[i])) {
            set_text(entry, "observed", observed_names[i]);
        }
    }
}

static void add_dependence(json_t *entry) {
    FOR_EACH(note, json_object_get(entry, "notes")) {
        for (enum host_env env = HOST_FTZ; env < HOST_COUNT; env++) {
            if (strstr(text_of(note), text_word("with --host-env %s,", host_env_names[env]).text)) {
                entry_add_dependence(entry, env);
            }
        }
    }
}

void upgrade_entry(json_t *entry) {
    if (json_object_get(entry, "scope")) {
        return;
    }
    json_t *part = json_object_get(entry, "part");
    struct contract contract;
    struct message unused;
    add_scope(entry);
    add_ending(entry);
    add_observed(entry);
    add_dependence(entry);
    if (entry_contract(entry, &contract, &unused)) {
        entry_set_bounds(entry, &contract);
    }
    if (part) {
        const bool is_first = says(part, "name", "shard 1/");
        const bool is_first_rank = !says(part, "name", "rank") || says(part, "name", "rank 0");
        json_object_set_new(part, "leads", json_boolean(is_first && is_first_rank));
    }
}
