#include "oracle/operation/function.h"

#include "base/names.h"
#include "oracle/fast/filter.h"
#include "oracle/reference/bounded.h"

static int increment(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_add_ui(r, x, 1, mode);
}

static int decrement(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_sub_ui(r, x, 1, mode);
}

/* MPFR's min and max pass over a NaN. These two give one. */
static int minimum(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
    return mpfr_unordered_p(x, y) ? mpfr_add(r, x, y, mode) : mpfr_min(r, x, y, mode);
}

static int maximum(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
    return mpfr_unordered_p(x, y) ? mpfr_add(r, x, y, mode) : mpfr_max(r, x, y, mode);
}

static int reciprocal(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_ui_div(r, 1, x, mode);
}

/* MPFR gives +Inf for -0, where IEEE 754 and C give -Inf. */
static int reciprocal_root(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_zero_p(x) ? reciprocal(r, x, mode) : mpfr_rec_sqrt(r, x, mode);
}

static int log_gamma(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
    int sign = 0;
    return mpfr_lgamma(r, &sign, x, mode);
}

#define FILTERED(name, function)                                                                   \
    { #name, OPERATION_MATH, 1, filter_##name, .unary = (function), .filtered = true }
#define ACTIVATION(name)                                                                           \
    {                                                                                              \
#name, OPERATION_MATH, 1, filter_##name, .unary = bounded_##name, .filtered = true,        \
                                                 .activation = true                                \
    }
#define ATOMIC(name, how, doubles, function)                                                       \
    {                                                                                              \
        name, OPERATION_ATOMIC, 2, doubles, .binary = (function), .signature = &update,            \
                                            .update = (how)                                        \
    }
#define WHOLE(name, how)                                                                           \
    { name, OPERATION_MATH, 1, doubles_same, .whole = (enum whole)(how) }

const struct function function_convert = {"to_", OPERATION_CONVERT, 1, .doubles = doubles_same};

static const struct signature axpy = {
    {{"a", ROLE_CALL, "f32"}, {"x", ROLE_ELEMENT, NULL}, {"y", ROLE_IN_OUT, "f32"}},
    .result = "f32"};
static const struct signature scaled = {
    .operands = {{.name = "x"}, {"scale", ROLE_CONSTANT, "f32"}, {"zero", ROLE_CONSTANT, "i32"}}};
static const struct signature blocks = {
    .operands = {{.name = "x"}, {"scales", ROLE_SCALES, NULL}, {"scale", ROLE_CONSTANT, "f32"}}};

const struct function functions_scaled[2] = {{"to_", OPERATION_SCALED, 2, .signature = &scaled},
                                             {"to_", OPERATION_SCALED, 3, .signature = &scaled}};
const struct function functions_block[2] = {{"to_", OPERATION_BLOCK, 2, .signature = &blocks},
                                            {"to_", OPERATION_BLOCK, 3, .signature = &blocks}};

const struct function functions_sum[2] = {{"sum", OPERATION_SUM, .operands = 1},
                                          {"dot", OPERATION_SUM, .operands = 2}};

static const struct signature update = {
    .operands = {{"x", ROLE_CELL, NULL}, {"y", ROLE_ELEMENT, NULL}}};

static const struct function functions[] = {
    {"add", OPERATION_ARITHMETIC, 2, doubles_add, .binary = mpfr_add},
    {"sub", OPERATION_ARITHMETIC, 2, doubles_sub, .binary = mpfr_sub},
    {"mul", OPERATION_ARITHMETIC, 2, doubles_mul, .binary = mpfr_mul},
    {"div", OPERATION_ARITHMETIC, 2, doubles_div, .binary = mpfr_div},
    {"fma", OPERATION_ARITHMETIC, 3, doubles_fma, .ternary = mpfr_fma, .fuses = true},

    {"neg", OPERATION_ARITHMETIC, 1, doubles_neg, .unary = mpfr_neg, .sign_only = true},
    {"abs", OPERATION_ARITHMETIC, 1, doubles_abs, .unary = mpfr_abs, .sign_only = true},
    {"inc", OPERATION_ARITHMETIC, 1, doubles_inc, .unary = increment},
    {"dec", OPERATION_ARITHMETIC, 1, doubles_dec, .unary = decrement},
    {"min", OPERATION_ARITHMETIC, 2, doubles_min, .binary = mpfr_min},
    {"max", OPERATION_ARITHMETIC, 2, doubles_max, .binary = mpfr_max},
    {"minimum", OPERATION_ARITHMETIC, 2, doubles_minimum, .binary = minimum},
    {"maximum", OPERATION_ARITHMETIC, 2, doubles_maximum, .binary = maximum},
    {"nextafter", OPERATION_ARITHMETIC, 2, doubles_nextafter, .steps = true},
    {"fmod", OPERATION_ARITHMETIC, 2, doubles_fmod, .binary = mpfr_fmod},
    {"remainder", OPERATION_ARITHMETIC, 2, doubles_remainder, .binary = mpfr_remainder},
    {"eq", OPERATION_COMPARE, 2, doubles_compare, .relations = EQUAL},
    {"ne", OPERATION_COMPARE, 2, doubles_compare, .relations = LESS | GREATER | UNORDERED},
    {"lt", OPERATION_COMPARE, 2, doubles_compare, .relations = LESS},
    {"le", OPERATION_COMPARE, 2, doubles_compare, .relations = LESS | EQUAL},
    {"gt", OPERATION_COMPARE, 2, doubles_compare, .relations = GREATER},
    {"ge", OPERATION_COMPARE, 2, doubles_compare, .relations = GREATER | EQUAL},
    {"to_bool", OPERATION_COMPARE, 1, doubles_compare, .relations = LESS | GREATER | UNORDERED},
    {"axpy", OPERATION_ARITHMETIC, 3, doubles_fma, .ternary = mpfr_fma, .fuses = true,
     .signature = &axpy},
    ATOMIC("atomic_add", UPDATE_ADD, doubles_add, mpfr_add),
    ATOMIC("atomic_min", UPDATE_MIN, doubles_min, mpfr_min),
    ATOMIC("atomic_max", UPDATE_MAX, doubles_max, mpfr_max),
    ATOMIC("atomic_minimum", UPDATE_MIN, doubles_minimum, minimum),
    ATOMIC("atomic_maximum", UPDATE_MAX, doubles_maximum, maximum),
    ATOMIC("atomic_exchange", UPDATE_EXCHANGE, NULL, NULL),
    {"sqrt", OPERATION_MATH, 1, doubles_sqrt, .unary = mpfr_sqrt},
    {"recip", OPERATION_MATH, 1, doubles_recip, .unary = reciprocal},
    WHOLE("floor", WHOLE_IN_MODE + ROUND_DOWN),
    WHOLE("ceil", WHOLE_IN_MODE + ROUND_UP),
    WHOLE("trunc", WHOLE_IN_MODE + ROUND_TOWARD_ZERO),
    WHOLE("round", WHOLE_IN_MODE + ROUND_NEAREST_AWAY),
    WHOLE("rint", WHOLE_BY_CONTRACT),
    FILTERED(exp, mpfr_exp),
    FILTERED(exp2, mpfr_exp2),
    FILTERED(exp10, mpfr_exp10),
    FILTERED(expm1, mpfr_expm1),
    FILTERED(log, mpfr_log),
    FILTERED(log2, mpfr_log2),
    FILTERED(log10, mpfr_log10),
    FILTERED(log1p, mpfr_log1p),
    FILTERED(sin, mpfr_sin),
    FILTERED(cos, mpfr_cos),
    FILTERED(tan, mpfr_tan),
    FILTERED(asin, mpfr_asin),
    FILTERED(acos, mpfr_acos),
    FILTERED(atan, mpfr_atan),
    FILTERED(sinh, mpfr_sinh),
    FILTERED(cosh, mpfr_cosh),
    FILTERED(tanh, mpfr_tanh),
    FILTERED(asinh, mpfr_asinh),
    FILTERED(acosh, mpfr_acosh),
    FILTERED(atanh, mpfr_atanh),
    {"sinpi", OPERATION_MATH, 1, filter_sinpi, .unary = bounded_sinpi, .filtered = true,
     .exact_zero = true},
    {"cospi", OPERATION_MATH, 1, filter_cospi, .unary = bounded_cospi, .filtered = true,
     .exact_zero = true},
    {"lgamma", OPERATION_MATH, 1, filter_lgamma, .unary = log_gamma, .filtered = true,
     .exact_infinity = true},
    FILTERED(tgamma, mpfr_gamma),
    FILTERED(erf, mpfr_erf),
    FILTERED(erfc, mpfr_erfc),
    FILTERED(cbrt, mpfr_cbrt),
    FILTERED(rsqrt, reciprocal_root),
    ACTIVATION(sigmoid),
    ACTIVATION(silu),
    ACTIVATION(softplus),
    ACTIVATION(gelu),
    ACTIVATION(gelu_tanh),
    ACTIVATION(quick_gelu),
    ACTIVATION(mish),
    ACTIVATION(elu),
    ACTIVATION(log_sigmoid),
    {"hardswish", OPERATION_MATH, 1, filter_hardswish, .unary = bounded_hardswish, .filtered = true,
     .activation = true, .exact_zero = true},
    {"pow", OPERATION_MATH, 2, filter_pow, .binary = mpfr_pow, .filtered = true},
    {"hypot", OPERATION_MATH, 2, filter_hypot, .binary = mpfr_hypot, .filtered = true},
    {"atan2", OPERATION_MATH, 2, filter_atan2, .binary = mpfr_atan2, .filtered = true},
};

const struct function *function_bare(int operands) {
    static const struct function bare[MAX_OPERANDS] = {{"", OPERATION_BARE, .operands = 1},
                                                       {"", OPERATION_BARE, .operands = 2},
                                                       {"", OPERATION_BARE, .operands = 3}};
    return &bare[operands - 1];
}

const struct function *function_at(size_t i) {
    return i < COUNT_OF(functions) ? &functions[i] : NULL;
}

const struct function *function_find(const char *name) {
    static const char *const testfloat_names[][2] = {{"mulAdd", "fma"}, {"roundToInt", "rint"}};
    for (size_t i = 0; i < COUNT_OF(testfloat_names); i++) {
        if (name_equal(name, testfloat_names[i][0])) {
            name = testfloat_names[i][1];
        }
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (name_equal(name, functions[i].name)) {
            return &functions[i];
        }
    }
    return NULL;
}
