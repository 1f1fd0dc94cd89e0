#include "reports/record/entry.h"

#include "oracle/format/value.h"
#include "oracle/reference/ulps.h"
#include "reports/record/blocks.h"
#include "reports/record/faults.h"
#include "reports/record/patterns.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const char *const accepts_names[] = {"these bits", "any NaN", "any quiet NaN", "either zero",
                                     "anything"};

json_t *entry_rerun(const struct check *check) {
    char *line = check_replay(check, &(struct example){0}, NULL);
    json_t *text = json_text(line);
    free(line);
    return text;
}

json_t *entry_options(const struct contract *c, const struct format *result) {
    const struct contract_options options = contract_options(c, result);
    json_t *array = json_array();
    for (size_t i = 0; i < options.count; i++) {
        json_array_append_new(array, json_string(options.words[i].text));
    }
    return array;
}

/* Takes over `replay`. */
static json_t *example_json(const struct check *check, const struct example *example,
                            const char *kind, bool has_result, char *replay) {
    const struct operation *op = &check->op;
    json_t *input = json_array();
    for (int i = 0; i < op->operands; i++) {
        json_array_append_new(
            input, json_string(value_hex(operand_format(op, i), example->input.x[i]).text));
    }
    json_t *object =
        json_pack("{so ss? ss ss ss so}", "input", input, "got",
                  has_result ? value_hex(op->result, example->got).text : NULL, "want",
                  value_hex(op->result, example->expected.bits).text, "accepts",
                  accepts_names[example->expected.rule], "kind", kind, "replay", json_text(replay));
    if (op->reference && has_result) {
        set_text(object, "reference", value_hex(op->reference, example->input.reference).text);
    }
    if (check->coverage.inputs != INPUTS_DRAWN && (has_result || !op->has_reference)) {
        set_text(object, "class", class_names[class_of(op, example->input)]);
    }
    if (example->misfit) {
        json_object_set_new(object, "got_value", json_sprintf("%" PRId64, example->misfit));
    }
    json_object_set_new(object, "alone", json_boolean(example->shows_alone));
    free(replay);
    return object;
}

json_t *entry_value_example(const struct check *check, const struct example *example) {
    return example_json(check, example, "value", true, check_replay(check, example, NULL));
}

static void add_examples(json_t *object, const struct check *check) {
    struct example kept[TALLY_EXAMPLES + FINDING_COUNT];
    size_t n = tally_examples(&check->tally, kept);
    json_t *examples = json_array();
    for (size_t i = 0; i < n; i++) {
        json_array_append_new(examples, entry_value_example(check, &kept[i]));
    }
    json_t *findings = json_array();
    for (enum finding_kind kind = 0; kind < FINDING_COUNT; kind++) {
        const struct finding *f = &check->findings[kind];
        if (!f->count) {
            continue;
        }
        char *replay = check_replay_finding(check, kind);
        json_array_append_new(findings,
                              json_pack("{ss so so so}", "kind", finding_names[kind], "count",
                                        json_count(f->count), "text", json_text(f->text.text),
                                        "replay", json_text(replay)));
        set_text(json_array_get(findings, json_array_size(findings) - 1), "host_env", f->host_env);
        if (f->digest) {
            json_object_set_new(json_array_get(findings, json_array_size(findings) - 1), "digest",
                                json_digest(f->digest));
        }
        if (f->shows == SHOWS_NOTHING) {
            free(replay);
            continue;
        }
        size_t at = n++;
        for (; at > 0 && input_compare(&f->example.input, &kept[at - 1].input) < 0; at--) {
            kept[at] = kept[at - 1];
        }
        kept[at] = f->example;
        json_array_insert_new(examples, at,
                              example_json(check, &f->example, finding_names[kind],
                                           f->shows == SHOWS_RESULT, replay));
    }
    json_object_set_new(object, "examples", examples);
    json_object_set_new(object, "findings", findings);
}

static json_t *grid_json(const struct check *check) {
    const size_t rows = tally_axis(&check->op, 0).length;
    const size_t columns = tally_axis(&check->op, 1).length;
    json_t *cells = json_array();
    for (size_t i = 0; i < rows * columns; i++) {
        json_array_append_new(cells, json_count(check->tally.bins[i]));
    }
    return json_pack("{so so so}", "rows", json_count(rows), "columns", json_count(columns),
                     "mismatches", cells);
}

static json_t *four_digits(double x) {
    return json_real(MIN_OF(strtod(text_word("%.4g", x).text, NULL), DBL_MAX));
}

