/* The functions behind the contract's parts for scales. contract_parts.c has their rows. */
#ifndef ORACLE_OPERATION_SCALING_PARTS_H
#define ORACLE_OPERATION_SCALING_PARTS_H

#include "oracle/operation/contract.h"

extern const char *const scaling_names[];

typedef bool part_parser(struct contract *c, const struct operation *op, const char *text,
                         struct message *error);
typedef struct word part_printer(const struct contract *c, const struct format *result);
typedef bool part_variety(struct contract *c, const struct operation *op, size_t i);

part_parser parse_scaling, parse_zero_first, parse_scale_rule, parse_block;
part_printer print_scaling, print_zero_first, print_scale_rule, print_block;
part_variety vary_scaling, vary_zero_first, vary_nothing;

struct word describe_zero_first(const struct contract *c);

#endif
