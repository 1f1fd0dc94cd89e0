#include "runner/task.h"

#include "base/names.h"
#include "runner/catalogue.h"
#include "runner/startup.h"
#include "runner/subject_options.h"
#include "subjects/compiled/compile_command.h"
#include "subjects/compiled/load.h"

#include <stdlib.h>
#include <string.h>

static const char *keep(struct task *task, const char *text) {
    strings_add(&task->owned, "%s", text);
    return task->owned.at[task->owned.count - 1];
}

/* Quotes the words for a shell, and empties the list. */
static const char *keep_line(struct task *task, struct strings *words) {
    char *line = strings_quoted(words);
    const char *kept = keep(task, line);
    free(line);
    strings_free(words);
    return kept;
}

/* `command` and `explained` hold the words that only this kind of task needs. */
static void set_replay(struct task *task, const struct options *options, const char *variable,
                       struct strings *command, struct strings *explained) {
    const unsigned groups = GROUP_SUBJECT | GROUP_CONTRACT | GROUP_PLACE;
    const char *const variables[] = {variable, variable ? "LD_PRELOAD" : NULL};
    struct strings program = {0};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (variables[i] && process_variable(variables[i], NULL)) {
            strings_cut(&program, program.count ? "" : "env", " ");
            strings_add(&program, "%s=%s", variables[i], process_variable(variables[i], NULL));
        }
    }
    strings_add(&program, "%s", options->argv[0]);
    options_repeat(options, groups | GROUP_INPUTS | GROUP_RUN | GROUP_FLAGS, command);
    options_repeat(options, groups, explained);
    task->check.replay.program = keep_line(task, &program);
    task->check.replay.options = keep_line(task, explained);
    task->check.replay.rerun = keep_line(task, command);
}

static bool finish(const struct options *options, const struct settings *settings,
                   struct task *task, struct message *error) {
    task->subject.timeout = settings->timeout;
    task->check.op = task->subject.op;
    task->check.seed = settings->seed;
    task->check.effort = effort_names[settings->effort];
    task->check.memory = memory_names[settings->memory];
    return settings_contract(options, &task->check.op, &task->check.contract, error) &&
           settings_domain(options, settings, &task->check.op, &task->domain, error);
}

bool task_from_library(const struct options *options, const struct settings *settings,
                       const struct library_entry *entry, struct task *task,
                       struct message *error) {
    task->subject = entry->subject;
    task->from_library = true;
    task->absent = entry->absent;
    task->check.id = keep(task, entry->id.text);
    task->check.contract = entry->contract;
    task->check.subject = keep(task, entry->function.text);
    struct strings command = {0};
    struct strings explained = {0};
    const bool named = option(options, OPTION_LIBRARY) != NULL;
    strings_add(&command, named ? "check" : "verify");
    strings_add(&command, "%s", named ? operation_name(&entry->subject.op).text : entry->id.text);
    if (!named) {
        strings_add(&explained, "--library");
        strings_add(&explained, "%s", strchr(entry->id.text, '/') + 1);
    }
    set_replay(task, options, NULL, &command, &explained);
    if (!finish(options, settings, task, error)) {
        return false;
    }
    if (named || option(options, OPTION_RANGE) || task->check.op.kind == OPERATION_ATOMIC_ADD) {
        return true;
    }
    /* There are hundreds of these checks, so each gets less than a user's would. */
    if (settings->effort == EFFORT_QUICK ||
        (settings->effort == EFFORT_NORMAL && entry->needs_full)) {
        task->domain = domain_thinned(
            &task->domain, settings->effort == EFFORT_QUICK ? DENSITY_TOUCH : DENSITY_QUICK);
    }
    return true;
}

static bool from_named_entry(const struct options *options, const struct settings *settings,
                             const struct operation *op, struct task *task, struct message *error) {
    struct strings pattern = {0};
    strings_add(&pattern, "%s/%s", operation_name(op).text, option(options, OPTION_LIBRARY));
    struct library *library = catalogue_select(&pattern, settings->device, error);
    const bool made = library &&
                      (library->count == 1 || fail(error, "--library takes one variant's name")) &&
                      task_from_library(options, settings, &library->at[0], task, error);
    free(library);
    strings_free(&pattern);
    return made;
}

