/* Short forms for Jansson. A member that is absent, or of another type, reads as empty. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Makes running out of memory end the process. Jansson would otherwise leave values out. */
void json_start(void);

/* A JSON string for any text, such as a subject's message. Jansson refuses text that is not UTF-8,
 * so in such text each byte outside ASCII becomes '?'. */
json_t *json_text(const char *text);

/* The strings of an array, with a separator between them. */
struct message json_joined(const json_t *array, const char *separator);

static inline json_t *json_count(uint64_t n) {
    return json_integer((json_int_t)n);
}

static inline const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static inline const char *get_text(const json_t *object, const char *key) {
    return text_of(json_object_get(object, key));
}

static inline uint64_t get_count(const json_t *object, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

/* Bits are stored as text, in hex. */
static inline json_t *json_bits(uint64_t bits) {
    return json_sprintf("0x%02" PRIX64, bits);
}

static inline json_t *json_digest(uint32_t digest) {
    return json_sprintf("%08" PRIx32, digest);
}

static inline uint64_t bits_in(const json_t *value) {
    return strtoull(text_of(value), NULL, 16);
}

static inline uint64_t get_bits(const json_t *object, const char *key) {
    return bits_in(json_object_get(object, key));
}

static inline bool get_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static inline bool text_is(const json_t *object, const char *key, const char *text) {
    return strcmp(get_text(object, key), text) == 0;
}

/* Whether two objects agree on a member, or both lack it. */
static inline bool same_member(const json_t *a, const json_t *b, const char *key) {
    const json_t *in_a = json_object_get(a, key);
    const json_t *in_b = json_object_get(b, key);
    return in_a == in_b || json_equal(in_a, in_b);
}

/* Sets a member, unless the text is NULL or empty. */
static inline void set_text(json_t *object, const char *key, const char *text) {
    if (text && *text) {
        json_object_set_new(object, key, json_text(text));
    }
}

/* Runs a statement for each element of an array. It declares `value`, and its index `value_at`. */
#define FOR_EACH(value, array)                                                                     \
    for (size_t value##_at = 0; value##_at < json_array_size(array); value##_at++)                 \
        for (json_t * (value) = json_array_get(array, value##_at); value; (value) = NULL)

#endif
