"""Follow a script that uses PyTorch without Keras: its batches, modules, gradients and steps.

The leader's gradients replace ours once they are compared. Adam makes a full step of a gradient
that is only rounding, so its updates couldn't be compared otherwise.
"""

from __future__ import annotations

import contextlib
import itertools
import sys
import weakref
from collections import Counter
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, Callable, Iterable, Iterator

import numpy as np

from ... import sites
from ...backends.keras.optimizers import SLOTS
from ...backends.torch import hooks, samplers, tensors
from ...backends.torch.tensors import Weight
from ...interface.base import TorchListener
from ...observations import MOST_ELEMENTS, Value
from ...protocol import Gap, Note
from . import weights as held
from .calls import EVERY
from .fits import FIRST_STEPS
from .follower import Follower, Place, call_name

ELEMENTS, INNER_ELEMENTS, LARGEST_ADOPTED = 1024, 128, 1 << 14
MOST_INNER = 500
COPIES = 8
"""A compared step costs as much as this many that aren't, so a large model gets fewer steps."""
LONGER = 8
"""How many times as many steps a trainer gets once its script has failed when shortened."""
NO_GPU = (
    "pinprobe's hooks for PyTorch, and its control with MPS or CUDA hidden, were written from "
    "PyTorch's source and tested on a CPU. They have not been tested on a GPU."
)
SETTINGS = {
    "lr": "learning rate",
    "momentum": "momentum",
    "betas": "betas",
    "weight_decay": "weight decay",
    "eps": "epsilon",
}


@dataclass
class _TrainerCall:
    place: Place
    stop: Callable[[], None]
    steps: int = 0


