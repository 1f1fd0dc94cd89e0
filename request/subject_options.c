#include "request/subject_options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct subject_kind kinds[] = {
    {.option = OPTION_EXPR, .make = expression_subject},
    {.option = OPTION_PYTHON, .make = python_subject, .variable = "PYTHON", .is_process = true},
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

static bool check_combination(const struct options *options, struct message *error) {
    static const enum option_id needs[][2] = {
        {OPTION_INCLUDE, OPTION_EXPR},  {OPTION_LINK, OPTION_EXPR},
        {OPTION_CFLAGS, OPTION_EXPR},   {OPTION_LANG, OPTION_EXPR},
        {OPTION_ARRAY, OPTION_EXPR},    {OPTION_ARCH, OPTION_EXPR},
        {OPTION_IMPORT, OPTION_PYTHON}, {OPTION_TININESS, OPTION_VECTORS},
    };
    if (!subject_kind(options)) {
        return fail(
            error,
            "name the code to check with one of --expr, --python, --exec, --vectors and --library");
    }
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (option(options, needs[i][0]) && !option(options, needs[i][1])) {
            return fail(error, "--%s goes with --%s", option_name(needs[i][0]),
                        option_name(needs[i][1]));
        }
    }
    if (option(options, OPTION_TYPE) && !option(options, OPTION_EXPR) &&
        !option(options, OPTION_PYTHON)) {
        return fail(error, "--type goes with --expr or --python");
    }
    return true;
}

static bool read_types(const struct options *options, const struct operation *op, struct spec *spec,
                       struct message *error) {
    for (size_t i = 0; i < options->values[OPTION_TYPE].count; i++) {
        const char *text = options->values[OPTION_TYPE].at[i];
        const char *equals = strchr(text, '=');
        if (!equals || !equals[1]) {
            return fail(error, "--type takes FORMAT=TYPE, such as f16=_Float16, not '%s'", text);
        }
        const struct format *f =
            format_parse(text_word("%.*s", (int)strcspn(text, " ="), text).text, error);
        if (!f) {
            return false;
        }
        spec->source_type = f == op->source ? equals + 1 : spec->source_type;
        spec->result_type = f == op->result ? equals + 1 : spec->result_type;
    }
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
        return fail(error, "--memory goes with an atomic add and --device cuda");
    }
    if (settings->host_env && (subject_kind(options)->is_process || spec->on_gpu)) {
        return fail(error, "--host-env cannot reach code in another process or on a GPU");
    }
    return read_types(options, op, spec, error) && read_build(options, spec, error);
}
