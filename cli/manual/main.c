/* Writes the man page and the bash completion from the program's own tables, when it is built.
 * Arguments: the two files. */
#include "base/output.h"
#include "build_info.h"
#include "cli/command.h"
#include "oracle/operation/function.h"

#include <string.h>

static void print_roff(FILE *file, const char *text) {
    for (const char *c = text; *c; c++) {
        const bool line_start = c == text || c[-1] == '\n';
        if (*c == '.' && line_start) {
            fputs("\\&.", file);
        } else if (*c == '-') {
            fputs("\\-", file);
        } else if (*c == '\\') {
            fputs("\\e", file);
        } else if (*c == '\'') {
            fputs("\\(aq", file);
        } else {
            fputc(*c, file);
        }
    }
}

static void print_options(FILE *file, unsigned groups) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_row(id).group & groups) {
            fprintf(file, " --%s", option_name(id));
        }
    }
}

static void print_manual(FILE *file, const void *unused) {
    (void)unused;
    fputs(".TH EVERYFLOAT 1 \"\" \"everyfloat " BUILD_VERSION "\"\n"
          ".ad l\n"
          ".SH NAME\n"
          "everyfloat \\- check low\\-precision floating\\-point code on every input\n"
          ".SH SYNOPSIS\n"
          ".B everyfloat\n"
          ".I COMMAND\n"
          ".RI [ ARGUMENT ...]\n"
          ".RI [ OPTION ...]\n"
          ".SH COMMANDS\n",
          file);
    for (const struct command *const *c = commands; *c; c++) {
        fprintf(file, ".SS %s ", (*c)->name);
        print_roff(file, (*c)->arguments);
        fputs("\n.nf\n", file);
        print_roff(file, (*c)->help);
        fputs(".fi\n", file);
    }
    fputs(".SH OPTIONS\n.B everyfloat COMMAND \\-\\-help\nlists those that a command takes.\n",
          file);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_row row = option_row(id);
        if (!row.group) {
            continue;
        }
        fputs(".TP\n\\fB", file);
        print_roff(file, text_word("--%s", row.name).text);
        fprintf(file, "\\fR \\fI%s\\fR\n", row.value ? row.value : "");
        print_roff(file, row.help);
        fputc('\n', file);
    }
    fputs(".SH EXIT STATUS\n"
          "0 if every check that ran passed; 1 if the code is wrong, crashed or hung;\n"
          "2 if there is no answer; 130 if interrupted.\n"
          ".SH SEE ALSO\n"
          "The manual in\n"
          ".IR share/doc/everyfloat .\n",
          file);
}

static void print_if_operation(FILE *file, struct word name) {
    struct operation op;
    if (operation_find(name.text, &op)) {
        fprintf(file, " %s", name.text);
    }
}

/* Tries each format with each other format, and with each function. */
static void print_operations(FILE *file) {
    for (size_t i = 0; format_at(i); i++) {
        const char *source = format_at(i)->name;
        for (size_t j = 0; format_at(j) || function_at(j); j++) {
            if (format_at(j)) {
                print_if_operation(file, text_word("%s_to_%s", source, format_at(j)->name));
            }
            if (function_at(j)) {
                print_if_operation(file, text_word("%s_%s", source, function_at(j)->name));
            }
        }
    }
}

/* The script picks its words by POSITION:COMMAND:PREVIOUS_WORD:WORD. Where no case matches, bash
 * completes file names. */
static void print_completion(FILE *file, const void *unused) {
    (void)unused;
    fputs("# shellcheck shell=bash\n"
          "_everyfloat() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
          "    case $COMP_CWORD:${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$word in\n",
          file);
    fputs("    1:*) words='--help --version", file);
    for (const struct command *const *c = commands; *c; c++) {
        fprintf(file, " %s", (*c)->name);
    }
    fputs("' ;;\n", file);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!option_row(id).choices) {
            continue;
        }
        fprintf(file, "    *:--%s:*) words='", option_name(id));
        for (const char *const *name = option_row(id).choices; *name; name++) {
            fprintf(file, " %s", *name);
        }
        fputs("' ;;\n", file);
    }
    for (const struct command *const *c = commands; *c; c++) {
        fprintf(file, "    *:%s:*:-*) words='--help", (*c)->name);
        print_options(file, (*c)->groups);
        fputs("' ;;\n", file);
    }
    fputs("    2:verify:* | 2:list:*) words=$(\"${COMP_WORDS[0]}\" list | cut -d' ' -f1) ;;\n",
          file);
    fputs("    2:check:* | 2:explain:* | 2:vectors:*) words='", file);
    print_operations(file);
    fputs("' ;;\n"
          "    esac\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
          "}\n"
          "complete -o default -F _everyfloat everyfloat\n",
          file);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("it takes two files\n", stderr);
        return 1;
    }
    struct message error;
    const bool written = output_write(argv[1], print_manual, NULL, &error) &&
                         output_write(argv[2], print_completion, NULL, &error);
    if (!written) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    return 0;
}
