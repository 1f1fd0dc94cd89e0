#include "request/subject_options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { KIND_EXPR, KIND_PYTHON, KIND_CALLABLE };

static const struct subject_kind kinds[] = {
    [KIND_EXPR] = {.option = OPTION_EXPR, .make = expression_subject},
    [KIND_PYTHON] = {.option = OPTION_PYTHON,
                     .make = python_subject,
                     .variable = "PYTHON",
                     .is_process = true},
    [KIND_CALLABLE] = {.option = OPTION_CALLABLE, .make = callable_subject, .is_process = true},
    {.option = OPTION_EXEC, .make = exec_subject, .is_process = true},
    {.option = OPTION_VECTORS, .make = file_subject},
    {.option = OPTION_LIBRARY},
};

const struct subject_kind *subject_kind(const struct options *options) {
    const struct subject_kind *named = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        named = option(options, kinds[i].option) ? &kinds[i] : named;
        count += options->values[kinds[i].option].count;
    }
    return count == 1 ? named : NULL;
}

static const enum option_id reference_options[] = {OPTION_AGAINST, OPTION_AGAINST_ARRAY,
                                                   OPTION_AGAINST_PYTHON, OPTION_AGAINST_CALLABLE};

static size_t reference_count(const struct options *options) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(reference_options); i++) {
        count += options->values[reference_options[i]].count;
    }
    return count;
}

bool subject_has_reference(const struct options *options) {
    return reference_count(options) > 0;
}

const struct subject_kind *reference_kind(const struct options *options) {
    if (option(options, OPTION_AGAINST_CALLABLE)) {
        return &kinds[KIND_CALLABLE];
    }
    const bool is_python = option(options, OPTION_AGAINST_PYTHON) ||
                           (option(options, OPTION_AGAINST) && option(options, OPTION_PYTHON));
    return &kinds[is_python ? KIND_PYTHON : KIND_EXPR];
}

/* Whether the subject or the reference is of the kind that this option names. */
static bool either_is(const struct options *options, enum option_id id) {
    return option(options, id) ||
           (subject_has_reference(options) && reference_kind(options)->option == id);
}

static bool either_is_python(const struct options *options) {
    return either_is(options, OPTION_PYTHON) || either_is(options, OPTION_CALLABLE);
}

/* Options, each with the kind of code that it is for. */
static const enum option_id needs[][2] = {
    {OPTION_INCLUDE, OPTION_EXPR}, {OPTION_LINK, OPTION_EXPR}, {OPTION_CFLAGS, OPTION_EXPR},
    {OPTION_LANG, OPTION_EXPR},    {OPTION_ARCH, OPTION_EXPR}, {OPTION_IMPORT, OPTION_PYTHON},
};

bool subject_can_use(const struct options *options, enum option_id id) {
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (needs[i][0] == id) {
            return either_is(options, needs[i][1]);
        }
    }
    return id != OPTION_TYPE || either_is(options, OPTION_EXPR) || either_is_python(options);
}

static bool check_combination(const struct options *options, struct message *error) {
    if (!subject_kind(options)) {
        return fail(
            error,
            "name the code to check with one of --expr, --python, --exec, --vectors and --library");
    }
    if (reference_count(options) > 1) {
        return fail(error, "give just one of --against, --against-array and --against-python");
    }
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (option(options, needs[i][0]) && !either_is(options, needs[i][1])) {
            return fail(error, "--%s goes with --%s", option_name(needs[i][0]),
                        option_name(needs[i][1]));
        }
    }
    if (option(options, OPTION_ARRAY) && !option(options, OPTION_EXPR)) {
        return fail(error, "--array goes with --expr");
    }
    if (option(options, OPTION_TYPE) && !subject_can_use(options, OPTION_TYPE)) {
        return fail(error, "--type goes with --expr or --python");
    }
    if (option(options, OPTION_SETUP) && !option(options, OPTION_EXPR) &&
        !option(options, OPTION_PYTHON)) {
        return fail(error, "--setup goes with --expr or --python");
    }
    return true;
}

