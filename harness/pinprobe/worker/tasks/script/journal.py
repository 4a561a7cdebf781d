"""A run's events and numbers, on disk as they happen. Followers and the harness read them."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np

INDEX, SAMPLES = "events.jsonl", "samples.bin"
MOST_ELEMENTS = 4096


@dataclass
class Value:
    name: str
    """The same on every side; `label` is for people."""
    label: str
    role: str
    shape: list[int]
    floor: float
    """Errors are relative to the largest element, or to this if it is more."""
    rounding: float = 0
    """How far printing has moved it."""
    start: int = 0
    count: int = 0


@dataclass
class Moment:
    """One event of the script, such as an epoch's end or what `predict` returned."""

    key: str
    file: str
    line: int
    call: str
    stage: str = ""
    drift: int = 0
    """How many training steps the sides have taken since their weights were last made equal."""
    unshared: list[str] = field(default_factory=list)
    """Samplers that have drawn by now, and that can't be made equal."""
    text: str = ""
    """What was printed, without its numbers."""
    values: list[Value] = field(default_factory=list)


def read(folder: Path) -> Iterator[tuple[Moment, dict[str, Any]]]:
    """Each event with its values' samples by name. A crash may have cut the last one short."""
    if not (folder / INDEX).exists():
        return
    samples = np.fromfile(folder / SAMPLES, "float64")
    for line in (folder / INDEX).read_bytes().split(b"\n")[:-1]:
        moment = Moment(**json.loads(line))
        moment.values = [Value(**value) for value in vars(moment)["values"]]
        yield moment, {v.name: samples[v.start : v.start + v.count] for v in moment.values}


class Journal:
    def __init__(self, folder: Path, leader: Path | None) -> None:
        self.count = self._written = 0
        self._folder, self._leader, self.leads = folder, leader, leader is None
        self._samples, self._index = ((folder / n).open("wb", 0) for n in (SAMPLES, INDEX))
        lines = (leader / INDEX).read_bytes().split(b"\n")[:-1] if leader else []
        self._theirs = {json.loads(line)["key"]: number for number, line in enumerate(lines)}
        self._choices = _choices(leader) if leader else {}

    def write(self, moment: Moment, arrays: list[Any], kept: dict[str, Any]) -> None:
        """`arrays` are the values' own. `kept` is what a follower is to load."""
        for value, array in zip(moment.values, arrays):
            flat = array.reshape(-1)
            sample = flat[:: (1 + flat.size // MOST_ELEMENTS) | 1].astype("float64")
            value.start, value.count = self._written, sample.size
            self._written += sample.size
            self._samples.write(sample.tobytes())
        if kept:
            with (self._folder / f"{self.count}.npy").open("wb") as file:
                for array in (np.array(list(kept)), *kept.values()):
                    np.save(file, array, allow_pickle=False)
        self._index.write(json.dumps(moment, default=vars).encode() + b"\n")
        self.count += 1

    def leaders(self, key: str) -> dict[str, Any] | None:
        """What the leader kept at this event, or None if it never got there."""
        if self._leader is None or key not in self._theirs:
            return None
        path = self._leader / f"{self._theirs[key]}.npy"
        if not path.exists():
            return {}
        with path.open("rb") as file:
            return {str(name): np.load(file) for name in np.load(file)}

    def choose(self, key: str, choice: Callable[[], Any]) -> Any:
        """What the leader chose, so that every side does the same work."""
        if key not in self._choices:
            self._choices[key] = choice()
            (self._folder / "choices.json").write_text(json.dumps(self._choices), encoding="utf-8")
        return self._choices[key]


def _choices(folder: Path) -> dict[str, Any]:
    path = folder / "choices.json"
    return json.loads(path.read_bytes()) if path.exists() else {}
