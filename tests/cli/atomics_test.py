import os
import runpy

import pytest
from support import LIBRARY, ROOT, Case

FAULTS = runpy.run_path(str(ROOT / "tests/faults/planted_atomics.py"))
CUDA = [*FAULTS["OPTIONS"], "--quick"]
SEEDS = range(1, 1 + int(os.environ.get("EVERYFLOAT_REPEATS", "1")))
TYPES = ["i8", "u8", "i16", "u16", "f16", "bf16", "i32", "u32", "i64", "u64", "f32", "f64"]


@pytest.mark.alone
class AtomicFaults(Case):
    @pytest.mark.medium
    def test_each_planted_fault_is_caught_by_its_judge(self):
        for name, operation, expression, judge in FAULTS["PLANTED"]:
            for seed in SEEDS:
                with self.subTest(name, seed=seed):
                    limit = ["--timeout", 1] if judge == "hang" else []
                    entry = self.check(
                        operation, *CUDA, "--expr", expression, "--seed", seed, *limit, code=1
                    )
                    self.assertIn(judge, self.findings(entry))

    def test_a_race_in_host_code_is_caught_by_real_threads_and_shows_the_broken_link(self):
        racy = "({ uint8_t old = *(volatile uint8_t *)p; *(volatile uint8_t *)p = old + x; old; })"
        for seed in SEEDS:
            entry = self.check("u8_atomic_add", "--expr", racy, "--quick", "--seed", seed, code=1)
            self.assertEqual(set(self.findings(entry)), {"sum", "chain"})
            self.assertIn("0x", self.findings(entry)["chain"])
        self.assertIn("not atomic", self.replay(entry["findings"][0]["replay"]))

    @pytest.mark.smoke
    def test_forced_retries_find_retry_faults_with_one_thread(self):
        for operation, expression in (("u8", "stale_retry(p, x)"), ("u32", "gives_up(p, x)")):
            entry = self.check(
                f"{operation}_atomic_add", *CUDA, "--expr", expression, "--threads", 1, code=1
            )
            self.assertGreater(entry["contention"]["forced"], 0)

    def test_warp_code_that_is_right_only_for_one_lane_is_no_pass(self):
        expression = "atomicAdd(p, x * __popc(__activemask()))"
        self.assertIn(
            "warp", self.check("u32_atomic_add", *CUDA, "--expr", expression, code=2)["reason"]
        )

    def test_an_old_value_with_stray_high_bits_is_wrong(self):
        entry = self.check("u8_atomic_add", *CUDA, "--expr", "right_byte(p, x) + 256", code=1)
        self.assertIn("old value", self.findings(entry)["single"])

    def test_arch_picks_the_branch(self):
        subject = ["f16_atomic_add", *CUDA, "--expr", "wrong_before_sm70(p, x)"]
        self.check(*subject, "--arch", "sm_75", code=0)
        self.check(*subject, "--arch", "610", code=1)


@pytest.mark.alone
class Atomics(Case):
    @pytest.mark.smoke
    def test_the_host_library_passes_under_real_contention(self):
        for seed in SEEDS:
            checks = self.record("verify", "*_atomic_add/cpu", "--quick", "--seed", seed, code=0)[
                "checks"
            ]
            self.assertEqual(len(checks), len(TYPES))
            for contention in (check["contention"] for check in checks):
                self.assertGreater(contention["contended"], 0)
                self.assertGreater(contention["moved"], 0.9 * contention["links"])

    def test_the_host_library_ignores_the_hosts_environment(self):
        for env in ("ftz", "down"):
            self.run_program("verify", "*f*_atomic_add/cpu", "--quick", "--host-env", env, code=0)

    def test_a_run_with_no_contention_is_incomplete(self):
        (check,) = self.record("verify", "u8_atomic_add/cpu", "--quick", "--threads", 1, code=2)[
            "checks"
        ]
        self.assertEqual(check["status"], "incomplete")

    def test_the_emulated_f32_add_flushes_and_is_said_not_to_be_the_users_code(self):
        entry = self.check("f32_atomic_add", *CUDA, "--expr", "atomicAdd(p, x)", code=1)
        self.assertEqual(entry["primitives"], "atomicAdd")
        self.assertEqual(self.cause(entry), "--flush both")
        self.assertIn("no code of yours", " ".join(entry["notes"]))

    @pytest.mark.medium
    def test_the_emulated_conversions_round_as_their_names_say(self):
        header = ["--lang", "c++", "--include", "subjects/adapter/emulation.hpp", "--quick"]
        for mode, suffix in [("nearest-even", "rn"), ("toward-zero", "rz"), ("up", "ru")]:
            for operation, name in (("f32_to_f16", "half"), ("f32_to_bf16", "bfloat16")):
                subject = ["--expr", f"__float2{name}_{suffix}(x)", "--round", mode]
                self.check(operation, *header, *subject, code=0)

    def test_a_right_loop_passes_with_or_without_a_result(self):
        for expression in ("right_byte(p, x)", "(void)right_byte(p, x)"):
            entry = self.check("u8_atomic_add", *CUDA, "--expr", expression, code=0)
            self.assertEqual(entry["primitives"], "atomicCAS")
            self.assertEqual(entry["contention"]["links"] == 0, "void" in expression)
            self.assertNotIn("no code of yours", " ".join(entry["notes"]))

    def test_without_a_device_verify_skips_and_device_cuda_is_an_error(self):
        hidden = {"CUDA_VISIBLE_DEVICES": ""}
        checks = self.record("verify", "f16_atomic_add", "--quick", code=0, env=hidden)["checks"]
        self.assertEqual([c["status"] for c in checks], ["pass", "skipped", "skipped", "skipped"])
        self.refused("verify", "f16_atomic_add", "--device", "cuda", saying="CUDA", env=hidden)


@pytest.mark.alone
class EmulatedDeviceCode(Case):
    @pytest.mark.medium
    def test_every_form_of_the_librarys_device_code_passes(self):
        forms = [(t, "", 900) for t in TYPES] + [(t, "_coalesced", 900) for t in TYPES[:6]]
        forms += [
            ("f64", "_cas", 900),
            ("f16", "_cas", 900),
            ("f64", "", 520),
            ("f16", "_coalesced", 610),
        ]
        types = ["--type", "f16=ef_f16", "--type", "bf16=ef_bf16", "--type", "u64=uint64_t"]
        library = [*LIBRARY, "--lang", "cuda", "--include", "everyfloat/everyfloat.h", *types]
        for name, form, arch in forms:
            for seed in SEEDS:
                expression = f"ef_{name}_atomic_add{form}(p, x)"
                with self.subTest(expression, seed=seed):
                    options = ["--arch", arch, "--quick", "--seed", seed]
                    options += ["--nan=quiet"] * ("f" in name)
                    warp = form == "_coalesced" and arch >= 700  # Only a GPU can pass it.
                    arguments = [f"{name}_atomic_add", *library, "--expr", expression, *options]
                    entry = self.check(*arguments, code=2 if warp else 0)
                    self.assertEqual(entry["status"], "incomplete" if warp else "pass")
                    self.assertNotEqual(entry["primitives"], "none")

    def test_the_native_f64_add_keeps_a_signalling_nan_as_an_h100_does(self):
        subject = ["f64_atomic_add", "--lang=cuda", "--expr=atomicAdd(p, x)", "--quick"]
        self.assertIn("single", self.findings(self.check(*subject, "--nan=quiet", code=1)))
