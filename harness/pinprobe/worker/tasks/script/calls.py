"""Hook the calls through which a script uses its models."""

from __future__ import annotations

import contextlib
import inspect
from functools import partial
from typing import Any, Callable, Iterator

import numpy as np

from ... import sites, structure
from ...backends.keras import hooks, optimizers
from ...data.cutting import is_table
from ...instrument.patching import wrap, wrap_everywhere
from ...interface import backend, keras
from ...interface.nests import flatten, numbers
from ...observations import NOISE_SHARE
from ...steps import StepDetector, Used
from . import fits, saving
from . import weights as held
from .follower import Follower, Place, Values, values

EVERY = 16
"""After a line's first few calls, only one in this many is compared."""


def install(follower: Follower) -> None:
    calls, files = Calls(follower), saving.Saving(follower)
    calls.detector.install()
    hooks.install(calls.hook)
    hooks.install(files.hook)
    optimizers.listeners.append(calls.update)
    kinds: dict[str, Any] = {"function": calls.function, "gradient": calls.gradient}
    for kind, found in backend().entry_points().items():
        for owner, name in found:
            hook = kinds.get(kind) or partial(files.framework, kind, name)
            (wrap if isinstance(owner, type) else wrap_everywhere)(owner, name, hook)


def _is_compared(place: Place) -> bool:
    return place.number < fits.FIRST_STEPS or place.number % EVERY == 0


