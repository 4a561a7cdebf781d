"""Judge the `ops` check: one finding for each probe that was wrong, crashed or hung."""

import math
from collections import defaultdict
from typing import Any

from pinprobe.checks.judgement import Judgement, backend_of, blame
from pinprobe.checks.ops.record import (
    MOST_ENDS,
    Stopped,
    failures,
    tolerance,
    unusable_types,
    uses_tf32,
)
from pinprobe.model import codes
from pinprobe.model.record import Result
from pinprobe.model.report import Finding, Table
from pinprobe.worker.backends.ops.events import OpDeviation, Probed
from pinprobe.worker.protocol import Gap

TF32 = "TF32 is on, so float32 results have a wider tolerance."
KERAS_TABLE = (
    "The op tests are of keras.ops and Keras's layers. TensorFlow's own are not applicable."
)


def judge(result: Result) -> Judgement:
    probes, stops = result.subject.of(Probed), result.subject.of(Stopped)
    tf32, control = uses_tf32(result.subject), _Control(result)
    failed = [(probe, deviations) for probe in probes if (deviations := failures(probe, tf32))]
    findings = [_wrong(result, probe, deviations, control) for probe, deviations in failed]
    findings += [_stopped(result, stop, control) for stop in stops if not _is_ours(stop)]
    ran = [probe for probe in probes if probe.compared]
    tables = [_failures(failed, tf32), _unsupported(probes), _places(ran, result.has_plugin)]
    notes = {TF32: tf32, KERAS_TABLE: backend_of(result) != "tensorflow"}
    return Judgement(
        passed=_covered(ran, len(probes) - len(ran), result.has_plugin),
        findings=findings,
        compared_with={"reference", "control"} if result.control else {"reference"},
        notes=[note for note, applies in notes.items() if applies],
        gaps=_gaps(probes, stops),
        tables=[table for table in tables if table.rows],
    )


class _Control:
    """Whether a failure is still there with the plugin hidden; None if that wasn't measured."""

    def __init__(self, result: Result) -> None:
        trace = result.control
        self._probes = {probe.name: probe for probe in trace.of(Probed)} if trace else {}
        self._stopped = {stop.name for stop in trace.of(Stopped)} if trace else set()

    def is_wrong(self, name: str, deviations: list[OpDeviation]) -> bool | None:
        probe = self._probes.get(name)
        if probe is None or not (probe.compared or probe.gaps):
            return None
        return {deviation.part for deviation in deviations} <= {
            deviation.part for deviation in failures(probe, tf32=False)
        }

    def stops(self, name: str) -> bool | None:
        return name in self._stopped or (False if name in self._probes else None)


def _is_ours(stop: Stopped) -> bool:
    """The framework's exceptions are caught as deviations, so any other is the probe's own."""
    return stop.failure.cause in ("exception", "unusable")


def _wrong(
    result: Result, probe: Probed, deviations: list[OpDeviation], control: _Control
) -> Finding:
    # A wrong forward pass spoils the gradient too, and float32 is what most people run.
    deviation = min(
        deviations, key=lambda g: (g.dtype != "float32", g.direction == "backward", -g.error)
    )
    modes = {other.mode for other in deviations if other.part[::2] == deviation.part[::2]}
    mode = "eager and graph" if len(modes) > 1 else deviation.mode
    direction = "forward" if deviation.direction == "inputs" else deviation.direction
    code, fields = _what(deviation, probe)
    return codes.finding(
        code,
        blames=blame(result, control.is_wrong(probe.name, deviations)),
        phase=probe.name,
        dtype=deviation.dtype,
        ops=[*probe.plugin.split(), *probe.cpu.split()],
        mode=mode,
        direction=direction,
        shapes=_shapes(deviation.shape),
        allowed=tolerance(deviation, uses_tf32(result.subject)),
        **{"error": deviation.error} | fields,
    )


