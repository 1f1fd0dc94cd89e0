#include "reports/render/view.h"

#include "oracle/format/value.h"

const char *view_label(const json_t *entry) {
    static const char *const labels[STATUS_COUNT] = {"INCOMPLETE", "pass", "FAIL", "ERROR", "skip"};
    return labels[entry_status(entry)];
}

static uint64_t wrong_values(const json_t *entry) {
    uint64_t total = 0;
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        total += get_count(json_object_get(entry, "classes"), class_names[c]);
    }
    return total;
}

struct message view_verdict(const json_t *entry, int width) {
    const char *unit = *get_text(entry, "unit") ? get_text(entry, "unit") : "inputs";
    const uint64_t others = get_count(entry, "mismatches");
    struct message text;
    if (entry_status(entry) != STATUS_PASS && entry_status(entry) != STATUS_FAIL) {
        const char *reason = get_text(entry, "reason");
        text_set(&text, "%.*s%s", (int)strcspn(reason, "\n"), reason,
                 strchr(reason, '\n') ? " see below" : "");
        return text;
    }
    const struct word inputs =
        text_word("%s %s", text_count(get_count(entry, "inputs")).text, unit);
    if (wrong_values(entry)) {
        text_set(&text, "%s of %s wrong", text_count(wrong_values(entry)).text, inputs.text);
    } else if (others) {
        text_set(&text, "%s %s after %s", text_count(others).text,
                 others == 1 ? "failure" : "failures", inputs.text);
    } else {
        const int digits = MAX_OF(width - (int)strlen(" inputs"), 0);
        text_set(&text, "%*s %s", digits, text_count(get_count(entry, "inputs")).text, unit);
    }
    if (get_count(entry, "unjudged")) {
        text_add(&text, ", %s unjudged", text_count(get_count(entry, "unjudged")).text);
    }
    if (json_object_get(entry, "accuracy")) {
        text_add(&text, ", max %.6g ulp", json_number_value(json_object_get(entry, "max_ulp")));
    }
    if (*get_text(entry, "evidence")) {
        text_add(&text, ", %s", get_text(entry, "evidence"));
    }
    text_add(&text, " (%s)  %.2f s", get_text(entry, "coverage"),
             json_number_value(json_object_get(entry, "seconds")));
    return text;
}

static void row(json_t *rows, const char *label, const char *text) {
    if (*text) {
        json_array_append_new(rows, json_pack("[oo]", json_text(label), json_text(text)));
    }
}

static void example_row(json_t *rows, const char *label, const struct operation *op,
                        const json_t *example, const char *remark) {
    const struct example e = entry_example(op, example);
    struct message text = value_input(op, e.input);
    text_add(&text, "   got %s   want %s%s", example_got(op->result, &e).text,
             value_expected(op->result, e.expected).text, remark);
    row(rows, label, text.text);
}

static const json_t *first_example(const json_t *entry, const char *kind) {
    FOR_EACH(example, json_object_get(entry, "examples")) {
        if (text_is(example, "kind", kind)) {
            return example;
        }
    }
    return NULL;
}

static void add_whereabouts(json_t *rows, const json_t *entry, const struct operation *op) {
    enum { RANGES_SHOWN = 4 };
    struct message text = {{0}};
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        const uint64_t n = get_count(json_object_get(entry, "classes"), class_names[c]);
        if (n) {
            text_add(&text, "%s%s %s", text.text[0] ? "; " : "", text_count(n).text,
                     class_names[c]);
        }
    }
    row(rows, "classes", text.text);
    const json_t *ranges =
        json_object_get(entry, "diagnosis") ? NULL : json_object_get(entry, "ranges");
    for (size_t i = 0; i < MIN_OF(json_array_size(ranges), RANGES_SHOWN); i++) {
        const json_t *range = json_array_get(ranges, i);
        text_set(&text, "%s %s %s:%s", text_count(get_count(range, "mismatches")).text,
                 op->operands > 1 ? "with x in" : "in", get_text(range, "from"),
                 get_text(range, "to"));
        row(rows, i ? "" : "ranges", text.text);
    }
    if (json_array_size(ranges) > RANGES_SHOWN) {
        row(rows, "", text_word("and %zu more", json_array_size(ranges) - RANGES_SHOWN).text);
    }
}

static void add_acceptance(json_t *rows, const json_t *entry, const json_t *diagnosis) {
    const struct message asked = json_joined(json_object_get(entry, "contract"), " ");
    const struct message found = json_joined(json_object_get(diagnosis, "options"), " ");
    struct message text;
    if (asked.text[0] && found.text[0]) {
        text_set(&text, "use %s in place of %s", found.text, asked.text);
    } else {
        text_set(&text, "%s %s%s", found.text[0] ? "add" : "drop", found.text, asked.text);
    }
    text_add(&text, " if that is intended");
    row(rows, "accept", text.text);
}

