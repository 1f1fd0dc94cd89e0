#include "oracle/fast/singles.h"

#include "oracle/fast/decoder.h"
#include "oracle/fast/doubles.h"
#include "oracle/operation/expected.h"

#include <math.h>
#include <stdlib.h>

enum { MAGNITUDE = 0x7FFFFFFF, F32_INFINITY = 0x7F800000 };

/* The code that an f32 rounds to, in a 16-bit format with infinities. Adding `big` leaves the count
 * of ulps in the sum's low bits. With f32's own exponents, that sum could overflow, and an integer
 * add does the same job. */
INLINE uint32_t rounded(float value, int mantissa) {
    const int spare = 23 - mantissa;
    const uint32_t bits = (uint32_t)float_bits(value);
    if (mantissa == 7) {
        return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    }
    const int32_t bias = (1 << (14 - mantissa)) - 1;
    const int32_t normal = (127 + 1 - bias) << 23;
    const int32_t size = MIN_OF((int32_t)(bits & MAGNITUDE), (127 + 1 + bias) << 23);
    const int32_t binade = MAX_OF(size & F32_INFINITY, normal);
    const int32_t sum = float_bits(float_from_bits(size) + float_from_bits(binade + (spare << 23)));
    return (uint32_t)(sum + ((binade - normal) >> spare)) | (bits >> 16 & 0x8000);
}

enum arithmetic { ADD, SUB, MUL, DIV };

INLINE float compute(enum arithmetic how, float x, float y) {
    switch (how) {
    case ADD:
        return x + y;
    case SUB:
        return x - y;
    case MUL:
        return x * y;
    default:
        return x / y;
    }
}

/* An f32 has at least 2p + 2 bits, where p is the format's precision. Rounding a sum, a product or
 * a quotient to that first does not change how it rounds to the format. That holds among bf16's
 * subnormals too, where an f32 has 16 bits more: a product has only 16 bits, and a quotient that
 * is not a tie is further from one than 2^-17 of an ulp. */
INLINE bool arithmetic_loop(const struct singles *s, struct input first,
                            const uint16_t *restrict out, size_t n, enum arithmetic how,
                            int mantissa) {
    const float x = s->values[first.x[0]];
    const float *restrict y = s->values + first.x[1];
    uint32_t wrong = 0;
    /* y counts up, so a NaN or an Inf can lie only at the end of its run. */
    const bool may_be_nan = !isfinite(x) || !isfinite(y[n - 1]) || (how == DIV && x == 0);
    for (size_t i = 0; !may_be_nan && i < n; i++) {
        wrong |= rounded(compute(how, x, y[i]), mantissa) ^ out[i];
    }
    const int32_t least_nan = (int32_t)s->least_nan;
    for (size_t i = 0; may_be_nan && i < n; i++) {
        const float value = compute(how, x, y[i]);
        const uint32_t is_no_nan = (out[i] & 0x7FFF) < least_nan;
        const uint32_t is_nan = value != value ? UINT32_MAX : 0;
        wrong |= (is_no_nan & is_nan) | ((rounded(value, mantissa) ^ out[i]) & ~is_nan);
    }
    return (uint16_t)wrong == 0;
}

#define ARITHMETIC(name, how)                                                                      \
    VECTORISED static bool name(const struct singles *s, struct input first, const void *out,      \
                                size_t n) {                                                        \
        return s->format->mantissa == 7 ? arithmetic_loop(s, first, out, n, how, 7)                \
                                        : arithmetic_loop(s, first, out, n, how, 10);              \
    }

ARITHMETIC(sums_are_right, ADD)
ARITHMETIC(differences_are_right, SUB)
ARITHMETIC(products_are_right, MUL)
ARITHMETIC(quotients_are_right, DIV)

/* Each half of the integer is exact as an f32, so their sum is rounded once. */
VECTORISED static bool integers_are_right(const struct singles *s, struct input first,
                                          const void *out, size_t n) {
    const int32_t *restrict got = out;
    const uint32_t start = (uint32_t)first.x[0];
    const int32_t top = s->format->is_signed ? (int32_t)start >> 16 : (int32_t)(start >> 16);
    const float high = (float)top * 0x1p16F;
    const int32_t low = (int32_t)(start & 0xFFFF);
    int32_t wrong = 0;
    for (int32_t i = 0; i < (int32_t)n; i++) {
        wrong |= float_bits(high + (float)(low + i)) ^ got[i];
    }
    return !wrong;
}

