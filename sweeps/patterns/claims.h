/* The claims that might be true of some wrong results. */
#ifndef SWEEPS_PATTERNS_CLAIMS_H
#define SWEEPS_PATTERNS_CLAIMS_H

#include "results/check.h"
#include "sweeps/patterns/model.h"

/* Where two fit as well as each other, the earlier is the plainer or the likelier. */
struct claims {
    size_t count;
    struct claim *at;
};

/* The models of what the code may compute, whatever its results. Free `at`. */
struct claims claims_of_models(const struct check *check);

/* The constants, ratios and so on that these wrong results suggest, and then the models. */
struct claims claims_for(const struct claims *models, const struct example *wrong, size_t count,
                         const struct operation *op);

/* The likeliest claim that is true of every one of these wrong results; at worst CLAIM_NONE.
 * `oracle` is the check's. */
struct claim claims_likeliest(const struct check *check, const struct oracle *oracle,
                              const struct example *wrong, size_t count);

#endif
