#include "reports/tally.h"

int tally_bin_shift(const struct format *f) {
    return MAX_OF(f->width - 9, f->mantissa) + f->pad;
}

void tally_count(struct tally *tally, const struct format *source, enum input_class category,
                 uint64_t x, uint64_t n) {
    tally->mismatches += n;
    tally->classes[category].mismatches += n;
    tally->bins[x >> tally_bin_shift(source)] += n;
}

/* Inserts into a sorted list of at most `room` examples, unless the input is there already. */
static void insert(struct example *list, size_t *count, size_t room, const struct example *next) {
    size_t at = *count;
    while (at > 0 && input_compare(&next->input, &list[at - 1].input) < 0) {
        at--;
    }
    if (at == room || (at > 0 && input_compare(&next->input, &list[at - 1].input) == 0)) {
        return;
    }
    *count = MIN_OF(*count + 1, room);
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

void tally_merge(struct tally *into, const struct tally *from) {
    into->inputs += from->inputs;
    into->unjudged += from->unjudged;
    if (!from->mismatches) {
        return;
    }
    into->mismatches += from->mismatches;
    for (enum input_class category = 0; category < CLASS_COUNT; category++) {
        into->classes[category].mismatches += from->classes[category].mismatches;
        for (size_t i = 0; i < from->classes[category].kept; i++) {
            tally_offer_first(into, category, &from->classes[category].first[i]);
        }
    }
    tally_offer_worst(into, &from->worst, from->distance);
    for (size_t i = 0; i < TALLY_BINS; i++) {
        into->bins[i] += from->bins[i];
    }
}

uint64_t example_distance(const struct format *result, const struct example *example) {
    if ((example->got & ~format_mask(result)) ||
        format_decode(result, example->got).kind == NUMBER_NAN ||
        format_decode(result, example->want.bits).kind == NUMBER_NAN) {
        return DISTANCE_NONE;
    }
    return format_distance(result, example->got, example->want.bits);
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
    }
    return count;
}

bool tally_next_range(const struct tally *tally, const struct format *source, size_t *bin,
                      uint64_t bounds[2], uint64_t *mismatches) {
    while (*bin < TALLY_BINS && !tally->bins[*bin]) {
        ++*bin;
    }
    const int shift = tally_bin_shift(source);
    bounds[0] = (uint64_t)*bin << shift;
    for (*mismatches = 0; *bin < TALLY_BINS && tally->bins[*bin]; ++*bin) {
        *mismatches += tally->bins[*bin];
    }
    bounds[1] = (((uint64_t)*bin << shift) - 1) & format_mask(source);
    return *mismatches > 0;
}
