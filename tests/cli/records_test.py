"""Commands that read records go by the typed keys, and derive them for the first release's."""

import json
from pathlib import Path

from support import VALUES, Case

SAMPLE = Path("tests/records/version-1.json")
WORDS = ("coverage", "observation", "reason")


class TypedKeys(Case):
    def saved(self, *arguments, code):
        path = self.folder / f"{len(list(self.folder.iterdir()))}.json"
        self.run_program("check", *arguments, "--json", path, code=code)
        return path

    def reworded(self, path):
        record = json.loads(path.read_text())
        for entry in record["checks"]:
            entry.update({key: "other words" for key in WORDS if key in entry}, notes=[])
            entry.get("part", {})["coverage"] = "other words"
        return self.write(f"reworded-{path.name}", json.dumps(record))

    def test_an_entry_has_its_coverage_bound_and_ending_as_data(self):
        entry = self.check("f32_exp", "--expr=expf(x)", "--range=1:1.001", "--max-ulp=1.5", code=0)
        ranges = [{"from": "0x3F800000", "to": "0x3F8020C5"}]
        self.assertEqual(
            entry["scope"], {"inputs": "all", "x": ranges, "extras": [], "reach": "all"}
        )
        self.assertEqual(entry["bounds"], {"max_ulp": 1.5})
        self.assertNotIn("ending", entry)
        entry = self.check("f16_neg", "--expr=x == 9 ? (__builtin_trap(), 0) : x ^ 0x8000", code=1)
        self.assertEqual((entry["ending"], entry["scope"]["reach"]), ("crash", "some"))

    def test_diff_does_not_read_the_words(self):
        narrow, wide, elsewhere = (
            self.reworded(self.saved("f16_neg", "--expr=x ^ 0x8000", f"--range={x}", code=0))
            for x in ("1:2", "1:4", "8:64")
        )
        self.run_program("diff", narrow, wide, code=0)
        self.run_program("diff", narrow, elsewhere, code=1)
        steady, depends = (
            self.reworded(self.saved("f16_to_f32", *VALUES, "--expr", expression, code=0))
            for expression in ("ef_f16_to_f32((ef_f16){x})", "widen_by_multiply(x)")
        )
        self.run_program("diff", steady, depends, code=1)

    def test_merge_does_not_read_the_words(self):
        shards = [
            self.reworded(self.saved("f16_neg", "--expr=x ^ 0x8000", f"--shard={i}/2", code=0))
            for i in (1, 2)
        ]
        (entry,) = self.record("merge", *shards, code=0)["checks"]
        self.assertEqual((entry["exhaustive"], entry["coverage"]), (True, "exhaustive"))

    def test_a_file_that_loses_its_flags_covers_less(self):
        flagged, plain = (
            self.saved("f16_neg", "--vectors", self.write("v", line), code=0)
            for line in ("1 8001 00\n", "1 8001\n")
        )
        self.assertIn(
            "no longer has flags", self.run_program("diff", flagged, plain, code=1).stdout
        )
        self.run_program("diff", plain, flagged, code=0)

    def test_the_first_releases_record_keeps_every_key_and_gains_the_typed_ones(self):
        merged = {entry["id"]: entry for entry in self.record("merge", SAMPLE, code=1)["checks"]}
        for entry in json.loads(SAMPLE.read_text())["checks"]:
            now = merged[entry["id"]]
            self.assertEqual({key: now[key] for key in entry}, entry)
            self.assertEqual(now["scope"]["inputs"] == "drawn", "contention" in entry)
            if entry["exhaustive"]:
                self.assertEqual((now["scope"]["inputs"], now["scope"]["reach"]), ("all", "all"))

    def test_a_scope_at_odds_with_its_entry_is_refused(self):
        whole = [{"from": "0x0000", "to": "0xFFFF"}]
        for change in ({"inputs": "drawn"}, {"x": whole}):
            shards = []
            for i in (1, 2):
                subject = ["f16_neg", "--expr=x ^ 0x8000", "--range=0:0xFF", f"--shard={i}/2"]
                record = self.record("check", *subject, code=0)
                record["checks"][0]["scope"].update(change)
                shards.append(self.write(f"edited-{i}", json.dumps(record)))
            self.refused("merge", *shards, saying="damaged")
