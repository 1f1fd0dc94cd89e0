#include "subjects/compiled/compile_error.h"

#include <stdlib.h>

/* "`float a`, `uint16_t *x`": the operands, as the expression sees them. */
static struct message declarations(const struct spec *spec, const struct operation *op) {
    struct message text = {{0}};
    for (int i = 0; i < op->operands; i++) {
        const bool is_array =
            spec->array && operand_role(op, i) != ROLE_CALL && operand_role(op, i) != ROLE_CONSTANT;
        text_add(&text, "%s`%s %s%s`", i ? ", " : "",
                 op->fixed[i] ? compile_fixed_type(spec, op, i) : compile_operand_type(spec, op),
                 is_array ? "*" : "", operand_name(op, i));
    }
    return text;
}

/* Adds what the expression is given, and what it has to do. */
static void describe_expression(const struct spec *spec, const struct operation *op,
                                struct message *hint) {
    const bool atomic = operation_has(op, ROLE_CELL);
    struct message given = declarations(spec, op);
    if (atomic) {
        text_set(&given, "the pointer `p` and `%s x`", compile_operand_type(spec, op));
    }
    if (operation_has(op, ROLE_IN_OUT)) {
        text_add(hint, "from %s, update the last in place, for `size_t n` elements", given.text);
    } else if (op->kind == OPERATION_SUM) {
        text_add(
            hint,
            "from %s and `size_t n`, give the total as an %s, or name its format with --result",
            given.text, op->result->name);
    } else if (op->block && op->narrows) {
        text_add(hint, "given %s, fill `%s *out` and the scales for `size_t n` elements",
                 given.text, compile_result_type(spec, op));
    } else if (spec->array) {
        text_add(hint, "fill `%s *out` from %s for `size_t n` elements",
                 compile_result_type(spec, op), given.text);
    } else if (!atomic && !format_is_float(op->result)) {
        text_add(hint, "from %s, give an integer", given.text);
    } else {
        text_add(hint,
                 "from %s, give the %s as an object of %zu bytes or an integer that holds its bits",
                 given.text, op->result->name, op->result->size);
    }
}

static void give_hint(const struct spec *spec, const struct operation *op, const char *log,
                      struct message *error) {
    static const struct {
        const char *symptom;
        const char *hint;
    } hints[] = {
        {"--type has the wrong size", "a --type must have the size of its format"},
        {"No such file", "name a header's folder with --cflags -IFOLDER; C++ needs --lang c++"},
        {"file not found", "name a header's folder with --cflags -IFOLDER; C++ needs --lang c++"},
        {"implicit declaration", "name the header that declares it with --include"},
        {"a _Float16 is no bf16",
         "that type holds an f16; --type bf16=TYPE names the type that holds a bf16"},
        {"undefined reference to `__atomic_", "this needs --link -latomic"},
        {"undefined reference", "name the source, object or library that defines it with --link"},
        {"recompile with -fPIC", "an object or archive for --link must be built with -fPIC"},
        {"__device__ function",
         "device code runs on a GPU with --device cuda, or emulated with --arch 90"},
    };
    if (strstr(log, "--setup:")) {
        text_set(error, "--setup does not compile\nhint: it takes a statement, such as "
                        "init_tables(); --include declares that");
        return;
    }
    if (strstr(log, "--type:1:") || strstr(log, "--type:2:")) {
        text_set(
            error,
            "--type does not name a type\nhint: name the header that declares it with --include");
        return;
    }
    text_set(error,
             "the %s does not compile\nhint: ", spec->is_reference ? "reference" : "expression");
    /* The host's side of the same code is built by nvcc, which knows all of CUDA. */
    if (spec->emulated && !operation_has(op, ROLE_CELL)) {
        text_add(error, "only a part of CUDA is emulated, and no inline PTX; --device cuda runs it "
                        "on a GPU, and --device cpu checks the host's side");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (strstr(log, hints[i].symptom)) {
            text_add(error, "%s", hints[i].hint);
            return;
        }
    }
    if (!strstr(log, spec->option) && !strstr(log, "everyfloat: ")) {
        text_add(
            error, "%s",
            spec->emulated
                ? "this is the host's compiler, with a part of CUDA "
                  "emulated and no inline PTX; --arch picks one branch, and --device cuda uses nvcc"
                : "the fault is in a header or the flags; it is built "
                  "as a shared object, and C++ needs --lang c++");
        return;
    }
    describe_expression(spec, op, error);
    text_add(error, "%s",
             spec->is_reference && !spec->array ? ", or the exact value as a double" : "");
    text_add(error, ". --type %s=TYPE changes a type%s", op->source->name,
             spec->language == LANGUAGE_C ? ", and C++ needs --lang c++" : "");
}

/* Prints the messages that are not about a file in `folder`, and returns whether one was an error.
 * A line that starts with a space belongs to the message before it. */
static bool print_messages(const struct strings *lines, const char *folder) {
    enum { MOST_LINES = 400, LONGEST_LINE = 1000 };
    bool is_users = false;
    bool any_error = false;
    for (size_t i = 0, printed = 0; i < lines->count && printed < MOST_LINES; i++) {
        char *line = lines->at[i];
        const bool names_ours = strstr(line, folder) || strstr(line, " from --") ||
                                (strstr(line, ": In ") && strstr(line, "everyfloat_"));
        if (line[0] != ' ') {
            is_users = !names_ours;
        }
        if (is_users && !names_ours) {
            any_error = any_error || strstr(line, "error");
            fprintf(stderr, "%s\n", text_cut(line, MIN_OF(strlen(line), LONGEST_LINE)));
            printed++;
        }
    }
    return any_error;
}

/* The first error, without the place in our adapter where it was found. */
static void print_first_error(const struct strings *lines, const char *option) {
    for (size_t i = 0; i < lines->count; i++) {
        const char *ours = strstr(lines->at[i], "everyfloat: ");
        const char *message = strstr(lines->at[i], "error");
        if (message && ours) {
            ours += strlen("everyfloat: ");
            fprintf(stderr, "%s: error: %.*s\n", option, (int)strcspn(ours, "\""), ours);
            return;
        }
        if (message) {
            fprintf(stderr, "%s: %s\n", option, message);
            return;
        }
    }
}

void compile_error(const struct build *build, const char *log, struct message *error) {
    struct strings lines = {0};
    strings_cut(&lines, log, "\n");
    if (!print_messages(&lines, build->folder)) {
        print_first_error(&lines, build->spec->option);
    }
    strings_free(&lines);
    give_hint(build->spec, build->op, log, error);
}
