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
        "Checks your code on every input and, if it is wrong, looks for the cause.\n"
        "An OPERATION is FORMAT_to_FORMAT, or a format and one of add sub mul div fma sqrt neg\n"
        "abs inc dec min max minimum maximum nextafter fmod remainder eq ne lt le gt ge to_bool\n"
        "axpy. Or a math function: exp exp2 exp10 expm1 log log2 log10 log1p sin cos\n"
        "tan asin acos atan sinh cosh tanh asinh acosh atanh sinpi cospi lgamma tgamma erf erfc\n"
        "cbrt rsqrt recip floor ceil trunc round rint pow hypot atan2 sigmoid log_sigmoid silu\n"
        "softplus gelu gelu_tanh quick_gelu mish elu hardswish. With --against, it may be a bare\n"
        "signature, such as f32:f32 or bf16,bf16:f32.\n"
        "The formats are f64 f32 tf32 f16 bf16 e5m2 e4m3 e5m2fnuz e4m3fnuz e3m2 e2m3 e2m1 e8m0\n"
        "ue4m3 ue5m3, i4 to i64, u4 to u64, and any [u]eXmY[bBIAS][KIND], such as e3m4.\n"
        "An atomic is T_atomic_add, _min, _max, _minimum, _maximum or _exchange, or\n"
        "f16x2_atomic_add or bf16x2_atomic_add. Its expression updates *p with x.\n"
        "A sum is T_sum, and a dot product T_dot.\n"
        "Quantisers are A_to_B_scaled, A_to_BLOCK and BLOCK_to_A. The block formats are mxfp8\n"
        "mxfp8e5m2 mxfp6 mxfp6e3m2 mxfp4 mxint8 nvfp4 fp8block q8_0 q4_0.\n"
        "The operands are x, y and z; axpy gets n, a, x and y; a scaled conversion x, scale and\n"
        "zero; and a block format the arrays x, out and scales, and n.\n"
        "A float narrower than f32 arrives as its bits, unless --type gives it a type.\n\n"
        "Examples:\n"
        "  everyfloat check f32_to_bf16 --include my_bf16.h --expr 'to_bf16(x)'\n"
        "  everyfloat check f32_to_f16 --include k.h --link k.c --array --expr 'cvt(out, x, n)'\n"
        "  everyfloat check f32_to_f16 --python 'x.astype(np.float16)'\n"
        "  everyfloat check f16_add --type f16=_Float16 --expr 'x + y'\n"
        "  everyfloat check f32_exp --expr 'expf(x)' --max-ulp 1 --range -10:10\n"
        "  everyfloat check f32:f32 --include k.h --expr 'new_relu6(x)' --against 'relu6(x)'\n"
        "  everyfloat check u8_atomic_add --lang cuda --include a.cuh --expr 'atomicAdd(p, x)'\n",
    .groups = GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE | GROUP_INPUTS | GROUP_RUN |
              GROUP_SPLIT | GROUP_RECORD | GROUP_REPORT | GROUP_SCALES | GROUP_NOTE,
    .run = check,
};
