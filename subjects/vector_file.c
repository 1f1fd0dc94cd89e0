#include "subjects/vector_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FIELDS = MAX_OPERANDS + 2, FLAG_BITS = 0x1F };

/* The kinds of character. A hex digit also has its value in the low four bits. A GAP separates
 * fields, and a STOP ends them: it is a line's end or a comment's start. Anything else is 0. */
enum { DIGIT = 0x10, GAP = 0x20, STOP = 0x40 };

/* clang-format off */
static const uint8_t kinds[256] = {
    ['0'] = DIGIT | 0,  ['1'] = DIGIT | 1,  ['2'] = DIGIT | 2,  ['3'] = DIGIT | 3,
    ['4'] = DIGIT | 4,  ['5'] = DIGIT | 5,  ['6'] = DIGIT | 6,  ['7'] = DIGIT | 7,
    ['8'] = DIGIT | 8,  ['9'] = DIGIT | 9,
    ['a'] = DIGIT | 10, ['b'] = DIGIT | 11, ['c'] = DIGIT | 12,
    ['d'] = DIGIT | 13, ['e'] = DIGIT | 14, ['f'] = DIGIT | 15,
    ['A'] = DIGIT | 10, ['B'] = DIGIT | 11, ['C'] = DIGIT | 12,
    ['D'] = DIGIT | 13, ['E'] = DIGIT | 14, ['F'] = DIGIT | 15,
    [' '] = GAP, ['\t'] = GAP, [','] = GAP, [';'] = GAP, ['"'] = GAP,
    ['\n'] = STOP, ['\r'] = STOP, ['#'] = STOP,
};
/* clang-format on */

static unsigned kind_at(const char *c) {
    return c[0] == '/' && c[1] == '/' ? STOP : kinds[(unsigned char)*c];
}

static bool ends_field(const char *c) {
    return kind_at(c) & (GAP | STOP);
}

static const char *skip_hex_prefix(const char *c) {
    return c[0] == '0' && (c[1] == 'x' || c[1] == 'X') ? c + 2 : c;
}

struct fields {
    uint64_t values[MOST_FIELDS];
    int count;
    int numbers; /* How many look like a number: hex, and not a lone letter. */
    bool starts_with_number;
    const char *bad; /* The first field that is empty, is not hex, or is too long for 64 bits. */
    int bad_length;
};

/* Adds the field that begins at `start`, and returns its end. */
static const char *add_field(const char *start, struct fields *f) {
    const char *digits = skip_hex_prefix(start);
    const char *c = digits;
    uint64_t value = 0;
    uint64_t lost = 0;
    for (; kinds[(unsigned char)*c] & DIGIT; c++) {
        lost |= value >> 60;
        value = value << 4 | (kinds[(unsigned char)*c] & 0xF);
    }
    const bool is_hex = c > digits && ends_field(c) && !lost;
    while (!ends_field(c)) {
        c++;
    }
    const size_t length = (size_t)(c - start);
    bool is_number = false;
    if (is_hex) {
        is_number = length > 1 || value < 10;
    } else {
        /* A simulator writes x or z for a digit that it does not know. */
        is_number = length > 1 && strspn(start, "xXzZ0123456789") >= length;
        if (!f->bad) {
            f->bad = start;
            f->bad_length = (int)MIN_OF(length, 40);
        }
    }
    if (f->count == 0) {
        f->starts_with_number = is_number;
    }
    f->numbers += is_number;
    f->values[MIN_OF(f->count, MOST_FIELDS - 1)] = value;
    f->count++;
    return c;
}

/* Splits a line that ends in CR or LF, and returns that end. */
static const char *split(const char *c, struct fields *f) {
    for (;;) {
        int commas = 0;
        for (; kind_at(c) == GAP; c++) {
            commas += *c == ',' || *c == ';';
        }
        if (kind_at(c) == STOP) {
            break;
        }
        const bool after_empty_cell = f->count > 0 && commas > 1;
        if (after_empty_cell && !f->bad) {
            f->bad = c;
        }
        c = add_field(c, f);
    }
    while (*c != '\n' && *c != '\r') {
        c++;
    }
    return c;
}

/* Whether a line has a value for each operand and for the result, with other text among them, as in
 * "a=3C00 b:0 r=16'hxxxx". A run of digits counts as a value if it follows "=" or "NAME:", or if it
 * has the format's full width. As above, x and z count as digits. */
static bool holds_a_case(const struct operation *op, const char *line, const char *end) {
    int values = 0;
    for (const char *c = line; c < end && kind_at(c) != STOP;) {
        c = skip_hex_prefix(c);
        const size_t digits = strspn(c, "0123456789abcdefABCDEFxXzZ");
        const unsigned char before = c > line ? (unsigned char)c[-1] : ' ';
        const bool ends_word = !isalpha((unsigned char)c[digits]);
        const bool follows_name =
            c > line + 1 && strchr("=:", before) && !isdigit((unsigned char)c[-2]);
        const bool assigned = ends_word && (before == '=' || follows_name);
        const bool has_figure = strcspn(c, "0123456789") < digits;
        const bool stands_alone = ends_word && (!isalpha(before) || before == 'h');
        const bool full_width = digits == 2 * op->source->size || digits == 2 * op->result->size;
        const bool is_value = assigned || (full_width && (has_figure || stands_alone));
        if (digits > 0 && is_value) {
            values++;
        }
        c += MAX_OF(digits, 1);
    }
    return values > op->operands;
}

