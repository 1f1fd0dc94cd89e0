/* An int8 quantiser that saves a division, and so misses some ties. */
#include <math.h>
#include <stdint.h>

static inline int8_t quantise(float x, float scale, int32_t zero) {
    const float code = nearbyintf(x * (1 / scale)) + (float)zero;
    return (int8_t)fminf(fmaxf(code, -128), 127);
}
