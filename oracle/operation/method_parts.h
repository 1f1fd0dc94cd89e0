/* The functions of the contract's parts for stochastic rounding, flags and sums. */
#ifndef ORACLE_OPERATION_METHOD_PARTS_H
#define ORACLE_OPERATION_METHOD_PARTS_H

#include "oracle/operation/contract.h"

extern const char *const tininess_names[];

typedef bool part_parser(struct contract *c, const struct operation *op, const char *text,
                         struct message *error);
typedef struct word part_printer(const struct contract *c, const struct format *result);

part_parser parse_stochastic, parse_random_bits, parse_flags, parse_tininess, parse_accumulate,
    parse_result;
part_printer print_random_bits, print_flags, print_tininess, print_accumulate, print_result;

#endif
