"""`diagnose` from end to end, on real TensorFlow and the test plugin."""

import json
import subprocess
from pathlib import Path

import pytest

from pinprobe.environments.variables import worker_variables
from tests.conftest import DENSE, Project, toy

REGRESSIONS = Path(__file__).parents[1] / "regressions"
slow = pytest.mark.slow


def exit_code(script, matrix, pair):
    python = Project(matrix.parent).python(pair)
    variables = worker_variables(python, {}, hide_plugin=False, ours=True, backend="tensorflow")
    return subprocess.run([python, script], env=variables, capture_output=True).returncode


def diagnose(project, fault, *options, check="numerics", **keys):
    project.matrix(toy(fault), toy("healthy"), workloads=[DENSE], checks=[check], **keys)
    return project.json("diagnose", fault, *options)


@pytest.mark.parametrize(
    ("fault", "ops", "direction", "mode"),
    [
        ("wrong-gradient", ["ReluGrad"], "backward", "eager"),
        pytest.param("wrong-forward", ["Relu"], "forward", "eager", marks=slow),
        pytest.param("graph-only", ["Relu", "MatMul"], "forward", "graph", marks=slow),
    ],
)
def test_the_op_is_named_and_reproduced(project, fault, ops, direction, mode):
    found = diagnose(project, fault, "--no-cures")
    assert (found["ops"], found["direction"], found["mode"]) == (ops, direction, mode)
    assert found["layer"] == "dense (Dense)"
    matrix, script = project.folder / "matrix.toml", Path(found["reproducer"])
    assert exit_code(script, matrix, fault) == 1
    assert exit_code(script, matrix, "healthy") == 0
    report = Path(found["bug_report"]).read_text()
    assert script.read_text() in report and "expected: [" in report and "pip install" in report
    assert f"{Path.home()}/" not in report and str(project.folder) not in report
    row = json.loads((project.folder / "reports" / "report.json").read_text())["pairs"][0]
    assert row["diagnosis"]["ops"] == ops


def test_a_pair_for_another_platform_is_said_to_be_so(project):
    project.matrix(
        {"tensorflow": "2.14", "plugin": "1.1.0", "platform": "macos-arm64", "python": "3.11"}
    )
    found = project.json("diagnose", "2.14-1.1.0")
    assert "can't run here" in found["summary"]
    assert (found["ops"], found["cures"], found["reproducer"]) == ([], [], None)


def test_an_unknown_pair_is_bad_input(project):
    project.matrix({"tensorflow": "2.14", "plugin": "1.1.0"})
    assert "unknown pair" in project.pinprobe("diagnose", "2.14", code=2).stderr
    assert not (project.folder / "reports").exists()


@slow
def test_a_healthy_pair_has_nothing_to_diagnose(project):
    project.matrix(toy("healthy"), workloads=[DENSE], checks=["numerics"])
    assert "nothing to diagnose" in project.pinprobe("diagnose", "healthy").stdout


@slow
def test_a_planted_switch_is_found_among_the_others(project):
    switch, on_cpu, removal = diagnose(project, "switch")["cures"]
    assert switch["env"] == {"TOY_DISABLE_FAST_RELU": "1"}
    assert switch["plugin_works"] and switch["cost"] > 0
    assert "Relu" in on_cpu["code"] and on_cpu["plugin_works"]
    assert removal["uninstall"] == "toy-plugin" and not removal["plugin_works"]


@slow
@pytest.mark.parametrize(
    ("fault", "check"),
    [("crash", "numerics"), ("hang", "numerics"), ("leak", "memory"), ("slow", "speed")],
)
def test_other_faults_are_traced_to_their_op(project, fault, check):
    found = diagnose(project, fault, "--no-cures", check=check, limits={"stall_seconds": 10})
    assert found["ops"] == ["Relu"]
    assert exit_code(found["reproducer"], project.folder / "matrix.toml", "healthy") == 0


@slow
@pytest.mark.parametrize(
    ("case", "package"), [("numpy2-import", "numpy"), ("protobuf4-import", "protobuf")]
)
def test_a_missing_cap_is_found(project, case, package):
    matrix = REGRESSIONS / case / "matrix.toml"
    found = project.json("diagnose", "bad", "--matrix", matrix, "--out", "out")
    assert [cure["pin"].partition("<")[0] for cure in found["cures"]] == [package]


@slow
@pytest.mark.parametrize(
    ("case", "layer"),
    [("batchnorm-variance", "BatchNormalization"), ("activity-regularizer", "Dense")],
)
def test_a_fault_of_keras_is_traced_to_its_layer(project, case, layer):
    matrix = REGRESSIONS / case / "matrix.toml"
    found = project.json("diagnose", "bad", "--matrix", matrix, "--out", "out", "--no-cures")
    assert f"({layer})" in found["layer"]
    assert [exit_code(found["reproducer"], matrix, pair) for pair in ("good", "bad")] == [0, 1]
