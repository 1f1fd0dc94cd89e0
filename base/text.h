/* Messages and other short text, in buffers of a fixed size. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* A name or a number. Returned by value, so `printf("%s", text_count(n).text)` needs no buffer. */
struct word {
    char text[96];
};

/* A sentence or a few. What does not fit is cut. */
struct message {
    char text[1024];
};

__attribute__((format(printf, 1, 2))) struct word text_word(const char *format, ...);

/* Appends to a message. */
__attribute__((format(printf, 2, 3))) void text_add(struct message *to, const char *format, ...);

/* Replaces a message. */
__attribute__((format(printf, 2, 3))) void text_set(struct message *to, const char *format, ...);

/* `return fail(error, ...)` sets the message and returns false. */
#define fail(...) (text_set(__VA_ARGS__), false)

/* 1234567 as "1,234,567". */
struct word text_count(uint64_t n);

/* Cuts UTF-8 text to at most `most` bytes, between characters. Returns it. */
char *text_cut(char *text, size_t most);

/* Prints text that came from a user. Control codes are spelled out, so that a terminal does not act
 * on them. Without `keep_lines`, each newline becomes a space. */
void text_print(FILE *file, const char *text, bool keep_lines);

/* Like open_memstream, but running out of memory ends the process, as in `allocate`. */
__attribute__((returns_nonnull)) FILE *text_stream(char **text, size_t *size);

/* Zeroed memory. Ends the process with status 2 if there is none. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* realloc, which ends the process in the same way. */
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t bytes);

/* Memory that is not zeroed, and is aligned to a cache line. */
__attribute__((returns_nonnull)) void *allocate_aligned(size_t bytes);

#endif
