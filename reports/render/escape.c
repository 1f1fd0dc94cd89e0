#include "reports/render/escape.h"

#include <stdbool.h>
#include <string.h>

/* U+FFFE or U+FFFF, in UTF-8. XML allows neither. */
enum { NONCHARACTER_BYTES = 3 };
static bool is_noncharacter(const char *c) {
    return !strncmp(c, "\xEF\xBF\xBE", NONCHARACTER_BYTES) ||
           !strncmp(c, "\xEF\xBF\xBF", NONCHARACTER_BYTES);
}

/* What to write in place of the character at `c`, or NULL if it can stand as it is. */
static const char *entity_for(const char *c) {
    switch (*c) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case '\t':
    case '\n':
    case '\r':
        return NULL;
    default:
        return (unsigned char)*c < ' ' || is_noncharacter(c) ? "&#xFFFD;" : NULL;
    }
}

size_t print_escaped(FILE *file, const char *text) {
    size_t bytes = 0;
    for (const char *c = text; *c; c += is_noncharacter(c) ? NONCHARACTER_BYTES : 1) {
        const char *entity = entity_for(c);
        if (entity) {
            fputs(entity, file);
            bytes += strlen(entity);
        } else {
            fputc(*c, file);
            bytes++;
        }
    }
    return bytes;
}
