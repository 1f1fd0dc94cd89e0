#include "results/coverage.h"

#include "oracle/format/value.h"

const char *const input_set_names[INPUT_SET_COUNT] = {"unknown", "all", "boundaries", "listed",
                                                      "drawn"};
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
    return coverage->inputs == INPUTS_ALL && has_every_x(coverage, f);
}

struct word coverage_text(const struct coverage *coverage, const struct format *f) {
    if (coverage->inputs != INPUTS_ALL && coverage->inputs != INPUTS_BOUNDARIES) {
        return text_word("%s", coverage->label ? coverage->label : "");
    }
    const bool all = coverage->inputs == INPUTS_ALL;
    if (has_every_x(coverage, f)) {
        return text_word("%s", all ? "exhaustive" : "boundaries");
    }
    struct message text;
    text_set(&text, "%s", all ? "range" : "boundaries in");
    for (size_t i = 0; i < coverage->x_range.count; i++) {
        const struct interval *interval = &coverage->x_range.at[i];
        text_add(&text, "%s %s:%s", i ? "," : "", value_hex(f, interval->low).text,
                 value_hex(f, interval->high).text);
    }
    return text_word("%s", text.text);
}
