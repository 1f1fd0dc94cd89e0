#include "oracle/format/block.h"

#include "base/names.h"

#include <string.h>

/* Libraries put a floor of up to 1e-4 under an fp8 block's maximum, each its own. */
static const struct block_format formats[] = {
    {"mxfp8", "e4m3", "e8m0", 32, .largest = 448},
    {"mxfp8e5m2", "e5m2", "e8m0", 32, .largest = 57344},
    {"mxfp6", "e2m3", "e8m0", 32, .largest = 7.5},
    {"mxfp6e3m2", "e3m2", "e8m0", 32, .largest = 28},
    {"mxfp4", "e2m1", "e8m0", 32, .largest = 6},
    {"mxint8", "i8", "e8m0", 32, .unit = -6, .largest = 127.0 / 64},
    {"nvfp4", "e2m1", "e4m3", 16, .largest = 6, .has_global = true},
    {"fp8block", "e4m3", "f32", 128, .largest = 448, .open_below = 0x1p-13},
    {"q8_0", "i8", "f16", 32, .largest = 127, .is_unrounded = true},
    {"q4_0", "i4", "f16", 32, .largest = -8, .is_offset = true, .is_unrounded = true},
};

const struct block_format *block_format_at(size_t i) {
    return i < COUNT_OF(formats) ? &formats[i] : NULL;
}

const struct block_format *block_format_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (name_equal(name, formats[i].name)) {
            return &formats[i];
        }
    }
    return NULL;
}

bool block_is_mx(const struct block_format *block) {
    return strcmp(block->scale, "e8m0") == 0;
}
