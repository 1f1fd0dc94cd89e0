#include "request/catalogue.h"

#include "base/names.h"
#include "subjects/library/registry.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool catalogue_matches(const char *pattern, const char *id, const struct operation *its_op) {
    /* An operation may be spelled in other ways, as in F32-to-F16 or ui8_atomic_add. */
    const size_t length = strcspn(pattern, "/");
    struct operation op;
    struct message spelled;
    text_set(&spelled, "%.*s", (int)length, pattern);
    if (operation_find(spelled.text, &op)) {
        text_set(&spelled, "%s", operation_name(&op).text);
    }
    text_add(&spelled, "%s", pattern + length);
    return !fnmatch(spelled.text, id, FNM_CASEFOLD) ||
           !fnmatch(spelled.text, operation_name(its_op).text, FNM_CASEFOLD);
}

static bool matches(const char *pattern, const struct library_entry *entry) {
    return catalogue_matches(pattern, entry->id.text, &entry->subject.op);
}

/* A pattern that matches no check is an error, which suggests the nearest name. */
static bool check_pattern(const char *pattern, const struct library *library,
                          struct message *error) {
    for (size_t i = 0; i < library->count; i++) {
        if (matches(pattern, &library->at[i])) {
            return true;
        }
    }
    struct suggestion suggestion = {.typed = pattern};
    const bool names_variant = strchr(pattern, '/') != NULL;
    for (size_t i = 0; i < library->count; i++) {
        const struct library_entry *entry = &library->at[i];
        const struct word name = names_variant ? entry->id : operation_name(&entry->subject.op);
        suggestion_offer(&suggestion, name.text);
    }
    return fail(error, "no check of the library matches '%s'%s 'everyfloat list' names them all",
                pattern, suggestion_text(&suggestion).text);
}

static bool is_selected(const struct strings *patterns, const struct library_entry *entry) {
    for (size_t i = 0; i < patterns->count; i++) {
        if (matches(patterns->at[i], entry)) {
            return true;
        }
    }
    return patterns->count == 0;
}

static struct library *all_checks(enum device device) {
    struct library *library = allocate(1, sizeof *library);
    if (device != DEVICE_CUDA) {
        library_add_conversions(&library);
        library_add_arithmetic(&library);
        library_add_quantisers(&library);
        library_add_atomics(&library);
    }
    if (device != DEVICE_CPU) {
        library_add_device_code(&library);
    }
    return library;
}

struct library *catalogue_select(const struct strings *patterns, enum device device,
                                 struct message *error) {
    struct library *library = all_checks(device);
    for (size_t i = 0; i < patterns->count; i++) {
        if (!check_pattern(patterns->at[i], library, error)) {
            free(library);
            return NULL;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < library->count; i++) {
        if (is_selected(patterns, &library->at[i])) {
            library->at[kept++] = library->at[i];
        }
    }
    library->count = kept;
    return library;
}

int catalogue_id_width(const struct library *library) {
    size_t width = 0;
    for (size_t i = 0; i < library->count; i++) {
        width = MAX_OF(width, strlen(library->at[i].id.text));
    }
    return (int)width;
}
