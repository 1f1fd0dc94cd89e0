import json
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from support import PROGRAM, ROOT, Case

WIDEN = "({ float y; uint32_t bits = (uint32_t)x << 16; memcpy(&y, &bits, 4); y; })"
SUITE = """\
default --include widen.h --name ours
bf16_to_f32 --expr 'widen(x)'  # a comment, with an apostrophe's quote
bf16_to_f32 --expr 'x == 5 ? 1 : widen(x)' \\
    --name old --note "ticket #412 <b>"
"""


class Suites(Case):
    def setUp(self):
        super().setUp()
        self.write("widen.h", f"static float widen(uint16_t x) {{ return {WIDEN}; }}")

    def suite(self, text=SUITE):
        (self.folder / "k.suite").write_bytes(text.encode())
        return self.folder / "k.suite"

    def statuses(self, *arguments, code, **more):
        checks = self.record("run", *arguments, code=code, **more)["checks"]
        return ["known" if check.get("known") else check["status"] for check in checks]

    def baseline(self, text=SUITE):
        self.run_program("run", self.suite(text), "--json", self.folder / "base.json", code=1)
        return f"--baseline={self.folder / 'base.json'}"

    @pytest.mark.smoke
    def test_each_line_is_a_check_and_its_replay_works_from_anywhere(self):
        right, wrong = self.record("run", self.suite(), code=1)["checks"]
        self.assertEqual((right["id"], right["status"]), ("bf16_to_f32/ours", "pass"))
        self.assertEqual((wrong["line"], wrong["note"]), (3, "ticket #412 <b>"))
        self.assertIn("0x0005", self.replay(wrong["examples"][0]["replay"]))

    def test_a_file_as_people_save_it_gives_the_same_checks(self):
        pasted = SUITE.replace(
            "\nbf16_to_f32 --expr 'w", "\n\n\teveryfloat check BF16-to-F32 --expr 'w"
        )
        for text in (
            "\ufeff" + SUITE.replace("\n", "\r\n"),
            pasted.replace("\\\n", "\\  \n").replace("default ", "DEFAULT\u00a0").rstrip(),
        ):
            self.assertEqual(self.statuses(self.suite(text), code=1), ["pass", "fail"])

    def test_a_mistake_is_reported_with_its_line_before_anything_runs(self):
        for line, saying in (
            ("bf16_to_f32 --expr x --max-upl 1", "--max-ulp"),
            ("bf16_to_f33 --expr x", "unknown operation"),
            ("bf16_to_f32 --expr 'x", "not closed"),
            ("bf16_to_f32 --expr ‘x’", "curly quote"),
            ("Our kernels", "one operation"),
            ("bf16_to_f32 --expr x --json a.json", "does not take --json"),
            ("bf16_to_f32", "name the code"),
        ):
            done = self.refused("run", self.suite(f"{SUITE}{line}\n"), saying="k.suite, line 5: ")
            self.assertIn(saying, done.stderr)
        self.refused("run", self.suite("# nothing\n"), saying="no checks")
        self.refused("run", self.suite("#" * 2**20 + "\n"), saying="too large")
        self.refused("run", self.suite(), "f16*", saying="no check of the suite")
        self.refused("run", self.suite(), "--json", self.suite(), saying="would overwrite")

    def test_a_check_that_does_not_build_has_no_answer_and_the_rest_run(self):
        text = SUITE.replace("'widen(x)' ", "'missing(x)'").replace("x == 5", "0")
        self.assertEqual(self.statuses(self.suite(text), code=2), ["error", "pass"])

    def test_patterns_and_options_from_the_command_line_hold(self):
        self.assertEqual(self.statuses(self.suite(), "*/ours", code=0), ["pass"])
        self.assertEqual(self.statuses(self.suite(), "--range=6:9", code=0), ["pass", "pass"])

    def test_a_default_for_c_code_leaves_other_code_alone(self):
        line = f"bf16_to_f32 --exec 'python3 {ROOT}/examples/widen_bf16.py' --shapes none\n"
        self.assertEqual(self.statuses(self.suite(SUITE + line), code=1)[2], "pass")

    @pytest.mark.medium
    def test_shards_merge_though_a_name_has_two_contracts_and_a_sum_cannot_be_split(self):
        total = "({ float s = 0; for (size_t k = 0; k < n; k++) s += x[k]; s; })"
        more = f"bf16_to_f32 --expr 'widen(x)' --nan payload\nf32_sum --expr '{total}' --quick\n"
        suite = self.suite(SUITE + more)
        for i in (1, 2):
            self.run_any("run", suite, f"--shard={i}/2", f"--json={self.folder}/{i}.json")
        merged = self.record("merge", self.folder / "1.json", self.folder / "2.json", code=1)
        whole = self.record("run", suite, code=1)
        keys = ("id", "contract", "status", "inputs", "mismatches", "note")
        for a, b in zip(merged["checks"], whole["checks"], strict=True):
            self.assertEqual([a.get(key) for key in keys], [b.get(key) for key in keys])

    @pytest.mark.smoke
    def test_a_known_deviation_is_amber_in_every_output(self):
        baseline = self.baseline()
        outputs = [f"--{form}={self.folder}/r.{form}" for form in ("junit", "markdown", "html")]
        done = self.run_program("run", self.suite(), baseline, "--title=<i>", *outputs, code=0)
        self.assertRegex(done.stdout, r"(?s)known .*ticket #412.*0 failed, 1 known")
        junit = ElementTree.parse(self.folder / "r.junit").getroot()
        self.assertEqual((junit.get("tests"), junit.get("failures")), ("2", "0"))
        self.assertIsNone(junit.find(".//failure"))
        self.assertIn("| known |", (self.folder / "r.markdown").read_text())
        self.assertNotRegex((self.folder / "r.html").read_text(), "<b>|<i>")
        self.run_program("report", self.folder / "base.json", baseline, code=0)
        self.run_program("report", self.folder / "base.json", code=1)

    def test_anything_worse_is_red_and_a_fix_says_so(self):
        baseline = self.baseline()
        for worse in ("x == 5 || x == 6 ? 1", "x == 6 ? 1", "x == 5 ? 2"):
            suite = self.suite(SUITE.replace("x == 5 ? 1", worse))
            self.assertEqual(self.statuses(suite, baseline, code=1), ["pass", "fail"])
        self.assertEqual(
            self.statuses(self.suite(), baseline, "--range=0:0x0009", code=1)[1], "fail"
        )
        done = self.run_program("run", self.suite(SUITE.replace("x == 5", "0")), baseline, code=0)
        self.assertIn("baseline can be updated", done.stdout)

    def test_a_measured_error_is_known_though_the_record_rounds_it(self):
        project = ROOT / "examples/project/kernels.suite"
        self.run_program("run", project, "bf16_s*", "--json", self.folder / "b.json", code=1)
        found = self.statuses(project, "bf16_s*", "--baseline", self.folder / "b.json", code=0)
        self.assertEqual(found, ["pass", "known", "known"])

    def test_one_entry_of_a_baseline_excuses_one_check(self):
        line = "u8_to_f32 --expr 'x == 5 ? 1.0f : (float)x'"
        baseline = self.baseline(line)
        twice = self.suite(f"{line.replace('1.0f', '1.f')}\n{line}")
        self.assertEqual(self.statuses(twice, baseline, code=1), ["fail", "known"])

    def test_a_bare_default_line_clears_the_defaults(self):
        line = "u8_to_f32 --expr 'x == 5 ? 5.000001f : (float)x'"
        suite = self.suite(f"default --max-ulp 4\n{line}\ndefault\n{line}")
        self.assertEqual(self.statuses(suite, code=1), ["pass", "fail"])

    def test_a_gpu_that_a_line_asks_for_must_be_there(self):
        lines = "f16_neg --library scalar\nf32_to_f16 --library cuda --device cuda --quick\n"
        self.run_program("run", self.suite(lines), code=2, env={"CUDA_VISIBLE_DEVICES": ""})

    def test_resuming_judges_a_changed_file_of_vectors_again(self):
        self.write("cases.txt", "3C00 3C00 4000\n")
        suite = self.suite("f16_add --vectors cases.txt\nf16_neg --library scalar\n")
        state = self.folder / "state.json"
        self.run_program("run", suite, "--resume", state, code=0)
        saved = json.loads(state.read_text())
        saved["checks"][1].update(status="incomplete", reason="it has not run yet")
        state.write_text(json.dumps(saved))
        self.write("cases.txt", "3C00 3C00 4001\n")
        self.assertIn("going on", self.run_program("run", suite, "--resume", state, code=1).stderr)

    def test_a_merged_entry_keeps_its_lines_own_threads(self):
        suite = self.suite("f16_neg --library scalar --threads 1\nf16_abs --library scalar\n")
        shards = [self.folder / name for name in "12"]
        for path in shards:
            self.run_program("run", suite, f"--shard={path.name}/2", "--json", path, code=0)
        record = self.record("merge", *shards, code=0)
        usual = record["environment"]["threads"]
        self.assertEqual([c.get("threads", usual) for c in record["checks"]], [1, usual])

    def test_a_crash_is_never_known(self):
        baseline = self.baseline(SUITE.replace("x == 5 ? 1", "x == 5 ? (__builtin_trap(), 1)"))
        self.assertEqual(self.statuses(self.folder / "k.suite", baseline, code=1)[1], "fail")
        self.run_program("report", self.folder / "base.json", baseline, code=1)

    def test_a_known_fault_of_an_atomic_does_not_hide_a_new_race(self):
        def suite(update):
            expression = f"x == 0xFFFFFFFF && *p == 0xFFFFFFFF ? 0 : {update}"
            return f"u32_atomic_add --quick --threads 1 --expr '{expression}'"

        right = suite("__atomic_fetch_add(p, x, 0)")
        baseline = self.baseline(right)
        self.assertEqual(self.statuses(self.suite(right), baseline, code=0), ["known"])
        racy = suite("({ uint32_t old = *p; *p = old + x; old; })")
        self.assertEqual(self.statuses(self.suite(racy), baseline, code=1), ["fail"])

    def test_no_run_changes_its_baseline(self):
        baseline = self.baseline()
        before = (self.folder / "base.json").read_bytes()
        self.refused(
            "run", self.suite(), baseline, "--json", self.folder / "base.json", saying="overwrite"
        )
        self.assertEqual((self.folder / "base.json").read_bytes(), before)
        self.refused("run", self.suite(), "--baseline=absent.json", saying="absent.json")

    def test_skipped_checks_fold_to_a_line_for_each_reason(self):
        hidden = {"CUDA_VISIBLE_DEVICES": ""}
        done = self.run_program("verify", "f16_atomic_add", "--quick", code=0, env=hidden)
        self.assertRegex(done.stdout, "^pass.*\nskip  f16_atomic_add/cuda and 2 more: .*\n1 passed")

    def test_the_action_runs_a_suite_and_keeps_its_inputs_as_text(self):
        self.baseline()
        variables = {
            "SUITE": "k.suite",
            "BASELINE": "base.json",
            "TITLE": "$(touch x) a",
            "OPTIONS": "--threads 1",
        }
        variables |= {
            "RUNNER_TEMP": str(self.folder),
            "GITHUB_STEP_SUMMARY": "summary",
            "EVERYFLOAT": PROGRAM,
        }
        settings = [f"{name}={value}" for name, value in variables.items()]
        subprocess.run(["env", *settings, ROOT / "ci/action"], cwd=self.folder, check=True)
        record = json.loads((self.folder / "everyfloat/record.json").read_text())
        self.assertEqual(record["title"], "$(touch x) a")
        self.assertIn("1 known", (self.folder / "summary").read_text())

    def test_actionlint_accepts_a_workflow_that_uses_the_action(self):
        self.need_tool("actionlint")
        shutil.copytree(ROOT / "examples/project/.github", self.folder / ".github")
        for name in (".git", "everyfloat"):
            (self.folder / name).mkdir()
        shutil.copy(ROOT / "action.yml", self.folder / "everyfloat")
        self.assertEqual(subprocess.run(["actionlint"], cwd=self.folder).returncode, 0)
        self.write(
            "everyfloat/action.yml", (ROOT / "action.yml").read_text().replace("  title:", "  t:")
        )
        self.assertEqual(subprocess.run(["actionlint"], cwd=self.folder).returncode, 1)
