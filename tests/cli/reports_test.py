"""Records, and the reports and comparisons that are made of them."""

import copy
import html
import json
import os
import re
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from support import ONE, PROGRAM, VALUES, Case, Plain

SAMPLE = "tests/records/version-1.json"
HOSTILE = "</script><img src=x onerror=\"document.title='hit'\"> & 'a|b' `*c*` \x01 é"
RIGHT = ["f32_to_bf16", *VALUES, "--name=mine", "--expr"]


def saved(case, name, *arguments, code):
    case.run_program(*arguments, "--json", case.folder / name, code=code)
    return case.folder / name


def hostile_record(case):
    expression = f"bf16_truncates(x) /* {HOSTILE} */"
    subject = ["f32_to_bf16", *VALUES, "--expr", expression, "--name", HOSTILE]
    return saved(case, "hostile.json", "check", *subject, *ONE, code=1)


@pytest.mark.smoke
class Records(Case):
    def test_a_version_1_record_opens_whole_for_ever(self):
        out = {kind: self.folder / kind for kind in ("json", "html", "junit", "markdown")}
        done = self.run_program("merge", SAMPLE, *(f"--{k}={v}" for k, v in out.items()), code=1)
        merged = json.loads(out["json"].read_text())
        for entry in merged["checks"]:
            for derived in ("scope", "bounds", "ending", "observed", "unit", "evidence"):
                entry.pop(derived, None)
        self.assertEqual(merged, json.loads(Path(SAMPLE).read_text()))
        for text in ("2 passed, 3 failed, 1 skipped", "it truncates", "want 0x0001 = 9e-41"):
            self.assertIn(text, done.stdout)
            self.assertIn(text, out["html"].read_text())
            self.assertIn(text, out["markdown"].read_text())
        self.assertEqual(len(ET.parse(out["junit"]).findall(".//testcase")), 6)
        self.run_program("diff", SAMPLE, out["json"], code=0)

    def test_a_file_that_is_no_record_is_refused_with_the_cause(self):
        text = Path(SAMPLE).read_text()
        for content, saying in [
            ("", "is empty"),
            (text[:2000], "is truncated"),
            (text[:-3], "is truncated"),
            ("3C00 3C00 4000 00\n", "is not a record"),
            ('{"name": "x"}', "not an everyfloat record"),
            ("[" * 100000, "is not a record"),
            (text.replace('"version": 1', '"version": 2'), "newer"),
            (text.replace('"status": "fail"', '"status": "pass"'), "contradict"),
            (text.replace('"status": "fail"', '"status": "ok"'), "not a status"),
            (text.replace('"inputs"', '"imputs"'), "inputs"),
            (text.replace("f32_to_bf16", "f32_to_bf8"), "does not know the operation"),
            (text.replace('"0x00008001"', '"0x100008001"'), "is damaged at check 4"),
        ]:
            path = self.write("bad.json", content)
            self.refused("report", path, saying=saying)
            self.refused("diff", SAMPLE, path, saying=saying)
        os.truncate(path, 1 << 32)
        self.refused("merge", path, saying="too large")
        self.refused("report", self.folder / "none", saying="No such file")
        self.refused("report", self.folder, saying="Is a directory")
        self.run_program(
            "report", self.write("w.json", "\ufeff" + text.replace("\n", "\r\n")), code=1
        )

    def test_a_full_disk_is_an_error_that_leaves_the_old_file_whole(self):
        old = self.write("old.html", "yesterday")
        command = ["prlimit", "--fsize=4096", PROGRAM, "report", SAMPLE, "--html", old]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual((done.returncode, old.read_text()), (2, "yesterday"))
        self.assertIn("cannot write", done.stderr)
        self.assertEqual(list(self.folder.iterdir()), [old])
        self.refused("report", SAMPLE, "--junit", "/dev/full", saying="No space left")

    def test_no_output_may_replace_an_input_and_none_waits_for_the_sweep_to_fail(self):
        record = self.write("r.json", Path(SAMPLE).read_text())
        self.refused("report", record, "--html", record, saying="would overwrite")
        self.refused("verify", "--json=-", "--junit=-", saying="would overwrite")
        for option in ("--html", "--junit", "--markdown", "--resume"):
            done = self.refused("verify", option, self.folder / "no/file", saying="cannot write")
            self.assertEqual(done.stdout, "")


@pytest.mark.smoke
class Reports(Case):
    def render(self, kind, *records):
        return self.run_program("report", *records, f"--{kind}=-", code=1).stdout

    def test_junit_keeps_text_as_text_and_names_apart(self):
        record = hostile_record(self)
        root = ET.fromstring(self.render("junit", record, record, SAMPLE))
        cases = root.findall(".//testcase")
        self.assertEqual(
            (root.get("tests"), root.get("failures"), root.get("skipped")), ("8", "5", "1")
        )
        self.assertEqual(len({case.get("name") for case in cases}), 8)
        self.assertEqual(cases[0].get("name"), "f32_to_bf16/" + HOSTILE.replace("\x01", "\ufffd"))
        self.assertIn("it truncates", cases[0].find("failure").get("message"))
        self.assertIn("replay", cases[0].find("failure").text)

    def test_markdown_keeps_text_as_text(self):
        text = self.render("markdown", hostile_record(self))
        self.assertEqual(set(re.findall(r"<(/?\w+)", text)), {"pre", "/pre"})
        (row,) = (line for line in text.splitlines() if line.startswith("| FAIL"))
        self.assertNotRegex(row, "[`*]")
        self.assertEqual(html.unescape(row.split("|")[3].strip()), HOSTILE.replace("\x01", " "))

    def test_thousands_of_failures_stay_within_the_limits(self):
        record = json.loads(Path(SAMPLE).read_text())
        entry = {**record["checks"][3], "subject": "&" * 8000, "examples": [], "ranges": []}
        record["checks"] = [{**entry, "id": f"f32_to_bf16/{i}"} for i in range(1500)]
        path = self.write("many.json", json.dumps(record))
        markdown, junit = self.render("markdown", path), self.render("junit", path)
        self.assertLess(len(markdown.encode()), 1 << 20)
        self.assertIn("left out", markdown)
        self.assertLess(len(junit.encode()), 30_000_000)
        self.assertEqual(len(ET.fromstring(junit).findall(".//failure")), 1500)


