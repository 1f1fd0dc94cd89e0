#include "reports/record/merge.h"

#include <stdlib.h>

/* Gives the reason and, if they differ, two texts that show it. */
static bool refuse(const char *reason, const char *a, const char *b, struct message *error) {
    if (strcmp(a, b) == 0) {
        return fail(error, "%s", reason);
    }
    return fail(error, "%s: '%.200s', and '%.200s'", reason, a, b);
}

bool merge_compatible(const json_t *a, const json_t *b, struct message *error) {
    static const struct {
        const char *key;
        const char *reason;
    } shared[] = {{"plan", "their options differ"},
                  {"seed", "their seeds differ"},
                  {"span", "their ranges differ"},
                  {"density", "their domains differ"},
                  {"total", "their domains differ"}};
    if (!same_member(a, b, "contract") || !same_member(a, b, "operation")) {
        const struct message first = json_joined(json_object_get(a, "contract"), " ");
        const struct message second = json_joined(json_object_get(b, "contract"), " ");
        return fail(error, "their contracts differ: %s, and %s",
                    first.text[0] ? first.text : "the default",
                    second.text[0] ? second.text : "the default");
    }
    const json_t *a_part = json_object_get(a, "part");
    const json_t *b_part = json_object_get(b, "part");
    if (!a_part || !b_part) {
        return same_member(a, b, "subject")
                   ? fail(error, "they overlap, since one is a whole check")
                   : fail(error, "their subjects differ; --name gives each its own id");
    }
    if (!same_member(a_part, b_part, "code")) {
        return refuse("their subjects are different code", get_text(a, "subject"),
                      get_text(b, "subject"), error);
    }
    if (!same_member(a, b, "lanes") || !same_member(a, b, "packing")) {
        return fail(error, "their --lanes or --packing differ");
    }
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        const char *key = shared[i].key;
        if (!same_member(a_part, b_part, key)) {
            return refuse(shared[i].reason, get_text(a_part, key), get_text(b_part, key), error);
        }
    }
    if (!same_member(json_object_get(a, "scope"), json_object_get(b, "scope"), "scales")) {
        return fail(error, "their scales differ");
    }
    if (entry_coverage(a).inputs != entry_coverage(b).inputs) {
        return fail(error, "their domains differ");
    }
    return true;
}

static int compare_parts(const void *a, const void *b) {
    const struct part *x = &((const struct check *)a)->part;
    const struct part *y = &((const struct check *)b)->part;
    if (x->first != y->first) {
        return x->first < y->first ? -1 : 1;
    }
    if (x->count != y->count) {
        return x->count < y->count ? -1 : 1;
    }
    return strverscmp(x->name.text, y->name.text);
}

static bool parts_meet(const struct check *parts, size_t count, struct message *error) {
    for (const struct check *next = parts + 1; next < parts + count; next++) {
        const struct part *last = &next[-1].part;
        const uint64_t end = last->first + last->count;
        if (end != next->part.first) {
            return fail(error, "%s: %s (%s) and %s (%s) %s inputs %s to %s", parts->id,
                        last->name.text, last->source, next->part.name.text, next->part.source,
                        end > next->part.first ? "overlap, from"
                                               : "leave a gap: a shard is missing for",
                        text_count(MIN_OF(end, next->part.first)).text,
                        text_count(MAX_OF(end, next->part.first) - 1).text);
        }
    }
    return true;
}

/* Parts whose ranges meet may still lack a pass, or be of different code. */
static bool parts_are_sound(const struct check *parts, size_t count, struct message *error) {
    const struct check *leader = NULL;
    const struct check *passed = NULL;
    for (const struct check *c = parts; c < parts + count; c++) {
        const bool swept = c->tally.inputs == c->part.count;
        const bool died = c->ending == ENDED_CRASH || c->ending == ENDED_HANG;
        const bool was_diagnosed = c->diagnosed || c->observed != OBSERVED_NOTHING;
        if (c->tally.mismatches && swept && !died && !was_diagnosed) {
            return fail(error, "%s: %s (%s) did not finish its diagnosis; run it again", c->id,
                        c->part.name.text, c->part.source);
        }
        if (c->part.leads && leader) {
            return fail(error, "%s: %s (%s) and %s (%s) overlap", c->id, leader->part.name.text,
                        leader->part.source, c->part.name.text, c->part.source);
        }
        if (c->status == STATUS_PASS && passed &&
            strcmp(c->part.sample.text, passed->part.sample.text) != 0) {
            return fail(error,
                        "%s: %s (%s) and %s (%s) ran different code: their results for the same "
                        "inputs differ",
                        c->id, passed->part.name.text, passed->part.source, c->part.name.text,
                        c->part.source);
        }
        leader = c->part.leads ? c : leader;
        passed = c->status == STATUS_PASS ? c : passed;
    }
    const struct part *last = &parts[count - 1].part;
    const bool spans_all = parts->part.first == 0 && last->first + last->count == last->total;
    if (spans_all && !leader && !coverage_is_indivisible(&parts->coverage)) {
        return fail(error,
                    "%s: there is a gap: shard 1 is missing. It has no inputs of its own, but runs "
                    "the passes that cannot be split",
                    parts->id);
    }
    return true;
}