/* The inputs have one sign and one exponent. So they drop the same bits, after the same addend. */
VECTORISED static bool wholes_are_right(const struct singles *s, struct input first,
                                        const void *out, size_t n) {
    const uint32_t *restrict got = out;
    const uint32_t start = (uint32_t)first.x[0];
    const int32_t size = (int32_t)(start & MAGNITUDE);
    const int exponent = (size >> 23) - 127;
    const enum rounding mode = s->whole_mode;
    const bool is_outward = mode == (start >> 31 ? ROUND_DOWN : ROUND_UP);
    uint32_t wrong = 0;
    if (size >= F32_INFINITY || (exponent < 0 && (size & 0x7FFFFF) == 0)) {
        return false; /* A NaN, a zero or a half is among them. */
    }
    if (exponent < 0) {
        const bool is_one = is_outward || (rounding_is_nearest(mode) && exponent == -1);
        const uint32_t whole = (start & ~(uint32_t)MAGNITUDE) | (is_one ? 0x3F800000 : 0);
        for (size_t i = 0; i < n; i++) {
            wrong |= got[i] ^ whole;
        }
        return !wrong;
    }
    const int places = MAX_OF(23 - exponent, 0);
    const uint32_t dropped = (uint32_t)bits_mask(places);
    const uint32_t half = mode == ROUND_NEAREST_AWAY ? (dropped + 1) / 2 : dropped / 2;
    const uint32_t directed = is_outward ? dropped : 0;
    const uint32_t addend = rounding_is_nearest(mode) ? half : directed;
    const uint32_t to_even = mode == ROUND_NEAREST_EVEN && places > 0;
    for (uint32_t i = 0; i < (uint32_t)n; i++) {
        const uint32_t x = start + i;
        wrong |= ((x + addend + (x >> places & to_even)) & ~dropped) ^ got[i];
    }
    return !wrong;
}

static singles_test *arithmetic_test(const struct operation *op) {
    static const struct {
        const char *name;
        singles_test *test;
    } tests[] = {{"add", sums_are_right},
                 {"sub", differences_are_right},
                 {"mul", products_are_right},
                 {"div", quotients_are_right}};
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        if (strcmp(op->function->name, tests[i].name) == 0) {
            return tests[i].test;
        }
    }
    return NULL;
}

static float *values_of(const struct format *f) {
    struct decoder decoder = decoder_make(f);
    float *values = allocate_aligned((UINT16_MAX + 1) * sizeof *values);
    for (size_t i = 0; i <= UINT16_MAX; i++) {
        values[i] = (float)decoder.table[i];
    }
    decoder_free(&decoder);
    return values;
}

struct singles singles_make(const struct operation *op, const struct contract *c) {
    struct singles s = {.format = op->source};
    const struct format *f32 = format_in_table("f32");
    const bool is_half =
        op->source == format_in_table("f16") || op->source == format_in_table("bf16");
    const bool has_nan_rule = c->nan == NAN_ANY || c->nan == NAN_QUIET;
    if (op->has_reference || !has_nan_rule ||
        !contract_uses_only(c, (const char *[]){"nan", NULL})) {
        return s;
    }
    if (is_half && arithmetic_test(op)) {
        const struct expected nan = {.rule = c->nan == NAN_ANY ? EXPECT_NAN : EXPECT_QUIET_NAN};
        s.are_right = arithmetic_test(op);
        s.least_nan = (uint32_t)expected_accepted(op->result, nan).low;
        s.values = values_of(op->source);
    } else if (op->kind == OPERATION_CONVERT && op->result == f32 && !format_is_float(op->source) &&
               op->source->width == 32) {
        s.are_right = integers_are_right;
    } else if (op->function->whole && op->source == f32) {
        s.are_right = wholes_are_right;
        s.whole_mode = function_whole_mode(op->function, c);
    }
    return s;
}

void singles_free(struct singles *s) {
    free(s->values);
}
