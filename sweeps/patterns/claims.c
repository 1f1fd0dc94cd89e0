#include "sweeps/patterns/claims.h"

#include "oracle/fast/doubles.h"
#include "oracle/format/named.h"
#include "oracle/operation/function.h"
#include "oracle/reference/ulps.h"
#include "sweeps/cause/search.h"
#include "sweeps/judge/marks.h"
#include "sweeps/patterns/sample.h"

#include <math.h>
#include <stdlib.h>

static void append(struct claims *claims, struct claim claim) {
    claims->at = reallocate(claims->at, (claims->count + 1) * sizeof *claims->at);
    claims->at[claims->count++] = claim;
}

static void append_if_new(struct claims *claims, struct claim claim) {
    for (size_t i = 0; i < claims->count; i++) {
        if (claim_equal(&claims->at[i], &claim)) {
            return;
        }
    }
    append(claims, claim);
}

/* A directed mode also gives every wrong result of some narrower habit, such as a rule for ties or
 * for overflow. An earlier rounding gives those of some ignored bits. */
enum breadth { NARROW_HABIT, DIRECTED_MODE, EARLIER_ROUNDING };

static enum breadth breadth_of(const struct contract *asked, const struct contract *c) {
    if (contract_rounds_earlier(asked, c)) {
        return EARLIER_ROUNDING;
    }
    return c->round != asked->round && !rounding_is_nearest(c->round) ? DIRECTED_MODE
                                                                      : NARROW_HABIT;
}

static void add_contracts(struct claims *claims, const struct claims *contracts,
                          const struct check *check, enum breadth breadth) {
    for (size_t i = 0; i < contracts->count; i++) {
        if (breadth_of(&check->contract, &contracts->at[i].contract) == breadth) {
            append(claims, contracts->at[i]);
        }
    }
}

static struct claims plausible_contracts(const struct check *check) {
    struct cause_search search = cause_search_open(check);
    struct claims claims = {0};
    for (size_t i = 0;
         i < search.count && contract_changes(&check->contract, &search.candidates[i]) <= 2; i++) {
        if (cause_is_plausible(check, &search.candidates[i])) {
            append(&claims, (struct claim){CLAIM_CONTRACT, .contract = search.candidates[i]});
        }
    }
    cause_search_close(&search);
    return claims;
}

static void add_format(struct claims *claims, const struct format *own, const struct format *other,
                       int ends) {
    if (other && other != own && other->width == own->width && other->pad == own->pad) {
        struct claim claim = {CLAIM_FORMAT, .ends = ends};
        memcpy(claim.name, other->name, sizeof claim.name);
        append_if_new(claims, claim);
    }
}

/* `may_be_integer` is whether a float's bits may be taken for an integer. */
static void add_formats(struct claims *claims, const struct format *own, int ends,
                        bool may_be_integer) {
    for (size_t i = 0; format_at(i); i++) { /* The same layout is the likeliest mistake. */
        if (format_is_float(own) && format_at(i)->mantissa == own->mantissa) {
            add_format(claims, own, format_at(i), ends);
        }
    }
    for (size_t i = 0; format_at(i); i++) {
        const struct format *other = format_at(i);
        if (format_is_float(other) == format_is_float(own) ||
            (may_be_integer && format_is_float(own))) {
            add_format(claims, own, other, ends);
        }
    }
    for (enum specials specials = 0;
         format_is_float(own) && own->size <= 2 && specials < SPECIALS_P3109; specials++) {
        for (int change = -1; change <= 1; change++) {
            /* Either the specials or the bias; the fnuz formats, which differ in both, are in the
             * table. */
            const struct format *other = named_variant(own, own->bias + change, specials);
            if (other && (change == 0 ||
                          (other->nans == own->nans && other->has_infinity == own->has_infinity))) {
                add_format(claims, own, other, ends);
            }
        }
    }
    if (own->size > 1 && own->width == 8 * (int)own->size) {
        append(claims, (struct claim){CLAIM_SWAPPED_BYTES, .ends = ends});
    }
}

static void add_layouts(struct claims *claims, const struct operation *op) {
    const bool converts = op->kind == OPERATION_CONVERT;
    if (!converts && op->source == op->result) {
        add_formats(claims, op->source, END_OPERANDS | END_RESULT, false);
    }
    if (!op->function->steps) {
        add_formats(claims, op->source, END_OPERANDS, converts && format_is_float(op->result));
    }
    if (op->kind != OPERATION_COMPARE && !op->function->steps) {
        add_formats(claims, op->result, END_RESULT, false);
    }
    if (format_is_float(op->source) && op->source->size <= 2 && !op->function->steps) {
        append(claims, (struct claim){.kind = CLAIM_NO_SUBNORMALS});
    }
}

