"""`compare` and the timed recommendation from end to end, on real TensorFlow."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import DENSE, STOCK, toy

slow = pytest.mark.slow
REGRESSIONS = Path(__file__).parent.with_name("regressions")
TRAIN = """
    import sys

    import numpy as np
    from tensorflow import keras

    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(128, 4)).astype("float32"), rng.normal(size=(128, 1)).astype("float32")
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(8), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    model.fit(x, y, epochs=int(sys.argv[2]), verbose=0)
    print(model.evaluate(x, y, verbose=0))
"""
SAVED_MODEL = """
    model.save("saved")
    print(keras.models.load_model("saved").predict(x[:2], verbose=0))
"""
SCRIPT = ("train.py", "--epochs", "3")


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_healthy_upgrade_is_safe_and_leaves_a_matrix_to_go_on_from(project):
    project.write("requirements.txt", "tensorflow-cpu==2.15.1\nsix==1.16.0\n")
    project.write("train.py", TRAIN)
    done = project.pinprobe("compare", "--to=six==1.17.0", "--check=script", "--strict", *SCRIPT)
    assert done.stdout.startswith("Can I upgrade to six-1.17.0?\n  Safe to upgrade")
    assert "- six==1.16.0\n    + six==1.17.0" in done.stdout
    assert names(project.folder) == {"requirements.txt", "train.py", "reports"}
    first = json.loads((project.folder / "reports/report.json").read_text())
    again = project.json("report", "--matrix=reports/matrix.toml")
    assert [row["id"] for row in again["pairs"]] == ["current", "six-1.17.0"]
    assert again["pairs"][1]["upgrade"]["answer"] == "safe"
    assert not any(standing["ratio"] for standing in again["recommendation"]["ranking"])
    assert again["recommendation"] == first["recommendation"]


@slow
def test_a_real_regression_is_named_by_its_line_and_a_later_release_is_the_way_out(project):
    project.write("requirements.txt", "tensorflow-cpu==2.18.1\nkeras==3.12.0\nnumpy==1.26.4\n")
    shutil.copy(REGRESSIONS / "discretization-predict/workload.py", project.folder / "train.py")
    done = project.pinprobe("compare", "--to=keras==3.11.3", "--strict", "train.py", code=1)
    assert done.stdout.startswith(
        "Can I upgrade to keras-3.11.3?\n  Not safe to upgrade.\n  train.py:14"
    )
    assert re.search(r"safe as it is:\s+keras==3\.1[2-9]", done.stdout)
    assert "Speed: " not in done.stdout, "What gives wrong results is not timed."
    found = project.json("bisect", "--matrix=reports/matrix.toml", "current", "keras-3.11.3")
    assert found["package"] == "keras"


@slow
def test_nothing_more_is_measured_once_the_only_candidate_has_crashed(project):
    project.write("requirements.txt", "tensorflow-cpu==2.15.1\nsix==1.16.0\n")
    project.write("train.py", TRAIN + '    import six; {"1.16.0": 0}[six.__version__]\n')
    done = project.pinprobe("compare", "--json", "--no-cures", "--to=six==1.17.0", *SCRIPT)
    today, candidate = json.loads(done.stdout)["pairs"]
    assert (today["verdict"], candidate["upgrade"]["answer"]) == ("ok", "unsafe")
    for row in (today, candidate):
        assert [c["check"] for c in row["cells"] if c["verdict"] != "not-run"] == ["script"]


@slow
@pytest.mark.parametrize("imported", ["from tensorflow import keras", "import keras"])
def test_keras_2_cures_a_saved_model_that_keras_3_refuses(project, imported):
    project.write("requirements.txt", "tensorflow-cpu==2.15.1\n")
    project.write("train.py", TRAIN.replace("from tensorflow import keras", imported) + SAVED_MODEL)
    done = project.pinprobe("compare", "--json", "--to=2.19.1", "--check=script", *SCRIPT)
    row = json.loads(done.stdout)["pairs"][1]
    assert (row["verdict"], row["upgrade"]["finding"]["line"]) == ("crashes", 14)
    assert "keras" in {move["name"] for move in row["moved"] if move["cause"] == "forced"}
    found = project.json("diagnose", "--matrix=reports/matrix.toml", row["id"])
    for (cure,) in (row["diagnosis"]["cures"], found["cures"]):
        assert (cure["env"], cure["pin"]) == ({"TF_USE_LEGACY_KERAS": "1"}, "tf-keras~=2.19.0")
        assert ("code" in cure) == (imported == "import keras")
    assert len(found["tried"]) == 1


@slow
@pytest.mark.parametrize("maker", ["venv", "micromamba"])
def test_an_environment_is_the_present_side_and_is_never_changed(project, tmp_path, maker):
    env = tmp_path / "env"
    if maker == "venv":
        subprocess.run([sys.executable, "-m", "venv", env], check=True)
        command = [env / "bin/pip", "install", "-q", "tensorflow-cpu==2.18.1", "keras==3.12.0"]
    elif shutil.which(maker):
        command = [
            maker,
            "create",
            "-qyp",
            env,
            "-cconda-forge",
            "python=3.11",
            "tensorflow-cpu=2.18",
        ]
    else:
        pytest.skip("There is no micromamba.")
    subprocess.run(command, check=True, capture_output=True)
    before = {path: path.lstat().st_mtime_ns for path in env.rglob("*")}
    shutil.copy(REGRESSIONS / "discretization-predict/workload.py", project.folder / "train.py")
    options = (f"--from={env}", "--to=keras==3.13.0", "--to=keras==3.11.3", "--check=script")
    done = project.pinprobe("compare", "--json", "--no-cures", *options, "train.py")
    today, good, bad = json.loads(done.stdout)["pairs"]
    assert (today["existing"], good["upgrade"]["answer"]) == (True, "safe")
    assert (bad["upgrade"]["answer"], bad["findings"][0]["line"]) == ("unsafe", 14)
    assert {path: path.lstat().st_mtime_ns for path in env.rglob("*")} == before


@slow
def test_a_newer_pair_that_is_slower_is_not_recommended_and_is_timed_only_once(project):
    pause = 'time.sleep(0.01 if os.environ.get("PAUSE") else 0.001)'
    project.write(
        "step.py", f"import os, time\ndef make_step():\n    return lambda: {pause} or 1.0"
    )
    new = {
        "tensorflow": "2.21.0",
        "python": "3.11",
        "env": {"PAUSE": "1"},
        "baseline": "2.21.0-cpu",
    }
    project.matrix({"id": "old", **STOCK}, new, workloads=["step.py"], checks=["speed"])
    report = project.json("run")
    assert report["recommended"] == "old"
    assert "2.21.0-cpu takes" in report["recommendation"]["reason"]
    done = project.pinprobe("run", "--resume", "--json")
    assert json.loads(done.stdout)["recommendation"] == report["recommendation"]
    assert "timing" not in done.stderr


@slow
def test_where_the_only_plugin_pair_diverges_its_twin_is_recommended(project):
    pairs = toy("wrong-forward"), {"id": "twin", **STOCK, "baseline": "twin"}
    report = project.matrix(*pairs, workloads=[DENSE], checks=["numerics"]).json("run")
    assert (report["pairs"][0]["verdict"], report["recommended"]) == ("diverges", "twin")
