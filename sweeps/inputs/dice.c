#include "sweeps/inputs/dice.h"

uint64_t dice_bits(struct dice *dice) {
    return bits_random(dice->seed, dice->rolls++);
}

int dice_between(struct dice *dice, int low, int high) {
    if (low >= high) {
        return low;
    }
    return low + (int)((dice_bits(dice) >> 32) * (uint64_t)(high - low + 1) >> 32);
}

bool dice_one_in(struct dice *dice, int n) {
    return dice_between(dice, 1, n) == 1;
}

int dice_favouring_ends(struct dice *dice, int low, int high) {
    if (low < high && dice_one_in(dice, 2)) {
        return dice_one_in(dice, 2) ? low : high;
    }
    return dice_between(dice, low, high);
}

uint64_t dice_significand(struct dice *dice, int length) {
    const uint64_t random = dice_bits(dice);
    const uint64_t low = bits_one(dice_between(dice, 0, length - 1)) - 1;
    const uint64_t shapes[] = {random & ~low, random | low, random & low, random | ~low};
    const uint64_t shaped = dice_one_in(dice, 2) ? random : shapes[dice_between(dice, 0, 3)];
    const uint64_t first = bits_one(length - 1);
    return first | (shaped & (first - 1));
}
