#include "reports/record/compare.h"

#include <stdlib.h>

static bool has_status(const json_t *entry, enum status status) {
    return entry && entry_status(entry) == status;
}

static bool is_answered(const json_t *entry) {
    return has_status(entry, STATUS_PASS) || has_status(entry, STATUS_FAIL);
}

static bool is_stress_run(const json_t *entry) {
    return json_object_get(entry, "contention") != NULL;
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

/* The coverage that the old run had or, if it stopped early, was to have. */
static const char *old_coverage(const json_t *old) {
    const bool knows_plan = entry_stopped(old) && json_object_get(old, "planned");
    return get_text(old, knows_plan ? "planned" : "coverage");
}

static const char *inputs_lost(const json_t *old, const json_t *new) {
    const char *was = old_coverage(old);
    const char *now = get_text(new, "coverage");
    if (get_count(new, "unjudged") > get_count(old, "unjudged") && judged(new) < judged(old)) {
        return "fewer inputs were judged";
    }
    if (get_flag(new, "exhaustive") && judged(new) >= judged(old)) {
        return NULL;
    }
    const bool gained_flags = !strcmp(was, "vectors") && !strcmp(now, "vectors, with flags");
    if (get_flag(old, "exhaustive") || judged(new) < judged(old) ||
        !(strcmp(was, now) == 0 || gained_flags || range_holds(now, was))) {
        return "it may have missed inputs that it ran before";
    }
    if (strstr(now, "boundaries") && !same_member(old, new, "seed")) {
        return "another --seed picks other inputs";
    }
    if (strstr(now, "shard") && get_count(old, "inputs") != get_count(new, "inputs")) {
        return "the shard has other inputs";
    }
    /* The first records kept no digest of a file's cases, so there the count and the name must do.
     */
    const bool same_cases = json_object_get(old, "cases") ? same_member(old, new, "cases")
                                                          : same_member(old, new, "inputs") &&
                                                                same_member(old, new, "subject");
    if (strstr(now, "vectors") && !same_cases) {
        return "the file has other cases";
    }
    return NULL;
}

static int effort_of(const json_t *entry) {
    return text_is(entry, "effort", "full") - text_is(entry, "effort", "quick");
}

/* A stress run's counts differ by chance, so its settings are compared. */
static const char *stress_lost(const json_t *old, const json_t *new) {
    const bool had_pairs = strstr(get_text(old, "coverage"), "every") != NULL;
    const bool is_lighter = json_object_get(old, "effort") && effort_of(new) < effort_of(old);
    if (is_lighter || (had_pairs && !strstr(get_text(new, "coverage"), "every"))) {
        return "the stress is lighter";
    }
    if (!same_member(old, new, "seed")) {
        return "another --seed picks other addends";
    }
    if (json_object_get(old, "memory") && !same_member(old, new, "memory") &&
        !text_is(new, "memory", "both")) {
        return "it ran in another memory space";
    }
    const bool had_chain = get_count(json_object_get(old, "contention"), "links") > 0;
    if (had_chain && !get_count(json_object_get(new, "contention"), "links")) {
        return "the chain judge did not run";
    }
    return NULL;
}

static const char *host_of(const json_t *entry) {
    return json_object_get(entry, "host_env") ? get_text(entry, "host_env") : "rounding to nearest";
}

static const json_t *finding_of(const json_t *entry, const char *kind) {
    FOR_EACH(finding, json_object_get(entry, "findings")) {
        if (text_is(finding, "kind", kind)) {
            return finding;
        }
    }
    return NULL;
}

/* A fault may show only in a long call, by chance, or between threads. */
static const char *conditions_lost(const json_t *old, const json_t *new) {
    const bool had_findings = json_array_size(json_object_get(old, "findings")) > 0;
    if (had_findings && !same_member(old, new, "seed")) {
        return "another --seed may have missed what it found before";
    }
    if (had_findings && json_object_get(old, "effort") && effort_of(new) < effort_of(old)) {
        return "a lighter check may have missed what it found before";
    }
    if (finding_of(old, "shape") && !get_count(new, "longest_call")) {
        return "it had no shape pass";
    }
    bool shows_alone = true;
    FOR_EACH(example, json_object_get(old, "examples")) {
        shows_alone = shows_alone && !json_is_false(json_object_get(example, "alone"));
    }
    const bool may_race = entry_stopped(old) || (!shows_alone && !finding_of(old, "shape"));
    if (may_race && get_count(new, "threads") == 1 && get_count(old, "threads") > 1) {
        return "one thread would not show a race";
    }
    return NULL;
}

/* Why the new run may not have tried all that the old one did, or NULL. */
static const char *coverage_lost(const json_t *old, const json_t *new) {
    if (!is_answered(new)) {
        return "it has no answer now";
    }
    if (!asks_as_much(old, new)) {
        return "its contract has changed";
    }
    if (strcmp(host_of(old), host_of(new)) != 0) {
        return "it ran in another floating-point environment";
    }
    if (json_object_get(old, "device") && !json_object_get(new, "device")) {
        return "it no longer runs on a GPU";
    }
    if (is_stress_run(old)) {
        return stress_lost(old, new);
    }
    if (get_count(new, "longest_call") &&
        get_count(new, "longest_call") < get_count(old, "longest_call")) {
        return "its longest call is shorter";
    }
    const char *lost = has_status(old, STATUS_FAIL) ? conditions_lost(old, new) : NULL;
    return lost ? lost : inputs_lost(old, new);
}

static bool newly_depends_on_host(const json_t *old, const json_t *new) {
    for (enum host_env env = HOST_FTZ; env < HOST_COUNT; env++) {
        const json_t *was = json_object_get(json_object_get(old, "hosts"), host_env_names[env]);
        const json_t *now = json_object_get(json_object_get(new, "hosts"), host_env_names[env]);
        const bool same_sample =
            was && same_member(was, now, "inputs") && same_member(old, new, "seed");
        if ((entry_depends_on_host(new, env) && !entry_depends_on_host(old, env)) ||
            (same_sample && get_count(now, "mismatches") && !json_equal(was, now))) {
            return true;
        }
    }
    return false;
}

static uint64_t class_count(const json_t *entry, const char *name) {
    return get_count(json_object_get(entry, "classes"), name);
}

/* Whether any figure that measures the failure has grown. */
static bool has_grown(const json_t *old, const json_t *new) {
    const json_t *errors[] = {json_object_get(old, "max_ulp"), json_object_get(new, "max_ulp")};
    bool grown = get_count(new, "mismatches") > get_count(old, "mismatches");
    if (json_is_number(errors[0])) {
        grown |= !json_is_number(errors[1]) ||
                 json_number_value(errors[1]) > json_number_value(errors[0]);
    }
    grown |= get_count(json_object_get(new, "accuracy"), "special") >
             get_count(json_object_get(old, "accuracy"), "special");
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        grown |= class_count(new, class_names[c]) > class_count(old, class_names[c]);
    }
    const json_t *cells = json_object_get(json_object_get(old, "grid"), "mismatches");
    FOR_EACH(cell, json_object_get(json_object_get(new, "grid"), "mismatches")) {
        grown |= json_integer_value(cell) > json_integer_value(json_array_get(cells, cell_at));
    }
    return grown;
}

