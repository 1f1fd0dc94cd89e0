#include "reports/record/entry.h"

#include "oracle/format/value.h"
#include "oracle/reference/ulps.h"
#include "reports/record/blocks.h"
#include "reports/record/faults.h"
#include "reports/record/patterns.h"

#include <math.h>
#include <stdlib.h>

/* The index of a text among `count` names, or `count`. */
static size_t index_of(const char *const names[], size_t count, const char *text) {
    size_t i = 0;
    while (i < count && strcmp(names[i], text) != 0) {
        i++;
    }
    return i;
}

size_t entry_choice(const char *const names[], size_t count, const char *text) {
    const size_t i = index_of(names, count, text);
    return i < count ? i : 0;
}

enum status entry_status(const json_t *entry) {
    return (enum status)index_of(status_names, STATUS_COUNT, get_text(entry, "status"));
}

struct operation entry_operation(const json_t *entry) {
    struct operation op = {0};
    const json_t *against = json_object_get(entry, "against");
    operation_find(get_text(entry, "operation"), &op);
    op.has_reference = against != NULL;
    if (json_is_string(json_object_get(against, "gives"))) {
        op.reference = text_is(against, "gives", "f64") ? format_find("f64") : op.result;
    }
    const json_t *words = json_object_get(entry, "contract");
    struct contract c;
    if (op.source && json_array_size(words) &&
        entry_read_options(words, &op, &c, &(struct message){""})) {
        contract_adapt(&c, &op);
    }
    return op;
}

struct example entry_example(const struct operation *op, const json_t *example) {
    struct example e = {
        .input.reference = get_bits(example, "reference"),
        .got = get_bits(example, "got"),
        .expected = {get_bits(example, "want"),
                     (enum expected_rule)entry_choice(accepts_names, COUNT_OF(accepts_names),
                                                      get_text(example, "accepts"))},
        .shows_alone = get_flag(example, "alone"),
        .misfit = strtoll(get_text(example, "got_value"), NULL, 10),
    };
    for (int i = 0; i < op->operands; i++) {
        e.input.x[i] = bits_in(json_array_get(json_object_get(example, "input"), (size_t)i));
    }
    return e;
}

const json_t *entry_largest_error(const json_t *entry) {
    const json_t *largest = json_object_get(json_object_get(entry, "accuracy"), "largest");
    return largest ? largest : json_object_get(entry, "worst");
}

enum shapes entry_shapes(const json_t *entry) {
    return (enum shapes)entry_choice(shapes_names, SHAPES_BY_COST, get_text(entry, "shapes"));
}

enum ending entry_ending(const json_t *entry) {
    return (enum ending)entry_choice(ending_names, ENDING_COUNT, get_text(entry, "ending"));
}

struct coverage entry_coverage(const json_t *entry) {
    const json_t *scope = json_object_get(entry, "scope");
    struct coverage coverage = {
        .inputs = (enum input_set)entry_choice(input_set_names, INPUT_SET_COUNT,
                                               get_text(scope, "inputs")),
        .reach = (enum reach)entry_choice(reach_names, REACH_COUNT, get_text(scope, "reach")),
    };
    struct x_range *x_range = &coverage.x_range;
    FOR_EACH(range, json_object_get(scope, "x")) {
        if (x_range->count < COUNT_OF(x_range->at)) {
            x_range->at[x_range->count++] =
                (struct interval){get_bits(range, "from"), get_bits(range, "to")};
        }
    }
    FOR_EACH(each, json_object_get(scope, "scales")) {
        if (coverage.scales.count < MOST_SCALES) {
            coverage.scales.at[coverage.scales.count++] = (struct scale_and_zero){
                (uint32_t)get_bits(each, "scale"),
                (uint32_t)json_integer_value(json_object_get(each, "zero"))};
        }
    }
    return coverage;
}

bool entry_depends_on_host(const json_t *entry, enum host_env env) {
    FOR_EACH(name, json_object_get(entry, "depends_on_host")) {
        if (strcmp(text_of(name), host_env_names[env]) == 0) {
            return true;
        }
    }
    return false;
}

