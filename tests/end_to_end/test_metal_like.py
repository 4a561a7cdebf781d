"""Every check on the plugin that is built like Apple's: a GPU with a stream and its own fusions."""

from pathlib import Path

import pytest

from tests.conftest import DENSE, toy

SEQUENCES = Path(__file__).parent.with_name("plugin") / "long_sequences.py"
FAULTS = [("leak", "memory", "leaks"), ("slow", "speed", "slower-than-cpu")]


@pytest.mark.slow
def test_the_healthy_build_is_ok_on_every_check(project):
    [row] = project.matrix(toy("metal-like"), workloads=[SEQUENCES]).rows("run").values()
    checks = ["links", "numerics", "convergence", "ops", "speed", "memory", "replicas"]
    assert {cell["check"]: cell["verdict"] for cell in row["cells"]} == dict.fromkeys(checks, "ok")
    assert (row["verdict"], row["device"].split()[0]) == ("ok", "GPU")
    assert "_FusedMatMul" in row["plugin_ops"]


def test_the_control_counts_though_the_cpu_has_the_same_fused_op(project):
    project.matrix(toy("metal-like-fusion"), workloads=[DENSE], checks=["numerics"])
    [row] = project.rows("run").values()
    assert [(f["kind"], f["blames"]) for f in row["findings"]] == [("diverges", "plugin")]
    assert "control" in row["cells"][0]["compared_with"]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "doctor"])
@pytest.mark.parametrize(("fault", "check", "kind"), FAULTS)
def test_a_leak_and_a_slow_kernel_are_the_plugins(project, command, fault, check, kind):
    pair = toy(f"metal-like-{fault}")
    project.matrix(pair)
    python = [project.python(pair["id"])] * (command == "doctor")
    [row] = project.rows(command, *python, f"--check={check}", f"--workload={SEQUENCES}").values()
    assert [(f["kind"], f["blames"]) for f in row["findings"]] == [(kind, "plugin")]


@pytest.mark.slow
def test_a_fault_in_the_one_gpus_arithmetic_is_no_mismatch_of_replicas(project):
    project.matrix(toy("metal-like-gradient"), workloads=[DENSE])
    [row] = project.rows("run", "--check=replicas").values()
    [cell] = row["cells"]
    assert (row["findings"], cell["verdict"]) == ([], "ok")
    assert any("Neither uses the GPU" in note for note in cell["notes"])
