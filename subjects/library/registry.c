#include "subjects/library/registry.h"

#include "subjects/library/forms.h"

DEFAULT_FORMS(ADDER)

void library_add_atomics(struct library *library) {
#define HOST_ROW(T, Type, Bits, form) {#T "_atomic_add", {.returns_old = true, .add = T##_adder}},
    static const struct {
        const char *operation;
        struct everyfloat_atomic atomic;
    } rows[] = {DEFAULT_FORMS(HOST_ROW)};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct library_entry *entry = library_add(library, rows[i].operation, "cpu");
        entry->contract.nan = format_is_float(entry->subject.op.result) ? NAN_QUIET : NAN_ANY;
        entry->subject.atomic = &rows[i].atomic;
    }
}

static struct library_entry *add_device_entry(struct library *library, const char *operation,
                                              const char *form, const struct device_library *cuda) {
    struct library_entry *entry = library_add(
        library, operation, text_word("cuda%s%s", *form ? "-" : "", form + (*form != 0)).text);
    entry->function = text_word("ef_%s%s in a kernel", operation, form);
    entry->subject.foreign = true;
    entry->subject.probe = cuda ? cuda->probe : NULL;
    entry->absent = cuda ? NULL : "this program was built without CUDA";
    return entry;
}

void library_add_device_code(struct library *library) {
#ifdef EVERYFLOAT_HAS_CUDA
    const struct device_library *cuda = device_library();
#else
    const struct device_library *cuda = NULL;
#endif
#define NAME(op, In, Out, operands) #op,
#define NAMES(T, Bits, exponent, mantissa, family) BOTH_WAYS(NAME, T)
    static const char *const scalars[] = {EF_FORMATS_(NAMES) CASTS(NAME) ARITHMETIC(NAME)};
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        struct library_entry *entry = add_device_entry(library, scalars[i], "", cuda);
        const struct operation *op = &entry->subject.op;
        entry->contract = op->kind == OPERATION_CONVERT ? library_contract(op->result)
                                                        : library_arithmetic_contract(op);
        entry->needs_full = op->operands > 1;
        entry->subject.run = cuda ? cuda->scalars[i] : NULL;
        entry->subject.batch_size = EVERYFLOAT_DEVICE_BATCH;
        entry->subject.takes_ranges = true;
    }
#define ATOMIC_NAME(T, Type, Bits, form) {#T "_atomic_add", #form},
    static const char *const atomics[][2] = {DEVICE_FORMS(ATOMIC_NAME)};
    for (size_t i = 0; i < COUNT_OF(atomics); i++) {
        struct library_entry *entry = add_device_entry(library, atomics[i][0], atomics[i][1], cuda);
        entry->contract.nan = format_is_float(entry->subject.op.result) ? NAN_QUIET : NAN_ANY;
        entry->subject.atomic = cuda ? &cuda->atomics[i] : NULL;
    }
}
