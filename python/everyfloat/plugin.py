"""The pytest plug-in: one record and one report for all of a run's checks."""

from __future__ import annotations

import json
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import _checks
from ._program import as_words, call
from ._result import Result

OUTPUTS = {"json": "the record", "html": "a report", "markdown": "a summary"}
NO_CHECK = {
    "id": "pytest",
    "operation": "f32_to_f16",
    "status": "incomplete",
    "reason": "pytest has not finished, or it ran no check",
    **dict.fromkeys(["inputs", "mismatches", "unjudged"], 0),
    "exhaustive": False,
    "examples": [],
}
UNFINISHED = {"version": 1, "environment": {}, "checks": [NO_CHECK]}


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("everyfloat").addoption
    for name, what in OUTPUTS.items():
        add(f"--everyfloat-{name}", metavar="FILE", help=f"write {what} of every check")
    add("--everyfloat-title", metavar="TEXT", help="a heading for the reports")
    add("--everyfloat-baseline", metavar="RECORD", help="pass failures that are no worse than it")
    add("--everyfloat-quick", action="store_true", help="give every check only its boundaries")


class Gatherer:
    """Records travel on the tests' reports, so that they reach pytest-xdist's controller."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.is_controller = not hasattr(config, "workerinput")
        self.baseline = self.path("baseline")
        self.outputs = {name: path for name in OUTPUTS if (path := self.path(name))}
        self.test = ""
        self.count = 0  # Of the checks in that test so far.
        self.unsent: list[str] = []
        self.records: list[tuple[str, str]] = []  # Each with its test.
        self.summary = ""
        self.stopped_early = False

    def path(self, name: str) -> Path | None:
        """Tests may change the working folder, so the path is made absolute."""
        typed = self.config.getoption(f"everyfloat_{name}")
        return self.config.invocation_params.dir / typed if typed else None

    def claim_outputs(self) -> None:
        """An earlier run's files must not pass for this one's."""
        if self.baseline and not self.baseline.exists():
            raise pytest.UsageError(f"there is no baseline at {self.baseline}")
        if self.outputs:
            output = call(
                ["merge", "-", *as_words({**self.outputs, "baseline": self.baseline})],
                given=json.dumps(UNFINISHED),
            )
            if not output.out:
                raise pytest.UsageError(output.errors.strip())

    def adjust(self, options: dict[str, Any], is_check: bool) -> dict[str, Any]:
        every = {"baseline": self.baseline, **options}
        if self.config.getoption("everyfloat_quick"):
            every.update(quick=True, full=False)
        if is_check and self.test:
            self.count += 1
            # A baseline tells checks apart by name, so each of a test's parameters needs its own.
            parameters = "".join(self.test.partition("[")[1:])
            own = self.test + (f" #{self.count}" if self.count > 1 else "")
            every["name"] = every["name"] + parameters if every.get("name") else own
        return every

    def gather(self, result: Result) -> None:
        self.unsent.append(json.dumps(result.record))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.test = nodeid
        self.count = 0

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        report.everyfloat_records, self.unsent = self.unsent, []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.records += [(report.nodeid, r) for r in getattr(report, "everyfloat_records", [])]

    def joined(self) -> str:
        """In the order of the tests' names, which does not depend on the workers."""
        records = [json.loads(text) for _, text in sorted(self.records, key=lambda pair: pair[0])]
        whole = {**records[0], "checks": []}
        for record in records:
            own = record["environment"]
            whole["environment"]["gpu"] = whole["environment"]["gpu"] or own["gpu"]
            whole["checks"] += [{"threads": own["threads"], **check} for check in record["checks"]]
        if self.stopped_early:
            whole["checks"].append({**NO_CHECK, "reason": "pytest stopped before its last test"})
        if title := self.config.getoption("everyfloat_title"):
            whole["title"] = title
        return json.dumps(whole)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self.is_controller or not self.records:
            return
        ran_all = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        self.stopped_early = not ran_all or bool(session.shouldstop or session.shouldfail)
        record = self.joined()
        output = call(["merge", "-", *as_words(self.outputs)], given=record)
        self.summary = "".join(output.out.splitlines()[-1:])
        if output.code > 1:  # A check has no answer, or a file could not be written.
            self.summary += "\n" + output.errors.strip()
            statuses = {check["status"] for check in json.loads(record)["checks"]}
            if statuses <= {"pass", "fail"}:  # What has no answer is for its own test to judge.
                session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self.summary:
            return
        terminalreporter.section("everyfloat")
        for check in json.loads(self.joined())["checks"]:
            if check.get("known"):
                terminalreporter.line(f"known {check['id']}  {check.get('note', '')}", yellow=True)
            if "baseline" in check:
                terminalreporter.line(f"{check['id']}: {check['baseline']}")
        terminalreporter.line(self.summary)


def pytest_configure(config: pytest.Config) -> None:
    gatherer = Gatherer(config)
    if gatherer.is_controller and not (config.option.collectonly or config.option.help):
        gatherer.claim_outputs()
    config.pluginmanager.register(gatherer)
    _checks.sessions.append(gatherer)
    config.add_cleanup(lambda: _checks.sessions.remove(gatherer))
