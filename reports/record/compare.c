#include "reports/record/compare.h"

#include "reports/record/blocks.h"
#include "reports/record/faults.h"

static bool has_status(const json_t *entry, enum status status) {
    return entry && entry_status(entry) == status;
}

static bool is_answered(const json_t *entry) {
    return has_status(entry, STATUS_PASS) || has_status(entry, STATUS_FAIL);
}

static bool is_drawn(const json_t *entry) {
    return entry_coverage(entry).inputs == INPUTS_DRAWN;
}

static bool ended_early(const json_t *entry) {
    return ending_is_early(entry_ending(entry));
}

bool compare_stops_early(const json_t *entry) {
    const bool skipped_races = is_drawn(entry) && entry_coverage(entry).reach != REACH_ALL;
    return ended_early(entry) || skipped_races;
}

static uint64_t judged(const json_t *entry) {
    return get_count(entry, "inputs") - get_count(entry, "unjudged");
}

/* The same contract, or one with a tighter bound. No bound is the tightest. */
static bool asks_as_much(const json_t *old, const json_t *new) {
    struct contract was;
    struct contract now;
    struct message unused;
    if (!entry_contract(old, &was, &unused) || !entry_contract(new, &now, &unused)) {
        return same_member(old, new, "contract");
    }
    bool is_as_tight = contract_has_bound(&was, BOUND_ABS) || !contract_has_bound(&now, BOUND_ABS);
    for (enum bound_kind kind = 0; kind < BOUND_KINDS; kind++) {
        is_as_tight = is_as_tight && now.bounds[kind] <= was.bounds[kind];
    }
    if (now.bounded && !was.bounded && json_object_get(old, "against")) {
        return false; /* Any bound also frees a NaN's bits. */
    }
    was = contract_unbounded(was);
    now = contract_unbounded(now);
    return is_as_tight && contract_changes(&was, &now) == 0;
}

static bool x_range_contains(const struct x_range *wide, const struct x_range *narrow) {
    size_t contained = 0;
    for (size_t n = 0; n < narrow->count; n++) {
        for (size_t w = 0; w < wide->count; w++) {
            if (wide->at[w].low <= narrow->at[n].low && narrow->at[n].high <= wide->at[w].high) {
                contained++;
                break;
            }
        }
    }
    return contained == narrow->count;
}

/* Whether two entries pick their inputs in one way, seeds and files aside. */
static bool same_domain(const json_t *old, const json_t *new) {
    const json_t *was = json_object_get(old, "scope");
    const json_t *now = json_object_get(new, "scope");
    return same_member(was, now, "inputs") && same_member(was, now, "x");
}

static bool is_shard(const json_t *entry) {
    const json_t *part = json_object_get(entry, "part");
    return get_count(part, "count") < get_count(part, "total");
}

static bool domain_contains(const json_t *new, const json_t *old) {
    const struct coverage was = entry_coverage(old);
    const struct coverage now = entry_coverage(new);
    if (was.inputs == INPUTS_UNKNOWN) {
        return false;
    }
    if (now.inputs == INPUTS_ALL && was.inputs != INPUTS_LISTED && !is_shard(new)) {
        return x_range_contains(&now.x_range, &was.x_range);
    }
    return same_domain(old, new);
}

static bool same_shard(const json_t *old, const json_t *new) {
    const json_t *was = json_object_get(old, "part");
    const json_t *now = json_object_get(new, "part");
    return same_member(was, now, "first") && same_member(was, now, "count") &&
           same_member(was, now, "total");
}

/* The first release kept no digest of the cases, so for its records the count and the name must do.
 */
static bool same_cases(const json_t *old, const json_t *new) {
    if (json_object_get(old, "cases")) {
        return same_member(old, new, "cases");
    }
    return same_member(old, new, "inputs") && same_member(old, new, "subject");
}

static const char *inputs_lost(const json_t *old, const json_t *new) {
    const enum input_set inputs = entry_coverage(new).inputs;
    const bool judged_fewer = judged(new) < judged(old);
    if (judged_fewer && get_count(new, "unjudged") > get_count(old, "unjudged")) {
        return "fewer inputs were judged";
    }
    if (get_flag(new, "exhaustive") && !judged_fewer) {
        return NULL;
    }
    if (get_flag(old, "exhaustive") || judged_fewer || !domain_contains(new, old)) {
        return "it may have missed inputs that it ran before";
    }
    if (inputs != INPUTS_ALL && inputs != INPUTS_LISTED && !same_member(old, new, "seed")) {
        return "another --seed picks other inputs";
    }
    if (is_shard(new) && !same_shard(old, new)) {
        return "the shard has other inputs";
    }
    if (inputs == INPUTS_LISTED && !same_cases(old, new)) {
        return "the file has other cases";
    }
    return NULL;
}

static bool is_lighter(const json_t *old, const json_t *new) {
    if (text_is(old, "effort", "full")) {
        return !text_is(new, "effort", "full");
    }
    return text_is(old, "effort", "normal") && text_is(new, "effort", "quick");
}

/* The counts of drawn inputs differ by chance, so the settings are compared. */
static const char *draws_lost(const json_t *old, const json_t *new) {
    if (is_lighter(old, new)) {
        return "it is a lighter check";
    }
    return same_member(old, new, "seed") ? NULL : "another --seed picks other inputs";
}

