"""Whatever is done to make a result worse, `diff` exits 1."""

import copy
import json
import random
from pathlib import Path

import pytest
from support import ARRAYS, VALUES, Case, Plain

SAMPLE = "tests/records/version-1.json"
# One subject, which is wrong on the inputs that the variable WRONG lists as x:mask.
LISTED = """
#include <stdlib.h>
static uint16_t masks[1 << 16];
__attribute__((constructor)) static void read_masks(void) {
    for (char *at = getenv("WRONG"); at && *at;) {
        const long x = strtol(at, &at, 10);
        masks[x] = (uint16_t)strtol(at + 1, &at, 10);
    }
}
"""
WIDEN = "ef_f16_to_f32((ef_f16){x})"


def saved(case, *arguments, **more):
    path = case.folder / f"{len(list(case.folder.iterdir()))}.json"
    case.run_any("check", *arguments, "--json", path, **more)
    return path


def says(case, old, new, saying, code):
    case.assertIn(saying, case.run_program("diff", old, new, code=code).stdout)


class Properties(Plain):
    def run_with(self, wrong):
        subject = ["f16_neg", "--include", self.write("listed.h", LISTED)]
        text = " ".join(f"{x}:{mask}" for x, mask in wrong.items())
        return saved(self, *subject, "--expr=x ^ 0x8000 ^ masks[x]", env={"WRONG": text})

    @pytest.mark.medium
    def test_one_new_or_changed_wrong_result_is_worse_however_many_are_fixed(self):
        draw = random.Random(1)
        for _ in range(12):
            near = draw.randrange(0x7000)
            inputs = draw.sample(range(near, near + draw.choice([64, 3000])), draw.randint(2, 40))
            old = {x: draw.choice([2, 3, 64]) for x in inputs[1:]}
            new = {x: mask for x, mask in old.items() if draw.random() < 0.5}
            new[draw.choice(inputs[:2])] = 1
            before = self.run_with(old)
            self.run_program("diff", before, self.run_with(old), code=0)
            self.run_program("diff", before, self.run_with(new), code=1)

    def test_mending_one_class_and_leaving_the_others_is_better(self):
        normal = dict.fromkeys(range(0x3C00, 0x3C40), 1)
        before = self.run_with(normal | dict.fromkeys(range(1, 50), 1))
        says(self, before, self.run_with(normal), "fails differently, less", 0)

    def test_any_loss_that_a_record_shows_is_worse(self):
        def lose_inputs(entry):
            entry.update(inputs=entry["inputs"] - 1, exhaustive=False, coverage="boundaries")

        def add_finding(entry):
            entry["findings"].append({"kind": draw.choice(["shape", "crash"]), "count": 1})
            entry.update(status="fail", mismatches=entry["mismatches"] + 1)

        losses = [
            lose_inputs,
            add_finding,
            lambda entry: entry.update(unjudged=entry["unjudged"] + 1),
            lambda entry: entry.update(status=draw.choice(["error", "incomplete", "skipped"])),
            lambda entry: entry.update(contract=["--flush", "both"]),
            lambda entry: entry.update(host_env="rounding down"),
            lambda entry: entry.update(id="another"),
            lambda entry: entry.update(status="fail", mismatches=entry["mismatches"] + 1),
        ]
        draw = random.Random(2)
        for wrong in ({}, {5: 1, 0x4000: 2}):
            old = self.run_with(wrong)
            for _ in range(40):
                record = json.loads(old.read_text())
                for lose in draw.sample(losses, draw.randint(1, 2)):
                    lose(record["checks"][0])
                self.run_program("diff", old, self.write("new", json.dumps(record)), code=1)


