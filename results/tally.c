#include "results/tally.h"

#include "oracle/format/value.h"
#include "oracle/reference/ulps.h"

#include <inttypes.h>

struct tally_axis tally_axis(const struct operation *op, int axis) {
    const struct format *f = operand_format(op, operation_lead(op) + axis);
    const int most_top_bits = operation_varying(op) == 1 ? 9 : 6;
    const int low = MAX_OF(f->width - most_top_bits, f->mantissa);
    const size_t length =
        operation_lead(op) + axis < operation_varying(op) ? bits_one(f->width - low) : 1;
    return (struct tally_axis){.shift = low + f->pad, .length = length};
}

size_t tally_bin(const struct operation *op, struct input input) {
    const uint64_t *x = input.x + operation_lead(op);
    const struct tally_axis columns = tally_axis(op, 1);
    const size_t column = columns.length > 1 ? x[1] >> columns.shift : 0;
    return (x[0] >> tally_axis(op, 0).shift) * columns.length + column;
}

uint64_t tally_bin_run(const struct operation *op, struct input input) {
    const int last = operation_varying(op) - 1;
    const int axis = last - operation_lead(op);
    if (axis > 1) { /* The operand that counts up is neither x nor y. */
        return UINT64_MAX;
    }
    const uint64_t to_end_of_bin = ~input.x[last] & bits_mask(tally_axis(op, axis).shift);
    return (to_end_of_bin >> operand_format(op, last)->pad) + 1;
}

void tally_count(struct tally *tally, enum input_class category, size_t bin, uint64_t n,
                 uint32_t digest) {
    tally->digest += digest;
    tally->classes[category].digest += digest;
    tally->mismatches += n;
    tally->classes[category].mismatches += n;
    tally->bins[bin] += n;
}

uint32_t example_digest(const struct example *example) {
    uint32_t key = 0;
    for (int k = 0; k <= MAX_OPERANDS; k++) {
        const uint64_t x = k < MAX_OPERANDS ? example->input.x[k] : example->got;
        key += tally_term(k, (uint32_t)x, (uint32_t)(x >> 32));
    }
    return tally_mix(key);
}

void tally_add(struct tally *tally, const struct operation *op, enum input_class category,
               const struct example *example) {
    tally_count(tally, category, tally_bin(op, example->input), 1, example_digest(example));
    tally_place(tally, op, example->input.x[operation_lead(op)]);
    tally_offer_first(tally, category, example);
}

void accuracy_offer(struct accuracy *accuracy, const struct example *example, double error,
                    bool fails) {
    if (error > accuracy->error ||
        (error == accuracy->error && input_compare(&example->input, &accuracy->worst.input) < 0)) {
        accuracy->error = error;
        accuracy->worst = *example;
        accuracy->worst_fails = fails;
    }
}

void tally_judge(struct tally *tally, const struct operation *op, const struct contract *c,
                 const struct example *example) {
    const bool right = expected_accepts(op->result, example->expected, example->got);
    const bool fails = !ulps_passes(op, c, example->input, example->expected, example->got);
    if (fails) {
        tally_add(tally, op, class_of(op, example->input), example);
    }
    if (!ulps_measured(op, c)) {
        tally_offer_worst(tally, example, fails ? example_distance(op->result, example) : 0);
    } else if (ulps_special(op, c, example->input, example->expected, example->got)) {
        tally->accuracy.specials += !right;
    } else if (example->expected.rule != EXPECT_OPEN) {
        const struct error measured = error_of(op, c, example->input, example->got);
        const double error =
            right ? ulps_of_expected(measured.in[BOUND_ULP]) : measured.in[BOUND_ULP];
        if (error > 0) {
            error_sizes_add(&tally->accuracy.sizes, measured, !right);
        }
        float *row =
            &tally->accuracy.rows[tally_bin(op, example->input) / tally_axis(op, 1).length];
        *row = MAX_OF(*row, (float)error);
        tally->accuracy.misrounded += !right;
        accuracy_offer(&tally->accuracy, example, error, fails);
    }
}

/* Inserts into a sorted list of at most `capacity` examples, unless the input is there already. */
static void insert(struct example *list, size_t *count, size_t capacity,
                   const struct example *next) {
    size_t at = *count;
    while (at > 0 && input_compare(&next->input, &list[at - 1].input) < 0) {
        at--;
    }
    if (at == capacity || (at > 0 && input_compare(&next->input, &list[at - 1].input) == 0)) {
        return;
    }
    *count = MIN_OF(*count + 1, capacity);
    for (size_t i = *count - 1; i > at; i--) {
        list[i] = list[i - 1];
    }
    list[at] = *next;
}

void tally_offer_first(struct tally *tally, enum input_class category,
                       const struct example *example) {
    insert(tally->classes[category].first, &tally->classes[category].kept, EXAMPLES_KEPT, example);
}

