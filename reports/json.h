/* A record as a JSON value. docs/records.md describes the keys. */
#ifndef REPORTS_JSON_H
#define REPORTS_JSON_H

#include "reports/record.h"

#include <jansson.h>

/* Returns a new reference. */
json_t *record_json(const struct record *record);

#endif
