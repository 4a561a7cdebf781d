"""What a script leaves, through real environments and the scratch view."""

import json
import shutil
from pathlib import Path

import pytest

from tests.conftest import STOCK

TESTS = Path(__file__).parents[2]


def test_files_in_new_folders_and_those_of_a_subprocess_are_compared(project):
    project.write("old.txt", "precious")
    project.write(
        "tool.py",
        """
        import os, pathlib, subprocess, h5py
        bad = "BAD" in os.environ
        pathlib.Path("out/deep").mkdir(parents=True)
        with h5py.File("out/deep/table.h5", "w") as file:
            file["scores"] = [0.5, 0.25 + bad]
        subprocess.run("echo count $BAD > out/shell.txt", shell=True, check=True)
        bad and os.remove("old.txt")
        """,
    )
    pairs = STOCK, STOCK | {"id": "same"}, STOCK | {"id": "bad", "env": {"BAD": "1"}}
    rows = project.matrix(*pairs, workloads=["tool.py"]).rows("run", "--whole", "--check=script")
    assert [cell["verdict"] for cell in rows["same"]["cells"]] == ["ok"]
    assert [(f["code"], f["fields"]["name"], f["line"]) for f in rows["bad"]["findings"]] == [
        ("array-differs", "out/deep/table.h5", 5),
        ("file-differs", "out/shell.txt", 7),
        ("file-added", "old.txt", 8),
    ]


@pytest.mark.slow
def test_each_planted_fault_is_found(project):
    shutil.copytree(TESTS / "planted/what-it-leaves", project.folder, dirs_exist_ok=True)
    rows = project.rows("run")
    assert rows.pop("base")["verdict"] == "ok"
    assert {name: row["findings"][0]["code"] for name, row in rows.items()} == {
        "column": "value-differs",
        "labels": "text-differs",
        "files": "array-differs",
        "swallow": "exception-caught",
        "exit0": "exits-early",
        "exit1": "script-dies",
        "branch": "other-lines-run",
        "callback": "value-differs",
        "setweights": "other-lines-run",
        "lastweights": "other-lines-run",
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "pins", "words"),
    [
        ("metrics-file", "tensorflow-cpu==2.21.0 numpy>=2", "It lacks accuracy, auc."),
        ("many-prints", "numpy==1.26.3", 'line 201 of its output is "row 200 nan"'),
        ("subprocess", "numpy==1.26.3", 'its output is "loss nan"'),
    ],
)
def test_the_upgrade_is_unsafe(project, case, pins, words):
    shutil.copytree(TESTS / "upgrades" / case, project.folder, dirs_exist_ok=True)
    report = project.pinprobe(
        "compare", "--json", "--no-cures", "--check=script", f"--to={pins}", "train.py"
    )
    upgrade = json.loads(report.stdout)["pairs"][1]["upgrade"]
    assert (upgrade["answer"], words in upgrade["finding"]["summary"]) == ("unsafe", True)


@pytest.mark.slow
def test_the_usual_formats_agree_across_releases_and_show_a_fault(project):
    shutil.copy(TESTS / "scripts/formats.py", project.folder)
    old = ["pandas==2.1.4", "pyarrow==17.0.0", "matplotlib==3.8.4", "scikit-learn==1.4.2"]
    new = {"python": "3.11", "tensorflow": "tensorflow-cpu==2.21.0"}
    new |= {"id": "new", "extra": [pin.partition("=")[0] for pin in old]}
    pairs = STOCK | {"extra": old}, new, new | {"id": "bad", "env": {"FAULT": "1"}}
    rows = project.matrix(*pairs, workloads=["formats.py"]).rows("run", "--whole", "--check=script")
    [sound], [bad] = rows["new"]["cells"], rows["bad"]["cells"]
    assert (sound["verdict"], sound["gaps"]) == ("ok", [])
    marks = bad["listings"][0]["marks"]
    assert [int(line) for line in marks if marks[line] == "differs"] == [*range(19, 26), 27]
