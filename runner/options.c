#include "runner/options.h"

#include "base/names.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>
#include <strings.h>

const struct option_row option_rows[OPTION_COUNT] = {
    /* clang-format off */
    [OPTION_EXPR] = {"expr", "TEXT", GROUP_SUBJECT, "a C, C++ or CUDA expression in the operands x, y and z", false},
    [OPTION_INCLUDE] = {"include", "HEADER", GROUP_SUBJECT, "a header that the expression needs", true},
    [OPTION_LINK] = {"link", "FILE", GROUP_SUBJECT, "a source, object or library to build it with", true},
    [OPTION_CFLAGS] = {"cflags", "TEXT", GROUP_SUBJECT, "compiler flags, after the default -O2", true},
    [OPTION_LANG] = {"lang", "LANGUAGE", GROUP_SUBJECT, "c (default), c++ or cuda; CC, CXX and CUDACXX are honoured", false},
    [OPTION_TYPE] = {"type", "FORMAT=TYPE", GROUP_SUBJECT, "give a format this type in place of its bits", true},
    [OPTION_ARRAY] = {"array", NULL, GROUP_SUBJECT, "the expression fills out from the arrays x, y and z, for n elements", false},
    [OPTION_ARCH] = {"arch", "N", GROUP_SUBJECT, "the CUDA architecture, as 75, 750 or sm_75", false},
    [OPTION_PYTHON] = {"python", "EXPR", GROUP_SUBJECT, "a NumPy expression in the arrays x, y and z; PYTHON is honoured", false},
    [OPTION_IMPORT] = {"import", "MODULE", GROUP_SUBJECT, "a module that it needs; np is always there", true},
    [OPTION_EXEC] = {"exec", "COMMAND", GROUP_SUBJECT, "a program that speaks the pipe protocol", false},
    [OPTION_VECTORS] = {"vectors", "FILE", GROUP_SUBJECT, "results that are already in TestFloat's layout; - is standard input", false},
    [OPTION_LIBRARY] = {"library", "VARIANT", GROUP_SUBJECT, "everyfloat's own function, such as scalar or avx2", false},
    [OPTION_NAME] = {"name", "LABEL", GROUP_SUBJECT, "what to call the subject in the results", false},
    [OPTION_ROUND] = {"round", "MODE", GROUP_CONTRACT, "nearest-even (default), nearest-away, toward-zero, up, down, odd", false},
    [OPTION_OVERFLOW] = {"overflow", "RULE", GROUP_CONTRACT, "format (default), saturate or saturate-finite", false},
    [OPTION_FLUSH] = {"flush", "WHAT", GROUP_CONTRACT, "subnormals taken for 0: inputs, results, both, tiny, x86, x86-results", false},
    [OPTION_VIA] = {"via", "FORMAT", GROUP_CONTRACT, "round to this format first", false},
    [OPTION_UNFUSED] = {"unfused", NULL, GROUP_CONTRACT, "in fma and axpy, round the product before the add", false},
    [OPTION_NAN] = {"nan", "RULE", GROUP_CONTRACT, "any (default), quiet, payload, or the bits of one pattern", false},
    [OPTION_MAX_ULP] = {"max-ulp", "N", GROUP_CONTRACT, "also accept a finite result within N ulps of the exact value", false},
    [OPTION_DEVICE] = {"device", "DEVICE", GROUP_PLACE, "cpu or cuda", false},
    [OPTION_HOST_ENV] = {"host-env", "ENV", GROUP_PLACE, "run under ftz, or rounding up, down or toward-zero", false},
    [OPTION_TIMEOUT] = {"timeout", "SECONDS", GROUP_PLACE, "how long one input, or loading, may take (default 30)", false},
    [OPTION_QUICK] = {"quick", NULL, GROUP_INPUTS, "only the boundary inputs, and a short stress", false},
    [OPTION_FULL] = {"full", NULL, GROUP_INPUTS, "every input, in each host environment; all 16-bit atomic pairs", false},
    [OPTION_RANGE] = {"range", "LO:HI", GROUP_INPUTS, "only the x from LO to HI, as bits or as values", false},
    [OPTION_ORACLE] = {"oracle", "TIER", GROUP_RUN, "auto (default); direct: MPFR for each input; audit: both, compared", false},
    [OPTION_MEMORY] = {"memory", "SPACE", GROUP_RUN, "for atomics on a GPU: both (default), global or shared", false},
    [OPTION_THREADS] = {"threads", "N", GROUP_RUN, "default: one for each core; 1 suits code that is not thread-safe", false},
    [OPTION_SEED] = {"seed", "N", GROUP_INPUTS, "for samples, shuffles and addends (default 1)", false},
    [OPTION_SHARD] = {"shard", "I/N", GROUP_SPLIT, "run part I of N, counting from 1; 'merge' joins the records", false},
    [OPTION_RESUME] = {"resume", "FILE", GROUP_SPLIT, "save progress there, and go on from an unfinished run", false},
    [OPTION_JSON] = {"json", "FILE", GROUP_RECORD, "write the record; - is standard output", false},
    [OPTION_HTML] = {"html", "FILE", GROUP_REPORT, "write a conformance report, as one page", false},
    [OPTION_JUNIT] = {"junit", "FILE", GROUP_REPORT, "write JUnit XML, for GitLab and Jenkins", false},
    [OPTION_MARKDOWN] = {"markdown", "FILE", GROUP_REPORT, "write a summary, for a GitHub step", false},
    [OPTION_TININESS] = {"tininess", "WHEN", GROUP_FLAGS, "for the underflow flag: after (default) or before rounding", false},
    [OPTION_GOT] = {"got", "BITS", GROUP_EXPLAIN, "a result to judge, and to find the contract for", false},
    /* clang-format on */
};

