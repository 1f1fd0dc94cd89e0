#include "reports/record/patterns.h"

#include "oracle/format/value.h"
#include "results/statement.h"

#include <inttypes.h>
#include <stdlib.h>

static json_t *bits_json(const struct format *f, uint64_t bits) {
    return json_string(value_hex(f, bits).text);
}

static json_t *extent_json(const struct format *f, struct extent extent) {
    if (!extent.any) {
        return json_null();
    }
    return json_pack("{so so}", "from", bits_json(f, extent.low), "to", bits_json(f, extent.high));
}

static json_t *sides_json(const struct format *f, const struct extent sides[2]) {
    return json_pack("[oo]", extent_json(f, sides[0]), extent_json(f, sides[1]));
}

static void add_place(json_t *object, const struct format *f, const struct extent sides[2]) {
    json_t *ranges = json_array();
    struct extent all = {0};
    for (int side = 0; side < 2; side++) {
        extent_join(&all, sides[side]);
        if (sides[side].any) {
            json_array_append_new(ranges, extent_json(f, sides[side]));
        }
    }
    json_object_set_new(object, "first", all.any ? bits_json(f, all.low) : json_null());
    json_object_set_new(object, "last", all.any ? bits_json(f, all.high) : json_null());
    json_object_set_new(object, "ranges", ranges);
}

/* Later digits would depend on the tier that estimated it. */
static json_t *error_json(double error) {
    return json_real(strtod(text_word("%.6g", MIN_OF(error, 1e308)).text, NULL));
}

static void add_errors(json_t *object, const struct errors *errors) {
    json_object_set_new(object, "max_ulp", error_json(errors->ulps));
    json_object_set_new(object, "max_abs", error_json(errors->absolute));
    json_object_set_new(object, "max_rel", error_json(errors->relative));
}

static json_t *statement_json(const struct check *check, const struct statement *s) {
    const struct claim *claim = &s->claim;
    json_t *object =
        json_pack("{ss so}", "kind", pattern_kind_names[s->kind], "count", json_count(s->count));
    add_place(object, check->op.source, s->wrong_x);
    set_text(object, "text", s->text.text);
    set_text(object, "finding", s->finding);
    set_text(object, claim->kind == CLAIM_FUNCTION ? "function" : "format", claim->name);
    if (claim->kind == CLAIM_CONTRACT) {
        json_object_set_new(object, "options", entry_options(&claim->contract, check->op.result));
    }
    if (s->errors.ulps > 0) {
        add_errors(object, &s->errors);
    }
    if (s->has_example) {
        json_object_set_new(object, "example", entry_value_example(check, &s->example));
    }
    return object;
}

json_t *patterns_write(const struct check *check) {
    json_t *array = json_array();
    struct statements *statements = check_mismatches(check) ? statements_of(check) : NULL;
    for (size_t i = 0; statements && i < statements->count; i++) {
        json_array_append_new(array, statement_json(check, &statements->at[i]));
    }
    free(statements);
    return array;
}

static json_t *hex_json(uint64_t bits) {
    return json_sprintf("0x%" PRIX64, bits);
}

static json_t *claim_json(const struct check *check, const struct claim *claim) {
    return json_pack("{ss si so sb si ss so}", "kind", claim_names[claim->kind], "number",
                     claim->number, "bits", hex_json(claim->bits), "negated", claim->negated,
                     "ends", claim->ends, "name", claim->name, "options",
                     entry_options(&claim->contract, check->op.result));
}

static json_t *condition_json(struct condition condition) {
    return json_pack("{ss si so}", "kind", condition_names[condition.kind], "of", condition.of,
                     "set", hex_json(condition.set));
}

static json_t *pattern_json(const struct check *check, const struct pattern *p) {
    const struct format *f = check->op.source;
    json_t *object =
        json_pack("{so so so si so so so so sb sb sb so}", "claim", claim_json(check, &p->claim),
                  "where", condition_json(p->where), "also", condition_json(p->also), "side",
                  p->side, "count", json_count(p->count), "wrong", extent_json(f, p->wrong),
                  "holds", extent_json(f, p->holds), "by_sign", sides_json(f, p->by_sign),
                  "one_right_result", p->one_right_result, "inward", p->errors.inward, "outward",
                  p->errors.outward, "example", entry_value_example(check, &p->example));
    add_errors(object, &p->errors);
    return object;
}

void patterns_write_part(const struct check *check, json_t *part) {
    const struct format *f = check->op.source;
    const struct positions *positions = &check->positions;
    json_object_set_new(part, "x", extent_json(f, check->part.x));
    if (check->tally.mismatches) {
        json_t *patterns = json_array();
        for (size_t i = 0; i < check->patterns.count; i++) {
            json_array_append_new(patterns, pattern_json(check, &check->patterns.at[i]));
        }
        json_object_set_new(part, "patterns", patterns);
        json_object_set_new(part, "wrong_x", sides_json(f, check->tally.wrong_x));
    }
    if (positions->count) {
        json_object_set_new(part, "positions",
                            json_pack("{si so so so so so so}", "kind", positions->kind, "lanes",
                                      json_bits(positions->lanes), "count",
                                      json_count(positions->count), "where",
                                      json_text(positions->where.text), "claim",
                                      claim_json(check, &positions->claim), "wrong_x",
                                      sides_json(f, positions->wrong_x), "example",
                                      entry_value_example(check, &positions->example)));
    }
}

