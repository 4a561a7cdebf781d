"""Judging the lines of a whole script."""

import pytest

from pinprobe.comparison.record import Apart, Line, Reached
from pinprobe.worker.protocol import Gap
from pinprobe.worker.tasks.script.events import BadReload, FitOrder
from tests.checks.recorded import judged, trace


def at(line, **fields):
    return Reached("w.py", line, "model.evaluate", 1, 1, **fields)


def compared(line, *kept):
    return Line("w.py", line, "model.evaluate", compared=5, kept=list(kept))


def loss(stage=""):
    return Apart(0, stage, "the loss", "loss", 0.5, 3e-4, ours=3.0, theirs=2.0)


def codes(judgement):
    return [known.code for known in judgement.cell.known_differences]


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict", "known"),
    [
        (0, 0.5, "ok", ["baseline-changes-on-reload"]),
        (0.5, 0, "diverges", []),
        (0.2, 0.5, "diverges", []),
    ],
)
def test_a_result_that_changes_on_reload_is_the_fault_of_the_side_where_it_does(
    ours, theirs, verdict, known
):
    subject = trace(at(9, twin_line=5, from_twin=ours))
    baseline = trace(at(9, twin_line=5, from_twin=theirs), compared(9, loss()))
    found = judged("script", subject, baseline=baseline)
    assert (found.cell.verdict, codes(found)) == (verdict, known)


def test_the_baselines_fault_excuses_no_other_line():
    subject = trace(at(9, twin_line=5), at(12))
    theirs = at(9, twin_line=5, from_twin=0.5), at(12), compared(9, loss()), compared(12, loss())
    assert [f.line for f in judged("script", subject, baseline=trace(*theirs)).findings] == [12]


def test_weights_that_only_the_baseline_loses_are_a_known_difference():
    lost = BadReload("w.py", 9, "load_model", 5, ["dense/kernel"])
    baseline = trace(at(9), lost, compared(9, loss()))
    mended, both = (judged("script", trace(at(9), *own), baseline=baseline) for own in ([], [lost]))
    assert (mended.cell.verdict, codes(mended)) == ("ok", ["baseline-loses-weights"])
    assert (both.cell.verdict, codes(both)) == ("diverges", [])


def test_nan_on_the_baseline_alone_is_a_known_difference_and_never_ok():
    found = judged("script", trace(at(9)), baseline=trace(at(9, unfinite="\nloss"), compared(9)))
    assert (found.cell.verdict, codes(found)) == ("measured", ["baseline-gives-nan"])


def test_a_line_that_only_draws_is_named_where_its_pattern_differs():
    repeats = Apart(9, "", "its real draws repeat other ones", "pattern", 1, 0, ours=1, theirs=0)
    baseline = trace(at(9), compared(9), Line("w.py", 3, "initializer", kept=[repeats]))
    [finding] = judged("script", trace(at(9)), baseline=baseline).findings
    assert finding.summary == (
        "w.py:3, `initializer`: its real draws repeat other ones, but not on the baseline base."
    )


def test_a_fit_that_shuffles_only_once_is_noted():
    baseline = trace(at(9), compared(9), FitOrder("w.py", 9, True))
    found = judged("script", trace(at(9), FitOrder("w.py", 9, False)), baseline=baseline)
    assert found.cell.verdict == "ok"
    assert "anew for each epoch on the baseline base, but not here" in found.warnings[0]


def test_a_patch_that_either_side_could_not_make_forbids_ok():
    gap = Gap("patch-missing", {"target": "Model.fit", "purpose": "follow it"})
    for ours, theirs in (([gap], []), ([], [gap])):
        cell = judged(
            "script", trace(at(9), *ours), baseline=trace(at(9), compared(9), *theirs)
        ).cell
        assert (cell.verdict, "has no `Model.fit`" in cell.summary) == ("inconclusive", True)
