#include "results/error_sizes.h"

#include <stdlib.h>

void error_sizes_add(struct error_sizes *sizes, struct error error, bool misrounded) {
    struct error_sizes one = {error.in[BOUND_ABS],
                              .relative = error.of_normal ? error.in[BOUND_REL] : 0};
    for (int rung = 0; misrounded && rung < RUNGS; rung++) {
        one.past[rung] = error.in[BOUND_ULP] > rung_ulps(rung) ? one.absolute : 0;
    }
    error_sizes_join(sizes, &one);
}

void error_sizes_join(struct error_sizes *into, const struct error_sizes *more) {
    into->absolute = MAX_OF(into->absolute, more->absolute);
    into->relative = MAX_OF(into->relative, more->relative);
    for (int rung = 0; rung < RUNGS; rung++) {
        into->past[rung] = MAX_OF(into->past[rung], more->past[rung]);
    }
}

static void set_bound(struct contract *c, enum bound_kind kind, struct word text) {
    c->bounded |= 1U << kind;
    c->bounds[kind] = strtod(text.text, NULL);
}

/* A few ulps say it all. Many, with a small absolute error, come from cancellation near a zero of
 * the function. The lowest rung that costs little more absolute error than the highest is then the
 * one. */
struct contract error_sizes_suggest(const struct error_sizes *sizes, const struct format *result,
                                    double ulps) {
    const double small = 0x1p-6;
    const double slack = 1 + 0x1p-10; /* The sizes are estimates, and a record keeps four digits. */
    const double least = sizes->past[RUNGS - 1];
    const bool are_few = ulps <= rung_ulps(RUNGS - 1) && ulps_is_a_bound(result, ulps);
    struct contract c = {0};
    if (!are_few && least > 0 && least <= small) {
        int rung = 0;
        while (sizes->past[rung] > 2 * least) {
            rung++;
        }
        if (rung > 0) {
            set_bound(&c, BOUND_ULP, text_word("%g", rung_ulps(rung)));
        }
        set_bound(&c, BOUND_ABS, error_text(sizes->past[rung] * slack));
    } else if (ulps_is_a_bound(result, ulps)) {
        set_bound(&c, BOUND_ULP, ulps_bound(ulps));
    }
    return c;
}
