#include "subjects/vector_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FIELDS = MAX_OPERANDS + 2, FLAG_BITS = 0x1F };

/* A hex digit has its value and DIGIT. */
enum { DIGIT = 0x10, GAP = 0x20, STOP = 0x40 };

#define LETTER(n) ['a' + (n)] = DIGIT + 10 + (n), ['A' + (n)] = DIGIT + 10 + (n)
static const uint8_t kinds[256] = {
    ['0'] = DIGIT, DIGIT + 1,   DIGIT + 2,   DIGIT + 3,     DIGIT + 4,     DIGIT + 5,
    DIGIT + 6,     DIGIT + 7,   DIGIT + 8,   DIGIT + 9,     LETTER(0),     LETTER(1),
    LETTER(2),     LETTER(3),   LETTER(4),   LETTER(5),     [' '] = GAP,   ['\t'] = GAP,
    [','] = GAP,   [';'] = GAP, ['"'] = GAP, ['\n'] = STOP, ['\r'] = STOP, ['#'] = STOP,
};

static unsigned kind_at(const char *c) {
    return c[0] == '/' && c[1] == '/' ? STOP : kinds[(unsigned char)*c];
}

struct fields {
    uint64_t values[MOST_FIELDS];
    int count;
    int numbers; /* Those that look like one: hex, and not a lone letter. */
    bool starts_as_case;
    const char *bad; /* The first that is not hex, or is too long for 64 bits. */
    int bad_length;
};

/* Splits a line that ends in CR or LF, and returns that end. */
static const char *split(const char *c, struct fields *f) {
    for (;; f->count++) {
        int commas = 0;
        for (; kind_at(c) == GAP; c++) {
            commas += *c == ',' || *c == ';';
        }
        if (kind_at(c) == STOP) {
            while (*c != '\n' && *c != '\r') {
                c++;
            }
            return c;
        }
        const char *start = c;
        f->bad = !f->bad && f->count && commas > 1 ? c : f->bad; /* An empty cell. */
        c += c[0] == '0' && (c[1] | 0x20) == 'x' ? 2 : 0;
        const char *digits = c;
        uint64_t value = 0;
        uint64_t lost = 0;
        for (unsigned kind = 0; (kind = kinds[(unsigned char)*c]) & DIGIT; c++) {
            lost |= value >> 60;
            value = value << 4 | (kind & 0xF);
        }
        const bool good = c > digits && kind_at(c) >= GAP && !lost;
        while (kind_at(c) < GAP) {
            c++;
        }
        f->values[MIN_OF(f->count, MOST_FIELDS - 1)] = value;
        /* A simulator writes x or z for a digit that it does not know. */
        const bool unknown =
            !good && c - start > 1 && strspn(start, "xXzZ0123456789") >= (size_t)(c - start);
        const bool number = unknown || (good && (c - start > 1 || value < 10));
        f->numbers += number;
        f->starts_as_case = f->count ? f->starts_as_case : number;
        if (!good && !f->bad) {
            f->bad = start;
            f->bad_length = (int)MIN_OF(c - start, 40);
        }
    }
}

/* Whether a line has a value for each operand and for the result, though with other text among
 * them, as in "a=3C00 b:0 r=16'hxxxx". A value follows a name and = or :, or is as long as the
 * format's. A simulator writes x or z for a digit that it does not know. */
static bool holds_a_case(const struct operation *op, const char *line, const char *end) {
    int values = 0;
    for (const char *c = line; c < end && kind_at(c) != STOP;) {
        c += c[0] == '0' && tolower((unsigned char)c[1]) == 'x' ? 2 : 0;
        const size_t digits = strspn(c, "0123456789abcdefABCDEFxXzZ");
        const unsigned char before = c > line ? (unsigned char)c[-1] : ' ';
        const bool ends_word = !isalpha((unsigned char)c[digits]);
        const bool follows_name =
            c > line + 1 && strchr("=:", before) && !isdigit((unsigned char)c[-2]);
        const bool assigned = ends_word && (before == '=' || follows_name);
        const bool has_figure = strcspn(c, "0123456789") < digits;
        const bool stands_alone = ends_word && (!isalpha(before) || before == 'h');
        const bool full_width = digits == 2 * op->source->size || digits == 2 * op->result->size;
        values += digits && (assigned || (full_width && (has_figure || stands_alone)));
        c += MAX_OF(digits, 1);
    }
    return values > op->operands;
}

/* Whether a line before the first case names the columns, or the file. */
static bool is_header(const struct vector_reader *r, const struct fields *f, const char *line,
                      const char *end) {
    if (r->fields || !f->count || f->starts_as_case || 2 * f->numbers >= f->count) {
        return false;
    }
    if (!f->bad) { /* Lone letters, as in "a,b,c". Those are whole values of a 4-bit format. */
        return f->numbers == 0 && r->op.source->width > 4;
    }
    return !holds_a_case(&r->op, line, end);
}

static bool take(struct vector_reader *r, const struct fields *f, struct vector *vector,
                 struct message *error) {
    const int operands = r->op.operands;
    if (f->bad) {
        struct word shown = text_word("%.*s", f->bad_length, f->bad);
        for (char *c = shown.text; *c; c++) {
            *c = (char)(*c < ' ' ? '?' : *c);
        }
        return fail(error, "'%s' is not a bit pattern in hex", shown.text);
    }
    if (r->fields ? f->count != r->fields : f->count <= operands || f->count > operands + 2) {
        return r->fields
                   ? fail(error, "it has %d fields, but the cases before it have %d", f->count,
                          r->fields)
                   : fail(error,
                          "it has %d fields, but %s has %d operand%s, a result and maybe flags",
                          f->count, operation_name(&r->op).text, operands, operands > 1 ? "s" : "");
    }
    if (!r->fields && f->numbers == 0) {
        return fail(error, "its letters could be a header or a case; put # before a header, or "
                           "write values as 0A");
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
    return vector->flags <= FLAG_BITS ||
           fail(error, "%" PRIX64 " is not a set of the five flags", vector->flags);
}

/* Leaves at least one line of the longest length in the buffer, or else the rest of the input. */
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
    memcpy(r->buffer + r->end, "\n", 2);
    if (r->line == 0 &&
        (!strncmp(r->buffer, "\xFF\xFE", 2) || !strncmp(r->buffer, "\xFE\xFF", 2))) {
        return fail(error, "it is in UTF-16; save it as UTF-8 or ASCII");
    }
    r->start = r->line == 0 && !strncmp(r->buffer, "\xEF\xBB\xBF", 3) ? 3 : 0;
    return true;
}

bool vector_read(struct vector_reader *r, struct vector *cases, size_t room, size_t *count,
                 struct message *error) {
    for (*count = 0; *count < room;) {
        if (!r->ended && r->end - r->start <= LONGEST_VECTOR_LINE + 1 && !refill(r, error)) {
            return false;
        }
        if (r->start >= r->end) {
            break;
        }
        const char *line = r->buffer + r->start;
        struct fields f = {0};
        const char *end = split(line, &f);
        r->line++;
        r->start += (size_t)(end - line) + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        const bool title = is_header(r, &f, line, end);
        r->titles += title;
        if (!(end - line <= LONGEST_VECTOR_LINE ||
              fail(error, "it is longer than %d bytes", LONGEST_VECTOR_LINE)) ||
            (f.count && !title && !take(r, &f, &cases[(*count)++], error))) {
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
    line = write_field(line, vector->result, op->result == &format_bool ? 1 : 2 * op->result->size,
                       ' ');
    return write_field(line, vector->flags, 2, '\n');
}
