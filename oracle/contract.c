#include "oracle/contract.h"

#include <inttypes.h>

const char *const rounding_names[] = {"nearest-even", "nearest-away", "toward-zero", "up",
                                      "down",         "odd",          NULL};
const char *const overflow_names[] = {"format", "saturate", "saturate-finite", NULL};
const char *const flush_names[] = {"none", "inputs", "results", "both", "tiny", NULL};
const char *const nan_names[] = {"any", "quiet", "payload", NULL};

static void add(struct contract_options *options, const char *name, const char *value) {
    options->words[options->count++] = text_word("%s", name);
    options->words[options->count++] = text_word("%s", value);
}

struct contract_options contract_options(const struct contract *c, const struct format *result) {
    struct contract_options options = {0};
    if (c->round) {
        add(&options, "--round", rounding_names[c->round]);
    }
    if (c->overflow) {
        add(&options, "--overflow", overflow_names[c->overflow]);
    }
    if (c->flush) {
        add(&options, "--flush", flush_names[c->flush]);
    }
    if (c->via) {
        add(&options, "--via", c->via->name);
    }
    if (c->unfused) {
        options.words[options.count++] = text_word("--unfused");
    }
    if (c->nan == NAN_PATTERN) {
        add(&options, "--nan", text_word("0x%0*" PRIX64, 2 * (int)result->size, c->nan_bits).text);
    } else if (c->nan) {
        add(&options, "--nan", nan_names[c->nan]);
    }
    return options;
}

struct message contract_text(const struct contract *c, const struct format *result) {
    const struct contract_options options = contract_options(c, result);
    struct message text = {{0}};
    for (size_t i = 0; i < options.count; i++) {
        text_add(&text, "%s%s", i ? " " : "", options.words[i].text);
    }
    return text;
}
