#include "gpu_stress/chain.h"

#include "oracle/format/value.h"

#include <string.h>

enum { MOST_VALUES = 2 * ROUND_UPDATES + 2, MOST_SLOTS = 4 * ROUND_UPDATES };

struct vertex {
    uint64_t bits;
    int reached;   /* How many updates gave this value, plus one if it is the start. */
    int left;      /* How many updates returned it, plus one if it is the end. */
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

/* The vertex for a value, which is made if it is new. */
static size_t vertex_of(struct graph *g, uint64_t bits) {
    const bool is_nan = (bits & g->magnitude_mask) > g->infinity;
    if (is_nan) {
        bits = g->magnitude_mask; /* All NaNs share one vertex. */
    }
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
        const size_t grandparent = g->vertices[g->vertices[v].parent].parent;
        g->vertices[v].parent = grandparent; /* This halves the path for the next search. */
        v = grandparent;
    }
    return v;
}

static void describe_link(const struct format *f, const struct link *link, struct message *text) {
    text_set(text, "the update with %s returned %s, ", value_text(f, link->operand).text,
             value_text(f, link->old).text);
}

/* Vertex v is left more often than it is reached. Blames an update that returned its value or, if
 * there is none, the cell's final value. */
static void describe_surplus(const struct format *f, struct graph *g, size_t v,
                             const struct link *links, size_t n, struct message *text) {
    const struct vertex *vertex = &g->vertices[v];
    size_t i = 0;
    while (i < n && vertex_of(g, links[i].old) != v) {
        i++;
    }
    if (i == n) {
        text_set(text, "the cell ended as %s, which no update produces",
                 value_text(f, vertex->bits).text);
    } else if (vertex->reached) {
        describe_link(f, &links[i], text);
        text_add(text,
                 "a value that was found in the cell %d times but put there only %d: "
                 "an update was lost",
                 vertex->left, vertex->reached);
    } else {
        describe_link(f, &links[i], text);
        text_add(text, "which is neither the start nor the right result of any update");
    }
}

bool chain_holds(const struct format *f, uint64_t start, uint64_t end, const struct link *links,
                 size_t n, struct message *broken) {
    struct graph g;
    g.magnitude_mask = format_sign(f) - 1;
    g.infinity = format_is_float(f) ? format_largest(f) + f->has_infinity : UINT64_MAX;
    g.count = 0;
    g.slot_mask = MIN_OF(bits_mask(bits_length(n + 1) + 2), MOST_SLOTS - 1);
    memset(g.slots, 0, (g.slot_mask + 1) * sizeof *g.slots);
    const size_t start_vertex = vertex_of(&g, start);
    g.vertices[start_vertex].reached++;
    for (size_t i = 0; i < n; i++) {
        const size_t from = vertex_of(&g, links[i].old);
        const size_t to = vertex_of(&g, links[i].next);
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
        if (root_of(&g, vertex_of(&g, links[i].old)) != root_of(&g, start_vertex)) {
            if (broken) {
                describe_link(f, &links[i], broken);
                text_add(broken, "but no order of the updates leads there from the start");
            }
            return false;
        }
    }
    return true;
}
