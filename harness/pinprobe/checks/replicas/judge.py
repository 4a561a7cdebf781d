"""Do N replicas train as one device does? If they only score worse, which setting is to blame?"""

from math import inf, isfinite

from pinprobe.checks.judgement import Judgement, blame
from pinprobe.checks.replicas.record import Mismatch, Untested
from pinprobe.checks.tolerances import RANDOM, tolerance
from pinprobe.model.record import Result, Trace
from pinprobe.model.report import Finding, Table
from pinprobe.worker.tasks.numerics.events import Randomness
from pinprobe.worker.tasks.replicas import Replicas, Score

WEIGHTS = 0.1
"""For the weights' change as a whole. Rounding flips Adam's step wherever a gradient is tiny."""
WORSE = 0.05


def mismatches(trace: Trace) -> list[Mismatch]:
    random = (trace.one(Randomness) or Randomness()).training
    losses = 2 * tolerance(trace).trained

    def allowed(mismatch: Mismatch) -> float:
        if mismatch.one is None:
            return inf if random else max(WEIGHTS, 2 * losses)
        return 2 * RANDOM if random else losses

    return [found for found in trace.of(Mismatch) if not found.error <= allowed(found)]


def judge(result: Result) -> Judgement:
    judgement = Judgement()
    replicas = result.subject.one(Replicas)
    if result.subject.one(Untested):
        judgement.passed = "Several replicas could not be tested here."
        return judgement
    if replicas is None or not result.subject.of(Mismatch):
        judgement.undecided = "It didn't train on both one device and several."
        return judgement
    many = f"{replicas.count} {' and '.join(replicas.devices)} replicas"
    whole = replicas.count * replicas.batch
    judgement.passed = f"{many} train as one device does, at a global batch of {whole}."
    if (result.subject.one(Randomness) or Randomness()).training:
        judgement.undecided = "Some draws could not be made equal, so only ranges were compared."
        judgement.gaps.append(judgement.undecided)
    judgement.absolute = True
    if wrong := mismatches(result.subject):
        control = result.control
        shared = bool(mismatches(control)) if control and control.of(Mismatch) else None
        judgement.findings.append(
            Finding(
                kind="replica-mismatch",
                blames=blame(result, shared),
                summary=(
                    f"On {many} at a global batch of {whole}, {_how(wrong[0])}: "
                    "a fault, not a setting."
                ),
                phase="fit",
                batch_size=whole,
                tensor=wrong[0].name,
            )
        )
    else:
        _advise(result, replicas, judgement)
    return judgement


def _how(wrong: Mismatch) -> str:
    if wrong.one is not None:
        return f"{wrong.name} is {wrong.many:.4g}, against {wrong.one:.4g} on one device"
    if not isfinite(wrong.error):
        return f"{wrong.name} is NaN or infinite, unlike on one device"
    return f"{wrong.name} differs from one device's by {wrong.error:.0%}"


def _advise(result: Result, replicas: Replicas, judgement: Judgement) -> None:
    scores = sorted(result.subject.of(Score), key=lambda score: (score.batch, score.rate))
    if len(scores) != 3:
        return
    one, unscaled, scaled = scores
    rows = [
        [
            str(1 if score is one else replicas.count),
            str(score.batch),
            f"{score.rate:.3g}",
            f"{score.loss:.4g}",
        ]
        for score in scores
    ]
    columns = ["replicas", "global batch", "learning rate", "validation loss"]
    judgement.tables.append(Table(title="At equal batch per replica", columns=columns, rows=rows))
    gap = unscaled.loss - one.loss
    if not gap > WORSE * abs(one.loss):
        return
    start = (
        f"On {replicas.count} replicas at batch {replicas.batch} each, {result.workload} scores "
        f"worse (validation loss {unscaled.loss:.3g} against {one.loss:.3g}). "
        "That is a setting, not a fault:"
    )
    if unscaled.loss - scaled.loss > gap / 2:
        fix = (
            f"use batch size {scaled.batch} with learning rate {scaled.rate:.3g} "
            f"({scaled.loss:.3g})."
        )
    else:
        fix = (
            f"a scaled rate doesn't close the gap ({scaled.loss:.3g}), so keep the global batch "
            f"size at {one.batch} with learning rate {one.rate:.3g}."
        )
    judgement.advice.append(f"{start} {fix}")