static void add_sizes(json_t *accuracy, const struct check *check, double ulps) {
    const struct accuracy *a = &check->tally.accuracy;
    json_t *past = json_array();
    for (int rung = 0; rung < RUNGS; rung++) {
        json_array_append_new(past, four_digits(a->sizes.past[rung]));
    }
    json_object_set_new(accuracy, "max_abs", four_digits(a->sizes.absolute));
    json_object_set_new(accuracy, "max_rel", four_digits(a->sizes.relative));
    json_object_set_new(accuracy, "max_abs_past", past);
    /* It is made from the digits that a record keeps, so that a merge suggests what one run does.
     */
    const struct error_sizes kept = entry_error_sizes(accuracy);
    const struct contract suggested = error_sizes_suggest(&kept, check->op.result, ulps);
    const bool fails_by_size =
        check->tally.mismatches > a->specials && check_mismatches(check) == check->tally.mismatches;
    if (suggested.bounded && fails_by_size && !ending_is_early(check->ending)) {
        json_object_set_new(accuracy, "suggested", entry_options(&suggested, check->op.result));
    }
}

static void add_accuracy(json_t *object, const struct check *check) {
    const struct accuracy *a = &check->tally.accuracy;
    json_t *rows = json_array();
    for (size_t i = 0; i < tally_axis(&check->op, 0).length; i++) {
        json_array_append_new(rows, four_digits(a->rows[i]));
    }
    const double error = MAX_OF(a->error, check->shuffled.error);
    const bool only_misrounded = a->misrounded && !a->specials && !check->shuffled.specials &&
                                 check_mismatches(check) == check->tally.mismatches;
    const bool could_pass = only_misrounded && !ending_is_early(check->ending) &&
                            ulps_is_a_bound(check->op.result, error);
    json_object_set_new(object, "max_ulp", json_real(a->error));
    json_object_set_new(object, "accuracy",
                        json_pack("{so so ss* so}", "not_correctly_rounded",
                                  json_count(a->misrounded), "special", json_count(a->specials),
                                  "bound", could_pass ? ulps_bound(error).text : NULL,
                                  "by_exponent", rows));
    add_sizes(json_object_get(object, "accuracy"), check, error);
    if (a->error > 0 && !a->worst_fails && check->tally.mismatches) {
        json_object_set_new(json_object_get(object, "accuracy"), "largest",
                            entry_value_example(check, &a->worst));
    }
}

static json_t *part_json(const struct check *check) {
    const struct part *p = &check->part;
    const struct replay *r = &check->replay;
    json_t *x_range = json_array();
    for (size_t i = 0; i < check->coverage.x_range.count; i++) {
        const struct interval *at = &check->coverage.x_range.at[i];
        json_array_append_new(x_range,
                              json_sprintf("%s:%s", value_hex(check->op.source, at->low).text,
                                           value_hex(check->op.source, at->high).text));
    }
    json_t *part = json_pack(
        "{ss so so so ss ss ss so si so so sb sb sb so so so}", "name", p->name.text, "first",
        json_count(p->first), "count", json_count(p->count), "total", json_count(p->total), "code",
        p->code.text, "plan", p->plan.text, "coverage",
        coverage_text(&check->coverage, check->op.source).text, "span", x_range, "density",
        p->density, "seed", json_count(p->seed), "excused", json_count(p->excused), "idle", p->idle,
        "saved", p->saved, "leads", p->leads, "program", json_text(r->program), "options",
        json_text(r->options), "rerun", json_text(r->rerun));
    set_text(part, "sample", p->sample.text);
    if (p->saved) {
        json_object_set_new(part, "outputs", json_digest(check->tally.outputs));
    }
    patterns_write_part(check, part);
    return part;
}

/* For a failed check this is a wrong result, even if one that passes has a larger error. */
static const struct example *worst_example(const struct tally *tally,
                                           struct example room[TALLY_EXAMPLES]) {
    if (tally->distance) {
        return &tally->worst;
    }
    if (!tally->accuracy.worst_fails && tally_examples(tally, room)) {
        return &room[0];
    }
    return tally->accuracy.error > 0 ? &tally->accuracy.worst : NULL;
}

void entry_add_dependence(json_t *entry, enum host_env env) {
    if (!json_is_array(json_object_get(entry, "depends_on_host"))) {
        json_object_set_new(entry, "depends_on_host", json_array());
    }
    json_array_append_new(json_object_get(entry, "depends_on_host"),
                          json_string(host_env_names[env]));
}

