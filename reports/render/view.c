#include "reports/render/view.h"

#include "oracle/format/value.h"

const char *view_label(const json_t *entry) {
    static const char *const labels[STATUS_COUNT] = {"INCOMPLETE", "pass", "FAIL", "ERROR", "skip"};
    return entry_is_known(entry) ? "known" : labels[entry_status(entry)];
}

static uint64_t wrong_values(const json_t *entry) {
    const json_t *blocks = json_object_get(entry, "blocks");
    uint64_t total = get_count(blocks, "wrong_scales") + get_count(blocks, "wrong_elements");
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        total += get_count(json_object_get(entry, "classes"), class_names[c]);
    }
    return total;
}

/* "3 scales and 1 element". */
static struct message wrong_in_blocks(const json_t *entry) {
    static const char *const parts[][2] = {{"wrong_scales", "scale"},
                                           {"wrong_elements", "element"}};
    struct message text = {""};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const uint64_t n = get_count(json_object_get(entry, "blocks"), parts[i][0]);
        if (n) {
            text_add(&text, "%s%s %s%s", text.text[0] ? " and " : "", text_count(n).text,
                     parts[i][1], n > 1 ? "s" : "");
        }
    }
    return text;
}

static struct word ulps_text(double error) {
    const struct word digits = text_word("%.6g", error);
    /* A bound is most often whole, and an error that is a trifle over one must not read as within
     * it. */
    const bool looks_whole =
        error < 1000 && error > strtod(digits.text, NULL) && !strpbrk(digits.text, ".e");
    return text_word("%s%s", error >= ULPS_MOST || looks_whole ? "over " : "", digits.text);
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
        text = json_object_get(entry, "blocks") ? wrong_in_blocks(entry) : (struct message){""};
        if (text.text[0]) {
            text_add(&text, " wrong in %s", inputs.text);
        } else {
            text_set(&text, "%s of %s wrong", text_count(wrong_values(entry)).text, inputs.text);
        }
        if (others > wrong_values(entry)) {
            const uint64_t more = others - wrong_values(entry);
            text_add(&text, ", and %s other failure%s", text_count(more).text, more > 1 ? "s" : "");
        }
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
    FOR_EACH(word, json_object_get(entry, "contract")) {
        text_add(&text, "%s", strcmp(text_of(word), "--flags") == 0 ? ", with flags" : "");
        if (strcmp(text_of(word), "--ignore") == 0) {
            text_add(&text, ", ignoring %s",
                     text_of(json_array_get(json_object_get(entry, "contract"), word_at + 1)));
        }
    }
    if (json_object_get(entry, "accuracy")) {
        const json_t *shuffled = json_object_get(json_object_get(entry, "shuffled"), "max_ulp");
        const double own = json_number_value(json_object_get(entry, "max_ulp"));
        const bool only_shuffled_fail = others && !wrong_values(entry);
        text_add(
            &text, ", max %s ulp",
            ulps_text(only_shuffled_fail ? MAX_OF(own, json_number_value(shuffled)) : own).text);
    }
    if (json_object_get(entry, "against")) {
        text_add(&text, ", against the user's reference");
    }
    if (get_count(entry, "lanes") >
        MAX_OF(get_count(json_object_get(entry, "blocks"), "size"), 1)) {
        text_add(&text, ", in multiples of %s", text_count(get_count(entry, "lanes")).text);
    }
    if (entry_shapes(entry) != SHAPES_ALL) {
        text_add(&text, ", %s shapes",
                 entry_shapes(entry) == SHAPES_NONE ? "no" : shapes_names[entry_shapes(entry)]);
    }
    if (*get_text(entry, "evidence")) {
        text_add(&text, ", %s", get_text(entry, "evidence"));
    }
    if (*get_text(entry, "side")) {
        text_add(&text, ", %s", get_text(entry, "side"));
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
    const json_t *ranges = json_object_get(entry, "diagnosis") || json_object_get(entry, "patterns")
                               ? NULL
                               : json_object_get(entry, "ranges");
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
        example_row(rows, fails ? "worst" : "largest", op, largest,
                    text_word("   (%s ulp from the %s%s)", ulps_text(error).text,
                              op->reference == op->result ? "reference" : "exact value",
                              fails ? "" : ", which passes")
                        .text);
    }
    if (misrounded && (specials || misrounded != get_count(entry, "mismatches"))) {
        text_set(&text, "%s finite results are not correctly rounded", text_count(misrounded).text);
        row(rows, "rounding", text.text);
    }
    if (specials) {
        text_set(
            &text,
            "%s with a wrong NaN, infinity, sign or exact case, which no bound in ulps excuses",
            text_count(specials).text);
        row(rows, "special", text.text);
    }
    if (json_object_get(accuracy, "max_abs") &&
        json_number_value(json_object_get(entry, "max_ulp")) > 0) {
        const struct error_sizes sizes = entry_error_sizes(accuracy);
        text_set(&text, "absolute error up to %.4g; relative up to %.4g, among normal values",
                 sizes.absolute, sizes.relative);
        row(rows, "errors", text.text);
    }
    text = json_joined(json_object_get(accuracy, "suggested"), " ");
    if (!text.text[0] && *get_text(accuracy, "bound")) {
        text_set(&text, "--max-ulp %s", get_text(accuracy, "bound"));
    }
    if (text.text[0] && entry_status(entry) == STATUS_FAIL) {
        const bool has_specials =
            specials || get_count(json_object_get(entry, "shuffled"), "special");
        row(rows, "bound",
            text_word("%sit passes with %s", has_specials ? "apart from special results, " : "",
                      text.text)
                .text);
    }
}

