/* Serves the library over the pipe protocol, on a chosen path, or with a planted protocol fault.
 *   server FUNCTION PATH [FAULT]
 * The fault "hostile" is none: it rounds up and, on AArch64, turns every FPCR setting against
 * the library. */
#include "../../subjects/adapter/call.h"
#include "../../subjects/library/operations.h"
#include "../../subjects/library/quantisers.h"

#include <endian.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST = 1 << 24 };

/* The bytes in an element of the result, and of each operand. */
struct sizes {
    size_t of[4];
};

#define TRY(function, statement, ...)                                                              \
    if (!strcmp(name, #function)) {                                                                \
        statement;                                                                                 \
        return (struct sizes){{__VA_ARGS__}};                                                      \
    }
#define ARRAY(function, x_size, out_size)                                                          \
    TRY(function, kernels->function(out, x[0], n), out_size, x_size)
#define ARRAYS(T, Bits, exponent, mantissa, family)                                                \
    ARRAY(f32_to_##T, 4, (Bits) / 8)                                                               \
    ARRAY(f32_to_##T##_sat, 4, (Bits) / 8) ARRAY(T##_to_f32, (Bits) / 8, 4)
#define AXPY(T, Type)                                                                              \
    TRY(                                                                                           \
        T##_axpy,                                                                                  \
        for (size_t at = 0, run = 0; at < n; at += run) {                                          \
            const float *a = (const float *)x[0] + at;                                             \
            run = everyfloat_run_length((const char *)a, 4, n - at);                               \
            kernels->T##_axpy(run, *a, (const Type *)x[1] + at,                                    \
                              memcpy((float *)out + at, (const float *)x[2] + at, 4 * run));       \
        },                                                                                         \
        4, 4, sizeof(Type), 4)
#define OF_ARRAYS(T, op, ...)                                                                      \
    TRY(T##_##op##_array, kernels->T##_##op(out, __VA_ARGS__, n), 2, 2, 2,                         \
        strcmp(#op, "fma") ? 0 : 2)
#define ARRAY_ARITHMETIC(T)                                                                        \
    OF_ARRAYS(T, add, x[0], x[1]);                                                                 \
    OF_ARRAYS(T, sub, x[0], x[1]);                                                                 \
    OF_ARRAYS(T, mul, x[0], x[1]);                                                                 \
    OF_ARRAYS(T, fma, x[0], x[1], x[2])
#define SCALAR(op, In, Out, operands)                                                              \
    TRY(                                                                                           \
        op,                                                                                        \
        for (size_t i = 0; i < n; i++) {                                                           \
            ((Out *)out)[i] =                                                                      \
                ef_##op(OPERANDS_##operands(((In *)x[0])[i], ((In *)x[1])[i], ((In *)x[2])[i]));   \
        },                                                                                         \
        sizeof(Out), OPERANDS_##operands(sizeof(In), sizeof(In), sizeof(In)))

static struct sizes run(const ef_kernels *kernels, const char *name,
                        const struct everyfloat_call *call) {
    void *const out = call->out;
    void *const *const x = call->x;
    const size_t n = call->n;
    EF_FORMATS_(ARRAYS)
    EF_AXPYS_(AXPY)
    ARRAY_ARITHMETIC(f16)
    ARRAY_ARITHMETIC(bf16)
    CASTS(SCALAR)
    ARITHMETIC(SCALAR)
    exit(2);
}

/* The protocol is little-endian. */
static void *swapped(void *array, size_t size, size_t n) {
    unsigned char *bytes = array;
    for (size_t at = 0; BYTE_ORDER == BIG_ENDIAN && at < n * size; at += size) {
        for (size_t low = at, high = at + size - 1; low < high; low++, high--) {
            const unsigned char byte = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = byte;
        }
    }
    return array;
}

/* The bytes of a quantiser's arrays are in the host's order, so only a little-endian one serves
 * these. */
static bool serve_quantiser(const ef_kernels *kernels, const char *name,
                            const struct everyfloat_call *call) {
    const bool quantises = name[0] == 'f';
    const size_t codes = strstr(name, "fp4") ? call->n / 2 : call->n;
    const size_t bytes[] = {quantises ? 4 * call->n : codes, quantises ? codes : 4 * call->n};
#define QUANTISER(row, operation, variant, block, step, arguments)                                 \
    if (!strcmp(name, #row)) {                                                                     \
        const size_t steps = call->n / (block);                                                    \
        const size_t scales = (block) > 1 ? steps : 0;                                             \
        const size_t constant = call->n && (block) != EF_MX_BLOCK ? 4 : 0;                         \
        size_t got = fread(call->x[0], 1, bytes[0], stdin);                                        \
        got += fread(call->x[1], 1, (block) == 1 ? constant : scales * !quantises, stdin);         \
        got += fread(call->x[2], 1, (block) > 1 || strstr(name, "i8") ? constant : 0, stdin);      \
        const struct quantiser_call c = quantiser_call_of(call->out, call->x, call->n, block);     \
        kernels->operation arguments;                                                              \
        fwrite(c.out, 1, bytes[1], stdout);                                                        \
        fwrite(c.scales, 1, scales *quantises, stdout);                                            \
        return got >= bytes[0];                                                                    \
    }
    QUANTISERS(QUANTISER)
    return false;
}

static const ef_kernels *find_path(const char *name) {
    for (ef_path path = 0; path < EF_PATH_COUNT; path++) {
        if (!strcmp(ef_path_name(path), name)) {
            return ef_path_kernels(path);
        }
    }
    return NULL;
}

/* Returns how many results to send. */
static size_t misbehave(const char *fault, const uint32_t *x, size_t n) {
    for (size_t i = 0; i < n && (!strcmp(fault, "crash") || !strcmp(fault, "hang")); i++) {
        if (x[i] == 0x3F800123) {
            if (!strcmp(fault, "crash")) {
                raise(SIGSEGV);
            }
            pause(); /* Not SIGSTOP: time spent suspended is no hang. */
        }
    }
    if (n && !strcmp(fault, "exit")) {
        exit(3);
    }
    if (n && !strcmp(fault, "chatter")) {
        puts("converting...");
    }
    return n && !strcmp(fault, "short") ? n - 1 : n;
}

int main(int argc, char **argv) {
    static uint32_t x[3][LARGEST];
    static uint32_t out[LARGEST];
    const ef_kernels *kernels = argc > 2 ? find_path(argv[2]) : NULL;
    const char *fault = argc > 3 ? argv[3] : "";
    if (!kernels) {
        return 2;
    }
    if (!strcmp(fault, "hostile")) {
        fesetround(FE_UPWARD);
#ifdef __aarch64__ /* Alternative half, default NaN, FZ, round up, FZ16. */
        __asm__ volatile("msr fpcr, %0" : : "r"(UINT64_C(0x7480000)));
#endif
    }
    struct everyfloat_call call = {out, {x[0], x[1], x[2]}, .n = 0};
    const bool is_quantiser = serve_quantiser(kernels, argv[1], &call);
    const struct sizes sizes = is_quantiser ? (struct sizes){{0}} : run(kernels, argv[1], &call);
    for (uint32_t header[2]; fread(header, sizeof header, 1, stdin) == 1;) {
        call.n = le32toh(header[1]);
        if (is_quantiser) {
            fwrite(header, sizeof header, 1, stdout);
            serve_quantiser(kernels, argv[1], &call);
            fflush(stdout);
            continue;
        }
        for (size_t k = 0; k < 3 && sizes.of[1 + k]; k++) {
            swapped(x[k], sizes.of[1 + k], fread(x[k], sizes.of[1 + k], call.n, stdin));
        }
        run(kernels, argv[1], &call);
        const size_t sent = misbehave(fault, x[0], call.n);
        fwrite(header, sizeof header, 1, stdout);
        fwrite(swapped(out, sizes.of[0], sent), sizes.of[0], sent, stdout);
        fflush(stdout);
    }
    if (!strcmp(fault, "farewell")) {
        puts("done");
    }
    return 0;
}
