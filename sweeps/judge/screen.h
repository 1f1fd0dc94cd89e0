/* Screens the results for consecutive inputs: it counts those that are plainly right, or plainly
 * within their bound, in one pass and with no answers stored. The rest are left to judge_batch. */
#ifndef SWEEPS_JUDGE_SCREEN_H
#define SWEEPS_JUDGE_SCREEN_H

#include "oracle/oracle.h"
#include "results/tally.h"

/* The inputs of one screening may not cross a multiple of this, in their last operand. */
enum { SCREEN_RUN = 4096 };

static inline bool screen_serves(const struct oracle *oracle) {
    return !oracle->audits && (oracle->singles.are_right || oracle->has_polynomial);
}

/* What an output holds before the call. It never gets through the screen. */
uint64_t screen_poison(const struct format *result);

/* Adds the n results from input `first` to the tally if it can, and otherwise adds nothing. It may
 * take fewer, and then lowers `*n`. */
bool screen_run(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                struct tally *tally);

/* The same, by a polynomial, where there are a few wrong results among many right ones. It marks in
 * `left` those that it leaves out, which are at most 1 in SIFTED_SHARE. */
enum { SIFTED_SHARE = 8 };
bool screen_sift(const struct oracle *oracle, struct input first, const void *out, size_t *n,
                 struct tally *tally, uint8_t *left);

/* Sets a tally's records so high that the screen need not stop for any error. */
void screen_set_no_records(struct tally *tally);

/* As screen_run, for f32 results that are known to have one answer and no error. */
bool screen_level(const struct oracle *oracle, struct input first, const void *out, size_t n,
                  struct tally *tally);

/* Shows the screen MPFR's own results for a few runs of inputs, each with one made wrong by an ulp.
 */
bool screen_audit(const struct oracle *oracle, uint64_t seed, struct message *error);

#endif