def _what(deviation: OpDeviation, probe: Probed) -> tuple[str, dict[str, Any]]:
    """Return the code of a failed op test, and the fields that only this code has."""
    if deviation.raised:
        return "op-raises", {"error": deviation.raised.rstrip(".")}
    if deviation.direction == "inputs":
        return "op-overwrites", {}
    if not math.isfinite(deviation.error):
        return "op-not-finite", {}
    if deviation.direction == "distribution":
        return "op-distribution", {}
    if deviation.direction == "repetition":
        return "op-repeats" if deviation.error >= 1 else "op-correlates", {}
    if deviation.against_control:
        return "op-differs", {"who": "the result without the plugin", "against": "control"}
    if probe.saved or any(other.against_control for other in probe.gaps):
        return "op-differs", {"who": "its own eager result"}
    return "op-differs", {"who": "float64 NumPy", "against": "reference"}


def _shapes(words: str) -> str:
    shapes = words.split()
    return f"{'shapes' if len(shapes) > 1 else 'shape'} {', '.join(shapes)}"


def _stopped(result: Result, stop: Stopped, control: _Control) -> Finding:
    trial = {}
    if stop.trial:
        _, mode, direction, shapes = stop.trial.split(" ", 3)
        trial = {"mode": mode, "direction": direction, "shapes": _shapes(shapes)}
    return codes.finding(
        "op-stalls" if stop.failure.cause == "stall" else "op-dies",
        blames=blame(result, control.stops(stop.name)),
        phase=stop.name,
        dtype=stop.dtype or None,
        detail=stop.failure.stack,
        error=stop.failure.message,
        **trial,
    )


def _covered(ran: list[Probed], unsupported: int, has_plugin: bool) -> str:
    text = f"{len(ran)} op tests ran"
    if has_plugin:
        whole = sum(bool(probe.plugin and not probe.cpu) for probe in ran)
        partly = sum(bool(probe.plugin and probe.cpu) for probe in ran)
        fell = len(ran) - whole - partly
        text += f": {whole} on the plugin, {partly} partly on it, and {fell} fell back to the CPU"
    else:
        text += " on the CPU"
    return text + (f"; {unsupported} more could not run here." if unsupported else ".")


def _gaps(probes: list[Probed], stops: list[Stopped]) -> list[Gap]:
    ran, gaps = [probe for probe in probes if probe.compared], []
    if stop := next(filter(_is_ours, stops), None):
        gaps.append(Gap("op-not-measured", {"name": stop.name, "error": stop.failure.message}))
    if alone := [probe.name for probe in ran if probe.saved and probe.plugin]:
        gaps.append(Gap("op-not-confirmed", {"names": alone}))
    if len(ran) <= len(probes) / 2:
        gaps.append(Gap("few-ops-ran", {"ran": len(ran), "count": len(probes)}))
    if lacking := [probe.name for probe in probes if not probe.compared]:
        gaps.append(Gap("ops-unsupported", {"names": lacking}))
    if types := list(unusable_types(stops)):
        gaps.append(Gap("type-left-out", {"types": types, "count": MOST_ENDS}))
    if alone := [probe.name for probe in probes if probe.saved and not probe.plugin]:
        gaps.append(Gap("ops-without-reference", {"names": alone}))
    return gaps


def _failures(failed: list[tuple[Probed, list[OpDeviation]]], tf32: bool) -> Table:
    rows = [
        [
            probe.name,
            *deviation.part,
            deviation.shape,
            deviation.raised or f"{deviation.error:.2g}",
            f"{tolerance(deviation, tf32):g}",
        ]
        for probe, deviations in failed
        for deviation in deviations
    ]
    columns = ["test", "type", "mode", "direction", "shapes", "error (1 is 100%)", "allowed"]
    return Table(title="Failed op tests", columns=columns, rows=rows)


def _unsupported(probes: list[Probed]) -> Table:
    names = defaultdict(list)
    for probe in probes:
        for part, reason in probe.unsupported.items():
            names[part, reason].append(probe.name)
    rows = [[", ".join(found), part, reason] for (part, reason), found in names.items()]
    return Table(title="Unsupported", columns=["tests", "what", "reason"], rows=rows)


def _places(ran: list[Probed], has_plugin: bool) -> Table:
    rows = [[p.name, p.plugin, p.cpu, p.halves] for p in ran if p.plugin or p.halves]
    fell = [probe.name for probe in ran if not (probe.plugin or probe.halves)]
    if has_plugin and fell:
        rows.append([", ".join(fell), "", "all", ""])
    columns = ["test", "ops on the plugin", "ops on the CPU", "half types on the plugin"]
    return Table(title="Where the op tests ran", columns=columns, rows=rows)
