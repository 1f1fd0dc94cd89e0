"""Real libraries, other compilers and other machines. Each skips without its tool."""

import os
from pathlib import Path

import pytest
from support import ONE, PROGRAM, PYTHON, VALUES, Case, Plain


class Examples(Case):
    def test_the_c_example_truncates(self):
        entry = self.check(
            "f32_to_bf16",
            "--include",
            "examples/my_bf16.h",
            "--expr",
            "to_bf16(x)",
            "--quick",
            code=1,
        )
        self.assertEqual(self.cause(entry), "--round toward-zero")

    def test_the_cpp_example_rounds_twice(self):
        subject = [
            "--lang",
            "c++",
            "--include",
            "examples/bfloat.hpp",
            "--expr",
            "Bfloat(x)",
            "--quick",
        ]
        self.check("f32_to_bf16", *subject, code=0)
        self.assertEqual(self.cause(self.check("f64_to_bf16", *subject, code=1)), "--via f32")

    @pytest.mark.smoke
    def test_the_pipe_example_passes(self):
        self.check("bf16_to_f32", "--exec", "python3 examples/widen_bf16.py", "--quick", code=0)

    @pytest.mark.alone
    def test_the_cuda_example_spills_into_its_neighbour(self):
        subject = [
            "--lang",
            "cuda",
            "--include",
            "examples/my_atomics.cuh",
            "--expr",
            "atomicAdd(p, x)",
        ]
        self.assertIn(
            "neighbour", self.findings(self.check("u8_atomic_add", *subject, "--quick", code=1))
        )


class PythonExample(Case):
    def test_it_rounds_ties_away(self):
        self.need_module("numpy")
        subject = ["--import", "examples.quantize as q", "--python", "q.to_bf16(x)", "--quick"]
        self.assertEqual(
            self.cause(self.check("f32_to_bf16", *subject, code=1)), "--round nearest-away"
        )


@pytest.mark.medium
class OtherLanguages(Plain):
    def test_the_rust_example_passes(self):
        self.need_tool("rustc")
        self.build(
            "rustc", "-O", "--crate-type=cdylib", "--out-dir", self.folder, "examples/to_bf16.rs"
        )
        call = "({ uint16_t to_bf16(float); to_bf16(x); })"
        self.check(
            "f32_to_bf16",
            "--link",
            self.folder / "libto_bf16.so",
            "--expr",
            call,
            "--quick",
            code=0,
        )

    def test_the_java_example_passes(self):
        self.need_tool("javac")
        self.check("f32_exp", "--exec", "java examples/Exp.java", "--max-ulp=1", "--quick", code=0)


@pytest.mark.medium
class Peers(Plain):
    @pytest.mark.slow
    def test_the_oracle_agrees_with_ml_dtypes_on_every_float_and_4_bit_integer(self):
        self.need_module("ml_dtypes")
        listing = (
            "import ml_dtypes as m; print(*(n for n in m.__all__ if 'float' in n or 'int4' in n))"
        )
        names = self.build(PYTHON, "-c", listing).split()
        self.assertGreaterEqual(len(names), 15)
        for name in names:
            with self.subTest(name):
                subject = [
                    "--import=ml_dtypes",
                    "--quick",
                    "--shapes=none",
                    "--threads=1",
                    f"--type={name}=ml_dtypes.{name}",
                ]
                contract = ["--round=rtz"] * ("int" in name) + ["--negative=nan"] * name.endswith(
                    "fnu"
                )
                self.check(
                    f"f32_to_{name}",
                    *subject,
                    *contract,
                    f"--python=x.astype(ml_dtypes.{name})",
                    code=0,
                )
                self.check(f"{name}_to_f32", *subject, "--python=x.astype('f4')", code=0)

    def test_an_int4_has_the_bytes_that_ml_dtypes_gives_it(self):
        self.need_module("ml_dtypes")
        subject = ["i4_to_f32", "--import=ml_dtypes", "--type=i4=ml_dtypes.int4", "--quick"]
        self.check(*subject, "--python=x.view('i1').astype('f4')", code=1)
        self.check(*subject, "--python=((x.view('i1') ^ 8) - 8).astype('f4')", code=0)

    def test_the_oracle_agrees_with_gfloat(self):
        self.need_module("gfloat")
        subject = [
            "--import=tests.peers.with_gfloat as g",
            "--quick",
            "--shapes=none",
            "--threads=1",
            "--python",
        ]
        modes = [
            ("TiesToEven", "rne"),
            ("TowardPositive", "up"),
            ("TiesToAway", "rna"),
            ("TowardZero", "rtz"),
            ("TowardNegative", "down"),
        ]
        names = [
            "e4m3",
            "e2m1",
            "e5m2p3109",
            "e3m4p3109",
            "e1m2p3109",
            "e6m5p3109",
            "e3m2fnuz",
            "ue4m4p3109",
        ]
        for i, name in enumerate(names):
            with self.subTest(name):
                theirs, ours = modes[i % len(modes)]
                contract = ["--round", ours, "--overflow=saturate", "--ignore=nan"]
                self.check(
                    f"f32_to_{name}",
                    *subject,
                    f"g.encode('{name}', x, '{theirs}')",
                    *contract,
                    code=0,
                )
                self.check(f"{name}_to_f32", *subject, f"g.decode('{name}', x)", code=0)

    @pytest.mark.slow
    def test_the_oracle_agrees_with_mpmath(self):
        self.need_module("mpmath")
        self.build(PYTHON, "-B", "tests/peers/with_mpmath.py", PROGRAM)


