"""One wrong result in a long sweep, which the screens take most of."""

import pytest
from support import LIBRARY, Plain

SUBJECT = [*LIBRARY, "--include", "everyfloat/everyfloat.h", "--include", "math.h"]
HALVES = "ef_f16_add((ef_f16){x[i]}, (ef_f16){y[i]}).bits"

# operation, the range, the right result, the place of the fault, more options
ROWS = [
    ("f32_exp", "1:1.2", "exp(x[i])", "x[i] == 1.19f", ["--max-ulp=0.6"]),
    ("f32_sin", "1e20:1.2e20", "sin(x[i])", "x[i] == 1.19e20f", ["--max-ulp=0.6"]),
    ("f32_log", "-1.2:-1", "NAN", "x[i] == -1.19f", []),
    ("f32_floor", "1000:1200", "floorf(x[i])", "x[i] == 1190.1f", []),
    ("i32_to_f32", "0x40000000:0x401FFFFF", "x[i]", "x[i] == 0x401F1234", []),
    ("f16_add", "0x3C00:0x3C1F", HALVES, "x[i] == 0x3C1E && y[i] == 0x1234", []),
]


@pytest.mark.medium
class Screens(Plain):
    def mismatches(self, row, fault, code):
        operation, interval, right, place, options = row
        loop = f"for (size_t i = 0; i < n; i++) if ({place}) {{ {fault}; }} else out[i] = {right}"
        subject = [*SUBJECT, "--array", "--shapes=none", "--expr", loop.replace("RIGHT", right)]
        return self.check(operation, *subject, "--range", interval, *options, code=code)[
            "mismatches"
        ]

    def test_a_sifted_failure_is_told_as_the_direct_oracle_tells_it(self):
        for operation, interval in (("sin", "1e20:1.02e20"), ("log", "1.01:1.04")):
            loop = f"for (size_t i = 0; i < n; i++) {{ out[i] = {operation}(x[i]); "
            loop += "*(char *)&out[i] ^= ef_f32_bits_(x[i]) % 97 == 0; }"
            check = [f"f32_{operation}", *SUBJECT, "--array", "--shapes=none", "--expr", loop]
            check += ["--range", interval]
            sifted = self.check(*check, code=1)
            direct = self.check(*check, "--oracle=direct", code=1)
            for key in ("mismatches", "digest", "ranges", "max_ulp"):
                self.assertEqual(sifted[key], direct[key])
            self.assertEqual(*([p["text"] for p in e["patterns"]] for e in (sifted, direct)))

    def test_a_wrong_result_and_a_missing_store_are_each_found_and_their_twin_passes(self):
        for row in ROWS:
            with self.subTest(row[0]):
                slip = "out[i] = 0" if row[2] == "NAN" else "out[i] = RIGHT; *(char *)&out[i] ^= 2"
                self.assertEqual(self.mismatches(row, "out[i] = RIGHT", code=0), 0)
                self.assertEqual(self.mismatches(row, slip, code=1), 1)
                self.assertEqual(self.mismatches(row, "", code=1), 1)
