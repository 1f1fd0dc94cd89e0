"""ci/nightly, with the real program behind a wrapper that can break the library or act a GPU."""

import json
import os
import subprocess
import sys

from support import PROGRAM, Plain

# BREAK names the run in which the library is wrong. Its check is then one of a wrong expression.
# The GPU's library is a CPU check under the name `cuda`, and its other cases find what they should.
WRAPPER = f"""#!/usr/bin/env bash
stand_in() {{
    expression=x
    [ "$1" = "${{BREAK:-}}" ] || expression='x ^ 0x8000'
    exec "{PROGRAM}" check f16_neg --expr "$expression" "${{@:2}}"
}}
case "$*" in
verify*--device=cuda*)
    (stand_in gpu --name cuda --json -) | sed 's/"gpu": null/"gpu": "a mock"/' ;;
check*--device=cuda*) cat "$(dirname "$0")/cases/$3-$5.json" ;;
verify*audit*) [ "${{BREAK:-}}" != audit ] || stand_in audit "${{@: -2}}" ;;&
verify*) [ "${{BREAK:-}}" != verify ] || stand_in verify "${{@: -2}}" ;;&
*) exec "{PROGRAM}" "$@" ;;
esac
"""

# nvcc builds the benchmark, whose name is its last argument.
NVCC = '#!/usr/bin/env bash\ncp /bin/true "${@: -1}"\n'


def script(case, name, text):
    case.write(name, text).chmod(0o755)


def night(case, *arguments, code, **settings):
    if not (case.folder / "everyfloat").exists():
        script(case, "everyfloat", WRAPPER)
        script(case, "nvidia-smi", '#!/bin/sh\n[ -n "$GPU" ]\n')
    env = {**os.environ, "PATH": f"{case.folder}:{os.environ['PATH']}", "EVERYFLOAT": "everyfloat"}
    env |= {"PATTERNS": "e4m3_to_f32/scalar e5m2_to_f32/scalar", "FUNCTIONS": ""}
    env |= {"NIGHTS": "16", "NIGHT": "3", "GPU": "", **settings}
    command = ["ci/nightly", *arguments, case.folder / "the night"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    case.assertEqual(done.returncode, code, done.stdout + done.stderr)
    return done.stdout + done.stderr


def text_of(case, name):
    path = case.folder / "the night" / name
    return path.read_text() if path.exists() else None


def mock_gpu(case):
    """Writes, for each of ci/gpu's other cases, a record that has what the case expects."""
    sys.path += ["ci", "tests/faults"]
    import gpu_checks

    cases = gpu_checks.CUDA_OWN + gpu_checks.CUDA_MATH + gpu_checks.KERNELS
    expected = [(c.operation, c.name, c.expected) for c in cases]
    planted = gpu_checks.PLANTED + gpu_checks.REPAIRED
    expected += [(op, f"planted-{name}", kind) for name, op, _, kind in planted]
    (case.folder / "cases").mkdir()
    for operation, name, kind in expected:
        check = {"id": f"{operation}/{name}", "status": "pass" if kind == "pass" else "fail"}
        check |= {"findings": [{"kind": kind}], "mismatches": 1, "inputs": 1, "seconds": 0}
        case.write(f"cases/{operation}-{name}.json", json.dumps({"checks": [check]}))
    script(case, "nvcc", NVCC)
    script(case, "c++", NVCC)


class NightlyJob(Plain):
    def test_a_wrong_library_is_red_on_every_night_and_every_rerun(self):
        night(self, code=1, BREAK="verify")
        night(self, code=1, BREAK="verify")
        self.assertIsNone(text_of(self, "baseline.json"))
        night(self, code=0)
        baseline = text_of(self, "baseline.json")
        for name in ("record.json", "report.html", "junit.xml", "summary.md"):
            self.assertIn("e4m3_to_f32", text_of(self, name))
        for run in ("verify", "audit"):
            self.assertIn("the library fails", night(self, code=1, BREAK=run))
            night(self, "--merge", code=1)
            night(self, "--accept", code=2)
            self.assertTrue(text_of(self, "summary.md").startswith("## The night is red"))
            self.assertEqual(text_of(self, "baseline.json"), baseline)

    def test_a_loss_of_coverage_is_red_until_it_is_accepted(self):
        night(self, code=2, NEED_BASELINE="1")
        night(self, "--accept", code=0)
        for _ in range(2):
            self.assertIn("NO LONGER COVERED", night(self, code=1, PATTERNS="e4m3_to_f32/scalar"))
        night(self, "--accept", code=0)
        self.assertIn("0 worse", night(self, code=0, PATTERNS="e4m3_to_f32/scalar"))

    def test_an_audit_that_did_not_run_is_no_answer(self):
        audit = {"FUNCTIONS": "f32_erf", "NIGHTS": "262144"}
        self.assertIn("audit did not run", night(self, code=2, **audit, CC="nonesuch"))
        night(self, "--accept", code=2)
        night(self, code=2, FUNCTIONS="f32_nonesuch")
        night(self, code=0, **audit)
        self.assertIn("filter and direct", text_of(self, "parts/1/audit-f32_erf.json"))
        (self.folder / "the night/parts/1/audit-f32_erf.json").unlink()
        night(self, "--merge", code=2, **audit)

    def test_only_tonights_shares_are_merged_and_all_are_needed(self):
        night(self, "--shard", "1/2", code=0)
        night(self, "--merge", code=2)
        night(self, "--shard", "2/2", code=0, NIGHT="2")
        self.assertIn("share 2", night(self, "--merge", code=2))
        night(self, "--shard", "2/2", code=0)
        night(self, "--merge", code=0)
        self.assertIn(" and direct", text_of(self, "parts/2/audit.json"))
        night(self, "--merge", code=2, NIGHT="4")
        script(self, "everyfloat", WRAPPER + "# Another build.\n")
        night(self, "--merge", code=2)

    def test_a_night_that_stops_early_leaves_no_old_report(self):
        night(self, code=0)
        night(self, code=2, EVERYFLOAT="nonesuch")
        for name in ("record.json", "report.html", "junit.xml", "summary.md"):
            self.assertIsNone(text_of(self, name))
        night(self, "--merge", code=2)

    def test_the_gpus_checks_of_the_library_are_merged_and_its_planted_faults_are_not(self):
        mock_gpu(self)
        night(self, code=0, GPU="yes")
        self.assertIn("f16_neg/cuda", text_of(self, "record.json"))
        self.assertNotIn("planted", text_of(self, "record.json"))
        night(self, code=1, GPU="yes", BREAK="gpu")
        self.assertIn("<failure", text_of(self, "junit.xml"))
        self.assertIn("NO LONGER COVERED  f16_neg/cuda", night(self, code=1))
        script(self, "nvcc", "#!/bin/sh\nexit 1\n")
        self.assertIn("ci/gpu has no answer", night(self, code=2, GPU="yes"))

    def test_the_workflow_passes_actionlint(self):
        self.need_tool("actionlint")
        self.build("actionlint", ".github/workflows/nightly.yml")
