#include "methods/method.h"

extern const struct method atomics_method, blocks_method, stochastic_method, sums_method,
    vectors_method, elements_method;

const struct method *method_for(const struct request *request) {
    static const struct method *const special[] = {
        &atomics_method, &blocks_method, &stochastic_method, &sums_method, &vectors_method};
    for (size_t i = 0; i < COUNT_OF(special); i++) {
        if (special[i]->serves(request)) {
            return special[i];
        }
    }
    return &elements_method;
}
