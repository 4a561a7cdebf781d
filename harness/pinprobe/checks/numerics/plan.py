"""Run `numerics` on every side, and measure how far the sides' tensors are apart."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from pinprobe.checks.numerics.judge import needs_repeats
from pinprobe.checks.numerics.record import Difference
from pinprobe.checks.numerics.witness import has_reference
from pinprobe.checks.tolerances import widest
from pinprobe.model.record import Trace, Traces
from pinprobe.supervisor.cache import Outcome
from pinprobe.supervisor.sides import Sides
from pinprobe.worker.reference import distance
from pinprobe.worker.tasks.numerics import RecordTensors
from pinprobe.worker.tasks.numerics.events import Tensor

REPEATS = 4
BUILTIN = {"quick": RecordTensors(budget=2, batch_size=16), "full": RecordTensors(budget=20)}
USERS = {"quick": RecordTensors(budget=64), "full": RecordTensors(budget=500)}


def measure(sides: Sides) -> Traces:
    builtin = sides.workload and sides.workload.builtin
    request = (BUILTIN if builtin else USERS)[sides.settings.profile]
    outcomes = sides.run_everywhere(request)
    subject = outcomes.pop("subject")
    found = {}
    for side, witness in outcomes.items():
        with sides.processor():
            found[side] = _compared(subject, witness, None)
        if needs_repeats(subject.trace, found[side]):
            nudge = widest(subject.trace, witness.trace).nudge
            again = sides.run(side, replace(request, repeats=REPEATS, nudge=nudge))
            # Without its spread, a witness can't tell a fault from the workload's own noise.
            failed = witness.trace.model_copy(update={"failure": again.trace.failure})
            with sides.processor():
                found[side] = failed if again.trace.failure else _compared(subject, witness, again)
    return Traces(subject=subject.trace, **found)


def _compared(subject: Outcome, witness: Outcome, again: Outcome | None) -> Trace:
    theirs = {tensor.key: tensor for tensor in witness.trace.of(Tensor)}
    repeats = defaultdict(list)
    for tensor in again.trace.of(Tensor) if again else []:
        repeats[tensor.key].append(tensor)
    differences = []
    for tensor in subject.trace.of(Tensor):
        # The reference outranks a witness, so what it covers needs no comparing.
        if (other := theirs.get(tensor.key)) and not has_reference(tensor):
            want = _load(witness, other)
            error, moments = _apart(_load(subject, tensor), want, other)
            difference = Difference(key=tensor.key, error=error, moments=moments)
            if again and repeats[tensor.key]:
                own = [_apart(_load(again, r), want, other) for r in repeats[tensor.key]]
                difference.spread, difference.moments_spread = map(max, zip(*own, strict=True))
            differences.append(difference)
    return witness.trace.plus(differences)


def _load(outcome: Outcome, tensor: Tensor) -> Any:
    return np.load(outcome.folder / tensor.file)


def _apart(got: Any, want: Any, tensor: Tensor) -> tuple[float, float]:
    error = distance.overall if tensor.role == "update" else distance.worst
    return error(got, want, tensor.floor), distance.moments(got, want, tensor.floor)
