#include "subjects/compiled/stand_ins.h"

#include "oracle/operation/function.h"
#include "subjects/fingerprint.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Adds a math function to `names` unless the object is known to call it. Importing sqrt proves
 * nothing: a compiler that replaces it still keeps a call, to set errno for a negative operand. */
static void add_if_replaceable(const struct build *build, const struct linkage *linkage,
                               const char *name, struct strings *names) {
    const bool imported =
        json_object_get(linkage->imports, name) && strncmp(name, "sqrt", strlen("sqrt")) != 0;
    if (!imported && linkage_is_math(name) && !strings_hold(&build->called, name) &&
        !strings_hold(names, name)) {
        strings_add(names, "%s", name);
    }
}

/* The math functions that the compiler may have replaced: those that the expression calls by name,
 * and the C library's function for the operation under test. */
static struct strings possible_builtins(const struct build *build, const struct linkage *linkage) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    static const struct {
        const char *operation;
        const char *c_name; /* For a double. */
    } instructions[] = {{"sqrt", "sqrt"},   {"abs", "fabs"},  {"floor", "floor"}, {"ceil", "ceil"},
                        {"trunc", "trunc"}, {"rint", "rint"}, {"round", "round"}, {"fma", "fma"},
                        {"min", "fmin"},    {"max", "fmax"}};
    struct strings names = {0};
    for (const char *c = build->spec->text; *c;) {
        const size_t length = strspn(c, letters);
        const char *after = c + length + strspn(c + length, " )"); /* Also finds (sqrtf)(x). */
        if (length && *after == '(') {
            add_if_replaceable(build, linkage, text_word("%.*s", (int)length, c).text, &names);
        }
        c += MAX_OF(length, 1);
    }
    const int width = build->op->source->width;
    if (width < 32) {
        return names;
    }
    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        if (strcmp(build->op->function->name, instructions[i].operation) == 0) {
            const struct word name =
                text_word("%s%s", instructions[i].c_name, width == 32 ? "f" : "");
            add_if_replaceable(build, linkage, name.text, &names);
        }
    }
    return names;
}

/* Finds which of `names` the compiler replaced, by building again with each forced to be a call.
 * The first object is put back afterwards. */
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
        /* A vector form is named like _ZGVdN8v_expf. */
        const bool is_vector_form = strncmp(name, "_ZGV", strlen("_ZGV")) == 0;
        const char *gap = is_vector_form ? strchr(name + 1, '_') : NULL;
        const bool from_user = *text_of(library) != '\0';
        if (!gap || from_user) {
            continue;
        }
        const char *scalar = gap + 1;
        if (strings_hold(&linkage->supplied, scalar)) {
            return fail(error,
                        "the compiler calls the system's %s in place of your %s; add --cflags "
                        "-fno-tree-vectorize",
                        name, scalar);
        }
        strings_add(forms, "%s", name);
    }
    return true;
}

/* Flags such as -s, -flto and --gc-sections drop the symbol of a function that nothing calls. With
 * such a flag, this adds an unlinked object, which still has the symbol, to the files to read. */
static bool keep_symbols_in_sight(const struct build *build, struct linkage *linkage,
                                  struct message *error) {
    static const char *const patterns[] = {
        "-s", "-flto*", "*gc-sections*", "*strip*", "-Wl,*-[sx]", "-Wl,*-[sx],*", "-x"};
    struct strings flags = {0};
    bool hides = false;
    compile_users_part(build->spec, &flags, error);
    for (size_t i = 0; i < flags.count; i++) {
        for (size_t k = 0; k < COUNT_OF(patterns); k++) {
            hides = hides || fnmatch(patterns[k], flags.at[i], 0) == 0;
        }
    }
    strings_free(&flags);
    if (!hides || compile_uses_nvcc(build->spec)) {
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
    if (ok && names.count && !compile_uses_nvcc(build->spec)) {
        ok = find_builtins(build, object, &names, &compiled->builtins, error);
    }
    strings_free(&names);
    strings_free(&path);
    return ok;
}
