"""Drive a Keras model through each entry point, every time from the same weights."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator

from ...backends import backend, keras
from ...backends.keras import draws
from ...backends.keras.draws import drawing_values
from ...backends.keras.gradients import GradientRecorder
from ...data import Batch, Examples, length, named
from ...loaded import Training
from ...nests import each, flatten
from ...protocol import Note
from ...state import value_of
from ...task import describe
from . import untouched
from .events import Attempt, Randomness
from .inference import ODD, Inference, record_outputs
from .recorder import Place, Recorder
from .training import Run, label

SIZES = (1, ODD, 128)
MAIN_STEPS = 6
"""At the main batch size: enough to see stale state. The other sizes get one step each."""
BIG_EXAMPLE = 50_000
"""With more elements than this in an example, a larger batch than the workload's may not fit."""


class Lockstep:
    def __init__(
        self, workload: Training, recorder: Recorder, budget: int, batch_size: int | None
    ) -> None:
        self.budget = budget
        self.workload, self.model, self.recorder = workload, workload.model, recorder
        self.task = recorder.task
        self.task.progress("data")
        with backend().random_ops() as drew:
            self.source = workload.source()
            self.examples = Examples(self.source, self.budget)
        self.data_drew = drew | workload.drew
        if self.data_drew:
            self.examples.forget_order()
        workload.describe(self.task)
        self.size = batch_size or self.examples.batch_size
        self.state = workload.state
        workload.gradients = workload.gradients or GradientRecorder(
            self.model, self.state.trainable
        )
        self.spy = workload.gradients
        self.drew: dict[str, set[str]] = {"training": set(), "inference": set()}

    def run(self) -> None:
        self._inputs()
        # First, since the graphs traced for real data mostly serve the other batch sizes too.
        with self._trying("fit", self.size, "training", vital=True):
            untouched.fit(self.workload, self.state, self.recorder, self.source, self.budget)
        with self._trying("evaluate on the data", self.size, "inference"):
            untouched.evaluate(self.workload, self.state, self.recorder, self.budget)
        inference = Inference(self.state, self.examples, self.recorder)
        sizes = self._sizes()
        # That size ends in a short batch, so its graph serves all the others.
        for size in sorted(sizes, key=lambda size: size != ODD):
            with self._trying("predict", size, "inference"):
                inference.predict(self._place("predict", size), size)
        for size in sizes:
            with self._trying("train_on_batch", size, "training"):
                self._train_on_batch(size)
        for size in sizes:
            with self._trying("evaluate", size, "inference"):
                inference.evaluate(self._place("evaluate", size), size)
        if self.examples.regular and keras.steps_per_execution(self.model) == 1:
            with self._trying("fit to a short batch", None, "training"):
                self._fit_to_a_short_batch()
        size = min(self.size, ODD) if self.examples.regular else self.size
        for entry in ("eager tape", "graph tape") if self.drew["training"] else ("eager tape",):
            with self._trying(entry, None, "inference"):
                inference.tape(self._place(entry, size), size, in_graph=entry == "graph tape")
        if keras.has_own_step(self.model):
            with self._trying("the model's networks", None, "inference"):
                inference.parts()
        if not self.task.workload.builtin:  # None of those is random.
            with self._trying("a graph with training on", None, "training"):
                inference.noise(self.size)

    def report(self) -> None:
        shuffles = not drawing_values(self.data_drew)
        randomness = Randomness(
            data=None if not self.data_drew else "order" if shuffles else "values",
            training=bool(self.drew["training"]),
            inference=bool(self.drew["inference"]),
            sums_duplicates=self.spy.sums_duplicates(),
        )
        self.task.emit(randomness)
        if self.recorder.limits:
            limits = ", ".join(sorted(self.recorder.limits))
            self.task.emit(Note(f"The float64 reference doesn't cover {limits}."))

    def _sizes(self) -> list[int]:
        if not self.examples.regular:
            return [self.size]
        big = sum(leaf[0].size for leaf in flatten(self.examples.table[0])) > BIG_EXAMPLE
        most = self.examples.batch_size if big else max(SIZES)
        return list(dict.fromkeys([self.size, *(min(size, most) for size in SIZES)]))

    @contextlib.contextmanager
    def _trying(
        self, entry: str, size: int | None, mode: str, vital: bool = False
    ) -> Iterator[None]:
        """A model may rightly refuse what its author never asked of it; a witness will tell."""
        self.task.progress(entry, 1)
        asked = size == self.size or self.task.workload.builtin
        with backend().random_ops() as drew, self.workload.calling(entry):
            try:
                yield
            except Exception as error:
                if vital or (asked and not self.workload.may_refuse(entry)):
                    raise
                self.task.emit(Attempt(entry, size, _both_ends(error)))
            else:
                self.task.emit(Attempt(entry, size, None))
        if "on the data" not in entry:  # What that one draws is the pipeline's.
            self.drew[mode] |= drawing_values(drew)

    def _place(self, entry: str, size: int, step: int = 1, training: bool = False) -> Place:
        return Place(entry, step, size, step > 1, training, own=size == self.size)

    def _inputs(self) -> None:
        examples = self.examples
        if self.recorder.repeat and self.data_drew:
            examples = Examples(self.source, self.budget)
            examples.forget_order()
        for name, part in zip(("x", "y", "sample weights"), examples.table):
            self.recorder.nest(Place("data", 0, None), "data", name, flatten(part) or None)
        self.state.restore()
        for index, weight in enumerate([*self.state.trainable, *self.state.kept]):
            value = value_of(weight)
            about: dict[str, Any] = {
                "label": f"the initial {label(weight)}",
                "drawn": draws.was_drawn(value),
            }
            self.recorder.tensor(
                Place("build", 0, None), "weight", f"weight {index}", value, **about
            )

    def _start_run(self) -> Run:
        return Run(self.state, self.spy, self.recorder, self.workload.arguments.get("class_weight"))

    def _train_on_batch(self, size: int) -> None:
        run, main = self._start_run(), size == self.size
        for step in range(1, (MAIN_STEPS if main else 1) + 1):
            self.task.progress("train_on_batch", step)
            batch = self.examples.take(size, (step - 1) * size)
            run.before(batch)
            same = run.expected and not run.expected.modal and not self.workload.class_weight
            if main and not self.workload.only_fits:
                # Between updates, to see a cache of weights go stale.
                expected = run.expected if same else self.recorder.expect(self.model, batch)
                with backend().random_ops() as drew:
                    outputs = self.model.predict_on_batch(named(batch)["x"])
                self.drew["inference"] |= drawing_values(drew)
                record_outputs(
                    self.recorder, self._place("predict_on_batch", size, step), outputs, expected
                )
            logs = keras.logs(
                self.model, "train_on_batch", **named(batch), **self.workload.class_weight
            )
            place = self._place("train_on_batch", size, step, training=True)
            self.recorder.logs(place, logs, expected=(run.expected, "loss"))
            run.after(place)

    def _fit_to_a_short_batch(self) -> None:
        size, run = self.size, self._start_run()
        rows = self.examples.take(size + max(1, size // 6))

        def cut(index: int) -> Batch:
            return each(lambda leaf: leaf[index * size : (index + 1) * size], rows)

        def before(index: int, _: Any) -> None:
            run.before(cut(index))

        def after(index: int, _: Any) -> None:
            run.after(self._place("fit", length(cut(index)), index + 1, training=True))

        hooks = {"on_train_batch_begin": before, "on_train_batch_end": after}
        self.workload.fit(self.task, "fit", hooks, **named(rows), batch_size=size)


def _both_ends(error: Exception) -> str:
    """An error from inside a graph has pages of stack between its type and its cause."""
    text = describe(error)
    return text if len(text) < 2000 else f"{text[:500]}\n...\n{text[-1500:]}"
