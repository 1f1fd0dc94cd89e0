/* The method for an operation that threads do to one cell at once. gpu_stress/ runs it. */
#include "gpu_stress/stress.h"
#include "methods/method.h"
#include "oracle/format/value.h"
#include "oracle/reference/direct.h"

static bool serves(const struct request *request) {
    return operation_has(&request->op, ROLE_CELL);
}

static bool plan(struct request *request, struct check *check, struct message *error) {
    const bool is_expression = request->kind->option == OPTION_EXPR && !request->spec.array;
    if (!is_expression && !request_is_of_library(request)) {
        return fail(error, "an atomic is checked with --expr, as an expression in p and x");
    }
    if (option(&request->options, OPTION_RANGE)) {
        return fail(error, "an atomic, such as %s, takes no --range",
                    operation_name(&request->op).text);
    }
    stress_plan(&request->settings, check);
    return true;
}

static void run(struct worker *worker, const struct request *request, struct check *check) {
    stress_check(worker, &request->settings, check);
}

static void describe_hang(const struct subject *subject, const struct thread_status *thread,
                          const struct check *check, struct finding *finding) {
    (void)subject;
    if (!thread->has_input || check->op.is_pair) {
        return; /* Lanes do not show what they have in hand. */
    }
    const struct input input = thread->input;
    text_add(&finding->text, ", given %s for a cell that held %s",
             value_text(check->op.source, input.x[1]).text,
             value_text(check->op.source, input.x[0]).text);
    finding->shows = SHOWS_INPUT;
    finding->example =
        (struct example){input, .expected = direct_expected(&check->op, &check->contract, input)};
}

const struct method atomics_method = {
    .serves = serves,
    .plan = plan,
    .run = run,
    .describe_hang = describe_hang,
    .cannot_explain = "an atomic shows its faults under stress: use 'everyfloat check'",
    .cannot_list = "an atomic has no vectors; those of the plain operation have its results",
};
