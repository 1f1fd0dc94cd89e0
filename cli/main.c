/* Picks the command, prints help and errors, and gives the exit code. */
#include "base/json.h"
#include "base/names.h"
#include "build_info.h"
#include "cli/command.h"
#include "runner/startup.h"

#include <mpfr.h>
#include <string.h>

static void print_overview(FILE *file) {
    fputs("everyfloat checks low-precision floating-point code on every input, against MPFR.\n\n"
          "Usage: everyfloat COMMAND [ARGUMENT...] [OPTION...]\n\nCommands:\n",
          file);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        fprintf(file, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nExamples:\n"
          "  everyfloat verify f32_to_f16/array\n"
          "  everyfloat check f32_to_bf16 --include my_bf16.h --expr 'to_bf16(x)'\n"
          "  everyfloat explain f32_to_f16 0x477FF000\n"
          "  everyfloat list '*bf16*'\n\n"
          "'everyfloat COMMAND --help' lists a command's options; --version gives the version.\n"
          "Exit codes: 0 passed, 1 the code is wrong, 2 no answer, 130 interrupted.\n",
          file);
}

static void print_help(const struct command *command) {
    printf("Usage: everyfloat %s %s [OPTION...]\n\n%s", command->name, command->arguments,
           command->help);
    options_print_help(command->groups);
}

static const struct command *find_command(const char *name, struct message *error) {
    const char *names[COMMAND_COUNT + 3] = {[COMMAND_COUNT] = "--help", "--version"};
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        names[i] = commands[i]->name;
    }
    const int found = name_find(names, name, "command", error);
    return found >= 0 && (size_t)found < COMMAND_COUNT ? commands[found] : NULL;
}

static enum exit_code run(int argc, char **argv, struct message *error) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_UNANSWERED;
    }
    if (name_equal(argv[1], "--version")) {
        printf("everyfloat %s (commit %s, %s, MPFR %s)\n", BUILD_VERSION, BUILD_COMMIT,
               BUILD_COMPILER, mpfr_get_version());
        return EXIT_PASS;
    }
    const bool help =
        name_equal(argv[1], "--help") || name_equal(argv[1], "-h") || name_equal(argv[1], "help");
    if (help && argc == 2) {
        print_overview(stdout);
        return EXIT_PASS;
    }
    const struct command *command = find_command(help ? argv[2] : argv[1], error);
    if (!command) {
        return EXIT_UNANSWERED;
    }
    struct options options = {.argv = argv, .help = help};
    const bool parsed =
        help || options_parse(&options, (size_t)argc - 1, argv + 1, command->groups, error);
    enum exit_code code = EXIT_UNANSWERED;
    if (parsed && options.help) {
        print_help(command);
        code = EXIT_PASS;
    } else if (parsed) {
        code = command->run(&options, error);
    }
    options_free(&options);
    return code;
}

int main(int argc, char **argv) {
    struct message error = {{0}};
    startup_settle(argv);
    json_start();
    process_hold_signals();
    enum exit_code code = run(argc, argv, &error);
    if (process_interrupted()) {
        text_set(&error, "interrupted");
        code = EXIT_INTERRUPTED;
    } else if ((fflush(stdout) != 0 || ferror(stdout)) && !error.text[0]) {
        text_set(&error, "cannot write to standard output: it is closed, or its disk is full");
        code = code == EXIT_WRONG ? code : EXIT_UNANSWERED;
    }
    if (error.text[0]) {
        fputs("everyfloat: ", stderr);
        text_print(stderr, error.text, true);
        fputc('\n', stderr);
    }
    return (int)code;
}
