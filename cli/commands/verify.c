/* everyfloat verify: checks the library. */
#include "cli/run.h"
#include "request/catalogue.h"

#include <stdlib.h>

static enum exit_code verify(const struct options *options, struct message *error) {
    struct settings settings;
    struct library *library = settings_read(options, &settings, error)
                                  ? catalogue_select(&options->arguments, settings.device, error)
                                  : NULL;
    if (!library) {
        return EXIT_UNANSWERED;
    }
    struct tasks tasks = {0};
    bool ready = true;
    for (size_t i = 0; ready && i < library->count; i++) {
        struct task *task = tasks_add(&tasks);
        ready = request_for_verify(&task->request, options, &library->at[i], error) &&
                task_plan(task, error);
    }
    const enum exit_code code =
        ready ? run_tasks(options, &tasks, tasks_id_width(&tasks), error) : EXIT_UNANSWERED;
    tasks_free(&tasks);
    free(library);
    return code;
}

const struct command verify_command = {
    .name = "verify",
    .arguments = "[PATTERN...]",
    .summary = "check everyfloat's own library",
    .help = "Checks the library: conversions, arithmetic and axpy, and atomics under contention.\n"
            "A PATTERN is an operation's name, or a glob over the ids that 'list' prints.\n\n"
            "Examples:\n"
            "  everyfloat verify\n"
            "  everyfloat verify f32_to_f16/array --oracle direct\n"
            "  everyfloat verify '*bf16*' --quick --json record.json\n"
            "  everyfloat verify '*atomic*' --device cuda\n",
    .groups = GROUP_PLACE | GROUP_INPUTS | GROUP_RUN | GROUP_SPLIT | GROUP_RECORD | GROUP_REPORT |
              GROUP_NOTE,
    .run = verify,
};
