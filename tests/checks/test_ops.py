from datetime import UTC, datetime

import pytest

from pinprobe.checks.ops.judge import judge
from pinprobe.checks.ops.record import Stopped
from pinprobe.model import codes
from pinprobe.model.record import Failure, Result, Trace
from pinprobe.worker.backends.ops.events import OpDeviation, Probed, Saved
from pinprobe.worker.protocol import Runtime


def gap(error, dtype="float32", mode="graph", direction="forward", **more):
    return OpDeviation(
        dtype=dtype, mode=mode, direction=direction, shape="4x8 8", error=error, **more
    )


def unseen(judgement):
    return [codes.sentence(gap) for gap in judgement.gaps if codes.is_open(gap)]


def probed(*gaps, name="relu", **more):
    return Probed(**{"name": name, "compared": 8, "gaps": list(gaps), "plugin": "Relu", **more})


def stopped(cause, message, trial="float32 eager forward 4x8"):
    failure = Failure(cause=cause, phase="relu", message=message, stack="the stack")
    return Stopped(name="relu", trial=trial, failure=failure)


def judged(subject, control=None, has_plugin=True, tf32=False):
    runtime = Runtime(
        python="3", tensorflow="2", keras="2", devices=[], plugin_kernels=1, tf32=tf32
    )
    result = Result(
        check="ops",
        date=datetime(2026, 1, 1, tzinfo=UTC),
        has_plugin=has_plugin,
        subject=Trace(events=subject, runtime=runtime),
        control=control and Trace(events=control),
    )
    return judge(Result.model_validate_json(result.model_dump_json()))


def rows(judgement, title):
    return next(table.rows for table in judgement.tables if table.title == title)


def test_a_probe_gives_one_finding_which_names_its_float32_forward_pass():
    gaps = [gap(9, "float16"), gap(5, direction="backward"), gap(0.5)]
    judgement = judged([probed(*gaps, cpu="BiasAdd"), probed(name="tanh")])
    (finding,) = judgement.findings
    assert (finding.kind, finding.phase, finding.ops) == ("wrong-op", "relu", ["Relu", "BiasAdd"])
    assert finding.summary == (
        "relu (graph mode, forward, float32, shapes 4x8, 8) differs from float64 NumPy "
        "by 50%, where 0.1% is allowed."
    )
    assert len(rows(judgement, "Failed op tests")) == 3


def test_a_fault_in_both_modes_says_so():
    (finding,) = judged([probed(gap(1), gap(1, mode="eager"))]).findings
    assert "eager and graph mode" in finding.summary


@pytest.mark.parametrize(
    ("measured", "tf32", "fails"),
    [
        (gap(9e-4), False, False),
        (gap(2e-3), False, True),
        (gap(2e-3), True, False),
        (gap(0.05), True, True),
        (gap(0.01, "float16"), False, False),
        (gap(0.1, "float16"), False, True),
        (gap(0.1, "bfloat16"), False, False),
        (gap(0.02, direction="distribution"), False, False),
        (gap(0.1, "bfloat16", direction="repetition"), False, True),
        (gap(float("inf")), False, True),
        (gap(float("nan")), False, True),
    ],
)
def test_each_type_has_its_tolerance(measured, tf32, fails):
    assert bool(judged([probed(measured)], tf32=tf32).findings) == fails


@pytest.mark.parametrize(
    ("measured", "words"),
    [
        (gap(float("inf")), "NaN"),
        (gap(float("inf"), raised="NotFoundError: no platform"), "raised NotFoundError"),
        (gap(1, direction="repetition"), "repeats its draws"),
        (gap(0.4, direction="distribution"), "away from its distribution"),
        (gap(1, direction="inputs"), "overwrote"),
        (gap(1, against_control=True), "differs from the result without the plugin"),
    ],
)
def test_the_summary_says_what_went_wrong(measured, words):
    assert words in judged([probed(measured)]).findings[0].summary


@pytest.mark.parametrize(
    ("control", "has_plugin", "blames"),
    [
        ([probed()], True, "plugin"),
        ([probed(gap(1))], True, "tensorflow"),
        ([probed(gap(1, "bfloat16"))], True, "plugin"),
        ([probed(compared=0)], True, None),
        (None, True, None),
        (None, False, "tensorflow"),
    ],
)
def test_the_control_decides_the_blame(control, has_plugin, blames):
    assert judged([probed(gap(1))], control, has_plugin).findings[0].blames == blames


@pytest.mark.parametrize(("cause", "verb"), [("signal", "crashed"), ("stall", "hung")])
def test_a_probe_that_ends_its_process_is_a_named_finding(cause, verb):
    (finding,) = judged([stopped(cause, "why"), probed(name="tanh")], [probed()]).findings
    assert finding.summary == f"relu (eager mode, forward, float32, shape 4x8) {verb}: why."
    assert (finding.kind, finding.blames, finding.detail) == ("wrong-op", "plugin", "the stack")


def test_an_error_in_the_probe_itself_is_not_held_against_the_pair():
    judgement = judged([stopped("exception", "MemoryError", trial=""), probed(name="tanh")])
    assert not judgement.findings
    assert "relu could not be measured: MemoryError" in unseen(judgement)[0]


def test_a_fallback_is_not_counted_for_the_plugin():
    judgement = judged(
        [
            probed(),
            probed(name="dense", cpu="BiasAdd"),
            probed(name="sort", plugin="", cpu="TopKV2"),
            probed(name="gelu", plugin="", compared=0, unsupported={"float32": "not in 2.0"}),
        ]
    )
    assert not judgement.findings and not unseen(judgement)
    assert judgement.passed == (
        "3 op tests ran: 1 on the plugin, 1 partly on it, and 1 fell back to the CPU; "
        "1 more could not run here."
    )
    assert rows(judgement, "Unsupported") == [["gelu", "float32", "not in 2.0"]]
    assert [row[:3] for row in rows(judgement, "Where the op tests ran")] == [
        ["relu", "Relu", ""],
        ["dense", "Relu", "BiasAdd"],
        ["sort", "", "all"],
    ]


def test_what_was_not_compared_is_not_passed():
    saved = Saved(dtype="float32", mode="eager", direction="forward", shape="4", file="1.npy")
    assert "Nothing could confirm relu" in unseen(judged([probed(saved=[saved])]))[0]
    assert unseen(judged([probed(compared=0)])) == ["Only 0 of 1 op tests could run."]
