"""The whole path, from a matrix to a verdict, on real TensorFlow and the test plugin."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from pinprobe.support.system import this_machine
from tests.conftest import DENSE, INTEL, ROUGH_TIMING, STOCK, Project, toy

FAULTS = {
    "healthy": "ok",
    "wrong-forward": "diverges",
    "wrong-gradient": "diverges",
    "graph-only": "diverges",
    "hang": "hangs",
    "crash": "crashes",
    "idle": "plugin-idle",
    "wont-load": "wont-load",
}


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("faults"))
    pairs = [toy(name, expect=[kind] * (kind != "ok")) for name, kind in FAULTS.items()]
    project.matrix(
        *pairs,
        workloads=[DENSE],
        checks=["numerics", "links"],
        limits={"stall_seconds": 8, **ROUGH_TIMING},
    )
    return project, project.rows("run", "--strict")


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_gets_its_verdict_and_the_plugin_the_blame(faults, fault):
    row = faults[1][fault]
    assert row["verdict"] == FAULTS[fault]
    assert [finding["blames"] for finding in row["findings"]] == ["plugin"] * (fault != "healthy")
    assert row["packages"]["toy-plugin"] == "1.0"


def test_a_row_proves_what_ran(faults):
    row = faults[1]["healthy"]
    assert (row["device"], row["plugin_ops"]) == ("TOY", ["MatMul", "Relu", "ReluGrad"])
    assert row["optimizers"]["dense.py"].endswith(".SGD")
    assert "batch sizes 1, 3, 5, 7, 32, 128" in row["cells"][1]["summary"]


def test_a_finding_says_where(faults):
    first = {name: row["findings"][0] for name, row in faults[1].items() if row["findings"]}
    assert (first["wrong-forward"]["step"], first["wrong-forward"]["tensor"]) == (1, "the output")
    assert "gradient of dense/" in first["wrong-gradient"]["tensor"]
    assert "SIGSEGV" in first["crash"]["summary"]
    for name in ("hang", "crash"):
        assert (first[name]["phase"], first[name]["step"]) == ("fit", 6)
        assert "most recent call first" in first[name]["detail"]


def test_the_sound_pair_is_recommended_and_strict_notices_a_surprise(faults):
    project = faults[0]
    report = json.loads((project.folder / "reports/report.json").read_text())
    ranked = {standing["id"] for standing in report["recommendation"]["ranking"]}
    assert report["recommended"] in ranked == {"healthy", "idle"}
    assert (
        "tensorflow-cpu==2.15.1"
        in (project.folder / "reports/recommended-requirements.txt").read_text()
    )
    text = (project.folder / "matrix.toml").read_text()
    project.write("surprise.toml", text.replace('["hangs"]', "[]"))
    done = project.pinprobe("report", "--matrix=surprise.toml", "--strict", code=1)
    assert "hang has hangs" in done.stderr


@pytest.mark.slow
def test_another_check_keeps_a_finding_and_a_changed_workload_outdates_it(project):
    workload = project.write(
        "model.py",
        DENSE.read_text().replace(
            "tf.keras.optimizers.SGD(0.05)", "tf.keras.optimizers.legacy.Adam()"
        ),
    )
    project.matrix(
        toy("wrong-forward"),
        toy("healthy"),
        workloads=["model.py"],
        convergence={"batch_sizes": [8, 64], "epochs": 3},
    )
    rows = project.rows("run", "--check=numerics")
    assert (rows["healthy"]["verdict"], "legacy" in rows["healthy"]["optimizers"]["model.py"]) == (
        "ok",
        True,
    )
    row = project.rows("run", "--check=convergence", "--pair=wrong-forward")["wrong-forward"]
    assert (row["verdict"], row["findings"][0]["check"]) == ("diverges", "numerics")
    assert [(t["batch_size"], t["epochs"]) for t in row["cells"][1]["trainings"]] == [
        (8, 3),
        (64, 3),
    ]
    workload.write_text(workload.read_text().replace("24", "25"))
    assert project.rows("report")["wrong-forward"]["verdict"] == "not-run"


@pytest.mark.slow
def test_the_dropped_relu_shows_in_the_built_in_cnn_at_step_1(project):
    row = project.matrix(toy("wrong-forward")).rows("run", "--check=numerics", "--workload=cnn")[
        "wrong-forward"
    ]
    assert [(f["kind"], f["step"], f["blames"]) for f in row["findings"]] == [
        ("diverges", 1, "plugin")
    ]


@pytest.mark.slow
def test_a_leak_is_found_and_measured(project):
    row = project.matrix(toy("leak"), workloads=[DENSE.with_name("loop.py")]).rows(
        "run", "--check=memory"
    )["leak"]
    [finding] = row["findings"]
    assert (finding["kind"], finding["blames"]) == ("leaks", "plugin")
    assert "KB a step in step, in native memory" in finding["summary"]


@pytest.mark.slow
def test_a_slow_kernel_is_found_and_named(project):
    project.matrix(
        toy("slow", baseline="stock"),
        {"id": "stock", **STOCK},
        workloads=[DENSE.with_name("loop.py")],
    )
    row = project.rows("run", "--check=speed", "--pair=slow")["slow"]
    assert [(f["kind"], f["ops"]) for f in row["findings"]] == [
        ("regresses", ["Relu"]),
        ("slower-than-cpu", ["Relu"]),
    ]
    assert 'tf.device("/CPU:0")' in row["cells"][0]["advice"][0]


@pytest.mark.slow
def test_replicas_agree_and_a_worse_score_is_a_setting(project):
    example = Path(__file__).parents[2] / "examples/4-replicas/classifier.py"
    [row] = project.matrix(STOCK, workloads=[example]).rows("run", "--check=replicas").values()
    assert row["verdict"] == "ok"
    assert "use batch size 256 with learning rate 0.08" in row["cells"][0]["advice"][0]


def test_a_soak_lasts_as_long_as_it_was_asked_to(project):
    project.matrix(STOCK, workloads=[DENSE.with_name("loop.py")], checks=["links"])
    [row] = project.rows("run", "--soak=5s").values()
    [cell] = row["cells"]
    assert (cell["check"], cell["verdict"], "--soak" in cell["summary"]) == ("memory", "ok", False)
    assert cell["seconds"] > 5


def files_of(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def pip_environment(folder, command):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run(f". '{folder}/bin/activate' && {command} -q", shell=True, check=True)
    return folder


@pytest.mark.slow
def test_doctor_finds_the_fault_in_a_pip_environment_and_changes_nothing(project, tmp_path):
    pair = toy("wrong-forward")
    venv = pip_environment(
        tmp_path / "venv", f"pip install {pair['tensorflow']} '{pair['plugin']}'"
    )
    before = files_of(venv)
    done = project.pinprobe(
        "doctor", "--check=numerics", "--workload=cnn", env={"VIRTUAL_ENV": str(venv)}
    )
    assert "wrong results" in done.stdout
    assert "The plugin is at fault" in done.stdout
    assert (files_of(venv), files_of(project.folder)) == (before, {})


@pytest.mark.slow
def test_the_recommended_command_gives_an_environment_that_doctor_passes(faults, tmp_path):
    command = faults[0].json("report")["recommendation"]["command"]
    venv = pip_environment(tmp_path / "venv", command)
    assert (
        faults[0].rows("doctor", venv, "--check=numerics", "--workload=cnn", "--strict")[
            "environment"
        ]["device"]
        == "TOY"
    )


def test_doctor_refuses_a_python_without_tensorflow(project):
    assert "has no TensorFlow" in project.pinprobe("doctor", sys.executable, code=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("release", ["2.0", "2.2", "2.8", "2.12", "2.14", "2.16.2", "2.21"])
def test_no_false_finding_on_stock_releases(project, release):
    [row] = (
        project.matrix({"tensorflow": release})
        .rows("run", "--check=numerics", "--check=convergence")
        .values()
    )
    assert (row["verdict"], len(row["cells"])) == ("ok", 6)


@pytest.mark.slow
def test_intels_and_amds_plugins(project):
    amd = {"python": "3.11", "tensorflow": "tensorflow-cpu==2.21.0", "plugin": "zentf==2.21.0.0"}
    pairs = [
        INTEL,
        {**amd, "id": "on", "env": {"TF_ENABLE_ZENDNN_OPTS": "1", "TF_ENABLE_ONEDNN_OPTS": "0"}},
        {**amd, "id": "off"},
        {**amd, **STOCK, "id": "old"},
        {"id": "none", "tensorflow": "tensorflow-cpu==2.99"},
    ]
    project.matrix(
        *({**pair, "baseline": pair["id"]} for pair in pairs),
        workloads=["cnn"],
        checks=["numerics"],
    )
    verdicts = {name: row["verdict"] for name, row in project.rows("run").items()}
    # AMD documents its plugin for inference, and the fault was seen on its processors only.
    assert verdicts.pop("on") == "diverges" or "AMD" not in this_machine().processor
    assert verdicts == {
        "intel": "ok",
        "off": "plugin-idle",
        "old": "wont-load",
        "none": "wont-install",
    }


@pytest.mark.slow
def test_keras_3s_replica_faults(project):
    def keras(version):
        return {
            "id": version,
            "python": "3.11",
            "tensorflow": "tensorflow-cpu==2.16.2",
            "extra": [f"keras=={version}", "numpy==1.26.4"],
        }

    rows = project.matrix(keras("3.3.3"), keras("3.8.0"), baseline="3.3.3", workloads=[DENSE]).rows(
        "run", "--check=replicas"
    )
    assert [row["verdict"] for row in rows.values()] == ["replica-mismatch"] * 2


@pytest.mark.slow
def test_replicas_keep_the_number_of_threads_that_a_plugin_chose(project):
    """Intel's plugin asks for one, and with more its graph optimiser crashes on this model."""
    [row] = project.matrix(INTEL, workloads=["bilstm"]).rows("run", "--check=replicas").values()
    assert row["verdict"] == "ok"


