import json
import os
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

import pytest
from support import ROOT, Plain

import everyfloat as ef


def children():
    tasks = Path("/proc/self/task").iterdir()
    return [pid for task in tasks for pid in (task / "children").read_text().split()]


class Package(Plain):
    def setUp(self):
        super().setUp()
        self.np = pytest.importorskip("numpy")
        self.ml = pytest.importorskip("ml_dtypes")

    def test_a_closure_runs_in_this_process_with_the_frameworks_dtype(self):
        seen = set()

        def widen(x):
            seen.add((os.getpid(), x.dtype.name))
            return x.astype(self.np.float32)

        result = ef.check("bf16_to_f32", widen)
        result.assert_ok()
        self.assertEqual((result.inputs, result.mismatches, result.cause), (65536, 0, None))
        self.assertEqual(seen, {(os.getpid(), "bfloat16")})

    def test_a_failure_has_the_terminals_answer_and_a_replay_that_runs(self):
        def flushes(x):
            return self.np.where(abs(x) < 2**-14, x * 0, x).astype(self.np.float32)

        result = ef.check("f16_to_f32", flushes, nan="any")
        self.assertFalse(result)
        self.assertEqual((result.mismatches, result.cause), (2046, "it flushes subnormal inputs"))
        with self.assertRaisesRegex(AssertionError, "^FAIL  f16_to_f32  flushes   2,046 of"):
            result.assert_ok()
        replay = result.checks[0]["examples"][0]["replay"]
        self.assertRegex(replay, r'^ef.explain\("f16_to_f32", flushes, nan="any", inputs=')
        self.assertIs(eval(replay), False)
        self.assertIn("&lt;!doctype html", result._repr_html_())
        self.assertTrue(ef.check("f16_to_f32", flushes, flush="inputs"))

    def test_a_fault_in_the_tail_of_an_array_is_caught(self):
        def skips_a_tail(x):
            out = x.astype(self.np.float32)
            out[len(x) - (len(x) % 16 == 11) :] = 0
            return out

        self.assertEqual(ef.check("f16_to_f32", skips_a_tail).patterns[0]["kind"], "tail")

    def test_a_reference_may_be_a_function_beside_a_function_or_c_code(self):
        def double(x):
            return x + x

        self.assertTrue(ef.check("f16:f16", lambda x: 2 * x, against=double, nan="any"))
        self.assertFalse(ef.check("f16:f16", lambda x: x * x, against=double, nan="any"))
        self.assertTrue(ef.check("u16:u16", expr="(uint16_t)(2 * x)", against=double))

    def test_the_functions_exception_arrives_with_its_traceback(self):
        def broken(x):
            raise KeyError("mine")

        with pytest.raises(KeyError) as caught:
            ef.check("f16_sqrt", broken)
        self.assertEqual(traceback.extract_tb(caught.tb)[-1].name, "broken")
        self.assertEqual(children(), [])

    def test_refusing_an_empty_array_is_no_error(self):
        result = ef.check("f16_to_f32", lambda x: (x.max(), x.astype(self.np.float32))[1])
        self.assertTrue(result)
        self.assertIn("length 0", result.text)

    def test_an_interrupt_leaves_nothing_running(self):
        def interrupted(x):
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            ef.check("f32_sqrt", interrupted)
        self.assertEqual(children(), [])

    def test_options_are_the_programs_own(self):
        with self.assertRaisesRegex(ValueError, "--max-ulp"):
            ef.check("f16_sqrt", self.np.sqrt, max_upl=1)
        self.assertEqual(ef.check("f16_sqrt", self.np.sqrt, range=(1, 2)).inputs, 1025)
        self.refused("check", "f16_sqrt", "--callable", "f", saying="everyfloat.check")

    @pytest.mark.medium
    def test_every_kind_of_operation_takes_a_function(self):
        np, f32 = self.np, self.np.float32

        def scaled(x, scale, zero):
            return np.clip(np.nan_to_num(np.rint(x / scale)) + zero, -128, 127).astype(np.int8)

        def dequantise(x, scales):
            return (x.astype(float).reshape(-1, 32) * scales.astype(float)[:, None]).astype(f32)

        def stochastic(x, r):
            bits = ((x.view(np.uint32) + r) >> 16).astype(np.uint16)
            return np.where(np.isnan(x), np.uint16(0x7FC0), bits)

        for operation, function, options in (
            ("f16_add", lambda x, y: x + y, {}),
            ("f16_lt", lambda x, y: x < y, {}),
            ("f32_to_e2m1", lambda x: x.astype(self.ml.float4_e2m1fn), {}),
            ("f32_to_i8_scaled", scaled, {"scale": [0.1, 3]}),
            ("mxfp8_to_f32", dequantise, {}),
            ("f16_dot", lambda x, y: (x.astype(f32) * y.astype(f32)).sum(), {}),
            ("f32_to_bf16", stochastic, {"random_bits": 16}),
            ("f16_axpy", lambda a, x, y: a * x.astype(f32) + y, {"unfused": True, "range": (1, 1)}),
        ):
            with self.subTest(operation):
                ef.check(operation, function, quick=True, **options).assert_ok()

    @pytest.mark.medium
    def test_pytorch_gets_tensors_and_a_module_is_a_function(self):
        torch = pytest.importorskip("torch")
        silu = {"framework": "torch", "max_ulp": 1}
        self.assertEqual(ef.check("bf16_silu", torch.nn.SiLU(), **silu).patterns[0]["count"], 16)
        ef.check("bf16_silu", torch.nn.SiLU(), max_abs=1e-6, ignore="inf", **silu).assert_ok()
        ef.check("e4m3_to_f32", lambda x: x.float(), framework="torch").assert_ok()

    @pytest.mark.medium
    def test_jax_gets_its_own_arrays_and_no_narrowed_doubles(self):
        jax = pytest.importorskip("jax")
        ef.check("f16_neg", jax.numpy.negative, framework="jax").assert_ok()
        with self.assertRaisesRegex(TypeError, "x64"):
            ef.check("f64_to_f16", lambda x: x.astype("float16"), framework="jax", quick=True)