class Calls:
    def __init__(self, follower: Follower) -> None:
        self.follower, self.shortening = follower, follower.shortening
        self.detector = StepDetector()
        self._hooked: set[int] = set()
        self._depth = 0
        self._steps_at: dict[int, int] = {}
        """How many steps had been taken at each line's last gradient."""

    def hook(self, package: Any) -> None:
        if id(package.Model) in self._hooked:
            return
        self._hooked.add(id(package.Model))
        for name in ("fit", "evaluate", "predict"):
            wrap(package.Model, name, partial(self._with_data, name, getattr(fits, name)))
        for name in ("train_on_batch", "test_on_batch", "predict_on_batch"):
            wrap(package.Model, name, partial(self._on_batch, name))
        for name in ("on_epoch_begin", "on_epoch_end"):
            wrap(keras.callback_list(package), name, fits.renumber)
        wrap(package.layers.Layer, "__call__", self._call)

    def _with_data(
        self,
        name: str,
        follow: Callable[..., Any],
        original: Any,
        model: Any,
        *args: Any,
        **options: Any,
    ) -> Any:
        with self.follower.entering(name, model) as place:
            try:
                bound = inspect.signature(original).bind(model, *args, **options)
            except TypeError:
                place = None  # Keras says what is wrong with them.
            if place is None:
                return original(model, *args, **options)
            self.shortening.calls += 1
            result = follow(
                self.follower,
                place,
                model,
                bound.arguments,
                lambda: original(*bound.args, **bound.kwargs),
            )
            if not is_table(bound.arguments.get("x")):
                self.follower.reseed(place)
            self.detector.take()
            return result

    def _on_batch(self, name: str, original: Any, model: Any, *args: Any, **options: Any) -> Any:
        with self.follower.entering(name, model) as place:
            if place is None:
                return original(model, *args, **options)
            self.shortening.calls += 1
            self.follower.meet(place, model)
            result = original(model, *args, **options)
            role = "output" if name == "predict_on_batch" else "loss"
            result = self.follower.returned(place, role, result)
            if name == "train_on_batch":
                self._step(place, (), held.of_layers([model]), keras.optimizers_of(model))
                self.follower.describe(model)
            self.detector.take()
            return result

    def _call(self, original: Any, layer: Any, *args: Any, **options: Any) -> Any:
        is_metric = hasattr(type(layer), "update_state") and hasattr(layer, "result")  # in Keras 2
        if (
            self._depth
            or is_metric
            or any(hasattr(leaf, "_keras_history") for leaf in flatten(args[:1]))
        ):
            return original(layer, *args, **options)
        with self.follower.entering("call", layer, in_callbacks=False) as place:
            self.detector.used.layers[id(layer)] = layer
            if place and layer.built:
                self.follower.meet(place, layer)
            self._depth += 1
            try:
                result = original(layer, *args, **options)
            finally:
                self._depth -= 1
            if place:
                self.shortening.calls += 1
                if _is_compared(place):
                    self.follower.record(place, _turn(place), _outputs(result))
                    self.follower.describe(layer)
            return result

    def function(self, original: Any, function: Any, *args: Any, **options: Any) -> Any:
        caller = sites.caller().f_code.co_filename
        if not (sites.is_users(caller) or caller.endswith("saved_model/load.py")):
            return original(function, *args, **options)
        with self.follower.entering("call", function, in_callbacks=False) as place:
            if place is None:
                return original(function, *args, **options)
            with self.detector.apart() as used:
                result = original(function, *args, **options)
            self.shortening.calls += bool(used.layers or used.weights)
            for layer in used.layers.values() if not place.number else ():
                self.follower.describe(layer)
            if used.weights:
                self._step(place, _outputs(result), *_trained(used))
            elif _is_compared(place):
                self.follower.record(place, _turn(place), _outputs(result))
            return result

    def gradient(
        self, original: Any, tape: Any, target: Any, sources: Any, *args: Any, **options: Any
    ) -> Any:
        with self.follower.entering("gradient", tape, in_callbacks=False) as place:
            result = original(tape, target, sources, *args, **options)
            if place is None:
                return result
            self.shortening.calls += 1
            if _is_compared(place):
                self.follower.record(place, _turn(place), _gradients(sources, result))
            if self._steps_at.get(place.line) == self.shortening.steps:  # It updates by hand.
                self._step(place, (), list(self.detector.used.weights.values()), [])
            self._steps_at[place.line] = self.shortening.steps
            return result

    @contextlib.contextmanager
    def update(self, optimizer: Any, pairs: optimizers.Pairs) -> Iterator[None]:
        with self.follower.entering("apply_gradients", optimizer, in_callbacks=False) as place:
            rates = list(fits.learning_rates([optimizer])) if place and _is_compared(place) else []
            yield
            if place:
                self.shortening.calls += 1
                self._step(place, rates, *_trained(self.detector.take()))

    def _step(self, place: Place, found: Values, weights: list[Any], trained_by: list[Any]) -> None:
        name = f"{place.file}:{place.line}"
        self.shortening.steps += 1
        self.follower.drift[name] += 1
        stride = self.shortening.stride(name, held.size(weights))
        if place.number < fits.FIRST_STEPS or place.number % (1 + stride) == 0:
            self.follower.record(place, f"step {place.number + 1}", found, weights, trained_by)
            del self.follower.drift[name]


def _trained(used: Used) -> tuple[list[Any], list[Any]]:
    """Return all the weights that a step may have changed, and its optimizers."""
    weights = [*used.weights.values(), *held.of_layers(used.layers.values())]
    return weights, list(used.optimizers.values())


def _turn(place: Place) -> str:
    return f"call {place.number + 1}" if place.number else ""


def _outputs(result: Any) -> Values:
    tensors = [
        leaf
        for leaf in flatten(result)
        if hasattr(leaf, "dtype") and not hasattr(leaf, "_keras_history")
    ]
    scalars = all(not len(leaf.shape) for leaf in tensors)
    return values("output", "the output", tensors, floor=1e-2 * scalars)


def _gradients(sources: Any, result: Any) -> Values:
    if not isinstance(result, (list, tuple)):
        sources, result = [sources], [result]
    arrays = [[array for _, array in numbers(gradient, "")] for gradient in result]
    largest = max(
        (np.abs(np.nan_to_num(a)).max(initial=0) for some in arrays for a in some), default=0
    )
    for number, (source, found) in reversed(list(enumerate(zip(sources, arrays)))):
        label = structure.label(source) if hasattr(source, "assign") else f"source {number + 1}"
        name = structure.key_of(source) or str(number)
        yield from values(
            "gradient", f"the gradient of {label}", found, name, float(NOISE_SHARE * largest)
        )
