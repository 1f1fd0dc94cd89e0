/* Printing and parsing. A double approximation decides nearly every rounding, and exact decimal
 * digits decide the rest. */
#include <everyfloat/add.h>
#include <everyfloat/text.h>
#include <everyfloat/wide.h>

#include <stdio.h>

/* A midpoint has fewer significant digits than this, so any after them only break a tie. */
enum { DIGITS = 108, FAR = 1000000000 };

/* The value 0.DDD * base^exponent, where the first digit is not zero. */
struct digits {
    unsigned char at[DIGITS];
    int count;
    long long exponent;
};

/* The exact digits of the float whose code is k / 2 or, for an odd k, of the midpoint just above
 * it; k > 0. To divide by 2, this multiplies by 5 and moves the decimal point. */
static struct digits expand(ef_layout_ f, uint32_t k) {
    const int binade = ef_binade_(f, k / 2);
    const int power = binade - ef_bias_(f) - f.mantissa - 1;
    uint32_t limbs[DIGITS / 9] = {k - ((uint32_t)(binade - 1) << (f.mantissa + 1))};
    int used = 1;
    for (int left = power < 0 ? -power : power; left > 0;) {
        uint64_t factor = 1;
        for (; left > 0 && factor < FAR / 5; left--) {
            factor *= power < 0 ? 5 : 2;
        }
        uint64_t carry = 0;
        for (int i = 0; i < used; i++, carry /= FAR) {
            carry += limbs[i] * factor;
            limbs[i] = (uint32_t)(carry % FAR);
        }
        if (carry) {
            limbs[used++] = (uint32_t)carry;
        }
    }
    struct digits d = {.count = 9 * (used - 1)};
    for (uint32_t top = limbs[used - 1]; top; top /= 10) {
        d.count++;
    }
    for (int i = 0; i < d.count; limbs[i++ / 9] /= 10) {
        d.at[d.count - 1 - i] = (unsigned char)(limbs[i / 9] % 10);
    }
    d.exponent = d.count + (power < 0 ? power : 0);
    return d;
}

/* The magnitude code nearest to a decimal. */
static uint32_t round_decimal(ef_layout_ f, const struct digits *d) {
    if (d->count == 0 || d->exponent < -45 || d->exponent > 45) {
        return d->count && d->exponent > 0 ? (uint32_t)ef_infinity_(f) : 0;
    }
    double near = 0;
    int power = (int)d->exponent;
    for (int i = 0; i < d->count && i < 17; i++, power--) {
        near = 10 * near + d->at[i];
    }
    double ten = power < 0 ? 0.1 : 10;
    for (int left = power < 0 ? -power : power; left; left /= 2, ten *= ten) {
        near *= left % 2 ? ten : 1;
    }
    const uint32_t low = ef_narrow_f64_(f, ef_f64_bits_(near * (1 - 0x1p-40)));
    if (low == ef_narrow_f64_(f, ef_f64_bits_(near * (1 + 0x1p-40)))) {
        return low;
    }
    const struct digits midpoint = expand(f, 2 * low + 1);
    const int order = d->exponent != midpoint.exponent ? (int)(d->exponent - midpoint.exponent)
                                                       : memcmp(d->at, midpoint.at, DIGITS);
    return low + (order > 0 || (order == 0 && low % 2));
}

static uint32_t round_hex(ef_layout_ f, const struct digits *d, long long power) {
    uint64_t significand = 0;
    for (int i = 0; i < DIGITS; i++) {
        significand = i < 15 ? significand << 4 | d->at[i] : significand | (d->at[i] != 0);
    }
    power += 4 * (d->exponent - 15);
    return ef_nearest_(f, ef_odd_f32_(false, significand,
                                      power < -999  ? -999
                                      : power > 999 ? 999
                                                    : (int)power));
}

static int digit_of(char c) {
    const int letter = (c | 0x20) - 'a';
    return c >= '0' && c <= '9' ? c - '0' : letter >= 0 && letter < 6 ? 10 + letter : 16;
}

/* Returns where the digits, with at most one point among them, end; or NULL if there are none. */
static const char *read_digits(const char *s, int base, struct digits *d) {
    bool point = false;
    bool any = false;
    for (; digit_of(*s) < base || (*s == '.' && !point); s++) {
        const int digit = digit_of(*s);
        if (*s == '.') {
            point = true;
            continue;
        }
        any = true;
        if (d->count == 0 && digit == 0) {
            d->exponent -= point;
            continue;
        }
        d->exponent += !point;
        if (d->count < DIGITS) {
            d->at[d->count++] = (unsigned char)digit;
        } else {
            d->at[DIGITS - 1] |= digit != 0;
        }
    }
    return any ? s : NULL;
}

static const char *read_exponent(const char *s, char letter, long long *exponent) {
    const char *digits = (*s | 0x20) == letter ? s + 1 + (s[1] == '+' || s[1] == '-') : "";
    const char *end = digits;
    for (; digit_of(*end) < 10; end++) {
        *exponent =
            *exponent < (long long)FAR * 1000000 ? 10 * *exponent + digit_of(*end) : *exponent;
    }
    *exponent = end > digits && s[1] == '-' ? -*exponent : *exponent;
    return end > digits ? end : s;
}

