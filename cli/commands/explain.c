/* everyfloat explain: shows how one input rounds, and judges a result for it. */
#include "reports/render/explain.h"
#include "cli/command.h"
#include "cli/explain_block.h"
#include "oracle/format/value.h"
#include "results/statement.h"
#include "results/wording.h"
#include "runner/job.h"
#include "sweeps/cause/search.h"
#include "sweeps/patterns/claims.h"
#include "sweeps/probe.h"

#include <stdlib.h>

/* Prints the likeliest thing that is true of this one result. */
static void print_pattern(const struct check *check, const struct example *example) {
    struct oracle oracle = oracle_open(&check->op, &check->contract, TIER_DIRECT);
    const struct claim claim = claims_likeliest(check, &oracle, example, 1);
    const char *kind = pattern_kind_names[pattern_kind_of(&claim)];
    if (claim.kind == CLAIM_NONE) {
        explain_row("pattern", "%s: nothing simple gives this result", kind);
    } else {
        explain_row("pattern", "%s: %sit %s", kind, claim_is_model(&claim) ? "as if " : "",
                    claim_words(check, &claim, example).text);
    }
    oracle_close(&oracle);
}

/* Prints the plausible contracts that give this result, and differ least from the one asked for. */
static void print_contracts(const struct check *check, const struct example *example) {
    enum { SHOWN = 4 };
    struct cause_search search = cause_search_open(check);
    cause_search_learn(&search, example);
    size_t shown = 0;
    size_t fewest_changes = 2;
    for (const struct contract *c = cause_search_next(&search);
         c && shown < SHOWN && contract_changes(&check->contract, c) <= fewest_changes;
         c = cause_search_next(&search)) {
        const bool rounds_earlier = contract_rounds_earlier(&check->contract, c);
        if (!cause_is_plausible_for(check, c, example)) {
            continue;
        }
        const struct message text = contract_text(c, check->op.result);
        explain_row(shown++ ? "" : "right if", "%s: %s",
                    contract_describe(&check->contract, c).text,
                    text.text[0] ? text.text : "the default");
        /* Formats come widest first, and after one that fits, a narrower would explain less. */
        fewest_changes = rounds_earlier ? 0 : contract_changes(&check->contract, c);
    }
    if (!shown) {
        explain_row("right if", "nothing: no likely contract gives this result");
    }
    cause_search_close(&search);
}

static bool judge(const struct check *check, const char *label, const struct example *example) {
    const struct format *result = check->op.result;
    if (example->misfit && example->expected.rule != EXPECT_OPEN) {
        putchar('\n');
        explain_row(label, "%s: WRONG", example_got(result, example).text);
        explain_row("want", "%s", value_expected(result, example->expected).text);
        return false;
    }
    const bool right = explain_verdict(&check->op, &check->contract, label, example);
    if (!right) {
        print_pattern(check, example);
        print_contracts(check, example);
    }
    return right;
}

/* Leaves the subject's result in the tally's `worst`. */
static void ask_work(struct worker *worker, const void *context, struct check *check) {
    struct example *example = &check->tally.worst;
    size_t length = 0;
    example->input = *(const struct input *)context;
    if (!probe_input(worker, &check->contract, HOST_OWN, example, &length)) {
        return;
    }
    check->status = STATUS_PASS;
    if (example->shows_alone && length > 1) {
        text_set(check_note(check), "that is in a call of %zu elements; it is right in a call of 1",
                 length);
    }
}

/* A copy of the task, with what its code gave. Free it, and its symbols. */
static struct task *ask_subject(const struct task *model, struct input input) {
    struct task *task = allocate(1, sizeof *task);
    *task = *model;
    run_job(&(struct job){&task->subject, 1, task->request.settings.host_env, ask_work,
                          .context = &input},
            task);
    return task;
}

