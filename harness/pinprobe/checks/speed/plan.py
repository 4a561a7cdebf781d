"""Time the sides in turns, confirm a slowdown in fresh processes, and then profile it.

Processes timed one after the other differ by up to a third on a shared machine. Turns of a few
hundredths of a second see the same machine.
"""

import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence

from pinprobe.checks.sides import Sides, at_once
from pinprobe.checks.speed import judge
from pinprobe.checks.speed.record import Timing
from pinprobe.checks.statistics import paired_ratio
from pinprobe.checks.turns import TurnTaker, entries_of, taking_turns
from pinprobe.model.base import Kind
from pinprobe.model.record import Side, Trace, Traces
from pinprobe.model.report import Speed
from pinprobe.worker.protocol import Note, Request
from pinprobe.worker.tasks.turns import Begin, Take

TURN_SECONDS = 0.03
WARM_UP_TURNS = 3
FEWEST_ROUNDS = 6
ENOUGH_TO_SEE_A_STALL = 24
PATIENCE = 3
"""How many times its budget a timing may take: to tell whether stalls recur, and for a user's
short steps, whose times are mostly waits for other threads, and scatter most."""
SECONDS_PER_SIDE = {"quick": 2.5, "full": 30.0}
PROFILED_STEPS = 5
PARTS = ("input", "cached")
CLOSE_CALL = Note(
    "A close call was not timed again, since the pair is already slower on another built-in "
    "workload. To decide it, add --check speed."
)


def measure(sides: Sides) -> Traces:
    if not sides.has_plugin:
        sides.run("subject", Request())  # It may turn out to have a GPU, and so a control.
    if not sides.is_brief_builtin:
        return Traces(**_confirmed(sides, entries_of(sides)))
    training, *others = entries_of(sides)
    found = _confirmed(sides, [training])
    limit = sides.settings.limits.slowdown
    if not others or found["subject"].failure or judge.is_slower_than_all(Traces(**found), limit):
        return Traces(**found)
    return Traces(**_joined(found, _confirmed(sides, others)))


def _confirmed(sides: Sides, entries: Sequence[str]) -> dict[Side, Trace]:
    """Time these entry points, and time again in fresh processes those that seem slower."""
    limit, faster = sides.settings.limits.slowdown, _known_to_be_faster(sides)
    found = _session(sides, sides.witnesses, 0, entries)
    for session in range(1, judge.MOST_SESSIONS):
        every = judge.doubts(Traces(**found), limit)
        doubts = [r for r in every if r.side not in faster or judge.is_far(r.ratio, limit)]
        if len(doubts) < len(every):
            found["subject"] = found["subject"].plus([CLOSE_CALL])
        if not doubts or found["subject"].failure:
            break
        against = list(dict.fromkeys(race.side for race in doubts))
        entries = [race.entry for race in doubts]
        # Each process has a small bias of its own, which matters only in a close call.
        far = {race.side for race in doubts if judge.is_far(race.ratio, limit)}
        close = [side for side in against if side not in far]
        again = sides if faster.issuperset(against) else sides.anew("subject", *close)
        found = _joined(found, _session(again, against, session, entries))
    return found


def _known_to_be_faster(sides: Sides) -> set[Side]:
    """Return the sides that fresh processes have shown to win on another built-in workload."""
    kinds: dict[Side, Kind] = {"baseline": "regresses", "control": "slower-than-cpu"}
    found = sides.found_elsewhere if sides.is_brief_builtin else ()
    return {side for side, kind in kinds.items() if kind in found}


def _joined(earlier: dict[Side, Trace], later: dict[Side, Trace]) -> dict[Side, Trace]:
    joined = dict(earlier)
    for side, trace in later.items():
        before = earlier[side]
        both = {"events": before.events + trace.events, "seconds": before.seconds + trace.seconds}
        joined[side] = (before if before.failure else trace).model_copy(update=both)
    return joined


def race(sides: Sides, entry: str | None = None) -> Speed | None:
    """Against the baseline, by default in training. None where either side fails."""
    with taking_turns(sides, ["subject", "baseline"]) as takers:
        entry = entry or next(iter(takers["subject"].entries), None)
        timings = _time(sides, takers, entry, 0) if entry else {}
        at_once(TurnTaker.finish, takers.values())
    if not entry or len(timings) < 2:
        return None
    timed = judge.TimedEntry(entry, "baseline", [(timings["subject"], timings["baseline"])])
    outcome = timed.outcome(sides.settings.limits.slowdown)
    return judge.speed_of(timed, sides.workload.name if sides.workload else None, outcome)


