"""The `ops` check on real TensorFlow, with the toy plugin's faults and with planted ones."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from pinprobe.checks.ops.judge import judge
from pinprobe.checks.registry import CHECKS
from pinprobe.checks.sides import Targets
from pinprobe.model import codes
from pinprobe.model.job import Limits, Settings
from pinprobe.runner.measure import run_check
from pinprobe.runner.session import open_session
from pinprobe.sandbox.target import Target
from pinprobe.worker.backends.ops.events import Probed
from pinprobe.worker.protocol import Gap, Placement
from tests.conftest import Project, toy_wheel
from tests.plugin.build import PYTHON, TENSORFLOW

FEW = ["relu", "tanh", "dense-relu", "sort"]

# What the public reports about Metal describe, and two faults that only a close look shows.
PLANTED = """
import numpy as np
real = dict(vars(tf), top_k=tf.math.top_k, conv1d=tf.nn.conv1d, normal=tf.random.normal)

def first_16(x):
    return x * tf.cast(tf.range(tf.shape(x)[-1]) < 16, x.dtype)

def top_k(x, k=1):
    values, indices = real["top_k"](x, k)
    return first_16(values), indices

def conv1d(x, w, *rest):
    return real["conv1d"](x, tf.gather(w, tf.range(tf.shape(w)[-1]) % 65536, axis=-1), *rest)

def fit(*args, **kwargs):
    raise tf.errors.NotFoundError(None, None, "could not find registered platform with id: 0x1")

@tf.custom_gradient
def sin(x):
    return real["sin"](x), lambda upstream: upstream * real["cos"](x) * 1.01

fixed = lambda shape, dtype, **_: tf.random.stateless_uniform(shape, [1, 2], dtype=dtype)
tf.sort = lambda x: first_16(real["sort"](x))
tf.math.top_k, tf.nn.conv1d, tf.keras.Model.fit, tf.sin = top_k, conv1d, fit, sin
tf.random.uniform = fixed
tf.random.normal = lambda shape, dtype: real["normal"](shape, stddev=1.25, dtype=dtype)
tf.keras.layers.Dropout.call = lambda self, x, training: 2 * tf.round(fixed(tf.shape(x), x.dtype))
tf.exp = lambda x: real["exp"](x) * (1.25 if x.dtype == tf.float16 else 1)
del tf.nn.gelu
"""


@pytest.fixture
def check(tmp_path):
    """Runs the check on a pair, and returns its result."""

    def run(fault=None, only=None, prelude="", stall_seconds=60, pins=None, optional=()):
        pins = pins or f'python = "{PYTHON}"\ntensorflow = "{TENSORFLOW}"\n'
        if fault:
            pins += f'plugin = "{toy_wheel(fault)}"\n'
        (tmp_path / "matrix.toml").write_text(f'[[pair]]\nid = "pair"\n{pins}')
        limits = Limits(stall_seconds=stall_seconds)
        settings = Settings(checks=[], workloads=[], optional=optional, limits=limits)
        target = Target(Project(tmp_path).python("pair"), prelude=prelude)
        with open_session([], settings) as session:
            sides = session.sides(Targets(target), None, tmp_path / "ops")
            return run_check(CHECKS["ops"], replace(sides, focus=" ".join(only or [])))

    return run


def failed(result):
    return {finding.phase: finding for finding in judge(result).findings}


@pytest.mark.slow
def test_stock_tensorflow_passes_every_probe(check):
    result = check()
    probes = result.subject.of(Probed)
    assert not failed(result) and not any(map(codes.is_open, judge(result).gaps))
    assert len(probes) >= 150 and all(probe.compared for probe in probes)
    # Without oneDNN, the CPU has no gradient for a dilated convolution.
    lacking = {p.name for p in probes for part in p.unsupported if part.startswith("float32")}
    assert lacking <= {"conv2d-dilated"}
    assert result.control is None
    assert len(result.model_dump_json()) < 60_000

    docs = (Path(__file__).parents[2] / "docs" / "reference" / "ops.md").read_text()
    section = docs.split("## Public reports")[1].split("\n## ")[0]
    reports = [line.split("|")[-2] for line in section.splitlines() if "|" in line]
    named = set(re.findall(r"`([a-z][\w-]+)`(?! check)", " ".join(reports)))
    assert {"sort", "top-20"} <= named <= {probe.name for probe in probes}


def test_planted_faults_fail_their_probes_and_no_others(check):
    words = {
        "sort": "float64 NumPy",
        "top-20": "float64 NumPy",
        "conv1d-65537-filters": "1x1x65537",
        "uniform": "repeats its draws",
        "dropout-layer": "repeats its draws",
        "normal": "away from its distribution",
        "model-fit-adam": "raised NotFoundError: could not find registered platform",
        "sin": "backward",
        "exp": "float16",
    }
    result = check(only=[*words, "top-1", "conv1d", "gelu"], prelude=PLANTED)
    findings = failed(result)
    assert set(findings) == set(words)
    for name, finding in findings.items():
        assert words[name] in finding.summary and finding.blames == "tensorflow"
    assert "has no attribute 'gelu'" in result.subject.of(Probed)[-1].unsupported["float32"]


@pytest.mark.parametrize(
    ("fault", "probes", "words", "op"),
    [
        ("wrong-forward", {"relu", "dense-relu"}, "(eager and graph mode, forward", "Relu"),
        ("wrong-gradient", {"relu", "dense-relu"}, "(eager and graph mode, backward", "ReluGrad"),
        ("graph-only", {"dense-relu"}, "(graph mode, forward", "Relu"),
    ],
)
def test_the_toy_plugins_faults_are_found_and_blamed_on_it(check, fault, probes, words, op):
    result = check(fault, FEW)
    findings = failed(result)
    assert set(findings) == probes
    for finding in findings.values():
        assert words in finding.summary and op in finding.ops and finding.blames == "plugin"
    assert {probe.name for probe in result.control.of(Probed)} == probes
    assert "1 fell back to the CPU" in judge(result).passed
    (placement,) = result.subject.of(Placement)
    on_plugin = {row.op for row in placement.ops if row.plugin}
    assert on_plugin == {"MatMul", "Relu", "ReluGrad", "Tanh"}


@pytest.mark.parametrize(("fault", "probes"), [(None, {"sin"}), ("healthy", {"sin", "exp"})])
def test_a_default_run_leaves_out_the_half_types_only_without_a_plugin(check, fault, probes):
    result = check(fault, ["sin", "exp"], PLANTED, optional=["ops"])
    assert set(failed(result)) == probes
    assert [gap.code for gap in result.subject.of(Gap)] == ["fewer-op-cases"] * (not fault)


def test_a_probe_without_a_reference_is_held_to_the_control(check):
    skew = "if len(tf.config.list_physical_devices()) > 1: tf.abs = lambda x, f=tf.abs: f(x) * 1.1"
    (finding,) = failed(check("healthy", ["mel-spectrogram", *FEW], skew)).values()
    assert (finding.phase, finding.blames) == ("mel-spectrogram", "plugin")
    assert "the result without the plugin" in finding.summary


@pytest.mark.parametrize(
    ("fault", "verb"), [("crash", "crashed"), pytest.param("hang", "hung", marks=pytest.mark.slow)]
)
def test_a_probe_that_ends_its_process_is_named_and_the_rest_run(check, fault, verb):
    result = check(fault, ["sin", "relu", "tanh"], stall_seconds=3)
    (finding,) = failed(result).values()
    assert (finding.phase, finding.blames) == ("relu", "plugin") and verb in finding.summary
    assert [probe.name for probe in result.subject.of(Probed)] == ["sin", "tanh"]
    assert result.subject.failure is None


@pytest.mark.slow
def test_a_probe_that_spins_gets_no_more_time_than_one_that_waits(check, monkeypatch):
    monkeypatch.setattr("pinprobe.checks.ops.plan.PATIENCE", 1)
    # It would end within the ten times as long that a busy workload gets.
    spin = "import time\ndef spin(x, f=tf.sin):\n    end = time.process_time() + 15\n"
    spin += "    while time.process_time() < end: pass\n    return f(x)\ntf.sin = spin"
    result = check(only=["sin", "tanh"], prelude=spin, stall_seconds=3)
    assert list(failed(result)) == ["sin"] and "hung" in failed(result)["sin"].summary


def test_an_abort_is_quoted_and_a_half_type_that_keeps_aborting_is_left_out(check):
    prelude = """
