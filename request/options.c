#include "request/options.h"

#include "base/host.h"
#include "base/json.h"
#include "base/names.h"
#include "results/check.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const packing_names[] = {"none", "low-first", "high-first", "halves", NULL};

static const struct option_row rows[OPTION_COUNT] = {
    /* clang-format off */
    [OPTION_EXPR] = {"expr", "TEXT", GROUP_SUBJECT, "a C, C++ or CUDA expression in the operands x, y and z", false, NULL},
    [OPTION_INCLUDE] = {"include", "HEADER", GROUP_SUBJECT, "a header that the expression needs", true, NULL},
    [OPTION_LINK] = {"link", "FILE", GROUP_SUBJECT, "a source, object or library to build it with, or -lNAME", true, NULL},
    [OPTION_CFLAGS] = {"cflags", "TEXT", GROUP_SUBJECT, "compiler flags, after the default -O2, as in '-Isrc -march=native'", true, NULL},
    [OPTION_LANG] = {"lang", "LANGUAGE", GROUP_SUBJECT, "c (default), c++ or cuda; CC, CXX and CUDACXX are honoured", false, NULL},
    [OPTION_TYPE] = {"type", "FORMAT=TYPE", GROUP_SUBJECT, "give a format a type in place of its bits, as in f16=_Float16", true, NULL},
    [OPTION_ARRAY] = {"array", NULL, GROUP_SUBJECT, "the expression fills out from the arrays x, y and z, for n elements", false, NULL},
    [OPTION_ARCH] = {"arch", "N", GROUP_SUBJECT, "one CUDA architecture, as 75, 750 or sm_75 (default: each that differs)", false, NULL},
    [OPTION_PYTHON] = {"python", "EXPR", GROUP_SUBJECT, "a NumPy expression in the arrays x, y and z; PYTHON is honoured", false, NULL},
    [OPTION_IMPORT] = {"import", "MODULE", GROUP_SUBJECT, "a module that it needs; np is always there", true, NULL},
    [OPTION_EXEC] = {"exec", "COMMAND", GROUP_SUBJECT, "a program that speaks the pipe protocol", false, NULL},
    [OPTION_VECTORS] = {"vectors", "FILE", GROUP_SUBJECT, "results that are already in TestFloat's layout; - is standard input", false, NULL},
    [OPTION_LIBRARY] = {"library", "VARIANT", GROUP_SUBJECT, "everyfloat's own function, such as scalar or avx2", false, NULL},
    [OPTION_CALLABLE] = {"callable", "NAME", GROUP_SUBJECT, "a function in the calling process; set by the Python package", false, NULL},
    [OPTION_SETUP] = {"setup", "STATEMENT", GROUP_SUBJECT, "run this once, before the first call", false, NULL},
    [OPTION_LANES] = {"lanes", "N", GROUP_SUBJECT, "the code takes only arrays whose length is a multiple of N", false, NULL},
    [OPTION_PACKING] = {"packing", "ORDER", GROUP_SUBJECT, "two 4-bit elements in a byte: low-first, high-first, halves or none", false, packing_names},
    [OPTION_AGAINST] = {"against", "TEXT", GROUP_SUBJECT, "a reference in place of MPFR: scalar C, or NumPy beside --python", false, NULL},
    [OPTION_AGAINST_ARRAY] = {"against-array", "TEXT", GROUP_SUBJECT, "a reference that fills out, as with --array", false, NULL},
    [OPTION_AGAINST_PYTHON] = {"against-python", "EXPR", GROUP_SUBJECT, "a reference in NumPy, beside any subject", false, NULL},
    [OPTION_AGAINST_CALLABLE] = {"against-callable", "NAME", GROUP_SUBJECT, "a reference in the calling process; set by the Python package", false, NULL},
    [OPTION_NAME] = {"name", "LABEL", GROUP_SUBJECT, "what to call the subject in the results", false, NULL},
    [OPTION_SCALE] = {"scale", "VALUE", GROUP_SCALES, "a scale to run under, or nvfp4's global one (default: a few hard ones)", true, NULL},
    [OPTION_ZERO] = {"zero", "N", GROUP_SCALES, "a zero point to run under, with each scale", true, NULL},
    [OPTION_DEVICE] = {"device", "DEVICE", GROUP_PLACE, "cpu or cuda", false, NULL},
    [OPTION_HOST_ENV] = {"host-env", "ENV", GROUP_PLACE, "the CPU's mode during the check: ftz, up, down or toward-zero", false, host_env_names},
    [OPTION_TIMEOUT] = {"timeout", "SECONDS", GROUP_PLACE, "how long one input, or loading, may take (default 30)", false, NULL},
    [OPTION_QUICK] = {"quick", NULL, GROUP_INPUTS, "only the boundary inputs, and a short stress", false, NULL},
    [OPTION_FULL] = {"full", NULL, GROUP_INPUTS, "every input, in each host environment; all 16-bit atomic pairs", false, NULL},
    [OPTION_RANGE] = {"range", "LO:HI", GROUP_INPUTS, "only these x: values, as in -10:10, or bits, as in 0x3C00:0x3FFF", false, NULL},
    [OPTION_SHAPES] = {"shapes", "HOW_MANY", GROUP_INPUTS, "array lengths to try: all, some, few or none (default: by their cost)", false, shapes_names},
    [OPTION_ORACLE] = {"oracle", "TIER", GROUP_RUN, "auto (default); direct: MPFR for each input; audit: both, compared", false, NULL},
    [OPTION_MEMORY] = {"memory", "SPACE", GROUP_RUN, "for atomics on a GPU: both (default), global or shared", false, NULL},
    [OPTION_THREADS] = {"threads", "N", GROUP_RUN, "default: one for each core; 1 suits code that is not thread-safe", false, NULL},
    [OPTION_SEED] = {"seed", "N", GROUP_INPUTS, "for samples, shuffles and schedules (default 1)", false, NULL},
    [OPTION_SHARD] = {"shard", "I/N", GROUP_SPLIT, "run part I of N, counting from 1; 'merge' joins the records", false, NULL},
    [OPTION_RESUME] = {"resume", "FILE", GROUP_SPLIT, "save progress there, and go on from an unfinished run", false, NULL},
    [OPTION_JSON] = {"json", "FILE", GROUP_RECORD, "write the record; - is standard output", false, NULL},
    [OPTION_HTML] = {"html", "FILE", GROUP_REPORT, "write a conformance report, as one page", false, NULL},
    [OPTION_JUNIT] = {"junit", "FILE", GROUP_REPORT, "write JUnit XML, for GitLab and Jenkins", false, NULL},
    [OPTION_MARKDOWN] = {"markdown", "FILE", GROUP_REPORT, "write a summary, for a GitHub step", false, NULL},
    [OPTION_BASELINE] = {"baseline", "RECORD", GROUP_REPORT, "a failure that is no worse than in this record is known, and exits 0", false, NULL},
    [OPTION_TITLE] = {"title", "TEXT", GROUP_REPORT, "a heading for the reports", false, NULL},
    [OPTION_NOTE] = {"note", "TEXT", GROUP_NOTE, "shown beside the result, such as why a deviation is accepted", false, NULL},
    [OPTION_GOT] = {"got", "BITS", GROUP_EXPLAIN, "a result to judge, and to find the contract for", false, NULL},
    /* clang-format on */
};

