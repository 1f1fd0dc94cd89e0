#include "request/scale_options.h"

#include "oracle/format/value.h"

static bool read_scale(const char *text, uint32_t *scale, struct message *error) {
    const struct format *f32 = format_find("f32");
    uint64_t bits = 0;
    bool rounded = false;
    if (!value_parse(f32, text, &bits, &rounded, error)) {
        return fail(error, "bad --scale: %s", error->text);
    }
    const struct number x = format_decode(f32, bits);
    if (x.kind != NUMBER_FINITE || x.negative) {
        return fail(error, "--scale takes a positive f32, not '%s'", text);
    }
    *scale = (uint32_t)bits;
    return true;
}

static bool read_zero(const char *text, const struct format *f, uint32_t *zero,
                      struct message *error) {
    uint64_t bits = 0;
    bool rounded = false;
    if (!value_parse(f, text, &bits, &rounded, error)) {
        return fail(error, "bad --zero: %s", error->text);
    }
    if (rounded) {
        return fail(error, "--zero takes a value that %s has, not '%s'", f->name, text);
    }
    *zero = (uint32_t)format_truncate(format_find("i32"), format_decode(f, bits));
    return true;
}

bool scale_options_read(const struct options *options, const struct operation *op,
                        struct scales *scales, struct message *error) {
    const struct strings *values = &options->values[OPTION_SCALE];
    const struct strings *zeros = &options->values[OPTION_ZERO];
    if (values->count && !scales->count) {
        return fail(
            error,
            "--scale goes with a scaled conversion, such as f32_to_i8_scaled, or with nvfp4");
    }
    if (zeros->count && (op->kind != OPERATION_SCALED || op->operands <= OPERAND_ZERO)) {
        return fail(error, "--zero goes with a scaled conversion to or from an integer");
    }
    if (!values->count && !zeros->count) {
        return true;
    }
    const struct scales usual = *scales;
    const size_t each = MAX_OF(zeros->count, 1);
    scales->count = (values->count ? values->count : usual.count) * each;
    if (scales->count > MOST_SCALES) {
        return fail(error, "there may be at most %d pairs of a --scale and a --zero", MOST_SCALES);
    }
    for (size_t i = 0; i < scales->count; i++) {
        struct scale_and_zero *at = &scales->at[i];
        *at = (struct scale_and_zero){.scale = usual.at[i / each].scale};
        if (values->count && !read_scale(values->at[i / each], &at->scale, error)) {
            return false;
        }
        if (zeros->count && !read_zero(zeros->at[i % each], op->narrows ? op->result : op->source,
                                       &at->zero, error)) {
            return false;
        }
    }
    return true;
}
