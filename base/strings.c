#include "base/strings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

void strings_add(struct strings *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    to->at = reallocate(to->at, (to->count + 2) * sizeof *to->at);
    to->at[to->count++] = text;
    to->at[to->count] = NULL;
}

void strings_add_all(struct strings *to, const struct strings *from) {
    for (size_t i = 0; i < from->count; i++) {
        strings_add(to, "%s", from->at[i]);
    }
}

bool strings_hold(const struct strings *strings, const char *text) {
    for (size_t i = 0; i < strings->count; i++) {
        if (strcmp(strings->at[i], text) == 0) {
            return true;
        }
    }
    return false;
}

void strings_cut(struct strings *to, const char *text, const char *separators) {
    for (const char *c = text + strspn(text, separators); *c; c += strspn(c, separators)) {
        const size_t length = strcspn(c, separators);
        char *piece = memcpy(allocate(length + 1, 1), c, length);
        strings_add(to, "%s", piece);
        free(piece);
        c += length;
    }
}

bool strings_split(struct strings *to, const char *text, struct message *error) {
    char *line = allocate(strlen(text) + 1, 1);
    for (size_t i = 0; text[i]; i++) {
        line[i] = (char)(text[i] == '\n' || text[i] == '\r' ? ' ' : text[i]);
    }
    wordexp_t words;
    const bool split = wordexp(line, &words, WRDE_NOCMD) == 0;
    free(line);
    if (!split) {
        return fail(error,
                    "cannot split '%s' into words: no shell runs it, so close every quote, and "
                    "put quotes around any of | & ; < > ( ) { } `",
                    text);
    }
    for (size_t i = 0; i < words.we_wordc; i++) {
        strings_add(to, "%s", words.we_wordv[i]);
    }
    wordfree(&words);
    return true;
}

bool strings_split_command(struct strings *to, const char *text, struct message *error) {
    if (strchr(text, '/') && access(text, X_OK) == 0) {
        strings_add(to, "%s", text);
        return true;
    }
    return strings_split(to, text, error);
}

char *strings_quoted(const struct strings *strings) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@";
    size_t size = 1;
    for (size_t i = 0; i < strings->count; i++) {
        /* At worst, four bytes for each character, two quotes and a space. */
        size += 4 * strlen(strings->at[i]) + 3;
    }
    char *line = allocate(size, 1);
    char *end = line;
    for (size_t i = 0; i < strings->count; i++) {
        const char *word = strings->at[i];
        const bool is_plain = *word && word[strspn(word, plain)] == '\0';
        const char *quote = is_plain ? "" : "'";
        if (i > 0) {
            *end++ = ' ';
        }
        end = stpcpy(end, quote);
        for (const char *c = word; *c; c++) {
            if (*c == '\'') {
                end = stpcpy(end, "'\\''");
            } else {
                *end++ = *c;
            }
        }
        end = stpcpy(end, quote);
    }
    return line;
}

void strings_free(struct strings *strings) {
    for (size_t i = 0; i < strings->count; i++) {
        free(strings->at[i]);
    }
    free(strings->at);
    *strings = (struct strings){0};
}
