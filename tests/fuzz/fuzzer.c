/* libFuzzer's entry point. ci/fuzz builds it. */
#include "tests/fuzz/parsers.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    parse_bytes(bytes, size);
    return 0;
}
