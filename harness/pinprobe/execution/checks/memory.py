"""Watch each entry point's memory. The other sides run only where the pair's grows or it fails."""

import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from pinprobe.execution.rig import Rig
from pinprobe.execution.turns import Player, entries_for, seat
from pinprobe.model.job import Workload
from pinprobe.model.record import Side, Trace, Traces
from pinprobe.model.turns import Samples
from pinprobe.support import system
from pinprobe.verdicts import memory

TURN_SECONDS = 0.08
MOST_SAMPLES = 240
BLOCK_BYTES = 64
"""A typical small Python object. These live outside malloc's heap, and are only counted."""
WATCH = {"quick": (1.5, 36, 12.0), "full": (60.0, 300, 180.0)}
"""The least seconds and steps, and the seconds after which a doubt must be decided."""
SOAKED = ("fit", "predict", "step")
TRACED_STEPS = 20


def measure(rig: Rig, workload: Workload) -> Traces:
    with rig.one_script_at_a_time(workload):
        return _measure(rig, workload)


def _measure(rig: Rig, workload: Workload) -> Traces:
    player = seat(rig, workload, ["subject"])["subject"]
    entries = [entry for entry in entries_for(rig, workload) if entry in player.entries]
    soaked = [entry for entry in entries if entry in SOAKED]
    share = rig.settings.soak_seconds / len(rig.settings.workloads) / max(1, len(soaked))
    doubts: dict[str, int] = {}
    for entry in entries:
        samples = _watch(rig, player, entry, share if entry in soaked else 0)
        if samples.steps and (player.failed or memory.growth(samples).sustained):
            doubts[entry] = samples.steps[-1]
        if player.failed:
            doubts[entry] = 2 * doubts.get(entry, 10)
            break
    subject = player.leave()
    sides = rig.witnesses if doubts or subject.failure else []
    with ThreadPoolExecutor(1 if workload.form == "script" else None) as pool:
        others = pool.map(lambda side: _witness(rig, workload, side, doubts), sides)
        return Traces(subject=subject, **dict(zip(sides, others, strict=True)))


def _witness(rig: Rig, workload: Workload, side: Side, steps: Mapping[str, int]) -> Trace:
    player = seat(rig, workload, [side])[side]
    for entry, count in steps.items():
        if entry in player.entries:
            _watch(rig, player, entry, 0, count)
    return player.leave()


def _watch(rig: Rig, player: Player, entry: str, soak: float, until: int | None = None) -> Samples:
    samples = Samples(entry=entry, soak=soak > 0, machine_bytes=system.this_machine().memory_bytes)
    if "seconds" not in player.ask(entry=entry):
        return samples
    player.events.append(samples)
    began, steps = time.monotonic(), 1
    pace = max(TURN_SECONDS, soak / MOST_SAMPLES)
    while answer := player.ask(steps=steps, memory=True):
        samples.seconds += answer["seconds"]
        samples.steps.append(steps + (samples.steps[-1] if samples.steps else 1))
        samples.process.append(player.probe.footprint())
        samples.allocated.append(answer["heap"] + BLOCK_BYTES * answer["blocks"])
        samples.device.append(answer["device"])
        if (
            samples.steps[-1] >= until
            if until
            else _enough(rig, samples, time.monotonic() - began, soak)
        ):
            break
        pace *= 1.02 if len(samples.steps) > MOST_SAMPLES else 1
        steps = max(1, min(int(steps * pace / answer["seconds"]), 4 * steps))
        steps = min(steps, max(1, until // 24)) if until else steps
    if until is None and not player.failed and memory.growth(samples).sustained:
        count = max(steps, TRACED_STEPS)
        before, after = (player.ask(steps=n, memory=True, trace=True) for n in (count // 4, count))
        samples.python_rate = (after["traced"] - before["traced"]) / count if after else None
    player.ask()
    return samples


def _enough(rig: Rig, samples: Samples, elapsed: float, soak: float) -> bool:
    seconds, steps, patience = WATCH[rig.settings.profile]
    if elapsed < max(seconds, soak) or len(samples.steps) < memory.FEWEST_SAMPLES:
        return False
    if samples.steps[-1] < steps and elapsed < 2 * patience:
        return False
    growth = memory.growth(samples)
    plain = growth.steady and samples.steps[-1] >= 2 * steps
    return (
        not growth.suspect
        or plain
        or (elapsed > patience and (samples.steps[-1] >= 3 * steps or elapsed > 2 * patience))
    )
