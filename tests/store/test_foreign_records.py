"""Another machine's output folder is data, whatever it holds."""

import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).parent.with_name("stored") / "format-1"
MARKS = "open(__file__ + '.ran', 'w')"


class Trap:
    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return os.mkdir, (str(self.mark),)


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if not path.is_dir()}


def tampered(record, theirs):
    """Every field that holds a name or a path now points out of its folder."""
    record["run"] = "../../../escaped"
    record["machine"] |= {"id": "../../machine", "processor": "{{ 7 * 7 }}"}
    record["lock"]["requirements"] = [str(theirs / "setup.py")]
    sources = [theirs / "setup.py", theirs / "pipe.py", "/dev/zero", "\0"]
    for result, source in zip(record["results"][-4:], sources, strict=True):
        result |= {"source": str(source), "workload": "../../workload"}
    for result in record["results"]:
        for event in (event for event in result["subject"]["events"] if "file" in event):
            event["file"] = str(theirs / "array.npy")
    return record


@pytest.mark.timeout(120)
def test_reading_runs_no_code_and_writes_only_in_out(project, tmp_path):
    theirs, out = tmp_path / "theirs", project.folder / "out"
    shutil.copytree(STORED, theirs)
    shutil.copy(STORED / "matrix.toml", project.folder)
    [path] = theirs.glob("runs/*/*/record.json")
    record = tampered(json.loads(path.read_text()), theirs)
    path.write_text(json.dumps(record))
    for name in ("setup.py", "noxfile.py", "sitecustomize.py"):
        (theirs / name).write_text(MARKS)
    (theirs / "array.npy").write_bytes(trap := pickle.dumps(Trap(tmp_path / "unpickled")))
    os.mkfifo(theirs / "pipe.py")
    others = {
        "1-pickle": lambda file: file.write_bytes(trap),
        "2-pipe": os.mkfifo,
        "3-endless": lambda file: file.symlink_to("/dev/zero"),
        "4-nested": lambda file: file.write_text("[" * 100_000),
        "5-elsewhere": lambda file: file.write_text(json.dumps(record | {"pair": "../../pair"})),
    }
    for run, write in others.items():
        (theirs / "runs" / run / path.parent.name).mkdir(parents=True)
        write(theirs / "runs" / run / path.parent.name / path.name)

    before = files(tmp_path)
    report = project.json("report", theirs, f"--out={out}")
    project.pinprobe("diff", path.parent.parent, out)

    assert {file: at for file, at in files(tmp_path).items() if out not in file.parents} == before
    assert not (tmp_path / "unpickled").exists()
    assert len(report["problems"]) == 4
    [row] = (row for row in report["pairs"] if row["id"] == record["pair"])
    assert row["cells"]
    assert "{{ 7 * 7 }}" in (out / "report.html").read_text()