enum { PATTERNS_SHOWN = 5 };

/* The patterns that say more than a cause or a finding's own row does, as a new array. */
static json_t *own_patterns(const json_t *entry) {
    json_t *own = json_array();
    FOR_EACH(pattern, json_object_get(entry, "patterns")) {
        if (!json_object_get(pattern, "finding")) {
            json_array_append(own, pattern);
        }
    }
    return own;
}

/* If they do not all fit, the last line sums up the rest. */
static size_t patterns_shown(const json_t *patterns) {
    return json_array_size(patterns) <= PATTERNS_SHOWN ? json_array_size(patterns)
                                                       : PATTERNS_SHOWN - 1;
}

json_t *view_patterns(const json_t *entry) {
    json_t *patterns = json_object_get(entry, "diagnosis") ? json_array() : own_patterns(entry);
    for (const size_t shown = patterns_shown(patterns); json_array_size(patterns) > shown;) {
        json_array_remove(patterns, json_array_size(patterns) - 1);
    }
    return patterns;
}

static void add_patterns(json_t *rows, const json_t *patterns) {
    const size_t shown = patterns_shown(patterns);
    uint64_t rest = 0;
    FOR_EACH(pattern, patterns) {
        if (pattern_at >= shown) {
            rest += get_count(pattern, "count");
            continue;
        }
        struct message text;
        text_set(&text, "%s   [%s wrong", get_text(pattern, "text"),
                 text_count(get_count(pattern, "count")).text);
        const bool is_of_values =
            !text_is(pattern, "kind", "tail") && !text_is(pattern, "kind", "lanes");
        FOR_EACH(range, is_of_values ? json_object_get(pattern, "ranges") : NULL) {
            text_add(&text, "%s%s", range_at ? " and " : ", x in ", get_text(range, "from"));
            if (strcmp(get_text(range, "from"), get_text(range, "to")) != 0) {
                text_add(&text, ":%s", get_text(range, "to"));
            }
        }
        text_add(&text, "]");
        row(rows, "pattern", text.text);
    }
    if (rest) {
        row(rows, "pattern",
            text_word("and %zu smaller ones, which the record has   [%s wrong]",
                      json_array_size(patterns) - shown, text_count(rest).text)
                .text);
    }
}

/* One for each pattern that is shown, in their order. Returns the first. */
static const json_t *add_examples(json_t *rows, const json_t *entry, const struct operation *op) {
    json_t *patterns = own_patterns(entry);
    const json_t *first = NULL;
    for (size_t i = 0; i < patterns_shown(patterns); i++) {
        const json_t *example = json_object_get(json_array_get(patterns, i), "example");
        if (example) {
            example_row(rows, "example", op, example, "");
            first = first ? first : example;
        }
    }
    json_decref(patterns);
    if (!first) {
        first = first_example(entry, "value");
        example_row(rows, "example", op, first, "");
    }
    return first;
}