bool entry_validate_example(const struct operation *op, const json_t *example,
                            struct message *error) {
    const json_t *input = json_object_get(example, "input");
    uint64_t bits = 0;
    if (json_array_size(input) != (size_t)op->operands) {
        return fail(error, "an example does not have %d operands", op->operands);
    }
    for (int i = 0; i < op->operands; i++) {
        if (!value_parse_bits(operand_format(op, i), text_of(json_array_get(input, (size_t)i)),
                              &bits, error)) {
            return false;
        }
    }
    return value_parse_bits(op->result, get_text(example, "want"), &bits, error);
}

static bool scope_is_valid(const struct operation *op, const json_t *entry, struct message *error) {
    const struct coverage coverage = entry_coverage(entry);
    for (size_t i = 0; i < coverage.x_range.count; i++) {
        const struct interval *at = &coverage.x_range.at[i];
        if (at->low > at->high || ((at->low | at->high) & ~format_mask(op->source))) {
            return fail(error, "its scope is no range of %s", op->source->name);
        }
    }
    const bool is_drawn = coverage.inputs == INPUTS_DRAWN;
    if (coverage.inputs != INPUTS_UNKNOWN && is_drawn != operation_has(op, ROLE_CELL)) {
        return fail(error, "its scope does not suit its operation");
    }
    return true;
}

bool entry_validate(const json_t *entry, struct message *error) {
    const char *text = NULL;
    json_int_t inputs = 0;
    json_int_t mismatches = 0;
    json_int_t unjudged = 0;
    int exhaustive = 0;
    json_t *examples = NULL;
    json_error_t problem;
    if (json_unpack_ex((json_t *)entry, &problem, 0, "{ss ss ss sI sI sI sb so}", "id", &text,
                       "operation", &text, "status", &text, "inputs", &inputs, "mismatches",
                       &mismatches, "unjudged", &unjudged, "exhaustive", &exhaustive, "examples",
                       &examples)) {
        return fail(error, "%s", problem.text);
    }
    const struct operation op = entry_operation(entry);
    if (!operation_find(get_text(entry, "operation"), &(struct operation){0})) {
        return fail(error, "this program does not know the operation '%.60s'",
                    get_text(entry, "operation"));
    }
    if (op.kind == OPERATION_BARE && !op.has_reference) {
        return fail(error, "it has only a signature, and no reference");
    }
    if (entry_status(entry) == STATUS_COUNT) {
        return fail(error, "'%.60s' is not a status", text);
    }
    const bool is_false_pass =
        entry_status(entry) == STATUS_PASS && (mismatches || inputs == unjudged);
    if (mismatches < 0 || unjudged < 0 || unjudged > inputs || is_false_pass) {
        return fail(error, "its counts contradict its status, or each other");
    }
    FOR_EACH(example, examples) {
        if (!entry_validate_example(&op, example, error)) {
            return false;
        }
    }
    const json_t *const others[] = {json_object_get(entry, "worst"), entry_largest_error(entry)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (others[i] && !entry_validate_example(&op, others[i], error)) {
            return false;
        }
    }
    FOR_EACH(pattern, json_object_get(entry, "patterns")) {
        const json_t *example = json_object_get(pattern, "example");
        if (example && !entry_validate_example(&op, example, error)) {
            return false;
        }
    }
    return scope_is_valid(&op, entry, error);
}

bool entry_read_options(const json_t *words, const struct operation *op, struct contract *c,
                        struct message *error) {
    *c = contract_default(op);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *option = text_of(json_array_get(words, i));
        const char *name = option + strspn(option, "-");
        const struct contract_part *part = contract_part_find(name);
        const char *value = part && part->value ? text_of(json_array_get(words, ++i)) : "";
        if (!contract_set(c, op, name, value, error)) {
            return false;
        }
    }
    return true;
}

bool entry_contract(const json_t *entry, struct contract *c, struct message *error) {
    const struct operation op = entry_operation(entry);
    return entry_read_options(json_object_get(entry, "contract"), &op, c, error);
}

static void read_tally(const json_t *entry, const struct operation *op, struct tally *tally) {
    tally->inputs = get_count(entry, "inputs");
    tally->unjudged = get_count(entry, "unjudged");
    tally->digest = (uint32_t)get_bits(entry, "digest");
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        tally->classes[c].mismatches = get_count(json_object_get(entry, "classes"), class_names[c]);
        tally->classes[c].digest = (uint32_t)bits_in(
            json_object_get(json_object_get(entry, "class_digests"), class_names[c]));
        tally->mismatches += tally->classes[c].mismatches;
    }
    const json_t *cells = json_object_get(json_object_get(entry, "grid"), "mismatches");
    for (size_t i = 0; i < MIN_OF(json_array_size(cells), TALLY_BINS); i++) {
        tally->bins[i] = (uint64_t)json_integer_value(json_array_get(cells, i));
    }
    FOR_EACH(example, json_object_get(entry, "examples")) {
        if (text_is(example, "kind", "value")) {
            const struct example e = entry_example(op, example);
            tally_offer_first(tally, class_of(op, e.input), &e);
            tally_offer_worst(
                tally, &e,
                json_object_get(entry, "accuracy") ? 0 : example_distance(op->result, &e));
        }
    }
}

