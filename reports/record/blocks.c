#include "reports/record/blocks.h"

#include "base/strings.h"
#include "oracle/format/value.h"
#include "reports/record/entry.h"
#include "results/block_patterns.h"

#include <stdlib.h>

static json_t *extent_json(struct extent extent) {
    return json_pack("{so so}", "from", json_bits(extent.low), "to", json_bits(extent.high));
}

static struct extent get_extent(const json_t *object, const char *key, uint64_t mask) {
    const json_t *extent = json_object_get(object, key);
    return (struct extent){true, get_bits(extent, "from") & mask, get_bits(extent, "to") & mask};
}

static json_t *replay_json(const struct check *check, enum symptom symptom,
                           const struct block_example *e) {
    const struct operation *op = &check->op;
    const struct replay *replay = &check->replay;
    if (!e->shows_alone || replay->is_python) {
        return entry_rerun(check);
    }
    struct message values;
    text_set(&values, "%s",
             op->narrows ? value_hex(op->source, e->maximum).text
                         : value_hex(operand_format(op, OPERAND_SCALES), e->scale).text);
    if (symptom >= FIRST_OF_ELEMENTS) {
        text_add(&values, " %s", value_hex(op->source, e->x).text);
    }
    if (op->block->has_global) {
        text_add(&values, " --scale %s",
                 value_hex(operand_format(op, OPERAND_GLOBAL), e->global).text);
    }
    struct strings line = {0};
    strings_add(&line, "%s explain %s %s%s%s", replay->program, operation_name(op).text,
                values.text, *replay->options ? " " : "", replay->options);
    json_t *text = json_text(line.at[0]);
    strings_free(&line);
    return text;
}

static json_t *example_json(const struct block_example *e) {
    return json_pack("{so so so so so so so sb}", "maximum", json_bits(e->maximum), "x",
                     json_bits(e->x), "global", json_bits(e->global), "scale", json_bits(e->scale),
                     "got", json_bits(e->got), "want", json_bits(e->want), "lane",
                     json_count(e->lane), "alone", e->shows_alone);
}

static json_t *fault_json(enum symptom symptom, enum region region,
                          const struct block_fault *fault) {
    json_t *facts = json_array();
    for (enum fact fact = 0; fact < FACTS; fact++) {
        if (!(fault->refuted >> fact & 1)) {
            json_array_append_new(facts, json_string(fact_rows[fact].name));
        }
    }
    return json_pack("{ss ss so so so so so so so}", "symptom", symptom_names[symptom], "region",
                     region_names[region], "count", json_count(fault->count), "digest",
                     json_digest(fault->digest), "facts", facts, "place", extent_json(fault->place),
                     "lanes", extent_json(fault->lanes), "got", extent_json(fault->got), "example",
                     example_json(&fault->example));
}

static json_t *pattern_json(const struct check *check, const struct block_pattern *p) {
    const struct block_example *e = &p->fault.example;
    json_t *example = example_json(e);
    set_text(example, "text", block_example_text(&check->op, p->symptom, e).text);
    json_object_set_new(example, "replay", replay_json(check, p->symptom, e));
    return json_pack("{ss ss so ss so}", "kind",
                     p->symptom < FIRST_OF_ELEMENTS ? "scale" : "elements", "what",
                     p->fact == FACTS ? symptom_names[p->symptom] : fact_rows[p->fact].name,
                     "count", json_count(p->fault.count), "text",
                     block_pattern_text(p, &check->op, &check->contract).text, "case", example);
}

void blocks_write(json_t *entry, const struct check *check) {
    const struct block_tally *tally = &check->tally.blocks;
    json_t *faults = json_array();
    uint64_t wrong[2] = {0};
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        for (enum region region = 0; region < REGIONS; region++) {
            const struct block_fault *fault = &tally->at[symptom][region];
            wrong[symptom >= FIRST_OF_ELEMENTS] += fault->count;
            if (fault->count) {
                json_array_append_new(faults, fault_json(symptom, region, fault));
            }
        }
    }
    set_text(entry, "unit", "blocks");
    json_object_set_new(entry, "blocks",
                        json_pack("{so so so so}", "size", json_count(check->op.block_size),
                                  "wrong_scales", json_count(wrong[0]), "wrong_elements",
                                  json_count(wrong[1]), "faults", faults));
    const struct block_patterns patterns = block_patterns_of(tally);
    for (size_t i = 0; i < patterns.count; i++) {
        json_array_insert_new(json_object_get(entry, "patterns"), i,
                              pattern_json(check, &patterns.at[i]));
    }
}

static struct block_example read_example(const json_t *json, const struct operation *op,
                                         enum symptom symptom) {
    const uint32_t x_mask = (uint32_t)format_mask(op->source);
    struct block_example e = {(uint32_t)get_bits(json, "maximum") & x_mask,
                              (uint32_t)get_bits(json, "x") & x_mask,
                              (uint32_t)get_bits(json, "global"),
                              (uint32_t)get_bits(json, "scale"),
                              (uint32_t)get_bits(json, "got"),
                              (uint32_t)get_bits(json, "want"),
                              (uint32_t)get_count(json, "lane"),
                              .shows_alone = get_flag(json, "alone")};
    e.awkwardness = block_awkwardness(op, op->narrows ? e.maximum : e.scale, e.global) +
                    (symptom >= FIRST_OF_ELEMENTS ? element_awkwardness(op, e.x) : 0);
    return e;
}

static uint64_t read_refuted(const json_t *names) {
    uint64_t refuted = UINT64_MAX;
    FOR_EACH(name, names) {
        for (enum fact fact = 0; fact < FACTS; fact++) {
            refuted &= ~((uint64_t)(strcmp(text_of(name), fact_rows[fact].name) == 0) << fact);
        }
    }
    return refuted;
}

void blocks_read(const json_t *entry, struct check *check) {
    const struct operation *op = &check->op;
    const uint64_t place_mask = format_mask(operand_format(op, op->narrows ? 0 : OPERAND_SCALES));
    FOR_EACH(json, json_object_get(json_object_get(entry, "blocks"), "faults")) {
        const enum symptom symptom =
            (enum symptom)entry_choice(symptom_names, SYMPTOMS, get_text(json, "symptom"));
        const size_t region = entry_choice(region_names, REGIONS, get_text(json, "region"));
        const struct block_fault fault = {
            get_count(json, "count"),
            (uint32_t)get_bits(json, "digest"),
            read_refuted(json_object_get(json, "facts")),
            get_extent(json, "place", place_mask),
            get_extent(json, "lanes", LARGEST_BLOCK - 1),
            get_extent(json, "got", UINT32_MAX),
            read_example(json_object_get(json, "example"), op, symptom)};
        block_fault_merge(&check->tally.blocks.at[symptom][region], &fault);
        check->tally.mismatches += fault.count;
    }
}

bool blocks_are_no_worse(const json_t *old, const json_t *new) {
    FOR_EACH(now, json_object_get(json_object_get(new, "blocks"), "faults")) {
        bool is_known = false;
        FOR_EACH(was, json_object_get(json_object_get(old, "blocks"), "faults")) {
            is_known =
                is_known || (same_member(was, now, "symptom") && same_member(was, now, "count") &&
                             same_member(was, now, "digest"));
        }
        if (!is_known) {
            return false;
        }
    }
    return true;
}
