#include "request/request.h"

#include "request/catalogue.h"
#include "request/scale_options.h"

#include <stdlib.h>

static bool read_contract(struct request *request, struct message *error) {
    if (!request_is_of_library(request)) {
        request->contract = contract_default(&request->op);
    }
    for (size_t i = 0; contract_part_at(i); i++) {
        const char *value = option(&request->options, (enum option_id)(OPTION_CONTRACT + i));
        if (value && !contract_set(&request->contract, &request->op, contract_part_at(i)->name,
                                   value, error)) {
            return false;
        }
    }
    return true;
}

static enum density density_of(const struct request *request) {
    const enum effort effort = request->settings.effort;
    const bool has_range = option(&request->options, OPTION_RANGE) != NULL;
    /* `verify` has hundreds of checks, so each gets less than a user's would. */
    const bool is_thinned = request->by_verify && !has_range;
    if (effort == EFFORT_FULL && is_thinned && request->op.block && request->library.needs_full) {
        return DENSITY_USUAL; /* Every maximum takes minutes, so only the best path gets them. */
    }
    if (effort == EFFORT_FULL) {
        return has_range ? DENSITY_WALK : DENSITY_FULL;
    }
    if (effort == EFFORT_QUICK) {
        return is_thinned ? DENSITY_TOUCH : DENSITY_QUICK;
    }
    return is_thinned && request->library.needs_full ? DENSITY_QUICK : DENSITY_USUAL;
}

static bool read_domain(struct request *request, struct message *error) {
    const struct operation *op = &request->op;
    const char *range = option(&request->options, OPTION_RANGE);
    struct x_range x_range = x_range_whole(op->source);
    request->share = request->settings.shard;
    if (operation_has(op, ROLE_CELL) || op->kind == OPERATION_SUM) {
        return scale_options_read(&request->options, op, &(struct scales){0}, error);
    }
    if (range && !x_range_parse(op->source, range, &x_range, error)) {
        return fail(error, "bad --range for %s: %s", operation_name(op).text, error->text);
    }
    request->domain = domain_make(op, x_range, density_of(request), request->settings.seed);
    struct scales scales = request->domain.scales;
    if (!scale_options_read(&request->options, op, &scales, error)) {
        return false;
    }
    domain_set_scales(&request->domain, &scales);
    return true;
}

static void use_library_entry(struct request *request, const struct library_entry *entry) {
    request->library = *entry;
    request->op = entry->subject.op;
    request->contract = entry->contract;
}

static bool find_library_entry(struct request *request, struct message *error) {
    struct strings pattern = {0};
    strings_add(&pattern, "%s/%s", operation_name(&request->op).text, request->spec.text);
    struct library *library = catalogue_select(&pattern, request->settings.device, error);
    strings_free(&pattern);
    if (!library) {
        return false;
    }
    const bool is_one = library->count == 1;
    if (is_one) {
        use_library_entry(request, &library->at[0]);
    } else {
        text_set(error, "--library takes one variant's name");
    }
    free(library);
    return is_one;
}

static bool read_subject(struct request *request, struct message *error) {
    if (!subject_options_read(&request->options, &request->settings, &request->op, &request->spec,
                              error)) {
        return false;
    }
    request->kind = subject_kind(&request->options);
    request->op.has_reference = subject_has_reference(&request->options);
    if (request->op.has_reference &&
        !reference_options_read(&request->options, &request->spec, &request->op,
                                &request->reference, error)) {
        return false;
    }
    return !request_is_of_library(request) || find_library_entry(request, error);
}

/* The subject is built for some parts of the contract, so those are read first. */
static bool adapt_operation(struct request *request, struct message *error) {
    struct contract c = contract_default(&request->op);
    for (size_t i = 0; contract_part_at(i); i++) {
        const struct contract_part *part = contract_part_at(i);
        const char *value = option(&request->options, (enum option_id)(OPTION_CONTRACT + i));
        if (value && part->adapts_operation &&
            !contract_set(&c, &request->op, part->name, value, error)) {
            return false;
        }
    }
    contract_adapt(&c, &request->op);
    if ((c.block || c.stochastic) && option(&request->options, OPTION_LIBRARY)) {
        return fail(
            error,
            "the library's functions have their own size of block and their own random bits");
    }
    return true;
}

static bool mentions_subject(const struct options *options) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option(options, id) && (option_row(id).group & (GROUP_SUBJECT | GROUP_PLACE))) {
            return true;
        }
    }
    return false;
}

bool request_read(struct request *request, const struct options *options, bool needs_subject,
                  struct message *error) {
    *request = (struct request){.options = options_copy(options)};
    if (!operation_parse(options->arguments.at[0], &request->op, error) ||
        !settings_read(options, &request->settings, error)) {
        return false;
    }
    if (!adapt_operation(request, error)) {
        return false;
    }
    if ((needs_subject || mentions_subject(options)) && !read_subject(request, error)) {
        return false;
    }
    if (request->op.kind == OPERATION_BARE && !request->op.has_reference) {
        return fail(error, "%s is only a signature, so --against must say what is right",
                    operation_name(&request->op).text);
    }
    return read_contract(request, error) && read_domain(request, error);
}

bool request_for_verify(struct request *request, const struct options *options,
                        const struct library_entry *entry, struct message *error) {
    *request = (struct request){options_copy(options), entry->subject.op, .by_verify = true};
    strings_add(&request->options.values[OPTION_LIBRARY], "%s", strchr(entry->id.text, '/') + 1);
    request->kind = subject_kind(&request->options);
    use_library_entry(request, entry);
    return settings_read(options, &request->settings, error) && read_domain(request, error);
}

void request_free(struct request *request) {
    options_free(&request->options);
    strings_free(&request->spec.cflags);
    strings_free(&request->spec.includes);
    strings_free(&request->texts);
}

void request_print(const struct request *request, struct strings *words) {
    unsigned groups = GROUP_CONTRACT | GROUP_PLACE | GROUP_INPUTS | GROUP_RUN | GROUP_SCALES;
    if (request->by_verify) {
        strings_add(words, "verify");
        strings_add(words, "%s", request->library.id.text);
    } else {
        strings_add(words, "check");
        strings_add(words, "%s", operation_name(&request->op).text);
        groups |= GROUP_SUBJECT;
    }
    options_repeat(&request->options, groups, words);
}

const char *request_keep(struct request *request, const char *text) {
    strings_add(&request->texts, "%s", text);
    return request->texts.at[request->texts.count - 1];
}

const char *request_keep_line(struct request *request, struct strings *words) {
    char *line = strings_quoted(words);
    const char *kept = request_keep(request, line);
    free(line);
    strings_free(words);
    return kept;
}
