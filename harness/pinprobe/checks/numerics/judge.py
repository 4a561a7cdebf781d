"""Are the outputs, gradients and updates right, from the first step?

There is no vote: the float64 reference outranks the control and the baseline, and a witness that
fails its own reference is not heard.
"""

from collections import defaultdict
from math import isfinite

from pinprobe.checks.failures import gist
from pinprobe.checks.judgement import Judgement, blame
from pinprobe.checks.numerics.witness import Measure, Witness, has_reference, own_measures
from pinprobe.model.base import Blame
from pinprobe.model.record import Result, Trace
from pinprobe.model.report import Chart, Finding, Series
from pinprobe.support.units import listing
from pinprobe.worker.tasks.numerics.events import Attempt, Tensor

FINITE = "finite"
NAMES = {
    "reference": "the float64 reference",
    "eager": "an eager call of the same model",
    "outputs": "the loss recomputed from the outputs",
    "control": "the same pair without its plugin",
}


def judge(result: Result) -> Judgement:
    judgement = Judgement()
    witnesses = _witnesses(result, judgement)
    tensors = result.subject.of(Tensor)
    measures = [*_unfinite(result.subject, witnesses), *own_measures(result.subject)]
    measures += [measure for witness in witnesses for measure in witness.measures()]
    order = {tensor.key: place for place, tensor in enumerate(tensors)}
    wrong = sorted((m for m in measures if m.wrong), key=lambda m: _earliest(m.tensor, order))
    if wrong:
        judgement.findings.append(_finding(result, wrong))
    _refusals(result, judgement)
    judgement.passed = _covered(result, tensors, measures)
    judgement.charts = _charts(measures)
    compared = any(m.against in ("reference", "control", "baseline") for m in measures)
    if tensors and not compared and result.witnesses():
        judgement.undecided = "No witness could be compared with it. " + " ".join(judgement.notes)
    return judgement


def needs_repeats(subject: Trace, witness: Trace) -> bool:
    """Whether the verdict could depend on how much the witness differs from itself."""
    if any(m.wrong for trace in (subject, witness) for m in own_measures(trace)):
        return False
    return any(m.wrong for m in Witness("", witness, subject).measures())


def _earliest(tensor: Tensor, order: dict[str, int]) -> tuple[int, int]:
    return tensor.step if tensor.batch or tensor.entry == "step" or not tensor.step else 99, order[
        tensor.key
    ]


def _witnesses(result: Result, judgement: Judgement) -> list[Witness]:
    heard = []
    for side, trace in result.witnesses().items():
        if trace.failure:
            judgement.notes.append(f"The {side} stopped early: {trace.failure.message[:200]}")
        if any(measure.wrong for measure in own_measures(trace)):
            judgement.notes.append(f"The {side} is itself wrong, so it was not a witness.")
            continue
        heard.append(witness := Witness(side, trace, result.subject))
        if witness.unlike:
            judgement.notes.append(f"The {side} was compared by range only: {witness.unlike}.")
    return heard


def _unfinite(trace: Trace, witnesses: list[Witness]) -> list[Measure]:
    """A metric, or a batch of one, may be NaN by its definition; then a witness is too."""

    def counts(tensor: Tensor) -> bool:
        others = [w.tensors[tensor.key].finite for w in witnesses if tensor.key in w.tensors]
        return any(others) or (tensor.own and tensor.role in ("loss", "output", "update"))

    bad = (tensor for tensor in trace.of(Tensor) if not tensor.finite and counts(tensor))
    return [Measure(tensor, FINITE, float("inf"), 0) for tensor in bad]


def _finding(result: Result, wrong: list[Measure]) -> Finding:
    first, tensor = wrong[0], wrong[0].tensor
    where = f"in {tensor.entry} at {'epoch' if 'data' in tensor.entry else 'step'} {tensor.step}"
    where += f" with batch size {tensor.batch}" if tensor.batch else ""
    what = {"loss": f"the {tensor.label}", "metric": f"the {tensor.label}"}.get(tensor.role)
    what = what or tensor.label
    if not tensor.step:
        where = "before step 1"
        what = f"the data's {tensor.label}" if tensor.role == "data" else what
    summary = f"{where[0].upper()}{where[1:]}, {what} {_how(result, first)}."
    return Finding(
        kind="diverges",
        blames=_blame(result, wrong),
        summary=summary,
        phase=tensor.entry,
        step=tensor.step,
        batch_size=tensor.batch,
        tensor=tensor.label,
    )


