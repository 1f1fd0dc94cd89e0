"""Sets up each test's environment. With EVERYFLOAT_STRICT=1, fails a skip that is not expected."""

import os
import shutil
import signal

import pytest
from support import PROGRAM, ROOT

# Each of these lacks something that .ci/run cannot install. No test needs a GPU.
EXPECTED_SKIPS = {
    "nvcc is not installed",
    "EVERYFLOAT_VECTORS names no folder of vectors",
    "this CPU lacks AVX512-BF16",
    "there is only one core",
    "the count is that of glibc 2.36",
}
X86_ONLY_SKIPS = {
    "the program is not for x86-64",
    "compilers convert inline on this machine",
    "Eigen for x86-64 is not installed",
}


# A shell starts a background job with SIGINT ignored, and the program would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def is_expected(reason):
    if reason == "actionlint is not installed":
        return not shutil.which("micromamba")  # Debian has no actionlint.
    if reason in X86_ONLY_SKIPS:
        return os.uname().machine != "x86_64"
    return reason in EXPECTED_SKIPS


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("EVERYFLOAT_STRICT") == "1":
        _file, _line, message = report.longrepr
        reason = message.removeprefix("Skipped: ")
        if not is_expected(reason):
            report.outcome = "failed"
            report.longrepr = f"unexpected skip: {reason}"


@pytest.fixture(autouse=True)
def environment(request, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("EVERYFLOAT", PROGRAM)  # For the scripts in ci/.
    # A planted crash must reach the supervisor as a signal, and a sanitizer's exit must not look
    # like a failed check.
    monkeypatch.setenv("ASAN_OPTIONS", "handle_segv=0:handle_sigfpe=0:exitcode=99")
    monkeypatch.setenv("UBSAN_OPTIONS", "exitcode=99")
    if not request.node.get_closest_marker("alone"):
        monkeypatch.setenv("OMP_WAIT_POLICY", "passive")  # Spinning would starve the other tests.
