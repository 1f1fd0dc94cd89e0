"""Runs the built program as a user does."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("EVERYFLOAT_BUILD", "build")
PROGRAM = str(BUILD / "everyfloat")
PYTHON = os.environ.get("PYTHON", "python3")  # What --python runs, which need not be what runs us.
LIBRARY = ["--cflags", "-Iimpl/include"]
VALUES = [*LIBRARY, "--include", "tests/faults/values.h"]
ARRAYS = [*LIBRARY, "--include", "tests/faults/arrays.h", "--array"]
ONE = ["--range", "0x3F800000:0x3F8FFFFF"]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def run_any(self, *arguments, env=None, cwd=None):
        return subprocess.run(
            [PROGRAM, *map(str, arguments)],
            capture_output=True,
            text=True,
            errors="replace",
            env={**os.environ, **(env or {})},
            cwd=cwd,
        )

    def run_program(self, *arguments, code, **more):
        done = self.run_any(*arguments, **more)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def record(self, *arguments, code, **more):
        return json.loads(self.run_program(*arguments, "--json", "-", code=code, **more).stdout)

    def check(self, *arguments, code, **more):
        (entry,) = self.record("check", *arguments, code=code, **more)["checks"]
        self.assertEqual(entry["status"] == "pass", code == 0)
        self.assertEqual(entry["status"] == "fail", code == 1)
        self.assertEqual(sum(p["count"] for p in entry["patterns"]), entry["mismatches"])
        return entry

    def refused(self, *arguments, saying, **more):
        done = self.run_program(*arguments, code=2, **more)
        self.assertIn(saying, done.stderr)
        self.assertNotRegex(done.stdout, "(?m)^pass")
        return done

    def cause(self, entry):
        return " ".join(entry["diagnosis"]["options"]) if "diagnosis" in entry else None

    def findings(self, entry):
        return {finding["kind"]: finding["text"] for finding in entry["findings"]}

    def replay(self, command):
        """Pastes a command into a shell, where it must show a failure."""
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        return done.stdout

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def build(self, *command):
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def need_tool(self, *names):
        for name in names:
            if not shutil.which(name):
                self.skipTest(f"{name} is not installed")

    def need_module(self, *names):
        for name in names:
            probe = f"import importlib.util as u, sys; sys.exit(not u.find_spec('{name}'))"
            if subprocess.run([PYTHON, "-c", probe]).returncode:
                self.skipTest(f"{name} is not installed")


@pytest.mark.plain
class Plain(Case):
    """For tests that a sanitized build cannot run, or would take minutes over."""
