#include "reports/json.h"

#include "build_info.h"
#include "oracle/value.h"

#include <mpfr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* Jansson refuses text that is not UTF-8, and a subject's messages may hold anything. */
static json_t *string(const char *text) {
    json_t *value = json_string(text);
    if (!value) {
        char *ascii = allocate(strlen(text) + 1, 1);
        for (size_t i = 0; text[i]; i++) {
            ascii[i] = (char)(text[i] & 0x80 ? '?' : text[i]);
        }
        value = json_string(ascii);
        free(ascii);
    }
    return value;
}

static void set_text(json_t *object, const char *key, const char *text) {
    if (text && *text) {
        json_object_set_new(object, key, string(text));
    }
}

static json_t *count(uint64_t n) {
    return json_integer((json_int_t)n);
}

static json_t *options_json(const struct contract *c, const struct format *result) {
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
    static const char *const rules[] = {"these bits", "any NaN", "any quiet NaN", "anything"};
    const struct operation *op = &check->op;
    json_t *input = json_array();
    for (int i = 0; i < op->operands; i++) {
        json_array_append_new(
            input, json_string(value_hex(operand_format(op, i), example->input.x[i]).text));
    }
    json_t *object = json_pack("{so ss? ss ss ss so}", "input", input, "got",
                               has_result ? value_hex(op->result, example->got).text : NULL, "want",
                               value_hex(op->result, example->want.bits).text, "accepts",
                               rules[example->want.rule], "kind", kind, "replay", string(replay));
    if (op->kind != OPERATION_ATOMIC_ADD) {
        set_text(object, "class", class_names[class_of(op, example->input)]);
    }
    free(replay);
    return object;
}

static json_t *value_example_json(const struct check *check, const struct example *example) {
    return example_json(check, example, "value", true, check_replay(check, example, NULL));
}

static void add_examples(json_t *object, const struct check *check) {
    struct example kept[TALLY_EXAMPLES + FINDING_COUNT];
    size_t n = tally_examples(&check->tally, kept);
    json_t *examples = json_array();
    for (size_t i = 0; i < n; i++) {
        json_array_append_new(examples, value_example_json(check, &kept[i]));
    }
    json_t *findings = json_array();
    for (enum finding_kind kind = 0; kind < FINDING_COUNT; kind++) {
        const struct finding *f = &check->findings[kind];
        if (!f->count) {
            continue;
        }
        char *replay = check_replay_finding(check, kind);
        json_array_append_new(findings, json_pack("{ss so so so}", "kind", finding_names[kind],
                                                  "count", count(f->count), "text",
                                                  string(f->text.text), "replay", string(replay)));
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

static void add_whereabouts(json_t *object, const struct check *check) {
    const struct tally *tally = &check->tally;
    const struct format *source = check->op.source;
    json_t *classes = json_object();
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        json_object_set_new(classes, class_names[c], count(tally->classes[c].mismatches));
    }
    json_t *ranges = json_array();
    uint64_t bounds[2];
    uint64_t wrong = 0;
    for (size_t bin = 0; tally_next_range(tally, &check->op, &bin, bounds, &wrong);) {
        json_array_append_new(
            ranges, json_pack("{ss ss so}", "from", value_hex(source, bounds[0]).text, "to",
                              value_hex(source, bounds[1]).text, "mismatches", count(wrong)));
    }
    json_object_set_new(object, "classes", classes);
    json_object_set_new(object, "ranges", ranges);
    if (tally->distance) {
        json_object_set_new(object, "worst", value_example_json(check, &tally->worst));
    }
}

static json_t *check_json(const struct check *check) {
    const struct tally *tally = &check->tally;
    const uint64_t mismatches = check_mismatches(check);
    const bool measured = mismatches == tally->mismatches && tally->distance <= INT64_MAX &&
                          tally->inputs > tally->unjudged;
    json_t *object = json_pack(
        "{ss ss so so ss so so so sb so sf}", "id", check->id.text, "operation",
        operation_name(&check->op).text, "subject", string(check->subject), "contract",
        options_json(&check->contract, check->op.result), "status", status_names[check->status],
        "inputs", count(tally->inputs), "mismatches", count(mismatches), "unjudged",
        count(tally->unjudged), "exhaustive", check->exhaustive, "max_ulp",
        measured ? count(tally->distance) : json_null(), "seconds", check->seconds);
    set_text(object, "reason", check->reason.text);
    set_text(object, "coverage", check->coverage.text);
    set_text(object, "oracle", check->oracle.text);
    set_text(object, "host_env", check->host.text);
    set_text(object, "device", check->device.text);
    set_text(object, "build", check->build);
    set_text(object, "primitives", check->primitives.text);
    if (check->op.kind == OPERATION_ATOMIC_ADD) {
        const struct contention *c = &check->contention;
        json_object_set_new(object, "contention",
                            json_pack("{so so so so}", "contended", count(c->contended), "forced",
                                      count(c->forced), "links", count(c->links), "moved",
                                      count(c->moved)));
    } else {
        add_whereabouts(object, check);
    }
    add_examples(object, check);
    if (check->diagnosed) {
        json_object_set_new(object, "diagnosis",
                            json_pack("{ss so}", "summary", check->summary.text, "options",
                                      options_json(&check->cause, check->op.result)));
    } else {
        set_text(object, "observation", check->summary.text);
    }
    json_t *notes = json_array();
    for (size_t i = 0; i < check->note_count; i++) {
        json_array_append_new(notes, string(check->notes[i].text));
    }
    json_object_set_new(object, "notes", notes);
    return object;
}

static struct word cpu_name(void) {
    struct utsname system;
    uname(&system);
    struct word name = text_word("%s", system.machine);
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (file) {
        struct message line;
        while (fgets(line.text, sizeof line.text, file) &&
               sscanf(line.text, "model name : %95[^\n]", name.text) != 1) {
        }
        fclose(file);
    }
    return name;
}

json_t *record_json(const struct record *record) {
    json_t *checks = json_array();
    const char *gpu = NULL;
    for (size_t i = 0; i < record->count; i++) {
        json_array_append_new(checks, check_json(&record->checks[i]));
        gpu = record->checks[i].device.text[0] ? record->checks[i].device.text : gpu;
    }
    struct word time;
    struct tm utc;
    strftime(time.text, sizeof time.text, "%FT%TZ", gmtime_r(&record->started, &utc));
    return json_pack("{si s{ss ss ss? ss ss ss ss so si ss} so}", "version", 1, "environment",
                     "everyfloat", BUILD_VERSION, "cpu", cpu_name().text, "gpu", gpu, "compiler",
                     BUILD_COMPILER, "flags", BUILD_FLAGS, "mpfr", mpfr_get_version(), "commit",
                     BUILD_COMMIT, "seed", count(record->seed), "threads", record->threads, "time",
                     time.text, "checks", checks);
}
