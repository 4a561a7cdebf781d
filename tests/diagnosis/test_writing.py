"""What a reproducer and a bug report may hold."""

import platform
from pathlib import Path

import pytest

from pinprobe.diagnosis.bug_report import anonymous
from pinprobe.diagnosis.cures.change import CureChange
from pinprobe.diagnosis.localise import frame
from pinprobe.diagnosis.reduce import whole
from pinprobe.model.diagnosis import Cure
from pinprobe.model.job import Workload

STEP = """\
import numpy as np
{line}

def make_step():
    "Private remarks."
    return lambda: np.ones(3)  # More of them.

if __name__ == "__main__":
    make_step()()
"""


def case_of(tmp_path, line, with_data=False):
    path = tmp_path / "mine.py"
    path.write_text(STEP.format(line=line))
    workload = Workload(name="mine.py", path=str(path), form="step")
    return next(whole.cases(workload, "step", "seconds", with_data))


def test_plain_code_is_copied_without_its_remarks(tmp_path):
    case = case_of(tmp_path, "SIZES = (32, 64)")
    assert "SIZES = (32, 64)" in case.body and case.folder is None
    assert not any(text in case.body for text in ("remarks", "More of", "__main__"))


@pytest.mark.parametrize(
    "line",
    [
        f"ROWS = {list(range(7001, 7040))}",
        "ROWS = np.load('patients-7001.npy')",
        "WHERE = '/data/patients-7001'",
        "API_KEY = 'abc7001'",
        "import pandas as pd7001",
    ],
)
def test_code_that_may_hold_or_read_data_is_copied_only_on_request(tmp_path, line):
    assert "7001" not in case_of(tmp_path, line).body
    assert "7001" in case_of(tmp_path, line, with_data=True).body


def test_home_host_and_credentials_are_left_out(monkeypatch):
    monkeypatch.setattr(platform, "node", lambda: "evaluator-mac-17.example")
    monkeypatch.setenv("INDEX_TOKEN", "s3cr3t-value")
    text = anonymous(f"{Path.home()}/a.py, in {Path.home()} on evaluator-mac-17 with s3cr3t-value")
    assert text == "~/a.py, in ~ on <host> with [hidden]"


def test_the_frame_of_a_hang_is_the_main_threads():
    dump = """\
Thread 0x00007f01 (most recent call first):
  File "/env/lib/python3.11/site-packages/keras/pool.py", line 5 in work

Current thread 0x00007f02 (most recent call first):
  File "/usr/lib/python3.11/threading.py", line 320 in wait
  File "/usr/lib/python3.11/queue.py", line 171 in get
  File "/env/lib/python3.11/site-packages/keras/adapter.py", line 61 in get
  File "/home/someone/train.py", line 9 in <module>
"""
    assert frame(dump) == "get (keras/adapter.py, line 61)"


def test_the_frame_of_an_exception_is_its_innermost():
    stack = '  File "/a/train.py", line 9, in <module>\n  File "/a/model.py", line 2, in call\n'
    assert frame(stack) == "call (model.py, line 2)"


def test_a_cure_has_no_nulls():
    cure = Cure(summary="Install numpy<2.", lines=[], pin="numpy<2")
    assert set(cure.model_dump()) == {"summary", "lines", "pin"}


def test_a_cure_says_where_its_shell_lines_end_and_its_python_begins():
    lines = CureChange("Both.", env={"A": "1"}, code="tf.b()").lines()
    assert [line.split()[0] for line in lines] == ["export", "#", "import", "tf.b()"]
    assert CureChange("Only code.", code="tf.b()").lines() == ["import tensorflow as tf", "tf.b()"]
