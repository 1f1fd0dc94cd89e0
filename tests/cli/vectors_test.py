"""Writing and judging vectors in TestFloat's layout."""

import os
import subprocess
from pathlib import Path

import pytest
from support import PROGRAM, Case, Plain

# Worked out by hand: exact, inexact, overflow, invalid, and a signalling NaN.
ADDS = "3C00 3C00 4000 00\n3C00 0001 3C00 01\n7BFF 7BFF 7C00 05\n"
ADDS += "7C00 FC00 7E00 10\n7C01 3C00 FE55 10\n"


@pytest.mark.smoke
class Vectors(Case):
    def judge(self, text, *options, operation="f16_add", code=0):
        (self.folder / "v.txt").write_bytes(text.encode())
        return self.check(operation, "--vectors", self.folder / "v.txt", *options, code=code)

    def test_text_as_people_save_it_reads_the_same(self):
        for text in [
            ADDS,
            ADDS.lower().rstrip(),
            "0x" + ADDS.replace(" ", "\t0X").replace("\n", "\n0x")[:-2],
            "\ufeff" + ADDS.replace("\n", "\r\n\r\n"),
            ADDS.replace("\n", "\r"),
            "Adder, rev 2\na,b,result,flags\n" + ADDS.replace(" ", ", ") + ",,,\n",
            "a,b,c,f\n" + ADDS,
            "Run of 2027-01-04, face value\n" + ADDS,
            "# made today\n" + ADDS.replace("\n", " // fine\n"),
            "".join(line[:-3] + "\n" for line in ADDS.splitlines()),
        ]:
            entry = self.judge(text)
            self.assertEqual((entry["inputs"], entry["exhaustive"]), (5, False))

    def test_a_malformed_line_is_named_and_no_cases_are_an_error(self):
        for text, saying in [
            (ADDS + "\n3C00 3G00 4000 00\n", "line 7: '3G00'"),
            ("3C00 3G00 4000 00\n" + ADDS, "line 1: '3G00'"),
            (ADDS.replace("\n", "\r\n") + "3C00 3C00 40", "line 6: it has 3 fields"),
            (ADDS + "the end\n", "line 6"),
            ("3C00,,4000,00\n", "line 1: '' is not"),
            ("4400 xxxx xxxx xx\n" + ADDS, "line 1"),
            ("xxxx xxxx xxxx xx\n" + ADDS, "line 1"),
            ("3C00 3C00\n", "2 operands"),
            ("a=3C00 b=3C00 r=4001\n" + ADDS, "line 1"),
            ("a=3C00 b=3C00 r=xxxx\n" + ADDS, "line 1"),
            ("x=0 y=0 sum=1\n" + ADDS, "line 1"),
            ("got 16'h3C00 and 16'h3C00 giving 16'h4001\n" + ADDS, "line 1"),
            ("13C00 3C00 4000 00\n", "bits that f16 lacks"),
            ("10000000000003C00 3C00 4000 00\n", "not a bit pattern"),
            ("3C00 3C00 4000 20\n", "five flags"),
            (ADDS + "0" * 300000, "line 6: it is longer"),
            ("", "no cases"),
            ("# nothing\na b result flags\n", "no cases"),
        ]:
            self.assertIn(saying, self.judge(text, code=2)["reason"])
        self.refused("check", "f16_add", "--vectors", self.folder / "none", saying="No such file")

    def test_a_wrong_result_and_wrong_flags_are_each_caught(self):
        entry = self.judge(ADDS + "3C00 3C00 4001 00\n", code=1)
        self.assertIn("line 6", entry["notes"][0])
        self.assertIn("0x4001", self.replay(entry["examples"][0]["replay"]))
        entry = self.judge(ADDS.replace("7C00 05", "7C00 04"), code=1)
        self.assertIn("line 3 has the flags 04", self.findings(entry)["flags"])
        self.replay(entry["findings"][0]["replay"])

    def test_flags_of_each_kind_of_operation(self):
        for operation, lines, *options in [
            (
                "f16_div",
                "3C00 0000 7C00 08\n0000 0000 7E00 10\n7C00 0000 7C00 00\n0001 4200 0000 03",
            ),
            (
                "f32_to_f16",
                "387FF000 0400 01\n387FE000 0400 03\n477FF000 7C00 05\n33800000 0001 00",
            ),
            ("f32_to_f16", "387FF000 0400 03", "--tininess=before"),
            ("f32_to_f16", "477FF000 7BFF 01\n47800000 7BFF 05", "--round=toward-zero"),
            ("f32_to_e4m3", "43E80000 7E 01\n43E80001 7F 05\n7F800000 7F 10\n7FC00000 FF 00"),
            ("bf16_mulAdd", "0000 7F80 7FC0 7FC0 10\n3F80 7F80 7FC0 7FC0 00"),
            ("f16_lt", "7E00 3C00 0 10\n0000 3C00 1 00"),
            ("f16_eq", "7E00 3C00 0 00\n7D00 3C00 0 10"),
            ("f16_roundToInt", "3E00 4000 00\n3D00 3C00 00"),
            ("f16_rint", "3E00 4000 01\n3C00 3C00 00"),
            ("f16_pow", "3C00 7D00 7F00 10\n3C00 7D00 3C00 00\n3C00 7E00 3C00 00"),
            ("f16_neg", "7D00 FD00 00"),
            ("f16_to_ui8", "3E00 02 01\n3E00 02 00\n7C00 55 10\nBC00 00 10"),
            (
                "f16_nextafter",
                "7BFF 7C00 7C00 05\n0001 0000 0000 03\n0000 8000 8000 00\n0001 0001 0001 00",
            ),
        ]:
            with self.subTest(operation):
                self.judge(lines, *options, operation=operation)

    def test_what_it_writes_has_testfloats_layout_and_reads_back(self):
        for operation, layout in [
            ("bf16_mulAdd", (4, 4, 4, 4)),
            ("e4m3_le", (2, 2, 1)),
            ("f64_to_e2m1", (16, 2)),
        ]:
            text = self.run_program("vectors", operation, code=0).stdout
            pattern = " ".join(f"[0-9A-F]{{{n}}}" for n in (*layout, 2))
            self.assertRegex(text, rf"\A({pattern}\n){{1000}}")
            command = [PROGRAM, "check", operation, "--vectors", "-"]
            done = subprocess.run(command, input=text, capture_output=True, text=True)
            self.assertIn(
                f"pass  {operation.replace('mulAdd', 'fma')}  -   {text.count(chr(10)):,} inputs (",
                done.stdout,
            )

    def test_what_is_open_only_for_a_signalling_nan_stays_shut_for_a_quiet_one(self):
        self.judge("3C00 7E00 7E00\n", operation="f16_pow", code=1)
        self.judge("3C00 3C00 01\n", operation="f16_rint", code=1)
        lines = self.run_program("vectors", "e5m2_hypot", code=0).stdout
        self.assertIn("7C 7D 7E 10\n", lines)
        self.assertIn("7C 7E 7C 00\n", lines)

    def test_lone_letters_are_ambiguous_where_they_are_whole_values(self):
        self.assertIn("header", self.judge("a b c\n", operation="e2m1_add", code=2)["reason"])

    def test_the_cause_is_named_for_a_file(self):
        text = self.run_program("vectors", "bf16_div", "--round=up", code=0).stdout
        self.assertEqual(self.cause(self.judge(text, operation="bf16_div", code=1)), "--round up")
        entry = self.judge(text + "3F80 4040 3EAA 01\n", operation="bf16_div", code=1)
        self.assertIsNone(self.cause(entry))


class TestFloat(Plain):
    def test_every_file_passes_flags_and_all(self):
        files = list(Path(os.environ.get("EVERYFLOAT_VECTORS", "none")).glob("*.*.txt"))
        if not files:
            self.skipTest("EVERYFLOAT_VECTORS names no folder of vectors")
        for file in files:
            operation, mode, _ = file.name.split(".")
            entry = self.check(operation, "--vectors", file, "--round", mode, "--nan=quiet", code=0)
            self.assertEqual(entry["inputs"], len(file.read_text().splitlines()))
            self.assertEqual(entry["coverage"], "vectors, with flags")
