import os
import runpy
import subprocess

import pytest
from support import LIBRARY, PYTHON, ROOT, Case

FAULTS = runpy.run_path(str(ROOT / "tests/faults/planted_atomics.py"))
ANY_ARCH = [*FAULTS["OPTIONS"], "--quick"]
CUDA = [*ANY_ARCH, "--arch", "90"]
ALONE = ["--threads", 1]
SEEDS = range(1, 1 + int(os.environ.get("EVERYFLOAT_REPEATS", "1")))
TYPES = ["i8", "u8", "i16", "u16", "f16", "bf16", "i32", "u32", "i64", "u64", "f32", "f64"]
RACY = "({ uint32_t old = *(volatile uint32_t *)p; *(volatile uint32_t *)p = old + x; old; })"


class Interleaving(Case):
    def plant(self, rows):
        for name, operation, expression, judge in rows:
            for seed in SEEDS:
                with self.subTest(name, seed=seed):
                    limit = ["--timeout", 0.5] if judge == "hang" else []
                    subject = [operation, *CUDA, *ALONE, "--expr", expression, "--seed", seed]
                    entry = self.check(*subject, *limit, code=0 if judge == "pass" else 1)
                    self.assertIn(judge, [*self.findings(entry), entry["status"]])

    @pytest.mark.medium
    def test_each_planted_fault_is_caught_by_its_judge_with_one_thread(self):
        self.plant(FAULTS["PLANTED"])

    @pytest.mark.medium
    def test_so_are_those_that_a_gpu_would_hide(self):
        self.plant(FAULTS["PLANTED_FOR_EMULATION"])

    @pytest.mark.medium
    def test_the_repaired_twins_pass_with_one_thread(self):
        self.plant(FAULTS["REPAIRED"])

    @pytest.mark.smoke
    def test_a_failure_prints_its_schedule_and_replays_exactly(self):
        entry = self.check("u32_atomic_add", "--expr", RACY, "--quick", code=1)
        schedule = self.findings(entry)["sum"].splitlines()[1:]
        self.assertRegex(" ".join(schedule), "another thread added .* it stored .* it returned")
        replayed = self.replay(entry["findings"][0]["replay"])
        self.assertIn("not atomic", replayed)
        for line in schedule:
            self.assertIn(line, replayed)

    def test_clang_shows_its_accesses_too(self):
        self.need_tool("clang")
        for expression, code in ((RACY, 1), ("__sync_fetch_and_add(p, x)", 0)):
            subject = ["u32_atomic_add", "--expr", expression, "--quick", *ALONE]
            self.check(*subject, code=code, env={"CC": "clang"})

    @pytest.mark.smoke
    def test_the_host_library_passes_with_one_thread(self):
        for seed in SEEDS:
            arguments = ["verify", "*_atomic_*/cpu", "--quick", *ALONE, "--seed", seed]
            checks = self.record(*arguments, code=0)["checks"]
            self.assertEqual(len(checks), 4 * len(TYPES) + 2)
            self.assertEqual({c["coverage"].split(",")[0] for c in checks}, {"interleaving"})

    def test_the_host_library_ignores_the_hosts_environment(self):
        for env in ("ftz", "down"):
            patterns = ["*f*_atomic_add/cpu", "f32_atomic_max/cpu"]
            self.run_program("verify", *patterns, "--quick", *ALONE, "--host-env", env, code=0)

    def test_a_fault_that_needs_no_race_is_not_blamed_on_one(self):
        expression = "(n % 2 == 0 && i == n - 1) ? *p : __atomic_fetch_add(p, x, 0)"
        done = self.run_program("check", "u16_atomic_add", "--quick", "--expr", expression, code=1)
        self.assertIn("even when no other thread", done.stdout)

    def test_an_access_past_the_array_is_a_note_only_within_the_cells_word(self):
        entry = self.check("u8_atomic_add", *CUDA, *ALONE, "--expr", "right_byte(p, x)", code=0)
        self.assertIn("32-bit word", " ".join(entry["notes"]))
        self.assertEqual(entry["primitives"], "atomicCAS")
        entry = self.check("u16_atomic_add", *CUDA, "--expr", "forgets_to_align(p, x)", code=1)
        self.assertIn("misaligned", self.findings(entry)["access"])

    def test_an_old_value_with_stray_high_bits_is_wrong(self):
        entry = self.check("u8_atomic_add", *CUDA, "--expr", "right_byte(p, x) + 256", code=1)
        self.assertIn("old value", self.findings(entry)["single"])

    def test_an_exchange_must_return_something(self):
        subject = ["u32_atomic_exchange", "--expr", "__atomic_store_n(p, x, 0)", "--quick"]
        self.refused("check", *subject, saying="old value")

    def test_a_maximum_may_leave_nans_unjudged(self):
        expression = "max_by_sign(p, x, __float_as_int(x) >= 0)"
        entry = self.check(
            "f32_atomic_max", *CUDA, *ALONE, "--expr", expression, "--ignore", "nan", code=0
        )
        self.assertGreater(entry["unjudged"], 0)

    def test_unjudged_nans_do_not_hide_a_race_on_another_special_value(self):
        subject = ["f32_atomic_max", *CUDA, *ALONE, "--ignore", "nan,zero-sign", "--expr"]
        self.check(*subject, "stores_into_infinity(p, x, false)", code=0)
        entry = self.check(*subject, "stores_into_infinity(p, x, true)", code=1)
        self.assertIn("another thread", str(self.findings(entry)))

    def test_a_maximum_that_keeps_nans_is_told_the_operation_that_it_follows(self):
        expression = "right_max(p, x)"
        done = self.run_program("check", "f32_atomic_maximum", *CUDA, "--expr", expression, code=1)
        self.assertIn("what f32_atomic_max gives", done.stdout)

    def test_without_a_device_verify_skips_and_device_cuda_is_an_error(self):
        hidden = {"CUDA_VISIBLE_DEVICES": ""}
        checks = self.record("verify", "f16_atomic_add", "--quick", code=0, env=hidden)["checks"]
        self.assertEqual([c["status"] for c in checks], ["pass", "skipped", "skipped", "skipped"])
        self.refused("verify", "f16_atomic_add", "--device", "cuda", saying="CUDA", env=hidden)


