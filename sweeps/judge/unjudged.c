#include "sweeps/judge/unjudged.h"

#include "oracle/format/value.h"
#include "oracle/reference/direct.h"
#include "sweeps/reference.h"

static enum open_kind kind_of(const struct format *f, struct number value) {
    if (value.kind == NUMBER_NAN) {
        return OPEN_NAN;
    }
    if (format_is_float(f) && !f->is_signed && (value.negative || value.kind == NUMBER_ZERO)) {
        return OPEN_NEGATIVE;
    }
    return value.kind == NUMBER_INFINITY ? OPEN_INFINITY : OPEN_TOO_LARGE;
}

/* The low bits of a finite value, once it is rounded to a whole number. */
static uint64_t wrapped(const struct check *check, struct number value) {
    const struct format *f = check->op.result;
    if (value.exponent < 0) {
        const struct contract c = {check->contract.round, .overflow = OVERFLOW_SATURATE};
        return direct_round(format_find("i64"), &c, value).bits & format_mask(f);
    }
    const uint64_t magnitude = value.exponent < 64 ? value.significand << value.exponent : 0;
    return (value.negative ? 0 - magnitude : magnitude) & format_mask(f);
}

static bool is_open(const struct check *check, struct number value) {
    return direct_round(check->op.result, &check->contract, value).rule == EXPECT_OPEN;
}

void unjudged_add(struct unjudged *seen, const struct check *check, struct input input,
                  uint64_t got) {
    const struct number value = direct_value(&check->op, &check->contract, input);
    const struct contract saturating = {check->contract.round, .overflow = OVERFLOW_SATURATE};
    struct open_results *results = &seen->of[kind_of(check->op.result, value)];
    if (!is_open(check, value)) {
        return; /* It is only ignored. */
    }
    for (enum negative rule = NEGATIVE_NAN;
         results == &seen->of[OPEN_NEGATIVE] && rule <= NEGATIVE_MAGNITUDE; rule++) {
        struct contract c = check->contract;
        c.negative = rule;
        const bool is_possible = rule != NEGATIVE_NAN || format_has_nan(check->op.result);
        seen->by_negative_rule[rule] +=
            is_possible &&
            expected_accepts(check->op.result, direct_round(check->op.result, &c, value), got);
    }
    if (results->count++ == 0) {
        results->first = got;
    }
    results->like_first += got == results->first;
    if (value.kind != NUMBER_NAN) {
        results->saturated += got == direct_round(check->op.result, &saturating, value).bits;
    }
    if (value.kind == NUMBER_FINITE) {
        results->wrapped += got == wrapped(check, value);
    }
}

static struct word behaviour(const struct open_results *results, const struct format *f) {
    if (results->misfits) {
        return text_word("gives integers outside %s", f->name);
    }
    if (results->saturated == results->count) {
        return text_word("saturates");
    }
    if (results->like_first == results->count) {
        const bool in_format = !(results->first & ~format_mask(f));
        const struct word value =
            in_format ? value_decimal(f, results->first) : value_hex(f, results->first);
        return text_word("gives %s", value.text);
    }
    if (results->wrapped == results->count) {
        return text_word("wraps");
    }
    if (2 * results->wrapped > results->count) {
        return text_word("mostly wraps");
    }
    if (2 * results->saturated > results->count) {
        return text_word("mostly saturates");
    }
    return text_word("gives various results");
}

static void note_negatives(const struct unjudged *seen, struct check *check) {
    const struct contract_part *part = contract_part_find("negative");
    const uint64_t count = seen->of[OPEN_NEGATIVE].count;
    enum negative rule = NEGATIVE_MAGNITUDE;
    while (rule != NEGATIVE_OPEN && seen->by_negative_rule[rule] != count) {
        rule--;
    }
    if (count) {
        text_set(check_note(check),
                 "on %s unjudged inputs that were tried, which are negative%s: it %s. To judge "
                 "them, add --negative %s",
                 text_count(count).text, check->op.result->lacks_zero ? " or zero" : "",
                 rule ? part->behaviours[rule] : "keeps no one rule",
                 rule ? part->choices[rule] : "RULE");
    }
}

void unjudged_note(const struct unjudged *seen, struct check *check) {
    static const char *const places[OPEN_KINDS] = {
        [OPEN_TOO_LARGE] = "out of range",
        [OPEN_INFINITY] = "for Inf",
        [OPEN_NAN] = "for NaN",
    };
    const struct format *f = check->op.result;
    struct message text = {{0}};
    uint64_t tried = 0;
    note_negatives(seen, check);
    for (enum open_kind kind = 0; kind < OPEN_NEGATIVE; kind++) {
        if (seen->of[kind].count) {
            text_add(&text, "%s%s it %s", tried ? "; " : "", places[kind],
                     behaviour(&seen->of[kind], f).text);
            tried += seen->of[kind].count;
        }
    }
    if (!tried) {
        return;
    }
    const struct open_results *nans = &seen->of[OPEN_NAN];
    const bool one_nan_result = !nans->misfits && nans->like_first == nans->count;
    text_add(&text, ". To judge them, add");
    if (tried > nans->count) {
        text_add(&text, " --overflow saturate");
    }
    if (nans->count) {
        text_add(&text, " --nan %s",
                 value_hex(f, one_nan_result ? nans->first & format_mask(f) : 0).text);
    }
    text_set(check_note(check), "on %s unjudged inputs that were tried: %s", text_count(tried).text,
             text.text);
}

bool unjudged_try(struct worker *worker, const struct oracle *oracle, const struct domain *domain,
                  struct check *check) {
    enum { FEW = 1 << 16 };
    const struct operation *op = &check->op;
    const bool any_open = is_open(check, (struct number){.kind = NUMBER_NAN}) ||
                          is_open(check, (struct number){.kind = NUMBER_INFINITY}) ||
                          is_open(check, (struct number){NUMBER_INFINITY, .negative = true});
    if (op->kind == OPERATION_COMPARE || !any_open) {
        return true;
    }
    const struct domain sample = domain->count <= FEW ? *domain : domain_sample(domain);
    struct batch all = batch_make(op, sample.count);
    struct batch open = batch_make(op, sample.count);
    struct unjudged seen = {0};
    domain_fill(&sample, (struct range){0, sample.count}, &all);
    text_set(&worker->status->doing, "on inputs that the contract leaves unjudged");
    const bool referred = reference_fill_apart(worker, &all);
    oracle_answer(oracle, &all);
    for (enum open_kind kind = 0; referred && kind < OPEN_KINDS; kind++) {
        open.n = 0;
        for (size_t i = 0; i < all.n; i++) {
            const struct input input = batch_input(&all, i);
            if (all.rules[i] == EXPECT_OPEN &&
                kind_of(op->result, direct_value(op, &check->contract, input)) == kind) {
                batch_set_expected(&open, open.n, batch_expected(&all, i));
                batch_set_input(&open, open.n++, input);
            }
        }
        if (!open.n || !worker_call_apart(worker, HOST_OWN, &open)) {
            continue;
        }
        seen.of[kind].misfits = *port_misfit(&worker->ports[0]) != 0;
        for (size_t i = 0; i < open.n; i++) {
            unjudged_add(&seen, check, batch_input(&open, i),
                         bits_load(worker->ports[0].out, op->result->size, i));
        }
    }
    unjudged_note(&seen, check);
    batch_free(&all);
    batch_free(&open);
    return worker->outcome == OUTCOME_DONE;
}