class Doubts(Case):
    def test_a_new_nan_is_worse_than_many_small_errors(self):
        exp = ["f32_exp", "--range=1.49:1.51", "--expr"]
        nan = saved(self, *exp, "x == 1.5f ? NAN : (float)exp(x)")
        says(self, saved(self, *exp, "expf(x)"), nan, "FAILS DIFFERENTLY", 1)

    def test_other_inputs_or_another_environment_cover_less(self):
        sampled = ["f32_neg", "--expr=-x", "--quick"]
        old = saved(self, *sampled)
        says(self, old, saved(self, *sampled), "0 worse", 0)
        for option in ("--seed=2", "--host-env=ftz", "--range=1:2"):
            says(self, old, saved(self, *sampled, option), "NO LONGER COVERED", 1)
        whole = ["f16_neg", "--expr=x ^ 0x8000"]
        says(self, saved(self, *whole), saved(self, *whole, "--seed=2"), "0 worse", 0)
        array = ["f32_to_bf16", *ARRAYS, "--expr=right_array(out, x, n)", "--range=1:1.001"]
        says(self, saved(self, *array), saved(self, *array, "--quick"), "longest call", 1)

    def test_a_vector_file_must_keep_its_cases(self):
        records = [
            saved(self, "f16_neg", "--vectors", self.write("v", lines))
            for lines in ("1 8001\n2 8002\n", "2 8002\n1 8001\n", "1 8001\n3 8003\n")
        ]
        says(self, records[0], records[1], "0 worse", 0)
        says(self, records[0], records[2], "other cases", 1)

    def test_a_new_dependence_on_the_host_is_worse(self):
        steady, depends = (
            saved(self, "f16_to_f32", *VALUES, "--expr", expression)
            for expression in (WIDEN, "widen_by_multiply(x)")
        )
        says(self, steady, depends, "NEWLY DEPENDS", 1)
        says(self, depends, steady, "0 worse", 0)

    def test_as_many_but_other_wrong_results_in_a_later_pass_are_worse(self):
        fault = '(%s ? atoi(getenv("W")) : 0)'
        loop = "for (size_t i = 0; i < n; i++) out[i] = x[i] ^ 0x8000 ^ " + fault
        for when, saying in [
            ("n == 100 && i > 90", "FAILS DIFFERENTLY"),
            ("x[i] == 5 && fegetround()", "NEWLY DEPENDS"),
        ]:
            subject = ["f16_neg", "--array", "--include=stdlib.h", "--include=fenv.h", "--quick"]
            subject.append("--expr=({ %s; })" % (loop % when))
            old, same, other = (saved(self, *subject, env={"W": mask}) for mask in "112")
            says(self, old, same, "0 worse", 0)
            says(self, old, other, saying, 1)

    def test_one_thread_does_not_show_that_a_race_is_fixed(self):
        crashes = ["f16_neg", "--expr=x == 0 ? (__builtin_trap(), 0) : x ^ 0x8000", "--threads=2"]
        alone = saved(self, "f16_neg", "--expr=x ^ 0x8000", "--threads=1")
        says(self, saved(self, *crashes), alone, "one thread", 1)

    def test_a_refused_merge_leaves_no_old_pass(self):
        shards = [saved(self, "f16_neg", "--expr=x ^ 0x8000", f"--shard={i}/2") for i in (1, 2)]
        whole = self.folder / "whole"
        self.run_program("merge", *shards, "--json", whole, code=0)
        self.run_program("merge", shards[0], "--json", whole, code=2)
        self.assertEqual(json.loads(whole.read_text())["checks"][0]["status"], "error")

    def test_nothing_is_taken_on_trust_behind_a_crash(self):
        crashes = ["f16_neg", "--expr=x == 0 ? (__builtin_trap(), 0) : x ^ 0x8000"]
        old = saved(self, *crashes)
        says(self, old, saved(self, *crashes), "stops early", 1)
        says(self, old, saved(self, *crashes, "--range=0x1:0xFFFF"), "NO LONGER COVERED", 1)
        says(self, old, saved(self, "f16_neg", "--expr=x ^ 0x8000"), "fixed", 0)

    def test_a_second_entry_of_one_id_hides_nothing(self):
        record = json.loads(Path(SAMPLE).read_text())
        failing = {**copy.deepcopy(record["checks"][3]), "id": record["checks"][0]["id"]}
        record["checks"].insert(0, failing)
        says(self, SAMPLE, self.write("twice.json", json.dumps(record)), "NEWLY FAILS", 1)

    def test_a_version_1_record_serves_as_the_old_side(self):
        record = json.loads(Path(SAMPLE).read_text())
        record["checks"] = record["checks"][:3]
        old, new = self.write("old.json", json.dumps(record)), self.folder / "new.json"
        self.run_any("verify", *(c["id"] for c in record["checks"][:2]), "--json", new)
        done = self.run_program("diff", old, new, code=1)
        self.assertRegex(done.stdout, r"(?s)\ANO LONGER COVERED  u8_atomic.*1 worse, . better")