@pytest.mark.alone
class RealThreads(Case):
    def compiled(self, body):
        head = "unsigned add(unsigned *p, unsigned x)"
        source = self.write(
            "add.c", f"#include <sched.h>\n#include <stdint.h>\n{head} {{ {body} }}"
        )
        self.build("cc", "-O2", "-fPIC", "-c", source, "-o", self.folder / "add.o")
        header = self.write("add.h", f"{head};")
        files = ["--include", header, "--link", self.folder / "add.o"]
        return ["u32_atomic_add", *files, "--expr", "add(p, x)", "--quick"]

    def need_two_cores(self):
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("there is only one core")

    @pytest.mark.smoke
    def test_they_are_the_only_evidence_for_code_that_is_already_compiled(self):
        right = self.compiled("return __atomic_fetch_add(p, x, 0);")
        self.assertIn("already compiled", self.check(*right, *ALONE, code=2)["reason"])
        self.need_two_cores()
        self.assertEqual(self.check(*right, code=0)["coverage"], "threads, boundaries")
        entry = self.check(*self.compiled(f"return {RACY};"), code=1)
        self.assertEqual(set(self.findings(entry)), {"sum", "chain"})

    def test_threads_that_take_turns_on_one_core_are_no_evidence(self):
        subject = self.compiled(f"sched_yield(); return {RACY};")
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, {min(cores)})
        self.check(*subject, "--threads", 2, code=2)

    def test_code_that_takes_a_lock_is_left_to_them(self):
        self.need_two_cores()
        header = self.write("lock.h", "#include <pthread.h>\nstatic pthread_mutex_t lock;")
        locked = f"({{ pthread_mutex_lock(&lock); uint32_t was = {RACY}; "
        locked += "pthread_mutex_unlock(&lock); was; })"
        entry = self.check(
            "u32_atomic_add", "--include", header, "--expr", locked, "--quick", code=0
        )
        self.assertIn("it takes a lock", " ".join(entry["notes"]))

    def test_a_shared_scratch_variable_is_never_a_pass(self):
        expression = "({ static volatile uint32_t old; old = __atomic_fetch_add(p, x, 0); old; })"
        entry = self.check("u32_atomic_add", "--expr", expression, "--quick", *ALONE, code=2)
        self.assertIn("memory other than the array", entry["reason"])


