/* everyfloat run: runs a suite of checks. */
#include "cli/run.h"
#include "request/suite.h"
#include "runner/startup.h"

#include <libgen.h>
#include <stdlib.h>

/* Moves to the suite's folder, and keeps the command line's own paths pointing where they did.
 * Returns the folder, or "" if it is this one, or NULL on an error. */
static const char *enter_folder(struct options *options, struct strings *kept,
                                struct message *error) {
    static const enum option_id paths[] = {OPTION_JSON,     OPTION_HTML,     OPTION_JUNIT,
                                           OPTION_MARKDOWN, OPTION_BASELINE, OPTION_RESUME};
    strings_add(kept, "%s", options->arguments.at[0]);
    const char *folder = dirname(kept->at[kept->count - 1]);
    if (strcmp(folder, ".") == 0) {
        return "";
    }
    if (!startup_move(folder, error)) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct strings typed = options->values[paths[i]];
        options->values[paths[i]] = (struct strings){0};
        if (typed.count) {
            startup_path(typed.at[0], &options->values[paths[i]]);
        }
        strings_free(&typed);
    }
    char *file = strdup(startup_path(options->arguments.at[0], kept));
    free(options->arguments.at[0]);
    options->arguments.at[0] = file;
    return startup_path(folder, kept);
}

/* The command line's options come last, so they hold over the file's. */
static bool plan(struct suite *suite, struct options *options, const char *folder,
                 struct tasks *tasks, struct message *error) {
    static const enum option_id inputs[] = {OPTION_VECTORS, OPTION_INCLUDE, OPTION_LINK,
                                            OPTION_EXEC, OPTION_CFLAGS};
    struct options typed = options_copy(options);
    bool ok = true;
    for (struct suite_check *check = suite->at; ok && check < suite->at + suite->count; check++) {
        check->options.argv = options->argv;
        for (enum option_id id = 0; id < OPTION_COUNT; id++) {
            options_take(&check->options, &typed, id);
        }
        ok = tasks_add_check(tasks, &check->options,
                             (struct origin){check->line, *folder ? folder : NULL}, error);
        if (!ok) {
            text_set(error, "line %zu: %s", check->line, error->text);
        }
        /* No output may take the place of these. */
        for (size_t i = 0; i < COUNT_OF(inputs); i++) {
            strings_add_all(&options->values[inputs[i]], &check->options.values[inputs[i]]);
        }
    }
    options_free(&typed);
    return ok;
}

static enum exit_code run_suite(const char *name, const char *text, struct options *options,
                                const char *folder, struct message *error) {
    struct suite suite = {0};
    struct tasks tasks = {0};
    const struct strings *arguments = &options->arguments;
    enum exit_code code = EXIT_UNANSWERED;
    if (!suite_parse(text, &suite, error) || !plan(&suite, options, folder, &tasks, error)) {
        text_set(error, "%s, %s", name, error->text);
    } else if (!tasks.count) {
        text_set(error, "'%s' has no checks", name);
    } else if (tasks_select(&tasks, arguments->at + 1, arguments->count - 1, error)) {
        code = run_tasks(options, &tasks, tasks_id_width(&tasks), error);
    }
    tasks_free(&tasks);
    suite_free(&suite);
    return code;
}

static enum exit_code run(const struct options *typed, struct message *error) {
    if (!typed->arguments.count) {
        text_set(error, "run takes a suite's file, as in: everyfloat run kernels.suite");
        return EXIT_UNANSWERED;
    }
    if (!settings_read(typed, &(struct settings){0}, error)) {
        return EXIT_UNANSWERED;
    }
    struct options options = options_copy(typed);
    struct strings kept = {0};
    char *text = suite_load(typed->arguments.at[0], error);
    const char *folder = text ? enter_folder(&options, &kept, error) : NULL;
    const enum exit_code code =
        folder ? run_suite(typed->arguments.at[0], text, &options, folder, error) : EXIT_UNANSWERED;
    free(text);
    strings_free(&kept);
    options_free(&options);
    return code;
}

const struct command run_command = {
    .name = "run",
    .arguments = "FILE [PATTERN...]",
    .summary = "run a file of checks, as a CI gate",
    .help =
        "Each line of the file holds the arguments of one 'check', quoted as in a shell.\n"
        "# starts a comment, a backslash continues a line, and a 'default' line adds its options\n"
        "to the lines after it; a bare one clears them. Paths are relative to the file.\n"
        "A PATTERN is a glob over the checks' operations and ids.\nOptions given here hold over "
        "the file's.\n\n"
        "Examples:\n"
        "  everyfloat run kernels.suite --json baseline.json\n"
        "  everyfloat run kernels.suite --baseline baseline.json --html report.html\n"
        "  everyfloat run kernels.suite 'bf16_*' --quick\n",
    .groups = GROUP_PLACE | GROUP_INPUTS | GROUP_RUN | GROUP_SPLIT | GROUP_RECORD | GROUP_REPORT,
    .run = run,
};
