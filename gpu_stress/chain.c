#include "gpu_stress/chain.h"

#include "oracle/format/value.h"

#include <string.h>

enum { MOST_VALUES = 2 * ROUND_ADDS + 2, MOST_SLOTS = 4 * ROUND_ADDS };

struct vertex {
    uint64_t bits;
    int reached;   /* By a sum, or by being the start. */
    int left;      /* By an add that returned it, or by being the end. */
    size_t parent; /* For union-find. */
};

struct graph {
    uint64_t magnitude_mask;
    uint64_t infinity; /* Larger magnitudes are NaNs. */
    size_t count;
    size_t slot_mask;
    uint16_t slots[MOST_SLOTS]; /* A hash table of vertex numbers, from 1. */
    struct vertex vertices[MOST_VALUES];
};

static size_t vertex_of(struct graph *g, uint64_t bits) {
    bits = (bits & g->magnitude_mask) > g->infinity ? g->magnitude_mask : bits;
    size_t slot = bits_random(0, bits) & g->slot_mask;
    while (g->slots[slot] && g->vertices[g->slots[slot] - 1].bits != bits) {
        slot = (slot + 1) & g->slot_mask;
    }
    if (!g->slots[slot]) {
        g->vertices[g->count] = (struct vertex){.bits = bits, .parent = g->count};
        g->slots[slot] = (uint16_t)++g->count;
    }
    return g->slots[slot] - 1U;
}

static size_t root_of(struct graph *g, size_t v) {
    while (g->vertices[v].parent != v) {
        v = g->vertices[v].parent = g->vertices[g->vertices[v].parent].parent;
    }
    return v;
}

static void describe_link(const struct format *f, const struct link *link, struct message *text) {
    text_set(text, "the add of %s returned %s, ", value_text(f, link->addend).text,
             value_text(f, link->old).text);
}

/* Some value is left more often than it is reached: name an add that left it, or else the end. */
static void describe_surplus(const struct format *f, struct graph *g, size_t v,
                             const struct link *links, size_t n, struct message *text) {
    const struct vertex *vertex = &g->vertices[v];
    size_t i = 0;
    while (i < n && vertex_of(g, links[i].old) != v) {
        i++;
    }
    if (i == n) {
        text_set(text, "the cell ended as %s, which no add produces",
                 value_text(f, vertex->bits).text);
    } else if (vertex->reached) {
        describe_link(f, &links[i], text);
        text_add(text,
                 "a value that was found in the cell %d times but put there only %d: "
                 "an update was lost",
                 vertex->left, vertex->reached);
    } else {
        describe_link(f, &links[i], text);
        text_add(text, "which is neither the start nor the right sum of any add");
    }
}

bool chain_holds(const struct format *f, uint64_t start, uint64_t end, const struct link *links,
                 size_t n, struct message *broken) {
    struct graph g;
    g.magnitude_mask = format_sign(f) - 1;
    g.infinity = format_is_float(f) ? format_largest(f) + 1 : UINT64_MAX;
    g.count = 0;
    g.slot_mask = MIN_OF(bits_mask(bits_length(n + 1) + 2), MOST_SLOTS - 1);
    memset(g.slots, 0, (g.slot_mask + 1) * sizeof *g.slots);
    g.vertices[vertex_of(&g, start)].reached++;
    for (size_t i = 0; i < n; i++) {
        const size_t from = vertex_of(&g, links[i].old);
        const size_t to = vertex_of(&g, links[i].sum);
        g.vertices[from].left++;
        g.vertices[to].reached++;
        g.vertices[root_of(&g, to)].parent = root_of(&g, from);
    }
    g.vertices[vertex_of(&g, end)].left++;
    /* The two counts have the same total, so any imbalance shows as a surplus somewhere. */
    for (size_t v = 0; v < g.count; v++) {
        if (g.vertices[v].left > g.vertices[v].reached) {
            if (broken) {
                describe_surplus(f, &g, v, links, n, broken);
            }
            return false;
        }
    }
    for (size_t i = 0; i < n; i++) {
        if (root_of(&g, vertex_of(&g, links[i].old)) != root_of(&g, 0)) {
            if (broken) {
                describe_link(f, &links[i], broken);
                text_add(broken, "but no order of the adds leads there from the start");
            }
            return false;
        }
    }
    return true;
}
