/* Serves the library over the pipe protocol, on a chosen path, or with a planted protocol fault.
 *   server OPERATION PATH [FAULT]
 * The fault "hostile" is none: it runs AArch64 with every FPCR setting against the library. */
#include <everyfloat/everyfloat.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST = 1 << 24 };

static void convert(const ef_kernels *kernels, const char *operation, void *out, void *x,
                    size_t n) {
    if (!strcmp(operation, "f32_to_f16")) {
        kernels->f32_to_f16(out, x, n);
    } else if (!strcmp(operation, "f32_to_bf16")) {
        kernels->f32_to_bf16(out, x, n);
    } else if (!strcmp(operation, "f16_to_f32")) {
        kernels->f16_to_f32(out, x, n);
    } else {
        kernels->bf16_to_f32(out, x, n);
    }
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
    const size_t x_size = strncmp(argv[1], "f32", 3) ? 2 : 4;
    for (uint32_t header[2]; fread(header, sizeof header, 1, stdin) == 1;) {
        const size_t n = fread(x, x_size, header[1], stdin);
        convert(kernels, argv[1], out, x, n);
        const size_t sent = misbehave(fault, x, n);
        fwrite(header, sizeof header, 1, stdout);
        fwrite(out, 6 - x_size, sent, stdout);
        fflush(stdout);
    }
    if (!strcmp(fault, "farewell")) {
        puts("done");
    }
    return 0;
}
