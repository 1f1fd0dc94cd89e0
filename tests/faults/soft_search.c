/* Searches for an input on which soft_float.c and the hardware disagree. It shares no code with
 * everyfloat, so that it can show up a hole in everyfloat's inputs.
 *
 *     soft_search f32|f64 add|mul|div|fma|sqrt nearest-even|toward-zero|up|down COUNT
 *
 * It prints the first such input and exits 1, or exits 0. Build it with -frounding-math. */
#include "soft_float.h"

#include <fenv.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum operation { ADD, MUL, DIV, FMA, SQRT };

struct search {
    struct soft format;
    enum operation operation;
    uint64_t state;
};

static uint64_t next(struct search *s) {
    s->state ^= s->state << 13;
    s->state ^= s->state >> 7;
    s->state ^= s->state << 17;
    return s->state;
}

static int below(struct search *s, int n) {
    return (int)((next(s) >> 32) * (uint64_t)n >> 32);
}

static bool is_f32(const struct search *s) {
    return s->format.fraction_bits == 23;
}

static double value_of(const struct search *s, uint64_t bits) {
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return is_f32(s) ? narrow.value : wide.value;
}

static uint64_t bits_of(const struct search *s, double value) {
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    return is_f32(s) ? narrow.bits : wide.bits;
}

/* Its fraction is random, or a few runs of ones. Its exponent is random, or near 0 or an end. */
static uint64_t any_float(struct search *s) {
    const int width = s->format.fraction_bits;
    const int fields = 1 << s->format.exponent_bits;
    uint64_t fraction = below(s, 3) ? 0 : next(s);
    for (int runs = below(s, 5); runs > 0; runs--) {
        fraction ^= (UINT64_C(1) << below(s, width + 1)) - 1;
    }
    const int reach = below(s, 2) ? 2 : width + 4;
    const int centre = below(s, 2) * (fields / 2 - 1);
    const int field = below(s, 3) ? centre - reach + below(s, 2 * reach + 1) : below(s, fields);
    const int sign = below(s, 2) * fields;
    return (uint64_t)(sign + (field + fields) % fields) << width |
           (fraction & ((UINT64_C(1) << width) - 1));
}

/* A pattern within two of this value's. */
static uint64_t near(struct search *s, double value) {
    const uint64_t bits = bits_of(s, value) + (uint64_t)(below(s, 5) - 2);
    return is_f32(s) ? (uint32_t)bits : bits;
}

/* Half of the time, the last operand is worked back from a result. */
static void draw(struct search *s, uint64_t bits[3]) {
    for (int k = 0; k < 3; k++) {
        bits[k] = any_float(s);
    }
    if (below(s, 2)) {
        return;
    }
    const double result = value_of(s, any_float(s));
    const double x = value_of(s, bits[0]);
    switch (s->operation) {
    case ADD:
        bits[1] = near(s, result - x);
        break;
    case MUL:
        bits[1] = near(s, result / x);
        break;
    case DIV:
        bits[1] = near(s, x / result);
        break;
    case FMA:
        if (below(s, 2)) {
            bits[1] = near(s, result / x);
        }
        bits[2] = near(s, fma(-x, value_of(s, bits[1]), below(s, 2) ? result : 0));
        break;
    case SQRT:
        bits[0] = near(s, result * result);
        break;
    }
}

/* A double has over twice a float's bits, so rounding twice is harmless, except in an fma. */
static double hardware(const struct search *s, const uint64_t bits[3]) {
    const double x = value_of(s, bits[0]);
    const double y = value_of(s, bits[1]);
    const double z = value_of(s, bits[2]);
    switch (s->operation) {
    case ADD:
        return x + y;
    case MUL:
        return x * y;
    case DIV:
        return x / y;
    case FMA:
        return is_f32(s) ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
    default:
        return sqrt(x);
    }
}

static uint64_t software(const struct search *s, const uint64_t bits[3]) {
    switch (s->operation) {
    case ADD:
        return soft_add(s->format, bits[0], bits[1]);
    case MUL:
        return soft_mul(s->format, bits[0], bits[1]);
    case DIV:
        return soft_div(s->format, bits[0], bits[1]);
    case FMA:
        return soft_fma(s->format, bits[0], bits[1], bits[2]);
    default:
        return soft_sqrt(s->format, bits[0]);
    }
}

static bool agree(const struct search *s, const uint64_t bits[3]) {
    const double expected = hardware(s, bits);
    const uint64_t got = software(s, bits);
    if (isnan(expected)) {
        return isnan(value_of(s, got));
    }
    return bits_of(s, expected) == (is_f32(s) ? (uint32_t)got : got);
}

static int place_of(const char *name, const char *const *names) {
    for (int i = 0; names[i]; i++) {
        if (strcmp(name, names[i]) == 0) {
            return i;
        }
    }
    return -1;
}

int main(int argc, char **argv) {
    static const char *const formats[] = {"f32", "f64", NULL};
    static const char *const operations[] = {"add", "mul", "div", "fma", "sqrt", NULL};
    static const char *const modes[] = {"nearest-even", "toward-zero", "up", "down", NULL};
    static const int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    if (argc != 5) {
        return 2;
    }
    const int format = place_of(argv[1], formats);
    const int operation = place_of(argv[2], operations);
    const int mode = place_of(argv[3], modes);
    if (format < 0 || operation < 0 || mode < 0 || fesetround(host_modes[mode]) != 0) {
        return 2;
    }
    struct search s = {format ? SOFT_F64((enum soft_mode)mode) : SOFT_F32((enum soft_mode)mode),
                       (enum operation)operation, UINT64_C(0x243F6A8885A308D3)};
    for (unsigned long long left = strtoull(argv[4], NULL, 10); left > 0; left--) {
        uint64_t bits[3];
        draw(&s, bits);
        if (!agree(&s, bits)) {
            printf("0x%llX 0x%llX 0x%llX\n", (unsigned long long)bits[0],
                   (unsigned long long)bits[1], (unsigned long long)bits[2]);
            return 1;
        }
    }
    return 0;
}