class Plugin(Plain):
    def run_pytest(self, *arguments, code):
        plugin = ["-p", "everyfloat.plugin", "-p", "no:cacheprovider"]
        done = subprocess.run(
            [sys.executable, "-B", "-m", "pytest", *plugin, *arguments],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(ROOT / "python")},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout + done.stderr

    @pytest.mark.medium
    def test_the_example_project_is_green_with_its_deviations_and_red_when_one_worsens(self):
        pytest.importorskip("ml_dtypes")
        shutil.copytree(ROOT / "examples/project", self.folder, dirs_exist_ok=True)
        self.run_pytest("--everyfloat-json=base.json", code=1)
        gate = ["--everyfloat-baseline=base.json", "--everyfloat-json=r.json", "-n2"]
        text = self.run_pytest(*gate, "--everyfloat-html=r.html", "--everyfloat-title=Ours", code=0)
        self.assertIn("2 passed, 0 failed, 2 known", text)
        self.assertEqual(len(json.loads((self.folder / "r.json").read_text())["checks"]), 4)
        self.assertIn("<title>Ours", (self.folder / "r.html").read_text())

        source = (self.folder / "kernels.py").read_text()
        self.write("kernels.py", source.replace("np.abs(x)", "np.abs(x) + (x == 7)"))
        self.assertIn("may be worse", self.run_pytest(*gate, code=1))

        self.run_pytest(*gate[:2], "-k", "nothing", code=5)
        self.run_program("report", self.folder / "r.json", code=2)
        text = self.run_pytest(gate[0], "--everyfloat-json=base.json", code=4)
        self.assertIn("would overwrite", text)

    def test_it_can_make_every_check_quick(self):
        test = "import everyfloat as ef\ndef test_it():\n"
        test += "    assert ef.check('f32_neg', expr='-x', full=True)"
        self.write("test_it.py", test)
        self.run_pytest("--everyfloat-quick", "--everyfloat-json=r.json", code=0)
        (check,) = json.loads((self.folder / "r.json").read_text())["checks"]
        self.assertEqual((check["id"], check["effort"]), ("f32_neg/test_it.py::test_it", "quick"))

    def test_a_run_that_stops_early_leaves_no_clean_record(self):
        test = "import everyfloat as ef\ndef test_it():\n    ef.verify('f16_to_f32/scalar')\n"
        self.write("test_it.py", test + "def test_next():\n    raise KeyboardInterrupt\n")
        self.run_pytest("--everyfloat-json=r.json", "-k", "not next", code=0)
        self.run_pytest("--everyfloat-json=r.json", "--collect-only", code=0)
        self.run_program("report", self.folder / "r.json", code=0)
        self.run_pytest("--everyfloat-json=r.json", code=2)
        self.run_program("report", self.folder / "r.json", code=2)


class Wheel(Plain):
    @pytest.mark.slow
    def test_it_carries_its_libraries_and_runs_outside_the_checkout(self):
        self.build(ROOT / "ci/wheel", self.folder)
        self.build(sys.executable, "-m", "venv", self.folder / "venv")
        self.build(self.folder / "venv/bin/pip", "install", *self.folder.glob("*.whl"))
        (package,) = self.folder.glob("venv/lib/*/site-packages/everyfloat")
        self.assertIn("everyfloat.libs/libmpfr", self.build("ldd", package / "bin/everyfloat"))
        self.assertTrue((package / "notices/libmpfr6.txt").exists())
        self.build(self.folder / "venv/bin/everyfloat", "verify", "f16_to_f32")
        code = "import everyfloat as ef, numpy as np; ef.check('f16_sqrt', np.sqrt).assert_ok()"
        self.build(self.folder / "venv/bin/python", "-I", "-c", code)
