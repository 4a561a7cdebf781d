"""Notice when a script's own code takes a training step, and which weights that trains."""

from __future__ import annotations

import contextlib
import threading
from dataclasses import dataclass, field
from typing import Any, Iterable, Iterator

from .backends.keras import hooks, optimizers
from .instrument.patching import wrap
from .interface import backend
from .interface.nests import flatten


@dataclass
class Used:
    """The layers that were called, and the weights and optimizers that trained, each by its id."""

    stepped: bool = False
    """Whether a gradient was taken or applied."""
    layers: dict[int, Any] = field(default_factory=dict)
    weights: dict[int, Any] = field(default_factory=dict)
    optimizers: dict[int, Any] = field(default_factory=dict)

    def add(self, other: Used) -> None:
        self.stepped |= other.stepped
        self.layers.update(other.layers)
        self.weights.update(other.weights)
        self.optimizers.update(other.optimizers)


class StepDetector:
    def __init__(self) -> None:
        self.used = Used()
        """What has happened since the last `take`."""
        self._traced: dict[int, tuple[Any, Used]] = {}
        """What each compiled function uses, which shows only while it is traced."""
        self._watching = True

    def install(self) -> None:
        """Hook the calls that train. A hook that is installed later sees what they noted."""
        optimizers.listeners.append(self._update)
        hooks.install(lambda package: wrap(package.Model, "train_on_batch", self._train_on_batch))
        for kind, hook in (("function", self._function), ("gradient", self._gradient)):
            for owner, name in backend().entry_points().get(kind, ()):
                wrap(owner, name, hook)

    def stop(self) -> None:
        self._watching = False
        optimizers.listeners.remove(self._update)

    def take(self) -> Used:
        """Return what has happened since the last call."""
        used, self.used = self.used, Used()
        return used

    @contextlib.contextmanager
    def apart(self) -> Iterator[Used]:
        """Collect what happens inside the block, and keep it out of `used`."""
        before, inside = self.take(), Used()
        try:
            yield inside
        finally:
            inside.add(self.used)
            self.used = before

    def trains(self, function: Any) -> bool:
        return id(function) in self._traced and self._traced[id(function)][1].stepped

    def _note(self, weights: Iterable[Any]) -> None:
        if self._watching:
            self.used.add(Used(True, weights={id(w): w for w in weights if hasattr(w, "assign")}))

    @contextlib.contextmanager
    def _update(self, optimizer: Any, pairs: optimizers.Pairs) -> Iterator[None]:
        self.used.optimizers[id(optimizer)] = optimizer
        self._note(weight for _, weight in pairs)
        yield

    def _gradient(
        self, original: Any, tape: Any, target: Any, sources: Any, *args: Any, **options: Any
    ) -> Any:
        self._note(flatten(sources))
        return original(tape, target, sources, *args, **options)

    def _train_on_batch(self, original: Any, model: Any, *args: Any, **options: Any) -> Any:
        result = original(model, *args, **options)
        self._note(model.trainable_weights)
        return result

    def _function(self, original: Any, function: Any, *args: Any, **options: Any) -> Any:
        if not self._watching or threading.current_thread() is not threading.main_thread():
            return original(function, *args, **options)
        with self.apart() as used:
            result = original(function, *args, **options)
        if used.stepped or used.layers:
            self._traced[id(function)] = function, used  # Holding it keeps its id from reuse.
        if id(function) in self._traced:
            self.used.add(self._traced[id(function)][1])
        return result
