"""What a default run leaves out, and what brings it back."""

import pytest

from tests.conftest import DENSE, ROUGH_TIMING, STOCK, toy

BREAKS = """
    import os

    def make_step():
        if os.environ["FAULT"] == "crash":
            raise ValueError("no such kernel")
        return lambda: 2.0 if os.environ["FAULT"] == "wrong" else 1.0
"""


def pair(fault, **more):
    return {"id": fault, **STOCK, "env": {"FAULT": fault}, **more}


def verdicts(row):
    return {cell["check"]: cell["verdict"] for cell in row["cells"]}


def test_a_wrong_pair_is_not_soaked_until_that_is_asked_for(project):
    project.write("step.py", BREAKS)
    project.matrix(
        pair("none"), pair("wrong"), workloads=["step.py"], checks=["numerics", "memory"]
    )
    row = project.rows("run", "--pair=wrong")["wrong"]
    assert verdicts(row) == {"numerics": "diverges", "memory": "not-run"}
    assert "already gives wrong results in numerics" in row["cells"][1]["summary"]
    asked = "--check=numerics", "--check=memory", "--resume"
    assert verdicts(project.rows("run", "--pair=wrong", *asked)["wrong"])["memory"] == "ok"
    assert verdicts(project.rows("run", "--pair=wrong")["wrong"])["memory"] == "ok"


@pytest.mark.slow
def test_a_crash_ends_a_workload_but_an_expected_kind_is_still_looked_for(project):
    project.write("step.py", BREAKS)
    pairs = pair("none"), pair("crash"), pair("wrong", expect=["diverges", "leaks"])
    checks = ["numerics", "convergence", "memory", "speed"]
    project.matrix(*pairs, workloads=["step.py"], checks=checks, limits=ROUGH_TIMING)
    done = project.pinprobe("run")
    assert "none: done: ok" in done.stderr or "crash: done: crashes" in done.stderr
    rows = project.rows("report")
    assert verdicts(rows["crash"]) == dict.fromkeys(checks, "not-run") | {"numerics": "crashes"}
    assert (verdicts(rows["wrong"])["memory"], verdicts(rows["wrong"])["speed"]) == (
        "ok",
        "not-run",
    )


@pytest.mark.slow
def test_the_control_runs_only_to_blame_and_nothing_is_timed_without_speed(project):
    pairs = (toy(fault, baseline="stock") for fault in ("healthy", "wrong-forward"))
    project.matrix({"id": "stock", **STOCK}, *pairs, workloads=[DENSE], checks=["numerics"])
    assert "timing" not in project.pinprobe("run").stderr
    report = project.json("report")
    _, healthy, wrong = report["pairs"]
    assert healthy["cells"][0]["compared_with"] == ["reference", "baseline"]
    assert [(f["kind"], f["blames"]) for f in wrong["findings"]] == [("diverges", "plugin")]
    assert (report["recommended"], report["speed_tables"]) == ("healthy", [])


@pytest.mark.slow
def test_logical_cpus_replicate_one_built_in_workload(project):
    [row] = project.matrix(STOCK, checks=["replicas"]).rows("run").values()
    assert [cell["verdict"] for cell in row["cells"]] == ["ok", "not-run", "not-run"]
    assert "It was run on cnn" in row["cells"][1]["summary"]
