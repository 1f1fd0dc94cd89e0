/* Serves the library over the pipe protocol, on a chosen path, or with a planted protocol fault.
 *   server FUNCTION PATH [FAULT]
 * The fault "hostile" is none: it runs AArch64 with every FPCR setting against the library. */
#include <everyfloat/everyfloat.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST = 1 << 24 };

/* Runs the named conversion, and gives the sizes of its operand and its result. */
static void convert(const ef_kernels *kernels, const char *name, void *out, void *x, size_t n,
                    size_t sizes[2]) {
#define TRY(function, x_size, out_size)                                                            \
    if (!strcmp(name, #function)) {                                                                \
        kernels->function(out, x, n);                                                              \
        sizes[0] = x_size;                                                                         \
        sizes[1] = out_size;                                                                       \
    }
#define TRY_FORMAT(T, Bits, exponent, mantissa, family)                                            \
    TRY(f32_to_##T, 4, (Bits) / 8)                                                                 \
    TRY(f32_to_##T##_sat, 4, (Bits) / 8) TRY(T##_to_f32, (Bits) / 8, 4)
    EF_FORMATS_(TRY_FORMAT)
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
            raise(fault[0] == 'c' ? SIGSEGV : SIGSTOP);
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
    static uint32_t x[LARGEST];
    static uint32_t out[LARGEST];
    const ef_kernels *kernels = argc > 2 ? find_path(argv[2]) : NULL;
    const char *fault = argc > 3 ? argv[3] : "";
    if (!kernels) {
        return 2;
    }
#ifdef __aarch64__
    if (!strcmp(fault, "hostile")) { /* Alternative half, default NaN, FZ, round up, FZ16. */
        __asm__ volatile("msr fpcr, %0" : : "r"(UINT64_C(0x7480000)));
    }
#endif
    size_t sizes[2] = {0};
    convert(kernels, argv[1], out, x, 0, sizes);
    for (uint32_t header[2]; fread(header, sizeof header, 1, stdin) == 1;) {
        const size_t n = fread(x, sizes[0], header[1], stdin);
        convert(kernels, argv[1], out, x, n, sizes);
        const size_t sent = misbehave(fault, x, n);
        fwrite(header, sizeof header, 1, stdout);
        fwrite(out, sizes[1], sent, stdout);
        fflush(stdout);
    }
    if (!strcmp(fault, "farewell")) {
        puts("done");
    }
    return 0;
}
