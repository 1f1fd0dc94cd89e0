/* A bf16 conversion with a common bug. To have it named:
 *   everyfloat check f32_to_bf16 --include examples/my_bf16.h --expr 'to_bf16(x)' */
#include <stdint.h>
#include <string.h>

static inline uint16_t to_bf16(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const uint32_t quiet = (bits & 0x7FFFFFFF) > 0x7F800000 ? 0x40 : 0;
    return (uint16_t)(bits >> 16 | quiet);
}