void tally_offer_worst(struct tally *tally, const struct example *example, uint64_t distance) {
    if (distance > tally->distance ||
        (distance == tally->distance && input_compare(&example->input, &tally->worst.input) < 0)) {
        tally->worst = *example;
        tally->distance = distance;
    }
}

void tally_clear(struct tally *tally) {
    tally->faults.frequencies.inputs = 0;
    if (tally_failures(tally)) {
        const struct accuracy kept = tally->accuracy;
        *tally = (struct tally){.accuracy = kept};
    }
    tally->inputs = 0;
    tally->unjudged = 0;
    tally->accuracy.misrounded = 0;
    tally->accuracy.specials = 0;
    tally->outputs = 0;
}

void tally_merge(struct tally *into, const struct tally *from) {
    into->inputs += from->inputs;
    into->unjudged += from->unjudged;
    into->outputs += from->outputs;
    faults_merge(&into->faults, &from->faults);
    into->accuracy.misrounded += from->accuracy.misrounded;
    into->accuracy.specials += from->accuracy.specials;
    if (from->accuracy.error > 0) {
        accuracy_offer(&into->accuracy, &from->accuracy.worst, from->accuracy.error,
                       from->accuracy.worst_fails);
        error_sizes_join(&into->accuracy.sizes, &from->accuracy.sizes);
        for (size_t i = 0; i < TALLY_ROWS; i++) {
            into->accuracy.rows[i] = MAX_OF(into->accuracy.rows[i], from->accuracy.rows[i]);
        }
    }
    if (!from->mismatches) {
        return;
    }
    into->mismatches += from->mismatches;
    into->digest += from->digest;
    block_tally_merge(&into->blocks, &from->blocks);
    extent_join(&into->wrong_x[0], from->wrong_x[0]);
    extent_join(&into->wrong_x[1], from->wrong_x[1]);
    for (enum input_class category = 0; category < CLASS_COUNT; category++) {
        into->classes[category].mismatches += from->classes[category].mismatches;
        into->classes[category].digest += from->classes[category].digest;
        for (size_t i = 0; i < from->classes[category].kept; i++) {
            tally_offer_first(into, category, &from->classes[category].first[i]);
        }
    }
    tally_offer_worst(into, &from->worst, from->distance);
    for (size_t i = 0; i < TALLY_BINS; i++) {
        into->bins[i] += from->bins[i];
    }
}

struct word example_got(const struct format *result, const struct example *example) {
    if (!example->misfit) {
        return value_text(result, example->got);
    }
    /* A result that does not fit an i64 must be a large unsigned one, so it is printed as such. */
    const bool is_unsigned = result == format_find("i64");
    return text_word(is_unsigned ? "%" PRIu64 " (outside %s)" : "%" PRId64 " (outside %s)",
                     example->misfit, result->name);
}

uint64_t example_distance(const struct format *result, const struct example *example) {
    if (example->misfit || (example->got & ~format_mask(result)) ||
        format_decode(result, example->got).kind == NUMBER_NAN ||
        format_decode(result, example->expected.bits).kind == NUMBER_NAN) {
        return DISTANCE_NONE;
    }
    return format_distance(result, example->got, example->expected.bits);
}

size_t tally_examples(const struct tally *tally, struct example out[TALLY_EXAMPLES]) {
    size_t count = 0;
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        for (size_t i = 0; i < tally->classes[c].kept; i++) {
            insert(out, &count, TALLY_EXAMPLES, &tally->classes[c].first[i]);
        }
    }
    if (tally->distance) {
        insert(out, &count, TALLY_EXAMPLES, &tally->worst);
    } else if (tally->accuracy.worst_fails) {
        insert(out, &count, TALLY_EXAMPLES, &tally->accuracy.worst);
    }
    return count;
}

static uint64_t row_total(const struct tally *tally, size_t columns, size_t row) {
    uint64_t total = 0;
    for (size_t i = 0; i < columns; i++) {
        total += tally->bins[row * columns + i];
    }
    return total;
}

uint64_t tally_on_side(const struct tally *tally, const struct operation *op, int side) {
    const struct tally_axis rows = tally_axis(op, 0);
    uint64_t total = 0;
    for (size_t row = 0; row < rows.length; row++) {
        if (side_of_bits(op->source, (uint64_t)row << rows.shift) == side) {
            total += row_total(tally, tally_axis(op, 1).length, row);
        }
    }
    return total;
}

bool tally_next_range(const struct tally *tally, const struct operation *op, size_t *row,
                      uint64_t bounds[2], uint64_t *mismatches) {
    const struct tally_axis rows = tally_axis(op, 0);
    const size_t columns = tally_axis(op, 1).length;
    while (*row < rows.length && !row_total(tally, columns, *row)) {
        ++*row;
    }
    bounds[0] = (uint64_t)*row << rows.shift;
    for (*mismatches = 0; *row < rows.length && row_total(tally, columns, *row); ++*row) {
        *mismatches += row_total(tally, columns, *row);
    }
    bounds[1] = (((uint64_t)*row << rows.shift) - 1) & format_mask(op->source);
    return *mismatches > 0;
}
