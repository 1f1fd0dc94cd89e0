/* Gives an entry of the first release the typed keys that it lacks. That release had some facts
 * only in words, and this is the one place where words are read back. */
#ifndef REPORTS_RECORD_UPGRADE_H
#define REPORTS_RECORD_UPGRADE_H

#include "base/json.h"

/* Takes a valid entry. It only adds keys, and leaves a newer entry alone. */
void upgrade_entry(json_t *entry);

#endif
