/* everyfloat check: checks the user's code. */
#include "cli/run.h"

static enum exit_code check(const struct options *options, struct message *error) {
    if (options->arguments.count != 1) {
        text_set(
            error,
            "check takes one operation, as in: everyfloat check f32_to_f16 --expr '(_Float16)x'");
        return EXIT_UNANSWERED;
    }
    struct tasks tasks = {0};
    enum exit_code code = EXIT_UNANSWERED;
    if (tasks_add_check(&tasks, options, (struct origin){0}, error)) {
        code = run_tasks(options, &tasks, tasks.count > 1 ? tasks_id_width(&tasks) : 0, error);
    }
    tasks_free(&tasks);
    return code;
}

const struct command check_command = {
    .name = "check",
    .arguments = "OPERATION SUBJECT",
    .summary = "check your own code, and name the bug",
    .help =
        "Examples:\n"
        "  everyfloat check f32_to_bf16 --include k.h --expr 'to_bf16(x)'          a C function\n"
        "  everyfloat check f32_to_f16 --link k.c --include k.h --array --expr 'cvt(out, x, n)'\n"
        "  everyfloat check f32_to_f16 --python 'x.astype(np.float16)'             NumPy code\n"
        "  everyfloat check f32_exp --expr 'expf(x)' --max-ulp 1 --range -10:10    an "
        "approximation\n"
        "  everyfloat check f32:f32 --include k.h --expr 'new(x)' --against 'old(x)'\n"
        "  everyfloat check f16_add --type f16=_Float16 --expr 'x + y' --quick     the "
        "boundaries\n\n"
        "Checks your code on every input and, if it is wrong, looks for the cause.\n"
        "A float narrower than f32 arrives as its bits, unless --type gives it a type.\n\n"
        "Operations, and what the code is given:\n"
        "  A_to_B          x; a conversion between two formats\n"
        "  T_NAME          x, y and z; NAME is add sub mul div fma sqrt neg abs inc dec min max\n"
        "                  minimum maximum nextafter fmod remainder eq ne lt le gt ge to_bool,\n"
        "                  or a math function: exp exp2 exp10 expm1 log log2 log10 log1p sin cos\n"
        "                  tan asin acos atan sinh cosh tanh asinh acosh atanh sinpi cospi lgamma\n"
        "                  tgamma erf erfc cbrt rsqrt recip floor ceil trunc round rint pow hypot\n"
        "                  atan2 sigmoid log_sigmoid silu softplus gelu gelu_tanh quick_gelu mish\n"
        "                  elu hardswish\n"
        "  A:B, A,A:B      x and y; any function, with --against\n"
        "  T_axpy          n, a, and the arrays x and y\n"
        "  T_sum, T_dot    n, and the arrays x and y\n"
        "  A_to_B_scaled   x, scale and zero\n"
        "  A_to_BLOCK      n, and the arrays x, out and scales; so too BLOCK_to_A. BLOCK is mxfp8\n"
        "                  mxfp8e5m2 mxfp6 mxfp6e3m2 mxfp4 mxint8 nvfp4 fp8block q8_0 or q4_0\n"
        "  T_atomic_add    the pointer p, and x; so too _min _max _minimum _maximum _exchange,\n"
        "                  f16x2_atomic_add and bf16x2_atomic_add\n\n"
        "Formats: f64 f32 tf32 f16 bf16 e5m2 e4m3 e5m2fnuz e4m3fnuz e3m2 e2m3 e2m1 e8m0 ue4m3\n"
        "ue5m3, i4 to i64, u4 to u64, and any [u]eXmY[bBIAS][KIND], such as e3m4.\n",
    .groups = GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE | GROUP_INPUTS | GROUP_RUN |
              GROUP_SPLIT | GROUP_RECORD | GROUP_REPORT | GROUP_SCALES | GROUP_NOTE,
    .run = check,
};