struct error_sizes entry_error_sizes(const json_t *accuracy) {
    struct error_sizes sizes = {json_number_value(json_object_get(accuracy, "max_abs")),
                                .relative =
                                    json_number_value(json_object_get(accuracy, "max_rel"))};
    for (size_t rung = 0; rung < RUNGS; rung++) {
        sizes.past[rung] =
            json_number_value(json_array_get(json_object_get(accuracy, "max_abs_past"), rung));
    }
    return sizes;
}

static void read_accuracy(const json_t *entry, struct check *check) {
    const json_t *json = json_object_get(entry, "accuracy");
    const json_t *rows = json_object_get(json, "by_exponent");
    struct accuracy *a = &check->tally.accuracy;
    a->misrounded = get_count(json, "not_correctly_rounded");
    a->specials = get_count(json, "special");
    a->sizes = entry_error_sizes(json);
    for (size_t i = 0; i < MIN_OF(json_array_size(rows), TALLY_ROWS); i++) {
        a->rows[i] = (float)MIN_OF(fabs(json_number_value(json_array_get(rows, i))), ULPS_MOST);
    }
    if (json && entry_largest_error(entry) && ulps_measured(&check->op, &check->contract)) {
        const struct example e = entry_example(&check->op, entry_largest_error(entry));
        const bool finite = !ulps_special(&check->op, &check->contract, e.input, e.expected, e.got);
        accuracy_offer(a, &e, finite ? ulps_of(&check->op, &check->contract, e.input, e.got) : 0,
                       !ulps_passes(&check->op, &check->contract, e.input, e.expected, e.got));
    }
}

static void read_findings(const json_t *entry, struct check *check) {
    FOR_EACH(each, json_object_get(entry, "findings")) {
        struct finding *f =
            &check->findings[entry_choice(finding_names, FINDING_COUNT, get_text(each, "kind"))];
        f->count = get_count(each, "count");
        f->digest = (uint32_t)get_bits(each, "digest");
        text_set(&f->text, "%s", get_text(each, "text"));
        f->host_env = json_string_value(json_object_get(each, "host_env"));
        FOR_EACH(example, json_object_get(entry, "examples")) {
            if (same_member(example, each, "kind")) {
                f->shows =
                    json_is_string(json_object_get(example, "got")) ? SHOWS_RESULT : SHOWS_INPUT;
                f->example = entry_example(&check->op, example);
            }
        }
    }
    FOR_EACH(note, json_object_get(entry, "notes")) {
        text_set(check_note(check), "%s", text_of(note));
    }
}

static void read_passes(const json_t *entry, struct check *check) {
    const json_t *shuffled = json_object_get(entry, "shuffled");
    check->longest_call = get_count(entry, "longest_call");
    check->shapes = entry_shapes(entry);
    check->lanes = get_count(entry, "lanes");
    check->packing = get_text(entry, "packing");
    check->shuffled = (struct shuffled_results){
        get_count(shuffled, "inputs"), get_count(shuffled, "mismatches"),
        (uint32_t)get_bits(shuffled, "digest"),
        json_number_value(json_object_get(shuffled, "max_ulp")), get_count(shuffled, "special")};
    for (enum host_env env = HOST_FTZ; env < HOST_COUNT; env++) {
        const json_t *host = json_object_get(json_object_get(entry, "hosts"), host_env_names[env]);
        check->hosts[env] =
            (struct host_results){get_count(host, "inputs"), get_count(host, "mismatches"),
                                  (uint32_t)get_bits(host, "digest")};
    }
}