/* What the passes after the sweep did and found. */
static void add_passes(json_t *object, const struct check *check) {
    const struct shuffled_results *s = &check->shuffled;
    if (check->lanes) {
        json_object_set_new(object, "lanes", json_count(check->lanes));
    }
    set_text(object, "packing", check->packing);
    if (check->shapes != SHAPES_ALL) {
        set_text(object, "shapes", shapes_names[check->shapes]);
    }
    if (check->longest_call) {
        json_object_set_new(object, "longest_call", json_count(check->longest_call));
    }
    if (s->inputs) {
        json_object_set_new(object, "shuffled",
                            json_pack("{so so so sf so}", "inputs", json_count(s->inputs),
                                      "mismatches", json_count(s->mismatches), "digest",
                                      json_digest(s->digest), "max_ulp", s->error, "special",
                                      json_count(s->specials)));
    }
    json_t *hosts = json_object();
    for (enum host_env env = HOST_FTZ; env < HOST_COUNT; env++) {
        const struct host_results *h = &check->hosts[env];
        if (h->mismatches) {
            entry_add_dependence(object, env);
        }
        if (h->inputs) {
            json_object_set_new(hosts, host_env_names[env],
                                json_pack("{so so so}", "inputs", json_count(h->inputs),
                                          "mismatches", json_count(h->mismatches), "digest",
                                          json_digest(h->digest)));
        }
    }
    if (json_object_size(hosts)) {
        json_object_set(object, "hosts", hosts);
    }
    json_decref(hosts);
}

static struct word coverage_words(const struct check *check) {
    const struct coverage *coverage = &check->coverage;
    const struct word whole = coverage_text(coverage, check->op.source);
    if (coverage->reach != REACH_ALL) {
        return text_word("%s", coverage->reach == REACH_SOME ? "stopped early" : "");
    }
    if (!check_is_partial(check)) {
        return whole;
    }
    if (coverage_is_exhaustive(coverage, check->op.source)) {
        return check->part.name;
    }
    return text_word("%s of %s", check->part.name.text, whole.text);
}

json_t *entry_scope(const struct coverage *coverage, const struct format *f) {
    json_t *ranges = json_array();
    for (size_t i = 0; i < coverage->x_range.count; i++) {
        const struct interval *at = &coverage->x_range.at[i];
        json_array_append_new(ranges, json_pack("{ss ss}", "from", value_hex(f, at->low).text, "to",
                                                value_hex(f, at->high).text));
    }
    json_t *extras = json_array();
    for (size_t i = 0; i < MOST_EXTRAS && coverage->extras[i]; i++) {
        json_array_append_new(extras, json_string(coverage->extras[i]));
    }
    json_t *scales = coverage->scales.count ? json_array() : NULL;
    for (size_t i = 0; i < coverage->scales.count; i++) {
        const struct scale_and_zero *at = &coverage->scales.at[i];
        json_array_append_new(scales,
                              json_pack("{so si}", "scale", json_sprintf("0x%08" PRIX32, at->scale),
                                        "zero", (int32_t)at->zero));
    }
    return json_pack("{ss so so ss so*}", "inputs", input_set_names[coverage->inputs], "x", ranges,
                     "extras", extras, "reach", reach_names[coverage->reach], "scales", scales);
}

void entry_set_bounds(json_t *entry, const struct contract *c) {
    static const char *const keys[BOUND_KINDS] = {"max_ulp", "max_abs", "max_rel"};
    if (!c->bounded) {
        return;
    }
    json_t *bounds = json_object();
    for (enum bound_kind kind = 0; kind < BOUND_KINDS; kind++) {
        if (contract_has_bound(c, kind)) {
            json_object_set_new(bounds, keys[kind], json_real(c->bounds[kind]));
        }
    }
    json_object_set_new(entry, "bounds", bounds);
}

/* Which inputs were to be tried, and how far it came. */
static void add_coverage(json_t *object, const struct check *check) {
    set_text(object, "coverage", coverage_words(check).text);
    json_object_set_new(object, "scope", entry_scope(&check->coverage, check->op.source));
    if (check->coverage.inputs == INPUTS_LISTED) {
        json_object_set_new(object, "cases", json_digest(check->cases));
    }
    if (check->effort && *check->effort) {
        json_object_set_new(object, "seed", json_count(check->seed));
        set_text(object, "effort", check->effort);
    }
    if (check->ending != ENDED_WELL) {
        set_text(object, "ending", ending_names[check->ending]);
    }
}

