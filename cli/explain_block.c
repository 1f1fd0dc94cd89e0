#include "cli/explain_block.h"

#include "oracle/fast/doubles.h"
#include "oracle/format/value.h"
#include "reports/render/explain.h"
#include "results/block_patterns.h"
#include "runner/job.h"
#include "sweeps/blocks/block_judge.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

/* What the subject gave. The worker writes it in shared memory. */
struct answer {
    uint32_t out[LARGEST_BLOCK];
    uint32_t scale;
};

struct question {
    struct block_oracle oracle;
    struct blocks blocks;
    size_t given; /* The elements that were typed. */
    struct answer *answer;
    double x[LARGEST_BLOCK];
    struct block block;
};

/* To dequantise, the scale comes first. */
static bool read_block(const struct strings *arguments, struct question *q, struct message *error) {
    const struct operation *op = &q->oracle.op;
    const size_t first = op->narrows ? 1 : 2;
    uint32_t elements[LARGEST_BLOCK];
    uint64_t bits = 0;
    bool rounded = false;
    if (arguments->count <= first || arguments->count - first > op->block_size) {
        return fail(error, "%s needs %s1 to %zu elements; the rest of the block is zeros",
                    operation_name(op).text, op->narrows ? "" : "a scale, and then ",
                    op->block_size);
    }
    q->given = arguments->count - first;
    for (size_t i = 0; i < q->given; i++) {
        if (!value_parse(op->source, arguments->at[first + i], &bits, &rounded, error)) {
            return false;
        }
        elements[i] = (uint32_t)bits;
    }
    if (!op->narrows && !value_parse(q->oracle.scale, arguments->at[1], &bits, &rounded, error)) {
        return false;
    }
    blocks_set_one(op, elements, q->given, (uint32_t)bits, &q->blocks);
    block_read(&q->oracle, q->blocks.in, op->block_size, q->x);
    q->block = (struct block){
        q->blocks.in, q->x, q->answer->out, (uint32_t)bits,
        .global = double_of(format_decode(format_in_table("f32"), q->blocks.global))};
    for (size_t i = 0; op->narrows && i < q->given; i++) {
        q->block.maximum =
            MAX_OF(q->block.maximum, elements[i] & ~(uint32_t)format_sign(op->source));
    }
    return true;
}

static void ask_work(struct worker *worker, const void *context, struct check *check) {
    const struct question *q = context;
    const struct operation *op = &q->oracle.op;
    struct block_results results;
    struct message error;
    text_set(&worker->status->doing, "on this block");
    if (!block_call(worker, 0, HOST_OWN, &q->blocks, &results)) {
        return;
    }
    memcpy(q->answer->out, results.out, op->block_size * op->result->size);
    q->answer->scale = (uint32_t)bits_load(results.scales, q->oracle.scale->size, 0);
    const bool agreed = blocks_judge(&(struct block_judge){.oracle = &q->oracle}, &q->blocks,
                                     &results, &check->tally, &error);
    check->status = STATUS_PASS;
    worker_report(worker, agreed ? OUTCOME_DONE : OUTCOME_ERROR, &error);
}

/* The first of the largest elements decides the sign of a scale that has one. */
static uint32_t right_scale(const struct question *q, const struct contract *c) {
    const struct block_oracle *o = &q->oracle;
    const double maximum = block_wide_value(o, q->block.maximum);
    const double *first = q->x;
    while (fabs(*first) != maximum) {
        first++;
    }
    const bool negative = o->op.block->largest < 0 && *first > 0;
    return block_right_scale(o, c, block_maximum(o, c, &q->block), q->block.global) |
           (negative ? (uint32_t)format_sign(o->scale) : 0);
}

/* Returns whether the block has a scale of its own. */
static bool print_scales(const struct question *q) {
    const struct block_oracle *o = &q->oracle;
    const struct contract *asked = &o->rule.contract;
    const double maximum = block_maximum(o, asked, &q->block);
    explain_row("maximum", "%s", block_code_text(&o->op, o->wide, q->block.maximum).text);
    if (isinf(maximum)) {
        explain_row("want", "anything: no specification says what Inf does to a block");
    } else if (isnan(maximum)) {
        explain_row("want", "a block in which each NaN decodes to a NaN");
    } else if (maximum == 0) {
        explain_row("want", "any block that decodes to zeros");
    }
    if (!isfinite(maximum) || maximum == 0) {
        return false;
    }
    explain_row("want scale", "%s", block_code_text(&o->op, o->scale, right_scale(q, asked)).text);
    for (size_t i = 0; scale_rule_names[i]; i++) {
        struct contract c = *asked;
        struct message unused;
        if (contract_set(&c, &o->op, "scale-rule", scale_rule_names[i], &unused)) {
            explain_row(i ? "" : "by rule", "%-9s %s", scale_rule_names[i],
                        block_code_text(&o->op, o->scale, right_scale(q, &c)).text);
        }
    }
    return true;
}