static void add_note(struct check *whole, const char *text) {
    for (size_t i = 0; i < whole->note_count; i++) {
        if (strcmp(whole->notes[i].text, text) == 0) {
            return;
        }
    }
    text_set(check_note(whole), "%s", text);
}

/* One part that failed makes a failure. Otherwise one that did not run spoils the rest. */
static int weight(const struct check *check) {
    static const int weights[STATUS_COUNT] = {[STATUS_PASS] = 1,
                                              [STATUS_SKIPPED] = 2,
                                              [STATUS_INCOMPLETE] = 3,
                                              [STATUS_ERROR] = 4,
                                              [STATUS_FAIL] = 5};
    return check->part.idle ? 0 : weights[check->status];
}

static void add_part(struct check *whole, const struct check *part) {
    /* Only the leading part runs the shape pass. The others take a fault of some lanes for many
     * faults of some values. */
    const bool was_misled = !part->part.leads && positions_show_in_sweep(&whole->positions);
    const struct patterns patterns =
        was_misled ? patterns_of_tally(&part->op, &part->tally, &(struct claim){.kind = CLAIM_NONE})
                   : check_patterns(part);
    patterns_merge(&whole->op, &whole->patterns, whole->part.x, &patterns, part->part.x);
    extent_join(&whole->part.x, part->part.x);
    tally_merge(&whole->tally, &part->tally);
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        struct finding *finding = &whole->findings[kind];
        /* A whole run would have stopped at its first crash or hang. */
        const bool is_fatal = kind == FINDING_CRASH || kind == FINDING_HANG;
        if (!finding->count) {
            *finding = part->findings[kind];
        } else if (!is_fatal) {
            finding->count += part->findings[kind].count;
        }
    }
    for (size_t i = 0; i < part->note_count; i++) {
        add_note(whole, part->notes[i].text);
    }
    if (strcmp(whole->subject, part->subject) != 0) {
        add_note(whole, text_word("some inputs went to %s", part->subject).text);
    }
    for (enum host_env env = HOST_FTZ; env < HOST_COUNT; env++) {
        whole->hosts[env].digest += part->hosts[env].digest;
        whole->hosts[env].inputs += part->hosts[env].inputs;
        whole->hosts[env].mismatches += part->hosts[env].mismatches;
    }
    if (part->part.leads) {
        whole->part.leads = true;
        whole->shuffled = part->shuffled;
        whole->positions = part->positions;
        whole->longest_call = part->longest_call;
        whole->shapes = part->shapes;
    }
    if (ending_is_early(part->ending) && !ending_is_early(whole->ending)) {
        whole->ending = part->ending;
    }
    whole->seconds += part->seconds;
    whole->part.count += part->part.count;
    whole->part.excused += part->part.excused;
}

/* What only the whole domain can show. */
static void complete(struct check *whole, bool finished) {
    if (whole->part.idle) {
        whole->status = STATUS_ERROR;
        text_set(&whole->reason, NOTHING_JUDGED);
    }
    if (whole->part.excused && finished && !check_mismatches(whole)) {
        whole->status = STATUS_FAIL;
        whole->findings[FINDING_SHAPE].count = whole->part.excused;
        text_set(&whole->findings[FINDING_SHAPE].text,
                 "an input that it gets right in the sweep is wrong in the shape pass");
    }
    whole->exhaustive = finished && coverage_is_exhaustive(&whole->coverage, whole->op.source);
}

