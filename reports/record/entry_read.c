#include "reports/record/entry.h"

#include "oracle/format/value.h"
#include "oracle/reference/ulps.h"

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

enum status entry_status(const json_t *entry) {
    return (enum status)index_of(status_names, STATUS_COUNT, get_text(entry, "status"));
}

struct operation entry_operation(const json_t *entry) {
    struct operation op = {0};
    operation_find(get_text(entry, "operation"), &op);
    return op;
}

static uint64_t bits_of(const json_t *value) {
    return strtoull(text_of(value), NULL, 16);
}

struct example entry_example(const struct operation *op, const json_t *example) {
    struct example e = {
        .got = bits_of(json_object_get(example, "got")),
        .expected = {bits_of(json_object_get(example, "want")),
                     (enum expected_rule)(index_of(accepts_names, COUNT_OF(accepts_names),
                                                   get_text(example, "accepts")) %
                                          COUNT_OF(accepts_names))},
        .shows_alone = get_flag(example, "alone"),
        .misfit = strtoll(get_text(example, "got_value"), NULL, 10),
    };
    for (int i = 0; i < op->operands; i++) {
        e.input.x[i] = bits_of(json_array_get(json_object_get(example, "input"), (size_t)i));
    }
    return e;
}

const json_t *entry_largest_error(const json_t *entry) {
    const json_t *largest = json_object_get(json_object_get(entry, "accuracy"), "largest");
    return largest ? largest : json_object_get(entry, "worst");
}

bool entry_stopped(const json_t *entry) {
    FOR_EACH(finding, json_object_get(entry, "findings")) {
        if (text_is(finding, "kind", "crash") || text_is(finding, "kind", "hang")) {
            return true;
        }
    }
    return get_flag(entry, "stopped");
}

bool entry_depends_on_host(const json_t *entry, enum host_env env) {
    const json_t *hosts = json_object_get(entry, "hosts");
    if (hosts) {
        return get_count(json_object_get(hosts, host_env_names[env]), "mismatches") > 0;
    }
    FOR_EACH(note, json_object_get(entry, "notes")) { /* The first records said so only there. */
        if (strstr(text_of(note), text_word("with --host-env %s,", host_env_names[env]).text)) {
            return true;
        }
    }
    return false;
}

static bool example_is_valid(const struct operation *op, const json_t *example,
                             struct message *error) {
    const json_t *input = json_object_get(example, "input");
    uint64_t bits = 0;
    bool valid = json_array_size(input) == (size_t)op->operands ||
                 fail(error, "an example does not have %d operands", op->operands);
    for (int i = 0; valid && i < op->operands; i++) {
        valid = value_parse_bits(operand_format(op, i), text_of(json_array_get(input, (size_t)i)),
                                 &bits, error);
    }
    return valid && value_parse_bits(op->result, get_text(example, "want"), &bits, error);
}

bool entry_validate(const json_t *entry, struct message *error) {
    const char *text = NULL;
    json_int_t counts[3];
    int exhaustive = 0;
    json_t *examples = NULL;
    json_error_t problem;
    if (json_unpack_ex((json_t *)entry, &problem, 0, "{ss ss ss sI sI sI sb so}", "id", &text,
                       "operation", &text, "status", &text, "inputs", &counts[0], "mismatches",
                       &counts[1], "unjudged", &counts[2], "exhaustive", &exhaustive, "examples",
                       &examples)) {
        return fail(error, "%s", problem.text);
    }
    const struct operation op = entry_operation(entry);
    if (!operation_find(get_text(entry, "operation"), &(struct operation){0})) {
        return fail(error, "this program does not know the operation '%.60s'",
                    get_text(entry, "operation"));
    }
    if (entry_status(entry) == STATUS_COUNT) {
        return fail(error, "'%.60s' is not a status", text);
    }
    if ((counts[0] | counts[1] | counts[2]) < 0 || counts[2] > counts[0] ||
        (entry_status(entry) == STATUS_PASS && (counts[1] || counts[0] == counts[2]))) {
        return fail(error, "its counts contradict its status, or each other");
    }
    FOR_EACH(example, examples) {
        if (!example_is_valid(&op, example, error)) {
            return false;
        }
    }
    const json_t *worst = json_object_get(entry, "worst");
    return (!worst || example_is_valid(&op, worst, error)) &&
           (!entry_largest_error(entry) ||
            example_is_valid(&op, entry_largest_error(entry), error));
}