static void add_values(json_t *rows, const json_t *entry, const struct operation *op) {
    const json_t *worst = json_object_get(entry, "worst");
    if (!first_example(entry, "value")) {
        add_accuracy(rows, entry, op);
        return;
    }
    const json_t *first = add_examples(rows, entry, op);
    add_whereabouts(rows, entry, op);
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

/* The examples of the patterns that have no one wrong value to show. */
static void add_cases(json_t *rows, const json_t *entry) {
    json_t *patterns = own_patterns(entry);
    const json_t *first = NULL;
    for (size_t i = 0; i < patterns_shown(patterns); i++) {
        const json_t *example = json_object_get(json_array_get(patterns, i), "case");
        row(rows, "example", get_text(example, "text"));
        first = first ? first : example;
    }
    if (first && json_object_get(entry, "diagnosis") && !first_example(entry, "value")) {
        add_acceptance(rows, entry, json_object_get(entry, "diagnosis"));
    }
    row(rows, "replay", get_text(first, "replay"));
    json_decref(patterns);
}

/* A cause says nothing of flags. */
static void add_flag_patterns(json_t *rows, const json_t *patterns) {
    json_t *of_flags = json_array();
    FOR_EACH(pattern, patterns) {
        if (text_is(pattern, "kind", "flags")) {
            json_array_append(of_flags, pattern);
        }
    }
    add_patterns(rows, of_flags);
    json_decref(of_flags);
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

static void add_reference(json_t *rows, const json_t *entry, const struct operation *op) {
    if (op->reference) {
        struct message text;
        text_set(&text, "the %s came from %.400s, not from MPFR",
                 op->reference == op->result ? "right results" : "exact values",
                 get_text(json_object_get(entry, "against"), "text"));
        row(rows, "against", text.text);
    }
}

const char *view_headline(const json_t *entry) {
    const json_t *diagnosis = json_object_get(entry, "diagnosis");
    if (diagnosis) {
        return get_text(diagnosis, "summary");
    }
    return get_text(json_array_get(json_object_get(entry, "patterns"), 0), "text");
}

json_t *view_rows(const json_t *entry) {
    const struct operation op = entry_operation(entry);
    json_t *rows = json_array();
    const bool says_more = !text_is(entry, "observed", observed_names[OBSERVED_NO_FIT]);
    json_t *patterns = own_patterns(entry);
    row(rows, "baseline", get_text(entry, "baseline"));
    row(rows, "your note", get_text(entry, "note"));
    if (json_object_get(entry, "diagnosis")) {
        row(rows, "cause", get_text(json_object_get(entry, "diagnosis"), "summary"));
        add_flag_patterns(rows, patterns);
    } else if (json_array_size(patterns)) {
        add_patterns(rows, patterns);
        row(rows, "hint", says_more ? get_text(entry, "observation") : "");
    } else {
        row(rows, "cause", get_text(entry, "observation"));
    }
    json_decref(patterns);
    add_values(rows, entry, &op);
    add_cases(rows, entry);
    add_findings(rows, entry, &op);
    add_reference(rows, entry, &op);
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
        FOR_EACH(entry, record_checks(record)) {
            const json_t *part = json_object_get(entry, "part");
            in_part = in_part || get_count(part, "count") < get_count(part, "total");
        }
    }
    const size_t known = records_known(records);
    return text_word("%zu passed, %zu failed, %s%zu skipped%s%s",
                     records_count(records, STATUS_PASS), records_count(records, STATUS_FAIL),
                     known ? text_word("%zu known, ", known).text : "",
                     records_count(records, STATUS_SKIPPED),
                     open ? text_word(", %zu unanswered", open).text : "",
                     in_part ? " (in a shard, not yet merged)" : "");
}

const char *view_title(const json_t *records) {
    return get_text(json_array_get(records, 0), "title");
}