static void join(struct check *whole, const struct check *parts, size_t count, const char *name,
                 merge_diagnosis *diagnose) {
    const struct check *heaviest = parts;
    for (const struct check *part = parts; part < parts + count; part++) {
        heaviest = weight(part) > weight(heaviest) ? part : heaviest;
    }
    *whole = *heaviest;
    whole->tally = (struct tally){0};
    whole->patterns.count = 0;
    whole->positions = (struct positions){0};
    whole->part.x = (struct extent){0};
    memset(whole->findings, 0, sizeof whole->findings);
    memset(whole->hosts, 0, sizeof whole->hosts);
    whole->part.name = text_word("%s", name);
    whole->part.first = parts->part.first;
    whole->part.count = whole->part.excused = whole->note_count = 0;
    whole->seconds = 0;
    bool answered = true;
    for (const struct check *part = parts; part < parts + count; part++) {
        add_part(whole, part);
        if (!part->part.idle && part->status != STATUS_PASS && part->status != STATUS_FAIL) {
            answered = false;
        }
    }
    if (coverage_is_indivisible(&whole->coverage)) {
        return; /* One part has it all. */
    }
    const bool finished = answered && whole->tally.inputs == whole->part.count;
    if (!finished && whole->status == STATUS_PASS) {
        whole->status = STATUS_INCOMPLETE;
        text_set(&whole->reason, "its parts ran fewer inputs than they cover");
    } else if (whole->status == STATUS_SKIPPED && whole->tally.inputs && !whole->part.idle) {
        text_add(&whole->reason, ", for some of the shards");
    }
    if (finished) {
        whole->coverage.reach = REACH_ALL;
    } else {
        whole->coverage.reach = whole->tally.inputs ? REACH_SOME : REACH_NONE;
    }
    if (whole->part.count == whole->part.total) {
        complete(whole, finished);
    }
    whole->diagnosed = false;
    whole->observed = OBSERVED_NOTHING;
    whole->summary.text[0] = '\0';
    if (whole->tally.mismatches) {
        /* A whole run has these only if its sweep finds nothing. */
        whole->findings[FINDING_HOST].count = whole->findings[FINDING_ORDER].count = 0;
        memset(whole->hosts, 0, sizeof whole->hosts);
    }
    if (whole->tally.mismatches && finished && !ending_is_early(whole->ending)) {
        diagnose(whole, parts, count);
    }
}

/* One part ran all of an indivisible check, so its entry stands, with the joined `part`. */
static json_t *write_joined(struct check *whole) {
    if (!check_is_partial(whole)) {
        whole->part.total = 0;
    }
    json_t *joined = entry_write(whole);
    if (!coverage_is_indivisible(&whole->coverage)) {
        return joined;
    }
    json_t *entry = json_copy((json_t *)whole->part.entry);
    json_object_del(entry, "part");
    if (whole->part.total) {
        json_object_set(entry, "part", json_object_get(joined, "part"));
    }
    json_decref(joined);
    return entry;
}

static bool read_parts(const json_t *entries, const json_t *sources, struct check *parts,
                       struct message *error) {
    const json_t *first = json_array_get(entries, 0);
    FOR_EACH(entry, entries) {
        const char *source = text_of(json_array_get(sources, entry_at));
        if (entry_at > 0 && !merge_compatible(first, entry, error)) {
            return fail(error, "%s: cannot merge %s with %s: %s", get_text(first, "id"),
                        text_of(json_array_get(sources, 0)), source, error->text);
        }
        if (json_object_get(entry, "part") && !entry_read(entry, &parts[entry_at], error)) {
            return fail(error, "%s: %s", source, error->text);
        }
        parts[entry_at].part.source = source;
    }
    qsort(parts, json_array_size(entries), sizeof *parts, compare_parts);
    return true;
}

json_t *merge_entries(const json_t *entries, const json_t *sources, const char *name,
                      merge_diagnosis *diagnose, struct message *error) {
    const size_t count = json_array_size(entries);
    json_t *first = json_array_get(entries, 0);
    if (count == 1 && !json_object_get(first, "part")) {
        return json_incref(first);
    }
    FOR_EACH(entry, entries) {
        const bool answered =
            entry_status(entry) != STATUS_ERROR && entry_status(entry) != STATUS_INCOMPLETE;
        if (!answered && !json_object_get(entry, "part")) {
            text_set(error, "%s: %s has no answer, which leaves a gap: %s", get_text(entry, "id"),
                     text_of(json_array_get(sources, entry_at)), get_text(entry, "reason"));
            return NULL;
        }
    }
    struct check *parts = allocate(count + 1, sizeof *parts);
    json_t *merged = NULL;
    if (read_parts(entries, sources, parts, error) && parts_meet(parts, count, error) &&
        parts_are_sound(parts, count, error)) {
        struct check *whole = &parts[count];
        join(whole, parts, count, name, diagnose);
        merged = write_joined(whole);
    }
    free(parts);
    return merged;
}
