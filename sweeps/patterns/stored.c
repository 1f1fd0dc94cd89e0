#include "sweeps/patterns/stored.h"

#include "sweeps/patterns/finder.h"
#include "sweeps/patterns/sample.h"

#include <stdlib.h>

/* Shows every result to the finder: to sample, if there is a quota, and otherwise to count. */
static bool show_all(const struct store *store, const struct oracle *oracle, struct finder *finder,
                     size_t quota) {
    struct example *examples = allocate(SLICE, sizeof *examples);
    size_t count = 0;
    bool was_read = store->read(store->context, 0, examples, &count);
    for (uint64_t first = 0; was_read && count;
         was_read = store->read(store->context, first, examples, &count)) {
        struct listed *listed = listed_make(oracle, examples, count);
        uint8_t left[SLICE];
        if (quota) {
            finder_sample(finder, 0, &listed->results, quota);
        } else {
            finder_count(finder, 0, &listed->results, left);
        }
        listed_free(listed);
        first += count;
    }
    free(examples);
    return was_read;
}

static void find_patterns(const struct store *store, const struct oracle *oracle,
                          struct finder *finder, const struct check *check) {
    const size_t quota = MAX_OF((uint64_t)4 * SLICE / (check->tally.inputs / SLICE + 1), 4);
    struct message unused;
    bool same = true;
    for (int round = 0; round < FINDER_ROUNDS && finder_left(finder); round++) {
        if (!show_all(store, oracle, finder, quota)) {
            return;
        }
        if (check->diagnosed) {
            finder_settle_all(finder, &(struct claim){CLAIM_CONTRACT, .contract = check->cause});
            return;
        }
        if (!finder_propose(finder, store->has_right_results ? UINT64_MAX : 0)) {
            break;
        }
        if (!show_all(store, oracle, finder, 0) || !finder_end_count(finder, &same, &unused) ||
            !same) {
            return;
        }
    }
    finder_settle(finder);
}

void stored_patterns(const struct store *store, struct check *check) {
    struct oracle oracle = oracle_open(&check->op, &check->contract, TIER_EXACT);
    struct finder *finder = finder_open(check, &oracle, 1);
    find_patterns(store, &oracle, finder, check);
    finder_close(finder);
    oracle_close(&oracle);
}

struct list {
    const struct example *at;
    size_t count;
};

static bool read_list(void *context, uint64_t first, struct example *examples, size_t *count) {
    const struct list *list = context;
    *count = MIN_OF(list->count - first, SLICE);
    memcpy(examples, list->at + first, *count * sizeof *examples);
    return true;
}

struct patterns listed_patterns(const struct operation *op, const struct contract *c,
                                const struct example *wrong, size_t count) {
    struct check *check = allocate(1, sizeof *check);
    *check = (struct check){.op = *op,
                            .contract = *c,
                            .coverage = {INPUTS_LISTED, .x_range = x_range_whole(op->source)}};
    check->tally.inputs = count;
    for (size_t i = 0; i < count; i++) {
        tally_add(&check->tally, op, CLASS_NORMAL, &wrong[i]);
    }
    stored_patterns(&(struct store){&(struct list){wrong, count}, read_list, false}, check);
    const struct patterns patterns = check->patterns;
    free(check);
    return patterns;
}
