/* The library's atomics on the CPU, and all of its device code, as subjects. */
#include "subjects/library/registry.h"

#include "subjects/library/device.h"
#include "subjects/library/watched.h"

#include <string.h>

#define DEFINE_ATOMIC(function, Type, Bits)                                                        \
    DEFINE_UPDATER(function, Type, Bits)                                                           \
    static const struct everyfloat_atomic function##_subject = {                                   \
        .returns_old = true, .update = function##_updater, .watched = function##_watched};

ATOMICS(DEFINE_ATOMIC)

static void add_atomic(struct library **library, const char *operation,
                       const struct everyfloat_atomic *atomic) {
    struct library_entry entry = library_entry_for(operation, "cpu");
    entry.subject.atomic = atomic;
    library_add(library, &entry);
}

#define ADD_ATOMIC(function, ...) add_atomic(library, #function, &function##_subject);

void library_add_atomics(struct library **library) {
    ATOMICS(ADD_ATOMIC)
}

/* Entries point into this. In a build without CUDA, it stays all zeros. */
static const struct device_library *device_library(void) {
    static struct device_library cuda;
#ifdef EVERYFLOAT_HAS_CUDA
    if (!cuda.probe) {
        device_library_fill(&cuda);
    }
#endif
    return &cuda;
}

static struct library_entry on_device(struct library_entry entry) {
    entry.function = text_word("%s in a kernel", entry.function.text);
    entry.subject.foreign = true;
    entry.subject.probe = device_library()->probe;
    entry.absent = entry.subject.probe ? NULL : "this program was built without CUDA";
    return entry;
}

static void add_device_scalar(struct library **library, const char *function, everyfloat_run *run) {
    struct library_entry entry = on_device(library_entry_for(function, "cuda"));
    entry.needs_full = entry.subject.op.operands > 1;
    entry.subject.run = run;
    entry.subject.batch_size = EVERYFLOAT_DEVICE_BATCH;
    entry.subject.takes_ranges = true;
    library_add(library, &entry);
}

static void add_device_quantiser(struct library **library, const char *operation, const char *rule,
                                 everyfloat_run *run) {
    struct library_entry entry = on_device(library_quantiser(operation, rule, "cuda"));
    entry.subject.run = run;
    entry.subject.batch_size = EVERYFLOAT_DEVICE_BATCH;
    library_add(library, &entry);
}

/* f16_atomic_add gets the id f16_atomic_add/cuda, and f16_atomic_add_cas gets
 * f16_atomic_add/cuda-cas. */
static void add_device_atomic(struct library **library, const char *function,
                              const struct everyfloat_atomic *atomic) {
    const char *action = strstr(function, "_atomic_") + strlen("_atomic_");
    const char *suffix = action + strcspn(action, "_");
    const struct word operation = text_word("%.*s", (int)(suffix - function), function);
    const struct word variant = *suffix ? text_word("cuda-%s", suffix + 1) : text_word("cuda");
    struct library_entry entry = library_entry_for(operation.text, variant.text);
    entry.function = text_word("ef_%s", function);
    entry = on_device(entry);
    entry.subject.atomic = entry.absent ? NULL : atomic;
    library_add(library, &entry);
}

#define ADD_DEVICE_SCALAR(function, ...)                                                           \
    add_device_scalar(library, #function, cuda->function##_run);
#define ADD_DEVICE_FORMAT(T, ...)                                                                  \
    FORMAT_CONVERSIONS(T, ADD_DEVICE_SCALAR, SKIP_ROW, SKIP_ROW, SKIP_ROW)
#define ADD_DEVICE_QUANTISER(row, operation, rule, ...)                                            \
    add_device_quantiser(library, #operation, rule, cuda->row##_run);
#define ADD_DEVICE_ATOMIC(function, ...)                                                           \
    add_device_atomic(library, #function, &cuda->function##_subject);

void library_add_device_code(struct library **library) {
    const struct device_library *cuda = device_library();
    EF_FORMATS_(ADD_DEVICE_FORMAT)
    CASTS(ADD_DEVICE_SCALAR)
    ARITHMETIC(ADD_DEVICE_SCALAR)
    QUANTISERS(ADD_DEVICE_QUANTISER)
    ATOMICS(ADD_DEVICE_ATOMIC)
    DEVICE_ATOMICS(ADD_DEVICE_ATOMIC)
}