static size_t starts_with(const char *s, const char *word) {
    size_t n = 0;
    while (word[n] && (s[n] | 0x20) == word[n]) {
        n++;
    }
    return word[n] ? 0 : n;
}

static const char *read_magnitude(ef_layout_ f, const char *s, uint32_t *magnitude) {
    if (starts_with(s, "inf") || starts_with(s, "nan")) {
        *magnitude =
            (uint32_t)ef_infinity_(f) | (starts_with(s, "nan") ? 1U << (f.mantissa - 1) : 0);
        return s + (starts_with(s, "infinity") ? 8 : 3);
    }
    struct digits d = {0};
    long long exponent = 0;
    const char *end = s[0] == '0' && starts_with(s + 1, "x") ? read_digits(s + 2, 16, &d) : NULL;
    if (end) {
        end = read_exponent(end, 'p', &exponent);
        *magnitude = round_hex(f, &d, exponent);
        return end;
    }
    end = read_digits(s, 10, &d);
    end = end ? read_exponent(end, 'e', &exponent) : NULL;
    d.exponent += exponent;
    *magnitude = round_decimal(f, &d);
    return end;
}

static uint16_t parse(ef_layout_ f, const char *text, const char **end) {
    const char *s = text + strspn(text, " \t\n\v\f\r");
    uint32_t magnitude = 0;
    const char *stop = read_magnitude(f, s + (*s == '+' || *s == '-'), &magnitude);
    if (end) {
        *end = stop ? stop : text;
    }
    return (uint16_t)(magnitude | (stop && *s == '-' ? 0x8000 : 0));
}

/* The first `count` digits, rounded up if `up` and otherwise down, without trailing zeros. */
static struct digits cut(const struct digits *exact, int count, bool up) {
    struct digits d = {.count = count, .exponent = exact->exponent};
    memcpy(d.at, exact->at, (size_t)count);
    while (d.count && d.at[d.count - 1] == (up ? 9 : 0)) {
        d.at[--d.count] = 0;
    }
    if (d.count == 0) {
        d.count = 1;
        d.exponent++;
    }
    d.at[d.count - 1] += up;
    return d;
}

static struct digits shortest(ef_layout_ f, uint32_t magnitude) {
    static const unsigned char half[DIGITS] = {5};
    const struct digits exact = expand(f, 2 * magnitude);
    for (int count = 1;; count++) {
        /* At a power of two, the further of two decimals may be the only one that reads back. */
        const int order = memcmp(exact.at + count, half, (size_t)(DIGITS - count));
        const bool up = order > 0 || (order == 0 && exact.at[count - 1] % 2);
        for (int further = 0; further < 2; further++) {
            const struct digits d = cut(&exact, count, up != further);
            if (round_decimal(f, &d) == magnitude) {
                return d;
            }
        }
    }
}

/* Writes the digits in plain notation, or in scientific notation if that is shorter. */
static void lay_out(const struct digits *d, char text[EF_TEXT_SIZE]) {
    const int point = (int)d->exponent;
    const int plain = point <= 0 ? d->count + 2 - point : point < d->count ? d->count + 1 : point;
    const bool scientific = plain > d->count + (d->count > 1) + 4;
    const int whole = scientific ? 1 : point;
    for (int i = whole > 0 ? 0 : whole - 1; i < d->count || i < whole; i++) {
        if (i == whole) {
            *text++ = '.';
        }
        *text++ = (char)('0' + (i < 0 ? 0 : d->at[i]));
    }
    const int power = point > 0 ? point - 1 : 1 - point;
    const char exponent[] = {'e', point > 0 ? '+' : '-', (char)('0' + power / 10),
                             (char)('0' + power % 10)};
    memcpy(text, exponent, scientific ? sizeof exponent : 0);
}

static size_t print(ef_layout_ f, char *text, size_t size, uint16_t x) {
    const uint32_t magnitude = x & 0x7FFFU;
    char number[EF_TEXT_SIZE] = "0";
    if (magnitude >= ef_infinity_(f)) {
        memcpy(number, magnitude > ef_infinity_(f) ? "nan" : "inf", sizeof "inf");
    } else if (magnitude) {
        const struct digits d = shortest(f, magnitude);
        lay_out(&d, number);
    }
    return (size_t)snprintf(text, size, "%s%s", x >> 15 ? "-" : "", number);
}

#define TEXT(T)                                                                                    \
    size_t ef_##T##_print(char *text, size_t size, ef_##T x) {                                     \
        return print(ef_##T##_layout_(), text, size, x.bits);                                      \
    }                                                                                              \
    ef_##T ef_##T##_parse(const char *text, const char **end) {                                    \
        return (ef_##T){parse(ef_##T##_layout_(), text, end)};                                     \
    }

TEXT(f16)
TEXT(bf16)
