"""Keras on real JAX."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.worker.backends.pairs import JAX, TENSORFLOW, WORKLOADS, cells, changed, toy_jax

SCRIPT = {"path": WORKLOADS / "train.py", "whole": True}
REGRESSIONS = WORKLOADS.parents[2] / "regressions"


def test_a_script_agrees_with_tensorflow_and_a_rate_one_percent_off_does_not(project):
    pairs = TENSORFLOW, JAX, changed(JAX, "off", RATE="1.01")
    project.matrix(*pairs, workloads=[SCRIPT], checks=["script", "links", "replicas"])
    rows = project.rows("run", "--pair=jax", "--pair=off")
    assert (rows["jax"]["verdict"], rows["jax"]["device"]) == ("ok", "CPU")
    found = cells(rows["jax"])
    assert found["script", "train.py"]["compared_with"] == ["baseline"]
    for cell in (found["links", None], found["replicas", "train.py"]):
        assert (cell["verdict"], cell["summary"][:14]) == ("not-run", "Not applicable")
    finding = rows["off"]["findings"][0]
    assert (finding["kind"], finding["blames"], finding["line"]) == ("diverges", "tensorflow", 30)
    text = (project.folder / "reports/report.md").read_text()
    assert "What differs from tensorflow: JAX 0.10.2 in place of TensorFlow 2.21.0, RATE=" in text


@pytest.mark.slow
def test_a_fault_on_the_device_is_blamed_on_the_plugin(project):
    project.matrix(toy_jax(project.folder, "relu"), workloads=[WORKLOADS / "dense.py"])
    row = project.rows("run", "--check=numerics")["relu"]
    assert [(f["kind"], f["blames"]) for f in row["findings"]] == [("diverges", "plugin")]
    assert row["device"].startswith("TOY")
    assert row["cells"][0]["compared_with"] == ["reference", "control"]


def test_a_script_is_told_where_it_needs_tensorflow(project):
    project.write("pipeline.py", "import keras\nimport tensorflow as tf\ntf.data.Dataset.range(3)")
    layer = """\
        import keras
        import tensorflow as tf

        data = tf.data.Dataset.range(3).map(lambda x: tf.cast(x, "float32"))

        class Norm(keras.layers.Layer):
            def call(self, x):
                return x / tf.norm(x)
        """
    project.write("layer.py", layer)
    project.matrix(JAX, workloads=["pipeline.py", "layer.py"], checks=["numerics"])
    row = project.rows("run")["jax"]
    pipeline, layer = (cell["summary"] for cell in row["cells"])
    assert (row["verdict"], row["findings"]) == ("inconclusive", [])
    assert pipeline.startswith("pipeline.py:2 needs TensorFlow, which this pair lacks")
    assert layer.startswith("layer.py:8 needs TensorFlow itself (tf.norm)")


@pytest.mark.slow
def test_a_healthy_plugin_is_ok_and_an_unused_one_is_idle(project):
    pairs = (toy_jax(project.folder, fault) for fault in ("healthy", "idle"))
    project.matrix(*pairs, workloads=[WORKLOADS / "dense.py"], checks=["numerics"])
    verdicts = {name: row["verdict"] for name, row in project.rows("run").items()}
    assert verdicts == {"healthy": "ok", "idle": "plugin-idle"}


@pytest.mark.slow
def test_a_planted_leak_and_slowdown_are_found(project):
    pairs = JAX, changed(JAX, "leak", FAULT="leak"), changed(JAX, "slow", FAULT="retrace")
    project.matrix(*pairs, workloads=[WORKLOADS / "planted.py"])
    rows = project.rows("run", "--check=memory", "--pair=jax", "--pair=leak")
    assert (rows["jax"]["verdict"], rows["leak"]["verdict"]) == ("ok", "leaks")
    [finding] = project.rows("run", "--check=speed", "--pair=slow")["slow"]["findings"]
    assert finding["kind"] == "regresses"
    assert "it retraces" in finding["summary"]


@pytest.mark.slow
def test_a_leak_on_the_device_shows_in_its_own_count(project):
    project.matrix(toy_jax(project.folder, "leak"), workloads=[WORKLOADS / "planted.py"])
    [cell] = project.rows("run", "--check=memory")["leak"]["cells"]
    assert cell["figures"]["fit"] == pytest.approx(80_000, rel=0.1)
    stored = next(project.folder.glob("reports/runs/*/leak/record.json")).read_text()
    samples = json.loads(stored)["results"][0]["subject"]["events"]
    fit = next(e for e in samples if (e["event"], e.get("entry")) == ("memory", "fit"))
    grown = (fit["device"][-1] - fit["device"][0]) / (fit["steps"][-1] - fit["steps"][0])
    assert grown == pytest.approx(80_000, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    "asks",
    ['os.environ["KERAS_BACKEND"] = "torch"', 'import keras; keras.config.set_backend("torch")'],
)
def test_the_pair_chooses_the_back_end_whatever_a_script_asks_for(project, asks):
    project.write("asks.py", f"import os\n{asks}\n{(WORKLOADS / 'dense.py').read_text()}")
    project.matrix(TENSORFLOW, JAX, workloads=["asks.py"], checks=["numerics"])
    for name, row in project.rows("run").items():
        assert row["verdict"] == "ok"
        assert f"It asks Keras for torch. It was run on this pair's {name}" in str(row["cells"])


@pytest.mark.slow
def test_tf_data_draws_alike_beside_jax_and_a_tape_is_refused(project):
    pipeline = """\
        import numpy as np
        import tensorflow as tf

        x = np.random.default_rng(0).normal(size=(96, 4)).astype("float32")
        data = tf.data.Dataset.from_tensor_slices((x, x.sum(1))).shuffle(96)
        data = data.map(lambda x, y: (x + tf.random.normal([4]), y)).batch(16).cache("kept")
        model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
        model.compile("adam", "mse")
        model.fit(data, epochs=2)
        """
    tape = "import tensorflow as tf\nw = tf.ones(2)\nwith tf.GradientTape():\n    print(w * w)"
    paths = project.write("pipeline.py", pipeline), project.write("tape.py", tape)
    beside = JAX | {"extra": [*JAX["extra"], TENSORFLOW["tensorflow"]]}
    workloads = [{"path": path.name, "whole": True} for path in paths]
    project.matrix(TENSORFLOW, beside, workloads=workloads, checks=["script"])
    found = cells(project.rows("run", "--pair=jax")["jax"])
    assert found["script", "pipeline.py"]["verdict"] == "ok"
    assert found["script", "tape.py"]["summary"].startswith("tape.py:3 needs TensorFlow itself")
    assert not list(project.folder.glob("kept*"))


@pytest.mark.slow
def test_a_compiled_loop_of_the_users_own_is_followed(project):
    script = {"path": WORKLOADS / "jax_loop.py", "whole": True}
    pairs = JAX, changed(JAX, "same", RATE="1"), changed(JAX, "off", RATE="1.1")
    rows = project.matrix(*pairs, workloads=[script], checks=["numerics", "script"]).rows("run")
    assert [cell["verdict"] for cell in rows["same"]["cells"]] == ["ok", "ok"]
    assert [cell["verdict"] for cell in rows["off"]["cells"]] == ["diverges", "diverges"]


@pytest.mark.slow
def test_diagnose_names_the_layer_and_needs_only_keras(project):
    project.matrix(toy_jax(project.folder, "relu"), workloads=[WORKLOADS / "dense.py"])
    found = project.json("diagnose", "relu", "--check=numerics")
    assert (found["layer"], found["direction"]) == ("hidden (Dense)", "forward")
    assert found["cures"][-1]["uninstall"] == "jax-toy"
    assert "tensorflow" not in Path(found["reproducer"]).read_text()
    command = [project.python("relu"), found["reproducer"]]
    codes = [subprocess.run(command, env={"FAULT": f}).returncode for f in ("relu", "healthy")]
    assert codes == [1, 0]


@pytest.mark.slow
def test_diagnose_names_a_layer_of_the_users_own(project):
    script = """\
        import os
        import keras
        import numpy as np

        class Scale(keras.layers.Layer):
            def call(self, x):
                return x * (1.5 if keras.backend.backend() == "jax" else 1.0)

        x = np.random.default_rng(0).normal(size=(32, 4)).astype("float32")
        layers = [keras.layers.Dense(4), Scale(name="own"), keras.layers.Dense(1)]
        model = keras.Sequential([keras.Input((4,)), *layers])
        model.compile("sgd", "mse")
        model.fit(x, x[:, :1])
        """
    project.write("own.py", script)
    project.matrix(TENSORFLOW, JAX, workloads=["own.py"], checks=["numerics"])
    assert project.json("diagnose", "jax", "--no-cures")["layer"] == "own (Scale)"


@pytest.mark.slow
def test_bisect_finds_the_release_of_keras(project):
    shutil.copytree(REGRESSIONS / "jax-stacked-rnn-mask", project.folder, dirs_exist_ok=True)
    matrix = project.folder / "matrix.toml"
    matrix.write_text(matrix.read_text().replace("keras==3.9.2", "keras==3.9.0"))
    found = project.json("bisect", "good", "bad")
    assert (found["package"], found["good"], found["bad"]) == ("keras", "3.10.0", "3.9.2")


@pytest.mark.slow
def test_bisect_finds_the_release_of_jax_and_holds_keras(project):
    refuses = "import jax, keras\nassert keras.__version__ == '3.10.0'\n"
    refuses += "assert jax.__version__ < '0.4.35'\n"
    project.write("refuses.py", refuses + (WORKLOADS / "dense.py").read_text())
    pairs = (
        JAX | {"id": v, "framework": v, "extra": ["keras==3.10.0", "numpy==1.26.4", f"jaxlib=={v}"]}
        for v in ("0.4.33", "0.4.36")
    )
    project.matrix(*pairs, workloads=["refuses.py"], checks=["convergence"])
    found = project.json("bisect", "0.4.33", "0.4.36")
    assert (found["package"], found["good"], found["bad"]) == ("jax", "0.4.34", "0.4.35")
