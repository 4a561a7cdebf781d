"""Users' own scripts and notebooks, unchanged."""

import shutil

import pytest

from tests.conftest import DENSE, STOCK, toy

SCRIPTS = DENSE.parent.with_name("scripts")
ALL = ["plain.py", "with_neighbour/train.py", "own_step.py", "generator.py", "notebook.ipynb"]


def probed(project, pair, names, *options):
    shutil.copytree(SCRIPTS, project.folder, dirs_exist_ok=True)
    before = set(project.matrix(pair).folder.rglob("*"))
    [row] = project.rows(
        "run", "--out=../out", *options, *(f"--workload={n}" for n in names)
    ).values()
    assert set(project.folder.rglob("*")) == before, "what follows fit must not run"
    return row


@pytest.mark.parametrize("names", [ALL[:1], pytest.param(ALL[1:], marks=pytest.mark.slow)])
def test_scripts_expose_the_dropped_relu(project, names):
    pair = toy("wrong-forward", extra=["matplotlib"] * (ALL[-1] in names))
    findings = probed(project, pair, names, "--check=numerics")["findings"]
    wrong = [f["workload"] for f in findings if (f["kind"], f["blames"]) == ("diverges", "plugin")]
    assert wrong == names


@pytest.mark.slow
def test_scripts_raise_no_alarm_on_keras_3(project):
    pair = {"python": "3.11", "tensorflow": "tensorflow-cpu==2.21.0", "extra": ["matplotlib"]}
    row = probed(project, pair, ALL, "--check=numerics", "--check=convergence")
    assert [cell["verdict"] for cell in row["cells"]] == ["ok"] * 10


@pytest.mark.slow
def test_a_script_that_switches_to_the_legacy_keras(project):
    text = (SCRIPTS / "plain.py").read_text()
    switch = 'import os\nos.environ["TF_USE_LEGACY_KERAS"] = "1"\nimport numpy'
    project.write("legacy.py", text.replace("import numpy", switch))
    pair = {"python": "3.11", "tensorflow": "2.16.2", "extra": ["tf-keras==2.16.0"]}
    [row] = project.matrix(pair).rows("run", "--workload=legacy.py", "--check=numerics").values()
    assert (row["verdict"], row["optimizers"]["legacy.py"].split(".")[0]) == ("ok", "tf_keras")


def test_what_is_the_scripts_own_trouble_is_not_blamed_on_the_pair(project):
    project.write("no_fit.py", "print('hello')")
    project.write("needs.py", "import sklearn.datasets")
    project.write(
        "args.py",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('x')\np.parse_args()",
    )
    found = probed(project, STOCK, ["no_fit.py", "needs.py", "args.py"], "--check=numerics")[
        "cells"
    ]
    assert [cell["verdict"] for cell in found] == ["inconclusive"] * 3
    for cell, words in zip(
        found, ["def make_step():", 'extra = ["scikit-learn"]', "args = ["], strict=True
    ):
        assert words in cell["summary"]


def test_a_step_that_is_a_compiled_function_is_compared_and_draws_anew_in_each_call(project):
    step = """
        import tensorflow as tf

        def make_step():
            last = tf.Variable(-1.0)

            @tf.function
            def step():
                drawn = tf.random.uniform(())
                tf.debugging.assert_none_equal(drawn, last)
                return last.assign(drawn)

            return step
    """
    project.write("step.py", step)
    project.matrix(toy("healthy"), workloads=["step.py"], checks=["numerics"])
    [row] = project.rows("run").values()
    assert [cell["verdict"] for cell in row["cells"]] == ["ok"], row["cells"]