struct option_row option_row(enum option_id id) {
    const struct contract_part *part =
        id >= OPTION_CONTRACT ? contract_part_at(id - OPTION_CONTRACT) : NULL;
    if (part) {
        return (struct option_row){part->name, part->value, GROUP_CONTRACT, part->help,
                                   .choices = part->choices};
    }
    return rows[id];
}

const char *option(const struct options *options, enum option_id id) {
    return options->values[id].count ? options->values[id].at[0] : NULL;
}

int option_choice(const struct options *options, enum option_id id, const char *const names[],
                  struct message *error) {
    const char *value = option(options, id);
    return value ? name_find(names, value, text_word("--%s", option_name(id)).text, error) : 0;
}

bool option_whole(const struct options *options, enum option_id id, uint64_t least, uint64_t most,
                  uint64_t *value, struct message *error) {
    const char *text = option(options, id);
    if (!text) {
        return true;
    }
    char *end = NULL;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    if (!isdigit((unsigned char)text[0]) || *end || *value < least || *value > most) {
        return fail(error, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    option_name(id), least, most, text);
    }
    return true;
}

static bool is_negative_number(const char *text) {
    return text[0] == '-' && (isdigit((unsigned char)text[1]) || text[1] == '.' ||
                              !strncasecmp(text + 1, "inf", 3) || !strcasecmp(text + 1, "nan"));
}

/* Abbreviations are not taken, since a new option could later make one ambiguous. */
static bool find_option(const char *typed, const char *command, unsigned groups, enum option_id *id,
                        struct message *error) {
    const struct word name = text_word("%.*s", (int)strcspn(typed, "="), typed);
    struct suggestion suggestion = {.typed = name.text};
    suggestion_offer(&suggestion, "--help");
    for (*id = 0; *id < OPTION_COUNT; ++*id) {
        const struct option_row row = option_row(*id);
        if (!row.group) {
            continue;
        }
        const struct word full = text_word("--%s", row.name);
        const bool is_named = strcmp(full.text, name.text) == 0;
        if (is_named && (row.group & groups)) {
            return true;
        }
        if (is_named) {
            return fail(error, "%s does not take %s", command, full.text);
        }
        if (row.group & groups) {
            suggestion_offer(&suggestion, full.text);
        }
    }
    return fail(error, "unknown option '%s'%s 'everyfloat %s --help' lists the options", name.text,
                suggestion_text(&suggestion).text, strchr(command, ' ') ? "check" : command);
}

