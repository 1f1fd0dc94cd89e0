#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_cut(char *text, size_t most) {
    size_t length = strnlen(text, most);
    while (length && (text[length] & 0xC0) == 0x80) { /* A UTF-8 continuation byte. */
        length--;
    }
    text[length] = '\0';
    return text;
}

struct word text_word(const char *format, ...) {
    struct word word;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word.text, sizeof word.text, format, arguments);
    va_end(arguments);
    text_cut(word.text, sizeof word.text - 2);
    return word;
}

void text_add(struct message *to, const char *format, ...) {
    const size_t used = strlen(to->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->text + used, sizeof to->text - used, format, arguments);
    va_end(arguments);
    text_cut(to->text, sizeof to->text - 2);
}

void text_set(struct message *to, const char *format, ...) {
    struct message next; /* An argument may be the old text. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    text_cut(next.text, sizeof next.text - 2);
    *to = next;
}

struct word text_count(uint64_t n) {
    const struct word digits = text_word("%" PRIu64, n);
    const size_t length = strlen(digits.text);
    struct word word = {{0}};
    for (size_t i = 0, used = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            word.text[used++] = ',';
        }
        word.text[used++] = digits.text[i];
    }
    return word;
}

static void *or_exit(void *memory) {
    if (!memory) {
        fputs("everyfloat: out of memory\n", stderr);
        errno = ENOMEM;
        exit(2);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return or_exit(calloc(MAX_OF(count, 1), size));
}

void *allocate_aligned(size_t bytes) {
    /* The size must be a multiple of the alignment. */
    return or_exit(aligned_alloc(64, (bytes | 63) + 1));
}

void *reallocate(void *memory, size_t bytes) {
    return or_exit(realloc(memory, MAX_OF(bytes, 1)));
}

struct growing_text {
    char **text;
    size_t *size;
    size_t room;
};

static ssize_t append(void *cookie, const char *bytes, size_t n) {
    struct growing_text *to = cookie;
    if (*to->size + n >= to->room) {
        to->room = 2 * (*to->size + n);
        *to->text = reallocate(*to->text, to->room);
    }
    char *end = mempcpy(*to->text + *to->size, bytes, n);
    *end = '\0';
    *to->size += n;
    return (ssize_t)n;
}

static int release(void *cookie) {
    free(cookie);
    return 0;
}

/* open_memstream would silently drop text when memory runs out. */
FILE *text_stream(char **text, size_t *size) {
    struct growing_text *cookie = allocate(1, sizeof *cookie);
    *text = allocate(1, 1);
    *size = 0;
    *cookie = (struct growing_text){text, size, 1};
    return or_exit(
        fopencookie(cookie, "w", (cookie_io_functions_t){.write = append, .close = release}));
}

void text_print(FILE *file, const char *text, bool keep_lines) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        const bool layout = *c == '\t' || (*c == '\n' && keep_lines);
        if (c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0) { /* The C1 controls, in UTF-8. */
            fprintf(file, "\\u%04X", *++c);
        } else if (*c == '\n' && !layout) {
            fputc(' ', file);
        } else if ((*c < ' ' && !layout) || *c == 0x7F) {
            fprintf(file, "\\x%02X", *c);
        } else {
            fputc_unlocked(*c, file);
        }
    }
}
