/* One check as it was asked for: an operation, a contract, a subject, inputs and settings. It is
 * read from options, and prints back to the words that ask for it again. */
#ifndef REQUEST_REQUEST_H
#define REQUEST_REQUEST_H

#include "request/subject_options.h"
#include "subjects/library/library.h"

/* Where in a suite a check is written. All zeros for one on the command line. */
struct origin {
    size_t line;
    const char *folder; /* That its paths are relative to, or NULL if that is the user's own. */
};

struct request {
    struct options options; /* Its own copy. */
    struct operation op;
    struct contract contract;
    const struct subject_kind *kind; /* NULL if it names no subject. */
    struct spec spec;                /* For the user's code. */
    struct spec reference;           /* If the operation has one. */
    struct library_entry library;    /* For ours. */
    struct origin origin;
    bool by_verify;       /* `verify` made it, as one of many. */
    struct domain domain; /* Unless the operation updates a cell. */
    struct share share;   /* Of the domain: its shard, or one rank's part of that. */
    struct settings settings;
    struct strings texts; /* What request_keep has been given. */
};

/* The first argument is the operation. Free the request even if this fails. */
bool request_read(struct request *request, const struct options *options, bool needs_subject,
                  struct message *error);

/* What `verify` asks of one function of the library. Free it even if this fails. */
bool request_for_verify(struct request *request, const struct options *options,
                        const struct library_entry *entry, struct message *error);

void request_free(struct request *request);

static inline bool request_is_of_library(const struct request *request) {
    return request->kind && request->kind->option == OPTION_LIBRARY;
}

/* Appends the command and the options that ask for the whole check again. */
void request_print(const struct request *request, struct strings *words);

/* A copy of a text that lasts as long as the request. */
const char *request_keep(struct request *request, const char *text);

/* The same for words, quoted as one line for a shell. It empties the list. */
const char *request_keep_line(struct request *request, struct strings *words);

#endif
