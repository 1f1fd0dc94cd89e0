/* Finds how many bits a sum keeps: in its accumulator, its operands and its products. Every trial
 * has a few terms among zeros, and one right total in any order. */
#include "sweeps/sums/trial.h"

#include "oracle/fast/doubles.h"

#include <math.h>

enum { MOST_BITS = 60 };

/* Three positions in a call. */
struct triple {
    size_t n;
    size_t at[3];
};

/* Sets the terms and the total of a trial that needs so many bits. False if the formats cannot hold
 * it. */
typedef bool trial_maker(const struct sums *s, int bits, struct term terms[3], double *total);

/* A power of two, as one operand or the product of two. */
static struct term power_term(const struct sums *s, int exponent, double sign) {
    const int of_y = sums_are_dots(s) ? exponent / 2 : 0;
    return (struct term){0, sign * ldexp(1, exponent - of_y), ldexp(1, of_y)};
}

static bool holds_terms(const struct sums *s, const struct term terms[3], double total) {
    bool holds = sums_is_normal(s->op->result, total) && sums_is_normal(s->accumulate, total);
    for (int i = 0; i < 3; i++) {
        const double size = double_binade(terms[i].x * terms[i].y, 0);
        holds = holds && sums_is_normal(s->op->source, terms[i].x) &&
                sums_is_normal(s->op->source, terms[i].y) && sums_is_normal(s->accumulate, size);
    }
    return holds;
}

/* A small term beside a large one and its negative. They are as near to 1 as the formats let them
 * be. */
static bool absorbing(const struct sums *s, int bits, struct term terms[3], double *total) {
    for (int shift = 0; shift < 2 * bits; shift++) {
        const int small = -(bits - 1) / 2 + (shift % 2 ? -(shift + 1) / 2 : shift / 2);
        terms[0] = power_term(s, small, 1);
        terms[1] = power_term(s, small + bits - 1, 1);
        terms[2] = power_term(s, small + bits - 1, -1);
        *total = ldexp(1, small);
        if (holds_terms(s, terms, *total)) {
            return true;
        }
    }
    return false;
}

/* An operand of that many bits, less its first. */
static bool long_x(const struct sums *s, int bits, struct term terms[3], double *total) {
    const double scale = bits > 8 ? 256 : 2;
    *total = ldexp(scale, 1 - bits);
    terms[0] = (struct term){0, scale + *total, 1};
    terms[1] = (struct term){0, -scale, 1};
    terms[2] = (struct term){0, 0, 1};
    return bits <= format_precision(s->op->source) && holds_terms(s, terms, *total);
}

static bool long_y(const struct sums *s, int bits, struct term terms[3], double *total) {
    const bool holds = long_x(s, bits, terms, total);
    for (int i = 0; i < 3; i++) {
        terms[i] = (struct term){0, terms[i].y, terms[i].x};
    }
    return holds;
}

/* (1 + a)(1 + b) - (1 + a) - b is ab, the product's last bit. */
static bool long_product(const struct sums *s, int bits, struct term terms[3], double *total) {
    const double scale = bits > 8 ? 32 : 2;
    const double a = ldexp(1, -((bits - 1) / 2));
    const double b = ldexp(1, -(bits / 2));
    terms[0] = (struct term){0, scale * (1 + a), scale * (1 + b)};
    terms[1] = (struct term){0, -scale * (1 + a), scale};
    terms[2] = (struct term){0, -scale * b, scale};
    *total = scale * scale * a * b;
    return bits > 2 && holds_terms(s, terms, *total);
}

/* Each term takes each position in turn, so that in some turn the first meets the second. */
static bool is_kept(struct sums *s, trial_maker *make, int bits, const struct triple *triple) {
    struct term terms[3];
    double total = 0;
    for (size_t turn = 0; make(s, bits, terms, &total) && turn < 3; turn++) {
        for (size_t i = 0; i < 3; i++) {
            terms[i].at = triple->at[(i + turn) % 3];
        }
        if (sums_of_terms(s, triple->n, terms, 3) != total) {
            return false;
        }
    }
    return true;
}

/* Positions a stride apart meet in one lane of a vector, or in one partial sum. */
static struct triple triple_at(struct sums *s, size_t number) {
    static const size_t lengths[] = {3, 67, 259, 1024, 4099, 70001};
    const bool is_longest = number == 11 || number == 17;
    const size_t n = sums_length(
        s, is_longest ? s->longest - 1 : lengths[number % (s->shapes == SHAPES_ALL ? 6 : 3)]);
    const size_t stride = MIN_OF(bits_one((int)(number / 6 % 12)), (n - 1) / 2);
    const size_t room = n - 2 * stride;
    const size_t first = number / 6 % 4 == 1 ? room - 1 : dice_bits(&s->dice) % room;
    const size_t across = first < n / 2 ? n - 1 : 0; /* As in another thread's part. */
    const bool goes_across = number / 6 % 3 == 2 && across != first + stride && across != first;
    return (struct triple){n, {first, first + stride, goes_across ? across : first + 2 * stride}};
}

