"""Slowness, suspension and signals are no fault of the code, and no accident loses a file."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import PROGRAM, Case, Plain

SAMPLE = "tests/records/version-1.json"
NEG = ["check", "f16_neg", "--expr=x ^ 0x8000"]
# A right f16_neg that says it has started, and waits while a file is there.
GATED = """
#include <stdio.h>
#include <unistd.h>
static int gated(int x) {
    if (x == 0xC000 && !access("gate", F_OK)) {
        fclose(fopen("waiting", "w"));
        while (!access("gate", F_OK)) usleep(1000);
    }
    return x ^ 0x8000;
}
"""
TRICKLE = """
import struct, sys, time
while head := sys.stdin.buffer.read(8):
    x = sys.stdin.buffer.read(struct.unpack("<I", head[4:])[0])
    reply = head + bytes(b ^ 0x80 for b in x)
    for at in range(0, len(reply), 128 if len(x) == 256 and x[:3] == bytes([0, 1, 2]) else 1 << 30):
        whole = len(x) != 256 or x[:3] != bytes([0, 1, 2])
        sys.stdout.buffer.write(reply if whole else reply[at : at + 128])
        sys.stdout.buffer.flush()
        time.sleep(0 if whole else 0.3)
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def children(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for task in tasks for child in task.read_text().split()]


def is_alive(pid):
    try:
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def start(case, *arguments):
    command = [PROGRAM, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=case.folder, **quiet)
    case.addCleanup(process.kill)
    return process


def first_entry(path):
    return json.loads(path.read_text())["checks"][0]


@pytest.mark.alone
@pytest.mark.medium
class Slowness(Plain):
    def test_a_subject_too_slow_for_a_batch_gets_shorter_calls(self):
        slow = "({ static int calls; ++calls < 4000 ? usleep(200) : 0; x ^ %d; })"
        subject = ["f16_neg", "--include=unistd.h", "--timeout=0.4", "--threads=1", "--expr"]
        self.check(*subject, slow % 0x8000, code=0)
        self.assertEqual(self.check(*subject, slow % 0x8001, code=1)["findings"], [])

    def test_the_shape_pass_stops_short_of_the_timeout_and_says_so(self):
        slow = "if (n > 5000) usleep(n * 10); for (size_t i = 0; i < n; i++) out[i] = x[i] ^ 0x80"
        subject = ["e5m2_neg", "--array", "--include=unistd.h", "--timeout=0.5", "--expr", slow]
        entry = self.check(*subject, code=0)
        self.assertLess(entry["longest_call"], 1 << 16)
        self.assertIn("--timeout", entry["notes"][0])

    def test_a_reply_that_keeps_coming_is_progress(self):
        script = self.write("trickle.py", TRICKLE)
        self.check("e5m2_neg", f"--exec=python3 {script}", "--timeout=0.6", "--quick", code=0)

    def test_a_stall_that_does_not_come_again_is_no_answer(self):
        once = '({ if (x == 9 && !mkdir("stalled", 0700)) pause(); x ^ 0x8000; })'
        subject = ["f16_neg", "--include=unistd.h", "--include=sys/stat.h", "--expr", once]
        entry = self.check(*subject, "--timeout=0.5", cwd=self.folder, code=2)
        self.assertIn("--timeout", entry["reason"])

    def test_a_slow_first_call_is_no_answer_but_a_hang_on_the_first_input_fails(self):
        subject = ["f16_neg", "--include=unistd.h", "--threads=1", "--expr"]
        warms_up = "({ static int warm; if (!warm) usleep(600000); warm = 1; x ^ 0x8000; })"
        entry = self.check(*subject, warms_up, "--timeout=0.2", code=2)
        self.assertIn("first call", entry["reason"])
        self.check(*subject, warms_up, code=0)
        self.check(*subject, "({ if (!x) pause(); x ^ 0x8000; })", "--timeout=0.2", code=1)

    def test_a_stall_in_one_shape_that_does_not_come_again_is_no_answer(self):
        once = """({ if (n == 100 && !mkdir("stalled", 0700)) pause();
                     for (size_t i = 0; i < n; i++) out[i] = x[i] ^ 0x8000; })"""
        subject = ["f16_neg", "--array", "--include=unistd.h", "--include=sys/stat.h"]
        entry = self.check(*subject, "--expr", once, "--timeout=0.5", cwd=self.folder, code=2)
        self.assertIn("but not again", entry["reason"])


