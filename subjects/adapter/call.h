/* The batch call that every compiled subject implements, in C, C++ or CUDA. */
#ifndef EVERYFLOAT_ADAPTER_CALL_H
#define EVERYFLOAT_ADAPTER_CALL_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    EVERYFLOAT_GUARD = 256,           /* Bytes on each side of an output that are watched. */
    EVERYFLOAT_DEVICE_BATCH = 1 << 21 /* Elements in a sweep's call to a GPU. */
};

struct everyfloat_call {
    void *out;
    /* An array for each operand. If the subject takes ranges, NULL for the only one stands for
     * the n patterns from `first`. */
    void *x[3];
    size_t n;
    uint64_t first;
    /* An expression may give an integer that the result cannot hold. That output is then left as
     * it was, and the integer is ORed in here. */
    uint64_t *misfit;
};

/* The bits of each operand that is constant for a whole call of a scalar function. */
struct everyfloat_constants {
    uint32_t bits[3];
};

/* Those of a call whose operands from `first` to before `end` are constants. */
static inline struct everyfloat_constants
everyfloat_constants_of(const struct everyfloat_call *call, int first, int end) {
    struct everyfloat_constants constants = {{0}};
    for (int k = first; k < end && call->n; k++) {
        memcpy(&constants.bits[k], call->x[k], sizeof constants.bits[k]);
    }
    return constants;
}

/* Returns NULL, or why the call could not be made. A failure that starts with '!' is the subject's
 * own fault, such as a kernel that read a bad address. With '-', there is no device at all. */
typedef const char *everyfloat_run(const struct everyfloat_call *call);

/* As enum operand_role, for the roles that an array function's operands may have. */
enum everyfloat_role {
    EVERYFLOAT_ELEMENT,
    EVERYFLOAT_CALL,
    EVERYFLOAT_IN_OUT,
    EVERYFLOAT_CONSTANT,
    EVERYFLOAT_SCALES
};

struct everyfloat_operand {
    enum everyfloat_role role;
    size_t size;
};

struct everyfloat_signature {
    size_t out_size;
    int count;
    struct everyfloat_operand operands[3];
    size_t block; /* The elements for each of EVERYFLOAT_SCALES. */
};

/* An array function. An EVERYFLOAT_CALL or _CONSTANT operand is an array of one value, or of none
 * if n is 0. An EVERYFLOAT_IN_OUT operand is `out` itself. */
typedef void everyfloat_array_function(void *out, void *const *x, size_t n);

/* How many of n values, from the first, are the same. */
static inline size_t everyfloat_run_length(const char *values, size_t size, size_t n) {
    if (n == 0 || !memcmp(values, values + size, (n - 1) * size)) {
        return n;
    }
    size_t length = 1;
    while (!memcmp(values, values + length * size, size)) {
        length++;
    }
    return length;
}

/* Starts the output as a copy of the in-out operand, if there is one. */
static inline void everyfloat_start_output(const struct everyfloat_call *call,
                                           const struct everyfloat_signature *signature) {
    for (int k = 0; k < signature->count; k++) {
        if (signature->operands[k].role == EVERYFLOAT_IN_OUT) {
            memcpy(call->out, call->x[k], call->n * signature->out_size);
        }
    }
}

/* In a call, every operand is an array. This calls the function once for each run in which the
 * EVERYFLOAT_CALL operands keep their values. `out` and `x` are where the function is to find the
 * output and the other operands, which may be on a GPU. */
static inline void everyfloat_call_runs(const struct everyfloat_call *call,
                                        const struct everyfloat_signature *signature,
                                        everyfloat_array_function *function, void *out,
                                        void *const *x) {
    size_t at = 0;
    do {
        char *run_out = (char *)out + at * signature->out_size;
        void *run_x[3] = {run_out, run_out, run_out};
        size_t n = call->n - at;
        for (int k = 0; k < signature->count; k++) {
            const struct everyfloat_operand operand = signature->operands[k];
            if (operand.role == EVERYFLOAT_CALL) {
                run_x[k] = (char *)call->x[k] + at * operand.size;
                n = everyfloat_run_length((const char *)run_x[k], operand.size, n);
            } else if (operand.role == EVERYFLOAT_CONSTANT) {
                run_x[k] = call->x[k];
            } else if (operand.role != EVERYFLOAT_IN_OUT) {
                run_x[k] = (char *)x[k] + at * operand.size;
            }
        }
        function(run_out, run_x, n);
        at += n;
    } while (at < call->n);
}

/* Makes a whole call to an array function on the host. */
static inline void everyfloat_call_array(const struct everyfloat_call *call,
                                         const struct everyfloat_signature *signature,
                                         everyfloat_array_function *function) {
    everyfloat_start_output(call, signature);
    everyfloat_call_runs(call, signature, function, call->out, call->x);
}

/* Describes the GPU in `name`, or returns a failure of the same form. */
typedef const char *everyfloat_device(char *name, size_t size);

#ifdef __cplusplus
#define EVERYFLOAT_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define EVERYFLOAT_EXPORT __attribute__((visibility("default")))
#endif

#endif
