#include "sweeps/call_set.h"

#include "sweeps/judge/marks.h"

struct call_set call_set_make(struct range range, size_t batch_size) {
    struct call_set set = {range, .unit = batch_size};
    while (range.count / set.unit > 1 << 20) {
        set.unit *= 2;
    }
    set.units = (range.count + set.unit - 1) / set.unit;
    set.has = allocate(set.units + 1, 1);
    return set;
}

static size_t unit_of(const struct call_set *set, uint64_t index) {
    return (index - set->range.first) / set->unit;
}

void call_set_add(struct call_set *set, struct range starts) {
    for (size_t u = unit_of(set, starts.first);
         starts.count && u <= unit_of(set, starts.first + starts.count - 1); u++) {
        __atomic_store_n(&set->has[u], 1, __ATOMIC_RELAXED);
    }
}

bool call_set_has(const struct call_set *set, struct range starts) {
    const size_t end = starts.count ? unit_of(set, starts.first + starts.count - 1) + 1 : 0;
    return marks_next(set->has, unit_of(set, starts.first), end) < end;
}

struct call_set call_set_spread(const struct call_set *set, size_t most) {
    enum { MOST_PARTS = 512 }; /* So that each binade of an f32 is one. */
    struct call_set spread = call_set_make(set->range, set->unit);
    const size_t parts = MIN_OF(most, MOST_PARTS);
    size_t busy_parts = 0;
    for (size_t k = 0; k < parts; k++) {
        const size_t end = set->units * (k + 1) / parts;
        busy_parts += marks_next(set->has, set->units * k / parts, end) < end;
    }
    for (size_t k = 0; busy_parts && k < parts; k++) {
        const size_t start = set->units * k / parts;
        const size_t end = set->units * (k + 1) / parts;
        const size_t count = marks_count(set->has + start, end - start);
        /* An odd stride does not fall into step with the results, which repeat in powers of two. */
        const size_t stride = (count + most / busy_parts - 1) / (most / busy_parts) | 1;
        size_t seen = bits_random(0, k) % MAX_OF(MIN_OF(stride, count), 1);
        for (size_t u = start; count && u < end; u++) {
            if (set->has[u] && seen-- == 0) {
                spread.has[u] = 1;
                seen = stride - 1;
            }
        }
    }
    return spread;
}
