#include "oracle/fast/decoder.h"

#include "oracle/fast/doubles.h"

#include <math.h>
#include <stdlib.h>

static double value_of(const struct format *f, uint64_t bits) {
    return bits & ~format_mask(f) ? NAN : double_of(format_decode(f, bits));
}

/* Within a binade the values are evenly spaced, so where all are finite, two give the rest. */
static void fill_binade(const struct format *f, uint64_t first, uint64_t count, double *table) {
    const double start = value_of(f, first);
    const double step = count > 1 ? value_of(f, first + 1) - start : NAN;
    const bool is_even = isfinite(step) && isfinite(value_of(f, first + count - 1));
    table[first] = start;
    for (uint64_t i = 1; i < count; i++) {
        table[first + i] = is_even ? start + (double)i * step : value_of(f, first + i);
    }
}

static double *make_table(const struct format *f) {
    const uint64_t patterns = bits_one(8 * (int)f->size);
    const uint64_t binade = bits_one(format_is_float(f) ? f->mantissa : f->width - 1);
    double *table = allocate_aligned(patterns * sizeof *table);
    for (uint64_t first = 0; first < patterns; first += binade) {
        fill_binade(f, first, binade, table);
    }
    return table;
}

/* A search for a cause makes hundreds of decoders of one format. So each of the two usual tables,
 * which are large, is made once in a process. NULL for another format. */
static double **kept_table(const struct format *f) {
    static double *f16;
    static double *bf16;
    if (f == format_in_table("f16")) {
        return &f16;
    }
    return f == format_in_table("bf16") ? &bf16 : NULL;
}

struct decoder decoder_make(const struct format *f) {
    double **kept = kept_table(f);
    if (!kept) {
        return (struct decoder){f, f->size > 2 ? NULL : make_table(f)};
    }
#pragma omp critical(everyfloat_decoder)
    *kept = *kept ? *kept : make_table(f);
    return (struct decoder){f, *kept};
}

void decoder_free(struct decoder *decoder) {
    if (decoder->table && !kept_table(decoder->format)) {
        free(decoder->table);
    }
}

/* A float of up to 32 bits, in the terms that a vector loop needs. */
struct fields {
    int mantissa;
    uint64_t magnitudes; /* A mask. */
    uint64_t sign;
    uint64_t outside;
    uint64_t largest;
    uint64_t infinity; /* These two are all ones, if it has no such code. */
    uint64_t lone_nan;
    double least;
};

static struct fields fields_of(const struct format *f) {
    return (struct fields){f->mantissa,
                           bits_mask(format_magnitude_width(f)),
                           format_sign(f),
                           ~format_mask(f),
                           format_largest(f),
                           f->has_infinity ? format_largest(f) + 1 : UINT64_MAX,
                           f->nans == NANS_FOR_MINUS_ZERO ? format_sign(f) : UINT64_MAX,
                           double_power(format_least_exponent(f))};
}

static inline double from_fields(const struct fields *f, uint64_t bits) {
    const uint64_t magnitude = bits & f->magnitudes;
    const uint64_t field = magnitude >> f->mantissa;
    const uint64_t binade = field ? field - 1 : 0;
    const double significand = (double)(int32_t)(magnitude - (binade << f->mantissa));
    const double finite = significand * double_from_bits(double_bits(f->least) + (binade << 52));
    const double size = magnitude <= f->largest    ? finite
                        : magnitude == f->infinity ? INFINITY
                                                   : NAN;
    return (bits & f->outside) || bits == f->lone_nan ? NAN : bits & f->sign ? -size : size;
}

VECTORISED static void decode(double *restrict out, const struct format *f, const double *table,
                              const void *restrict bits, size_t n) {
#define DECODE(expression)                                                                         \
    for (size_t i = 0; i < n; i++) {                                                               \
        out[i] = expression;                                                                       \
    }
    if (table) {
        DECODE(table[bits_load(bits, f->size, i)])
    } else if (f->pad) {
        const uint32_t outside = (uint32_t)~format_mask(f);
        DECODE(((const uint32_t *)bits)[i] & outside ? NAN : ((const float *)bits)[i])
    } else if (format_is_float(f) && !format_is_native(f)) {
        const struct fields fields = fields_of(f);
        DECODE(from_fields(&fields, ((const uint32_t *)bits)[i]))
    } else if (format_is_float(f)) {
        DECODE(f->size == 4 ? ((const float *)bits)[i] : ((const double *)bits)[i])
    } else if (f->size == 4) {
        const double wrap = f->is_signed ? 0 : 0x1p32;
        DECODE(((const int32_t *)bits)[i] + (((const int32_t *)bits)[i] < 0 ? wrap : 0))
    } else {
        DECODE(double_of(format_decode(f, ((const uint64_t *)bits)[i])))
    }
}

void decoder_read(const struct decoder *decoder, const void *bits, size_t n, double *values) {
    decode(values, decoder->format, decoder->table, bits, n);
}