struct measure {
    int tried;     /* The most bits that a trial could ask for, */
    int kept;      /* and the most that every place keeps. */
    bool is_known; /* Some place passed a trial. */
    struct triple where;
};

/* A place that fails even the easiest trial has some other fault, which the trials of positions
 * find. */
static struct measure measure(struct sums *s, trial_maker *make, int most) {
    enum { TRIPLES = 72, EASIEST = 3 };
    struct term terms[3];
    double total = 0;
    struct measure m = {.tried = most};
    while (m.tried > 0 && !make(s, m.tried, terms, &total)) {
        m.tried--;
    }
    m.kept = m.tried;
    for (size_t number = 0; m.tried >= EASIEST && number < TRIPLES && sums_go_on(s); number++) {
        const struct triple triple = triple_at(s, number);
        const bool keeps = is_kept(s, make, m.kept, &triple);
        const bool is_sound = keeps || is_kept(s, make, EASIEST, &triple);
        m.is_known = m.is_known || is_sound;
        if (keeps || !is_sound) {
            continue;
        }
        m.where = triple;
        do {
            m.kept--;
        } while (m.kept > EASIEST && !is_kept(s, make, m.kept, &triple));
    }
    return m;
}

static const char *format_of_precision(int bits) {
    static const char *const names[] = {"f64", "f32", "f16", "bf16"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (format_precision(format_in_table(names[i])) == bits) {
            return names[i];
        }
    }
    return NULL;
}

static struct word precision_words(int bits) {
    const char *name = format_of_precision(bits);
    return name ? text_word("%s's %d bits", name, bits) : text_word("%d bits", bits);
}

static void report(struct sums *s, enum finding_kind kind, const char *what, trial_maker *make,
                   const struct measure *m) {
    struct term terms[3];
    double total = 0;
    struct message *text = m->kept < m->tried ? sums_fail(s, kind) : NULL;
    if (!text) {
        return;
    }
    make(s, m->kept + 1, terms, &total);
    text_set(text, "it %s %s: among %s elements, ", what, precision_words(m->kept).text,
             text_count(m->where.n).text);
    for (int i = 0; i < 3 && terms[i].x != 0 && terms[i].y != 0; i++) {
        text_add(text, "%s%.17g", i ? " + " : "", terms[i].x);
        if (sums_are_dots(s)) {
            text_add(text, " * %.17g", terms[i].y);
        }
    }
    text_add(text, " is not always %.17g", total);
}

static void record(struct sums *s, const struct measure *m) {
    const struct word found = m->kept < m->tried
                                  ? text_word("it accumulates in %s", precision_words(m->kept).text)
                                  : text_word("it accumulates in at least %d bits", m->kept);
    json_t *keys = json_pack("{ss ss s{si sb}}", "unit", "sums", "evidence", found.text,
                             "accumulator", "bits", m->kept, "or_more", m->kept == m->tried);
    s->check->own_keys = (struct message){""};
    json_dumpb(keys, s->check->own_keys.text, sizeof s->check->own_keys.text - 1, JSON_COMPACT);
    json_decref(keys);
}

/* The later trials ask only for what the earlier ones found, so that each fault is told once. */
void sums_try_precision(struct sums *s) {
    const int asked = format_precision(s->accumulate);
    const struct measure sum = measure(s, absorbing, MOST_BITS);
    const bool is_short = sum.kept < sum.tried && sum.kept < asked;
    if (sum.is_known && sums_go_on(s)) {
        record(s, &sum);
    }
    s->precision = is_short ? sum.kept : asked;
    if (is_short) {
        report(s, FINDING_ACCUMULATOR, "accumulates in", absorbing, &sum);
    }
    const struct measure x = measure(s, long_x, s->precision);
    report(s, FINDING_OPERANDS, "cuts x to", long_x, &x);
    if (!sums_are_dots(s)) {
        s->precision = x.kept < x.tried ? x.kept : s->precision;
        return;
    }
    const struct measure y = measure(s, long_y, s->precision);
    report(s, FINDING_OPERANDS, "cuts y to", long_y, &y);
    const int operands =
        MIN_OF(x.kept < x.tried ? x.kept : MOST_BITS, y.kept < y.tried ? y.kept : MOST_BITS);
    const struct measure product = measure(s, long_product, MIN_OF(s->precision, 2 * operands - 1));
    report(s, FINDING_PRODUCTS, "rounds each product to", long_product, &product);
    s->precision = MIN_OF(MIN_OF(s->precision, operands),
                          product.kept < product.tried ? product.kept : MOST_BITS);
}
