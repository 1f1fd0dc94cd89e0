#include "base/names.h"

#include <ctype.h>
#include <string.h>

static int folded(char c) {
    return c == '_' ? '-' : tolower((unsigned char)c);
}

/* The edit distance, where swapping two adjacent letters counts as one edit. Only the first LONGEST
 * characters are compared. */
static size_t distance(const char *a, const char *b) {
    enum { LONGEST = 48 };
    const size_t rows = strnlen(a, LONGEST);
    const size_t columns = strnlen(b, LONGEST);
    size_t d[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            const size_t changed = d[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            d[i][j] = MIN_OF(changed, MIN_OF(d[i - 1][j], d[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                d[i][j] = MIN_OF(d[i][j], d[i - 2][j - 2] + 1);
            }
        }
    }
    return d[rows][columns];
}

void suggestion_offer(struct suggestion *suggestion, const char *name) {
    enum { LONG_NAME = 12 };
    const size_t length = strlen(suggestion->typed);
    const bool is_part_of_name = length > 3 && strstr(name, suggestion->typed);
    const size_t edits = is_part_of_name ? 1 : distance(suggestion->typed, name);
    const size_t most_edits = length < LONG_NAME ? 1 : 2;
    const bool nearest = !suggestion->best.text[0] || edits < suggestion->distance;
    if (edits <= most_edits && edits < length && nearest) {
        suggestion->best = text_word("%s", name);
        suggestion->distance = edits;
    }
}

struct message suggestion_text(const struct suggestion *suggestion) {
    struct message text = {"."};
    if (suggestion->best.text[0]) {
        text_set(&text, "; did you mean '%s'?", suggestion->best.text);
    }
    return text;
}

bool name_equal(const char *a, const char *b) {
    while (*a && folded(*a) == folded(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

int name_find(const char *const names[], const char *typed, const char *what,
              struct message *error) {
    struct suggestion suggestion = {.typed = typed};
    struct message choices = {{0}};
    for (int i = 0; names[i]; i++) {
        if (name_equal(names[i], typed)) {
            return i;
        }
        suggestion_offer(&suggestion, names[i]);
        text_add(&choices, "%s%s", i ? ", " : "", names[i]);
    }
    text_set(error, "unknown %s '%s'%s The choices are %s", what, typed,
             suggestion_text(&suggestion).text, choices.text);
    return -1;
}
