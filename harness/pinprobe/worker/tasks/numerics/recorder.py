"""Keep each tensor for the harness, with its distance from what it should be."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ...data import patterns
from ...data.sources import Batch
from ...interface.nests import numbers
from ...observations import FILE, FLOORS, TINY, Observation, Value, Writer
from ...reference import distance
from ...reference.expected import Expected
from ...task import Task
from .events import MOST_ELEMENTS, Comparison, Tensor

WORTH_A_SECOND_LOOK = 3e-4
"""The tightest tolerance. Below it, what rounding does to the reference doesn't matter."""
STATE_FLOOR = 1e-2


class EntryCall(NamedTuple):
    entry: str
    step: int
    batch: int | None
    trained: bool = False
    """Whether the weights have been updated, so that rounding has had time to grow."""
    training: bool = False
    """Whether dropout and the like were on."""
    own: bool = True
    """False at a batch size that the workload didn't ask for."""


class Recorder:
    def __init__(self, task: Task) -> None:
        self.task = task
        self._file = Writer(task.folder / FILE)
        self.repeat: int | None = None
        self.nudge, self.pattern = 0.0, 0
        self.limits: set[str] = set()
        """What the reference met and doesn't cover."""

    def expect(self, model: Any, batch: Batch, **options: Any) -> Expected | None:
        """Repeats need no reference: they are only compared with the first run."""
        if self.repeat is not None:
            return None
        expected = Expected(model, batch, **options)
        self.limits.update(filter(None, [expected.limit]))
        return expected

    def begin_repeat(self, repeat: int, nudge: float, pattern: int) -> None:
        self.repeat, self.nudge, self.pattern = repeat, nudge, pattern
        self._file = Writer(self.task.folder / f"{FILE}-{repeat}")

    def tensor(
        self,
        place: EntryCall,
        role: Any,
        name: str,
        value: Any,
        *,
        label: str | None = None,
        floor: float = 0,
        expected: tuple[Expected | None, Any] = (None, None),
        rivals: dict[Any, list[Any]] | None = None,
        drawn: bool = False,
        rounding: float = 0,
        checks: list[Comparison] | None = None,
    ) -> None:
        """`name` is the same in every pair, and `label` is for people.

        `expected` is a reference and the key of this tensor in it. `rivals` are other ways to get
        the value, each with the answers that would be right.
        """
        value = np.asarray(value)
        floor = max(floor, STATE_FLOOR if role == "state" else FLOORS.get(role, TINY))
        checks = checks or [
            Comparison(who, min(distance.worst(value, v, floor) for v in right))
            for who, right in (rivals or {}).items()
        ]
        reference, key = expected
        if reference is not None and key in reference.values:
            checks = [_against(reference, key, value, floor)]
        flat = value.reshape(-1)
        tensor = Tensor(
            **place._asdict(),
            role=role,
            name=name,
            label=label or name,
            shape=list(value.shape),
            finite=bool(np.isfinite(flat).all()),
            value=float(flat[0]) if flat.size == 1 else None,
            floor=floor,
            checks=checks,
            repeat=self.repeat,
            drawn=drawn,
        )
        # Releases differ in whether a single output or label keeps its last axis.
        kept = Value.of(name, tensor.label, role, value.squeeze(), floor, rounding, MOST_ELEMENTS)
        self._file.write(Observation(tensor.key, stage=place.entry, values=[kept]))
        self.task.emit(tensor)

    def patterns(self) -> None:
        """Record how the real initializers, samplers and shuffles have drawn so far."""
        for seen in patterns.observations():
            for value in seen.values:
                self.tensor(
                    EntryCall("real draws", 0, None),
                    value.role,
                    f"{seen.key} {value.name}",
                    value.elements[0],
                    label=f"at {seen.file}:{seen.line}, `{seen.call}`, {value.label}",
                    floor=value.floor,
                    rounding=value.rounding,
                )

    def nest(self, place: EntryCall, role: Any, name: str, nest: Any, **options: Any) -> None:
        for path, value in numbers(nest, name):
            self.tensor(place, role, path, value, **options)

    def logs(self, place: EntryCall, logs: dict[str, Any], **about_loss: Any) -> None:
        for key, logged in sorted(logs.items()):
            options = about_loss if key == "loss" else {}
            self.nest(
                place, "loss" if key in ("loss", "val_loss") else "metric", key, logged, **options
            )


def _against(reference: Expected, key: Any, value: Any, floor: float) -> Comparison:
    want = reference.values[key]
    error, slack = distance.worst(value, want, floor), 0.0
    if error > WORTH_A_SECOND_LOOK:
        slack = max((distance.worst(v, want, floor) for v in reference.variants(key)), default=0.0)
    right = float(want) if np.ndim(want) == 0 else None
    return Comparison("reference", error, slack, right)