/* `value` is NULL if none was given. */
static bool add_value(struct options *options, enum option_id id, const char *value,
                      struct message *error) {
    const struct option_row row = option_row(id);
    if (!row.value && value) {
        return fail(error, "--%s takes no value", row.name);
    }
    if (row.value && (!value || (!*value && id != OPTION_CFLAGS))) {
        return fail(error, "--%s needs a value", row.name);
    }
    if (row.value && !row.repeats && option(options, id)) {
        return fail(error, "--%s is given twice", row.name);
    }
    strings_add(&options->values[id], "%s", value ? value : "");
    return true;
}

bool options_parse(struct options *options, size_t count, char *const words[], unsigned groups,
                   struct message *error) {
    bool only_arguments = false;
    for (size_t i = 1; i < count; i++) {
        const char *word = words[i];
        if (only_arguments || word[0] != '-' || !word[1] || is_negative_number(word)) {
            strings_add(&options->arguments, "%s", word);
            continue;
        }
        if (!strcmp(word, "--")) {
            only_arguments = true;
            continue;
        }
        if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
            options->help = true;
            return true;
        }
        enum option_id id = OPTION_COUNT;
        if (!find_option(word, words[0], groups, &id, error)) {
            return false;
        }
        const char *equals = strchr(word, '=');
        const char *value = equals ? equals + 1 : NULL;
        if (!value && option_row(id).value && i + 1 < count) {
            value = words[++i];
        }
        if (!add_value(options, id, value, error)) {
            return false;
        }
    }
    return true;
}

struct options options_copy(const struct options *options) {
    struct options copy = {.argv = options->argv};
    strings_add_all(&copy.arguments, &options->arguments);
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        strings_add_all(&copy.values[id], &options->values[id]);
    }
    return copy;
}

void options_take(struct options *options, const struct options *from, enum option_id id) {
    if (!from->values[id].count) {
        return;
    }
    if (id == OPTION_QUICK || id == OPTION_FULL) {
        const enum option_id other = id == OPTION_QUICK ? OPTION_FULL : OPTION_QUICK;
        if (!option(from, other)) {
            strings_free(&options->values[other]);
        }
    }
    if (!option_row(id).repeats) {
        strings_free(&options->values[id]);
    }
    strings_add_all(&options->values[id], &from->values[id]);
}

void options_free(struct options *options) {
    strings_free(&options->arguments);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        strings_free(&options->values[i]);
    }
}

void options_print_help(unsigned groups) {
    static const char *const headings[] = {
        [GROUP_SUBJECT] = "Subject", [GROUP_CONTRACT] = "Contract", [GROUP_PLACE] = "Environment",
        [GROUP_INPUTS] = "Inputs",   [GROUP_RUN] = "Run",           [GROUP_SPLIT] = "Splitting",
        [GROUP_RECORD] = "Record",   [GROUP_REPORT] = "Reports",    [GROUP_EXPLAIN] = "Result",
        [GROUP_SCALES] = "Scales",   [GROUP_NOTE] = "Note"};
    unsigned heading = 0;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_row row = option_row(id);
        if (!(row.group & groups)) {
            continue;
        }
        if (row.group != heading) {
            heading = row.group;
            printf("\n%s:\n", headings[heading]);
        }
        printf("  --%-21s %s\n", text_word("%s %s", row.name, row.value ? row.value : "").text,
               row.help);
    }
}

void options_repeat(const struct options *options, unsigned groups, struct strings *to) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_row row = option_row(id);
        for (size_t i = 0; (row.group & groups) && i < options->values[id].count; i++) {
            strings_add(to, "--%s", row.name);
            if (row.value) {
                strings_add(to, "%s", options->values[id].at[i]);
            }
        }
    }
}

static void print_keyword(const struct option_row *row, const struct strings *values, FILE *file) {
    json_t *list = json_array();
    fputs(", ", file);
    for (const char *c = row->name; *c; c++) {
        fputc(*c == '-' ? '_' : *c, file);
    }
    fputs(strcmp(row->name, "import") == 0 ? "_=" : "=", file);
    for (size_t i = 0; i < values->count; i++) {
        json_array_append_new(list, json_text(values->at[i]));
    }
    if (row->value) { /* A string or a list of them is the same in JSON as in Python. */
        json_dumpf(values->count > 1 ? list : json_array_get(list, 0), file, JSON_ENCODE_ANY);
    } else {
        fputs("True", file);
    }
    json_decref(list);
}

void options_print_keywords(const struct options *options, unsigned groups, FILE *file) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_row row = option_row(id);
        const bool is_packages_own =
            id == OPTION_CALLABLE || id == OPTION_AGAINST_CALLABLE || id == OPTION_NAME;
        if ((row.group & groups) && option(options, id) && !is_packages_own) {
            print_keyword(&row, &options->values[id], file);
        }
    }
}
