"""Do N replicas train as one device does? If they only score worse, which setting is to blame?"""

from math import inf, isfinite

from pinprobe.checks.judgement import Judgement, blame
from pinprobe.checks.replicas.record import Mismatch, Untested
from pinprobe.comparison.tolerances import RANDOM, tolerance
from pinprobe.model import codes
from pinprobe.model.base import Blame
from pinprobe.model.record import Result, Trace
from pinprobe.model.report import Finding, Table
from pinprobe.worker.protocol import Gap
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
        judgement.gaps.append(Gap("replicas-not-trained"))
        return judgement
    many = f"{replicas.count} {' and '.join(replicas.devices)} replicas"
    whole = replicas.count * replicas.batch
    judgement.passed = f"{many} train as one device does, at a global batch of {whole}."
    if (result.subject.one(Randomness) or Randomness()).training:
        judgement.gaps.append(Gap("replicas-by-range"))
    judgement.absolute = True
    if wrong := mismatches(result.subject):
        control = result.control
        shared = bool(mismatches(control)) if control and control.of(Mismatch) else None
        judgement.findings.append(_finding(replicas, wrong[0], blame(result, shared)))
    else:
        _advise(result, replicas, judgement)
    return judgement


def _finding(replicas: Replicas, wrong: Mismatch, blames: Blame | None) -> Finding:
    scalar = wrong.one is not None
    return codes.finding(
        "replicas-differ" if scalar or isfinite(wrong.error) else "replicas-not-finite",
        blames=blames,
        phase="fit",
        batch_size=replicas.count * replicas.batch,
        tensor=wrong.name,
        count=replicas.count,
        devices=" and ".join(replicas.devices),
        ours=wrong.many,
        theirs=wrong.one,
        error=None if scalar else wrong.error,
    )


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