static enum exit_code tell_answer(const struct check *check, struct message *error) {
    enum exit_code code = EXIT_WRONG;
    if (check->status == STATUS_PASS) {
        code = judge(check, "subject", &check->tally.worst) ? EXIT_PASS : EXIT_WRONG;
    } else if (check->status == STATUS_FAIL) {
        explain_row("subject", "%s", check_death(check)->text.text);
    } else {
        *error = check->reason;
        code = EXIT_UNANSWERED;
    }
    if (check->contract.flags) {
        explain_row("note", "only 'everyfloat check' judges the subject's flags");
    }
    for (size_t i = 0; i < check->note_count; i++) {
        explain_row("note", "%s", check->notes[i].text);
    }
    return code;
}

struct question {
    struct input input;
    bool rounded[MAX_OPERANDS];
    char *const *typed;
};

/* Returns how many questions there are, or 0 on an error. With `scales`, each is only an x. */
static size_t read_questions(const struct strings *arguments, const struct operation *op,
                             const struct scale_and_zero *scales, struct question *questions,
                             struct message *error) {
    const size_t each = (size_t)(scales ? 1 : op->operands);
    if (arguments->count == 1 || (arguments->count - 1) % each) {
        text_set(error, "%s needs %s", operation_name(op).text, operation_inputs_text(op).text);
        return 0;
    }
    for (size_t i = 0; i + 1 < arguments->count; i++) {
        struct question *q = &questions[i / each];
        if (scales) {
            q->input = (struct input){.x = {0, scales->scale, scales->zero}};
        }
        q->typed = arguments->at + 1 + i / each * each;
        if (!value_parse(operand_format(op, (int)(i % each)), arguments->at[i + 1],
                         &q->input.x[i % each], &q->rounded[i % each], error)) {
            return 0;
        }
    }
    return (arguments->count - 1) / each;
}

static bool read_got(const struct options *options, const struct operation *op, size_t questions,
                     uint64_t *got, struct message *error) {
    const char *text = option(options, OPTION_GOT);
    bool rounded = false;
    if (!text) {
        return true;
    }
    if (questions != 1) {
        return fail(error, "--got goes with one input");
    }
    if (!value_parse(op->result, text, got, &rounded, error)) {
        return false;
    }
    if (rounded) {
        return fail(error, "--got %s is not exactly a value of %s; give its bits", text,
                    op->result->name);
    }
    return true;
}

static bool prepare(struct task *task, struct message *error) {
    if (!task->request.kind) {
        task->check.op = task->request.op;
        task->check.contract = task->request.contract;
        return true;
    }
    const char *obstacle = method_for(&task->request)->cannot_explain;
    if (obstacle) {
        return fail(error, "%s", obstacle);
    }
    return task_plan(task, error) && task_build(task, error);
}

/* `got` is NULL without --got. */
static enum exit_code answer(const struct check *check, bool has_subject, const struct question *q,
                             const uint64_t *got, struct message *error) {
    const struct operation *op = &check->op;
    const struct contract *c = &check->contract;
    struct input input = q->input;
    input.reference = check->tally.worst.input.reference;
    printf("%s\n", operation_name(op).text);
    for (int i = 0; i < op->operands; i++) {
        explain_operand(operation_shows_names(op) ? operand_name(op, i) : "input",
                        operand_format(op, i), input.x[i], q->rounded[i] ? q->typed[i] : NULL);
    }
    const bool knows_value = !op->has_reference || check->status == STATUS_PASS;
    bool right = true;
    if (knows_value) {
        explain_rounding(op, c, input);
    }
    if (knows_value && got) {
        const struct example given = {input, *got, .expected = direct_expected(op, c, input)};
        right = judge(check, "got", &given);
    }
    const enum exit_code asked = has_subject ? tell_answer(check, error) : EXIT_PASS;
    return asked == EXIT_PASS && !right ? EXIT_WRONG : asked;
}