def _session(
    sides: Sides, against: Sequence[Side], session: int, only: Sequence[str]
) -> dict[Side, Trace]:
    with taking_turns(sides, ["subject", *against], judged=bool(against)) as takers:
        subject = takers["subject"]
        for entry in (entry for entry in subject.entries if entry in only):
            timings = _time(sides, takers, entry, session, profile=session == 1)
            if entry == "fit" and session == 1 and _lags(timings):
                for part in (part for part in PARTS if part in subject.offered):
                    _time(sides, takers, part, session)
        return {side: taker.finish() for side, taker in takers.items()}


def _time(
    sides: Sides, takers: dict[Side, TurnTaker], entry: str, session: int, profile: bool = False
) -> dict[Side, Timing]:
    """A witness goes on a little after the subject has failed, to show whose the fault is."""
    # First calls are mostly tracing, and no verdict rests on them, so they share the machine.
    firsts = at_once(lambda side: takers[side].ask(Begin(entry)).seconds, takers)
    timings = {side: Timing(entry, session, first, []) for side, first in firsts.items() if first}
    started = {side: takers[side] for side in timings}
    alone = len(started) > 1
    with sides.processor(alone=True) if alone else contextlib.nullcontext():
        steps = _warm_up(started, alone)
        _take_turns(sides, started, timings, steps, alone)
        for taker in started.values() if profile else ():
            # A profile of a recurrent model takes a second and 200 MB for each step.
            fewest = 2 if sides.is_brief_builtin else PROFILED_STEPS
            count = min(max(steps, fewest), 10 * PROFILED_STEPS)
            taker.ask(Take(count, profile=True), alone)
    timings = {side: timing for side, timing in timings.items() if not started[side].failed}
    for side, timing in timings.items():
        started[side].events.append(timing)
        started[side].ask(None)
    return timings if "subject" in timings else {}


def _take_turns(
    sides: Sides,
    takers: dict[Side, TurnTaker],
    timings: dict[Side, Timing],
    steps: int,
    alone: bool,
) -> None:
    began, limit = time.monotonic(), sides.settings.limits.slowdown
    budget = SECONDS_PER_SIDE[sides.settings.profile] * len(takers)
    longer = steps > 1 and sides.settings.profile == "quick" and not sides.shortened
    faster = _known_to_be_faster(sides)
    for rounds, order in enumerate(_orders(list(takers)), 1):
        for side in order:
            if seconds := takers[side].ask(Take(steps), alone).seconds:
                timings[side].seconds.append(seconds / steps)
        going = {side: timing for side, timing in timings.items() if not takers[side].failed}
        if "subject" not in going:
            return
        spent = time.monotonic() - began
        if rounds < FEWEST_ROUNDS or rounds % 2:
            continue
        if not alone or (going["subject"].entry in PARTS and rounds >= 2 * FEWEST_ROUNDS):
            return
        seen = rounds >= ENOUGH_TO_SEE_A_STALL or spent > budget / 3
        over = spent > budget * (PATIENCE if longer else 1)
        rough = _may_be_rough(sides, going["subject"].entry)
        judged = {side: going[side] for side in going.keys() - faster}
        enough = over or judge.settled(judged, limit, takers["subject"].worker.trace, rough)
        if seen and enough and (spent > PATIENCE * budget or not judge.may_stall(judged, limit)):
            return


def _may_be_rough(sides: Sides, entry: str) -> bool:
    """Return whether a verdict will do. Pairs are ranked by how fast they train a user's model."""
    is_model = sides.workload and not (sides.workload.builtin or sides.workload.whole)
    return sides.brief and not (is_model and entry in judge.TRAINING)


def _lags(timings: dict[Side, Timing]) -> bool:
    others = (timing for side, timing in timings.items() if side != "subject")
    return any(paired_ratio(timings["subject"].seconds, t.seconds).value > 1 for t in others)


def _warm_up(takers: dict[Side, TurnTaker], alone: bool) -> int:
    """Returns the steps in a turn. They are the same on every side, and so is their data."""
    steps = 1
    for _ in range(WARM_UP_TURNS):
        slowest = max((t.ask(Take(steps), alone).seconds or 0 for t in takers.values()), default=0)
        steps = max(1, min(round(steps * TURN_SECONDS / max(slowest, 1e-6)), 30 * steps))
    return steps


def _orders(sides: list[Side]) -> Iterator[list[Side]]:
    """ABBA, so that drift cancels; with three sides, each takes the middle in turn."""
    rotations = [
        sides[start:] + sides[:start] for start in range(max(1, len(sides) * (len(sides) > 2)))
    ]
    return itertools.cycle(order for ahead in rotations for order in (ahead, ahead[::-1]))
