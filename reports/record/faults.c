#include "reports/record/faults.h"

#include "base/strings.h"
#include "oracle/format/value.h"
#include "reports/record/entry.h"

#include <stdlib.h>

/* A check of just that x, if it is the only operand that the check picks. */
static json_t *replay_json(const struct check *check, const struct fault_example *e) {
    const struct replay *r = &check->replay;
    const struct word x = value_hex(check->op.source, e->input.x[0]);
    if (operation_varying(&check->op) > 1 || !check->tally.faults.show_alone || r->is_python) {
        return entry_rerun(check);
    }
    struct strings line = {0};
    strings_add(&line, "%s check %s %s --range %s:%s", r->program, operation_name(&check->op).text,
                r->options, x.text, x.text);
    json_t *text = json_text(line.at[0]);
    strings_free(&line);
    return text;
}

static json_t *case_json(const struct check *check, enum fault_kind kind) {
    const struct fault_example *e = &check->tally.faults.at[kind].example;
    json_t *input = json_array();
    for (int i = 0; i < check->op.operands; i++) {
        json_array_append_new(input, json_bits(e->input.x[i]));
    }
    return json_pack("{sb so so so so ss so}", "alone", check->tally.faults.show_alone, "input",
                     input, "got", json_bits(e->got), "want", json_bits(e->want), "outward",
                     json_bits(e->outward), "text",
                     fault_example_text(&check->tally.faults, kind, &check->op).text, "replay",
                     replay_json(check, e));
}

static json_t *pattern_json(const struct check *check, enum fault_kind kind) {
    const struct fault *fault = &check->tally.faults.at[kind];
    const struct format *f = check->op.source;
    json_t *traits = json_array();
    json_t *ranges = json_array();
    for (enum trait trait = 0; trait < TRAITS; trait++) {
        if (!(fault->refuted >> trait & 1)) {
            json_array_append_new(traits, json_string(trait_names[trait]));
        }
    }
    for (const struct extent *x = fault->x; x < fault->x + 2; x++) {
        if (x->any) {
            json_array_append_new(ranges, json_pack("{ss ss}", "from", value_hex(f, x->low).text,
                                                    "to", value_hex(f, x->high).text));
        }
    }
    return json_pack("{ss ss so ss so so so so}", "kind", kind < FAULT_NAN ? "flags" : "stochastic",
                     "what", fault_names[kind], "count", json_count(fault->count), "text",
                     fault_text(&check->tally.faults, kind, &check->op, &check->contract).text,
                     "ranges", ranges, "traits", traits, "digest", json_digest(fault->digest),
                     "case", case_json(check, kind));
}

void faults_write(json_t *entry, const struct check *check) {
    const struct faults *faults = &check->tally.faults;
    const struct frequencies *f = &faults->frequencies;
    json_t *patterns = json_object_get(entry, "patterns");
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++) {
        size_t at = 0;
        while (get_count(json_array_get(patterns, at), "count") >=
               MAX_OF(faults->at[kind].count, 1)) {
            at++;
        }
        if (faults->at[kind].count) {
            json_array_insert_new(patterns, at, pattern_json(check, kind));
        }
    }
    if (f->trials) {
        set_text(entry, "evidence", frequencies_text(f).text);
        json_object_set_new(entry, "frequencies",
                            json_pack("{so so sb sf}", "inputs", json_count(f->inputs), "trials",
                                      json_count(f->trials), "exact", f->are_exact, "bias",
                                      f->bias));
    }
}

static struct fault read_fault(const json_t *pattern, const struct operation *op) {
    const json_t *json = json_object_get(pattern, "case");
    struct fault fault = {get_count(pattern, "count"), (uint32_t)get_bits(pattern, "digest"),
                          .refuted = ~0U};
    fault.example = (struct fault_example){.got = get_bits(json, "got"),
                                           .want = get_bits(json, "want"),
                                           .outward = get_bits(json, "outward")};
    for (int i = 0; i < op->operands; i++) {
        fault.example.input.x[i] =
            bits_in(json_array_get(json_object_get(json, "input"), (size_t)i)) &
            format_mask(operand_format(op, i));
    }
    fault.awkwardness = value_awkwardness(op->source, fault.example.input.x[0]);
    FOR_EACH(name, json_object_get(pattern, "traits")) {
        fault.refuted &= ~(1U << entry_choice(trait_names, TRAITS, text_of(name)));
    }
    FOR_EACH(range, json_object_get(pattern, "ranges")) {
        const uint64_t low = get_bits(range, "from");
        fault.x[side_of_bits(op->source, low)] =
            extent_between(low, get_bits(range, "to") & format_mask(op->source));
    }
    return fault;
}

static bool is_fault(const json_t *pattern) {
    return json_object_get(pattern, "traits") != NULL;
}

void faults_read(const json_t *entry, struct check *check) {
    struct faults *faults = &check->tally.faults;
    const json_t *f = json_object_get(entry, "frequencies");
    FOR_EACH(pattern, json_object_get(entry, "patterns")) {
        if (is_fault(pattern)) {
            faults->at[entry_choice(fault_names, FAULT_KINDS, get_text(pattern, "what"))] =
                read_fault(pattern, &check->op);
            faults->count += get_count(pattern, "count");
            faults->show_alone = get_flag(json_object_get(pattern, "case"), "alone");
        }
    }
    faults->frequencies =
        (struct frequencies){get_count(f, "inputs"), get_count(f, "trials"), get_flag(f, "exact"),
                             json_number_value(json_object_get(f, "bias"))};
}

bool faults_are_no_worse(const json_t *old, const json_t *new) {
    FOR_EACH(now, json_object_get(new, "patterns")) {
        bool is_known = !is_fault(now);
        FOR_EACH(was, json_object_get(old, "patterns")) {
            is_known =
                is_known || (same_member(was, now, "what") && same_member(was, now, "count") &&
                             same_member(was, now, "digest"));
        }
        if (!is_known) {
            return false;
        }
    }
    return true;
}
