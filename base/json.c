#include "base/json.h"

#include <stdlib.h>

static void *allocate_bytes(size_t bytes) {
    return reallocate(NULL, bytes);
}

void json_start(void) {
    json_set_alloc_funcs(allocate_bytes, free);
}

json_t *json_text(const char *text) {
    json_t *value = json_string(text);
    if (!value) {
        char *ascii = allocate(strlen(text) + 1, 1);
        for (size_t i = 0; text[i]; i++) {
            ascii[i] = (char)(text[i] & 0x80 ? '?' : text[i]);
        }
        value = json_string(ascii);
        free(ascii);
    }
    return value;
}

struct message json_joined(const json_t *array, const char *separator) {
    struct message text = {{0}};
    FOR_EACH(value, array) {
        text_add(&text, "%s%s", value_at ? separator : "", text_of(value));
    }
    return text;
}
