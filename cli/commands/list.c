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
    for (const struct library_entry *e = library->at; e < library->at + library->count; e++) {
        printf("%-*s  %s%s\n", width, e->id.text, e->function.text,
               e->absent ? text_word(" (%s)", e->absent).text : "");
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
