import pytest

from pinprobe.checks.cells import judge_result
from pinprobe.checks.numerics.record import Difference
from pinprobe.worker.protocol import Placement
from pinprobe.worker.tasks.numerics.events import Attempt, Randomness, Tensor
from tests.checks.recorded import RUNTIME, found, judged, result, trace


def tensor(error=None, slack=0, **fields):
    checks = [] if error is None else [{"against": "reference", "error": error, "slack": slack}]
    place = {"entry": "fit", "step": 1, "batch": 7, "trained": False, "training": True, "own": True}
    what = {"role": "loss", "name": "loss", "label": "loss", "shape": [], "finite": True}
    return Tensor(**place | what | fields, floor=0.01, checks=checks)


def apart(error, spread=0.0, *more, **fields):
    own = tensor(**fields)
    spreads = {"spread": spread, "moments_spread": spread if own.role == "update" else 0}
    return trace(own, Difference(key=own.key, error=error, moments=error, **spreads), *more)


def test_a_finding_names_the_first_step_batch_size_and_tensor():
    subject = trace(
        tensor(0.9, step=3), tensor(1e-7), tensor(0.2, step=2, name="g", label="g", role="gradient")
    )
    [finding] = judged("numerics", subject).findings
    assert (finding.step, finding.batch_size, finding.tensor) == (2, 7, "g")
    assert "by 20%, where 0.03% is allowed" in finding.summary


@pytest.mark.parametrize(("control", "blames"), [(1e-7, "plugin"), (0.5, "tensorflow")])
def test_the_control_decides_the_blame_and_never_the_verdict(control, blames):
    sides = {"control": trace(tensor(control)), "baseline": trace(tensor(0.5))}
    assert found(judged("numerics", trace(tensor(0.5)), **sides)) == [("diverges", blames)]


def test_rounding_and_ties_are_ok_and_a_gpu_gets_more_room():
    gpu = RUNTIME | {"devices": [{"type": "GPU"}]}
    assert not judged("numerics", trace(tensor(1e-4), tensor(0.016, slack=0.016, step=2))).findings
    assert judged("numerics", trace(tensor(8e-4))).findings
    assert not judged("numerics", trace(tensor(8e-4), runtime=gpu)).findings


def test_a_baseline_that_fails_its_own_reference_is_not_used():
    baseline = apart(0.5, 0, tensor(0.5, step=2))
    cell = judged("numerics", trace(tensor(), tensor(1e-7, step=2)), baseline=baseline).cell
    assert (cell.verdict, cell.compared_with) == ("inconclusive", ["reference"])
    assert "wasn't used" in cell.gaps[0]


def test_what_only_the_baseline_has_wrong_is_a_known_difference():
    mended, both = (
        judged("numerics", trace(tensor(error)), baseline=trace(tensor(0.5))).cell
        for error in (1e-7, 0.5)
    )
    assert [known.code for known in mended.known_differences] == ["baseline-is-wrong"]
    assert (mended.verdict, both.verdict, both.known_differences) == ("ok", "diverges", [])


def test_ok_needs_a_comparison():
    alone, held = (judged("numerics", trace(tensor(error))).cell for error in (None, 1e-7))
    assert (alone.verdict, alone.compared_with) == ("measured", [])
    assert "only checked to be finite" in alone.gaps[0]
    assert (held.verdict, held.compared_with, held.gaps) == ("ok", ["reference"], [])


def test_a_tolerance_that_the_witnesss_spread_has_made_useless_is_a_gap():
    cell = judged("numerics", trace(tensor()), baseline=apart(0.1, 0.2)).cell
    assert cell.verdict == "inconclusive"
    assert "sensitive to rounding to be compared: loss" in cell.gaps[0]


def test_an_update_that_is_all_rounding_is_a_gap_and_a_reversed_one_is_not():
    update = {"role": "update", "name": "key/bias", "label": "the update of key/bias"}
    noise = judged("numerics", trace(tensor(**update)), baseline=apart(1.6, 0.25, **update))
    assert not noise.findings
    assert "sensitive to rounding" in noise.cell.gaps[0]
    assert judged("numerics", trace(tensor(**update)), baseline=apart(2, 0.1, **update)).findings


def test_a_failure_of_our_own_call_is_a_note_for_a_script():
    refused = Attempt(entry="evaluate", batch=7, error="ValueError: no", only_fits=True)
    able = trace(Attempt(entry="evaluate", batch=7, error=None))
    judgement = judged("numerics", trace(tensor(1e-7), refused), baseline=able)
    assert judgement.cell.verdict == "ok"
    assert "pinprobe's own call" in judgement.differences[0]


def test_a_difference_counts_only_beyond_the_witnesss_own_spread():
    assert judged("numerics", trace(tensor()), baseline=apart(0.1, 0.05)).cell.verdict == "ok"
    [finding] = judged("numerics", trace(tensor()), baseline=apart(0.1, 1e-5)).findings
    assert "differs from the baseline base" in finding.summary


def test_draws_that_are_not_shared_are_judged_by_range_and_never_ok():
    whole = {"batch": None, "trained": True, "value": 1.0}
    for error, verdict in ((0.2, "inconclusive"), (2.0, "diverges")):
        baseline = apart(error, 0.0, Randomness(training=True), **whole)
        assert judged("numerics", trace(tensor(**whole)), baseline=baseline).cell.verdict == verdict


def test_one_outputs_share_of_the_loss_is_compared_batch_by_batch_only():
    for batch, verdict in ((None, "ok"), (7, "diverges")):
        part = {"role": "metric", "name": "price_loss", "batch": batch}
        subject = trace(tensor(1e-7), tensor(**part))
        assert judged("numerics", subject, baseline=apart(0.1, **part)).cell.verdict == verdict


def test_nan_counts_unless_it_is_the_definitions():
    assert judged("numerics", trace(tensor(finite=False))).cell.verdict == "diverges"
    odd = tensor(finite=False, own=False)
    assert judged("numerics", trace(odd)).cell.verdict == "measured"
    assert judged("numerics", trace(odd), baseline=trace(tensor())).cell.verdict == "diverges"


def test_a_refused_batch_size_is_a_crash_only_where_a_witness_takes_it():
    refused = trace(tensor(1e-7), Attempt(entry="predict", batch=1, error="ValueError: no"))
    able = trace(Attempt(entry="predict", batch=1, error=None))
    assert judged("numerics", refused, control=refused).cell.verdict == "ok"
    assert found(judged("numerics", refused, control=able)) == [("crashes", "plugin")]


def test_a_control_that_still_ran_the_plugin_is_no_witness():
    ran = Placement(ops=[{"op": "_Fused", "device": "CPU", "plugin": True}])
    assert found(judged("numerics", trace(tensor(0.5), ran), control=trace(tensor(0.5), ran))) == [
        ("diverges", None)
    ]


def test_a_plugin_that_replaces_a_stock_kernel_still_has_a_control():
    def ran(plugin):
        return Placement(
            ops=[{"op": op, "device": "CPU", "plugin": plugin} for op in ("NoOp", "Relu")]
        )

    sides = trace(tensor(0.5), ran(True)), trace(tensor(1e-7), ran(False))
    assert found(judged("numerics", sides[0], control=sides[1])) == [("diverges", "plugin")]


def test_a_changed_baseline_never_turns_a_finding_into_ok():
    stored = result("numerics", trace(tensor()), baseline=apart(0.5))
    assert judge_result(stored, baseline_changed=True).cell.verdict == "inconclusive"