/* They are shown under the subject's scale, as they are judged. */
static void print_elements(const struct question *q, bool has_answer, bool scale_is_right) {
    const struct block_oracle *o = &q->oracle;
    const struct operation *op = &o->op;
    const double scale = block_scale_value(o, q->block.scale);
    if (op->narrows && (!isfinite(scale) || scale == 0)) {
        return;
    }
    const struct block_factor factor = block_factor(o, &q->block, scale_is_right);
    double values[LARGEST_BLOCK];
    uint32_t want[LARGEST_BLOCK];
    uint8_t wrong[LARGEST_BLOCK] = {0};
    block_values(o, &o->rule, &q->block, factor.usual, values);
    block_round(o, &o->rule, values, op->block_size, want);
    if (has_answer) {
        block_judge(o, &o->rule, &q->block, factor, want, wrong);
    }
    for (size_t i = 0; i < op->block_size; i++) {
        struct message text;
        if (i >= q->given && !wrong[i]) {
            continue;
        }
        text_set(
            &text, "%s   scaled %.9g   want %s",
            block_code_text(op, op->source, (uint32_t)bits_load(q->block.in, op->source->size, i))
                .text,
            values[i],
            block_code_text(op, op->result, (uint32_t)bits_load(want, op->result->size, i)).text);
        if (has_answer) {
            text_add(&text, "   got %s%s",
                     block_code_text(op, op->result,
                                     (uint32_t)bits_load(q->block.got, op->result->size, i))
                         .text,
                     wrong[i] ? ": WRONG" : "");
        }
        explain_row(text_word("x[%zu]", i).text, "%s", text.text);
    }
}

/* `tally` is NULL if there is no subject. */
static void print_block(struct question *q, const struct tally *tally) {
    const struct block_oracle *o = &q->oracle;
    bool has_elements = true;
    bool scale_is_right = true;
    printf("%s\n", operation_name(&o->op).text);
    if (o->op.block->has_global) {
        explain_row("global", "%s", value_text(format_in_table("f32"), q->blocks.global).text);
    }
    if (!o->op.narrows) {
        explain_row("scale", "%s", block_code_text(&o->op, o->scale, q->block.scale).text);
    } else if (tally) {
        has_elements = print_scales(q);
        q->block.scale = q->answer->scale;
        for (enum region region = 0; region < REGIONS; region++) {
            scale_is_right = scale_is_right && !block_tally_count(&tally->blocks, false, region);
        }
        explain_row("got scale", "%s%s", block_code_text(&o->op, o->scale, q->block.scale).text,
                    scale_is_right || !has_elements ? "" : ": WRONG");
    } else {
        has_elements = print_scales(q);
        q->block.scale = has_elements ? right_scale(q, &o->rule.contract) : 0;
    }
    if (has_elements) {
        print_elements(q, tally != NULL, scale_is_right);
    }
}

static enum exit_code tell_answer(struct question *q, const struct check *check,
                                  struct message *error) {
    if (check->status != STATUS_PASS && check->status != STATUS_FAIL) {
        *error = check->reason;
        return EXIT_UNANSWERED;
    }
    print_block(q, check->status == STATUS_PASS ? &check->tally : NULL);
    if (check->status == STATUS_FAIL) {
        explain_row("subject", "%s", check_death(check)->text.text);
        return EXIT_WRONG;
    }
    for (enum symptom symptom = 0; symptom < SYMPTOMS; symptom++) {
        for (enum region region = 0; region < REGIONS; region++) {
            if (check->tally.blocks.at[symptom][region].count) {
                explain_row("subject", "WRONG: %s", symptom_texts[symptom]);
            }
        }
    }
    if (!check->tally.mismatches) {
        explain_row("subject", "%s", check->tally.unjudged ? "unjudged" : "right");
    }
    return check->tally.mismatches ? EXIT_WRONG : EXIT_PASS;
}

static enum exit_code answer(const struct options *options, struct task *task, struct question *q,
                             struct message *error) {
    if (option(options, OPTION_GOT)) {
        text_set(error, "--got does not go with a block format");
        return EXIT_UNANSWERED;
    }
    if (!read_block(&options->arguments, q, error)) {
        return EXIT_UNANSWERED;
    }
    if (!task->request.kind) {
        print_block(q, NULL);
        return EXIT_PASS;
    }
    if (!task_plan(task, error) || !task_build(task, error)) {
        return EXIT_UNANSWERED;
    }
    run_job(
        &(struct job){&task->subject, 1, task->request.settings.host_env, ask_work, .context = q},
        task);
    return tell_answer(q, &task->check, error);
}

enum exit_code explain_block(const struct options *options, struct task *task,
                             struct message *error) {
    const struct request *request = &task->request;
    struct answer *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        text_set(error, "out of memory");
        return EXIT_UNANSWERED;
    }
    struct question q = {block_oracle_open(&request->op, &request->contract, true),
                         blocks_make(&request->op, 1), .answer = shared};
    if (option(options, OPTION_SCALE)) {
        q.blocks.global = request->domain.scales.at->scale;
    }
    const enum exit_code code = answer(options, task, &q, error);
    block_oracle_close(&q.oracle);
    blocks_free(&q.blocks);
    munmap(shared, sizeof *shared);
    return code;
}
