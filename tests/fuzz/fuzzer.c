/* libFuzzer's entry point. ci/fuzz builds it. */
#include "tests/fuzz/parsers.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *only = getenv("EVERYFLOAT_PARSER");
    if (!only || !*only || (size && bytes[0] == (uint8_t)*only)) {
        parse_bytes(bytes, size);
    }
    return 0;
}
