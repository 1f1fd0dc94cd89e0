#include "results/wording.h"

#include "oracle/format/value.h"
#include "oracle/reference/ulps.h"

#include <stdlib.h>

/* A result as a value, unless only its bits can tell it from others. */
static struct word result_words(const struct format *f, uint64_t bits) {
    if ((bits & ~format_mask(f)) || format_decode(f, bits).kind == NUMBER_NAN) {
        return value_text(f, bits);
    }
    if (f == &format_bool) {
        return text_word("%s", bits ? "true" : "false");
    }
    return value_in_prose(f, bits);
}

static struct word ratio_words(const struct claim *claim) {
    const char *minus = claim->negated ? "minus " : "";
    if (claim->number == 0) {
        return text_word("gives the right value with the wrong sign");
    }
    if (abs(claim->number) == 1) {
        return text_word("gives %sexactly %s the right value", minus,
                         claim->number < 0 ? "half" : "twice");
    }
    return text_word("gives %sthe right value times 2^%d", minus, claim->number);
}

static struct word cleared_words(const struct operation *op, const struct claim *claim) {
    const bool is_of_all = claim->number == OF_ANY_OPERAND;
    const struct format *f = operand_format(op, is_of_all ? 0 : claim->number);
    const char *name = is_of_all ? "each operand" : operand_name(op, claim->number);
    const uint64_t code = claim->bits >> f->pad;
    const int count = __builtin_popcountll(code);
    if (claim->bits == format_mask(f)) {
        return text_word("ignores %s", name);
    }
    if (claim->bits == format_sign(f) && format_is_float(f)) {
        return text_word("ignores the sign of %s", name);
    }
    if (count == 1) {
        return text_word("ignores bit %d of %s, and takes it for 0", bits_length(claim->bits) - 1,
                         name);
    }
    return text_word("ignores the %s %d bits of %s, and takes them for 0",
                     code & 1 ? "low" : "high", count, name);
}

/* How another format differs from the one that it stands in for, where that is easy to miss. */
static struct word difference_words(const struct format *own, const struct format *other) {
    if (!format_is_float(own) || !format_is_float(other) || own->mantissa != other->mantissa) {
        return (struct word){""};
    }
    if (own->bias != other->bias) {
        return text_word(", whose bias is %d and not %d", other->bias, own->bias);
    }
    if (!other->has_infinity && !format_has_nan(other)) {
        return text_word(", where the codes of %s are numbers",
                         own->has_infinity ? "Inf and NaN" : "NaN");
    }
    if (own->has_infinity != other->has_infinity) {
        return text_word(", which has %s", other->has_infinity ? "an Inf" : "no Inf");
    }
    return text_word(", whose NaNs have other codes");
}

static struct word ends_words(const struct operation *op, int ends) {
    if (ends == END_RESULT) {
        return text_word("its result");
    }
    const char *operands = operation_varying(op) > 1 && !op->fixed[0] ? "its operands" : "x";
    return text_word("%s%s", operands, ends & END_RESULT ? " and its result" : "");
}

static struct message format_words(const struct operation *op, const struct claim *claim) {
    const struct format *own = claim->ends == END_RESULT ? op->result : op->source;
    const struct format *other = format_find(claim->name);
    const char *verb = claim->ends == END_OPERANDS ? "reads"
                       : claim->ends == END_RESULT ? "writes"
                                                   : "treats";
    struct message text;
    text_set(&text, "%s %s as %s%s", verb, ends_words(op, claim->ends).text, claim->name,
             other ? difference_words(own, other).text : "");
    return text;
}

static struct word neighbour_words(const struct claim *claim) {
    const unsigned mask = (unsigned)claim->bits;
    if (mask == 0) {
        return text_word("gives element i the result of element i %c %d",
                         claim->number < 0 ? '-' : '+', abs(claim->number));
    }
    if (mask == 1) {
        return text_word("swaps elements 2k and 2k+1");
    }
    if ((mask & (mask + 1)) == 0) {
        return text_word("reverses each group of %u elements", mask + 1);
    }
    return text_word("swaps elements i and i XOR %u", mask);
}

