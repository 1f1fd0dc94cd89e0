#include "gpu_stress/watch.h"

#include "gpu_stress/warps.h"

/* The hooks take no context, so it has to be found here. */
static _Thread_local struct watch *current;

void watch_set(struct watch *watch) {
    current = watch;
}

void emulation_report_add(struct emulation_report *total, const struct emulation_report *part) {
    total->used |= part->used;
    total->has_warps |= part->has_warps;
    total->has_work |= part->has_work;
}

static void announce(struct access access) {
    struct watch *watch = current;
    if (watch && watch->before && !watch->in_primitive) {
        watch->before(watch, access);
    }
}

static void announce_plain(enum access_kind kind, const void *p, size_t size, bool aligned) {
    announce((struct access){kind, p, size, .needs_alignment = aligned});
}

static void announce_atomic(enum access_kind kind, const void *p, size_t size) {
    announce((struct access){kind, p, size, .is_atomic = true, .needs_alignment = true});
}

/* The compilers fix these names and signatures. Every atomic here is sequentially consistent, so
 * the memory order goes unused. */
/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses,
 * readability-non-const-parameter) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define ORDER __ATOMIC_SEQ_CST

/* clang-format off */
#define PLAIN_HOOKS(size)                                                                          \
    EVERYFLOAT_EXPORT void __tsan_read##size(void *p) { announce_plain(ACCESS_READ, p, size, true); }   \
    EVERYFLOAT_EXPORT void __tsan_write##size(void *p) { announce_plain(ACCESS_WRITE, p, size, true); } \
    EVERYFLOAT_EXPORT void __tsan_unaligned_read##size(void *p) {                                  \
        announce_plain(ACCESS_READ, p, size, false);                                               \
    }                                                                                              \
    EVERYFLOAT_EXPORT void __tsan_unaligned_write##size(void *p) {                                 \
        announce_plain(ACCESS_WRITE, p, size, false);                                              \
    }

#define UPDATE_HOOK(bits, T, name, builtin)                                                        \
    EVERYFLOAT_EXPORT T __tsan_atomic##bits##_##name(T *p, T x, int order) {                       \
        announce_atomic(ACCESS_UPDATE, p, sizeof *p);                                              \
        return builtin(p, x, ORDER);                                                               \
    }

#define SWAP_HOOK(bits, T, strength)                                                               \
    EVERYFLOAT_EXPORT int __tsan_atomic##bits##_compare_exchange_##strength(                       \
        T *p, T *expected, T next, int order, int failure_order) {                                 \
        const T old = *expected;                                                                   \
        const T seen = __tsan_atomic##bits##_compare_exchange_val(p, old, next, order, order);     \
        if (seen != old) {                                                                         \
            announce_plain(ACCESS_WRITE, expected, sizeof *p, true);                               \
            *expected = seen;                                                                      \
        }                                                                                          \
        return seen == old;                                                                        \
    }

#define ATOMIC_HOOKS(bits, T)                                                                      \
    EVERYFLOAT_EXPORT T __tsan_atomic##bits##_load(T *p, int order) {                              \
        announce_atomic(ACCESS_READ, p, sizeof *p);                                                \
        return __atomic_load_n(p, ORDER);                                                          \
    }                                                                                              \
    EVERYFLOAT_EXPORT void __tsan_atomic##bits##_store(T *p, T x, int order) {                     \
        announce_atomic(ACCESS_WRITE, p, sizeof *p);                                               \
        __atomic_store_n(p, x, ORDER);                                                             \
    }                                                                                              \
    EVERYFLOAT_EXPORT T __tsan_atomic##bits##_compare_exchange_val(T *p, T old, T next, int order, \
                                                                   int failure_order) {            \
        announce_atomic(ACCESS_SWAP, p, sizeof *p);                                                \
        return __sync_val_compare_and_swap(p, old, next);                                          \
    }                                                                                              \
    SWAP_HOOK(bits, T, strong)                                                                     \
    SWAP_HOOK(bits, T, weak)                                                                       \
    UPDATE_HOOK(bits, T, exchange, __atomic_exchange_n)                                            \
    UPDATE_HOOK(bits, T, fetch_add, __atomic_fetch_add)                                            \
    UPDATE_HOOK(bits, T, fetch_sub, __atomic_fetch_sub)                                            \
    UPDATE_HOOK(bits, T, fetch_and, __atomic_fetch_and)                                            \
    UPDATE_HOOK(bits, T, fetch_or, __atomic_fetch_or)                                              \
    UPDATE_HOOK(bits, T, fetch_xor, __atomic_fetch_xor)

