"""Record one event: where it is, what it gave, and the weights. Then take the leader's."""

from __future__ import annotations

import contextlib
import os
import random
import threading
import zlib
from collections import Counter
from dataclasses import dataclass
from types import FrameType
from typing import Any, Callable, Iterable, Iterator, Sequence

import numpy as np

from ... import sites
from ...data import draws, patterns
from ...interface import backend, keras
from ...interface.nests import each, flatten, numbers
from ...observations import MOST_ELEMENTS, Observation, Value
from ...protocol import Gap
from ...task import Task, describe
from . import weights as held
from .journal import Journal
from .shortening import Shortening
from .shuffles import Shuffles

LARGEST_RESULT = 20_000_000
RESULT_ELEMENTS = 1 << 16
"""How many elements are compared of a result that the leader's then replaces."""
Values = Iterable[Value]


@dataclass(frozen=True)
class Place:
    """One call that the script makes."""

    file: str
    line: int
    kind: str
    call: str
    number: int
    """How many of its kind that line has made before."""

    @property
    def name(self) -> str:
        return f"{self.file}:{self.line} {self.kind} {self.number}"


def values(
    role: str,
    label: str,
    nest: Any,
    name: str | None = None,
    floor: float = 0,
    most: int = MOST_ELEMENTS,
) -> Values:
    """Yield a value for each array of numbers in a nest."""
    found = list(numbers(nest, ""))
    for path, array in found:
        shown = label + path if len(found) > 1 else label
        yield Value.of((name or label) + path, shown, role, array, floor, most=most)


def logged(logs: dict[str, Any]) -> Values:
    for key in sorted(logs, key=lambda key: (key != "loss", key)):
        role = (
            "loss" if key in ("loss", "val_loss") else "part" if key.endswith("_loss") else "metric"
        )
        yield from values(role, f"the {key}", logs[key])


