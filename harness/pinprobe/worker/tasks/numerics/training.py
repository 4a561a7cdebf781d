"""Record what each training step did to the weights."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...backends.keras.gradients import GradientRecorder
from ...data.sources import Batch
from ...interface import backend, keras
from ...observations import NOISE_SHARE
from ...reference import NotModelled
from ...reference.expected import Expected
from ...reference.optimizers import Updates
from ...state import State, value_of
from ...structure import label
from .recorder import EntryCall, Recorder

MANY_WEIGHTS = 40
"""With more tensors than this, only the first two steps of a run are kept tensor by tensor."""


def record_gradients(
    recorder: Recorder,
    place: EntryCall,
    state: State,
    gradients: dict[int, Any],
    expected: Expected | None,
) -> None:
    sizes = [np.abs(g[np.isfinite(g)]).max(initial=0) for g in gradients.values()]
    for index in sorted(gradients, reverse=True):  # as the backward pass meets them
        recorder.tensor(
            place,
            "gradient",
            f"gradient {state.names[index]}",
            gradients[index],
            label=f"the gradient of {label(state.trainable[index])}",
            floor=NOISE_SHARE * float(max(sizes)),
            expected=(expected, index),
        )


class Run:
    """Consecutive steps from the initial weights. Call `before` and `after` around each."""

    def __init__(
        self, state: State, recorded: GradientRecorder, recorder: Recorder, class_weight: Any
    ) -> None:
        self.state, self.recorded, self.recorder, self.class_weight = (
            state,
            recorded,
            recorder,
            class_weight,
        )
        self.expected: Expected | None = None
        self._steps = 0
        self.updates: Updates | None = None
        try:
            self.updates = Updates(state.model)
        except NotModelled as unknown:
            recorder.limits.add(str(unknown))
        state.restore(recorder.nudge, recorder.pattern)

    def before(self, batch: Batch) -> None:
        backend().sync(self.state.model)
        self.start = [value_of(weight) for weight in self.state.trainable]
        self.expected = self.recorder.expect(
            self.state.model,
            self._weighted(batch),
            training=True,
            gradients=True,
            clock=self._steps,
        )

    def after(self, place: EntryCall) -> None:
        self._steps += 1
        backend().sync(self.state.model)
        weights, gradients = self.state.trainable, self.recorded.gradients()
        if len(weights) > MANY_WEIGHTS and place.step > 2:
            return
        record_gradients(self.recorder, place, self.state, gradients, self.expected)
        right = self._right_updates(gradients, place.step)
        for index, weight in enumerate(weights):
            self.recorder.tensor(
                place._replace(trained=True),
                "update",
                f"update {self.state.names[index]}",
                value_of(weight) - self.start[index],
                label=f"the update of {label(weight)}",
                floor=NOISE_SHARE * float(np.abs(self.start[index]).max(initial=0)),
                rivals={"reference": [right[index]]} if index in right else {},
            )
        for name, weight in zip(self.state.names[len(weights) :], self.state.kept):
            self.recorder.tensor(
                place, "state", f"state {name}", value_of(weight), label=label(weight)
            )

    def ended(self, place: EntryCall, last: list[Any]) -> None:
        """Record what `fit` did to the weights after its last step, as when it averages them."""
        backend().sync(self.state.model)
        changes = [(value_of(w) - before).ravel() for w, before in zip(self.state.trainable, last)]
        # One figure, since releases list the weights in different orders.
        moved = np.sqrt(sum(np.square(change, dtype="float64").sum() for change in changes))
        label = "how far the weights move after the last step"
        self.recorder.tensor(place, "output", "moved", moved, label=label)

    def _right_updates(self, gradients: dict[int, Any], step: int) -> dict[int, Any]:
        weights = self.state.trainable
        if not self.updates or self.recorder.repeat is not None:
            return {}
        right = self.updates.next(weights, self.start, gradients, self.recorded.sparse, step)
        return {
            i: update for i, update in right.items() if not keras.may_be_constrained(weights[i])
        }

    def _weighted(self, batch: Batch) -> Batch:
        x, y, weights = batch
        if not self.class_weight or not isinstance(y, np.ndarray):
            return batch
        classes = y.argmax(-1) if y.ndim > 1 and y.shape[-1] > 1 else y.reshape(-1).round()
        if weights is not None or classes.ndim != 1:
            return x, None, None  # leaves the loss unknown
        return x, y, np.array([self.class_weight.get(int(c), 1.0) for c in classes])