/* Whether a part's `span` is the range of x that its entry's scope has. */
static bool has_x_range(const json_t *part, const struct check *check) {
    const json_t *texts = json_object_get(part, "span");
    const struct x_range *x_range = &check->coverage.x_range;
    for (size_t i = 0; i < x_range->count; i++) {
        struct x_range one;
        struct message unused;
        if (!x_range_parse(check->op.source, text_of(json_array_get(texts, i)), &one, &unused) ||
            one.at[0].low != x_range->at[i].low || one.at[0].high != x_range->at[i].high) {
            return false;
        }
    }
    return x_range->count > 0 && x_range->count == json_array_size(texts);
}

static bool read_part(const json_t *entry, struct check *check, struct message *error) {
    const json_t *json = json_object_get(entry, "part");
    struct part *part = &check->part;
    *part = (struct part){
        .name = text_word("%s", get_text(json, "name")),
        .first = get_count(json, "first"),
        .count = get_count(json, "count"),
        .total = get_count(json, "total"),
        .code = text_word("%s", get_text(json, "code")),
        .plan = text_word("%s", get_text(json, "plan")),
        .density = (int)get_count(json, "density"),
        .seed = get_count(json, "seed"),
        .excused = get_count(json, "excused"),
        .idle = get_flag(json, "idle"),
        .saved = get_flag(json, "saved"),
        .sample = text_word("%s", get_text(json, "sample")),
        .leads = get_flag(json, "leads"),
        .entry = entry,
    };
    check->tally.outputs = (uint32_t)get_bits(json, "outputs");
    check->replay = (struct replay){get_text(json, "program"), get_text(json, "options"),
                                    .rerun = get_text(json, "rerun")};
    const bool is_inside = part->total <= INT64_MAX && part->first <= part->total &&
                           part->count <= part->total - part->first;
    if (check->coverage.inputs == INPUTS_UNKNOWN || !is_inside || !has_x_range(json, check)) {
        return fail(error, "its part lies outside its domain");
    }
    return true;
}

static bool read_results(const json_t *entry, struct check *check, struct message *error) {
    const json_t *cause = json_object_get(json_object_get(entry, "diagnosis"), "options");
    if (!entry_contract(entry, &check->contract, error) ||
        !entry_read_options(cause, &check->op, &check->cause, error) ||
        !read_part(entry, check, error)) {
        return false;
    }
    if (check->coverage.inputs != INPUTS_DRAWN) {
        read_tally(entry, &check->op, &check->tally);
        read_accuracy(entry, check);
        read_passes(entry, check);
    }
    if (check->op.block) {
        blocks_read(entry, check);
    }
    faults_read(entry, check);
    read_findings(entry, check);
    if (check_mismatches(check) != get_count(entry, "mismatches")) {
        return fail(error, "its counts do not add up");
    }
    return patterns_read_part(json_object_get(entry, "part"), check, error);
}

bool entry_read(const json_t *entry, struct check *check, struct message *error) {
    const json_t *diagnosis = json_object_get(entry, "diagnosis");
    *check = (struct check){
        .id = get_text(entry, "id"),
        .op = entry_operation(entry),
        .subject = get_text(entry, "subject"),
        .against = json_object_get(entry, "against")
                       ? get_text(json_object_get(entry, "against"), "text")
                       : NULL,
        .build = get_text(entry, "build"),
        .compiler = get_text(entry, "compiler"),
        .note = get_text(entry, "note"),
        .line = get_count(entry, "line"),
        .symbols = json_object_get(entry, "symbols"),
        .effort = get_text(entry, "effort"),
        .seed = get_count(entry, "seed"),
        .coverage = entry_coverage(entry),
        .ending = entry_ending(entry),
        .status = entry_status(entry),
        .exhaustive = get_flag(entry, "exhaustive"),
        .oracle = text_word("%s", get_text(entry, "oracle")),
        .host = text_word("%s", get_text(entry, "host_env")),
        .device = text_word("%s", get_text(entry, "device")),
        .side = text_word("%s", get_text(entry, "side")),
        .seconds = json_number_value(json_object_get(entry, "seconds")),
        .diagnosed = diagnosis != NULL,
        .observed = (enum observed)entry_choice(observed_names, OBSERVED_COUNT,
                                                get_text(entry, "observed")),
    };
    text_set(&check->reason, "%s", get_text(entry, "reason"));
    text_set(&check->summary, "%s",
             diagnosis ? get_text(diagnosis, "summary") : get_text(entry, "observation"));
    if (!read_results(entry, check, error)) {
        return fail(error, "%s is damaged: %s", check->id, error->text);
    }
    return true;
}
