#include "reports/render/diff.h"

#include "reports/record/pairs.h"
#include "reports/render/view.h"

enum tendency { WORSE, BETTER, SAME, TENDENCIES };

static const struct {
    const char *label;
    enum tendency tendency;
    bool shows_sides;
} changes[CHANGE_COUNT] = {
    [NEWLY_FAILS] = {"NEWLY FAILS", WORSE, true},
    [FAILS_WORSE] = {"FAILS DIFFERENTLY", WORSE, true},
    [NEWLY_DEPENDS] = {"NEWLY DEPENDS ON THE HOST", WORSE, true},
    [UNCOVERED] = {"NO LONGER COVERED", WORSE, true},
    [FAILS_LESS] = {"fails differently, less", BETTER, true},
    [FIXED] = {"fixed", BETTER, true},
    [ADDED] = {"newly covered", BETTER, false},
    [STILL_FAILS] = {"fails as before", SAME, false},
    [UNCHANGED] = {NULL, SAME, false},
};

static void print_side(FILE *file, const char *when, const json_t *entry, const json_t *other) {
    struct message line;
    text_set(&line, "  %s  %s", when, entry ? view_label(entry) : "not in the record");
    if (entry) {
        const struct message contract = json_joined(json_object_get(entry, "contract"), " ");
        const char *cause = view_headline(entry);
        text_add(&line, "  %s%s%s", view_verdict(entry, 0).text, *cause ? ": " : "", cause);
        if (other && !same_member(entry, other, "contract")) {
            text_add(&line, ", under %s",
                     contract.text[0] ? contract.text : "the default contract");
        }
        if (json_object_get(entry, "digest")) {
            text_add(&line, ", digest %s", get_text(entry, "digest"));
        }
    }
    text_print(file, line.text, false);
    fputc('\n', file);
}

static void print_pair(FILE *file, const struct pair *pair) {
    const enum change change = pair->comparison.change;
    if (!changes[change].label) {
        return;
    }
    fprintf(file, "%s  ", changes[change].label);
    text_print(file, get_text(pair->old ? pair->old : pair->new, "id"), false);
    fputc('\n', file);
    if (changes[change].shows_sides) {
        print_side(file, "was", pair->old, pair->new);
        print_side(file, "now", pair->new, pair->old);
    }
    if (pair->comparison.why && change != NEWLY_FAILS) {
        fprintf(file, "  why  %s", pair->comparison.why);
        if (pair->comparison.what) {
            fputc(' ', file);
            text_print(file, pair->comparison.what, false);
        }
        fputc('\n', file);
    }
}

size_t diff_print(FILE *file, const json_t *old, const json_t *new) {
    struct pairs all = pairs_match(old, new);
    const struct pair *pairs = all.at;
    const size_t count = all.count;
    size_t totals[TENDENCIES] = {0};
    for (enum change change = 0; change < CHANGE_COUNT; change++) {
        for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
            if (pair->comparison.change == change) {
                totals[changes[change].tendency]++;
                print_pair(file, pair);
            }
        }
    }
    fprintf(file, "%zu worse, %zu better, %zu unchanged\n", totals[WORSE], totals[BETTER],
            totals[SAME]);
    pairs_free(&all);
    return totals[WORSE];
}