@pytest.mark.alone
@pytest.mark.medium
class Signals(Plain):
    def at_the_gate(self, *options):
        self.write("gate", "")
        (self.folder / "waiting").unlink(missing_ok=True)
        subject = ["f16_neg", "--include", self.write("gated.h", GATED), "--expr=gated(x)"]
        process = start(self, "check", *subject, "--json=out.json", "--threads=1", *options)
        wait_for((self.folder / "waiting").exists)
        return process, children(process.pid)[0]

    def test_time_spent_suspended_does_not_count(self):
        for stops_both in (False, True):
            process, worker = self.at_the_gate("--timeout=0.7")
            stopped = [worker, process.pid] if stops_both else [worker]
            for pid in stopped:
                os.kill(pid, signal.SIGSTOP)
            time.sleep(1.2)
            (self.folder / "gate").unlink()
            for pid in stopped[::-1]:
                os.kill(pid, signal.SIGCONT)
            self.assertEqual(process.wait(), 0)

    def test_a_kill_from_outside_is_no_answer_and_resume_goes_on(self):
        for how in (signal.SIGKILL, signal.SIGTERM):
            state = self.folder / f"state{how}.json"
            process, worker = self.at_the_gate("--resume", state)
            wait_for(lambda state=state: first_entry(state)["inputs"])
            os.kill(worker, how)
            self.assertEqual(process.wait(), 2)
            self.assertEqual(first_entry(self.folder / "out.json")["findings"], [])
            self.assertTrue(first_entry(state)["part"]["saved"])
            (self.folder / "gate").unlink()
            self.assertEqual(subprocess.run(process.args, cwd=self.folder).returncode, 0)

    def test_a_run_that_is_killed_leaves_no_older_record_in_place(self):
        self.run_program(*NEG, "--json", self.folder / "out.json", code=0)
        process, worker = self.at_the_gate()
        process.kill()
        self.assertEqual(first_entry(self.folder / "out.json")["status"], "incomplete")
        wait_for(lambda: not is_alive(worker))

    def test_an_import_that_stalls_stops_cleanly(self):
        self.need_module("numpy")
        stalls = "import os, time\nopen('p', 'w').write(str(os.getpid()))\nos.rename('p', 'pid')\n"
        self.write("stalls.py", stalls + "while os.path.exists('gate'): time.sleep(0.01)\n")
        subject = ["check", "e5m2_neg", "--import=stalls", "--python=x ^ 0x80", "--quick"]
        subject += ["--resume=state.json", "--threads=1"]
        self.write("gate", "")
        for how in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            process = start(self, *subject)
            wait_for((self.folder / "pid").exists)
            python = int((self.folder / "pid").read_text())
            (self.folder / "pid").unlink()
            process.send_signal(how)
            self.assertIn(process.wait(10), (130, -signal.SIGKILL))
            wait_for(lambda python=python: not is_alive(python))
        (self.folder / "gate").unlink()
        self.run_program(*subject, cwd=self.folder, code=0)


@pytest.mark.alone
class Launchers(Case):
    def test_openmps_binding_leaves_every_core(self):
        def threads(**env):
            return self.record(*NEG, env=env, code=0)["environment"]["threads"]

        self.assertEqual(threads(OMP_PROC_BIND="true"), threads())
        self.assertEqual(threads(OMP_PLACES="cores"), threads())

    def test_slurm_tasks_that_cannot_share_the_work_are_refused(self):
        task = {"SLURM_PROCID": "0", "SLURM_NTASKS": "2", "SLURM_STEP_NUM_TASKS": "2"}
        self.refused(*NEG, env=task, saying="--shard")
        self.run_program(*NEG, "--shard=1/2", env=task, code=0)
        self.run_program(*NEG, env={"SLURM_PROCID": "0", "SLURM_NTASKS": "2"}, code=0)


