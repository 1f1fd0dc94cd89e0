/* everyfloat vectors: writes cases in TestFloat's layout. */
#include "cli/command.h"
#include "methods/method.h"
#include "oracle/reference/flags.h"
#include "subjects/vector_file.h"

#include <stdlib.h>

enum { BATCH = 2048 };

static size_t write_batch(const struct domain *domain, const struct contract *c, struct range range,
                          char *text) {
    struct batch batch = batch_make(&domain->op, BATCH);
    char *end = text;
    domain_fill(domain, range, &batch);
    for (size_t i = 0; i < batch.n; i++) {
        const struct input input = batch_input(&batch, i);
        const struct flagged answer = flags_answer(&domain->op, c, input);
        if (answer.expected.rule != EXPECT_OPEN) {
            const uint64_t result = flags_ieee_result(domain->op.result, answer.expected);
            end = vector_write(&domain->op, &(struct vector){input, result, answer.flags, 0}, end);
        }
    }
    batch_free(&batch);
    return (size_t)(end - text);
}

/* This command forks no worker, so it may use threads itself. */
static uint64_t write_all(const struct domain *domain, const struct contract *c,
                          const struct settings *settings) {
    enum { ROUND = 64 };
    char(*texts)[BATCH * VECTOR_LINE] = allocate(ROUND, sizeof *texts);
    uint64_t bytes = 0;
    for (uint64_t first = 0; first < domain->count && !ferror(stdout) && !process_interrupted();
         first += (uint64_t)ROUND * BATCH) {
        size_t lengths[ROUND];
#pragma omp parallel for schedule(dynamic) num_threads(settings->threads)
        for (size_t k = 0; k < ROUND; k++) {
            const uint64_t at = MIN_OF(first + k * BATCH, domain->count);
            lengths[k] = write_batch(
                domain, c, (struct range){at, MIN_OF(BATCH, domain->count - at)}, texts[k]);
        }
        for (size_t k = 0; k < ROUND; k++) {
            bytes += fwrite(texts[k], 1, lengths[k], stdout);
        }
    }
    free(texts);
    return bytes;
}

static bool write_vectors(const struct request *request, struct message *error) {
    const struct method *method = method_for(request);
    if (method->cannot_list) {
        return fail(error, "%s", method->cannot_list);
    }
    if (request->op.kind == OPERATION_SCALED) {
        return fail(error, "%s", SCALES_HAVE_NO_VECTORS);
    }
    if (!flags_defined(&request->contract)) {
        return fail(error, "IEEE 754 gives no flags for %s",
                    contract_text(&request->contract, request->op.result).text);
    }
    const bool full = request->settings.effort == EFFORT_FULL;
    const struct domain domain =
        domain_thinned(&request->domain, full ? DENSITY_WALK : DENSITY_TOUCH);
    if (!write_all(&domain, &request->contract, &request->settings) && !ferror(stdout)) {
        return fail(error, "the contract leaves every result open");
    }
    return true;
}

static enum exit_code vectors(const struct options *options, struct message *error) {
    if (options->arguments.count != 1) {
        text_set(error, "vectors takes one operation, as in: everyfloat vectors bf16_add");
        return EXIT_UNANSWERED;
    }
    struct request request;
    const bool written =
        request_read(&request, options, false, error) && write_vectors(&request, error);
    request_free(&request);
    return written ? EXIT_PASS : EXIT_UNANSWERED;
}

const struct command vectors_command = {
    .name = "vectors",
    .arguments = "OPERATION",
    .summary = "write hard cases in TestFloat's layout",
    .help =
        "Writes a line for each case: the operands, the result and the five IEEE flags, in hex.\n"
        "There are some tens of thousands; with --full, all the inputs that 'check' would run.\n\n"
        "Examples:\n"
        "  everyfloat vectors bf16_mulAdd --round up >cases.txt\n"
        "  everyfloat vectors e4m3_add | ./simulator | everyfloat check e4m3_add --vectors -\n",
    .groups = GROUP_CONTRACT | GROUP_INPUTS,
    .run = vectors,
};
