"""Runs the commands in the docs.

In a `console` block, a command must exit 1 if the output below it shows a failure, and 0 otherwise,
and must give the verdicts and the causes that are shown. In an `sh` block, it must exit 0 unless a
comment says "exits 1".
"""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import BUILD, ROOT, Plain

FIRST_PAGES = [ROOT / "README.md", ROOT / "docs/tutorial.md"]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNABLE = ("everyfloat ", "pytest ", "mpirun ", "rustc ", "cd examples")
TOOLS = {
    "--lang cuda": "nvcc",
    "rustc": "rustc",
    "_bf16.so": "rustc",
    "java ": "javac",
    "mpirun": "mpirun",
}


def commands(page):
    """Each command, and the output that is shown for it."""
    for kind, block in re.findall(r"(?ms)^```(console|sh)\n(.*?)^```", page.read_text()):
        joined = block.replace("\\\n", "")
        parts = re.split(r"(?m)^\$ ", joined) if kind == "console" else joined.splitlines()
        for command, _, shown in (part.partition("\n") for part in parts):
            if command.startswith(RUNNABLE) and "--device cuda" not in command:
                yield command, shown


def narrowed(command):
    """A sweep of 2^32 inputs becomes one of its boundaries."""
    is_long = re.search(r"\b(f32|i32|f16_(add|fma)|bf16_to_mx)|tutorial/kernels", command)
    if is_long and not re.search(r"--(quick|vectors)", command):
        return re.sub(r"everyfloat (check|verify|run) ", r"\g<0>--quick ", command)
    return command


def conclusions(text):
    verdicts = re.findall(r"(?m)^(?:pass|FAIL|known) +\w+", text)
    return verdicts + re.findall(r"(?m)^  cause +(.*)", text)


class Docs(Plain):
    def run_commands(self, pages):
        for name in ("examples", "impl"):
            shutil.copytree(ROOT / name, self.folder / name)
        (self.folder / "build").mkdir()
        shutil.copy(BUILD / "libeveryfloat.a", self.folder / "build")
        env = {
            **os.environ,
            "PATH": f"{BUILD}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT / "python"),
            "PYTEST_PLUGINS": "everyfloat.plugin",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
        }
        found = [each for page in pages for each in commands(page)]
        self.assertGreater(len(found), 5)
        for command, shown in found:
            with self.subTest(command):
                self.need_tool(*(tool for sign, tool in TOOLS.items() if sign in command))
                self.need_module(*re.findall("torchao|torch|ml_dtypes", command + shown))
                done = subprocess.run(
                    narrowed(command),
                    shell=True,
                    cwd=self.folder,
                    env=env,
                    capture_output=True,
                    text=True,
                )
                fails = re.search(r"FAIL|WRONG|exits 1", command + shown)
                self.assertEqual(done.returncode, 1 if fails else 0, done.stdout + done.stderr)
                for conclusion in conclusions(shown):
                    self.assertIn(conclusion, done.stdout)

    @pytest.mark.medium
    def test_the_readme_and_the_tutorial_do_what_they_show(self):
        self.run_commands(FIRST_PAGES)

    @pytest.mark.slow
    def test_so_do_the_other_pages(self):
        self.run_commands([page for page in PAGES if page not in FIRST_PAGES])

    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md"]:
            for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name}: {name}")
                if anchor:
                    headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                    slugs = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                    self.assertIn(anchor, slugs, page.name)
