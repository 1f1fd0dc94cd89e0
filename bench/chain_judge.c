/* Prints the seconds that the judges take over ten million f16 adds in chains. */
#include "base/process.h"
#include "gpu_stress/judge.h"
#include "gpu_stress/operands.h"

#include <everyfloat/atomic.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t add(void *base, size_t i, size_t n, uint64_t x) {
    (void)n;
    return ef_f16_atomic_add((ef_f16 *)base + i, (ef_f16){(uint16_t)x}).bits;
}

int main(void) {
    struct trial trial = {.workload = {"", VALUES_CHAIN, 1, 1, ROUND_UPDATES},
                          .launch = {.returns_old = true}};
    const struct everyfloat_launch *launch = &trial.launch;
    operation_find("f16_atomic_add", &trial.op);
    trial_make(&trial, 1, 0, 10000000 / ROUND_UPDATES + 1);
    for (size_t i = 0; i < launch->rounds * ROUND_UPDATES; i++) {
        everyfloat_perform(launch, add, launch->memory + i / ROUND_UPDATES * launch->round_bytes,
                           i);
    }
    struct check *check = allocate(1, sizeof *check);
    const double began = process_clock();
    judge_trial(&trial, check, &(struct contention){0}, NULL);
    printf("%f\n", process_clock() - began);
    const bool wrong = check_mismatches(check) != 0;
    free(check);
    trial_free(&trial);
    return wrong;
}