struct message claim_words(const struct check *check, const struct claim *claim,
                           const struct example *example) {
    const struct operation *op = &check->op;
    struct message text = {{0}};
    switch (claim->kind) {
    case CLAIM_CONTRACT:
        text_set(&text, "%s",
                 contract_describe(&check->contract, &claim->contract).text + strlen("it "));
        break;
    case CLAIM_FORMAT:
        return format_words(op, claim);
    case CLAIM_NO_SUBNORMALS:
        text_set(&text, "reads exponent 0 as if it were normal, with a leading 1");
        break;
    case CLAIM_SWAPPED_BYTES:
        text_set(&text, "has the bytes of %s in reverse order", ends_words(op, claim->ends).text);
        break;
    case CLAIM_FUNCTION:
        text_set(&text, "computes %s instead", claim->name);
        break;
    case CLAIM_SWAPPED_OPERANDS:
        text_set(&text, "takes x for y, and y for x");
        break;
    case CLAIM_CONSTANT:
        text_set(&text, "gives %s", result_words(op->result, claim->bits).text);
        break;
    case CLAIM_MAGNITUDE:
        text_set(&text, "gives %s or %s", result_words(op->result, claim->bits).text,
                 result_words(op->result, claim->bits | format_sign(op->result)).text);
        break;
    case CLAIM_NAN:
        text_set(&text, "gives NaN");
        break;
    case CLAIM_RATIO:
        text_set(&text, "%s", ratio_words(claim).text);
        break;
    case CLAIM_CLEARED_BITS:
        text_set(&text, "%s", cleared_words(op, claim).text);
        break;
    case CLAIM_LOST_BITS:
        text_set(&text,
                 "has no sticky bit: it keeps %d bit%s past the last place, and drops the rest "
                 "before it rounds",
                 claim->number, claim->number > 1 ? "s" : "");
        break;
    case CLAIM_RETURNS:
        text_set(&text, "returns %s", operand_name(op, claim->number));
        break;
    case CLAIM_NEIGHBOUR:
        text_set(&text, "%s", neighbour_words(claim).text);
        break;
    case CLAIM_UNWRITTEN:
        text_set(&text,
                 example->misfit ? "gives an integer outside %s" : "does not write its %s result",
                 op->result->name);
        break;
    case CLAIM_NEAR:
    case CLAIM_FINITE:
        text_set(&text, "is inaccurate");
        break;
    case CLAIM_UNSTABLE:
        text_set(&text, "%s",
                 claim->number ? "gives other results on several threads than on one; if it is not "
                                 "meant to be thread-safe, use --threads 1"
                               : "gives different results for the same inputs from call to call");
        break;
    default:
        text_set(&text, "is wrong");
    }
    return text;
}

/* "a", "a or b", "a, b or c". */
static struct message either_of(const char *const *names, size_t count) {
    struct message text = {{0}};
    for (size_t i = 0; i < count; i++) {
        if (i > 0) {
            text_add(&text, "%s", i + 1 < count ? ", " : " or ");
        }
        text_add(&text, "%s", names[i]);
    }
    return text;
}

static struct message kinds_words(uint64_t set) {
    /* A set is named by the first rows that it has all of. */
    static const struct {
        uint64_t set;
        const char *name;
    } rows[] = {{KINDS_OF_SIGN(0), "positive"},
                {KINDS_OF_SIGN(1), "negative"},
                {KINDS_BOTH(IS_ZERO), "zero"},
                {KINDS_ONE(IS_ZERO, 0), "+0"},
                {KINDS_ONE(IS_ZERO, 1), "-0"},
                {KINDS_BOTH(IS_SUBNORMAL), "subnormal"},
                {KINDS_BOTH(IS_NORMAL), "normal"},
                {KINDS_BOTH(IS_INFINITE), "Inf"},
                {KINDS_ONE(IS_INFINITE, 0), "+Inf"},
                {KINDS_ONE(IS_INFINITE, 1), "-Inf"},
                {KINDS_NAN, "NaN"},
                {KINDS_BOTH(IS_SIGNALLING), "a signalling NaN"},
                {KINDS_BOTH(IS_QUIET), "a quiet NaN"}};
    const char *names[COUNT_OF(rows)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if ((set & rows[i].set) == rows[i].set) {
            names[count++] = rows[i].name;
            set &= ~rows[i].set;
        }
    }
    return either_of(names, count);
}

static const char *class_words(int category) {
    switch (category) {
    case CLASS_SUBNORMAL:
        return "an operand or the exact value is subnormal";
    case CLASS_TIE:
        return "the exact value is a tie";
    default:
        return "the exact value is beyond the largest result";
    }
}

static const char *value_name(const struct operation *op, int of) {
    if (of == OF_RESULT) {
        return "the right result";
    }
    return of == OF_ANY_OPERAND ? "an operand" : operand_name(op, of);
}

