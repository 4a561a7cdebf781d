"""Run a script on a leading side, then on the others, which follow it."""

import contextlib
from dataclasses import replace
from functools import partial
from pathlib import Path

from pinprobe.checks.aligning import run_aligned
from pinprobe.checks.script import plain
from pinprobe.checks.script.leaving import comparing
from pinprobe.checks.script.leaving.record import Alike
from pinprobe.checks.script.record import Source
from pinprobe.checks.sides import Outcome, Sides, at_once
from pinprobe.comparison.comparer import Noise
from pinprobe.comparison.lines import by_line, reached
from pinprobe.comparison.record import Reached
from pinprobe.comparison.tolerances import widest
from pinprobe.model.record import Side, Trace, Traces
from pinprobe.support.privacy import scrub_code
from pinprobe.worker.observations import FILE, read
from pinprobe.worker.protocol import Gap
from pinprobe.worker.source import read_source
from pinprobe.worker.tasks.script import FollowScript
from pinprobe.worker.tasks.script.events import Shortened

LONGEST_SOURCE = 200_000


def measure(sides: Sides) -> Traces:
    runs = _Runs(sides)
    # The script's own sparse gradients must be run too, whatever other checks have found.
    _, outcomes = run_aligned(sides, FollowScript(), runs.everywhere, from_scratch=True)
    with sides.processor():
        observed = {side: read(outcome.folder / FILE) for side, outcome in outcomes.items()}
        found = {s: o.trace.plus(reached(observed[s])) for s, o in outcomes.items()}
    tolerance, noise = widest(*found.values()), Noise()
    witnesses = [side for side in found if side != "subject"]
    unshared = any(seen.unshared for seen in observed["subject"].values())
    renamed = bool(sides.targets.subject.rewritten)
    repeats: list[Outcome] = []
    for again in (False, True):
        with sides.processor():
            lines = {
                side: by_line(observed["subject"], observed[side], noise, tolerance)
                for side in witnesses
            }
            left = comparing.compare(outcomes, repeats, tolerance, unshared, renamed)
        wrong = any(a.wrong for some in lines.values() for n in some for a in n.kept)
        if again or not (wrong or comparing.any_differs(left)):
            break
        reruns = runs.reruns(tolerance.nudge)
        repeats = [outcomes[runs.leader], *reruns]
        with sides.processor():
            loaded = [read(outcome.folder / FILE) for outcome in reruns]
            noise = Noise(observed[runs.leader], loaded)
    found |= {side: found[side].plus([*lines[side], *left[side]]) for side in witnesses}
    if drawn := sorted({n for seen in observed["subject"].values() for n in seen.unshared}):
        gap = Gap("later-draws-differ", {"names": drawn})
        found["subject"] = found["subject"].plus([gap])
    if sides.workload and sides.workload.allow_write:
        gap = Gap("allowed-writes-not-compared", {"paths": sides.workload.allow_write})
        found["subject"] = found["subject"].plus([gap])
    found["subject"] = plain.confirmed(sides, found["subject"]).plus(_sources(sides, found))
    return Traces(**found)


class _Runs:
    def __init__(self, sides: Sides) -> None:
        self.sides = sides
        self.leader: Side = "subject"
        self.following = FollowScript()

    def everywhere(self, request: FollowScript) -> dict[Side, Outcome]:
        sides, found = self.sides, {}
        # The baseline leads, unless it stops early and there is a control.
        for self.leader in sorted(sides.witnesses) or ["subject"]:
            led, found[self.leader] = self._lead(request)
            if not found[self.leader].trace.failure:
                break
        self.following = replace(led, leader=str(found[self.leader].folder))
        if not found[self.leader].trace.runtime:
            self.leader, self.following = "subject", request
        others = [side for side in ("subject", *sides.witnesses) if side not in found]
        found |= at_once(self._follow, others)
        if any(side not in found for side in sides.witnesses):  # It turned out to have a GPU.
            return self.everywhere(request)
        return found

    def reruns(self, nudge: float) -> list[Outcome]:
        requests = [replace(self.following, nudge=each) for each in (nudge, -nudge)]
        return list(at_once(partial(self.sides.run, self.leader), requests).values())

    def _lead(self, request: FollowScript) -> tuple[FollowScript, Outcome]:
        """A script that fails when it is shortened is tried again with all of its epochs."""
        sides = self.sides

        def start(side: Side) -> Outcome | None:
            if side == self.leader:
                return sides.run(side, request)
            sides.start_ahead(side, request)
            return None

        outcome = at_once(start, dict.fromkeys([self.leader, "subject"]))[self.leader]
        assert outcome
        failure = outcome.trace.failure
        if failure and failure.cause == "exception" and _may_be_shortening(outcome.trace):
            longer = replace(request, keep_epochs=True)
            again = sides.run(self.leader, longer)
            if not again.trace.failure or again.trace.failure.message != failure.message:
                return longer, again
        return request, outcome

    def _follow(self, side: Side) -> Outcome:
        outcome = self.sides.run(side, self.following)
        failure = outcome.trace.failure
        if failure and failure.message.startswith("AssertionError") and self.following.leader:
            return self.sides.run(side, replace(self.following, own_results=True))
        return outcome


def _may_be_shortening(trace: Trace) -> bool:
    """Whether epochs, turns or rows were left out, which `keep_epochs` would bring back."""
    return any(event.counted for event in trace.of(Shortened))


def _sources(sides: Sides, traces: dict[Side, Trace]) -> list[Source]:
    assert sides.workload
    path = Path(sides.workload.path)
    files = [line.file for trace in traces.values() for line in trace.of(Reached)]
    files += [line.file for trace in traces.values() for line in trace.of(Alike) if line.file]
    sources = []
    for file in dict.fromkeys([path.name, *files]):
        with contextlib.suppress(OSError, ValueError, SyntaxError):  # The script may have made it.
            sources.append(
                Source(file, scrub_code(read_source(path.parent / file)[:LONGEST_SOURCE]))
            )
    return sources
