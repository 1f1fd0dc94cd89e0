"""What a run of the program found."""

from __future__ import annotations

import html
import json
from dataclasses import dataclass
from typing import Any

from ._program import call


@dataclass(frozen=True, repr=False)
class Result:
    """`record` is the program's JSON record, and `text` what it shows in a terminal.

    `ok` is whether it passed, or failed no worse than in the baseline. A check that has no answer
    is not ok.
    """

    ok: bool
    record: dict[str, Any]
    text: str

    @property
    def checks(self) -> list[dict[str, Any]]:
        """The record's entries: one, except for a suite, `verify`, or CUDA code with branches."""
        return list(self.record["checks"])

    @property
    def inputs(self) -> int:
        return sum(check["inputs"] for check in self.checks)

    @property
    def mismatches(self) -> int:
        return sum(check["mismatches"] for check in self.checks)

    @property
    def cause(self) -> str | None:
        """The contract that gives every result of a failure, in words, if there is one."""
        causes = (check["diagnosis"]["summary"] for check in self.checks if "diagnosis" in check)
        return next(causes, None)

    @property
    def patterns(self) -> list[dict[str, Any]]:
        return [pattern for check in self.checks for pattern in check["patterns"]]

    def assert_ok(self) -> None:
        __tracebackhide__ = True  # pytest then shows the caller's line.
        if not self.ok:
            raise AssertionError(self.text)

    def __bool__(self) -> bool:
        """So that `assert ef.check(...)` cannot pass by mistake."""
        return self.ok

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        page = html.escape(call(["report", "-", "--html=-"], given=json.dumps(self.record)).out)
        style = "width: 100%; height: 36em; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
