#include "results/coverage.h"

#include "oracle/format/value.h"

const char *const input_set_names[INPUT_SET_COUNT] = {"unknown", "all",     "boundaries", "listed",
                                                      "drawn",   "every-x", "blocks",     "pairs",
                                                      "maxima",  "codes"};
const char *const reach_names[REACH_COUNT] = {"none", "some", "all"};

void coverage_add_extra(struct coverage *coverage, const char *extra) {
    for (size_t i = 0; i < MOST_EXTRAS; i++) {
        if (!coverage->extras[i]) {
            coverage->extras[i] = extra;
            return;
        }
    }
}

static bool has_every_x(const struct coverage *coverage, const struct format *f) {
    const struct interval *first = coverage->x_range.at;
    return first->low == 0 && first->high == format_mask(f);
}

bool coverage_is_exhaustive(const struct coverage *coverage, const struct format *f) {
    return coverage->inputs == INPUTS_ALL && has_every_x(coverage, f) && !coverage->scales.count;
}

struct word coverage_text(const struct coverage *coverage, const struct format *f) {
    static const char *const phrases[INPUT_SET_COUNT] = {
        [INPUTS_ALL] = "every x",
        [INPUTS_BOUNDARIES] = "boundaries",
        [INPUTS_EVERY_X] = "every x",
        [INPUTS_BLOCKS] = "boundaries of the scale and the elements",
        [INPUTS_PAIRS] = "every pair of a maximum and an element",
        [INPUTS_MAXIMA] = "every maximum, with boundary elements",
        [INPUTS_CODES] = "every pair of a scale and a code"};
    if (!phrases[coverage->inputs]) {
        return text_word("%s", coverage->label ? coverage->label : "");
    }
    if (coverage_is_exhaustive(coverage, f)) {
        return text_word("exhaustive");
    }
    const bool is_whole = has_every_x(coverage, f);
    struct message text;
    if (coverage->inputs == INPUTS_ALL && !is_whole) {
        text_set(&text, "range");
    } else {
        text_set(&text, "%s%s", phrases[coverage->inputs], is_whole ? "" : " in");
    }
    for (size_t i = 0; !is_whole && i < coverage->x_range.count; i++) {
        const struct interval *interval = &coverage->x_range.at[i];
        text_add(&text, "%s %s:%s", i ? "," : "", value_hex(f, interval->low).text,
                 value_hex(f, interval->high).text);
    }
    if (coverage->scales.count) {
        text_add(&text, ", under %zu scale%s", coverage->scales.count,
                 coverage->scales.count > 1 ? "s" : "");
    }
    return text_word("%s", text.text);
}
