/* Runs a subject that has passed so far under each other floating-point environment. */
#ifndef METHODS_HOSTS_H
#define METHODS_HOSTS_H

#include "request/request.h"
#include "results/check.h"

/* Adds what depends on the host to the check. Results that are wrong in the subject's own
 * environment too, or only now and then, go to `control`. False if the subject could not be run. */
bool hosts_try(struct worker *worker, const struct request *request, const struct oracle *oracle,
               struct check *check, struct tally *control);

#endif
