#include "oracle/blocks/block_oracle.h"

#include "oracle/fast/doubles.h"

#include <math.h>

struct block_rule block_rule_make(const struct block_oracle *o, const struct contract *c) {
    return (struct block_rule){*c, rounder_make(o->op.narrows ? o->element : o->wide, c),
                               .times = 1};
}

struct block_oracle block_oracle_open(const struct operation *op, const struct contract *c,
                                      bool is_direct) {
    struct block_oracle o = {
        .op = *op,
        .wide = op->narrows ? op->source : op->result,
        .element = format_find(op->block->element),
        .scale = operand_format(op, OPERAND_SCALES),
        .is_mx = block_is_mx(op->block),
        .is_direct = is_direct,
    };
    o.wides = decoder_make(o.wide);
    o.scales = decoder_make(o.scale);
    const uint64_t offset = op->block->is_offset ? format_sign(o.element) : 0;
    for (uint64_t byte = 0; byte < COUNT_OF(o.codes); byte++) {
        const bool is_code = byte <= format_mask(o.element);
        o.codes[byte] = is_code ? double_of(format_decode(o.element, byte ^ offset)) : NAN;
    }
    o.rule = block_rule_make(&o, c);
    return o;
}

void block_oracle_close(struct block_oracle *o) {
    decoder_free(&o->wides);
    decoder_free(&o->scales);
}

/* A format with no table is f32. */
static double value_of(const struct decoder *decoder, uint32_t bits) {
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return decoder->table ? decoder->table[bits] : x;
}

double block_wide_value(const struct block_oracle *o, uint32_t bits) {
    return value_of(&o->wides, bits);
}

double block_scale_value(const struct block_oracle *o, uint32_t bits) {
    return value_of(&o->scales, bits);
}

double block_result_value(const struct block_oracle *o, uint32_t bits) {
    return o->op.narrows ? o->codes[bits] : value_of(&o->wides, bits);
}

void block_read(const struct block_oracle *o, const void *in, size_t n, double *x) {
    if (o->op.narrows) {
        decoder_read(&o->wides, in, n, x);
        return;
    }
    for (size_t i = 0; i < n; i++) {
        x[i] = o->codes[((const uint8_t *)in)[i]];
    }
}

double block_maximum(const struct block_oracle *o, const struct contract *c,
                     const struct block *b) {
    const bool is_flushed = contract_flushes_inputs(c) && b->maximum >> o->wide->mantissa == 0;
    return is_flushed ? 0 : block_wide_value(o, b->maximum);
}
