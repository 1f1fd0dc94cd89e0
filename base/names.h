/* Looks up the names that users type, and suggests the nearest when one is mistyped. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/text.h"

/* The nearest name offered so far, if one is close enough for `typed` to be a typo of it.
 * Start with `{.typed = text}`. */
struct suggestion {
    const char *typed;
    struct word best;
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

/* The end of a sentence about the unknown name: "; did you mean 'x'?", or a full stop. */
struct message suggestion_text(const struct suggestion *suggestion);

/* Whether two names are the same, apart from letter case and '_' for '-'. */
bool name_equal(const char *a, const char *b);

/* The index of `typed` in a NULL-terminated list, or -1 and an error about an unknown `what`. */
int name_find(const char *const names[], const char *typed, const char *what,
              struct message *error);

#endif
