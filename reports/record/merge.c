#include "reports/record/merge.h"

#include <stdlib.h>

bool merge_compatible(const json_t *a, const json_t *b, struct message *error) {
    static const char *const keys[][2] = {{"code", "their subjects are different code"},
                                          {"plan", "their options differ"},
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
    const json_t *parts[] = {json_object_get(a, "part"), json_object_get(b, "part")};
    if (!parts[0] || !parts[1]) {
        return same_member(a, b, "subject")
                   ? fail(error, "they overlap, since one is a whole check")
                   : fail(error, "their subjects differ; --name gives each its own id");
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!same_member(parts[0], parts[1], keys[i][0])) {
            const char *key = i ? keys[i][0] : "subject";
            const char *texts[] = {get_text(i ? parts[0] : a, key),
                                   get_text(i ? parts[1] : b, key)};
            return strcmp(texts[0], texts[1])
                       ? fail(error, "%s: '%.200s', and '%.200s'", keys[i][1], texts[0], texts[1])
                       : fail(error, "%s", keys[i][1]);
        }
    }
    return true;
}

static int compare_parts(const void *a, const void *b) {
    const struct part *x = &((const struct check *)a)->part;
    const struct part *y = &((const struct check *)b)->part;
    return x->first != y->first   ? (x->first > y->first) - (x->first < y->first)
           : x->count != y->count ? (x->count > y->count) - (x->count < y->count)
                                  : strverscmp(x->name.text, y->name.text);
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

/* What the ranges alone do not show to be missing or unlike. */
static bool parts_are_sound(const struct check *parts, size_t count, struct message *error) {
    const struct check *leader = NULL;
    const struct check *passed = NULL;
    for (const struct check *c = parts; c < parts + count; c++) {
        const bool swept = c->tally.inputs == c->part.count;
        const bool died = c->findings[FINDING_CRASH].count || c->findings[FINDING_HANG].count;
        if (c->tally.mismatches && swept && !died && !c->summary.text[0]) {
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
    if (spans_all && !leader && parts->op.kind != OPERATION_ATOMIC_ADD) {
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
    tally_merge(&whole->tally, &part->tally);
    for (size_t kind = 0; kind < FINDING_COUNT; kind++) {
        /* A whole run would have stopped at its first crash or hang. */
        const uint64_t before = whole->findings[kind].count;
        whole->findings[kind] = before ? whole->findings[kind] : part->findings[kind];
        whole->findings[kind].count +=
            before && kind > FINDING_HANG ? part->findings[kind].count : 0;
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
        whole->longest_call = part->longest_call;
    }
    whole->stopped = whole->stopped || part->stopped;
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
    whole->exhaustive = finished && strcmp(whole->part.coverage.text, "exhaustive") == 0;
    whole->coverage = finished ? whole->part.coverage : whole->coverage;
}

static void join(struct check *whole, const struct check *parts, size_t count, const char *name,
                 merge_diagnosis *diagnose) {
    const struct check *heaviest = parts;
    for (const struct check *part = parts; part < parts + count; part++) {
        heaviest = weight(part) > weight(heaviest) ? part : heaviest;
    }
    *whole = *heaviest;
    whole->tally = (struct tally){0};
    memset(whole->findings, 0, sizeof whole->findings);
    memset(whole->hosts, 0, sizeof whole->hosts);
    whole->part.name = text_word("%s", name);
    whole->part.first = parts->part.first;
    whole->part.count = whole->part.excused = whole->note_count = 0;
    whole->seconds = 0;
    bool answered = true;
    for (const struct check *part = parts; part < parts + count; part++) {
        add_part(whole, part);
        answered = answered && (weight(part) <= 1 || part->status == STATUS_FAIL);
    }
    if (whole->op.kind == OPERATION_ATOMIC_ADD) {
        return; /* One part has it all. */
    }
    const bool finished = answered && whole->tally.inputs == whole->part.count;
    if (!finished && whole->status == STATUS_PASS) {
        whole->status = STATUS_INCOMPLETE;
        text_set(&whole->reason, "its parts ran fewer inputs than they cover");
    } else if (whole->status == STATUS_SKIPPED && whole->tally.inputs && !whole->part.idle) {
        text_add(&whole->reason, ", for some of the shards");
    }
    whole->coverage = finished ? check_part_coverage(whole)
                               : text_word("%s", whole->tally.inputs ? "stopped early" : "");
    if (whole->part.count == whole->part.total) {
        complete(whole, finished);
    }
    whole->diagnosed = false;
    whole->summary.text[0] = '\0';
    if (whole->tally.mismatches) {
        /* A whole run has these only if its sweep finds nothing. */
        whole->findings[FINDING_HOST].count = whole->findings[FINDING_ORDER].count = 0;
        memset(whole->hosts, 0, sizeof whole->hosts);
    }
    if (whole->tally.mismatches && finished && !whole->stopped) {
        diagnose(whole, parts, count);
    }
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
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *source = text_of(json_array_get(sources, i));
        ok = (!i || merge_compatible(first, json_array_get(entries, i), error) ||
              fail(error, "%s: cannot merge %s with %s: %s", get_text(first, "id"),
                   text_of(json_array_get(sources, 0)), source, error->text));
        ok = ok && (!json_object_get(first, "part") ||
                    entry_read(json_array_get(entries, i), &parts[i], error) ||
                    fail(error, "%s: %s", source, error->text));
        parts[i].part.source = source;
    }
    json_t *merged = NULL;
    if (ok) {
        qsort(parts, count, sizeof *parts, compare_parts);
    }
    if (ok && parts_meet(parts, count, error) && parts_are_sound(parts, count, error)) {
        struct check *whole = &parts[count];
        join(whole, parts, count, name, diagnose);
        whole->part.total = whole->part.count == whole->part.total ? 0 : whole->part.total;
        merged = entry_write(whole);
    }
    free(parts);
    return merged;
}