/* If there is code in both languages, a type with a dot in it, such as np.float16, is Python's. */
static bool read_types(const struct options *options, const struct operation *op, bool is_python,
                       struct spec *spec, struct message *error) {
    const bool has_both = either_is(options, OPTION_EXPR) && either_is_python(options);
    spec->source_type = spec->result_type = spec->scales_type = NULL;
    for (size_t i = 0; i < options->values[OPTION_TYPE].count; i++) {
        const char *text = options->values[OPTION_TYPE].at[i];
        const char *equals = strchr(text, '=');
        if (!equals || !equals[1]) {
            return fail(error, "--type takes FORMAT=TYPE, such as f16=_Float16, not '%s'", text);
        }
        const struct word name = text_word("%.*s", (int)strcspn(text, " ="), text);
        struct operation pair;
        if (operation_find(text_word("%s_atomic_add", name.text).text, &pair) && pair.is_pair) {
            if (op->is_pair && op->source == pair.source) {
                spec->source_type = spec->result_type = equals + 1;
            }
            continue;
        }
        const struct format *f = format_parse(name.text, error);
        if (!f) {
            return false;
        }
        if (op->is_pair) {
            continue;
        }
        if (!has_both || is_python == (strchr(equals, '.') != NULL)) {
            spec->source_type = f == op->source ? equals + 1 : spec->source_type;
            spec->scales_type =
                op->block && f == op->fixed[OPERAND_SCALES] ? equals + 1 : spec->scales_type;
            spec->result_type = f == op->result ? equals + 1 : spec->result_type;
        }
    }
    return true;
}

static bool read_layout(const struct options *options, const struct operation *op,
                        struct spec *spec, struct message *error) {
    static const enum option_id of_arrays[] = {OPTION_LANES, OPTION_PACKING, OPTION_SHAPES};
    enum { USUAL_BLOCK = 32 };
    const bool sees_arrays = spec->array || subject_kind(options)->is_process;
    for (size_t i = 0; i < COUNT_OF(of_arrays); i++) {
        const enum option_id id = of_arrays[i];
        const bool may_be_library = id == OPTION_SHAPES && option(options, OPTION_LIBRARY);
        if (option(options, id) && !sees_arrays && !may_be_library) {
            return fail(error, "--%s goes with code that takes arrays: --array, --python or --exec",
                        option_name(id));
        }
        if (option(options, id) && id != OPTION_SHAPES && operation_has(op, ROLE_CALL)) {
            return fail(error, "--%s does not go with %s", option_name(id),
                        operation_name(op).text);
        }
    }
    const bool has_nibbles = op->source->width == 4 || op->result->width == 4;
    int packing = option_choice(options, OPTION_PACKING, packing_names, error);
    if (op->block && has_nibbles && !option(options, OPTION_PACKING)) {
        packing = PACKING_LOW_FIRST;
    }
    uint64_t lanes = op->block_size;
    if (packing == PACKING_HALVES && !op->block) {
        lanes = USUAL_BLOCK;
    }
    if (packing < 0 || !option_whole(options, OPTION_LANES, 1, MOST_LANES, &lanes, error)) {
        return false;
    }
    if (op->block && lanes % op->block_size) {
        return fail(error, "--lanes must be a whole number of blocks");
    }
    if (packing && !has_nibbles) {
        return fail(error, "--packing goes with a format of 4 bits, such as e2m1 or i4");
    }
    if (packing && lanes % 2) {
        return fail(error, "with --packing, --lanes must be even");
    }
    spec->packing = (enum packing)packing;
    spec->lanes = packing && !lanes ? 2 : lanes;
    return true;
}

/* 75, 750, 7.5 and sm_75 are all __CUDA_ARCH__ 750. */
static bool read_arch(const char *text, int *arch, struct message *error) {
    char *end = NULL;
    const double n = strtod(text + (strncasecmp(text, "sm_", 3) ? 0 : 3), &end);
    double scaled = n;
    if (strchr(text, '.')) {
        scaled = 100 * n;
    } else if (n < 200) {
        scaled = 10 * n;
    }
    *arch = scaled >= 200 && scaled < 2000 ? (int)(scaled + 0.5) : 0;
    if (*end || *arch == 0 || *arch % 10 != 0) {
        return fail(error, "--arch takes a CUDA architecture such as 75, 750 or sm_75, not '%s'",
                    text);
    }
    return true;
}