import os
def aborting(real):
    def call(x):
        if x.dtype == tf.bfloat16:
            os.write(2, b"  what():  this processor lacks the type\\n"), os.abort()
        return real(x)
    return call
tf.sin, tf.cos, tf.exp, tf.tanh = map(aborting, (tf.sin, tf.cos, tf.exp, tf.tanh))
"""
    result = check(only=["sin", "cos", "exp", "tanh"], prelude=prelude)
    assert list(failed(result)) == ["sin", "cos", "exp"]
    assert failed(result)["sin"].summary.endswith('"what(): this processor lacks the type".')
    assert [probe.name for probe in result.subject.of(Probed) if probe.compared] == ["tanh"]
    assert codes.sentence(judge(result).gaps[0]).startswith("bfloat16 was left out")


def test_an_import_that_fails_ends_the_check(check):
    result = check(prelude="raise ImportError('no symbol')")
    assert result.subject.failure.phase == "import"
    assert not result.subject.events and not failed(result)


@pytest.mark.slow
def test_the_healthy_toy_plugin_passes_every_probe(check):
    result = check("healthy")
    assert not failed(result) and not any(map(codes.is_open, judge(result).gaps))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "tensorflow"), [("3.7", "2.0"), ("3.7", "2.2"), ("3.9", "2.8"), ("3.11", "2.21")]
)
def test_other_releases_pass_every_probe_that_they_have(check, python, tensorflow):
    result = check(pins=f'python = "{python}"\ntensorflow = "{tensorflow}"\n')
    assert not failed(result) and not any(map(codes.is_open, judge(result).gaps))
    assert sum(bool(probe.compared) for probe in result.subject.of(Probed)) >= 150


@pytest.mark.slow
def test_a_probe_that_is_only_slow_is_no_hang(check, monkeypatch):
    monkeypatch.setattr("pinprobe.checks.ops.plan.PATIENCE", 0.3)
    slow = "import time\nonce = iter([1])\n"
    slow += "tf.sin = lambda x, f=tf.sin: time.sleep(next(once, 0)) or f(x)"
    result = check(only=["sin", "tanh"], prelude=slow)
    assert not failed(result) and not result.subject.failure
    assert [probe.name for probe in result.subject.of(Probed)] == ["sin", "tanh"]