class Page(Plain):
    def test_a_browser_draws_it_and_runs_none_of_the_subjects_text(self):
        self.need_tool("chromium")
        grid = saved(self, "grid.json", "check", "e4m3_mul", "--expr", "x & y", code=1)
        page = self.folder / "page.html"
        self.run_program("report", hostile_record(self), grid, SAMPLE, "--html", page, code=1)
        self.assertNotRegex(page.read_text().replace("<img src=x", ""), r"<[^>]+ (src|href)=")
        probe = """<script>
            const shown = () => document.querySelectorAll("details:not([hidden])").length;
            const before = shown();
            document.getElementById("failures").click();
            const count = (selector) => document.querySelectorAll(selector).length;
            document.title = JSON.stringify([before, shown(), count("img"), count("svg"),
                count("svg.grid"), count("mark") > 0, count(".matrix a"), count("main[hidden]"),
                document.documentElement.scrollWidth <= innerWidth]);
            </script></body>"""
        page.write_text(page.read_text().replace("</body>", probe))
        browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={self.folder}/data"]
        dom = self.build(*browser, "--window-size=500,900", "--dump-dom", page.as_uri())
        found = json.loads(re.search("<title>(.*?)</title>", dom).group(1))
        self.assertEqual(found, [8, 5, 0, 2, 1, True, 5, 0, True])
        self.assertIn(f"<code>{html.escape(HOSTILE, quote=False)}</code>", dom)


class Diff(Case):
    def run_of(self, name, expression, *options, code=1):
        return saved(self, name, "check", *RIGHT, expression, *(options or ONE), code=code)

    def test_only_what_got_worse_gives_exit_1(self):
        def wrong_at(*inputs):
            tests = " || ".join(f"bits_of(x) == {0x3F800000 + x}" for x in inputs)
            return f"right_bf16(x) ^ ({tests})"

        right = self.run_of("right", "right_bf16(x)", code=0)
        known = self.run_of("known", wrong_at(1, 2, 3, 4, 5))
        again = self.run_of(
            "again", wrong_at(1, 2, 3, 4, 5), *ONE, "--oracle=direct", "--threads=3"
        )
        moved = self.run_of("moved", wrong_at(1, 2, 3, 4, 6))
        fewer = self.run_of("fewer", wrong_at(1, 2))
        swapped = self.run_of("swapped", wrong_at(1, 7))
        less = self.run_of("less", "right_bf16(x)", "--range=0x3F800000:0x3F8000FF", code=0)
        loose = self.run_of("loose", "bf16_truncates(x)", *ONE, "--round=toward-zero", code=0)
        wider = self.run_of("wider", "right_bf16(x)", "--range=0x3F000000:0x3F9FFFFF", code=0)
        sampled = self.run_of("sampled", wrong_at(0x12345), "--quick", code=0)
        bounds = [
            self.run_of(f"b{n}", "right_bf16(x)", *ONE, f"--max-ulp={n}", code=0) for n in (1, 2)
        ]
        crashes = [
            self.run_of(
                f"c{n}", f"bits_of(x) == {0x3F800000 + n} ? (__builtin_trap(), 0) : right_bf16(x)"
            )
            for n in (0, 9)
        ]
        other = saved(self, "other", "verify", "e2m1_to_f32/scalar", code=0)
        for old, new, saying, code in [
            (right, right, "0 worse, 0 better, 1 unchanged", 0),
            (right, known, "NEWLY FAILS", 1),
            (known, right, "fixed", 0),
            (known, again, "fails as before", 0),
            (known, moved, "FAILS DIFFERENTLY", 1),
            (known, fewer, "fails differently, less", 0),
            (known, swapped, "some may be new", 1),
            (fewer, known, "FAILS DIFFERENTLY", 1),
            (known, less, "NO LONGER COVERED", 1),
            (known, wider, "fixed", 0),
            (known, sampled, "NO LONGER COVERED", 1),
            (*bounds, "NO LONGER COVERED", 1),
            (*bounds[::-1], "0 worse", 0),
            (*crashes, "FAILS DIFFERENTLY", 1),
            (known, loose, "NO LONGER COVERED", 1),
            (right, other, "NO LONGER COVERED  f32_to_bf16/mine", 1),
        ]:
            self.assertIn(saying, self.run_program("diff", old, new, code=code).stdout)

    def test_a_check_that_is_now_skipped_is_lost_and_a_stress_run_may_vary(self):
        old = json.loads(Path(SAMPLE).read_text())
        new = copy.deepcopy(old)
        for entry in new["checks"]:
            if "contention" in entry:
                entry["inputs"] -= 1000
                for finding in entry["findings"]:
                    finding["count"] += 7 * (finding["kind"] != "single")  # Those need no race.
        self.run_program("diff", SAMPLE, self.write("new", json.dumps(new)), code=0)
        new["checks"][0]["status"] = "skipped"
        self.run_program("diff", SAMPLE, self.write("new", json.dumps(new)), code=1)
