#!/usr/bin/env python3
"""Runs survey.suite, and prints a table of its failures.

    examples/survey/survey.py [ARGUMENT...]

The arguments go to `everyfloat run`, as in: '*/PyTorch' --quick --html survey.html. It needs the
everyfloat package and mpmath. A library that is not installed has no answer.
"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from confirm import confirmed

import everyfloat as ef


def row(check: Any, pattern: Any) -> str:
    """Only a wrong value can be confirmed here. reproduce.py shows the other faults."""
    is_of_values = "example" in pattern and not check["findings"] and "contention" not in check
    confirmation = ""
    if is_of_values:
        confirmation = "confirmed" if confirmed(check, pattern["example"]) else "NOT CONFIRMED"
    text = pattern["text"].replace("|", "\\|")
    cells = [check["id"], text, f"{pattern['count']:,}", pattern.get("first") or ""]
    return f"| {' | '.join(cells)} | {confirmation} |"


def main() -> int:
    os.environ.setdefault("PYTHON", sys.executable)
    if torch := find_spec("torch"):
        os.environ["TORCH_INCLUDE"] = str(Path(str(torch.origin)).parent / "include")
    result = ef.command("run", str(Path(__file__).parent / "survey.suite"), *sys.argv[1:])
    rows = [row(check, pattern) for check in result.checks for pattern in check["patterns"]]
    print(result.text, file=sys.stderr)
    print("| Check | Pattern | Wrong | Lowest x | |\n|---|---|--:|---|---|", *rows, sep="\n")
    return any("NOT CONFIRMED" in line for line in rows)


if __name__ == "__main__":
    sys.exit(main())
