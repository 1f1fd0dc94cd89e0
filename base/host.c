#include "base/host.h"

#include <fenv.h>

const char *const host_env_names[] = {
    [HOST_OWN] = "own",
    [HOST_FTZ] = "ftz",
    [HOST_UP] = "up",
    [HOST_DOWN] = "down",
    [HOST_TOWARD_ZERO] = "toward-zero",
    [HOST_COUNT] = NULL,
};

/* Values of the two-bit rounding field. The codes for up and down differ between architectures. */
enum { CODE_NEAREST = 0, CODE_TOWARD_ZERO = 3, CODE_MASK = 3 };

#if defined(__x86_64__)

/* A state has MXCSR in its low half, and the x87 control word in its high half. */
#define FLUSH_RESULTS UINT64_C(0x8000)
#define FLUSH_INPUTS UINT64_C(0x40)
#define ROUNDING(code) ((uint64_t)(code) << 13 | (uint64_t)(code) << 42)
enum { ROUNDING_SHIFT = 13, CODE_DOWN = 1, CODE_UP = 2 };

uint64_t host_read(void) {
    uint32_t mxcsr = 0;
    uint16_t x87 = 0;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(mxcsr), "=m"(x87));
    const uint32_t exception_flags = 0x3F;
    return (mxcsr & ~exception_flags) | (uint64_t)x87 << 32;
}

void host_write(uint64_t state) {
    const uint32_t mxcsr = (uint32_t)state;
    const uint16_t x87 = (uint16_t)(state >> 32);
    __asm__ volatile("ldmxcsr %0; fldcw %1" : : "m"(mxcsr), "m"(x87) : "memory");
}

/* Software floats raise some flags on the x87. */
static unsigned take_flags(void) {
    uint32_t mxcsr = 0;
    uint16_t x87 = 0;
    __asm__ volatile("stmxcsr %0; fnstsw %1" : "=m"(mxcsr), "=a"(x87) : : "memory");
    const unsigned flags = (mxcsr | x87) & FE_ALL_EXCEPT;
    if (mxcsr & FE_ALL_EXCEPT) {
        mxcsr &= ~(uint32_t)FE_ALL_EXCEPT;
        __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
    }
    if (x87 & FE_ALL_EXCEPT) {
        __asm__ volatile("fnclex" : : : "memory");
    }
    return flags;
}

#elif defined(__aarch64__)

/* A state is FPCR. Its FZ and FZ16 bits each flush both inputs and results. */
#define FLUSH_RESULTS UINT64_C(0x1080000)
#define FLUSH_INPUTS FLUSH_RESULTS
#define ROUNDING(code) ((uint64_t)(code) << 22)
enum { ROUNDING_SHIFT = 22, CODE_UP = 1, CODE_DOWN = 2 };

uint64_t host_read(void) {
    uint64_t fpcr = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    return fpcr;
}

void host_write(uint64_t state) {
    __asm__ volatile("msr fpcr, %0" : : "r"(state) : "memory");
}

static unsigned take_flags(void) {
    const int flags = fetestexcept(FE_ALL_EXCEPT);
    feclearexcept(flags);
    return (unsigned)flags;
}

#else
#error "The harness runs on x86-64 and AArch64. Use -DEVERYFLOAT_HARNESS=OFF for the library alone."
#endif

unsigned host_take_flags(void) {
    const unsigned flags = take_flags();
    return (flags & FE_INEXACT ? 1U : 0) | (flags & FE_UNDERFLOW ? 2U : 0) |
           (flags & FE_OVERFLOW ? 4U : 0) | (flags & FE_DIVBYZERO ? 8U : 0) |
           (flags & FE_INVALID ? 16U : 0);
}

/* The bits in which the state at the program's start differed from the default. */
static uint64_t inherited_changes;

void host_start(void) {
    const uint64_t inherited = host_read();
    fesetenv(FE_DFL_ENV);
    inherited_changes = inherited ^ host_read();
}

uint64_t host_inherited(void) {
    return host_read() ^ inherited_changes;
}

uint64_t host_with(uint64_t state, enum host_env env) {
    static const int codes[] = {
        [HOST_UP] = CODE_UP, [HOST_DOWN] = CODE_DOWN, [HOST_TOWARD_ZERO] = CODE_TOWARD_ZERO};
    if (env == HOST_OWN) {
        return state;
    }
    if (env == HOST_FTZ) {
        return state | FLUSH_RESULTS | FLUSH_INPUTS;
    }
    return (state & ~ROUNDING(CODE_MASK)) | ROUNDING(codes[env]);
}

struct word host_describe(uint64_t state) {
    static const char *const modes[] = {[CODE_NEAREST] = "to nearest",
                                        [CODE_UP] = "up",
                                        [CODE_DOWN] = "down",
                                        [CODE_TOWARD_ZERO] = "toward zero"};
    return text_word("rounding %s%s%s", modes[(state >> ROUNDING_SHIFT) & CODE_MASK],
                     state & FLUSH_RESULTS ? ", FTZ" : "", state & FLUSH_INPUTS ? ", DAZ" : "");
}
