"""Outputs and losses at the initial weights: in a graph, eagerly, and under a gradient tape."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ...backends.keras import initial
from ...data import draws
from ...data.sources import Batch, Examples, named
from ...interface import backend, keras
from ...interface.nests import each, flatten, is_float, numbers
from ...observations import TINY
from ...reference import distance
from ...reference.expected import Expected, loss_from_outputs
from ...state import State, as_tensors
from ...task import describe
from .events import Attempt, Comparison
from .recorder import EntryCall, Recorder
from .training import record_gradients

ODD = 7
NOISE_PAIRS = 16
MOST_PARTS = 4


def record_outputs(
    recorder: Recorder, place: EntryCall, outputs: Any, expected: Expected | None, eager: Any = None
) -> None:
    others = dict(numbers(flatten(eager), "output"))
    for name, value in numbers(flatten(outputs), "output"):
        recorder.tensor(
            place,
            "output",
            name,
            value,
            label="the output" if len(flatten(outputs)) == 1 else name,
            expected=(expected, "output"),
            rivals={"eager": [others[name]]} if name in others else None,
        )


def record_initializers(recorder: Recorder) -> None:
    """What the real initializers give, against the formula that took their place."""
    for name, (initializer, shape) in initial.examples.items():
        real = backend().to_array(initializer(shape)).astype("float32")
        error = distance.moments(
            real, initial.formula(initializer, shape, draws.generator("")), TINY
        )
        # Chance moves the mean of 200 draws by 0.07 of their spread, and truncation cuts 0.12.
        check = Comparison("reference", error, slack=0.05 + 1.5 / real.size**0.5)
        label = f"the mean or spread of the initializer {name}"
        recorder.tensor(
            EntryCall("build", 0, None),
            "output",
            name,
            real.std(),
            label=label,
            drawn=True,
            checks=[check],
        )


class Inference:
    def __init__(self, state: State, examples: Examples, recorder: Recorder) -> None:
        self.model, self.state, self.examples, self.recorder = (
            state.model,
            state,
            examples,
            recorder,
        )
        self.known: dict[int, Expected | None] = {}
        """The reference for the first so many examples."""
        self._steady: dict[int | None, Any] = {}
        """What `predict` gave at each batch size, where it gives the same every time."""

    def predict(self, place: EntryCall, size: int, eagerly: bool) -> None:
        batch, expected = self._start(_with_short_batch(size))
        outputs = self.model.predict(named(batch)["x"], batch_size=size, verbose=0)
        eager = None
        if not eagerly:
            record_outputs(self.recorder, place, outputs, expected)
            return
        try:
            keras.reset_states(self.model)
            first, second = (self.model(as_tensors(batch[0]), training=False) for _ in range(2))
        except Exception as error:  # `predict` adapts inputs that a plain call refuses.
            self.recorder.task.emit(Attempt("eager call", size, describe(error)[:2000]))
        else:
            self.recorder.task.emit(Attempt("eager call", size, None))
            record_outputs(self.recorder, place._replace(entry="eager call"), first, expected)
            twice = zip(numbers(flatten(first), ""), numbers(flatten(second), ""))
            if all(distance.worst(a, b, TINY) < 1e-5 for (_, a), (_, b) in twice):
                eager, self._steady[size] = first, outputs
        record_outputs(self.recorder, place, outputs, expected, eager)

    def evaluate(self, place: EntryCall, size: int) -> None:
        batch, expected = self._start(size)
        outputs = self._steady.get(size)
        loss = (
            loss_from_outputs(self.model, outputs[:size], batch)
            if isinstance(outputs, np.ndarray)
            else None
        )
        rivals = None if loss is None else {"outputs": [loss]}
        logs = self._evaluate(batch, size)
        self.recorder.logs(place, logs, expected=(expected, "loss"), rivals=rivals)
        rows = _with_short_batch(size)
        if rows > size and expected and "loss" in expected.values:
            self._evaluate_to_a_short_batch(place._replace(batch=rows - size), size, expected)

    def tape(self, place: EntryCall, size: int) -> None:
        """Gradients in eager mode, outside of Keras's own training step."""
        self.state.restore(self.recorder.nudge, self.recorder.pattern)
        batch, weights = self.examples.take(size), self.state.trainable
        output, found = backend().gradients(self.model, as_tensors(batch[0]), weights, _direction)
        along = _direction(output.shape)
        expected = self.recorder.expect(self.model, batch, gradients=True, along=along)
        arrays = {
            i: array for i, gradient in enumerate(found) for _, array in numbers(gradient, "")
        }
        record_gradients(self.recorder, place, self.state, arrays, expected)

    def noise(self, size: int) -> None:
        """How much training-mode outputs change from call to call, with the real samplers.
        Dropout that is stuck, absent or wrongly scaled shows here, where shared draws hide it."""
        self.state.restore(self.recorder.nudge, self.recorder.pattern)
        x = as_tensors(self.examples.take(size)[0])
        call = backend().training_call(self.model)
        outputs = (flatten(call(x))[0] for _ in range(2 * NOISE_PAIRS))
        calls = [next(numbers(output, ""))[1].astype("float64") for output in outputs]
        change = np.stack(calls[::2]) - np.stack(calls[1::2])
        place = EntryCall("a graph with training on", 1, None, training=True, own=False)
        floor = 1e-2 * float(np.sqrt(np.mean(np.nan_to_num(calls[0]) ** 2)))
        self.recorder.tensor(
            place,
            "output",
            "noise",
            change,
            label="the change between two calls",
            floor=floor,
            drawn=True,
        )

    def parts(self) -> None:
        """A model with its own train_step, such as a GAN, may have no `call`; its networks do."""
        self.state.restore(self.recorder.nudge, self.recorder.pattern)
        networks = [p for p in keras.layers_of(self.model)[1:] if hasattr(p, "predict")]
        for number, part in enumerate(networks[:MOST_PARTS], 1):
            inputs = getattr(part, "inputs", None) or []
            if len(inputs) != 1 or not is_float(inputs[0]) or None in tuple(inputs[0].shape)[1:]:
                continue
            x = _direction((ODD, *inputs[0].shape[1:]))
            outputs = backend().compiled(partial(part, training=False))(as_tensors(x))
            expected = self.recorder.expect(part, (x, None, None), along=1.0)
            place = EntryCall(f"the model's network number {number}", 1, ODD, own=False)
            record_outputs(self.recorder, place, outputs, expected)

    def _start(self, rows: int) -> tuple[Batch, Expected | None]:
        self.state.restore(self.recorder.nudge, self.recorder.pattern)
        batch = self.examples.take(rows)
        if rows not in self.known:
            self.known[rows] = self.recorder.expect(self.model, batch)
        return batch, self.known[rows]

    def _evaluate(self, batch: Batch, size: int) -> dict[str, Any]:
        return keras.logs(self.model, "evaluate", **named(batch), batch_size=size, verbose=0)

    def _evaluate_to_a_short_batch(self, place: EntryCall, size: int, first: Expected) -> None:
        rows, whole = self._start(_with_short_batch(size))
        last = Expected(self.model, each(lambda leaf: leaf[size:], rows))
        if whole and "loss" in whole.values and "loss" in last.values:
            # Some releases weigh each example alike, and some each batch.
            means = [whole.values["loss"], (first.values["loss"] + last.values["loss"]) / 2]
            loss = self._evaluate(rows, size)["loss"]
            self.recorder.tensor(place, "loss", "loss", loss, rivals={"reference": means})


def _with_short_batch(size: int) -> int:
    return size + size // 2 if size == ODD else size


def _direction(shape: Any) -> Any:
    return np.random.RandomState(1).standard_normal(tuple(shape)).astype("float32")
