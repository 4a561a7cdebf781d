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
    checks = ["numerics", "convergence", "memory"]
    project.matrix(pair("none"), pair("wrong"), workloads=["step.py"], checks=checks)
    row = project.rows("run", "--pair=wrong")["wrong"]
    assert verdicts(row) == dict.fromkeys(checks, "not-run") | {"numerics": "diverges"}
    for cell in row["cells"][1:]:
        assert "already gives wrong results in numerics" in cell["summary"]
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
    checks = ["numerics", "convergence"]
    project.matrix({"id": "stock", **STOCK}, *pairs, workloads=[DENSE], checks=checks)
    assert "timing" not in project.pinprobe("run").stderr
    report = project.json("report")
    _, healthy, wrong = report["pairs"]
    witnesses = [cell["compared_with"] for cell in healthy["cells"]]
    assert witnesses == [["reference", "baseline"], ["baseline"]]
    assert [(f["kind"], f["blames"]) for f in wrong["findings"]] == [("diverges", "plugin")]
    assert (report["recommended"], report["speed_tables"]) == ("healthy", [])


@pytest.mark.slow
def test_logical_cpus_replicate_one_built_in_workload(project):
    [row] = project.matrix(STOCK, checks=["replicas"]).rows("run").values()
    assert [cell["verdict"] for cell in row["cells"]] == ["ok", "not-run", "not-run"]
    assert "It was run on cnn" in row["cells"][1]["summary"]


@pytest.mark.slow
def test_two_logical_cpus_show_a_release_whose_replicas_train_wrongly(project):
    pins = {"tensorflow": "tensorflow-cpu==2.16.2", "extra": ["keras==3.3.3", "numpy==1.26.4"]}
    project.matrix({"id": "bad", "python": "3.11", **pins}, workloads=["cnn"], checks=["replicas"])
    [finding] = project.rows("run")["bad"]["findings"]
    assert (finding["kind"], finding["summary"][:8]) == ("replica-mismatch", "On 2 CPU")


@pytest.mark.slow
def test_a_pair_that_is_wrong_on_one_built_in_is_still_watched_for_leaks_on_another(project):
    checks = ["numerics", "convergence", "memory"]
    project.matrix(toy("wrong-forward"), workloads=["cnn", "resnet"], checks=checks)
    [row] = project.rows("run").values()
    cells = {cell["check"]: cell for cell in row["cells"] if cell["workload"] == "resnet"}
    assert [cells[check]["verdict"] for check in checks] == ["ok", "not-run", "ok"]
    assert "another built-in workload already gives wrong" in cells["convergence"]["summary"]


@pytest.mark.slow
def test_a_slowdown_is_found_on_each_built_in_that_has_it(project):
    project.matrix(toy("slow"), workloads=["cnn", "bilstm"], checks=["speed"])
    [row] = project.rows("run").values()
    found = [(finding["kind"], finding["workload"]) for finding in row["findings"]]
    assert sorted(found) == [("slower-than-cpu", "bilstm"), ("slower-than-cpu", "cnn")]


SLOW_TO_PREDICT = """
    import os, time
    import numpy as np
    from tensorflow import keras

    class Model(keras.Sequential):
        def make_predict_function(self, **options):
            time.sleep(float(os.environ["FAULT"]))
            return super().make_predict_function(**options)

    x = np.ones((64, 4), "float32")
    model = Model([keras.Input((4,)), keras.layers.Dense(4)])
    model.compile("sgd", "mse")
    model.fit(x, x, verbose=0)
    model.predict(x, verbose=0)
"""


@pytest.mark.slow
def test_a_whole_script_is_timed_on_the_entry_points_that_it_has(project):
    project.write("train.py", SLOW_TO_PREDICT)
    keys = {"checks": ["speed"], "limits": ROUGH_TIMING}
    project.matrix(pair("0"), pair("1"), workloads=[{"path": "train.py", "whole": True}], **keys)
    row = project.rows("run", "--pair=1")["1"]
    assert [speed["entry"] for speed in row["speed"]] == ["fit", "predict"]
    assert [(f["kind"], f["phase"]) for f in row["findings"]] == [("regresses", "predict")]


@pytest.mark.slow
def test_sparse_gradients_are_made_dense_in_a_worker_that_has_traced_them_sparse(project):
    new = {"id": "new", "python": "3.11", "tensorflow": "tensorflow-cpu==2.21.0"}
    project.matrix(STOCK, new, workloads=["bilstm"], checks=["numerics", "convergence"])
    row = project.rows("run", "--pair=new")["new"]
    assert [(c["verdict"], "baseline" in c["compared_with"]) for c in row["cells"]] == [
        ("ok", True)
    ] * 2
    assert [known["code"] for known in row["cells"][0]["known_differences"]] == ["repeated-rows"]
    assert [training["batch_size"] for training in row["cells"][1]["trainings"]] == [64]
