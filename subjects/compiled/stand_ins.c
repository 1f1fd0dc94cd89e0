#include "subjects/compiled/stand_ins.h"

#include "oracle/operation/function.h"
#include "subjects/fingerprint.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Compilers that replace sqrt keep a call, to set errno for a negative operand. */
static void add_if_replaceable(const struct build *build, const struct linkage *linkage,
                               const char *name, struct strings *names) {
    const bool imported =
        json_object_get(linkage->imports, name) && strncmp(name, "sqrt", strlen("sqrt")) != 0;
    if (!imported && linkage_is_math(name) && !strings_hold(&build->called, name) &&
        !strings_hold(names, name)) {
        strings_add(names, "%s", name);
    }
}

/* The math functions that the object may lack a call to: those that the expression names, and the
 * one that does just what is being checked. */
static struct strings possible_builtins(const struct build *build, const struct linkage *linkage) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    static const char *const instructions[][2] = {
        {"sqrt", "sqrt"},   {"abs", "fabs"},  {"floor", "floor"}, {"ceil", "ceil"},
        {"trunc", "trunc"}, {"rint", "rint"}, {"round", "round"}, {"fma", "fma"},
        {"min", "fmin"},    {"max", "fmax"}};
    struct strings names = {0};
    for (const char *c = build->spec->text; *c; c += MAX_OF(strspn(c, letters), 1)) {
        const size_t length = strspn(c, letters);
        if (length && c[length + strspn(c + length, " )")] == '(') {
            add_if_replaceable(build, linkage, text_word("%.*s", (int)length, c).text, &names);
        }
    }
    const int width = build->op->source->width;
    for (size_t i = 0; i < COUNT_OF(instructions) && width >= 32; i++) {
        if (strcmp(build->op->function->name, instructions[i][0]) == 0) {
            add_if_replaceable(build, linkage,
                               text_word("%s%s", instructions[i][1], width == 32 ? "f" : "").text,
                               &names);
        }
    }
    return names;
}

/* A second build, in which those names are calls, shows which of them the first had replaced. */
static bool find_builtins(const struct build *build, const char *object,
                          const struct strings *names, struct strings *builtins,
                          struct message *error) {
    struct build trial = *build;
    struct linkage linkage = {0};
    struct strings kept = {0};
    trial.called = (struct strings){0};
    strings_add_all(&trial.called, &build->called);
    strings_add_all(&trial.called, names);
    strings_add(&kept, "%s.kept", object);
    const bool built = rename(object, kept.at[0]) == 0 &&
                       compile_again(&trial, compile_command, error) &&
                       linkage_read(&linkage, object, error);
    const bool differs = fingerprint_file(object) != fingerprint_file(kept.at[0]);
    for (size_t i = 0; built && differs && i < names->count; i++) {
        if (json_object_get(linkage.imports, names->at[i])) {
            strings_add(builtins, "%s", names->at[i]);
        }
    }
    const bool restored = rename(kept.at[0], object) == 0;
    strings_free(&kept);
    strings_free(&trial.called);
    linkage_free(&linkage);
    return built && restored;
}

/* Under -ffast-math, <math.h> lets a loop call the system's vector form of a function. */
static bool check_vector_forms(const struct linkage *linkage, struct strings *forms,
                               struct message *error) {
    const char *name = NULL;
    json_t *library = NULL;
    json_object_foreach(linkage->imports, name, library) {
        const char *gap = strncmp(name, "_ZGV", 4) ? NULL : strchr(name + 1, '_');
        if (!gap || *text_of(library)) {
            continue;
        }
        if (strings_hold(&linkage->supplied, gap + 1)) {
            return fail(error,
                        "the compiler calls the system's %s in place of your %s; add --cflags "
                        "-fno-tree-vectorize",
                        name, gap + 1);
        }
        strings_add(forms, "%s", name);
    }
    return true;
}

/* Flags such as -s, -flto and --gc-sections take a function that nothing calls out of the object's
 * symbols. An object that is not yet linked still has it. */
static bool keep_symbols_in_sight(const struct build *build, struct linkage *linkage,
                                  struct message *error) {
    static const char *const patterns[] = {
        "-s", "-flto*", "*gc-sections*", "*strip*", "-Wl,*-[sx]", "-Wl,*-[sx],*", "-x"};
    struct strings flags = {0};
    bool hides = false;
    compile_users_part(build->spec, build->op, &flags, error);
    for (size_t i = 0; i < flags.count; i++) {
        for (size_t k = 0; k < COUNT_OF(patterns); k++) {
            hides = hides || fnmatch(patterns[k], flags.at[i], 0) == 0;
        }
    }
    strings_free(&flags);
    if (!hides || compile_uses_nvcc(build->spec, build->op)) {
        return true;
    }
    strings_add(&linkage->files, "%s/digest.o", build->folder);
    return compile_again(build, compile_digest_command, error);
}

bool stand_ins_remove(struct build *build, struct linkage *linkage, struct compiled *compiled,
                      struct message *error) {
    struct strings path = {0};
    strings_add(&path, "%s/subject.so", build->folder);
    const char *object = path.at[0];
    bool ok = keep_symbols_in_sight(build, linkage, error) && linkage_read(linkage, object, error);
    strings_add_all(&build->called, &linkage->supplied);
    if (ok && build->called.count) {
        ok = compile_again(build, compile_command, error) && linkage_read(linkage, object, error);
    }
    ok = ok && check_vector_forms(linkage, &compiled->vector_forms, error);
    struct strings names = possible_builtins(build, linkage);
    if (ok && names.count && !compile_uses_nvcc(build->spec, build->op)) {
        ok = find_builtins(build, object, &names, &compiled->builtins, error);
    }
    strings_free(&names);
    strings_free(&path);
    return ok;
}