static bool lists_result(const json_t *entry, const json_t *example) {
    FOR_EACH(listed, json_object_get(entry, "examples")) {
        if (same_member(listed, example, "input") && same_member(listed, example, "got")) {
            return true;
        }
    }
    return false;
}

/* Counts cannot show that no wrong result is new. A digest can, and so can a full list of them. */
static bool class_is_no_worse(const json_t *old, const json_t *new, const char *name) {
    const json_t *digests[] = {json_object_get(old, "class_digests"),
                               json_object_get(new, "class_digests")};
    if (class_count(old, name) == class_count(new, name) && json_object_get(digests[0], name) &&
        same_member(digests[0], digests[1], name)) {
        return true;
    }
    uint64_t known = 0;
    FOR_EACH(example, json_object_get(new, "examples")) {
        known += text_is(example, "kind", "value") && text_is(example, "class", name) &&
                 lists_result(old, example);
    }
    return known == class_count(new, name);
}

static bool same_values(const json_t *old, const json_t *new) {
    FOR_EACH(example, json_object_get(new, "examples")) {
        if (text_is(example, "kind", "value") && !lists_result(old, example)) {
            return false;
        }
    }
    return same_member(old, new, "digest") && same_member(old, new, "classes");
}

/* A stress run's findings vary by chance, so only their kinds are compared. */
static bool findings_are_no_worse(const json_t *old, const json_t *new) {
    FOR_EACH(now, json_object_get(new, "findings")) {
        const json_t *was = finding_of(old, get_text(now, "kind"));
        if (!was) {
            return false;
        }
        if (!is_stress_run(old) &&
            !(same_member(was, now, "count") && same_member(was, now, "text") &&
              (!json_object_get(was, "digest") || same_member(was, now, "digest")))) {
            return false;
        }
    }
    return true;
}

