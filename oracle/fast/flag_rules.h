/* The flags that each input of a batch must raise, and may. Inputs are sorted into zones whose
 * flags must be the same, and the direct tier answers once for each zone. */
#ifndef ORACLE_FAST_FLAG_RULES_H
#define ORACLE_FAST_FLAG_RULES_H

#include "oracle/oracle.h"
#include "oracle/reference/flags.h"

enum { FLAG_ZONES = 2500 };

/* One thread's answers so far. Start it as zeros. */
struct flag_cache {
    bool known[FLAG_ZONES];
    struct flag_rule rules[FLAG_ZONES];
};

/* An oracle that keeps the values which flag_rules_of needs. */
struct oracle flag_rules_oracle(const struct operation *op, const struct contract *c,
                                bool is_direct);

/* Answers a batch, and sets a rule for each input. A filter takes every tiny result to be inexact,
 * so flags that break a rule need flags_live to confirm it. */
void flag_rules_of(const struct oracle *oracle, struct batch *batch, struct flag_cache *cache,
                   struct flag_rule *rules);

#endif