@pytest.mark.smoke
class Files(Case):
    def test_a_check_that_does_not_compile_or_loses_its_reader_writes_its_record(self):
        record = self.folder / "r.json"
        for options in (["--expr=x +"], ["--expr=x", "--link=absent.c"]):
            self.run_program(*NEG, "--json", record, code=0)
            self.run_program("check", "f16_neg", *options, "--json", record, code=2)
            self.assertEqual(first_entry(record)["status"], "error")
        closed, pipe = os.pipe()
        os.close(closed)
        subprocess.run([PROGRAM, "check", "f16_neg", "--expr=x", "--json", record], stdout=pipe)
        os.close(pipe)
        self.assertEqual(first_entry(record)["status"], "fail")
        self.refused(*NEG, "--rounnd=up", "--json", record, saying="--round")
        self.assertEqual(first_entry(record)["status"], "fail")

    def test_standard_output_by_another_name_is_still_a_stream(self):
        log = self.write("log", "yesterday\n")
        for name in ("/dev/stdout", "/dev/fd/1", log):
            with log.open("a") as appended:
                subprocess.run([PROGRAM, *NEG, "--markdown", name], stdout=appended, check=True)
        self.assertRegex(log.read_text(), r"(?s)\Ayesterday\n(## everyfloat.*){3}")
        json.loads(self.run_program(*NEG, "--json=/dev/stdout", code=0).stdout)

    def test_no_output_takes_the_place_of_code_or_of_another_output(self):
        for name, subject in [
            ("serve", ["--exec=sh serve"]),
            ("table", ["--exec=sh serve --table=table"]),
            ("module.py", ["--import=module", "--python=x"]),
            ("nested.h", ["--expr=x"]),
        ]:
            self.write(name, "mine")
            self.refused(
                "check", "f16_neg", *subject, "--json", name, cwd=self.folder, saying="overwrite"
            )
            self.assertEqual((self.folder / name).read_text(), "mine")
        (self.folder / "link").symlink_to("new")
        for other in ("./new", "link"):
            self.refused(*NEG, "--json=new", "--html", other, cwd=self.folder, saying="overwrite")

    def test_a_file_keeps_its_mode(self):
        record = self.write("r.json", "")
        record.chmod(0o600)
        self.run_program(*NEG, "--json", record, code=0)
        self.assertEqual(record.stat().st_mode & 0o777, 0o600)

    def test_a_name_is_kept_whole_and_reaches_the_terminal_as_text(self):
        name = "n" * 300 + "\033[2J\npass"
        record = self.folder / "r.json"
        shown = self.run_program(*NEG, "--name", name, "--json", record, code=0).stdout
        self.assertEqual(first_entry(record)["id"], f"f16_neg/{name}")
        shown += self.run_program("report", record, code=0).stdout
        shown += self.run_program("diff", record, SAMPLE, code=1).stdout
        self.assertEqual(shown.count("n\\x1B[2J pass"), 3)
        self.assertNotIn("\033", shown)


@pytest.mark.medium
class Memory(Plain):
    def test_a_report_is_whole_or_an_error_under_any_limit(self):
        record = json.loads(Path(SAMPLE).read_text())
        record["checks"] = [{**record["checks"][3], "id": str(i)} for i in range(400)]
        many, page = self.write("many.json", json.dumps(record)), self.folder / "page.html"
        self.run_program("report", many, "--html", page, code=1)
        whole, codes = page.read_text(), set()
        for mebibytes in range(20, 120, 6):
            page.write_text("old")
            limit = ["prlimit", f"--as={mebibytes << 20}"]
            done = subprocess.run(
                [*limit, PROGRAM, "report", many, "--html", page], capture_output=True
            )
            self.assertEqual(page.read_text(), whole if done.returncode == 1 else "old")
            codes.add(done.returncode)
        self.assertLessEqual({1, 2}, codes)
        self.assertEqual(sorted(self.folder.iterdir()), [many, page])