static int get_small(const json_t *object, const char *key, int least, int most) {
    const json_int_t value = json_integer_value(json_object_get(object, key));
    return (int)MAX_OF(MIN_OF(value, most), least);
}

static struct extent read_extent(const struct format *f, const json_t *json, int side) {
    if (!json_is_object(json)) {
        return (struct extent){0};
    }
    const struct extent read = extent_between(get_bits(json, "from") & format_mask(f),
                                              get_bits(json, "to") & format_mask(f));
    return side < 0 ? read : extent_common(read, extent_of_side(f, side));
}

static bool read_claim(const json_t *json, const struct operation *op, struct claim *claim,
                       struct message *error) {
    *claim = (struct claim){
        (enum claim_kind)entry_choice(claim_names, CLAIM_COUNT, get_text(json, "kind")),
        get_small(json, "number", -9999, 9999), get_bits(json, "bits"), get_flag(json, "negated"),
        .ends = get_small(json, "ends", 0, END_OPERANDS | END_RESULT)};
    snprintf(claim->name, sizeof claim->name, "%s", get_text(json, "name"));
    const bool names_operand = claim->kind == CLAIM_RETURNS || (claim->kind == CLAIM_CLEARED_BITS &&
                                                                claim->number != OF_ANY_OPERAND);
    if (names_operand && (claim->number < 0 || claim->number >= op->operands)) {
        return fail(error, "a pattern names an operand that is not there");
    }
    return entry_read_options(json_object_get(json, "options"), op, &claim->contract, error);
}

static struct condition read_condition(const json_t *json, const struct operation *op) {
    struct condition condition = {
        (enum condition_kind)entry_choice(condition_names, WHERE_COUNT, get_text(json, "kind")),
        get_small(json, "of", 0, CLASS_COUNT), get_bits(json, "set")};
    const bool may_be_other = condition.kind == WHERE_KINDS &&
                              (condition.of == OF_RESULT || condition.of == OF_ANY_OPERAND);
    const bool is_sound =
        condition.kind == WHERE_CLASS || condition.of < op->operands || may_be_other;
    return is_sound ? condition : (struct condition){0};
}

static bool read_pattern(const json_t *json, const struct operation *op, struct pattern *p,
                         struct message *error) {
    const struct format *f = op->source;
    const int side = get_small(json, "side", 0, 1);
    const json_t *by_sign = json_object_get(json, "by_sign");
    *p = (struct pattern){
        .where = read_condition(json_object_get(json, "where"), op),
        .also = read_condition(json_object_get(json, "also"), op),
        .side = side,
        .count = get_count(json, "count"),
        .wrong = read_extent(f, json_object_get(json, "wrong"), side),
        .holds = read_extent(f, json_object_get(json, "holds"), side),
        .by_sign = {read_extent(f, json_array_get(by_sign, 0), side),
                    read_extent(f, json_array_get(by_sign, 1), side)},
        .one_right_result = get_flag(json, "one_right_result"),
        .errors = {json_number_value(json_object_get(json, "max_ulp")),
                   json_number_value(json_object_get(json, "max_abs")),
                   json_number_value(json_object_get(json, "max_rel")), get_flag(json, "inward"),
                   get_flag(json, "outward")},
        .example = entry_example(op, json_object_get(json, "example")),
    };
    return entry_validate_example(op, json_object_get(json, "example"), error) &&
           read_claim(json_object_get(json, "claim"), op, &p->claim, error);
}

static bool read_positions(const json_t *json, struct check *check, struct message *error) {
    const struct operation *op = &check->op;
    const json_t *wrong_x = json_object_get(json, "wrong_x");
    check->positions = (struct positions){
        .kind = get_small(json, "kind", POSITIONS_ANY, POSITIONS_LANES),
        .count = get_count(json, "count"),
        .lanes = get_bits(json, "lanes"),
        .where = text_word("%s", get_text(json, "where")),
        .wrong_x = {read_extent(op->source, json_array_get(wrong_x, 0), 0),
                    read_extent(op->source, json_array_get(wrong_x, 1), 1)},
        .example = entry_example(op, json_object_get(json, "example")),
    };
    if (check->positions.count > check->findings[FINDING_SHAPE].count) {
        return fail(error, "its patterns do not add up");
    }
    return entry_validate_example(op, json_object_get(json, "example"), error) &&
           read_claim(json_object_get(json, "claim"), op, &check->positions.claim, error);
}

bool patterns_read_part(const json_t *part, struct check *check, struct message *error) {
    const struct format *f = check->op.source;
    const json_t *positions = json_object_get(part, "positions");
    const json_t *x = json_object_get(part, "x");
    uint64_t total = 0;
    check->part.x = x ? read_extent(f, x, -1) : extent_between(0, format_mask(f));
    for (int side = 0; side < 2; side++) {
        check->tally.wrong_x[side] =
            read_extent(f, json_array_get(json_object_get(part, "wrong_x"), (size_t)side), side);
    }
    FOR_EACH(each, json_object_get(part, "patterns")) {
        if (each_at == MOST_PATTERNS) {
            return fail(error, "it has too many patterns");
        }
        if (!read_pattern(each, &check->op, &check->patterns.at[check->patterns.count++], error)) {
            return false;
        }
        total += get_count(each, "count");
    }
    if (check->patterns.count && total != check->tally.mismatches) {
        return fail(error, "its patterns do not add up");
    }
    return !positions || read_positions(positions, check, error);
}