class Follower:
    def __init__(
        self,
        task: Task,
        journal: Journal,
        shortening: Shortening,
        drew: set[str],
        own_results: bool,
    ) -> None:
        self.task, self.journal, self.shortening = task, journal, shortening
        self.described: dict[str, Any] = {}
        self.drift: Counter[str] = Counter()
        """The steps since the weights were last made equal, by the line that takes them."""
        self.endings: list[Callable[[], None]] = []
        """What is done when the script has ended."""
        self._drew, self._own_results = drew, own_results
        self.shuffles = Shuffles()
        draws.settings.reshuffles = True
        self._weights, self._slots = held.Weights(), held.Slots()
        self._first_results: dict[tuple[Any, ...], str] = {}
        """The key of the first observation with the same inputs."""
        self._counts: Counter[tuple[sites.Site, str]] = Counter()
        self._names: dict[tuple[sites.Site, str], str] = {}
        self._failed: set[tuple[str, int]] = set()
        self._inside: list[FrameType | None] = []
        self._owner: object = (os.getpid(), threading.get_ident())

    def stop(self) -> None:
        """End the run with the patterns of its real draws."""
        for ending in self.endings:
            ending()
        self._owner = None
        self.shuffles.probe(self.task)
        for observation in patterns.observations():
            self.journal.write(observation)

    @property
    def is_watching(self) -> bool:
        """Whether the script is still running, and this is its own process and thread."""
        return self._owner == (os.getpid(), threading.get_ident())

    @contextlib.contextmanager
    def entering(
        self, kind: str, owner: Any = None, in_callbacks: bool = True
    ) -> Iterator[Place | None]:
        """None for a call that Keras makes, or one that isn't made now but traced."""
        if not self.is_watching or (self._inside and not (in_callbacks and self._in_callback())):
            yield None
            return
        frame = sites.users_frame()
        if frame is None or backend().graph() is not None:
            yield None
            return
        key = sites.site(), kind
        if key not in self._names:
            self._names[key] = call_name(frame, kind, owner)
        self._counts[key] += 1
        file = sites.shown(key[0].file)
        self._inside.append(frame)
        self.shortening.paused += 1
        try:
            yield Place(file, key[0].line, kind, self._names[key], self._counts[key] - 1)
        finally:
            self.shortening.paused -= 1
            self._inside.pop()

    def _in_callback(self) -> bool:
        users = False
        for frame in sites.frames():
            users = users or sites.is_users(frame.f_code.co_filename)
            if frame is self._inside[-1]:
                return False
            if users and frame.f_code.co_name.startswith("on_"):
                return not any(word in frame.f_code.co_name for word in ("test", "predict")) and (
                    not hasattr(frame.f_locals.get("self"), "__getitem__")
                )
        return False

    def record(
        self,
        place: Place,
        stage: str = "",
        found: Values = (),
        weights: Sequence[Any] = (),
        optimizers: Sequence[Any] | None = None,
        results: dict[str, Any] | None = None,
        inputs: tuple[Any, ...] | None = None,
    ) -> dict[str, Any]:
        """With `optimizers`, it follows a step. Returns the leader's `results`, where they fit."""
        seen = Observation(f"{place.name} {stage}", place.file, place.line, place.call, stage)
        seen.drift, seen.unshared = max(self.drift.values(), default=0), sorted(self._drew)
        first = self._first_results.setdefault(inputs, seen.key) if inputs else seen.key
        seen.twin = "" if first == seen.key else first
        with self.guarded(place):
            return self._record(seen, list(found), weights, optimizers, results or {})
        return {}

    @contextlib.contextmanager
    def guarded(self, place: Place) -> Iterator[None]:
        """Record an error in a hook as a gap, and let the script go on."""
        try:
            with np.errstate(all="ignore"):
                yield
        except Exception as error:
            if (place.file, place.line) not in self._failed:
                self._failed.add((place.file, place.line))
                where = f"{place.file}:{place.line}"
                self.task.emit(Gap("hook-failed", {"where": where, "error": describe(error)[:200]}))

    def names(self, weights: Sequence[Any]) -> dict[str, Any]:
        """Return weights that have been met, by the leader's names for them."""
        return self._weights.named(weights, None)

    def _record(
        self,
        seen: Observation,
        found: list[Value],
        weights: Sequence[Any],
        optimizers: Sequence[Any] | None,
        results: dict[str, Any],
    ) -> dict[str, Any]:
        theirs = self.journal.leaders(seen.key)
        named = self._weights.named(weights, theirs)
        now = {name: held.array(weight) for name, weight in named.items()}
        seen.values = found
        alike = {n: w for n, w in named.items() if not getattr(w, "is_redrawn", False)}
        seen.values += self._weights.values(alike, now, stepped=optimizers is not None)
        slots = held.slots(optimizers or ())
        states = {name: held.array(slot) for name, slot in slots.items()}
        seen.values += self._slots.values(slots, states)
        results = {n: a for n, a in results.items() if a.size < LARGEST_RESULT}
        if self.journal.leads:
            kept = {**self._weights.changed(now), **states}
            theirs = self.journal.keep(seen, kept, results, optimizers is not None)
        else:
            self.journal.write(seen)
        self._weights.adopt(named, now, theirs)
        self._slots.adopt(slots, states, theirs or {})
        self.task.progress("script", self.journal.count)
        if self._own_results or not theirs:
            return {}
        return {n: theirs[n] for n in results if n in theirs and held.fits(theirs[n], results[n])}

    def meet(self, place: Place, model: Any, data: Values = ()) -> None:
        """Compare the data and the weights with which a line starts."""
        if place.number < 2:
            self.record(place, "at its start", data, held.of_layers([model]))

    def describe(self, model: Any) -> None:
        if keras.precision(model) != "float32":
            self.described["precision"] = keras.precision(model)

    def returned(self, place: Place, role: str, result: Any, inputs: Any = None) -> Any:
        """Record what a call returns, and give the script the leader's numbers in their place."""
        leaves = flatten(result)
        plain = {
            f"result {n} of {len(leaves)}": np.asarray(leaf)
            for n, leaf in enumerate(leaves)
            if isinstance(leaf, (float, np.floating, np.ndarray))
        }
        plain = {name: array for name, array in plain.items() if array.dtype.kind in "biuf"}
        theirs = self.record(place, found=_described(role, result), results=plain, inputs=inputs)
        replaced = {
            id(leaf): theirs.get(f"result {n} of {len(leaves)}") for n, leaf in enumerate(leaves)
        }

        def swapped(leaf: Any) -> Any:
            other = replaced[id(leaf)]
            if other is None:
                return leaf
            return other.astype(leaf.dtype) if isinstance(leaf, np.ndarray) else type(leaf)(other)

        return each(swapped, result) if theirs else result

    def reseed(self, place: Place) -> None:
        """A data pipeline that reads ahead takes an unknown share of the global streams."""
        seed = zlib.crc32(place.name.encode())
        random.seed(seed)
        np.random.seed(seed)


def _described(role: str, result: Any) -> Values:
    if role != "loss":
        return values(role, "the output", flatten(result), most=RESULT_ELEMENTS)
    if isinstance(result, dict):
        return logged(result)
    # Releases return other numbers of metrics, and only the loss is sure to come first.
    loss, *more = flatten(result) or [None]
    rest = values(
        "part" if len(more) > 2 else "metric",
        "the metric",
        [np.asarray(m)[None] for m in more],
        f"of {len(more)}",
    )
    return [*values("loss", "the loss", loss), *rest]


def call_name(frame: FrameType, kind: str, owner: Any) -> str:
    """As the script spells it, such as `model.fit`."""
    if owner is None:
        return kind
    parts = getattr(frame.f_locals.get("self"), "__dict__", {}).get("_modules", {})  # PyTorch's
    scopes = frame.f_locals, parts, frame.f_globals
    names = (n for scope in scopes for n, v in scope.items() if v is owner and n != "self")
    name = next(names, None) or getattr(owner, "__name__", None) or type(owner).__name__
    name = name.replace("restored_function_body", "loaded")
    return f"{name}(...)" if kind == "call" else f"{name}.{kind}"