/* The first item of a list in the old entry's scope that the new one lacks, or NULL. */
static const json_t *lost_from_scope(const json_t *old, const json_t *new, const char *key) {
    FOR_EACH(was, json_object_get(json_object_get(old, "scope"), key)) {
        bool kept = false;
        FOR_EACH(now, json_object_get(json_object_get(new, "scope"), key)) {
            kept = kept || json_equal(was, now);
        }
        if (!kept) {
            return was;
        }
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
    if (had_findings && is_lighter(old, new)) {
        return "a lighter check may have missed what it found before";
    }
    if (finding_of(old, "shape") && !get_count(new, "longest_call")) {
        return "it had no shape pass";
    }
    bool shows_alone = true;
    FOR_EACH(example, json_object_get(old, "examples")) {
        shows_alone = shows_alone && !json_is_false(json_object_get(example, "alone"));
    }
    const bool may_race = ended_early(old) || (!shows_alone && !finding_of(old, "shape"));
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
    if (!same_member(old, new, "against")) {
        return "its reference has changed";
    }
    if (lost_from_scope(old, new, "scales")) {
        return "it lacks a scale that it had before";
    }
    if (!same_member(old, new, "packing")) {
        return "its --packing has changed";
    }
    const bool has_fewer_multiples =
        MAX_OF(get_count(old, "lanes"), 1) % MAX_OF(get_count(new, "lanes"), 1) != 0;
    if (entry_shapes(new) > entry_shapes(old) || has_fewer_multiples) {
        return "its shape pass tried fewer lengths";
    }
    if (strcmp(host_of(old), host_of(new)) != 0) {
        return "it ran in another floating-point environment";
    }
    if (json_object_get(old, "device") && !json_object_get(new, "device")) {
        return "it no longer runs on a GPU";
    }
    if (json_object_get(old, "side") && !same_member(old, new, "side")) {
        return "another side of its CUDA code ran";
    }
    if (is_drawn(old)) {
        return draws_lost(old, new);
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

/* The findings of races vary by chance, so only their kinds are compared. */
static bool findings_are_no_worse(const json_t *old, const json_t *new) {
    FOR_EACH(now, json_object_get(new, "findings")) {
        const json_t *was = finding_of(old, get_text(now, "kind"));
        if (!was) {
            return false;
        }
        if ((!is_drawn(old) || text_is(now, "kind", finding_names[FINDING_SINGLE])) &&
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
    if (!faults_are_no_worse(old, new)) {
        return "its wrong flags or roundings have changed, and some may be new";
    }
    if (is_drawn(old)) {
        return NULL;
    }
    if (json_object_get(new, "blocks")) {
        return blocks_are_no_worse(old, new)
                   ? NULL
                   : "its wrong results have changed, and some may be new";
    }
    if (has_grown(old, new)) {
        return "it has more wrong results somewhere, or a larger error";
    }
    const json_t *shuffled[] = {json_object_get(old, "shuffled"), json_object_get(new, "shuffled")};
    const bool same_sample = shuffled[0] && same_member(old, new, "seed") &&
                             same_domain(old, new) &&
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
    if (fails && compare_stops_early(new)) {
        return (struct comparison){FAILS_WORSE, .why = STOPS_EARLY};
    }
    const char *lost = coverage_lost(old, new);
    if (lost) {
        return (struct comparison){UNCOVERED, .why = lost};
    }
    const json_t *extra = lost_from_scope(old, new, "extras");
    if (extra) {
        return (struct comparison){UNCOVERED, "it no longer has", text_of(extra)};
    }
    if (!failed && newly_depends_on_host(old, new)) {
        return (struct comparison){NEWLY_DEPENDS,
                                   .why = "other results change with FTZ or the rounding mode"};
    }
    if (!fails) {
        return (struct comparison){.change = failed ? FIXED : UNCHANGED};
    }
    const char *worsened = failure_worsened(old, new);
    if (worsened) {
        return (struct comparison){FAILS_WORSE, .why = worsened};
    }
    const bool fewer_kinds = json_array_size(json_object_get(new, "findings")) <
                             json_array_size(json_object_get(old, "findings"));
    const bool fewer_values = !same_member(old, new, "classes") ||
                              !same_member(old, new, "digest") || !faults_are_no_worse(new, old);
    return (struct comparison){.change = fewer_kinds || fewer_values ? FAILS_LESS : STILL_FAILS};
}

struct comparison compare_entries(const json_t *old, const json_t *new) {
    const bool fails = has_status(new, STATUS_FAIL);
    if (fails && json_equal(old, new)) { /* One and the same run, even if it ended early. */
        return (struct comparison){.change = STILL_FAILS};
    }
    if (fails && !has_status(old, STATUS_FAIL)) {
        return (struct comparison){NEWLY_FAILS, .why = "it did not fail before"};
    }
    if (is_answered(old)) {
        return compare_answers(old, new);
    }
    if (is_answered(new)) {
        return (struct comparison){.change = ADDED};
    }
    if (new && !has_status(new, STATUS_SKIPPED)) {
        return (struct comparison){UNCOVERED, .why = "it has no answer"};
    }
    return (struct comparison){.change = UNCHANGED};
}