/* Why the new failure may hold something that the old one did not, or NULL. */
static const char *failure_worsened(const json_t *old, const json_t *new) {
    if (!findings_are_no_worse(old, new)) {
        return "it has a finding that is new, or has changed";
    }
    if (is_stress_run(old)) {
        return NULL;
    }
    if (has_grown(old, new)) {
        return "it has more wrong results somewhere, or a larger error";
    }
    const json_t *shuffled[] = {json_object_get(old, "shuffled"), json_object_get(new, "shuffled")};
    const bool same_sample = shuffled[0] && same_member(old, new, "seed") &&
                             same_member(old, new, "planned") &&
                             same_member(shuffled[0], shuffled[1], "inputs");
    if (same_values(old, new)) {
        const bool same_shuffled = same_member(shuffled[0], shuffled[1], "digest");
        return same_sample && !same_shuffled ? "its results for shuffled inputs have changed"
                                             : NULL;
    }
    bool no_worse = !same_member(old, new, "classes") && !finding_of(new, "flags");
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        no_worse = no_worse && class_is_no_worse(old, new, class_names[c]);
    }
    if (same_sample &&
        get_count(shuffled[1], "mismatches") > get_count(shuffled[0], "mismatches")) {
        no_worse = false;
    }
    return no_worse ? NULL : "its wrong results have changed, and some may be new";
}

static struct comparison compare_answers(const json_t *old, const json_t *new) {
    const bool failed = has_status(old, STATUS_FAIL);
    const bool fails = has_status(new, STATUS_FAIL);
    if (fails && entry_stopped(new)) {
        return (struct comparison){FAILS_WORSE, "it stops early, which may hide anything"};
    }
    const char *lost = coverage_lost(old, new);
    if (lost) {
        return (struct comparison){UNCOVERED, lost};
    }
    if (!failed && newly_depends_on_host(old, new)) {
        return (struct comparison){NEWLY_DEPENDS,
                                   "other results change with FTZ or the rounding mode"};
    }
    if (!fails) {
        return (struct comparison){.change = failed ? FIXED : UNCHANGED};
    }
    const char *worsened = failure_worsened(old, new);
    if (worsened) {
        return (struct comparison){FAILS_WORSE, worsened};
    }
    const bool fewer_kinds = json_array_size(json_object_get(new, "findings")) <
                             json_array_size(json_object_get(old, "findings"));
    const bool fewer_values = !same_member(old, new, "classes");
    return (struct comparison){.change = fewer_kinds || fewer_values ? FAILS_LESS : STILL_FAILS};
}

struct comparison compare_entries(const json_t *old, const json_t *new) {
    const bool fails = has_status(new, STATUS_FAIL);
    if (fails &&
        json_equal(old, new)) { /* To the nanosecond, if it stopped: one and the same run. */
        return (struct comparison){.change = STILL_FAILS};
    }
    if (fails && !has_status(old, STATUS_FAIL)) {
        return (struct comparison){NEWLY_FAILS, "it did not fail before"};
    }
    if (is_answered(old)) {
        return compare_answers(old, new);
    }
    if (is_answered(new)) {
        return (struct comparison){.change = ADDED};
    }
    if (new && !has_status(new, STATUS_SKIPPED)) {
        return (struct comparison){UNCOVERED, "it has no answer"};
    }
    return (struct comparison){.change = UNCHANGED};
}
