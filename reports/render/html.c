/* Fills the template in page/ with its style, its script, and the records for the script to draw.
 */
#include "reports/render/renderers.h"

#include "base/embedded.h"
#include "oracle/format/value.h"
#include "reports/render/escape.h"
#include "reports/render/terminal.h"

#include <stdlib.h>

static json_t *format_json(const struct format *f) {
    return json_pack("{ss si si si si sb sb}", "name", f->name, "width", f->width, "mantissa",
                     f->mantissa, "bias", f->bias, "pad", f->pad, "float", format_is_float(f),
                     "signed", f->is_signed);
}

static json_t *example_json(const struct operation *op, const json_t *example) {
    const struct example e = entry_example(op, example);
    json_t *input = json_array();
    for (int i = 0; i < op->operands; i++) {
        json_array_append_new(input,
                              json_pack("[ss]", operand_name(op, i),
                                        value_text(operand_format(op, i), e.input.x[i]).text));
    }
    return json_pack("{so ss ss}", "input", input, "got", example_got(op->result, &e).text, "want",
                     value_expected(op->result, e.expected).text);
}

/* Whether its contract is other than the default in more than asking more of NaNs and flags. */
static bool is_relaxed(const json_t *entry, const struct operation *op) {
    const struct contract usual = contract_default(op);
    struct contract c;
    struct message unused;
    if (!entry_contract(entry, &c, &unused)) {
        return true;
    }
    c.nan = usual.nan;
    c.nan_bits = usual.nan_bits;
    c.flags = usual.flags;
    return c.bounded || contract_changes(&usual, &c) != 0;
}

/* An entry's values and verdict in words, which the script cannot work out for itself. */
static json_t *view_json(const json_t *entry) {
    const struct operation op = entry_operation(entry);
    json_t *examples = json_array();
    FOR_EACH(example, json_object_get(entry, "examples")) {
        json_array_append_new(examples, example_json(&op, example));
    }
    return json_pack("{sb so so so so so so so}", "relaxed", is_relaxed(entry, &op), "patterns",
                     view_patterns(entry), "verdict", json_text(view_verdict(entry, 0).text),
                     "rows", view_rows(entry), "examples", examples, "x", format_json(op.source),
                     "y", format_json(operand_format(&op, operation_lead(&op) + 1)), "result",
                     format_json(op.result));
}

/* Writes JSON with each '<' escaped, so that no text in it can end the script element early. */
static int write_inert(const char *bytes, size_t n, void *file) {
    for (size_t i = 0; i < n; i++) {
        if (bytes[i] == '<') {
            fputs("\\u003c", file);
        } else {
            fputc_unlocked(bytes[i], file);
        }
    }
    return 0;
}

static void print_data(FILE *file, const json_t *records) {
    json_t *data = json_pack("{ss ss ss so}", "title", view_title(records), "status",
                             status_names[records_status(records)], "totals",
                             view_totals(records).text, "records", json_deep_copy(records));
    FOR_EACH(record, json_object_get(data, "records")) {
        FOR_EACH(entry, record_checks(record)) {
            json_object_set_new(entry, "view", view_json(entry));
        }
    }
    json_dump_callback(data, write_inert, file, JSON_COMPACT);
    json_decref(data);
}

static void print_plain(FILE *file, const json_t *records) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = text_stream(&text, &size);
    terminal_print(stream, records);
    fclose(stream);
    print_escaped(file, text);
    free(text);
}

/* A slot that is none of these names a file in page/. */
static void print_slot(FILE *file, const char *name, const json_t *records) {
    if (strcmp(name, "data") == 0) {
        print_data(file, records);
    } else if (strcmp(name, "plain") == 0) {
        print_plain(file, records);
    } else if (strcmp(name, "title") == 0) {
        print_escaped(file, *view_title(records) ? view_title(records) : "everyfloat");
    } else if (strcmp(name, "totals") == 0) {
        fputs(view_totals(records).text, file);
    } else {
        fputs(embedded_text(embedded_page, name), file);
    }
}

/* The template marks each slot as {{NAME}}. */
void html_print(FILE *file, const void *records) {
    const char *rest = embedded_text(embedded_page, "page.html");
    for (const char *slot = strstr(rest, "{{"); slot; slot = strstr(rest, "{{")) {
        const char *name = slot + strlen("{{");
        const char *name_end = strstr(name, "}}");
        fwrite(rest, 1, (size_t)(slot - rest), file);
        print_slot(file, text_word("%.*s", (int)(name_end - name), name).text, records);
        rest = name_end + strlen("}}");
    }
    fputs(rest, file);
}