/* Other functions with the same operands and result, and this one with its operands swapped. */
static void add_functions(struct claims *claims, const struct operation *op) {
    for (size_t i = 0; op->kind != OPERATION_CONVERT && function_at(i); i++) {
        const struct function *other = function_at(i);
        const bool is_alike = other->kind == op->kind && other->operands == op->operands &&
                              other->signature == op->function->signature;
        if (is_alike && other != op->function && !other->steps) {
            struct claim claim = {.kind = CLAIM_FUNCTION};
            snprintf(claim.name, sizeof claim.name, "%s", other->name);
            append(claims, claim);
        }
    }
    if (operation_varying(op) == 2) {
        append(claims, (struct claim){.kind = CLAIM_SWAPPED_OPERANDS});
    }
}

static void add_cleared_bits(struct claims *claims, const struct operation *op, int k) {
    const struct format *f = operand_format(op, k == OF_ANY_OPERAND ? 0 : k);
    const int low_bits = format_is_float(f) ? f->mantissa : f->width - 1;
    /* To ignore just the bits that a conversion drops is to truncate, which is the plainer name. */
    const bool narrows =
        op->kind == OPERATION_CONVERT && format_is_float(f) && format_is_float(op->result);
    const int truncating = narrows ? f->mantissa - op->result->mantissa : 0;
    struct claim claim = {CLAIM_CLEARED_BITS, .number = k};
    for (int count = 1; count <= low_bits; count++) {
        claim.bits = bits_mask(count) << f->pad;
        if (count != truncating) {
            append(claims, claim);
        }
    }
    for (int bit = 1; bit < f->width; bit++) {
        claim.bits = bits_one(bit + f->pad);
        append(claims, claim);
    }
    if (!format_is_float(f) && operand_role(op, MIN_OF(k, op->operands - 1)) == ROLE_CONSTANT) {
        claim.bits = format_mask(f);
        append(claims, claim);
    }
    for (int kept = 8; !format_is_float(f) && kept < f->width; kept *= 2) {
        claim.bits = format_mask(f) & ~bits_mask(kept);
        append(claims, claim);
    }
}

/* The user's reference has run only on the operands as they are, and only as the one function. */
static void keep_those_of_results(struct claims *claims) {
    size_t kept = 0;
    for (const struct claim *claim = claims->at; claim < claims->at + claims->count; claim++) {
        if (claim->kind == CLAIM_CONTRACT || claim->kind == CLAIM_LOST_BITS ||
            claim->ends == END_RESULT) {
            claims->at[kept++] = *claim;
        }
    }
    claims->count = kept;
}

struct claims claims_of_models(const struct check *check) {
    enum { MOST_GUARD_BITS = 8 };
    const struct operation *op = &check->op;
    struct claims claims = {0};
    const struct claims contracts = plausible_contracts(check);
    add_contracts(&claims, &contracts, check, NARROW_HABIT);
    add_contracts(&claims, &contracts, check, DIRECTED_MODE);
    add_functions(&claims, op);
    add_layouts(&claims, op);
    for (int k = 0; k < op->operands; k++) {
        add_cleared_bits(&claims, op, k);
    }
    add_contracts(&claims, &contracts, check, EARLIER_ROUNDING);
    if (operation_varying(op) == 2) {
        add_cleared_bits(&claims, op, OF_ANY_OPERAND);
    }
    free(contracts.at);
    const bool rounds_once =
        !check->contract.via && !check->contract.unfused && !check->contract.bounded;
    const bool has_room = format_is_float(op->result) && op->result->width <= 32;
    for (int bits = 1; rounds_once && has_room && bits <= MOST_GUARD_BITS; bits++) {
        append(&claims, (struct claim){CLAIM_LOST_BITS, .number = bits});
    }
    if (op->has_reference) {
        keep_those_of_results(&claims);
    }
    return claims;
}

static void add_ratio(struct claims *claims, const struct format *f,
                      const struct example *example) {
    const double got = double_of(format_decode(f, example->got));
    const double right = double_of(format_decode(f, example->expected.bits));
    int power = 0;
    const double fraction = frexp(got / right, &power);
    if (fabs(fraction) == 0.5 && got != right) {
        append_if_new(claims,
                      (struct claim){CLAIM_RATIO, .number = power - 1, .negated = fraction < 0});
    }
}

