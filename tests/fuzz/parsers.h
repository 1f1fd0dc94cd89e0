/* Feeds bytes to one of the project's parsers, for libFuzzer and for the test that replays its
 * findings. The first byte picks the parser, and the second a format or an operation. */
#ifndef TESTS_FUZZ_PARSERS_H
#define TESTS_FUZZ_PARSERS_H

#include "oracle/format/value.h"
#include "oracle/reference/flags.h"
#include "reports/record/merge.h"
#include "reports/render/diff.h"
#include "reports/render/renderers.h"
#include "reports/render/terminal.h"
#include "request/suite.h"
#include "subjects/spec.h"
#include "subjects/vector_file.h"

#include <everyfloat/text.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct sample {
    const char *text;
    int fd; /* Holds the same bytes. */
    struct operation op;
};

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static void parse_values(const struct sample *s) {
    const struct format *f = s->op.source;
    struct message error;
    struct x_range x_range;
    uint64_t bits = 0;
    uint64_t again = 0;
    bool rounded = false;
    if (value_parse(f, s->text, &bits, &rounded, &error)) {
        require(!(bits & ~format_mask(f)));
        require(value_parse(f, value_decimal(f, bits).text, &again, &rounded, &error));
        require(again == bits || format_decode(f, bits).kind == NUMBER_NAN);
    }
    require(!x_range_parse(f, s->text, &x_range, &error) ||
            x_range.at[x_range.count - 1].high <= format_mask(f));
    const char *ends[2];
    ef_f16_parse(s->text, &ends[0]);
    ef_bf16_parse(s->text, &ends[1]);
    require(ends[0] == ends[1]);
}

static void parse_names(const struct sample *s) {
    static const char *const options[] = {"round", "via", "nan", "max-ulp", "narrow", "ignore"};
    struct operation op;
    struct message error;
    require(!operation_parse(s->text, &op, &error) ||
            operation_find(operation_name(&op).text, &op));
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        contract_set(&(struct contract){0}, &s->op, options[i], s->text, &error);
    }
}

static void parse_vectors(const struct sample *s) {
    struct vector_reader *reader = allocate(1, sizeof *reader);
    struct vector vector;
    struct message error;
    reader->op = s->op;
    reader->fd = s->fd;
    for (size_t n = 0; vector_read(reader, &vector, 1, &n, &error) && n;) {
        char line[VECTOR_LINE];
        vector_write(&s->op, &vector, line);
        require(flags_answer(&s->op, &(struct contract){0}, vector.input).flags < 32);
    }
    free(reader);
}

static void no_diagnosis(struct check *whole, const struct check *parts, size_t count) {
    require(whole && parts && count);
}

static void parse_record(const struct sample *s) {
    static void (*const printers[])(FILE *, const void *) = {terminal_print, html_print,
                                                             junit_print, markdown_print};
    struct message error;
    json_t *record = record_read(text_word("/proc/self/fd/%d", s->fd).text, &error);
    json_t *records = json_pack("[o]", record);
    json_t *sources = json_pack("[s]", "sample");
    FILE *nowhere = fopen("/dev/null", "we");
    for (size_t i = 0; record && i < COUNT_OF(printers); i++) {
        printers[i](nowhere, records);
    }
    json_t *merged = record ? merge_records(records, sources, no_diagnosis, &error) : NULL;
    if (merged) {
        diff_print(nowhere, record, merged);
        FOR_EACH(entry, record_checks(merged)) {
            require(entry_validate(entry, &error));
        }
    }
    fclose(nowhere);
    json_decref(merged);
    json_decref(sources);
    json_decref(records);
}

static void parse_reply(const struct sample *s) {
    enum { N = 3 };
    uint64_t arrays[1 + MAX_OPERANDS][N] = {{0}};
    struct subject subject = {.op = s->op, .timeout = 0.01};
    struct progress_signs signs = {0};
    struct message error;
    require(exec_subject(&(struct spec){.text = "unused"}, &subject, &error));
    struct port port = {&subject, (char *)arrays,
                        .requests = open("/dev/null", O_WRONLY | O_CLOEXEC), .replies = s->fd,
                        .signs = &signs};
    const struct everyfloat_call call = {arrays[0], {arrays[1], arrays[2], arrays[3]}, .n = N};
    require(subject.driver->call(&port, &call, &error) != OUTCOME_DONE ||
            !strncmp(s->text, "EFB1\3", 5));
    close(port.requests);
    subject_free(&subject);
}

static void parse_suite(const struct sample *s) {
    struct suite suite = {0};
    struct message error = {{0}};
    require(suite_parse(s->text, &suite, &error) || !strncmp(error.text, "line ", 5));
    for (size_t i = 0; i < suite.count; i++) {
        require(suite.at[i].options.arguments.count == 1);
    }
    suite_free(&suite);
}

static void parse_bytes(const uint8_t *bytes, size_t size) {
    static void (*const parsers[])(const struct sample *) = {
        parse_values, parse_names, parse_vectors, parse_record, parse_reply, parse_suite};
    static const char *const operations[] = {"f16_add",
                                             "f64_fma",
                                             "e2m1_lt",
                                             "tf32_to_i8",
                                             "i64_to_e4m3",
                                             "u8_axpy",
                                             "e5m2fnuz_nextafter",
                                             "f32_exp"};
    if (size < 2) {
        return;
    }
    char *text = memcpy(allocate(size - 1, 1), bytes + 2, size - 2);
    struct sample sample = {text, memfd_create("sample", MFD_CLOEXEC), {0}};
    require(pwrite(sample.fd, text, size - 2, 0) == (ssize_t)size - 2);
    require(
        operation_find(operations[(uint8_t)(bytes[1] - '0') % COUNT_OF(operations)], &sample.op));
    parsers[(uint8_t)(bytes[0] - '0') % COUNT_OF(parsers)](&sample);
    close(sample.fd);
    free(text);
}

#endif
