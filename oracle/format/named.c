#include "oracle/format/named.h"

#include "base/names.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct kind {
    const char *name;
    bool has_infinity;
    enum nan_codes nans;
} kinds[SPECIALS_COUNT] = {
    [SPECIALS_IEEE] = {"ieee", true, NANS_WITH_PAYLOAD},
    [SPECIALS_FN] = {"fn", false, NANS_ALL_ONES},
    [SPECIALS_FINITE] = {"finite", false, NANS_NONE},
    [SPECIALS_FNUZ] = {"fnuz", false, NANS_FOR_MINUS_ZERO},
    [SPECIALS_P3109] = {"p3109", true, NANS_FOR_MINUS_ZERO},
};

struct fields {
    bool is_signed;
    int exponent;
    int mantissa;
    int bias;
    enum specials specials;
};

static int default_bias(struct fields fields) {
    const int half = 1 << (fields.exponent - 1);
    return kinds[fields.specials].nans == NANS_FOR_MINUS_ZERO ? half : half - 1;
}

static bool same_codes(const struct format *a, const struct format *b) {
    return a->width == b->width && a->pad == b->pad && a->is_signed == b->is_signed &&
           a->is_float == b->is_float && a->mantissa == b->mantissa && a->bias == b->bias &&
           a->has_infinity == b->has_infinity && a->nans == b->nans &&
           a->lacks_zero == b->lacks_zero;
}

/* Formats are compared by address, so each is kept once. One in the table stands for itself. */
static const struct format *keep(const struct format *f) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct kept {
        struct format format;
        struct kept *next;
    } * all;
    for (size_t i = 0; format_at(i); i++) {
        if (same_codes(format_at(i), f)) {
            return format_at(i);
        }
    }
    pthread_mutex_lock(&lock);
    struct kept *found = all;
    while (found && !same_codes(&found->format, f)) {
        found = found->next;
    }
    if (!found) {
        found = allocate(1, sizeof *found);
        *found = (struct kept){*f, all};
        all = found;
    }
    pthread_mutex_unlock(&lock);
    return &found->format;
}

/* The shortest name that means these fields. The table's names and their aliases mean other things:
 * e4m3 is not e4m3ieee, and e2m1fn has no NaN. */
static void give_name(struct format *f, struct fields fields) {
    const struct word plain =
        text_word("%se%dm%d", fields.is_signed ? "" : "u", fields.exponent, fields.mantissa);
    const struct word bias = text_word("b%d", fields.bias);
    const char *kind = kinds[fields.specials].name;
    const bool needs_bias = fields.bias != default_bias(fields);
    const bool needs_kind = fields.specials != SPECIALS_IEEE;
    for (int extra = 0; extra < 3; extra++) {
        snprintf(f->name, sizeof f->name, "%.8s%.8s%.6s", plain.text,
                 needs_bias || extra > 1 ? bias.text : "", needs_kind || extra > 0 ? kind : "");
        if (!format_in_table(format_own_name(f->name))) {
            return;
        }
    }
}

static struct format lay_out(struct fields fields) {
    const struct kind *kind = &kinds[fields.specials];
    const int width = fields.is_signed + fields.exponent + fields.mantissa;
    const struct format *holder = format_in_table("u32");
    if (width <= 16) {
        holder = format_in_table(width <= 8 ? "u8" : "u16");
    }
    struct format f = {.width = width,
                       .size = holder->size,
                       .is_signed = fields.is_signed,
                       .is_float = true,
                       .mantissa = fields.mantissa,
                       .bias = fields.bias,
                       .has_infinity = kind->has_infinity,
                       .nans = kind->nans,
                       .c_type = holder->c_type,
                       .dtype = holder->dtype};
    if (!fields.is_signed &&
        f.nans == NANS_FOR_MINUS_ZERO) { /* As P3109's unsigned formats have it. */
        f.nans = NANS_ALL_ONES;
    }
    give_name(&f, fields);
    return f;
}

/* The fast tiers are proved for values that an f32 holds. */
static const struct format *make(struct fields fields, struct message *error) {
    const struct format f = lay_out(fields);
    const int top = (int)(format_largest(&f) >> f.mantissa) - f.bias;
    if (top > 127 || format_least_exponent(&f) < -149) {
        text_set(error, "its values run from 2^%d to 2^%d, which is beyond the range of f32",
                 format_least_exponent(&f), top);
        return NULL;
    }
    if (top < format_normal_exponent(&f)) {
        text_set(error, "it has no normal value");
        return NULL;
    }
    return keep(&f);
}

const struct format *named_variant(const struct format *f, int bias, enum specials specials) {
    struct message unused;
    if (bias < 0 || f->mantissa == 0 || (!f->is_signed && specials == SPECIALS_FNUZ)) {
        return NULL;
    }
    return make(
        (struct fields){f->is_signed, format_exponent_width(f), f->mantissa, bias, specials},
        &unused);
}

/* Reads a letter and the number after it, and moves past them. */
static bool read_field(const char **text, char letter, int *value) {
    if (tolower((unsigned char)**text) != letter || !isdigit((unsigned char)(*text)[1])) {
        return false;
    }
    char *end = NULL;
    const long number = strtol(*text + 1, &end, 10);
    *value = (int)MIN_OF(number, 9999);
    *text = end;
    return true;
}

const struct format *named_format(const char *name, struct message *error) {
    struct fields fields = {.is_signed = tolower((unsigned char)*name) != 'u'};
    error->text[0] = '\0';
    name += fields.is_signed ? 0 : 1;
    if (!read_field(&name, 'e', &fields.exponent) || !read_field(&name, 'm', &fields.mantissa)) {
        return NULL;
    }
    const bool has_bias = read_field(&name, 'b', &fields.bias);
    while (*name && fields.specials < SPECIALS_COUNT &&
           !name_equal(name, kinds[fields.specials].name)) {
        fields.specials++;
    }
    if (fields.specials == SPECIALS_COUNT) {
        text_set(error, "its kind must be ieee, fn, finite, fnuz or p3109");
        return NULL;
    }
    if (fields.exponent < 1 || fields.exponent > 8 || fields.mantissa < 1 || fields.mantissa > 23) {
        text_set(error, "it must have 1 to 8 exponent bits and 1 to 23 mantissa bits");
        return NULL;
    }
    if (!fields.is_signed && fields.specials == SPECIALS_FNUZ) {
        text_set(error, "fnuz puts its NaN at -0, which takes a sign bit");
        return NULL;
    }
    if (!has_bias) {
        fields.bias = default_bias(fields);
    }
    return make(fields, error);
}