static bool read_contract(const json_t *words, const struct operation *op, struct contract *c,
                          struct message *error) {
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *name = text_of(json_array_get(words, i));
        const char *value = strcmp(name, "--unfused") ? text_of(json_array_get(words, ++i)) : "";
        if (!contract_set(c, op, name + strspn(name, "-"), value, error)) {
            return false;
        }
    }
    return true;
}

static void read_tally(const json_t *entry, const struct operation *op, struct tally *tally) {
    tally->inputs = get_count(entry, "inputs");
    tally->unjudged = get_count(entry, "unjudged");
    tally->digest = (uint32_t)bits_of(json_object_get(entry, "digest"));
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        tally->classes[c].mismatches = get_count(json_object_get(entry, "classes"), class_names[c]);
        tally->classes[c].digest = (uint32_t)bits_of(
            json_object_get(json_object_get(entry, "class_digests"), class_names[c]));
        tally->mismatches += tally->classes[c].mismatches;
    }
    const json_t *cells = json_object_get(json_object_get(entry, "grid"), "mismatches");
    for (size_t i = 0; i < MIN_OF(json_array_size(cells), TALLY_BINS); i++) {
        tally->bins[i] = (uint64_t)json_integer_value(json_array_get(cells, i));
    }
    FOR_EACH(example, json_object_get(entry, "examples")) {
        if (text_is(example, "kind", "value") && op->kind != OPERATION_ATOMIC_ADD) {
            const struct example e = entry_example(op, example);
            tally_offer_first(tally, class_of(op, e.input), &e);
            tally_offer_worst(
                tally, &e,
                json_object_get(entry, "accuracy") ? 0 : example_distance(op->result, &e));
        }
    }
}

static void read_accuracy(const json_t *entry, struct check *check) {
    const json_t *json = json_object_get(entry, "accuracy");
    const json_t *rows = json_object_get(json, "by_exponent");
    struct accuracy *a = &check->tally.accuracy;
    a->misrounded = get_count(json, "not_correctly_rounded");
    a->specials = get_count(json, "special");
    for (size_t i = 0; i < MIN_OF(json_array_size(rows), TALLY_ROWS); i++) {
        a->rows[i] = (float)MIN_OF(fabs(json_number_value(json_array_get(rows, i))), ULPS_MOST);
    }
    if (json && entry_largest_error(entry) && ulps_measured(&check->op, &check->contract)) {
        const struct example e = entry_example(&check->op, entry_largest_error(entry));
        const bool finite = !ulps_special(&check->op, e.input, e.expected, e.got);
        accuracy_offer(a, &e, finite ? ulps_of(&check->op, &check->contract, e.input, e.got) : 0,
                       !ulps_passes(&check->op, &check->contract, e.input, e.expected, e.got));
    }
}

