#include "subjects/compiled/stand_ins.h"

#include "subjects/fingerprint.h"

#include <stdio.h>
#include <string.h>

/* The math functions that the expression calls by name, and that the object may lack a call to.
 * Compilers that replace sqrt keep a call, to set errno for a negative operand. */
static struct strings possible_builtins(const struct build *build, const struct linkage *linkage) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    struct strings names = {0};
    for (const char *c = build->spec->text; *c; c += MAX_OF(strspn(c, letters), 1)) {
        const size_t length = strspn(c, letters);
        const struct word name = text_word("%.*s", (int)length, c);
        const bool is_call = length && c[length + strspn(c + length, " )")] == '(';
        const bool surely_called = strings_hold(&build->called, name.text) ||
                                   (json_object_get(linkage->imports, name.text) &&
                                    strncmp(name.text, "sqrt", strlen("sqrt")) != 0);
        if (is_call && !surely_called && linkage_is_math(name.text) &&
            !strings_hold(&names, name.text)) {
            strings_add(&names, "%s", name.text);
        }
    }
    return names;
}

/* A second build, in which those names are calls, shows which of them the first had replaced.
 * One that is then not imported is the user's own, which the linker had dropped as unused. */
static bool find_builtins(struct build *build, const char *object, const struct strings *names,
                          struct strings *builtins, struct message *error) {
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
        const bool imported = json_object_get(linkage.imports, names->at[i]) != NULL;
        strings_add(imported ? builtins : &build->called, "%s", names->at[i]);
    }
    const bool restored = rename(kept.at[0], object) == 0;
    strings_free(&kept);
    strings_free(&trial.called);
    linkage_free(&linkage);
    return built && restored;
}

/* Under -ffast-math, <math.h> lets a loop call the system's vector form of a function. */
static bool refuse_vector_forms(const struct linkage *linkage, struct message *error) {
    const char *name = NULL;
    json_t *library = NULL;
    json_object_foreach(linkage->imports, name, library) {
        const char *scalar = strncmp(name, "_ZGV", 4) ? NULL : strchr(name + 1, '_');
        if (scalar && !*text_of(library) && strings_hold(&linkage->supplied, scalar + 1)) {
            return fail(error,
                        "the compiler calls the system's %s in place of your %s; add --cflags "
                        "-fno-tree-vectorize",
                        name, scalar + 1);
        }
    }
    return true;
}

static bool build_again(const struct build *build, const char *object, struct linkage *linkage,
                        struct message *error) {
    return compile_again(build, compile_command, error) && linkage_read(linkage, object, error) &&
           refuse_vector_forms(linkage, error);
}

bool stand_ins_remove(struct build *build, struct linkage *linkage, struct strings *builtins,
                      struct message *error) {
    struct strings object = {0};
    strings_add(&object, "%s/subject.so", build->folder);
    bool ok = linkage_read(linkage, object.at[0], error);
    strings_add_all(&build->called, &linkage->supplied);
    if (ok && build->called.count) {
        ok = build_again(build, object.at[0], linkage, error);
    }
    const size_t called = build->called.count;
    struct strings names = possible_builtins(build, linkage);
    if (ok && names.count && !compile_uses_nvcc(build->spec, build->op)) {
        ok = find_builtins(build, object.at[0], &names, builtins, error);
    }
    if (ok && build->called.count > called) {
        ok = build_again(build, object.at[0], linkage, error);
    }
    strings_free(&names);
    strings_free(&object);
    return ok;
}
