#include "runner/task.h"

#include "runner/startup.h"
#include "subjects/compiled/compile_command.h"
#include "subjects/compiled/load.h"

#include <stdlib.h>

/* The program, after the variables of the environment that picked the subject's tools. */
static const char *replay_program(struct request *request) {
    const bool compiles = request->kind->option == OPTION_EXPR;
    const char *tool =
        compiles ? compile_variable(&request->spec, &request->op) : request->kind->variable;
    const char *const variables[] = {tool, "LD_PRELOAD"};
    struct strings words = {0};
    for (size_t i = 0; tool && i < COUNT_OF(variables); i++) {
        const char *value = process_variable(variables[i], NULL);
        if (value && !words.count) {
            strings_add(&words, "env");
        }
        if (value) {
            strings_add(&words, "%s=%s", variables[i], value);
        }
    }
    strings_add(&words, "%s", request->options.argv[0]);
    return request_keep_line(request, &words);
}

static struct replay replay_of(struct request *request) {
    struct replay replay = {.program = replay_program(request)};
    struct strings words = {0};
    options_repeat(&request->options, GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE, &words);
    replay.options = request_keep_line(request, &words);
    request_print(request, &words);
    replay.rerun = request_keep_line(request, &words);
    return replay;
}

static void use_library(struct task *task) {
    const struct library_entry *entry = &task->request.library;
    task->subject = entry->subject;
    task->absent = entry->absent;
    task->check.id = entry->id.text;
    task->check.subject = entry->function.text;
}

static bool use_users_code(struct task *task, struct message *error) {
    struct request *request = &task->request;
    const struct spec *spec = &request->spec;
    const char *name = option(&request->options, OPTION_NAME);
    struct strings id = {0};
    strings_add(&id, "%s/%s", operation_name(&request->op).text,
                name ? name : option_name(request->kind->option));
    task->check.id = request_keep(request, id.at[0]);
    task->check.subject = name ? name : spec->text;
    strings_free(&id);
    if (spec->language == LANGUAGE_CUDA && !spec->on_gpu && !compile_emulates(spec, &request->op)) {
        text_set(check_note(&task->check),
                 "this is the host's side of the code; --device cuda checks the GPU's");
    }
    task->subject.op = request->op;
    return request->kind->make(spec, &task->subject, error);
}

bool task_plan(struct task *task, struct message *error) {
    struct request *request = &task->request;
    task->check.op = request->op;
    task->check.contract = request->contract;
    task->check.seed = request->settings.seed;
    task->check.effort = effort_names[request->settings.effort];
    task->check.replay = replay_of(request);
    task->method = method_for(request);
    if (!task->method->plan(request, &task->check, error)) {
        return false;
    }
    if (request_is_of_library(request)) {
        use_library(task);
    } else if (!use_users_code(task, error)) {
        return false;
    }
    task->subject.timeout = request->settings.timeout;
    return true;
}

static void note_stand_ins(const struct compiled *compiled, struct check *check) {
    if (compiled->builtins.count) {
        char *names = strings_quoted(&compiled->builtins);
        text_set(check_note(check),
                 "the compiler's builtin stands in for the C library's %s; --cflags -fno-builtin "
                 "checks the library's",
                 names);
        free(names);
    }
    if (compiled->vector_forms.count) {
        char *names = strings_quoted(&compiled->vector_forms);
        text_set(check_note(check), "the compiler also calls the C library's vector code: %s",
                 names);
        free(names);
    }
}

bool task_build(struct task *task, struct message *error) {
    if (task->subject.driver != &compiled_driver) {
        return true;
    }
    struct compiled compiled = {0};
    const bool built = compile_subject(&task->request.spec, &task->subject, &compiled, error);
    task->check.build = request_keep(&task->request, compiled.command);
    note_stand_ins(&compiled, &task->check);
    free(compiled.command);
    strings_free(&compiled.builtins);
    strings_free(&compiled.vector_forms);
    const char *sanitizer = linkage_sanitizer(&task->subject.linkage);
    if (built && sanitizer && !load_has_sanitizer()) {
        startup_with_sanitizer(task->request.options.argv, sanitizer, error);
        return false; /* It returns only if it could not start again. */
    }
    return built;
}

void task_free(struct task *task) {
    subject_free(&task->subject);
    json_decref(task->symbols);
    request_free(&task->request);
}