static void read_findings(const json_t *entry, struct check *check) {
    FOR_EACH(each, json_object_get(entry, "findings")) {
        struct finding *f =
            &check->findings[index_of(finding_names, FINDING_COUNT, get_text(each, "kind")) %
                             FINDING_COUNT];
        f->count = get_count(each, "count");
        f->digest = (uint32_t)bits_of(json_object_get(each, "digest"));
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
    check->shuffled = (struct shuffled_results){
        get_count(shuffled, "inputs"), get_count(shuffled, "mismatches"),
        (uint32_t)bits_of(json_object_get(shuffled, "digest")),
        json_number_value(json_object_get(shuffled, "max_ulp")), get_count(shuffled, "special")};
    for (enum host_env env = HOST_FTZ; env < HOST_COUNT; env++) {
        const json_t *host = json_object_get(json_object_get(entry, "hosts"), host_env_names[env]);
        check->hosts[env] =
            (struct host_results){get_count(host, "inputs"), get_count(host, "mismatches"),
                                  (uint32_t)bits_of(json_object_get(host, "digest"))};
    }
}

static bool read_part(const json_t *json, struct check *check, struct message *error) {
    struct part *part = &check->part;
    *part = (struct part){
        .name = text_word("%s", get_text(json, "name")),
        .first = get_count(json, "first"),
        .count = get_count(json, "count"),
        .total = get_count(json, "total"),
        .code = text_word("%s", get_text(json, "code")),
        .plan = text_word("%s", get_text(json, "plan")),
        .coverage = text_word("%s", get_text(json, "coverage")),
        .density = (int)get_count(json, "density"),
        .seed = get_count(json, "seed"),
        .excused = get_count(json, "excused"),
        .idle = get_flag(json, "idle"),
        .saved = get_flag(json, "saved"),
        .sample = text_word("%s", get_text(json, "sample")),
        /* The first records have only the name to tell by. */
        .leads = json_object_get(json, "leads")
                     ? get_flag(json, "leads")
                     : !strncmp(get_text(json, "name"), "shard 1/", strlen("shard 1/")),
    };
    check->tally.outputs = (uint32_t)bits_of(json_object_get(json, "outputs"));
    const json_t *x_range = json_object_get(json, "span");
    for (struct x_range *s = &part->x_range; s->count < MIN_OF(json_array_size(x_range), 2);
         s->count++) {
        struct x_range one;
        if (!x_range_parse(check->op.source, text_of(json_array_get(x_range, s->count)), &one,
                           error)) {
            return false;
        }
        s->at[s->count] = one.at[0];
    }
    check->replay = (struct replay){get_text(json, "program"), get_text(json, "options"),
                                    get_text(json, "rerun"), false};
    return (part->x_range.count && part->total <= INT64_MAX && part->first <= part->total &&
            part->count <= part->total - part->first) ||
           fail(error, "its part lies outside its domain");
}

bool entry_read(const json_t *entry, struct check *check, struct message *error) {
    const json_t *diagnosis = json_object_get(entry, "diagnosis");
    const json_t *contention = json_object_get(entry, "contention");
    *check = (struct check){
        .id = get_text(entry, "id"),
        .op = entry_operation(entry),
        .subject = get_text(entry, "subject"),
        .build = get_text(entry, "build"),
        .symbols = json_object_get(entry, "symbols"),
        .planned = text_word("%s", get_text(entry, "planned")),
        .effort = get_text(entry, "effort"),
        .memory = get_text(entry, "memory"),
        .seed = get_count(entry, "seed"),
        .stopped = entry_stopped(entry),
        .status = entry_status(entry),
        .contention = {get_count(contention, "contended"), get_count(contention, "forced"),
                       get_count(contention, "links"), get_count(contention, "moved")},
        .exhaustive = get_flag(entry, "exhaustive"),
        .coverage = text_word("%s", get_text(entry, "coverage")),
        .oracle = text_word("%s", get_text(entry, "oracle")),
        .host = text_word("%s", get_text(entry, "host_env")),
        .device = text_word("%s", get_text(entry, "device")),
        .primitives = text_word("%s", get_text(entry, "primitives")),
        .seconds = json_number_value(json_object_get(entry, "seconds")),
        .diagnosed = diagnosis != NULL,
    };
    text_set(&check->reason, "%s", get_text(entry, "reason"));
    text_set(&check->summary, "%s",
             diagnosis ? get_text(diagnosis, "summary") : get_text(entry, "observation"));
    read_tally(entry, &check->op, &check->tally);
    read_findings(entry, check);
    read_passes(entry, check);
    const bool contracted =
        read_contract(json_object_get(entry, "contract"), &check->op, &check->contract, error);
    if (contracted) {
        read_accuracy(entry, check);
    }
    return (contracted &&
            read_contract(json_object_get(diagnosis, "options"), &check->op, &check->cause,
                          error) &&
            read_part(json_object_get(entry, "part"), check, error) &&
            (check_mismatches(check) == get_count(entry, "mismatches") ||
             fail(error, "its counts do not add up"))) ||
           fail(error, "%s is damaged: %s", check->id, error->text);
}