@pytest.mark.slow
class PyTorch(Plain):
    def test_a_tensor_is_a_result(self):
        self.need_module("torch")
        subject = ["--import", "torch", "--python", "torch.from_numpy(x).bfloat16()", "--quick"]
        self.check("f32_to_bf16", *subject, code=0)
        tensors = ["--import=torch", "--type=bf16=torch.bfloat16", "--quick"]
        self.check("bf16_mul", *tensors, "--python=x * y", code=0)

    def test_its_tanh_gelu_is_within_an_absolute_bound(self):
        self.need_module("torch")
        gelu = "--python=torch.nn.functional.gelu(x, approximate='tanh')"
        subject = ["f32_gelu_tanh", "--import=torch", "--type=f32=torch.float32", gelu, "--quick"]
        self.check(*subject, "--max-abs=1e-6", "--ignore=inf", code=0)
        self.check(*subject, "--max-abs=1e-8", "--ignore=inf", code=1)


@pytest.mark.slow
class Eigen(Plain):
    def test_its_known_counts_reproduce(self):
        if not Path("/usr/include/eigen3").exists() or os.uname().machine != "x86_64":
            self.skipTest("Eigen for x86-64 is not installed")
        subject = [
            "--lang",
            "c++",
            "--cflags",
            "-I/usr/include/eigen3",
            "--include",
            "Eigen/Core",
            "--expr",
            "Eigen::half(x)",
        ]
        self.assertIn(
            "--host-env down", " ".join(self.check("f32_to_f16", *subject, code=0)["notes"])
        )
        entry = self.check("f32_to_f16", *subject, "--host-env", "down", code=1)
        self.assertEqual((entry["mismatches"], self.cause(entry)), (100_662_272, None))
        entry = self.check("f64_to_f16", *subject, code=1)
        self.assertEqual(
            (entry["examples"][0]["input"], self.cause(entry)),
            (["0x3E60000000000001"], "--via f32"),
        )


@pytest.mark.slow
class Avx512Bf16(Plain):
    def test_the_instruction_flushes_subnormal_inputs(self):
        if "avx512_bf16" not in Path("/proc/cpuinfo").read_text():
            self.skipTest("this CPU lacks AVX512-BF16")
        expression = "((__v16hi)_mm512_cvtneps_pbh(_mm512_set1_ps(x)))[0]"
        subject = ["--include", "immintrin.h", "--cflags", "-march=native", "--expr", expression]
        entry = self.check("f32_to_bf16", *subject, code=1)
        self.assertEqual((entry["mismatches"], self.cause(entry)), (16_711_678, "--flush inputs"))


