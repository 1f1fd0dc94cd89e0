/* Lists of words, and the lines that a shell reads as them. */
#ifndef BASE_STRINGS_H
#define BASE_STRINGS_H

#include "base/text.h"

/* A growing, NULL-terminated list of strings that it owns. All zeros is an empty one. */
struct strings {
    char **at;
    size_t count;
};

__attribute__((format(printf, 2, 3))) void strings_add(struct strings *to, const char *format, ...);

void strings_add_all(struct strings *to, const struct strings *from);

/* Whether one of the strings equals `text`. */
bool strings_hold(const struct strings *strings, const char *text);

/* Appends the pieces of `text` that lie between any of the separators, leaving out empty ones. */
void strings_cut(struct strings *to, const char *text, const char *separators);

/* Appends the words of `text`, split and unquoted as a shell would. It runs no command. */
bool strings_split(struct strings *to, const char *text, struct message *error);

/* The same for a command, which may also be just the path of a program, with spaces in it. */
bool strings_split_command(struct strings *to, const char *text, struct message *error);

/* The strings as one line that a shell reads back as the same words. Free it. */
char *strings_quoted(const struct strings *strings);

void strings_free(struct strings *strings);

#endif