@pytest.mark.slow
def test_more_replicas_than_cores_is_no_hang(project):
    project.matrix({"python": "3.11", "tensorflow": "tensorflow-cpu==2.21.0"}, workloads=[DENSE])
    assert [row["verdict"] for row in project.rows("run", "--check=replicas").values()] == ["ok"]


PLANTED = """
    import os, time
    import numpy as np
    import tensorflow as tf

    WHERE = os.environ.get("SLOW")

    def build_model():
        def more_work(x):
            big = tf.tile(tf.stop_gradient(x), [60, 100])
            return x + 1e-30 * tf.reduce_sum(tf.math.lgamma(tf.abs(big) + 1.5))

        class Dawdling(tf.keras.Sequential):
            def make_train_function(self, **options):
                step = super().make_train_function(**options)
                return lambda data: (time.sleep(0.01 * (WHERE == "host")), step(data))[1]

        middle = [tf.keras.layers.Lambda(more_work)] * (WHERE == "op")
        model = Dawdling([tf.keras.Input((8,)), tf.keras.layers.Dense(8), *middle])
        model.compile("sgd", "mse")
        return model

    def make_data():
        def load(x):
            time.sleep(0.01 * (WHERE == "input"))
            return x

        def example(x):
            return tf.ensure_shape(tf.numpy_function(load, [x], tf.float32), [32, 8]), x

        return tf.data.Dataset.from_tensors(np.ones((32, 8), "float32")).repeat(500).map(example)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "words"),
    [("input", "in the input pipeline"), ("op", "above all Lgamma"), ("host", "idle or host time")],
)
def test_a_planted_slowdown_is_put_in_its_place(project, where, words):
    project.write("model.py", PLANTED)
    project.matrix(
        {"id": "base", **STOCK},
        {"id": "slow", **STOCK, "env": {"SLOW": where}},
        baseline="base",
        workloads=["model.py"],
    )
    [finding] = project.rows("run", "--check=speed", "--pair=slow")["slow"]["findings"]
    assert (finding["kind"], finding["phase"]) == ("regresses", "fit")
    assert words in finding["summary"]


@pytest.mark.slow
def test_1_kb_a_step_is_found_on_a_quick_step(project):
    project.write(
        "step.py",
        """
        import os
        import tensorflow as tf

        def make_step():
            kept, size = [], int(os.environ.get("LEAK", 0))

            def step():
                kept.extend([bytearray(size)] * bool(size))
                return tf.ones(3) + 1

            return step
    """,
    )
    project.matrix(
        {"id": "base", **STOCK},
        {"id": "leaky", **STOCK, "env": {"LEAK": 1000}},
        baseline="base",
        workloads=["step.py"],
    )
    rows = project.rows("run", "--check=memory")
    assert (rows["base"]["verdict"], rows["leaky"]["verdict"]) == ("ok", "leaks")
    assert "in Python's objects" in rows["leaky"]["findings"][0]["summary"]
