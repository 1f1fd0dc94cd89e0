#include "oracle/reference/memo.h"

#include <stdatomic.h>

enum state { EMPTY, BEING_WRITTEN, FULL };

/* Each is written once. */
static struct place {
    _Atomic enum state state;
    const struct function *function;
    struct number x;
    struct number value;
} places[UINT16_MAX + 1];

bool memo_find(uint16_t input, const struct function *f, struct number x, struct number *value) {
    const struct place *place = &places[input];
    if (place->state != FULL || place->function != f || place->x.kind != x.kind ||
        place->x.negative != x.negative || place->x.exponent != x.exponent ||
        place->x.significand != x.significand) {
        return false;
    }
    *value = place->value;
    return true;
}

void memo_keep(uint16_t input, const struct function *f, struct number x, struct number value) {
    struct place *place = &places[input];
    enum state empty = EMPTY;
    if (atomic_compare_exchange_strong(&place->state, &empty, BEING_WRITTEN)) {
        place->function = f;
        place->x = x;
        place->value = value;
        place->state = FULL;
    }
}