class Emulation(Case):
    def statuses(self, *arguments, code):
        checks = self.record("check", *arguments, code=code)["checks"]
        return {check["side"]: check["status"] for check in checks}

    def test_each_architecture_that_differs_is_checked_and_named(self):
        subject = ["f16_atomic_add", *ANY_ARCH, *ALONE, "--expr", "wrong_before_sm70(p, x)"]
        right, wrong, same = self.record("check", *subject, code=1)["checks"]
        self.assertEqual((right["id"], right["status"]), ("f16_atomic_add/expr@sm_90", "pass"))
        self.assertEqual((wrong["id"], wrong["status"]), ("f16_atomic_add/expr@sm_62", "fail"))
        self.assertEqual(same["status"], "skipped")
        self.assertIn("emulated sm_62", self.replay(wrong["findings"][0]["replay"]))

    def branchy(self, device):
        header = self.write(
            "widen.cuh",
            "#include <cuda_fp16.h>\n__host__ __device__ inline float widen(__half x) {\n"
            f"#ifdef __CUDA_ARCH__\n{device}\n#else\nreturn __half2float(x);\n#endif\n}}\n",
        )
        options = ["--lang=cuda", "--type=f16=__half", "--include", header]
        return ["f16_to_f32", *options, "--expr", "widen(x)"]

    @pytest.mark.medium
    def test_a_conversions_device_branch_runs_or_there_is_no_answer(self):
        self.need_tool("nvcc")
        ptx = 'float y; asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(__half_as_short(x))); return y;'
        for device, status, code in (
            ("return 42;", "fail", 1),
            ("return (float)x;", "pass", 0),
            (ptx, "error", 2),
            ("return logf(expf(x));", "error", 2),
        ):
            found = self.statuses(*self.branchy(device), code=code)
            self.assertEqual(found, {"host side": "pass", "emulated sm_90": status})
        done = self.run_program("check", *self.branchy(ptx), "--device=cpu", code=0)
        self.assertIn("host side", done.stdout)

    def test_the_emulated_primitive_alone_is_no_answer(self):
        entry = self.check("u32_atomic_add", *CUDA, "--expr", "atomicAdd(p, x)", code=2)
        self.assertIn("no code of yours", entry["reason"])

    def test_the_native_float_adds_flush_and_keep_nans_as_an_h100s_do(self):
        native = ["--lang=cuda", "--arch=90", "--expr=atomicAdd(p, x)", "--quick", *ALONE]
        self.assertEqual(self.cause(self.check("f32_atomic_add", *native, code=1)), "--flush both")
        entry = self.check("f64_atomic_add", *native, "--nan=quiet", code=1)
        self.assertIn("single", self.findings(entry))

    def test_an_intrinsic_gives_the_gpus_nan(self):
        subject = ["--lang=cuda", "--arch=90", "--expr=__fadd_rn(__uint_as_float(x << 16), -0.0F)"]
        self.check("bf16_to_f32", *subject, "--nan=0x7FFFFFFF", code=0)

    @pytest.mark.medium
    def test_the_emulated_intrinsics_round_as_their_names_say(self):
        emulated = ["--lang=cuda", "--arch=90", "--quick"]
        for mode, suffix in [("nearest-even", "rn"), ("toward-zero", "rz"), ("up", "ru")]:
            for operation, name in (("f32_to_f16", "half"), ("f32_to_bf16", "bfloat16")):
                subject = ["--expr", f"__float2{name}_{suffix}(x)", "--round", mode]
                self.check(operation, *emulated, *subject, code=0)
        self.check("f64_to_f16", *emulated, "--expr=__double2half(x)", code=0)
        types = ["--type=f16=half", "--type=bf16=nv_bfloat16"]
        self.check("bf16_fma", *emulated, *types, "--expr=__hfma(x, y, z)", code=0)
        self.check("f16_max", *emulated, *types, "--expr=__hmax(x, y)", code=0)

    def test_lanes_that_wait_for_each_other_in_vain_are_a_hang(self):
        expression = "(threadIdx.x % 2 ? __syncwarp() : (void)__any_sync(~0U, 1), atomicAdd(p, x))"
        entry = self.check("u32_atomic_add", *CUDA, "--expr", expression, code=1)
        self.assertIn("waits for ever", self.findings(entry)["hang"])

    @pytest.mark.medium
    @pytest.mark.plain
    def test_pytorchs_headers_compile_with_no_shims(self):
        self.need_module("torch")
        code = "import importlib.util as u, os; print(os.path.dirname(u.find_spec('torch').origin))"
        include = subprocess.check_output([PYTHON, "-c", code], text=True).strip() + "/include"
        torch = ["--lang=cuda", f"--cflags=-std=c++20 -I{include}", "--quick", *ALONE, "--arch=62"]
        torch += ["--include=torch/headeronly/cuda/Atomic.h", "--type=f16=at::Half"]
        self.check("f16_atomic_add", *torch, "--expr=gpuAtomicAdd(p, x)", code=0)

    def library(self, forms):
        types = [f"--type={name}=ef_{name}" for name in ("f16", "bf16", "f16x2", "bf16x2")]
        options = [*LIBRARY, "--lang=cuda", "--include=everyfloat/atomic.h", *types]
        options += ["--type=u64=uint64_t", "--quick", *ALONE]
        for operation, form, arch in forms:
            quiet = ["--nan=quiet"] * ("f" in operation and "exchange" not in operation)
            for seed in SEEDS:
                with self.subTest(operation + form, arch=arch, seed=seed):
                    subject = ["--expr", f"ef_{operation}{form}(p, x)", "--arch", arch, *quiet]
                    entry = self.check(operation, *options, *subject, "--seed", seed, code=0)
                    is_narrow = operation.split("_")[0] in TYPES[:6]
                    uses_warps = is_narrow and arch >= 700 and form != "_cas"
                    self.assertEqual(entry["contention"]["in_warps"] > 0, uses_warps)

    @pytest.mark.medium
    def test_the_librarys_device_adds_pass(self):
        forms = [(f"{name}_atomic_add", "", 900) for name in [*TYPES, "f16x2", "bf16x2"]]
        forms += [("f64_atomic_add", "", 520), ("f16_atomic_add", "_coalesced", 610)]
        self.library([*forms, ("f64_atomic_add", "_cas", 900), ("f16_atomic_add", "_cas", 900)])

    @pytest.mark.medium
    def test_some_of_its_other_device_atomics_pass(self):
        names = "i8_atomic_min f16_atomic_max u16_atomic_exchange i32_atomic_max u64_atomic_min"
        self.library([(name, "", 900) for name in [*names.split(), "f32_atomic_min"]])

    @pytest.mark.slow
    def test_all_of_its_other_device_atomics_pass(self):
        actions = ("min", "max", "exchange")
        self.library([(f"{name}_atomic_{action}", "", 900) for name in TYPES for action in actions])