enum { FIRST_ID = 256 }; /* What getopt_long returns for row 0. */

const char *option(const struct options *options, enum option_id id) {
    return options->values[id].count ? options->values[id].at[0] : NULL;
}

int option_choice(const struct options *options, enum option_id id, const char *const names[],
                  struct message *error) {
    const char *value = option(options, id);
    return value ? name_find(names, value, text_word("--%s", option_rows[id].name).text, error) : 0;
}

static bool is_negative_number(const char *text) {
    return text[0] == '-' && (isdigit((unsigned char)text[1]) || text[1] == '.' ||
                              !strncasecmp(text + 1, "inf", 3) || !strcasecmp(text + 1, "nan"));
}

/* getopt_long takes abbreviations, which a new option could later make ambiguous. We do not. */
static bool check_spelling(const char *typed, const char *command, unsigned groups,
                           struct message *error) {
    const struct word name = text_word("%.*s", (int)strcspn(typed, "="), typed);
    struct suggestion suggestion = {.typed = name.text};
    suggestion_offer(&suggestion, "--help");
    for (const struct option_row *row = option_rows; row < option_rows + OPTION_COUNT; row++) {
        const struct word full = text_word("--%s", row->name);
        if (strcmp(full.text, name.text) == 0) {
            return (row->group & groups) || fail(error, "%s does not take %s", command, full.text);
        }
        if (row->group & groups) {
            suggestion_offer(&suggestion, full.text);
        }
    }
    return fail(error, "unknown option '%s'%s 'everyfloat %s --help' lists the options", name.text,
                suggestion_text(&suggestion).text, command);
}

static bool take_option(struct options *options, int argc, char **argv, const struct option *table,
                        struct message *error) {
    const char *typed = argv[optind];
    const int found = getopt_long(argc, argv, "+:", table, NULL);
    if (found < FIRST_ID) {
        return fail(error, "%.*s %s", (int)strcspn(typed, "="), typed,
                    found == ':' ? "needs a value" : "takes no value");
    }
    const struct option_row *row = &option_rows[found - FIRST_ID];
    struct strings *values = &options->values[found - FIRST_ID];
    if (values->count && row->value && !row->repeats) {
        return fail(error, "--%s is given twice", row->name);
    }
    if (row->value && !optarg[0] && found != FIRST_ID + OPTION_CFLAGS) {
        return fail(error, "--%s needs a value", row->name);
    }
    strings_add(values, "%s", row->value ? optarg : "");
    return true;
}

bool options_parse(struct options *options, int argc, char **argv, unsigned groups,
                   struct message *error) {
    struct option table[OPTION_COUNT + 1] = {{0}};
    for (int i = 0; i < OPTION_COUNT; i++) {
        table[i] =
            (struct option){option_rows[i].name, option_rows[i].value != NULL, NULL, FIRST_ID + i};
    }
    for (bool ended = false; optind < argc;) {
        const char *word = argv[optind];
        if (ended || word[0] != '-' || !word[1] || is_negative_number(word)) {
            strings_add(&options->arguments, "%s", argv[optind++]);
        } else if (!strcmp(word, "--")) {
            ended = true;
            optind++;
        } else if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
            options->help = true;
            return true;
        } else if (!check_spelling(word, argv[0], groups, error) ||
                   !take_option(options, argc, argv, table, error)) {
            return false;
        }
    }
    return true;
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
        [GROUP_RECORD] = "Record",   [GROUP_REPORT] = "Reports",    [GROUP_FLAGS] = "IEEE flags",
        [GROUP_EXPLAIN] = "Result"};
    for (const struct option_row *row = option_rows; row < option_rows + OPTION_COUNT; row++) {
        if (!(row->group & groups)) {
            continue;
        }
        if (row == option_rows || row->group != row[-1].group) {
            printf("\n%s:\n", headings[row->group]);
        }
        printf("  --%-18s %s\n", text_word("%s %s", row->name, row->value ? row->value : "").text,
               row->help);
    }
}

void options_repeat(const struct options *options, unsigned groups, struct strings *to) {
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        const bool wanted = option_rows[id].group & groups;
        for (size_t i = 0; wanted && i < options->values[id].count; i++) {
            strings_add(to, "--%s", option_rows[id].name);
            if (option_rows[id].value) {
                strings_add(to, "%s", options->values[id].at[i]);
            }
        }
    }
}
