/* One entry of a record: what was asked, and what was found. The worker fills it in shared
 * memory, so it points only to what the supervisor made before the fork. */
#ifndef RESULTS_CHECK_H
#define RESULTS_CHECK_H

#include "base/host.h"
#include "base/json.h"
#include "oracle/operation/contract.h"
#include "results/coverage.h"
#include "results/pattern.h"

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

/* How a worker ended. */
enum ending {
    ENDED_WELL,
    ENDED_ERROR,   /* No result of the worker can be trusted. */
    ENDED_REFUSED, /* The subject gave an error, or was too slow to load. Earlier results stand. */
    ENDED_STOPPED, /* By no fault of the subject's. Earlier results stand. */
    ENDED_ABSENT,  /* The device or the instruction set is not there. */
    ENDED_CRASH,
    ENDED_HANG,
    ENDED_INTERRUPT,
    ENDING_COUNT
};

extern const char *const ending_names[ENDING_COUNT];

/* Whether the check has results that stand, but did not run every pass. */
static inline bool ending_is_early(enum ending ending) {
    return ending != ENDED_WELL && ending != ENDED_ERROR && ending != ENDED_ABSENT;
}

enum finding_kind {
    FINDING_CRASH,
    FINDING_HANG,
    FINDING_SHAPE,
    FINDING_HOST,
    FINDING_NEIGHBOUR,
    FINDING_SINGLE,
    FINDING_SUM,
    FINDING_CHAIN,
    FINDING_ACCESS,
    FINDING_FLAGS,
    FINDING_ORDER,
    FINDING_TERMS, /* This and the rest are of sums. */
    FINDING_ACCUMULATOR,
    FINDING_OPERANDS,
    FINDING_PRODUCTS,
    FINDING_RANGE,
    FINDING_SUBNORMAL,
    FINDING_SPECIAL,
    FINDING_BOUND,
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
    struct word line;     /* If set, it is replayed by giving this line to the whole command. */
};

/* How many lengths the shape pass tries. */
enum shapes { SHAPES_ALL, SHAPES_SOME, SHAPES_FEW, SHAPES_NONE, SHAPES_BY_COST };

/* The first four, ended by NULL. */
extern const char *const shapes_names[];

enum { POSITIONS_ANY, POSITIONS_TAIL, POSITIONS_LANES };

/* Where in an array the wrong results of the shape pass lie, and what they are. */
struct positions {
    int kind;
    uint64_t count;
    struct word where; /* "the last n mod 16 elements". Empty if they lie anywhere. */
    uint64_t lanes;    /* If that is all that limits them, as for WHERE_LANES. Otherwise 0. */
    struct claim claim;
    struct extent wrong_x[2];
    struct example example;
};

/* Whether the fault is also in the long, aligned calls of a sweep. */
static inline bool positions_show_in_sweep(const struct positions *positions) {
    return positions->lanes || positions->claim.kind == CLAIM_NEIGHBOUR;
}

/* Shell text. `everyfloat explain OPERATION INPUT` and then `options` replays an example. */
struct replay {
    const char *program;
    const char *options;
    const char *rerun; /* Runs the whole check again. */
    bool is_python; /* Then `program` names the package, and the others are a call's arguments. */
    bool by_result; /* There is no code to run, so an example is replayed by --got. */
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
    uint64_t total;   /* 0 for a check that is not split. */
    struct word code; /* A digest of the subject. */
    struct word plan; /* The options that bear on the result, besides those below. */
    int density;      /* With the seed and the check's x_range, it makes the domain again. */
    uint64_t seed;
    struct extent x;     /* No input that it has lies outside this. */
    bool leads;          /* It has the first share, and so the passes that cannot be split. */
    struct word sample;  /* A digest of its results for a few inputs, if it is not sealed. */
    uint64_t excused;    /* Wrong results of the shape pass that were left for a sweep to count. */
    bool idle;           /* It has no input to judge. */
    bool saved;          /* It is unfinished, and its tally is that of its first inputs. */
    const json_t *entry; /* What it was read from, */
    const char *source;  /* and in which file. */
};

/* What was seen of a failure that no contract explains. */
enum observed {
    OBSERVED_NOTHING,   /* No cause was sought, or the search did not end. */
    OBSERVED_NO_FIT,    /* Only that every contract was refuted. */
    OBSERVED_INTEGER,   /* It takes the bits of x for an integer. */
    OBSERVED_UNRELATED, /* Its outputs do not track its inputs. */
    OBSERVED_COUNT
};

extern const char *const observed_names[OBSERVED_COUNT];

#define NOTHING_JUDGED "nothing was judged: the contract leaves every result open"

enum { NOTES_KEPT = 8 };

struct check {
    const char *id;
    struct operation op;
    struct contract contract;
    const char *subject;
    const char *against;   /* The text of the user's reference, or NULL. */
    uint64_t lanes;        /* Its calls' lengths are multiples of this, or it is 0. */
    const char *packing;   /* Of its 4-bit arrays, or NULL. */
    const char *build;     /* The command that compiled the subject, or NULL. */
    const char *compiler;  /* The version of what built or ran the subject, or NULL. */
    const char *note;      /* The user's own, or NULL. */
    uint64_t line;         /* In its suite, or 0. */
    const json_t *symbols; /* The file that each symbol came from, or NULL. */
    struct replay replay;
    const char *effort; /* "quick", "normal" or "full"; NULL if that picks no inputs. */
    uint64_t seed;
    struct coverage coverage;
    struct part part;

    enum status status;
    struct message reason; /* For any status but pass and fail. */
    struct tally tally;
    struct finding findings[FINDING_COUNT];
    struct patterns patterns; /* For the tally's mismatches, or an atomic add's wrong sums. */
    struct positions positions;
    struct message own_keys; /* A JSON object: what only this check's method has to record. */
    struct shuffled_results shuffled;
    struct host_results hosts[HOST_COUNT];
    enum shapes shapes;    /* As the shape pass ran. */
    uint64_t longest_call; /* In that pass. */
    uint32_t cases;        /* A digest of listed inputs. */
    enum ending ending;
    bool exhaustive;
    struct word oracle;
    struct word host;
    struct word device;
    struct word side; /* Of CUDA code: "host side", "GPU side" or "emulated sm_90". */
    double seconds;

    bool diagnosed;
    struct contract cause;  /* If diagnosed, it gives every output. */
    enum observed observed; /* If not. */
    struct message summary; /* The cause in words, or why none is named. */
    size_t note_count;
    struct message notes[NOTES_KEPT];
};

/* Wrong values and findings together. */
uint64_t check_mismatches(const struct check *check);

/* Names the contract that the subject is proved to keep. */
void check_set_cause(struct check *check, const struct contract *c);

/* The hang or the crash that ended it. */
const struct finding *check_death(const struct check *check);

/* Its patterns or, if none were sought, ones that claim nothing. */
struct patterns check_patterns(const struct check *check);

/* Whether it has only some of its domain. */
static inline bool check_is_partial(const struct check *check) {
    return check->part.count < check->part.total;
}

/* A blank note to write in. */
struct message *check_note(struct check *check);

/* The command that replays an example: the whole check, unless the example shows alone. Free it. */
char *check_replay(const struct check *check, const struct example *example, const char *host_env);

/* The command that shows a finding again. Free it. */
char *check_replay_finding(const struct check *check, enum finding_kind kind);

#endif
