"""Follow `fit`, `evaluate` and `predict`, on a part of their data."""

from __future__ import annotations

import bisect
from typing import Any, Sequence

import numpy as np

from ...data import batches, cutting, datasets
from ...data.cutting import PARTS, Cut, columns, is_table, row_count, rows
from ...interface import backend, keras
from ...interface.nests import each, flatten
from . import weights as held
from .follower import Follower, Place, Values, logged, values
from .saving import origin
from .shortening import thinned

FIRST_STEPS = 4
"""These are each compared alone, however large the model is."""
PREDICTED_BATCHES = 64


def _cut(given: dict[str, Any], count_as: str, most: int, epochs: Sequence[int] = (0,)) -> Cut:
    """Cut the arguments in place."""
    data = given.get("x")
    cut = cutting.cut(given, count_as, most, epochs)
    if datasets.is_dataset(data) and given["x"] is not data and not given.get(count_as):
        given["x"] = datasets.for_epochs(given["x"], len(epochs))
    return cut


def _data(given: dict[str, Any]) -> Values:
    for name in PARTS if is_table(given.get("x")) else ():
        for number, column in enumerate(columns(given.get(name))):
            if isinstance(column, np.ndarray) or hasattr(column, "iloc"):
                yield from values(
                    "data", f"the {name} that it is given", np.asarray(column), f"{name}{number}"
                )


def _inputs(place: Place, model: Any, given: dict[str, Any]) -> tuple[Any, ...] | None:
    """Return all that decides a result, to pair a loaded model's result with the saved one's."""
    if place.number > 1:
        return None
    data = [held.digest(value.elements) for value in _data(given)] or [id(given.get("x"))]
    weights = sorted(held.digest(held.array(weight)) for weight in held.of_layers([model]))
    settings = place.kind, given.get("batch_size"), given.get("steps")
    return (origin(model), *settings, *data, *weights)


def _told(cut: Cut, most: int, what: str) -> list[str]:
    if not cut.shorter:
        return []
    return [f"{most} of its {cut.had:,} {what}" if cut.had else f"at most {most} {what}"]


