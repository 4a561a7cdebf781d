"""Time the sides in turns, confirm a slowdown in fresh processes, and then profile it.

Processes timed one after the other differ by up to a third on a shared machine. Turns of a few
hundredths of a second see the same machine.
"""

import itertools
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from pinprobe.execution.rig import Rig
from pinprobe.execution.turns import Player, entries_for, seat
from pinprobe.model.job import Workload
from pinprobe.model.record import Side, Trace, Traces
from pinprobe.model.turns import Profiled, Timing
from pinprobe.verdicts import speed
from pinprobe.verdicts.statistics import paired_ratio

TURN_SECONDS = 0.03
WARM_UP_TURNS = 3
FEWEST_ROUNDS = 6
SECONDS_PER_SIDE = {"quick": 2.5, "full": 30.0}
PROFILED_STEPS = 5
PARTS = ("input", "cached")


def measure(rig: Rig, workload: Workload) -> Traces:
    limit = rig.settings.limits.slowdown
    found = _session(rig, workload, 0, entries_for(rig, workload), None)
    for session in range(1, speed.MOST_SESSIONS):
        doubts = speed.doubts(Traces(**found), limit)
        if not doubts or found["subject"].failure:
            break
        rig.close()  # Only fresh processes can confirm what these showed.
        entries = list(dict.fromkeys(entry for entry, _ in doubts))
        again = _session(rig, workload, session, entries, {side for _, side in doubts})
        for side, trace in again.items():
            found[side] = trace.model_copy(
                update={
                    "events": found[side].events + trace.events,
                    "seconds": found[side].seconds + trace.seconds,
                }
            )
    return Traces(**found)


def compare(rig: Rig, workload: Workload, entry: str) -> float | None:
    """The subject's time per step over the baseline's, or None where either fails."""
    players = seat(rig, workload, ["subject", "baseline"])
    timings = _time(rig, players, entry, 0)
    for player in players.values():
        player.leave()
    if len(timings) < 2:
        return None
    return paired_ratio(timings["subject"].seconds, timings["baseline"].seconds).value


def _session(
    rig: Rig, workload: Workload, session: int, entries: Sequence[str], only: set[Side] | None
) -> dict[Side, Trace]:
    def sides() -> list[Side]:
        return ["subject", *(side for side in rig.witnesses if only is None or side in only)]

    players = seat(rig, workload, sides())
    players |= seat(rig, workload, [side for side in sides() if side not in players])
    offered = players["subject"].entries
    for entry in (entry for entry in entries if entry in offered):
        timings = _time(rig, players, entry, session, profile=session == 1)
        if entry == "fit" and session == 1 and _lags(timings):
            for part in (part for part in PARTS if part in offered):
                _time(rig, players, part, session)
    return {side: player.leave() for side, player in players.items()}


def _time(
    rig: Rig, players: dict[Side, Player], entry: str, session: int, profile: bool = False
) -> dict[Side, Timing]:
    """A witness goes on a little after the subject has failed, to show whose the fault is."""
    # First calls are mostly tracing, which takes one core, and no verdict rests on them.
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda player: player.ask(entry=entry).get("seconds"), players.values())
        firsts = dict(zip(players, answers, strict=True))
    timings = {
        side: Timing(entry=entry, session=session, first_call=first, seconds=[])
        for side, first in firsts.items()
        if first is not None
    }
    started = {side: players[side] for side in timings}
    steps = _warm_up(started)
    subject = players["subject"].probe.trace()
    deadline = time.monotonic() + SECONDS_PER_SIDE[rig.settings.profile] * len(started)
    for rounds, order in enumerate(_orders(list(started)), 1):
        for side in order:
            if seconds := started[side].ask(steps=steps).get("seconds"):
                timings[side].seconds.append(seconds / steps)
        timings = {side: timing for side, timing in timings.items() if not started[side].failed}
        if "subject" not in timings:
            break
        if rounds >= FEWEST_ROUNDS and rounds % 2 == 0:
            rough = entry in PARTS and rounds >= 2 * FEWEST_ROUNDS
            if (
                rough
                or time.monotonic() > deadline
                or speed.settled(timings, rig.settings.limits.slowdown, subject)
            ):
                break
    for side, timing in timings.items():
        started[side].events += [
            timing,
            *(_profile(started[side], entry, steps) if profile else []),
        ]
        started[side].ask()
    return timings if "subject" in timings else {}


def _lags(timings: dict[Side, Timing]) -> bool:
    others = (timing for side, timing in timings.items() if side != "subject")
    return any(paired_ratio(timings["subject"].seconds, t.seconds).value > 1 for t in others)


def _warm_up(players: dict[Side, Player]) -> int:
    """Returns the steps in a turn. They are the same on every side, and so is their data."""
    steps = 1
    for _ in range(WARM_UP_TURNS):
        slowest = max((p.ask(steps=steps).get("seconds", 0) for p in players.values()), default=0)
        steps = max(1, min(round(steps * TURN_SECONDS / max(slowest, 1e-6)), 30 * steps))
    return steps


def _orders(sides: list[Side]) -> Iterator[list[Side]]:
    """ABBA, so that drift cancels; with three sides, each takes the middle in turn."""
    rotations = [
        sides[start:] + sides[:start] for start in range(max(1, len(sides) * (len(sides) > 2)))
    ]
    return itertools.cycle(order for ahead in rotations for order in (ahead, ahead[::-1]))


def _profile(player: Player, entry: str, steps: int) -> list[Profiled]:
    steps = min(max(steps, PROFILED_STEPS), 10 * PROFILED_STEPS)
    found = player.ask(steps=steps, profile=True)
    if not found:
        return []
    shares = {key: found[key] / steps for key in ("tracing", "input", "busy") if key in found}
    ops = {op: seconds / steps for op, seconds in found.get("ops", {}).items()}
    return [Profiled(entry=entry, ops=ops, **shares)]
