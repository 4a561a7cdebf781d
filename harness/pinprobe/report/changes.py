"""What differs between two snapshots, pair by pair."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import get_args

from pinprobe.model.changes import Change, Changes, PairChanges, Topic
from pinprobe.model.report import Row
from pinprobe.report.snapshots import Snapshot
from pinprobe.support.units import size

Facts = dict[tuple[Topic, str], str]


def compare(before: Snapshot, after: Snapshot) -> Changes:
    pairs = []
    for name, old, new in _matched(before.rows, after.rows):
        changes = []
        if old and new:
            # A single run doesn't store its pairs' env, so only like is compared with like.
            alike = bool(before.pins) == bool(after.pins)
            changes = _changes(_facts(old, alike), _facts(new, alike))
            if alike and before.pins.get(name) != after.pins.get(name):
                changes.append(_redefined(before.pins[name], after.pins[name]))
        pairs.append(
            PairChanges(
                id=name,
                before=old.verdict if old else None,
                after=new.verdict if new else None,
                changes=changes,
            )
        )
    return Changes(
        changed=[pair for pair in pairs if pair.changes or pair.before != pair.after],
        unchanged=[pair.id for pair in pairs if not pair.changes and pair.before == pair.after],
    )


def _matched(before: list[Row], after: list[Row]) -> Iterator[tuple[str, Row | None, Row | None]]:
    """Match a pair's rows of two runs: those of the same machine first, and then the rest."""
    sides: defaultdict[str, tuple[dict[str, Row], dict[str, Row]]] = defaultdict(lambda: ({}, {}))
    for side, rows in enumerate((before, after)):
        for row in rows:
            sides[row.id][side][row.machine.id if row.machine else ""] = row
    for name, (old, new) in sides.items():
        for machine in sorted(old.keys() & new.keys()):
            yield name, old.pop(machine), new.pop(machine)
        while old or new:
            yield name, old.popitem()[1] if old else None, new.popitem()[1] if new else None


def _facts(row: Row, with_variables: bool) -> Facts:
    """Return a row's facts. Findings are known by kind and place, since figures vary."""
    facts: Facts = {("check", _place(c.check, c.workload)): c.verdict for c in row.cells}
    for finding in row.findings:
        place = finding.phase if finding.kind == "wrong-op" else finding.workload
        facts["finding", _place(finding.kind, place)] = "found"
    facts |= _under("package", row.lock or row.packages)
    facts |= _under("python", {"Python": row.python})
    facts |= _under("variable", row.env if with_variables else {})
    facts |= _under("device", {"device": row.device})
    if machine := row.machine:
        parts = {"machine": machine.id, "OS build": machine.os, "platform": machine.platform}
        parts |= {"processor": machine.processor, "cores": str(machine.cores)}
        facts |= _under(
            "machine", parts | {"memory": size(machine.memory_bytes), "GPU": machine.gpu}
        )
    return facts


def _changes(before: Facts, after: Facts) -> list[Change]:
    keys = sorted(before | after, key=lambda key: get_args(Topic).index(key[0]))
    return [
        Change(topic=key[0], name=key[1], before=before.get(key), after=after.get(key))
        for key in keys
        if before.get(key) != after.get(key)
    ]


def _redefined(before: str, after: str) -> Change:
    name = "digest of its pins, env and local wheels"
    return Change(topic="matrix", name=name, before=before[:8], after=after[:8])


def _under(topic: Topic, values: Mapping[str, str | None]) -> Facts:
    return {(topic, name): value for name, value in values.items() if value is not None}


def _place(name: str, where: str | None) -> str:
    return f"{name} on {where}" if where else name