static bool is_listed(const json_t *entry, const json_t *example) {
    FOR_EACH(listed, json_object_get(entry, "examples")) {
        if (same_member(listed, example, "input") && text_is(listed, "kind", "value")) {
            return true;
        }
    }
    return false;
}

static void add_accuracy(json_t *rows, const json_t *entry, const struct operation *op) {
    const json_t *accuracy = json_object_get(entry, "accuracy");
    const uint64_t misrounded = get_count(accuracy, "not_correctly_rounded");
    const uint64_t specials = get_count(accuracy, "special");
    struct message text;
    const json_t *largest = entry_largest_error(entry);
    if (misrounded && largest) {
        const double error = json_number_value(json_object_get(entry, "max_ulp"));
        const bool fails = is_listed(entry, largest);
        example_row(
            rows, fails ? "worst" : "largest", op, largest,
            text_word("   (%.6g ulp from the exact value%s)", error, fails ? "" : ", which passes")
                .text);
    }
    if (misrounded && (specials || misrounded != get_count(entry, "mismatches"))) {
        text_set(&text, "%s finite results are not correctly rounded", text_count(misrounded).text);
        row(rows, "rounding", text.text);
    }
    if (specials) {
        text_set(&text, "%s with a wrong NaN, infinity, sign or exact case, which no bound excuses",
                 text_count(specials).text);
        row(rows, "special", text.text);
    }
    if (*get_text(accuracy, "bound") && entry_status(entry) == STATUS_FAIL) {
        row(rows, "bound",
            text_word("it passes with --max-ulp %s", get_text(accuracy, "bound")).text);
    }
}

static void add_values(json_t *rows, const json_t *entry, const struct operation *op) {
    const json_t *first = first_example(entry, "value");
    const json_t *worst = json_object_get(entry, "worst");
    if (!first) {
        add_accuracy(rows, entry, op);
        return;
    }
    add_whereabouts(rows, entry, op);
    example_row(rows, "first", op, first, "");
    add_accuracy(rows, entry, op);
    if (worst && !json_object_get(entry, "accuracy") && !same_member(worst, first, "input")) {
        const struct example e = entry_example(op, worst);
        const uint64_t distance = example_distance(op->result, &e);
        example_row(rows, "worst", op, worst,
                    distance == DISTANCE_NONE
                        ? ""
                        : text_word("   (%s ulp off)", text_count(distance).text).text);
    }
    if (json_object_get(entry, "diagnosis")) {
        add_acceptance(rows, entry, json_object_get(entry, "diagnosis"));
    }
    row(rows, "replay", get_text(first, "replay"));
}

static void add_findings(json_t *rows, const json_t *entry, const struct operation *op) {
    const json_t *findings = json_object_get(entry, "findings");
    FOR_EACH(finding, findings) {
        struct message text;
        text_set(&text, "%s", get_text(finding, "text"));
        if (get_count(finding, "count") > 1) {
            text_add(&text, " (first of %s)", text_count(get_count(finding, "count")).text);
        }
        row(rows, get_text(finding, "kind"), text.text);
        const json_t *example = first_example(entry, get_text(finding, "kind"));
        if (json_is_string(json_object_get(example, "got"))) {
            example_row(rows, "", op, example, "");
        }
        if (!same_member(finding, json_array_get(findings, finding_at + 1), "replay")) {
            row(rows, "replay", get_text(finding, "replay"));
        }
    }
}

json_t *view_rows(const json_t *entry) {
    const struct operation op = entry_operation(entry);
    json_t *rows = json_array();
    row(rows, "cause", get_text(json_object_get(entry, "diagnosis"), "summary"));
    row(rows, "cause", get_text(entry, "observation"));
    add_values(rows, entry, &op);
    add_findings(rows, entry, &op);
    FOR_EACH(note, json_object_get(entry, "notes")) {
        row(rows, "note", text_of(note));
    }
    return rows;
}

struct word view_totals(const json_t *records) {
    const size_t open =
        records_count(records, STATUS_ERROR) + records_count(records, STATUS_INCOMPLETE);
    bool in_part = false;
    FOR_EACH(record, records) {
        const json_t *part = json_object_get(json_array_get(record_checks(record), 0), "part");
        in_part = in_part || get_count(part, "count") < get_count(part, "total");
    }
    return text_word("%zu passed, %zu failed, %zu skipped%s%s", records_count(records, STATUS_PASS),
                     records_count(records, STATUS_FAIL), records_count(records, STATUS_SKIPPED),
                     open ? text_word(", %zu unanswered", open).text : "",
                     in_part ? " (in a shard, not yet merged)" : "");
}
