#include "oracle/function.h"

#include "base/names.h"

static int increment(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_add_ui(r, x, 1, mode);
}

static int decrement(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_sub_ui(r, x, 1, mode);
}

/* MPFR's min and max pass over a NaN. These two give one. */
static int minimum(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
    return (mpfr_unordered_p(x, y) ? mpfr_add : mpfr_min)(r, x, y, mode);
}

static int maximum(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
    return (mpfr_unordered_p(x, y) ? mpfr_add : mpfr_max)(r, x, y, mode);
}

const struct function function_convert = {"to_", OPERATION_CONVERT, 1, .doubles = doubles_same};

static const struct function functions[] = {
    {"add", OPERATION_ARITHMETIC, 2, doubles_add, .binary = mpfr_add},
    {"sub", OPERATION_ARITHMETIC, 2, doubles_sub, .binary = mpfr_sub},
    {"mul", OPERATION_ARITHMETIC, 2, doubles_mul, .binary = mpfr_mul},
    {"div", OPERATION_ARITHMETIC, 2, doubles_div, .binary = mpfr_div},
    {"fma", OPERATION_ARITHMETIC, 3, doubles_fma, .ternary = mpfr_fma},
    {"sqrt", OPERATION_ARITHMETIC, 1, doubles_sqrt, .unary = mpfr_sqrt},
    {"neg", OPERATION_ARITHMETIC, 1, doubles_neg, .unary = mpfr_neg, .sign_only = true},
    {"abs", OPERATION_ARITHMETIC, 1, doubles_abs, .unary = mpfr_abs, .sign_only = true},
    {"inc", OPERATION_ARITHMETIC, 1, doubles_inc, .unary = increment},
    {"dec", OPERATION_ARITHMETIC, 1, doubles_dec, .unary = decrement},
    {"min", OPERATION_ARITHMETIC, 2, doubles_min, .binary = mpfr_min},
    {"max", OPERATION_ARITHMETIC, 2, doubles_max, .binary = mpfr_max},
    {"minimum", OPERATION_ARITHMETIC, 2, doubles_minimum, .binary = minimum},
    {"maximum", OPERATION_ARITHMETIC, 2, doubles_maximum, .binary = maximum},
    {"nextafter", OPERATION_ARITHMETIC, 2, doubles_nextafter, .steps = true},
    {"eq", OPERATION_COMPARE, 2, doubles_compare, .relations = EQUAL},
    {"ne", OPERATION_COMPARE, 2, doubles_compare, .relations = LESS | GREATER | UNORDERED},
    {"lt", OPERATION_COMPARE, 2, doubles_compare, .relations = LESS},
    {"le", OPERATION_COMPARE, 2, doubles_compare, .relations = LESS | EQUAL},
    {"gt", OPERATION_COMPARE, 2, doubles_compare, .relations = GREATER},
    {"ge", OPERATION_COMPARE, 2, doubles_compare, .relations = GREATER | EQUAL},
    {"to_bool", OPERATION_COMPARE, 1, doubles_compare, .relations = LESS | GREATER | UNORDERED},
    {"axpy", OPERATION_AXPY, 3, doubles_fma, .ternary = mpfr_fma},
    {"atomic_add", OPERATION_ATOMIC_ADD, 2, doubles_add, .binary = mpfr_add},
};

const struct function *function_at(size_t i) {
    return i < COUNT_OF(functions) ? &functions[i] : NULL;
}

const struct function *function_find(const char *name) {
    name = name_equal(name, "mulAdd") ? "fma" : name;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (name_equal(name, functions[i].name)) {
            return &functions[i];
        }
    }
    return NULL;
}