struct claims claims_for(const struct claims *models, const struct example *wrong, size_t count,
                         const struct operation *op) {
    const struct format *f = op->result;
    struct claims claims = {0};
    append(&claims, (struct claim){.kind = CLAIM_UNWRITTEN});
    if (format_has_nan(f)) {
        append(&claims, (struct claim){.kind = CLAIM_NAN});
    }
    for (size_t i = 0; i < count; i++) {
        append_if_new(&claims, (struct claim){CLAIM_CONSTANT, .bits = wrong[i].got});
    }
    for (size_t i = 0; format_has_minus_zero(f) && i < count; i++) {
        append_if_new(&claims,
                      (struct claim){CLAIM_MAGNITUDE, .bits = wrong[i].got & ~format_sign(f)});
    }
    for (size_t i = 0; i < count; i++) {
        add_ratio(&claims, f, &wrong[i]);
    }
    for (int k = 0; op->kind != OPERATION_CONVERT && k < operation_varying(op); k++) {
        if (operand_format(op, k) == f) {
            append(&claims, (struct claim){CLAIM_RETURNS, .number = k});
        }
    }
    for (size_t i = 0; i < models->count; i++) {
        append(&claims, models->at[i]);
    }
    return claims;
}

static bool is_true_of_all(const struct claim *claim, struct bench *bench,
                           const struct example *wrong, size_t count) {
    enum { FIRST_FEW = 16 };
    struct model *model = model_open(bench->oracle, claim, TIER_DIRECT);
    bool is_true = true;
    for (size_t at = 0, n = 0; is_true && at < count; at += n) {
        uint8_t holds[SLICE];
        n = MIN_OF(count - at, at ? SLICE : FIRST_FEW);
        struct listed *listed = listed_make(bench->oracle, wrong + at, n);
        model_mark(model, bench, &listed->results, listed->wrong, holds);
        is_true = marks_count(holds, n) == n;
        listed_free(listed);
    }
    model_close(model);
    return is_true;
}

/* Any one result is a constant, so only a notable one is worth the name. */
static bool is_notable(const struct format *f, uint64_t bits) {
    const struct number x = format_decode(f, bits);
    const uint64_t largest =
        format_is_float(f) ? format_join(f, x.negative, format_largest(f))
                           : format_truncate(f, (struct number){NUMBER_FINITE, x.negative,
                                                                .significand = 1, .exponent = 99});
    return x.kind != NUMBER_FINITE || bits == largest;
}

/* 0 for the likeliest claims about so many results, and so on. LAST_RANK is for those that so few
 * would fit by chance. */
enum { LAST_RANK = 5 };

static int rank_of(const struct claim *claim, const struct check *check,
                   const struct example *wrong, size_t count) {
    const struct operation *op = &check->op;
    const bool are_few = count < 8;
    switch (claim->kind) {
    case CLAIM_CONTRACT:
        if (are_few && !cause_is_plausible_for(check, &claim->contract, wrong)) {
            return LAST_RANK;
        }
        return contract_rounds_earlier(&check->contract, &claim->contract) ? 2 : 0;
    case CLAIM_CONSTANT:
    case CLAIM_MAGNITUDE:
        return !are_few || is_notable(op->result, claim->bits) ? 1 : LAST_RANK;
    case CLAIM_CLEARED_BITS:
    case CLAIM_LOST_BITS:
    case CLAIM_FUNCTION:
    case CLAIM_SWAPPED_OPERANDS:
        return are_few ? LAST_RANK : 3;
    case CLAIM_RATIO:
        return are_few && abs(claim->number) > 2 ? 4 : 1;
    case CLAIM_NEAR:
    case CLAIM_FINITE:
        return 4;
    default:
        return claim_is_model(claim) ? 3 : 1;
    }
}

struct claim claims_likeliest(const struct check *check, const struct oracle *oracle,
                              const struct example *wrong, size_t count) {
    const struct claims models = claims_of_models(check);
    struct claims claims = claims_for(&models, wrong, 1, &check->op);
    struct bench *bench = bench_make(oracle);
    struct claim found = {.kind = CLAIM_NONE};
    append(&claims,
           (struct claim){.kind = ulps_measured(&check->op, &check->contract) ? CLAIM_FINITE
                                                                              : CLAIM_NEAR});
    for (int rank = 0; rank < LAST_RANK; rank++) {
        for (size_t i = 0; i < claims.count && found.kind == CLAIM_NONE; i++) {
            if (rank_of(&claims.at[i], check, wrong, count) == rank &&
                is_true_of_all(&claims.at[i], bench, wrong, count)) {
                found = claims.at[i];
            }
        }
    }
    bench_free(bench);
    free(claims.at);
    free(models.at);
    return found;
}
