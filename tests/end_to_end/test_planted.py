"""Small faults that once read as `ok`. The head of each matrix gives its right answer."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import busy_loops

PLANTED = Path(__file__).parent.with_name("planted")


def report(project, case, *options):
    shutil.copytree(PLANTED / case, project.folder, dirs_exist_ok=True)
    found = project.json("run", *options)
    return found | {"pairs": {row["id"]: row for row in found["pairs"]}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "sound"),
    [
        ("dropout-update", ["k2"]),
        ("attention-mask", ["k2", "k3"]),
        ("embedding-excused", ["k2"]),
        ("module-level-model", ["k2"]),
        ("random-pattern", ["base"]),
    ],
)
def test_every_faulty_pair_diverges(project, case, sound):
    verdicts = {name: row["verdict"] for name, row in report(project, case)["pairs"].items()}
    assert verdicts == {name: "ok" if name in sound else "diverges" for name in verdicts}


@pytest.mark.slow
def test_keras_3s_repeated_rows_are_a_note_and_excuse_nothing_else(project):
    shutil.copy(PLANTED / "embedding-excused/workload.py", project.folder)
    keras_2, keras_3 = (
        {"python": "3.11", "tensorflow": f"tensorflow-cpu=={version}"}
        for version in ("2.15.1", "2.21.0")
    )
    pairs = keras_2, keras_3 | {"id": "k3"}, keras_3 | {"id": "x5", "env": {"FAULT": "x5"}}
    rows = project.matrix(*pairs, workloads=["workload.py"], checks=["numerics"]).rows("run")
    assert (rows["k3"]["verdict"], rows["x5"]["verdict"]) == ("ok", "diverges")
    assert rows["k3"]["cells"][0]["compared_with"] == ["reference", "baseline"]
    assert "squares each use of the row separately" in rows["k3"]["notes"][0]


@pytest.mark.slow
def test_a_baseline_that_leaks_is_judged_against_the_others(project):
    found = report(project, "leak-baseline")
    assert (found["pairs"]["leaky"]["verdict"], found["recommended"]) == ("leaks", "clean")


def test_a_lone_pair_leaks_with_nobody_blamed(project):
    row = report(project, "leak-alone")["pairs"]["k2"]
    assert [(f["kind"], f["blames"]) for f in row["findings"]] == [("leaks", None)]
    assert {c["check"]: c["verdict"] for c in row["cells"]}["speed"] == "measured"


@pytest.mark.slow
def test_stalls_count_as_the_time_that_a_user_waits(project):
    row = report(project, "speed-stalls")["pairs"]["stall"]
    assert row["verdict"] == "regresses"
    assert row["speed"][0]["ratio"] == pytest.approx(2.25, rel=0.15)


@pytest.mark.slow
def test_noise_is_never_ok(project):
    [cell] = report(project, "speed-noisy")["pairs"]["slow"]["cells"]
    assert cell["verdict"] in ("regresses", "measured")


@pytest.mark.slow
def test_waiting_for_a_core_is_no_hang(project):
    shutil.copytree(PLANTED / "starved", project.folder, dirs_exist_ok=True)
    matrix = project.folder / "matrix.toml"
    matrix.write_text(matrix.read_text() + "[limits]\nstall_seconds = 8\n")
    with busy_loops(os.cpu_count()):
        run = subprocess.Popen(project.command("run"), cwd=project.folder)
        with contextlib.suppress(subprocess.TimeoutExpired):
            run.wait(45)
    assert run.wait() == 0
    [row] = project.rows("report").values()
    assert (row["verdict"], "stopped once" in str(row["cells"])) == ("ok", False)
