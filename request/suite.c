#include "request/suite.h"

#include "base/names.h"
#include "request/subject_options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_GROUPS = GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE | GROUP_INPUTS | GROUP_RUN |
                  GROUP_SCALES | GROUP_NOTE,
    MOST_WORDS = 1000 /* Of a check, with its defaults. */
};

char *suite_load(const char *path, struct message *error) {
    FILE *file = fopen(path, "re");
    char *text = allocate(LARGEST_SUITE + 2, 1);
    const size_t size = file ? fread(text, 1, LARGEST_SUITE + 1, file) : 0;
    bool is_good = false;
    if (!file || ferror(file)) {
        text_set(error, "cannot read '%s': %s", path, strerror(errno));
    } else if (size > LARGEST_SUITE) {
        text_set(error, "'%s' is too large: a suite may have 1 MiB", path);
    } else if (strlen(text) < size) {
        text_set(error, "'%s' is not plain text. If it is in UTF-16, save it as UTF-8", path);
    } else {
        is_good = true;
    }
    if (file) {
        fclose(file);
    }
    if (!is_good) {
        free(text);
        return NULL;
    }
    return text;
}

struct reader {
    const char *next;
    size_t line;
};

static bool skip(struct reader *r, const char *text) {
    const bool is_there = strncmp(r->next, text, strlen(text)) == 0;
    r->next += is_there ? strlen(text) : 0;
    return is_there;
}

static bool skip_line_end(struct reader *r) {
    const bool is_there = skip(r, "\r\n") || skip(r, "\n") || skip(r, "\r");
    r->line += is_there;
    return is_there;
}

/* A backslash that ends a line. Spaces after it cannot be seen, so they make no difference. */
static bool skip_continuation(struct reader *r) {
    if (*r->next != '\\') {
        return false;
    }
    struct reader after = {r->next + 1 + strspn(r->next + 1, " \t"), r->line};
    const bool is_there = skip_line_end(&after) || !*after.next;
    if (is_there) {
        *r = after;
    }
    return is_there;
}

/* Copies the next line, with its continuations and without its comment. */
static bool read_line(struct reader *r, char *line, struct message *error) {
    static const char no_break_space[] = "\xC2\xA0";
    char *end = line;
    char quote = '\0';
    while (*r->next && !skip_line_end(r)) {
        const char c = *r->next;
        const bool starts_word = end == line || end[-1] == ' ' || end[-1] == '\t';
        if (skip_continuation(r)) {
            continue;
        }
        if (!quote && skip(r, no_break_space)) {
            *end++ = ' ';
        } else if (!quote && (skip(r, "‘") || skip(r, "“"))) {
            return fail(error, "it has a curly quote, where ' or \" is needed");
        } else if (!quote && c == '#' && starts_word) {
            r->next += strcspn(r->next, "\r\n");
        } else {
            *end++ = *r->next++;
            if (c == '\\' && quote != '\'') {
                *end++ = *r->next++;
            } else if (quote ? c == quote : c == '\'' || c == '"') {
                quote = (char)(quote ? '\0' : c);
            }
        }
    }
    *end = '\0';
    if (quote) {
        return fail(error, "its %c is not closed. To go on to the next line, end this one with \\",
                    quote);
    }
    return true;
}

/* The options after the first word, or after "everyfloat check" in a line that was pasted. */
static bool parse_words(const struct strings *words, struct options *options,
                        struct message *error) {
    size_t first = 0;
    while (first < words->count &&
           (name_equal(words->at[first], "everyfloat") || name_equal(words->at[first], "check"))) {
        first++;
    }
    struct strings command = {0};
    strings_add(&command, "a line of a suite");
    for (size_t i = first; i < words->count; i++) {
        strings_add(&command, "%s", words->at[i]);
    }
    const bool is_parsed = options_parse(options, command.count, command.at, LINE_GROUPS, error);
    strings_free(&command);
    if (is_parsed && (options->help || options->arguments.count != 1)) {
        return fail(error, "it must have one operation, or the word default, and then only "
                           "options. A comment starts with #");
    }
    return is_parsed;
}

static size_t word_count(const struct options *options) {
    size_t count = 0;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        count += options->values[id].count;
    }
    return count;
}

static bool add_line(struct suite *suite, struct options *defaults, const struct options *own,
                     size_t line, struct message *error) {
    if (word_count(defaults) + word_count(own) > MOST_WORDS) {
        return fail(error, "a check may have %d options", MOST_WORDS);
    }
    if (name_equal(own->arguments.at[0], "default")) {
        if (!word_count(own)) {
            options_free(defaults);
            *defaults = (struct options){0};
        }
        for (enum option_id id = 0; id < OPTION_COUNT; id++) {
            options_take(defaults, own, id);
        }
        return true;
    }
    if (suite->count == MOST_SUITE_CHECKS) {
        return fail(error, "a suite may have %d checks", MOST_SUITE_CHECKS);
    }
    struct options all = options_copy(defaults);
    strings_add_all(&all.arguments, &own->arguments);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        options_take(&all, own, id);
    }
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!option(own, id) && !subject_can_use(&all, id)) {
            strings_free(&all.values[id]); /* Such as a default --include, for Python code. */
        }
    }
    suite->at = reallocate(suite->at, (suite->count + 1) * sizeof *suite->at);
    suite->at[suite->count++] = (struct suite_check){line, all};
    return true;
}

bool suite_parse(const char *text, struct suite *suite, struct message *error) {
    struct reader reader = {text, 1};
    struct options defaults = {0};
    char *line = allocate(strlen(text) + 1, 1);
    bool ok = true;
    skip(&reader, "\xEF\xBB\xBF"); /* Windows editors put a byte-order mark first. */
    while (ok && *reader.next) {
        const size_t number = reader.line;
        struct strings words = {0};
        struct options own = {0};
        ok = read_line(&reader, line, error) && strings_split(&words, line, error);
        if (ok && words.count) {
            ok =
                parse_words(&words, &own, error) && add_line(suite, &defaults, &own, number, error);
        }
        if (!ok) {
            text_set(error, "line %zu: %s", number, error->text);
        }
        options_free(&own);
        strings_free(&words);
    }
    options_free(&defaults);
    free(line);
    return ok;
}

void suite_free(struct suite *suite) {
    for (size_t i = 0; i < suite->count; i++) {
        options_free(&suite->at[i].options);
    }
    free(suite->at);
}
