"""`bisect` from end to end, on releases of the test plugin and of Keras."""

import signal
import subprocess
from pathlib import Path

import pytest

from tests.conftest import STOCK
from tests.plugin.build import build_wheel

REGRESSIONS = Path(__file__).parents[1] / "regressions"
RELU = """
    import tensorflow as tf

    def make_step():
        return tf.function(lambda: tf.nn.relu(X))

    X = tf.Variable([[-1.0, 2.0]])
"""


def releases(project, faults, good, bad):
    for number, fault in enumerate(faults, 1):
        build_wheel(fault, project.folder / "dist", f"{number}.0")
    project.write("relu.py", RELU)
    pairs = [
        {"id": name, **STOCK, "plugin": f"toy-plugin=={number}.0", "baseline": name}
        for name, number in (("good", good), ("bad", bad))
    ]
    project.matrix(*pairs, workloads=["relu.py"], checks=["numerics"], find_links=["dist"])


@pytest.mark.slow
def test_the_good_release_may_be_the_newer_one(project):
    releases(project, ["wont-load", "wont-load", "healthy"], good=3, bad=1)
    found = project.json("bisect", "good", "bad")
    assert (found["package"], found["good"], found["bad"]) == ("toy-plugin", "3.0", "2.0")
    assert found["kind"] == "wont-load" and found["confirmed"]


def test_the_same_pair_twice_is_bad_input(project):
    assert "two different" in project.pinprobe("bisect", "a", "a", code=2).stderr


@pytest.mark.slow
def test_nine_releases_with_one_that_wont_load_and_an_interruption(project):
    faults = [*["healthy"] * 4, "wont-load", "healthy", *["wrong-forward"] * 3]
    releases(project, faults, good=1, bad=9)
    command = project.command("bisect", "good", "bad")
    with subprocess.Popen(command, cwd=project.folder, stderr=subprocess.PIPE, text=True) as first:
        assert any("5.0 in bad: can't be tested" in line for line in first.stderr)
        first.send_signal(signal.SIGINT)
        first.communicate()
    assert first.returncode == 130
    done = project.pinprobe("bisect", "good", "bad")
    assert "5.0 in bad: testing" not in done.stderr and "good: testing" not in done.stderr
    assert done.stdout.startswith(
        "toy-plugin 7.0 has diverges in numerics on relu.py, and 6.0 does"
    )
    assert "Stepped over 5.0: wont-load" in done.stdout
    assert done.stderr.count(": testing\n") <= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "start", "boundary"),
    [
        ("batchnorm-variance", ("3.2.1", "3.0.1"), ("3.0.3", "3.0.2")),
        ("image-folder-labels", ("3.0.5", "3.3.2"), ("3.2.1", "3.3.0")),
    ],
)
def test_the_real_boundary_in_keras(project, case, start, boundary):
    pairs = [
        {
            "id": name,
            "python": "3.11",
            "tensorflow": "tensorflow-cpu==2.16.2",
            "extra": [f"keras=={version}", "numpy==1.26.4"],
        }
        for name, version in zip(("good", "bad"), start, strict=True)
    ]
    workloads = [REGRESSIONS / case / "workload.py"]
    project.matrix(*pairs, baseline="good", workloads=workloads, checks=["numerics"])
    found = project.json("bisect", "good", "bad")
    assert (found["package"], found["good"], found["bad"]) == ("keras", *boundary)
    assert found["confirmed"]
