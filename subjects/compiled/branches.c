#include "subjects/compiled/branches.h"

#include "subjects/compiled/compile_command.h"
#include "subjects/compiled/sources.h"

#include <ctype.h>
#include <stdlib.h>

/* The first of a kind stands for the rest, so newer ones come first: they have more primitives. */
static const int architectures[MOST_BRANCHES] = {0,   USUAL_ARCH, 1200, 1210, 1100, 1030, 1000,
                                                 890, 880,        870,  860,  800,  750,  700,
                                                 720, 620,        610,  600,  530,  520,  500};

static bool write_users_code(const struct spec *spec, const struct scratch *scratch,
                             struct message *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = text_stream(&text, &size);
    for (size_t i = 0; i < spec->includes.count; i++) {
        fprintf(file, "#include <%s>\n", spec->includes.at[i]);
    }
    fputs("#include \"everyfloat-setup\"\n", file);
    fclose(file);
    const bool written = scratch_write(scratch, "users.cpp", text, spec->text, error);
    free(text);
    return written;
}

/* A digest of the code, whatever its layout. */
static uint64_t digest_of(const char *text) {
    uint64_t digest = 1;
    for (; *text; text++) {
        digest = isspace((unsigned char)*text) ? digest : bits_random(digest, (unsigned char)*text);
    }
    return digest;
}

static bool holds(const uint64_t *digests, size_t count, uint64_t digest) {
    for (size_t i = 0; i < count; i++) {
        if (digests[i] == digest) {
            return true;
        }
    }
    return false;
}

bool branches_find(const struct spec *spec, const struct operation *op, bool with_host,
                   struct branches *branches, struct message *error) {
    struct scratch scratch;
    struct spec own = *spec;
    own.emulated = true;
    uint64_t digests[MOST_BRANCHES] = {0};
    bool ok = scratch_make(&scratch, error) && sources_write(spec, &scratch, error) &&
              write_users_code(spec, &scratch, error);
    *branches = (struct branches){0};
    for (size_t i = with_host ? 0 : 1; ok && i < MOST_BRANCHES && !process_interrupted(); i++) {
        struct strings argv = {0};
        own.arch = architectures[i];
        const struct build build = {&own, op, .folder = scratch.path};
        struct printed log = compile_run(&build, compile_preprocess_command, &argv, error);
        ok = log.status >= 0;
        /* Code that cannot be preprocessed may have any branch. It gets a check of its own, whose
         * build will say what is wrong. */
        const uint64_t digest = log.status == 0 ? digest_of(log.output) : own.arch != 0;
        const bool is_refused = log.status > 0 && strstr(log.errors, "#error");
        if (ok && !is_refused && !holds(digests, branches->count, digest)) {
            digests[branches->count] = digest;
            branches->at[branches->count++] = own.arch;
        }
        printed_free(&log);
        strings_free(&argv);
    }
    scratch_remove(&scratch);
    return ok;
}
