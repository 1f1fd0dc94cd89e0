/* everyfloat explain: shows how one input rounds, and judges a result for it. */
#include "reports/render/explain.h"
#include "cli/command.h"
#include "oracle/format/value.h"
#include "runner/job.h"

#include "sweeps/cause/causes.h"
#include "sweeps/probe.h"

#include <stdlib.h>

/* Prints each way of changing the contract least that gives this result. */
static void print_contracts(const struct check *check, struct input input, uint64_t got) {
    enum { SHOWN = 6 };
    const struct operation *op = &check->op;
    size_t count = 0;
    size_t shown = 0;
    size_t least = SIZE_MAX;
    struct contract *candidates = causes_list(op, &check->contract, &count);
    for (const struct contract *c = candidates; c < candidates + count && shown < SHOWN; c++) {
        const size_t changes = causes_changes(&check->contract, c);
        if (changes <= least && expected_accepts(op->result, direct_expected(op, c, input), got)) {
            const struct message text = contract_text(c, op->result);
            explain_row(shown++ ? "" : "right if", "%s: %s",
                        causes_describe(&check->contract, c).text,
                        text.text[0] ? text.text : "the default");
            /* The formats come widest first, and a narrower one would explain less. */
            least = c->via == check->contract.via ? changes : 0;
        }
    }
    if (!shown) {
        explain_row("right if", "nothing: no contract gives this result");
    }
    free(candidates);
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
        print_contracts(check, example->input, example->got);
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

static enum exit_code ask_subject(const struct settings *settings, const struct task *model,
                                  struct input input, struct message *error) {
    struct task *task = allocate(1, sizeof *task);
    *task = *model;
    run_job(&(struct job){&task->subject, 1, settings->host_env, ask_work, &input, NULL}, task);
    const struct check *check = &task->check;
    enum exit_code code = EXIT_WRONG;
    if (check->status == STATUS_PASS) {
        code = judge(check, "subject", &check->tally.worst) ? EXIT_PASS : EXIT_WRONG;
    } else if (check->status == STATUS_FAIL) {
        const bool hung = check->findings[FINDING_HANG].count > 0;
        explain_row("subject", "%s",
                    check->findings[hung ? FINDING_HANG : FINDING_CRASH].text.text);
    } else {
        *error = check->reason;
        code = EXIT_UNANSWERED;
    }
    for (size_t i = 0; i < check->note_count; i++) {
        explain_row("note", "%s", check->notes[i].text);
    }
    json_decref(task->symbols);
    free(task);
    return code;
}

struct question {
    struct input input;
    bool rounded[MAX_OPERANDS];
    char *const *typed;
};

/* Returns how many questions there are, or 0 on an error. */
static size_t read_questions(const struct strings *arguments, const struct operation *op,
                             struct question *questions, struct message *error) {
    const size_t each = (size_t)op->operands;
    if (arguments->count == 1 || (arguments->count - 1) % each) {
        text_set(error, "%s needs %s", operation_name(op).text,
                 op->kind == OPERATION_ATOMIC_ADD ? "two inputs: the old value and the addend"
                 : op->kind == OPERATION_AXPY     ? "three inputs: a, x and y"
                 : each == 3                      ? "three inputs: x, y and z"
                 : each == 2                      ? "two inputs: x and y"
                                                  : "an input, such as 0x3C or 1.5");
        return 0;
    }
    for (size_t i = 0; i + 1 < arguments->count; i++) {
        struct question *q = &questions[i / each];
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
    return !text ||
           ((questions == 1 || fail(error, "--got goes with one input")) &&
            value_parse(op->result, text, got, &rounded, error) &&
            (!rounded || fail(error, "--got %s is not exactly a value of %s; give its bits", text,
                              op->result->name)));
}

static bool prepare(const struct options *options, const struct settings *settings,
                    struct task *task, struct message *error) {
    const struct operation op = task->check.op;
    if (!task_has_subject(options)) {
        return settings_contract(options, &op, &task->check.contract, error);
    }
    return (!option(options, OPTION_VECTORS) ||
            fail(error, "explain takes a result with --got, not --vectors")) &&
           (op.kind != OPERATION_ATOMIC_ADD ||
            fail(error, "an atomic add shows its faults under stress: use 'everyfloat check'")) &&
           task_from_options(options, settings, &op, task, error) &&
           task_build(options, task, error);
}

static enum exit_code explain(const struct options *options, struct message *error) {
    struct settings settings;
    struct task *task = allocate(1, sizeof *task);
    struct question *questions = allocate(options->arguments.count, sizeof *questions);
    const struct operation *op = &task->check.op;
    const bool named =
        (options->arguments.count || fail(error, "explain takes an operation and an input, as in: "
                                                 "everyfloat explain f32_to_f16 0.1")) &&
        operation_parse(options->arguments.at[0], &task->check.op, error);
    const size_t count = named ? read_questions(&options->arguments, op, questions, error) : 0;
    uint64_t got = 0;
    const bool ready = count && read_got(options, op, count, &got, error) &&
                       settings_read(options, &settings, error) &&
                       prepare(options, &settings, task, error);
    enum exit_code code = ready ? EXIT_PASS : EXIT_UNANSWERED;
    for (const struct question *q = questions; code != EXIT_UNANSWERED && q < questions + count;
         q++) {
        printf("%s%s\n", q > questions ? "\n" : "", operation_name(op).text);
        for (int i = 0; i < op->operands; i++) {
            const bool lettered = op->operands > 1 && op->kind != OPERATION_ATOMIC_ADD;
            explain_operand(lettered ? text_word("%c", operand_name(op, i)).text : "input",
                            operand_format(op, i), q->input.x[i],
                            q->rounded[i] ? q->typed[i] : NULL);
        }
        explain_rounding(op, &task->check.contract, q->input);
        const struct example given = {
            q->input, got, .expected = direct_expected(op, &task->check.contract, q->input)};
        if (option(options, OPTION_GOT) && !judge(&task->check, "got", &given)) {
            code = EXIT_WRONG;
        }
        const enum exit_code asked =
            task->subject.driver ? ask_subject(&settings, task, q->input, error) : EXIT_PASS;
        code = MAX_OF(code, asked);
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
        "With --got or a subject, it judges that result too, and exits 1 if it is wrong.\n\n"
        "Examples:\n"
        "  everyfloat explain f32_to_f16 0x477FF000\n"
        "  everyfloat explain f32_to_bf16 0.1 --got 0x3DCC\n"
        "  everyfloat explain f32_to_f16 -6e-8 --python 'x.astype(np.float16)'\n",
    .groups = GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE | GROUP_EXPLAIN,
    .run = explain,
};
