#include "runner/task.h"

#include "runner/startup.h"
#include "subjects/compiled/compile_command.h"
#include "subjects/compiled/load.h"
#include "subjects/process/caller.h"

#include <stdlib.h>

/* The variable of the environment that picks the tool for some code, or NULL. */
static const char *tool_variable(const struct subject_kind *kind, const struct spec *spec) {
    return kind->option == OPTION_EXPR ? compile_variable(spec) : kind->variable;
}

/* The program, after the variables that picked the tools. */
static const char *replay_program(struct request *request) {
    const struct subject_kind *other = reference_kind(&request->options);
    const bool has_other = request->op.has_reference && other != request->kind;
    const char *tool = tool_variable(request->kind, &request->spec);
    const char *other_tool = has_other ? tool_variable(other, &request->reference) : NULL;
    const char *const variables[] = {tool, other_tool, tool || other_tool ? "LD_PRELOAD" : NULL};
    struct strings words = {0};
    if (request->origin.folder) {
        strings_cut(&words, "env -C", " ");
        strings_add(&words, "%s", request->origin.folder);
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = variables[i] ? process_variable(variables[i], NULL) : NULL;
        if (value && !words.count) {
            strings_add(&words, "env");
        }
        if (value) {
            strings_add(&words, "%s=%s", variables[i], value);
        }
    }
    const char *program = request->options.argv[0];
    strings_add(&words, "%s",
                strchr(program, '/') ? startup_path(program, &request->texts) : program);
    return request_keep_line(request, &words);
}

/* The arguments of a call in Python, with the options of some groups as its keywords. */
static const char *python_arguments(struct request *request, unsigned groups) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = text_stream(&text, &size);
    fputs(caller_arguments(), file);
    options_print_keywords(&request->options, groups, file);
    fclose(file);
    const char *kept = request_keep(request, text);
    free(text);
    return kept;
}

static struct replay replay_of(struct request *request) {
    enum { OF_ONE_INPUT = GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE };
    if (caller_arguments()) {
        return (struct replay){
            caller_package(), python_arguments(request, OF_ONE_INPUT),
            python_arguments(request, OF_ONE_INPUT | GROUP_INPUTS | GROUP_SCALES),
            .is_python = true};
    }
    struct replay replay = {.program = replay_program(request)};
    struct strings words = {0};
    options_repeat(&request->options, OF_ONE_INPUT, &words);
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

static bool make_subject(const struct subject_kind *kind, const struct spec *spec,
                         const struct request *request, struct subject *subject,
                         struct message *error) {
    *subject = (struct subject){.op = request->op,
                                .lanes = spec->lanes,
                                .packing = spec->packing,
                                .timeout = request->settings.timeout};
    return kind->make(spec, subject, error);
}

static bool use_reference(struct task *task, struct message *error) {
    const struct request *request = &task->request;
    struct subject *reference = &task->reference;
    if (!make_subject(reference_kind(&request->options), &request->reference, request, reference,
                      error)) {
        return false;
    }
    reference->op.has_reference = reference->may_skip = false;
    task->subject.op.has_reference = true;
    task->subject.reference = reference;
    task->subject.batch_size = MAX_OF(task->subject.batch_size, reference->batch_size);
    task->check.against = request->reference.text;
    const struct format *f = request->op.source;
    const bool has_types = request->spec.source_type || request->reference.source_type ||
                           option(&request->options, OPTION_CALLABLE) ||
                           option(&request->options, OPTION_AGAINST_CALLABLE);
    if (format_is_float(f) && !format_is_native(f) && !f->pad && !has_types) {
        text_set(check_note(&task->check),
                 "both sides took x as the bits of the %s, in an unsigned integer; --type %s=TYPE "
                 "gives it a type",
                 f->name, f->name);
    }
    return true;
}

static bool use_users_code(struct task *task, struct message *error) {
    struct request *request = &task->request;
    const struct spec *spec = &request->spec;
    const char *name = option(&request->options, OPTION_NAME);
    struct strings id = {0};
    strings_add(&id, "%s/%s", operation_name(&request->op).text,
                name ? name : option_name(request->kind->option));
    task->check.subject = name ? name : spec->text;
    if (spec->emulated) {
        task->check.side = text_word("emulated sm_%d", compile_arch(spec) / 10);
    } else if (spec->language == LANGUAGE_CUDA) {
        task->check.side = text_word("%s side", spec->on_gpu ? "GPU" : "host");
    }
    if (spec->has_branches && spec->emulated) {
        strings_add(&id, "%s@sm_%d", id.at[0], compile_arch(spec) / 10);
    }
    task->check.id = request_keep(request, id.at[id.count - 1]);
    strings_free(&id);
    return make_subject(request->kind, spec, request, &task->subject, error);
}

bool task_plan(struct task *task, struct message *error) {
    struct request *request = &task->request;
    task->check.op = request->op;
    task->check.contract = request->contract;
    task->check.lanes = request->spec.lanes;
    task->check.packing = request->spec.packing ? packing_names[request->spec.packing] : NULL;
    task->check.note = option(&request->options, OPTION_NOTE);
    task->check.line = request->origin.line;
    task->check.compiler = request->kind->option == OPTION_CALLABLE ? caller_framework() : NULL;
    task->check.seed = request->settings.seed;
    task->check.effort = effort_names[request->settings.effort];
    task->check.replay = replay_of(request);
    if (request->contract.tiny_before && !request->contract.flags &&
        !option(&request->options, OPTION_VECTORS)) {
        return fail(error, "--tininess goes with --flags or --vectors");
    }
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
    return !request->op.has_reference || use_reference(task, error);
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

static bool build(struct task *task, const struct spec *spec, struct subject *subject,
                  struct message *error) {
    if (subject->driver != &compiled_driver) {
        return true;
    }
    struct compiled compiled = {0};
    const bool built = compile_subject(spec, subject, &compiled, error);
    if (!spec->is_reference) {
        task->check.build = request_keep(&task->request, compiled.command);
        task->check.compiler = request_keep(&task->request, compiled.compiler.text);
        task->object = compiled.object;
        task->absent =
            compiled.is_device_only ? "it is device code, with no side for the host" : NULL;
    }
    if (!spec->is_reference && !spec->emulated) {
        note_stand_ins(&compiled, &task->check);
    }
    free(compiled.command);
    strings_free(&compiled.builtins);
    strings_free(&compiled.vector_forms);
    const char *sanitizer = linkage_sanitizer(&subject->linkage);
    if (built && sanitizer && !load_has_sanitizer()) {
        startup_with_sanitizer(task->request.options.argv, sanitizer, error);
        return false; /* It returns only if it could not start again. */
    }
    return built;
}

bool task_build(struct task *task, struct message *error) {
    struct request *request = &task->request;
    if (!build(task, &request->spec, &task->subject, error)) {
        return false;
    }
    if (!task->subject.reference) {
        return true;
    }
    request->reference.wants_digest = request->spec.wants_digest;
    const bool built = build(task, &request->reference, &task->reference, error);
    task->subject.sealed = task->subject.sealed && task->reference.sealed;
    return built;
}

void task_free(struct task *task) {
    subject_free(&task->reference);
    subject_free(&task->subject);
    json_decref(task->symbols);
    request_free(&task->request);
}