struct message condition_words(const struct operation *op, struct condition condition) {
    static const char *const fixed[WHERE_COUNT] = {
        [WHERE_ANY] = "",
        [WHERE_SIGNS_DIFFER] = "x and y have opposite signs",
        [WHERE_SIGNS_AGREE] = "x and y have the same sign",
        [WHERE_SAME_SIZE] = "x and y have the same magnitude",
        [WHERE_CARRY] = "rounding carries up to a power of two",
        [WHERE_LANES] = "the element is in certain lanes"};
    struct message text;
    if (condition.kind == WHERE_KINDS) {
        text_set(&text, "%s is %s", value_name(op, condition.of), kinds_words(condition.set).text);
    } else if (condition.kind == WHERE_VALUE) {
        text_set(&text, "%s is %s", operand_name(op, condition.of),
                 result_words(operand_format(op, condition.of), condition.set).text);
    } else {
        text_set(&text, "%s",
                 condition.kind == WHERE_CLASS ? class_words(condition.of) : fixed[condition.kind]);
    }
    return text;
}

struct message errors_words(const struct errors *errors) {
    const char *direction = "off";
    if (errors->inward != errors->outward) {
        direction = errors->inward ? "too near zero" : "too far from zero";
    }
    struct message text;
    text_set(&text, "up to %s ulp %s (absolute error up to %s, relative %s)",
             ulps_bound(errors->ulps).text, direction, error_text(errors->absolute).text,
             error_text(errors->relative).text);
    return text;
}

uint64_t size_of_bits(const struct format *f, uint64_t bits) {
    if (!side_of_bits(f, bits)) {
        return bits;
    }
    return format_is_float(f) ? bits & ~format_sign(f) : (0 - bits) & format_mask(f);
}

struct extent sizes_of(const struct format *f, struct extent bits) {
    struct extent sizes = {0};
    if (bits.any) {
        extent_add(&sizes, size_of_bits(f, bits.low));
        extent_add(&sizes, size_of_bits(f, bits.high));
    }
    return sizes;
}

static uint64_t bits_of_size(const struct format *f, int side, uint64_t size) {
    if (side != 1) {
        return size;
    }
    return format_is_float(f) ? size | format_sign(f) : (0 - size) & format_mask(f);
}

static struct word size_words(const struct format *f, int side, uint64_t size) {
    if (!format_is_float(f) && side == BOTH_SIDES) { /* One size has no positive pattern. */
        return text_word("%llu", (unsigned long long)size);
    }
    return value_in_prose(f, bits_of_size(f, side, size));
}

/* The neighbour of an end, if that is much easier to read than the end itself; or else "". */
static struct word plainer_neighbour(const struct format *f, int side, uint64_t size, bool above) {
    enum { MUCH = 3 };
    const uint64_t next = above ? size + bits_one(f->pad) : size - bits_one(f->pad);
    if (!format_is_float(f) || size == 0 || next == 0 ||
        MAX_OF(size, next) >> f->pad > format_largest(f)) {
        return (struct word){""};
    }
    const struct word own = size_words(f, side, size);
    const struct word words = size_words(f, side, next);
    const bool is_exact =
        strcmp(own.text, value_exact(format_decode(f, bits_of_size(f, side, size))).text) == 0;
    return !is_exact && strlen(words.text) + MUCH <= strlen(own.text) ? words : (struct word){""};
}

static struct word end_words(const struct format *f, int side, uint64_t size, bool is_outer) {
    const struct word neighbour = plainer_neighbour(f, side, size, is_outer);
    if (!neighbour.text[0]) {
        return size_words(f, side, size);
    }
    return text_word("just %s %s", is_outer == (side == 1) ? "above" : "below", neighbour.text);
}

static struct message nans_words(const struct format *f, struct x_phrase phrase) {
    static const char *const signs[] = {"positive ", "negative ", ""};
    const struct extent signalling = kind_extent(f, IS_SIGNALLING, false);
    const struct extent quiet = kind_extent(f, IS_QUIET, false);
    const struct extent sizes = phrase.sizes;
    const bool starts_a_kind =
        sizes.low == quiet.low || (signalling.any && sizes.low == signalling.low);
    const bool ends_a_kind =
        sizes.high == quiet.high || (signalling.any && sizes.high == signalling.high);
    struct message text;
    if (starts_a_kind && ends_a_kind) {
        const char *kind = sizes.high != quiet.high ? "signalling " : "";
        text_set(&text, "%s%s%sNaN%s", phrase.is_every ? "every " : "", signs[phrase.side],
                 signalling.any && sizes.low == quiet.low ? "quiet " : kind,
                 phrase.is_every ? "" : "s");
        return text;
    }
    const struct word low = value_hex(f, bits_of_size(f, phrase.side, sizes.low));
    if (sizes.low == sizes.high) {
        text_set(&text, "the NaN %s", low.text);
    } else {
        text_set(&text, "NaNs from %s to %s", low.text,
                 value_hex(f, bits_of_size(f, phrase.side, sizes.high)).text);
    }
    text_add(&text, "%s", phrase.side == BOTH_SIDES ? " (either sign)" : "");
    return text;
}