def fit(follower: Follower, place: Place, model: Any, given: dict[str, Any], call: Any) -> Any:
    shortening = follower.shortening
    shortening.weights = max(shortening.weights, held.size(held.of_layers([model])))
    budget = max(2, shortening.budget(f"{place.file}:{place.line}"))
    asked = range(given.get("initial_epoch", 0), given.get("epochs", 1))
    most_epochs = max(3, min(shortening.limits.epochs, budget))
    epochs = list(asked) if shortening.keep_epochs else thinned(asked, most_epochs)
    most = int(np.clip(budget // max(1, len(epochs)), 1, shortening.limits.steps_per_epoch))
    progress = _Epochs(follower, place, epochs)
    with batches.restoring():
        given.setdefault("shuffle", True)
        follower.shuffles.note(model, given, len(asked))
        cut = _cut(given, "steps_per_epoch", most, [epoch - asked.start for epoch in epochs])
        told = _told(cut, most, "steps an epoch")
        told += _cut_validation(given, min(most, 8))
        if len(epochs) < len(asked):
            given["epochs"] = asked.start + len(epochs)
            told.insert(0, f"{len(epochs)} of its {len(asked):,} epochs (with the last)")
        if told:
            shortening.tell(f"{place.call} ran {' and '.join(told)}", len(epochs) < len(asked))
        follower.record(place, "at its start", _data(given), held.of_layers([model]))
        own = given.get("callbacks")
        own = flatten(getattr(own, "callbacks", own))
        given.update(shuffle=False, callbacks=[progress.callback(model), *own])
        history = call()
    progress.finish(model, history)
    return history


def _cut_validation(given: dict[str, Any], most: int) -> list[str]:
    data = given.get("validation_data")
    if data is None or (is_table(data) and not isinstance(data, (tuple, list))):
        return []
    size = given.get("validation_batch_size") or given.get("batch_size")
    part = dict(zip(PARTS, data)) if is_table(data) else {"x": data}
    part.update(batch_size=size or 32, steps=given.get("validation_steps"))
    cut = _cut(part, "steps", most)
    whole = type(data)(part[name] for name in PARTS[: len(data)]) if is_table(data) else part["x"]
    given.update(validation_data=whole, validation_steps=part["steps"])
    return _told(cut, most, "steps of validation")


def evaluate(follower: Follower, place: Place, model: Any, given: dict[str, Any], call: Any) -> Any:
    limits, name = follower.shortening.limits, f"{place.file}:{place.line}"
    most = int(np.clip(follower.shortening.budget(name), 4, limits.steps_per_epoch))
    most = min(most, 4) if place.number > 8 else most
    with batches.restoring():
        for text in _told(_cut(given, "steps", most), most, "steps"):
            follower.shortening.tell(f"{place.call} ran {text}")
        follower.meet(place, model, _data(given))
        return follower.returned(place, "loss", call(), _inputs(place, model, given))


def predict(follower: Follower, place: Place, model: Any, given: dict[str, Any], call: Any) -> Any:
    """The script may count on a result for each row, so those of the first rows are repeated."""
    x, shortening = given.get("x"), follower.shortening
    budget = shortening.budget(f"{place.file}:{place.line}")
    most = int(np.clip(budget, 4, PREDICTED_BATCHES)) * (given.get("batch_size") or 32)
    count = row_count(x) if is_table(x) and not given.get("steps") else None
    shorter = count and count > max(most, 2048) and not shortening.keep_epochs
    if shorter:
        given["x"] = rows(x, np.arange(most))
        shortening.tell(
            f"{place.call} ran on {most:,} of its {count:,} rows, repeating their results", True
        )
    if cutting.is_sequence(x):
        batches.steady(x)
    follower.meet(place, model, _data(given))
    result = follower.returned(place, "output", call(), _inputs(place, model, given))
    if count and shorter:
        return each(lambda leaf: rows(leaf, np.arange(count) % most), result)
    return result


def renumber(original: Any, callbacks: Any, epoch: int, *args: Any, **options: Any) -> Any:
    """Callbacks get the true number of each epoch, where some are left out."""
    numbers = next(
        filter(None, (getattr(c, "_pinprobe_epochs", None) for c in callbacks.callbacks)), None
    )
    return original(callbacks, numbers[epoch - numbers[0]] if numbers else epoch, *args, **options)


def learning_rates(optimizers: list[Any]) -> Values:
    for number, optimizer in enumerate(optimizers):
        optimizer = getattr(optimizer, "inner_optimizer", optimizer)
        rate: Any = getattr(optimizer, "_hyper", {}).get(
            "learning_rate", getattr(optimizer, "_learning_rate", None)
        )
        if hasattr(rate, "get_config"):
            rate = rate(backend().to_tensor(backend().to_array(optimizer.iterations), "float32"))
        if not callable(rate):
            yield from values("rate", "the learning rate", rate, f"rate {number}")


class _Epochs:
    """The first callback. The script's own then see the leader's logs, and so decide alike."""

    def __init__(self, follower: Follower, place: Place, epochs: list[int]) -> None:
        self.follower, self.place, self.epochs = follower, place, epochs
        self.ran: list[int] = []
        self.step = self.steps = 0
        self.stride = 2

    def callback(self, model: Any) -> Any:
        names = (
            "on_epoch_begin",
            "on_train_batch_begin",
            "on_train_batch_end",
            "on_test_begin",
            "on_epoch_end",
        )
        hooks = {name: _method(getattr(self, name)) for name in names}
        base = keras.package_of(model).callbacks.Callback
        return type("Follow", (base,), {**hooks, "_pinprobe_epochs": self.epochs})()

    @property
    def stage(self) -> str:
        return f"epoch {self.ran[-1] + 1}"

    def on_epoch_begin(self, callback: Any, epoch: int, logs: Any = None) -> None:
        self.ran.append(epoch)
        self.step = 0

    def on_train_batch_begin(self, callback: Any, batch: int, logs: Any = None) -> None:
        if not self.step:
            rates = learning_rates(keras.optimizers_of(callback.model))
            self.follower.record(self.place, f"{self.stage} ", rates)

    def on_train_batch_end(self, callback: Any, batch: int, logs: Any = None) -> None:
        self.step, self.steps = self.step + 1, self.steps + 1
        self.follower.shortening.steps += 1
        self.follower.drift[self.place.name] += 1
        if self.steps == 1:
            size = held.size(held.of_layers([callback.model]))
            self.stride = 1 + self.follower.shortening.stride(
                f"{self.place.file}:{self.place.line}", size
            )
        if self.steps <= FIRST_STEPS or self.steps % self.stride == 0:
            first = {"loss": logs["loss"]} if self.steps == 1 and "loss" in (logs or ()) else {}
            self._level(callback.model, logged(first))
        else:
            self.follower.task.progress("script", self.follower.journal.count)

    def on_test_begin(self, callback: Any, logs: Any = None) -> None:
        if self.stride <= 2:
            self._level(callback.model)

    def on_epoch_end(self, callback: Any, epoch: int, logs: Any = None) -> None:
        self.on_test_begin(callback)
        logs = {} if logs is None else logs
        plain = {k: np.asarray(v) for k, v in logs.items() if isinstance(v, (float, np.floating))}
        found = [*values("count", "the number of steps", self.step), *logged(logs)]
        theirs = self.follower.record(self.place, self.stage, found, results=plain)
        logs.update({key: type(logs[key])(value) for key, value in theirs.items()})

    def finish(self, model: Any, history: Any) -> None:
        self._level(model)
        found = values("count", "the last epoch", self.ran[-1] + 1 if self.ran else 0)
        self.follower.record(self.place, "at its end", found, held.of_layers([model]))
        self.follower.describe(model)
        if self.ran and self.ran[-1] - self.ran[0] >= len(self.ran):
            # Each epoch that was left out gets the logs of the one before it.
            every = range(self.ran[0], self.ran[-1] + 1)
            places = [bisect.bisect(self.ran, epoch) - 1 for epoch in every]
            history.epoch = list(every)
            for logs in history.history.values():
                logs[:] = [logs[place] for place in places] if len(logs) == len(self.ran) else logs

    def _level(self, model: Any, found: Values = ()) -> None:
        """Compare what the last steps did, and make the weights equal."""
        if self.follower.drift[self.place.name]:
            stage, weights = f"{self.stage}, step {self.step}", held.of_layers([model])
            self.follower.record(self.place, stage, found, weights, keras.optimizers_of(model))
            del self.follower.drift[self.place.name]


def _method(hook: Any) -> Any:
    return lambda self, *args, **options: hook(self, *args, **options)