static bool from_spec(const struct options *options, const struct settings *settings,
                      const struct spec *spec, struct task *task, struct message *error) {
    const struct operation *op = &task->subject.op;
    const struct subject_kind *kind = subject_kind(options);
    const char *name = option(options, OPTION_NAME);
    task->check.subject = name ? name : spec->text;
    strings_add(&task->owned, "%s/%s", operation_name(op).text,
                name ? name : option_name(kind->option));
    task->check.id = task->owned.at[task->owned.count - 1];
    struct strings command = {0};
    strings_add(&command, "check");
    strings_add(&command, "%s", operation_name(op).text);
    set_replay(task, options,
               kind->option == OPTION_EXPR ? compile_variable(spec, op) : kind->variable, &command,
               &(struct strings){0});
    if (!finish(options, settings, task, error)) {
        return false;
    }
    if (kind->option == OPTION_VECTORS) {
        struct strings contract = {0};
        struct strings piped = {0};
        options_repeat(options, GROUP_CONTRACT, &contract);
        strings_cut(&piped, text_word("check %s --vectors -", operation_name(op).text).text, " ");
        options_repeat(options, GROUP_CONTRACT | GROUP_FLAGS, &piped);
        task->check.replay.options = keep_line(task, &contract);
        task->check.replay.rerun = keep_line(task, &piped);
        task->check.replay.by_result = true;
        task->vectors = spec->text;
        task->subject.driver = &direct_driver;
        task->subject.foreign = true;
        return true;
    }
    if (spec->language == LANGUAGE_CUDA && !spec->on_gpu && !compile_emulates(spec, op)) {
        text_set(check_note(&task->check),
                 "this is the host's side of the code; --device cuda checks the GPU's");
    }
    return kind->make(spec, &task->subject, error);
}

bool task_build(const struct options *options, struct task *task, struct message *error) {
    if (task->subject.driver != &compiled_driver) {
        return true;
    }
    struct compiled compiled = {0};
    bool built = compile_subject(&task->spec, &task->subject, &compiled, error);
    task->check.build = keep(task, compiled.command);
    if (compiled.builtins.count) {
        char *names = strings_quoted(&compiled.builtins);
        text_set(check_note(&task->check),
                 "the compiler's builtin stands in for the C library's %s; --cflags -fno-builtin "
                 "checks the library's",
                 names);
        free(names);
    }
    if (compiled.vector_forms.count) {
        char *names = strings_quoted(&compiled.vector_forms);
        text_set(check_note(&task->check),
                 "the compiler also calls the C library's vector code: %s", names);
        free(names);
    }
    strings_free(&compiled.vector_forms);
    free(compiled.command);
    strings_free(&compiled.builtins);
    const char *sanitizer = linkage_sanitizer(&task->subject.linkage);
    if (built && sanitizer && !load_has_sanitizer()) {
        startup_with_sanitizer(options->argv, sanitizer, error);
        built = false;
    }
    return built;
}

bool task_from_options(const struct options *options, const struct settings *settings,
                       const struct operation *op, struct task *task, struct message *error) {
    task->subject.op = *op;
    if (!subject_options_read(options, settings, op, &task->spec, error)) {
        return false;
    }
    if (option(options, OPTION_LIBRARY)) {
        return from_named_entry(options, settings, op, task, error);
    }
    return from_spec(options, settings, &task->spec, task, error);
}

bool task_has_subject(const struct options *options) {
    struct strings words = {0};
    options_repeat(options, GROUP_SUBJECT | GROUP_PLACE, &words);
    const bool any = words.count > 0;
    strings_free(&words);
    return any;
}

void task_free(struct task *task) {
    subject_free(&task->subject);
    strings_free(&task->spec.cflags);
    strings_free(&task->spec.includes);
    json_decref(task->symbols);
    strings_free(&task->owned);
}