def _how(result: Result, measure: Measure) -> str:
    if measure.against == FINITE:
        return "is NaN or infinite"
    who = NAMES.get(measure.against, f"the baseline {result.baseline_id}")
    if not isfinite(measure.error):
        return f"differs from {who} in its shape, or is not finite"
    figures = f"{measure.error:.2g} of its size, where {measure.allowed:.2g} is allowed"
    if measure.tensor.value is not None and measure.right is not None:
        figures += f" ({measure.tensor.value:.5g} against {measure.right:.5g})"
    return f"differs from {who} by {figures}"


def _blame(result: Result, wrong: list[Measure]) -> Blame | None:
    first, control = wrong[0], result.control
    theirs = {tensor.key: tensor for tensor in control.of(Tensor)} if control else {}
    if control is None or first.tensor.key not in theirs:
        return blame(result, None)
    if first.against == FINITE:
        return blame(
            result, not all(t.finite for t in theirs.values() if t.role == first.tensor.role)
        )
    if first.against in ("control", "baseline"):
        return blame(result, not any(m.against == "control" for m in wrong))
    return blame(result, any(m.wrong for m in own_measures(control)))


def _refusals(result: Result, judgement: Judgement) -> None:
    done = {
        side: {(attempt.entry, attempt.batch) for attempt in trace.of(Attempt) if not attempt.error}
        for side, trace in result.witnesses().items()
    }
    refused = [attempt for attempt in result.subject.of(Attempt) if attempt.error]
    for attempt in refused:
        if able := [side for side in done if (attempt.entry, attempt.batch) in done[side]]:
            size = f" with batch size {attempt.batch}" if attempt.batch else ""
            cause = gist(attempt.error or "")
            judgement.findings.append(
                Finding(
                    kind="crashes",
                    blames=blame(result, "control" not in able),
                    summary=f"{attempt.entry}{size} fails, and works on the {able[0]}: {cause}",
                    phase=attempt.entry,
                    batch_size=attempt.batch,
                    detail=attempt.error or "",
                )
            )
            return
    if refused:
        names = [a.entry + (f" at batch size {a.batch}" if a.batch else "") for a in refused]
        judgement.notes.append(f"Left out, since the model refuses them: {listing(names)}.")


def _covered(result: Result, tensors: list[Tensor], measures: list[Measure]) -> str:
    if not tensors:
        return "The steps ran, and returned no numbers to compare."
    sizes = sorted({tensor.batch for tensor in tensors if tensor.batch})
    span = f"{len(tensors)} tensors over {max(tensor.step for tensor in tensors)} steps"
    span += f" at batch sizes {', '.join(map(str, sizes))}" if sizes else ""
    heard = {measure.against for measure in measures}
    names = [NAMES["reference"]] if any(map(has_reference, tensors)) else []
    names += [f"the {side}" for side in result.witnesses() if side in heard]
    if not names:
        return f"{span} are finite; there was no reference or other side to compare with."
    return f"{span} agree with {' and '.join(names)}."


def _charts(measures: list[Measure]) -> list[Chart]:
    worst: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for measure in measures:
        step = measure.tensor.step
        if step and measure.allowed and isfinite(measure.error):
            share = max(measure.error / measure.allowed, 1e-6)
            worst[measure.against][step] = max(worst[measure.against].get(step, 0), share)
    series = [
        Series(label=f"against {who}", x=sorted(shares), y=[shares[s] for s in sorted(shares)])
        for who, shares in worst.items()
    ]
    if not series:
        return []
    steps = [1, max(line.x[-1] for line in series)]
    series.append(Series(label="tolerance", x=steps, y=[1, 1]))
    title = "Largest error by step"
    return [
        Chart(title=title, x_label="step", y_label="error / tolerance", series=series, log=True)
    ]
