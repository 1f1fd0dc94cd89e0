/* everyfloat list: names the checks that verify would run. */
#include "cli/command.h"
#include "request/catalogue.h"

#include <stdlib.h>

static enum exit_code list(const struct options *options, struct message *error) {
    struct library *library = catalogue_select(&options->arguments, DEVICE_ANY, error);
    if (!library) {
        return EXIT_UNANSWERED;
    }
    const int width = catalogue_id_width(library);
    for (size_t i = 0; i < library->count; i++) {
        const struct library_entry *entry = &library->at[i];
        printf("%-*s  %s", width, entry->id.text, entry->function.text);
        if (entry->absent) {
            printf(" (%s)", entry->absent);
        }
        putchar('\n');
    }
    free(library);
    return EXIT_PASS;
}

const struct command list_command = {
    .name = "list",
    .arguments = "[PATTERN...]",
    .summary = "list the checks of the library",
    .help =
        "Prints the id of each check that 'verify' would run, and the function that it calls.\n\n"
        "Examples:\n"
        "  everyfloat list\n"
        "  everyfloat list f32_to_bf16 '*/avx2'\n",
    .run = list,
};
