#include "sweeps/cause/causes.h"

#include <string.h>

enum { CLAUSES = 6 };

/* Where two fit, the first is named. Little code goes through tf32, which rounds as f16 does. */
static const char *const likely_vias[] = {"f64",  "f32",      "f16",      "bf16", "tf32", "e5m2",
                                          "e4m3", "e5m2fnuz", "e4m3fnuz", "e3m2", "e2m3", "e2m1"};

/* One clause for each part of the contract that differs. Returns how many. */
static size_t differences(const struct contract *asked, const struct contract *found,
                          struct word clauses[CLAUSES]) {
    static const char *const rounds[ROUND_COUNT] = {"rounds to nearest, ties to even",
                                                    "rounds ties away from zero",
                                                    "truncates (rounds toward zero)",
                                                    "rounds up",
                                                    "rounds down",
                                                    "rounds to odd"};
    static const char *const overflows[OVERFLOW_COUNT] = {
        "does not saturate", "saturates overflow and Inf", "saturates finite values only"};
    static const char *const flushes[FLUSH_COUNT] = {
        "keeps subnormals",
        "flushes subnormal inputs",
        "flushes subnormal results",
        "flushes subnormal inputs and results",
        "flushes everything below the smallest normal, before rounding",
        "flushes subnormal inputs and results, as x86's FTZ and DAZ do",
        "flushes subnormal results, as x86's FTZ does"};
    static const char *const nans[] = {
        [NAN_ANY] = "gives some other NaN, not always a quiet one",
        [NAN_QUIET] = "gives some other quiet NaN",
    };
    size_t n = 0;
    if (found->round != asked->round) {
        clauses[n++] = text_word("%s", rounds[found->round]);
    }
    if (found->overflow != asked->overflow) {
        clauses[n++] = text_word("%s", overflows[found->overflow]);
    }
    if (found->flush != asked->flush) {
        clauses[n++] = text_word("%s", flushes[found->flush]);
    }
    if (found->via != asked->via) {
        clauses[n++] = found->via ? text_word("rounds twice, through %s", found->via->name)
                                  : text_word("rounds once");
    }
    if (found->unfused != asked->unfused) {
        clauses[n++] = text_word(found->unfused ? "rounds the product before it adds (unfused)"
                                                : "fuses the multiply and the add");
    }
    if (found->nan != asked->nan) {
        clauses[n++] = text_word("%s", nans[found->nan]);
    }
    return n;
}

size_t causes_changes(const struct contract *a, const struct contract *b) {
    return (size_t)(a->round != b->round) + (a->overflow != b->overflow) + (a->flush != b->flush) +
           (a->via != b->via) + (a->unfused != b->unfused) + (a->nan != b->nan);
}

struct message causes_describe(const struct contract *asked, const struct contract *found) {
    struct word clauses[CLAUSES];
    const size_t n = differences(asked, found, clauses);
    struct message text = {"it"};
    for (size_t i = 0; i < n; i++) {
        text_add(&text, "%s %s", i == 0 ? "" : i + 1 < n ? "," : " and", clauses[i].text);
    }
    return text;
}

const char *causes_none(const struct check *check) {
    const struct tally *tally = &check->tally;
    if (check->findings[FINDING_SHAPE].count &&
        check->findings[FINDING_SHAPE].shows == SHOWS_RESULT) {
        return "its result for an input depends on the array around it";
    }
    const bool close =
        tally->accuracy.misrounded && !tally->accuracy.specials && tally->accuracy.error < 16;
    return !close ? "no contract gives every one of its outputs"
           : tally->accuracy.misrounded == tally->mismatches ? "it is not correctly rounded"
                                                             : "its error is over the bound";
}

struct contract *causes_list(const struct operation *op, const struct contract *asked,
                             size_t *count) {
    const struct format *vias[1 + COUNT_OF(likely_vias)] = {NULL};
    size_t via_count = 1;
    for (size_t i = 0; i < COUNT_OF(likely_vias); i++) {
        const struct format *f = format_find(likely_vias[i]);
        /* Arithmetic goes through a wider format, never a narrower one. */
        const bool plausible =
            op->kind == OPERATION_CONVERT
                ? f != op->source && f != op->result
                : op->kind != OPERATION_COMPARE && f->mantissa > op->result->mantissa;
        if (plausible) {
            vias[via_count++] = f;
        }
    }
    /* A NaN rule can only be loosened, and only where there are NaNs to loosen it to. */
    const enum nan_rule nans[] = {asked->nan, NAN_QUIET, NAN_ANY};
    const size_t nan_count = !format_has_nan(op->result) || asked->nan == NAN_ANY ? 1 : 3;
    const size_t all = (size_t)ROUND_COUNT * OVERFLOW_COUNT * FLUSH_COUNT * via_count * nan_count *
                       (1 + operation_fuses(op));
    struct contract *list = allocate(all, sizeof *list);
    *count = 0;
    for (size_t wanted = 1; wanted <= CLAUSES; wanted++) {
        for (size_t i = 0; i < all; i++) {
            const size_t rest = i / ROUND_COUNT / OVERFLOW_COUNT / FLUSH_COUNT;
            const struct contract c = {
                .round = (enum rounding)(i % ROUND_COUNT),
                .overflow = (enum overflow)(i / ROUND_COUNT % OVERFLOW_COUNT),
                .flush = (enum flush)(i / ROUND_COUNT / OVERFLOW_COUNT % FLUSH_COUNT),
                .nan = nans[rest % nan_count],
                .nan_bits = asked->nan_bits,
                .via = vias[rest / nan_count % via_count],
                .unfused = rest / nan_count / via_count,
                .bounded = asked->bounded,
                .bound = asked->bound,
            };
            /* Within a bound, that some other rounding also passes would show nothing. */
            const bool rounds_alike =
                c.round == asked->round && c.via == asked->via && c.unfused == asked->unfused;
            if (causes_changes(asked, &c) == wanted && (rounds_alike || !c.bounded)) {
                list[(*count)++] = c;
            }
        }
    }
    return list;
}