class Float16(Case):
    def test_the_compilers_own_type_works_both_ways(self):
        if "__FLT16_MAX__" not in self.build("cc", "-dM", "-E", "-xc", "/dev/null"):
            self.skipTest("this compiler lacks _Float16")
        self.check("f32_to_f16", "--expr", "(_Float16)x", *ONE, code=0)
        self.check("f16_to_f32", "--type", "f16=_Float16", "--expr", "(float)x", code=0)

    def test_a_half_returned_through_an_integer_prototype_looks_like_an_abi_mismatch(self):
        if "__FLT16_MAX__" not in self.build("cc", "-dM", "-E", "-xc", "/dev/null"):
            self.skipTest("this compiler lacks _Float16")
        source = self.write("h.c", "_Float16 narrow(float x) { return x; }\n")
        header = self.write("h.h", "unsigned short narrow(float x);\n")
        subject = [
            "--include",
            header,
            "--link",
            source,
            "--cflags",
            "-march=native",
            "--expr",
            "narrow(x)",
        ]
        self.assertIn("ABI", self.check("f32_to_f16", *subject, "--quick", code=1)["observation"])


@pytest.mark.alone
class Clang(Case):
    def test_it_builds_subjects_and_the_replay_keeps_it(self):
        self.need_tool("clang", "clang++")
        env = {"CC": "clang", "CXX": "clang++"}
        entry = self.check(
            "f32_to_f16", *VALUES, "--expr", "f16_truncates(x)", *ONE, code=1, env=env
        )
        self.assertRegex(entry["build"], "^clang -O2")
        self.assertIn("CC=clang", entry["examples"][0]["replay"])
        self.replay(entry["examples"][0]["replay"])
        atomic = [
            "--lang",
            "cuda",
            "--include",
            "tests/faults/atomics.cuh",
            "--expr",
            "right_byte(p, x)",
        ]
        self.check("u8_atomic_add", *atomic, "--quick", "--arch=90", code=0, env=env)


@pytest.mark.slow
class Nvcc(Plain):
    def setUp(self):
        super().setUp()
        self.need_tool("nvcc")

    def test_cudas_host_conversion_is_right(self):
        subject = ["--lang", "cuda", "--include", "cuda_fp16.h", "--expr", "__float2half_rn(x)"]
        self.assertTrue(self.check("f32_to_f16", *subject, code=0)["exhaustive"])

    def test_two_builds_of_the_same_code_merge_and_others_do_not(self):
        for i, (shard, mask) in enumerate([(1, 0x8000), (2, 0x8000), (2, 0x8001)]):
            header = self.write("mask.h", f"#define MASK {mask}\n")
            subject = ["f16_neg", "--lang=cuda", "--include", header, "--expr=x ^ MASK"]
            self.run_program(
                "check", *subject, f"--shard={shard}/2", f"--json={self.folder}/{i}", code=i // 2
            )
        self.run_program("merge", self.folder / "0", self.folder / "1", code=0)
        self.refused("merge", self.folder / "0", self.folder / "2", saying="different code")

    def test_each_device_form_compiles_and_no_device_is_an_error(self):
        cuda = ["--lang", "cuda", "--device", "cuda", "--include", "tests/faults/kernels.cuh"]
        hidden = {"CUDA_VISIBLE_DEVICES": ""}
        for operation, *subject in [
            ("f32_to_f16", "--arch", "75", "--expr", "wrong_once(x)"),
            ("f32_to_f16", "--arch", "90", "--array", "--expr", "convert(out, x, n, n)"),
            ("f16_axpy", "--arch", "90", "--expr", "axpy(n, a, x, y, true)"),
            ("f16_fma", "--arch", "90", "--type=f16=__half", "--expr", "__hfma(x, y, z)"),
            ("u64_atomic_add", "--arch", "90", "--expr", "atomicAdd(p, x)"),
        ]:
            self.refused("check", operation, *cuda, *subject, saying="no CUDA device", env=hidden)
        self.build(
            "nvcc",
            "-arch=sm_90",
            "-Iimpl/include",
            "bench/gpu_atomics.cu",
            "-o",
            self.folder / "bench",
        )
