"""Run a task on every side, and again with the conventions in which they differ made alike."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from pinprobe.checks.conventions import Aligned, differing
from pinprobe.checks.sides import Outcome, Sides
from pinprobe.model.record import Side
from pinprobe.worker.compared import Compared
from pinprobe.worker.protocol import REPEATED_ROWS

R = TypeVar("R", bound=Compared)


def run_aligned(
    sides: Sides,
    request: R,
    run: Callable[[R], dict[Side, Outcome]] | None = None,
    from_scratch: bool = False,
) -> tuple[R, dict[Side, Outcome]]:
    """Returns the request that counted, and its outcomes."""
    run = run or sides.run_everywhere
    key = repr((sides.targets.subject, sides.targets.baseline, sides.workload))
    # What the run's earlier checks have found spares the later ones a first round.
    known: list[Aligned] = sides.learned.setdefault(key, [])
    is_builtin = bool(sides.workload and sides.workload.builtin)
    request = replace(request, in_place=is_builtin, brief=sides.is_brief_builtin)
    known, earlier = [] if from_scratch else known, None
    # Only TensorFlow has sparse gradients, and this run of it serves other back ends alone.
    presumed = {REPEATED_ROWS} if sides.brief and sides.target("baseline").numpy_data else set()
    while True:
        names = {found.name for found in known}
        request = replace(request, aligned=tuple(sorted(names | presumed)))
        outcomes = run(request)
        subject = outcomes["subject"]
        if earlier and earlier[1]["subject"].trace.failure and not subject.trace.failure:
            return earlier  # The failure is in the very thing that was made alike.
        found = (differing(subject.trace, side, each.trace) for side, each in outcomes.items())
        new = [each for some in found for each in some if each.name not in names]
        known += new
        if all(each.name in presumed for each in new):
            return request, outcomes | {
                "subject": replace(subject, trace=subject.trace.plus(known))
            }
        earlier = request, outcomes