static bool read_build(const struct options *options, struct spec *spec, struct message *error) {
    for (size_t i = 0; i < options->values[OPTION_INCLUDE].count; i++) {
        const char *typed = options->values[OPTION_INCLUDE].at[i];
        const bool is_quoted = typed[0] == '<' || typed[0] == '"';
        const char *header = is_quoted ? typed + 1 : typed;
        const size_t length = strcspn(header, ">\"\r\n");
        if (!length || (header[length] && (!is_quoted || header[length + 1]))) {
            return fail(error, "--include takes one header's name, not '%s'", typed);
        }
        strings_add(&spec->includes, "%.*s", (int)length, header);
    }
    for (size_t i = 0; i < options->values[OPTION_CFLAGS].count; i++) {
        if (!strings_split(&spec->cflags, options->values[OPTION_CFLAGS].at[i], error)) {
            return false;
        }
    }
    const char *arch = option(options, OPTION_ARCH);
    if (arch && spec->language != LANGUAGE_CUDA) {
        return fail(error, "--arch goes with --lang cuda");
    }
    return !arch || read_arch(arch, &spec->arch, error);
}

bool subject_options_read(const struct options *options, const struct settings *settings,
                          const struct operation *op, struct spec *spec, struct message *error) {
    static const char *const languages[] = {"c", "c++", "cuda", NULL};
    const int language = option_choice(options, OPTION_LANG, languages, error);
    if (language < 0 || !check_combination(options, error)) {
        return false;
    }
    *spec = (struct spec){
        .text = option(options, subject_kind(options)->option),
        .option = option(options, OPTION_PYTHON) ? "--python" : "--expr",
        .setup = option(options, OPTION_SETUP),
        .links = options->values[OPTION_LINK],
        .imports = options->values[OPTION_IMPORT],
        .language = (enum language)language,
        .array = option(options, OPTION_ARRAY) || operation_takes_arrays(op),
        .on_gpu = settings->device == DEVICE_CUDA,
    };
    if (spec->on_gpu && spec->language != LANGUAGE_CUDA && !option(options, OPTION_LIBRARY)) {
        return fail(error, "--device cuda goes with --lang cuda and --expr");
    }
    if (settings->memory && !(spec->on_gpu && operation_has(op, ROLE_CELL))) {
        return fail(error, "--memory goes with an atomic and --device cuda");
    }
    if (settings->host_env && (subject_kind(options)->is_process || spec->on_gpu)) {
        return fail(error, "--host-env cannot reach code in another process or on a GPU");
    }
    const bool asks_for_device = operation_has(op, ROLE_CELL) ||
                                 (option(options, OPTION_ARCH) && settings->device != DEVICE_CPU);
    spec->emulated = spec->language == LANGUAGE_CUDA && !spec->on_gpu && asks_for_device;
    return read_types(options, op, subject_kind(options)->is_process, spec, error) &&
           read_layout(options, op, spec, error) && read_build(options, spec, error);
}

bool reference_options_read(const struct options *options, const struct spec *subject,
                            const struct operation *op, struct spec *spec, struct message *error) {
    if (option(options, OPTION_VECTORS) || operation_has(op, ROLE_CELL) || op->block ||
        op->kind == OPERATION_SUM || option(options, OPTION_LIBRARY)) {
        return fail(error, "--against does not go with --vectors, --library, a block format, a sum "
                           "or an atomic");
    }
    const bool is_python = reference_kind(options)->is_process;
    *spec = *subject;
    for (size_t i = 0; i < COUNT_OF(reference_options); i++) {
        if (option(options, reference_options[i])) {
            spec->text = option(options, reference_options[i]);
        }
    }
    spec->option = "--against";
    spec->is_reference = true;
    spec->on_gpu = spec->emulated = false;
    spec->array = option(options, OPTION_AGAINST_ARRAY) != NULL;
    const bool same_language = reference_kind(options) == subject_kind(options);
    if (!same_language) {
        spec->setup = NULL;
    }
    if (!same_language || !(spec->array || is_python)) {
        spec->lanes = 0;
        spec->packing = PACKING_NONE;
    }
    if (operation_takes_arrays(op) && !spec->array && !is_python) {
        return fail(error, "%s takes arrays, so its reference is given with --against-array",
                    operation_name(op).text);
    }
    return read_types(options, op, is_python, spec, error);
}
