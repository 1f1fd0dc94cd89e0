#include "methods/vector_patterns.h"

#include "subjects/vector_file.h"
#include "sweeps/judge/judge_batch.h"
#include "sweeps/patterns/finder.h"

#include <stdlib.h>
#include <unistd.h>

struct reading {
    const struct vector_source *source;
    struct oracle oracle;
    struct finder *finder;
    struct batch batch;
    struct vector_reader reader;
    struct vector cases[SLICE];
    uint64_t out[SLICE];
    uint8_t wrong[SLICE];
};

/* Shows every line to the finder: to sample, if there is a quota, and otherwise to count. */
static bool show_all(struct reading *r, size_t quota) {
    const struct operation *op = &r->oracle.op;
    struct message unused;
    r->reader = (struct vector_reader){*op, .fd = r->source->fd};
    if (lseek(r->source->fd, r->source->start, SEEK_SET) < 0) {
        return false;
    }
    while (vector_read(&r->reader, r->cases, SLICE, &r->batch.n, &unused)) {
        if (r->batch.n == 0) {
            return true;
        }
        for (size_t i = 0; i < r->batch.n; i++) {
            batch_set_input(&r->batch, i, r->cases[i].input);
            bits_store(r->out, op->result->size, i, r->cases[i].result);
        }
        oracle_answer(&r->oracle, &r->batch);
        judge_marks(&r->oracle, &r->batch, r->out, r->wrong);
        const struct results results = {r->batch, r->out, .wrong = r->wrong};
        uint8_t left[SLICE];
        if (quota) {
            finder_sample(r->finder, 0, &results, quota);
        } else {
            finder_count(r->finder, 0, &results, left);
        }
    }
    return false;
}

static void find_patterns(struct reading *r, const struct check *check, size_t quota) {
    struct message unused;
    bool same = true;
    for (int round = 0; round < FINDER_ROUNDS && finder_left(r->finder); round++) {
        if (!show_all(r, quota)) {
            return;
        }
        if (check->diagnosed) {
            finder_settle_all(r->finder, &(struct claim){CLAIM_CONTRACT, .contract = check->cause});
            return;
        }
        if (!finder_propose(r->finder, r->source->has_every_line ? UINT64_MAX : 0)) {
            break;
        }
        if (!show_all(r, 0) || !finder_end_count(r->finder, &same, &unused) || !same) {
            return;
        }
    }
    finder_settle(r->finder);
}

void vector_patterns(const struct vector_source *source, struct check *check) {
    struct reading *r = allocate(1, sizeof *r);
    r->source = source;
    r->oracle = oracle_open(&check->op, &check->contract, TIER_EXACT);
    r->finder = finder_open(check, &r->oracle, 1);
    r->batch = batch_make(&check->op, SLICE);
    find_patterns(r, check, MAX_OF((uint64_t)4 * SLICE / (check->tally.inputs / SLICE + 1), 4));
    batch_free(&r->batch);
    finder_close(r->finder);
    oracle_close(&r->oracle);
    free(r);
}