/* Whether a line is a title or names the columns. Only a line before the first case can be. */
static bool is_header(const struct vector_reader *r, const struct fields *f, const char *line,
                      const char *end) {
    const bool after_first_case = r->fields != 0;
    if (after_first_case || f->count == 0) {
        return false;
    }
    if (f->starts_with_number || 2 * f->numbers >= f->count) {
        return false;
    }
    if (!f->bad) { /* Lone letters, as in "a,b,c". In a 4-bit format, those could be a case. */
        return f->numbers == 0 && r->op.source->width > 4;
    }
    return !holds_a_case(&r->op, line, end);
}

/* Whether the fields are all hex, and as many as a case needs. */
static bool check_fields(const struct vector_reader *r, const struct fields *f,
                         struct message *error) {
    const int operands = r->op.operands;
    if (f->bad) {
        struct word shown = text_word("%.*s", f->bad_length, f->bad);
        for (char *c = shown.text; *c; c++) {
            *c = (char)(*c < ' ' ? '?' : *c);
        }
        return fail(error, "'%s' is not a bit pattern in hex", shown.text);
    }
    if (r->fields) {
        if (f->count != r->fields) {
            return fail(error, "it has %d fields, but the cases before it have %d", f->count,
                        r->fields);
        }
        return true;
    }
    if (f->count <= operands || f->count > operands + 2) {
        return fail(error, "it has %d fields, but %s has %d operand%s, a result and maybe flags",
                    f->count, operation_name(&r->op).text, operands, operands > 1 ? "s" : "");
    }
    if (f->numbers == 0) {
        return fail(error, "its letters could be a header or a case; put # before a header, or "
                           "write values as 0A");
    }
    return true;
}

static bool take_case(struct vector_reader *r, const struct fields *f, struct vector *vector,
                      struct message *error) {
    const int operands = r->op.operands;
    if (!check_fields(r, f, error)) {
        return false;
    }
    r->fields = f->count;
    *vector = (struct vector){.result = f->values[operands],
                              .flags = vector_has_flags(r) ? f->values[operands + 1] : 0,
                              .line = r->line};
    for (int i = 0; i <= operands; i++) {
        const struct format *format = i < operands ? operand_format(&r->op, i) : r->op.result;
        if (f->values[i] & ~format_mask(format)) {
            return fail(error, "field %d, %" PRIX64 ", has bits that %s lacks", i + 1, f->values[i],
                        format->name);
        }
    }
    memcpy(vector->input.x, f->values, (size_t)operands * sizeof *f->values);
    if (vector->flags > FLAG_BITS) {
        return fail(error, "%" PRIX64 " is not a set of the five flags", vector->flags);
    }
    return true;
}

/* Reads until the buffer holds a line of the longest length, or else all that is left. */
static bool refill(struct vector_reader *r, struct message *error) {
    memmove(r->buffer, r->buffer + r->start, r->end - r->start);
    r->end -= r->start;
    r->start = 0;
    while (!r->ended && r->end < 2 * LONGEST_VECTOR_LINE) {
        const ssize_t n = read(r->fd, r->buffer + r->end, sizeof r->buffer - 2 - r->end);
        if (n < 0) {
            return fail(error, "cannot read it: %s", strerror(errno));
        }
        r->ended = n == 0;
        r->end += (size_t)n;
        r->bytes += (size_t)n;
    }
    memcpy(r->buffer + r->end, "\n", 2); /* So that `split` always finds a line's end. */
    if (r->line == 0) {                  /* The file may start with a byte order mark. */
        if (!strncmp(r->buffer, "\xFF\xFE", 2) || !strncmp(r->buffer, "\xFE\xFF", 2)) {
            return fail(error, "it is in UTF-16; save it as UTF-8 or ASCII");
        }
        if (!strncmp(r->buffer, "\xEF\xBB\xBF", 3)) {
            r->start = 3;
        }
    }
    return true;
}

/* Reads the buffer's next line. If it is a case, this appends it to `cases`. */
static bool read_line(struct vector_reader *r, struct vector *cases, size_t *count,
                      struct message *error) {
    const char *line = r->buffer + r->start;
    struct fields f = {0};
    const char *end = split(line, &f);
    const size_t length = (size_t)(end - line);
    const bool ends_in_crlf = end[0] == '\r' && end[1] == '\n';
    r->line++;
    r->start += length + (ends_in_crlf ? 2 : 1);
    if (length > LONGEST_VECTOR_LINE) {
        return fail(error, "it is longer than %d bytes", LONGEST_VECTOR_LINE);
    }
    if (f.count == 0) {
        return true;
    }
    if (is_header(r, &f, line, end)) {
        r->titles++;
        return true;
    }
    return take_case(r, &f, &cases[(*count)++], error);
}

bool vector_read(struct vector_reader *r, struct vector *cases, size_t room, size_t *count,
                 struct message *error) {
    *count = 0;
    while (*count < room) {
        const bool running_low = !r->ended && r->end - r->start <= LONGEST_VECTOR_LINE + 1;
        if (running_low && !refill(r, error)) {
            return false;
        }
        if (r->start >= r->end) {
            break;
        }
        if (!read_line(r, cases, count, error)) {
            return fail(error, "line %" PRIu64 ": %s", r->line, error->text);
        }
    }
    return true;
}

static char *write_field(char *at, uint64_t x, size_t digits, char after) {
    for (size_t i = 0; i < digits; i++) {
        at[i] = "0123456789ABCDEF"[x >> (4 * (digits - 1 - i)) & 0xF];
    }
    at[digits] = after;
    return at + digits + 1;
}

char *vector_write(const struct operation *op, const struct vector *vector, char *line) {
    for (int i = 0; i < op->operands; i++) {
        line = write_field(line, vector->input.x[i], 2 * operand_format(op, i)->size, ' ');
    }
    const size_t result_digits = op->result == &format_bool ? 1 : 2 * op->result->size;
    line = write_field(line, vector->result, result_digits, ' ');
    return write_field(line, vector->flags, 2, '\n');
}
