#include "subjects/compiled/sources.h"

#include "base/embedded.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* On the host these stand for the CUDA Toolkit's headers; emulation.hpp has what they hold. */
static const char *const stand_ins[] = {"cuda.h",
                                        "cuda_runtime.h",
                                        "cuda_runtime_api.h",
                                        "cuda_fp16.h",
                                        "cuda_bf16.h",
                                        "cuda_fp8.h",
                                        "cuda_fp6.h",
                                        "cuda_fp4.h",
                                        "device_functions.h",
                                        "device_launch_parameters.h"};

/* PyTorch's atomics include this. */
static const char thrust_complex[] =
    "#include <complex>\n"
    "namespace thrust {\n"
    "template <class T> struct complex : std::complex<T> { using std::complex<T>::complex; };\n"
    "using namespace std;\n"
    "}";

bool sources_write(const struct spec *spec, const struct scratch *scratch, struct message *error) {
    if (mkdirat(scratch->fd, "cuda", 0700) != 0 || mkdirat(scratch->fd, "cuda/thrust", 0700) != 0) {
        return fail(error, "cannot write in '%s': %s", scratch->path, strerror(errno));
    }
    bool ok = scratch_write(scratch, "cuda/thrust/complex.h", "", thrust_complex, error);
    for (size_t i = 0; ok && i < COUNT_OF(stand_ins); i++) {
        ok = scratch_write(scratch, text_word("cuda/%s", stand_ins[i]).text, "", "", error);
    }
    for (const struct embedded_file *file = embedded_adapters; ok && file->name; file++) {
        ok = scratch_write(scratch, file->name, "", file->text, error);
    }
    return ok && scratch_write(scratch, "everyfloat-setup", "#line 1 \"--setup\"\n",
                               spec->setup ? spec->setup : "", error);
}
