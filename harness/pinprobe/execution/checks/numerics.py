"""Run `numerics` on every side, and measure how far the sides' tensors are apart."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from pinprobe.execution.probe import Order
from pinprobe.execution.rig import Outcome, Rig
from pinprobe.model.job import Workload
from pinprobe.model.numerics import Difference, Tensor
from pinprobe.model.record import Trace, Traces
from pinprobe.probe import distance
from pinprobe.verdicts.lockstep import has_reference
from pinprobe.verdicts.numerics import needs_repeats
from pinprobe.verdicts.tolerances import widest

REPEATS = 4
BUILTIN = {"quick": {"budget": 2, "batch_size": 16}, "full": {"budget": 20}}
USERS = {"quick": {"budget": 64}, "full": {"budget": 500}}
"""`budget` is the most batches in an epoch of the untouched data."""


def measure(rig: Rig, workload: Workload) -> Traces:
    order = Order(
        "numerics", workload, (BUILTIN if workload.builtin else USERS)[rig.settings.profile]
    )
    outcomes = rig.run_everywhere(order)
    subject = outcomes.pop("subject")
    sides = {}
    for side, witness in outcomes.items():
        sides[side] = _compared(subject, witness, None)
        if needs_repeats(subject.trace, sides[side]):
            nudge = widest(subject.trace, witness.trace).nudge
            options = {**order.options, "repeats": REPEATS, "nudge": nudge}
            again = rig.run(side, replace(order, options=options))
            # Without its spread, a witness can't tell a fault from the workload's own noise.
            failed = witness.trace.model_copy(update={"failure": again.trace.failure})
            sides[side] = failed if again.trace.failure else _compared(subject, witness, again)
    return Traces(subject=subject.trace, **sides)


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
            differences.append(difference.line())
    return witness.trace.plus(differences)


def _load(outcome: Outcome, tensor: Tensor) -> Any:
    return np.load(outcome.folder / tensor.file)


def _apart(got: Any, want: Any, tensor: Tensor) -> tuple[float, float]:
    error = distance.overall if tensor.role == "update" else distance.worst
    return error(got, want, tensor.floor), distance.moments(got, want, tensor.floor)
