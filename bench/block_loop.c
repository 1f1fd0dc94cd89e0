/* Makes as many calls to a quantiser as a check of it from f32 does, on blocks of the same kind,
 * and judges nothing. Its argument is mxfp4, mxfp8 or library. */
#include "sweeps/inputs/blocks.h"
#include "tests/faults/quantisers.h"

#include <everyfloat/array.h>

enum { CALL = 128, KEPT = 64 * CALL };

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "mxfp4";
    struct operation op;
    operation_find(strcmp(name, "mxfp8") == 0 ? "f32_to_mxfp8" : "f32_to_mxfp4", &op);
    const struct domain domain = domain_make(&op, x_range_whole(op.source), DENSITY_USUAL, 1);
    struct blocks blocks = blocks_make(&op, KEPT);
    blocks_fill(&domain, (struct range){KEPT, KEPT}, &blocks);
#pragma omp parallel for
    for (uint64_t first = 0; first < domain.count; first += CALL) {
        uint8_t out[CALL * EF_MX_BLOCK];
        uint8_t scales[CALL];
        float *x = (float *)blocks.in + first % KEPT * EF_MX_BLOCK;
        if (strcmp(name, "mxfp4") == 0) {
            mxfp4(out, scales, x, sizeof *x, sizeof out, NONE);
        } else if (strcmp(name, "mxfp8") == 0) {
            mxfp8(out, scales, x, sizeof *x, sizeof out, NONE);
        } else {
            ef_f32_to_mxfp4_array(out, (void *)scales, x, CALL, EF_SCALE_FLOOR);
        }
        __asm__ volatile("" : : "r"(out), "r"(scales) : "memory");
    }
    blocks_free(&blocks);
}