static enum exit_code ask_and_answer(const struct task *task, const struct question *q,
                                     const uint64_t *got, struct message *error) {
    if (!task->request.kind) {
        return answer(&task->check, false, q, got, error);
    }
    struct task *asked = ask_subject(task, q->input);
    const enum exit_code code = answer(&asked->check, true, q, got, error);
    json_decref(asked->symbols);
    free(asked);
    return code;
}

static enum exit_code answer_all(const struct options *options, struct task *task,
                                 struct question *questions, struct message *error) {
    const struct operation *op = &task->request.op;
    const bool has_scale = option(options, OPTION_SCALE) || option(options, OPTION_ZERO);
    const struct scales *scales = &task->request.domain.scales;
    if (has_scale && scales->count != 1) {
        text_set(error, "explain takes one --scale, and at most one --zero");
        return EXIT_UNANSWERED;
    }
    if (op->kind == OPERATION_SUM || op->is_stochastic) {
        text_set(error, "%s", method_for(&task->request)->cannot_explain);
        return EXIT_UNANSWERED;
    }
    if (op->block) {
        return explain_block(options, task, error);
    }
    const size_t count =
        read_questions(&options->arguments, op, has_scale ? scales->at : NULL, questions, error);
    uint64_t got = 0;
    if (!count || !read_got(options, op, count, &got, error) || !prepare(task, error)) {
        return EXIT_UNANSWERED;
    }
    enum exit_code code = EXIT_PASS;
    for (size_t i = 0; i < count && code != EXIT_UNANSWERED; i++) {
        if (i > 0) {
            putchar('\n');
        }
        const enum exit_code one =
            ask_and_answer(task, &questions[i], option(options, OPTION_GOT) ? &got : NULL, error);
        if (one != EXIT_PASS) {
            code = one;
        }
    }
    return code;
}

static enum exit_code explain(const struct options *options, struct message *error) {
    if (!options->arguments.count) {
        text_set(
            error,
            "explain takes an operation and an input, as in: everyfloat explain f32_to_f16 0.1");
        return EXIT_UNANSWERED;
    }
    const char *first = options->arguments.at[0];
    if (options->arguments.count == 1 && (format_find(first) || !strpbrk(first, "_-:"))) {
        const struct format *f = format_parse(first, error);
        for (enum option_id id = 0; f && id < OPTION_COUNT; id++) {
            if (option(options, id)) {
                text_set(error, "--%s goes with an operation, and '%s' is a format",
                         option_name(id), first);
                return EXIT_UNANSWERED;
            }
        }
        if (f) {
            explain_format(f);
        }
        return f ? EXIT_PASS : EXIT_UNANSWERED;
    }
    struct task *task = allocate(1, sizeof *task);
    struct question *questions = allocate(options->arguments.count, sizeof *questions);
    enum exit_code code = EXIT_UNANSWERED;
    if (request_read(&task->request, options, false, error)) {
        code = answer_all(options, task, questions, error);
    }
    task_free(task);
    free(task);
    free(questions);
    return code;
}

const struct command explain_command = {
    .name = "explain",
    .arguments = "OPERATION INPUT... [--got BITS] [SUBJECT]",
    .summary = "show how one input rounds, and why",
    .help =
        "Shows an input's fields and exact value, its neighbours, and the result in every mode.\n"
        "An INPUT is bits (0x477FF000 or 0b0101), a decimal, a hex float (0x1.8p3), inf or nan.\n"
        "With --got or a subject, it judges that result too, and exits 1 if it is wrong.\n"
        "Given only a format, it shows the layout, the limits and the specials.\n\n"
        "Examples:\n"
        "  everyfloat explain float8_e3m4\n"
        "  everyfloat explain f32_to_f16 0x477FF000\n"
        "  everyfloat explain f32_to_bf16 0.1 --got 0x3DCC\n"
        "  everyfloat explain f32_to_f16 -6e-8 --python 'x.astype(np.float16)'\n",
    .groups = GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE | GROUP_EXPLAIN | GROUP_SCALES,
    .run = explain,
};
