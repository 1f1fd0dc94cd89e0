"""The library's paths for other CPUs, under qemu. Each skips without its tools."""

import json
import os
import re
import shlex
import subprocess

import pytest
from support import PROGRAM, Plain


def served_name(check):
    """What tests/faults/server.c calls the function."""
    if re.search("_(add|sub|mul|fma)/array", check["id"]):
        return check["operation"] + "_array"
    return check["operation"] + "_sat" * ("sat" in check["id"]) + "rceil" * ("rceil" in check["id"])


def cross_check(case, machine, path, *scalars, stride=1):
    compiler = f"{machine}-linux-gnu-gcc"
    case.need_tool(compiler, f"qemu-{machine}")
    settings = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": machine,
        "CMAKE_C_COMPILER": compiler,
        "EVERYFLOAT_HARNESS": "OFF",
        "EVERYFLOAT_WERROR": "ON",
    }
    case.build("cmake", "-S.", "-B", case.folder, *(f"-D{k}={v}" for k, v in settings.items()))
    case.build("cmake", "--build", case.folder, "-j2")
    server = str(case.folder / "server")
    sources = ["tests/faults/server.c", case.folder / "libeveryfloat.a", "-lm"]
    case.build(compiler, "-O2", "-static", "-Iimpl/include", *sources, "-o", server)
    checks = case.record("verify", "*/*array", *scalars, "--quick", code=0)["checks"]
    functions = {
        served_name(c): c
        for c in checks
        if machine == "aarch64" or not ("blocks" in c or "scales" in c["scope"])
    }
    case.assertGreater(len(functions), 40)
    for function, entry in list(functions.items())[::stride]:
        operation = entry["operation"]
        # Only these have a way of their own for a host that is left as it was.
        both = operation in ("f32_to_f16", "f16_to_f32") or "axpy" in operation
        for mode in ("hostile", "plain")[: 1 + both]:
            command = shlex.join([f"qemu-{machine}", server, function, path, mode])
            case.check(operation, "--exec", command, "--quick", *entry["contract"], code=0)


class Neon(Plain):
    @pytest.mark.medium
    def test_some_of_the_aarch64_arrays_are_right(self):
        cross_check(self, "aarch64", "neon", stride=6)

    @pytest.mark.slow
    def test_the_aarch64_build_is_right_on_the_boundaries_whatever_fpcr_holds(self):
        cross_check(self, "aarch64", "neon", "*_[dfs]??/scalar", "*_mul/scalar", "f64_*/scalar")


@pytest.mark.slow
class BigEndian(Plain):
    def test_the_s390x_build_is_right_on_the_boundaries(self):
        cross_check(self, "s390x", "portable", "*/scalar")


@pytest.mark.medium
class IvyBridge(Plain):
    @pytest.mark.slow
    def test_a_cpu_without_fma_or_avx2_picks_the_f16c_path_and_passes(self):
        self.need_tool("qemu-x86_64")
        if os.uname().machine != "x86_64":
            self.skipTest("the program is not for x86-64")
        command = ["qemu-x86_64", "-cpu", "IvyBridge", PROGRAM, "verify", "--quick", "--json=-"]
        done = subprocess.run([*command, "*/*array", "*/avx*", "*_add/scalar"], capture_output=True)
        checks = json.loads(done.stdout)["checks"]
        self.assertGreater(len(checks), 80)
        for check in checks:
            self.assertTrue("array" not in check["id"] or check["subject"].endswith("on f16c"))
            if re.match("(f32_to_f16|f16_to_f32)/.*array", check["id"]) and check["findings"]:
                # qemu 7.2 lets FTZ and DAZ reach F16C's halves. No real CPU does.
                self.assertEqual([f.get("host_env") for f in check["findings"]], ["ftz"])
                self.assertEqual(sum(check["classes"].values()), 0)
            else:
                self.assertEqual(check["status"], "skipped" if "/avx" in check["id"] else "pass")