static void add_whereabouts(json_t *object, const struct check *check) {
    const struct tally *tally = &check->tally;
    const struct format *source = check->op.source;
    json_t *classes = json_object();
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        json_object_set_new(classes, class_names[c], json_count(tally->classes[c].mismatches));
    }
    json_t *ranges = json_array();
    uint64_t bounds[2];
    uint64_t wrong = 0;
    for (size_t bin = 0; tally_next_range(tally, &check->op, &bin, bounds, &wrong);) {
        json_array_append_new(
            ranges, json_pack("{ss ss so}", "from", value_hex(source, bounds[0]).text, "to",
                              value_hex(source, bounds[1]).text, "mismatches", json_count(wrong)));
    }
    json_object_set_new(object, "classes", classes);
    json_object_set_new(object, "ranges", ranges);
    struct example room[TALLY_EXAMPLES];
    const struct example *worst = worst_example(tally, room);
    if (worst) {
        json_object_set_new(object, "worst", entry_value_example(check, worst));
    }
    if (tally->mismatches || tally->digest) {
        json_object_set_new(object, "digest", json_digest(tally->digest));
    }
    json_t *digests = json_object();
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        if (tally->classes[c].digest) {
            json_object_set_new(digests, class_names[c], json_digest(tally->classes[c].digest));
        }
    }
    if (json_object_size(digests)) {
        json_object_set(object, "class_digests", digests);
    }
    json_decref(digests);
    if (tally->mismatches && !check->op.block) {
        json_object_set_new(object, "grid", grid_json(check));
    }
}

json_t *entry_write(const struct check *check) {
    const struct tally *tally = &check->tally;
    const uint64_t mismatches = check_mismatches(check);
    /* `diff` tells two runs that ended early apart by their times, so those keep nanoseconds. */
    const double ticks = ending_is_early(check->ending) ? 1e9 : 1e4;
    const bool measured = mismatches == tally->mismatches && tally->distance <= INT64_MAX &&
                          tally->inputs > tally->unjudged && !(check->op.block && mismatches);
    json_t *object = json_pack(
        "{so ss so so ss so so so sb so sf}", "id", json_text(check->id), "operation",
        operation_name(&check->op).text, "subject", json_text(check->subject), "contract",
        entry_options(&check->contract, check->op.result), "status", status_names[check->status],
        "inputs", json_count(tally->inputs), "mismatches", json_count(mismatches), "unjudged",
        json_count(tally->unjudged), "exhaustive", check->exhaustive, "max_ulp",
        measured ? json_count(tally->distance) : json_null(), "seconds",
        round(check->seconds * ticks) / ticks);
    set_text(object, "reason", check->reason.text);
    add_coverage(object, check);
    entry_set_bounds(object, &check->contract);
    if (check->against) {
        const struct format *gives = check->op.reference;
        json_object_set_new(object, "against",
                            json_pack("{so ss?}", "text", json_text(check->against), "gives",
                                      gives ? gives->name : NULL));
    }
    set_text(object, "oracle", check->oracle.text);
    set_text(object, "host_env", check->host.text);
    set_text(object, "device", check->device.text);
    set_text(object, "side", check->side.text);
    set_text(object, "build", check->build);
    set_text(object, "compiler", check->compiler);
    set_text(object, "note", check->note);
    if (check->line) {
        json_object_set_new(object, "line", json_count(check->line));
    }
    if (json_object_size(check->symbols)) {
        json_object_set(object, "symbols", (json_t *)check->symbols);
    }
    json_t *own_keys = json_loads(check->own_keys.text, 0, NULL);
    json_object_update(object, own_keys);
    json_decref(own_keys);
    if (check->coverage.inputs != INPUTS_DRAWN) {
        add_whereabouts(object, check);
        add_passes(object, check);
    }
    if (ulps_measured(&check->op, &check->contract) && tally->inputs > tally->unjudged &&
        check->status != STATUS_ERROR) {
        add_accuracy(object, check);
    }
    json_object_set_new(object, "patterns", patterns_write(check));
    if (check->op.block) {
        blocks_write(object, check);
    }
    faults_write(object, check);
    add_examples(object, check);
    if (check->diagnosed) {
        struct contract cause = check->cause;
        cause.flags = false; /* They were not judged under it. */
        cause.tiny_before = cause.tiny_before && !check->contract.flags;
        json_object_set_new(object, "diagnosis",
                            json_pack("{ss so}", "summary", check->summary.text, "options",
                                      entry_options(&cause, check->op.result)));
    } else {
        set_text(object, "observation", check->summary.text);
        set_text(object, "observed", observed_names[check->observed]);
    }
    json_t *notes = json_array();
    for (size_t i = 0; i < check->note_count; i++) {
        json_array_append_new(notes, json_text(check->notes[i].text));
    }
    json_object_set_new(object, "notes", notes);
    if (check->part.total) {
        json_object_set_new(object, "part", part_json(check));
    }
    return object;
}
