/* One entry of a record: what was asked, and what was found. The worker fills it in shared
 * memory, so it points only to what the supervisor made before the fork. */
#ifndef RESULTS_CHECK_H
#define RESULTS_CHECK_H

#include "base/host.h"
#include "base/json.h"
#include "oracle/format/x_range.h"
#include "oracle/operation/contract.h"
#include "results/tally.h"

/* A check is incomplete until something shows otherwise. */
enum status {
    STATUS_INCOMPLETE,
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_ERROR,
    STATUS_SKIPPED,
    STATUS_COUNT
};

extern const char *const status_names[STATUS_COUNT];

enum finding_kind {
    FINDING_CRASH,
    FINDING_HANG,
    FINDING_SHAPE,
    FINDING_HOST,
    FINDING_NEIGHBOUR,
    FINDING_SINGLE,
    FINDING_SUM,
    FINDING_CHAIN,
    FINDING_FLAGS,
    FINDING_ORDER,
    FINDING_COUNT
};

extern const char *const finding_names[FINDING_COUNT];

/* Failures of a kind other than a wrong value in the sweep, described by the first of them. */
struct finding {
    uint64_t count;
    struct message text;
    enum { SHOWS_NOTHING, SHOWS_INPUT, SHOWS_RESULT } shows;
    struct example example;
    const char *host_env; /* The --host-env that it needs, or NULL. */
    uint32_t digest;      /* Of its wrong results, if it has any. */
    struct word line;     /* The case of a vector file that shows it. */
};

/* Shell text. `everyfloat explain OPERATION INPUT` and then `options` replays an example. */
struct replay {
    const char *program;
    const char *options;
    const char *rerun; /* Runs the whole check again. */
    bool by_result;    /* There is no code to run, so an example is replayed by --got. */
};

/* What a stress run of an atomic add saw. */
struct contention {
    uint64_t contended; /* Adds during which another thread changed the cell. */
    uint64_t forced;    /* Compare-and-swaps that were made to lose. */
    uint64_t links;     /* Adds with arbitrary addends. */
    uint64_t moved;     /* Those of them that changed the value. */
};

/* What the pass over shuffled inputs found. Some may be wrong in the sweep too. */
struct shuffled_results {
    uint64_t inputs;
    uint64_t mismatches;
    uint32_t digest;
    double error;      /* The largest, where errors are measured. */
    uint64_t specials; /* As in struct accuracy. */
};

/* How many results change for the worse under one host environment. */
struct host_results {
    uint64_t inputs;
    uint64_t mismatches;
    uint32_t digest;
};

/* A range of a domain's indexes, and what it takes to join it to the other ranges. */
struct part {
    struct word name; /* "shard 2/4" */
    uint64_t first;
    uint64_t count;
    uint64_t total;       /* 0 for a check that is not split. */
    struct word code;     /* A digest of the subject. */
    struct word plan;     /* The options that bear on the result, besides those below. */
    struct word coverage; /* Of the whole domain, which the next three make. */
    struct x_range x_range;
    int density;
    uint64_t seed;
    bool leads; /* It has the first share, and so the passes that cannot be split. */
    struct word
        sample;       /* A digest of the subject's results for a few inputs, if it is not sealed. */
    uint64_t excused; /* Wrong results of the shape pass that were left for a sweep to count. */
    bool idle;        /* It has no input to judge. */
    bool saved;       /* It is unfinished, and its tally is that of its first inputs. */
    const char *source; /* The file that it was read from. */
};

#define NOTHING_JUDGED "nothing was judged: the contract leaves every result open"

enum { NOTES_KEPT = 8 };

struct check {
    const char *id;
    struct operation op;
    struct contract contract;
    const char *subject;
    const char *build;     /* The command that compiled the subject, or NULL. */
    const json_t *symbols; /* The file that each symbol came from, or NULL. */
    struct replay replay;
    struct word planned; /* The coverage that was asked for. */
    const char *effort;  /* "quick", "normal" or "full". */
    const char *memory;  /* The --memory of a stress run. */
    uint64_t seed;
    struct part part;

    enum status status;
    struct message reason; /* For any status but pass and fail. */
    struct tally tally;
    struct finding findings[FINDING_COUNT];
    struct contention contention;
    struct shuffled_results shuffled;
    struct host_results hosts[HOST_COUNT];
    uint64_t longest_call; /* In the shape pass. */
    uint32_t cases;        /* A digest of the inputs of a vector file. */
    bool stopped;          /* It ended before every pass had run. */
    bool exhaustive;
    struct word coverage;
    struct word oracle;
    struct word host;
    struct word device;
    struct word primitives; /* The emulated CUDA atomics that ran. */
    double seconds;

    bool diagnosed;
    struct contract cause;  /* If diagnosed, it gives every output. */
    struct message summary; /* The cause in words, or why none is named. */
    size_t note_count;
    struct message notes[NOTES_KEPT];
};

/* Wrong values and findings together. */
uint64_t check_mismatches(const struct check *check);

/* The coverage of a part that has run to its end. */
struct word check_part_coverage(const struct check *check);

/* A blank note to write in. */
struct message *check_note(struct check *check);

/* The command that replays an example: the whole check, unless the example shows alone. Free it. */
char *check_replay(const struct check *check, const struct example *example, const char *host_env);

/* The command that shows a finding again. Free it. */
char *check_replay_finding(const struct check *check, enum finding_kind kind);

#endif