/* What a conversion's inputs between two sizes have in common, if that helps to find the code. */
static const char *results_label(const struct operation *op, struct x_phrase phrase) {
    const struct format *f = op->source;
    const struct input low = {.x = {bits_of_size(f, phrase.side, phrase.sizes.low)}};
    const struct input high = {.x = {bits_of_size(f, phrase.side, phrase.sizes.high)}};
    if (op->kind != OPERATION_CONVERT || !format_is_float(f) || op->has_reference) {
        return "";
    }
    if (class_of(op, high) == CLASS_SUBNORMAL && !format_decode(f, high.x[0]).subnormal) {
        return " (subnormal results)";
    }
    return class_of(op, low) == CLASS_OVERFLOW && !phrase.from_zero ? " (out of range)" : "";
}

static struct message numbers_words(const struct operation *op, struct x_phrase phrase) {
    const struct format *f = op->source;
    const int side = phrase.side;
    const struct extent sizes = phrase.sizes;
    const struct extent subnormals = kind_extent(f, IS_SUBNORMAL, false);
    const char *name = side == BOTH_SIDES ? "|x|" : "x";
    const bool are_subnormal = extent_covers(subnormals, sizes) && !phrase.to_end;
    struct message text = {{0}};
    if (sizes.low == sizes.high) {
        const struct word value = size_words(f, side, sizes.low);
        const bool are_two = side == BOTH_SIDES && (sizes.low || format_has_minus_zero(f));
        text_set(&text, are_two ? "x = %s or -%s" : "x = %s", value.text, value.text);
        return text;
    }
    if (phrase.from_zero && phrase.to_end) {
        const bool has_one_sign = side != BOTH_SIDES && f->is_signed;
        text_set(&text, "%s", !has_one_sign ? "" : side ? "negative x" : "positive x");
        return text;
    }
    const uint64_t least = side == 1 && !format_has_minus_zero(f) ? bits_one(f->pad) : 0;
    const struct word inner =
        phrase.from_zero ? size_words(f, side, least) : end_words(f, side, sizes.low, false);
    const struct word outer = end_words(f, side, sizes.high, true);
    const struct word limit = plainer_neighbour(f, side, sizes.high, true);
    text_set(&text, "%s%s ", are_subnormal ? "subnormal " : "", name);
    if (phrase.to_end) {
        text_add(&text, "from %s %s", inner.text, side == 1 ? "down" : "up");
    } else if (phrase.from_zero && side == BOTH_SIDES) {
        text_add(&text, limit.text[0] ? "below %s" : "up to %s",
                 limit.text[0] ? limit.text : outer.text);
    } else {
        text_add(&text, "from %s %s %s", inner.text, side == 1 ? "down to" : "to", outer.text);
    }
    text_add(&text, "%s", results_label(op, phrase));
    return text;
}

static struct message numbers_and_nan_words(const struct operation *op, struct x_phrase phrase) {
    struct message text = {"x = NaN"};
    if (phrase.side == 1) {
        phrase.sizes = extent_common(phrase.sizes, extent_between(1, UINT64_MAX));
    }
    if (phrase.sizes.any) {
        text = numbers_words(op, phrase);
        text_add(&text, "%s", text.text[0] ? " and NaN" : "");
    }
    return text;
}

struct message x_words(const struct operation *op, struct x_phrase phrase) {
    const struct format *f = op->source;
    if (phrase.has_nan) {
        return numbers_and_nan_words(op, phrase);
    }
    const uint64_t last_number =
        format_is_float(f) ? (format_largest(f) + f->has_infinity) << f->pad : UINT64_MAX;
    struct x_phrase nans = phrase;
    nans.sizes = extent_common(phrase.sizes, extent_between(last_number + bits_one(f->pad),
                                                            format_is_float(f) ? UINT64_MAX : 0));
    phrase.sizes = extent_common(phrase.sizes, extent_between(0, last_number));
    if (!format_is_float(f) || !nans.sizes.any) {
        return numbers_words(op, phrase);
    }
    if (!phrase.sizes.any) {
        return nans_words(f, nans);
    }
    struct message text = numbers_words(op, phrase);
    if (phrase.side == BOTH_SIDES && f->has_infinity && phrase.sizes.low == last_number) {
        text_set(&text, "Inf");
    }
    if (text.text[0]) {
        text_add(&text, " and %s", nans_words(f, nans).text);
    }
    return text;
}