class PyTorch(TorchListener):
    def __init__(self, follower: Follower) -> None:
        self.follower, self.shortening = follower, follower.shortening
        self.shortening.keeps_last = True
        follower.task.emit(Note(NO_GPU))
        self._names: dict[int, tuple[str, str]] = {}
        """The key and the label of each module and tensor that has been met, by its id."""
        self._counts: Counter[tuple[Any, ...]] = Counter()
        self._inner: list[tuple[Any, list[Value]]] | None = None
        self._trainers: list[_TrainerCall] = []
        self._called: dict[int, Any] = {}
        self._changed: dict[int, Any] = {}
        self._optimizers: dict[int, Any] = {}
        """The modules, tensors and optimizers that have trained since the sides were made equal."""
        self._last_step: tuple[Place, str] | None = None

    def _place(self, kind: str, owner: Any = None) -> tuple[Place, int] | None:
        """Return the script's running line, and how many such events it has had.

        Events are numbered from the last step, so that one extra call doesn't shift all others.
        """
        frame = sites.users_frame()
        if frame is None or not self.follower.is_watching:
            return None
        site, steps = sites.site(), self.shortening.steps
        self._counts.update([(site, kind), (site, kind, steps)])
        name = call_name(frame, kind, owner)
        number = self._counts[site, kind, steps] - 1
        place = Place(sites.shown(site.file), site.line, f"{kind} after {steps}", name, number)
        return place, self._counts[site, kind] - 1

    def _name(self, thing: Any, key: str, label: str) -> tuple[str, str]:
        if id(thing) not in self._names:
            self._names[id(thing)] = key, label
            weakref.finalize(thing, self._names.pop, id(thing), None)
        return self._names[id(thing)]

    def _weight(self, tensor: Any, place: Place) -> Weight:
        """Return a tensor as a weight. One that no module has is named by its order."""
        if id(tensor) not in self._names:
            self._counts[place.file, place.line] += 1
            number = self._counts[place.file, place.line]
            label = f"tensor {number} of the shape {tuple(tensor.shape)}"
            self._name(tensor, f"{place.file}:{place.line}/tensor{number}", label)
        return Weight(tensor, *self._names[id(tensor)])

    def _weights(self, module: Any) -> list[Weight]:
        key, label = self._names.get(id(module), ("", ""))
        named = tensors.of_module(module)
        return [Weight(t, *self._name(t, f"{key}/{path}", f"{label}.{path}")) for path, t in named]

    def _meet(self, place: Place, weights: list[Weight]) -> None:
        """Compare weights, and take the leader's.

        Where a library has initialized a weight by another of the same line's draws, only its
        moments are compared.
        """
        if not weights:
            return
        self._level()
        ours = {weight.key: samplers.origin(weight.tensor) for weight in weights}
        theirs = self.follower.journal.choose(f"origins {place.name}", lambda: ours)
        found: list[Value] = []
        drawn = [weight for weight in weights if theirs.get(weight.key)]
        for weight in drawn:
            own, other = ours[weight.key] or "?", theirs[weight.key]
            weight.is_redrawn = own != other and own.split()[0] == other.split()[0]
            found += _moments(weight)
        large = [held.digest(held.array(each)) for each in drawn if each.tensor.numel() >= 16]
        fact = "some of its initial weights are copies of others"
        found += [Value.of(fact, fact, "pattern", len(set(large)) < len(large), 1)] if large else []
        self.follower.record(place, "at its start", found, weights)

    def _values(self, role: str, label: str, nest: Any, most: int = ELEMENTS) -> list[Value]:
        found, inside = [], list(tensors.inside(nest))
        for path, tensor in inside:
            if tensors.precision(tensor):
                self.follower.described["precision"] = tensors.precision(tensor)
            shown, floor = label + path * (len(inside) > 1), 1e-2 * (not tensor.dim())
            array = tensors.to_array(tensor)
            found.append(Value.of(label + path, shown, role, array, floor, most=most))
        return found

    def _stage(self, place: Place, is_step: bool) -> str:
        stage = [f"step {self.shortening.steps + 1}"] if is_step else []
        return ", ".join(stage + ([f"call {place.number + 1}"] if place.number else []))

    def _is_compared(self, count: int) -> bool:
        is_due = count < 2 * self.shortening.limits.steps or count % EVERY == 0
        return is_due and not self.follower.drift

    def _record(self, place: Place, stage: str, found: Iterable[Value], taken: Any = None) -> None:
        """Record an event, and put the leader's values in the tensors of `taken`, by name."""
        results = {name: tensors.to_array(tensor) for name, tensor in (taken or {}).items()}
        for name, array in self.follower.record(place, stage, found, results=results).items():
            tensors.assign(taken[name], array)

    def batches(self, length: int, is_shuffled: bool) -> int:
        return self.shortening.batches(length, is_shuffled)

    def loaded(self, name: str, earlier: int, number: int, batch: Any) -> None:
        found = self._place("DataLoader") if number < FIRST_STEPS and earlier < 8 else None
        if found:
            place = replace(found[0], kind=f"batch of {name}", number=0)
            with self.follower.guarded(place):
                stage = f"pass {earlier + 1}, batch {number + 1}"
                self._record(place, stage, self._values("data", "the batch", batch))

    @contextlib.contextmanager
    def calling(self, module: Any, args: Any, options: Any) -> Iterator[list[Any]]:
        results: list[Any] = []
        # A library calls its losses and metrics as often as its release sees fit.
        is_own = sites.is_users(sites.caller(beyond="contextlib.py").f_code.co_filename)
        found = self._place("call", module) if is_own or tensors.of_module(module) else None
        if not found:
            yield results
            return
        (place, count), is_step, values = found, tensors.is_training(module), []
        with self.follower.guarded(place):
            is_new = id(module) not in self._names
            self._name(module, place.name, place.call[: -len("(...)")])
            if is_new or count < 2:
                self._meet(place, self._weights(module))
            if not is_step:
                self._level()
            if getattr(module, "training", False) and any(True for _ in module.buffers()):
                self._called[id(module)] = module
            if self._is_compared(count):
                values = self._values("data", "the input", args[0] if len(args) == 1 else args)
                values += self._values("data", "the argument ", options)
            self._counts[place.file, place.line, is_step] += 1
            is_early = self._counts[place.file, place.line, is_step] <= FIRST_STEPS
            self._inner = [] if is_early else None
        try:
            yield results
        finally:
            inner, self._inner = self._inner, None
        # A loop inside a forward pass, as a decoder's, must not be cut.
        # Nor may one that gathers what the first step is waiting for.
        if not is_step and (self.shortening.steps or not hooks.alive()):
            self.shortening.calls += bool(tensors.of_module(module))
        if self._is_compared(count):
            with self.follower.guarded(place):
                values += self._located(module, inner or [])
                self._returned(place, is_step, is_own, values, results[0])

    def inner(self, module: Any, result: Any) -> None:
        if self._inner is not None and len(self._inner) < MOST_INNER:
            with contextlib.suppress(Exception):  # No verdict rests on these.
                first = [tensor for _, tensor in itertools.islice(tensors.inside(result), 1)]
                self._inner.append((module, self._values("inner", "", first, INNER_ELEMENTS)))

    def _located(self, root: Any, inner: list[tuple[Any, list[Value]]]) -> Iterator[Value]:
        """Yield the inner modules' outputs in the order in which they came, under their paths."""
        paths = {id(m): path for path, m in getattr(root, "named_modules", tuple)()}
        calls: Counter[int] = Counter()
        for module, values in (pair for pair in inner if id(pair[0]) in paths):
            calls[id(module)] += 1
            path = paths[id(module)]
            label = f"`{self._names[id(root)][1]}.{path}` ({type(module).__name__})"
            for value in values:
                yield replace(value, name=f"{path} {calls[id(module)]}", label=label, columns=None)

    def _returned(
        self, place: Place, is_step: bool, is_own: bool, values: list[Value], result: Any
    ) -> None:
        """Record an output. In inference take the leader's, so that no near tie flips a count."""
        taken = {
            f"output {path}": tensor
            for path, tensor in tensors.inside(result)
            if not tensor.requires_grad and tensor.numel() <= LARGEST_ADOPTED
        }
        most = LARGEST_ADOPTED if taken else ELEMENTS
        values += self._values("output", "the output", result, most)
        # Sixteen bits widen every tolerance, so a change to them would otherwise hide itself.
        for path, tensor in itertools.islice(tensors.inside(result), int(not place.number)):
            name, bits = f"bits{path} on {tensor.device.type}", 8 * min(tensor.element_size(), 4)
            values.append(Value.of(name, "the number of bits in its output's type", "count", bits))
        for value in () if is_own else values:  # A release may ask for only the last position.
            value.name += f" {value.shape[1:]}"
        self._record(place, self._stage(place, is_step), values, taken)

    @contextlib.contextmanager
    def backward(self, losses: Any, scale: float) -> Iterator[None]:
        found = self._place("backward")
        if not found:
            yield
            return
        (place, count), weights, by_hand = found, [], False
        self.shortening.calls += 1
        with self.follower.guarded(place):
            if count < FIRST_STEPS or not hooks.alive():
                weights = [self._weight(leaf, place) for leaf in tensors.leaves(losses)]
            by_hand = not hooks.alive()
            if by_hand and count:
                self._step(place, [weight.tensor for weight in weights])
            elif by_hand:
                self._meet(place, weights)
        yield
        with self.follower.guarded(place):
            if self._is_compared(count):
                values = [
                    Value.of(f"loss{path}", "the loss", "loss", tensors.to_array(loss) / scale)
                    for path, loss in tensors.inside(losses)
                ]
                self._gradients(place, values, weights, scale, adopts=by_hand)

    def gradients(self, optimizer: Any, loss: Any) -> None:
        found = self._place("step", optimizer)
        if not found:
            return
        place = found[0]
        with self.follower.guarded(place):
            trained = [each for each in hooks.parameters(optimizer) if each.requires_grad]
            new = [each for each in trained if id(each) not in self._names]
            self._meet(place, [self._weight(each, place) for each in new])
            weights = [self._weight(each, place) for each in trained]
            values = list(_settings(optimizer, self.follower.names(weights)))
            if not (self._is_due() and not self.follower.drift):
                # Biases are the weights whose gradients are often only rounding.
                weights = [each for each in weights if each.tensor.numel() <= MOST_ELEMENTS]
            scale = getattr(optimizer, "grad_scale", None)  # A fused step unscales by itself.
            values += self._values("loss", "the loss", loss)
            self._gradients(place, values, weights, float(scale or 1), not scale, loss)

    def _gradients(
        self,
        place: Place,
        values: list[Value],
        weights: list[Weight],
        scale: float,
        adopts: bool,
        loss: Any = None,
    ) -> None:
        """Record gradients from the last weight to the first, as `backward` computes them."""
        named, found = self.follower.names(weights), []
        for name, weight in reversed(list(named.items())):
            gradient, label = weight.tensor.grad, f"the gradient of {weight.path}"
            array = np.zeros(weight.shape) if gradient is None else tensors.to_array(gradient)
            found.append(Value.of(name, label, "gradient", array / scale, most=ELEMENTS))
        sizes = [np.abs(value.elements[np.isfinite(value.elements)]) for value in found]
        largest = max((float(each.max(initial=0)) for each in sizes), default=0)
        for value in found:
            value.floor = max(1e-2 * largest, 1e-12)
        taken = {f"gradient of {name}": weight.tensor.grad for name, weight in named.items()}
        taken = {name: t for name, t in {**taken, "loss": loss}.items() if tensors.is_real(t)}
        self._record(place, self._stage(place, True), values + found, taken if adopts else None)

    def stepped(self, optimizer: Any) -> None:
        found = self._place("step", optimizer)
        if found:
            with self.follower.guarded(found[0]):
                self._optimizers[id(optimizer)] = optimizer
                self._step(found[0], [p for p in hooks.parameters(optimizer) if p.requires_grad])

    def _step(self, place: Place, trained: list[Any]) -> None:
        shortening = self.shortening
        shortening.weights = max(shortening.weights, COPIES * held.size(trained))
        is_due = self._is_due()
        shortening.steps += 1
        shortening.calls += 1
        self.follower.drift["steps"] += 1
        self._changed.update({id(tensor): tensor for tensor in trained})
        self._last_step = place, f"step {shortening.steps}"
        if is_due:
            self._level()
        for trainer in self._trainers[:1]:
            trainer.steps += 1
            at = trainer.place
            most = max(FIRST_STEPS, shortening.budget(f"{at.file}:{at.line}"))
            if trainer.steps >= most * (LONGER if shortening.keep_epochs else 1):
                trainer.stop()

    def _is_due(self) -> bool:
        """Return whether this step is recorded. Later ones come in pairs, ever further apart."""
        steps, most = self.shortening.steps, self.shortening.most_copies()
        return steps % (2 * (steps // most) + 1) < 2

    def _level(self) -> None:
        """Compare what the last steps did, and make the sides' state equal."""
        if not (self.follower.drift and self._last_step):
            return
        place, stage = self._last_step
        weights = [self._weight(tensor, place) for tensor in self._changed.values()]
        slots = [
            (f"{weight.key}/{name}", Weight(state, "", f"{name} for {weight.path}"))
            for optimizer in self._optimizers.values()
            for weight in weights
            for name, state in optimizer.state.get(weight.tensor, {}).items()
            if tensors.is_real(state)
        ]
        for module in self._called.values():
            buffers = {id(buffer) for buffer in module.buffers()}
            weights += [each for each in self._weights(module) if id(each.tensor) in buffers]
        state = SimpleNamespace(**{SLOTS: slots})
        self.follower.record(replace(place, kind="update"), stage, (), weights, [state])
        for kept in (self._called, self._changed, self._optimizers, self.follower.drift):
            kept.clear()

    @contextlib.contextmanager
    def training(self, trainer: Any, name: str, stop: Callable[[], None]) -> Iterator[Any]:
        found, logs = self._place(name, trainer), {}  # type: ignore[var-annotated]
        if not found or self._trainers:
            yield logs
            return
        place, site = found[0], sites.site()

        def end() -> None:
            self.shortening.tell(f"{place.call} was stopped after {own.steps} steps", True, site)
            stop()

        own = _TrainerCall(place, end)
        self._trainers.append(own)
        try:
            yield logs
        finally:
            self._trainers.pop()
        with self.follower.guarded(place):
            self._level()
            if name in ("fit", "train") and not own.steps:
                fields = {"call": place.call}
                self.follower.task.emit(Gap("no-step-seen", fields, place.file, place.line))
            values = [Value.of("steps", "the number of steps", "count", own.steps)]
            for key, logged in logs.items():
                if tensors.is_real(logged) or isinstance(logged, (int, float)):
                    array = tensors.to_array(logged)
                    values.append(Value.of(key, f"the logged {key}", "printed", array, 0, 1e-4))
            self._record(place, "at its end", values)

    def finish(self) -> None:
        if self._last_step:
            place = replace(self._last_step[0], kind="steps", number=0)
            with self.follower.guarded(place):
                self._level()
                steps = Value.of("steps", "the number of steps", "count", self.shortening.steps)
                self._record(place, "at its end", [steps] if sys.exc_info()[0] is None else [])


def _moments(weight: Weight) -> Iterator[Value]:
    array = tensors.to_array(weight.tensor)
    spread, zeros = float(array.std()), array.size - np.count_nonzero(array)
    # An embedding's padding row is set to zero, and held other draws on each side.
    chance = spread * (0.02 + 6 * zeros**0.5 / array.size)
    for what, figure in (("mean", array.mean()), ("spread", spread)):
        label = f"the {what} of the initial {weight.path}"
        yield Value.of(f"{what} {weight.key}", label, "spread", figure, spread, chance)


def _settings(optimizer: Any, named: dict[str, Weight]) -> Iterator[Value]:
    """Yield each setting for all the weights, since releases group those in their own ways."""
    groups = {id(each): group for group in optimizer.param_groups for each in group["params"]}
    for key, words in SETTINGS.items():
        found = [groups[id(named[name].tensor)].get(key) for name in sorted(named)]
        with contextlib.suppress(TypeError, ValueError):  # It lacks this one, or has another kind.
            rows = [[float(n) for n in (f if isinstance(f, (tuple, list)) else [f])] for f in found]
            array = np.array(rows)
            yield Value.of(key, f"the {words}", "rate", array)
