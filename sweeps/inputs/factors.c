#include "sweeps/inputs/factors.h"

/* ci/find_factors prints these tables. For each threshold and side, the nearest product has one of
 * the factors. The first reciprocals are nearly midpoints, and the later ones nearly floats. */
static const uint64_t f32_factors[] = {0x000001, 0x00001F, 0x000061, 0x0001DF, 0x105CEF, 0x2AAAAB,
                                       0x3FF401, 0x44BB45, 0x44D94D, 0x6A21F9, 0x706C27, 0x77B225,
                                       0x7FF001, 0x7FFFFF, 0x800001, 0x98573F, 0x9B3DE9, 0xA1CF31,
                                       0xA1E58F, 0xA4012B, 0xC8827F, 0xD8AE17, 0xFFFFFF};
static const uint64_t f32_reciprocals[] = {
    0xC100C1, 0x92ABAB, 0x94F105, 0x8AE8F1, 0x85018F, 0x86908F, 0x869913, 0x87CC45,
    0x8EFA43, 0x909909, 0x986799, 0x9BEAAF, 0x897ECD, 0x8EFE15, 0xE528AB, 0xEE5223,
    0x960599, 0xDA6BE7, 0xA1E58F, 0xCA6691, 0xAB5ED9, 0xBF3621, 0x8F2563, 0xE4E9BF};
static const uint64_t f64_factors[] = {
    0x00000000000001, 0x00000000000003, 0x00000000008D79, 0x022E8B6CB4A341, 0x041759398996EF,
    0x041DBC3FE51829, 0x0679CD81B025BD, 0x084F88B2F392A3, 0x08F3C9428850B7, 0x0B93C61219BA6D,
    0x0BB87A5D1033B1, 0x0FFFFFFFFFFFFF, 0x10000000000001, 0x1002A315323609, 0x101192F1E89A09,
    0x1013B18ADB4CC9, 0x101B8DEF9E5187, 0x10FE52B034A2BD, 0x136191DF279B87, 0x15E145EB7F5C09,
    0x1829230081F64B, 0x18EF3AED282FDD, 0x1FFFFFFFFFFFFF};
static const uint64_t f64_reciprocals[] = {
    0x1FFFFFF8000001, 0x1334ADFE7A8DDB, 0x1455036BCB0D11, 0x1949E500B130AF, 0x1F3829C8F1083D,
    0x12DAF0F9648727, 0x1FFFFFFFFFFFFF, 0x113DEFF6B41E35, 0x161C2909F39D4B, 0x1EF43974550F69,
    0x1FFFFFFFFFFFFD, 0x1FFFFFFFFFFFFB, 0x1013B18ADB4CC9, 0x109C2CD9A9752B, 0x115DCC5D19718B,
    0x11EDB348DBFE63, 0x1206510E5283F1, 0x12EB6B451B14B9, 0x101B8DEF9E5187, 0x1098546E106311,
    0x10E9D3B7E10A6F, 0x114390E9E806A9, 0x115B635AD48A41, 0x1173E9E1CF7E77};

enum { F32_PRECISION = 24, F64_PRECISION = 53, MOST_BITS_SEARCHED = 11 };

/* An odd number is its own inverse modulo 8, and each Newton step doubles the correct bits. */
uint64_t factors_inverse(uint64_t odd) {
    uint64_t inverse = odd;
    for (int right = 3; right < 64; right *= 2) {
        inverse *= 2 - odd * inverse;
    }
    return inverse;
}

/* Adding 2^(k - 1) to an odd root flips bit k of its square, and no lower bit. */
uint64_t factors_root(uint64_t square) {
    uint64_t root = 1;
    for (int k = 3; k < 63; k++) {
        if ((root * root ^ square) & bits_one(k)) {
            root += bits_one(k - 1);
        }
    }
    return root;
}

/* How far from the threshold the best product with this x is. The unit is the same for every x. */
static uint64_t distance(uint64_t threshold, enum side side, uint64_t x, int x_precision,
                         int y_precision) {
    const uint64_t divisor = x << (x_precision - bits_length(x));
    const uint128 product = (uint128)threshold
                            << (x_precision + y_precision - bits_length(threshold));
    /* Halve the product if y would otherwise have one bit too many. */
    const int halved = wide_length(product / divisor) > y_precision ? 1 : 0;
    const uint64_t remainder = (uint64_t)((product >> halved) % divisor);
    if (side == SIDE_ABOVE) {
        return (divisor - remainder) << halved;
    }
    return (side == SIDE_BELOW && remainder == 0 ? divisor : remainder) << halved;
}

uint64_t factors_nearest(uint64_t threshold, enum side side, int x_precision, int y_precision) {
    const uint64_t *table = NULL; /* Without one, every odd number is tried. */
    uint64_t count = bits_one(MIN_OF(x_precision, MOST_BITS_SEARCHED)) / 2;
    if (x_precision == F32_PRECISION) {
        table = f32_factors;
        count = COUNT_OF(f32_factors);
    } else if (x_precision == F64_PRECISION) {
        table = f64_factors;
        count = COUNT_OF(f64_factors);
    }
    uint64_t best = 1;
    uint64_t least = UINT64_MAX;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t x = table ? table[i] : 2 * i + 1;
        const uint64_t miss = distance(threshold, side, x, x_precision, y_precision);
        if (miss < least) {
            best = x;
            least = miss;
        }
    }
    return best;
}

uint64_t factors_hard_reciprocal(int precision, uint64_t k) {
    if (precision == F32_PRECISION) {
        return f32_reciprocals[k % COUNT_OF(f32_reciprocals)];
    }
    return precision == F64_PRECISION ? f64_reciprocals[k % COUNT_OF(f64_reciprocals)] : 0;
}