PLAIN_HOOKS(1) PLAIN_HOOKS(2) PLAIN_HOOKS(4) PLAIN_HOOKS(8) PLAIN_HOOKS(16)
ATOMIC_HOOKS(8, uint8_t) ATOMIC_HOOKS(16, uint16_t)
ATOMIC_HOOKS(32, uint32_t) ATOMIC_HOOKS(64, uint64_t)

EVERYFLOAT_EXPORT void __tsan_init(void) {}
EVERYFLOAT_EXPORT void __tsan_func_entry(void *caller) {}
EVERYFLOAT_EXPORT void __tsan_func_exit(void) {}
EVERYFLOAT_EXPORT void __tsan_vptr_read(void *p) {}
EVERYFLOAT_EXPORT void __tsan_vptr_update(void *p, void *next) {}
EVERYFLOAT_EXPORT void __tsan_atomic_signal_fence(int order) {}
EVERYFLOAT_EXPORT void __tsan_atomic_thread_fence(int order) { __atomic_thread_fence(ORDER); }
/* clang-format on */

EVERYFLOAT_EXPORT void __tsan_read_range(const void *p, size_t size) {
    announce_plain(ACCESS_READ, p, size, false);
}

EVERYFLOAT_EXPORT void __tsan_write_range(void *p, size_t size) {
    announce_plain(ACCESS_WRITE, p, size, false);
}

EVERYFLOAT_EXPORT void *__tsan_memmove(void *to, const void *from, size_t size) {
    __tsan_read_range(from, size);
    __tsan_write_range(to, size);
    return memmove(to, from, size);
}

EVERYFLOAT_EXPORT void *__tsan_memcpy(void *to, const void *from, size_t size) {
    return __tsan_memmove(to, from, size);
}

EVERYFLOAT_EXPORT void *__tsan_memset(void *to, int byte, size_t size) {
    __tsan_write_range(to, size);
    return memset(to, byte, size);
}

/* The subject is linked with --wrap=memcpy, since older compilers leave that call as it is. */
EVERYFLOAT_EXPORT void *__wrap_memcpy(void *to, const void *from, size_t size) {
    return __tsan_memmove(to, from, size);
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses,
 * readability-non-const-parameter) */

void everyfloat_emulated_begin(int primitive, const void *p, size_t size, const char *caller) {
    const bool is_swap = primitive == 0;
    announce_atomic(is_swap ? ACCESS_SWAP : ACCESS_UPDATE, p, size);
    struct watch *watch = current;
    if (!watch) {
        return;
    }
    const bool is_on_cell = p == watch->cell && size == watch->cell_size;
    watch->in_primitive = true;
    watch->emulation.used |= 1U << primitive;
    if (is_swap || !is_on_cell || strcmp(caller, "--expr") != 0) {
        watch->emulation.has_work = true;
    }
}

void everyfloat_emulated_end(void) {
    if (current) {
        current->in_primitive = false;
    }
}

/* The block that the caller is a lane of, or NULL if it is alone in its warp. */
static struct warps *callers_warps(void) {
    if (!current) {
        return NULL;
    }
    current->emulation.has_warps = current->emulation.has_work = true;
    return current->warps;
}

unsigned everyfloat_emulated_thread(void) {
    const struct warps *warps = callers_warps();
    return warps ? warps_thread(warps) : 0;
}

unsigned everyfloat_emulated_active(int line) {
    struct warps *warps = callers_warps();
    return warps ? warps_active(warps, line) : 1;
}

unsigned everyfloat_emulated_share(unsigned mask, int intrinsic, uint64_t value, uint64_t *values) {
    struct warps *warps = callers_warps();
    if (warps) {
        return warps_share(warps, mask, intrinsic, value, values);
    }
    values[0] = value;
    return 1;
}
